"""Sliding windows, for which a check would otherwise load all of `scipy.ndimage`."""

from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Edge = Literal["edge", "symmetric", "constant"]  # as `numpy.pad` has them


def windows(values: NDArray[Any], size: int, edge: Edge = "symmetric") -> NDArray[Any]:
    """A view with one more axis: the ``size`` values centred on each one along the last axis."""
    margins = [(0, 0)] * (values.ndim - 1) + [(size // 2, (size - 1) // 2)]
    return sliding_window_view(np.pad(values, margins, edge), size, axis=-1)


def running_percentile(values: NDArray[Any], size: int, percent: float = 50, edge: Edge = "symmetric") -> NDArray[Any]:
    """The median, or another percentile, of the ``size`` values centred on each one of a series.

    >>> running_percentile(np.array([1, 2, 9, 4, 5]), 3).tolist()
    [1, 2, 4, 5, 5]
    """
    return np.sort(windows(values, size, edge))[..., min(int(size * percent / 100), size - 1)].copy()
