"""Training the echo model."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from castwell.echo.model import network
from castwell.echo.model.trained import EchoModel, load_model
from castwell.echo.outcomes import ConfirmedPile
from castwell.echo.training import batches, confirmed, dataset
from castwell.echo.training.calibration import calibrate
from castwell.learning import campaign
from castwell.learning.archive import Arrays, Card
from castwell.learning.layers import Namespace, Tensor, Weights
from castwell.learning.runs import Run
from castwell.learning.training import Recipe, Task

_FEWEST_PILES, _HELD_OUT = 100, 0.04
_FEWEST_TO_RECALIBRATE = 2000  # with fewer, a lightly refined model is better served by its old calibration and ranges
_RATE, _REFINING_RATE, _CONFIRMED_RATE = 3e-3, 9e-4, 2e-4
_CONFIRMED_SHARE = 0.3  # of the loss, against the simulations' 1


def train_model(
    data: Path,
    out: Path,
    *,
    epochs: int = 28,
    steps: int = 500,
    seed: int = 1,
    start: EchoModel | None = None,
    outcomes: Sequence[ConfirmedPile] = (),
) -> EchoModel:
    """Train on a campaign, calibrate on the piles held out of it, and save the model.

    A model to ``start`` from is refined at a lower rate. With ``outcomes``, that is the shipped model by default, the
    rate is lower still, and every batch of simulations is joined by records of those piles.
    """
    described = dataset.DATASET.open(data, 2 * _FEWEST_PILES)
    rng, held = np.random.default_rng(seed), max(int(_HELD_OUT * described.count), _FEWEST_PILES)
    real: Arrays = {}
    about: Card = {}
    if outcomes:
        start = start or load_model()
        real, used, passed = confirmed.confirmed_rows(outcomes, start, rng)
        digest = hashlib.sha256(b"".join(values.tobytes() for values in real.values())).hexdigest()
        about = {"confirmed": {"piles": used, "passed_over": passed, "sha256": digest}}
        held = max(held, min(described.count // 4, 10_000))  # a short run needs few piles, and its calibration many
    piles = campaign.gathered(data, dataset.DATASET.name)
    order = np.concatenate([held + rng.permutation(described.count - held) for _ in range(8)])

    def examples(rows: Tensor, rng: np.random.Generator) -> dict[str, Arrays]:
        return {"simulated": batches.batch(piles, rows, rng)} | ({"real": confirmed.batch(real, rng)} if real else {})

    def batch(rng: np.random.Generator, step: int) -> dict[str, Arrays]:
        """Every pile is shown once before any is shown again."""
        return examples(order[(step * batches.BATCH + np.arange(batches.BATCH)) % len(order)], rng)

    def build(weights: Arrays, card: Card) -> EchoModel:
        if outcomes or (start and "confirmed" in start.card):
            card |= {"evidence": "simulated, and refined on confirmed piles"} | about
        if start and outcomes and held < _FEWEST_TO_RECALIBRATE:
            return EchoModel(weights, start.calibration, card | {"prior": start.ranges})
        return EchoModel(weights, calibrate(weights, {name: rows[:held] for name, rows in piles.items()}), card)

    validation = np.arange(min(held // batches.BATCH, 20) * batches.BATCH).reshape(-1, batches.BATCH)
    weights = network.with_profile(start.weights) if start else network.new_weights(rng)
    task = Task("the echo model", weights, _loss, batch, [examples(rows, rng) for rows in validation], about)
    rate = _CONFIRMED_RATE if outcomes else _REFINING_RATE if start else _RATE
    recipe = Recipe(epochs, steps, rate=rate, seed=seed, weight_decay=0.03)
    options = " --confirmed JOB" if outcomes else ""
    return Run("echo", described, out, recipe, start, train_options=options).train(task, build)


def _loss(xp: Namespace, weights: Weights, batch: Any) -> tuple[Tensor, dict[str, Tensor]]:
    value, figures = batches.loss(xp, weights, batch["simulated"])
    if "real" not in batch:
        return value, figures
    real = confirmed.loss(xp, weights, batch["real"])
    return value + _CONFIRMED_SHARE * real, figures | {"confirmed": real}
