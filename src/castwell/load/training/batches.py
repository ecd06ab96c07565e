"""Batches of stored load steps, and what counts as a wrong answer."""

import numpy as np

from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights, cross_entropy, sigmoid
from castwell.load.model.network import logits

_BATCH = 1024
_FLOOR = 3e-4  # shares below this are all alike


def steps_of(piles: Arrays, rows: slice) -> Arrays:
    """These rows of a data set, with a row for each step."""
    return {
        name: piles[name][rows].reshape(-1, *piles[name].shape[2:]) for name in ("features", "share", "applied_kpa")
    }


def batch(steps: Arrays, rng: np.random.Generator) -> Arrays:
    rows = rng.integers(len(steps["share"]), size=_BATCH)
    return {name: values[rows] for name, values in steps.items()}


def loss(xp: Namespace, weights: Weights, batch: Arrays) -> tuple[Tensor, dict[str, Tensor]]:
    """Cross-entropy is least at the mean share, and the pinball loss at the quantiles."""
    low, mean, high = logits(xp, weights, batch["features"]).T
    share, stress = batch["share"], batch["applied_kpa"] / 1e4
    bounded = xp.clip(share, _FLOOR, 1 - _FLOOR)
    truth = xp.log(bounded / (1 - bounded))
    pinball = sum(
        xp.maximum(q * (truth - end), (q - 1) * (truth - end)).mean() for q, end in ((0.05, low), (0.95, high))
    )
    entropy = (cross_entropy(xp, mean, share) * (0.3 + stress)).mean()
    error = xp.square((sigmoid(xp, mean) - share) * stress).mean() / (share * stress).var()
    return 20 * entropy + pinball, {"r2": 1 - error}
