"""Simulated tests over the paper's range: long, wide piles through soft clay into sand.

The springs are drawn from what the fit believes of the ground, in `castwell.load.model.springs`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from castwell.core.pile import Pile
from castwell.learning.prior import Between, Prior
from castwell.load.model.case import Case, PileInGround, Steps
from castwell.load.model.springs import DIMENSIONS, Springs, peak_kn, springs_of
from castwell.load.physics.laws import HYPERBOLIC, Family
from castwell.load.physics.transfer import Array, PileResponse, Places, end_movements

RANGES = {
    "diameter_m": (1.0, 2.5),
    "length_m": (40.0, 99.0),
    "modulus_gpa": (24.0, 42.0),
    "toe_blows": (20.0, 100.0),
    "cell_to_toe_m": (1.5, 30.0),
    "head_movement_mm": (12.0, 120.0),
    "cell_movement_mm": (6.0, 60.0),
}
MOST_STRESS_KPA, _MOST_LOAD_KN = 30e3, 107e3
BARRETTE = {"width_m": Between(1.8, 2.8), "thickness_m": Between(0.6, 1.2)}
SHARES = {"barrette": 0.25, "stiffness_known": 0.7, "grouted": 0.25, "sleeved": 0.15}
AT_A_CELL = {"grouted": 0.8, "balanced": 0.8}
"""The paper doesn't say how many piles were grouted. Its mean curve for cells is out of reach unless most were."""
SOFT_CLAY_M, GROUTED_M, SLEEVED_M = Between(6, 30), Between(10, 45), Between(5, 26)


class GaugedTest(NamedTuple):
    """A test as it was read, and the true base resistance at each of its steps."""

    case: Case
    base_kpa: Array

    def without_telltale(self) -> "GaugedTest":
        return GaugedTest(replace(self.case, toe_mm=None), self.base_kpa)


class LoadPrior(Prior):
    """Draws a pile in its ground, and its test."""

    def test(self, steps: int | None = None) -> GaugedTest:
        """A newly drawn pile's test."""
        setting, family = self.setting(), self.family()
        normal = self.rng.standard_normal((1, DIMENSIONS))
        return self.loaded(springs_of(setting, setting.slices(32), normal, family), steps)

    def loaded(self, piles: Springs, steps: int | None = None) -> GaugedTest:
        """A pile loaded in equal steps until it has moved far enough, or its concrete or the rig can take no more."""
        rng, setting = self.rng, piles.setting
        far = self.spread(*RANGES["cell_movement_mm" if setting.cell_m else "head_movement_mm"])
        ends = end_movements(far, 120)
        down, up = piles.down(ends), piles.up(ends) if setting.cell_m else None
        rig = min(MOST_STRESS_KPA * setting.pile.area_m2, _MOST_LOAD_KN / (2 if up else 1))
        count = steps or int(rng.integers(7, 20))
        load = min(rig, *(peak_kn(each, far) for each in (down, up) if each)) * np.arange(1, count + 1) / count

        def read(response: PileResponse, joint: int) -> Array:
            movement = Places(response.force_kn[-1], load)(response.movement_mm[joint])[0]
            return np.maximum(movement * (1 + 0.004 * rng.standard_normal(count)) + rng.normal(0, 0.05, count), 0.01)

        shown = load * (1 + rng.normal(0, 0.01) + 0.003 * rng.standard_normal(count))
        case = Case(setting, Steps(shown, read(down, -1)), up and Steps(shown, read(up, -1)), read(down, 0))
        return GaugedTest(case, Places(down.force_kn[-1], load)(down.force_kn[0])[0] / setting.toe_area_m2)

    def family(self) -> Family:
        return HYPERBOLIC

    def setting(self) -> PileInGround:
        """As in the paper, a quarter are barrettes, and the wider a pile, the likelier its test is bidirectional."""
        rng, length = self.rng, self.between(*RANGES["length_m"])
        if self.chance(SHARES["barrette"]):
            width, thickness = self.draw(BARRETTE).values()
            diameter = np.sqrt(4 / np.pi * width * thickness)
            pile = Pile.trusted(diameter_m=diameter, design_length_m=length, width_m=width, thickness_m=thickness)
        else:
            pile = Pile.trusted(diameter_m=self.spread(*RANGES["diameter_m"]), design_length_m=length)
        bidirectional = self.chance(np.interp(pile.diameter_m, [1, 2], [0.1, 0.7]))
        toe_blows = float(np.clip(50 * np.exp(0.35 * rng.standard_normal()), *RANGES["toe_blows"]))
        soft_m = SOFT_CLAY_M(rng)
        grouted = self.chance((AT_A_CELL if bidirectional else SHARES)["grouted"])
        setting = PileInGround(
            pile,
            stiffness_mn=1e3 * self.between(*RANGES["modulus_gpa"]) * pile.area_m2,
            stiffness_known=self.chance(SHARES["stiffness_known"]),
            toe_blows=toe_blows,
            profile=_draw_profile(rng, length, soft_m, toe_blows),
            grouted_m=(max(length - GROUTED_M(rng), soft_m), length) if grouted else None,
            sleeved_m=(0.0, SLEEVED_M(rng)) if self.chance(SHARES["sleeved"]) else None,
        )
        return replace(setting, cell_m=length - self._cell_to_toe_m(setting)) if bidirectional else setting

    def _cell_to_toe_m(self, setting: PileInGround) -> float:
        """Most cells are put about where a designer expects the resistance above to match that below."""
        least, most = RANGES["cell_to_toe_m"]
        if not self.chance(AT_A_CELL["balanced"]):
            return min(self.between(least, most), 0.4 * setting.pile.length_m)
        median = springs_of(setting, slices := setting.slices(16), np.zeros((1, DIMENSIONS)))
        above = np.append(0, np.cumsum(median.shaft_kpa[0] * slices.perimeter_m * np.diff(slices.edges_m)))
        cell = np.interp((above[-1] + median.base_kpa[0, 0] * setting.toe_area_m2 / 2) / 2, above, slices.edges_m)
        return float(np.clip((setting.pile.length_m - cell) * self.rng.lognormal(0, 0.25), least, most))


def _draw_profile(rng: np.random.Generator, length_m: float, soft_m: float, toe_blows: float) -> tuple[Array, Array]:
    """Soft clay; then sands and stiff clays, in layers, that grow denser down to the toe."""
    depth = np.append(np.arange(1.0, length_m - 1, 2), length_m)
    share = np.clip((depth - soft_m) / (length_m - soft_m), 0, 1) ** rng.uniform(0.5, 2)
    first = rng.uniform(8, 20)
    layers = np.exp(0.25 * rng.standard_normal(40))[np.cumsum(rng.random(len(depth)) < 0.25) % 40]
    firm = (first + (toe_blows - first) * share) * layers * np.exp(0.12 * rng.standard_normal(len(depth)))
    blows = np.where(depth < soft_m, rng.uniform(0, 3), np.minimum(firm, 100))
    return depth, np.append(blows[:-1], toe_blows)
