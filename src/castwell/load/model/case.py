"""What is known of one test without its strain gauges."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.pile import Pile
from castwell.load.config import SoilName
from castwell.load.physics.transfer import Array

Stretch = tuple[float, float]


class Steps(NamedTuple):
    """A first loading without its origin. Loads and movements are positive."""

    load_kn: Array
    movement_mm: Array


class ShaftSlices(NamedTuple):
    """The pile cut into lengths, from the head down. The load is applied at ``edges_m[loaded]``.

    A perimeter is zero in air or water. ``grouted`` and ``sleeved`` are shares of each length.
    """

    edges_m: Array
    loaded: int
    perimeter_m: Array
    stiffness_mn: Array
    blows: Array
    grouted: Array
    sleeved: Array


@dataclass(frozen=True)
class PileInGround:
    """A pile in its ground, and where it is loaded: at ``cell_m``, which is 0 for a head-down test.

    Attributes
    ----------
    stiffness_mn, stiffness_known
        ``EA`` of the main section, and whether it was stated or measured.
    toe_blows
        SPT N over one diameter below the toe.
    profile
        Depths below the head, and N at each. Without it, N is taken to rise evenly from the head to the toe.
    """

    pile: Pile
    stiffness_mn: float
    stiffness_known: bool = True
    cell_m: float = 0.0
    toe_blows: float | None = None
    toe_soil: SoilName = "sand"
    profile: tuple[Array, Array] | None = None
    grouted_m: Stretch | None = None
    sleeved_m: Stretch | None = None

    @property
    def to_toe_m(self) -> float:
        return self.pile.length_m - self.cell_m

    @property
    def blows(self) -> float:
        """N at the toe, or a middling one where none is known."""
        return 35.0 if self.toe_blows is None else max(self.toe_blows, 1.0)

    def stiffness_at(self, depth_m: Array) -> NDArray[np.float64]:
        return self.stiffness_mn * self._relative_size(depth_m) ** 2

    def perimeter_at(self, depth_m: Array) -> NDArray[np.float64]:
        return self.pile.section.perimeter_m * self._relative_size(depth_m)

    @property
    def toe_area_m2(self) -> float:
        return float(self.pile.area_m2 * self._relative_size(np.array([self.pile.length_m]))[0] ** 2)

    def flexibility(self, top_m: float, bottom_m: float) -> float:
        """The shortening of this length as a free column, in mm/kN."""
        middles = top_m + (bottom_m - top_m) * (np.arange(200) + 0.5) / 200
        return float((bottom_m - top_m) * np.mean(1 / self.stiffness_at(middles)))

    def slices(self, count: int) -> ShaftSlices:
        length, cell = self.pile.length_m, self.cell_m
        above = int(np.clip(round(count * cell / length), 4, count - 6)) if cell else 0
        edges = np.append(np.linspace(0, cell, above + 1)[:-1], np.linspace(cell, length, count - above + 1))
        fine = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(6) + 0.5) / 6
        design = self.pile.profile(fine)
        blows = np.interp(fine, *self.profile) if self.profile else self.blows * fine / length
        grouted, sleeved = (
            ((fine >= part[0]) & (fine < part[1])).mean(1) if part else np.zeros(count)
            for part in (self.grouted_m, self.sleeved_m)
        )
        perimeter = self.perimeter_at(fine) * ~(design.air | design.water)
        stiffness = 1 / np.mean(1 / self.stiffness_at(fine), axis=1)
        return ShaftSlices(edges, above, perimeter.mean(1), stiffness, blows.mean(1), grouted, sleeved)

    def _relative_size(self, depth_m: Array) -> NDArray[np.float64]:
        return 2 * self.pile.profile(depth_m).radius_m / self.pile.diameter_m


class GaugeForces(NamedTuple):
    """The depths of the gauges below the load, and the share of the load at each as (level, step); NaN if unread."""

    depth_m: Array
    share: Array


@dataclass(frozen=True)
class Case:
    """``down`` is the head's loading, or the cell's downward. ``toe_mm`` is a telltale's reading at each such step."""

    setting: PileInGround
    down: Steps
    up: Steps | None = None
    toe_mm: Array | None = None

    @property
    def applied_kpa(self) -> Array:
        """The load at each step, over the area of the toe."""
        return self.down.load_kn / self.setting.toe_area_m2


class Estimate(NamedTuple):
    """The base resistance at each step, in kPa: the ends of a 90 % interval, and the mean."""

    low: Array
    mean: Array
    high: Array

    def stretched(self, factor: float, applied_kpa: Array) -> "Estimate":
        """With the interval grown about the mean, and by half a microstrain of concrete, which no gauge resolves."""
        low, high = (self.mean + factor * (end - self.mean) for end in (self.low, self.high))
        low, high = np.minimum(low, self.mean) - 15, np.maximum(high, self.mean) + 15
        return Estimate(*(np.clip(each, 0, applied_kpa) for each in (low, self.mean, high)))
