"""From a pile's readings to its verdict."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from castwell.concrete.mix import Mix
from castwell.concrete.mix_file import read_mix
from castwell.core.display import say, showing
from castwell.core.errors import InputError
from castwell.core.names import capitalised
from castwell.core.pile import Pile, PileFile, read_pile_file
from castwell.core.result import Provenance, Unseen, Verdict, digest, digests
from castwell.thermal import limits, rules, snapshot
from castwell.thermal.cage import Cage
from castwell.thermal.config import Thermal
from castwell.thermal.findings import Findings, find
from castwell.thermal.io import Readings, read_source
from castwell.thermal.io.record import Course
from castwell.thermal.model.trained import PileModel, load_model
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.coverage import coverage
from castwell.thermal.processing.effective_radius import effective_radius
from castwell.thermal.processing.fit import Fit, fit_pile
from castwell.thermal.processing.history import TemperatureHistory, build_history
from castwell.thermal.result import Peak, ThermalResult

_MOST_DIGESTS = 20


@dataclass(frozen=True)
class Analysis:
    """A result, with the working that its report draws."""

    result: ThermalResult
    pile: Pile
    thermal: Thermal
    cage: Cage
    history: TemperatureHistory | None = None
    fit: Fit | None = None
    courses: tuple[Course, ...] = ()

    def profiles(self) -> tuple[float | None, Array]:
        """The time that stands for the record, and the temperatures then as (wire, depth)."""
        history, peak, practice = self.history, self.result.peak, self.result.effective_radius
        assert history is not None and peak is not None
        time = practice.time_h if practice else peak.time_h
        return time, history.hourly_c[..., 0 if time is None else np.abs(history.hours - time).argmin()]


def check(
    pile: PileFile | Path | str, *, until_h: float | None = None, model: PileModel | None = None
) -> ThermalResult:
    """The thermal verdict on a pile file, from the readings up to ``until_h`` after the pour."""
    return analyse(pile, until_h=until_h, model=model).result


def analyse(pile: PileFile | Path | str, *, until_h: float | None = None, model: PileModel | None = None) -> Analysis:
    """As `check`, with what a report needs."""
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    thermal, mix_path = file.section("thermal", Thermal), file.pile.concrete.mix
    try:
        with showing(file.pile.units):
            file.pile.require_round("thermal")
            readings = read_source(thermal, file.pile)
            mix = None if mix_path is None else read_mix(mix_path)
            inputs = _digests(thermal.files(), [file.path, thermal.sensors, mix_path])
            return analyse_readings(file.pile, thermal, readings, mix=mix, until_h=until_h, model=model, inputs=inputs)
    except InputError as error:
        if error.path is not None:
            raise
        raise InputError(str(error), file.path) from error


def _digests(readings: list[Path], others: list[Path | None]) -> dict[str, str]:
    """Many files of readings, or files that share a name, get one digest: that of their digests, in order."""
    described = digests(path for path in others if path is not None and path.is_file())
    if len(readings) <= _MOST_DIGESTS and len({path.name for path in readings}) == len(readings):
        return described | digests(readings)
    each = "".join(map(digest, readings))
    return described | {f"Readings ({len(readings)} files)": hashlib.sha256(each.encode()).hexdigest()}


def analyse_readings(
    pile: Pile,
    thermal: Thermal,
    readings: Readings,
    *,
    mix: Mix | None = None,
    until_h: float | None = None,
    model: PileModel | None = None,
    inputs: dict[str, str] | None = None,
) -> Analysis:
    """The analysis of readings that are already in memory."""
    model = model or load_model()
    common: dict[str, Any] = {"pile": pile.name, "provenance": Provenance(inputs=inputs or {}, model=model.identifier)}
    common |= thermal.conditions(pile)
    pile = thermal.pile_as_tested(pile)
    cage = thermal.cage(pile, readings.wires)
    history = build_history(readings, cage, pile.length_m, until_h)
    if history is None:
        reason = "No usable reading is left in the time asked for. Check the cast time, the logger and its wires."
        unseen = Unseen(top_m=0, bottom_m=pile.length_m, why="no usable reading")
        common |= {"reasons": (reason,), "unseen": (unseen,), "notes": readings.notes}
        result = ThermalResult(verdict="inconclusive", summary="Nothing could be read.", **common)
        return Analysis(result, pile, thermal, cage)

    span_h = None if np.isnan(history.span_h[1]) else history.span_h
    common |= {"record_h": span_h, "screened": history.screened, "age_h": span_h[1] if span_h else common["age_h"]}
    common |= {"notes": (*readings.notes, *_layout_note(pile, thermal, cage))}
    if history.snapshot:
        result = snapshot.judge(pile, thermal, cage, history, _peak(history, cage, None), common)
        return Analysis(result, pile, thermal, cage, history, None, readings.courses)

    seen = coverage(history, cage, pile.length_m)
    fit = fit_pile(pile, cage, history, mix)
    common["notes"] += tuple(rules.late_set(fit))
    practice = effective_radius(pile, cage, history, fit, thermal.effective_radius)
    unreadable = rules.outside_training(pile, cage, history, model.ranges) or rules.too_little(history, fit)
    found = Findings() if unreadable else find(model, pile, cage, history, seen)
    peak = _peak(history, cage, fit)
    held, unjudged = limits.hold(thermal.limits, pile, peak, practice, found.cage)
    look_again = rules.look_again_h(history, fit)

    distrust = unreadable or (rules.misfit(fit) + rules.odd_wire(cage, history, fit) if fit else [])
    distrust += rules.misplaced_legs(readings.courses)
    defects, suspects = ((), found.defects + found.suspects) if distrust else (found.defects, found.suspects)
    faults = [f"{capitalised(defect)}." for defect in defects] + limits.breaches(held)
    open_questions = distrust + rules.too_broken(seen, pile) + rules.below_the_toe(history, pile) + unjudged
    if fit and not distrust:
        open_questions += rules.wrong_heat(fit, mix) + rules.cool_stretches(pile, cage, history, fit, found)
        open_questions += rules.too_coarse(found, look_again)
    open_questions += [f"Possible {suspect}. Check this depth with another test." for suspect in suspects]
    verdict: Verdict = "anomaly" if faults else "inconclusive" if open_questions else "clear"
    result = ThermalResult(
        verdict=verdict,
        summary=_summary(verdict, len(defects), found, look_again),
        reasons=(*faults, *open_questions),
        defects=defects,
        suspects=suspects,
        unseen=seen.unseen,
        limits=held,
        smallest_loss=None if distrust else found.smallest_loss,
        look_again_h=look_again,
        peak=peak,
        mix=None if distrust or not fit else fit.estimate,
        shaft=None if distrust or not fit else fit.shaft,
        cage=None if distrust else found.cage,
        effective_radius=practice,
        **common,
    )
    return Analysis(result, pile, thermal, cage, history, fit, readings.courses)


def back_calculate_mix(pile: PileFile | Path | str) -> tuple[Mix, float]:
    """The mix that fits a logged pile, and the fit's misfit in kelvin. It needs a record that has passed its peak."""
    analysis = analyse(pile)
    result, path = analysis.result, pile.path if isinstance(pile, PileFile) else pile
    if analysis.fit is None or result.mix is None:
        raise InputError(f"no mix can be fitted to this pile. {result.reasons[-1]}", path)
    if result.look_again_h is not None:
        raise InputError(
            f"the record stops before the peak, too early to tell Qmax. Log to {result.look_again_h:g} h.", path
        )
    if not result.mix.cement_given:
        raise InputError('Qmax is per kilogram of cement: give [concrete] cement = "380 kg/m3", or the like.', path)
    mix = analysis.fit.cylinder.mix
    return replace(mix, delay_h=max(mix.delay_h, 0)), result.mix.misfit_k  # below zero, it is the pour's duration


