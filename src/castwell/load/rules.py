"""What decides a verdict: plain failure, and the specification's limits. Nothing extrapolated or estimated counts."""

from dataclasses import dataclass

import numpy as np

from castwell.core.limits import Limit, limit_reasons
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.processing.criteria import Plunge
from castwell.load.processing.curve import APPLIED, HELD, OVERSHOOT, Curve, Loading
from castwell.load.processing.schedule import ScheduleOutcome
from castwell.load.recording import Array
from castwell.load.result import Criterion, Cycle, Hold

LEAST_SAFETY = 2.0
"""With no proof load given, a pile that fails below this many times its working load has plainly failed."""
CREEP_HOLD_MIN = 10
"""A shorter hold can breach a limit on creep, but a dial is too coarse for it to meet one."""
AT_REST_MM_H, MOVING_MM = 0.25, 1.0
"""With no limit on creep, a hold may not end quickening above this usual rate, or this far in its last part."""

LONG_HOLD_MIN, UNSLOWED = 120, 0.8
"""Nor may so long a hold end above that rate, and at this share of its mean rate: its creep is not dying away."""


@dataclass(frozen=True)
class Observed:
    """What a test showed. A bidirectional one has no ``head_mm``, and its ``curve`` is constructed.

    Attributes
    ----------
    carried_kn
        The largest load that the head held, or what the two directions carried together.
    dial_excess
        The movement of the dial that read most over the one used, if the dials differ; else 1.
    sides_failed
        The share of a bidirectional test's lengths that failed.
    """

    curve: Curve
    history: Loading
    cycles: tuple[Cycle, ...]
    holds: tuple[Hold, ...]
    criteria: dict[str, Criterion]
    plunge: Plunge | None
    carried_kn: float
    head_mm: Array | None
    dial_excess: float = 1.0
    sides_failed: float = 0.0

    @property
    def far(self) -> Criterion:
        """The criterion of a movement that counts as failure."""
        return self.criteria.get("uplift") or self.criteria["ten_percent"]

    @property
    def failed_kn(self) -> float | None:
        """The load under which the pile gave way, or moved so far as to have failed."""
        return self.plunge.load_kn if self.plunge else self.far.load_kn if self.far.status == "measured" else None

    def settlement_at(self, load_kn: float | None) -> tuple[float, float] | None:
        """At the end of the stage that stands for a load; and at exactly that load, between the ends of two stages.

        Both include every hold and cycle until a greater load was applied.
        """
        largest = float(self.curve.load_kn.max())
        if load_kn is None or largest < APPLIED * load_kn:
            return None
        exact = self.curve.movement_at(min(load_kn, largest)) or 0.0
        if self.head_mm is None or (stage := self.history.stage_for(load_kn)) is None:
            return exact, exact
        below = max(step.load_kn for step in self.history.steps if step.first and step.load_kn < APPLIED * load_kn)
        start, held, end = (self.after(each) for each in (APPLIED * below, load_kn, stage.load_kn))
        exact = max(exact, held, float(np.interp(load_kn, [below, stage.load_kn], [start, end])))
        return max(end, exact) if stage.load_kn <= OVERSHOOT * load_kn else exact, exact

    def after(self, load_kn: float) -> float:
        """The most that the head moved before it was first given more than this load."""
        return 0.0 if self.head_mm is None else self.history.furthest(self.head_mm, load_kn / APPLIED)


