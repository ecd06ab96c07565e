"""How near estimates of the base came to the truth."""

from collections.abc import Sequence

import numpy as np

from castwell.load.model.case import Estimate
from castwell.load.physics.transfer import Array


def r_squared(truth: Array, estimate: Array, where: Array | bool = True) -> Array:
    """Along the last axis, over the points that ``where`` marks."""
    truth, marked = np.broadcast_to(truth, estimate.shape), np.broadcast_to(where, estimate.shape).astype(bool)
    return 1 - np.mean(np.square(truth - estimate), axis=-1, where=marked) / np.var(truth, axis=-1, where=marked)


def score(truths: Sequence[Array], estimates: Sequence[Estimate]) -> dict[str, float]:
    """Over every step of these piles; and over their last steps alone, where the base carries most."""
    truth, (low, mean, high) = np.concatenate(truths), np.concatenate(estimates, axis=1)
    last, held = np.cumsum([len(each) for each in truths]) - 1, (truth >= low) & (truth <= high)
    return {
        "r2": float(r_squared(truth, mean)),
        "coverage": float(held.mean()),
        "last_step_coverage": float(held[last].mean()),
        "last_step_median_error": float(np.median(np.abs(mean - truth)[last] / np.maximum(truth[last], 1))),
    }
