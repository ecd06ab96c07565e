import numpy as np
import pandas as pd
import pytest

from castwell.core.errors import InputError
from castwell.slab import check_pour, simulate
from castwell.slab.config import ReadingsDescription
from castwell.slab.io.readings import read_readings

POUR = {"binder": "180 kg/m3", "start": "2026-03-02T07:00"}


@pytest.fixture
def log(planned):
    """What sensors would read if the prediction were right."""
    run, hours = simulate(planned(**POUR).pour).hourly, np.arange(120.0)
    core, top = (np.interp(hours, run.time_h, values).round(2) for values in (run.core_c, run.surface_c["top"]))
    return pd.DataFrame({"time_h": hours, "core_c": core, "top_c": top, "air_c": 18.0})


@pytest.fixture
def checked(planned, tmp_path):
    def check(table):
        table.to_csv(tmp_path / "log.csv", index=False)
        return check_pour(planned(**POUR, readings=tmp_path / "log.csv")).result

    return check


def test_readings_that_match_pass(log, checked):
    result = checked(log)
    assert result.verdict == "pass" and result.measured.control_may_end
    assert abs(result.measured.peak_error_k) < 0.02 > abs(result.measured.difference_error_k)
    assert not checked(log[:30]).measured.control_may_end  # within the limit of the air, but still warming


def test_a_measured_breach_fails_a_good_plan(log, checked):
    result = checked(log.assign(core_c=np.minimum(18 + 2 * log.time_h, 85)))
    assert result.verdict == "fail" and {each.verdict for each in result.limits} == {"pass"}
    assert result.measured.limits[0].value == 85


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda log: log.drop(columns="top_c"), "limit.untested"),
        (lambda log: log.drop(range(30, 60)), "slab.gap"),
        (lambda log: log[50:], "slab.gap"),
        (lambda log: log.assign(top_c=log.top_c.where(log.time_h < 20)), "slab.gap"),
        (lambda log: log.assign(core_c=log.core_c + 12, top_c=log.top_c + 12), "slab.above_prediction"),
    ],
)
def test_doubtful_readings_never_pass(log, checked, spoil, reason):
    result = checked(spoil(log))
    assert result.verdict == "marginal" and reason in result.codes


def test_fault_codes_are_left_out_and_counted(log, checked):
    log.loc[[20, 40], "core_c"] = 85, -127
    result = checked(log)
    assert result.verdict == "pass" and "left out: 2" in " ".join(result.notes)


def test_other_layouts_give_the_same_result(log, checked):
    clock = pd.Timestamp(POUR["start"]) + pd.to_timedelta(log.time_h, "h")
    named = {"Core Temp (°F)": log.core_c, "Top surface (°F)": log.top_c, "Ambient (°F)": log.air_c}
    american = pd.DataFrame(
        {"Date Time": clock.dt.strftime("%m/%d/%Y %I:%M %p")} | {k: 1.8 * v + 32 for k, v in named.items()}
    )
    long = log.rename(columns=lambda name: name.removesuffix("_c")).melt(
        "time_h", var_name="sensor", value_name="temp_c"
    )
    assert checked(american).measured == checked(long[::-1]).measured == checked(log).measured


def read(tmp_path, text, **names):
    (tmp_path / "log.csv").write_text(text)
    return read_readings(ReadingsDescription.model_validate({"file": tmp_path / "log.csv", **names}), None)


def test_sensors_can_be_named(tmp_path):
    found = read(tmp_path, "time_h,T1 (degC),Ch 2 (degC),T10 (degC)\n1,30,20,9\n", core="T1", surface=["ch 2"])
    assert [(sensor.role, sensor.temperature_c[0]) for sensor in found.sensors] == [("core", 30), ("surface", 20)]
    assert "T10" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_h,T1 (degC)\n1,30\n", 'no sensor is called "core".*T1'),
        ("time_h,core_c\n1,30\n1,31\n", "line 3.*different reading"),
        ("time_h,core_c\n1,30\n,31\n", "line 3.*no time"),
        ("time,core_c\n2026-03-02 10:00,30\n", "needs a start"),
        ("time_h,core_c\n-4,30\n", "no readings after the start"),
        ("time_h,core\n1,30\n", "no unit"),
    ],
)
def test_bad_logs_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
