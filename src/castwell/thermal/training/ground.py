"""Ground that cools a pile in one place, as a defect would: boulders, thin beds, and warm or cold lengths."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castwell.learning.prior import Between, Law, Mostly
from castwell.thermal.physics.flaws import Flaw, Pocket, Wedge
from castwell.thermal.physics.pile import BuiltPile, ByDepth, SoilBed
from castwell.thermal.training.prior import SOIL, Stretch, ThermalPrior

ROCK: dict[str, Law] = {"conductivity_w_mk": Mostly((2.3, 3.8), (1.5, 5.0)), "capacity_mj_m3k": Between(1.9, 2.5)}
# The shares of piles that have each trait, and the share of necks that lie in a bed of their own.
_BOULDERS, _THIN_BED, _WARM_OR_COLD, _NECK_IN_BED = 0.3, 0.2, 0.15, 0.3


def with_local_ground(built: BuiltPile, stretch: Stretch, prior: ThermalPrior) -> BuiltPile:
    """The pile, perhaps with some of these traits in the stretch."""
    if prior.chance(_BOULDERS):
        built = replace(built, boulders=[_boulder(built, stretch, prior) for _ in range(prior.rng.integers(1, 6))])
    beds = [(each.top_m, each.bottom_m) for each in built.flaws if each.kind == "neck" and prior.chance(_NECK_IN_BED)]
    if prior.chance(_THIN_BED):
        top = prior.between(*stretch)
        beds.append((top, top + prior.between(0.4, 2.5)))
    for top, bottom in beds:
        top = max(top - prior.between(0, 0.3), 0.1)
        bed = SoilBed(top, **prior.draw(SOIL))
        built = replace(built, layers=_with_bed(built.layers, bed, bottom + prior.between(0, 0.3)))
    if prior.chance(_WARM_OR_COLD):
        built = replace(built, ground_c=_warmed(built.ground_c, stretch, prior))
    return built


def _boulder(built: BuiltPile, stretch: Stretch, prior: ThermalPrior) -> Flaw:
    """A stone that the bore touches or cuts through; or rock on one side, as where its surface slopes."""
    size, top, towards = prior.mostly((0.4, 1.1), (0.3, 2)), prior.between(*stretch), prior.between(0, 2 * np.pi)
    wall = float(np.mean(built.bore_m(np.array([[towards]]), np.array([min(top + size / 2, built.length_m)]))))
    outward = np.exp(1j * towards)
    centre = (wall + size / 2 * prior.between(-0.2, 0.8)) * outward
    if built.half_width_m:
        centre = complex(built.half_width_m * prior.between(-1, 1), np.copysign(abs(centre), outward.imag))
    stone = Flaw("inclusion", top, top + size, Pocket(size / 2, abs(centre)), float(np.angle(centre)))
    if not built.half_width_m and prior.chance(0.3):
        stone = replace(stone, shape=Wedge(0.0, min(size / wall * prior.spread(0.7, 2.5), 4)))
    return replace(stone, taper=prior.between(0, 0.7) * prior.chance(0.6), **prior.draw(ROCK))


def _with_bed(layers: Sequence[SoilBed], bed: SoilBed, bottom_m: float) -> list[SoilBed]:
    above = [each for each in layers if each.top_m < bed.top_m]
    below = [each for each in layers if each.top_m > bottom_m]
    return [*above, bed, replace(layers[-1 - len(below)], top_m=bottom_m), *below]


def _warmed(ground_c: ByDepth, stretch: Stretch, prior: ThermalPrior) -> ByDepth:
    """A main, a tunnel or lost slurry has changed the temperature of a length of ground."""
    middle, half, edge = prior.between(*stretch), prior.spread(0.4, 3), prior.between(2, 5)
    change_k = prior.between(-7, 7)
    return lambda depth: ground_c(depth) + change_k * np.exp(-(np.abs((depth - middle) / half) ** edge))
