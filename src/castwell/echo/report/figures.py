"""The figures of the echo reports. Each trace runs left to right, with depth along the bottom."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy import fft

from castwell.core.display import label, say, values
from castwell.echo.checking import EchoAnalysis
from castwell.echo.processing.profile import ImpedanceProfile
from castwell.echo.processing.reflectogram import Display
from castwell.echo.processing.trace import Trace
from castwell.echo.recording import Array
from castwell.echo.result import EchoResult
from castwell.report.method import Strip
from castwell.report.style import ACCENT, ALARM, DOUBT, INK, MUTED, new_figure, styled

SOUND = "#17714b"
_TONES = {"clear": SOUND, "anomaly": ALARM, "inconclusive": DOUBT}
_MOST_LABELS = 30
_PAPER = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}  # keeps a label clear of the hatching


def _shown(depth_m: ArrayLike) -> Any:
    return values(depth_m, "length")


def _depth(result: EchoResult, time_ms: Array | float) -> Any:
    """Of an echo, in the unit shown."""
    return _shown(result.wave_speed_m_s * time_ms / 2e3)


def _depth_label() -> str:
    return f"Depth ({label('length')})"


def _span(result: EchoResult, trace: Trace, display: Display) -> tuple[float, float]:
    reach = max(_shown(result.design_length_m or 0), _depth(result, display.toe_ms))
    pulse = _depth(result, trace.pulse_ms)
    return -1.6 * pulse, 1.25 * reach + 2 * pulse


def _picks(result: EchoResult) -> list[tuple[float, str, str]]:
    picks = [(neck.top_m, "neck", ALARM) for neck in result.defects]
    picks += [(neck.top_m, "neck?", DOUBT) for neck in result.suspects]
    picks += [(bulge.top_m, "bulge", ACCENT) for bulge in result.bulges]
    picks += [(repeat.depth_m, "repeat", MUTED) for repeat in result.repeats]
    if result.length_m:
        toe = ("toe?", DOUBT) if result.faint_toe else ("short toe", ALARM) if result.short else ("toe", SOUND)
        picks.append((result.length_m, *toe))
    return sorted(picks)


def _hatch_unseen(axes: Axes, result: EchoResult) -> None:
    for number, part in enumerate(result.unseen):
        name, (top, bottom) = None if number else "not seen, or seen in part", _shown([part.top_m, part.bottom_m])
        axes.axvspan(top, bottom, fill=False, hatch="///", ec="#c5cbd4", lw=0, zorder=1.2, label=name)


@styled
def reflectogram(result: EchoResult, trace: Trace, display: Display) -> Figure:
    figure = new_figure(3.9)
    axes, span = figure.subplots(), _span(result, trace, display)
    depth, shown = _depth(result, trace.time_ms), display.apply(trace.time_ms, trace.velocity)
    near = depth <= span[1]
    noise = 2 * trace.noise * display.amplification(trace.time_ms[near])
    axes.fill_between(depth[near], -noise, noise, color=MUTED, alpha=0.25, lw=0, label="noise")
    axes.plot(depth[near], trace.velocity[near], color=MUTED, lw=0.7, label="unfiltered, without gain")
    axes.plot(
        depth[near], shown[near], color=INK, lw=1.6, label=f"filtered, with a gain of {display.gain:g} at the toe"
    )
    _hatch_unseen(axes, result)
    if ringing := result.oscillation:
        where: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "color": DOUBT}
        axes.plot(_shown([0.5 * ringing.depth_m, ringing.until_m]), [0.04] * 2, marker="|", **where)
        axes.text(_shown(ringing.until_m), 0.04, "  ringing, or a shallow reflector", va="center", bbox=_PAPER, **where)
    if result.design_length_m:
        axes.axvline(_shown(result.design_length_m), ymax=0.85, color=ACCENT, ls=":", label="design length")
    axes.margins(y=0.2)
    last, raised = -np.inf, False
    for depth_m, name, colour in (pick for pick in _picks(result) if _shown(pick[0]) < span[1]):
        at = float(_shown(depth_m))
        raised, last = at - last < 0.13 * span[1] and not raised, at
        axes.axvline(at, ymax=0.85 if raised else 0.92, color=colour, lw=1.1, ls="--" if name == "repeat" else "-")
        where = {"transform": axes.get_xaxis_transform(), "ha": "center", "weight": "bold", "bbox": _PAPER}
        axes.text(at, 0.86 if raised else 0.93, f"{name} {say(depth_m, 'length')}", color=colour, **where)
    axes.set(xlim=span, xlabel=f"{_depth_label()} at {say(result.wave_speed_m_s, 'speed')}", ylabel="Relative velocity")
    each_ms = _depth(result, 1.0)
    times = axes.secondary_xaxis("top", (lambda at: np.divide(at, each_ms), lambda ms: np.multiply(ms, each_ms)))
    times.set_xlabel("Time after the impact (ms)")
    figure.legend(loc="outside lower center", ncols=5)
    return figure


@styled
def blows(analysis: EchoAnalysis) -> Figure:
    """Each blow as recorded, beside those that were used, as the reflectogram shows them."""
    recording, stacked, display = analysis.recording, analysis.stack, analysis.display
    count, trace = len(recording.blows), stacked.trace
    figure = new_figure(1.6 + min(0.32 * count, 5))
    panels = figure.subplots(1, 2 if trace and display else 1, sharey=True, squeeze=False)[0]
    level = recording.blows - np.median(recording.blows, 1, keepdims=True)
    time = recording.step_ms * np.arange(level.shape[1])
    early = time <= time[int(np.median(np.abs(level).argmax(1)))] + 1.3 * (display.toe_ms if display else 8)
    for row, blow in enumerate(level / np.abs(level).max(1, keepdims=True).clip(1e-30)):
        cause = stacked.rejected.get(row)
        panels[0].plot(time[early], row - 0.55 * blow[early], color=ALARM if cause else INK, lw=0.7, ls="-")
        if cause:
            across = panels[0].get_yaxis_transform()
            panels[0].text(1, row - 0.08, cause, color=ALARM, transform=across, ha="right", va="bottom", size=8)
    rows = range(0, count, -(-count // _MOST_LABELS))
    panels[0].set_yticks(rows, [recording.label(row)[-24:] for row in rows])
    panels[0].set(ylim=(count - 0.3, -0.9), ylabel="Blow", xlabel="Time (ms)", title=f"As recorded: {stacked.signal}")
    if trace and display:
        span, depth = _span(analysis.result, trace, display), _depth(analysis.result, trace.time_ms)
        for row, blow in zip(stacked.impacts, display.apply(trace.time_ms, trace.blows), strict=True):
            panels[1].plot(depth[depth < span[1]], row - 0.8 * blow[depth < span[1]], color=ACCENT, lw=0.8, ls="-")
        panels[1].set(xlim=span, xlabel=_depth_label(), title="Aligned, filtered and amplified")
    for axes in panels:
        axes.grid(False, axis="y")
    return figure


@styled
def spectrum(analysis: EchoAnalysis, trace: Trace, display: Display) -> Figure:
    figure, result, curve = new_figure(2.7), analysis.result, analysis.mobility
    panels = figure.subplots(1, 1 if curve is None else 2, squeeze=False)[0]
    size = fft.next_fast_len(int(400 / trace.step_ms), real=True)
    level = display._replace(gain=1, low_pass_hz=0).apply(trace.time_ms, trace.velocity)
    tapered = level * np.hanning(2 * len(trace.velocity))[len(trace.velocity) :]
    hertz, amplitude = fft.rfftfreq(size, 1e-3 * trace.step_ms), np.abs(fft.rfft(tapered, size))
    top = max(1500 / trace.pulse_ms, 1.2 * result.oscillation.frequency_hz if result.oscillation else 0)
    shown = (hertz > 40) & (hertz < top)
    panels[0].plot(hertz[shown], amplitude[shown] / amplitude[shown].max(), color=INK)
    panels[0].set(xlim=(0, top), ylim=(0, 1.15), xlabel="Frequency (Hz)", ylabel="Relative amplitude", title="Velocity")
    if result.toe_ms:
        spacing = 1e3 / result.toe_ms
        panels[0].plot([0.6 * top, 0.6 * top + spacing], [1.07] * 2, color=SOUND, marker="|")
        panels[0].text(0.61 * top + spacing, 1.07, f"c/2L = {spacing:.0f} Hz", color=SOUND, va="center")
    if curve is not None and result.mobility is not None:
        known = result.mobility.mobility_mm_s_kn is not None
        mobility = values(1e6 * curve.mobility, "mobility") if known else curve.mobility / curve.mobility.max()
        panels[1].plot(curve.hertz, mobility, color=INK)
        if known:
            design = float(values(result.mobility.design_mobility_mm_s_kn, "mobility"))
            panels[1].axhline(design, color=ACCENT, ls=":", label="design section")
            panels[1].legend(loc="lower right")
        panels[1].set(xlabel="Frequency (Hz)", ylabel=label("mobility") if known else "Relative", title="Mobility")
        panels[1].set(xlim=(0, None), ylim=(0, None))
    return figure


@styled
def profile(result: EchoResult, trace: Trace, display: Display, fit: ImpedanceProfile) -> Figure:
    figure = new_figure(4.4)
    traces, shaft = figure.subplots(2, sharex=True, height_ratios=[1.3, 1])
    span, depth = _span(result, trace, display), _depth(result, trace.time_ms)
    near = depth <= span[1]
    traces.plot(depth[near], display.apply(trace.time_ms, trace.velocity)[near], color=INK, lw=2.6, label="measured")
    traces.plot(_depth(result, fit.time_ms), fit.fitted, color="#e08a00", label="fitted model")
    traces.set(xlim=span, ylabel="Relative velocity")
    traces.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    shaft.stairs(fit.impedance, _shown(fit.edges_m), fill=True, color="#dfe5ec", zorder=1.1)
    shaft.stairs(fit.impedance, _shown(fit.edges_m), color=INK, lw=1.2, ls="-", zorder=2)
    _hatch_unseen(shaft, result)
    shaft.axhline(1, color=ACCENT, ls=":")
    shaft.set(ylim=(0, max(1.4, 1.1 * fit.impedance.max())), xlabel=_depth_label(), ylabel="Impedance ratio")
    return figure


@styled
def site_sheet(traces: Sequence[tuple[EchoResult, Strip | None]], deepest_m: float) -> Figure:
    """Traces one above another on one depth scale."""
    figure = new_figure(1.3 + 0.42 * len(traces))
    axes: Axes = figure.subplots()
    for row, (result, strip) in enumerate(traces):
        if strip is None:
            axes.text(0, row, "test again", color=DOUBT, va="center")
            continue
        (velocity,) = strip.lines.values()
        axes.plot(
            _shown(strip.depth_m), row - 0.6 * np.array(velocity, float).clip(-1.1, 1.1), color=INK, lw=0.9, ls="-"
        )
        if result.design_length_m:
            design = _shown(result.design_length_m)
            axes.vlines(design, row - 0.4, row + 0.4, color=ACCENT, ls=":", lw=1.2, label="design length")
        for at, name, colour in (pick for pick in _picks(result) if pick[1] != "repeat"):
            marker = "^" if "toe" in name else "o"
            axes.plot(_shown(at), row + 0.22, marker=marker, ms=5, color=colour, ls="", label=name)
    names = [f"{result.pile[:24]}{' *' if result.unusual else ''}" for result, _ in traces]
    axes.set_yticks(range(len(traces)), names, weight="bold")
    for tick, (result, _) in zip(axes.get_yticklabels(), traces, strict=True):
        tick.set_color(_TONES[result.verdict])
    axes.set(xlim=_shown([-0.06 * deepest_m, deepest_m]), ylim=(len(traces) - 0.4, -0.8), xlabel=_depth_label())
    axes.tick_params(axis="x", top=True, labeltop=True)
    axes.grid(False, axis="y")
    if keys := {name: handle for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)}:
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=7)
    return figure
