"""A pour's measured temperatures against physics, its limits and its prediction."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid

from castwell.concrete.kinetics import ageing_rate
from castwell.core.limits import limit_reasons
from castwell.core.names import name_key
from castwell.core.reasons import Message
from castwell.slab import messages
from castwell.slab.config import LimitsDescription
from castwell.slab.io.readings import LoggedSensor, PourReadings
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.pour import Face, Pour
from castwell.slab.prediction.simulation import TENDER_H, YOUNG_H, PourSimulation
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
REBOUND_H = 72.0
"""How long after its pipes stop a core may warm again."""

_FACE_WORDS: dict[Face, str] = {"top": "top", "bottom": "bottom|soffit", "sides": "side|edge"}


def _at(sensor: LoggedSensor, time_h: Array) -> Array:
    """NaN where the sensor wasn't logging."""
    if not len(sensor.time_h):
        return np.full(len(time_h), np.nan)
    after = np.searchsorted(sensor.time_h, time_h)
    padded = np.r_[-np.inf, sensor.time_h, np.inf]
    logging = (padded[after + 1] - padded[after] <= LONGEST_GAP_H) | (padded[after + 1] == time_h)
    return np.where(logging, np.interp(time_h, sensor.time_h, sensor.temperature_c), np.nan)


def warmest(sensors: Sequence[LoggedSensor], time_h: Array, *, coldest: bool = False) -> Array:
    """The highest reading at each time, or the lowest. NaN where none of the sensors was logging."""
    return (np.fmin if coldest else np.fmax).reduce([np.full(len(time_h), np.nan), *(_at(s, time_h) for s in sensors)])


def _mean(values: Array) -> float:
    """Of those that are known. NaN if none is, which fails every comparison."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


class Place(NamedTuple):
    """A lift, counting from 0, and its face. The core has no face, and may have a height above the member's base."""

    lift: int
    face: Face | None = None
    height_m: float | None = None


class PlacedSensor(NamedTuple):
    """A sensor, its place, and whether the prediction has that place.

    It counts from when its lift is placed, since until then it may hang in the air; and on a top, until it is buried.
    """

    sensor: LoggedSensor
    place: Place
    modelled: bool
    from_h: float
    to_h: float

    @property
    def in_concrete(self) -> LoggedSensor:
        kept = (self.sensor.time_h >= self.from_h) & (self.sensor.time_h <= self.to_h)
        return self.sensor._replace(time_h=self.sensor.time_h[kept], temperature_c=self.sensor.temperature_c[kept])


def _lift_of(name: str, pour: Pour) -> int:
    """By the number in a sensor's name, as in "core 2" or "lift 2 top"."""
    number = re.search(r"(?i)\b(?:lift|l)\W*(\d+)", name) or re.search(r"(\d+)", name)
    return int(number[1]) - 1 if number and 1 <= int(number[1]) <= len(pour.lifts) else 0


def placed_sensors(readings: PourReadings, pour: Pour, heights_m: Mapping[str, float]) -> list[PlacedSensor]:
    """The sensors in the concrete. A name tells a sensor's face and its lift, unless its height is given."""
    heights, faces, found = {name_key(name): height for name, height in heights_m.items()}, pour.member.faces, []
    for sensor in (*readings.of("core"), *readings.of("surface")):
        height = heights.get(name_key(sensor.name))
        lift = _lift_of(sensor.name, pour) if height is None else int(pour.lift_at(height))
        named = [face for face, words in _FACE_WORDS.items() if re.search(words, sensor.name.lower())] or list(faces)
        face = named[0] if sensor.role == "surface" and len(named) == 1 else None
        modelled = sensor.role == "core" or (face in faces and "corner" not in sensor.name.lower())
        buried_h = pour.lifts[lift + 1].start_h if face == "top" and lift + 1 < len(pour.lifts) else np.inf
        place = Place(lift, face, None if face else height)
        found.append(PlacedSensor(sensor, place, modelled, pour.lifts[lift].start_h + pour.duration_h, buried_h))
    return found


