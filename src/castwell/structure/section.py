"""A section as designed, and what a defect takes from it.

A place is a complex number, from the centre. Its real part is north, or along a barrette's width. Its imaginary part
is east, or across the thickness.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.pile import Pile
from castwell.core.pile.sections import Circle, Rectangle, Section
from castwell.core.result import SectionLoss

Array = NDArray[Any]
CELLS_ACROSS = 72
"""Of a round pile. A barrette has as many cells in all."""
STRENGTH_PER_CEMENT = 4 / 3
"""The share of strength that goes with each share of cement, at the same water. Bolomey's law has the strength in
proportion to C/W - 0.5, and the mix is taken to have W/C = 0.5."""
_MOST_LOST = 0.995  # a few cells stay, so that the section still has a most compressed fibre
_FACE_SLOPE = 0.25  # of the edges of a neck on one face of a barrette
_FITS = 12  # rounds of moving a shape, until what it takes has the given centroid
_USUAL_BAR_M = 0.032  # to keep a core clear of bars that are not described


class Fibres(NamedTuple):
    """A grid over a section. Cells on a curved edge have part of their area."""

    place_m: Array
    area_m2: Array
    size_m: float


def half_sides_m(outline: Section) -> tuple[float, float]:
    if isinstance(outline, Rectangle):
        return outline.width_m / 2, outline.thickness_m / 2
    return outline.diameter_m / 2, outline.diameter_m / 2


def to_edge_m(outline: Section, place_m: Array) -> Array:
    return outline.to_edge_m(place_m.real, place_m.imag)


def edge_m(outline: Section) -> Array:
    """Places close together round the edge, with the first again at the end."""
    a, b = half_sides_m(outline)
    if isinstance(outline, Circle):
        return a * np.exp(2j * np.pi * np.linspace(0, 1, 361))
    return np.interp(np.linspace(0, 4, 361), range(5), _corners_m(a, b))


def _corners_m(a: float, b: float) -> Array:
    return a * np.array([1, 1, -1, -1, 1]) + 1j * b * np.array([-1, 1, 1, -1, -1])


@lru_cache(64)
def cells_of(outline: Section) -> Fibres:
    halves = np.array(half_sides_m(outline))
    counts = np.ceil(CELLS_ACROSS * halves / np.sqrt(halves.prod())).astype(int)
    sizes = 2 * halves / counts
    x, y = ((np.arange(count) + 0.5) * size - half for count, size, half in zip(counts, sizes, halves, strict=True))
    place = (x[:, None] + 1j * y).ravel()
    inside = np.clip(0.5 + to_edge_m(outline, place) / sizes.min(), 0, 1)
    return Fibres(place[inside > 0], inside[inside > 0] * outline.area_m2 / inside.sum(), float(sizes.max()))


@dataclass(frozen=True)
class DesignSection:
    """The outline and the main bars at one depth. ``inset_m`` runs from the edge to the bars' centres."""

    outline: Section
    bar_count: int
    bar_diameter_m: float
    inset_m: float

    @classmethod
    def of(cls, pile: Pile, depth_m: float) -> "DesignSection":
        given, outline = pile.structure, pile.section
        if isinstance(outline, Circle):
            outline = Circle(2 * float(pile.profile(depth_m).radius_m))
        count, size = given.bar_count or 0, given.bar_diameter_m or _USUAL_BAR_M
        for cage in sorted(given.lower_cages, key=lambda cage: cage.top_m):
            if cage.top_m <= depth_m:
                count, size = cage.bar_count, cage.bar_diameter_m or given.bar_diameter_m or size
        if given.bars_to_m is not None and depth_m >= given.bars_to_m:
            count = 0
        inset = given.bar_cover_m + size / 2
        if isinstance(outline, Circle):  # a wider casing leaves the cage as it is, and a narrower socket narrows it
            if given.bar_circle_m:
                inset = (pile.diameter_m - given.bar_circle_m) / 2
            inset += max(outline.diameter_m - pile.diameter_m, 0) / 2
        return cls(outline, count, size, inset)

    @property
    def cover_m(self) -> float:
        return self.inset_m - self.bar_diameter_m / 2

    @property
    def bars_fit(self) -> bool:
        """Whether they lie inside the outline, and apart from each other."""
        if self.bar_count < 2:
            return True
        if self.cover_m < 0 or self.inset_m >= min(half_sides_m(self.outline)):
            return False
        bars = self.bars_m()
        return len(bars) == self.bar_count and np.abs(bars - np.roll(bars, 1)).min() >= self.bar_diameter_m

    def bars_m(self, azimuth_rad: float = 0.0) -> Array:
        """The bars' centres. A lone bar is on the axis. A round cage has a bar at this azimuth."""
        if self.bar_count < 2:
            return np.zeros(self.bar_count, complex)
        return self.bar_line(self.bar_count, azimuth_rad)[0]

    def bar_line(self, count: int, azimuth_rad: float = 0.0) -> tuple[Array, Array]:
        """Places spaced round the line of the bars, with one at each corner, and the outward direction at each."""
        a, b = (half - self.inset_m for half in half_sides_m(self.outline))
        if isinstance(self.outline, Circle):
            outward = np.exp(1j * (azimuth_rad + 2 * np.pi * np.arange(count) / count))
            return a * outward, outward
        on_end = max(min(round(count // 2 * b / (a + b)), count // 2 - 1), 1)
        on_face = max(count // 2 - on_end, 1)
        corners, steps = _corners_m(a, b), [on_end, on_face] * 2
        steps[-1] += count % 2
        sides = [np.linspace(corners[side], corners[side + 1], steps[side], endpoint=False) for side in range(4)]
        return np.concatenate(sides), np.repeat([1, 1j, -1, -1j], steps)


Left = Callable[[Array], Array]
"""The share of the concrete's strength that is left at each place: nothing in soil, and all of it in sound concrete."""


def intact(place_m: Array) -> Array:
    return np.ones(place_m.shape)


def shapes_of(outline: Section, loss: SectionLoss, share: float) -> list[Left]:
    """The defect as a shape that takes this share of the section. If its place is unknown, the worst few.

    A pocket is a circle, cut off by the edge. A neck leaves a smaller circle, or bites into a barrette's face. A loss
    whose place is unknown is cut straight off one side.
    """
    cells, centroid, share = cells_of(outline), complex(*loss.place_m), min(share, _MOST_LOST)
    if share <= 0:
        return [intact]
    if loss.form == "weak":
        return [_weakened(cells, centroid, share)]
    if loss.form == "unknown":
        return [_cut_off(cells, side, share) for side in ((1,) if isinstance(outline, Circle) else (1j, 1))]
    in_rim = loss.form == "rim" or (loss.form == "base" and not centroid)
    if in_rim and isinstance(outline, Rectangle):
        return [_bitten(outline, centroid, share)]
    # The shape is placed at the estimated size, and then grows or shrinks about that place.
    sign, estimate = -1 if in_rim else 1, min(loss.share, _MOST_LOST)
    gain = -estimate / (1 - estimate) if in_rim else 1.0
    middle, farthest = gain * centroid, 2 * max(half_sides_m(outline))
    for _ in range(_FITS):
        lost = cells.area_m2 * (1 - _round(cells, middle, sign, estimate)(cells.place_m))
        middle += np.clip(gain, -1, 1) * (centroid - lost @ cells.place_m / max(lost.sum(), 1e-12))
        middle *= farthest / max(abs(middle), farthest)
    return [_round(cells, middle if centroid else 0j, sign, share)]


def _round(cells: Fibres, middle_m: complex, sign: int, share: float) -> Left:
    """Soil inside a circle; or with a ``sign`` of -1, outside it."""
    return _taking(cells, lambda at: sign * np.abs(at - middle_m), share)


def _bitten(outline: Rectangle, centroid_m: complex, share: float) -> Left:
    """Soil along the edge: evenly; or deepest at the centroid, and hardly on the other face."""

    def level_m(at: Array) -> Array:
        inward = np.maximum((centroid_m.imag - at.imag) * centroid_m.imag, 0) / (outline.thickness_m / 2)
        return to_edge_m(outline, at) + inward + (_FACE_SLOPE * np.abs(at - centroid_m) if centroid_m else 0)

    return _taking(cells_of(outline), level_m, share)


def _cut_off(cells: Fibres, side: complex, share: float) -> Left:
    return _taking(cells, lambda at: -(at * np.conj(side)).real, share)


def _taking(cells: Fibres, level_m: Callable[[Array], Array], share: float) -> Left:
    """Soil wherever the level is lowest, up to this share of the area. Its edge is blurred over one cell."""
    levels, half = level_m(cells.place_m), cells.size_m / 2
    edges = np.linspace(levels.min() - half, levels.max() + half, 400)
    area, _ = np.histogram(
        np.concatenate([levels + half * step for step in (-0.75, -0.25, 0.25, 0.75)]),
        edges,
        weights=np.tile(cells.area_m2, 4),
    )
    edge = np.interp(share * area.sum(), np.append(0, area.cumsum()), edges)
    return lambda at: np.clip(0.5 + (level_m(at) - edge) / cells.size_m, 0, 1)


def _weakened(cells: Fibres, centroid_m: complex, share: float) -> Left:
    """The cement that is missing changes linearly across the section, so as to have this centroid."""
    x, y = (np.average(part**2, weights=cells.area_m2) for part in (cells.place_m.real, cells.place_m.imag))

    def left(at: Array) -> Array:
        missing = share * (1 + centroid_m.real * at.real / x + centroid_m.imag * at.imag / y)
        return np.clip(1 - STRENGTH_PER_CEMENT * missing, 1 - _MOST_LOST, 1)

    return left


def bare_bars(section: DesignSection, bars_m: Array, left: Left) -> Array:
    """Whether soil touches each bar."""
    skin = section.bar_diameter_m / 2 * np.exp(2j * np.pi * np.arange(12) / 12)
    return np.asarray(left(bars_m[:, None] + skin).min(1) < 0.5)
