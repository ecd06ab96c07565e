"""Where the sensors are meant to be."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from castwell.core.pile import Pile

Array = NDArray[Any]  # as in the physics, which is slow to import


def usual_wires(diameter_m: float) -> int:
    """One for each 300 mm of diameter, in opposite pairs, and at least four."""
    return max(4, 2 * round(diameter_m / 0.6))


@dataclass(frozen=True)
class Cage:
    """Wires at these azimuths, NaN for one down the axis, on a circle of ``radius_m``.

    Where the shaft is too narrow for that circle, as in a rock socket, the cage narrows to keep ``cover_m``. If
    nothing says how many wires were fitted, the last may have left no trace, and a gap of ``unlisted_gap_rad``.
    """

    azimuth_rad: Array
    radius_m: float
    cover_m: float
    unlisted_gap_rad: float = 0.0

    @property
    def central(self) -> Array:
        return np.isnan(self.azimuth_rad)

    @property
    def direction(self) -> Array:
        """Each wire's unit vector, north + i·east; zero for a central wire."""
        return np.exp(1j * np.nan_to_num(self.azimuth_rad)) * ~self.central

    def reach_m(self, pile: Pile, depth_m: Array) -> Array:
        """The circle's radius at each depth."""
        return np.minimum(self.radius_m, pile.profile(depth_m).radius_m - self.cover_m)
