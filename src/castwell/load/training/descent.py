"""Training many of the paper's networks at once, the paper's way: plain gradient descent, a point at a time.

That is millions of tiny steps, so it is a compiled loop rather than the shared one. Each network is one lane of the
processor's vectors. All see the same point at the same time, and one that may not train on it takes a step of zero.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.concrete.compiled import THREADS, compiled
from castwell.concrete.vector_maths import exp, f32, inlined
from castwell.load.model.perceptron import ACTIVATIONS, LEAK, Perceptrons
from castwell.load.physics.transfer import Array

TRAIN, VALIDATE, TEST = range(3)
STEPPED = (0.05, 0.03, 0.01, 0.005)
"""The paper's learning rates, in the order that it uses them."""
LANES = 64

Roles = NDArray[np.int8]
"""What each point is to each network, as (network, point)."""


class TrainedPerceptrons(NamedTuple):
    """``history`` is the R² on the training points after so many ``loops``, as (network, check)."""

    networks: Perceptrons
    loops: Array
    history: Array


def split(groups: NDArray[np.intp], count: int, rng: np.random.Generator, test: float = 0.15) -> Roles:
    """Random splits that keep each group whole. Of what is not for testing, 15 % decides when to stop."""
    size = int(groups.max()) + 1
    testing = max(round(test * size), 1) if test else 0
    stopping = max(round(0.15 * (size - testing)), 1)
    roles = np.repeat(np.array([TEST, VALIDATE, TRAIN], "i1"), [testing, stopping, size - testing - stopping])
    return rng.permuted(np.tile(roles, (count, 1)), axis=1)[:, groups]


@dataclass(frozen=True)
class Descent:
    """How to train. A loop is a step on one training point.

    Each rate has an equal share of the loops, and gives way sooner if the validation points stop improving. When they
    stop at the last rate, so does the network. It keeps the weights that did best on them.

    The paper descends on the weights as they stand, from values between 0 and 1. Every input and every node is then
    positive, so the steps zigzag. ``centred`` descends on the same network written about the means, with inputs in
    standard deviations and each sigmoid as (1 + tanh(x/2))/2, at half the rates. It needs far fewer loops.
    """

    loops: int = 200_000
    centred: bool = True
    hidden: int = 20
    activation: str = "sigmoid"
    rates: Sequence[float] = STEPPED
    checks: int = 16