def judge(test: LoadTest, measured: Observed, scheduled: ScheduleOutcome) -> tuple[list[Limit], list[Message]]:
    """Every limit that was given, and all that the verdict rests on."""
    given, top_kn, noun = test.limits, _judged_up_to(test, measured), test.words.noun
    resumed = measured.history.resumed()  # creep is judged at a hold's true end
    holds = [h for h in measured.holds if APPLIED * h.load_kn <= top_kn and (h.cycle, h.load_kn) not in resumed]
    said, loading = _failure(test, measured), []
    if given.proof_kn is not None:
        loading.append(_proof_load(given.proof_kn, measured))
        if not said and not loading[0].met:
            said.append(loading[0].lacking or _yielded(given.proof_kn, measured))
    held_under = None
    if given.hold_min is not None and given.proof_kn is not None:
        hold, held_under = _hold(given.hold_min, measured, min(given.proof_kn, top_kn), loading[0])
        loading.append(hold)
        if hold.lacking and loading[0].met:
            said.append(hold.lacking)
    working = _named(f"{noun} at working load", "max_{}", given.uplift_mm)
    proof = _named(f"{noun} at proof load", "max_{}_at_proof", given.proof_uplift_mm)
    residual = _named(f"residual {noun}", "max_residual_{}", given.residual_uplift_mm)
    limits = [
        *_settlement(working, test.working_kn, given.settlement_mm, measured),
        *_settlement(proof, given.proof_kn, given.proof_settlement_mm, measured, held_under),
        *_residual(residual, given.residual_mm, measured, top_kn),
        *_creep(test, holds, top_kn),
    ]
    said += limit_reasons(limits)
    said += scheduled.messages
    if not loading and not limits and not scheduled.limits:
        said.append(messages.NO_LIMITS())
    if measured.head_mm is not None:
        if not (measured.plunge or held_under or scheduled.check):
            said += _cut_short(measured.history, top_kn)
        if given.creep_mm_h is None and given.creep_mm is None:
            said += _still_moving(holds, measured.plunge)
    return [*loading, *limits, *scheduled.limits], [*said, *_quickenings(measured.holds), _scope(measured)]


def _named(name: str, key: str, uplift_mm: float | None) -> dict[str, str]:
    """A limit on movement has a key for settlement and another for uplift. It keeps the one that it was given by."""
    return {"name": name, "key": key.format("settlement" if uplift_mm is None else "uplift"), "kind": "movement"}


def _needed_kn(test: LoadTest) -> float | None:
    """The load below which failure is plain."""
    return test.limits.proof_kn or (test.working_kn and LEAST_SAFETY * test.working_kn)


def _judged_up_to(test: LoadTest, measured: Observed) -> float:
    """The last load, on the jack or in the cell, that the limits apply to. A test may go on to find the capacity."""
    largest = max(step.load_kn for step in measured.history.steps)
    if measured.head_mm is None:
        return largest
    if test.limits.proof_kn is not None:
        stage = measured.history.stage_for(test.limits.proof_kn)
        return stage.load_kn if stage else largest
    if test.working_kn is None or not measured.failed_kn:
        return largest
    most = min(LEAST_SAFETY * test.working_kn / APPLIED, measured.carried_kn)
    return max(step.load_kn for step in measured.history.steps if step.first and step.load_kn <= most)


def _failure(test: LoadTest, measured: Observed) -> list[Message]:
    """A plunge, or a movement that counts as failure. Above the load that was needed, either is a capacity."""
    needed, gave, far = _needed_kn(test), measured.plunge, measured.far
    far_kn = far.load_kn if far.status == "measured" else None
    if needed is None:
        limited = any(value is not None for _, value in test.limits)
        return [messages.FAILED_UNJUDGED(load_kn=measured.failed_kn)] if measured.failed_kn and limited else []
    if measured.carried_kn >= APPLIED * needed and not (gave and test.limits.proof_kn and gave.load_kn <= needed):
        return []
    if gave and gave.load_kn < needed * (OVERSHOOT if test.limits.proof_kn else APPLIED):
        return [messages.PLUNGE(moved_mm=gave.moved_mm, load_kn=gave.load_kn, needed_kn=needed, gave=test.words.gave)]
    if far_kn and far_kn < APPLIED * needed and (not gave or far_kn <= gave.held_kn):
        return [messages.FAILED(moved_mm=far.settlement_mm, load_kn=far_kn, needed_kn=needed)]
    if gave and test.limits.proof_kn:
        return [
            messages.FAILED_BETWEEN(held_kn=gave.held_kn, load_kn=gave.load_kn, needed_kn=needed, gave=test.words.gave)
        ]
    if measured.sides_failed == 1:
        moved = measured.curve.movement_mm.max()
        return [messages.PLUNGE(moved_mm=moved, load_kn=measured.carried_kn, needed_kn=needed, gave=test.words.gave)]
    if measured.sides_failed and not test.limits.proof_kn:
        return [messages.ONE_SIDE_FAILED(carried_kn=measured.carried_kn)]
    return []


