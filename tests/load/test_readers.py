import contextlib

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from castwell.core.errors import ColumnsError, InputError
from castwell.load import read_boreholes
from castwell.load.io.blows import read_drive, soil_named
from castwell.load.method import LOAD

fuzzed = settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
ROWS = [(0, 0), (981, 2.5), (1962, 7.5), (2943, 25.5)]
AGS = """"GROUP","ISPT"
"HEADING","LOCA_ID","ISPT_TOP","ISPT_MAIN","ISPT_NPEN","ISPT_NVAL","ISPT_REP","ISPT_ERAT"
"UNIT","","m","","mm","","","%"
"DATA","BH1","12.00","50","350","","","75"
"DATA","BH1","9.00","20","450","20","N=20","75"
"DATA","BH1","10.00","","","","",""
"DATA","BH1","11.00","24","450","24","","75"

"GROUP","GEOL"
"HEADING","LOCA_ID","GEOL_TOP","GEOL_BASE","GEOL_DESC"
"DATA","BH1","0","20","Stiff sandy CLAY with gravel"
"""


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Pile test 7\n\nApplied Load (MN);Head displacement (mm)", lambda q, s: f"{q / 1e3};{s}".replace(".", ",")),
        ("LOAD [tonnes]\tSETTLEMENT [cm]", lambda q, s: f"{q / 9.80665}\t{s / 10}"),
        ("load_kips,settlement_in", lambda q, s: f"{q / 4.4482216152605},{s / 25.4}"),
        ("Load,Settlement\nkN,mm", lambda q, s: f"{-q},{-s}"),
        ("load_kN,Gauge 1 (mm),Gauge 2 (mm)", lambda q, s: f"{q},{40 - s / 2},{3 + 1.5 * s}"),
        ("Date,Time,Load (kN),Settlement (mm)", lambda q, s: f"2026-03-02,{8 + q // 900}:00,{q},{s}"),
    ],
)
def test_tables_as_people_save_them(run, header, row):
    result = run("\n".join([header, *(row(*each) for each in ROWS)])).result
    assert np.array([(point.load_kn, point.settlement_mm) for point in result.curve]) == pytest.approx(np.array(ROWS))


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("load_kN,settlement_mm\n0,0\n,1\n9,2", "load.no_load", 3),
        ("load_kN,settlement_mm\n0,0\n500,0", "load.never_moved", None),
        ("load_kN,settlement_mm\n900,9\n600,4\n300,1\n0,0", "load.load_falls", 2),
        ("load_kN,settlement_mm\n0,0\n500,1\n-300,0", "load.load_reversed", 4),
        ("load_kN,settlement_mm\n0,0\n500,9999", "load.movement_huge", 3),
        ("load_kN,s1_mm,s2_mm\n0,0,0\n500,4,0", "load.dial_stuck", None),
        ("time_min,load_kN,settlement_mm\n0,0,0\n9,500,1\n5,500,2", "load.time_backward", 4),
        ("load_kN,settlement_mm\n200,50\n500,48\n1000,44", "load.not_zeroed", 2),
        ("time_min,load_kN,settlement_mm\n-3,5,0\n0,5,1", "load.time_odd", 2),
        pytest.param("load_kN,settlement_mm\n" + "0,0\n500,1\n" * 600, "load.too_many", None, id="cycles"),
        ("depth_m,N\n1,5", "load.no_record", None),
    ],
)
def test_refusals(refused, text, code, line):
    assert refused(text) == (code, line and f"line {line}")


@pytest.mark.parametrize("load", ["load", "load (ton)", "load (%)"])
def test_a_load_needs_a_plain_unit(refused, load):
    assert refused(f"{load},settlement_mm\n0,0\n5,1")[1] == "line 1"


def test_a_vendors_headings_can_be_named(run):
    text = "Load (kN),Sættning (mm)\n0,0\n500,1"
    with pytest.raises(ColumnsError) as refusal:
        run(text)
    assert "Sættning (mm)" in refusal.value.headings
    assert run(text, {"columns": {"Sættning": "settlement"}}).result.largest_settlement_mm == 1


