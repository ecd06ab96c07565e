"""The shipped network on newly simulated stretches. The seed is fixed, so only a change of weights moves a figure."""

import numpy as np
import pytest

from castwell.learning.campaign import unpack
from castwell.thermal import load_model
from castwell.thermal.model import inference
from castwell.thermal.training import batches, dataset
from castwell.thermal.training.prior import ThermalPrior

MOST = {"loss": 2.83, "size": 0.107, "radius": 0.0285, "cover": 0.0126}
"""About 5 % above the shipped model's figures. A model that has not learnt local ground has a loss of 3.6."""


@pytest.fixture(scope="module")
def cases():
    return unpack(dataset.simulate_shard(np.random.default_rng(2024), 100))


def errors(weights, cases):
    held_out, rng = batches.PileBatches(cases), np.random.default_rng(1)
    each = [batches.loss(np, weights, held_out.batch(rng)) for _ in range(10)]
    return {name: np.mean([(terms | {"loss": loss})[name] for loss, terms in each]) for name in MOST}


def test_the_networks_errors_are_as_small_as_they_were(cases):
    found = errors(load_model().weights, cases)
    assert all(found[name] < most for name, most in MOST.items()), found


def test_a_slightly_spoilt_network_would_fail(cases):
    rng = np.random.default_rng(0)
    spoilt = {
        name: each * (1 + 0.15 * rng.standard_normal(each.shape, "f4")) if name.endswith("matrix") else each
        for name, each in load_model().weights.items()
    }
    found = errors(spoilt, cases)
    assert found["loss"] > MOST["loss"], found


def test_its_alarms_are_defects_and_its_intervals_hold_them(cases):
    model, prior = load_model(), ThermalPrior(np.random.default_rng(1))
    found, held, alarms = [], [], 0
    for case in cases:
        survey = batches.survey(case, prior)
        calibration, answer = model.calibration.of(survey.form), inference.read_levels(model.weights, survey)
        raised = [c for c in inference.candidates(answer, survey.levels.depth_m) if c.score >= calibration.alarm_score]
        alarms += len(raised)
        for flaw in (dataset.FlawColumns(*row) for row in case["flaws"]):
            own = [c for c in raised if inference.matches(c.top_m, c.bottom_m, flaw.top_m, flaw.bottom_m)]
            found.append(bool(own))
            held += [low <= round(flaw.loss, 3) <= high for low, high in map(calibration.loss_interval, own[:1])]
    assert np.mean(found) > 0.925
    assert sum(found) / alarms > 0.96
    assert 0.86 < np.mean(held) < 0.95
