"""A pour under way, fitted to its readings, and what follows from that.

The plan is a prior: each thing that it may have wrong is a normal variable about the planned value. The readings pull
these, by Gauss-Newton steps, to where they are most probable. The curvature there gives the intervals, which narrow as
readings arrive.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from castwell.concrete.mix import Mix
from castwell.slab.io.readings import PourReadings
from castwell.slab.monitoring import LONGEST_GAP_H, Place, PlacedSensor, PourLog, warmest
from castwell.slab.physics.arrays import Array
from castwell.slab.physics.heat import TailedMix
from castwell.slab.prediction.pour import Pour
from castwell.slab.prediction.simulation import PourSolution, simulate, solve
from castwell.slab.prediction.weather import SiteWeather


class Unknowns(NamedTuple):
    """Departures from the plan: the logarithm of a factor, or an amount where the name has a unit or is a share."""

    heat: float
    tau: float
    beta: float
    tail_share: float
    tail_lag: float
    tail_beta: float
    activation: float
    delay_h: float
    conductivity: float
    placing_k: float
    top_cover: float
    other_covers: float
    film: float
    air_k: float
    sun_k: float
    ground: float
    pipes: float
    sensor_depth: float


class Tail(NamedTuple):
    """How one smooth curve of heat parts into a steep peak and a broad tail that add up to nearly the same.

    ``share`` and ``beta`` are the tail's. The others are factors: ``lag`` on τ for the tail, ``peak_tau`` and
    ``peak_beta`` for the peak, and ``heat`` on the total.
    """

    share: float
    lag: float
    beta: float
    peak_tau: float
    peak_beta: float
    heat: float


SPREAD = Unknowns(
    heat=0.15,
    tau=0.35,
    beta=0.25,
    tail_share=0.15,
    tail_lag=0.4,
    tail_beta=0.3,
    activation=0.15,
    delay_h=2.5,
    conductivity=0.15,
    placing_k=2.0,
    top_cover=0.5,
    other_covers=0.5,
    film=0.3,
    air_k=2.5,
    sun_k=5.0,
    ground=0.4,
    pipes=0.6,
    sensor_depth=0.25,
)
"""Standard deviations before any reading. That of the heat is about the scatter of the field members' rises."""
TAIL = Tail(0.36, 6.4, 1.0, 0.71, 1.54, 1.19)
"""The mean of four measured binders. Without a tail, the end of a steep peak would be read as the end of the heat."""
USUAL_TAIL = 0.16
"""The tail's share before any reading. It leaves both the plan's own curve and those binders' likely."""
NOISE_K = 0.15
"""Of one reading."""
CORE_MISFIT_K, FACE_MISFIT_K, MISFIT_LASTS_H = 0.25, 1.0, 8.0
"""What no choice of the unknowns explains at a core and at a face, and how long such a misfit persists."""
MISTIMED_H = 0.1
"""How far the curve of heat may be early or late, in a way that no unknown explains. It counts on a steep rise."""
CORE_ERROR_K, FACE_ERROR_K = 0.4, 1.0
"""What is left of a forecast's error when the fit is certain: that of the sensors, and of their places."""
UNFORESEEN = 0.05
"""A standard deviation for the shape of the heat curve, as a share of the rise that is still to come."""
WORST_CORE_K, WORST_FACE_K, FURTHEST = 1.5, 3.0, 4.0
"""A fit isn't relied on if it misses by more than these, rms, or moves an unknown by more standard deviations."""
SHORTEST_H = 3.0
"""Of readings from a core that is in concrete."""
NINETY = 0.62 * 1.645
"""Standard deviations on each side of a 90 % interval. Unscaled, it held over 99 % of simulated peaks."""
NINETY_NINE = 2.326
"""Standard deviations to the bound that a verdict takes. It is not scaled, since real pours may stray further."""

_MOST_POINTS, _MOST_STEPS, _HALVINGS = 60, 12, 7
_NUDGE, _LONGEST_STEP = 0.05, 2.0  # in standard deviations
_SETTLED = 0.1  # a fall in χ²
_WEATHER_LASTS_H, _NOON_H = 120.0, 12.5
_TAIL_SHARES = (-0.1, 0.8)  # a little below none, so that none is no edge


