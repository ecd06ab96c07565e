r"""The impedance profile: the bar whose simulated trace best matches the measured one.

The bar is a line of cells that a wave crosses in equal times. With the head's design impedance as one, a cell of
impedance :math:`Z` in ground with a drag :math:`d` has the series impedance and the shunt admittance

.. math:: z = Z s + d \sqrt{Z} (1 + \kappa / s), \qquad y = s \, c(s) / Z

where :math:`\kappa` is the ground's spring over its dashpot, and :math:`c` the concrete's damped compliance. These are
the equations of `castwell.echo.physics.bar`. By reciprocity, under a unit force the mobility :math:`Y` changes by

.. math:: \delta Y = \int (\delta y \, F^2 - \delta z \, v^2) \, dt - \delta Z_{toe} \, v_{toe}^2

so one solution gives every derivative, and a fit takes a few milliseconds. The trace is smoothed first, because a bar
doesn't ring as a head does.

A slow change of section echoes as a change of ground does. The fit tells them apart only by what is usual: ground
comes in layers, and a shaft stays near what the network read. Its prior figures are the spreads of the simulated world.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from castwell.echo.processing.trace import Trace, smooth
from castwell.echo.recording import Array

_MOST_CELLS, _STEPS, _SETTLED = 48, 6, 3.0  # the fit stops when a step gains less than this in chi-square
_HALF_HEIGHT = 2.355  # a Gaussian's width at half height, in standard deviations
_ROUGHNESS, _ROUGHNESS_STEP = 0.08, 0.06  # of the logarithm of the impedance; and from one cell to the next
_SIZE_ERROR, _STEP_ERROR = 0.25, 0.35  # of the reading that the fit starts from, as shares of its sizes and its steps
_WITHIN_LAYER = 0.08  # the usual step in the logarithm of the drag. Larger ones are boundaries, and cost little more
_DRAG_M = 0.5  # the usual drag per ms, times the diameter: a shear-wave speed of 170 m/s
# The errors of a bar's trace, against the impact. They were set on simulated piles.
_MODEL_ERROR, _FADING = 0.0015, 2.0  # anywhere; and the widths of the impact after which that has halved
_ECHO_ERROR, _IMPACT_ERROR = 0.04, 0.08  # of an echo's own size; and within the impact
_SLOW_ERROR = 0.0001  # a random walk's step in one width of the impact, besides that of the noise


class _Whole(NamedTuple):
    """What the fit finds besides the cells. The first seven are logarithms, and the last three are drifts."""

    toe: Array | float  # its dashpot
    toe_spring: Array | float
    shaft_spring: Array | float
    damping: Array | float
    length: Array | float
    force: Array | float
    width: Array | float
    delay: Array | float
    offset: Array | float
    slope: Array | float
    lingering: Array | float


_SPREAD = np.array(_Whole(1.0, 1.0, 1.0, 0.7, 0.015, 0.15, 0.15, 0.1, 0.04, 0.04, 0.1))


@dataclass(frozen=True)
class ProfileFit:
    """A fitted bar. Times are those of echoes, after the impact.

    Attributes
    ----------
    log_impedance
        The logarithm of each cell's impedance over the head's design impedance.
    time_ms, measured, fitted
        The smoothed trace, and the bar's.
    explained
        The bar's share of the variance of the measured echoes.
    """

    log_impedance: Array
    time_ms: Array
    measured: Array
    fitted: Array
    explained: float
    gain: Callable[[Array, Array], float]
    """``gain(cells, sound)`` is how much chi-square would rise if those cells had the logarithms in ``sound``, and the
    rest of the bar and the ground made up for that as well as they could."""


def cell_edges(trace: Trace, span_m: float, end_ms: float) -> Array:
    """The edges of cells down to ``end_ms``, as fine as this trace can tell apart."""
    count = np.ceil(2.5 * end_ms / _smoothing(trace, span_m)[1])
    return np.linspace(0, end_ms, int(np.clip(count, 4, _MOST_CELLS)) + 1)


def _smoothing(trace: Trace, span_m: float) -> tuple[float, float]:
    """The blur in ms that leaves a twentieth of the head's ringing, and the impact's width after it."""
    blur = max(0.25 * trace.pulse_ms, 0.2 * span_m)
    return blur, float(np.hypot(trace.pulse_ms, _HALF_HEIGHT * blur))


def fit_profile(
    trace: Trace, span_m: float, edges_ms: Array, start: Array, toe_echo: float | None, layers_ms: Sequence[float] = ()
) -> ProfileFit:
    """Fit the cells, the ground, the toe and the hammer to a trace, by damped Gauss-Newton steps.

    Parameters
    ----------
    span_m
        The head's diameter or width.
    edges_ms, start
        From `cell_edges`; and the logarithm of each cell's impedance, as it was read.
    toe_echo
        Against the impact, if a toe lies at the last edge. Otherwise the bar goes on downward.
    layers_ms
        The times of boundaries in a boring log, where the ground may change freely.
    """
    count, (blur, width) = len(start), _smoothing(trace, span_m)
    last = min(edges_ms[-1] + (-0.7 if toe_echo is None else 1.2) * width, trace.time_ms[-1] - blur)
    time = np.arange(-0.5 * width, max(last, 2 * width), width / 3)
    calm = smooth(trace.velocity[: np.searchsorted(trace.time_ms, time[-1] + 5 * blur)], blur / trace.step_ms)
    measured = np.interp(time, trace.time_ms[: len(calm)], calm) * width / trace.pulse_ms
    weighing = _weighing(time, measured, width, trace.noise)
    bar = _Line(time, width, edges_ms[1])
    toe = 0.0 if toe_echo is None else 0.5 if toe_echo < 0 else -2.0
    whole = _Whole(toe, -3 if toe_echo is None else 0, np.log(0.1 / span_m), np.log(0.01), 0, 0, 0, 0, 0, 0, 0)
    usual = np.concatenate([start, np.full(count, np.log(_DRAG_M / span_m)), whole])
    steps = np.diff(np.eye(count), axis=0)

    def shaft_prior(reading: Array) -> Array:
        """The precision of the cells about a reading, which is less sure where it departs from the design."""
        apart = _ROUGHNESS_STEP + _STEP_ERROR * np.abs(np.diff(reading))
        return np.diag((_ROUGHNESS + _SIZE_ERROR * np.abs(reading)) ** -2) + steps.T * apart**-2 @ steps

    shaft = shaft_prior(start)
    free = np.zeros(count - 1, bool)
    for layer in layers_ms:
        free |= np.abs(edges_ms[1:-1] - layer) < max(edges_ms[1], 0.05 * layer)
    prior = np.diag(np.concatenate([np.zeros(2 * count), _SPREAD**-2]))
    prior[:count, :count] = shaft

    def judged(values: Array) -> tuple[float, Array, Array]:
        """Chi-square with the prior's, the weighted misfit, and its slopes."""
        fitted, slopes = bar.respond(values)
        misfit, off = weighing @ (fitted - measured), values - usual
        ground = np.where(free, 0, 3 * np.log1p((np.diff(off[count : 2 * count]) / _WITHIN_LAYER) ** 2 / 2)).sum()
        rest = off[:count] @ shaft @ off[:count] + np.sum((off[2 * count :] / _SPREAD) ** 2)
        ground += 2 * np.mean(off[count : 2 * count] ** 2)
        return misfit @ misfit + ground + rest, misfit, weighing @ slopes

    values = usual
    cost, misfit, slopes = judged(values)
    for step in range(_STEPS):
        jumps = np.diff(values[count : 2 * count]) if step else np.full(count - 1, 0.3)
        weights = np.where(free, 1, 3 / (2 * _WITHIN_LAYER**2 + jumps**2))
        prior[count : 2 * count, count : 2 * count] = steps.T * weights @ steps + 2 / count * np.eye(count)
        move = _solved(slopes.T @ slopes + prior, slopes.T @ misfit + prior @ (values - usual))
        move /= max(np.abs(move).max() / 1.2, 1)
        for share in (1, 0.4, 0.1):
            if (tried := judged(values - share * move))[0] < cost:
                break
        else:
            break
        gained, values, (cost, misfit, slopes) = cost - tried[0], values - share * move, tried
        if gained < _SETTLED:
            break

    def least(about: Array, reading: Array, misfit: Array, slopes: Array) -> float:
        """Chi-square with the prior's, one Gauss-Newton step from these values, if the shaft had been read so."""
        held, off = prior.copy(), about - np.append(reading, usual[count:])
        held[:count, :count] = shaft_prior(reading)
        pull = slopes.T @ misfit + held @ off
        return float(misfit @ misfit + off @ held @ off - pull @ _solved(slopes.T @ slopes + held, pull))

    def gain(cells: Array, sound: Array) -> float:
        mended = np.append(np.where(cells, sound, values[:count]), values[count:])
        without = least(mended, np.where(cells, sound, start), *judged(mended)[1:])
        return without - least(values, np.where(cells, values[:count], start), misfit, slopes)

    fitted = measured + solve_triangular(weighing, misfit, lower=True, check_finite=False)
    echoes, gaps = measured[time > 1.5 * width], (fitted - measured)[time > 1.5 * width]
    explained = float(np.clip(1 - gaps @ gaps / max(echoes @ echoes, 1e-12), 0, 1))
    return ProfileFit(values[:count], time, measured, fitted, explained, gain)


