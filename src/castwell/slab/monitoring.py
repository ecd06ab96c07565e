"""A pour's measured temperatures against physics, its limits and its prediction."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.integrate import cumulative_trapezoid

from castwell.concrete.kinetics import ageing_rate
from castwell.core.limits import limit_reasons
from castwell.core.reasons import Message
from castwell.slab import messages
from castwell.slab.config import Limits
from castwell.slab.io.readings import Readings, Sensor
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.pour import Pour
from castwell.slab.prediction.simulation import TENDER_H, YOUNG_H, Simulation
from castwell.slab.result import Measured, PourLimit, verdict_of

LONGEST_GAP_H = 6.0
"""A quarter of the daily cycle: a longer gap can hide the coldest hour of the night."""
AGREES_K = 2.0
"""Two temperatures this close agree. Site thermocouples are good to about 1 K each."""
PAST_PEAK_K = 1.0
"""A core that has fallen by more than a sensor's error has passed its peak."""
LEAST_SHARE = 1 / 3
"""Of a predicted rise or difference. No field member came near so little, so a sensor that shows less is misplaced."""
TELLING_K = 6.0
"""A predicted rise or difference whose least share a sensor can tell from nothing."""
RETARDED_H = 12.0
"""How long an undeclared retarder may hold the heat back."""
UNEXPLAINED_K = 12.0
"""More than a forecast of the air, or a truck's temperature, is ever out by; less than any slip of °F for °C."""


def _at(sensor: Sensor, time_h: Array) -> Array:
    """NaN where the sensor wasn't logging."""
    after = np.searchsorted(sensor.time_h, time_h)
    padded = np.r_[-np.inf, sensor.time_h, np.inf]
    logging = (padded[after + 1] - padded[after] <= LONGEST_GAP_H) | (padded[after + 1] == time_h)
    return np.where(logging, np.interp(time_h, sensor.time_h, sensor.temperature_c), np.nan)


def _warmest(sensors: Sequence[Sensor], time_h: Array) -> Array:
    return np.fmax.reduce([_at(sensor, time_h) for sensor in sensors])


