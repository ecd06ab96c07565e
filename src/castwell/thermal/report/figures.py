"""The figures of a pile's thermal report."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from castwell.core.display import label, say, values
from castwell.core.result import Unseen
from castwell.report.style import ACCENT, ALARM, DOUBT, INK, MUTED, new_figure, styled
from castwell.thermal.checking import Analysis
from castwell.thermal.io.record import Course
from castwell.thermal.model.features import median
from castwell.thermal.physics.pile import Solution
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.report.resimulation import as_flaw, cage_offset_m
from castwell.thermal.result import KIND_NAMES, Defect, ThermalResult, at_age

_LEAST_RANGE_K = 10.0


def _down(depth_m: ArrayLike) -> Array:
    return values(depth_m, "length")


def _degrees(temperature_c: ArrayLike) -> Array:
    return values(temperature_c, "temperature")


def _temperature_label() -> str:
    return f"Temperature ({label('temperature')})"


def hatched(result: ThermalResult) -> list[Unseen]:
    return [part for part in result.unseen if not part.in_part]


def _at_least(low: float, high: float, width: float) -> tuple[float, float]:
    """A range widened downwards, so that a sound pile's scatter is not blown up to look like a defect."""
    return min(low, high - width), high


def _depth_panels(analysis: Analysis, ratios: list[float], height_in: float) -> tuple[Figure, list[Axes]]:
    """Panels on one depth axis, with the defects and the unseen depths marked on each."""
    figure, result = new_figure(height_in + min(analysis.pile.length_m, 80) / 20), analysis.result
    panels = list(figure.subplots(1, len(ratios), sharey=True, width_ratios=ratios, gridspec_kw={"wspace": 0.06}))
    panels[0].set(ylim=_down([analysis.pile.length_m, 0]), ylabel=f"Depth below the head ({label('length')})")
    for axes in panels:
        for defects, colour in ((result.defects, ALARM), (result.suspects, DOUBT)):
            for defect in defects:
                axes.axhspan(*_down([defect.top_m, defect.bottom_m]), color=colour, alpha=0.13, lw=0, zorder=0.5)
        for part in hatched(result):
            axes.axhspan(
                *_down([part.top_m, part.bottom_m]), fill=False, hatch="///", edgecolor="#c5cbd4", lw=0, zorder=0.5
            )
    return figure, panels


def _name_defects(axes: Axes, analysis: Analysis) -> None:
    labels = [(defect, f"{n}: {KIND_NAMES[defect.kind]}", ALARM) for n, defect in enumerate(analysis.result.defects, 1)]
    labels += [(suspect, f"{KIND_NAMES[suspect.kind]}?", DOUBT) for suspect in analysis.result.suspects]
    for defect, text, colour in labels:
        depth, side = (defect.top_m, "bottom") if defect.top_m > 0.5 else (defect.bottom_m, "top")
        axes.text(
            0.01, float(_down(depth)), text, color=colour, weight="bold", va=side, transform=axes.get_yaxis_transform()
        )


