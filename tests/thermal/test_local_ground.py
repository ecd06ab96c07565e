"""Ground that cools a pile in one place, as a defect does: a boulder against the bore, or a warm or cold length."""

from dataclasses import replace

import numpy as np
import pytest

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile
from castwell.thermal import messages
from castwell.thermal.as_built import causes
from castwell.thermal.as_built.fitting import prepare
from castwell.thermal.as_built.priors import Zone
from castwell.thermal.cage import Cage
from castwell.thermal.checking import analyse_readings
from castwell.thermal.findings import remarks, weighing
from castwell.thermal.findings.indications import Indication
from castwell.thermal.physics.flaws import Flaw, Pocket
from castwell.thermal.physics.instrument import Instrument
from castwell.thermal.physics.pile import BuiltPile, ConcreteBatch, SoilBed, solve_pile
from castwell.thermal.processing.known import Known
from castwell.thermal.training.evaluation import recorded
from castwell.thermal.training.prior import Wiring

PILE, CAGE = Pile.trusted(diameter_m=1.2, design_length_m=10.0), Cage(np.arange(4) * np.pi / 2, 0.5, 0.1)
HOURS, DEPTH = np.arange(1.0, 60), np.arange(0.2, 10, 0.3)
WIRING = Wiring(CAGE, DEPTH, np.zeros_like, lambda depth: CAGE.paths_m(PILE, depth), 0, np.zeros((4, len(DEPTH))))
DRY_SAND = SoilBed(0, 0.9, 1.7)
SOUND = BuiltPile(
    10.0,
    lambda azimuth, depth: 0.61 + 0 * azimuth * depth,
    [ConcreteBatch(Mix(cement_kg_m3=380), 20)],
    lambda depth: 14 + 0 * depth,
    [DRY_SAND],
)
GRANITE = Flaw("inclusion", 4.5, 5.5, conductivity_w_mk=3.2, capacity_mj_m3k=2.1)
BOULDER = replace(SOUND, boulders=[replace(GRANITE, shape=Pocket(0.45, 0.9))])
INCLUSION = replace(SOUND, flaws=[Flaw("inclusion", 4.5, 5.5, Pocket(0.17, 0.56))])


def temperatures(built):
    return solve_pile(built, WIRING.paths, HOURS[-1], refinement=1.2).at(DEPTH, HOURS)


def analysed(built):
    case = recorded(PILE, built, WIRING, HOURS, Instrument().read(temperatures(built), HOURS, np.random.default_rng(1)))
    return analyse_readings(case.pile, case.thermal, case.readings)


def test_a_boulder_all_round_the_pile_is_a_layer():
    layer = replace(SOUND, layers=[DRY_SAND, SoilBed(4.0, 3.2, 2.1), replace(DRY_SAND, top_m=6.0)])
    ring = replace(SOUND, boulders=[replace(GRANITE, top_m=4.0, bottom_m=6.0)])
    assert (temperatures(SOUND) - temperatures(layer)).max() > 5
    assert temperatures(ring) == pytest.approx(temperatures(layer), abs=0.02)


@pytest.mark.parametrize(("built", "needed"), [(BOULDER, False), (INCLUSION, True)])
def test_the_fit_tells_a_boulder_from_missing_cement(built, needed):
    analysis, zone = analysed(built), Zone("inclusion", 4.5, 5.5)
    fit = prepare(analysis.pile, analysis.cage, analysis.history, analysis.fit, None, Known())
    fit.run([zone], 3)
    assert causes.need(fit, zone) > weighing.NEEDED["cage"]
    assert (causes.need(fit, zone, boulder=True) > weighing.NEEDED["cage"]) == needed
    assert (analysis.result.verdict == "anomaly") == needed


@pytest.mark.parametrize(("alarm", "outcome"), [(True, "suspect"), (False, "explained")])
def test_a_boulder_alone_does_not_end_an_alarm(alarm, outcome):
    (defect,) = analysed(INCLUSION).result.defects
    small = defect.model_copy(update={"loss": 0.04, "loss_interval": (0.02, 0.07)})
    assert weighing._outcome(Indication(small, alarm, doubt=True), need=1, form="cage", boulder=True) == outcome


@pytest.mark.parametrize(("sure", "tried"), [(0.99, False), (1.0, True)])
def test_a_boulder_is_tried_unless_the_network_is_sure(monkeypatch, sure, tried):
    monkeypatch.setattr(weighing, "SURE", sure)
    (defect,) = analysed(INCLUSION).result.defects
    assert (messages.CAUSES["boulder"] in defect.ruled_out) == tried


@pytest.mark.parametrize("change_k", [5, -5, 0])
def test_the_fit_finds_ground_that_was_warmed_or_cooled(change_k):
    ground = {"layers": [SoilBed(0, 2.2, 3.0)], "ground_c": lambda depth: 14 + change_k * (abs(depth - 5) < 0.9)}
    analysis = analysed(replace(SOUND, **ground))
    fit = prepare(analysis.pile, analysis.cage, analysis.history, analysis.fit, None, Known())
    fit.run([], 3)
    assert (analysis.result.verdict, weighing._ground_was_warmed(fit, [])) == ("clear", bool(change_k))
    said = [
        each.values for each in remarks.of_pile(fit, analysis.result.as_built) if each.code == "thermal.warmed_ground"
    ]
    found = [(each["way"], each["by_k"], tuple(each["depths_m"])) for each in said]
    expected = ("warmer" if change_k > 0 else "cooler", pytest.approx(5, abs=1.5), pytest.approx((4.1, 5.9), abs=0.6))
    assert found == ([expected] if change_k else [])
