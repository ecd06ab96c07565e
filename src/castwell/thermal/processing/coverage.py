"""What the working sensors could see."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from castwell.core.result import Unseen
from castwell.thermal.cage import Cage
from castwell.thermal.io.record import runs
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.history import TemperatureHistory

FARTHEST_FROM_END_M = 0.8  # beyond it, over 2 % of soft toes are missed (benchmarks/thermal_toe.py)
_WIDEST_GAP_RAD = np.radians(205)  # beyond this, one side of the pile has no sensor
_WIDEST_ON_AXIS_M = 1.26  # across; in a wider pile, a central wire alone says little about the edge
_SIGHT_M = 0.3  # how far past a wire's end a sensor sees


@dataclass(frozen=True)
class Coverage:
    """``gap_rad`` is the widest angle between working wires at each depth of the lattice.

    It is zero where a central wire stands for the section. ``end_m`` is as deep as the wires were meant to see.
    """

    gap_rad: Array
    unseen: tuple[Unseen, ...]
    blind_m: float
    end_m: float
    short_of_end_m: float

    @property
    def seen(self) -> Array:
        return self.gap_rad <= _WIDEST_GAP_RAD


def lengths_m(mask: Array, history: TemperatureHistory, length_m: float) -> tuple[tuple[float, float], ...]:
    """The top and bottom of each stretch of the lattice where a mask holds."""
    edges = np.concatenate([[0], history.depth_m[1:] - history.spacing_m / 2, [length_m]])
    return tuple((edges[run.start], edges[run.stop]) for run in runs(mask))


def widest_gap_rad(azimuth_rad: Array, working: Array) -> Array:
    """For each column of ``working`` (wire, depth), the widest angle with no working wire."""
    if not len(azimuth_rad):
        return np.full(working.shape[1], 2 * np.pi)
    ahead = (azimuth_rad - azimuth_rad[:, None] - 1e-6) % (2 * np.pi) + 1e-6
    to_next = np.where(working, ahead[..., None], 2 * np.pi).min(1)
    return np.where(working.any(0), (to_next * working).max(0), 2 * np.pi)


def coverage(history: TemperatureHistory, cage: Cage, length_m: float, on_axis: bool = True) -> Coverage:
    """A lone dead sensor hides nothing, since its neighbours above and below see round it.

    With ``on_axis``, a central wire can stand for a slender pile below its cage.
    """
    depth, ring = history.depth_m, ~cage.central
    reach = int((_SIGHT_M + 0.02) / history.spacing_m)
    working = np.any(sliding_window_view(np.pad(history.alive, [(0, 0), (reach, reach)]), 2 * reach + 1, -1), axis=-1)
    gap = widest_gap_rad(cage.azimuth_rad[ring], working[ring])
    centre = np.any(working[cage.central], axis=0)
    if cage.layout == "axis":
        gap[centre] = 0
    end = cage.length_m or length_m
    below: Array = (depth > end) & (gap > _WIDEST_GAP_RAD)
    slender = on_axis and 2 * (cage.radius_m + cage.cover_m) <= _WIDEST_ON_AXIS_M
    if (slender or cage.layout == "axis") and centre[depth > end + 2 * _SIGHT_M].any():
        gap[below & centre], end = 0, length_m
    beyond = below & (depth > end)
    unseen: list[Unseen] = []

    def add(mask: Array, why: str, in_part: bool = False) -> None:
        for top, bottom in lengths_m(mask, history, length_m):
            unseen.append(Unseen(top_m=top, bottom_m=bottom, why=why, in_part=in_part))

    blind, nothing = (gap > _WIDEST_GAP_RAD) & ~beyond, ~working[ring].any(0)
    add(blind & nothing, "no working sensor")
    add(blind & ~nothing, "working wires on one side only")
    blind_m = sum(part.bottom_m - part.top_m for part in unseen)
    add(beyond, "below the cage")
    if cage.layout != "axis":
        add(gap == 0, "seen in part: only the central wire goes below the cage", True)
    for wire, label in enumerate(history.wires):
        add(~working[wire] & ~blind & ~below, f"seen in part: no readings from wire {label}", True)
    short = end - depth[history.alive.any(0) & (gap <= _WIDEST_GAP_RAD)].max(initial=0)
    return Coverage(gap, tuple(sorted(unseen, key=lambda part: part.top_m)), blind_m, end, short)