def test_only_load_tests_are_claimed(examples):
    assert [path.name for path in sorted(examples.parent.rglob("*")) if LOAD.files.claims(path, {})] == [
        f"T{number}.csv" for number in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    ("written", "blows", "refusal"),
    [
        *[("23", 23, False), ("N=6 (1,1/2,1,1,2)", 6, False), ("4/6/9", 15, False), ("WOH", 0, False)],
        *[("50/200", 75, True), ("N=50 (2,4/50 for 250mm)", 60, True), ("50 BLOWS for 225mm", 200 / 3, True)],
        *[
            ("100/0", 100, True),
            ("18/75*", 72, True),
            ('50/10"', 1500 / 25.4, True),
            (">50", 50, True),
            ("R", 50, True),
        ],
    ],
)
def test_spt_results(written, blows, refusal):
    assert read_drive(written) == (pytest.approx(blows), refusal)


@pytest.mark.parametrize(
    ("described", "soil"),
    [
        *[("silty sand", "sand"), ("Sandy CLAY with gravel", "clay"), ("sand with clay", "sand"), ("topsoil", None)],
        ("Firm grey sandy clay. Thin lenses of gravel", "clay"),
        ("Firm grey clay, occasional pockets of sand", "clay"),
        ("Dense angular gravel of limestone", "sand"),
        ("Weak MUDSTONE", "rock"),
        ("Very strong pink GNEISS. Joints filled with CLAY", "rock"),
        ("OXFORD CLAY: Weak grey siltstone", "rock"),
        ("Sherwood Sandstone Group. Very dense red SAND", "sand"),
        ("WEATHERED SHALE - stiff grey clay", "clay"),
        ("Dense green sand (LONDON CLAY FORMATION)", "sand"),
        ("Soft CLAY - becoming sand from 3.5 m", "clay"),
        ("CHALK: white, with flints", "rock"),
    ],
)
def test_soils(described, soil):
    assert soil_named(described) == soil


def spts(tmp_path, headings, *rows):
    lines = ["GROUP,ISPT", "HEADING,LOCA_ID,ISPT_TOP," + ",".join(f"ISPT_{each}" for each in headings.split())]
    (tmp_path / "x.ags").write_text("\n".join([*lines, *(f"DATA,{row}" for row in rows)]))
    return read_boreholes(tmp_path / "x.ags")[0]


@pytest.mark.parametrize(
    ("headings", "row", "blows", "refusal"),
    [
        ("SEAT MAIN NPEN NVAL", "12,50,400,0", 60, True),
        ("SEAT MAIN NPEN NVAL", "3,17,450,0", 17, False),
        ("SEAT MAIN NPEN NVAL", "0,0,450,0", 0, False),
        ("SEAT MAIN NPEN NVAL", "40,,,", 50, True),
        ("SEAT MAIN NPEN NVAL", "25,0,,0", 50, True),
        ("INC1 INC2 INC3 PEN1 PEN2 PEN3", "9,11,50,75,75,60", 100, True),
    ],
)
def test_a_refusal_is_never_soft_ground(tmp_path, headings, row, blows, refusal):
    hole = spts(tmp_path, headings, f"A,5,{row}")
    assert (hole.blows.tolist(), hole.refusal.tolist()) == ([blows], [refusal])


def test_an_unfilled_row_is_left_out_and_a_repeated_heading_refused(tmp_path):
    hole = spts(tmp_path, "NVAL REP", "A,5,21,", 'B,,,"0 (,/,)"')
    assert hole.blows.tolist() == [21] and hole.messages[0].values == {"places": ["line 4"]}
    with pytest.raises(InputError) as caught:
        spts(tmp_path, "NVAL NVAL", "A,5,21,9")
    assert caught.value.values == {"name": "ISPT_NVAL"}


def test_version_3_continues_a_row(tmp_path):
    (tmp_path / "x.ags").write_text(
        '"**HOLE"\n"*HOLE_ID","*HOLE_REM","*HOLE_GL"\n"H","long",""\n"<CONT>"," words","8.5"\n\n'
        '"**GEOL"\n"*HOLE_ID","*GEOL_TOP","*GEOL_BASE","*GEOL_DESC"\n"H","0","9","Dense clayey "\n"<CONT>","","","SA"\n'
        '"<CONT>","","","ND"\n\n"**ISPT"\n"*HOLE_ID","*ISPT_TOP","*ISPT_NVAL"\n"H","4","31"\n'
    )
    (hole,) = read_boreholes(tmp_path / "x.ags")
    assert (hole.ground_level_m, hole.strata, hole.descriptions) == (8.5, ((0, 9, "sand"),), ("Dense clayey SAND",))


