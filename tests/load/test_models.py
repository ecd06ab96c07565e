"""The fitted model, the shipped network and the paper's network."""

from dataclasses import replace

import numpy as np
import pytest

from castwell.core.pile import Pile
from castwell.load import check, load_model
from castwell.load.model.case import Case, PileInGround, Steps
from castwell.load.model.fit import _sample, fit
from castwell.load.model.perceptron import ACTIVATIONS, Perceptrons
from castwell.load.model.springs import DIMENSIONS, springs_of
from castwell.load.physics.hyperbolas import PUBLISHED
from castwell.load.physics.laws import FAMILIES
from castwell.load.physics.transfer import Places, end_movements
from castwell.load.training import prior
from castwell.load.training.descent import TEST, TRAIN, VALIDATE, Descent, split, train_together
from castwell.load.training.evaluation import r_squared, score
from castwell.load.training.refining import learn
from castwell.load.training.unfamiliar import UnfamiliarLoadPrior

PILE = Pile.trusted(diameter_m=1.2, design_length_m=60.0)


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_laws_pass_through_their_reference_points(family):
    form = np.array([-2.0, 0, 2])
    assert family.shaft(np.ones(3), form) == pytest.approx(0.5)
    assert family.shaft(np.full(3, 1e4), form) == pytest.approx(1, abs=0.101)
    assert family.base(np.ones(3), np.full(3, 0.15), form) == pytest.approx(1)
    assert family.base(np.full(3, 0.15), np.full(3, 0.15), form) == pytest.approx(0.5, abs=0.03)


def test_the_sampler_gives_a_known_posterior():
    """A standard normal prior, and a reading of 2 ± 0.5 of the first number, give 1.6 ± 0.447."""
    sample = _sample(lambda u: 0.5 * ((u[:, 0] - 2) / 0.5) ** 2, np.random.default_rng(1))
    assert (sample[:, 0].mean(), sample[:, 0].std()) == pytest.approx((1.6, 0.447), abs=0.08)
    assert sample[:, 1:].std() == pytest.approx(1, abs=0.08)


def test_estimates_on_unfamiliar_piles():
    rng = np.random.default_rng(4)
    tests = [UnfamiliarLoadPrior(rng).test().without_telltale() for _ in range(300)]
    truths = [test.base_kpa for test in tests]
    network = score(truths, [load_model().estimate(test.case) for test in tests])
    fitted = score(truths[:25], [fit(test.case).base() for test in tests[:25]])
    assert network["r2"] > 0.7 and 0.8 < network["coverage"] < 0.95
    assert fitted["r2"] > 0.6 and fitted["coverage"] > 0.75


def test_a_bidirectional_test_predicts_the_head_down_curve():
    setting = PileInGround(PILE, 36e3, cell_m=45, toe_blows=50)
    normal = np.zeros((1, DIMENSIONS))
    normal[0, :2] = 1  # a shaft half as strong again as the prior's
    piles, load = springs_of(setting, setting.slices(60), normal), np.linspace(1e3, 12e3, 10)
    down, up = (
        Steps(load, Places(each.force_kn[-1], load)(each.movement_mm[-1])[0])
        for each in (piles.down(end_movements(100, 200)), piles.up(end_movements(100, 200)))
    )
    band, whole = fit(Case(setting, down, up)).top_down(), piles.down(end_movements(100, 200), from_head=True)
    truth = Places(whole.movement_mm[-1], band.movement_mm)(whole.force_kn[-1])[0]
    assert ((band.low_kn < truth) & (truth < band.high_kn)).all() and band.load_kn == pytest.approx(truth, rel=0.08)


