import numba
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from castwell.concrete import vector_maths
from castwell.concrete.calorimeter_file import read_record
from castwell.concrete.calorimetry import fit_mix
from castwell.concrete.kinetics import ageing_rate
from castwell.concrete.mix import Mix
from castwell.concrete.mix_file import read_mix, write_mix
from castwell.core.errors import InputError

TRUE = Mix(q_max_kj_kg=410, tau_h=12, beta=0.85)
HOURS = np.linspace(0, 200, 401)


def table(tmp_path, header, *columns):
    np.savetxt(tmp_path / "record.csv", np.column_stack(columns), "%.6f", ",", header=header, comments="")
    return tmp_path / "record.csv"


def curve(mix):
    return mix.q_max_kj_kg, mix.tau_h, mix.beta


def boxed_sample(cooling_h=70):
    def slopes(_, state):
        age, temperature = state
        rate = ageing_rate(temperature, TRUE.activation_kj_mol)
        power = (TRUE.released_kj_kg(age + 1e-4) - TRUE.released_kj_kg(age)) / 1e-4 * rate * TRUE.cement_kg_m3 / 1e3
        return [rate, power / TRUE.capacity_mj_m3k - (temperature - 18) / cooling_h]

    return solve_ivp(slopes, (0, 200), [0, 21.0], t_eval=HOURS, max_step=0.25).y[1]


def test_the_kernels_exp_and_log_match_numpy():
    both = numba.njit(lambda x: (vector_maths.exp(x), vector_maths.exp(-x), vector_maths.log(x)))
    x = np.geomspace(1e-4, 30, 500, dtype="f4")
    grown, decayed, logarithm = np.array([both(each) for each in x]).T
    assert grown == pytest.approx(np.exp(x), rel=1e-5)
    assert decayed == pytest.approx(np.exp(-x), rel=1e-5, abs=0)
    assert logarithm == pytest.approx(np.log(x), abs=3e-6)


def test_the_heat_curve_passes_one_over_e_at_tau():
    assert Mix(delay_h=3).released_kj_kg([0, 3, 18, 1e9]) == pytest.approx([0, 0, 350 / np.e, 350], abs=1e-3)


def test_a_warm_calorimeter_gives_the_curve_at_20_degrees(tmp_path):
    heat = TRUE.released_kj_kg(HOURS * np.exp(38e3 / 8.314462618 * (1 / 293.15 - 1 / 308.15)))
    path = table(tmp_path, "Time (min),Heat (cal/g),Temperature (degC)", 60 * HOURS, heat / 4.184, 35 + 0 * HOURS)
    assert curve(fit_mix(path, Mix()).mix) == pytest.approx(curve(TRUE), rel=0.01)


def test_heat_flow_alone_will_do(tmp_path):
    flow = np.gradient(TRUE.released_kj_kg(HOURS), HOURS) / 3.6
    path = table(tmp_path, "time_h,heat_flow_mW_per_g", HOURS, flow)
    assert curve(fit_mix(path, Mix()).mix) == pytest.approx(curve(TRUE), rel=0.01)


def test_curves_at_three_temperatures_give_the_activation_energy_and_a_second_peak(tmp_path):
    slag, baths = Mix(380, 360, 14, 1.5, 47, slow_share=0.45, slow_ratio=6), (10, 20, 35)
    files = [tmp_path / f"{bath}.csv" for bath in baths]
    for bath, file in zip(baths, files, strict=True):
        table(tmp_path, "time_h,heat_J_per_g", HOURS, slag.released_kj_kg(HOURS * ageing_rate(bath, 47))).rename(file)
    assert vars(fit_mix(files, Mix(), temperature_c=baths).mix) == pytest.approx(vars(slag), rel=0.02)
    with pytest.raises(InputError) as refused:
        fit_mix(files, Mix())
    assert refused.value.code == "mix.no_temperature"


