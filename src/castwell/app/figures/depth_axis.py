"""A pile's tests on one depth axis."""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, box, chart, heading, hover, line, numbers, once_each, plain
from castwell.site.report.depth_axis import DepthAxis, DepthCurves

_GAP, _HALF_LANE = 0.035, 0.28


def depth_axis(drawn: DepthAxis) -> Figure:
    count, toe = len(drawn.lanes), drawn.toe
    widths = np.array([0.2 + 0.22 * count, *[1.0] * max(len(drawn.panels), 1)])
    edges = np.r_[0, np.cumsum(widths)] / widths.sum()
    ticks = {"tickvals": [*range(count)], "ticktext": ["<br>".join(map(plain, each)) for each in drawn.lanes]}
    lanes = {"tickangle": 0, "range": [-0.6, count - 0.4], "showgrid": False, "fixedrange": True}
    layout: dict[str, Any] = {
        "xaxis": axis(domain=[0, edges[1] - _GAP], **ticks, **lanes),
        "yaxis": axis(drawn.title, range=[drawn.bottom, drawn.top]),
    }
    traces, notes = once_each(_lanes(drawn)), [heading("Findings", 0)]
    for number, curves in enumerate(drawn.panels, 2):
        left, right = edges[number - 1], edges[number] - _GAP if number <= len(drawn.panels) else 1
        layout[f"xaxis{number}"] = axis(plain(curves.axis), domain=[left, right], nticks=6)
        notes.append(heading(curves.title, left))
        traces += _lines(curves, f"x{number}")
    across = {"xref": "paper", "x0": 0, "x1": edges[len(drawn.panels) + 1], "layer": "below"}
    dotted, band = (
        {"color": plots.MUTED, "width": 1, "dash": "dot"},
        {"type": "rect", "opacity": 0.1, "line": {"width": 0}},
    )
    shapes = [across | {"type": "line", "y0": toe, "y1": toe, "line": dotted}]
    shapes += [across | band | {"y0": bar.ends[0], "y1": bar.ends[1], "fillcolor": bar.colour} for bar in drawn.defects]
    place = {"xref": "paper", "x": across["x1"], "xanchor": "right", "y": toe, "yanchor": "top", "showarrow": False}
    notes.append(place | {"text": "design toe", "font": {"size": 11, "color": plots.MUTED}})
    return chart(traces, shapes=shapes, annotations=notes, **layout)


def _lanes(drawn: DepthAxis) -> Iterator[Figure]:
    outline = {"line": {"color": plots.FAINT, "width": 1}, "showlegend": False}
    for lane in range(len(drawn.lanes)):
        yield box((lane - _HALF_LANE, lane + _HALF_LANE), (0, drawn.toe), "pile", "white") | outline
    for mark, lane, ends, name, colour, hatch in drawn.bars:
        words = [
            f"{mark.source.capitalize()}: {name.lower()}, {mark.depths}",
            *textwrap.wrap(mark.text, 50, max_lines=5),
        ]
        said = {"text": "<br>".join(map(plain, words)), "hoveron": "fills", "hoverinfo": "text"}
        yield box((lane - _HALF_LANE, lane + _HALF_LANE), ends, name, colour, hatch, **said)


def _lines(curves: DepthCurves, on: str) -> Iterator[Figure]:
    value = hover("x", curves.kind) if curves.kind else "%{x:.2f}"
    said = f"%{{fullData.name}}<br><b>{value}</b> at {hover('y', 'length')}<extra></extra>"
    more = {"mode": "lines+markers" if curves.marked else "lines", "showlegend": curves.keyed, "xaxis": on}
    for number, (name, curve) in enumerate(curves.lines.items()):
        look = {"line": plots.pen(number, 1.4)} if len(curves.lines) > 1 else {}
        yield line(numbers(curve), numbers(curves.depth), name.capitalize(), hovertemplate=said) | look | more
