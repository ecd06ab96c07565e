"""Quantities and limits in words, in SI or US units."""

from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike

from castwell.core import display
from castwell.core.display import System
from castwell.slab.physics.arrays import Array

Kind = Literal["temperature", "difference", "length", "small", "binder", "heat", "stress", "resistance"]

CURVE = (
    "The chance of cracking comes from a published curve (Japan Concrete Institute, 2008), not from cracks that "
    "castwell's authors observed."
)


@dataclass(frozen=True)
class Units:
    """Turns metric values into those that the user reads. The kinds are those of `core.display`."""

    system: System = "si"

    def label(self, kind: Kind) -> str:
        with display.showing(self.system):
            return display.label(kind)

    def values(self, metric: ArrayLike, kind: Kind) -> Array:
        with display.showing(self.system):
            return display.values(metric, kind)

    def number(self, metric: float, kind: Kind) -> str:
        """Without trailing zeros. A slab is thin, so its metres get two decimals."""
        with display.showing(self.system):
            text = display.number(metric, kind, 2 if display.label(kind) == "m" else None)
        return text.rstrip("0").rstrip(".") if "." in text else text

    def __call__(self, metric: float, kind: Kind) -> str:
        return f"{self.number(metric, kind)} {self.label(kind)}"

    def of_limit(self, name: str, value: float) -> str:
        """A value of the limit with this name."""
        if name == "cracking":
            return chance(value)
        return self(value, "difference" if name == "difference" else "temperature")


SI = Units()


def chance(probability: float) -> str:
    if probability < 0.001 or 0.99 < probability < 1:
        return "under 0.1 %" if probability < 0.5 else "over 99 %"
    return f"{round(100 * probability, 1 if probability < 0.1 else 0):g} %"


def listed(words: list[str]) -> str:
    """Distinct words as "a, b and c"."""
    *first, last = dict.fromkeys(words)
    return f"{', '.join(first)} and {last}" if first else last
