import numpy as np
import pandas as pd
import pytest

from castwell.core.errors import InputError
from castwell.slab import check_pour, simulate
from castwell.slab.config import ReadingsDescription
from castwell.slab.io.readings import claims, read_readings

POUR = {"binder": "150 kg/m3", "start": "2026-03-02T07:00"}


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
        return check_pour(planned(**POUR, readings=tmp_path / "log.csv"), advise=False).result

    return check


def test_readings_that_match_pass(log, checked):
    result = checked(log)
    assert result.verdict == "pass" and result.measured.control_may_end
    assert abs(result.measured.peak_error_k) < 0.02 > abs(result.measured.difference_error_k)
    assert not checked(log[:30]).measured.control_may_end  # within the limit of the air, but still warming


def test_a_measured_breach_fails_a_good_plan(log, checked):
    result = checked(log.assign(core_c=np.minimum(18 + 2 * log.time_h, 85)))
    assert result.verdict == "fail" and result.measured.verdict == "fail"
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
    assert [(each.code, each.values["names"]) for each in found.messages] == [("input.unexplained", ["T10 (degC)"])]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("time_h,T1 (degC)\n1,30\n", "slab.no_core"),
        ("time_h,core_c\n1,30\n1,31\n", "log.two_readings"),
        ("time_h,core_c\n1,30\n,31\n", "log.reading_lacks"),
        ("time,core_c\n2026-03-02 10:00,30\n", "slab.no_start"),
        ("time_h,core_c\n-4,30\n", "slab.no_core_readings"),
        ("time_h,core\n1,30\n", "log.no_unit"),
    ],
)
def test_bad_logs_are_refused(tmp_path, text, code):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, text)
    assert refusal.value.code == code


def table(hours=1, **columns):
    count = len(next(iter(columns.values())))
    return pd.DataFrame({"time_h": hours * np.arange(count)} | columns).to_csv(index=False)


def codes(readings):
    return [message.code for message in readings.messages]


def test_a_sensor_of_unknown_name_keeps_a_pour_from_passing(log, checked):
    logger = log.assign(record=range(120), battery_v=3.6, rh_pct=60 + log.time_h / 10, difference_c=log.core_c - 18)
    assert checked(logger).verdict == "pass"
    for unknown in ("Corner (°C)", "TC7"):
        result = checked(logger.assign(**{unknown: log.top_c - 25}))
        assert result.verdict == "marginal" and "input.unexplained" in result.codes


@pytest.mark.parametrize("name", ["Corner", "corner (degC)", "Corn*"])
def test_the_engineer_may_set_a_sensor_aside(tmp_path, name):
    found = read(tmp_path, "time_h,core_c,top_c,Corner (degC)\n1,30,20,9\n", set_aside=[name, "top"])
    assert ([sensor.name for sensor in found.sensors], codes(found)) == (["core"], ["input.set_aside"])


RISE = np.linspace(20, 40, 21)


@pytest.mark.parametrize("code", [85.0, 0.0, -127.0, 999.9])
@pytest.mark.parametrize("rows", [slice(0, 2), slice(8, 12), slice(18, 21)])
def test_a_run_of_error_codes_is_left_out(tmp_path, code, rows):
    core = RISE.copy()
    core[rows] = code
    found = read(tmp_path, table(core_c=core))
    assert (found.sensors[0].temperature_c.tolist(), codes(found)) == (
        np.delete(RISE, rows).tolist(),
        ["slab.screened"],
    )


@pytest.mark.parametrize(
    ("hours", "values"),
    [
        (1, [78, 81, 83, 84, 85, 85, 85, 85, 85, 84, 83]),
        (1, [80, 82, 84, 85, 85, 85, 20, 20.5]),  # the sensor is pulled out at the peak
        (24, [20, 85, 60, 45, 35]),
        (1, [6, 4, 2, 0.5, 0, 0, 0, 0, -1, -3]),
        (0.5, [14, 14.2, 14.1, 14.3, 7, 14, 14.2, 14.1]),  # a blanket is lifted
        (0.5, [14, 14.2, 14.1, 14.3, 3, 2, 14.2, 14.1]),
        (1, [12, 12.2, 12.1, 12.3, 12.2, -2]),
    ],
)
def test_real_bad_news_is_kept(tmp_path, hours, values):
    found = read(tmp_path, table(hours, core_c=values))
    assert (found.sensors[0].temperature_c.tolist(), codes(found)) == (values, [])