def train_together(
    inputs: Array, output: Array, roles: Roles, descent: Descent, seed: int, threads: int = THREADS
) -> TrainedPerceptrons:
    """A network for each row of ``roles``."""
    data, count = np.column_stack([inputs, output]).astype("f4"), len(roles)
    taught = (roles == TRAIN).sum(1).mean()
    epochs = max(round(descent.loops / taught / descent.checks), 1)
    lanes = np.resize(roles, (-(-count // LANES), LANES, len(data)))

    def block(number: int) -> tuple[Array, ...]:
        return _train_block(data, lanes[number], descent, epochs, np.random.default_rng([seed, number]))

    with ThreadPoolExecutor(threads) as pool:
        blocks = list(pool.map(block, range(len(lanes))))
    *arrays, history = (np.concatenate(each)[:count] for each in zip(*blocks, strict=True))
    return TrainedPerceptrons(Perceptrons(*arrays), epochs * taught * np.arange(1, descent.checks + 1), history)


def _train_block(
    data: Array, roles: Roles, descent: Descent, epochs: int, rng: np.random.Generator
) -> tuple[Array, ...]:
    """The arrays of `Perceptrons`, and the history. Until the end, the lanes are the last axis."""
    training, validating = (np.ascontiguousarray((roles == role).T, "f4") for role in (TRAIN, VALIDATE))
    taught = np.where(training[:, None] > 0, data[..., None], np.nan)
    low, mean = np.fmin.reduce(taught), data.T @ training / training.sum(0)
    span = np.fmax.reduce(taught) - low
    spread = np.sqrt(np.einsum("pil,pl->il", np.square(data[..., None] - mean), training) / training.sum(0))
    span, spread = np.where(span > 0, span, 1), np.where(span > 0, spread, 1)
    if descent.activation == "tanh":  # the paper scales from −1 to 1 for it
        low, span = low + span / 2, span / 2
    weights = rng.random((descent.hidden + 1, 8, LANES), "f4")  # five inputs, a bias, an output and the node's value
    origin, unit, activation = low, span, descent.activation
    if descent.centred:
        origin, unit, activation = mean, spread, "tanh" if activation == "sigmoid" else activation
        weights = (weights - 0.5) * np.array([2, 2, 2, 2, 2, 2, 0.4, 0], "f4")[:, None]
    scaling = np.concatenate([origin, 1 / unit]).astype("f4").ravel()

    rates, kind = np.array([*descent.rates, 0], "f4") / (1 + descent.centred), list(ACTIVATIONS).index(activation)
    best, least, errors = weights.copy(), np.full(LANES, np.inf), np.empty_like(training)
    stage, stale, history = np.zeros(LANES, int), np.zeros(LANES, int), np.empty((descent.checks, LANES))
    points, patience = np.arange(len(data), dtype="u4"), max(descent.checks // 4, 1)
    for check in range(descent.checks):
        stage = np.maximum(stage, check * len(descent.rates) // descent.checks)
        if rates[stage].any():
            order = rng.permuted(np.tile(points, (epochs, 1)), axis=1).ravel()
            _descend(data, order, (training * rates[stage]).ravel(), scaling, weights.ravel(), errors.ravel(), kind)
            _descend(data, points, np.zeros(errors.size, "f4"), scaling, weights.ravel(), errors.ravel(), kind)
        squares = np.square(np.fmin(np.abs(errors), 1e3))  # a network that has diverged gives NaN
        history[check] = 1 - (squares * training).sum(0) / training.sum(0) * (unit[-1] / spread[-1]) ** 2
        loss = (squares * validating).sum(0)
        best, stale, least = (
            np.where(loss < least, weights, best),
            np.where(loss < least, 0, stale + 1),
            np.fmin(loss, least),
        )
        stage, stale = np.minimum(stage + (stale >= patience), len(descent.rates)), stale % patience

    inner, outer = best[:-1, :6], best[:, 6]
    inner[:, 5] += (inner[:, :5] * ((low - origin) / unit)[:5]).sum(1)
    inner[:, :5] *= (span / unit)[:5]
    if activation != descent.activation:
        outer[-1] -= outer[:-1].sum(0)
        inner, outer[:-1] = 2 * inner, 2 * outer[:-1]
    outer *= unit[-1] / span[-1]
    outer[-1] += (origin[-1] - low[-1]) / span[-1]
    return inner.transpose(2, 0, 1), outer.T, low.T, span.T, history.T


@inlined
def _forward(weights: Array, work: Array, node: int, kind: int) -> None:
    at = np.uint64(8 * LANES * node)
    for lane in range(np.uint64(LANES)):
        total = weights[at + np.uint64(5 * LANES) + lane]
        for number in range(5):
            total += weights[at + np.uint64(number * LANES) + lane] * work[np.uint64(number * LANES) + lane]
        if kind < 2:
            gain = f32(1 + kind)
            value = gain / (f32(1) + exp(min(-gain * total, f32(40)))) - f32(kind)
        else:
            value = max(total, f32(LEAK * (kind - 2)) * total)
        weights[at + np.uint64(7 * LANES) + lane] = value
        work[np.uint64(5 * LANES) + lane] -= weights[at + np.uint64(6 * LANES) + lane] * value


@inlined
def _backward(weights: Array, work: Array, node: int, kind: int) -> None:
    at = np.uint64(8 * LANES * node)
    for lane in range(np.uint64(LANES)):
        value, step = weights[at + np.uint64(7 * LANES) + lane], work[np.uint64(5 * LANES) + lane]
        ramp = f32(1) if value > 0 else f32(LEAK * (kind - 2))
        slope = (f32(kind) + value) * (f32(1) - value) if kind < 2 else ramp
        change = step * weights[at + np.uint64(6 * LANES) + lane] * slope
        weights[at + np.uint64(6 * LANES) + lane] += step * value
        weights[at + np.uint64(5 * LANES) + lane] += change
        for number in range(5):
            weights[at + np.uint64(number * LANES) + lane] += change * work[np.uint64(number * LANES) + lane]


@compiled
def _descend(data: Array, order: Array, steps: Array, scaling: Array, weights: Array, errors: Array, kind: int) -> None:
    """A step on each point in ``order``, whose error is left in ``errors``. ``kind`` numbers the activation.

    Arrays are flat, with the lanes last and unsigned indices, so that the compiler can vectorise over the lanes.
    """
    hidden = len(weights) // (8 * LANES) - 1
    bias, left = np.uint64(8 * LANES * hidden + 6 * LANES), np.uint64(5 * LANES)
    work = np.empty(6 * LANES, np.float32)  # the scaled inputs, and what the output has yet to explain
    for point in order:
        row = np.uint64(point * LANES)
        for number in range(6):
            at, value = np.uint64(number * LANES), data[point, number]
            for lane in range(np.uint64(LANES)):
                work[at + lane] = (value - scaling[at + lane]) * scaling[np.uint64(6 * LANES) + at + lane]
        for node in range(hidden):
            _forward(weights, work, node, kind)
        for lane in range(np.uint64(LANES)):
            error = work[left + lane] - weights[bias + lane]
            errors[row + lane], work[left + lane] = error, error * steps[row + lane]
            weights[bias + lane] += work[left + lane]
        for node in range(hidden):
            _backward(weights, work, node, kind)
