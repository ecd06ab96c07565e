"""The network. It takes any number of wires and levels, and its answer turns and mirrors with the pile.

A narrow stream follows each sensor, and looks above, below and round the ring. A wide stream follows each level,
and looks along the pile. They trade what they know in every round. Directions are sums of the wires' own
directions, weighted by the sensor stream.
"""

from typing import NamedTuple

import numpy as np

from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights, dense, new_dense, normalise, relu, sigmoid, softplus
from castwell.thermal.model import features

COMPONENTS = 16  # principal components of a sensor's curve
SENSOR_WIDTH, LEVEL_WIDTH, PILE_WIDTH = 32, 128, 96
_ANSWERS = 12
DILATIONS = ((1, 2), (1, 4), (1, 3))  # of the level stream's blocks, in each round


class LevelAnswer(NamedTuple):
    """Arrays (pile, level, ...) about the defect at each level, if there is one. Vectors are (north, east)."""

    logit: Tensor
    kind_logits: Tensor
    loss: Tensor  # the 5, 50 and 95 % points
    reach_m: Tensor  # up to the defect's top, and down to its bottom
    fullness: Tensor
    centroid: Tensor  # over the radius
    offset_m: Tensor  # of the cage
    cover_change_m: Tensor  # of each wire
    radius_share: Tensor  # of a circle with the concrete's area, over the design's


