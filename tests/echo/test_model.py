from dataclasses import replace

import numpy as np
import pytest

from castwell.echo.model import features, network
from castwell.echo.model.trained import EchoModel, load_model
from castwell.echo.outcomes import ConfirmedPile, Exposed
from castwell.echo.processing.trace import stack
from castwell.echo.training import batches, confirmed, dataset
from castwell.echo.training.calibration import calibrate
from castwell.echo.training.evaluation import check_case, evaluate
from castwell.echo.training.prior import EchoPrior, SimulatedEcho
from castwell.echo.training.unfamiliar import BlindEchoPrior, UnfamiliarEchoPrior


def test_numpy_and_jax_run_the_same_network():
    jax = pytest.importorskip("jax")
    piles, weights = dataset.simulate_shard(np.random.default_rng(0), 3), load_model().weights
    inputs = features.extract(piles["velocity"], piles["facts"])
    compiled = jax.jit(lambda weights: network.forward(jax.numpy, weights, inputs))(weights)
    for ours, theirs in zip(network.forward(np, weights, inputs), compiled, strict=True):
        assert ours == pytest.approx(np.asarray(theirs), abs=2e-3)


def test_the_shipped_weights_beat_new_ones_and_calibrate_as_promised():
    rng, weights = np.random.default_rng(5), load_model().weights
    piles = dataset.simulate_shard(rng, 400)
    lesson = batches.batch(piles, np.arange(48), rng)
    assert batches.loss(np, weights, lesson)[0] < 0.6 * batches.loss(np, network.new_weights(rng), lesson)[0]
    fresh, shipped = calibrate(weights, piles), load_model().calibration
    assert fresh.neck == pytest.approx(shipped.neck, abs=0.6)
    assert fresh.ratio_stretch == pytest.approx(shipped.ratio_stretch, abs=0.3)


def test_the_ringing_filter_takes_out_a_mode_and_keeps_an_echo():
    time = 0.05 * (np.arange(448) - 20)
    pulses = np.exp(-((time / 0.36) ** 2)) + 0.05 * np.exp(-(((time - 9) / 0.36) ** 2))
    ringing = 0.4 * (time > 0) * np.sin(2 * np.pi * 1.6 * time) * np.exp(-0.04 * 2 * np.pi * 1.6 * time)
    calm = features.without_ringing((pulses + ringing)[None], np.array([[0.2, 0.6, 1.1, 9, 40, 1e-3]]))[0][0]
    assert np.ptp(calm[(time > 3) & (time < 7)]) < 0.1 * np.ptp(ringing[(time > 3) & (time < 7)])
    assert time[time > 3][calm[time > 3].argmax()] == pytest.approx(9, abs=0.2)


def test_the_shipped_model_holds_up_in_a_world_that_it_never_saw():
    """Each bound is at least three standard errors of 250 piles from the measured share, so any seed will do."""
    figures = evaluate(250, 11, world="unfamiliar", jobs=1)
    assert EchoModel.SHIPPED.stat().st_size < 5e6
    assert figures["toe_within_3_percent"] > 0.55 and figures["toe_wrong_by_5_percent"] < 0.12
    assert figures["necks_found"] > 0.45 and figures["flawed_called_clear"] < 0.08
    assert figures["reported_necks_not_there"] < 0.14 and figures["usual_sound_called_clear"] > 0.4


def test_nearly_all_sound_piles_with_plain_records_are_clear():
    prior, verdicts = EchoPrior(np.random.default_rng(0)), []
    prior.plain, prior.shapes = True, lambda length: []
    for solid in [True, False] * 40:
        bar = replace(prior.bar(0.8, 12)[0], speed_m_s=4000)
        verdicts.append(check_case(SimulatedEcho(bar, 12, [], prior.test(bar, 12, solid, None))).verdict)
    assert verdicts.count("clear") >= 66 and verdicts.count("anomaly") <= 4


@pytest.mark.parametrize("world", [EchoPrior, UnfamiliarEchoPrior, BlindEchoPrior])
def test_every_world_gives_records_that_can_be_read(world):
    prior = world(np.random.default_rng(3))
    traces = [stack(prior.case().recording).trace for _ in range(60)]
    assert sum(trace is not None and np.isfinite(trace.velocity).all() for trace in traces) >= 55


def test_an_outcome_teaches_only_what_was_exposed(struck):
    pile = struck(head_elevation="1 m", echo={"head_elevation": "0 m", "wave_speed": "4000 m/s"})
    exposed = {
        "sound": [Exposed(None)],
        None: [Exposed(None, 0, 5)],
        "soil inclusion": [Exposed("Soil inclusion", 7, 8)],
        "break": [Exposed("break", 9)],
        "crack": [Exposed("crack", 0.4, 0.5)],
    }
    outcomes = [ConfirmedPile(pile, tuple(each)) for each in exposed.values()]
    assert [outcome.label for outcome in outcomes] == list(exposed)
    rows, used, passed = confirmed.confirmed_rows(outcomes, load_model(), np.random.default_rng(0))
    assert len(used) == 4 and "below the head" in passed[0]
    sound, dug, necked, broken = ({name: values[6 * n] for name, values in rows.items()} for n in range(4))
    assert sound["toe_ms"][0] < 6.5 < sound["toe_ms"][1] < 7.5 and not sound["necks_ms"].any()
    assert 1.5 < dug["watched_ms"] < 2 and dug["toe_ms"].tolist() == [0, np.inf]
    assert 2.5 < necked["necks_ms"][0, 0] < 3 < necked["necks_ms"][0, 1] == necked["watched_ms"] < 4
    assert 3.5 < broken["toe_ms"][0] < 4 < broken["toe_ms"][1] < 4.5


def test_the_true_outcome_costs_less_than_a_false_one(struck):
    pile = struck(world={"defect": [{"top": "6 m", "bottom": "7 m", "impedance_ratio": 0.5}]})

    def cost(*exposed):
        rng, model = np.random.default_rng(0), load_model()
        rows, _, _ = confirmed.confirmed_rows([ConfirmedPile(pile, exposed)], model, rng)
        return confirmed.loss(np, model.weights, confirmed.batch(rows, rng))

    assert cost(Exposed("neck", 6, 7)) + 3 < min(cost(Exposed("neck", 10, 11)), cost(Exposed("break", 9)))
    assert cost(Exposed(None, 0, 5)) + 0.5 < cost(Exposed(None))
