"""A thermal test: the temperatures at any hour, and the pile in three dimensions."""

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from castwell.app.figures.plots import Figure
from castwell.app.panels.base import Panel
from castwell.app.widgets.basics import button, dialog, facts, footer, group, handler
from castwell.app.widgets.forms import Form
from castwell.app.widgets.plot import Chart
from castwell.app.widgets.slider import Slider
from castwell.core.display import say, showing
from castwell.core.keys import keys_of
from castwell.site.editing.descriptions import pile_keys
from castwell.site.job.keys import look_up
from castwell.thermal.config import Thermal

if TYPE_CHECKING:
    from castwell.app.figures.thermal import Figures
    from castwell.thermal.checking import Analysis
    from castwell.thermal.result import Defect


class ThermalPanel(Panel):
    method = "thermal"
    figures: "Figures"
    drawn: tuple[Figure, Figure, Figure]
    hour: float | None = None

    def prepare(self, analysis: "Analysis") -> None:
        from castwell.app.figures.thermal import Figures

        if analysis.history is not None:
            figures = Figures(analysis)
            self.figures, self.drawn = figures, (figures.pile(), figures.through_time(), figures.moves())

    def shape(self, analysis: "Analysis") -> Any:
        return analysis.history and len(analysis.history.hours) > 1

    def build(self, analysis: "Analysis") -> None:
        hours = self.figures.history.hours
        self.timed = len(hours) > 1
        above = group("")
        with group("pair narrow"):
            self.profiles = Chart("Temperatures along each wire", 470)
            self.pile = Chart("The pile in three dimensions", 470)
        if self.timed:
            with above:
                ends, follower = (hours[0], hours[-1], 1), self.profiles.follower("atHour")
                self.time = Slider("Time after the pour", ends, "{:.0f} h".format, follower, self._released)
        self.defects = group("")
        if self.timed:
            self.history = Chart("Temperatures through time", 230)
            self.history.on("point", handler(lambda event: self._jump(event.args["x"])))
        self.overrides = group("")
        with group("tools"):
            button("Overrule castwell", self._overrule, icon="edit", problem=self.problem)

    def show(self, analysis: "Analysis") -> None:
        from castwell.thermal.report.pages import defect_table, override_table

        hour = analysis.profiles()[0] if self.hour is None else self.hour
        if self.timed:
            self.time.set(float(self.figures.history.hours[-1]))  # the record may have grown
            self.time.set(hour or 0)
        self.profiles.show(self.figures.profiles(self._index()) | {"moves": self.drawn[2]})
        self.pile.show(self.drawn[0])
        with self.defects.clear():
            if (table := defect_table(analysis)).rows:
                found = (*analysis.result.defects, *analysis.result.suspects)
                ends = (partial(button, "Dismiss", partial(self._overrule, each), "quiet") for each in found)
                facts((*table.header, ""), ([*row, end] for row, end in zip(table.rows, ends, strict=True)))
        with self.overrides.clear():
            if (table := override_table(analysis.result)).rows:
                facts(table.header, table.rows)
        if self.timed:
            self._mark()

    async def _overrule(self, defect: "Defect | None" = None) -> None:
        """The form of all the overrides; or of the dismissals, with a new one for this defect."""
        keys = await self.view.session.work(pile_keys, self.view.job, self.view.name)
        offered = [replace(key, group="") for key in keys_of(Thermal, "thermal") if key.of_one_record]
        unchanged = {}
        if defect is not None:
            with showing(self.view.units):
                top, bottom = (say(depth, "length", 2) for depth in (defect.top_m, defect.bottom_m))
            new = {"top": top, "bottom": bottom, "up_to": f"{math.ceil(100 * defect.loss_interval[1])} %"}
            unchanged = {"thermal.dismiss": [*(look_up(keys, "thermal", "dismiss") or ()), new]}
            keys = {"thermal": {"dismiss": unchanged["thermal.dismiss"]}}
            offered = [key for key in offered if key.name == "dismiss"]

        async def save() -> None:
            if changes := form.changes() or unchanged:
                await self.change(changes)
            window.close()

        note = "The report prints each override, beside what castwell had found."
        with dialog("Overrule castwell" if defect is None else "Dismiss an indication", note, wide=True) as window:
            with group("dialog-body"):
                form = Form(keys)
                form.add(offered)
            footer(window, save)

    def _index(self) -> int:
        return int(np.abs(self.figures.history.hours - self.time.value).argmin()) if self.timed else 0

    def _released(self) -> None:
        self.hour = self.time.value
        self._mark()

    def _mark(self) -> None:
        figure, now = self.drawn[1], self.time.value
        marker = {"type": "line", "x0": now, "x1": now, "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 1.5}}
        self.history.show(figure | {"layout": figure["layout"] | {"shapes": [marker]}})

    def _jump(self, hour: float) -> None:
        self.time.set(min(round(hour), self.figures.history.hours[-1]))
        self.profiles.run_method("atHour", self.time.value)
        self._released()
