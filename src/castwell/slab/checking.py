"""A planned pour against its limits."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from operator import attrgetter

import numpy as np

from castwell.core.display import System, current_system
from castwell.core.limits import limit_reasons
from castwell.core.reasons import Message
from castwell.core.result import Provenance, checking, digests
from castwell.slab import messages
from castwell.slab.config import LATEST_STRIPPING_D, LimitsDescription
from castwell.slab.departures import departures
from castwell.slab.forecast import CORE_ERROR_K, FACE_ERROR_K, NINETY, NINETY_NINE, Fitted, fit_pour
from castwell.slab.io.pour_file import PourPlan
from castwell.slab.io.readings import PourReadings, read_readings
from castwell.slab.messages import joined
from castwell.slab.monitoring import PourLog, check_record, judge
from castwell.slab.physics import crack_width
from castwell.slab.physics.arrays import Array
from castwell.slab.physics.crack_width import EARLY_D, MATURE_D
from castwell.slab.prediction.cracks import restrained, spacing_needed, widths
from castwell.slab.prediction.pour import Pour
from castwell.slab.prediction.simulation import PourSimulation, simulate
from castwell.slab.prediction.weather import LONGEST_H
from castwell.slab.remedies import BAR_STEP_M, smallest_changes
from castwell.slab.result import (
    CrackControl,
    FaceDifference,
    Forecast,
    LiftPeak,
    Name,
    PipeCooling,
    PourCheck,
    PourLimit,
    Series,
    verdict_of,
)
from castwell.slab.rules import Held, core_cooled_h, daily_stress, earliest_strip_day, hold, may_exceed

WATER_SHOCK_K = 25.0
"""The most that dam builders usually let concrete be warmer than its cooling water, as recalled."""


@dataclass(frozen=True)
class PourAnalysis:
    """A pour's ``result``, and what it was made from.

    Attributes
    ----------
    planned
        The plan's pour, with the times and the bars that the plan left open.
    pour, simulation
        The one that was judged. It is that one, fitted to any readings.
    limits
        The plan's, with the allowance that the readings have left.
    """

    plan: PourPlan
    planned: Pour
    pour: Pour
    limits: LimitsDescription
    simulation: PourSimulation
    log: PourLog | None
    result: PourCheck

    @property
    def readings(self) -> PourReadings | None:
        return self.log.readings if self.log else None

    @property
    def forecast(self) -> Forecast | None:
        """The result's, if the verdict rests on it."""
        found = self.result.forecast
        return found if found and found.used else None

    def shown_until_h(self, *, logged: bool = False) -> float:
        """How far a plot runs: past the end of control, or past the ``logged`` readings and the peak."""
        result = self.result
        peak_h, difference_h = (each.time_h or 0 for each in result.limits[:2])
        if logged and self.log:
            return 1.3 * max(self.log.until_h, peak_h) + 12
        return min(1.15 * max(result.control_ends_h or 28 * 24, peak_h, difference_h) + 48, result.analysed_until_h)


def check_pour(plan: PourPlan, *, units: System = "si", advise: bool = True) -> PourAnalysis:
    """Predict a pour, judge it and its readings, and say what would pass.

    Parameters
    ----------
    plan
        The pour, from `read_plan`.
    units
        Those of the sentences: ``si`` or ``us``. Numbers are always metric.
    advise
        Whether to search for the changes that would pass, and for a forecast's range of days to strip. These take
        most of the time.

    Returns
    -------
    The ``result`` with its verdict, and the simulation and readings that it was made from.
    """
    with checking(plan.path, units):
        return _check(plan, advise)


