"""The figures of a load test."""

from typing import TYPE_CHECKING, Any

import numpy as np

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, chart, heading, hover, line, numbers, titled
from castwell.core.display import label, say
from castwell.load.processing.criteria import TITLES
from castwell.load.report import record
from castwell.load.report.straightened import straightened

if TYPE_CHECKING:
    from castwell.load.checking import LoadAnalysis

_CONFIG = {"displayModeBar": False}


def record_plot(plot: record.RecordPlot) -> Figure:
    said = f"{hover('x', plot.x[1], 1)}<br><b>{hover('y', plot.y[1], 1)}</b>"
    traces = [
        line(numbers(x, plot.x[1]), numbers(y, plot.y[1]), name, hovertemplate=said) | {"line": plots.pen(number)}
        for number, (name, (x, y)) in enumerate(plot.lines.items())
    ]
    scale = {"type": "log", "dtick": "D2", "tickformat": "~g"} if plot.by_stage else {"type": "linear"}
    x = axis(titled(*plot.x).removesuffix(" ()"), **scale)
    y = axis(titled(*plot.y), autorange="reversed" if plot.downward else True, tickformat="~f")
    return chart(traces, xaxis=x, yaxis=y, annotations=[heading(plot.title, 0)], showlegend=len(traces) > 1)


def _points(x: Any, y: Any, usable: list[int], fitted: list[int], said: str) -> list[Figure]:
    """Those that are fitted are solid, and the others hollow."""
    traces = []
    for name, these in (
        ("Fitted", [n for n in usable if n in fitted]),
        ("Left out", [n for n in usable if n not in fitted]),
    ):
        marker = {"size": 11 if len(usable) < 60 else 6, "color": plots.ACCENT if name == "Fitted" else "white"}
        trace = line(
            [x[n] for n in these], [y[n] for n in these], name, customdata=these, text=these, textposition="top right"
        )
        trace |= {
            "mode": "markers+text" if len(usable) <= 30 else "markers",
            "textfont": {"size": 10, "color": plots.MUTED},
        }
        trace |= {"marker": marker | {"line": {"color": plots.ACCENT, "width": 1.5}}, "cliponaxis": False}
        traces.append(
            trace
            | {"hovertemplate": f"Point %{{customdata}}{said}<extra></extra>", "unselected": {"marker": {"opacity": 1}}}
        )
    return traces


def _chart(traces: list[Figure], name: str, fitted: list[int], **layout: Any) -> Figure:
    return chart(traces, _CONFIG, dragmode="select", selections=[], uirevision=f"{name} {fitted}", **layout)


def curve(analysis: "LoadAnalysis", name: str, usable: list[int], fitted: list[int]) -> Figure:
    result, (load_kn, moved_mm), read = analysis.result, analysis.curve, analysis.recording.movements
    load, moved, skip = numbers(load_kn, "force"), numbers(moved_mm, "movement"), {"hoverinfo": "skip"}
    found, offset = result.criteria[name], result.criteria["davisson"].lines[0]
    right = 1.08 * max(load_kn.max(), found.load_kn or 0)
    bottom = 1.1 * max(moved_mm.max(), 0 if result.bidirectional else read.down_mm.max())
    across, down = numbers([0, right], "force"), numbers([bottom, -0.05 * bottom], "movement")
    if result.tension:
        down.reverse()
    thinned = slice(None, None, -(-len(read.load_kn) // 2000))
    readings = numbers(read.load_kn[thinned], "force"), numbers(read.down_mm[thinned], "movement")
    every = line(*readings, "All readings", plots.FAINT, 1, **skip)
    davisson = numbers([offset.intercept, offset.intercept + offset.slope * right], "movement")
    traces = [] if result.bidirectional else [every]
    traces += [
        line(load, moved, "First loading", showlegend=False, **skip),
        line(
            across, davisson, "Offset line" if result.tension else "Davisson's line", plots.MUTED, 1.2, "dash", **skip
        ),
    ]
    notes = [heading("By construction, from the head" if result.bidirectional else "At the head", 0)]
    if found.load_kn is not None:
        at = numbers(found.load_kn, "force")
        traces.append(line([at, at], down, TITLES[name], plots.DOUBT, 1.5, "dot", showlegend=False, **skip))
        words = {"text": f"<b>{say(found.load_kn, 'force')}</b>", "font": {"color": plots.DOUBT}, "showarrow": False}
        notes.append(words | {"x": at, "yref": "paper", "y": 1, "yanchor": "bottom", "xanchor": "right", "xshift": 14})
    traces += _points(load, moved, usable, fitted, f"<br><b>{hover('x', 'force')}</b>, {hover('y', 'movement')}")
    x, y = (
        axis(titled("Load, Q", "force"), range=across, tickformat="~f"),
        axis(titled(f"{analysis.test.words.noun.capitalize()}, s", "movement"), range=down),
    )
    return _chart(traces, name, fitted, xaxis=x, yaxis=y, annotations=notes)


def straight_line(analysis: "LoadAnalysis", name: str, usable: list[int], fitted: list[int]) -> Figure:
    found = analysis.result.criteria[name]
    drawn = straightened(analysis.curve, name, found)
    fit = f", R² = {found.lines[0].r2:.3f}" if len(found.lines) == 1 else ""
    traces = [
        line(drawn.ends.tolist(), each.tolist(), "Fitted line", plots.DOUBT, hoverinfo="skip") for each in drawn.lines
    ]
    side = {"textposition": "top right" if name == "decourt" else "top left"}
    traces += (trace | side for trace in _points(drawn.x.tolist(), drawn.y.tolist(), usable, fitted, ""))
    axes: dict[str, Any] = {}
    for key, words, each in zip(("xaxis", "yaxis"), drawn.names, (drawn.x, drawn.y), strict=True):
        low, high = (f(np.log10(each) if drawn.logarithmic else each) for f in (np.nanmin, np.nanmax))
        room = 0.08 * (high - low) or 1
        units = words.replace("s", label("movement")).replace("Q", label("force")).replace(" ", "")
        scale = {"type": "log", "dtick": "D2"} if drawn.logarithmic else {"type": "linear", "nticks": 6}
        axes[key] = axis(f"{words} ({units})", range=[low - room, high + room], tickformat="~g", **scale)
    axes |= {"annotations": [heading(TITLES[name] + fit, 0)], "margin": {"l": 52, "r": 12, "t": 28, "b": 80}}
    return _chart(traces, name, fitted, showlegend=False, **axes)