class _Trace(NamedTuple):
    """Readings from one place, and the matrix that makes their errors independent, with a variance of one."""

    place: Place
    time_h: Array
    temperature_c: Array
    whitening: Array

    def misfit(self, solution: PourSolution) -> Array:
        if self.place.face:
            found = solution.face_c(self.place.face, self.place.lift)
        else:
            found = solution.at(self.place.height_m or 0.0, between_pipes=True)
        known = ~np.isnan(found)
        return np.interp(self.time_h, solution.time_h[known], found[known]) - self.temperature_c


class Extreme(NamedTuple):
    """A value, and its standard deviation."""

    value: float
    deviation: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - NINETY * self.deviation, self.value + NINETY * self.deviation


@dataclass(frozen=True)
class Fitted:
    """The pour that the readings make most probable, and how far they leave it open.

    Attributes
    ----------
    scores, covariance
        Of the `Unknowns`, in their prior standard deviations. ``varied`` gives the pour for any scores.
    solution, nudged
        The pour hour by hour, and the same with each unknown moved a little.
    trusted
        Whether it follows the readings closely enough, and plausibly enough, to stand in for the plan.
    """

    varied: Callable[[Array], Pour]
    scores: Array
    covariance: Array
    solution: PourSolution
    nudged: list[PourSolution]
    until_h: float
    misfit_k: float
    trusted: bool

    @property
    def pour(self) -> Pour:
        return self.varied(self.scores)

    @property
    def unknowns(self) -> Unknowns:
        return Unknowns(*self.scores * SPREAD)

    def band(self, series: Callable[[PourSolution], Array], error_k: float) -> tuple[Array, Array]:
        """A series over the solution's time, and its standard deviation."""
        values, slopes = series(self.solution), self._slopes(series, self.solution.time_h)
        now = np.interp(self.until_h, self.solution.time_h, values)
        to_come = np.where(self.solution.time_h > self.until_h, np.abs(values - now), 0)
        variance = np.einsum("it,ij,jt->t", slopes, self.covariance, slopes)
        return values, np.sqrt(variance + error_k**2 + (UNFORESEEN * to_come) ** 2)

    def largest(
        self, series: Callable[[PourSolution], Array], error_k: float, since_h: float = 0
    ) -> tuple[Extreme, float]:
        """The most that a series reaches, and when."""
        values, deviation = self.band(series, error_k)
        at = int(np.where(self.solution.time_h >= min(since_h, self.solution.time_h[-1]), values, -np.inf).argmax())
        return Extreme(float(values[at]), float(deviation[at])), float(self.solution.time_h[at])

    def extremes(self, time_h: float) -> tuple[Pour, Pour]:
        """The pours whose cores are at the two ends of their 90 % interval at this time."""
        slope = self._slopes(attrgetter("core_c"), np.array([time_h]))[:, 0]
        way = self.covariance @ slope / np.sqrt(slope @ self.covariance @ slope + 1e-12)
        return self.varied(self.scores - NINETY * way), self.varied(self.scores + NINETY * way)

    def _slopes(self, series: Callable[[PourSolution], Array], time_h: Array) -> Array:
        """(unknown, time). Each solution has its own steps."""
        fitted, *nudged = (np.interp(time_h, each.time_h, series(each)) for each in (self.solution, *self.nudged))
        return (np.array(nudged) - fitted) / _NUDGE