@pytest.mark.parametrize("slag", [0, 50, 85])
def test_one_mix_fits_a_measured_blend_at_each_temperature(shared_data, slag):
    path = shared_data / f"thermal/calorimetry/gruyaert2011-slag-{slag}.csv"
    mix, curves = fit_mix(path, Mix()).mix, read_record(path)
    assert [each.temperature_c for each in curves] == [10, 20, 35]
    for time_h, heat, bath_c in curves:
        found = mix.released_kj_kg(72 * ageing_rate(bath_c, mix.activation_kj_mol))
        assert found == pytest.approx(np.interp(72, time_h, heat), rel=0.07)


def test_an_export_with_no_units_and_a_baseline_is_read(tmp_path):
    hours = np.r_[-2, -1, HOURS]
    heat = TRUE.released_kj_kg(hours)
    flow = np.gradient(heat, hours) / 3600
    header = "Time,Temperature,Heat flow,Heat,Normalized heat flow,Normalized heat"
    path = table(tmp_path, header, 3600 * hours, 20 + 0 * hours, 4 * flow, 4 * heat, flow, heat)
    assert curve(fit_mix(path, Mix()).mix) == pytest.approx(curve(TRUE), rel=0.01)


def test_headings_with_spaces_between_tabs_are_read(tmp_path):
    heat = TRUE.released_kj_kg(HOURS)
    path = table(tmp_path, "Time (h),Heat flow (mW/g),Heat (J/g)", HOURS, np.gradient(heat, HOURS) / 3.6, heat)
    path.write_text(path.read_text().replace(",", "\t"))
    assert curve(fit_mix(path, Mix()).mix) == pytest.approx(curve(TRUE), rel=0.01)


def test_the_heat_of_a_whole_sample_needs_its_mass(tmp_path):
    path = table(tmp_path, "Time (h),Heat (J)", HOURS, 4 * TRUE.released_kj_kg(HOURS))
    with pytest.raises(InputError) as refused:
        fit_mix(path, Mix())
    assert refused.value.code == "mix.no_binder_mass"
    assert curve(fit_mix(path, Mix(), binder_g=4).mix) == pytest.approx(curve(TRUE), rel=0.01)


def test_a_semi_adiabatic_record_gives_the_mix_and_the_box(tmp_path):
    noisy = boxed_sample() + np.random.default_rng(0).normal(0, 0.05, len(HOURS))
    fit = fit_mix(table(tmp_path, "time_h,temperature_c,ambient_c", HOURS, noisy, 18 + 0 * HOURS), Mix())
    assert (*curve(fit.mix), fit.cooling_h) == pytest.approx((*curve(TRUE), 70), rel=0.02)


def test_a_sample_that_has_not_cooled_needs_its_cooling_time(tmp_path):
    path = table(tmp_path, "time_h,temperature_c", HOURS[:70], boxed_sample()[:70])
    with pytest.raises(InputError, match="cooling time"):
        fit_mix(path, Mix(), temperature_c=18)
    assert curve(fit_mix(path, Mix(), temperature_c=18, cooling_h=70).mix) == pytest.approx(curve(TRUE), rel=0.02)


@pytest.mark.parametrize(
    ("hours", "heat", "cause"),
    [
        (HOURS[:24], TRUE.released_kj_kg(HOURS[:24]), "too early"),
        (HOURS, 200 + 100 * np.sin(HOURS / 9), "no hydration curve"),
        (HOURS, 1000 * TRUE.released_kj_kg(HOURS), "no hydration curve"),
        (HOURS[:3], HOURS[:3], "8 times"),
    ],
)
def test_a_record_that_cannot_bear_a_fit_is_refused(tmp_path, hours, heat, cause):
    with pytest.raises(InputError, match=cause):
        fit_mix(table(tmp_path, "time_h,heat_J_per_g", hours, heat), Mix())


def test_a_saved_mix_reads_back(tmp_path):
    mix = Mix(410, 322.5, 17.25, 0.9, 41, 2.5, 0.3, 3.5, 2.05, 2.2)
    write_mix(tmp_path / "mix.toml", mix, "a source\nwith two lines")
    assert read_mix(tmp_path / "mix.toml") == mix
