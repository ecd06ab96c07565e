"""The figures of the load report. Settlement and depth run downward."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from castwell.core.display import label, say, values
from castwell.load.checking import LoadAnalysis
from castwell.load.config import FITTED
from castwell.load.processing.gauges import GaugeLevels
from castwell.load.processing.stiffness import tangents
from castwell.load.report.straightened import straightened
from castwell.load.result import Base, Bidirectional, Gauges, LoadResult
from castwell.load.summary import title
from castwell.report.style import ACCENT, ALARM, DOUBT, INK, MUTED, new_figure, styled

_MARKERS = dict(
    zip(("davisson", "chin", "decourt", "brinch_hansen", "de_beer", "ten_percent", "plunge"), "DosPv^X", strict=True)
)
SOURCES = {"gauges": "measured", "fit": "fitted model", "network": "network"}
_TONES = {"gauges": INK, "fit": ACCENT, "network": DOUBT}
_NUMBERED, _PROFILES = 30, 6


def _axis(name: str, kind: str) -> str:
    return f"{name} ({label(kind)})"


def _plot(axes: Axes, x: Any, y: Any, kinds: tuple[str, str], *style: str, **options: Any) -> None:
    axes.plot(values(np.array(x, float), kinds[0]), values(np.array(y, float), kinds[1]), *style, **options)


_LOAD_MOVE = ("force", "movement")


@styled
def settlement(analysis: LoadAnalysis) -> Figure:
    figure, result, (load, moved) = new_figure(4.8), analysis.result, analysis.curve
    axes, readings, cell = figure.subplots(), analysis.recording.movements, result.bidirectional
    right, bottom = load.max(), max(moved.max(), 0 if cell else readings.down_mm.max())
    if cell is None:
        _plot(axes, readings.load_kn, readings.down_mm, _LOAD_MOVE, color=MUTED, lw=0.7, label="all readings")
    name = "by construction" if cell else "first loading"
    _plot(axes, load, moved, _LOAD_MOVE, "o-" if len(load) < 80 else "-", color=INK, ms=3, lw=1.6, label=name)
    for number in range(1, len(load) if len(load) <= _NUMBERED else 0):
        place = (float(values(load[number], "force")), float(values(moved[number], "movement")))
        axes.annotate(str(number), place, (3, 4), textcoords="offset points", fontsize=7, color=MUTED)
    if cell and cell.fitted_top_down:
        rows = np.array([(0, 0, 0, 0), *((p.settlement_mm, p.load_kn, *p.interval_kn) for p in cell.fitted_top_down)])
        _plot(axes, rows[:, 1], rows[:, 0], _LOAD_MOVE, color=ACCENT, label="fitted model, with its 90 % interval")
        axes.fill_betweenx(
            values(rows[:, 0], "movement"), *values(rows[:, 2:].T, "force"), color=ACCENT, alpha=0.15, lw=0
        )
        right, bottom = max(right, rows[:, 3].max()), max(bottom, rows[:, 0].max())
    right = 1.05 * max(right, *(each.load_kn or 0 for each in result.criteria.values()))
    line = result.criteria["davisson"].lines[0]
    _plot(
        axes,
        [0, right],
        [line.intercept, line.intercept + line.slope * right],
        _LOAD_MOVE,
        "--",
        color=MUTED,
        label="Davisson's line",
    )
    for number, (name, each) in enumerate(result.criteria.items()):
        if each.load_kn is None:
            continue
        words, colour = f"{title(name, analysis.test)}, {each.status}", f"C{number}"
        if each.status == "measured":
            _plot(axes, each.load_kn, each.settlement_mm, _LOAD_MOVE, _MARKERS[name], color=colour, ms=7, label=words)
        else:
            axes.axvline(float(values(each.load_kn, "force")), color=colour, ls=":", label=words)
    limits = analysis.test.limits
    corners = [(result.working_load_kn, limits.settlement_mm), (limits.proof_kn, limits.proof_settlement_mm)]
    if marked := [corner for corner in corners if None not in corner]:
        _plot(
            axes,
            [load for load, _ in marked],
            [most for _, most in marked],
            _LOAD_MOVE,
            "x",
            color=ALARM,
            ms=8,
            mew=2,
            label="limit of settlement",
        )
        right, bottom = np.maximum((right, bottom), 1.03 * np.max(np.array(marked, float), axis=0))
    axes.set(xlim=(0, float(values(right, "force"))), ylim=(float(values(1.1 * bottom, "movement")), 0))
    axes.set(xlabel=_axis("Load at the head", "force"), ylabel=_axis("Settlement", "movement"))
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
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:g}")
        axes.autoscale_view()
        axes.autoscale(False)
        for line in drawn.lines:
            axes.plot(drawn.ends, line, "-", color=ACCENT if found.load_kn else ALARM, lw=1)
        axes.set(title=title(name, analysis.test), xlabel=drawn.names[0], ylabel=drawn.names[1])
        axes.tick_params(labelsize=7)
    return figure


@styled
def cell_movements(analysis: LoadAnalysis, cell: Bidirectional) -> Figure:
    figure, readings = new_figure(3.6), analysis.recording.movements
    axes = figure.subplots()
    lines = {"top of the cell": readings.up_mm, "bottom of the cell": -readings.down_mm}
    for name, sign in (("HEAD", 1), ("TOE", -1)):
        lines |= {name.lower(): sign * readings.telltales[name]} if name in readings.telltales else {}
    for name, moved in lines.items():
        _plot(
            axes, readings.load_kn, moved, _LOAD_MOVE, "o-" if len(readings.load_kn) < 80 else "-", ms=2.5, label=name
        )
    axes.axhline(0, color=MUTED, lw=0.8)
    where = f"Load in the cell, at {say(cell.cell_m, 'length')}"
    axes.set(xlim=(0, None), xlabel=_axis(where, "force"), ylabel=_axis("Upward movement", "movement"))
    figure.legend(loc="outside lower center", ncols=4)
    return figure


@styled
def creep(result: LoadResult, limit_mm_h: float | None) -> Figure:
    figure = new_figure(2.6)
    axes = figure.subplots()
    for cycle in sorted({hold.cycle for hold in result.holds})[:8]:
        rows = np.array([(hold.load_kn, hold.creep_mm_h) for hold in result.holds if hold.cycle == cycle])
        _plot(axes, rows[:, 0], rows[:, 1], ("force", "creep"), "o-", ms=3.5, label=f"cycle {cycle}")
    if limit_mm_h is not None:
        axes.axhline(float(values(limit_mm_h, "creep")), color=ALARM, ls="--", label="limit")
    axes.set(xlim=(0, None), xlabel=_axis("Load", "force"), ylabel=_axis("Creep rate", "creep"))
    figure.legend(loc="outside right upper")
    return figure


@styled
def forces(analysis: LoadAnalysis) -> Figure:
    """Measured if there are gauges, or else estimated; beside the SPT."""
    figure, setting, gauges, kinds = new_figure(4.8), analysis.setting, analysis.result.gauges, ("force", "length")
    axes, ground = (
        figure.subplots(1, 2, sharey=True, width_ratios=(3, 1)) if setting.profile else (figure.subplots(), None)
    )
    if gauges:
        loads, depth = np.array(gauges.load_kn), np.array([setting.cell_m, *(lv.depth_m for lv in gauges.levels)])
        force = np.array([gauges.load_kn, *(level.force_kn for level in gauges.levels)], float)
        for level in gauges.levels:
            place = (1, float(values(level.depth_m, "length")))
            axes.annotate(level.name, place, xycoords=("axes fraction", "data"), ha="right", va="center", color=MUTED)
    elif analysis.fit:
        loads, (depth, sample) = analysis.fit.case.down.load_kn, analysis.fit.forces()
        force, band = sample.mean(1), values(np.quantile(sample[..., -1], (0.05, 0.95), axis=1), "force")
        axes.fill_betweenx(values(depth, "length"), *band, color=ACCENT, alpha=0.15, lw=0, label="90 % interval")
    order = np.argsort(depth, kind="stable")
    for step in np.unique(np.linspace(len(loads) - 1, 0, _PROFILES, endpoint=False).round().astype(int)):
        rows, colour = order[~np.isnan(force[order, step])], colormaps["Blues"](0.35 + 0.65 * loads[step] / loads.max())
        _plot(
            axes,
            force[rows, step],
            depth[rows],
            kinds,
            "o-" if gauges else "--",
            ms=3,
            color=colour,
            label=say(loads[step], "force"),
        )
    toe = float(values(setting.pile.length_m, "length"))
    axes.set(xlabel=_axis("Axial force", "force"), ylabel=_axis("Depth", "length"), ylim=(1.08 * toe, 0))
    axes.set_xlim(min(0, axes.dataLim.x0), 1.1 * axes.dataLim.x1)
    for each in filter(None, (axes, ground)):
        each.axhline(toe, color=INK, lw=0.8)
    if ground and setting.profile and (refused := analysis.site.refusal) is not None:
        depth, blows = values(setting.profile[0], "length"), setting.profile[1]
        ground.plot(blows, depth, "o-", color=MUTED, ms=2.5, lw=0.8)
        ground.plot(blows[refused], depth[refused], ">", color=INK, ms=5, label="refusal" if refused.any() else None)
        ground.set(xlabel="SPT N", xlim=(0, None))
    figure.legend(loc="outside lower center", ncols=4)
    return figure


@styled
def transfer(analysis: LoadAnalysis, gauges: Gauges) -> Figure:
    figure = new_figure(3.8)
    (shaft, toe), kinds = figure.subplots(1, 2), ("movement", "pressure")
    for each in gauges.shaft:
        _plot(shaft, (0, *each.movement_mm), (0, *each.shear_kpa), kinds, marker="o", ms=2.5, label=each.name)
    shaft.set(title="Shaft (t-z)", xlabel=_axis("Movement", "movement"), ylabel=_axis("Unit friction", "pressure"))
    for base in analysis.result.base[:1]:
        if base.source == "gauges":
            rows = np.array([(0, 0), *((step.toe_mm, step.base_kpa) for step in base.steps)], float)
            _plot(toe, rows[:, 0], rows[:, 1], kinds, "o-", color=INK, ms=2.5)
    if not toe.lines:
        toe.text(0.5, 0.5, "not measured", transform=toe.transAxes, ha="center", color=MUTED)
    toe.set(title="Base (q-z)", xlabel=_axis("Movement of the toe", "movement"), ylabel=_axis("Resistance", "pressure"))
    if gauges.shaft:
        figure.legend(loc="outside lower center", ncols=5)
    return figure


@styled
def stiffness(levels: GaugeLevels, used_mn: float) -> Figure:
    figure = new_figure(3.2)
    axes = figure.subplots()
    for name, strain in zip(levels.names, levels.microstrain, strict=True):
        points = tangents(levels.load_kn, strain)
        if (points.stiffness_mn < 3 * used_mn).any():
            axes.plot(
                points.microstrain, values(points.stiffness_mn, "stiffness"), marker="o", ms=3, lw=0.8, label=name
            )
    used = float(values(used_mn, "stiffness"))
    axes.axhline(used, color=INK, ls="--", label="used")
    axes.set(xlim=(0, None), ylim=(0, 3 * used), xlabel="Microstrain", ylabel=_axis("Tangent stiffness", "stiffness"))
    figure.legend(loc="outside right upper")
    return figure


@styled
def base_and_shaft(bases: tuple[Base, ...], below_cell: bool) -> Figure:
    figure = new_figure(3.6)
    split, unit = figure.subplots(1, 2)
    load, base = values(np.array([(0, 0), *((step.load_kn, step.base_kn) for step in bases[0].steps)]).T, "force")
    split.fill_between(load, 0, base, color=ACCENT, alpha=0.7, lw=0, label="base")
    split.fill_between(load, base, load, color=MUTED, alpha=0.3, lw=0, label="shaft" + " below the cell" * below_cell)
    split.set(title=f"Base against shaft: {SOURCES[bases[0].source]}", ylabel=_axis("Resistance", "force"))
    for each in bases:
        load, tone = [step.load_kn for step in each.steps], _TONES[each.source]
        style = "o-" if each.source == "gauges" else "--"
        _plot(
            unit,
            load,
            [s.base_kpa for s in each.steps],
            ("force", "pressure"),
            style,
            color=tone,
            ms=3,
            label=SOURCES[each.source],
        )
        if each.source != "gauges":
            band = values(np.array([step.interval_kpa for step in each.steps]).T, "pressure")
            unit.fill_between(values(load, "force"), *band, color=tone, alpha=0.13, lw=0)
    unit.set(title="Base resistance", ylabel=_axis("Resistance", "pressure"))
    for axes in (split, unit):
        axes.set(xlabel=_axis("Load", "force"), xlim=(0, None), ylim=(0, None))
        axes.legend(loc="upper left")
    return figure