def fit_pour(log: PourLog) -> Fitted | None:
    """Fit the mix, the covers and the weather to the readings. None if the core has too few yet."""
    pour, traces = log.pour, _traces(log.placed)
    if not any(trace.place.face is None for trace in traces):
        return None
    until_h = max(trace.time_h[-1] for trace in traces)
    logged = {(trace.place.face, trace.place.lift) for trace in traces if trace.time_h[-1] > until_h - LONGEST_GAP_H}
    last = max(lift for _, lift in logged)
    every_face = all((face, 0 if face == "bottom" else last) in logged for face in pour.judged_faces)
    planned = simulate(pour)
    traces = [trace._replace(place=_in_the_core(trace.place, planned.hourly)) for trace in traces]
    varied = _variation(replace(planned.pour, fitted_h=until_h if every_face else 0.0), log.readings, until_h)

    solved = lru_cache(len(SPREAD) + 1)(solve)  # an unknown that this pour lacks, such as its pipes, changes nothing

    def whitened(scores: Array) -> Array:
        solution = solved(varied(scores), until_h=until_h)
        return np.concatenate([trace.whitening @ trace.misfit(solution) for trace in traces])

    scores, covariance = _most_probable(whitened, [len(trace.time_h) for trace in traces])
    solution = solved(varied(scores))
    nudged = [solved(varied(scores + nudge)) for nudge in _NUDGE * np.eye(len(scores))]
    rms = [float(np.sqrt(np.mean(trace.misfit(solution) ** 2))) for trace in traces]
    close = all(k <= (WORST_FACE_K if each.place.face else WORST_CORE_K) for each, k in zip(traces, rms, strict=True))
    trusted = close and bool(np.abs(scores).max() <= FURTHEST)
    return Fitted(varied, scores, covariance, solution, nudged, until_h, max(rms), trusted)


def _in_the_core(place: Place, planned: PourSolution) -> Place:
    """A core sensor with no stated height lies where the plan puts it or at mid-height, so it is taken between them."""
    if place.face or place.height_m is not None:
        return place
    middle = planned.pour.joints_m[place.lift : place.lift + 2].mean()
    return place._replace(height_m=float(middle + planned.core_height_m(place.lift)) / 2)


def _most_probable(whitened: Callable[[Array], Array], sizes: list[int]) -> tuple[Array, Array]:
    """The scores and their covariance, given the errors of sensors with these numbers of readings, end to end.

    A sensor that fits worse than its assumed error has that error widened.
    """
    firsts, identity = np.cumsum([0, *sizes[:-1]]), np.eye(len(SPREAD))

    def mean_squares(errors: Array) -> Array:
        return np.add.reduceat(errors**2, firsts) / sizes

    def cost(scores: Array, errors: Array) -> float:
        squares = mean_squares(errors)
        return float(scores @ scores + (np.minimum(squares, 1) + np.log(np.maximum(squares, 1))) @ sizes)

    scores = np.zeros(len(SPREAD))
    errors = whitened(scores)
    for _ in range(_MOST_STEPS):
        slopes = np.array([whitened(scores + nudge) - errors for nudge in _NUDGE * identity]) / _NUDGE
        weighed = slopes / np.repeat(np.maximum(mean_squares(errors), 1), sizes)
        covariance = np.linalg.inv(weighed @ slopes.T + identity)
        step = -covariance @ (weighed @ errors + scores)
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        before = cost(scores, errors)
        trials = ((moved, whitened(moved)) for moved in (scores + step / 2**halved for halved in range(_HALVINGS)))
        scores, errors = next((trial for trial in trials if cost(*trial) < before), (scores, errors))
        if before - cost(scores, errors) < _SETTLED:
            break
    return scores, covariance


def _traces(placed: list[PlacedSensor]) -> list[_Trace]:
    """The warmest of the core's sensors and the coldest of each face's, at up to 60 times since they were placed."""
    traces = []
    for place in dict.fromkeys(each.place for each in placed if each.modelled):
        own = [
            each.in_concrete
            for each in placed
            if each.modelled and each.place == place and len(each.in_concrete.time_h)
        ]
        first_h, last_h = min((s.time_h[0] for s in own), default=0), max((s.time_h[-1] for s in own), default=0)
        if last_h - first_h < SHORTEST_H:
            continue
        logged = np.unique(np.concatenate([sensor.time_h for sensor in own]))
        closer_at_first = 1.5 if last_h - first_h > _MOST_POINTS else 1
        share = np.linspace(0, 1, min(int(last_h - first_h) + 1, _MOST_POINTS)) ** closer_at_first
        time = np.unique(logged[np.searchsorted(logged, first_h + share * (last_h - first_h) - 1e-6)])
        values = warmest(own, time, coldest=place.face is not None)
        pace_k_h = np.gradient(values, time)
        misfit_k = np.hypot(FACE_MISFIT_K if place.face else CORE_MISFIT_K, MISTIMED_H * pace_k_h)
        persists = np.exp(-np.abs(time[:, None] - time) / MISFIT_LASTS_H)
        covariance = np.outer(misfit_k, misfit_k) * persists + NOISE_K**2 * np.eye(len(time))
        traces.append(_Trace(place, time, values, np.linalg.inv(np.linalg.cholesky(covariance))))
    return traces


