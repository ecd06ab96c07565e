"""What is believed of the ground before a test, given its SPT: standard normal numbers turned into springs.

The medians come from the usual SPT rules for bored piles, and the scatter spans their disagreement. Those rules are for
piles of ordinary length. What is added for depth was set on the means that doi:10.1007/s11440-022-01736-w gives for 86
long piles (see benchmarks/load_prior.py), and on no single pile's measured base.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from castwell.load.model.case import PileInGround, ShaftSlices
from castwell.load.physics.laws import HYPERBOLIC, Family
from castwell.load.physics.transfer import Array, Piece, PileResponse, march

BASE_KPA_PER_BLOW = {"sand": 130.0, "silt": 100.0, "clay": 65.0}
"""At a movement of a tenth of the diameter. In sand, the usual rules run from 80 to 200."""

USUAL_DEPTH_M, USUAL_BLOWS = 20.0, 30.0
"""The middling pile for which the SPT rules are taken to hold as they stand."""
SHAFT_GROWTH, BASE_GROWTH, BASE_GROWTH_SCATTER = 0.6, 0.25, 0.2
"""Below that depth, strength at a given N grows as these powers of depth: N rises more slowly than stress does."""
MODULUS_BY_BLOWS, MODULUS_BY_DEPTH = 0.34, 0.4
"""Sand's first stiffness grows as these powers: twice those of Ohta and Goto's (1978) shear-wave speed, as recalled."""

_KNOTS = 7
NAMES = (
    *("site", "shaft", "grout", "sleeve", "half", "half_trend", "shaft_form", "after_peak", "stiffness"),
    *("base", "base_half", "base_form", "soft_toe"),
)
DIMENSIONS = len(NAMES) + _KNOTS
_SOFT_FROM = 1.04  # 15 % of toes rest on debris


@dataclass(frozen=True)
class Springs:
    """Many piles in one setting, each a row. Rows of the shaft's arrays run over the slices.

    Attributes
    ----------
    shaft_kpa, half_mm, after_peak
        The shaft's strength; the movement that mobilises half of it; and the share of it that large movements add.
    base_kpa, base_half, gap_mm
        The base's resistance at a tenth of the diameter; the share of that movement which mobilises half of it; and
        how far a soft toe sinks before it bears.
    stiffness
        ``EA`` over the setting's.
    """

    setting: PileInGround
    slices: ShaftSlices
    family: Family
    shaft_kpa: Array
    half_mm: Array
    shaft_form: Array
    after_peak: Array
    base_kpa: Array
    base_half: Array
    base_form: Array
    gap_mm: Array
    stiffness: Array

    def down(self, toe_mm: Array, *, from_head: bool = False) -> PileResponse:
        """The pile below the load, or the whole of it, pushed down."""
        bearing = toe_mm * toe_mm / (toe_mm + self.gap_mm)
        share = self.family.base(bearing / (100 * self.setting.pile.diameter_m), self.base_half, self.base_form)
        numbers = range(0 if from_head else self.slices.loaded, len(self.slices.blows))
        return march(map(self._piece, reversed(numbers)), toe_mm, self.setting.toe_area_m2 * self.base_kpa * share)

    def up(self, head_mm: Array) -> PileResponse:
        """The pile above a cell, pushed up. The ground is taken to resist alike in both directions."""
        return self.free(range(self.slices.loaded), head_mm)

    def free(self, numbers: Iterable[int], end_mm: Array) -> PileResponse:
        """Some slices, from an end that bears on nothing to the end that is loaded."""
        return march(map(self._piece, numbers), end_mm, np.zeros_like(self.base_kpa * end_mm))

    def _piece(self, number: int) -> Piece:
        length = float(self.slices.edges_m[number + 1] - self.slices.edges_m[number])
        strength = length * float(self.slices.perimeter_m[number]) * self.shaft_kpa[:, number, None]
        flexibility = length / float(self.slices.stiffness_mn[number]) / self.stiffness
        return Piece(flexibility, partial(self._resistance, strength + 1e-6, self.half_mm[:, number, None]))

    def _resistance(self, strength_kn: Array, half_mm: Array, z: Array) -> Array:
        return strength_kn * self.family.shaft(z / half_mm, self.shaft_form) * (1 + self.after_peak * z / (z + 15))


def shaft_kpa(blows: Array) -> Array:
    """Decourt's rule for the shaft's strength."""
    return 10 * (np.minimum(blows, 60) / 3 + 1)


def springs_of(
    setting: PileInGround, slices: ShaftSlices, normal: Array, family: Family = HYPERBOLIC, *, plain: bool = False
) -> Springs:
    """A pile for each row of `DIMENSIONS` standard normal numbers. Zeros give the median pile.

    ``plain`` leaves the SPT rules as they stand, at any depth. The networks' features rest on that pile, so a change to
    it would spoil the models that users have trained.
    """
    u = dict(zip(NAMES, normal.T[:, :, None], strict=False))
    diameter_mm, logged = 1e3 * setting.pile.diameter_m, setting.profile is not None
    depth = (slices.edges_m[1:] + slices.edges_m[:-1]) / 2 / setting.pile.length_m
    hats = np.maximum(1 - np.abs(depth * (_KNOTS - 1) - np.arange(_KNOTS)[:, None]), 0)

    site = (0.5 if setting.toe_blows is None else 0.2) * u["site"]  # the hammer's energy, and the workmanship
    scatter = (0.22 if logged else 0.35) * u["shaft"] + (0.25 if logged else 0.45) * normal[:, len(NAMES) :] @ hats
    treatment = slices.grouted * (np.log(1.7) + 0.25 * u["grout"]) + slices.sleeved * (np.log(0.25) + 0.7 * u["sleeve"])
    per_blow, blows = BASE_KPA_PER_BLOW[setting.toe_soil], min(setting.blows, 100)
    in_soil = np.diff(slices.edges_m) * (slices.perimeter_m > 0)
    deep = 1.0 if plain else np.maximum((np.cumsum(in_soil) - in_soil / 2) / USUAL_DEPTH_M, 1) ** SHAFT_GROWTH
    stronger, slower, base_scatter = 1.0, 1.0, 0.28
    if not plain and setting.toe_soil != "clay":
        toe = max(in_soil.sum() / USUAL_DEPTH_M, 1)
        stronger, base_scatter = toe**BASE_GROWTH, np.hypot(base_scatter, BASE_GROWTH_SCATTER * np.log(toe))
        slower = stronger / toe**MODULUS_BY_DEPTH * (blows / USUAL_BLOWS) ** (1 - MODULUS_BY_BLOWS)
    arrays = {
        "shaft_kpa": deep * shaft_kpa(slices.blows) * np.exp(site + scatter + treatment),
        "half_mm": deep * 0.0015 * diameter_mm * np.exp(0.5 * u["half"] + 0.5 * u["half_trend"] * (depth - 0.5)),
        "shaft_form": u["shaft_form"],
        "after_peak": 0.35 * np.tanh(0.4 * u["after_peak"]),
        "base_kpa": stronger * per_blow * blows * np.exp(site + base_scatter * u["base"]),
        "base_half": 0.55 / (1 + 1.5 / slower * np.exp(-0.7 * u["base_half"])),
        "base_form": u["base_form"],
        "gap_mm": 0.04 * diameter_mm * np.maximum(u["soft_toe"] - _SOFT_FROM, 0),
        "stiffness": np.exp((0.06 if setting.stiffness_known else 0.15) * u["stiffness"]),
    }
    return Springs(setting, slices, family, **{name: values.astype("f4") for name, values in arrays.items()})


def peak_kn(response: PileResponse, far_mm: float) -> float:
    """The most that one pile carries before it has moved so far."""
    load, movement = response.force_kn[-1][0], response.movement_mm[-1][0]
    return 0.9995 * float(max(np.interp(far_mm, movement, load), load[movement <= far_mm].max(initial=0)))