def _mean(values: Array) -> float:
    """Of those that are known. NaN if none is, which fails every comparison."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def measured_difference(readings: Readings, placed_h: float) -> tuple[Array, Array]:
    """Times, and the hottest core sensor less the coldest surface one. It counts once all of them are in concrete."""
    cores, surfaces = readings.of("core"), readings.of("surface")
    if not surfaces:
        return np.empty(0), np.empty(0)
    time = np.unique(np.concatenate([sensor.time_h for sensor in (*cores, *surfaces)]))
    difference = _warmest(cores, time) - np.fmin.reduce([_at(sensor, time) for sensor in surfaces])
    known = ~np.isnan(difference) & (time >= placed_h)
    return time[known], difference[known]


def judge(readings: Readings, simulation: Simulation, limits: Limits) -> tuple[Measured, list[Message]]:
    """The readings against the limits, and all that they give rise to.

    A peak is met only once it has passed, and a difference only once control may end. Until then each is untested,
    and the prediction answers for the time to come.
    """
    pour, cores = simulation.pour, readings.of("core")
    until_h = float(max(sensor.time_h[-1] for sensor in readings.sensors))
    last = max(cores, key=lambda sensor: (sensor.time_h[-1], sensor.temperature_c[-1]))
    now_c = float(_warmest(cores, last.time_h[-1:])[0])
    air_c = _last_day_c(readings.of("air"), until_h)
    above = None if air_c is None else now_c - air_c
    cooling = now_c < max(sensor.temperature_c.max() for sensor in cores) - PAST_PEAK_K

    record = [
        *readings.messages,
        *_gaps(readings, pour.duration_h, until_h),
        *_impossible(readings, simulation, air_c, until_h),
    ]
    flaw = next((message for message in record if message.weight == "doubt"), None)
    may_end = bool(cooling and not flaw and above is not None and above <= limits.difference_k)
    hottest = max((*cores, *readings.of("surface")), key=lambda sensor: sensor.temperature_c.max())
    difference = measured_difference(readings, pour.duration_h)
    unmeasured = not len(difference[0]) and until_h > pour.duration_h
    still_rising = None if cooling else messages.BEFORE_THE_PEAK()
    still_hot = messages.NO_SURFACE() if unmeasured else None if may_end else messages.UNDER_CONTROL()
    peak = _largest("peak_temperature", limits.peak_c, hottest.time_h, hottest.temperature_c, flaw or still_rising)
    gap = _largest("difference", limits.difference_k, *difference, still_hot if unmeasured else flaw or still_hot)

    said = [*_frost(readings, pour), *record]
    said += limit_reasons(each for each in (peak, gap) if each.status == "breached" or (each is gap and unmeasured))
    errors = {}
    for limit, time, predicted, allowance, start in (
        (peak, hottest.time_h, simulation.core_c, limits.rise_allowance, pour.placing_c),
        (gap, difference[0], simulation.difference_k, limits.difference_allowance, 0.0),
    ):
        if limit.value is not None:
            foreseen = float(np.interp(time, simulation.time_h, predicted).max())
            errors[limit.name] = foreseen - limit.value
            if limit.status != "breached" and limit.value > foreseen + max(allowance * (foreseen - start), AGREES_K):
                found, expected = limit.found(), limit.amount(foreseen)
                said.append(messages.ABOVE_PREDICTION(name=limit.title, found=found, expected=expected))

    stage = "after the peak" if cooling else "before the peak"
    said.append(
        messages.LOGGED_TO_THE_END(until_h=until_h) if may_end else messages.SO_FAR(until_h=until_h, stage=stage)
    )
    outcome = messages.CONTROL_MAY_END if may_end else messages.CONTROL_GOES_ON
    said.append(messages.NO_AIR() if above is None else outcome(time_h=until_h, above_k=above))
    measured = Measured(
        verdict=verdict_of(said),
        reasons=tuple(str(message) for message in said if message.weight in ("fault", "doubt")),
        limits=(peak, gap),
        until_h=until_h,
        peak_error_k=errors["peak_temperature"],
        difference_error_k=errors.get("difference"),
        core_above_air_k=above,
        control_may_end=may_end,
    )
    return measured, said


def _largest(name: str, limit: float, time_h: Array, values: Array, lacking: Message | None) -> PourLimit:
    found = {"value": None}
    if len(time_h):
        found = {"value": values.max(), "time_h": time_h[values.argmax()], "tested_until_h": time_h[-1]}
    return PourLimit.model_validate({"name": name, "source": "measured", "limit": limit, "lacking": lacking} | found)


def _last_day_c(sensors: list[Sensor], until_h: float) -> float | None:
    """The lowest mean over the last 24 hours, of the sensors that logged all of them."""
    means = [_at(sensor, until_h - np.arange(0.25, 24, 0.5)).mean() for sensor in sensors]
    return min((float(mean) for mean in means if not np.isnan(mean)), default=None)


def _gaps(readings: Readings, placed_h: float, until_h: float) -> Iterator[Message]:
    """Each sensor in the concrete that starts late, pauses or stops early, unless a spare agrees with it."""

    def longest(sensor: Sensor) -> tuple[float, float]:
        edges = np.r_[placed_h, sensor.time_h[sensor.time_h > placed_h], until_h]
        at = int(np.diff(edges).argmax())
        return edges[at], edges[at + 1]

    def stands_in(spare: Sensor, sensor: Sensor) -> bool:
        placed = sensor.time_h >= placed_h
        apart = np.abs(_at(spare, sensor.time_h) - sensor.temperature_c)[placed]
        compared = placed.any() and np.ptp(sensor.time_h[placed]) >= 24
        return bool(np.diff(longest(spare))[0] <= LONGEST_GAP_H and compared and apart.max() <= AGREES_K)

    for sensor in (*readings.of("core"), *readings.of("surface")):
        from_h, to_h = longest(sensor)
        if to_h - from_h > LONGEST_GAP_H:
            spare = next((other for other in readings.of(sensor.role) if stands_in(other, sensor)), None)
            gap = {"sensor": sensor.name, "from_h": from_h, "to_h": to_h}
            yield messages.SPARE(spare=spare.name, **gap) if spare else messages.GAP(**gap)


def _frost(readings: Readings, pour: Pour) -> Iterator[Message]:
    """Concrete below 0 °C, judged by the maturity that its own readings give it. Until placing ends, a sensor may
    hang in the air.
    """
    for sensor in (*readings.of("core"), *readings.of("surface")):
        placed = sensor.time_h >= pour.duration_h
        time, value = sensor.time_h[placed], sensor.temperature_c[placed]
        if (value < 0).any():
            rate, first = ageing_rate(value, pour.mix.activation_kj_mol), int((value < 0).argmax())
            age_h = (time[0] - pour.duration_h) * rate[0] + cumulative_trapezoid(rate, time, initial=0)[first]
            if age_h < YOUNG_H:
                wording = messages.FROZEN if age_h < TENDER_H else messages.LATE_FROST
                yield wording(sensor=sensor.name, time_h=time[first], lowest_c=value.min())


def _impossible(readings: Readings, simulation: Simulation, air_c: float | None, until_h: float) -> Iterator[Message]:
    """What this pour's concrete can't have read: a core is the warmest part, and a surface lies between it and the air.

    Means are taken while the cement is heating the core, from the end of placing to a day after the predicted peak.
    """
    pour, cores, airs = simulation.pour, readings.of("core"), readings.of("air")
    heating_h = min(until_h, simulation.time_h[simulation.core_c.argmax()] + 24)
    time = np.arange(pour.duration_h, heating_h, 0.25)
    if not len(time):
        return
    core, expected = _warmest(cores, time), np.interp(time, simulation.time_h, simulation.core_c)
    outside = pour.weather.hourly(time).air_c
    if _mean(expected - outside) > TELLING_K:
        for sensor in (*readings.of("surface"), *airs):
            if (warmer := _mean(_at(sensor, time) - core)) > AGREES_K:
                yield messages.WARMER_THAN_CORE(sensor=sensor.name, by_k=warmer)
        for sensor in readings.of("surface") if airs else ():
            if (colder := min(_mean(_at(air, time) - _at(sensor, time)) for air in airs)) > AGREES_K:
                yield messages.COLDER_THAN_AIR(sensor=sensor.name, by_k=colder)

    if len(known := np.flatnonzero(~np.isnan(core))):
        first = known[0]
        low, high = sorted((pour.placing_c, pour.placing_c + 2 * (expected[first] - pour.placing_c)))
        if not low - UNEXPLAINED_K < core[first] < high + UNEXPLAINED_K:
            yield messages.UNLIKE_PLACING(found_c=core[first], time_h=time[first], placing_c=pour.placing_c)
        due = simulation.core_c[simulation.time_h <= time[known[-1]] - RETARDED_H].max(initial=0) - pour.placing_c
        rise = np.nanmax(core) - min(pour.placing_c, core[first])
        if due > TELLING_K and rise < LEAST_SHARE * due:
            yield messages.NEVER_WARMS(found_k=rise, expected_k=due)

    logged, difference = measured_difference(readings, pour.duration_h)
    if len(logged):
        warmest_face = np.fmax.reduce(list(simulation.surface_c.values()))
        due = np.interp(logged - RETARDED_H, simulation.time_h, np.nan_to_num(simulation.core_c - warmest_face)).max()
        if due > TELLING_K and -AGREES_K < difference.max() < min(LEAST_SHARE * due, AGREES_K):
            yield messages.SAME_AS_CORE(found_k=max(difference.max(), 0), expected_k=due)
    planned_c = float(pour.weather.mean(np.array([until_h - 12])).air_c[0])
    if air_c is not None and abs(air_c - planned_c) > UNEXPLAINED_K:
        yield messages.OTHER_WEATHER(found_c=air_c, expected_c=planned_c)
