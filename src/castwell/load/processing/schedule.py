"""A test against its specified schedule, stage by stage: was it run as specified, and was each limit met?"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from castwell.core.descriptions import read_description
from castwell.core.display import say
from castwell.core.limits import Limit, is_set_aside, limit_reasons
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import Cell, LoadSchedule, LoadTest, SpecifiedStage, stage_kn
from castwell.load.processing.curve import APPLIED, HELD, Loading, Step
from castwell.load.recording import Array, Movements
from castwell.load.result import ScheduleCheck, StageCheck

NEAR_ZERO = 0.01
"""However small a stage is, its load may be out by this share of the largest, which is what a jack's gauge resolves."""
_MOST_NAMED = 5


class ScheduleOutcome(NamedTuple):
    check: ScheduleCheck | None = None
    limits: tuple[Limit, ...] = ()
    messages: tuple[Message, ...] = ()


def read_schedule(test: LoadTest) -> LoadSchedule | None:
    if test.schedule is None and not test.stages:
        return None
    found = read_description(test.schedule, LoadSchedule) if test.schedule else LoadSchedule.trusted(stages=test.stages)
    for number, stage in enumerate(found.stages, 1):
        if (stage.cell is None) != (test.upper_cell_m is None):
            raise messages.WHICH_CELL(test.schedule, None if test.schedule else "load.stage", number=number)
    return found


def specified_kn(schedule: LoadSchedule, test: LoadTest) -> Array:
    return np.array([stage_kn(stage.load, test.working_kn, test.verification_kn) for stage in schedule.stages])


def proof_kn(schedule: LoadSchedule | None, test: LoadTest) -> float | None:
    """The load that the pile must carry. A cell's stages are no loads on the head, so they don't give it."""
    if schedule and schedule.proof_load and not test.limits.proof_kn:
        return stage_kn(schedule.proof_load, test.working_kn, test.verification_kn)
    largest = float(specified_kn(schedule, test).max()) if schedule and not test.cell_m else None
    return test.limits.proof_kn or largest or test.verification_kn


def hold_against(
    schedule: LoadSchedule,
    test: LoadTest,
    moved: Movements,
    loading: Loading,
    failed_kn: Mapping[Cell | None, float],
    excess: float,
) -> ScheduleOutcome:
    """Match the test's stages to the specified ones, and judge each.

    Parameters
    ----------
    failed_kn
        The load under which the pile failed, if it did; by cell, if there are two. From that stage on, the schedule
        could not be kept.
    excess
        The movement of the dial that read most, over the one used.
    """
    wanted, steps = specified_kn(schedule, test), loading.steps[1:]
    places = _match(schedule, wanted, steps)
    checks, limits, highest = [], [], dict[Cell | None, float]()
    for number, (stage, load, place) in enumerate(zip(schedule.stages, wanted.tolist(), places, strict=True), 1):
        found: dict[str, Any] = {"status": "not applied"}
        if place is not None:
            found = _as_run(stage, steps[place], moved) | {"applied": place + 1}
        highest[stage.cell] = max(highest.get(stage.cell, 0), load)
        excused = highest[stage.cell] >= (1 - schedule.tolerance) * failed_kn.get(stage.cell, np.inf)
        if excused and found["status"] != "as specified":
            found["status"] = "pile had failed"
        found |= {"least_min": stage.hold_min, "most_mm_h": stage.rate_mm_h, "most_mm": stage.settlement_mm}
        checks.append(StageCheck(load=stage.load, cell=stage.cell, load_kn=load, **found))
        if stage.settlement_mm is not None:
            settled = worst = checks[-1].settlement_mm
            if place is not None and load == highest[stage.cell] and steps[place].load_kn < APPLIED * load:
                later = (step for step in steps[place:] if step.cell == stage.cell)
                heavier = next((step for step in later if step.load_kn >= APPLIED * load), None)
                worst = max(each[heavier.rows[-1]] for each in moved.plates) if heavier else None
            worst = None if worst is None else excess * worst
            limits.append(_limit(number, test.words.noun, stage.settlement_mm, settled, worst))
    said = _departures(schedule.name, checks, test.set_aside)
    as_specified = all(each.status in ("as specified", "pile had failed") for each in checks)
    if as_specified and not failed_kn:
        said.append(messages.AS_SPECIFIED(name=schedule.name, count=len(checks)))
    added = [say(step.load_kn, "force") for place, step in enumerate(steps) if place not in places]
    if added and not failed_kn:
        said.append(messages.STAGES_ADDED(name=schedule.name, loads=added))
    check = ScheduleCheck(name=schedule.name, as_specified=as_specified, stages=tuple(checks))
    return ScheduleOutcome(check, tuple(limits), (*limit_reasons(limits), *said))


