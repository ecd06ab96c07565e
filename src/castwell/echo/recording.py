"""Hammer blows as an instrument recorded them. Every reader gives this, and so does the simulator."""

from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

from castwell.core.reasons import Message

Array = NDArray[Any]
Amount = TypeVar("Amount", float, Array)
Signal = Literal["acceleration", "velocity"]
Cause = Literal["clipped", "double hit", "inconsistent", "no blow", "left out", "a copy"]

USUAL_SPEED_M_S, CONCRETE_KG_M3 = 4000.0, 2400.0
FASTEST_STEP_MS, SLOWEST_STEP_MS, FEWEST_SAMPLES = 0.0005, 0.125, 64
MOST_BLOWS, MOST_SAMPLES = 200, 8_000_000
MEDIAN_TO_DEVIATION = 1.48  # a normal law's standard deviation over its median absolute one


@dataclass(frozen=True)
class Recording:
    """Blows on one pile.

    Attributes
    ----------
    blows
        (blow, sample), in any unit unless ``signal_known``, and then in m/s or m/s².
    signal
        None where the file doesn't say.
    force_n
        The hammer's force, shaped like ``blows``; in newtons if ``force_known``.
    files
        For each blow, the place of its file among the pile's. Empty if there is only one.
    labels
        What the file calls each blow; they are numbered from 1 otherwise.
    """

    blows: Array
    step_ms: float
    signal: Signal | None = None
    force_n: Array | None = None
    signal_known: bool = False
    force_known: bool = False
    labels: tuple[str, ...] = ()
    form: str = "simulation"
    notes: tuple[Message, ...] = ()
    files: tuple[int, ...] = ()

    def label(self, blow: int) -> str:
        return self.labels[blow] if self.labels else str(blow + 1)

    @property
    def all_labels(self) -> list[str]:
        return [self.label(blow) for blow in range(len(self.blows))]
