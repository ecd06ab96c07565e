"""Scoring both estimates of the base on newly simulated piles."""

from collections.abc import Sequence

import joblib
import numpy as np

from castwell.core.display import track
from castwell.load.model.case import Estimate
from castwell.load.model.fit import WORST_MISFIT, fit
from castwell.load.model.trained import LoadModel, load_model
from castwell.load.physics.transfer import Array
from castwell.load.training.prior import LoadPrior
from castwell.load.training.unfamiliar import UnfamiliarLoadPrior

WORLDS = {"training": LoadPrior, "unfamiliar": UnfamiliarLoadPrior}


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


def evaluate(
    count: int,
    seed: int,
    *,
    world: str = "training",
    model: LoadModel | None = None,
    telltale: bool = False,
    jobs: int = -1,
) -> dict[str, float | None]:
    """Score the network and the fit on ``count`` piles of one of `WORLDS`.

    Every pile is scored, also one that a check would decline. ``answered`` is the share that it would not.
    """
    model, pool = model or load_model(), joblib.Parallel(jobs if count > 50 else 1, return_as="generator")
    work = (joblib.delayed(_pile)([seed, n], world, telltale, model) for n in range(count))
    piles = list(track(pool(work), "Scoring", count))
    figures: dict[str, float | None] = {}
    for source in ("network", "fit"):
        scores = score([truth for truth, _ in piles], [answers[source][0] for _, answers in piles])
        scores["answered"] = float(np.mean([answers[source][1] for _, answers in piles]))
        figures |= {f"{source}_{name}": value for name, value in scores.items()}
    return figures


def _pile(
    seed: list[int], world: str, telltale: bool, model: LoadModel
) -> tuple[Array, dict[str, tuple[Estimate, bool]]]:
    test = WORLDS[world](np.random.default_rng([*seed, 1])).test()
    case, truth = test if telltale else test.without_telltale()
    fitted = fit(case)
    return truth, {
        "network": (model.estimate(case), model.refusal(case) is None),
        "fit": (fitted.base(), fitted.misfit <= WORST_MISFIT),
    }
