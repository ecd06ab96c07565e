from dataclasses import replace

import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.report.html import render_html
from castwell.thermal import ThermalResult
from castwell.thermal.report.pages import report

CORED = {"top": "4 m", "bottom": "5 m", "reason": "Cored <b>twice</b>."}


def test_a_dismissal_clears_the_pile_and_the_report_keeps_what_was_found(flawed):
    analysis = flawed.analyse(thermal={"dismiss": [CORED], "limits": {"min_cover": "50 mm"}})
    result, (defect,) = analysis.result, flawed.check().defects
    assert (result.verdict, result.defects, result.dismissed) == ("clear", (), (defect,))
    assert result.unaided.verdict == "anomaly"
    assert {"thermal.overruled", "thermal.limits_leave_out"} <= {each.code for each in result.weighing("scope")}
    assert ThermalResult.model_validate_json(result.model_dump_json()) == result
    page = render_html(report(analysis))
    assert ("Cored &lt;b&gt;twice" in page, f"Inclusion from {defect.top_m:.1f}" in page) == (True, True)


@pytest.mark.parametrize("change", [{"top": "6 m", "bottom": "7 m"}, {"bottom": "4.3 m"}, {"up_to": "5 %"}])
def test_a_dismissal_ends_only_what_it_describes(flawed, change):
    assert flawed.check(thermal={"dismiss": [CORED | change]}).verdict == "anomaly"


def test_leaving_out_a_wire_is_as_if_it_were_dead(sound):
    copied = np.where(sound.wire == 2, np.roll(sound.values, len(sound.values) // 2), sound.values)
    result = sound.check(copied, thermal={"leave_out": [{"wire": 3}]})
    dead = sound.check(np.where(sound.wire == 2, np.nan, sound.values))
    assert (result.verdict, result.unseen, result.unaided.verdict) == ("clear", dead.unseen, "inconclusive")
    assert result.overrides[0].found == result.unaided.reasons


def test_leaving_out_a_defects_depths_does_not_clear_the_pile(flawed):
    assert flawed.check(thermal={"leave_out": [{"top": "3.3 m", "bottom": "5.7 m"}]}).verdict != "clear"


def test_a_shift_puts_a_wire_back(flawed):
    stated = replace(flawed.readings, depth_m=flawed.readings.depth_m - 0.6 * (flawed.readings.wire == 1))
    result = flawed.check(readings=stated, thermal={"shift": [{"wire": "2", "down": "0.6 m"}]})
    (defect,), (true,) = result.defects, flawed.check().defects
    assert (defect.top_m, defect.loss) == pytest.approx((true.top_m, true.loss), abs=0.03)


@pytest.mark.parametrize(
    ("told", "key"),
    [
        ({"leave_out": [{"wire": "9"}]}, "no_such_wire"),
        ({"shift": [{"wire": "9", "down": "1 m"}]}, "no_such_wire"),
        ({"leave_out": [{"wire": "1", "top": "30 m"}]}, "no_sensor_there"),
        ({"leave_out": [{"top": "0 m"}]}, "all_left_out"),
    ],
)
def test_an_override_that_fits_nothing_is_refused(sound, told, key):
    with pytest.raises(InputError) as refused:
        sound.check(thermal=told)
    assert refused.value.code == f"thermal.{key}"


def test_a_dismissal_needs_a_reason(sound):
    with pytest.raises(InputError, match="reason"):
        sound.check(thermal={"dismiss": [CORED | {"reason": " "}]})
