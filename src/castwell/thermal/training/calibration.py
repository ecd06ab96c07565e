"""Setting a trained network's thresholds, probabilities, intervals and detection limits."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
from scipy.special import logit

from castwell.core.display import track
from castwell.learning.archive import Arrays
from castwell.learning.calibration import interval_stretch, logistic_fit, score_odds
from castwell.thermal.model import inference, trained
from castwell.thermal.model.features import Form
from castwell.thermal.physics.flaws import KINDS
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.coverage import widest_gap_rad
from castwell.thermal.training import batches
from castwell.thermal.training.dataset import FlawColumns
from castwell.thermal.training.prior import ThermalPrior

ALARM_CHANCE = 2 / 3  # a defect is declared when it is twice as likely to be there as not
_FEWEST_CASES = 20  # with fewer of a kind of test, the model is not taken to know it
DOUBTS = 0.02  # the share of stretches in which something that is not there is at least suspected


def calibrate(weights: Arrays, cases: Sequence[Arrays], rng: np.random.Generator) -> trained.PileCalibration:
    """Calibrate on stored cases, which must not have been trained on."""
    prior = ThermalPrior(rng)
    groups: dict[Form, Sequence[Arrays]] = {
        layout: [case for case in cases if batches.layout(case) == layout] for layout in ("cage", "axis", "panel")
    }
    if "radius_m" in cases[0]:  # a first release's data sets have wires round a cage only
        groups["probe"] = groups["cage"]
    usual = _calibrate_form(weights, groups.pop("cage"), "cage", prior)
    known = {form: own for form, own in groups.items() if len(own) >= _FEWEST_CASES and _has_inclusion(own)}
    forms = {str(form): asdict(_calibrate_form(weights, own, form, prior)) for form, own in known.items()}
    return replace(usual, forms=forms)


def _has_inclusion(cases: Sequence[Arrays]) -> bool:
    """Without one, nothing can be said of the smallest that would be found."""
    return any(KINDS.index("inclusion") in FlawColumns(*case["flaws"].T).kind for case in cases)


def _calibrate_form(
    weights: Arrays, cases: Sequence[Arrays], form: Form, prior: ThermalPrior
) -> trained.PileCalibration:
    false_scores, scored, sized, inclusions = [], [], [], []
    for case in track(cases, f"Calibrating: {form}", len(cases)):
        survey, flaws = batches.survey(case, prior, form == "probe"), [FlawColumns(*row) for row in case["flaws"]]
        found = inference.candidates(inference.read_levels(weights, survey), survey.levels.depth_m)
        real = [any(inference.matches(c.top_m, c.bottom_m, f.top_m, f.bottom_m) for f in flaws) for c in found]
        scored += [(c.score, there) for c, there in zip(found, real, strict=True)]
        false_scores.append(max((c.score for c, there in zip(found, real, strict=True) if not there), default=-3))
        ring = survey.ring
        for kind, top, bottom, loss, north, east, _ in flaws:
            match = next((c for c in found if inference.matches(c.top_m, c.bottom_m, top, bottom)), None)
            if match:  # no loss is more than the whole section
                sized.append((match.score, loss, *(match.loss.clip(max=loss) if loss > 0.99 else match.loss)))
            if kind == KINDS.index("inclusion"):
                near = (survey.depth_m > top - 0.6) & (survey.depth_m < bottom + 0.6)
                working = np.any(~np.isnan(survey.temperature_c[ring][:, near]), (1, 2))
                conditions = trained.conditions(
                    survey, widest_gap_rad(np.nan_to_num(survey.azimuth_rad[ring]), working[:, None])[0]
                )
                out = abs(east) if form == "panel" else np.hypot(north, east)
                facts = trained.detection_facts(conditions, loss, bottom - top, out)
                inclusions.append((match.score if match else -np.inf, facts))
    probability = score_odds(scored)
    alarm = (logit(ALARM_CHANCE) - probability[0]) / max(probability[1], 0.1)
    alarms = [(points, truth) for score, truth, *points in sized if score >= alarm]
    scores, terms = zip(*inclusions, strict=True)
    return trained.PileCalibration(
        alarm_score=float(alarm),
        doubt_score=float(min(np.quantile(false_scores, 1 - DOUBTS), alarm)),
        probability=probability,
        loss_stretch=interval_stretch(*zip(*alarms, strict=True)) if alarms else 1.0,
        detection=logistic_fit(np.array(terms) * _terms_used(form, len(terms[0])), np.array(scores) >= alarm).tolist(),
    )


def _terms_used(form: Form, count: int) -> Array:
    """The fewer inclusions of centre wires and panels can only settle the plain terms of the detection model."""
    used = np.arange(count) < (trained.PLAIN_TERMS if form in ("axis", "panel") else count)
    used[trained.GAP_TERM] = form != "axis"
    return used
