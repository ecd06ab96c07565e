"""A record against physics and against what is stated. A slip of a unit, or a bad dial, can flatter a pile."""

from dataclasses import replace

import numpy as np

from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.model.case import PileInGround
from castwell.load.processing.bidirectional import Directions
from castwell.load.processing.curve import Curve, Loading
from castwell.load.recording import UNDATED, Movements

STIFFEST_SOIL, STIFFEST_SHARE = 5.0, 0.25
"""A pile moves at least as much as this many diameters of it shorten, or this share of it if that is less.

On an elastic ground, five diameters is what a modulus of about 0.7 GPa gives, which is weak rock. A fifth of that is
allowed where the pile is said to be in rock, and half at a cell.
"""
MOST_STRAIN = {False: 0.002, True: 0.003}
"""About where concrete reaches its strength; and strong steel yields, which a pile of stated stiffness may be."""
STRONGEST_BAR_MPA = 1100.0
"""About the strength of a prestressing bar."""
MOST_OVER_PROOF, MOST_OVER_WORKING = 3.0, 6.0
"""A rig is seldom built for more. Kilonewtons that are read as kips give 4.4 times the load."""
SLOWEST_STAGE_H = 24.0
"""One hold may last for days, but not most of them. Seconds that are read as minutes make an hour 60."""
DIALS_DIFFER, DIALS_DISAGREE = (0.25, 0.5), (0.5, 2.0)
"""A share of the movement, and a size in mm. A head that tilts parts its dials by less than the first."""


def screen_units(
    moved: Movements, history: Loading, both: Directions | None, setting: PileInGround, test: LoadTest
) -> list[Message]:
    """What suggests that a column, or a key, is in another unit than it says."""
    pile, limits, largest = setting.pile, test.limits, float(history.load_kn.max())
    if both is None:
        found = _too_stiff(history.curve(moved.down_mm), setting, pile.length_m)
    else:
        above = replace(setting, cell_m=test.upper_cell_m or setting.cell_m)
        found = _too_stiff(both.down, setting, pile.length_m) or _too_stiff(both.up, above, 0.0)
    stress = 1e-3 * largest / pile.area_m2
    strength = test.strength_mpa or MOST_STRAIN[setting.stiffness_known] * setting.stiffness_mn / pile.area_m2
    if test.direction == "tension" and test.steel_area_m2:
        stress, strength = 1e-3 * largest / test.steel_area_m2, STRONGEST_BAR_MPA
    if test.reaction_kn and largest > test.reaction_kn:
        found.append(messages.OVER_REACTION(load_kn=largest, reaction_kn=test.reaction_kn))
    if stress > strength:
        found.append(messages.OVERSTRESSED(load_kn=largest, stress_mpa=stress, strength_mpa=strength))
    for name, stated, most in (
        ("proof", limits.proof_kn, MOST_OVER_PROOF),
        ("working", test.working_kn, MOST_OVER_WORKING),
    ):
        if stated and largest > most * stated:
            found.append(messages.FAR_BEYOND(load_kn=largest, times=largest / stated, name=name))
    hours = [step.held_min / 60 for step in history.steps[1:] if step.first]
    if len(hours) > 2 and np.median(hours) > SLOWEST_STAGE_H:
        found.append(messages.SLOW_STAGES(hours=np.median(hours)))
    if (limits.settlement_mm or 0) > (failure_mm := test.failure_mm(pile.diameter_m)):
        found.append(messages.LOOSE_LIMIT(limit_mm=limits.settlement_mm, failure_mm=failure_mm))
    return [messages.UNITS_CONFIRMED(what=each) for each in found] if test.units_confirmed else found


def lapsed_calibrations(test: LoadTest, moved: Movements) -> list[Message]:
    """By the date that is stated for the test, or else by the record's own."""
    dates = [] if moved.clock is None else moved.clock[moved.clock > UNDATED].astype("datetime64[D]").tolist()
    if (tested := test.tested or max(dates, default=None)) is None:
        return []
    return [
        messages.CALIBRATION_LAPSED(instrument=each.instrument, until=each.valid_until, tested=f"{tested:%Y-%m-%d}")
        for each in test.calibrations
        if each.valid_until and each.valid_until.toordinal() < tested.toordinal()
    ]


def screen_movements(moved: Movements) -> tuple[list[Message], float]:
    """Each instrument against the others; and the most that a dial moved over the movement used, if they differ."""
    found, furthest = [], float(moved.down_mm.max())
    for name, values in moved.telltales.items():
        loaded = max(furthest, 0 if moved.up_mm is None or name == "TOE" else moved.up_mm.max())
        if (most := np.nanmax(values)) > 1.1 * loaded + 0.5:
            found.append(messages.TELLTALE_OUTRUNS(name=name, moved_mm=most, loaded_mm=loaded))
    if moved.up_mm is not None:
        return found, 1.0
    if moved.down_mm.min() < -0.5 - 0.05 * furthest:
        found.append(messages.RECOVERED_TOO_MUCH(moved_mm=-moved.down_mm.min()))
    travel = {"the mean": furthest}
    for name, dial in moved.dials.items():
        read = np.flatnonzero(~np.isnan(dial[1:])) + 1
        if len(read) > 1 and (beside := np.ptp(moved.down_mm[read])) > 0.2 * furthest:
            travel[f"dial {name.upper()}"] = furthest * np.ptp(dial[read]) / beside
    low, high = min(travel, key=travel.__getitem__), max(travel, key=travel.__getitem__)
    for (share, size), wording in ((DIALS_DISAGREE, messages.DIALS_DISAGREE), (DIALS_DIFFER, messages.DIALS_DIFFER)):
        if travel[high] - travel[low] > max(share * furthest, size):
            return [*found, wording(low=low, high=high, low_mm=travel[low], high_mm=travel[high])], travel[
                high
            ] / furthest
    return found, 1.0


def _too_stiff(curve: Curve, setting: PileInGround, end_m: float) -> list[Message]:
    """At the largest load and at half of it, since a pile that has yielded hides a slip under the largest."""
    pile, start = setting.pile, setting.cell_m
    free_m = 0.0 if start else max((s.bottom_m for s in pile.segments if s.surround != "soil"), default=0.0)
    least_m = min(STIFFEST_SOIL * pile.diameter_m, STIFFEST_SHARE * (abs(end_m - start) - free_m))
    least_m *= (0.2 if setting.toe_soil == "rock" else 1) * (0.5 if start else 1)
    stiffness = float(setting.stiffness_at(np.array([start + free_m]))[0])
    for load in curve.load_kn.max() * np.array([1, 0.5]):
        moved = max(curve.movement_at(load) or 0, 0)
        if moved < load * (least_m / stiffness + 0.8 * setting.flexibility(0, free_m)):
            return [messages.TOO_STIFF(moved_mm=moved, load_kn=load, length_m=moved * stiffness / load)]
    return []
