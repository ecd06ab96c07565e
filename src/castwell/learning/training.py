"""The one training loop. It is seeded, and a run that is killed resumes to the same weights."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from castwell.core.display import track
from castwell.core.errors import require_extra
from castwell.learning import archive, messages
from castwell.learning.archive import Arrays, Card
from castwell.learning.layers import Namespace, Tensor, Weights

Figures = dict[str, float]
Loss = Callable[[Namespace, Weights, Any], tuple[Tensor, dict[str, Tensor]]]


@dataclass(frozen=True)
class Recipe:
    """How to train: ``epochs`` of ``steps`` batches, with a checkpoint after each epoch.

    Muon warms up, holds its rate and then lowers it to zero. Adam holds its rate, cuts it tenfold after
    ``plateau`` epochs with no better validation loss, and stops after ``patience`` of them, keeping the best weights.
    """

    epochs: int
    steps: int
    rate: float
    seed: int
    optimiser: Literal["muon", "adam"] = "muon"
    weight_decay: float = 0.0
    plateau: int = 5
    patience: int = 10

    def rate_at(self, step: int, history: Sequence[Figures]) -> float:
        if self.optimiser == "muon":
            total = self.epochs * self.steps
            return self.rate * min((step + 1) / min(200, total / 5), 1, (1 - step / total) / 0.7)
        cuts = sum(stale > 0 and stale % self.plateau == 0 for stale in _stale_epochs(history))
        return self.rate * 0.1**cuts

    def finished(self, history: Sequence[Figures]) -> bool:
        stalled = self.optimiser == "adam" and max(_stale_epochs(history), default=0) >= self.patience
        return stalled or len(history) >= self.epochs


@dataclass(frozen=True)
class Task:
    """What to train. Weights whose names start with ``fixed.`` stay as they are.

    ``batch(rng, step)`` makes a batch. ``loss(xp, weights, batch)`` gives the loss and any other figures to track.
    ``data`` identifies the training data, so that a checkpoint is never resumed on other data.
    """

    name: str
    weights: Arrays
    loss: Loss
    batch: Callable[[np.random.Generator, int], Any]
    validation: Sequence[Any]
    data: Card = field(default_factory=dict)


def train(task: Task, recipe: Recipe, checkpoint: Path | None = None) -> tuple[Arrays, list[Figures]]:
    """The trained weights, and each epoch's figures; those of the validation batches start with ``validation_``."""
    jax, optax = require_extra("jax", "train"), require_extra("optax", "train")
    fixed = {name: values for name, values in task.weights.items() if name.startswith("fixed.")}
    weights = {name: values for name, values in task.weights.items() if name not in fixed}
    optimiser = _optimiser(optax, recipe, weights)

    def loss(weights: Weights, batch: Any) -> tuple[Tensor, dict[str, Tensor]]:
        value, figures = task.loss(jax.numpy, weights | fixed, batch)
        return value, figures | {"loss": value}

    def update(weights: Weights, state: Any, gradient: Weights, rate: float) -> tuple[Weights, Any]:
        change, state = optimiser.update(gradient, state, weights)
        return jax.tree.map(lambda old, step: old + rate * step, weights, change), state

    # Compiled apart, so that batches of several shapes share one compiled update.
    differentiate, validate = jax.jit(jax.grad(loss, has_aux=True)), jax.jit(loss)
    apply = jax.jit(update, donate_argnums=(0, 1))
    state, best = optimiser.init(weights), weights
    history: list[Figures] = []
    run = {"task": task.name, "recipe": asdict(recipe), "data": task.data}
    if checkpoint is not None and checkpoint.exists():
        stored, card = archive.load(checkpoint, kind="checkpoint", version=1)
        if card["run"] != run:
            raise messages.OTHER_RUN(checkpoint)
        structure, history = jax.tree.structure((weights, state, best)), card["history"]
        weights, state, best = structure.unflatten([stored[str(n)] for n in range(len(stored))])

    def make(step: int) -> Any:
        return task.batch(np.random.default_rng([recipe.seed, step]), step)

    steps = range(len(history) * recipe.steps, 0 if recipe.finished(history) else recipe.epochs * recipe.steps)
    seen: list[Any] = []
    with ThreadPoolExecutor(1) as loader:
        coming = loader.submit(make, steps.start)
        for step in track(steps, f"Training {task.name}", len(steps)):
            batch, coming = coming.result(), loader.submit(make, step + 1)
            gradient, figures = differentiate(weights, batch)
            weights, state = apply(weights, state, gradient, recipe.rate_at(step, history))
            seen.append(jax.device_get(figures))
            if (step + 1) % recipe.steps:
                continue
            held_out = _means([validate(weights, each)[1] for each in task.validation])
            history.append(_means(seen) | {f"validation_{name}": value for name, value in held_out.items()})
            seen.clear()
            if not np.isfinite(history[-1]["loss"]):
                raise messages.DIVERGED(epoch=len(history))
            if recipe.optimiser == "muon" or _stale_epochs(history)[-1] == 0:
                best = jax.tree.map(np.array, weights)
            if checkpoint is not None:
                leaves = {str(n): leaf for n, leaf in enumerate(jax.tree.leaves((weights, state, best)))}
                archive.save(checkpoint, leaves, {"run": run, "history": history}, kind="checkpoint", version=1)
            if recipe.finished(history):
                break
    return best | fixed, history


def _optimiser(optax: Any, recipe: Recipe, weights: Weights) -> Any:
    """At a rate of one: the loop scales each step."""
    if recipe.optimiser == "adam":
        return optax.adam(1.0, eps=1e-7)
    matrix = optax.contrib.MuonDimensionNumbers()
    hidden = {
        name: matrix if min(values.shape) >= 16 and values.ndim == 2 else None for name, values in weights.items()
    }
    muon = optax.contrib.muon(
        1.0, weight_decay=recipe.weight_decay, consistent_rms=0.2, muon_weight_dimension_numbers=hidden, adam_b2=0.99
    )
    return optax.chain(optax.clip_by_global_norm(2.0), muon)


def _means(rows: Sequence[dict[str, Tensor]]) -> Figures:
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def _stale_epochs(history: Sequence[Figures]) -> list[int]:
    """After each epoch, how many have passed since the best validation loss so far."""
    losses = [figures["validation_loss"] for figures in history]
    return [epoch - int(np.argmin(losses[: epoch + 1])) for epoch in range(len(losses))]
