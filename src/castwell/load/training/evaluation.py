"""Scoring both estimates of the base on newly simulated piles."""

import joblib
import numpy as np

from castwell.core.display import track
from castwell.load.model.case import Estimate
from castwell.load.model.fit import WORST_MISFIT, fit
from castwell.load.model.trained import LoadModel
from castwell.load.physics.transfer import Array
from castwell.load.training import prior
from castwell.load.training.scores import score


def evaluate(
    count: int, seed: int, *, world: str, model: LoadModel, telltale: bool = False, jobs: int = -1
) -> dict[str, float | None]:
    """Every pile is scored, also one that a check would decline. ``answered`` is the share that it would not."""
    pool = joblib.Parallel(jobs if count > 50 else 1, return_as="generator")
    work = (joblib.delayed(_pile)([seed, n], world == "unfamiliar", telltale, model) for n in range(count))
    piles = list(track(pool(work), "Scoring", count))
    figures: dict[str, float | None] = {}
    for source in ("network", "fit"):
        scores = score([truth for truth, _ in piles], [answers[source][0] for _, answers in piles])
        scores["answered"] = float(np.mean([answers[source][1] for _, answers in piles]))
        figures |= {f"{source}_{name}": value for name, value in scores.items()}
    return figures


def _pile(
    seed: list[int], unfamiliar: bool, telltale: bool, model: LoadModel
) -> tuple[Array, dict[str, tuple[Estimate, bool]]]:
    test = prior.draw_test(np.random.default_rng([*seed, 1]), unfamiliar=unfamiliar)
    case, truth = test if telltale else prior.without_telltale(test)
    fitted = fit(case)
    return truth, {
        "network": (model.estimate(case), model.refusal(case) is None),
        "fit": (fitted.base(), fitted.misfit <= WORST_MISFIT),
    }