def test_estimates_are_labelled_and_move_no_verdict(examples, run):
    result = check(examples / "T1.toml")
    assert [(base.source, base.status) for base in result.base] == [("fit", "estimate"), ("network", "estimate")]
    assert "trained on simulations" in result.base[1].basis and result.provenance.model == load_model().identifier
    assert all(low < 2304 < high for low, high in (base.steps[-1].interval_kpa for base in result.base))
    rows, limits = [(0, 0), (700, 1.5), (1400, 4), (2100, 12)], {"proof_load": "2 MN"}
    small, absurd = (run(rows, toe_n=blows, limits=limits).result for blows in (40, 0))
    assert [base.source for base in small.base] == ["fit"] and "load.network_declines" in small.codes
    assert small.verdict == absurd.verdict == "clear"


def test_a_curve_that_no_such_pile_follows_gets_no_estimate(run):
    result = run([(0, 0), (9000, 0.3), (18000, 0.6), (27000, 0.9)], toe_n=10).result
    assert not result.base and "load.no_model_fits" in result.codes


def test_splits_keep_piles_whole():
    piles = np.repeat(np.arange(40), 5)
    roles = split(piles, 30, np.random.default_rng(1))
    assert (np.ptp(roles.reshape(30, 40, 5), axis=2) == 0).all() and len(np.unique(roles, axis=0)) == 30
    assert [(roles == role).sum() / 150 for role in (TRAIN, VALIDATE, TEST)] == [29, 5, 6]


@pytest.mark.parametrize("centred", [True, False])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_descent_learns_and_never_sees_its_test_points(activation, centred):
    rng = np.random.default_rng(1)
    x = rng.random((200, 5)) * [1e4, 50, 3e4, 60, 80] + 10
    y, roles = x[:, 1] * (40 + x[:, 3]), split(np.arange(200), 2, rng)
    descent = Descent(30_000, centred, hidden=8, activation=activation, rates=(0.03, 0.01), checks=6)
    first, second = (train_together(x, each, roles, descent, 1) for each in (y, np.where(roles[0] == TEST, -9e3, y)))
    predicted = first.networks.predict(x, activation)
    assert (r_squared(y, predicted, roles == TEST) > (0.98 if centred else 0.85)).all()
    assert np.array_equal(predicted[0], second.networks.predict(x, activation)[0])
    assert np.abs(first.history - r_squared(y, predicted, roles == TRAIN)[:, None]).min(1).max() < 1e-3


def test_garsons_importances():
    inner = np.array([[[3, -1, 0, 0, 0, 9], [1, 0, 0, 0, -1, 9]]], float)
    found = Perceptrons(inner, np.array([[2.0, -7, 9]]), np.zeros((1, 6)), np.ones((1, 6))).importances()
    assert found[0] == pytest.approx([0.625, 0.125, 0, 0, 0.25])


def test_the_papers_hyperbolas():
    at_20_mm = [each.stress_kpa(np.array(20.0)) / 9.80665 for each in PUBLISHED.values()]
    assert at_20_mm == pytest.approx([43500 / 28.3, 80000 / 35.7])
    moved, other = np.linspace(1, 50, 20), PUBLISHED["head_down"]._replace(offset=30, slope=0.6)
    assert PUBLISHED["head_down"].refitted(moved, other.stress_kpa(moved)) == pytest.approx(other)


def test_own_tests_teach_the_network_a_stronger_region():
    """So few piles give the region's level only roughly, so the network is held to theirs, and must carry it over."""
    rng = np.random.default_rng(2)
    drawn = [prior.LoadPrior(rng).test(6).without_telltale() for _ in range(60)]
    tests = [prior.GaugedTest(replace(case, up=None), np.minimum(1.8 * base, case.applied_kpa)) for case, base in drawn]
    model, _ = learn(tests[:15], load_model(), choice="refined")
    before, after = (np.array([each.estimate(t.case).mean for t in tests]) for each in (load_model(), model))
    taught = np.sum([test.base_kpa for test in tests[:15]])
    assert before[:15].sum() < 0.6 * taught and after[:15].sum() == pytest.approx(taught, rel=0.15)
    assert after[15:].sum() > 1.5 * before[15:].sum()
    assert model.evidence.endswith("trained on simulations, and refined on 15 of your own tests")
