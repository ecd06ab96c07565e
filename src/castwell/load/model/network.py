"""The shipped network. It gives the logit of the base's share of the load: its 5 % point, its mean and its 95 %."""

import numpy as np

from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights, dense, new_dense, sigmoid

WIDTH, _BLOCKS = 96, 2


def new_weights(rng: np.random.Generator, seen: Tensor) -> Arrays:
    """``seen`` is a sample of the features, by which they are scaled."""
    weights = {"fixed.centre": seen.mean(0), "fixed.scale": seen.std(0) + np.float32(1e-3)}
    weights |= new_dense(rng, "in", seen.shape[1], WIDTH) | new_dense(rng, "out", WIDTH, 3, gain=0.1)
    for block in range(_BLOCKS):
        weights |= new_dense(rng, f"{block}.a", WIDTH, WIDTH) | new_dense(rng, f"{block}.b", WIDTH, WIDTH, gain=0.3)
    return weights


def hidden(xp: Namespace, weights: Weights, features: Tensor) -> Tensor:
    x = dense(weights, "in", xp.clip((features - weights["fixed.centre"]) / weights["fixed.scale"], -8, 8))
    for block in range(_BLOCKS):
        inner = dense(weights, f"{block}.a", x)
        x = x + dense(weights, f"{block}.b", inner * sigmoid(xp, inner))
    return x


def outputs(xp: Namespace, weights: Weights, last_hidden: Tensor) -> Tensor:
    return dense(weights, "out", last_hidden) + xp.asarray([-3.5, -3.0, -2.5])


def logits(xp: Namespace, weights: Weights, features: Tensor) -> Tensor:
    return outputs(xp, weights, hidden(xp, weights, features))
