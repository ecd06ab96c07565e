"""The section of a pile: a circle, or a barrette's rectangle.

A place in it is measured from its centre: x along a rectangle's width, and y across its thickness.

>>> panel = Rectangle(2.8, 0.8)
>>> round(panel.area_m2, 2), round(panel.perimeter_m, 2), round(float(panel.to_edge_m(1.2, 0.3)), 2)
(2.24, 7.2, 0.1)
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from castwell.core.display import number, say


@dataclass(frozen=True)
class Circle:
    """The section of a round pile."""

    diameter_m: float

    def __str__(self) -> str:
        return say(self.diameter_m, "small")

    @property
    def area_m2(self) -> float:
        return math.pi / 4 * self.diameter_m**2

    @property
    def perimeter_m(self) -> float:
        return math.pi * self.diameter_m

    def to_edge_m(self, x_m: ArrayLike, y_m: ArrayLike) -> NDArray[np.float64]:
        """The distance from each place to the nearest edge. It is negative outside."""
        return self.diameter_m / 2 - np.hypot(x_m, y_m)


@dataclass(frozen=True)
class Rectangle:
    """The section of a barrette, or of a wall's panel."""

    width_m: float
    thickness_m: float

    def __str__(self) -> str:
        return f"{number(self.width_m, 'small')} × {say(self.thickness_m, 'small')} barrette"

    @property
    def area_m2(self) -> float:
        return self.width_m * self.thickness_m

    @property
    def perimeter_m(self) -> float:
        return 2 * (self.width_m + self.thickness_m)

    @property
    def diameter_m(self) -> float:
        """That of a circle of the same area."""
        return math.sqrt(4 * self.area_m2 / math.pi)

    def to_edge_m(self, x_m: ArrayLike, y_m: ArrayLike) -> NDArray[np.float64]:
        """The distance from each place to the nearest edge. It is negative outside."""
        along, across = np.abs(x_m) - self.width_m / 2, np.abs(y_m) - self.thickness_m / 2
        return -np.minimum(np.maximum(along, across), 0) - np.hypot(np.maximum(along, 0), np.maximum(across, 0))


Section = Circle | Rectangle
