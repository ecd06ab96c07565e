"""A load test's readings, as its files have them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.reasons import Message
from castwell.load.config import SoilName

Array = NDArray[np.float64]
UNDATED = np.datetime64("2001-02-01")
"""Times of day that came with no date are given one before this."""
WANDER = 0.02
"""How far a jack's load may wander during a hold, as a share of the largest."""


class TwoCells(NamedTuple):
    """The load in each of two cells, and the downward movement of the upper cell's bottom plate."""

    lower_kn: Array
    upper_kn: Array
    middle_mm: Array


class DirectionClue(NamedTuple):
    """Why a record is, or may be, of a tension test."""

    why: str
    certain: bool


@dataclass(frozen=True)
class Movements:
    """A row for each reading, in the order read. The first is at no load, and all movements count from it.

    Attributes
    ----------
    down_mm
        The head's settlement; or, in a bidirectional test, the downward movement of the cell's bottom plate.
    up_mm
        The upward movement of the cell's top plate.
    telltales
        The movement, away from the load, of the ``HEAD``, the ``TOE`` and any other point. NaN where not read.
    dials
        Each of the head's dials, NaN where it was stuck or unread.
    minutes, held
        The time of each reading; and whether it counts from the start of its own step, or from the test's.
    clock, pressure_mpa
        For the table of readings: the time as it was written, and the jack's pressure.
    cells
        With cells at two levels, ``load_kn`` is the greater load, ``down_mm`` is below the lower cell and ``up_mm`` is
        above the upper.
    """

    load_kn: Array
    down_mm: Array
    up_mm: Array | None = None
    telltales: dict[str, Array] = field(default_factory=dict)
    minutes: Array | None = None
    held: bool = False
    dials: dict[str, Array] = field(default_factory=dict)
    clock: NDArray[np.datetime64] | None = None
    pressure_mpa: Array | None = None
    cells: TwoCells | None = None
    tension: DirectionClue | None = None

    @property
    def plates(self) -> list[Array]:
        """The movement of each point that is loaded: the head, or the plates of the cells."""
        return [each for each in (self.down_mm, self.up_mm, self.cells and self.cells.middle_mm) if each is not None]


@dataclass(frozen=True)
class Strains:
    """One table of strains, with compression positive. A gauge is named by its level and a letter: ``GL3A``."""

    load_kn: Array
    microstrain: dict[str, Array]


@dataclass(frozen=True)
class Borehole:
    """SPTs in order of depth below the ground.

    Attributes
    ----------
    blows
        N, scaled to a full drive where the test met refusal.
    energy
        The hammer's share of its free-fall energy; NaN if unknown.
    strata, descriptions
        The top, the bottom and the kind of each layer whose kind is known; and the log's words for each.
    """

    name: str
    depth_m: Array
    blows: Array
    refusal: NDArray[np.bool_]
    energy: Array
    strata: tuple[tuple[float, float, SoilName], ...] = ()
    ground_level_m: float | None = None
    messages: tuple[Message, ...] = ()
    descriptions: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out of the log, or assumed."""
        return tuple(map(str, self.messages))


@dataclass(frozen=True)
class LoadRecord:
    movements: Movements
    strains: tuple[Strains, ...] = ()
    gauge_depths: dict[str, float] = field(default_factory=dict)
    boreholes: tuple[Borehole, ...] = ()
    messages: tuple[Message, ...] = ()
