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
from castwell.echo.processing.reflectogram import Display
from castwell.echo.processing.trace import Trace
from castwell.echo.recording import Array
from castwell.echo.result import EchoResult, ImpedanceProfile
from castwell.echo.site.neighbours import SiteTraces
from castwell.report.levels import Level, levels_of
from castwell.report.style import ACCENT, ALARM, DOUBT, GOOD, INK, MUTED, new_figure, styled

_FITTED, _GROUND, _PALE = "#e08a00", "#8a5a2b", "#c5cbd4"
_MOST_TRACES = 60  # behind a zone's typical one
_TONES = {"clear": GOOD, "anomaly": ALARM, "inconclusive": DOUBT}
_SHARED = {True: ("ground", _GROUND), False: ("shared, may be a loss", DOUBT)}
_MOST_LABELS = 30
_PAPER = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}  # keeps a label clear of the hatching


def _shown(depth_m: ArrayLike) -> Any:
    return values(depth_m, "length")


def _depth(result: EchoResult, time_ms: Array | float) -> Any:
    """Of an echo, in the unit shown."""
    return _shown(result.echo_depth_m(np.asarray(time_ms)))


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
    picks += [(echo.top_m, "ground", _GROUND) for echo in result.ground_echoes]
    picks += [(result.echo_depth_m(each.time_ms), "overruled", MUTED) for each in result.overruled]
    picks += [(repeat.depth_m, "repeat", MUTED) for repeat in result.repeats]
    if result.length_m:
        toe = ("toe?", DOUBT) if result.faint_toe else ("short toe", ALARM) if result.short else ("toe", GOOD)
        picks.append((result.length_m, *toe))
    return sorted(picks)


def _hatch_unseen(axes: Axes, result: EchoResult, named: bool = True) -> None:
    for number, part in enumerate(result.unseen):
        name = "not seen, or in part" if named and number == 0 else None
        top, bottom = _shown([part.top_m, part.bottom_m])
        axes.axvspan(top, bottom, fill=False, hatch="///", ec=_PALE, lw=0, zorder=1.2, label=name)


@styled
def reflectogram(analysis: EchoAnalysis, trace: Trace, display: Display) -> Figure:
    """The trace with its picks, above the fitted bar's match to it and the bar's profile against the design."""
    figure, result = new_figure(5.0), analysis.result
    axes, match, shaft = figure.subplots(3, sharex=True, height_ratios=[2.6, 0.8, 1.3])
    _trace(axes, result, trace, display)
    if (fit := analysis.fit) and result.profile:
        depth, gain = _depth(result, fit.time_ms), display.amplification(fit.time_ms)
        trend = np.median(fit.measured * gain)
        match.plot(depth, fit.measured * gain, color=INK, lw=2.2, ls="-")
        match.plot(depth, fit.fitted * gain, color=_FITTED, ls="-", label="wave model")
        match.set(ylabel="Smoothed", yticks=[trend], yticklabels=[""])
        _profile(shaft, result, result.profile)
    _mark_levels(shaft, levels_of(analysis.echo.pile_as_tested(analysis.pile)))
    shaft.set_xlabel(f"{_depth_label()} at {say(result.wave_speed_m_s, 'speed')}")
    figure.legend(loc="outside lower center", ncols=7, columnspacing=1.2)
    return figure


def _profile(axes: Axes, result: EchoResult, profile: ImpedanceProfile) -> None:
    depth, ratio = _shown(profile.depth_m), np.array(profile.ratio)
    axes.fill_between(depth, profile.low, profile.high, step="mid", color=MUTED, alpha=0.25, lw=0)
    for side, colour in ((np.maximum(ratio, 1), ACCENT), (np.minimum(ratio, 1), ALARM)):
        axes.fill_between(depth, 1, side, step="mid", color=colour, alpha=0.45, lw=0)
    axes.step(depth, ratio, where="mid", color=INK, lw=1.1, ls="-")
    axes.axhline(1, color=ACCENT, ls=":")
    _hatch_unseen(axes, result, named=False)
    axes.set(ylim=(min(0.55, 0.9 * ratio.min()), max(1.5, 1.15 * ratio.max())), ylabel="Impedance\nover design")


