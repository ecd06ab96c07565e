"""The physical check: a sound, endless pile fitted to the median temperature of the real one.

The mix, the soil and the starting temperatures are unknown, and many choices give much the same curve. So the
fit is Bayesian: each unknown is a standard normal variable, and the intervals come from the posterior's curvature.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.optimize import OptimizeResult, least_squares

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile
from castwell.learning.calibration import NORMAL_90
from castwell.thermal.cage import Cage
from castwell.thermal.model.features import KNOTS_H, median
from castwell.thermal.physics.pile import SoilBed
from castwell.thermal.physics.radial import Cylinder, solve_cylinders
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import SHAFT_AGES_H, MixEstimate, Shaft, optional

_UNKNOWNS = 13
_NUDGE = 0.02  # for derivatives: well above the solver's rounding
_SPREAD = {"q_max_kj_kg": 0.3, "tau_h": 0.45, "beta": 0.28}  # of the logarithms, and the first three unknowns
_SLENDER_M = 0.3  # a pile of less radius may cool from the start, so its rise is that over a pile with no cement
_HORIZON_H = 240
_END_OF_PANEL_M = 0.6  # further in, an end cools a wire by a few tenths of a kelvin at most


@dataclass(frozen=True)
class Fit:
    """``plain`` marks the depths that were fitted. Curves are hourly from time zero, and run on past the record.

    ``oddness`` is how many standard deviations the unknowns and the readings lie from the usual, all together.
    """

    cylinder: Cylinder
    estimate: MixEstimate
    shaft: Shaft
    plain: Array
    oddness: float
    rise_k: float
    wire_c: Array
    core_c: Array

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
    if used.sum() < (1 if history.probe else 4):
        return None
    hours, measured = history.hours[used], median(curves[:, used], 0)
    depth = history.depth_m[plain][:1]
    radius, reach = float(cage.edge_m(pile, depth)[0]), float(cage.reach_m(pile, depth)[0])
    cement = pile.concrete.cement_kg_m3 or (stated or Mix()).cement_kg_m3
    usual = replace(stated or Mix(), cement_kg_m3=cement)
    placing = (pile.concrete.placing_c, 1.5) if pile.concrete.placing_c is not None else (20.0, 7.0)
    sigma = 0.1 + 0.008 * np.ptp(measured)

    def cylinder(u: Array) -> Cylinder:
        heat, tau, beta, energy, delay, slow, k, c, soil_k, soil_c, warmth, ground, bore = np.clip(u, -6, 6).tolist()
        mix = replace(
            usual,
            q_max_kj_kg=usual.q_max_kj_kg * np.exp(_SPREAD["q_max_kj_kg"] * heat),
            tau_h=usual.tau_h * np.exp(_SPREAD["tau_h"] * tau),
            beta=usual.beta * np.exp(_SPREAD["beta"] * beta),
            activation_kj_mol=usual.activation_kj_mol + 5 * energy,
            delay_h=usual.delay_h + np.exp(1.4 * min(delay, 3)) - 2.2,
            slow_share=usual.slow_share + (0.7 - usual.slow_share) / (1 + np.exp(4.5 - 2 * slow)),
            conductivity_w_mk=usual.conductivity_w_mk * np.exp(0.22 * k),
            capacity_mj_m3k=usual.capacity_mj_m3k * np.exp(0.08 * c),
        )
        placing_c = placing[0] + placing[1] * warmth
        soil = SoilBed(0, 1.7 * np.exp(0.35 * soil_k), 2.6 * np.exp(0.18 * soil_c))
        overbreak = (0.015 + 0.011 * max(bore, -2)) * min(radius / 0.3, 1)
        return Cylinder(radius + overbreak, mix, soil, placing_c, placing_c - 5 + 5 * ground, cage.layout == "panel")

    @lru_cache(1)
    def solve(unknowns: tuple[float, ...]) -> tuple[Array, Array]:
        trials = np.vstack([np.zeros(_UNKNOWNS), _NUDGE * np.eye(_UNKNOWNS), np.zeros((2, _UNKNOWNS))]) + unknowns
        curves = solve_cylinders([cylinder(u) for u in trials], [reach], hours)[0].astype(float)  # 16 fill a vector
        slopes = (curves[1 : 1 + _UNKNOWNS] - curves[0]).T / (_NUDGE * sigma)
        return np.append((curves[0] - measured) / sigma, unknowns), np.vstack([slopes, np.eye(_UNKNOWNS)])

    def search(delay: float) -> OptimizeResult:
        start = np.where(np.arange(_UNKNOWNS) == 4, delay, 0.0)
        options = {"ftol": 2e-3, "max_nfev": 30, "x_scale": 1.0}
        return least_squares(lambda u: solve(tuple(u))[0], start, lambda u: solve(tuple(u))[1], **options)

    best = search(0.0)
    if best.cost > 10:  # a retarded mix lies in another valley
        best = min(best, search(1.8), key=lambda found: found.cost)
    fitted = cylinder(best.x)
    spread = NORMAL_90 * np.sqrt(np.diag(np.linalg.inv(best.jac.T @ best.jac)))
    values = {}
    for (name, scale), half in zip(_SPREAD.items(), spread, strict=False):
        value = getattr(fitted.mix, name)
        values[name] = value
        values[name.removesuffix("_kj_kg").removesuffix("_h") + "_interval"] = tuple(
            value * np.exp(scale * half * np.array([-1, 1]))
        )
    estimate = MixEstimate(
        cement_kg_m3=cement,
        cement_given=pile.concrete.cement_kg_m3 is not None or stated is not None,
        misfit_k=sigma * np.sqrt(np.mean(best.fun[: len(hours)] ** 2)),
        **values,
    )
    horizon = np.arange(max(_HORIZON_H, history.hours[-1]) + 1.0)
    warmer = replace(fitted, placing_c=fitted.placing_c + 1)
    richer = replace(fitted, mix=replace(fitted.mix, cement_kg_m3=1.01 * cement))
    inert = replace(fitted, mix=replace(fitted.mix, cement_kg_m3=0))
    (wire, cold, *nudged), (core, *_) = solve_cylinders([fitted, inert, warmer, richer], [reach, 0.0], horizon)
    compared = np.isin(history.hours, SHAFT_AGES_H) & (read > read.max() / 2)
    typical = np.full(len(SHAFT_AGES_H), np.nan)
    typical[np.isin(SHAFT_AGES_H, history.hours[compared])] = median(curves[:, compared], 0)
    per_placing, per_cement = (np.array(nudged) - wire)[:, SHAFT_AGES_H].tolist()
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
    return Fit(fitted, estimate, shaft, plain, float(np.sqrt(2 * best.cost)), rise, wire, core)
