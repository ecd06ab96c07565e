"""Bidirectional tests: the net load in each direction, and the equivalent top-down curve by construction."""

from typing import NamedTuple

import numpy as np

from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.model.case import PileInGround
from castwell.load.model.springs import shaft_kpa
from castwell.load.processing.criteria import plunge
from castwell.load.processing.curve import Curve, Loading
from castwell.load.recording import Array

CONCRETE_KN_M3, WATER_KN_M3 = 24.0, 9.81


class Directions(NamedTuple):
    """``up`` is net of the weight that the cell lifts. ``down`` is the cell's own load."""

    up: Curve
    down: Curve
    weight_kn: float


def directions(history: Loading, up_mm: Array, down_mm: Array, test: LoadTest, setting: PileInGround) -> Directions:
    weight = buoyant_weight(setting, test)
    up = history.curve(up_mm)
    if up.load_kn.max() <= weight:
        raise messages.UNDER_WEIGHT(weight_kn=weight)
    return Directions(Curve(np.maximum(up.load_kn - weight, 0), up.movement_mm), history.curve(down_mm), weight)


def buoyant_weight(setting: PileInGround, test: LoadTest) -> float:
    """Of the pile above the cell."""
    if test.weight_kn is not None:
        return test.weight_kn
    depth = setting.cell_m * (np.arange(200) + 0.5) / 200
    area = np.pi * setting.pile.profile(depth).radius_m ** 2
    return float(setting.cell_m * np.mean(area * (CONCRETE_KN_M3 - WATER_KN_M3 * (depth > test.water_table_m))))


def top_down(both: Directions, setting: PileInGround) -> Curve:
    """Add the two loads at equal movement, as far as both were measured; then add the shortening.

    Loaded at its head, the length L above the cell shortens by (Qdown L + Qup zc)/EA, where zc is the depth of the
    centroid of its shaft's resistance. In the test it shortened by Qup (L − zc)/EA, which the movement holds already.
    The resistance is taken to follow the SPT, or else to be even, over the length that is in soil and not sleeved.
    """
    rising = [Curve(each.load_kn, np.maximum.accumulate(np.maximum(each.movement_mm, 0))) for each in both[:2]]
    reach = min(each.movement_mm[-1] for each in rising)
    if reach <= 0:
        raise messages.NEVER_MOVED(what="one of the cell's plates")
    moved = np.unique(np.concatenate([each.movement_mm for each in rising]))
    moved = moved[(moved > 0) & (moved <= reach)]
    up, down = (np.array([each.load_at(movement) for movement in moved], dtype=float) for each in rising)
    centroid = _centroid_m(setting)
    upper, lower = setting.flexibility(0, centroid), setting.flexibility(centroid, setting.cell_m)
    return Curve(np.append(0, up + down), np.append(0, moved + down * (upper + lower) + up * (upper - lower)))


def carried_kn(both: Directions, failure_mm: float, diameter_m: float) -> tuple[float, int]:
    """What the two directions carried together, each before it failed; and how many of them did."""
    total, failed = 0.0, 0
    for side in (both.up, both.down):
        gave, far = plunge(side, diameter_m), side.load_at(failure_mm)
        total += min(far or np.inf, gave.held_kn if gave else side.load_kn.max())
        failed += bool(gave or far)
    return float(total), failed


def _centroid_m(setting: PileInGround) -> float:
    slices = setting.slices(400)
    grip = slices.perimeter_m * (1 - slices.sleeved) * (shaft_kpa(slices.blows) if setting.profile else 1)
    middles = (slices.edges_m[1:] + slices.edges_m[:-1]) / 2
    return float(np.average(middles[: slices.loaded], weights=grip[: slices.loaded] + 1e-9))
