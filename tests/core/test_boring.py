import pytest

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.thermal.processing.known import strata_of

AGS = """"GROUP","LOCA"
"HEADING","LOCA_ID","LOCA_NATE","LOCA_NATN","LOCA_GL"
"UNIT","","m","m","m"
"DATA","BH1","100","100","12.0"
"DATA","BH2","160","100","11.0"

"GROUP","GEOL"
"HEADING","LOCA_ID","GEOL_TOP","GEOL_BASE","GEOL_DESC"
"UNIT","","m","m",""
"DATA","BH1","0","20","Stiff CLAY"
"DATA","BH2","4.5","20","Dense sandy GRAVEL"
"DATA","BH2","0","2","MADE GROUND"
"DATA","BH2","2","4.5","Soft clayey PEAT"

"GROUP","WSTD"
"HEADING","LOCA_ID","WSTG_DPTH","WSTD_POST"
"DATA","BH2","4.5","3.2"
"""
TABLE = "Depth (ft),Soil,Water table (ft)\n0,Loose sand,10\n5,Loose sand,\n10,,\n20,Weathered shale,\n"


def pile(folder, text, **keys):
    (folder / "log").write_text(text)
    data = {"diameter": "900 mm", "length": "15 m", "boring_log": "log"} | keys
    return pile_file_from(data, folder / "P1.toml").pile


def test_the_nearest_hole_is_placed_by_its_level(tmp_path):
    near = pile(tmp_path, AGS, position=["150 m", "90 m"], head_elevation="10 m")
    assert [(each.top_m, each.soil) for each in strata_of(near)] == [(0, ""), (1, "peat"), (3.5, "gravel")]
    assert near.water_table_m == pytest.approx(2.2)
    assert pile(tmp_path, AGS, borehole="bh 1").water_table_m is None
    assert pile(tmp_path, AGS, borehole="BH2", water_table="1 m").water_table_m == 1


def test_a_table_starts_at_the_mudline(tmp_path):
    marine = pile(tmp_path, TABLE, segment=[{"top": "0 m", "bottom": "2 m", "surround": "water"}])
    assert [(each.top_m, each.soil) for each in strata_of(marine)] == [(2, "sand"), (pytest.approx(8.096), "rock")]
    assert pile(tmp_path, TABLE, head_depth="1 m").water_table_m == pytest.approx(2.048)


@pytest.mark.parametrize("closing", ["End of borehole", "Boring terminated in shale", "EOH", "- Bottom of hole -"])
def test_a_closing_line_is_no_stratum(tmp_path, closing):
    assert [each.soil for each in strata_of(pile(tmp_path, f"{TABLE},{closing},\n"))] == ["sand", "rock"]


@pytest.mark.parametrize(
    ("text", "keys", "code"),
    [
        (AGS, {}, "which_hole"),
        (AGS, {"position": ["0 m", "900 m"]}, "which_hole"),
        (AGS, {"borehole": "BH9"}, "no_such_hole"),
        (AGS.replace("GEOL", "SAMP"), {}, "no_strata"),
        (TABLE.replace("20,", "20000,"), {}, "bad_stratum"),
        (TABLE.replace("10,,", "#REF!,Peat,"), {}, "bad_stratum"),
        (TABLE.replace("10,,", "#REF!,#REF!,"), {}, "bad_stratum"),
    ],
    ids=range(7),
)
def test_a_log_that_settles_nothing_is_refused(tmp_path, text, keys, code):
    with pytest.raises(InputError) as refused:
        pile(tmp_path, text, **keys)
    assert refused.value.code == f"boring.{code}"
