"""The specification's limits, held against what was measured. Nothing that was extrapolated or estimated counts."""

from dataclasses import dataclass, field
from operator import attrgetter

from castwell.core.display import KINDS, say, shown
from castwell.core.limits import Limit
from castwell.core.result import Verdict
from castwell.load.config import Limits, LoadTest
from castwell.load.curve import Curve, History
from castwell.load.recording import Array
from castwell.load.result import Criterion, Cycle, Hold

APPLIED = 0.99
"""A load counts as applied when the jack reads this share of it."""
CREEP_HOLD_MIN = 10
"""A shorter hold can breach a limit on creep, but a dial is too coarse for it to meet one."""
KIND_OF_UNIT = {KINDS[kind].held: kind for kind in ("force", "movement", "creep")}


@dataclass
class Judgement:
    """``breaches`` make an anomaly. ``gaps`` are limits that the test did not measure."""

    limits: list[Limit] = field(default_factory=list)
    breaches: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        return "anomaly" if self.breaches else "inconclusive" if self.gaps else "clear"

    def at_most(self, name: str, value: float | None, limit: float | None, unit: str, lacking: str) -> None:
        if limit is None:
            return
        if value is None:
            self.gaps.append(f"The {name} was not measured: {lacking}.")
            return
        self.limits.append(Limit(name=name, unit=unit, limit=limit, value=value, met=round(value, 4) <= limit))
        if not self.limits[-1].met:
            found, allowed = amounts(self.limits[-1])
            self.breaches.append(f"The {name} is {found}, over the limit of {allowed}.")


def amounts(limit: Limit) -> tuple[str, str]:
    """The value and its limit, with the decimals that it takes to show a breach, and not to round the limit."""
    if (kind := KIND_OF_UNIT.get(limit.unit)) is None:
        return f"{limit.value:.0f} {limit.unit}", f"{limit.limit:.0f} {limit.unit}"
    decimals = shown(kind).decimals + (shown(kind).unit == "mm" and round(limit.limit, 1) != limit.limit)
    for more in range(4):
        found, allowed = (say(each, kind, decimals + more) for each in (limit.value, limit.limit))
        if limit.met or found != allowed:
            break
    return found, allowed


@dataclass(frozen=True)
class Measured:
    """What a test showed. A bidirectional one has no ``head_mm``, and its ``curve`` is constructed.

    ``carried_kn`` is the largest load that the head held, or what the two directions carried together.
    """

    curve: Curve
    history: History
    cycles: tuple[Cycle, ...]
    holds: tuple[Hold, ...]
    carried_kn: float
    head_mm: Array | None

    def settlement_at(self, load_kn: float | None) -> float | None:
        """It includes every hold and cycle at that load, until a greater one was applied."""
        largest = float(self.curve.load_kn.max())
        if load_kn is None or largest < APPLIED * load_kn:
            return None
        held = 0.0 if self.head_mm is None else self.history.furthest(self.head_mm, load_kn / APPLIED)
        return max(held, self.curve.movement_at(min(load_kn, largest)) or 0.0)


def judge(test: LoadTest, measured: Measured, criteria: dict[str, Criterion]) -> Judgement:
    limits, found, head_down = test.limits, Judgement(), measured.head_mm is not None
    if not any(value is not None for _, value in limits):
        found.gaps.append("Nothing was judged, because no limits were given. Add them under [load.limits].")
        return found
    loads = [step.load_kn for step in measured.history.steps if step.first]
    proof = max(loads)  # on the jack, or in the cell: the last step that the limits on holds and creep apply to
    if limits.proof_kn is not None:
        _proof_load(found, limits.proof_kn, measured, criteria)
        if head_down:
            proof = min((load for load in loads if load >= APPLIED * limits.proof_kn), default=proof)
    if limits.hold_min is not None and not found.gaps and not found.breaches:
        _hold(found, limits.hold_min, measured.history, proof)
    _settlement(found, "working", test.working_kn, limits.settlement_mm, measured)
    _settlement(found, "proof", limits.proof_kn, limits.proof_settlement_mm, measured)
    if limits.residual_mm is not None:
        _residual(found, limits.residual_mm, measured, proof if limits.proof_kn else None)
    _creep(found, limits, measured.holds, proof)
    return found


def _settlement(found: Judgement, name: str, load_kn: float | None, limit_mm: float | None, measured: Measured) -> None:
    """A pile that passed the limit under a smaller load has breached it, though the load was never applied."""
    settled, furthest = measured.settlement_at(load_kn), float(measured.curve.movement_mm.max())
    largest = say(measured.curve.load_kn.max(), "force")
    if settled is None and limit_mm is not None and furthest > limit_mm:
        found.at_most(f"settlement short of the {name} load", furthest, limit_mm, "mm", "")
    else:
        found.at_most(f"settlement at {name} load", settled, limit_mm, "mm", f"the test's curve ends at {largest}")


