"""From a pile file to the result of its load test."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from castwell.core.pile import Pile, PileFile, read_pile_file
from castwell.core.reasons import Message
from castwell.core.result import Provenance, checking, digests
from castwell.load import messages, summary
from castwell.load.config import LoadTest, offset_mm
from castwell.load.io.files import read_recording
from castwell.load.model.case import PileInGround
from castwell.load.model.fit import TransferFit
from castwell.load.model.trained import LoadModel, load_model
from castwell.load.processing import bidirectional, criteria, plausibility
from castwell.load.processing.curve import Curve, Loading, trace
from castwell.load.processing.estimates import Estimates, case_of, estimate
from castwell.load.processing.forces import Side, reduce
from castwell.load.processing.gauges import GaugeLevels, screen
from castwell.load.processing.ground import GroundSurvey, survey
from castwell.load.processing.stiffness import secant_method, tangent_method
from castwell.load.recording import LoadRecord, Movements
from castwell.load.result import Bidirectional, LoadResult, ModelPoint, Stiffness
from castwell.load.rules import Observed, judge

USUAL_MODULUS_MPA, MOST_CYCLES = 30e3, 500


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
    curve: Curve
    site: GroundSurvey
    levels: GaugeLevels | None
    fit: TransferFit | None

    @property
    def pile(self) -> Pile:
        """From the head as it was tested."""
        return self.setting.pile


def check(pile: PileFile | Path | str, *, model: LoadModel | None = None) -> LoadResult:
    """Judge a pile by its static load test.

    Parameters
    ----------
    pile
        A pile file with a ``[load]`` table, or its path.
    model
        A network of base resistance, in place of the shipped one.

    Returns
    -------
    The verdict with its reasons, the criteria of capacity, and what reached the base, in kN, mm and kPa.

    Raises
    ------
    InputError
        If a key or a file is refused.
    """
    return analyse(pile, model=model).result


def analyse(pile: PileFile | Path | str, *, model: LoadModel | None = None) -> LoadAnalysis:
    """As `check`, with the readings, the ground and the fitted model that a report draws."""
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    with checking(file.path, file.pile.units):
        return _analyse(file, model)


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


def _analyse(file: PileFile, model: LoadModel | None) -> LoadAnalysis:
    test = file.section("load", LoadTest)
    pile, model = test.pile_as_tested(file.pile), model or load_model(test.model)
    recording = read_recording(test, pile)
    moved, site = recording.movements, survey(recording.boreholes, test, pile)
    notes = [*recording.messages, *site.notes]
    history, setting = _history(moved, test), describe(test, pile, site)
    levels = screen(recording, test, pile.length_m, notes) if recording.strains else None
    stiffness, slope = _stiffness(setting, levels, notes)
    setting = replace(setting, stiffness_mn=stiffness.stiffness_mn, stiffness_known=stiffness.source != "assumed")

    down = curve = history.curve(moved.down_mm)
    sides, both = [Side(pile.length_m, down, test.water_kn if test.cell_m else 0.0)], None
    if moved.up_mm is not None:
        both = bidirectional.directions(history, moved.up_mm, moved.down_mm, test, setting)
        curve = bidirectional.top_down(both, setting)
        sides.append(Side(0.0, history.curve(moved.up_mm), -both.weight_kn))
    telltales = {name: history.curve(values) for name, values in moved.telltales.items()}
    gauges, measured = reduce(levels, setting, slope, sides, telltales, test, notes) if levels else (None, None)

    # Where the concrete softens, one stiffness stands for it: the secant at half of the largest strain.
    mean_strain = 5e2 * down.load_kn.max() / setting.stiffness_mn
    setting = replace(setting, stiffness_mn=setting.stiffness_mn + slope * mean_strain)
    case = case_of(setting, down, both and both.up, telltales["TOE"].movement_mm if "TOE" in telltales else None)
    estimates = estimate(case, model, notes) if case and test.installation == "bored" else Estimates()

    if both is None and moved.down_mm.max() < down.load_kn.max() * setting.flexibility(0, pile.diameter_m) / 4:
        raise messages.MOVEMENT_TINY(test.readings[0], moved_mm=moved.down_mm.max())
    flexibility, failure_mm = setting.flexibility(0, pile.length_m), 1e3 * test.failure_share * pile.diameter_m
    offset = offset_mm(test.davisson_offset, pile.diameter_m)
    found = criteria.assess(curve, flexibility, offset, failure_mm, test.fit_points)
    holds = history.holds(moved.down_mm, *([] if moved.up_mm is None else [moved.up_mm]))
    if both:
        gave, head = criteria.plunge(curve, pile.diameter_m), None
        carried, sides_failed = bidirectional.carried_kn(both, failure_mm, pile.diameter_m)
    else:
        gave, head, sides_failed = criteria.plunge(curve, pile.diameter_m, holds, history.cycle), moved.down_mm, 0
        carried = min(gave.held_kn if gave else curve.load_kn.max(), curve.load_at(failure_mm) or np.inf)
    found["plunge"] = criteria.as_criterion(gave)
    cell = both and _bidirectional(both, setting, carried, estimates.fit)
    disagreements, dial_excess = plausibility.screen_movements(moved)
    cycles = history.cycles(moved.down_mm)
    shown = Observed(curve, history, cycles, holds, found, gave, carried, head, dial_excess, sides_failed)
    limits, judged = judge(test, shown)
    slips, at_working = plausibility.screen_units(moved, history, setting, test), shown.settlement_at(test.working_kn)
    result = LoadResult(
        pile=pile.name,
        summary="",
        messages=tuple(dict.fromkeys([*judged, *slips, *disagreements, *notes])),
        limits=tuple(limits),
        test="bidirectional" if cell else "head_down",
        largest_load_kn=down.load_kn.max(),
        largest_settlement_mm=moved.down_mm.max(),
        working_load_kn=test.working_kn,
        working_settlement_mm=at_working[0] if at_working else None,
        criteria=found,
        curve=curve.points(),
        cycles=shown.cycles,
        holds=holds,
        stiffness=stiffness,
        gauges=gauges,
        bidirectional=cell,
        ground=site.ground,
        base=(*filter(None, [measured]), *estimates.bases),
        provenance=Provenance(
            inputs=digests([*filter(Path.is_file, [file.path]), *test.files()]), model=estimates.model
        ),
        **test.conditions(file.pile),
    )
    result = result.adding(*summary.cautions(result, test, pile), summary=summary.summary(result, test))
    return LoadAnalysis(result, test, setting, recording, curve, site, levels, estimates.fit)


def _history(moved: Movements, test: LoadTest) -> Loading:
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


def _stiffness(setting: PileInGround, levels: GaugeLevels | None, notes: list[Message]) -> tuple[Stiffness, float]:
    """The engineer's value outranks the gauges'. Also gives the secant's change for each microstrain."""
    tangent, secant = (method(levels, setting) if levels else None for method in (tangent_method, secant_method))
    used = Stiffness(stiffness_mn=setting.stiffness_mn, source="stated", tangent=tangent, secant=secant)
    if setting.stiffness_known:
        return used, 0.0
    for source, trial in (("secant", secant), ("tangent", tangent)):
        if trial and trial.stiffness_mn:
            return used.model_copy(update={"stiffness_mn": trial.stiffness_mn, "source": source}), trial.slope
    notes.append(messages.STIFFNESS_ASSUMED(stiffness_mn=setting.stiffness_mn, modulus_mpa=USUAL_MODULUS_MPA))
    return used.model_copy(update={"source": "assumed"}), 0.0


def _bidirectional(
    both: bidirectional.Directions, setting: PileInGround, shown_kn: float, fit: TransferFit | None
) -> Bidirectional:
    band = np.array(fit.top_down()).T.tolist() if fit else []
    return Bidirectional(
        cell_m=setting.cell_m,
        buoyant_weight_kn=both.weight_kn,
        up=both.up.points(),
        down=both.down.points(),
        shown_kn=shown_kn,
        fitted_top_down=tuple(
            ModelPoint(load_kn=load, settlement_mm=moved, interval_kn=(low, high)) for moved, low, load, high in band
        ),
    )
