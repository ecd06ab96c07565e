"""Training the section model."""

from pathlib import Path

import numpy as np
import pandas as pd

from castwell.learning import campaign
from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights, cross_entropy
from castwell.learning.runs import Run
from castwell.learning.training import Recipe, Task
from castwell.thermal.physics.stack import Array
from castwell.thermal.sections import dataset, network
from castwell.thermal.sections.assess import SectionModel
from castwell.thermal.sections.problem import KNOWN, RANGES, section_truth

_BATCH, _FEWEST = 2048, 200
_FAIR_ERROR = np.array([0.04, 0.02, 0.02, 0.005, 0.03, 1.0, 60.0], "f4")  # so that each estimate counts about alike
_SOLVER_ERROR = 0.0006  # of the leading coefficients, relative to the first: no solver is exact


def train_model(data: Path, out: Path, *, epochs: int = 64, steps: int = 500, seed: int = 1) -> SectionModel:
    """Train on a campaign and save the model. A checkpoint beside ``out`` lets a run that was stopped go on."""
    described = dataset.DATASET.open(data, _FEWEST)
    basis, parts = None, []
    for shard in campaign.shards(data, dataset.DATASET.name):
        table = pd.DataFrame(shard["table"], columns=list(RANGES))
        temperature = shard["temperature"] / dataset.STEPS_PER_KELVIN
        rise = (temperature - table["initial_c"].to_numpy()[:, None, None]).astype("f4")
        basis = network.new_basis(rise) if basis is None else basis
        parts.append(
            (network.coefficients(rise, basis), table[KNOWN].to_numpy("f4"), section_truth(table).to_numpy("f4"))
        )
    assert basis is not None
    clean, known, truth = map(np.concatenate, zip(*parts, strict=True))
    held = max(len(clean) // 50, _FEWEST // 4)

    def examples(rng: np.random.Generator, rows: Array) -> Arrays:
        values = clean[rows] + network.noise(rng, len(rows))
        for group in (network.GROUPS[0], network.CENTRE):
            decay = _SOLVER_ERROR * 0.6 ** np.arange(group.stop - group.start)
            values[:, group] += values[:, group.start, None] * decay * rng.standard_normal((len(rows), len(decay)))
        raw, pose = network.inputs(values, known[rows], rng.random(len(rows)) < 0.35)
        answer = truth[rows]
        centroid = pose.into(answer[:, 2] + 1j * answer[:, 3])
        answer[:, 2], answer[:, 3] = centroid.real, centroid.imag
        return {"inputs": raw, "radius_m": known[rows, 0], "truth": answer}

    rng = np.random.default_rng(seed)
    task = Task(
        name="the section model",
        weights=network.new_weights(rng, basis, examples(rng, rng.integers(held, len(clean), 20_000))["inputs"]),
        loss=_loss,
        batch=lambda rng, step: examples(rng, rng.integers(held, len(clean), _BATCH)),
        validation=[examples(rng, np.arange(held))],
    )
    recipe = Recipe(epochs, steps, rate=3e-3, seed=seed, weight_decay=0.03)
    return Run("thermal", described, out, recipe, dataset_options=" --kind sections").train(task, SectionModel)


def _loss(xp: Namespace, weights: Weights, batch: Weights) -> tuple[Tensor, dict[str, Tensor]]:
    logit, estimates = network.forward(xp, weights, batch["inputs"], batch["radius_m"])
    defective = batch["truth"][:, 0]
    counted = xp.where(xp.arange(len(_FAIR_ERROR)) < 3, defective[:, None], 1)
    errors = (abs(estimates - batch["truth"][:, 1:]) * counted).sum(0) / xp.maximum(counted.sum(0), 1)
    figures = {"wrong": ((logit > 0) != (defective > 0)).mean(), **dict(zip(network.ESTIMATES, errors, strict=True))}
    return 4 * cross_entropy(xp, logit, defective).mean() + 0.3 * (errors / _FAIR_ERROR).sum(), figures