def test_the_rules_cap_a_refusal(run, tmp_path):
    (tmp_path / "log.csv").write_text("depth (m),N,soil\n1,50/50,Very dense SAND\n10,50/50,\n20,50/50,\n")
    ground = run(ROWS, spt="log.csv").result.ground
    assert [each.base_kpa for each in ground.formulas] == pytest.approx([20000 / 3, 10000, 2875, 6000, 7500])
    assert (ground.toe_n, ground.toe_description) == (100, "Very dense SAND")


def test_the_ground_below_the_toe(run, refused, tmp_path):
    (tmp_path / "site.ags").write_text(AGS)
    result = run(
        ROWS, readings=["site.ags", "P.csv"], installation="bored", spt_factors={"tcvn_japanese": "40 kPa"}
    ).result
    assert (result.ground.tests, result.ground.refusals, result.ground.toe_soil) == (3, 1, "clay")
    assert result.ground.toe_n == pytest.approx(22.6 * 75 / 60)  # the blank at the toe is no zero
    assert "load.spt_blank" in result.codes
    assert [each.base_kpa / each.blows for each in result.ground.formulas] == pytest.approx([102, 56.25, 40], abs=0.01)
    assert run(ROWS, spt="site.ags", head_depth="5 m").result.ground.toe_n is None
    assert refused(ROWS, spt="site.ags", borehole="BH2") == ("load.no_such_hole", "load.borehole")


def test_an_spt_table(tmp_path):
    (tmp_path / "log.csv").write_text("Boring;Depth (ft);SPT N\nB-1;10;12\n;20;\n;30;50/75\nB-2;10;0\n")
    first, second = read_boreholes(tmp_path / "log.csv")
    assert (first.blows.tolist(), second.blows.tolist(), first.depth_m[1]) == ([12, 100], [0], pytest.approx(9.144))
    assert first.messages[0].values == {"depths": ["6.1 m"]}


def test_no_row_of_an_spt_table_is_dropped_in_silence(tmp_path):
    (tmp_path / "log.csv").write_text("depth (m),N\n1.5,8\n#REF!,12\n")
    with pytest.raises(InputError, match="line 3"):
        read_boreholes(tmp_path / "log.csv")
    (tmp_path / "log.csv").write_text("depth (m),N\n1.5,8\nEnd of borehole\n")
    assert [each.code for each in read_boreholes(tmp_path / "log.csv")[0].messages] == ["table.remarks"]


@fuzzed
@given(st.integers(0, len(AGS)), st.integers(0, 30), st.text('",\n*/0159.-Nm<>e', max_size=6))
def test_a_damaged_ags_file_is_read_or_refused(tmp_path, start, cut, junk):
    (tmp_path / "x.ags").write_text(AGS[:start] + junk + AGS[start + cut :])
    with contextlib.suppress(InputError):
        assert all(np.isfinite(hole.blows).all() for hole in read_boreholes(tmp_path / "x.ags"))


@fuzzed
@given(st.text('0159/N=(),. forinm">R*', max_size=14))
def test_any_text_is_a_drive_or_none(text):
    drive = read_drive(text)
    assert drive is None or not text.strip("N= ") or drive.blows >= (50 if drive.refusal else 0)


_cell = st.sampled_from(["", "0", "0", "1", "-3", "0.02", "12", "60", "500", "500", "505", "2000"])


@fuzzed
@given(st.lists(st.lists(_cell, min_size=6, max_size=6), min_size=1, max_size=9), st.booleans(), st.booleans())
def test_any_readings_give_a_result_or_a_refusal(run, rows, bidirectional, timed):
    moves = "down_mm,up_mm" if bidirectional else "settlement_mm,toe_mm"
    text = "\n".join([f"load_kN,{moves},GL1A,GL1B,{'held_min' if timed else 'GL2'}", *map(",".join, rows)])
    test = {"cell_depth": "7 m"} if bidirectional else {"toe_n": 30}
    limits = {"proof_load": "500 kN", "max_creep": "1 mm/h", "max_residual_settlement": "5 mm", "min_hold": "5 min"}
    with contextlib.suppress(InputError):
        result = run(text, gauge_depths={"GL1": "9.5 m", "GL2": "1 m"}, limits=limits, **test).result
        assert result.model_validate_json(result.model_dump_json()) == result
