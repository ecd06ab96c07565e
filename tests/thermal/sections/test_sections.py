import numpy as np
import pytest

from castwell.concrete.mix import Mix
from castwell.core.errors import InputError
from castwell.thermal import assess_sections, sample_sections, section_truth, simulate_sections
from castwell.thermal.physics.flaws import Flaw, Pocket
from castwell.thermal.physics.pile import BuiltPile, ConcreteBatch, SoilBed, solve_pile
from castwell.thermal.sections.evaluation import evaluate, noisy_sections
from castwell.thermal.sections.problem import HOURS, KNOWN, RANGES

TABLE = sample_sections(24, 3)


def rms(a, b):
    return float(np.sqrt(np.mean((np.asarray(a) - np.asarray(b)) ** 2)))


def test_the_sample_is_a_latin_hypercube_that_is_half_sound():
    low, high = RANGES["tau_h"]
    assert sorted(((TABLE["tau_h"] - low) / (high - low) * 24).astype(int)) == list(range(24))
    assert section_truth(TABLE)["defective"].sum() == 12


def test_the_closed_form_of_a_trimmed_defect_matches_integration():
    for (_, s), (_, truth) in zip(TABLE.iterrows(), section_truth(TABLE).iterrows(), strict=True):
        pocket = Pocket(s.defect_radius_ratio * s.radius_m, s.defect_distance_ratio * s.radius_m)
        _, centroid, area = Flaw("inclusion", 0, 1, pocket, s.defect_angle_rad).measure(s.radius_m)
        assert (truth.area_m2, truth.x_m, truth.y_m) == pytest.approx((area, centroid.real, centroid.imag), abs=0.003)


def test_the_error_falls_with_the_square_of_the_refinement():
    coarse, default, fine = (simulate_sections(TABLE, refinement=refinement) for refinement in (0.5, 1, 3))
    assert np.log2(rms(coarse, fine) / rms(default, fine)) == pytest.approx(2, abs=0.35)
    assert rms(default, fine) < 0.035


def test_a_section_is_a_pile_with_an_endless_defect():
    s = TABLE[TABLE["defect_radius_ratio"] > 0.4].iloc[0]
    mix = Mix(
        2400 * s.cement_ratio, s.q_max_kj_kg, s.tau_h, s.beta, s.activation_kj_mol, 0, 0, 4, s.concrete_k, s.concrete_c
    )
    pocket = Pocket(s.defect_radius_ratio * s.radius_m, s.defect_distance_ratio * s.radius_m)
    flaw = Flaw("inclusion", 0, 9, pocket, s.defect_angle_rad, conductivity_w_mk=s.defect_k, capacity_mj_m3k=s.defect_c)
    ground = {"ground_c": lambda depth: s.initial_c + 0 * depth, "layers": [SoilBed(0, s.soil_k, s.soil_c)]}
    pile = BuiltPile(
        9, lambda azimuth, depth: s.radius_m + 0 * depth, [ConcreteBatch(mix, s.initial_c)], **ground, flaws=[flaw]
    )
    probes = s.radius_m * np.array([0.8, -0.3 + 0.6j, 0.1j, -0.5 - 0.5j])
    shifted = probes + s.cage_shift_m * np.exp(1j * s.cage_angle_rad)
    whole = solve_pile(pile, lambda depth: shifted[:, None] + 0 * depth, 120, refinement=2, stretch_m=(4, 4.2))
    section = simulate_sections(s.to_frame().T, probes=np.column_stack([probes.real, probes.imag]))
    assert rms(section[0], whole.at([4.1], HOURS)[:, 0]) < 0.12


def test_a_row_does_not_depend_on_its_company():
    some = TABLE.iloc[[7, 2, 11]]
    assert rms(simulate_sections(some), simulate_sections(TABLE).sel(section=some.index)) < 1e-3
    assert simulate_sections(TABLE.iloc[:0]).shape == (0, 9, 101)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.drop(columns="beta"), "lacks the columns beta"),
        (TABLE.assign(soil_k=-1.0), "row 0: soil_k must be positive"),
    ],
)
def test_a_bad_table_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        simulate_sections(table)


def test_the_shipped_model_reads_new_sections():
    figures = evaluate(2000, seed=9)
    assert figures["8 probes: accuracy"] > 0.985
    assert figures["9 probes: accuracy"] > 0.995
    assert figures["9 probes: area error, m2"] < figures["8 probes: area error, m2"] < 0.045


def test_the_assessment_turns_and_mirrors_with_the_probes():
    table, temperature = noisy_sections(40, 1)
    plain = assess_sections(temperature[:, :8], table[KNOWN])
    swapped = assess_sections(temperature[:, (2 - np.arange(8)) % 8], table[KNOWN])  # mirrored about x = y
    assert swapped[["probability", "y_m", "x_m"]].to_numpy() == pytest.approx(
        plain[["probability", "x_m", "y_m"]].to_numpy(), abs=2e-3
    )


def test_readings_that_are_not_ideal_are_marked():
    table, temperature = noisy_sections(200, 1)
    offsets = np.random.default_rng(0).normal(0, 0.25, (200, 9, 1))
    assert assess_sections(temperature, table[KNOWN])["familiar"].mean() > 0.97
    assert assess_sections(temperature + offsets, table[KNOWN])["familiar"].mean() < 0.15
    assert not assess_sections(temperature, table[KNOWN].assign(radius_m=2.0))["familiar"].any()
    with pytest.raises(InputError, match="8 or 9 probes"):
        assess_sections(temperature[:, :6], table[KNOWN])
