import numpy as np
import pandas as pd
import pytest

LOAD = np.linspace(0, 6000, 13)
DEPTHS = {"GL1": "9.5 m", "GL2": "5 m"}


def readings(**changes):
    """EA is 9 GN. The shaft takes up to 1000 kN above GL2, and half of the rest above GL1."""
    upper = LOAD - np.minimum(LOAD / 2, 1000)
    strains = {"GL1": upper / 2 / 9, "GL2": upper / 9}
    table = {"load_kN": LOAD, "settlement_mm": LOAD / 500, "toe_mm": LOAD / 500 - 4.2 * LOAD / 6000}
    for level, strain in strains.items():
        table |= {level + letter: strain * bent for letter, bent in zip("ABCD", (1.2, 1.1, 0.8, 0.9), strict=True)}
    table |= {name: change(table[name]) if name in table else change for name, change in changes.items()}
    return pd.DataFrame(table).to_csv(index=False)


def test_forces_friction_and_base(run):
    result = run(readings(), gauge_depths=DEPTHS, axial_stiffness=None).result
    assert (result.stiffness.source, result.stiffness.tangent.level) == ("tangent", "GL2")
    assert result.stiffness.stiffness_mn == pytest.approx(9000) and not result.gauges.faults
    assert [level.force_kn[-1] for level in result.gauges.levels] == pytest.approx([5000, 2500])
    shears = [each.shear_kpa[-1] * np.pi * 0.6 for each in result.gauges.shaft]
    assert shears == pytest.approx([1000 / 5, 2500 / 4.5], rel=1e-5)
    (base,) = result.base
    assert (base.status, base.steps[-1].base_kpa, base.steps[-1].toe_mm) == ("measured", pytest.approx(8841.94), 7.8)
    (telltale,) = result.gauges.telltales
    assert (telltale.by_telltale_mm, telltale.by_strain_mm) == pytest.approx((4.2, (27500 + 16875 + 1250) / 9000), 1e-4)


def test_the_secant_follows_concrete_that_softens(run):
    strain = (10 - np.sqrt(100 - 4 * 0.001 * LOAD)) / (2 * 0.001)  # the secant is 10 GN less 0.001 for each microstrain
    result = run(readings(GL3=strain), gauge_depths=DEPTHS | {"GL3": "0.5 m"}, axial_stiffness=None).result
    assert result.stiffness.source == "secant" and result.stiffness.secant.slope == pytest.approx(-1)
    assert result.gauges.levels[0].force_kn == pytest.approx(LOAD[1:])


def test_a_shaft_that_still_gains_does_not_converge(run):
    curved = {f"GL{level}{letter}": lambda e: e**2 / 600 for level in "12" for letter in "ABCD"}
    result = run(readings(**curved), gauge_depths=DEPTHS, axial_stiffness=None).result
    assert (result.stiffness.tangent.status, result.stiffness.source) == ("did not converge", "assumed")
    assert result.stiffness.tangent.stiffness_mn is None


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda e: 2.2 * e, "pairs differ"),
        (lambda e: np.minimum(e, 200), "stuck"),
        (lambda e: -e, "against"),
        (lambda e: np.where(LOAD > 4000, np.nan, e), "stopped"),
        (lambda e: np.where(LOAD > 4000, 999999, e), "stopped"),
        (lambda e: np.where(LOAD == 3000, e + 400, e), "falls"),
    ],
)
def test_a_faulty_gauge_takes_its_partner_and_spoils_nothing(run, change, why):
    gauges = run(readings(GL2B=change), gauge_depths=DEPTHS, axial_stiffness="9 GN").result.gauges
    (fault,) = gauges.faults
    assert (fault.gauge, fault.partners) == ("GL2B", ("GL2D",)) and why in fault.why
    assert gauges.levels[0].force_kn[-1] == pytest.approx(5000)


def test_the_engineers_word(run, refused):
    choices = {"keep": "GL2B", "leave_out": ["gl1 a"], "residual_load": {"GL1": "300 kN"}}
    result = run(readings(GL2B=lambda e: 2.2 * e), gauge_depths=DEPTHS, axial_stiffness="9 GN", **choices).result
    assert [level.gauges for level in result.gauges.levels] == [("GL2A", "GL2B", "GL2C", "GL2D"), ("GL1B", "GL1D")]
    assert result.base[0].steps[-1].base_kn == pytest.approx(2800)
    assert refused(readings(), gauge_depths=DEPTHS, leave_out="GL9") == ("load.no_such_gauge", "load.leave_out")


def test_no_base_is_measured_far_from_the_toe(run):
    result = run(readings(), gauge_depths={"GL2": "5 m"}, axial_stiffness="14 GN").result
    assert not result.base
    assert {"input.unexplained", "load.force_over_load", "load.no_level_at_toe"} <= set(result.codes)