def _check(plan: PourPlan, advise: bool) -> PourAnalysis:
    if not plan.has_heat:
        raise plan.refusal(messages.NO_HEAT())
    given, limits = plan.given, plan.given.limits
    log, record, fitted = _logged(plan)
    pour = log.pour if log else plan.pour
    forecast = _forecast(fitted, limits) if fitted else None
    now_h = 0.0  # until when the pour that is judged follows readings
    if fitted and forecast and forecast.used:
        pour, now_h = fitted.pour, forecast.from_h
        limits = limits.model_copy(update={"rise_allowance": forecast.rise_allowance})

    left_open, stripped = pour, any((cover.off_h or np.inf) <= now_h for cover in pour.last_covers)
    strip_day = None if stripped else earliest_strip_day(pour, limits, now_h)
    pour = _timed(pour, strip_day)
    simulation, cracks = _with_bars(simulate(pour), limits)
    pour, held = simulation.pour, hold(simulation, limits)
    judged = [_judged(name, each, limits, forecast if now_h else None) for name, each in held.items()]
    said = [*limit_reasons(judged), *_hazards(simulation, limits)]
    if pour.has_untimed_covers and not said:
        said.append(messages.NEVER_STRIPPED(days=LATEST_STRIPPING_D))
    predicted = verdict_of(said)
    summary = (messages.FORECAST if now_h else messages.PREDICTED)[predicted]

    if fitted and forecast:
        if now_h:
            days = _strip_days(fitted, limits, strip_day) if advise and strip_day else None
            reaches_h = _reaches_h(simulation, limits, now_h)
            forecast = forecast.model_copy(update={"strip_day_interval": days, "reaches_h": reaches_h})
        said += _forecast_notes(forecast)
    changes = []
    if advise and predicted != "pass":
        changes = smallest_changes(plan, left_open, limits, log.until_h if log else None)
        if not changes:
            said.append(messages.NOTHING_NOW() if log else messages.NO_CHANGE())
    faces, cooling = _faces(simulation), _cooling(simulation)
    said += [] if stripped else _stripping_notes(left_open, strip_day)
    said += _notes(plan, simulation, faces, cracks, cooling)
    planned, measured = pour, None
    if log:
        if now_h:
            planned = _timed(replace(log.pour, bars=pour.bars), strip_day)
        foreseen = simulate(planned) if now_h else simulation
        left = departures(log, simulation.hourly, given.limits) if verdict_of(record) == "pass" else ()
        measured, seen = judge(log, record, foreseen, given.limits, left, refitted=now_h > 0)
        summary, said = f"{messages.MEASURED[measured.verdict]} {summary}", [*seen, *said]
    else:
        said.append(messages.PLAN_ONLY(until_h=simulation.time_h[-1]))

    cooled_h, offs = core_cooled_h(simulation, limits), [cover.off_h for cover in pour.covers]
    files = (plan.path, given.concrete.mix, given.weather.file, *(given.readings.files() if given.readings else ()))
    series = _series(simulation, limits)
    result = PourCheck(
        name=pour.name,
        summary=summary,
        messages=tuple(said),
        heat_mj_m3=planned.heat_mj_m3,
        limits=tuple(judged),
        stress_ratio=simulation.mean.stress_ratio.max(),
        elastic_stress_ratio=max(series.elastic_stress_ratio),
        hourly_stress_ratio=simulation.hourly.ratio_under_the_skin.max(),
        earliest_strip_day=strip_day,
        control_ends_h=None if cooled_h is None or None in offs else max([cooled_h, *filter(None, offs)]),
        analysed_until_h=simulation.time_h[-1],
        changes=tuple(changes),
        faces=faces,
        lifts=_lifts(simulation),
        cracks=cracks,
        cooling=cooling,
        measured=measured,
        forecast=forecast,
        series=series,
        provenance=Provenance(inputs=digests(filter(None, files))),
    )
    return PourAnalysis(plan, planned, pour, limits, simulation, log, result)


def _logged(plan: PourPlan) -> tuple[PourLog | None, list[Message], Fitted | None]:
    """The plan's readings, what is wrong with their record, and the pour that is fitted to them if nothing is."""
    given = plan.given
    if given.readings is None:
        return None, [], None
    readings = read_readings(given.readings, given.start, given.timezone, given.columns, plan.pour.name)
    planned = simulate(replace(plan.pour, logged_h=readings.until_h))
    log = PourLog(readings, planned.pour, given.readings.heights_m)
    record = check_record(log, planned)
    return log, record, fit_pour(log) if verdict_of(record) == "pass" else None


def _timed(pour: Pour, strip_day: int | None) -> Pour:
    """With covers that have no time coming off on this day, if there is one."""
    return pour.stripped_at(24.0 * strip_day) if pour.has_untimed_covers and strip_day is not None else pour


def _judged(name: Name, held: Held, limits: LimitsDescription, forecast: Forecast | None) -> PourLimit:
    found = {"limit": held.limit, "value": held.value, "at_worst": held.upper, "time_h": held.time_h}
    if name == "cracking":
        value, upper = np.minimum(limits.probability_at([held.value, held.upper]), 0.9999)
        found |= {"limit": limits.probability, "value": value, "at_worst": upper}
    if name == "peak_temperature" and forecast:
        found["at_best"] = forecast.peak_interval_c[0]
    return PourLimit.model_validate({"name": name, "source": "forecast" if forecast else "predicted"} | found)