@dataclass(frozen=True)
class PourLog:
    """A pour's readings, with each sensor in its place."""

    readings: PourReadings
    pour: Pour
    heights_m: Mapping[str, float]

    @cached_property
    def placed(self) -> list[PlacedSensor]:
        return placed_sensors(self.readings, self.pour, self.heights_m)

    @property
    def until_h(self) -> float:
        return self.readings.until_h

    @cached_property
    def air_c(self) -> float | None:
        """The lowest mean over the last 24 hours, of the sensors that logged all of them."""
        means = [_at(sensor, self.until_h - np.arange(0.25, 24, 0.5)).mean() for sensor in self.readings.of("air")]
        return min((float(mean) for mean in means if not np.isnan(mean)), default=None)

    @property
    def lifts(self) -> list[int]:
        """Those that are in place."""
        ends = [lift.start_h + self.pour.duration_h for lift in self.pour.lifts]
        return [number for number, end_h in enumerate(ends) if end_h < self.until_h]

    @property
    def faces_not_logged(self) -> list[Face]:
        """Those that are judged and have no sensor, where every sensor's name tells its face."""
        logged = {each.place.face for each in self.placed if each.sensor.role == "surface"}
        return [face for face in self.pour.judged_faces if face not in logged] if logged and None not in logged else []

    def of(self, role: str, lift: int) -> list[LoggedSensor]:
        return [each.in_concrete for each in self.placed if (each.sensor.role, each.place.lift) == (role, lift)]

    def difference(self, lift: int | None = None) -> tuple[Array, Array]:
        """Times, and the hottest core sensor less the coldest surface one of its lift: in one lift, or in each."""
        times, differences = [np.empty(0)], [np.empty(0)]
        for number in range(len(self.pour.lifts)) if lift is None else [lift]:
            cores, surfaces = self.of("core", number), self.of("surface", number)
            times.append(np.unique(np.concatenate([times[0], *(sensor.time_h for sensor in (*cores, *surfaces))])))
            differences.append(warmest(cores, times[-1]) - warmest(surfaces, times[-1], coldest=True))
        time, difference = np.concatenate(times), np.concatenate(differences)
        return time[~np.isnan(difference)], difference[~np.isnan(difference)]

    def is_cooling(self, lift: int) -> bool:
        """Whether the lift's core has fallen from its peak."""
        cores = [sensor for sensor in self.of("core", lift) if len(sensor.time_h)]
        peak_c = max((sensor.temperature_c.max() for sensor in cores), default=-np.inf)
        return bool(cores) and max(sensor.temperature_c[-1] for sensor in cores) < peak_c - PAST_PEAK_K


def check_record(log: PourLog, planned: PourSimulation) -> list[Message]:
    """What is missing from the readings, and what in them this pour can't have done."""

    def not_yet_placed(message: Message) -> bool:
        lift = log.pour.lifts[_lift_of(str(message.values.get("name")), log.pour)]
        return message.code == messages.DEAD_SENSOR.code and log.until_h <= lift.start_h + log.pour.duration_h

    said = [*(each for each in log.readings.messages if not not_yet_placed(each)), *_gaps(log)]
    names = {name_key(each.sensor.name) for each in log.placed}
    for name, height_m in log.heights_m.items():
        if name_key(name) not in names or height_m > log.pour.member.up_m:
            raise messages.NO_SUCH_HEIGHT(
                None, "readings.heights", name=name, names=[each.sensor.name for each in log.placed]
            )
    for lift in log.lifts:
        said += _impossible(log, planned, lift) if log.of("core", lift) else [messages.LIFT_NOT_LOGGED(lift=lift + 1)]
    planned_c = float(log.pour.weather.mean(np.array([log.until_h - 12])).air_c[0])
    if log.air_c is not None and abs(log.air_c - planned_c) > UNEXPLAINED_K:
        said.append(messages.OTHER_WEATHER(found_c=log.air_c, expected_c=planned_c))
    return said


