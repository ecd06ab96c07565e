"""The physical check: a sound, endless pile fitted to the median temperature of the real one.

The mix, the soil and the starting temperatures are unknown, and many choices give much the same curve. So the
fit is Bayesian: each unknown is a standard normal variable, and the intervals come from the posterior's curvature.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile
from castwell.learning.calibration import NORMAL_90
from castwell.learning.fitting import Posterior, most_probable
from castwell.thermal.cage import Cage
from castwell.thermal.model.features import KNOTS_H, median
from castwell.thermal.physics.pile import SoilBed
from castwell.thermal.physics.radial import Cylinder, solve_cylinders
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import SHAFT_AGES_H, MixEstimate, Shaft, optional

_NUDGE = 0.02  # for derivatives: well above the solver's rounding
_HEAT_SD, _TAU_SD, _BETA_SD = 0.3, 0.45, 0.28  # of their logarithms
_SENSOR_K, _MODEL_ERROR = 0.1, 0.008  # the median's error: its own, and the model's as a share of the curve's range
_POOR_COST = 20.0  # of chi-square with the prior's: a retarded mix may then fit better
_RETARDED = 1.8  # the score of a delay of 10 h, where that second search starts
_SLENDER_M = 0.3  # a pile of less radius may cool from the start, so its rise is that over a pile with no cement
_HORIZON_H = 240
_FEWEST_AGES = 4  # of a logged record
_END_OF_PANEL_M = 0.6  # further in, an end cools a wire by a few tenths of a kelvin at most


class _Scores(NamedTuple):
    """The unknowns, each in standard deviations from its usual value."""

    heat: float = 0.0
    tau: float = 0.0
    beta: float = 0.0
    activation: float = 0.0
    delay: float = 0.0
    slow_share: float = 0.0
    concrete_k: float = 0.0
    concrete_c: float = 0.0
    soil_k: float = 0.0
    soil_c: float = 0.0
    placing: float = 0.0
    ground: float = 0.0
    overbreak: float = 0.0


class _Prior(NamedTuple):
    """The pile as designed. ``placing_c`` is None if it was not stated."""

    radius_m: float
    mix: Mix
    placing_c: float | None
    flat: bool

    def cylinder(self, scores: Array) -> Cylinder:
        usual, u = self.mix, _Scores(*np.clip(scores, -6, 6).tolist())
        mix = replace(
            usual,
            q_max_kj_kg=usual.q_max_kj_kg * np.exp(_HEAT_SD * u.heat),
            tau_h=usual.tau_h * np.exp(_TAU_SD * u.tau),
            beta=usual.beta * np.exp(_BETA_SD * u.beta),
            activation_kj_mol=usual.activation_kj_mol + 5 * u.activation,
            delay_h=usual.delay_h + np.exp(1.4 * min(u.delay, 3)) - 2.2,
            slow_share=usual.slow_share + (0.7 - usual.slow_share) / (1 + np.exp(4.5 - 2 * u.slow_share)),
            conductivity_w_mk=usual.conductivity_w_mk * np.exp(0.22 * u.concrete_k),
            capacity_mj_m3k=usual.capacity_mj_m3k * np.exp(0.08 * u.concrete_c),
        )
        placing_c = 20 + 7 * u.placing if self.placing_c is None else self.placing_c + 1.5 * u.placing
        soil = SoilBed(0, 1.7 * np.exp(0.35 * u.soil_k), 2.6 * np.exp(0.18 * u.soil_c))
        overbreak = (0.015 + 0.011 * max(u.overbreak, -2)) * min(self.radius_m / _SLENDER_M, 1)
        return Cylinder(self.radius_m + overbreak, mix, soil, placing_c, placing_c - 5 + 5 * u.ground, self.flat)


@dataclass(frozen=True)
class Fit:
    """``plain`` marks the depths that were fitted. Curves are hourly from time zero, and run on past the record.

    ``oddness`` is how many standard deviations the unknowns and the readings lie from the usual, all together.
    ``core_error_k`` is half the 90 % interval of how much higher the peak is in the core than at the wires.
    """

    cylinder: Cylinder
    estimate: MixEstimate
    shaft: Shaft
    plain: Array
    oddness: float
    rise_k: float
    wire_c: Array
    core_c: Array
    core_error_k: float

    @property
    def peak_h(self) -> float:
        return float(self.wire_c.argmax())


def roll_off_m(pile: Pile) -> float:
    """How far from an end a sound pile is cooled by it."""
    return min(pile.diameter_m, 1.2)


def plain_depths(pile: Pile, history: TemperatureHistory) -> Array:
    """The depths in the commonest buried section, away from the ends where there are enough of those."""
    profile, depth = pile.profile(history.depth_m), history.depth_m
    read = history.alive.any(0)
    buried = read & ~profile.water & ~profile.air
    if not buried.any():
        return buried
    radii, counts = np.unique(profile.radius_m[buried], return_counts=True)
    usual = buried & (profile.radius_m == radii[counts.argmax()])
    inner = usual & (np.minimum(depth, pile.length_m - depth) > roll_off_m(pile))
    return inner if inner.sum() >= 3 else usual


def typical_wires(cage: Cage) -> Array:
    """The wires that an endless pile or wall stands for: in a panel, those away from its ends if there are any."""
    if cage.places_m is None:
        return cage.ring
    to_end = cage.half_width_m - np.abs(cage.places_m.real)
    return to_end > min(_END_OF_PANEL_M, 0.8 * to_end.max())


def fit_pile(pile: Pile, cage: Cage, history: TemperatureHistory, stated: Mix | None) -> Fit | None:
    """None if too little was read to fit anything. A ``stated`` mix is where the search starts and leans."""
    plain = plain_depths(pile, history)
    if not plain.any():
        return None
    curves = history.hourly_c[typical_wires(cage)][:, plain].reshape(-1, len(history.hours))
    read = (~np.isnan(curves)).sum(0)
    timely = (history.hours >= KNOTS_H[0]) & (history.hours <= KNOTS_H[-1])
    used = (timely if history.probe else np.isin(history.hours, KNOTS_H)) & (read > read.max() / 2)
    if used.sum() < (1 if history.probe else _FEWEST_AGES):
        return None
    hours, measured = history.hours[used], median(curves[:, used], 0)
    depth = history.depth_m[plain][:1]
    radius, reach = float(cage.edge_m(pile, depth)[0]), float(cage.reach_m(pile, depth)[0])
    cement = pile.concrete.cement_kg_m3 or (stated or Mix()).cement_kg_m3
    prior = _Prior(
        radius, replace(stated or Mix(), cement_kg_m3=cement), pile.concrete.placing_c, cage.layout == "panel"
    )
    sigma = _SENSOR_K + _MODEL_ERROR * np.ptp(measured)

    def linearised(scores: Array) -> tuple[Array, Array]:
        trials = scores + _NUDGE * np.eye(16, len(scores), -1)  # as it is, then each nudged; 16 fill the vector units
        solved = solve_cylinders([*map(prior.cylinder, trials)], [reach], hours)[0].astype(float)
        return (solved[0] - measured) / sigma, (solved[1 : 1 + len(scores)] - solved[0]) / (_NUDGE * sigma)

    best = most_probable(linearised, np.array(_Scores()))
    if best.cost > _POOR_COST:
        retarded = most_probable(linearised, np.array(_Scores(delay=_RETARDED)))
        best = min(best, retarded, key=lambda found: found.cost)
    fitted = prior.cylinder(best.scores)
    horizon = np.arange(max(_HORIZON_H, history.hours[-1]) + 1.0)
    warmer = replace(fitted, placing_c=fitted.placing_c + 1)
    richer = replace(fitted, mix=replace(fitted.mix, cement_kg_m3=1.01 * cement))
    inert = replace(fitted, mix=replace(fitted.mix, cement_kg_m3=0))
    nudged = map(prior.cylinder, best.scores + _NUDGE * np.eye(len(best.scores)))
    wires, cores = solve_cylinders([fitted, inert, warmer, richer, *nudged], [reach, 0.0], horizon)
    wire, cold, lead = wires[0], wires[1], cores.max(1) - wires.max(1)
    lead_slopes = (lead[4:] - lead[0]) / _NUDGE
    core_error = NORMAL_90 * float(np.sqrt(lead_slopes @ best.covariance @ lead_slopes))
    compared = np.isin(history.hours, SHAFT_AGES_H) & (read > read.max() / 2)
    typical = np.full(len(SHAFT_AGES_H), np.nan)
    typical[np.isin(SHAFT_AGES_H, history.hours[compared])] = median(curves[:, compared], 0)
    per_placing, per_cement = (wires[2:4] - wire)[:, SHAFT_AGES_H].tolist()
    shaft = Shaft(
        temperature_c=optional(typical),
        placing_c=fitted.placing_c,
        peak_h=wire.argmax(),
        per_placing=per_placing,
        per_cement_k=per_cement,
        diameter_m=2 * radius,
        cover_m=radius - reach,
    )
    rise = float(measured.max() - min(measured[0], fitted.placing_c))
    if radius < _SLENDER_M:
        rise = max(rise, float((wire - cold)[hours.astype(int)].max()))
    estimate = _estimate(
        fitted.mix, best, sigma, cement_given=pile.concrete.cement_kg_m3 is not None or stated is not None
    )
    return Fit(fitted, estimate, shaft, plain, float(np.sqrt(best.cost)), rise, wire, cores[0], core_error)


def _estimate(mix: Mix, found: Posterior, sigma_k: float, cement_given: bool) -> MixEstimate:
    spread = _Scores(*np.sqrt(np.diag(found.covariance)))

    def interval(value: float, log_deviation: float) -> tuple[float, float]:
        factor = np.exp(NORMAL_90 * log_deviation)
        return value / factor, value * factor

    return MixEstimate(
        cement_kg_m3=mix.cement_kg_m3,
        cement_given=cement_given,
        q_max_kj_kg=mix.q_max_kj_kg,
        q_max_interval=interval(mix.q_max_kj_kg, _HEAT_SD * spread.heat),
        tau_h=mix.tau_h,
        tau_interval=interval(mix.tau_h, _TAU_SD * spread.tau),
        beta=mix.beta,
        beta_interval=interval(mix.beta, _BETA_SD * spread.beta),
        misfit_k=sigma_k * np.sqrt(np.mean(found.errors**2)),
    )
