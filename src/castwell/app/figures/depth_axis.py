"""A pile's tests on one depth axis."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, box, chart, heading, hover, line, numbers, once_each, plain, titled
from castwell.report.method import Strip
from castwell.site.verdict.result import Mark

_BARS = {
    "unseen": ("Not seen", "#eef0f4", "/"),
    "sound": ("Sound", "#a9d8c0", "."),
    "remark": ("Remark", "#9cc5e8", "-"),
    "suspect": ("Possible defect", "#f0c36b", "x"),
    "defect": ("Defect", plots.ALARM, ""),
}
_GAP = 0.035


def depth_axis(marks: Sequence[Mark], strips: Mapping[str, tuple[Strip, float]], length_m: float) -> Figure:
    """A lane for each source's findings, then each method's curves, whose head lies so far below the pile's."""
    sources = list(dict.fromkeys([*strips, *(mark.source for mark in marks)]))
    widths = np.array([0.2 + 0.22 * len(sources), *[1.0] * max(len(strips), 1)])
    edges = np.r_[0, np.cumsum(widths)] / widths.sum()
    deepest = max([length_m, 1, *(mark.bottom_m for mark in marks)])
    highest = min([0, *(head_m for _, head_m in strips.values())])
    ticks = [
        "<br>".join(map(plain, textwrap.wrap(source.capitalize(), 9, max_lines=2, placeholder="…")))
        for source in sources
    ]
    lanes = {
        "tickvals": list(range(len(sources))),
        "ticktext": ticks,
        "tickangle": 0,
        "range": [-0.6, len(sources) - 0.4],
    }
    layout: dict[str, Any] = {
        "xaxis": axis(domain=[0, edges[1] - _GAP], showgrid=False, fixedrange=True, **lanes),
        "yaxis": axis(
            titled("Depth below the head", "length"),
            range=numbers([1.06 * deepest, highest - 0.02 * deepest], "length"),
        ),
        "annotations": [heading("Findings", 0)],
    }
    traces = once_each(_lanes(marks, sources, length_m))
    for number, (method, (strip, head_m)) in enumerate(strips.items(), 2):
        left, right = edges[number - 1], min(edges[number] - _GAP * (number <= len(strips)), 1)
        layout[f"xaxis{number}"] = axis(plain(titled(strip.title, strip.kind)), domain=[left, right], nticks=6)
        layout["annotations"].append(heading(method.capitalize(), left))
        traces += _curves(strip, head_m, f"x{number}")
    across = {"xref": "paper", "x0": 0, "x1": edges[len(strips) + 1], "layer": "below"}
    toe = numbers(length_m, "length")
    shapes = [
        across | {"type": "line", "y0": toe, "y1": toe, "line": {"color": plots.MUTED, "width": 1, "dash": "dot"}}
    ]
    for mark in (mark for mark in marks if mark.shows == "defect"):
        top, bottom = _ends(mark, length_m)
        shapes.append(
            across
            | {"type": "rect", "y0": top, "y1": bottom, "fillcolor": plots.ALARM, "opacity": 0.1, "line": {"width": 0}}
        )
    layout["annotations"].append(design_toe(toe, across["x1"]))
    return chart(traces, shapes=shapes, **layout)


def design_toe(depth: float, x: Any) -> dict[str, Any]:
    place = {"xref": "paper", "x": x, "xanchor": "right", "y": depth, "yanchor": "top"}
    return place | {"text": "design toe", "showarrow": False, "font": {"size": 11, "color": plots.MUTED}}


def _lanes(marks: Sequence[Mark], sources: list[str], length_m: float) -> Iterator[Figure]:
    def sides(lane: int) -> tuple[float, float]:
        return lane - 0.28, lane + 0.28

    for lane in range(len(sources)):
        outline = {"line": {"color": plots.FAINT, "width": 1}, "showlegend": False}
        yield box(sides(lane), numbers([0, length_m], "length"), "pile", "white") | outline
    for shows, (name, colour, hatch) in _BARS.items():
        for mark in (mark for mark in marks if mark.shows == shows):
            words = [
                f"{mark.source.capitalize()}: {name.lower()}, {mark.depths}",
                *textwrap.wrap(mark.text, 50, max_lines=5),
            ]
            said = {"text": "<br>".join(map(plain, words)), "hoveron": "fills", "hoverinfo": "text"}
            yield box(sides(sources.index(mark.source)), _ends(mark, length_m), name, colour, hatch, **said)


def _curves(strip: Strip, head_m: float, on: str) -> Iterator[Figure]:
    depth = numbers(np.add(strip.depth_m, head_m), "length")
    value = hover("x", strip.kind) if strip.kind else "%{x:.2f}"
    for number, (name, curve) in enumerate(strip.lines.items()):
        several = len(strip.lines) > 1
        look = {"line": plots.pen(number, 1.4)} if several else {}
        more = {"mode": "lines+markers" if len(depth) < 15 else "lines", "showlegend": 1 < len(strip.lines) <= 8}
        said = f"%{{fullData.name}}<br><b>{value}</b> at {hover('y', 'length')}<extra></extra>"
        yield line(numbers(curve, strip.kind), depth, name.capitalize(), xaxis=on, hovertemplate=said) | look | more


def _ends(mark: Mark, length_m: float) -> list[float]:
    """A finding at one depth is drawn thick enough to see."""
    return numbers([mark.top_m, max(mark.bottom_m, mark.top_m + 0.012 * length_m)], "length")
