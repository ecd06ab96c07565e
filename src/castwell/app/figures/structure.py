"""The section at a defect, and its interaction diagram."""

import numpy as np

from castwell.app.figures.plots import (
    ACCENT,
    ALARM,
    INK,
    MUTED,
    Figure,
    axis,
    chart,
    hover,
    line,
    numbers,
    plain,
    titled,
)
from castwell.structure.pages import Sketch
from castwell.structure.result import Envelope, Resistance

_SOIL = [[0, "#eceef1"], [1, "#c9a06a"]]


def _points(x: Figure, y: Figure, name: str, marker: Figure) -> Figure:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker}


def section(drawn: Sketch) -> Figure:
    def shown(place_m: np.ndarray) -> tuple[Figure, Figure]:
        return numbers(place_m.real, "small"), numbers(place_m.imag, "small")

    grid = {"x": numbers(drawn.right_m, "small"), "y": numbers(drawn.up_m, "small"), "z": numbers(drawn.lost, None, 2)}
    look = {"colorscale": _SOIL, "zmin": 0, "zmax": 1, "showscale": False, "hoverinfo": "skip"}
    traces = [
        {"type": "heatmap"} | grid | look,
        line(*shown(drawn.outline_m), "edge", INK, 2.5, showlegend=False, hoverinfo="skip"),
    ]
    for places, name, marker in (
        (drawn.covered_m, "bar", {"color": INK, "size": 6}),
        (drawn.bare_m, "bare bar", {"color": ALARM, "size": 9, "symbol": "x"}),
        (drawn.core_m, "core", {"color": ACCENT, "size": 14, "symbol": "circle-open", "line": {"width": 3}}),
    ):
        if len(places):
            traces.append(_points(*shown(places), name, marker))
    right, up = (titled(name, "small").strip() for name in drawn.axes)
    return chart(traces, xaxis=axis(right, showgrid=False), yaxis=axis(up, scaleanchor="x", showgrid=False))


def interaction(found: Resistance) -> Figure:
    def curve(envelope: Envelope) -> tuple[Figure, Figure]:
        return numbers(envelope.moment_knm, "moment"), numbers(envelope.axial_kn, "force")

    diagram, said = found.diagram, f"{hover('y', 'force')} with {hover('x', 'moment')}"
    moments, forces = (
        [*least, *reversed(most)]
        for least, most in zip(curve(diagram.least_loss), curve(diagram.most_loss), strict=True)
    )
    traces = [
        line(
            moments,
            forces,
            "90 % interval",
            ACCENT,
            0,
            fill="toself",
            fillcolor="rgba(31,111,178,0.15)",
            hoverinfo="skip",
        ),
        line(*curve(diagram.design), "as designed", MUTED, 1.6, "dash", hovertemplate=said),
        line(*curve(diagram.as_built), "as built", ACCENT, 2, hovertemplate=said),
    ]
    if found.loads:
        axial, moment = np.transpose([(load.axial_kn, load.moment_knm) for load in found.loads])
        names = {"text": [plain(load.case) for load in found.loads], "hovertemplate": said + " %{text}"}
        marker = {"color": INK, "size": 9, "symbol": "diamond"}
        traces.append(_points(numbers(moment, "moment"), numbers(axial, "force"), "load", marker) | names)
    x_axis = axis(titled("Moment", "moment"), rangemode="tozero")
    return chart(traces, xaxis=x_axis, yaxis=axis(titled("Compression", "force"), zeroline=True))
