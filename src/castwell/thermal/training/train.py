"""Training the pile model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from castwell.learning import campaign
from castwell.learning.layers import whitening
from castwell.learning.runs import Run
from castwell.learning.training import Recipe, Task
from castwell.thermal.model import network
from castwell.thermal.model.trained import PileModel
from castwell.thermal.training import batches, dataset, prior
from castwell.thermal.training.calibration import calibrate

_FEWEST_PILES, _HELD_OUT = 20, 0.08
_FRESH_RATE, _WIDENING_RATE, _REFINING_RATE = 3e-3, 1e-3, 4e-4  # the second is for a model that meets a wider world


def train_model(
    data: Path, out: Path, *, epochs: int = 64, steps: int = 500, seed: int = 1, start: PileModel | None = None
) -> PileModel:
    """Train on a campaign, calibrate on the piles held out of it, and save the model.

    A model to ``start`` from is refined at a lower rate; it must not have been trained on the held-out piles.
    """
    described = dataset.DATASET.open(data, 2 * _FEWEST_PILES)
    logged = {"interval_h": prior.RANGES["interval_h"]}  # drawn anew for each batch, so no data set decides it
    described = replace(described, ranges={**described.ranges, **logged})
    cases = [case for shard in campaign.shards(data, dataset.DATASET.name) for case in campaign.unpack(shard)]
    held = dataset.CAGES * max(int(_HELD_OUT * described.count), _FEWEST_PILES)  # a pile's cases stay together
    teaching, testing = batches.PileBatches(cases[held:]), batches.PileBatches(cases[:held])
    rng = np.random.default_rng(seed)
    samples = [teaching.batch(rng) for _ in range(min(steps, 40))]
    curves = np.vstack([batch["curves"][batch["shares"] > 0] for batch in samples])
    task = Task(
        name="the pile model",
        weights=network.grown(start.weights)
        if start
        else network.new_weights(rng, whitening(curves, network.COMPONENTS)),
        loss=batches.loss,
        batch=teaching.batch,
        validation=[testing.batch(rng) for _ in samples],
    )
    rate = _FRESH_RATE
    if start is not None:
        rate = _REFINING_RATE if start.ranges.keys() == described.ranges.keys() else _WIDENING_RATE
    recipe = Recipe(epochs, steps, rate=rate, seed=seed, weight_decay=0.03)
    return Run("thermal", described, out, recipe, start).train(
        task,
        lambda weights, card: PileModel(weights, calibrate(weights, cases[:held], np.random.default_rng(seed)), card),
    )
