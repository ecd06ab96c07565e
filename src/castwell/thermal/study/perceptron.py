"""The paper's two networks: plain perceptrons with dropout, trained by Adam."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights, cross_entropy, dense, new_dense, relu, sigmoid
from castwell.learning.training import Figures, Recipe, Task, train
from castwell.thermal.physics.stack import Array

DROPOUT = 0.4
_VARIANCE_FLOOR = 1e-3


@dataclass(frozen=True)
class Design:
    """A classifier ends in a sigmoid. A regressor normalises each hidden layer over the batch."""

    sizes: tuple[int, ...]
    batch: int
    classifier: bool
    epochs: int = 150


CLASSIFIER = Design((3000, 1500, 300), batch=800, classifier=True)
REGRESSOR = Design((1500, 750, 250), batch=400, classifier=False)


@dataclass(frozen=True)
class Perceptron:
    """A trained network. It takes and gives unscaled values; a classifier gives probabilities."""

    design: Design
    weights: Arrays
    history: list[Figures]

    def predict(self, inputs: Array) -> Array:
        said = np.vstack([_forward(np, self.weights, self.design, part)[0] for part in _parts(inputs)])
        if self.design.classifier:
            return sigmoid(np, said)
        return said * self.weights["fixed.spread"] + self.weights["fixed.middle"]


def fit(
    design: Design,
    training: tuple[Array, Array],
    validation: tuple[Array, Array],
    seed: int,
    checkpoint: Path | None = None,
) -> Perceptron:
    """Train on (inputs, targets) with the paper's schedule."""
    (x, y), rng = training, np.random.default_rng(seed)
    weights = {
        "fixed.mean": x.mean(0),
        "fixed.scale": 1 / (x.std(0) + 1e-9),
        "fixed.middle": y.mean(0),
        "fixed.spread": y.std(0),
    }
    for layer, (inputs, outputs) in enumerate(pairwise([x.shape[1], *design.sizes, y.shape[1]])):
        weights |= new_dense(rng, str(layer), inputs, outputs, np.sqrt(2 * inputs / (inputs + outputs)))  # Glorot's
        if not design.classifier and layer < len(design.sizes):
            weights |= {f"{layer}.gain": np.ones(outputs, "f4"), f"{layer}.shift": np.zeros(outputs, "f4")}
    size = min(design.batch, len(x))
    steps = len(x) // size

    def batch(rng: np.random.Generator, step: int) -> dict[str, object]:
        epoch, number = divmod(step, steps)
        rows = np.random.default_rng([seed, epoch, 1]).permutation(len(x))[number * size : (number + 1) * size]
        kept = [rng.integers(0, 256, (size, width), "u1") >= round(256 * DROPOUT) for width in design.sizes]
        return {"inputs": x[rows], "targets": y[rows], "kept": kept}

    task = Task(
        name=f"the paper's {'classifier' if design.classifier else 'regressor'}",
        weights=weights,
        loss=partial(_loss, design=design),
        batch=batch,
        validation=[{"inputs": validation[0], "targets": validation[1], "kept": []}],
        data={"shape": list(x.shape), "sizes": list(design.sizes)},
    )
    weights, history = train(task, Recipe(design.epochs, steps, rate=1e-3, seed=seed, optimiser="adam"), checkpoint)
    # From here on, each layer is normalised by what it was over the training set.
    return Perceptron(design, weights | _forward(np, weights, design, x[:20_000])[1], history)


def _parts(inputs: Array) -> list[Array]:
    return np.array_split(inputs, 1 + len(inputs) // 4096)


def _forward(
    xp: Namespace, weights: Weights, design: Design, inputs: Tensor, kept: Sequence[Tensor] = ()
) -> tuple[Tensor, Weights]:
    """The outputs, and the mean and variance by which each layer was normalised."""
    x, moments = (inputs - weights["fixed.mean"]) * weights["fixed.scale"], {}
    for layer in range(len(design.sizes)):
        x = relu(xp, dense(weights, str(layer), x))
        if not design.classifier:
            name = f"{layer}.moments"
            mean, variance = moments[name] = weights.get(name, xp.stack([x.mean(0), x.var(0)]))
            gain = weights[f"{layer}.gain"] / xp.sqrt(variance + _VARIANCE_FLOOR)
            x = (x - mean) * gain + weights[f"{layer}.shift"]
        if kept:
            x = xp.where(kept[layer], x / (1 - DROPOUT), 0)
    return dense(weights, str(len(design.sizes)), x), moments


def _loss(xp: Namespace, weights: Weights, batch: Weights, *, design: Design) -> tuple[Tensor, dict[str, Tensor]]:
    said, targets = _forward(xp, weights, design, batch["inputs"], batch["kept"])[0], batch["targets"]
    if design.classifier:
        return cross_entropy(xp, said, targets).mean(), {"accuracy": ((said > 0) == (targets > 0)).mean()}
    return ((said - (targets - weights["fixed.middle"]) / weights["fixed.spread"]) ** 2).mean(), {}
