"""From the network's scores to echoes: where each is, how likely, and how large."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from castwell.echo.model import features, network
from castwell.echo.model.features import CELL_TIMES, SAMPLE_CELLS
from castwell.echo.recording import Array
from castwell.learning.archive import Arrays

TOE_TOLERANCE = 0.04
TOE_GIVEN = 0.5  # the calibration takes a less likely toe as unseen
DOUBTED = 1 / 3  # a neck this likely is reported, at least as a possible one
SHALLOW_M = 1.2  # above this, an echo merges with the impact and with the head's ringing
SIZED_OVER_M = 0.3  # a thin crack and a milder, taller neck echo alike, so both are sized over this height
_LEAST_COUNT = 0.03


class Toe(NamedTuple):
    """The toe's likeliest time between its 5 and 95 % points, and the chance that it is within `TOE_TOLERANCE` of that.

    The outer points take in every rival echo, so an unsure toe has a wide interval.
    """

    time_ms: tuple[float, float, float]
    chance: float


class FlawEcho(NamedTuple):
    """The echo of a flaw's top. ``expected`` is the number of such flaws that the network expects here."""

    time_ms: float
    height_ms: float
    expected: float
    ratio: tuple[float, float, float]

    @property
    def score(self) -> float:
        """Roughly the log odds that the flaw is there."""
        return float(np.log(min(self.expected, 1) / max(1.02 - self.expected, 0.02)))


class TraceReading(NamedTuple):
    """``fade`` is the logarithm of how much an echo has weakened, at each of ``time_ms``."""

    toe: Toe
    toe_later: Array  # the chance that the toe's echo comes after each of ``time_ms``
    necks: list[FlawEcho]
    bulges: list[FlawEcho]
    time_ms: Array
    fade: Array
    profile: Array  # (time, 3): as in `network.TraceAnswer`


def slack_ms(toe_ms: float) -> float:
    """How far apart two times may be and still mean one flaw: half a metre, or 5 % of the pile."""
    return max(0.25, 0.05 * toe_ms)


def read(weights: Arrays, velocity: Array, facts: Array) -> list[TraceReading]:
    """What the network makes of each of a batch of views."""
    said = network.forward(np, weights, features.extract(velocity, facts))
    return [
        _reading(network.TraceAnswer(*(part[n].astype(float) for part in said)), facts[n]) for n in range(len(facts))
    ]


def _reading(said: network.TraceAnswer, facts: Array) -> TraceReading:
    known = features.ViewFacts(*facts.tolist())
    cell_ms, end_ms = known.cell_ms, known.end_ms
    time_ms, cells_ms = cell_ms * SAMPLE_CELLS, cell_ms * CELL_TIMES
    chances = softmax(said.toe)[:-1] * (time_ms > 0)
    within = _sums(chances, time_ms, TOE_TOLERANCE * np.abs(time_ms) + cell_ms / 8)
    best = time_ms[within.argmax()]
    near = np.cumsum(chances * (np.abs(time_ms - best) < 2 * TOE_TOLERANCE * best + cell_ms / 4) + 1e-12)
    middle, whole = float(np.interp(0.5 * near[-1], near, time_ms + cell_ms / 8)), np.cumsum(chances + 1e-12)
    low, high = np.interp(np.array([0.05, 0.95]) * whole[-1], whole, time_ms + cell_ms / 8).tolist()
    chance = float(np.interp(middle, time_ms, within)) if middle < end_ms else 0.0
    toe = Toe((min(low, middle), middle, max(high, middle)), chance)

    def echoes(log_counts: Array, ratios: Array) -> list[FlawEcho]:
        counts = np.exp(np.minimum(log_counts, 3)) * (time_ms > 0) * (time_ms < end_ms)
        found: list[FlawEcho] = []
        reach = max(1.3 * cell_ms, 0.25)
        while (sums := _sums(counts, time_ms, reach)).max() > _LEAST_COUNT and len(found) < 6:
            centre = time_ms[(sums + 0.3 * _sums(counts, time_ms, reach / 2)).argmax()]
            own = counts * (np.abs(time_ms - centre) <= reach + cell_ms / 8)
            share = own.reshape(len(cells_ms), -1).sum(1) / own.sum()
            ratio = tuple((share @ ratios).tolist())
            time, height = float(own @ time_ms / own.sum()), float(np.exp(share @ said.log_height))
            found.append(FlawEcho(time, height, float(own.sum()), ratio))
            counts = counts * (np.abs(time_ms - centre) > 1.5 * reach)
        return sorted(found)

    return TraceReading(
        toe,
        1 - np.interp(cells_ms, time_ms, np.cumsum(chances)),
        echoes(said.necks, said.ratio),
        echoes(said.bulges, np.repeat(said.bulge_ratio[:, None], 3, 1)),
        cells_ms,
        np.maximum.accumulate(said.fade),
        said.profile,
    )


def _sums(values: Array, time_ms: Array, reach_ms: Array | float) -> Array:
    """At each time, the sum of the values within reach of it."""
    edges, total = time_ms + (time_ms[1] - time_ms[0]) / 2, np.cumsum(values)
    return np.interp(time_ms + reach_ms, edges, total) - np.interp(time_ms - reach_ms, edges, total)