@pytest.mark.parametrize(
    ("top", "code"),
    [
        (np.minimum(RISE, 26), "slab.stuck_sensor"),
        (np.where(RISE < 30, RISE, 85), "slab.failed_sensor"),
        (np.full(21, 85), "slab.dead_sensor"),
        (np.full(21, np.nan), "slab.dead_sensor"),
    ],
)
def test_a_failed_sensor_leaves_doubt(tmp_path, top, code):
    assert codes(read(tmp_path, table(core_c=RISE, top_c=top)))[-1] == code


@pytest.mark.parametrize("resolution", [0.1, 0.5, 1])
def test_a_broad_peak_is_not_stuck(tmp_path, resolution):
    hours = np.arange(0, 120, 0.5)
    core = np.rint((20 + 40 * hours / 70 * np.exp(1 - hours / 70)) / resolution) * resolution
    assert all(codes(read(tmp_path, table(0.5, core_c=core[:end]))) == [] for end in range(100, 240, 10))


def sensors_in(folder, files, **keys):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    found = read_readings(ReadingsDescription.model_validate({"file": [folder / name for name in files]} | keys), None)
    return [(sensor.name, sensor.role, sensor.temperature_c.tolist()) for sensor in found.sensors]


def test_a_log_may_be_several_files(tmp_path):
    first, both = table(core_c=[20, 21]), table(core_c=[20, 21, 22])
    assert sensors_in(tmp_path, {"a.csv": first, "b.csv": both}) == [("core", "core", [20, 21, 22])]
    places = sensors_in(tmp_path, {"a.csv": first, "b.csv": table(core_c=[20, 30])})
    assert places == [("core in a.csv", "core", [20, 21]), ("core in b.csv", "core", [20, 30])]
    hobo = '#,Elapsed (h),"Temp, °F (LGR S/N: {0}, SEN S/N: {0})"\n1,0,{1}\n'
    files = {"Raft core.csv": hobo.format(7, 86), "8.csv": hobo.format(8, 68)}
    assert sensors_in(tmp_path, files, surface="8") == [("core", "core", [30]), ("8", "surface", [20])]


def test_a_pour_file_may_name_its_columns(planned, tmp_path):
    (tmp_path / "log.csv").write_text("Zeit;Kern [°C];Oben [°C]\n02.03.2026 09:00;21,5;19\n", encoding="utf-8")
    plan = planned(**POUR, readings=tmp_path / "log.csv")
    columns = {"Zeit": "time", "Kern": "core", "Oben": "top"}
    found = check_pour(plan._replace(given=plan.given.model_copy(update={"columns": columns}))).readings
    assert [(*sensor.time_h, *sensor.temperature_c) for sensor in found.sensors] == [(2, 21.5), (2, 19)]
    assert (claims(tmp_path / "log.csv", {}), claims(tmp_path / "log.csv", columns)) == (False, True)


@pytest.mark.parametrize(
    ("header", "claimed"),
    [
        ("time,core,top", True),
        ("time_h,T1 (degC),T2 (degC)", True),
        ("time_h,sensor,temp_c", True),
        ("wire,depth_m,time,temperature_c", False),
        ("time,0.5 m (degC),1.0 m (degC)", False),
        ("time,air temperature (degC),wind (m/s)", False),
        ("time,truck,slump (mm),temperature (degC)", False),
        ("time,load_kN,top (mm),temperature_c", False),
        ("time_ms,blow 1", False),
    ],
)
def test_claims_only_what_could_be_a_pours_log(tmp_path, header, claimed):
    (tmp_path / "a.csv").write_text(header + f"\n{','.join('1' * (header.count(',') + 1))}" * 3)
    assert claims(tmp_path / "a.csv", {}) is claimed
    assert not claims(tmp_path, {})


def test_claims_only_the_real_logs(shared_data):
    files = [path for path in shared_data.rglob("*") if path.is_file() and path.stat().st_size < 300_000]
    assert {path.parent.name for path in files if claims(path, {})} == {"blocks", "loggers"}
