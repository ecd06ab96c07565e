"""The few numerical tools that the check of one pile needs.

SciPy has each of them, and the tests hold them to it. But loading it takes a quarter of such a check's time.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Edge = Literal["edge", "symmetric", "constant"]  # as `numpy.pad` has them
_WINDOWS_AT_ONCE = 100_000


def expit(x: ArrayLike) -> Any:
    """The logistic function, 1 / (1 + exp(-x)), without overflow."""
    return np.exp(-np.logaddexp(0, np.negative(x)))


def windows(values: Array, size: int, edge: Edge = "symmetric") -> Array:
    """A view with one more axis: the ``size`` values centred on each one along the last axis."""
    margins = [(0, 0)] * (values.ndim - 1) + [(size // 2, (size - 1) // 2)]
    return sliding_window_view(np.pad(values, margins, edge), size, axis=-1)


def running_percentile(values: Array, size: int, percent: float = 50, edge: Edge = "symmetric") -> Array:
    """The median, or another percentile, of the ``size`` values centred on each one of a series.

    >>> running_percentile(np.array([1, 2, 9, 4, 5]), 3).tolist()
    [1, 2, 4, 5, 5]
    """
    around, rank = windows(values, size, edge), min(int(size * percent / 100), size - 1)
    starts = range(0, len(values), _WINDOWS_AT_ONCE)
    return np.concatenate([np.sort(around[start : start + _WINDOWS_AT_ONCE])[:, rank].copy() for start in starts])


def spline_weights(knots: Array, wanted: ArrayLike) -> Array:
    """The matrix that takes values at the ``knots`` to the ``wanted`` places, by a not-a-knot cubic spline.

    Beyond the ends, the spline runs on. Through three knots it is a parabola, and through two a line.
    """
    places, count, width = np.asarray(wanted, float), len(knots), np.diff(knots)
    own, inner = np.eye(count), np.arange(1, count - 1)
    jumps = np.diff(own, axis=0) / width[:, None]  # the slope of each span, or the third derivative from the second
    system, sides = own.copy(), np.zeros((count, count))
    system[inner, inner - 1], system[inner, inner + 1] = width[:-1], width[1:]
    system[inner, inner], sides[inner] = 2 * (width[:-1] + width[1:]), 6 * np.diff(jumps, axis=0)
    if count > 3:
        system[[0, -1]] = jumps[[0, -1]] - jumps[[1, -2]]
    elif count == 3:
        system[[0, -1]] = jumps
    curvature = np.linalg.solve(system, sides)
    span = (np.searchsorted(knots, places, "right") - 1).clip(0, count - 2)
    step = width[span][..., None]
    after = (places - knots[span])[..., None] / step
    before = 1 - after
    bow = (before**3 - before) * curvature[span] + (after**3 - after) * curvature[span + 1]
    return before * own[span] + after * own[span + 1] + bow * step**2 / 6


class Minimum(NamedTuple):
    """Where a search ended: the unknowns, the residuals and their Jacobian there, and half their sum of squares."""

    x: Array
    fun: Array
    jac: Array
    cost: float


def least_squares(solve: Callable[[Array], tuple[Array, Array]], start: Array, tolerance: float, most: int) -> Minimum:
    """Gauss-Newton steps within a trust region, for unknowns of the order of one.

    ``solve`` gives the residuals and their Jacobian, which must have full rank. The search ends after ``most`` calls,
    or with a step that went as foreseen and lowered the cost by less than the share ``tolerance``.
    """

    def at(x: Array) -> Minimum:
        residuals, slopes = solve(x)
        return Minimum(x, residuals, slopes, float(residuals @ residuals) / 2)

    best, radius = at(start), float(np.linalg.norm(start)) or 1.0
    for _ in range(most - 1):
        step = _step_within(radius, best)
        length, foreseen = float(np.linalg.norm(step)), best.cost - np.sum((best.fun + best.jac @ step) ** 2) / 2
        if not foreseen > 0:
            break
        trial = at(best.x + step)
        gained = best.cost - trial.cost
        if not gained >= foreseen / 4:
            radius = length / 4
        elif gained < tolerance * best.cost:
            return trial
        elif gained > 0.75 * foreseen and length > 0.95 * radius:
            radius *= 2
        if gained > 0:
            best = trial
    return best


def _step_within(radius: float, point: Minimum) -> Array:
    """The Gauss-Newton step, damped until it is no longer than ``radius``. Newton's method finds the damping."""
    squares, axes = np.linalg.eigh(point.jac.T @ point.jac)
    step = -(axes.T @ (point.jac.T @ point.fun)) / squares
    while (length := np.linalg.norm(step)) > 1.001 * radius:
        damping = (length / radius - 1) * length**2 / np.sum(step**2 / squares)
        step, squares = step * squares / (squares + damping), squares + damping
    return axes @ step
