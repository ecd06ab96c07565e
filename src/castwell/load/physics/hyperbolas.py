"""The paper's hyperbolas: the load over the pile's area, against the movement of the point where it is loaded."""

from typing import Literal, NamedTuple

import numpy as np

from castwell.load.physics.transfer import Array

Kind = Literal["head_down", "bidirectional"]
_KPA = 9.80665  # in a tonne on a square metre


class Hyperbola(NamedTuple):
    """P/A = scale × D / (offset + slope × D), in tonnes on a square metre, with D in mm. It holds to ``reach_mm``."""

    scale: float
    offset: float
    slope: float
    reach_mm: float

    def stress_kpa(self, movement_mm: Array) -> Array:
        return _KPA * self.scale * movement_mm / (self.offset + self.slope * movement_mm)

    def refitted(self, movement_mm: Array, stress_kpa: Array) -> "Hyperbola":
        """By least squares. Only two of the three constants are free, so the scale is kept."""
        from scipy.optimize import least_squares

        def misfit(constants: Array) -> Array:
            return Hyperbola(self.scale, constants[0], constants[1], self.reach_mm).stress_kpa(movement_mm) - stress_kpa

        offset, slope = least_squares(misfit, [self.offset, self.slope], bounds=(1e-6, np.inf)).x
        return Hyperbola(self.scale, offset, slope, self.reach_mm)


PUBLISHED: dict[Kind, Hyperbola] = {
    "head_down": Hyperbola(2175, 20.5, 0.39, 50),
    "bidirectional": Hyperbola(4000, 19.5, 0.81, 20),
}
"""Equations 3 and 4 of doi:10.1007/s11440-022-01736-w, from 86 piles in and near the Mekong Delta."""
