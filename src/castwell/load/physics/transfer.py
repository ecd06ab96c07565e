r"""Load transfer along a pile, by marching from its far end to where it is loaded.

.. math:: dQ/dx = P\,t(z), \qquad dz/dx = Q/EA

``x`` runs towards the load, ``Q`` is the axial force in kN, ``P`` the perimeter in m, ``t`` the shaft's shear in kPa,
``z`` the movement against the ground in mm, and ``EA`` is in MN. Each movement of the far end gives one point of the
load's curve, so nothing is iterated, and many piles and many movements are solved in one pass.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]


class Piece(NamedTuple):
    """A short length of pile: its length over its ``EA``, and the force that the ground puts on it at a movement."""

    mm_per_kn: Array | float
    resistance_kn: Callable[[Array], Array]


class PileResponse(NamedTuple):
    """At each joint between pieces, from the far end to the load: arrays of (pile, movement of the far end)."""

    force_kn: list[Array]
    movement_mm: list[Array]


def march(pieces: Iterable[Piece], end_mm: Array, end_kn: Array) -> PileResponse:
    r"""The force and the movement at each joint, for some movements of the pile's far end.

    .. math:: z_m = z_i + f Q_i / 2, \quad Q_{i+1} = Q_i + R(z_m), \quad z_{i+1} = z_m + f Q_{i+1} / 2

    This is the load-transfer method of Coyle and Reese (1966), as recalled. The ground acts at the middle of each
    piece, so the error is of second order in the pieces' length.

    Parameters
    ----------
    pieces
        From the far end to the load: each one's flexibility :math:`f` in mm/kN, and its resistance :math:`R` in kN.
    end_mm, end_kn
        The far end's movement, and the force on it there.

    Examples
    --------
    >>> response = march([Piece(0.001, lambda z: 500 + 0 * z)], np.array(2.0), np.array(1000.0))
    >>> float(response.force_kn[-1]), float(response.movement_mm[-1])
    (1500.0, 3.25)
    """
    forces, movements = [end_kn], [end_mm]
    for piece in pieces:
        half = piece.mm_per_kn / 2
        middle = movements[-1] + half * forces[-1]
        forces.append(forces[-1] + piece.resistance_kn(middle))
        movements.append(middle + half * forces[-1])
    return PileResponse(forces, movements)


def end_movements(largest_mm: float, count: int) -> Array:
    """Movements of the far end that span a test. A long pile's toe has barely stirred when its head has moved 1 mm."""
    return (largest_mm * np.exp(-15 * np.linspace(1, 0, count) ** 1.9)).astype("f4")[None]


class Places:
    """Where each pile's ``rising`` quantity takes the ``wanted`` values. Call it to read another quantity there.

    Both are positive, and are interpolated by their logarithms.
    """

    def __init__(self, rising: Array, wanted: Array) -> None:
        known, sought = np.log(np.maximum.accumulate(rising, axis=1)), np.log(wanted).astype(rising.dtype)
        below = (known[:, 1:-1, None] < sought).sum(1)
        self._shape = known.shape
        self._index = below + known.shape[1] * np.arange(len(known))[:, None]
        low, high = known.ravel()[self._index], known.ravel()[self._index + 1]
        self._weight = np.minimum((sought - low) / np.maximum(high - low, 1e-6), 1.5)

    def __call__(self, quantity: Array) -> Array:
        flat = np.broadcast_to(quantity, self._shape).ravel()
        low, high = (np.log(np.maximum(flat[self._index + step], 1e-20)) for step in (0, 1))
        return np.exp(low + self._weight * (high - low))
