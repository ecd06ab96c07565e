from pathlib import Path

import pytest

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from


def structure(**keys):
    return pile_file_from({"diameter": "1 m", "structure": keys}, Path("P.toml")).pile.structure


@pytest.mark.parametrize(
    ("written", "mm"), [("25 mm", 25), ("H32", 32), ("t 20", 20), ("#8", 25.4), ("No. 11", 35.814), ("1 in", 25.4)]
)
def test_a_bar_is_named_as_on_a_drawing(written, mm):
    assert structure(bar_diameter=written).bar_diameter_m == pytest.approx(mm / 1000)


@pytest.mark.parametrize(
    ("written", "knm"),
    [("900 kNm", 900), ("900 kN·m", 900), ("900 kN-m", 900), ("1.2 MNm", 1200), ("100 kip-ft", 135.58)],
)
def test_moments_are_read_in_the_usual_units(written, knm):
    assert structure(factored_moment=written).moment_knm == pytest.approx(knm, abs=0.01)


def test_a_strength_is_a_class_or_a_stress():
    assert structure(concrete_strength="C32/40").concrete_mpa == 32
    assert structure(concrete_strength="4 ksi").concrete_mpa == pytest.approx(27.58, abs=0.01)


@pytest.mark.parametrize(
    ("key", "value"), [("bar_diameter", 25), ("bar_diameter", "25 m"), ("factored_moment", "900 kN"), ("bar_count", -1)]
)
def test_a_slip_is_refused_with_its_key(key, value):
    with pytest.raises(InputError) as refused:
        structure(**{key: value})
    assert refused.value.key == f"structure.{key}"
