"""Errors with a pattern but no named cause.

Real piles have traits that no prior lists. A network that has seen none takes every pattern for a defect, since
nothing else could have made one. Each disturbance is a pattern in time, times one in depth, times one round the pile.
"""

import numpy as np

from castwell.learning.prior import Prior
from castwell.thermal.model.features import KNOTS_H
from castwell.thermal.physics.stack import Array

COUNT_SHARES = (0.45, 0.3, 0.17, 0.08)  # of piles with none, one, two and three
_LOG_H = np.log1p(KNOTS_H).astype("f4")


def disturb(true_c: Array, depth_m: Array, azimuth_rad: Array, prior: Prior) -> Array:
    """Temperatures (wire, depth, knot) with some disturbances added.

    Those that a defect could mimic stay below about 2 % of the pile's rise. Those that run the whole length, or that
    warm the pile, or that lie at the head, may be several kelvin.
    """
    curve = true_c[:, true_c.shape[1] // 2].mean(0)
    for _ in range(prior.rng.choice(len(COUNT_SHARES), p=COUNT_SHARES)):
        by_time, grows = _in_time(curve, prior)
        by_wire, shared = _round_pile(azimuth_rad, prior)
        largest, sign = (0.01 if shared else 0.022) * (1 if grows else 3), prior.rng.choice([-1, 1])
        place = (depth_m - prior.between(depth_m[0], depth_m[-1])) / prior.spread(0.2, 2.5)
        match prior.rng.integers(6):
            case 0:
                by_depth, largest = 1 + prior.between(-0.3, 0.3) * np.tanh(place / 4), 0.12
            case 1:
                by_depth = np.sin(3 * place) * prior.between(0, 1) + np.sin(1.3 * place + 1) * prior.between(0, 0.7)
            case 2:
                by_depth, largest = np.tanh(3 * place), 1.5 * largest
            case 3:
                by_depth, largest = np.exp(-depth_m / prior.spread(0.2, 1.2)), 0.04 + 0.06 * (sign > 0)
            case _:
                by_depth = np.exp(-(place**2))
                largest = 0.12 if sign > 0 and by_wire.min() >= 0 else largest
        size = sign * (np.ptp(curve) + 3) * largest * prior.spread(0.15, 1)
        true_c = true_c + (size * np.outer(by_wire, by_depth)).astype("f4")[..., None] * by_time
    return true_c


def _in_time(curve: Array, prior: Prior) -> tuple[Array, bool]:
    """A pattern whose largest value is one, and whether it grows with the heat, as a defect's does."""
    choice = prior.rng.integers(6)
    match choice:
        case 0:
            pattern = curve - curve.min()
        case 1:
            pattern = np.minimum(KNOTS_H / prior.between(15, 96), 1)
        case 2:
            pattern = np.sin(prior.between(1, 4) * _LOG_H + prior.between(0, 7))
        case 3:
            pattern = np.gradient(curve, KNOTS_H)
        case 4:
            pattern = np.exp(-KNOTS_H / prior.spread(2, 30))
        case _:
            pattern = np.sin(2 * np.pi * KNOTS_H / prior.rng.choice([12.4, 24]) + prior.between(0, 7))
    return (pattern / (np.abs(pattern).max() + 1e-6)).astype("f4"), bool(choice < 3)


def _round_pile(azimuth_rad: Array, prior: Prior) -> tuple[Array, bool]:
    """A pattern over the wires, and whether they all share it."""
    wires, choice = len(azimuth_rad), prior.rng.integers(4)
    match choice:
        case 0:
            pattern = np.ones(wires)
        case 1:
            pattern = 1.0 * (np.arange(wires) == prior.rng.integers(wires))
        case 2:
            pattern = (0.5 + 0.5 * np.cos(np.nan_to_num(azimuth_rad) - prior.between(0, 7))) ** prior.between(1, 3)
        case _:
            pattern = prior.rng.uniform(-1, 1, wires)
    return pattern, choice == 0