def judge(
    log: PourLog,
    record: list[Message],
    planned: PourSimulation,
    limits: LimitsDescription,
    departures: Iterable[Message] = (),
    *,
    refitted: bool = False,
) -> tuple[Measured, list[Message]]:
    """The readings against the limits and the plan's prediction, and all that they give rise to, with the ``record``
    and the ``departures``.

    A peak is met only once it has passed, and a difference only once control may end. Until then each is untested,
    and the prediction answers for the time to come. Readings above the prediction raise a doubt, unless it was
    ``refitted`` to them.
    """
    pour, until_h = planned.pour, log.until_h
    last = max(log.readings.of("core"), key=lambda sensor: sensor.time_h[-1])
    above = None if log.air_c is None else float(warmest(log.readings.of("core"), last.time_h[-1:])[0]) - log.air_c
    rebounding = pour.pipes is not None and until_h < pour.lifts[-1].start_h + (pour.pipes.off_h or 0) + REBOUND_H
    cooling = all(map(log.is_cooling, range(len(pour.lifts)))) and not rebounding
    flaw = next((message for message in record if message.weight == "doubt"), None)
    may_end = bool(cooling and not flaw and above is not None and above <= limits.difference_k)

    hottest = max((each.sensor for each in log.placed), key=lambda sensor: sensor.temperature_c.max())
    difference = log.difference()
    due = [
        lift
        for lift in log.lifts
        if until_h > pour.lifts[lift].start_h + pour.duration_h + (LONGEST_GAP_H if lift else 0)
    ]
    unmeasured = any(not len(log.difference(lift)[0]) for lift in due)
    still_rising = None if cooling else messages.BEFORE_THE_PEAK()
    still_hot = messages.NO_SURFACE() if unmeasured else None if may_end else messages.UNDER_CONTROL()
    peak = _largest("peak_temperature", limits.peak_c, hottest.time_h, hottest.temperature_c, flaw or still_rising)
    gap = _largest("difference", limits.difference_k, *difference, still_hot if unmeasured else flaw or still_hot)

    said = [*_frost(log), *record, *departures]
    said += limit_reasons(each for each in (peak, gap) if each.status == "breached" or (each is gap and unmeasured))
    errors = {}
    for limit, time, predicted, allowance, start in (
        (peak, hottest.time_h, planned.core_c, limits.rise_allowance, pour.placing_c),
        (gap, difference[0], planned.difference_k, limits.difference_allowance, 0.0),
    ):
        if limit.value is not None:
            foreseen = float(np.interp(time, planned.time_h, predicted).max())
            errors[limit.name] = foreseen - limit.value
            placed = (limit.time_h or 0) >= pour.duration_h or limit.value > pour.placing_c + 2 * UNEXPLAINED_K
            above_it = limit.value > foreseen + max(allowance * (foreseen - start), AGREES_K)
            if limit.status != "breached" and placed and above_it and not refitted:
                found, expected = limit.found(), limit.amount(foreseen)
                said.append(messages.ABOVE_PREDICTION(name=limit.title, found=found, expected=expected))

    stage = "after the peak" if cooling else "before the peak has passed"
    said.append(
        messages.LOGGED_TO_THE_END(until_h=until_h) if may_end else messages.SO_FAR(until_h=until_h, stage=stage)
    )
    if log.faces_not_logged:
        said.append(messages.FACES_NOT_LOGGED(faces=messages.joined(log.faces_not_logged)))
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
        found = {"value": values.max(), "time_h": time_h[values.argmax()], "tested_until_h": time_h.max()}
    return PourLimit.model_validate({"name": name, "source": "measured", "limit": limit, "lacking": lacking} | found)


