"""Setting a trained network's thresholds, probabilities, intervals and detection limits."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from castwell.core.display import track
from castwell.learning.archive import Arrays
from castwell.learning.calibration import interval_stretch, logistic_fit
from castwell.thermal.model import inference, trained
from castwell.thermal.processing.coverage import widest_gap_rad
from castwell.thermal.training import batches
from castwell.thermal.training.prior import Prior

ALARM_CHANCE = 2 / 3  # a defect is declared when it is twice as likely to be there as not
DOUBTS = 0.02  # the share of stretches in which something that is not there is at least suspected


def calibrate(weights: Arrays, cases: Sequence[Arrays], rng: np.random.Generator) -> trained.Calibration:
    """Calibrate on stored cases, which must not have been trained on."""
    prior = Prior(rng)
    false_scores, scored, sized, inclusions = [], [], [], []
    for case in track(cases, "Calibrating", len(cases)):
        survey = batches.survey(case, prior)
        found = inference.candidates(inference.read_levels(weights, survey), survey.levels_m)
        real = [
            any(inference.matches(c.top_m, c.bottom_m, top, bottom) for top, bottom in case["flaws"][:, 1:3])
            for c in found
        ]
        scored += [(c.score, there) for c, there in zip(found, real, strict=True)]
        false_scores.append(max((c.score for c, there in zip(found, real, strict=True) if not there), default=-3))
        ring = ~np.isnan(survey.azimuth_rad)
        for kind, top, bottom, loss, north, east, _ in case["flaws"]:
            match = next((c for c in found if inference.matches(c.top_m, c.bottom_m, top, bottom)), None)
            if match:
                sized.append((match.score, *match.loss, loss))
            if kind == 0:
                near = (survey.depth_m > top - 0.6) & (survey.depth_m < bottom + 0.6)
                working = np.any(~np.isnan(survey.temperature_c[ring][:, near]), (1, 2))
                conditions = trained.conditions(survey, widest_gap_rad(survey.azimuth_rad[ring], working[:, None])[0])
                facts = trained.detection_facts(conditions, loss, bottom - top, np.hypot(north, east))
                inclusions.append((match.score if match else -np.inf, *facts))
    scores, sizes, tries = np.reshape(scored, (-1, 2)), np.reshape(sized, (-1, 5)), np.array(inclusions)
    probability = logistic_fit(np.column_stack([np.ones(len(scores)), scores[:, 0]]), scores[:, 1])
    alarm = (logit(ALARM_CHANCE) - probability[0]) / max(probability[1], 0.1)
    doubt = min(np.quantile(false_scores, 1 - DOUBTS), alarm)
    sizes = sizes[sizes[:, 0] >= alarm]
    sizes[:, 1:4] = np.where(sizes[:, 4:] > 0.99, sizes[:, 1:4].clip(max=sizes[:, 4:]), sizes[:, 1:4])
    return trained.Calibration(
        alarm_score=float(alarm),
        doubt_score=float(doubt),
        probability=probability.tolist(),
        loss_stretch=interval_stretch(sizes[:, 1:4], sizes[:, 4]) if len(sizes) else 1.0,
        detection=logistic_fit(tries[:, 1:], tries[:, 0] >= alarm).tolist(),
    )
