"""A pour under way that is unlike its plan."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from castwell.slab import check_pour, simulate

PLAN = {"thickness": "2 m", "insulation": "0.5 m2 K/W", "duration": "4 h", "probability": "100 %"}


@pytest.fixture
def foreseen(planned, tmp_path):
    def check(built, hours, *, advise=False, spoil=lambda table: table, **options):
        run, time = simulate(planned(**PLAN | built).pour).hourly, np.arange(4.0, hours + 1)
        core, top = (np.interp(time, run.time_h, each).round(1) for each in (run.core_c, run.surface_c["top"]))
        spoil(pd.DataFrame({"time_h": time, "core_c": core, "top_c": top})).to_csv(tmp_path / "log.csv", index=False)
        return check_pour(planned(**PLAN | options, readings=tmp_path / "log.csv"), advise=advise), run

    return check


def test_the_intervals_hold_the_peak_and_narrow(foreseen):
    widths = []
    for hours in (16, 32, 56):
        analysis, run = foreseen({"binder": "380 kg/m3", "insulation": "0.8 m2 K/W"}, hours, advise=hours == 56)
        low, high = analysis.forecast.peak_interval_c
        assert low < run.core_c.max() < high
        widths.append(high - low)
    assert widths[0] > widths[1] > widths[2] and widths[2] < 4
    assert analysis.forecast.heat_factor > 1.05 and analysis.planned.covers[0].resistance_m2k_w == 0.5
    assert analysis.result.measured.peak_error_k < -4  # of the plan, not of the fit
    first, last = analysis.forecast.strip_day_interval
    assert first <= analysis.result.earliest_strip_day <= last


def test_readings_shrink_the_allowance_until_a_marginal_plan_passes(planned, foreseen):
    limits = {"max_temperature": "68 degC", "max_difference": "30 K"}
    assert check_pour(planned(**PLAN | limits), advise=False).result.verdict == "marginal"
    result = foreseen({}, 48, **limits)[0].result
    assert result.verdict == "pass" and result.forecast.rise_allowance < 0.12


def test_a_warning_comes_before_the_limit_is_reached_and_says_what_to_do(foreseen):
    analysis, run = foreseen({"insulation": "0.12 m2 K/W"}, 34, advise=True, max_temperature="90 degC")
    result, reached_h = analysis.result, run.time_h[(run.difference_k > 19).argmax()]
    assert result.measured.verdict == "pass" and result.verdict != "pass"
    assert 34 < result.forecast.reaches_h["difference"] <= reached_h
    assert result.changes and all(each.insulation_m and not each.placing_c for each in result.changes)


def test_readings_that_no_pour_could_give_are_not_relied_on(foreseen):
    def shaken(table):
        return table.assign(core_c=table.core_c + 4 * np.sin(table.time_h / 2))

    analysis = foreseen({}, 60, spoil=shaken)[0]
    assert analysis.forecast is None and "slab.poor_fit" in analysis.result.codes
    assert {each.source for each in analysis.result.limits} == {"predicted"}


def test_each_lift_is_followed_by_its_own_sensors(planned, tmp_path):
    lifts = PLAN | {"thickness": "3 m", "lifts": 2, "lift_interval": "4 days", "max_difference": "40 K"}
    run, time = simulate(planned(**lifts | {"binder": "290 kg/m3"}).pour).hourly, np.arange(4.0, 136)
    sensors = {"core 1": run.at(0.75), "top 1": run.at(1.45), "core 2": run.at(2.25), "top 2": run.at(2.95)}
    log = pd.DataFrame({f"{name} (degC)": np.interp(time, run.time_h, each) for name, each in sensors.items()}, time)
    log.iloc[time < 100, 2:] = np.nan
    results = []
    for logged in (log, log.iloc[:, :2]):
        logged.round(1).to_csv(tmp_path / "log.csv", index_label="time_h")
        results.append(check_pour(planned(**lifts, readings=tmp_path / "log.csv"), advise=False).result)
    assert results[0].forecast.used and results[0].forecast.peak_c == pytest.approx(run.core_c.max(), abs=1)
    assert results[1].verdict != "pass" and "slab.lift_not_logged" in results[1].codes


@pytest.mark.parametrize(
    ("built", "hours", "plan", "code"),
    [
        ({"strip": "60 h"}, 62, {"max_difference": "24 K"}, "slab.running_away"),
        (
            {"strip": "200 h"},
            260,
            {"max_difference": "30 K", "thickness": "1.2 m", "probability": "20 %"},
            "slab.cold_face",
        ),
    ],
)
def test_a_blanket_that_is_lost_leaves_doubt_before_any_limit_is_broken(foreseen, built, hours, plan, code):
    plan = plan | {"max_temperature": "90 degC"}
    assert foreseen(plan, hours, **plan)[0].result.verdict == "pass"
    result = foreseen(plan | built, hours, **plan)[0].result
    assert result.measured.verdict == "marginal" and code in result.codes
    assert code not in foreseen(plan | built, hours, **plan | built)[0].result.codes  # once the pour file says so


def test_a_log_of_over_four_weeks_is_fitted_to_its_end(planned, tmp_path):
    run, time = simulate(planned(**PLAN, strip="60 days").pour).hourly, np.arange(4.0, 45 * 24, 2)
    core, top = (np.interp(time, run.time_h, each).round(1) for each in (run.at(1.0), run.surface_c["top"]))
    pd.DataFrame({"time_h": time, "core_c": core, "top_c": top}).to_csv(tmp_path / "log.csv", index=False)
    assert check_pour(planned(**PLAN, readings=tmp_path / "log.csv"), advise=False).forecast.misfit_k < 0.3


def test_a_sunny_top_is_no_fault_of_the_record_and_is_fitted(foreseen):
    june = {"start": "2026-06-01T07:00", "fly_ash": "25 %"}
    sunny = june | {"air": None, "weather": files("pvlib") / "data" / "723170TYA.CSV"}
    analysis, run = foreseen(sunny, 21, **june, air="22 degC")
    assert analysis.result.measured.verdict == "pass" and analysis.forecast.misfit_k < 1
    assert analysis.forecast.peak_c == pytest.approx(run.core_c.max(), abs=3)


def test_the_scope_names_a_face_that_has_no_sensor(foreseen):
    cap = {"shape": "cap", "width": "3 m"}
    assert "slab.scope.faces" in foreseen(cap, 8, **cap)[0].result.codes
    assert "slab.scope.faces" not in foreseen(cap, 8, **cap, sensor_faces="top")[0].result.codes


def test_an_air_sensor_that_sticks_does_not_end_control(foreseen):
    def stuck(table):
        return table.assign(air_c=np.where(table.time_h < 30, 18 + 5 * np.sin(table.time_h / 4), 29.0).round(1))

    result = foreseen({}, 260, spoil=stuck)[0].result
    assert "slab.stuck_air" in result.codes and result.measured.core_above_air_k is None


def test_pipes_that_draw_no_heat_do_not_pass_on_the_cooling_that_was_planned(foreseen):
    hot = {"thickness": "2.5 m", "binder": "420 kg/m3", "fly_ash": "25 %", "max_difference": "40 K"}
    pipes = {"pipe_spacing": "0.7 m", "pipe_inlet": "12 degC"}
    analysis, run = foreseen(hot, 30, **hot | pipes)
    assert analysis.result.limits[0].at_worst > run.core_c.max()
