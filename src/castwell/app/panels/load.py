"""A load test: the curve, its criteria and the points that each of them fits; and the record behind them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, chart, heading, hover, line, numbers, titled
from castwell.app.panels.base import Panel
from castwell.app.widgets.basics import button, facts, group, handler, segments, text
from castwell.app.widgets.plot import Chart
from castwell.app.widgets.slider import Latest
from castwell.core.display import label, say
from castwell.load.config import FITTED
from castwell.load.messages import NO_POINTS
from castwell.load.processing.criteria import TITLES
from castwell.load.report import record
from castwell.load.report.straightened import straightened
from castwell.load.summary import criteria_rows
from castwell.report.blocks import Table

if TYPE_CHECKING:
    from castwell.load.checking import LoadAnalysis

_MOST_BUTTONS = 40
_CONFIG = {"displayModeBar": False}
_PARTS: dict[str, list[Callable[..., Any]]] = {
    "Against time": [record.against_time],
    "Dials": [record.dials],
    "Creep": [record.creep_by_stage],
    "Stages": [record.stages_table],
    "Schedule": [record.schedule_table],
    "Readings": [record.readings_caption, record.readings_table],
    "Rig": [record.rig_table, record.calibrations_table],
}


class LoadPanel(Panel):
    """``wanted`` holds the choices that are still to be analysed, so that quick clicks add up."""

    method = "load"
    analysis: Any

    def shape(self, analysis: "LoadAnalysis") -> Any:
        offered = {
            "Dials": record.dials(analysis),
            "Creep": record.creep_by_stage(analysis),
            "Schedule": analysis.result.schedule,
        }
        return [name for name in _PARTS if offered.get(name, True)]

    def build(self, analysis: "LoadAnalysis") -> None:
        self.wanted: dict[str, list[int] | None] = {}
        self.save, criteria = Latest(self._save), analysis.result.criteria
        with group("tools"):
            reached = (name for name in FITTED if name in criteria and criteria[name].load_kn is not None)
            self.criterion = segments({name: TITLES[name] for name in FITTED}, next(reached, FITTED[0]))
            self.criterion.on_value_change(handler(lambda: self.show(self.analysis)))
            group("grow")
            self.reset = button("Back to castwell's own", partial(self._choose, None), "quiet", "undo", self.problem)
        with group("pair"):
            self.plots = Chart("Load against settlement", 400), Chart("The criterion's straight line", 400)
        for plot in self.plots:
            plot.on("point", handler(lambda event: self._toggle(event.args.get("data")), self.problem))
            plot.on("points", handler(lambda event: self._choose(event.args["data"]), self.problem))
        self.buttons, self.table = group("tools points"), group("")
        with group("tools"):
            self.part = segments({name: name for name in self.shape(analysis)}, "Against time")
            self.part.on_value_change(handler(lambda: self._show_record(self.analysis)))
        self.record = group("stack")

    def show(self, analysis: "LoadAnalysis") -> None:
        name, criteria = self.criterion.value, analysis.result.criteria
        straight, fitted = straightened(analysis.curve, name, criteria[name]), self._fitted()
        self.usable = np.flatnonzero(np.isfinite(straight.x)).tolist()
        self.plots[0].show(_curve(analysis, name, self.usable, fitted))
        self.plots[1].show(_straight(analysis, name, self.usable, fitted))
        self.reset.set_visibility(name in analysis.test.fit_points)
        with self.buttons.clear():
            for number in self.usable if len(self.usable) <= _MOST_BUTTONS else []:
                look = "primary" if number in fitted else "plain"
                made = button(str(number), partial(self._toggle, number), look, problem=self.problem)
                made.props(f'dense aria-label="Point {number}" aria-pressed={str(number in fitted).lower()}')
            text("Click a point to fit it or leave it out, or drag a box round those to fit.", "note")
        with self.table.clear(), group("criteria"):
            facts(("Criterion", "Capacity", "Status", "Why"), criteria_rows(analysis.result, analysis.test))
        self._show_record(analysis)

    def _show_record(self, analysis: "LoadAnalysis") -> None:
        with self.record.clear():
            for part in _PARTS[self.part.value]:
                found = part(analysis)
                if isinstance(found, str):
                    text(found, "note")
                elif not isinstance(found, Table):
                    for plot in found:
                        Chart(plot.title, 380 if plot.by_stage else 280).show(_record_plot(plot))
                elif found.rows:
                    facts(found.header or ("", ""), found.rows)

    def _fitted(self) -> list[int]:
        name = self.criterion.value
        return self.wanted.get(name) or list(self.analysis.result.criteria[name].points)

    async def _toggle(self, number: int | None) -> None:
        if number in self.usable:
            await self._choose(set(self._fitted()) ^ {number})

    async def _choose(self, points: Iterable[Any] | None) -> None:
        chosen = None if points is None else sorted(set(points) & set(self.usable))
        if chosen == []:
            raise NO_POINTS()
        self.wanted[self.criterion.value] = chosen
        await self.save()

    async def _save(self) -> None:
        sent = dict(self.wanted)
        every = {name: list(points) for name, points in (self.analysis.test.fit_points | sent).items() if points}
        try:
            await self.change({"load.fit_points": every or None})
        finally:
            self.wanted = {name: points for name, points in self.wanted.items() if sent.get(name, ...) != points}


def _record_plot(plot: record.RecordPlot) -> Figure:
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


def _curve(analysis: "LoadAnalysis", name: str, usable: list[int], fitted: list[int]) -> Figure:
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


def _straight(analysis: "LoadAnalysis", name: str, usable: list[int], fitted: list[int]) -> Figure:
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
