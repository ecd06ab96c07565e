"""Running the network over a pile of any length, and gathering its answer into defects."""

from dataclasses import dataclass

import numpy as np

from castwell.learning.archive import Arrays
from castwell.learning.layers import sigmoid
from castwell.thermal.model import features, network
from castwell.thermal.model.features import Survey
from castwell.thermal.model.network import LevelAnswer
from castwell.thermal.physics.stack import Array

_FAINTEST_LOGIT = -3.0
_APART_M = 0.45  # a level this near to a defect belongs to it
_OF_PEAK = 0.4  # the levels about a peak belong to it while their chance is this share of its own
_TOUCHING_M, _LEAST_HEIGHT_M = 0.15, 0.2


@dataclass(frozen=True)
class Candidate:
    """A place where the network suspects a defect. ``score`` is its highest logit there."""

    score: float
    kind: int
    top_m: float
    bottom_m: float
    loss: Array
    fullness: float
    centroid: complex


def matches(top_m: float, bottom_m: float, true_top_m: float, true_bottom_m: float) -> bool:
    """Whether a report is of a true defect: within 0.3 m of it, and less than 1.5 m taller."""
    near = top_m < true_bottom_m + 0.3 and bottom_m > true_top_m - 0.3
    return near and bottom_m - top_m < true_bottom_m - true_top_m + 1.5


def read_levels(weights: Arrays, survey: Survey) -> LevelAnswer:
    """The network's answer for every level, without the pile axis.

    A long pile is read in overlapping windows like those of the training, each trusted most in its middle.
    """
    count = len(survey.levels.depth_m)
    size = count if count <= features.MOST_LEVELS else features.WINDOW_LEVELS
    starts = np.linspace(0, count - size, 1 + int(np.ceil((count - size) / (size / 3)))).round().astype(int)
    trust = np.hanning(size + 2)[1:-1] ** 2
    weights = network.grown(weights)
    sums: list[Array] = []
    total = np.zeros(count)
    for start in starts:
        levels = slice(start, start + size)
        window = survey.window(levels)
        if np.isnan(window.temperature_c[window.ring]).all():
            continue
        inputs = {name: values[None] for name, values in features.extract(window).items()}
        parts = [values[0] for values in network.forward(np, weights, inputs)]
        sums = sums or [np.zeros((count, *values.shape[1:])) for values in parts]
        for summed, values in zip(sums, parts, strict=True):
            summed[levels] += (values.T * trust).T
        total[levels] += trust
    answer = LevelAnswer(*((summed.T / np.maximum(total, 1e-12)).T for summed in sums))
    return answer._replace(logit=np.where(total > 0, answer.logit, -np.inf))


def candidates(answer: LevelAnswer, levels_m: Array) -> list[Candidate]:
    """The peaks of the answer, strongest first."""
    found: list[Candidate] = []
    chance, free = sigmoid(np, answer.logit), np.ones(len(levels_m), bool)
    while (left := np.where(free, answer.logit, -np.inf)).max() > _FAINTEST_LOGIT:
        peak = int(left.argmax())
        high = free & (chance > _OF_PEAK * chance[peak])
        breaks = np.cumsum(~high)
        run = high & (breaks == breaks[peak])
        weight = chance[run] ** 2 * (0.1 + answer.reach_m[run].min(1).clip(0, 0.4))
        weight /= weight.sum()
        # Each end is told best by the levels near it.
        near = chance[run, None] / (0.3 + np.abs(answer.reach_m[run])) ** 2
        ends = ((levels_m[run, None] + answer.reach_m[run] * [-1, 1]) * near).sum(0) / near.sum(0)
        top, bottom = min(ends[0], ends.mean() - _LEAST_HEIGHT_M / 2), max(ends[1], ends.mean() + _LEAST_HEIGHT_M / 2)
        # A lower peak that the run leads into, with no dip between, is the same defect's flank.
        flank = any(top < other.bottom_m + _TOUCHING_M and bottom > other.top_m - _TOUCHING_M for other in found)
        if not flank:
            kind, centroid = int((weight @ answer.kind_logits[run]).argmax()), complex(*weight @ answer.centroid[run])
            loss, fullness = weight @ answer.loss[run], float(weight @ answer.fullness[run])
            found.append(Candidate(float(answer.logit[peak]), kind, top, bottom, loss, fullness, centroid))
        free &= ~run & ((levels_m < top - _APART_M) | (levels_m > bottom + _APART_M))
    return found
