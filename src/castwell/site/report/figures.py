"""The site's plan, a pile's tests on one depth axis, and several piles' traces side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from castwell.core.display import label, span, values
from castwell.core.pile import Pile
from castwell.report.levels import mark_levels
from castwell.report.style import ALARM, DOUBT, GOOD, INK, LINES, MUTED, new_figure, styled
from castwell.site.report.depth_axis import DepthAxis, PileTrace
from castwell.site.report.plan import Spot

_MARKERS = {"anomaly": ("^", ALARM), "inconclusive": ("D", DOUBT), "clear": ("o", GOOD), "untested": ("o", "none")}
_ALL_NAMED, _MOST_NAMED = 120, 60


@styled
def plan(spots: Sequence[Spot], surveyed: bool) -> Figure:
    """Few piles are all named; of many, only the worst."""
    x, y = (values([spot[axis] for spot in spots], "length") for axis in (2, 3))
    figure = new_figure(float(np.clip(1.3 + 8 * np.ptp(y) / max(np.ptp(x), 1), 2, 5.5)))
    axes, standings = figure.subplots(), np.array([spot.standing for spot in spots])
    size = float(np.clip(9000 / len(spots), 14, 110))
    for standing, (marker, colour) in _MARKERS.items():
        if (these := standings == standing).any():
            edge, area = MUTED if colour == "none" else "white", size * {"^": 1.5, "D": 0.75}.get(marker, 1)
            axes.scatter(
                x[these], y[these], area, colour, marker=marker, edgecolors=edge, label=standing, clip_on=False
            )
    worst = [n for standing in ("anomaly", "inconclusive") for n in np.flatnonzero(standings == standing).tolist()]
    for n in range(len(spots)) if len(spots) <= _ALL_NAMED else worst[:_MOST_NAMED]:
        place = {"xytext": (0, -(size**0.5) / 2 - 3), "textcoords": "offset points", "ha": "center", "va": "top"}
        axes.annotate(spots[n].pile[:14], (x[n], y[n]), fontsize=8 if len(spots) < 40 else 6, **place)  # type: ignore[arg-type]
    axes.margins(0.06, 0.18 if len(spots) < 40 else 0.05)
    if surveyed:
        axes.set_aspect("equal", "datalim")
        axes.ticklabel_format(useOffset=False, style="plain")
        axes.set(xlabel=f"x ({label('length')})", ylabel=f"y ({label('length')})")
    else:
        axes.set_axis_off()
    figure.legend(loc="outside upper left", ncols=4)
    return figure


@styled
def depth_axis(drawn: DepthAxis, pile: Pile) -> Figure:
    figure = new_figure(4.6, laid_out=False)
    count, places = max(len(drawn.panels), 1), range(len(drawn.lanes))
    widths = [0.3 * len(places), *[2 / count] * count]
    margins = {
        "left": 0.07,
        "right": 0.985 if pile.head_elevation_m is None else 0.93,
        "top": 0.94,
        "bottom": 0.14,
        "wspace": 0.1,
    }
    lanes, *panels = figure.subplots(1, len(widths), sharey=True, width_ratios=widths, gridspec_kw=margins)
    lanes.bar(places, drawn.toe, 0.6, color="white", edgecolor=MUTED, linewidth=0.8)
    keys = {}
    for bar in drawn.bars:
        (top, bottom), look = bar.ends, {"hatch": 2 * bar.hatch, "edgecolor": MUTED, "linewidth": 0.4}
        keys[bar.name] = lanes.bar(bar.lane, bottom - top, 0.6, top, color=bar.colour, **look)
    lanes.set_xticks(places, ["\n".join(words) for words in drawn.lanes], fontsize=7.5)
    lanes.set(title="Findings", ylabel=drawn.title, xlim=(-0.6, len(places) - 0.4), ylim=(drawn.bottom, drawn.top))
    lanes.grid(False, axis="x")
    for axes, curves in zip(panels, drawn.panels, strict=False):
        for name, line in curves.lines.items():
            axes.plot(line, curves.depth, linewidth=1, marker="o" if curves.marked else "", markersize=3, label=name)
        axes.set(title=curves.title, xlabel=curves.axis)
        axes.locator_params(axis="x", nbins=5)
        if curves.keyed:
            axes.legend(fontsize=6.5, loc="center left", handlelength=1.2, labelspacing=0.2)
        for bar in drawn.defects:
            axes.axhspan(*bar.ends, color=bar.colour, alpha=0.1, linewidth=0)
    if not drawn.panels:
        panels[0].set_axis_off()
    for axes in (lanes, *panels[: len(drawn.panels)]):
        axes.axhline(drawn.toe, color=INK, linewidth=0.8)
        mark_levels(axes, pile, named=axes is (panels[-1] if drawn.panels else lanes))
    figure.legend([*keys.values()][::-1], [*keys][::-1], loc="lower left", ncols=5, bbox_to_anchor=(0.055, -0.01))
    return figure


@styled
def traces(row: Sequence[PileTrace], across: int) -> Figure:
    """A lane for each pile, of ``across`` in the row. They share one plot, which draws far faster than one for each."""
    figure = new_figure(3.6, laid_out=False)
    axes = figure.subplots(gridspec_kw={"left": 0.06, "right": 0.995, "top": 0.93, "bottom": 0.08})
    kind, numbers = row[0].strip.kind, [np.array([*trace.strip.lines.values()], float) for trace in row]
    widest = max(np.nanmax(each) - np.nanmin(each) for each in numbers) or 1
    lines, colours, grey = [], [], []
    for lane, (trace, own) in enumerate(zip(row, numbers, strict=True)):
        low, high = np.nanmin(own), np.nanmax(own)
        depth = values(np.add(trace.strip.depth_m, trace.head_m), "length")
        lines += [np.column_stack([lane + 0.86 * (line - (low + high) / 2) / widest, depth]) for line in own]
        colours += [LINES[number % len(LINES)] for number in range(len(own))]
        for part in trace.unseen:
            top, bottom = values(np.add([part.top_m, part.bottom_m], trace.head_m), "length")
            grey.append([(lane - 0.45, top), (lane + 0.45, top), (lane + 0.45, bottom), (lane - 0.45, bottom)])
        place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "ha": "center", "fontsize": 8}
        axes.text(lane, 1.015, trace.pile[:12], fontweight="bold", **place)
        if kind:
            axes.text(lane, -0.06, span(low, high, kind, 0), **place)
    axes.add_collection(PolyCollection(grey, facecolors="#eef0f4", linewidths=0))
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=0.8))
    toes, lanes = values([trace.length_m for trace in row], "length"), np.arange(len(row))
    axes.hlines(toes, lanes - 0.45, lanes + 0.45, INK, linewidth=0.8)
    axes.set(
        xlim=(-0.5, across - 0.5),
        ylim=(1.2 * max(toes.max(), 1), -0.04 * toes.max()),
        xticks=[],
        ylabel=f"Depth ({label('length')})",
    )
    axes.spines["bottom"].set_visible(False)
    return figure
