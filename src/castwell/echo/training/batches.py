"""Batches of stored tests with their answers, and the loss."""

import numpy as np

from castwell.echo.model import features, network
from castwell.echo.model.features import CELL_TIMES, SAMPLE_CELLS
from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights

BATCH = 48
_CRACK_MS = 0.03
_QUANTILES = np.array([0.05, 0.5, 0.95], "f4")


def jittered(data: Arrays, rows: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Each time a test is shown, its clock runs a little fast or slow, so that it is never quite the same."""
    velocity, facts = data["velocity"][rows], data["facts"][rows].copy()
    zero, samples = features.BEFORE * features.FINE, np.arange(velocity.shape[1])
    stretch = rng.uniform(0.96, 1.04, (len(rows), 1))
    fine = np.fft.irfft(np.fft.rfft(np.hstack([velocity, velocity[:, ::-1]])), 8 * len(samples)) * 4
    velocity = np.array(
        [np.interp(4 * (zero + (samples - zero) * k), np.arange(len(v)), v) for v, k in zip(fine, stretch, strict=True)]
    )
    facts[:, :1] *= stretch
    return velocity, facts


def batch(data: Arrays, rows: Tensor, rng: np.random.Generator) -> Arrays:
    (velocity, facts), flaws = jittered(data, rows, rng), data["flaws"][rows]
    cell_ms, end_ms = facts[:, :1], facts[:, 4:5]
    last_ms = np.minimum(end_ms, cell_ms * SAMPLE_CELLS[-1])
    toe_ms, top_ms = data["toe_ms"][rows], flaws[..., 0]
    there = (flaws[..., 2] > 0) & (top_ms < last_ms)
    neck, bulge = there & (flaws[..., 2] < 1), there & (flaws[..., 2] > 1)
    at, near = _bell(SAMPLE_CELLS, top_ms / cell_ms, 0.3), _bell(CELL_TIMES, top_ms / cell_ms, 0.8)
    owner = (near * there[..., None]).argmax(1)
    height_ms = np.take_along_axis(flaws[..., 1] - top_ms, owner, 1)
    lesson = {
        "inputs": features.extract(velocity, facts),
        "toe": np.hstack([_bell(SAMPLE_CELLS, toe_ms / cell_ms, 0.15)[:, 0] * (toe_ms < last_ms), toe_ms >= last_ms]),
        "necks": (at * neck[..., None]).sum(1),
        "bulges": (at * bulge[..., None]).sum(1),
        "near_neck": (near * neck[..., None]).sum(1),
        "near_bulge": (near * bulge[..., None]).sum(1),
        "ratio": np.take_along_axis(flaws[..., 2], owner, 1),
        "tall": height_ms > _CRACK_MS,
        "log_height": np.log(height_ms.clip(0.1, 3)),
        "fade": data["fade"][rows],
        "in_pile": cell_ms * CELL_TIMES < toe_ms,
    }
    return {name: values.astype("f4") for name, values in lesson.items()}


def _bell(times: Tensor, centres: Tensor, sigma: float) -> Tensor:
    bell = np.exp(-0.5 * np.minimum(((times - centres[..., None]) / sigma).astype("f4") ** 2, 60))
    return bell / bell.sum(-1, keepdims=True)


def loss(xp: Namespace, weights: Weights, lesson: Weights) -> tuple[Tensor, dict[str, Tensor]]:
    """The toe is one draw from a distribution over time, and flaws are Poisson processes along it.

    A crack has no section to measure, so it is left out of the best estimate of a ratio. The interval allows for it.
    """
    said, piles = network.forward(xp, weights, lesson["inputs"]), len(lesson["toe"])
    toe = said.toe - said.toe.max(1, keepdims=True)
    miss = lesson["ratio"][..., None] - said.ratio
    low, middle, high = xp.moveaxis(xp.maximum(_QUANTILES * miss, (_QUANTILES - 1) * miss), -1, 0)
    pinball = low + high + 3 * middle * lesson["tall"]
    sums = {
        "toe": xp.log(xp.exp(toe).sum(1)).sum() - (toe * lesson["toe"]).sum(),
        "necks": (xp.exp(xp.minimum(said.necks, 3)) - said.necks * lesson["necks"]).sum(),
        "bulges": (xp.exp(xp.minimum(said.bulges, 3)) - said.bulges * lesson["bulges"]).sum(),
        "ratio": (pinball * lesson["near_neck"]).sum(),
        "bulge_ratio": (abs(said.bulge_ratio - lesson["ratio"]) * lesson["near_bulge"]).sum(),
        "height": (abs(said.log_height - lesson["log_height"]) * (lesson["near_neck"] + lesson["near_bulge"])).sum(),
        "fade": (abs(said.fade - lesson["fade"]) / (1 + lesson["fade"]) * lesson["in_pile"]).sum() / features.CELLS,
    }
    shares = {"toe": 1, "necks": 1.3, "bulges": 0.4, "ratio": 20, "bulge_ratio": 1, "height": 1, "fade": 3}
    figures = {name: total / piles for name, total in sums.items()}
    return sum(shares[name] * figure for name, figure in figures.items()), figures