def _residual(found: Judgement, limit_mm: float, measured: Measured, proof_kn: float | None) -> None:
    """After the proof load, or else the largest. What remains of a greater load can only meet the limit."""
    wanted = proof_kn or max(cycle.peak_kn for cycle in measured.cycles)
    unloaded = [each for each in measured.cycles if each.peak_kn >= APPLIED * wanted and each.residual_mm is not None]
    at_proof = [each for each in unloaded if each.peak_kn <= 1.05 * wanted]
    left, lacking = None, "the pile was not read after unloading"
    if measured.head_mm is None:
        lacking = "a bidirectional test does not load the head"
    elif at_proof:
        left = at_proof[-1].residual_mm
    elif unloaded:
        lacking = f"the pile was unloaded only from {say(unloaded[0].peak_kn, 'force')}, beyond its proof load"
        left = unloaded[0].residual_mm if (unloaded[0].residual_mm or 0) <= limit_mm else None
    found.at_most("residual settlement", left, limit_mm, "mm", lacking)


def _creep(found: Judgement, limits: Limits, holds: tuple[Hold, ...], proof: float) -> None:
    """The worst of the holds up to the proof load, which must itself be among them."""
    judged = [hold for hold in holds if APPLIED * hold.load_kn <= proof]
    top = [hold for hold in judged if hold.load_kn >= APPLIED * proof]
    lacking = f"the hold at {say(proof, 'force')} has too few timed readings, or lasted under {CREEP_HOLD_MIN} min"
    for name, limit, unit, of in (
        ("creep rate", limits.creep_mm_h, "mm/h", attrgetter("creep_mm_h")),
        ("creep per log cycle", limits.creep_mm, "mm", attrgetter("creep_per_log_cycle_mm")),
    ):
        worst = max((of(hold) for hold in judged if of(hold) is not None), default=None)
        long = any(of(hold) is not None and hold.minutes >= 0.98 * CREEP_HOLD_MIN for hold in top)
        found.at_most(name, worst if long or (worst or 0) > (limit or 0) else None, limit, unit, lacking)


def _proof_load(found: Judgement, proof_kn: float, measured: Measured, criteria: dict[str, Criterion]) -> None:
    """A test that stopped short is the pile's fault only if the pile had yielded."""
    failure, yielding, applied_kn = criteria["ten_percent"], criteria["davisson"], measured.carried_kn
    failed = failure.load_kn if failure.status == "measured" else None
    carried = min(applied_kn, failed or applied_kn)
    met, proof = carried >= APPLIED * proof_kn, say(proof_kn, "force")
    peak = float(measured.curve.load_kn.max())
    shed = measured.head_mm is not None and measured.curve.sustained()[1]
    if met or failed or shed or yielding.load_kn:
        found.limits.append(Limit(name="proof load", unit="kN", limit=proof_kn, value=carried, met=met))
    if met:
        return
    if shed:
        sunk = say(measured.curve.movement_mm[-1], "movement")
        found.breaches.append(
            f"The pile could not hold {say(peak, 'force')}: it sank to {sunk} as the load fell to "
            f"{say(measured.curve.load_kn[-1], 'force')}. The proof load is {proof}."
        )
    elif failed and failure.settlement_mm:
        sunk = say(failure.settlement_mm, "movement")
        found.breaches.append(
            f"The pile had settled {sunk} at {say(failed, 'force')}, below the proof load of {proof}."
        )
    elif yielding.load_kn:
        found.breaches.append(
            f"The pile passed Davisson's line at {say(yielding.load_kn, 'force')}, and the test ended at "
            f"{say(applied_kn, 'force')}, below the proof load of {proof}."
        )
    else:
        found.gaps.append(
            f"The test showed {say(applied_kn, 'force')} of the proof load of {proof}, and the pile had not failed."
        )


def _hold(found: Judgement, least_min: float, history: History, proof_kn: float) -> None:
    timed = [
        step.minutes[-1] for step in history.steps if step.minutes is not None and step.load_kn >= APPLIED * proof_kn
    ]
    if (longest := max(timed, default=0)) >= 0.98 * least_min:
        found.limits.append(Limit(name="hold at proof load", unit="min", limit=least_min, value=longest, met=True))
    else:
        found.gaps.append(
            f"The readings show the proof load held for {longest:.0f} of the {least_min:.0f} min required."
        )
