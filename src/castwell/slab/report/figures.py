"""The figures of a thermal control plan."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from castwell.core import display
from castwell.core.display import say
from castwell.core.loggers.channels import Role
from castwell.report.style import ACCENT, ALARM, DOUBT, INK, MUTED, new_figure, styled
from castwell.slab.checking import PourAnalysis
from castwell.slab.prediction.cracks import widths_by_spacing
from castwell.slab.prediction.pour import Pour

_FACES = {"top": ACCENT, "sides": "#1a9870", "bottom": "#6a51a3"}
_ROLES: dict[Role, str] = {"core": INK, "surface": DOUBT, "air": MUTED}
_MOST_DOTS = 400
_BESIDE = {"loc": "upper left", "bbox_to_anchor": (1, 1)}


class SensorPlace(NamedTuple):
    """A sensor in the section: out from its middle, and up from its bottom."""

    name: str
    offset_m: float
    height_m: float
    where: str


def sensor_places(analysis: PourAnalysis) -> list[SensorPlace]:
    """In each lift, one where the peak is predicted, and one under each face that is judged."""
    pour = analysis.planned
    member, depth = pour.member, pour.sensor_m
    inside, half = say(depth, "small"), (member.across_m or 0) / 2
    if member.shape == "column":
        at_side, at_end = (half - depth, member.up_m / 2), (0.0, member.up_m - depth)
        wide, narrow = (at_side, at_end) if member.up_m > 2 * half else (at_end, at_side)
        return [
            SensorPlace("core", 0.0, member.up_m / 2, "on the axis, at mid-height"),
            SensorPlace("side 1", *wide, f"{inside} inside the middle of a face"),
            SensorPlace("side 2", *narrow, f"{inside} inside the middle of the next face"),
        ]
    places = []
    for lift, (low, high) in enumerate(pairwise(pour.joints_m)):
        number, of_lift = (f" {lift + 1}", f" of lift {lift + 1}") if len(pour.lifts) > 1 else ("", "")
        core_m = analysis.simulation.hourly.core_height_m(lift)
        where = f"in the middle of the plan, {say(core_m, 'length')} above the base"
        faces = {
            "top": (f"top{number}", 0.0, high - depth, f"{inside} below the top{of_lift}, above the core"),
            "sides": (f"side{number}", half - depth, (low + high) / 2, f"{inside} inside a side{of_lift}, halfway up"),
            "bottom": ("bottom", 0.0, depth, f"{inside} above the soffit, below the core"),
        }
        places.append(SensorPlace(f"core{number}", 0.0, core_m, where))
        places += [SensorPlace(*faces[face]) for face in pour.judged_faces if face != "bottom" or not lift]
    return places


def _limit(axes: Axes, value: float) -> None:
    axes.axhline(value, color=ALARM, ls="--", lw=1, label="limit")


def _stripping(panels: list[Axes], analysis: PourAnalysis) -> None:
    for number, off_h in enumerate(sorted({cover.off_h for cover in analysis.pour.covers if cover.off_h})):
        for axes in panels:
            axes.axvline(
                off_h / 24, color=MUTED, ls=":", label=None if number or axes is not panels[0] else "cover off"
            )


def _dots(axes: Axes, time_h: np.ndarray, values: np.ndarray, colour: str, label: str | None) -> None:
    """Thinned, but with the highest reading kept."""
    shown = np.r_[np.arange(0, len(values), -(-len(values) // _MOST_DOTS)), values.argmax()]
    axes.plot(time_h[shown] / 24, values[shown], ".", color=colour, markersize=2.5, label=label)


@styled
def temperatures(analysis: PourAnalysis, *, logged: bool = False) -> Figure:
    """The core, the surfaces and the air while control lasts; or with the ``logged`` readings, and a little longer."""
    figure, result, limits = new_figure(5.2), analysis.result, analysis.limits
    levels, gaps = figure.subplots(2, sharex=True, height_ratios=[1.7, 1])
    series, days = result.series, np.array(result.series.time_h) / 24
    levels.plot(days, display.values(series.air_c, "temperature"), color="#c5cbd4", lw=0.9, label="air")
    for face, values in series.surface_c.items():
        levels.plot(days, display.values(np.array(values, float), "temperature"), color=_FACES[face], lw=1, label=face)
    levels.plot(days, display.values(series.core_c, "temperature"), color=INK, label="core")
    if series.outlet_c:
        outlet = display.values(np.array(series.outlet_c, float), "temperature")
        levels.plot(days, outlet, color="#56b4e9", lw=1, ls="-.", label="water at the outlet")
    source = result.limits[0].source
    gaps.plot(days, display.values(series.difference_k, "difference"), color=INK, lw=1, label=source)
    if logged and (log := analysis.log):
        for role, colour in _ROLES.items():
            for number, sensor in enumerate(log.readings.of(role)):
                shown = display.values(sensor.temperature_c, "temperature")
                _dots(levels, sensor.time_h, shown, colour, None if number else f"measured {role}")
        time, difference = log.difference()
        if len(time):
            _dots(gaps, time, display.values(difference, "difference"), DOUBT, "measured")
    if logged and (forecast := analysis.forecast):
        for axes, ends, kind in (
            (levels, forecast.core_c, "temperature"),
            (gaps, forecast.difference_series_k, "difference"),
        ):
            low, high = display.values(ends, kind).T
            axes.fill_between(np.array(forecast.time_h) / 24, low, high, color=INK, alpha=0.12, lw=0, label="90 %")
    _limit(levels, float(display.values(limits.peak_c, "temperature")))
    _limit(gaps, float(display.values(limits.difference_k, "difference")))
    _stripping([levels, gaps], analysis)
    shown_d = analysis.shown_until_h(logged=logged) / 24
    levels.set(title="At the sensors", ylabel=display.label("temperature"), xlim=(0, shown_d))
    gaps.set(
        title="Core less the coldest surface sensor", ylabel=display.label("difference"), xlabel="Days since the start"
    )
    levels.legend(**_BESIDE)
    gaps.legend(**_BESIDE)
    return figure


@styled
def stresses(analysis: PourAnalysis) -> Figure:
    """Stress at the core and at the worst point, and the chance of cracking, until the concrete has cooled."""
    figure, run, limits = new_figure(6.2), analysis.simulation.mean, analysis.limits
    panels = levels, ratios, chances = list(figure.subplots(3, sharex=True, height_ratios=[1.3, 1, 1]))
    series, stress = analysis.result.series, run.stress_ratio * run.tensile_mpa
    _, row, lane = np.unravel_index(run.stress_ratio.argmax(), stress.shape)
    core = np.abs(run.section.height_m - run.core_height_m()).argmin()
    lines = (
        (stress[:, row, lane], "worst point", ACCENT, "-"),
        (run.tensile_mpa[:, row, lane], "its tensile strength", ACCENT, "--"),
        (stress[:, core, 0], "core", INK, "-"),
    )
    for values, label, colour, dashes in lines:
        levels.plot(run.time_h / 24, display.values(values, "stress"), color=colour, ls=dashes, label=label)
    days = np.array(series.time_h) / 24
    ratios.plot(days, series.elastic_stress_ratio, color=MUTED, lw=1, label="without creep")
    ratios.plot(days, series.stress_ratio, color=INK, label="with creep")
    chances.plot(days, series.cracking_probability, color=INK, label="predicted")
    allowed_for = limits.probability_at(np.array(series.stress_ratio) * (1 + limits.difference_allowance))
    chances.plot(days, allowed_for, color=DOUBT, lw=1, label="with the model's error")
    if limits.probability < 1:
        _limit(ratios, limits.stress_ratio)
        _limit(chances, limits.probability)
    _stripping(panels, analysis)
    levels.set(title="Stress, with tension positive", ylabel=display.label("stress"))
    ratios.set(title="Largest stress over tensile strength", ylim=(0, None))
    chances.set(title="Chance of cracking", xscale="log", xlim=(0.2, days[-1]), ylim=(0, None))
    ticks = [day for day in (0.25, 0.5, 1, 2, 4, 7, 14, 28, 56, 120, 365, 1000) if day <= days[-1]]
    chances.set_xticks(ticks, [f"{day:g}" for day in ticks])
    chances.set_xlabel("Days since the start, on a logarithmic scale")
    chances.minorticks_off()
    chances.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g} %")
    for axes in panels:
        axes.legend(**_BESIDE)
    return figure


@styled
def crack_widths(analysis: PourAnalysis) -> Figure:
    """The widest crack against the spacing of the bars."""
    figure, limits, bars = new_figure(2.8), analysis.limits, analysis.pour.bars
    axes, curve = figure.subplots(), widths_by_spacing(analysis.simulation, *limits.allowances)
    spacing = display.values(curve.spacing_m, "small")
    axes.plot(spacing, display.values(curve.width_mm, "crack"), color=INK, label=analysis.result.limits[0].source)
    axes.plot(spacing, display.values(curve.worst_mm, "crack"), color=DOUBT, lw=1, label="with the model's error")
    _limit(axes, limit := float(display.values(limits.crack_mm, "crack")))
    if bars and bars.spacing_m:
        axes.axvline(float(display.values(bars.spacing_m, "small")), color=MUTED, ls=":", label="as planned")
    axes.set(xlabel=f"Spacing of the bars ({display.label('small')})", ylabel=display.label("crack"))
    axes.set(title="Crack width", ylim=(0, 2.5 * limit))
    axes.legend(**_BESIDE)
    return figure


def _pipe_points(pour: Pour, half_m: float) -> np.ndarray:
    """(offset or height, pipe), in a section that is drawn this far to each side."""
    assert pour.pipes
    abreast = pour.pipe_grid[1] or max(2 * round(half_m / pour.pipes.spacing_m), 2)
    apart_m = 2 * half_m / abreast if pour.member.across_m else pour.pipes.spacing_m
    offsets = apart_m * (np.arange(abreast) - (abreast - 1) / 2)
    return np.reshape(np.meshgrid(offsets[np.abs(offsets) < half_m], pour.pipe_heights_m), (2, -1))


@styled
def section(analysis: PourAnalysis, places: list[SensorPlace]) -> Figure:
    """The highest temperature at each point of the section, with the joints, the pipes and the sensors."""
    figure, run, pour = new_figure(3.0), analysis.simulation.hourly, analysis.planned
    member = pour.member
    axes, half = figure.subplots(), (member.across_m or 2.5 * member.up_m) / 2
    field = run.hottest_field_c.max(axis=0)
    offset = np.r_[run.section.offset_m[:-1], half]
    height = np.r_[0, run.section.height_m[1:-1], member.up_m]
    scale = float(display.values(1.0, "length"))
    whole = display.values(np.hstack([field[:, ::-1], field]), "temperature")
    filled = axes.contourf(scale * np.r_[-offset[::-1], offset], scale * height, whole, 12, cmap="YlOrRd", alpha=0.75)
    width = 0.05 * max(member.up_m, 0.8 * half)
    beside = axes.inset_axes(
        (scale * (half + 1.5 * width), 0, scale * width, scale * member.up_m), transform=axes.transData
    )
    figure.colorbar(filled, beside, label=display.label("temperature"), ticks=MaxNLocator("auto", integer=True))
    if member.base != "air":
        depth = 0.14 * scale * member.up_m
        axes.add_patch(Rectangle((-scale * half, -depth), 2 * scale * half, depth, color="#dfe3e8", lw=0))
        axes.text(0, -depth / 2, member.base, ha="center", va="center")
        axes.set_ylim(-depth, scale * member.up_m)
    axes.hlines(scale * pour.joints_m[1:-1], -scale * half, scale * half, color=INK, lw=0.8, ls="--")
    if pour.pipes:
        axes.plot(*scale * _pipe_points(pour, half), "o", markersize=4, color=ACCENT)
    for number, place in enumerate(places, 1):
        point = scale * place.offset_m, scale * place.height_m
        axes.plot(*point, "o", markersize=13, color="white", markeredgecolor=INK, clip_on=False)
        axes.text(*point, str(number), ha="center", va="center_baseline", fontsize=8)
    axes.set(aspect="equal", ylabel=display.label("length"))
    axes.set_xlabel(display.label("length"))
    axes.xaxis.set_visible(member.across_m is not None)
    axes.grid(False)
    return figure