def _mark_levels(axes: Axes, levels: Sequence[Level]) -> None:
    for number, level in enumerate(levels):
        axes.axvline(at := _shown(level.depth_m), color=level.colour, lw=0.7, ls="--")
        where = {"transform": axes.get_xaxis_transform(), "va": "top", "size": 7, "color": level.colour}
        axes.text(at, 0.98 - 0.13 * (number % 2), f" {level.name}", **where)  # type: ignore[arg-type]


def _trace(axes: Axes, result: EchoResult, trace: Trace, display: Display) -> None:
    span = _span(result, trace, display)
    depth, shown = _depth(result, trace.time_ms), display.apply(trace.time_ms, trace.velocity)
    near = depth <= span[1]
    noise = 2 * trace.noise * display.amplification(trace.time_ms[near])
    axes.fill_between(depth[near], -noise, noise, color=MUTED, alpha=0.25, lw=0, label="noise")
    axes.plot(depth[near], trace.velocity[near], color=MUTED, lw=0.7, label="as averaged")
    axes.plot(depth[near], shown[near], color=INK, lw=1.6, label=f"filtered, gain {display.gain:g}")
    _hatch_unseen(axes, result)
    if ringing := result.oscillation:
        where: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "color": DOUBT}
        axes.plot(_shown([0.5 * ringing.depth_m, ringing.until_m]), [0.04] * 2, marker="|", **where)
        axes.text(_shown(ringing.until_m), 0.04, "  ringing, or a shallow reflector", va="center", bbox=_PAPER, **where)
    if result.design_length_m:
        axes.axvline(_shown(result.design_length_m), ymax=0.85, color=ACCENT, ls=":", label="design length")
    if result.clear_to_m:
        axes.axvline(_shown(result.clear_to_m), ymax=0.85, color=GOOD, ls="-.", label="depth required")
    axes.margins(y=0.2)
    last, raised = -np.inf, False
    for depth_m, name, colour in (pick for pick in _picks(result) if _shown(pick[0]) < span[1]):
        at = float(_shown(depth_m))
        raised, last = at - last < 0.13 * span[1] and not raised, at
        axes.axvline(at, ymax=0.85 if raised else 0.92, color=colour, lw=1.1, ls="--" if colour == MUTED else "-")
        where = {"transform": axes.get_xaxis_transform(), "ha": "center", "weight": "bold", "bbox": _PAPER}
        axes.text(at, 0.86 if raised else 0.93, f"{name} {say(depth_m, 'length')}", color=colour, **where)
    axes.set(xlim=span, ylabel="Relative velocity")
    each_ms = _depth(result, 1.0)
    times = axes.secondary_xaxis("top", (lambda at: np.divide(at, each_ms), lambda ms: np.multiply(ms, each_ms)))
    times.set_xlabel("Time after the impact (ms)")