def _with_bars(simulation: PourSimulation, limits: LimitsDescription) -> tuple[PourSimulation, CrackControl | None]:
    """The design against cracks. Bars with no spacing get the one that they need, or else the closest."""
    pour = simulation.pour
    if (bars := pour.bars) is None:
        return simulation, None
    worst, strains = restrained(simulation, bars, *limits.allowances), restrained(simulation, bars)
    needed_m = spacing_needed(pour, bars, worst, limits.crack_mm, BAR_STEP_M[current_system()])
    bars = replace(bars, spacing_m=bars.spacing_m or needed_m or bars.closest_m)
    found = widths(pour, bars, strains)
    return simulation if bars == pour.bars else simulate(replace(pour, bars=bars)), CrackControl(
        early_drop_k=strains.drop_k,
        seasonal_drop_k=strains.seasonal_k,
        restraint=strains.restraint,
        internal_strain=1e6 * strains.internal,
        early_strain=1e6 * strains.early,
        long_term_strain=1e6 * strains.late,
        early_capacity=1e6 * crack_width.strain_capacity(pour.solid, EARLY_D),
        long_term_capacity=1e6 * crack_width.strain_capacity(pour.solid, MATURE_D),
        crack_spacing_m=bars.crack_spacing_m(pour.member.thickness_m),
        early_width_mm=found.early_mm,
        long_term_width_mm=found.late_mm,
        least_mm2_m=found.least_mm2_m,
        provided_mm2_m=bars.area_mm2_m,
        needed_mm2_m=needed_m and replace(bars, spacing_m=needed_m).area_mm2_m,
        needed_spacing_m=needed_m,
    )


def _faces(simulation: PourSimulation) -> tuple[FaceDifference, ...]:
    time, judged = simulation.time_h, simulation.pour.judged_faces
    return tuple(
        FaceDifference(face=face, difference_k=each.max(), time_h=time[each.argmax()], judged=face in judged)
        for face, each in simulation.differences_k.items()
    )


def _lifts(simulation: PourSimulation) -> tuple[LiftPeak, ...]:
    pour, run = simulation.pour, simulation.hourly
    return tuple(
        LiftPeak(
            start_h=lift.start_h, height_m=height, peak_c=np.nanmax(core), peak_time_h=run.time_h[np.nanargmax(core)]
        )
        for lift, height, core in zip(pour.lifts, np.diff(pour.joints_m), map(run.lift_core_c, count()), strict=False)
    )


def _cooling(simulation: PourSimulation) -> PipeCooling | None:
    pour, run = simulation.pour, simulation.hourly
    if (pipes := pour.pipes) is None or pipes.off_h is None:
        return None
    core, outlet_c = run.lift_core_c(len(pour.lifts) - 1), float(np.nanmax(run.outlet_c, initial=pipes.inlet_c))
    after = core[run.time_h >= pour.lifts[-1].start_h + pipes.off_h]
    return PipeCooling(
        layers=pour.pipe_grid[0],
        off_h=pipes.off_h,
        outlet_c=outlet_c,
        power_kw=pipes.capacity_w_k * (outlet_c - pipes.inlet_c) / 1e3,
        rebound_k=(after - np.fmin.accumulate(after)).max(),
        fastest_fall_k_day=np.nanmax(core - np.interp(run.time_h + 24, run.time_h, core)),
    )


def _forecast(fitted: Fitted, limits: LimitsDescription) -> Forecast:
    core, difference = attrgetter("core_c"), attrgetter("difference_k")
    peak, peak_h = fitted.largest(core, CORE_ERROR_K)
    gap, gap_h = fitted.largest(difference, FACE_ERROR_K, fitted.until_h)

    def intervals(values: Array, deviation: Array) -> Array:
        return np.column_stack([values - NINETY * deviation, values + NINETY * deviation])

    by, allowance = fitted.unknowns, limits.rise_allowance
    if fitted.pour.pipes is None or peak_h < fitted.until_h:  # until the peak, dry pipes look like a hotter cement
        allowance = min(allowance, NINETY_NINE * peak.deviation / max(peak.value - fitted.pour.placing_c, 1))
    return Forecast(
        from_h=fitted.until_h,
        used=fitted.trusted,
        misfit_k=fitted.misfit_k,
        peak_c=peak.value,
        peak_interval_c=peak.interval,
        peak_time_h=peak_h,
        difference_k=gap.value,
        difference_interval_k=gap.interval,
        difference_time_h=gap_h,
        rise_allowance=allowance,
        heat_factor=np.exp(by.heat),
        tau_factor=np.exp(by.tau),
        top_cover_factor=np.exp(by.top_cover),
        other_covers_factor=np.exp(by.other_covers),
        time_h=fitted.solution.time_h,
        core_c=intervals(*fitted.band(core, CORE_ERROR_K)),
        difference_series_k=intervals(*fitted.band(difference, FACE_ERROR_K)),
    )


def _strip_days(fitted: Fitted, limits: LimitsDescription, strip_day: int) -> tuple[int, int]:
    """The 90 % interval of the day to strip."""
    ends = [earliest_strip_day(pour, limits, fitted.until_h) for pour in fitted.extremes(24.0 * strip_day)]
    days = [strip_day, *(day or LATEST_STRIPPING_D for day in ends)]
    return min(days), max(days)


