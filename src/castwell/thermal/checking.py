"""From a pile's readings to its verdict."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from castwell.concrete.mix import Mix
from castwell.concrete.mix_file import read_mix
from castwell.core.names import capitalised
from castwell.core.pile import Pile, PileFile, read_pile_file
from castwell.core.pile.volume import volume_reasons
from castwell.core.reasons import Message
from castwell.core.result import Provenance, Unseen, checking, digest, digests
from castwell.thermal import limits, messages, rules, scope
from castwell.thermal.as_built.fitting import prepare
from castwell.thermal.cage import Cage
from castwell.thermal.config import Thermal
from castwell.thermal.findings import indications
from castwell.thermal.findings.weighing import Findings, find, without_fit
from castwell.thermal.io import Readings, read_source
from castwell.thermal.io.record import Course, wire_key
from castwell.thermal.logs.records import read_records
from castwell.thermal.model.trained import PileModel, load_model
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing import overrides, splices
from castwell.thermal.processing.coverage import Coverage, coverage
from castwell.thermal.processing.effective_radius import effective_radius
from castwell.thermal.processing.fit import Fit, fit_pile, roll_off_m
from castwell.thermal.processing.history import TemperatureHistory, build_history
from castwell.thermal.processing.known import Known
from castwell.thermal.result import Peak, ThermalResult

_MOST_DIGESTS = 20


@dataclass(frozen=True)
class Analysis:
    """A result, with the working that its report draws. ``pile`` runs from the head as it was tested.

    ``resimulated_c`` are the temperatures of the pile as built, in the shape of the history's hourly ones.
    """

    result: ThermalResult
    pile: Pile
    thermal: Thermal
    cage: Cage
    history: TemperatureHistory | None = None
    fit: Fit | None = None
    courses: tuple[Course, ...] = ()
    known: Known = field(default_factory=Known)
    resimulated_c: Array | None = None

    def profiles(self) -> tuple[float | None, Array]:
        """The time that stands for the record, and the temperatures then as (wire, depth)."""
        history, peak, effective = self.history, self.result.peak, self.result.effective_radius
        assert history is not None and peak is not None
        time = effective.time_h if effective else peak.time_h
        return time, history.hourly_c[..., 0 if time is None else np.abs(history.hours - time).argmin()]


def check(
    pile: PileFile | Path | str, *, until_h: float | None = None, model: PileModel | None = None
) -> ThermalResult:
    """The thermal verdict on one pile.

    Parameters
    ----------
    pile
        A pile file with a ``[thermal]`` table, or its path.
    until_h
        Use only the readings up to this many hours after the end of the pour.
    model
        One from `load_model`, in place of the model that ships with castwell.

    Returns
    -------
    The verdict with its reasons, the defects, and each limit's worst value. Its numbers are metric.

    Raises
    ------
    InputError
        If the pile file or its readings can't be read, or don't belong together.
    """
    return analyse(pile, until_h=until_h, model=model).result


def analyse(pile: PileFile | Path | str, *, until_h: float | None = None, model: PileModel | None = None) -> Analysis:
    """As `check`, with the temperatures and the fit that a report draws."""
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    thermal, mix_path = file.section("thermal", Thermal), file.pile.concrete.mix
    with checking(file.path, file.pile.units):
        readings = read_source(thermal, file.pile)
        mix = None if mix_path is None else read_mix(mix_path)
        inputs = _digests(thermal.files(), [file.path, *thermal.other_files(file.pile)])
        poured, known, said = read_records(thermal, file.pile)
        readings = replace(readings, messages=(*readings.messages, *said))
        return analyse_readings(
            poured, thermal, readings, mix=mix, known=known, until_h=until_h, model=model, inputs=inputs
        )


def _digests(readings: list[Path], others: list[Path]) -> dict[str, str]:
    """Many files of readings, or files that share a name, get one digest: that of their digests, in order."""
    described = digests(path for path in others if path.is_file())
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
    known: Known | None = None,
    until_h: float | None = None,
    model: PileModel | None = None,
    inputs: dict[str, str] | None = None,
) -> Analysis:
    """As `analyse`, for readings that are already in memory. ``inputs`` are the digests of the files behind them."""
    judge = partial(
        _analyse, pile, readings, mix, known or Known(), until_h, model or load_model(thermal.model), inputs or {}
    )
    analysis = judge(thermal)
    if (unaided := thermal.unaided()) is None:
        return analysis
    return replace(analysis, result=overrides.recorded(analysis.result, judge(unaided).result, thermal))


class _Case(NamedTuple):
    """A pile from its head as tested, its screened readings, and all else that is known of it."""

    pile: Pile
    thermal: Thermal
    cage: Cage
    history: TemperatureHistory
    mix: Mix | None
    known: Known
    model: PileModel
    courses: tuple[Course, ...]


@threadpool_limits.wrap(1, "blas")  # the fit's matrices are small, and on a busy computer more threads only wait
def _analyse(
    pile: Pile,
    readings: Readings,
    mix: Mix | None,
    known: Known,
    until_h: float | None,
    model: PileModel,
    inputs: dict[str, str],
    thermal: Thermal,
) -> Analysis:
    fields: dict[str, Any] = {"pile": pile.name, **thermal.conditions(pile)}
    said = [*readings.messages, *_unread_wires(thermal, readings)]
    readings, spliced = splices.joined(overrides.applied(readings, thermal), thermal)
    said += spliced + volume_reasons(pile)
    known = overrides.marked(known, thermal, readings)
    pile, lengthened = rules.to_the_deepest_sensor(thermal.pile_as_tested(pile), readings)
    cage = thermal.cage(pile, readings.wires)
    fields["cage_length_m"] = cage.length_m
    history, fit, found = build_history(readings, cage, pile.length_m, until_h), None, Findings()
    if history is None:
        said.append(messages.NOTHING_READ())
        fields["unseen"] = [Unseen(top_m=0, bottom_m=pile.length_m, why="no usable reading")]
    else:
        case = _Case(pile, thermal, cage, history, mix, known, model, readings.courses)
        said += lengthened + rules.wires_assumed(cage) + rules.below_the_toe(history, pile)
        said += rules.copied_wires(history) + rules.silenced(history)
        if not np.isnan(history.span_h[1]):
            fields |= {"record_h": history.span_h, "age_h": history.span_h[1]}
        fields["screened"] = history.screened
        if history.probe and (ill_timed := rules.ill_timed(history)):
            said += ill_timed
            fields |= _by_radius_alone(case)
        else:
            fit = fit_pile(pile, cage, history, mix)
            seen = coverage(history, cage, pile.length_m, model.calibration.knows("axis"))
            found, doubts = _search(case, seen, fit)
            fit = None if history.probe else fit  # a few readings give no curve, and no mix
            said += _reasons(case, seen, fit, found, doubts)
            fields |= _measures(case, seen, fit, found)
            if fit and not doubts:
                fields |= {"mix": fit.estimate, "shaft": fit.shaft}
    provenance = Provenance(inputs=inputs, model=model.identifier if "defects" in fields or history is None else None)
    result = ThermalResult(**fields, summary="", messages=tuple(said), provenance=provenance)
    result = result.adding(*scope.of_result(result, pile, cage, mix, history is not None and history.probe))
    if any(leg.suggested for leg in thermal.fibre):
        result = result.adding(messages.HEAD_UNSEEN())
    result = limits.held(overrides.dismissing(result, thermal.dismissals), pile, thermal, cage, history, fit)
    result = result.adding(summary=scope.summary(result, pile))
    return Analysis(result, pile, thermal, cage, history, fit, readings.courses, known, found.resimulated_c)


def _unread_wires(thermal: Thermal, readings: Readings) -> list[Message]:
    """Wires that were given a place, and that no file holds."""
    read = set(map(wire_key, readings.wires))
    unread = [label for label in thermal.positions_m or thermal.azimuths or () if wire_key(label) not in read]
    return [messages.WIRES_UNREAD(wires=unread)] if unread else []


def _search(case: _Case, seen: Coverage, fit: Fit | None) -> tuple[Findings, list[Message]]:
    """What is found in a pile, and any reasons not to trust its record. With those, a defect is only suspected."""
    pile, cage, history, model = case.pile, case.cage, case.history, case.model
    untrained = rules.outside_training(pile, cage, history, model)
    too_little = rules.unlikely_probe(history, fit) if history.probe else rules.too_little(history, fit)
    if too_little or fit is None or not seen.seen.any():
        return Findings(), untrained or too_little
    odd = rules.misplaced_legs(case.courses)
    if not history.probe:
        odd = rules.misfit(fit) + rules.odd_wire(cage, history, fit) + odd
    if not odd and (whole := prepare(pile, cage, history, fit, case.mix, case.known)):
        return find(None if untrained else model, whole, history, seen), untrained
    if untrained:
        return Findings(), untrained
    return without_fit(indications.read(model, pile, cage, history, seen)), odd or [messages.NO_FIT()]


def _reasons(case: _Case, seen: Coverage, fit: Fit | None, found: Findings, doubts: list[Message]) -> list[Message]:
    """All that is to be said of a record that was searched for defects."""
    said = [messages.DEFECT(defect=capitalised(defect), **defect.values) for defect in found.defects]
    said += doubts + rules.too_broken(seen, case.pile)
    if fit and not doubts:
        said += rules.wrong_heat(fit, case.mix)
    form = indications.form(case.cage, case.history)
    said += rules.too_coarse(found.smallest_loss, form, case.cage, _look_again_h(case.history, fit))
    said += [messages.SUSPECT(defect=suspect, **suspect.values) for suspect in found.suspects]
    return said + found.messages + rules.late_set(fit)


def _look_again_h(history: TemperatureHistory, fit: Fit | None) -> float | None:
    return None if history.probe else rules.look_again_h(history, fit)


def _measures(case: _Case, seen: Coverage, fit: Fit | None, found: Findings) -> dict[str, Any]:
    """The result's fields for a record that was searched for defects."""
    pile, cage, history, settings = case.pile, case.cage, case.history, case.thermal.effective_radius
    mudline = found.as_built.mudline_m if found.as_built else None
    unsearched = Unseen(top_m=0, bottom_m=pile.length_m, why="not searched for defects", in_part=True)
    return {
        "defects": found.defects,
        "suspects": found.suspects,
        "smallest_loss": found.smallest_loss,
        "cage": found.cage,
        "as_built": found.as_built,
        "effective_radius": effective_radius(pile, cage, found.history or history, fit, settings, mudline),
        "peak": _peak(history, cage, fit),
        "look_again_h": _look_again_h(history, fit),
        "unseen": seen.unseen if found.smallest_loss else [unsearched, *seen.unseen],
        "cage_length_m": seen.end_m if seen.end_m < pile.length_m else None,
        "snapshot": history.snapshot,
    }