def _peak(history: TemperatureHistory, cage: Cage, fit: Fit | None) -> Peak:
    """The core's estimate is the fit's, raised by as much as the hottest level is above the fitted one."""
    wire, depth, time = np.unravel_index(np.nanargmax(history.hourly_c), history.hourly_c.shape)
    measured, core = float(history.hourly_c[wire, depth, time]), None
    if fit is not None and not rules.misfit(fit):
        so_far = slice(int(history.span_h[1]) + 1)
        excess = np.nanmax(rules.level_means(history, cage)) - fit.wire_c[so_far].max()
        core = max(float(fit.core_c[so_far].max() + max(excess, 0)), measured)
    return Peak(measured_c=measured, depth_m=history.depth_m[depth], time_h=history.time_h(time), core_c=core)


def _layout_note(pile: Pile, thermal: Thermal, cage: Cage) -> list[str]:
    """A last wire that left no reading can't be told from one that was never fitted; an odd count hints at it."""
    count = int((~cage.central).sum())
    if thermal.wires is None and thermal.azimuths is None and count % 2:
        return [f"Azimuths assume that the {count} wires that were read are all there were. If not, give `wires`."]
    return []


def _summary(verdict: Verdict, defects: int, found: Findings, look_again_h: float | None) -> str:
    again = "" if look_again_h is None else f" The concrete is still warming: look again at {look_again_h:.0f} h."
    if verdict == "clear" and found.smallest_loss:
        at_cage, in_core = (
            f"{100 * loss:.0f} %" for loss in (found.smallest_loss.at_cage, found.smallest_loss.in_core)
        )
        return (
            f"No defect was found. In simulated piles like this one, a soil inclusion {say(1, 'length')} tall is "
            f"found nine times in ten if it takes {at_cage} of the section at the cage, or {in_core} in the "
            f"core.{again}"
        )
    if verdict == "anomaly":
        counted = f"{defects} defects were found." if defects > 1 else "A defect was found."
        return (counted if defects else "A limit of the specification is breached.") + again
    return "This test can neither clear the pile nor show a defect in it." + again
