"""Where the sensors are meant to be."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from castwell.core.pile import Pile

Array = NDArray[Any]  # as in the physics, which is slow to import
Layout = Literal["cage", "axis", "panel"]


def usual_wires(diameter_m: float) -> int:
    """One for each 300 mm of diameter, in opposite pairs, and at least four."""
    return max(4, 2 * round(diameter_m / 0.6))


@dataclass(frozen=True)
class Cage:
    """Wires at these azimuths, NaN for one down the axis, on a circle of ``radius_m``.

    Where the shaft is too narrow for that circle, as in a rock socket, the cage narrows to keep ``cover_m``. If
    nothing says how many wires were fitted, the last may have left no trace, and a gap of ``unlisted_gap_rad``. A cage
    that is meant to stop short of the toe has a ``length_m``.

    A panel's wires have ``places_m``: along its width + i·across its thickness, from the centre. Their azimuths then
    say how far round the panel's edge they lie, and ``radius_m`` is how far they lie from its middle plane.
    """

    azimuth_rad: Array
    radius_m: float
    cover_m: float
    unlisted_gap_rad: float = 0.0
    length_m: float | None = None
    places_m: Array | None = None
    half_width_m: float = 0.0

    @classmethod
    def on_axis(cls, radius_m: float) -> "Cage":
        """One wire down the middle of a pile of this radius."""
        return cls(np.array([np.nan]), 0.0, radius_m)

    @classmethod
    def of_panel(cls, places_m: Array, half_width_m: float, half_thickness_m: float) -> "Cage":
        """Wires at these places in a rectangle."""
        along, across = places_m.real, places_m.imag
        from_end = np.where(_at_end(places_m, half_width_m, half_thickness_m), np.abs(across), half_thickness_m)
        half_way = 2 * (half_width_m + half_thickness_m)
        round_edge = half_way / 2 - np.sign(along) * (np.abs(along) + half_thickness_m - from_end)
        reach = float(np.median(np.abs(across)))
        azimuth = np.where(across < 0, -np.pi, np.pi) * round_edge / half_way
        return cls(azimuth % (2 * np.pi), reach, half_thickness_m - reach, 0.0, None, places_m, half_width_m)

    @property
    def layout(self) -> Layout:
        if self.places_m is not None:
            return "panel"
        return "axis" if self.central.all() else "cage"

    @property
    def central(self) -> Array:
        return np.isnan(self.azimuth_rad)

    @property
    def ring(self) -> Array:
        """The wires that stand for the section: those of the cage, or else the only one."""
        return ~self.central | self.central.all()

    @property
    def direction(self) -> Array:
        """Each wire's unit vector towards the nearest face, north + i·east; zero for a central wire."""
        if self.places_m is not None:
            at_end = _at_end(self.places_m, self.half_width_m, self.radius_m + self.cover_m)
            return np.where(at_end, np.sign(self.places_m.real), 1j * np.sign(self.places_m.imag))
        return np.exp(1j * np.nan_to_num(self.azimuth_rad)) * ~self.central

    def edge_m(self, pile: Pile, depth_m: Array) -> Array:
        """The design's radius at each depth, or half a panel's thickness."""
        if self.places_m is not None:
            return np.full(np.shape(depth_m), self.radius_m + self.cover_m)
        return pile.profile(depth_m).radius_m

    def reach_m(self, pile: Pile, depth_m: Array) -> Array:
        """The circle's radius at each depth."""
        return np.clip(self.edge_m(pile, depth_m) - self.cover_m, 0, self.radius_m)

    def paths_m(self, pile: Pile, depth_m: Array) -> Array:
        """Each wire's planned position, as (wire, depth)."""
        if self.places_m is not None:
            return self.places_m[:, None] + 0 * depth_m
        return self.direction[:, None] * self.reach_m(pile, depth_m)


def _at_end(places_m: Array, half_width_m: float, half_thickness_m: float) -> Array:
    """The wires that are on one of a panel's ends, well away from both faces."""
    return 1.5 * (half_width_m - np.abs(places_m.real)) < half_thickness_m - np.abs(places_m.imag)
