"""Batches of stored tests with their answers, and the loss."""

import numpy as np

from castwell.echo.model import features, network
from castwell.echo.model.features import CELL_TIMES, SAMPLE_CELLS, ViewFacts
from castwell.echo.training.dataset import FlawEchoes
from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights

BATCH = 48
_CRACK_MS, _LEAST_LOG_RATIO = 0.03, -1.5
_QUANTILES = np.array([0.05, 0.5, 0.95], "f4")
_SHARES = {"toe": 1, "necks": 1.3, "bulges": 0.4, "ratio": 20, "bulge_ratio": 1, "height": 1, "fade": 3, "profile": 40}


def jittered(data: Arrays, rows: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Each time a test is shown, its clock runs a little fast or slow, so that it is never quite the same."""
    velocity, facts = data["velocity"][rows], data["facts"][rows].copy()
    zero, samples = features.BEFORE * features.FINE, np.arange(velocity.shape[1])
    stretch = rng.uniform(0.96, 1.04, (len(rows), 1))
    fine = np.fft.irfft(np.fft.rfft(np.hstack([velocity, velocity[:, ::-1]])), 8 * len(samples)) * 4
    velocity = np.array(
        [np.interp(4 * (zero + (samples - zero) * k), np.arange(len(v)), v) for v, k in zip(fine, stretch, strict=True)]
    )
    ViewFacts(*facts.T).cell_ms[:] *= stretch[:, 0]
    return velocity, facts


def batch(data: Arrays, rows: Tensor, rng: np.random.Generator) -> Arrays:
    """The network's inputs for these rows of a data set, and the true answers at each sample or cell."""
    (velocity, facts), toe_ms = jittered(data, rows, rng), data["toe_ms"][rows]
    known = ViewFacts(*facts.T[..., None])
    top_ms, bottom_ms, ratio = FlawEchoes(*np.moveaxis(data["flaws"][rows], -1, 0))
    cell_ms, last_ms = known.cell_ms, np.minimum(known.end_ms, known.cell_ms * SAMPLE_CELLS[-1])
    there = (ratio > 0) & (top_ms < last_ms)
    neck, bulge = there & (ratio < 1), there & (ratio > 1)
    at, near = _bell(SAMPLE_CELLS, top_ms / cell_ms, 0.3), _bell(CELL_TIMES, top_ms / cell_ms, 0.8)
    owner = (near * there[..., None]).argmax(1)
    height_ms = np.take_along_axis(bottom_ms - top_ms, owner, 1)
    shown = {
        "inputs": features.extract(velocity, facts),
        "toe": np.hstack([_bell(SAMPLE_CELLS, toe_ms / cell_ms, 0.15)[:, 0] * (toe_ms < last_ms), toe_ms >= last_ms]),
        "necks": (at * neck[..., None]).sum(1),
        "bulges": (at * bulge[..., None]).sum(1),
        "near_neck": (near * neck[..., None]).sum(1),
        "near_bulge": (near * bulge[..., None]).sum(1),
        "ratio": np.take_along_axis(ratio, owner, 1),
        "tall": height_ms > _CRACK_MS,
        "log_height": np.log(height_ms.clip(0.1, 3)),
        "fade": data["fade"][rows],
        "in_pile": cell_ms * CELL_TIMES < toe_ms,
    }
    if "profile" in data:  # the first data sets have none
        clocks = zip(cell_ms, ViewFacts(*data["facts"][rows].T).cell_ms, data["profile"][rows], strict=True)
        profiles = [np.interp(cell * CELL_TIMES, stored * CELL_TIMES, profile) for cell, stored, profile in clocks]
        shown["profile"] = np.maximum(profiles, _LEAST_LOG_RATIO)
        shown["in_shaft"] = (CELL_TIMES > 0) & (cell_ms * (CELL_TIMES + 0.5) < np.minimum(toe_ms, known.end_ms))
    return {name: values.astype("f4") for name, values in shown.items()}


def _bell(times: Tensor, centres: Tensor, sigma: float) -> Tensor:
    bell = np.exp(-0.5 * np.minimum(((times - centres[..., None]) / sigma).astype("f4") ** 2, 60))
    return bell / bell.sum(-1, keepdims=True)


def loss(xp: Namespace, weights: Weights, shown: Weights) -> tuple[Tensor, dict[str, Tensor]]:
    """The toe is one draw from a distribution over time, and flaws are Poisson processes along it.

    A crack has no section to measure, so it is left out of the best estimate of a ratio. The interval allows for it.
    """
    said, piles = network.forward(xp, weights, shown["inputs"]), len(shown["toe"])
    toe = said.toe - said.toe.max(1, keepdims=True)
    miss = shown["ratio"][..., None] - said.ratio
    low, middle, high = xp.moveaxis(xp.maximum(_QUANTILES * miss, (_QUANTILES - 1) * miss), -1, 0)
    pinball = low + high + 3 * middle * shown["tall"]
    sums = {
        "toe": xp.log(xp.exp(toe).sum(1)).sum() - (toe * shown["toe"]).sum(),
        "necks": (xp.exp(xp.minimum(said.necks, 3)) - said.necks * shown["necks"]).sum(),
        "bulges": (xp.exp(xp.minimum(said.bulges, 3)) - said.bulges * shown["bulges"]).sum(),
        "ratio": (pinball * shown["near_neck"]).sum(),
        "bulge_ratio": (abs(said.bulge_ratio - shown["ratio"]) * shown["near_bulge"]).sum(),
        "height": (abs(said.log_height - shown["log_height"]) * (shown["near_neck"] + shown["near_bulge"])).sum(),
        "fade": (abs(said.fade - shown["fade"]) / (1 + shown["fade"]) * shown["in_pile"]).sum() / features.CELLS,
    }
    if "profile" in shown:
        off = shown["profile"][..., None] - said.profile
        shaft = xp.maximum(_QUANTILES * off, (_QUANTILES - 1) * off) @ np.array([2, 1, 1], "f4")
        sums["profile"] = (shaft * shown["in_shaft"]).sum() / features.CELLS
    figures = {name: total / piles for name, total in sums.items()}
    return sum(_SHARES[name] * figure for name, figure in figures.items()), figures
