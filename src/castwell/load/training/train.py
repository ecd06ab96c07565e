"""Training the shipped network on simulations."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from castwell.core.errors import InputError
from castwell.learning import campaign
from castwell.learning.archive import Arrays, Card
from castwell.learning.calibration import interval_stretch
from castwell.learning.layers import sigmoid
from castwell.learning.runs import Run
from castwell.learning.training import Recipe, Task
from castwell.load.model import network
from castwell.load.model.fit import fit
from castwell.load.model.trained import Calibration, LoadModel, boxes_of
from castwell.load.training import dataset, prior
from castwell.load.training.scores import score

_FEWEST_PILES, _HELD_OUT, _BATCH = 100, 0.04, 1024
_TAUGHT = ("features", "share", "applied_kpa")
_BOUNDED = ("diameter_m", "length_m", "modulus_mpa", "toe_n", "to_toe_m", "load_kn", "movement_mm")


def train_model(data: Path, out: Path, *, epochs: int = 8, steps: int = 500, seed: int = 1) -> LoadModel:
    """Train on a campaign, calibrate on the piles held out of it, and save the model."""
    described = campaign.describe(data)
    if described.count < 2 * _FEWEST_PILES:
        raise InputError(f"training needs at least {2 * _FEWEST_PILES} piles, and does well on 100,000.", data)
    piles, rng = dataset.read_dataset(data), np.random.default_rng(seed)
    held = max(int(_HELD_OUT * described.count), _FEWEST_PILES)
    testing, teaching = (
        {name: piles[name][part].reshape(-1, *piles[name].shape[2:]) for name in _TAUGHT}
        for part in (slice(held), slice(held, None))
    )

    def batch(rng: np.random.Generator, step: int) -> Arrays:
        rows = rng.integers(len(teaching["share"]), size=_BATCH)
        return {name: values[rows] for name, values in teaching.items()}

    def build(weights: Arrays, card: Card) -> LoadModel:
        shares = sigmoid(np, network.logits(np, weights, testing["features"]))
        boxes = boxes_of({name.removeprefix("fact."): values for name, values in piles.items()}, _BOUNDED)
        model = LoadModel(weights, Calibration("curve", interval_stretch(shares, testing["share"]), True, boxes), card)
        r2 = _against_the_fit(model, np.random.default_rng([seed, described.count]), min(held // 10, 400))
        return LoadModel(
            weights, replace(model.calibration, leads=r2["network"] > r2["fit"]), card | {"r2_by_pile": r2}
        )

    weights = network.new_weights(rng, teaching["features"][:50_000])
    task = Task("the model of base resistance", weights, network.loss, batch, [testing])
    return Run(
        "load", replace(described, ranges=prior.RANGES), out, Recipe(epochs, steps, 4e-3, seed, weight_decay=0.15)
    ).train(task, build)


def _against_the_fit(model: LoadModel, rng: np.random.Generator, count: int) -> dict[str, float]:
    """On piles that follow laws which neither knows, as real ones do."""
    tests = [prior.without_telltale(prior.draw_test(rng, unfamiliar=True)) for _ in range(count)]
    truths = [test.base_kpa for test in tests]
    return {
        "network": score(truths, [model.estimate(test.case) for test in tests])["r2"],
        "fit": score(truths, [fit(test.case).base() for test in tests])["r2"],
    }
