"""A trained network of base resistance: its weights, its intervals, the piles that it knows, and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from castwell.core.display import say, span
from castwell.learning.layers import sigmoid
from castwell.learning.models import TrainedModel
from castwell.load.model import features, network
from castwell.load.model.case import Case, Estimate
from castwell.load.model.perceptron import Perceptrons
from castwell.load.physics.transfer import Array

Box = dict[str, list[float]]
"""The least and the most of each of `features.facts`, among piles of one kind of test."""

_WORDS = {
    "diameter_m": ("diameter", "small"),
    "length_m": ("length", "length"),
    "modulus_mpa": ("modulus", "stress"),
    "stiffness_mn": ("axial stiffness", "stiffness"),
    "toe_n": ("SPT N", "count"),
    "to_toe_m": ("distance from the load to the toe", "length"),
    "load_kn": ("largest load", "force"),
    "movement_mm": ("largest movement", "movement"),
}


@dataclass(frozen=True)
class LoadCalibration:
    """Measured on piles that the network did not train on.

    Attributes
    ----------
    stretch
        The factor by which its intervals must grow to hold 90 %.
    leads
        Whether it was nearer the truth than the load-transfer fit.
    own_piles
        How many of a user's tests it has learnt from.
    """

    architecture: Literal["curve", "paper"]
    stretch: float
    leads: bool
    boxes: list[Box]
    own_piles: int = 0


class LoadModel(TrainedModel[LoadCalibration]):
    """A network that estimates the base resistance from a load-movement curve.

    The ranges that a check holds a pile against are the calibration's ``boxes``, measured on the training piles.
    """

    KIND, VERSION = "model of base resistance", 1
    SHIPPED = Path(__file__).with_name("base.safetensors")

    @property
    def evidence(self) -> str:
        """What it learnt from, as a phrase."""
        own = f"{self.calibration.own_piles} of your own tests"
        if self.calibration.architecture == "paper":
            return f"a five-input network that was trained on {own}"
        return "a network that was trained on simulations" + (
            f", and refined on {own}" if self.calibration.own_piles else ""
        )

    def estimate(self, case: Case) -> Estimate:
        """At each step, whether or not the pile is within the network's range."""
        if self.calibration.architecture == "paper":
            mean = Perceptrons(**self.weights).predict(features.paper_inputs(case))[0]
            raw = around(mean)
        else:
            shares = sigmoid(np, network.logits(np, self.weights, features.view(case)))
            raw = Estimate(*np.maximum.accumulate(shares.T * case.applied_kpa, axis=1))
        return raw.stretched(self.calibration.stretch, case.applied_kpa)

    def refusal(self, case: Case) -> str | None:
        """Why the pile is outside the network's range, if it is."""
        if case.setting.toe_soil != "sand" and not self.calibration.own_piles:
            return f"it knows toes in sand, and this one is in {case.setting.toe_soil}"
        facts = features.facts(case)
        causes = [
            _outside(facts, box) for box in self.calibration.boxes if facts["bidirectional"] in box["bidirectional"]
        ]
        nearest: list[str] = min(causes, key=len, default=["it has seen no test of this kind"])
        return nearest[0] if nearest else None


load_model = LoadModel.load


def around(mean_kpa: Array) -> Estimate:
    """For a network that gives one number: an interval, yet to be stretched, that widens as its square root."""
    mean = np.maximum(mean_kpa, 0)
    half = np.sqrt(100 * (mean + 100))
    return Estimate(mean - half, mean, mean + half)


def _outside(facts: dict[str, float], box: Box) -> list[str]:
    causes = []
    for name, (low, high) in box.items():
        if not 0.99 * low <= facts[name] <= 1.01 * high:
            words, kind = _WORDS[name]
            causes.append(
                f"this pile's {words} is {say(facts[name], kind)}, outside its range of {span(low, high, kind)}"
            )
    return causes
