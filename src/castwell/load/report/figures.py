"""The figures of the load report. Settlement and depth run downward."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from castwell.core.display import label, say, values
from castwell.load.checking import LoadAnalysis
from castwell.load.config import FITTED
from castwell.load.processing.gauges import GaugeLevels
from castwell.load.processing.stiffness import tangents
from castwell.load.report.record import RecordPlot, movements
from castwell.load.report.straightened import straightened
from castwell.load.result import BaseResistance, Bidirectional, Gauges, LoadResult
from castwell.load.summary import title
from castwell.report.levels import mark_levels
from castwell.report.style import ACCENT, ALARM, DOUBT, INK, MUTED, new_figure, styled

_MARKERS = "DosPv^X"
SOURCES = {"gauges": "measured", "fit": "fitted model", "network": "network"}
_TONES = {"gauges": INK, "fit": ACCENT, "network": DOUBT}
_NUMBERED, _PROFILES = 30, 6
_WIDE = 100  # a logarithmic axis that spans this ratio has enough ticks at the powers of ten


class Frame:
    """Axes that are labelled with their quantities, and take metric values."""

    def __init__(self, axes: Axes, x: tuple[str, str], y: tuple[str, str], title: str = "") -> None:
        self.axes, self._kinds = axes, (x[1], y[1])
        xlabel, ylabel = (f"{name} ({label(kind)})".removesuffix(" ()") for name, kind in (x, y))
        axes.set(xlabel=xlabel, ylabel=ylabel, title=title)

    def x(self, metric: Any) -> Any:
        return values(np.array(metric, float), self._kinds[0])

    def y(self, metric: Any) -> Any:
        return values(np.array(metric, float), self._kinds[1])

    def plot(self, x: Any, y: Any, *style: str, **options: Any) -> None:
        self.axes.plot(self.x(x), self.y(y), *style, **options)


@styled
def settlement(analysis: LoadAnalysis) -> Figure:
    figure, result, (load, moved) = new_figure(4.8), analysis.result, analysis.curve
    frame = Frame(
        axes := figure.subplots(), ("Load at the head", "force"), (analysis.test.words.noun.capitalize(), "movement")
    )
    readings, cell, limits = analysis.recording.movements, result.bidirectional, analysis.test.limits
    if cell is None:
        frame.plot(readings.load_kn, readings.down_mm, color=MUTED, lw=0.7, label="all readings")
    name = "by construction" if cell else "first loading"
    frame.plot(load, moved, "o-" if len(load) < 80 else "-", color=INK, ms=3, lw=1.6, label=name)
    for number in range(1, len(load) if len(load) <= _NUMBERED else 0):
        place = frame.x(load[number]), frame.y(moved[number])
        axes.annotate(str(number), place, (3, 4), textcoords="offset points", fontsize=7, color=MUTED)
    if cell and cell.fitted_top_down:
        rows = [(0, 0, 0, 0), *((p.settlement_mm, p.load_kn, *p.interval_kn) for p in cell.fitted_top_down)]
        settled, mean, low, high = np.array(rows).T
        frame.plot(mean, settled, color=ACCENT, label="fitted model, with its 90 % interval")
        axes.fill_betweenx(frame.y(settled), frame.x(low), frame.x(high), color=ACCENT, alpha=0.15, lw=0)
    for number, (name, each) in enumerate(result.criteria.items()):
        look: dict[str, Any] = {"label": f"{title(name, analysis.test)}, {each.status}", "color": f"C{number}"}
        if each.status == "measured":
            frame.plot(each.load_kn, each.settlement_mm, _MARKERS[number], ms=7, **look)
        elif each.status == "extrapolated":
            axes.axvline(frame.x(each.load_kn), ls=":", **look)
    corners = [(result.working_load_kn, limits.settlement_mm), (limits.proof_kn, limits.proof_settlement_mm)]
    if result.schedule and not cell:
        corners += [(stage.load_kn, stage.most_mm) for stage in result.schedule.stages]
    if marked := [corner for corner in corners if None not in corner]:
        frame.plot(*np.array(marked).T, marker="x", ls="", color=ALARM, ms=8, mew=2, label="limit")
    axes.set(xlim=(0, 1.05 * axes.dataLim.x1), ylim=(0, 1.1 * axes.dataLim.y1))
    axes.yaxis.set_inverted(result.tension is None)
    (line,), ends = result.criteria["davisson"].lines, np.array([0, 2 * load.max()])
    if frame.y(line.intercept) < max(axes.get_ylim()):
        name = "offset line" if result.tension else "Davisson's line"
        frame.plot(ends, line.intercept + line.slope * ends, "--", color=MUTED, label=name)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


@styled
def fitted_lines(analysis: LoadAnalysis) -> Figure:
    """Each criterion in the coordinates that make it straight."""
    figure = new_figure(2.5)
    for axes, name in zip(figure.subplots(1, 4), FITTED, strict=True):
        found = analysis.result.criteria[name]
        drawn, used = straightened(analysis.curve, name, found), list(found.points)
        axes.plot(drawn.x, drawn.y, "o", ms=3.5, color=MUTED, mfc="none")
        axes.plot(drawn.x[used], drawn.y[used], "o", ms=3.5, color=INK)
        if drawn.logarithmic:
            axes.set(xscale="log", yscale="log")
            axes.minorticks_off()
            for axis, shown in ((axes.xaxis, drawn.x), (axes.yaxis, drawn.y)):
                if np.nanmax(shown) < _WIDE * np.nanmin(shown):
                    axis.set_major_locator(LogLocator(subs=(1, 3) if axis is axes.xaxis else (1, 2, 5)))
                axis.set_major_formatter("{x:g}")
        else:
            axes.locator_params("x", nbins=3)
        axes.autoscale_view()
        axes.autoscale(False)
        for line in drawn.lines:
            axes.plot(drawn.ends, line, "-", color=ACCENT if found.load_kn else ALARM, lw=1)
        axes.set(title=title(name, analysis.test), xlabel=drawn.names[0], ylabel=drawn.names[1])
        axes.tick_params(labelsize=7)
    return figure


@styled
def record(plots: Sequence[RecordPlot], stacked: bool = False) -> Figure:
    """Plots side by side, or ``stacked`` on one x axis."""
    figure = new_figure(4.6 if stacked else 3.3)
    shape = (len(plots), 1) if stacked else (1, len(plots))
    for axes, plot in zip(figure.subplots(*shape, sharex=stacked, squeeze=False).ravel(), plots, strict=True):
        frame = Frame(axes, plot.x, plot.y, "" if stacked else plot.title)
        for number, (name, (x, y)) in enumerate(plot.lines.items(), 1):
            look: dict[str, Any] = {"marker": "o" if len(x) < 60 else "", "ms": 2.5}
            if plot.by_stage:
                look |= {"color": colormaps["viridis"](0.9 * (1 - number / len(plot.lines))), "ls": "-"}
            frame.plot(x, y, label=name, **look)
        axes.yaxis.set_inverted(plot.downward)
        if plot.by_stage:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1.05), ncols=1 + len(plot.lines) // 14, fontsize=7)
        elif len(plot.lines) > 1 and (stacked or plot is plots[0]):
            axes.legend()
        if stacked:
            axes.label_outer()
    return figure


@styled
def cell_movements(analysis: LoadAnalysis, cell: Bidirectional) -> Figure:
    """Each plate against the cell's load; or, for two cells, each length's own first loading."""
    figure, load = new_figure(3.6), analysis.recording.movements.load_kn
    where = "Net load on each length" if cell.upper_cell_m else f"Load in the cell, at {say(cell.cell_m, 'length')}"
    frame = Frame(figure.subplots(), (where, "force"), ("Upward movement", "movement"))
    lines = {name: (load, moved) for name, moved in movements(analysis).items()}
    if cell.upper_cell_m:
        lengths = {"top length": (cell.up, 1), "middle length": (cell.middle, -1), "bottom length": (cell.down, -1)}
        lines = {
            name: tuple(np.array([(p.load_kn, way * p.settlement_mm) for p in own]).T)
            for name, (own, way) in lengths.items()
        }
    for name, (x, y) in lines.items():
        frame.plot(x, y, "o-" if len(x) < 80 else "-", ms=2.5, label=name)
    frame.axes.axhline(0, color=MUTED, lw=0.8)
    frame.axes.set_xlim(0)
    figure.legend(loc="outside lower center", ncols=4)
    return figure


@styled
def creep(result: LoadResult, limit_mm_h: float | None) -> Figure:
    figure = new_figure(2.6)
    frame = Frame(figure.subplots(), ("Load", "force"), ("Creep rate", "creep"))
    for cycle in sorted({hold.cycle for hold in result.holds})[:8]:
        load, rate = np.array([(hold.load_kn, hold.creep_mm_h) for hold in result.holds if hold.cycle == cycle]).T
        frame.plot(load, rate, "o-", ms=3.5, label=f"cycle {cycle}")
    if limit_mm_h is not None:
        frame.axes.axhline(frame.y(limit_mm_h), color=ALARM, ls="--", label="limit")
    frame.axes.set_xlim(0)
    figure.legend(loc="outside right upper")
    return figure


@styled
def forces(analysis: LoadAnalysis) -> Figure:
    """Measured if there are gauges, or else estimated; beside the SPT."""
    figure, setting, gauges = new_figure(4.8), analysis.setting, analysis.result.gauges
    panels = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1)) if setting.profile else [figure.subplots()]
    frame = Frame(axes := panels[0], ("Axial force", "force"), ("Depth", "length"))
    if gauges:
        loads, depth = np.array(gauges.load_kn), np.array([setting.cell_m, *(lv.depth_m for lv in gauges.levels)])
        force = np.array([gauges.load_kn, *(level.force_kn for level in gauges.levels)], float)
        for level in gauges.levels:
            place = (1, frame.y(level.depth_m))
            axes.annotate(level.name, place, xycoords=("axes fraction", "data"), ha="right", va="center", color=MUTED)
    elif analysis.fit:
        loads, (depth, sample) = analysis.fit.case.down.load_kn, analysis.fit.forces()
        force, band = sample.mean(1), frame.x(np.quantile(sample[..., -1], (0.05, 0.95), axis=1))
        axes.fill_betweenx(frame.y(depth), *band, color=ACCENT, alpha=0.15, lw=0, label="90 % interval")
    order, style = np.argsort(depth, kind="stable"), "o-" if gauges else "--"
    for step in np.unique(np.linspace(len(loads) - 1, 0, _PROFILES, endpoint=False).round().astype(int)):
        rows, colour = order[~np.isnan(force[order, step])], colormaps["Blues"](0.35 + 0.65 * loads[step] / loads.max())
        frame.plot(force[rows, step], depth[rows], style, ms=3, color=colour, label=say(loads[step], "force"))
    toe = frame.y(setting.pile.length_m)
    axes.set(xlim=(min(0, axes.dataLim.x0), 1.1 * axes.dataLim.x1), ylim=(1.08 * toe, 0))
    for each in panels:
        each.axhline(toe, color=INK, lw=0.8)
        mark_levels(each, setting.pile, named=each is panels[-1])
    if setting.profile and (refused := analysis.site.refusal) is not None:
        ground, depth, blows = panels[1], frame.y(setting.profile[0]), setting.profile[1]
        ground.plot(blows, depth, "o-", color=MUTED, ms=2.5, lw=0.8)
        ground.plot(blows[refused], depth[refused], ">", color=INK, ms=5, label="refusal" if refused.any() else None)
        ground.set(xlabel="SPT N", xlim=(0, None))
    figure.legend(loc="outside lower center", ncols=4)
    return figure


@styled
def transfer(analysis: LoadAnalysis, gauges: Gauges) -> Figure:
    left, right = (figure := new_figure(3.8)).subplots(1, 2)
    shaft = Frame(left, ("Movement", "movement"), ("Unit friction", "pressure"), "Shaft (t-z)")
    toe = Frame(right, ("Movement of the toe", "movement"), ("Resistance", "pressure"), "Base (q-z)")
    moving = [each for each in gauges.shaft if any(each.movement_mm)]
    for each in moving:
        shaft.plot((0, *each.movement_mm), (0, *each.shear_kpa), marker="o", ms=2.5, label=each.name)
    if steps := next((base.steps for base in analysis.result.base if base.source == "gauges"), None):
        toe.plot((0, *(s.toe_mm for s in steps)), (0, *(s.base_kpa for s in steps)), "o-", color=INK, ms=2.5)
    else:
        right.text(0.5, 0.5, "not measured", transform=right.transAxes, ha="center", color=MUTED)
    if moving:
        figure.legend(loc="outside lower center", ncols=5)
    return figure


@styled
def stiffness(levels: GaugeLevels, used_mn: float) -> Figure:
    figure = new_figure(3.2)
    frame = Frame(figure.subplots(), ("Microstrain", "count"), ("Tangent stiffness", "stiffness"))
    for name, strain in zip(levels.names, levels.microstrain, strict=True):
        points = tangents(levels.load_kn, strain)
        if (points.stiffness_mn < 3 * used_mn).any():
            frame.plot(points.microstrain, points.stiffness_mn, marker="o", ms=3, lw=0.8, label=name)
    frame.axes.axhline(frame.y(used_mn), color=INK, ls="--", label="used")
    frame.axes.set(xlim=(0, None), ylim=(0, 3 * frame.y(used_mn)))
    figure.legend(loc="outside right upper")
    return figure


@styled
def base_and_shaft(bases: tuple[BaseResistance, ...], below_cell: bool) -> Figure:
    left, right = (figure := new_figure(3.6)).subplots(1, 2)
    split = Frame(left, ("Load", "force"), ("Resistance", "force"), f"Base against shaft: {SOURCES[bases[0].source]}")
    unit = Frame(right, ("Load", "force"), ("Resistance", "pressure"), "Base resistance")
    load, base = split.x([(0, 0), *((step.load_kn, step.base_kn) for step in bases[0].steps)]).T
    left.fill_between(load, 0, base, color=ACCENT, alpha=0.7, lw=0, label="base")
    left.fill_between(load, base, load, color=MUTED, alpha=0.3, lw=0, label="lower shaft" if below_cell else "shaft")
    for each in bases:
        load, tone = [step.load_kn for step in each.steps], _TONES[each.source]
        style = "o-" if each.source == "gauges" else "--"
        unit.plot(load, [step.base_kpa for step in each.steps], style, color=tone, ms=3, label=SOURCES[each.source])
        if each.source != "gauges":
            band = unit.y([step.interval_kpa for step in each.steps]).T
            right.fill_between(unit.x(load), *band, color=tone, alpha=0.13, lw=0)
    for axes in (left, right):
        axes.set(xlim=(0, None), ylim=(0, None))
        axes.legend(loc="upper left")
    return figure
