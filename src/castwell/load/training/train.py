"""Training the shipped network on simulations."""

from pathlib import Path

import numpy as np

from castwell.learning import campaign
from castwell.learning.runs import Run
from castwell.learning.training import Recipe, Task
from castwell.load.model import network
from castwell.load.model.trained import LoadModel
from castwell.load.training import batches, dataset
from castwell.load.training.calibration import calibrate

_FEWEST_PILES, _HELD_OUT = 100, 0.04


def train_model(data: Path, out: Path, *, epochs: int = 8, steps: int = 500, seed: int = 1) -> LoadModel:
    """Train on a campaign, calibrate on the piles held out of it, and save the model."""
    described, rng = dataset.DATASET.open(data, 2 * _FEWEST_PILES), np.random.default_rng(seed)
    piles, held = campaign.gathered(data, dataset.DATASET.name), max(int(_HELD_OUT * described.count), _FEWEST_PILES)
    teaching = batches.steps_of(piles, slice(held, None))
    task = Task(
        name="the model of base resistance",
        weights=network.new_weights(rng, teaching["features"][:50_000]),
        loss=batches.loss,
        batch=lambda rng, step: batches.batch(teaching, rng),
        validation=[batches.steps_of(piles, slice(held))],
    )
    return Run("load", described, out, Recipe(epochs, steps, 4e-3, seed, weight_decay=0.15)).train(
        task,
        lambda weights, card: calibrate(weights, card, piles, held, np.random.default_rng([seed, described.count])),
    )
