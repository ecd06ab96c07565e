"""A load test: the curve, its criteria and the points that each of them fits; and the record behind them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from castwell.app.figures import load as figures
from castwell.app.panels.base import Panel
from castwell.app.widgets.basics import button, facts, group, handler, segments, text
from castwell.app.widgets.plot import Chart
from castwell.app.widgets.slider import Latest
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
        self.plots[0].show(figures.curve(analysis, name, self.usable, fitted))
        self.plots[1].show(figures.straight_line(analysis, name, self.usable, fitted))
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
                        Chart(plot.title, 380 if plot.by_stage else 280).show(figures.record_plot(plot))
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
