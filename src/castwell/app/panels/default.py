"""The panel of a method that has none of its own, and finding the one that a method has."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from castwell.app.figures.depth_axis import depth_axis
from castwell.app.panels.base import Panel
from castwell.app.widgets.basics import group
from castwell.app.widgets.plot import Chart
from castwell.app.widgets.verdicts import said
from castwell.site.methods import method_named
from castwell.site.report.depth_axis import DepthAxis


class DefaultPanel(Panel):
    """A test's reasons, and its findings and curves against depth."""

    def shape(self, analysis: Any) -> Any:
        return True

    def build(self, analysis: Any) -> None:
        self.place = group("stack")

    def show(self, analysis: Any) -> None:
        result, strip_of, pile = analysis.result, method_named(self.method).strip, self.view.verdict
        strips = {self.method: (strip, result.head_m)} if strip_of and (strip := strip_of(analysis)) else {}
        marks = [mark for mark in pile.marks if mark.source == self.method] if pile else []
        with self.place.clear():
            said(result.weighing("fault", "doubt"))
            if strips or marks:
                Chart(f"The {self.method} test by depth", 420, depth_axis(DepthAxis(marks, strips, self.view.length_m)))


@cache
def panel_for(method: str) -> type[Panel]:
    """The one in the module of the method's name, if there is such a module."""
    if find_spec(module := f"castwell.app.panels.{method}") is None:
        return type(f"DefaultPanel[{method}]", (DefaultPanel,), {"method": method})
    return next(each for each in vars(import_module(module)).values() if getattr(each, "method", None) == method)
