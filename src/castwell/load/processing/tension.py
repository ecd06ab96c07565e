"""Tension tests: whether a record is one, the lengthening of the steel, and the criteria of uplift."""

import numpy as np

from castwell.core.display import say
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import Direction, LoadTest
from castwell.load.model.case import PileInGround
from castwell.load.processing.bidirectional import buoyant_weight
from castwell.load.processing.criteria import EXTRAPOLATED, davisson
from castwell.load.processing.curve import Curve
from castwell.load.recording import DirectionClue
from castwell.load.result import Criterion, Tension


def direction_of(test: LoadTest, clue: DirectionClue | None, notes: list[Message]) -> Direction | None:
    """The engineer's word, or else the record's. None if the record could be either."""
    if test.limits.on_uplift():
        clue = DirectionClue("it has limits on uplift", True)
    if test.direction or clue is None:
        if test.direction == "compression" and clue and clue.certain:
            notes.append(messages.DIRECTION_DISPUTED(why="its columns are headed as tension or uplift"))
        return test.direction or "compression"
    notes.append((messages.TENSION_TAKEN if clue.certain else messages.WHICH_DIRECTION)(why=clue.why))
    return "tension" if clue.certain else None


def flexibility_mm_kn(test: LoadTest, setting: PileInGround) -> float:
    """Of the whole length: L / (Es As) for the steel of a cracked pile, or else the pile's own L / EA."""
    length = setting.pile.length_m
    if test.steel_area_m2 is None:
        return setting.flexibility(0, length)
    return length / (1e3 * test.steel_modulus_gpa * test.steel_area_m2)


def in_tension(
    criteria: dict[str, Criterion], curve: Curve, flexibility: float, test: LoadTest
) -> dict[str, Criterion]:
    """A shaft that slips gains nothing more, so no criterion is extrapolated, and failure is a small uplift."""
    why, found = "a shaft may slip without warning, so a tension test is not extrapolated", {}
    for name, each in criteria.items():
        if name == "ten_percent":
            line, wanted = davisson(curve, flexibility, test.failure_uplift_mm), say(test.failure_uplift_mm, "movement")
            how = "the load at" if line.load_kn else "the pile did not rise"
            found["uplift"] = line.model_copy(update={"why": f"{how} {wanted} beyond its elastic lengthening"})
        elif name in EXTRAPOLATED:
            found[name] = Criterion(points=each.points, lines=each.lines, why=why)
        else:
            found[name] = each
    return found


def describe_tension(test: LoadTest, setting: PileInGround, carried_kn: float) -> Tension:
    slices, weight = setting.slices(200), buoyant_weight(setting.pile, test)
    shaft_m2 = np.sum(slices.perimeter_m * (1 - slices.sleeved) * np.diff(slices.edges_m))
    return Tension(
        buoyant_weight_kn=weight,
        friction_kpa=max(carried_kn - weight, 0) / max(shaft_m2, 1e-3),
        lengthening_mm=carried_kn * flexibility_mm_kn(test, setting),
        steel_stress_mpa=test.steel_area_m2 and 1e-3 * carried_kn / test.steel_area_m2,
    )
