"""The site's plan, and a pile's tests on one depth axis."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from castwell.core.display import label, values
from castwell.report.method import Strip
from castwell.report.style import ALARM, DOUBT, GOOD, INK, MUTED, new_figure, styled
from castwell.site.report.plan import Spot
from castwell.site.verdict.result import Mark

_MARKERS = {"anomaly": ("^", ALARM), "inconclusive": ("D", DOUBT), "clear": ("o", GOOD), "untested": ("o", "none")}
_BARS = {
    "unseen": ("not seen", "#dfe3e9", "///"),
    "sound": ("sound", "#a9d8c0", ".."),
    "remark": ("remark", "#9cc5e8", "--"),
    "suspect": ("possible defect", "#f0c36b", "xx"),
    "defect": ("defect", ALARM, ""),
}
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
def depth_axis(marks: Sequence[Mark], strips: Mapping[str, tuple[Strip, float]], length_m: float) -> Figure:
    """A lane for each source's findings, then each method's strip, whose head lies so far below the pile's."""
    figure = new_figure(5.2)
    figure.set_layout_engine("none")  # fixed margins draw three times as fast
    sources = list(dict.fromkeys([*strips, *(mark.source for mark in marks)]))
    widths = [0.3 * len(sources), *[2 / max(len(strips), 1)] * max(len(strips), 1)]
    margins = {"left": 0.07, "right": 0.985, "top": 0.94, "bottom": 0.14, "wspace": 0.1}
    lanes, *panels = figure.subplots(1, len(widths), sharey=True, width_ratios=widths, gridspec_kw=margins)
    _lanes(lanes, marks, sources, length_m)
    for axes, (method, (strip, head_m)) in zip(panels, strips.items(), strict=False):
        depth = values(np.add(strip.depth_m, head_m), "length")
        for name, line in strip.lines.items():
            numbers = np.array(line, float)
            shown = values(numbers, strip.kind) if strip.kind else numbers
            axes.plot(shown, depth, linewidth=1, marker="o" * (len(depth) < 15), markersize=3, label=name)
        axes.set(title=method.capitalize(), xlabel=strip.title + (f" ({label(strip.kind)})" if strip.kind else ""))
        axes.locator_params(axis="x", nbins=5)
        if 1 < len(strip.lines) <= 8:
            axes.legend(fontsize=6.5, loc="center left", handlelength=1.2, labelspacing=0.2)
        for mark in (mark for mark in marks if mark.shows == "defect"):
            axes.axhspan(*_ends(mark, length_m), color=ALARM, alpha=0.1, linewidth=0)
    if not strips:
        panels[0].set_axis_off()
    for axes in (lanes, *panels[: len(strips)]):
        axes.axhline(float(values(length_m, "length")), color=INK, linewidth=0.8)
    deepest = max([length_m, 1, *(mark.bottom_m for mark in marks)])
    highest = min([0, *(head_m for _, head_m in strips.values())])
    lanes.set_ylim(values([1.08 * deepest, highest - 0.02 * deepest], "length"))
    shown_bars = [bar for shows, bar in _BARS.items() if any(mark.shows == shows for mark in marks)]
    keys = [Patch(label=name, facecolor=colour, hatch=hatch, edgecolor=MUTED) for name, colour, hatch in shown_bars]
    figure.legend(handles=keys[::-1], loc="lower left", ncols=5, bbox_to_anchor=(0.055, -0.01))
    return figure


def _lanes(axes: Axes, marks: Sequence[Mark], sources: list[str], length_m: float) -> None:
    toe = float(values(length_m, "length"))
    axes.bar(range(len(sources)), toe, 0.6, color="white", edgecolor=MUTED, linewidth=0.8)
    for shows, (_, colour, hatch) in _BARS.items():
        for mark in (mark for mark in marks if mark.shows == shows):
            top, bottom = _ends(mark, length_m)
            lane = sources.index(mark.source)
            axes.bar(lane, bottom - top, 0.6, top, color=colour, hatch=hatch, edgecolor=MUTED, linewidth=0.4)
    names = [textwrap.fill(source, 9, max_lines=2, placeholder="…") for source in sources]
    axes.set_xticks(range(len(sources)), names, fontsize=7.5)
    axes.set(title="Findings", ylabel=f"Depth below the head ({label('length')})", xlim=(-0.6, len(sources) - 0.4))
    axes.grid(False, axis="x")


def _ends(mark: Mark, length_m: float) -> tuple[float, float]:
    """A finding at one depth is drawn thick enough to see."""
    top, bottom = values([mark.top_m, max(mark.bottom_m, mark.top_m + 0.012 * length_m)], "length")
    return top, bottom
