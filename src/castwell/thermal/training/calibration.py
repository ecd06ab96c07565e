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

ALARM_CHANCE, DOUBT_CHANCE = 1 / 2, 1 / 4  # the fit still has to need either, before it is a defect
_FIRM, _LOOSE = 100.0, 0.1  # the ridge on a coefficient that is known, and on one that is not
_FEWEST_CASES = 20  # with fewer of a kind of test, the model is not taken to know it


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
    forms = {str(form): asdict(_calibrate_form(weights, own, form, prior, usual)) for form, own in known.items()}
    return replace(usual, forms=forms)


def _has_inclusion(cases: Sequence[Arrays]) -> bool:
    """Without one, nothing can be said of the smallest that would be found."""
    return any(KINDS.index("inclusion") in FlawColumns(*case["flaws"].T).kind for case in cases)


def _calibrate_form(
    weights: Arrays,
    cases: Sequence[Arrays],
    form: Form,
    prior: ThermalPrior,
    usual: trained.PileCalibration | None = None,
) -> trained.PileCalibration:
    scored, sized, inclusions = [], [], []
    for case in track(cases, f"Calibrating: {form}", len(cases)):
        survey, flaws = batches.survey(case, prior, form == "probe"), [FlawColumns(*row) for row in case["flaws"]]
        found = inference.candidates(inference.read_levels(weights, survey), survey.levels.depth_m)
        real = [any(inference.matches(c.top_m, c.bottom_m, f.top_m, f.bottom_m) for f in flaws) for c in found]
        scored += [(c.score, there) for c, there in zip(found, real, strict=True)]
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
    alarm, doubt = (logit([ALARM_CHANCE, DOUBT_CHANCE]) - probability[0]) / max(probability[1], 0.1)
    alarms = [(points, truth) for score, truth, *points in sized if score >= alarm]
    scores, terms = zip(*inclusions, strict=True)
    return trained.PileCalibration(
        alarm_score=float(alarm),
        doubt_score=float(doubt),
        probability=probability,
        loss_stretch=interval_stretch(*zip(*alarms, strict=True)) if alarms else 1.0,
        detection=_detection(np.array(terms), np.array(scores) >= alarm, form, usual),
    )


def _detection(terms: Array, found: Array, form: Form, usual: trained.PileCalibration | None) -> list[float]:
    """The coefficients of the model of which inclusions are found. ``usual`` is the calibration of a round cage.

    The fewer inclusions of centre wires and panels can only settle the plain terms. So few are missed in a panel that
    they can't show what a poor record costs, and that is taken from the round cages.
    """
    count = terms.shape[1]
    used = np.arange(count) < (trained.PLAIN_TERMS if form in ("axis", "panel") else count)
    used[trained.GAP_TERM] = form != "axis"
    if form != "panel" or usual is None:
        return logistic_fit(terms * used, found).tolist()
    common = np.isin(np.arange(count), trained.COMMON_TERMS)
    return logistic_fit(terms * used, found, np.where(common, _FIRM, _LOOSE), common * usual.detection).tolist()