def _by_radius_alone(case: _Case) -> dict[str, Any]:
    """The result's fields for a probe's readings that can't be searched, which get the effective radius and limits."""
    pile, cage, history, settings = case.pile, case.cage, case.history, case.thermal.effective_radius
    effective = effective_radius(pile, cage, history, None, settings)
    reach = min(roll_off_m(pile), pile.length_m / 2)
    ends = [
        Unseen(top_m=top, bottom_m=top + reach, why=f"cooled by the {name}, whose temperature was not given")
        for name, end, top in (("air", settings.head, 0), ("ground below", settings.toe, pile.length_m - reach))
        if effective and end.apply and end.beyond_c is None
    ]
    unseen = sorted([*coverage(history, cage, pile.length_m).unseen, *ends], key=lambda part: part.top_m)
    return {"snapshot": True, "unseen": unseen, "peak": _peak(history, cage, None), "effective_radius": effective}


def back_calculate_mix(pile: PileFile | Path | str) -> tuple[Mix, float]:
    """The mix that fits a logged pile, and the fit's misfit in kelvin. It needs a record that has passed its peak."""
    analysis = analyse(pile)
    result, path = analysis.result, pile.path if isinstance(pile, PileFile) else pile
    if analysis.fit is None or result.mix is None:
        raise messages.NO_MIX(path, why=result.reasons[0] if result.reasons else messages.NO_PEAK())
    if result.look_again_h is not None:
        raise messages.MIX_BEFORE_PEAK(path, again_h=result.look_again_h)
    if not result.mix.cement_given:
        raise messages.MIX_NEEDS_CEMENT(path)
    mix = analysis.fit.cylinder.mix
    return replace(mix, delay_h=max(mix.delay_h, 0)), result.mix.misfit_k  # below zero, it is the pour's duration


def _peak(history: TemperatureHistory, cage: Cage, fit: Fit | None) -> Peak:
    """The core's estimate is the fit's, raised by as much as the hottest level is above the fitted one.

    A wire that was read on the axis there needs no estimate.
    """
    wire, depth, time = np.unravel_index(np.nanargmax(history.hourly_c), history.hourly_c.shape)
    measured, core, interval = float(history.hourly_c[wire, depth, time]), None, None
    if fit is not None and not rules.misfit(fit):
        so_far, levels = slice(int(history.span_h[1]) + 1), history.level_means(cage)
        hottest, _ = np.unravel_index(np.nanargmax(levels), levels.shape)
        if cage.central[wire] and history.alive[wire, hottest]:
            core = measured
        else:
            excess = np.nanmax(levels) - fit.wire_c[so_far].max()
            core = max(float(fit.core_c[so_far].max() + max(excess, 0)), measured)
            interval = (max(core - fit.core_error_k, measured), core + fit.core_error_k)
    when = history.time_h(time)
    return Peak(measured_c=measured, depth_m=history.depth_m[depth], time_h=when, core_c=core, core_interval=interval)
