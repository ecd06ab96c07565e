"""The laws by which simulated cases are drawn.

A method states each trait that stands alone as a law, in a table. Its `Prior` draws the tables, and the shapes that
need code.

>>> table = {"cement_kg_m3": Mostly((300, 460), (250, 550)), "delay_h": Sometimes(Spread(2, 20), 0.15)}
>>> {name: round(value) for name, value in Prior(np.random.default_rng(1)).draw(table).items()}
{'cement_kg_m3': 452, 'delay_h': 0}
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

Span = tuple[float, float]
Law = Callable[[np.random.Generator], float]


@dataclass(frozen=True)
class Between:
    """Uniform."""

    low: float
    high: float

    def __call__(self, rng: np.random.Generator) -> float:
        return self.low + (self.high - self.low) * rng.random()


class Spread(Between):
    """Uniform in the logarithm."""

    def __call__(self, rng: np.random.Generator) -> float:
        return self.low * (self.high / self.low) ** rng.random()


@dataclass(frozen=True)
class Mostly:
    """Uniform over the ``usual`` span in this share of the draws, and over the ``wide`` one in the rest."""

    usual: Span
    wide: Span
    share: float = 0.75

    def __call__(self, rng: np.random.Generator) -> float:
        return Between(*(self.usual if rng.random() < self.share else self.wide))(rng)


@dataclass(frozen=True)
class Either:
    """The first law with this chance, and otherwise the second."""

    chance: float
    first: Law
    second: Law

    def __call__(self, rng: np.random.Generator) -> float:
        return (self.first if rng.random() < self.chance else self.second)(rng)


def rarely_wide(usual: Span, wide: Span, share: float = 0.2) -> Law:
    """Uniform in the logarithm over the ``wide`` span in this share of the draws, and otherwise over the ``usual``."""
    return Either(share, Spread(*wide), Between(*usual))


@dataclass(frozen=True)
class Sometimes:
    """The law with this chance, and otherwise zero."""

    law: Law
    chance: float

    def __call__(self, rng: np.random.Generator) -> float:
        return self.law(rng) * (rng.random() < self.chance)


class Prior:
    """Draws the parts of a case from one stream of numbers. A subclass that overrides some parts is another world."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def draw(self, table: Mapping[str, Law]) -> dict[str, Any]:
        """A value for each law of a table, in the table's order."""
        return {name: law(self.rng) for name, law in table.items()}

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def between(self, low: float, high: float) -> float:
        return Between(low, high)(self.rng)

    def spread(self, low: float, high: float) -> float:
        return Spread(low, high)(self.rng)

    def mostly(self, usual: Span, wide: Span, share: float = 0.75) -> float:
        return Mostly(usual, wide, share)(self.rng)