def _weighing(time_ms: Array, measured: Array, width_ms: float, noise: float) -> Array:
    """The matrix that turns a misfit into independent errors of unit size.

    A bar errs most near the impact and at large echoes. Noise that was integrated wanders, so a deep echo that is far
    smaller than that wander still counts.
    """
    swing = np.sqrt(smooth(np.gradient(measured) ** 2, 1.5).clip(0)) * 3
    since = np.maximum(time_ms, 0) / width_ms
    sizes = np.array([_MODEL_ERROR / (1 + since / _FADING), _ECHO_ERROR * swing, _IMPACT_ERROR * np.exp(-since)])
    wander = np.hypot(noise, _SLOW_ERROR) ** 2 * np.minimum.outer(since, since)
    return np.linalg.inv(np.linalg.cholesky(np.diag(noise**2 + (sizes**2).sum(0)) + wander))


def _solved(curvature: Array, pull: Array) -> Array:
    return cho_solve(cho_factor(curvature, check_finite=False), pull, check_finite=False)


class _Line:
    """A bar's velocity at some times under a Gaussian push ``width_ms`` wide, in cells that echo ``cell_ms`` apart."""

    def __init__(self, time_ms: Array, width_ms: float, cell_ms: float) -> None:
        period = 1.15 * time_ms[-1] + 3 * width_ms
        turns = 2 * np.pi / period * (np.arange(int(1.5 * period / width_ms)) + 0.5)
        self.s, self.sigma, self.crossing = 6 / period + 1j * turns, width_ms / _HALF_HEIGHT, cell_ms / 2
        self.inverse = 2 / period * np.exp(time_ms[:, None] * self.s)
        after = np.clip(time_ms / width_ms + 0.5, 0, 1)
        self.drifts = np.stack([after, after * time_ms / time_ms[-1], after * np.exp(-time_ms / width_ms)], 1)

    def respond(self, values: Array) -> tuple[Array, Array]:
        """The velocity, and its derivative by each value: the cells' impedances, their drags, and then `_Whole`."""
        s, cells = self.s, values[: -len(_SPREAD)].reshape(2, -1, 1)
        whole, scale = _Whole(*values[-len(_SPREAD) :]), _Whole(*np.exp(values[-len(_SPREAD) :]))
        crossing, impedance = self.crossing * scale.length, np.exp(cells[0])
        softening = -4 / np.pi * scale.damping * np.log(s / (2 * np.pi))
        mass, drag = crossing * impedance * s, crossing * np.exp(cells[1] + cells[0] / 2)
        ground = drag * (1 + scale.shaft_spring / s)
        series, shunt = mass + ground, crossing * s * np.exp(softening) * (1 / impedance)
        turn = np.sqrt(series * shunt)  # either root will do
        grown = np.exp(turn)
        shrunk = 1 / grown
        cosh, sinhc = 0.5 * (grown + shrunk), (grown - shrunk) / (2 * turn)
        across, toe = np.stack([shunt * sinhc, series * sinhc], 1), scale.toe * (1 + scale.toe_spring / s)
        state = np.ones((len(series) + 1, 2, len(s)), complex)  # velocity and force at each edge
        state[-1, 1] = toe
        for cell in range(len(series) - 1, -1, -1):
            below = state[cell + 1]
            state[cell] = cosh[cell] * below + across[cell] * below[::-1]
        velocity, force = (state * (1 / state[0, 1])).transpose(1, 0, 2)
        # Over a cell, z v² + y F² sums to the drop in F v, and z v² - y F² is constant.
        total, gap = -np.diff(velocity * force, axis=0), series * velocity[1:] ** 2 - shunt * force[1:] ** 2
        moving, straining = (total + gap) / (2 * series), (total - gap) / 2
        at_toe, sigma, mobility = velocity[-1] ** 2, self.sigma * scale.width, velocity[0]
        by_whole = [
            -toe * at_toe,
            -scale.toe * scale.toe_spring / s * at_toe,
            -(drag * moving).sum(0) * scale.shaft_spring / s,
            straining.sum(0) * softening,
            -gap.sum(0),
            mobility,
            mobility * (sigma * s) ** 2,
            -mobility * s,
        ]
        push = scale.force * self.sigma * np.sqrt(2 * np.pi) * np.exp((sigma * s) ** 2 / 2 - whole.delay * s)
        spectra = np.vstack([-straining - (mass + ground / 2) * moving, -ground * moving, by_whole]) * push
        slopes = np.hstack([(self.inverse @ spectra.T).real, self.drifts])
        return (self.inverse @ (mobility * push)).real + self.drifts @ values[-3:], slopes