def _varied_mix(mix: Mix, by: Unknowns) -> Mix:
    """The plan's curve, parted in a steep peak and a broad tail that add up to nearly the same, and then varied."""
    times = Unknowns(*np.exp(by).tolist())
    usual = 0.0 if mix.slow_share else USUAL_TAIL
    share = float(np.clip(usual + by.tail_share, *_TAIL_SHARES))
    parted, tau_h = share / TAIL.share, mix.tau_h * times.tau
    heat = mix.q_max_kj_kg * times.heat * TAIL.heat ** ((share - usual) / TAIL.share)  # the plan's, before any reading
    own = {
        "q_max_kj_kg": heat * (1 - share),
        "tau_h": tau_h * TAIL.peak_tau**parted,
        "beta": mix.beta * times.beta * TAIL.peak_beta**parted,
        "slow_ratio": mix.slow_ratio * times.tail_lag,
        "activation_kj_mol": mix.activation_kj_mol * times.activation,
        "delay_h": mix.delay_h + by.delay_h,
        "conductivity_w_mk": mix.conductivity_w_mk * times.conductivity,
        "tail_kj_kg": heat * share,
        "tail_tau_h": tau_h * TAIL.lag * times.tail_lag,
        "tail_beta": TAIL.beta * times.tail_beta,
    }
    return TailedMix(**vars(mix) | own)


def _variation(pour: Pour, readings: PourReadings, until_h: float) -> Callable[[Array], Pour]:
    """The pour for any scores. Where the air was logged it is taken as read, and its last departure then fades.

    Until the last reading, the sun adds to the air by day, with ``sun_k`` at noon.
    """
    hours, departure = np.arange(0.0, until_h + 1), np.zeros(0)
    if airs := readings.of("air"):
        departure = warmest(airs, hours, coldest=True) - pour.weather.hourly(hours).air_c
    known = np.flatnonzero(~np.isnan(departure))
    last_day = departure[known][hours[known] > until_h - 24]
    lately = float(last_day.mean()) if len(last_day) else 0.0

    daylight = np.maximum(np.cos(2 * np.pi * (pour.weather.start_h + hours - _NOON_H) / 24), 0)

    @cache
    def weather(film: float, air_k: float, sun_k: float) -> SiteWeather:
        logged = np.full(len(hours), air_k + lately)
        logged[known] = departure[known]
        logged += sun_k * daylight
        times = (-1.0, *hours, until_h + LONGEST_GAP_H, until_h + _WEATHER_LASTS_H, until_h + 2 * _WEATHER_LASTS_H)
        record = pour.weather.record._replace(film_w_m2k=pour.weather.record.film_w_m2k * np.exp(film))
        return replace(pour.weather, record=record, warmer=(times, (0.0, *logged, air_k + lately, air_k, 0.0)))

    def varied(scores: Array) -> Pour:
        by, ground = Unknowns(*(scores * SPREAD).tolist()), pour.member.ground
        times = Unknowns(*np.exp(by).tolist())
        mix = _varied_mix(pour.mix, by)
        covers = [
            replace(cover, faces=(face,), resistance_m2k_w=cover.resistance_m2k_w * factor)
            for cover in pour.covers
            for face in cover.faces
            for factor in [times.top_cover if face == "top" else times.other_covers]
        ]
        under = ground._replace(conductivity_w_mk=ground.conductivity_w_mk * times.ground**2)
        return replace(
            pour,
            mix=mix,
            member=replace(pour.member, ground=under),
            placing_c=pour.placing_c + by.placing_k,
            covers=tuple(covers),
            pipes=pour.pipes and replace(pour.pipes, working=times.pipes),
            weather=weather(by.film, by.air_k, by.sun_k),
            sensor_m=pour.sensor_m * times.sensor_depth,
        )

    return varied