def _gaps(log: PourLog) -> Iterator[Message]:
    """Each sensor in the concrete that starts late, pauses or stops early, unless a spare agrees with it."""

    def longest(placed: PlacedSensor) -> tuple[float, float]:
        edges = np.r_[placed.from_h, placed.in_concrete.time_h, min(log.until_h, placed.to_h)]
        at = int(np.diff(edges).argmax())
        return edges[at], edges[at + 1]

    def stands_in(spare: PlacedSensor, sensor: LoggedSensor) -> bool:
        compared = spare.sensor.role == sensor.role and len(sensor.time_h) and np.ptp(sensor.time_h) >= 24
        apart = np.abs(_at(spare.sensor, sensor.time_h) - sensor.temperature_c)
        return bool(compared and np.diff(longest(spare))[0] <= LONGEST_GAP_H and apart.max() <= AGREES_K)

    for placed in log.placed:
        from_h, to_h = longest(placed)
        if to_h - from_h > LONGEST_GAP_H:
            spare = next((other for other in log.placed if stands_in(other, placed.in_concrete)), None)
            gap = {"sensor": placed.sensor.name, "from_h": from_h, "to_h": to_h}
            yield messages.SPARE(spare=spare.sensor.name, **gap) if spare else messages.GAP(**gap)


def _frost(log: PourLog) -> Iterator[Message]:
    """Concrete below 0 °C, judged by the maturity that its own readings give it."""
    for placed in log.placed:
        name, _, time, value = placed.in_concrete
        if (value < 0).any():
            rate, first = ageing_rate(value, log.pour.mix.activation_kj_mol), int((value < 0).argmax())
            age_h = (time[0] - placed.from_h) * rate[0] + cumulative_trapezoid(rate, time, initial=0)[first]
            if age_h < YOUNG_H:
                wording = messages.FROZEN if age_h < TENDER_H else messages.LATE_FROST
                yield wording(sensor=name, time_h=time[first], lowest_c=value.min())


def _impossible(log: PourLog, planned: PourSimulation, lift: int) -> Iterator[Message]:
    """What a lift can't have read: its core is the warmest part, and a surface lies between that and the air.

    Means are taken while the cement is heating the core, from the end of placing to a day after the predicted peak.
    """
    pour, run, airs, surfaces = log.pour, planned.hourly, log.readings.of("air"), log.of("surface", lift)
    placing_c = pour.placing_c + pour.lifts[lift].warmer_k
    predicted = np.nan_to_num(run.lift_core_c(lift), nan=placing_c)
    from_h = pour.lifts[lift].start_h + pour.duration_h
    time = np.arange(from_h, min(log.until_h, max(run.time_h[predicted.argmax()], from_h) + 24), 0.25)
    core, expected = warmest(log.of("core", lift), time), np.interp(time, run.time_h, predicted)
    above_air = expected - pour.weather.hourly(time).air_c
    if _mean(above_air) > TELLING_K:
        heated = np.where(above_air > TELLING_K, core, np.nan)  # before that, the sun can make a face the warmer
        for sensor in (*surfaces, *airs):
            if (warmer := _mean(_at(sensor, time) - heated)) > AGREES_K:
                yield messages.WARMER_THAN_CORE(sensor=sensor.name, by_k=warmer)
        for sensor in surfaces if airs else ():
            if (colder := min(_mean(_at(air, time) - _at(sensor, time)) for air in airs)) > AGREES_K:
                yield messages.COLDER_THAN_AIR(sensor=sensor.name, by_k=colder)

    if len(known := np.flatnonzero(~np.isnan(core))):
        first = known[0]
        low, high = sorted((placing_c, placing_c + 2 * (expected[first] - placing_c)))
        if not low - UNEXPLAINED_K < core[first] < high + UNEXPLAINED_K:
            yield messages.UNLIKE_PLACING(found_c=core[first], time_h=time[first], placing_c=placing_c)
        due = predicted[run.time_h <= time[known[-1]] - RETARDED_H].max(initial=0) - placing_c
        rise = np.nanmax(core) - min(placing_c, core[first])
        if due > TELLING_K and rise < LEAST_SHARE * due:
            yield messages.NEVER_WARMS(found_k=rise, expected_k=due)

    logged, difference = log.difference(lift)
    if len(logged):
        warmest_face = np.fmax.reduce(
            [run.face_c(face, lift) for face in pour.member.faces if face != "bottom" or not lift]
        )
        due = np.interp(logged - RETARDED_H, run.time_h, np.nan_to_num(predicted - warmest_face)).max()
        if due > TELLING_K and abs(difference.max()) < AGREES_K:
            yield messages.SAME_AS_CORE(found_k=max(difference.max(), 0), expected_k=due)
