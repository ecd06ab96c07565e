"""Defects as shapes. Each gives the stretch of a ray from the pile's axis that it covers.

That one question serves the solver's cells and the true loss alike. Positions are r·exp(i·azimuth), so the
real axis points north and the imaginary axis east. In a panel they point along its width and across it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]  # as in the solver, which is slow to import
Stretches = Callable[[Array], tuple[Array, Array]]
"""Where rays, given as a column of directions, enter and leave a shape. Both are (ray, disc)."""

Kind = Literal["inclusion", "neck", "soft_toe", "weak_concrete"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_FAR_M = 100.0


def circle_span(direction: Array, centre: Array | complex, radius: Array | float) -> tuple[Array, Array]:
    """Where rays enter and leave a circle. ``direction`` need not have unit length."""
    speed = np.abs(direction) ** 2
    middle = (centre * direction.conj()).real / speed
    half = np.sqrt(np.maximum(middle**2 - (np.abs(centre) ** 2 - radius**2) / speed, 0))
    return np.maximum(middle - half, 0), np.maximum(middle + half, 0)


def edge_along_m(rays: Array, radius_m: Array | float, half_width_m: float = 0.0) -> Array:
    """How far the edge lies along each ray: of a circle, or of a rectangle with this half thickness and half width."""
    if not half_width_m:
        return radius_m + np.zeros_like(rays)
    return 1 / np.maximum(np.abs(np.cos(rays)) / half_width_m, np.abs(np.sin(rays)) / radius_m)


@dataclass(frozen=True)
class Pocket:
    """An ellipse with the area of a circle of ``radius_m``, ``stretch`` times longer round the pile than across."""

    radius_m: float
    distance_m: float
    stretch: float = 1.0

    def span(self, turn: Array, size: Array) -> tuple[Array, Array]:
        root = np.sqrt(self.stretch)
        direction = np.cos(turn) * root + 1j * np.sin(turn) / root
        return circle_span(direction, self.distance_m * root, self.radius_m * size)


@dataclass(frozen=True)
class Rim:
    """All outside a circle ``bite_m`` smaller than the pile, which is pushed aside by ``lopsided`` bites."""

    pile_radius_m: float
    bite_m: float
    lopsided: float = 0.0

    def span(self, turn: Array, size: Array) -> tuple[Array, Array]:
        bite = self.bite_m * size
        _, edge = circle_span(np.exp(1j * turn), -self.lopsided * bite, self.pile_radius_m - bite)
        return edge, np.full_like(edge, _FAR_M)


@dataclass(frozen=True)
class Wedge:
    """All beyond ``inner_m`` over an arc. The defaults give the whole section."""

    inner_m: float = 0.0
    arc_rad: float = 2 * np.pi

    def span(self, turn: Array, size: Array) -> tuple[Array, Array]:
        inside = np.abs(np.angle(np.exp(1j * turn))) <= self.arc_rad * size / 2
        return self.inner_m * inside, _FAR_M * inside


@dataclass(frozen=True)
class Box:
    """A rectangle between two opposite corners. It tapers along the real axis."""

    low_m: complex
    high_m: complex

    def span(self, turn: Array, size: Array) -> tuple[Array, Array]:
        middle, half = (self.low_m + self.high_m).real / 2, (self.high_m - self.low_m).real / 2 * size
        x, y = np.cos(turn) + 1e-9, np.sin(turn) + 1e-9
        sides, faces = ((middle - half) / x, (middle + half) / x), (self.low_m.imag / y, self.high_m.imag / y)
        enters = np.maximum(np.maximum(np.minimum(*sides), np.minimum(*faces)), 0)
        return enters, np.maximum(np.minimum(np.maximum(*sides), np.maximum(*faces)), enters)


Shape = Pocket | Rim | Wedge | Box


@dataclass(frozen=True)
class Neighbour:
    """Older concrete beside the pile, down to its toe, that is still ``warmer_k`` than the ground."""

    shape: Shape
    warmer_k: float
    azimuth_rad: float = 0.0

    def stretches(self, rays: Array) -> tuple[Array, Array]:
        return self.shape.span(rays - self.azimuth_rad, np.ones(1))


class Measures(NamedTuple):
    """What a flaw takes from the design section: the share at its worst depth, and where that share's centroid is."""

    loss: float
    centroid_m: complex
    volume_m3: float


@dataclass(frozen=True)
class Flaw:
    """A defect in a simulated pile.

    Weak concrete lacks ``cement_lost`` of its cement; every other kind is filled with soil or slurry. With a
    ``taper`` of one the flaw fades to nothing at its ends, from its full size ``worst`` of the way down, as the
    distance from there to the power of its ``bluntness``.
    """

    kind: Kind
    top_m: float
    bottom_m: float
    shape: Shape = Wedge()
    azimuth_rad: float = 0.0
    cement_lost: float = 1.0
    taper: float = 0.0
    worst: float = 0.5
    conductivity_w_mk: float = 1.4
    capacity_mj_m3k: float = 3.0
    bluntness: float = 2.0

    def _size(self, depth_m: Array) -> Array:
        along = np.clip((depth_m - self.top_m) / (self.bottom_m - self.top_m), 0, 1) - self.worst
        along = along / np.where(along < 0, max(self.worst, 1e-9), max(1 - self.worst, 1e-9))
        return (1 - self.taper * np.minimum(np.abs(along) ** self.bluntness, 1)).astype("f4")

    def stretches(self, depth_m: Array) -> Stretches:
        """Where rays enter and leave the flaw at these depths."""
        size = np.ones(len(depth_m), "f4") if self.kind == "weak_concrete" else self._size(depth_m)
        return lambda rays: self.shape.span(rays - self.azimuth_rad, size)

    def lost(self, depth_m: Array) -> Array:
        """The share of the cement that is gone from the flaw at these depths."""
        return self.cement_lost * self._size(depth_m) if self.kind == "weak_concrete" else np.ones(len(depth_m))

    def measure(self, radius_m: float, half_width_m: float = 0.0) -> Measures:
        """The truth about this flaw in a pile of this design radius, or a panel of this half thickness and width."""
        count = 900 if half_width_m else 180
        rays = (np.arange(count)[:, None] + 0.5) * 2 * np.pi / count
        edge = edge_along_m(rays, radius_m, half_width_m)
        height = self.bottom_m - self.top_m
        depth = self.top_m + height * np.append(self.worst, (np.arange(8) + 0.5) / 8)
        (inner, outer), lost = np.minimum(self.stretches(depth)(rays), edge), self.lost(depth)
        squares = (outer**2 - inner**2).mean(0)
        moment = ((outer**3 - inner**3) * np.exp(1j * rays))[:, 0].mean() * 2 / 3
        volume = np.pi * height * (squares * lost)[1:].mean()
        return Measures(squares[0] * lost[0] / np.mean(edge**2), moment / max(squares[0], 1e-12), volume)


def inclusion_taking(
    loss: float, centre_m: complex, top_m: float, bottom_m: float, radius_m: float, half_width_m: float
) -> Flaw:
    """The round inclusion about this centre that takes this share of the section."""
    from scipy.optimize import brentq  # slow to load, and a check has no use for it

    def sized(size_m: float) -> Flaw:
        return Flaw("inclusion", top_m, bottom_m, Pocket(size_m, abs(centre_m)), float(np.angle(centre_m)))

    def surplus(size_m: float) -> float:
        return sized(size_m).measure(radius_m, half_width_m).loss - loss

    return sized(brentq(surplus, 0, 2 * (radius_m + half_width_m), xtol=1e-4))
