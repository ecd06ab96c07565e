"""What a pour's readings must earn: they are possible, they cover the time, and nothing froze."""

import numpy as np
import pandas as pd
import pytest

from castwell.core.errors import InputError
from castwell.slab import check_pour, simulate
from castwell.slab.result import PourCheck

POUR = {"binder": "280 kg/m3", "insulation": "0.5 m2 K/W", "duration": "6 h", "probability": "100 %"}


def logged(pour, hours=168):
    run, time = simulate(pour).hourly, np.arange(float(hours))
    core, top = (np.interp(time, run.time_h, values).round(2) for values in (run.core_c, run.surface_c["top"]))
    air = pour.weather.hourly(time).air_c.round(2)
    return pd.DataFrame({"time_h": time, "core_c": core, "top_c": top, "air_c": air})


@pytest.fixture
def log(planned):
    return logged(planned(**POUR).pour)


@pytest.fixture
def checked(planned, tmp_path):
    def check(table, **options):
        table.to_csv(tmp_path / "log.csv", index=False)
        return check_pour(planned(**POUR | options, readings=tmp_path / "log.csv"), advise=False).result

    return check


def test_a_peak_is_not_met_before_the_peak_and_the_pour_passes_so_far(log, checked):
    early, later = checked(log[:21]), checked(log)
    assert (early.verdict, later.verdict) == ("pass", "pass")
    assert [limit.status for limit in early.measured.limits] == ["untested", "untested"]
    assert [limit.status for limit in later.measured.limits] == ["met", "untested"]
    assert [(each.code, each.values["until_h"]) for each in early.weighing("scope")] == [("slab.scope.so_far", 20)]
    assert checked(log[:4]).verdict == "pass"  # the top is not yet in concrete
    assert PourCheck.model_validate_json(early.model_dump_json()) == early


def test_early_readings_do_not_pass_a_pour_that_is_predicted_to_fail(log, checked):
    assert checked(log[:12], max_temperature="40 degC").verdict == "fail"


def swapped(first, second):
    return lambda log: log.rename(columns={first: second, second: first})


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (swapped("core_c", "top_c"), "slab.warmer_than_core"),
        (swapped("core_c", "air_c"), "slab.never_warms"),
        (swapped("top_c", "air_c"), "slab.colder_than_air"),
        (lambda log: log.assign(top_c=log.core_c - 0.1), "slab.same_as_core"),
        (lambda log: log.assign(core_c=18 + log.time_h / 100, top_c=log.air_c), "slab.never_warms"),
        (lambda log: log.assign(core_c=log.core_c - 19, top_c=log.top_c - 19), "slab.unlike_placing"),
        (lambda log: log.assign(air_c=log.air_c - 15), "slab.other_weather"),
        (lambda log: log.assign(core_c=log.core_c.where(log.time_h < 30)), "slab.gap"),
        (lambda log: log.assign(top_2_c=(log.top_c - 4).where(log.time_h < 40)), "slab.gap"),
    ],
)
def test_an_impossible_or_broken_record_does_not_pass(log, checked, spoil, code):
    result = checked(spoil(log))
    assert result.verdict != "pass" and code in result.codes
    assert not any(limit.met for limit in result.measured.limits)


def test_a_spare_stands_in_for_a_sensor_that_agreed_with_it(log, checked):
    result = checked(log.assign(top_2_c=(log.top_c - 0.4).where(log.time_h < 40)))
    assert result.verdict == "pass" and "slab.spare" in result.codes


def test_measured_frost_fails_whatever_the_limits(log, checked):
    frozen = log.assign(top_c=np.minimum(log.top_c, np.maximum(30 - 1.2 * log.time_h, -3 + log.air_c / 50)))
    result = checked(frozen, max_difference="80 K")
    assert result.verdict == "fail" and [each.code for each in result.weighing("fault")] == ["slab.frozen"]


def test_frost_on_a_sensor_that_still_hangs_in_the_air_is_no_fault(log, checked):
    log.loc[:4, "top_c"] = -1, -0.5, 3, 8, 13
    assert checked(log).verdict == "pass"


SPOILERS = [
    swapped("core_c", "top_c"),
    swapped("core_c", "air_c"),
    swapped("top_c", "air_c"),
    lambda log: log.drop(columns="top_c"),
    lambda log: log.drop(columns="core_c"),
    lambda log: log.drop(columns="air_c"),
    lambda log: log.rename(columns={"top_c": "T7_c"}),
    lambda log: log.rename(columns=lambda name: name.replace("_c", "_f")),
    lambda log: log.rename(columns={"core_c": "core_f"}),
    lambda log: log.rename(columns={"time_h": "time_min"}),
    lambda log: log.rename(columns={"time_h": "time_d"}),
    lambda log: log.assign(top_c=1.8 * log.top_c + 32),
    lambda log: log.assign(core_c=log.core_c.where(log.time_h < 12)),
    lambda log: log.assign(top_c=log.top_c.where(log.time_h < 12)),
    lambda log: log.assign(time_h=log.time_h - 100),
    lambda log: log[120:],
    lambda log: log[:30],
]


@pytest.mark.parametrize("seed", range(3))
def test_spoiling_the_log_never_turns_a_bad_pour_good(planned, checked, seed):
    """The pour is richer, or less covered, than its plan says."""
    rng = np.random.default_rng(seed)
    built = [{"binder": f"{rng.uniform(560, 620):.0f} kg/m3"}, {"insulation": f"{rng.uniform(0, 0.03):.3f} m2 K/W"}]
    log = logged(planned(**POUR | built[seed % 2] | {"wind": f"{rng.uniform(6, 12):.1f} m/s"}).pour)
    limits = {"max_difference": "17 K"}
    assert checked(log, **limits).verdict == "fail"
    assert checked(logged(planned(**POUR).pour), **limits).verdict == "pass"
    passed = []
    for number, spoil in enumerate(SPOILERS):
        try:
            if checked(spoil(log), **limits).verdict == "pass":
                passed.append(number)
        except InputError:
            continue
    assert not passed