def _reaches_h(simulation: PourSimulation, limits: LimitsDescription, now_h: float) -> dict[Name, float]:
    """The first time to come at which each limit may be reached."""
    time = simulation.time_h
    later = {name: time[above & (time > now_h)] for name, above in may_exceed(simulation, limits).items()}
    return {name: round(float(times[0]), 2) for name, times in later.items() if len(times)}


def _forecast_notes(forecast: Forecast) -> Iterator[Message]:
    if not forecast.used:
        yield messages.POOR_FIT(misfit_k=forecast.misfit_k)
        return
    for name, time_h in forecast.reaches_h.items():
        yield messages.WILL_REACH(name=messages.LIMIT_NAMES[name], time_h=time_h, left_h=time_h - forecast.from_h)
    yield messages.FORECAST_PEAK(
        peak_c=forecast.peak_c, time_h=forecast.peak_time_h, interval_c=forecast.peak_interval_c
    )
    if days := forecast.strip_day_interval:
        yield messages.FORECAST_STRIPPING(first=days[0], last=days[1])


def _hazards(simulation: PourSimulation, limits: LimitsDescription) -> Iterator[Message]:
    """What the weather does to young concrete, whatever the limits say."""
    if (frozen_h := simulation.hourly.freezes_h) is not None:
        yield messages.WILL_FREEZE(time_h=frozen_h)
    if (daily := daily_stress(simulation, limits)).usage > 1:
        yield messages.DAILY_STRESS(ratio=daily.value, time_h=daily.time_h)


def _stripping_notes(pour: Pour, strip_day: int | None) -> Iterator[Message]:
    if pour.covers:
        covers = joined(cover.name for cover in pour.last_covers)
        yield messages.STRIP_DAY(covers=covers, day=strip_day) if strip_day else messages.NO_STRIP_DAY(covers=covers)
        if strip_day is None and pour.has_untimed_covers:
            yield messages.LEFT_ON(covers=covers)


def _notes(
    plan: PourPlan,
    simulation: PourSimulation,
    faces: tuple[FaceDifference, ...],
    cracks: CrackControl | None,
    cooling: PipeCooling | None,
) -> Iterator[Message]:
    pour, limits = simulation.pour, plan.given.limits
    for each in faces:
        if not each.judged and each.difference_k > limits.difference_k:
            yield messages.OTHER_FACE(face=each.face.rstrip("s"), difference_k=each.difference_k)
    if cracks and pour.bars and plan.pour.bars:
        if plan.pour.bars.spacing_m is None:
            found = messages.BARS_FOUND(bars=messages.bars_in_words(pour.bars))
            yield found if cracks.needed_spacing_m else messages.NO_SPACING()
        elif cracks.needed_spacing_m and cracks.needed_spacing_m < plan.pour.bars.spacing_m:
            yield messages.BARS_NEEDED(spacing_m=cracks.needed_spacing_m)
        if "probability" in limits.model_fields_set:
            yield messages.WIDTH_NOT_CHANCE()
    if cooling and pour.pipes:
        yield messages.WATER(off_h=cooling.off_h, outlet_c=cooling.outlet_c, rebound_k=cooling.rebound_k)
        if (gap_k := simulation.hourly.core_c.max() - pour.pipes.inlet_c) > WATER_SHOCK_K:
            yield messages.WATER_SHOCK(gap_k=gap_k)
    yield from pour.weather.messages
    hourly = simulation.hourly
    later = np.where(hourly.time_h > hourly.first_week.time_h[-1], hourly.ratio_under_the_skin, 0)
    if hourly is not simulation.mean and not pour.bars and later.max() > 1:
        yield messages.SHALLOW_CRACKS(time_h=hourly.time_h[later.argmax()], ratio=later.max())
    if simulation.time_h[-1] >= LONGEST_H:
        yield messages.NOT_COOLED()


def _series(simulation: PourSimulation, limits: LimitsDescription) -> Series:
    mean, time = simulation.mean, simulation.time_h

    def largest(field: Array) -> Array:
        return np.interp(time, mean.time_h, field.max(axis=(1, 2)))

    ratio, weather, hourly = largest(mean.stress_ratio), mean.pour.weather, simulation.hourly
    return Series(
        time_h=time,
        air_c=simulation.joined(weather.mean(mean.time_h, mean.time_h).air_c, weather.hourly(hourly.time_h).air_c),
        core_c=simulation.core_c,
        surface_c=simulation.surface_c,
        outlet_c=simulation.joined(mean.outlet_c, hourly.outlet_c) if mean.pour.pipes else (),
        difference_k=simulation.difference_k,
        largest_stress_mpa=largest(mean.stress_ratio * mean.tensile_mpa),
        stress_ratio=ratio,
        elastic_stress_ratio=largest(mean.stress_mpa(creep=False) / mean.tensile_mpa),
        cracking_probability=limits.probability_at(ratio),
    )
