"""The heats that pass, for many slabs at once, with no assumption that more heat is worse."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import elementwise

from castwell.slab.physics.arrays import Array

Usage = Callable[[Array, NDArray[np.intp]], Array]
"""For pairs of a heat and a slab's number, the share of its limit that the slab uses. Up to 1 passes."""

_TOLERANCE = {"xrtol": 1e-3, "xatol": 0.01}


class Band(NamedTuple):
    """The highest range of heats that pass, for each slab.

    Both ends are NaN where no heat passes. ``highest`` is infinite where the last heat tried still passes.
    ``safest`` is the heat, of those tried, that uses the least of the limit.
    """

    lowest: Array
    highest: Array
    safest: Array


def passing_band(usage: Usage, count: int, ladder: ArrayLike) -> Band:
    """Try every heat of a rising ``ladder``, look into the lowest dip if all fail, then find the band's two edges."""
    rungs, slabs = np.asarray(ladder, dtype=float), np.arange(count)
    used = usage(np.tile(rungs, count), slabs.repeat(len(rungs))).reshape(count, -1)
    best = used.argmin(axis=1)
    safest = rungs[best]
    inside = np.where(used <= 1, rungs, -np.inf).max(axis=1)

    dips = np.flatnonzero(np.isinf(inside) & (best > 0) & (best < len(rungs) - 1))
    if len(dips):
        around = tuple(rungs[best[dips] + shift] for shift in (-1, 0, 1))
        bottom = elementwise.find_minimum(usage, around, args=(dips,), tolerances={"xrtol": 5e-3})
        safest[dips] = bottom.x
        inside[dips] = np.where(bottom.f_x <= 1, bottom.x, -np.inf)

    above = np.where(rungs > inside[:, None], rungs, np.inf).min(axis=1)
    below = np.where((rungs < inside[:, None]) & (used > 1), rungs, -np.inf).max(axis=1)
    lowest, highest = np.where(np.isinf(inside), np.nan, [[rungs[0]], [np.inf]])
    for edge, outside in ((highest, above), (lowest, below)):
        rows = np.flatnonzero(np.isfinite(inside) & np.isfinite(outside))
        if len(rows):
            edge[rows] = _edge(usage, rows, inside[rows], outside[rows])
    return Band(lowest, highest, safest)


def _edge(usage: Usage, slabs: NDArray[np.intp], inside: Array, outside: Array) -> Array:
    """The passing end of a tight bracket round the edge."""
    bracket = np.minimum(inside, outside), np.maximum(inside, outside)
    root = elementwise.find_root(
        lambda heat, slab: usage(heat, slab) - 1, bracket, args=(slabs,), tolerances=_TOLERANCE
    )
    return np.where(root.f_x <= 0, root.x, np.where(root.f_bracket[0] <= 0, *root.bracket))
