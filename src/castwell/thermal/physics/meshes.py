"""The cells of a section: rings and sectors for a circle, rows and columns for a rectangle.

A position is a complex number. In a circle it is r·exp(iθ). In a rectangle its real part runs along the width, and
its imaginary part across the thickness.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from castwell.thermal.physics.flaws import Array, Stretches
from castwell.thermal.physics.kernel import Floats, Indices

_RAYS = 3  # per sector, to find the share of a cell that a shape covers


@dataclass(frozen=True)
class Mesh:
    """Rings and equal sectors, with θ = 0 where sector 0 starts.

    ``edges_m`` is (ring + 1, disc), or (ring + 1, 1) when the discs share their rings. A ``mirrored`` mesh covers
    half the disc, for a problem that is symmetric about θ = 0. A ``flat`` one has one sector, and its rings are
    layers on one side of an endless wall's middle plane.
    """

    edges_m: Array
    sectors: int
    thickness_m: Array
    mirrored: bool = False
    flat: bool = False

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.edges_m) - 1, self.sectors, len(self.thickness_m)

    @property
    def closed(self) -> bool:
        """Whether the last sector touches the first."""
        return not self.mirrored

    @property
    def angle(self) -> float:
        """The width of a sector in radians."""
        return (np.pi if self.mirrored else 2 * np.pi) / self.sectors

    @property
    def azimuth_rad(self) -> Array:
        """The direction of each cell from the axis."""
        return self.rays()

    def sizes(self) -> tuple[Floats, Floats, Floats]:
        """Each cell's width across the rings and its length round them, and the length of each face between rings."""
        edges = self.edges_m[:, None].astype("f4")
        if self.flat:
            return np.diff(edges, axis=0), np.ones(1, "f4"), np.ones(1, "f4")
        return np.diff(edges, axis=0), (edges[1:] + edges[:-1]) * (self.angle / 2), edges[1:-1] * self.angle

    def rays(self, per_sector: int = 1) -> Array:
        """Evenly spaced directions, as a column."""
        return ((np.arange(self.sectors * per_sector) + 0.5) * self.angle / per_sector)[:, None]

    def share_within(self, radius_m: Array) -> Floats:
        """The share of each ring's area that lies inside a radius given as (ray, disc)."""
        power = 1 if self.flat else 2
        areas = self.edges_m[:, None].astype("f4") ** power
        share = radius_m.astype("f4") ** power - areas[:-1]
        share /= np.diff(areas, axis=0)
        return np.clip(share, 0, 1, out=share)

    def share_covered(self, shape: Stretches, wall_m: Array | None = None) -> Floats:
        """The share of each cell that a shape covers, inside a wall given as (ray, disc)."""
        inner, outer = shape(self.rays(_RAYS))
        outer = outer if wall_m is None else np.minimum(outer, wall_m.repeat(_RAYS, 0))
        covered = np.maximum(self.share_within(outer) - self.share_within(inner), 0)
        return covered.reshape(*self.shape[:2], _RAYS, -1).mean(2)

    def wall_length_m(self, wall_m: Array) -> Floats:
        """How much of a wall, given as (ray, disc), runs through each cell."""
        edges = self.edges_m[:, :, None].astype("f4")
        return ((edges[:-1] < wall_m) & (wall_m <= edges[1:])) * np.float32(1 if self.flat else wall_m * self.angle)

    def stencil(self, position: Array) -> tuple[Indices, Floats]:
        """Cells and weights that interpolate at positions (probe, disc): quadratic across rings, cubic round them."""
        centres = np.broadcast_to((self.edges_m[1:] + self.edges_m[:-1]) / 2, self.shape[::2])
        line = np.vstack([-centres[:1], centres])  # runs on through the axis, to the first ring's far side
        radius, three = np.abs(position), np.arange(3)[:, None, None]
        nearest = (radius >= self.edges_m[1:-2, None]).sum(0) + 1
        node = nearest - 1 + three
        across = _lagrange(line[node, np.arange(self.shape[2])], radius)
        if self.sectors == 1:
            return _by_probe(np.maximum(node - 1, 0), across)
        turn = (np.angle(position) + np.pi * (node == 0)) / self.angle - 0.5
        first = np.floor(turn)
        around = _lagrange(np.arange(-1.0, 3)[:, None, None, None], turn - first)
        period = self.sectors * (2 if self.mirrored else 1)
        sector = (first.astype(int) + np.arange(-1, 3)[:, None, None, None]) % period
        sector = np.where(sector < self.sectors, sector, period - 1 - sector)
        return _by_probe(np.maximum(node - 1, 0) * self.sectors + sector, around * across)