def _proof_load(proof_kn: float, measured: Observed) -> Limit:
    """A test that stopped short is the pile's fault only if the pile had yielded."""
    carried, gave, far = measured.carried_kn, measured.plunge, measured.far
    yielded = measured.criteria["davisson"].load_kn or gave or far.status == "measured" or measured.sides_failed == 1
    passed_over = gave and gave.load_kn >= OVERSHOOT * proof_kn and carried >= gave.held_kn
    unknown = carried < APPLIED * proof_kn and (passed_over or not yielded)
    return Limit(
        name="proof load",
        key="proof_load",
        kind="force",
        bound="least",
        limit=proof_kn,
        tolerance=(1 - APPLIED) * proof_kn,
        value=carried,
        at_best=proof_kn if unknown else None,
        lacking=messages.PROOF_NOT_APPLIED(carried_kn=carried, proof_kn=proof_kn) if unknown else None,
    )


def _yielded(proof_kn: float, measured: Observed) -> Message:
    load_kn = measured.criteria["davisson"].load_kn or measured.carried_kn
    return messages.YIELDED(load_kn=load_kn, carried_kn=measured.carried_kn, proof_kn=proof_kn)


def _hold(least_min: float, measured: Observed, load_kn: float, proof: Limit) -> tuple[Limit, float | None]:
    """A short hold is the test's fault, not the pile's. Also gives the load under which the time was made up."""
    borne = measured.history.time_at(load_kn) if proof.met else []
    if proof.met and measured.head_mm is None:  # each cell must have held its own largest load
        peaks = [own.time_at(max(step.load_kn for step in own.steps)) for own in measured.history.by_cell()]
        borne = min(peaks, key=lambda times: max(minutes for _, minutes in times))
    longest = max((minutes for _, minutes in borne), default=0.0)
    under = next((step.load_kn for step, minutes in borne if minutes >= HELD * least_min), None)
    limit = Limit(
        name="hold at proof load",
        key="min_hold",
        kind="minutes",
        bound="least",
        limit=least_min,
        tolerance=(1 - HELD) * least_min,
        value=longest,
        at_best=None if under else least_min,
        lacking=None if under else messages.HOLD_TOO_SHORT(held_min=longest, least_min=least_min),
    )
    return limit, under


def _settlement(
    named: dict[str, str],
    load_kn: float | None,
    limit_mm: float | None,
    measured: Observed,
    held_under: float | None = None,
) -> list[Limit]:
    """A pile that passed the limit under a smaller load has breached it, though the load was never applied."""
    if limit_mm is None:
        return []
    known = named | {"limit": limit_mm}
    if (settled := measured.settlement_at(load_kn)) is None:
        furthest = max(measured.curve.movement_mm.max(), measured.after(np.inf))
        lacking = messages.LOAD_NOT_REACHED(load_kn=measured.curve.load_kn.max())
        return [Limit.model_validate(known | {"value": furthest if furthest > limit_mm else None, "lacking": lacking})]
    at_end, exact = settled
    at_worst = measured.dial_excess * max(at_end, measured.after(held_under or 0))
    return [Limit.model_validate(known | {"value": at_end, "at_best": exact, "at_worst": at_worst})]


