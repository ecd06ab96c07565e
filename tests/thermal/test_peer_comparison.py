from functools import cache
from pathlib import Path

import pytest

from castwell.core.pile import pile_file_from
from castwell.report.method import Checked
from castwell.thermal.method import THERMAL

LEAN = "285 kg/m3"  # a quarter short


@cache
def _result(site, cement, placing, hours):
    pile = site(
        concrete={"placing_temperature": f"{placing} degC"},
        simulate={"mix": {"cement": cement}, "duration": f"{hours} h", "interval": "1 h", "seed": placing},
    )
    return pile.data, pile.check()


@pytest.fixture
def checked(site):
    def make(name, cement="380 kg/m3", placing=20, hours=60, **told):
        data, result = _result(site, cement, placing, hours)
        stored = THERMAL.result.model_validate_json(result.model_copy(update={"pile": name}).model_dump_json())
        return Checked(pile_file_from(site._merged(data, told), Path(f"{name}.toml")), stored, None)

    return make


@pytest.fixture
def peers(checked):
    return [checked("A"), checked("B", placing=24, hours=40), checked("C", placing=22)]


def test_a_lean_pile_is_pointed_out_and_keeps_its_verdict(checked, peers):
    lean = checked("D", LEAN, units="us")
    (*others, cool), remarks = THERMAL.site.review([*peers, lean])
    (words,) = cool.result.unusual
    assert (others, cool.result.verdict, cool.result.notes[-1]) == (peers, "clear", words)
    assert "°F cooler than 3 piles" in words
    assert cool.result.messages[-1].values["cement"] == pytest.approx(0.25, abs=0.04)
    assert remarks == ["Cooler than other piles of the same mix and size: D."]


def test_cold_concrete_or_a_short_record_is_no_shortfall(checked, peers):
    for pile in (checked("D", placing=10), checked("D", hours=13)):
        assert pile.result.peak.measured_c < peers[0].result.peak.measured_c - 4
        assert not THERMAL.site.review([*peers, pile]).remarks


def test_only_piles_of_the_same_mix_and_size_are_peers(checked, peers):
    lean = checked("D", LEAN)
    narrower = lean.result.model_copy(update={"shaft": lean.result.shaft.model_copy(update={"diameter_m": 1.05})})
    unlike = [checked("D", LEAN, concrete=told) for told in ({"name": "C30"}, {"cement": LEAN}, {"mix": "b.toml"})]
    for pile in (*unlike, lean._replace(result=narrower)):
        assert not THERMAL.site.review([*peers, pile]).remarks
    assert not THERMAL.site.review([*peers[:2], lean]).remarks
