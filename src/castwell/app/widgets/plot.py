"""The element that shows a figure."""

from collections.abc import Sequence

import nicegui.elements.plotly  # noqa: F401  (serves Plotly from the installed package)
from nicegui import json
from nicegui.element import Element

from castwell.app.figures.plots import Figure, chart


class Chart(Element, component="plot.js"):
    """Emits ``point`` for a click, ``points`` for a selection, and ``moved`` for a shape that was dragged."""

    def __init__(self, name: str, height: int, figure: Figure | None = None) -> None:
        super().__init__()
        self._props.update({"aria-label": name, "role": "figure"})
        self.classes("plot js-plotly-plot").style(f"height: {height}px")
        self.show(figure or chart([]))

    def show(self, figure: Figure) -> None:
        self._props["figure"] = json.dumps(figure)

    def restyle(self, traces: Sequence[Figure]) -> None:
        """Give the first traces other numbers."""
        self.run_method("restyle", list(traces))

    def follower(self, method: str) -> str:
        """For a slider that the browser follows alone, from the figure's ``moves``."""
        return f"getElement({self.id}).{method}"