@dataclass(frozen=True)
class Grid:
    """Rows across a rectangle's thickness, and columns along its width, which the kernel takes as rings and sectors.

    The rectangle is ``2 * half_width_m`` wide. Its wall is given as half the thickness on each of `rays`. A grid whose
    rows or columns start at zero holds one side of a symmetric problem.
    """

    rows_m: Array
    columns_m: Array
    thickness_m: Array
    half_width_m: float
    half_thickness_m: float

    closed: ClassVar[bool] = False

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.rows_m) - 1, len(self.columns_m) - 1, len(self.thickness_m)

    @property
    def azimuth_rad(self) -> Array:
        """The direction of each cell from the centre."""
        return np.arctan2(_centres(self.rows_m)[:, None], _centres(self.columns_m))[..., None]

    def sizes(self) -> tuple[Floats, Floats, Floats]:
        """Each cell's size across and along, and the length of each face between rows."""
        along = np.diff(self.columns_m).astype("f4")[:, None]
        return np.diff(self.rows_m).astype("f4")[:, None, None], along, along

    def rays(self) -> Array:
        """The directions of the columns' ends on one face and then on the other, as a column."""
        return np.arctan2(np.array([[-1], [1]]) * self.half_thickness_m, _centres(self.columns_m)).reshape(-1, 1)

    def _depth_in(self, wall_m: Array) -> Floats:
        """How far the wall lies beyond each cell's inner side, over the cell's size."""
        faces = wall_m.astype("f4").reshape(len(wall_m) // self.shape[1], self.shape[1], wall_m.shape[1])
        wall = faces[np.where(_centres(self.rows_m) > 0, -1, 0)]
        inner = np.minimum(np.abs(self.rows_m[1:]), np.abs(self.rows_m[:-1])).astype("f4")
        return (wall - inner[:, None, None]) / self.sizes()[0]

    def _in_width(self) -> Floats:
        return (np.abs(_centres(self.columns_m)) < self.half_width_m).astype("f4")[:, None]

    def share_within(self, wall_m: Array) -> Floats:
        """The share of each cell that lies inside a wall given as (ray, disc)."""
        return self._depth_in(wall_m).clip(0, 1) * self._in_width()

    def share_covered(self, shape: Stretches, wall_m: Array | None = None) -> Floats:
        """The share of each cell that a shape covers, from four points in it. The caller trims it to the wall."""
        x, y = (
            (edges[:-1, None] + np.diff(edges)[:, None] * [0.25, 0.75]).ravel()
            for edges in (self.columns_m, self.rows_m)
        )
        points = (x + 1j * y[:, None]).reshape(-1, 1).astype("c8")
        inner, outer = shape(np.angle(points))
        covered = (inner <= np.abs(points)) & (np.abs(points) < outer)
        return covered.reshape(self.shape[0], 2, self.shape[1], 2, -1).mean((1, 3), "f4")

    def wall_length_m(self, wall_m: Array) -> Floats:
        """How much of the two faces runs through each cell."""
        depth = self._depth_in(wall_m)
        return ((depth > 0) & (depth <= 1)) * self._in_width() * self.sizes()[1]

    def stencil(self, position: Array) -> tuple[Indices, Floats]:
        """Cells and weights that interpolate at positions (probe, disc), by a parabola each way."""
        (row, across), (column, along) = _nearest(self.rows_m, position.imag), _nearest(self.columns_m, position.real)
        return _by_probe(row * self.shape[1] + column[:, None], across * along[:, None])


def _centres(edges: Array) -> Array:
    return (edges[1:] + edges[:-1]) / 2


def _nearest(edges: Array, x: Array) -> tuple[Array, Array]:
    """The three cells about each place, or all of fewer, and their weights."""
    count = min(len(edges) - 1, 3)
    cells = (np.searchsorted(edges, x) - 2).clip(0, len(edges) - 1 - count) + np.arange(count)[:, None, None]
    return cells, _lagrange(_centres(edges)[cells], x)


def _lagrange(nodes: Array, x: Array) -> Array:
    weights = np.ones((len(nodes), *x.shape))
    for i in range(len(nodes)):
        for j in range(len(nodes)):
            if i != j:
                weights[i] *= (x - nodes[j]) / (nodes[i] - nodes[j])
    return weights


def _by_probe(cells: Array, weights: Array) -> tuple[Indices, Floats]:
    """From (..., probe, disc) to the kernel's (probe, disc, point)."""

    def turned(values: Array, dtype: str) -> Array:
        return np.ascontiguousarray(values.reshape(-1, *values.shape[-2:]).transpose(1, 2, 0), dtype)

    return turned(cells, "u4"), turned(weights, "f4")
