"""A load test's readings, as its files have them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from castwell.core.reasons import Message
from castwell.load.config import SoilName

Array = NDArray[np.float64]
WANDER = 0.02
"""How far a jack's load may wander during a hold, as a share of the largest."""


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
    """

    load_kn: Array
    down_mm: Array
    up_mm: Array | None = None
    telltales: dict[str, Array] = field(default_factory=dict)
    minutes: Array | None = None
    held: bool = False
    dials: dict[str, Array] = field(default_factory=dict)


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
    strata
        The top, the bottom and the kind of each layer whose kind is known.
    """

    name: str
    depth_m: Array
    blows: Array
    refusal: NDArray[np.bool_]
    energy: Array
    strata: tuple[tuple[float, float, SoilName], ...] = ()
    ground_level_m: float | None = None
    messages: tuple[Message, ...] = ()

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
