"""A planned pour against its limits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from castwell.core.result import Provenance, digests
from castwell.slab.config import LATEST_STRIPPING_D
from castwell.slab.criteria import Held, Limits, Name, Verdict, daily_stress, hold, worst
from castwell.slab.monitoring import judge
from castwell.slab.physics.arrays import Array
from castwell.slab.planning import Plan
from castwell.slab.pour import Pour
from castwell.slab.readings import Readings, read_readings
from castwell.slab.remedies import smallest_changes
from castwell.slab.result import Judged, Measured, PourCheck, Series
from castwell.slab.simulation import Simulation, simulate
from castwell.slab.stripping import core_cooled_h, earliest_strip_day
from castwell.slab.weather import LONGEST_H
from castwell.slab.wording import LIMIT_NAMES, SI, Units, age, listed

_UNITS: dict[Name, str] = {
    "peak_temperature": "degC",
    "difference": "K",
    "cracking": "probability",
}
_SUMMARIES: dict[Verdict, str] = {
    "pass": "The pour as planned meets every limit, with the model's measured error allowed for.",
    "marginal": "The prediction meets the limits, but by less than the model's measured error.",
    "fail": "The pour as planned is predicted to break a limit.",
}
_MEASURED: dict[Verdict, str] = {
    "pass": "The readings meet the limits so far.",
    "marginal": "The readings break no limit, but leave doubt.",
    "fail": "The readings break a limit.",
}


@dataclass(frozen=True)
class Analysis:
    """``pour`` is the plan's, with a time for the covers that had none."""

    plan: Plan
    pour: Pour
    simulation: Simulation
    readings: Readings | None
    result: PourCheck


def check_pour(plan: Plan, *, units: Units = SI) -> Analysis:
    """Predict a pour, judge it and its readings, and say what would pass. ``units`` are those of the sentences."""
    if not plan.has_heat:
        raise plan.error('give the binder content, as in binder = "340 kg/m3", or its 28-day heat.', "concrete")
    given, pour, limits = plan.given, plan.pour, plan.given.limits
    readings = read_readings(given.readings, given.start, given.timezone) if given.readings else None
    strip_day = earliest_strip_day(pour, limits)
    untimed = pour.has_untimed_covers
    if untimed and strip_day is not None:
        pour = pour.stripped_at(24.0 * strip_day)

    simulation = simulate(pour)
    held = hold(simulation, limits)
    judged = [_judged(name, each, limits) for name, each in held.items()]
    predicted = worst(*(each.verdict for each in judged))
    reasons = [_reason(each, units) for each in judged if each.verdict != "pass"]
    summary = _SUMMARIES[predicted]
    for verdict, reason in _hazards(simulation, limits):
        reasons.append(reason)
        if worst(predicted, verdict) != predicted:
            predicted, summary = verdict, reason
    if untimed and strip_day is None and predicted == "pass":
        predicted, summary = "marginal", "The pour meets the limits only while it stays covered."
        reasons.append(f"No day within {LATEST_STRIPPING_D} days is safe for stripping.")
    measured = judge(readings, simulation, limits, units) if readings else None

    cooled_h, offs = core_cooled_h(simulation, limits), [cover.off_h for cover in pour.covers]
    ends_h = None if cooled_h is None or None in offs else max([cooled_h, *filter(None, offs)])
    changes = smallest_changes(plan.pour, limits, units) if predicted != "pass" else []
    files = (plan.path, given.concrete.mix, given.weather.file, given.readings.file if given.readings else None)
    series = _series(simulation, limits)
    notes = [
        *_notes(plan, simulation, strip_day),
        *_monitoring_notes(measured, units),
        *(readings.notes if readings else ()),
    ]
    if predicted != "pass" and not changes:
        notes.append(
            "No cooling, insulation or cut in binder that was tried passes. Consider fly ash or slag, a thinner lift "
            "or cooling pipes; where restraint governs, control the cracks with reinforcement or joints."
        )
    result = PourCheck(
        name=pour.name,
        verdict=worst(predicted, measured.verdict if measured else "pass"),
        summary=f"{_MEASURED[measured.verdict]} {summary}" if measured else summary,
        reasons=(*(measured.reasons if measured else ()), *reasons),
        heat_mj_m3=pour.heat_mj_m3,
        limits=tuple(judged),
        stress_ratio=held["cracking"].value,
        elastic_stress_ratio=max(series.elastic_stress_ratio),
        hourly_stress_ratio=simulation.hourly.ratio_under_the_skin.max(),
        earliest_strip_day=strip_day,
        control_ends_h=ends_h,
        analysed_until_h=simulation.time_h[-1],
        changes=tuple(changes),
        measured=measured,
        notes=tuple(notes),
        series=series,
        provenance=Provenance(inputs=digests(filter(None, files))),
    )
    return Analysis(plan, pour, simulation, readings, result)


