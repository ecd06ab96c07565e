"""The figures of a pile's thermal report."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from castwell.core.display import label, values
from castwell.core.result import Unseen
from castwell.report.levels import mark_levels
from castwell.report.style import ACCENT, ALARM, DOUBT, INK, MUTED, new_figure, styled
from castwell.thermal.cage import Cage
from castwell.thermal.checking import Analysis
from castwell.thermal.io.record import Course
from castwell.thermal.model.features import median
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.fit import typical_wires
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.report import shapes
from castwell.thermal.result import ThermalResult, at_age

COLOURS = {"defect": ALARM, "suspect": DOUBT, "dismissed": MUTED}
_LEAST_RANGE_K = 10.0
_BEHIND_LABEL = {"facecolor": "white", "alpha": 0.75, "pad": 1, "lw": 0}


def down(depth_m: ArrayLike) -> Array:
    return values(depth_m, "length")


def _degrees(temperature_c: ArrayLike) -> Array:
    return values(temperature_c, "temperature")


def _temperature_label() -> str:
    return f"Temperature ({label('temperature')})"


def hatched(result: ThermalResult) -> list[Unseen]:
    return [part for part in result.unseen if not part.in_part]


def at_least(low: float, high: float, width: float) -> tuple[float, float]:
    """A range widened downwards, so that a sound pile's scatter is not blown up to look like a defect."""
    return min(low, high - width), high


def depth_panels(
    analysis: Analysis, ratios: list[float], height_in: float, named: int = 0
) -> tuple[Figure, list[Axes]]:
    """Panels on one depth axis, with the defects, the unseen depths and the pile's levels marked on each."""
    figure, result = new_figure(height_in + min(analysis.pile.length_m, 80) / 20), analysis.result
    grid = {"width_ratios": ratios, "wspace": 0.06}
    panels = list(figure.subplots(1, len(ratios), sharey=True, squeeze=False, gridspec_kw=grid)[0])
    panels[0].set(ylim=down([analysis.pile.length_m, 0]), ylabel=f"Depth below the head ({label('length')})")
    for axes in panels:
        mark_levels(axes, analysis.pile, named=axes is panels[named], left=named == 0)
        for _, defect, sort in shapes.marked(result):
            axes.axhspan(*down([defect.top_m, defect.bottom_m]), color=COLOURS[sort], alpha=0.13, lw=0, zorder=0.5)
        for part in hatched(result):
            axes.axhspan(
                *down([part.top_m, part.bottom_m]), fill=False, hatch="///", edgecolor="#c5cbd4", lw=0, zorder=0.5
            )
    return figure, panels


def name_defects(axes: Axes, analysis: Analysis) -> None:
    for text, defect, sort in shapes.marked(analysis.result):
        depth, side = (defect.top_m, "bottom") if defect.top_m > 0.5 else (defect.bottom_m, "top")
        place = {"va": side, "transform": axes.get_yaxis_transform(), "bbox": _BEHIND_LABEL}
        axes.text(0.01, float(down(depth)), text, color=COLOURS[sort], weight="bold", **place)  # type: ignore[arg-type]


def wire_profiles(
    axes: Axes, history: TemperatureHistory, read_c: Array, fitted_c: Array | None, where: Array | slice = slice(None)
) -> list[Any]:
    """The readings as dots on the re-simulated lines, or as lines if there are none. Gives each wire's colour."""
    depth, colours = down(history.depth_m[where]), []
    for number, wire in enumerate(history.wires):
        line = read_c[number] if fitted_c is None else np.where(history.alive[number], fitted_c[number], np.nan)
        colours.append(axes.plot(_degrees(line[where]), depth, label=f"wire {wire}")[0].get_color())
        if fitted_c is not None:
            axes.plot(_degrees(read_c[number, where]), depth, "o", color=colours[-1], ms=min(3.5, 1 + 70 / len(depth)))
    axes.set_xlabel(_temperature_label())
    return colours


@styled
def profiles(analysis: Analysis, history: TemperatureHistory) -> Figure:
    """Temperature against depth by wire, beside the unrolled cage, a panel's two faces, or one wire through time."""
    cage, (time, read) = analysis.cage, analysis.profiles()
    sheets = _sheets(cage, history, read)
    figure, (lines, *panels) = depth_panels(analysis, [1.15, *[1 / len(sheets) ** 0.5 for _ in sheets]], 4.6)
    wire_profiles(lines, history, read, shapes.resimulated(analysis, time))
    least = float(values(_LEAST_RANGE_K, "difference"))
    lines.set(title=f"Each wire{at_age(time)}", xlim=at_least(*lines.get_xlim(), least))
    name_defects(lines, analysis)
    figure.legend(loc="outside lower center", ncols=min(len(history.wires), 8))
    if not sheets:
        return figure
    kind, name = ("difference", "Above the wire's median") if cage.layout == "panel" else ("temperature", "Temperature")
    every, half = values([sheet.temperature_c for sheet in sheets], kind), history.spacing_m / 2
    limits = at_least(np.nanmin(every), np.nanmax(every), least)
    for axes, sheet, shown in zip(panels, sheets, every, strict=True):
        bottom, top = down([history.depth_m[-1] + half, history.depth_m[0] - half])
        extent = (*sheet.across, bottom, top)
        image = axes.imshow(
            shown, "magma", aspect="auto", extent=extent, interpolation="bilinear", clim=limits, zorder=1
        )
        axes.set(title=sheet.title, xlabel=sheet.axis, ylim=down([analysis.pile.length_m, 0]))
        axes.grid(False)
    if cage.layout == "cage":
        panels[0].set_xticks(range(0, 361, 90))
    figure.colorbar(image, label=f"{name} ({label(kind)})", aspect=35, ax=panels)
    return figure


