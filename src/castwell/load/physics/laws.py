"""Families of t-z and q-z curves, each as a share of a reference resistance.

A shaft's curve takes the movement over that which mobilises half its strength. A base's curve takes the movement over
a tenth of the diameter, where it is 1, and the share of that movement which mobilises about half as much. ``form`` is
a standard normal number that picks a curve within its family.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from castwell.load.physics.transfer import Array


class Family(NamedTuple):
    shaft: Callable[[Array, Array], Array]
    base: Callable[[Array, Array, Array], Array]


def _hyperbolic_shaft(x: Array, form: Array) -> Array:
    """From a hyperbola to a curve with a sharper knee."""
    hyperbola = x / (1 + x)
    return hyperbola + (0.4 + 0.6 * np.tanh(0.7 * form)) * (x / np.sqrt(3 + x * x) - hyperbola)


def _hyperbolic_base(x: Array, half: Array, form: Array) -> Array:
    """A hyperbola in a power of the movement."""
    power = 0.82 + 0.28 * np.tanh(0.7 * form)
    bend, raised = np.minimum(1 / (half**-power - 1), 1), x**power
    return raised / (bend + (1 - bend) * raised)


HYPERBOLIC = Family(_hyperbolic_shaft, _hyperbolic_base)
"""The family that castwell fits, and trains on. The others serve only to test it."""


def reshaped(family: Family, shaft: Array, base: Array) -> Family:
    r"""Curves with another bend. A shaft's starts ``shaft`` times as stiff. Each keeps its reference resistance.

    .. math:: x' = x (k + x) / (1 + k x)

    The movement :math:`x` is over that which mobilises half the strength, and :math:`k` is ``shaft`` or ``base``.
    """

    def warped(x: Array, k: Array) -> Array:
        return x * (k + x) / (1 + k * x)

    return Family(
        lambda x, form: family.shaft(warped(x, shaft), form),
        lambda x, half, form: family.base(warped(x / half, base) / warped(1 / half, base), half, form),
    )


def _scaled(shape: Callable[[Array], Array]) -> Callable[[Array, Array, Array], Array]:
    return lambda x, half, form: shape(x / half) / shape(1 / half)


def _exponential(x: Array) -> Array:
    return -np.expm1(-0.693147 * x)


def _trilinear(x: Array) -> Array:
    """Frank and Zhao's: the slope falls to a fifth at half the strength."""
    return np.interp(x, [0, 1, 6], [0, 0.5, 1])


def _tabulated_shaft(x: Array, form: Array) -> Array:
    """The offshore table for clay, which peaks and then loses a tenth."""
    return np.interp(0.31 * x, [0, 0.16, 0.31, 0.57, 0.8, 1, 2], [0, 0.3, 0.5, 0.75, 0.9, 1, 0.9])


def _tabulated_base(x: Array) -> Array:
    return np.interp(0.013 * x, [0, 0.002, 0.013, 0.042, 0.073, 0.1], [0, 0.25, 0.5, 0.75, 0.9, 1])


def _power_shaft(x: Array, form: Array) -> Array:
    """Straight at first, so that a small load does not move the whole pile."""
    return np.minimum(np.minimum(2 * x, 0.5 * x ** (0.4 + 0.1 * np.tanh(form))), 1)


FAMILIES = {
    "hyperbolic": HYPERBOLIC,
    "exponential": Family(lambda x, form: _exponential(x), _scaled(_exponential)),
    "trilinear": Family(lambda x, form: _trilinear(x), _scaled(_trilinear)),
    "tabulated": Family(_tabulated_shaft, _scaled(_tabulated_base)),
    "power": Family(_power_shaft, lambda x, half, form: x ** (np.log(0.5) / np.log(half))),
}