@styled
def blows(analysis: EchoAnalysis) -> Figure:
    """Each blow as recorded, beside those that were used, as the reflectogram shows them."""
    recording, stacked, display = analysis.recording, analysis.stack, analysis.display
    count, trace = len(recording.blows), stacked.trace
    figure = new_figure(1.0 + min(0.22 * count, 4))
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
    figure, result, curve = new_figure(1.8), analysis.result, analysis.mobility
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
        panels[0].plot([0.6 * top, 0.6 * top + spacing], [1.07] * 2, color=GOOD, marker="|")
        panels[0].text(0.61 * top + spacing, 1.07, f"c/2L = {spacing:.0f} Hz", color=GOOD, va="center")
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
def site_sheet(site: SiteTraces, piles: Sequence[int], deepest_m: float) -> Figure:
    """Traces one above another on one depth scale, each over the typical trace of its neighbours."""
    traces = [(site.results[pile], site.checked[pile].strip) for pile in piles]
    figure = new_figure(1.3 + 0.42 * len(traces))
    axes: Axes = figure.subplots()
    for row, (pile, (result, strip)) in enumerate(zip(piles, traces, strict=True)):
        if strip is None:
            axes.text(0, row, "test again", color=DOUBT, va="center")
            continue
        (velocity,), depth = strip.lines.values(), np.array(strip.depth_m)
        typical = site.typical(site.nearest(pile), site.heads_m[pile] - depth) * site.gain(pile, depth)
        own, usual = row - 0.6 * np.array([velocity, typical], float).clip(-1.1, 1.1)
        if np.isfinite(usual).any():
            axes.plot(_shown(depth), usual, color=_PALE, lw=2.4, ls="-", label="typical")
        axes.plot(_shown(depth), own, color=INK, lw=0.9, ls="-")
        if result.design_length_m:
            design = _shown(result.design_length_m)
            axes.vlines(design, row - 0.4, row + 0.4, color=ACCENT, ls=":", lw=1.2, label="design length")
        for at, name, colour in (pick for pick in _picks(result) if pick[2] != MUTED):
            marker = "^" if "toe" in name else "o"
            axes.plot(_shown(at), row + 0.22, marker=marker, ms=5, color=colour, ls="", label=name)
    names = [f"{result.pile[:24]}{' *' if result.unusual else ''}" for result, _ in traces]
    axes.set_yticks(range(len(traces)), names, weight="bold")
    for tick, (result, _) in zip(axes.get_yticklabels(), traces, strict=True):
        tick.set_color(_TONES[result.verdict])
    axes.set(xlim=_shown([-0.06 * deepest_m, deepest_m]), ylim=(len(traces) - 0.4, -0.8), xlabel=_depth_label())
    axes.tick_params(axis="x", top=True, labeltop=True)
    axes.grid(False, axis="y")
    _legend(figure, axes)
    return figure


@styled
def zone(site: SiteTraces, piles: Sequence[int]) -> Figure:
    """The traces of one zone against elevation, with their median, the echoes that they share and the boring log."""
    figure, drawn = new_figure(3.0), [pile for pile in piles if site.readable[pile] and site.checked[pile].strip]
    axes: Axes = figure.subplots()
    lengths = [site.results[pile].length_m or site.results[pile].design_length_m or 10 for pile in drawn]
    top, reach = float(np.median(site.heads_m[drawn])), float(np.median(lengths))
    level = np.linspace(top + 0.06 * reach, top - 1.15 * reach, 300)
    gain = np.median([site.gain(pile, top - level) for pile in drawn], 0)
    across = _shown(level if site.levelled else -level)
    for pile in drawn[:: -(-len(drawn) // _MOST_TRACES)]:
        axes.plot(across, site.at(pile, level) * gain, color=MUTED, alpha=0.35, lw=0.6, ls="-", label="one pile")
    axes.plot(across, site.typical(drawn, level) * gain, color=INK, lw=2, ls="-", label="typical")
    for pile in drawn:
        for each in site.results[pile].shared:
            at = site.heads_m[pile] - each.reflector.top_m
            name, colour = ("shared bulge", ACCENT) if each.reflector.kind == "bulge" else _SHARED[each.ground]
            axes.plot(_shown(at if site.levelled else -at), -0.9, "o", ms=4, color=colour, label=name)
    log = [(at, name) for at, name in site.log(drawn[0]) if at > level[-1]]
    _mark_levels(axes, [Level(at if site.levelled else -at, name[:30], "ground") for at, name in log])
    xlabel = f"Elevation ({label('length')})" if site.levelled else _depth_label()
    axes.set(xlim=(across[0], across[-1]), ylim=(-1, 1.5), xlabel=xlabel, ylabel="Relative velocity")
    _legend(figure, axes)
    return figure


def _legend(figure: Figure, axes: Axes) -> None:
    """Each name once."""
    if keys := {name: handle for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)}:
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=9)