class _Sheet(NamedTuple):
    """Temperatures as (depth, place), and the ends of their horizontal axis."""

    title: str
    axis: str
    across: tuple[float, float]
    temperature_c: Array


def _sheets(cage: Cage, history: TemperatureHistory, read_c: Array) -> list[_Sheet]:
    if cage.places_m is not None:
        along, name = np.linspace(-1, 1, 73) * cage.half_width_m, f"Along the width ({label('length')})"
        above = read_c - median(read_c, 1)[:, None]
        return [
            _Sheet(title, name, tuple(down(along[[0, -1]])), _spread(above[own], cage.places_m[own].real, along))
            for title, own in shapes.faces(cage)
            if len(own)
        ]
    if cage.layout == "axis":
        through = _Sheet("Through time", "Hours after the pour", tuple(history.hours[[0, -1]]), history.hourly_c[0])
        return [through] if len(history.hours) > 1 else []
    unrolled = _spread(read_c[cage.ring], np.degrees(cage.azimuth_rad[cage.ring]) % 360, np.linspace(0, 360, 73), 360)
    return [_Sheet("The cage, unrolled", "Azimuth, clockwise from north (°)", (0, 360), unrolled)]


def _spread(read_c: Array, places: Array, wanted: Array, period: float | None = None) -> Array:
    """From (wire, depth) to (depth, place). A dead sensor blanks its own place only."""
    apart = wanted[:, None] - places
    nearest = np.abs(apart if period is None else (apart + period / 2) % period - period / 2).argmin(1)
    sheet = np.full((read_c.shape[1], len(wanted)), np.nan)
    for row, level in zip(sheet, read_c.T, strict=True):
        if (read := ~np.isnan(level)).any():
            row[read[nearest]] = np.interp(wanted[read[nearest]], places[read], level[read], period=period)
    return sheet


@styled
def histories(analysis: Analysis, history: TemperatureHistory) -> Figure:
    """The spread of all sensors through time, their median, the fit, and the coolest sensor at each defect."""
    figure, fit, ring = new_figure(3.6), analysis.fit, _degrees(history.hourly_c[analysis.cage.ring])
    usual = _degrees(history.hourly_c[typical_wires(analysis.cage)])
    axes, hours = figure.subplots(), history.hours
    every = ring.reshape(-1, len(hours))
    axes.fill_between(hours, np.fmin.reduce(every), np.fmax.reduce(every), color="#dfe6ef", lw=0, label="all sensors")
    typical = median((usual if fit is None else usual[:, fit.plain]).reshape(-1, len(hours)), 0)
    axes.plot(hours, typical, "o", color=INK, ms=2.5, label="median of the shaft")
    if fit is not None:
        shown = np.arange(int(max(hours[-1], analysis.result.look_again_h or 0)) + 1)
        axes.plot(shown, _degrees(fit.wire_c[shown]), color=ACCENT, label="fit, at the wires")
        if analysis.cage.layout != "axis":
            axes.plot(shown, _degrees(fit.core_c[shown]), "--", color=ACCENT, label="fit, in the core")
    for number, defect in enumerate(analysis.result.defects, 1):
        near = np.abs(history.depth_m - (defect.top_m + defect.bottom_m) / 2) < history.spacing_m
        curves = ring[:, near].reshape(-1, len(hours))
        if not np.isnan(curves).all():
            coolest = curves[np.nanargmin(median(curves - typical, 1))]
            axes.plot(hours, coolest, color=ALARM, label="coolest sensor at a defect" if number == 1 else "", ls="-")
            at = np.nanargmin(coolest - typical)
            axes.annotate(str(number), (hours[at], coolest[at]), (3, -10), textcoords="offset points", color=ALARM)
    axes.set(xlabel="Hours after the end of the pour", ylabel=_temperature_label(), xlim=(0, None))
    figure.legend(loc="outside lower center", ncols=5)
    return figure


@styled
def fibre(courses: Sequence[Course]) -> Figure:
    """Temperature along each fibre, with its legs. A long lead is left out."""
    figure = new_figure(0.4 + 2.4 * len(courses))
    for axes, course in zip(figure.subplots(len(courses), squeeze=False)[:, 0], courses, strict=True):
        distance, ends = course.distance_m, [end for leg in course.legs for end in (leg.top_m, leg.bottom_m)]
        margin = 0.15 * np.ptp(ends) if ends else np.inf
        shown = (distance > min(ends, default=0) - margin) & (distance < max(ends, default=0) + margin)
        gap = np.diff(distance, prepend=distance[0]) > 3 * np.median(np.diff(distance))
        axes.plot(down(distance[shown]), _degrees(np.where(gap, np.nan, course.temperature_c)[shown]), color=INK)
        for leg in course.legs:
            descends, span = leg.bottom_m > leg.top_m, down([leg.top_m, leg.bottom_m])
            axes.axvspan(*span, color=ACCENT if descends else "#1a9870", alpha=0.14, lw=0)
            name = f"{leg.wire} {'↓' if descends else '↑'}"
            axes.text(
                span.mean(), 0.97, name, ha="center", va="top", weight="bold", transform=axes.get_xaxis_transform()
            )
        title = "Mean over the warmest day" + (f", channel {course.channel}" if len(courses) > 1 else "")
        axes.set(title=title, xlabel=f"Distance along the fibre ({label('length')})", ylabel=_temperature_label())
        axes.margins(0, 0.16)
    return figure