@styled
def profiles(analysis: Analysis, history: TemperatureHistory, temperature_c: Array, time_h: float | None) -> Figure:
    """Temperature against depth by wire, beside the unrolled cage."""
    figure, (lines, sheet) = _depth_panels(analysis, [1.15, 1], 4.6)
    for wire, profile in zip(history.wires, temperature_c, strict=True):
        lines.plot(_degrees(profile), _down(history.depth_m), label=f"wire {wire}")
    lines.set(xlabel=_temperature_label(), title=f"Each wire{at_age(time_h)}")
    least = float(values(_LEAST_RANGE_K, "difference"))
    lines.set_xlim(_at_least(*lines.get_xlim(), least))
    _name_defects(lines, analysis)
    figure.legend(loc="outside lower center", ncols=min(len(history.wires), 8))

    ring = np.flatnonzero(~analysis.cage.central)
    azimuth, turns = np.degrees(analysis.cage.azimuth_rad[ring]) % 360, np.linspace(0, 360, 73)
    nearest = np.abs((turns[:, None] - azimuth + 180) % 360 - 180).argmin(1)
    unrolled = np.full((len(history.depth_m), len(turns)), np.nan)
    for row, level in zip(unrolled, temperature_c[ring].T, strict=True):
        if (read := ~np.isnan(level)).any():  # a dead sensor blanks its own place only
            row[read[nearest]] = np.interp(turns[read[nearest]], azimuth[read], level[read], period=360)
    half = history.spacing_m / 2
    extent = (0, 360, float(_down(history.depth_m[-1] + half)), float(_down(history.depth_m[0] - half)))
    image = sheet.imshow(_degrees(unrolled), "magma", aspect="auto", extent=extent, interpolation="bilinear", zorder=1)
    sheet.set(
        xlabel="Azimuth, clockwise from north (°)", xticks=range(0, 361, 90), ylim=_down([analysis.pile.length_m, 0])
    )
    sheet.set_title("The cage, unrolled")
    sheet.grid(False)
    image.set_clim(_at_least(*image.get_clim(), least))
    figure.colorbar(image, label=_temperature_label(), aspect=35)
    return figure


@styled
def radius_and_cover(analysis: Analysis) -> Figure:
    figure, (radius, cover, offset) = _depth_panels(analysis, [1, 1, 1], 3.9)
    pile, result, limits = analysis.pile, analysis.result, analysis.thermal.limits
    depth = np.linspace(0, pile.length_m, 600)
    design = pile.profile(depth).radius_m

    def draw(axes: Axes, metres: object, depth_m: ArrayLike, colour: str, style: str = "-", name: str = "") -> None:
        axes.plot(values(np.array(metres, float), "small"), _down(depth_m), style, color=colour, label=name)

    draw(radius, design, depth, MUTED, "--", "design")
    draw(cover, design - analysis.cage.reach_m(pile, depth), depth, MUTED, "--")
    if practice := result.effective_radius:
        draw(radius, practice.radius_m, practice.depth_m, INK, name="effective-radius analysis")
        draw(cover, practice.cover_m, practice.depth_m, INK)
        draw(offset, practice.offset_m, practice.depth_m, INK)
    if own := result.cage:
        draw(cover, own.cover_m, own.depth_m, ACCENT, "o-", "castwell's model")
        draw(offset, own.offset_m, own.depth_m, ACCENT, "o-")
        for axes in (cover, offset):
            axes.lines[-1].set_markersize(2.5)
    least = None if limits.max_radius_loss is None else design * (1 - limits.max_radius_loss)
    set_limits = [(radius, limits.min_radius_m), (radius, least), (cover, limits.min_cover_m)]
    for number, (axes, limit) in enumerate(pair for pair in set_limits if pair[1] is not None):
        draw(axes, np.full_like(depth, limit), depth, ALARM, ":", "" if number else "limit")
    widest = float(values(design.max(), "small"))
    radius.set(title="Radius", xlabel=label("small"), xlim=_at_least(*radius.get_xlim(), 0.2 * widest))
    cover.set_xlim(left=-0.04 * cover.get_xlim()[1])
    cover.set(title="Least cover to a wire", xlabel=label("small"))
    offset.set(
        title="The cage's offset",
        xlabel=label("small"),
        xlim=(0, max(offset.get_xlim()[1], float(values(0.04, "small")))),
    )
    figure.legend(loc="outside lower center", ncols=4)
    return figure


