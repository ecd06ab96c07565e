"""A trained pile model: its weights, its calibration and its file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from castwell.learning.layers import sigmoid
from castwell.learning.models import TrainedModel
from castwell.thermal.model.features import KNOTS_H, UNHEATED_C, WINDOW_LEVELS, Form, Survey, median
from castwell.thermal.model.inference import Candidate
from castwell.thermal.physics.stack import Array

MARGIN = 1.05
"""On a model's ranges, so that 10 ft, 8 in of cover and the like count as inside."""


@dataclass(frozen=True)
class PileCalibration:
    """Fitted on piles that the network never trained on. Scores are the network's logits.

    These figures are for wires round a cage. ``forms`` has the same for each other kind of test that the model knows.
    """

    alarm_score: float
    doubt_score: float
    probability: list[float]
    loss_stretch: float
    detection: list[float]
    forms: dict[str, dict[str, Any]] = field(default_factory=dict)

    def of(self, form: Form) -> "PileCalibration":
        """The calibration of one kind of test."""
        return self if form == "cage" else PileCalibration(**self.forms[form])

    def knows(self, form: Form) -> bool:
        return form == "cage" or form in self.forms

    def chance(self, candidate: Candidate) -> float:
        return float(min(sigmoid(np, np.dot(self.probability, [1, candidate.score])), 0.999))

    def thresholds(self, levels: int) -> tuple[float, float]:
        """The scores of an alarm and a doubt. They rise with length, or long piles would be questioned more often."""
        extra = max(np.log(levels / WINDOW_LEVELS), 0) / max(self.probability[1], 0.5)
        return self.alarm_score + extra, self.doubt_score + extra

    def loss_interval(self, candidate: Candidate) -> tuple[float, float]:
        low, middle, high = candidate.loss
        low, high = np.clip(middle + self.loss_stretch * (np.array([low, high]) - middle), 0, 1)
        return low, high

    def smallest_loss(self, conditions: Array, distance: float) -> float:
        """The loss of the smallest inclusion, 1 m tall and this share of the radius out, found nine times in ten."""
        losses = np.geomspace(0.02, 1, 120)  # the training holds none smaller
        facts = detection_facts(conditions, losses, 1.0, distance)[:, : len(self.detection)]  # older models have fewer
        found = sigmoid(np, facts @ self.detection) >= 0.9
        return float(losses[found.argmax() if found.any() else -1])


def conditions(survey: Survey, gap_rad: float) -> Array:
    """What decides how much a test can see: radius, the gap between wires, the record's end and rise, and the like."""
    ring = survey.ring
    curve = median(survey.temperature_c[ring].reshape(-1, len(KNOTS_H)), 0)
    hours, curve = KNOTS_H[~np.isnan(curve)], curve[~np.isnan(curve)]
    if survey.probe:
        hours, curve = np.append(0, hours), np.append(min(UNHEATED_C, curve.min()), curve)
    rise = curve - np.minimum.accumulate(curve)
    hot_h = np.trapezoid(rise, hours) / (rise.max() + 0.1)  # for how long, in effect, the pile has been warm
    central = not np.isnan(survey.temperature_c[~ring]).all()
    radius = np.median(survey.levels.radius_m)
    scaled = np.array([radius / 0.7, gap_rad, (rise.max() + 1) / 20, (hot_h + 1) / 30, survey.spacing_m / 0.3])
    return np.append(np.log(scaled), central)


PLAIN_TERMS, GAP_TERM = 10, 4  # of `detection_facts`: how many are no products, and which is the gap between wires
COMMON_TERMS = [1, 2, 5, 6, 7]  # the inclusion's size and the record's quality, which count alike in any section


def detection_facts(conditions: Array, loss: Array | float, height_m: float, distance: float) -> Array:
    """The terms of the logistic model of whether an inclusion is found."""
    radius, gap, _, hot, _, central = conditions
    depth = 1 - min(distance / 0.7, 1)  # from the cage, 0, to the axis, 1
    hidden = depth * (1 - central)
    terms: list[ArrayLike] = [
        1,
        np.log(loss),
        np.log(min(height_m, 1.5)),
        *conditions,
        depth,
        hidden,
        hidden * radius,
        hidden * hot,
    ]
    terms += [hidden * radius**2, radius**2, (1 - depth) * gap, (1 - depth) * gap * radius, hidden * np.log(loss)]
    return np.stack(np.broadcast_arrays(*terms), -1)


class PileModel(TrainedModel[PileCalibration]):
    """The network that finds defects in a pile's temperatures, with its calibration and its trained `ranges`."""

    KIND, VERSION = "pile model", 1
    SHIPPED = Path(__file__).with_name("pile.safetensors")


load_model = PileModel.load