def _residual(named: dict[str, str], limit_mm: float | None, measured: Observed, top_kn: float) -> list[Limit]:
    """After the last load that is judged. What remains of a greater load can only meet the limit."""
    if limit_mm is None:
        return []
    unloaded = [each for each in measured.cycles if each.peak_kn >= APPLIED * top_kn and each.residual_mm is not None]
    at_top = [each for each in unloaded if each.peak_kn <= OVERSHOOT * top_kn]
    left, lacking = None, messages.NOT_UNLOADED()
    if measured.head_mm is None:
        lacking = messages.HEAD_NOT_LOADED()
    elif at_top:
        left = max(each.residual_mm or 0 for each in at_top)
    elif unloaded:
        lacking = messages.UNLOADED_FROM_MORE(load_kn=unloaded[0].peak_kn)
        left = unloaded[0].residual_mm if (unloaded[0].residual_mm or 0) <= limit_mm else None
    found = {"lacking": lacking} if left is None else {"at_worst": left * measured.dial_excess}
    return [Limit.model_validate(named | {"limit": limit_mm, "value": left} | found)]


def _creep(test: LoadTest, holds: list[Hold], top_kn: float) -> list[Limit]:
    """The worst of the holds that are judged, among which the last load must be."""
    limits = []
    hourly, per_cycle = [hold.creep_mm_h for hold in holds], [hold.creep_per_log_cycle_mm for hold in holds]
    for name, key, kind, limit, rates in (
        ("creep rate", "max_creep", "creep", test.limits.creep_mm_h, hourly),
        ("creep per log cycle", "max_creep_per_log_cycle", "movement", test.limits.creep_mm, per_cycle),
    ):
        if limit is not None:
            read = [(rate, hold) for rate, hold in zip(rates, holds, strict=True) if rate is not None]
            long = any(h.load_kn >= APPLIED * top_kn and h.minutes >= HELD * CREEP_HOLD_MIN for _, h in read)
            lacking = None if long else messages.NO_TIMED_HOLD(load_kn=top_kn, least_min=CREEP_HOLD_MIN)
            worst = max((rate for rate, _ in read), default=None)
            limits.append(Limit(name=name, key=key, kind=kind, limit=limit, value=worst, lacking=lacking))
    return limits


def _cut_short(history: Loading, top_kn: float) -> list[Message]:
    """A record that stops under load, in a stage that is judged and is shorter than those before it."""
    last, earlier = history.steps[-1], [step for step in history.steps[1:-1] if step.first][-3:]
    if not last.loading or not earlier or APPLIED * last.load_kn > top_kn:
        return []
    timed = all(step.held_min for step in earlier)
    *usual, own = (step.held_min if timed else len(step.rows) for step in (*earlier, last))
    return [messages.CUT_SHORT(load_kn=last.load_kn)] if own < 0.9 * min(usual) else []


def _still_moving(holds: list[Hold], gave: Plunge | None) -> list[Message]:
    moving = [hold for hold in holds if _ends_moving(hold) and not (gave and hold.load_kn >= APPLIED * gave.load_kn)]
    return [messages.STILL_MOVING(creep_mm_h=hold.creep_mm_h, load_kn=hold.load_kn) for hold in moving[:1]]


def _ends_moving(hold: Hold) -> bool:
    quickening = (hold.peak_min or 0) > 0.75 * hold.minutes
    steady = hold.minutes >= HELD * LONG_HOLD_MIN and hold.creep_mm_h >= UNSLOWED * 60 * hold.moved_mm / hold.minutes
    return hold.last_mm > MOVING_MM or ((quickening or steady) and hold.creep_mm_h > AT_REST_MM_H)


def _quickenings(holds: tuple[Hold, ...]) -> list[Message]:
    return [
        messages.RATE_ROSE(load_kn=h.load_kn, peak_mm_h=h.peak_mm_h, after_min=h.peak_min, creep_mm_h=h.creep_mm_h)
        for h in holds
        if h.peak_mm_h
    ][:5]


def _scope(measured: Observed) -> Message:
    longest = max(step.stood_min if step.held_min else 0 for step in measured.history.steps)
    time = f"{longest / 60:.0f} h" if longest >= 120 else f"{longest:.0f} min"
    held = f", held for up to {time}" if longest >= 1 else ""
    return messages.SCOPE(load_kn=measured.carried_kn, held=held)