@styled
def section(analysis: Analysis, history: TemperatureHistory, defect: Defect, model: Solution, time_h: float) -> Figure:
    """A defect drawn in its section, beside the readings near it and their re-simulation."""
    figure = new_figure(3.5)
    plan, lines = figure.subplots(1, 2, width_ratios=[1, 1.5])
    middle = np.array([(defect.top_m + defect.bottom_m) / 2])
    radius, reach = (
        float(analysis.pile.profile(middle).radius_m[0]),
        float(analysis.cage.reach_m(analysis.pile, middle)[0]),
    )
    rays = np.linspace(0, 2 * np.pi, 721)[:, None]
    inner, outer = as_flaw(defect, radius).stretches(middle)(rays)
    outline = np.vstack(
        [np.minimum(outer, radius) * np.exp(1j * rays), (np.minimum(inner, radius) * np.exp(1j * rays))[::-1]]
    )
    plan.add_patch(Circle((0, 0), radius, facecolor="#dfe3e8", edgecolor=INK))
    plan.fill(outline.imag, outline.real, color=ALARM, alpha=0.3 if defect.kind == "weak_concrete" else 0.75, lw=0)
    shift = complex(cage_offset_m(analysis.result.cage, middle)[0])
    plan.add_patch(Circle((shift.imag, shift.real), reach, fill=False, edgecolor=MUTED, linestyle="--"))

    near = (history.depth_m > defect.top_m - 1.8) & (history.depth_m < defect.bottom_m + 1.8)
    depth = history.depth_m[near]
    measured = history.hourly_c[:, near, np.searchsorted(history.hours, time_h)]
    fine = np.linspace(depth[0], depth[-1], 80)
    curves = model.at(fine, [time_h])[..., 0]
    for wire, direction, read, curve in zip(history.wires, analysis.cage.direction, measured, curves, strict=True):
        colour = lines.plot(_degrees(curve), _down(fine))[0].get_color()
        lines.plot(_degrees(read), _down(depth), "o", color=colour, ms=3.5)
        at = shift + reach * direction
        plan.plot(at.imag, at.real, "o", color=colour, markeredgecolor="white", ms=8)
        tag = 1.15 * radius * direction if direction else at - 0.15 * radius
        plan.text(tag.imag, tag.real, wire, ha="center", va="center", fontsize=8)
    span = (-1.28 * radius, 1.28 * radius)
    plan.set(xlim=span, ylim=span, aspect="equal", title=f"Section at {say(middle[0], 'length')}, north up")
    plan.set_axis_off()
    lines.axhspan(*_down([defect.top_m, defect.bottom_m]), color=ALARM, alpha=0.13, lw=0)
    lines.invert_yaxis()
    lines.set(
        xlabel=_temperature_label(),
        ylabel=f"Depth ({label('length')})",
        title=f"Read (dots) and re-simulated (lines) at {time_h:g} h",
    )
    return figure


@styled
def histories(analysis: Analysis, history: TemperatureHistory) -> Figure:
    """The spread of all sensors through time, their median, the fit, and the coolest sensor at each defect."""
    figure, fit, ring = new_figure(3.6), analysis.fit, _degrees(history.hourly_c[~analysis.cage.central])
    axes, hours = figure.subplots(), history.hours
    every = ring.reshape(-1, len(hours))
    axes.fill_between(hours, np.fmin.reduce(every), np.fmax.reduce(every), color="#dfe6ef", lw=0, label="all sensors")
    typical = median((ring if fit is None else ring[:, fit.plain]).reshape(-1, len(hours)), 0)
    axes.plot(hours, typical, "o", color=INK, ms=2.5, label="median of the shaft")
    if fit is not None:
        shown = np.arange(int(max(hours[-1], analysis.result.look_again_h or 0)) + 1)
        axes.plot(shown, _degrees(fit.wire_c[shown]), color=ACCENT, label="fit, at the wires")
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
        axes.plot(_down(distance[shown]), _degrees(np.where(gap, np.nan, course.temperature_c)[shown]), color=INK)
        for leg in course.legs:
            down, span = leg.bottom_m > leg.top_m, _down([leg.top_m, leg.bottom_m])
            axes.axvspan(*span, color=ACCENT if down else "#1a9870", alpha=0.14, lw=0)
            name = f"{leg.wire} {'↓' if down else '↑'}"
            axes.text(
                span.mean(), 0.97, name, ha="center", va="top", weight="bold", transform=axes.get_xaxis_transform()
            )
        title = "Mean over the warmest day" + (f", channel {course.channel}" if len(courses) > 1 else "")
        axes.set(title=title, xlabel=f"Distance along the fibre ({label('length')})", ylabel=_temperature_label())
        axes.margins(0, 0.16)
    return figure