def _judged(name: Name, held: Held, limits: Limits) -> Judged:
    value, upper, limit = held.value, held.upper, held.limit
    if name == "cracking":
        value, upper = np.minimum(limits.probability_at([value, upper]), 0.9999)
        limit = limits.probability
    return Judged(
        name=name,
        unit=_UNITS[name],
        limit=limit,
        value=value,
        with_allowance=upper,
        time_h=held.time_h,
        verdict=held.verdict,
    )


def _reason(judged: Judged, units: Units) -> str:
    value, upper, limit = (
        units.of_limit(judged.name, each or 0) for each in (judged.value, judged.with_allowance, judged.limit)
    )
    allowed_for = f", or {upper} with the model's error" if judged.verdict == "marginal" else ""
    reached = f"{value} at {age(judged.time_h)}{allowed_for}"
    return f"The {LIMIT_NAMES[judged.name]} is predicted to reach {reached}. The limit is {limit}."


def _hazards(simulation: Simulation, limits: Limits) -> Iterator[tuple[Verdict, str]]:
    """What the weather does to young concrete, whatever the limits say."""
    if (frozen_h := simulation.hourly.freezes_h) is not None:
        yield "fail", f"The concrete is predicted to freeze at {age(frozen_h)}, while it is young."
    if (daily := daily_stress(simulation, limits)).usage > 1:
        reached = f"{daily.value:.2f} times the strength at {age(daily.time_h)}"
        yield "marginal", f"Hour by hour, stress near the faces of the young concrete reaches {reached}."


def _notes(plan: Plan, simulation: Simulation, strip_day: int | None) -> Iterator[str]:
    pour = plan.pour
    if pour.covers:
        covers = listed([cover.name for cover in pour.last_covers])
        if strip_day is not None:
            yield f"The {covers} may come off on day {strip_day}, as far as temperature and cracking go."
        else:
            left = f" The prediction leaves the {covers} on." * pour.has_untimed_covers
            yield f"No day for taking off the {covers} lets this pour pass as it stands.{left}"
    hourly = simulation.hourly
    later = np.where(hourly.time_h > hourly.first_week.time_h[-1], hourly.ratio_under_the_skin, 0)
    if hourly is not simulation.mean and later.max() > 1:
        yield (
            f"At {age(hourly.time_h[later.argmax()])}, the daily cycle of the weather takes stress near the faces to "
            f"{later.max():.1f} times the strength. Shade or cover the faces against shallow cracks."
        )
    if simulation.time_h[-1] >= LONGEST_H:
        yield "The core has not cooled after three years, where the analysis ends."


def _monitoring_notes(measured: Measured | None, units: Units) -> Iterator[str]:
    if measured is None:
        return
    if measured.core_above_air_k is None:
        yield "Whether control may end can't be told without a day of readings from an air sensor."
    else:
        above = units(measured.core_above_air_k, "difference")
        outcome = (
            "has met the temperature rule for ending control" if measured.control_may_end else "must stay under control"
        )
        yield f"At {age(measured.until_h)} the core is {above} above the last day's mean air, and {outcome}."


def _series(simulation: Simulation, limits: Limits) -> Series:
    mean, time = simulation.mean, simulation.time_h

    def largest(field: Array) -> Array:
        return np.interp(time, mean.time_h, field.max(axis=(1, 2)))

    ratio = largest(mean.stress_ratio)
    surfaces = {face: [None if np.isnan(t) else t for t in values] for face, values in simulation.surface_c.items()}
    weather = mean.pour.weather
    values = {
        "time_h": time,
        "air_c": simulation.joined(
            weather.mean(mean.time_h, mean.time_h).air_c, weather.hourly(simulation.hourly.time_h).air_c
        ),
        "core_c": simulation.core_c,
        "difference_k": simulation.difference_k,
        "largest_stress_mpa": largest(mean.stress_ratio * mean.tensile_mpa),
        "stress_ratio": ratio,
        "elastic_stress_ratio": largest(mean.stress_mpa(creep=False) / mean.tensile_mpa),
        "cracking_probability": limits.probability_at(ratio),
    }
    return Series.model_validate({key: each.tolist() for key, each in values.items()} | {"surface_c": surfaces})
