"""From a pile file to the result of its load test."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from castwell.core.pile import Pile, PileFile, read_pile_file
from castwell.core.reasons import Message
from castwell.core.result import Provenance, checking, digests
from castwell.load import messages, summary
from castwell.load.config import Cell, Direction, LoadSchedule, LoadTest, offset_mm
from castwell.load.io.columns import TWO_CELLS
from castwell.load.io.files import read_recording
from castwell.load.model.case import PileInGround
from castwell.load.model.fit import TransferFit
from castwell.load.model.neighbours import SiteEvidence
from castwell.load.model.trained import LoadModel, load_model
from castwell.load.processing import bidirectional, criteria, plausibility, schedule, tension
from castwell.load.processing.bidirectional import Directions
from castwell.load.processing.curve import Curve, Loading, trace
from castwell.load.processing.estimates import Estimates, case_of, estimate
from castwell.load.processing.forces import Side, reduce
from castwell.load.processing.gauges import GaugeLevels, screen
from castwell.load.processing.ground import GroundSurvey, survey
from castwell.load.processing.stiffness import secant_method, tangent_method
from castwell.load.recording import LoadRecord, Movements
from castwell.load.result import BaseResistance, Bidirectional, Gauges, LoadResult, ModelPoint, Stiffness
from castwell.load.rules import Observed, judge

USUAL_MODULUS_MPA, MOST_CYCLES = 30e3, 500
_KINDS: dict[Direction | None, Any] = {"compression": "head_down", "tension": "tension", None: "axial"}


@dataclass(frozen=True)
class LoadAnalysis:
    """A result, and what its report draws.

    ``curve`` is the first loading, as ``result.curve`` has it: the numbers in each criterion's ``points``, and in the
    key ``fit_points``, are indices into it.
    """

    result: LoadResult
    test: LoadTest
    setting: PileInGround
    recording: LoadRecord
    history: Loading
    curve: Curve
    site: GroundSurvey
    levels: GaugeLevels | None
    fit: TransferFit | None

    @property
    def pile(self) -> Pile:
        """From the head as it was tested."""
        return self.setting.pile


def check(
    pile: PileFile | Path | str, *, model: LoadModel | None = None, site: SiteEvidence | None = None
) -> LoadResult:
    """Judge a pile by its static load test.

    Parameters
    ----------
    pile
        A pile file with a ``[load]`` table, or its path.
    model
        A network of base resistance, in place of the shipped one.
    site
        What the site's gauged piles showed, from `learn_site`. It improves the estimate of the base, and nothing else.

    Returns
    -------
    The verdict with its reasons, the criteria of capacity, and what reached the base, in kN, mm and kPa.

    Raises
    ------
    InputError
        If a key or a file is refused.
    """
    return analyse(pile, model=model, site=site).result


def analyse(
    pile: PileFile | Path | str, *, model: LoadModel | None = None, site: SiteEvidence | None = None
) -> LoadAnalysis:
    """As `check`, with the readings, the ground and the fitted model that a report draws."""
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    with checking(file.path, file.pile.units):
        test = file.section("load", LoadTest)
        recording, specified = read_recording(test, test.pile_as_tested(file.pile)), schedule.read_schedule(test)
        inputs = digests([*filter(Path.is_file, [file.path]), *test.files()])
        return analyse_record(file.pile, test, recording, specified, model, site, inputs)


def describe(test: LoadTest, pile: Pile, site: GroundSurvey) -> PileInGround:
    """The pile in its ground, with the stiffness that was stated, or else a usual one."""
    for key, depth in (("cell_depth", test.cell_m), ("grouted", test.grouted_m), ("sleeved", test.sleeved_m)):
        if depth is not None and np.min(depth) >= pile.length_m:
            raise messages.BELOW_TOE(None, f"load.{key}", what="this", toe_m=pile.length_m)
    stated = test.stiffness_mn or (test.modulus_gpa and 1e3 * test.modulus_gpa * pile.area_m2)
    if stated and not 0.5 <= (modulus := 1e-3 * stated / pile.area_m2) <= 300:
        raise messages.MODULUS_ODD(None, "load.axial_stiffness", gpa=modulus)
    return PileInGround(
        pile,
        stiffness_mn=stated or USUAL_MODULUS_MPA * pile.area_m2,
        stiffness_known=bool(stated),
        cell_m=test.cell_m or 0.0,
        toe_blows=site.ground.toe_n if site.ground else None,
        toe_soil=site.toe_soil,
        profile=site.profile,
        grouted_m=test.grouted_m,
        sleeved_m=test.sleeved_m,
    )


def analyse_record(
    whole: Pile,
    test: LoadTest,
    recording: LoadRecord,
    specified: LoadSchedule | None,
    model: LoadModel | None = None,
    site: SiteEvidence | None = None,
    inputs: dict[str, str] | None = None,
) -> LoadAnalysis:
    """As `analyse`, for readings that are already in memory. ``inputs`` are the digests of their files."""
    pile, model = test.pile_as_tested(whole), model or load_model(test.model)
    moved, notes = recording.movements, list(recording.messages)
    test = _as_meant(test, tension.direction_of(test, moved.tension, notes), schedule.proof_kn(specified, test))
    ground, history = survey(recording.boreholes, test, pile), _history(moved, test)
    notes += ground.notes
    both = bidirectional.directions(moved, history, test, pile, notes) if test.cell_m else None
    along = _along(recording, history, both, test, describe(test, pile, ground), notes)
    setting, down = along.setting, both.down if both else history.curve(moved.down_mm)
    if both is None and moved.down_mm.max() < down.load_kn.max() * setting.flexibility(0, pile.diameter_m) / 4:
        raise messages.MOVEMENT_TINY(test.readings[0], moved_mm=moved.down_mm.max())

    toe = history.curve(moved.telltales["TOE"]).movement_mm if "TOE" in moved.telltales and not moved.cells else None
    case, estimates = case_of(setting, down, None if moved.cells else both and both.up, toe), Estimates()
    if case and test.installation == "bored" and test.direction == "compression":
        estimates = estimate(case, model, None if along.base else site, notes, measured=along.base is not None)

    disagreements, dial_excess = plausibility.screen_movements(moved)
    shown, scheduled = _observe(moved, history, both, setting, test, dial_excess), schedule.ScheduleOutcome()
    failed_kn: dict[Cell | None, float] = {None: shown.failed_kn} if shown.failed_kn else {}
    if both:
        failed_kn = bidirectional.failed_kn(both, moved, test.failure_mm(pile.diameter_m), pile.diameter_m)
    if specified:
        scheduled = schedule.hold_against(specified, test, moved, history, failed_kn, dial_excess)
    if failed_kn:  # the readings bear the remark out, and the rules judge them
        notes = [each for each in notes if each.code != messages.REMARK_OF_FAILURE.code]
    limits, judged = judge(test, shown, scheduled)
    slips = plausibility.screen_units(moved, history, both, setting, test)
    slips += plausibility.lapsed_calibrations(test, moved)
    at_working, at_proof = (shown.settlement_at(load) for load in (test.working_kn, test.limits.proof_kn))
    result = LoadResult(
        pile=pile.name,
        summary="",
        messages=tuple(dict.fromkeys([*judged, *slips, *disagreements, *notes])),
        limits=tuple(limits),
        test="bidirectional" if both else _KINDS[test.direction],
        direction=test.direction,
        largest_load_kn=history.load_kn.max() if not moved.cells else max(step.load_kn for step in history.steps),
        largest_settlement_mm=moved.down_mm.max(),
        working_load_kn=test.working_kn,
        working_settlement_mm=at_working[0] if at_working else None,
        proof_load_kn=test.limits.proof_kn,
        proof_settlement_mm=at_proof[0] if at_proof else None,
        residual_settlement_mm=None if both else shown.cycles[-1].residual_mm,
        criteria=shown.criteria,
        curve=shown.curve.points(),
        cycles=shown.cycles,
        holds=shown.holds,
        stages=history.stages(moved),
        schedule=scheduled.check,
        tension=tension.describe_tension(test, setting, shown.carried_kn) if test.direction == "tension" else None,
        stiffness=along.stiffness,
        gauges=along.gauges,
        bidirectional=both and _bidirectional(both, test, shown.carried_kn, None if moved.cells else estimates.fit),
        ground=ground.ground,
        base=(*filter(None, [along.base]), *estimates.bases),
        provenance=Provenance(inputs=inputs or {}, model=estimates.model),
        **test.conditions(whole),
    )
    result = result.adding(*summary.cautions(result, test, pile), summary=summary.summary(result, test))
    return LoadAnalysis(result, test, setting, recording, history, shown.curve, ground, along.levels, estimates.fit)


def _as_meant(test: LoadTest, direction: Direction | None, proof_kn: float | None) -> LoadTest:
    """With the direction and the proof load that were found, and with any limits on uplift in their place."""
    limits = test.limits.model_copy(update=test.limits.on_uplift() | {"proof_kn": proof_kn})
    if proof_kn is None and (limits.hold_min, limits.proof_settlement_mm) != (None, None):
        raise messages.NO_PROOF_LOAD(None, "load.limits")
    return test.model_copy(update={"direction": direction, "limits": limits})


class _Along(NamedTuple):
    """What is known along the pile: its stiffness, and what any gauges gave."""

    setting: PileInGround
    stiffness: Stiffness
    levels: GaugeLevels | None = None
    gauges: Gauges | None = None
    base: BaseResistance | None = None


def _along(
    recording: LoadRecord,
    history: Loading,
    both: Directions | None,
    test: LoadTest,
    setting: PileInGround,
    notes: list[Message],
) -> _Along:
    moved = recording.movements
    levels = screen(recording, test, setting.pile.length_m, notes) if recording.strains else None
    stiffness, slope = _stiffness(setting, levels)
    if stiffness.source == "assumed" and (levels or test.direction != "tension" or not test.steel_area_m2):
        notes.append(messages.STIFFNESS_ASSUMED(stiffness_mn=setting.stiffness_mn, modulus_mpa=USUAL_MODULUS_MPA))
    setting = replace(setting, stiffness_mn=stiffness.stiffness_mn, stiffness_known=stiffness.source != "assumed")
    if levels is None:
        return _Along(setting, stiffness)
    if moved.cells:
        notes.append(messages.LOWER_STAGE_ONLY())
    telltales = {} if moved.cells else {name: history.curve(values) for name, values in moved.telltales.items()}
    gauges, base = reduce(levels, setting, slope, _sides(moved, history, both, test, setting), telltales, test, notes)
    # Where the concrete softens, one stiffness stands for it: the secant at half of the largest strain.
    mean_strain = 5e2 * history.load_kn.max() / setting.stiffness_mn
    return _Along(
        replace(setting, stiffness_mn=setting.stiffness_mn + slope * mean_strain), stiffness, levels, gauges, base
    )


def _sides(
    moved: Movements, history: Loading, both: Directions | None, test: LoadTest, setting: PileInGround
) -> list[Side]:
    """The pile below the load, and above a cell. Of two cells this is the lower, whose top plate is not read."""
    length = setting.pile.length_m
    if both is None or moved.up_mm is None:
        return [Side(length, history.curve(moved.down_mm), 0.0)]
    if moved.cells is None:
        up, weight = history.curve(moved.up_mm), both.weight_kn
    else:
        up = Curve(both.down.load_kn, np.full_like(both.down.load_kn, np.nan))
        alone = test.model_copy(update={"upper_cell_m": None, "weight_kn": None})
        weight = bidirectional.buoyant_weight(setting.pile, alone)
    return [Side(length, both.down, test.water_kn), Side(0.0, up, -weight)]


def _observe(
    moved: Movements,
    history: Loading,
    both: Directions | None,
    setting: PileInGround,
    test: LoadTest,
    dial_excess: float,
) -> Observed:
    """The curve at the head, measured or constructed; its criteria; and the load that the pile carried."""
    diameter, pulled = setting.pile.diameter_m, test.direction == "tension"
    if both is None:
        curve = history.curve(moved.down_mm)
    elif test.upper_cell_m:
        curve = bidirectional.two_level_top_down(both, setting, test.upper_cell_m)
    else:
        curve = bidirectional.top_down(both, setting)
    flexibility = tension.flexibility_mm_kn(test, setting) if pulled else setting.flexibility(0, setting.pile.length_m)
    failure_mm = test.failure_mm(diameter)
    found = criteria.assess(curve, flexibility, offset_mm(test.offset, diameter), failure_mm, test.fit_points)
    if pulled:
        found = tension.in_tension(found, curve, flexibility, test)
    holds = history.holds(*moved.plates)
    if both:
        gave, head = criteria.plunge(curve, diameter), None
        carried, sides_failed = bidirectional.carried_kn(both, failure_mm, diameter)
    else:
        gave, head, sides_failed = criteria.plunge(curve, diameter, holds, history.cycle), moved.down_mm, 0
        far_kn = found["uplift"].load_kn if pulled else curve.load_at(failure_mm)
        carried = min(gave.held_kn if gave else curve.load_kn.max(), far_kn or np.inf)
    found["plunge"] = criteria.as_criterion(gave)
    cycles = history.cycles(moved.down_mm)
    return Observed(curve, history, cycles, holds, found, gave, carried, head, dial_excess, sides_failed)


def _history(moved: Movements, test: LoadTest) -> Loading:
    if (moved.cells is None) != (test.upper_cell_m is None):
        refusal = messages.NO_UPPER_CELL if moved.cells else messages.NO_TWO_CELLS
        raise refusal(None, "load.upper_cell_depth", names=[column.key for column in TWO_CELLS])
    if (moved.up_mm is None) != (test.cell_m is None):
        raise (messages.NO_PLATES if test.cell_m else messages.NO_CELL_DEPTH)(None, "load.cell_depth")
    history = trace(moved)
    if (cycles := history.steps[-1].cycle) > MOST_CYCLES:
        raise messages.TOO_MANY(test.readings[0], count=cycles, what="cycles of loading", most=MOST_CYCLES)
    if not (moved.down_mm[history.rows] > 0).any():
        raise messages.NEVER_MOVED(test.readings[0], what="the pile")
    load, down = history.curve(moved.down_mm)
    stuck = (np.diff(down) == 0) & (np.diff(load) > 0.05 * load.max()) & (down[1:] > 2)
    if moved.up_mm is None and stuck.any():
        at = int(stuck.argmax())
        raise messages.STANDS_STILL(test.readings[0], moved_mm=down[at], loads_kn=load[at : at + 2])
    return history


def _stiffness(setting: PileInGround, levels: GaugeLevels | None) -> tuple[Stiffness, float]:
    """The engineer's value outranks the gauges'. Also gives the secant's change for each microstrain."""
    tangent, secant = (method(levels, setting) if levels else None for method in (tangent_method, secant_method))
    used = Stiffness(stiffness_mn=setting.stiffness_mn, source="stated", tangent=tangent, secant=secant)
    if setting.stiffness_known:
        return used, 0.0
    for source, trial in (("secant", secant), ("tangent", tangent)):
        if trial and trial.stiffness_mn:
            return used.model_copy(update={"stiffness_mn": trial.stiffness_mn, "source": source}), trial.slope
    return used.model_copy(update={"source": "assumed"}), 0.0


def _bidirectional(both: Directions, test: LoadTest, shown_kn: float, fit: TransferFit | None) -> Bidirectional:
    band = np.array(fit.top_down()).T.tolist() if fit else []
    return Bidirectional(
        cell_m=test.cell_m or 0,
        upper_cell_m=test.upper_cell_m,
        middle=both.middle.points() if both.middle else (),
        buoyant_weight_kn=both.weight_kn,
        up=both.up.points(),
        down=both.down.points(),
        shown_kn=shown_kn,
        fitted_top_down=tuple(
            ModelPoint(load_kn=load, settlement_mm=moved, interval_kn=(low, high)) for moved, low, load, high in band
        ),
    )
