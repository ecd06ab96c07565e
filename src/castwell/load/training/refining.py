"""Learning from a firm's own tests: the shipped network refined on them, or the paper's trained on them alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from castwell.learning.archive import Arrays
from castwell.learning.calibration import interval_stretch
from castwell.learning.layers import sigmoid, whitening
from castwell.load.model import features, network
from castwell.load.model.fit import fit
from castwell.load.model.trained import LoadCalibration, LoadModel, around
from castwell.load.physics.transfer import Array
from castwell.load.training import messages
from castwell.load.training.calibration import boxes_of
from castwell.load.training.descent import LANES, TEST, Descent, split, train_together
from castwell.load.training.evaluation import r_squared
from castwell.load.training.prior import GaugedTest

Choice = Literal["best", "refined", "paper"]
_PAPER_RANGES = ("stiffness_mn", "toe_n", "to_toe_m", "load_kn", "movement_mm")
_COMPONENTS = 12
_PILE_SCATTER, _SHIFT, _RESHAPE = 0.5, 1.0, 0.07  # in logits: of one pile; and allowed to all, and to each component


class Points(NamedTuple):
    """Every step of some tests. ``pile`` numbers the test that each belongs to."""

    inputs: Array
    base_kpa: Array
    applied_kpa: Array
    pile: np.ndarray


class Learnt(NamedTuple):
    """``r2`` has, for each way of estimating, its R² on held-out piles and on held-out points."""

    model: LoadModel
    r2: dict[str, dict[str, float]]


def points_of(tests: Sequence[GaugedTest]) -> Points:
    parts = [
        (features.paper_inputs(case), base, case.applied_kpa, np.full(len(base), n))
        for n, (case, base) in enumerate(tests)
    ]
    return Points(*map(np.concatenate, zip(*parts, strict=True)))


def learn(tests: Sequence[GaugedTest], start: LoadModel, *, choice: Choice = "best", seed: int = 1) -> Learnt:
    """Score each way over many 85/15 splits, then train the chosen one on every test.

    Only the split by pile decides anything: the choice, the intervals, and whether the network leads the fit.
    """
    if start.calibration.architecture != "curve":
        raise messages.NOT_REFINABLE(None, "--start")
    points, rng, descent = points_of(tests), np.random.default_rng(seed), Descent()
    truth, refiner = points.base_kpa, _Refiner(start.weights, tests, points)
    as_it_was = np.concatenate([start.estimate(test.case).mean for test in tests])
    by_fit = np.concatenate([fit(test.case).base().mean for test in tests])
    r2: dict[str, dict[str, float]] = {"fit": {}, "unrefined": {}, "refined": {}, "paper": {}}
    stretch = {}
    for by, groups in (("pile", points.pile), ("point", np.arange(len(truth)))):
        roles = split(groups, LANES, rng)
        held = roles == TEST
        paper = train_together(points.inputs, truth, roles, descent, seed).networks.predict(points.inputs)
        answers = {
            "paper": np.array(around(np.minimum(paper, points.applied_kpa))),
            "refined": np.stack([refiner.predict(refiner.weights(~each)) for each in held], axis=1),
        }
        tested = np.broadcast_to(truth, held.shape)[held]
        means = {"fit": by_fit, "unrefined": as_it_was} | {name: each[1] for name, each in answers.items()}
        for name, mean in means.items():
            r2[name][f"by_{by}"] = float(r_squared(tested, np.broadcast_to(mean, held.shape)[held]))
        if by == "pile":
            stretch = {name: interval_stretch(each[:, held].T, tested) for name, each in answers.items()}

    name = max(("refined", "paper"), key=lambda name: r2[name]["by_pile"]) if choice == "best" else choice
    leads, own = r2[name]["by_pile"] > r2["fit"]["by_pile"], start.calibration.own_piles
    facts = [features.facts(test.case) for test in tests]
    ranges = {key: np.array([each[key] for each in facts]) for key in facts[0]}
    if name == "paper":
        roles = split(points.pile, LANES, rng, test=0)
        networks = train_together(points.inputs, truth, roles, descent, seed).networks
        weights = networks.pick(int(np.argmax(r_squared(truth, networks.predict(points.inputs)))))._asdict()
        (box,) = boxes_of(ranges | {"bidirectional": np.zeros(len(tests))}, _PAPER_RANGES)
        calibration = LoadCalibration("paper", stretch[name], leads, [box | {"bidirectional": [0, 1]}], len(tests))
    else:
        weights = refiner.weights(np.ones(len(truth), bool))
        boxes = [
            *start.calibration.boxes,
            *boxes_of(ranges, [key for key in start.calibration.boxes[0] if key != "bidirectional"]),
        ]
        calibration = replace(
            start.calibration, stretch=stretch[name], leads=leads, boxes=boxes, own_piles=own + len(tests)
        )
    card = {"evidence": "own tests", "start": start.identifier if name == "refined" else None, "r2": r2}
    return Learnt(LoadModel(weights, calibration, card), r2)


class _Refiner:
    """Shifts the network's last layer by a penalised logistic regression. A few piles can move only its level."""

    def __init__(self, start: Arrays, tests: Sequence[GaugedTest], points: Points) -> None:
        self._start, self._applied = start, points.applied_kpa
        self._hidden = network.hidden(np, start, np.concatenate([features.view(test.case) for test in tests]))
        centre = self._hidden.mean(0)
        mixing = whitening(self._hidden - centre, min(_COMPONENTS, len(tests)))
        self._basis = np.block([[np.zeros((len(centre), 1)), mixing], [np.ones((1, 1)), -centre[None] @ mixing]])
        self._terms = np.column_stack([self._hidden, np.ones(len(self._hidden))]) @ self._basis
        self._offset = network.outputs(np, start, self._hidden)[:, 1]
        self._share = np.clip(points.base_kpa / points.applied_kpa, 0, 1)
        usual = sigmoid(np, self._offset)
        told = np.bincount(points.pile, self._applied * usual * (1 - usual))  # a pile's steps count as about one
        self._weight = self._applied / ((told + told.mean()) / 2)[points.pile] / _PILE_SCATTER**2

    def weights(self, taught: np.ndarray) -> Arrays:
        x, weight = self._terms[taught], self._weight[taught]
        penalty = np.diag(np.append(_SHIFT, np.full(x.shape[1] - 1, _RESHAPE)) ** -2)
        change = np.zeros(x.shape[1])
        for _ in range(12):
            share = sigmoid(np, self._offset[taught] + x @ change)
            slope = x.T @ (weight * (self._share[taught] - share)) - penalty @ change
            step = np.linalg.solve((x.T * weight * share * (1 - share)) @ x + penalty, slope)
            change += step / max(np.abs(step).max(), 1)
        shift = (self._basis @ change).astype("f4")
        return self._start | {
            "out.matrix": self._start["out.matrix"] + shift[:-1, None],
            "out.bias": self._start["out.bias"] + shift[-1],
        }

    def predict(self, weights: Arrays) -> Array:
        return sigmoid(np, network.outputs(np, weights, self._hidden)).T * self._applied
