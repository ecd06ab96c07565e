"""From a pile file to the result of its load test."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from castwell.core.display import say
from castwell.core.errors import InputError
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
    """The result of a pile's load test."""
    return analyse(pile, model=model).result


def analyse(pile: PileFile | Path | str, *, model: LoadModel | None = None) -> LoadAnalysis:
    """As `check`, with all that a report needs."""
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    with checking(file.path, file.pile.units):
        return _analyse(file, model)


def describe(test: LoadTest, pile: Pile, site: GroundSurvey) -> PileInGround:
    """The pile in its ground, with the stiffness that was stated, or else a usual one."""
    for key, depth in (("cell_depth", test.cell_m), ("grouted", test.grouted_m), ("sleeved", test.sleeved_m)):
        if depth is not None and np.min(depth) >= pile.length_m:
            raise InputError(f"this is not above the toe, at {say(pile.length_m, 'length')}.", place=f"load.{key}")
    stated = test.stiffness_mn or (test.modulus_gpa and 1e3 * test.modulus_gpa * pile.area_m2)
    if stated and not 0.5 <= (modulus := 1e-3 * stated / pile.area_m2) <= 300:
        message = f"over the pile's area, this is a modulus of {modulus:.3g} GPa. Check the number and its unit."
        raise InputError(message, place="load.axial_stiffness")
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
        message = f"the head moved only {say(moved.down_mm.max(), 'movement', 3)}, less than the concrete must shorten."
        raise InputError(f"{message} Check the units of the load and the settlement.", test.readings[0])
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
    if moved.up_mm is not None and test.cell_m is None:
        raise InputError("these readings are of a bidirectional test, so give its cell_depth.", place="load")
    if moved.up_mm is None and test.cell_m is not None:
        raise InputError("a bidirectional test needs the columns cell_top and cell_bottom.", place="load.cell_depth")
    history = trace(moved)
    if (cycles := history.steps[-1].cycle) > MOST_CYCLES:
        message = f"the load rises and falls {cycles} times, and the limit is {MOST_CYCLES}. Check the rows' order."
        raise InputError(message, test.readings[0])
    if not (moved.down_mm[history.rows] > 0).any():
        raise InputError("the pile never moved under load. Check the column of its movement.", test.readings[0])
    load, down = history.curve(moved.down_mm)
    stuck = (np.diff(down) == 0) & (np.diff(load) > 0.05 * load.max()) & (down[1:] > 2)
    if moved.up_mm is None and stuck.any():
        at = int(stuck.argmax())
        raise InputError(
            f"the settlement stays at {say(down[at], 'movement')} from {say(load[at], 'force')} to "
            f"{say(load[at + 1], 'force')}. If the dial reached the end of its travel, delete the rows from there on.",
            test.readings[0],
        )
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
