"""The network: residual blocks along the trace, each of which shows a cell two other places.

Most show the cells some way before and after it. Others show half and twice its time, where an echo's source and its
repeat lie, or the means of all that comes before and after. Arrays are (cell, pile, ...).
"""

from typing import NamedTuple

import numpy as np

from castwell.echo.model.features import BEFORE, CELL_TIMES, CELLS, FINE, INPUTS
from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights, dense, new_dense, normalise, relu, sigmoid, softplus

WIDTH, HIDDEN = 64, 80
BLOCKS = (1, 2, 4, "sides", 1, 8, "repeats", 3, "sides", 2, 1)


class TraceAnswer(NamedTuple):
    """Scores are (pile, sample) and the rest (pile, cell, ...). Sizes are of any flaw that starts there."""

    toe: Tensor  # logits; one more, at the end, says that the toe is beyond the trace
    necks: Tensor  # the logarithm of the expected number
    bulges: Tensor
    ratio: Tensor  # a neck's 5, 50 and 95 % points
    bulge_ratio: Tensor
    log_height: Tensor  # in ms of echo time
    fade: Tensor
    profile: Tensor  # the 5, 50 and 95 % points of the logarithm of the impedance over the design's


def _pairs() -> dict[str, list[Tensor]]:
    scaled = [np.maximum(1 - np.abs(CELL_TIMES - scale * CELL_TIMES[:, None]) / max(scale, 1), 0) for scale in (0.5, 2)]
    after_impact = np.arange(CELLS) >= BEFORE - 2
    sides = [np.tri(CELLS) * after_impact, np.tri(CELLS).T]
    return {
        "repeats": [(each / np.maximum(each.sum(1, keepdims=True), 1)).astype("f4") for each in scaled],
        "sides": [(each / np.maximum(each.sum(1, keepdims=True), 1) ** 0.8).astype("f4") for each in sides],
    }


_PAIRS = _pairs()


def new_weights(rng: np.random.Generator) -> Arrays:
    layers = [("first", INPUTS, WIDTH, 1.0), ("last", WIDTH, HIDDEN, 1.4), ("answer", HIDDEN, 3 * FINE + 7, 0.1)]
    for n in range(len(BLOCKS)):
        layers += [(f"{n}.look", 3 * WIDTH, HIDDEN, 1.4), (f"{n}.learn", HIDDEN, WIDTH, 0.4)]
    return with_profile({name: values for layer in layers for name, values in new_dense(rng, *layer).items()})


def with_profile(weights: Weights) -> Weights:
    """The first models have no layer for the profile. They are given one that says "as designed, within 14 %"."""
    return {"profile.matrix": np.zeros((HIDDEN, 3), "f4"), "profile.bias": np.zeros(3, "f4")} | weights


def forward(xp: Namespace, weights: Weights, inputs: Tensor) -> TraceAnswer:
    """The answer for `features.extract`'s input."""
    x = dense(weights, "first", inputs)
    for n, block in enumerate(BLOCKS):
        seen = normalise(xp, x)
        if isinstance(block, int):
            edge = xp.zeros_like(seen[:block])
            others = [xp.concatenate([edge, seen[:-block]]), xp.concatenate([seen[block:], edge])]
        else:
            others = [(matrix @ seen.reshape(CELLS, -1)).reshape(seen.shape) for matrix in _PAIRS[str(block)]]
        x = x + dense(weights, f"{n}.learn", relu(xp, dense(weights, f"{n}.look", xp.concatenate([seen, *others], -1))))
    last = relu(xp, dense(weights, "last", normalise(xp, x)))
    said, shaft = (dense(with_profile(weights), name, last).transpose(1, 0, 2) for name in ("answer", "profile"))
    toe, necks, bulges = (3 * said[..., k * FINE : (k + 1) * FINE].reshape(len(said), -1) for k in range(3))
    middle, below, above, bulge, height, fade, beyond = (said[..., 3 * FINE + k] for k in range(7))
    return TraceAnswer(
        toe=xp.concatenate([toe, 3 * beyond[:, -8:].mean(1, keepdims=True)], 1),
        necks=necks - 6,
        bulges=bulges - 7,
        ratio=sigmoid(xp, xp.stack([middle - softplus(xp, below), middle, middle + softplus(xp, above)], -1)),
        bulge_ratio=1 + 0.5 * softplus(xp, bulge),
        log_height=height - 1,
        fade=3 * softplus(xp, fade),
        profile=0.2 * (shaft[..., 1:2] + np.array([-1, 0, 1], "f4") * softplus(xp, shaft)),
    )