def new_weights(rng: np.random.Generator, whitening: Tensor) -> Arrays:
    """Untrained weights. ``whitening`` takes a sensor's curve to its principal components."""
    s, h, p = SENSOR_WIDTH, LEVEL_WIDTH, PILE_WIDTH
    layers = [
        ("pile.0", features.PILE_FACTS, p, 1.0),
        ("pile.1", p, p, 1.4),
        ("filter", p, COMPONENTS * COMPONENTS, 0.03),
        ("sensor", COMPONENTS * 3 // 2 + features.SENSOR_FACTS, s, 1.0),
        ("level", features.LEVEL_FACTS + 2 * COMPONENTS, h, 1.0),
        ("level.pile", p, h, 0.5),
        ("last.tell", h, s, 0.5),
        ("last.sensor", s, s, 1.0),
        ("last.pointer", s, 3, 0.1),
        ("last.level", h, h, 1.4),
        ("last.answer", h, _ANSWERS, 0.1),
    ]
    for n, dilations in enumerate(DILATIONS):
        layers += [(f"{n}.tell", h, 2 * s, 0.3), (f"{n}.look", 4 * s, 2 * s, 1.4), (f"{n}.learn", 2 * s, s, 0.5)]
        layers += [(f"{n}.gather", 3 * s, h, 0.7), (f"{n}.overall", h + p, 2 * h, 0.2)]
        for block in range(len(dilations)):
            layers += [(f"{n}.{block}.look", 3 * h, h, 1.4), (f"{n}.{block}.learn", h, h, 0.4)]
    weights = {"fixed.whitening": whitening}
    for layer in layers:
        weights |= new_dense(rng, *layer)
    weights["last.answer.bias"][0] = -2.0
    return weights


def grown(weights: Arrays) -> Arrays:
    """Weights of any release in today's shape. The inputs and answers that it lacked weigh nothing."""
    shapes = {
        "pile.0.matrix": (features.PILE_FACTS, PILE_WIDTH),
        "sensor.matrix": (COMPONENTS * 3 // 2 + features.SENSOR_FACTS, SENSOR_WIDTH),
        "last.answer.matrix": (LEVEL_WIDTH, _ANSWERS),
        "last.answer.bias": (_ANSWERS,),
    }
    return weights | {
        name: np.pad(weights[name], [(0, now - was) for now, was in zip(shape, weights[name].shape, strict=True)])
        for name, shape in shapes.items()
        if weights[name].shape != shape
    }


def forward(xp: Namespace, weights: Weights, batch: Weights) -> LevelAnswer:
    """The answer for a batch of `features.extract`'s arrays, padded with zeros to one shape."""
    piles, wires, levels, _ = batch["curves"].shape
    usable, central = batch["sensor"][..., 1:2], batch["sensor"][..., 2:3]
    inside, shares = batch["inside"][..., None], batch["shares"][..., None]
    pile = relu(xp, dense(weights, "pile.1", relu(xp, dense(weights, "pile.0", batch["pile"]))))

    # Which shapes of curve matter depends on the mix, the diameter and the length of the record.
    adjust = dense(weights, "filter", pile).reshape(piles, COMPONENTS, COMPONENTS) + xp.eye(COMPONENTS, dtype="float32")
    parts = batch["curves"].reshape(piles, wires * levels, -1) @ (weights["fixed.whitening"] @ adjust)
    parts = parts.reshape(piles, wires, levels, COMPONENTS)
    lead = 4 * parts[..., : COMPONENTS // 2]
    sensor = xp.concatenate([parts, 2 * lead / (1 + abs(lead)), batch["sensor"]], -1)
    sensor = dense(weights, "sensor", sensor) * usable
    level = xp.concatenate([batch["level"], 2 * (parts * shares).sum(1), (parts * central).sum(1)], -1)
    level = dense(weights, "level", level) + dense(weights, "level.pile", pile)[:, None]

    half = SENSOR_WIDTH // 2
    for n, dilations in enumerate(DILATIONS):
        around = [
            (batch["operators"][:, k] @ part.reshape(piles, wires, -1)).reshape(part.shape)
            for k, part in enumerate((sensor[..., :half], sensor[..., half:]))
        ]
        view = xp.concatenate([*_with_neighbours(xp, sensor, 1 + n % 2), *around], -1)
        told = dense(weights, f"{n}.tell", normalise(xp, level))[:, None]
        learnt = dense(weights, f"{n}.learn", relu(xp, dense(weights, f"{n}.look", view) + told))
        sensor = (sensor + learnt) * usable
        hot = relu(xp, sensor)
        spread = xp.sqrt((hot * hot * shares).sum(1) + 0.01)
        pooled = xp.concatenate([(sensor * shares).sum(1), spread, (sensor * central).sum(1)], -1)
        level = level + dense(weights, f"{n}.gather", pooled)
        mean = (normalise(xp, level) * inside).sum(1) / inside.sum(1)
        overall = dense(weights, f"{n}.overall", xp.concatenate([mean, pile], -1))[:, None]
        level = level * (1 + xp.tanh(overall[..., :LEVEL_WIDTH])) + overall[..., LEVEL_WIDTH:]
        for block, dilation in enumerate(dilations):
            view = xp.concatenate(_with_neighbours(xp, normalise(xp, level) * inside, dilation), -1)
            level = level + dense(weights, f"{n}.{block}.learn", relu(xp, dense(weights, f"{n}.{block}.look", view)))

    level = normalise(xp, level)
    said = dense(weights, "last.answer", relu(xp, dense(weights, "last.level", level)))
    sensor = relu(xp, dense(weights, "last.sensor", sensor) + dense(weights, "last.tell", level)[:, None])
    pointer = dense(weights, "last.pointer", sensor)
    towards = batch["direction"][:, :, None]
    middle, below, above = said[..., 5] - 1, softplus(xp, said[..., 6]), softplus(xp, said[..., 7])
    return LevelAnswer(
        logit=2 * said[..., 0],
        kind_logits=2 * said[..., 1:5],
        loss=1.06 * sigmoid(xp, xp.stack([middle - below, middle, middle + above], -1)),
        reach_m=0.5 + said[..., 8:10],
        fullness=0.9 + 0.2 * said[..., 10],
        centroid=(2 * pointer[..., 0:1] * shares * towards).sum(1),
        offset_m=(0.1 * pointer[..., 1:2] * shares * towards).sum(1),
        cover_change_m=0.1 * pointer[..., 2].transpose(0, 2, 1),
        radius_share=1 + 0.1 * said[..., 11],
    )


def _with_neighbours(xp: Namespace, x: Tensor, distance: int) -> list[Tensor]:
    """Each level, the one this far above it and the one this far below; zeros beyond the ends."""
    padded = xp.pad(x, [(0, 0)] * (x.ndim - 2) + [(distance, distance), (0, 0)])
    return [x, padded[..., : -2 * distance, :], padded[..., 2 * distance :, :]]
