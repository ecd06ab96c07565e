"""A planned pour against its limits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from castwell.core.display import System
from castwell.core.limits import limit_reasons
from castwell.core.reasons import Message
from castwell.core.result import Provenance, checking, digests
from castwell.slab import messages
from castwell.slab.config import LATEST_STRIPPING_D, Limits
from castwell.slab.io.pour_file import Plan
from castwell.slab.io.readings import Readings, read_readings
from castwell.slab.messages import joined
from castwell.slab.monitoring import judge
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.pour import Pour
from castwell.slab.prediction.simulation import Simulation, simulate
from castwell.slab.prediction.weather import LONGEST_H
from castwell.slab.remedies import smallest_changes
from castwell.slab.result import Name, PourCheck, PourLimit, Series, verdict_of
from castwell.slab.rules import Held, core_cooled_h, daily_stress, earliest_strip_day, hold


@dataclass(frozen=True)
class Analysis:
    """``pour`` is the plan's, with a time for the covers that had none."""

    plan: Plan
    pour: Pour
    simulation: Simulation
    readings: Readings | None
    result: PourCheck


def check_pour(plan: Plan, *, units: System = "si") -> Analysis:
    """Predict a pour, judge it and its readings, and say what would pass.

    Parameters
    ----------
    plan
        The pour, from `read_plan`.
    units
        Those of the sentences: ``si`` or ``us``. Numbers are always metric.

    Returns
    -------
    The ``result`` with its verdict, and the simulation and readings that it was made from.
    """
    with checking(plan.path, units):
        return _check(plan)


def _check(plan: Plan) -> Analysis:
    if not plan.has_heat:
        raise plan.refusal(messages.NO_HEAT())
    given, pour, limits = plan.given, plan.pour, plan.given.limits
    readings = (
        read_readings(given.readings, given.start, given.timezone, given.columns, pour.name) if given.readings else None
    )
    strip_day = earliest_strip_day(pour, limits)
    untimed = pour.has_untimed_covers
    if untimed and strip_day is not None:
        pour = pour.stripped_at(24.0 * strip_day)

    simulation = simulate(pour)
    held = hold(simulation, limits)
    judged = [_judged(name, each, limits) for name, each in held.items()]
    said = [*limit_reasons(judged), *_hazards(simulation, limits)]
    if untimed and strip_day is None and not said:
        said.append(messages.NEVER_STRIPPED(days=LATEST_STRIPPING_D))
    predicted = verdict_of(said)
    summary = messages.PREDICTED[predicted]
    said += _notes(plan, simulation, strip_day)
    measured = None
    if readings:
        measured, seen = judge(readings, simulation, limits)
        summary, said = f"{messages.MEASURED[measured.verdict]} {summary}", [*seen, *said]
    else:
        said.append(messages.PLAN_ONLY(until_h=simulation.time_h[-1]))

    cooled_h, offs = core_cooled_h(simulation, limits), [cover.off_h for cover in pour.covers]
    ends_h = None if cooled_h is None or None in offs else max([cooled_h, *filter(None, offs)])
    changes = smallest_changes(plan.pour, limits) if predicted != "pass" else []
    if predicted != "pass" and not changes:
        said.append(messages.NO_CHANGE())
    files = (plan.path, given.concrete.mix, given.weather.file, *(given.readings.files() if given.readings else ()))
    series = _series(simulation, limits)
    result = PourCheck(
        name=pour.name,
        summary=summary,
        messages=tuple(said),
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
        series=series,
        provenance=Provenance(inputs=digests(filter(None, files))),
    )
    return Analysis(plan, pour, simulation, readings, result)


def _judged(name: Name, held: Held, limits: Limits) -> PourLimit:
    value, upper, limit = held.value, held.upper, held.limit
    if name == "cracking":
        value, upper = np.minimum(limits.probability_at([value, upper]), 0.9999)
        limit = limits.probability
    return PourLimit.model_validate(
        {"name": name, "limit": limit, "value": value, "at_worst": upper, "time_h": held.time_h}
    )


def _hazards(simulation: Simulation, limits: Limits) -> Iterator[Message]:
    """What the weather does to young concrete, whatever the limits say."""
    if (frozen_h := simulation.hourly.freezes_h) is not None:
        yield messages.WILL_FREEZE(time_h=frozen_h)
    if (daily := daily_stress(simulation, limits)).usage > 1:
        yield messages.DAILY_STRESS(ratio=daily.value, time_h=daily.time_h)


def _notes(plan: Plan, simulation: Simulation, strip_day: int | None) -> Iterator[Message]:
    pour = plan.pour
    if pour.covers:
        covers = joined(cover.name for cover in pour.last_covers)
        if strip_day is not None:
            yield messages.STRIP_DAY(covers=covers, day=strip_day)
        else:
            yield messages.NO_STRIP_DAY(covers=covers)
            if pour.has_untimed_covers:
                yield messages.LEFT_ON(covers=covers)
    hourly = simulation.hourly
    later = np.where(hourly.time_h > hourly.first_week.time_h[-1], hourly.ratio_under_the_skin, 0)
    if hourly is not simulation.mean and later.max() > 1:
        yield messages.SHALLOW_CRACKS(time_h=hourly.time_h[later.argmax()], ratio=later.max())
    if simulation.time_h[-1] >= LONGEST_H:
        yield messages.NOT_COOLED()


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
