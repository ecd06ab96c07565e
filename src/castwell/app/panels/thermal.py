"""A thermal test: the temperatures at any hour, and the pile in three dimensions."""

from typing import TYPE_CHECKING, Any

import numpy as np

from castwell.app.figures.plots import Figure
from castwell.app.panels.base import Panel
from castwell.app.widgets.basics import facts, group, handler
from castwell.app.widgets.plot import Plot
from castwell.app.widgets.slider import Slider

if TYPE_CHECKING:
    from castwell.app.figures.thermal import Figures
    from castwell.thermal.checking import Analysis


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
            self.profiles = Plot("Temperatures along each wire", 470)
            self.pile = Plot("The pile in three dimensions", 470)
        if self.timed:
            with above:
                ends, follower = (hours[0], hours[-1], 1), self.profiles.follower("atHour")
                self.time = Slider("Time after the pour", ends, "{:.0f} h".format, follower, self._released)
        self.defects = group("")
        if self.timed:
            self.history = Plot("Temperatures through time", 230)
            self.history.on("point", handler(lambda event: self._jump(event.args["x"])))

    def show(self, analysis: "Analysis") -> None:
        from castwell.thermal.report.pages import defect_table

        hour = analysis.profiles()[0] if self.hour is None else self.hour
        if self.timed:
            self.time.set(float(self.figures.history.hours[-1]))  # the record may have grown
            self.time.set(hour or 0)
        self.profiles.show(self.figures.profiles(self._index()) | {"moves": self.drawn[2]})
        self.pile.show(self.drawn[0])
        with self.defects.clear():
            if (table := defect_table(analysis)).rows:
                facts(table.header, table.rows)
        if self.timed:
            self._mark()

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