def _match(schedule: LoadSchedule, wanted: Array, steps: list[Step]) -> list[int | None]:
    """The step that stands for each stage: the longest common sequence, then the longest holds and nearest loads."""
    load, held = np.array([(step.load_kn, step.held_min) for step in steps]).T
    rising = np.diff(wanted, prepend=0) >= 0
    allowed = np.maximum(schedule.tolerance * wanted, NEAR_ZERO * wanted.max() + 1e-9)
    off = np.abs(load - wanted[:, None]) / allowed[:, None]
    same_cell = np.array([[stage.cell == step.cell for step in steps] for stage in schedule.stages])
    fits = (off <= 1) & same_cell & (rising[:, None] == [step.loading for step in steps])
    worth = np.where(fits, 1 + (held / (held.max() + 1) - off / 10) / (2 * len(wanted)), -np.inf)
    best = np.zeros((len(wanted) + 1, len(steps) + 1))
    for row in range(len(wanted)):
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(best[row, 1:], best[row, :-1] + worth[row]))
    places: list[int | None] = []
    end = len(steps)
    for row in reversed(range(len(wanted))):
        if best[row + 1, end] > best[row, end]:
            end = int(np.argmax(best[row, :end] + worth[row, :end]))
            places.append(end)
        else:
            places.append(None)
    return places[::-1]


def _as_run(stage: SpecifiedStage, step: Step, moved: Movements) -> dict[str, Any]:
    rates = [abs(rate) for each in moved.plates if (rate := step.rate_mm_h(each, stage.over_min)) is not None]
    rate, minutes = max(rates, default=None), None if step.minutes is None else step.stood_min
    long_enough = stage.longest_min is not None and (minutes or 0) >= HELD * stage.longest_min
    if minutes is None and stage.hold_min:
        status = "not timed"
    elif (minutes or 0) < HELD * stage.hold_min:
        status = "too short"
    elif stage.rate_mm_h is None or long_enough:
        status = "as specified"
    elif rate is None:
        status = "not timed"
    else:
        status = "as specified" if round(rate, 4) <= stage.rate_mm_h else "not at rest"
    settled = max(each[step.rows[-1]] for each in moved.plates)
    return {
        "applied_kn": step.load_kn,
        "minutes": minutes,
        "rate_mm_h": rate,
        "settlement_mm": settled,
        "status": status,
    }


def _limit(number: int, noun: str, limit_mm: float, settled_mm: float | None, worst_mm: float | None) -> Limit:
    """A stage whose load was a little light meets its limit only if the next heavier one does."""
    return Limit(
        name=f"{noun} at stage {number}",
        key=f"stage.{number}.max_settlement",
        kind="movement",
        limit=limit_mm,
        value=settled_mm,
        at_worst=worst_mm,
        lacking=messages.STAGE_NOT_APPLIED() if worst_mm is None else None,
    )


def _departures(name: str, checks: list[StageCheck], set_aside: tuple[str, ...]) -> list[Message]:
    doubts = []
    listed: dict[str, list[str]] = {"accepted": [], "not applied": [], "pile had failed": []}
    for number, each in enumerate(checks, 1):
        stage = f"stage {number}"
        if each.status == "as specified":
            continue
        if each.status != "pile had failed" and is_set_aside(stage, set_aside):
            listed["accepted"].append(stage)
        elif each.status in listed:
            listed[each.status].append(f"{stage} ({say(each.load_kn, 'force')})")
        elif each.status == "too short":
            doubts.append(messages.STAGE_SHORT(number=number, held_min=each.minutes or 0, least_min=each.least_min))
        elif each.status == "not at rest":
            doubts.append(messages.STAGE_UNSETTLED(number=number, rate_mm_h=each.rate_mm_h, most_mm_h=each.most_mm_h))
        else:
            doubts.append(messages.STAGE_UNTIMED(number=number))
    wordings = messages.DEPARTURE_ACCEPTED, messages.STAGES_MISSED, messages.STAGES_EXCUSED
    said = [
        wording(name=name, stages=stages) for wording, stages in zip(wordings, listed.values(), strict=True) if stages
    ]
    more = [messages.STAGES_DEPART(count=len(doubts) - _MOST_NAMED)] if len(doubts) > _MOST_NAMED else []
    return [*said, *doubts[:_MOST_NAMED], *more]
