"""Published tests and boreholes. Their capacities and forces are in verification/cases.toml."""

import numpy as np
import pandas as pd
import pytest

from castwell.core.pile import pile_file_from
from castwell.load import check, read_boreholes


def test_all_38_tests(shared_data):
    folder, found = shared_data / "load" / "head-down", {}
    for row in pd.read_csv(folder / "nejad_jaksa_piles.csv").itertuples():
        pile = {"name": row.pile, "diameter": f"{row.perimeter_cm / np.pi} cm", "length": f"{row.length_m} m"}
        test = {"readings": "nejad_jaksa_points.csv", "axial_stiffness": f"{row.EA_MN} MN"}
        found[row.pile] = result = check(pile_file_from(pile | {"load": test}, folder / "pile.toml"))
        assert all((each.load_kn or 0) <= 1.5 * result.largest_load_kn for each in result.criteria.values())
        assert len(result.cycles) == 1
    assert len(found) == 38 and sum(len(result.curve) for result in found.values()) == 349
    for name, asymptote in (("NJ02", 82834), ("NJ05", 679)):
        assert all(each.status == "not_reached" for each in found[name].criteria.values())
        assert found[name].criteria["chin"].lines[0].limit_kn == pytest.approx(asymptote, abs=1)


def test_exim_bank_tp1(shared_data):
    folder = shared_data / "load" / "exim-bank"
    pile = {"width": "2.8 m", "thickness": "0.8 m", "length": "65.3 m"}
    test = {"readings": sorted(folder.glob("*.csv")), "cell_depth": "48.5 m", "axial_stiffness": "60 GN"}
    result = check(pile_file_from(pile | {"load": test}, folder / "TP1.toml"))
    assert [(fault.gauge, fault.partners) for fault in result.gauges.faults] == [("GL4B", ("GL4D",))]
    assert result.stiffness.tangent.status == "did not converge" and result.stiffness.source == "stated"
    assert all(each.status == "not_reached" for each in result.criteria.values())
    assert (result.base[0].source, result.base[0].steps[-1].base_kpa) == ("gauges", pytest.approx(1470, abs=5))
    shears = {each.name: each.shear_kpa[-1] for each in result.gauges.shaft}
    assert [shears[f"GL{n + 1} to GL{n}"] for n in (1, 2, 4, 5, 6)] == pytest.approx([119, 321, 218, 46, 42], abs=2)
    shortening = [(each.by_telltale_mm, each.by_strain_mm) for each in result.gauges.telltales]
    assert np.array(shortening) == pytest.approx(np.array([(4.41, 3.7), (5.45, 6.1)]), abs=0.15)
    assert [hold.minutes for hold in result.holds] == [1440, 1440] and len(result.cycles) == 2
    assert result.ground.toe_n == pytest.approx(50, abs=2)


@pytest.mark.parametrize(
    ("name", "holes", "tests", "blank", "total"),
    [
        ("dlr_woolwich", 16, 209, 76, 3826),
        ("19-1381", 4, 19, 4, 239),
        ("A112794-28", 2, 12, 3, 180),
        ("44315", 2, 27, 1, 533),
        ("southwark", 2, 16, 0, 1159),
        ("ags3_19684", 1, 8, 0, 292),
    ],
)
def test_ags_files(shared_data, name, holes, tests, blank, total):
    """Only the holes that have SPTs are counted."""
    found = read_boreholes(shared_data / "load" / "ags" / f"{name}.ags")
    blows, refusal = (np.concatenate([getattr(hole, part) for hole in found]) for part in ("blows", "refusal"))
    assert (len(found), len(blows), refusal.sum(), blows[~refusal].sum()) == (holes, tests, blank, total)
    assert (blows[refusal] >= 50).all()
    assert any(each.code == "load.energy_odd" for hole in found for each in hole.messages) == (name == "19-1381")
