import contextlib
import re
import zipfile
from datetime import date, datetime

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from castwell.core.errors import ColumnsError, InputError
from castwell.site import open_job


def piles(folder, text, name="schedule.csv", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return {entry.name: entry.error or entry.file.pile for entry in open_job(folder).entries}


@pytest.mark.parametrize(
    "text",
    [
        "pile,diameter_mm,length_m,cast\nP1,1200,18.5,2026-03-13T14:00\n",
        "Pile No.;Dia [mm];Length [m];Date cast;Pour end time\r\nP1;1200;18,5;13.03.2026;14:00\r\n",
        "Bridge 7\n\nNo,Pile ID,Diameter,Length,Pour date,Time\n,,(m),(m),,\n"
        "1,P1,1.2,18.5,13 Mar 2026,2:00 PM\n,Total,,18.5,,\n",
        "NAME\tDIAMETER\tLENGTH\tCAST\nP1\t1 200 mm\t18,5 m\t3/13/26 14:00\n",
        'Shaft,Ø (mm),Cut-off level (m),Toe level (m),Cast\nP1,"1,200",3.25,-15.25,2026-03-13 14:00\n',
    ],
)
def test_a_schedule_as_people_write_it(tmp_path, text):
    pile = piles(tmp_path, text)["P1"]
    assert (pile.diameter_m, pile.length_m, pile.cast) == (1.2, 18.5, datetime(2026, 3, 13, 14))


def test_a_workbook_in_us_units_with_a_row_of_defaults(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "Piles.xlsx") as book:
        book.add_worksheet("Cover").write(0, 0, "Bridge 7")
        sheet, stamp = book.add_worksheet("Piles"), book.add_format({"num_format": "m/d/yy h:mm"})
        sheet.write_row(2, 0, ["Pile", "Diameter (in)", "Length (ft)", "Cast", "Easting (ft)", "Northing (ft)", "Mix"])
        sheet.write_row(3, 0, ["default", 48, None, None, None, None, "Class IV"])
        sheet.write_row(4, 0, [7, None, 60.125, None, 100, 200])
        sheet.write_row(5, 0, [8, 36, "40 ft 6 in"])
        sheet.write_datetime(4, 3, datetime(2026, 3, 2, 14, 30), stamp)
        sheet.write_datetime(5, 3, date(2026, 3, 3), stamp)
    first, second = (entry.file.pile for entry in open_job(tmp_path).entries)
    assert (first.name, first.diameter_m, first.length_m) == ("7", 1.2192, pytest.approx(18.3261))
    assert (first.position_m, first.cast, first.concrete.name) == (
        (30.48, 60.96),
        datetime(2026, 3, 2, 14, 30),
        "Class IV",
    )
    assert (second.diameter_m, second.length_m, second.cast, second.cast_date) == (
        0.9144,
        12.3444,
        None,
        date(2026, 3, 3),
    )


@pytest.mark.parametrize(
    "text",
    [
        "Pile,Dia (mm),Design Length (m),Actual Length (m)\nP1,900,12,18\n",
        "Pile,Dia (mm),Length (m),As-built length (m)\nP1,900,18,\n",
        "Pile,Dia (mm),Length (m),\n,,Design,As built\nP1,900,12,18\n",
        ",Design,,As built,\nPile,Dia (mm),Length (m),Dia (mm),Length (m)\nP1,750,12,900,18\n",
        ",,,,Reinforcement cage,\nPile,Dia (mm),COL (mOD),Toe level (m AOD),Bars,Length (m)\nP1,900,3,-15,8B32,12\n",
        "Job:,Bridge,Rev:,C\nPile #,Dia (mm),Length (m),N (kN),Load (kN),Easting,Northing\nP1,900,18,2000,1500,TBC,4\n",
        "Pile,Dia (mm),Length (ft-in)\nNorth Abutment,,\nPier 1,,\nP1,900,59' 0 21/32\"\n"
        "Total length,,59\nChecked by:,,\n",
    ],
)
def test_the_length_is_the_piles_own_as_built(tmp_path, text):
    ((name, pile),) = piles(tmp_path, text).items()
    assert (name, pile.diameter_m, pile.length_m) == ("P1", 0.9, pytest.approx(18, abs=1e-3))


@pytest.mark.parametrize(("length", "metres"), [("(mm)\nP1,900,12000", 100), ("(ft)\nP1,900,40", 30.48)])
def test_coordinates_with_no_unit_are_in_metres_or_feet(tmp_path, length, metres):
    heading, row = length.split("\n")
    pile = piles(tmp_path, f"Pile,Dia (mm),Length {heading},Easting,Northing\n{row},100,0\n")["P1"]
    assert pile.position_m == (metres, 0)


def test_a_length_that_the_levels_contradict_is_refused(tmp_path):
    found = piles(
        tmp_path, "pile,d (mm),length (m),cut-off level (m),toe level (m)\nP1,900,12,3,-15\nP2,900,19,3,-15\n"
    )
    assert ("are 18 m apart" in str(found["P1"]), found["P2"].length_m) == (True, 19)


def test_a_pour_that_runs_past_midnight_ends_the_next_day(tmp_path):
    found = piles(
        tmp_path, "pile,d (mm),pour date,start,finish\nP1,900,2026-03-02,22:00,01:30\nP2,900,2026-03-02,0900,1430\n"
    )
    assert [pile.cast for pile in found.values()] == [datetime(2026, 3, 3, 1, 30), datetime(2026, 3, 2, 14, 30)]


def test_a_workbook_is_read_as_it_is_seen(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "schedule.xlsx") as book:
        north, south, old = (book.add_worksheet(name) for name in ("North", "South", "Rev A"))
        for sheet, names in ((north, [1.09, 1.10]), (south, ["S1"]), (old, ["S1"])):
            sheet.write_row(0, 0, ["Pile", "Diameter (mm)", "Length (m)"])
            for row, name in enumerate(names, 1):
                sheet.write_row(row, 0, [name, 900, None if sheet is north else 12])
        north.merge_range(1, 2, 2, 2, 18)
        old.hide()
    found = {entry.name: entry.file.pile.length_m for entry in open_job(tmp_path).entries}
    assert found == {"1.09": 18, "1.10": 18, "S1": 12}


def test_a_schedule_may_be_an_opendocument_workbook_with_merged_cells(tmp_path):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string"{more}><text:p>{text}</text:p></table:table-cell>'

    rows = (
        [cell("Pile"), cell("Diameter (mm)"), cell("Length (m)")],
        [cell("P1"), cell("900"), cell("12", ' table:number-rows-spanned="2"')],
        [cell("P2"), cell("900"), "<table:covered-table-cell/>"],
    )
    table = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    names = [f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "table", "text")]
    with zipfile.ZipFile(tmp_path / "schedule.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f'<office:body {" ".join(names)}><table:table table:name="Piles">{table}</table:table></office:body>'
        book.writestr("content.xml", body)
    assert [entry.file.pile.length_m for entry in open_job(tmp_path).entries] == [12, 12]


@pytest.mark.filterwarnings("error")
def test_a_merged_title_and_merged_headings_are_read_as_they_are_seen(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "schedule.xlsx") as book:
        sheet = book.add_worksheet()
        for cells, text in {"A1:C2": "Bridge 7", "A3:A4": "Pile", "B3:C3": "Design"}.items():
            sheet.merge_range(cells, text)
        sheet.write_row("B4", ["Diameter (mm)", "Length (m)"])
        sheet.write_row("A5", ["P1", 900, 12])
    (entry,) = open_job(tmp_path).entries
    assert (entry.name, entry.file.pile.diameter_m, entry.file.pile.length_m) == ("P1", 0.9, 12)


def test_a_formula_that_has_failed_in_a_workbook_is_no_empty_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "schedule.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Pile", "Diameter (mm)", "Min length (m)"])
        sheet.write_row("A2", ["P1", 900])
        sheet.write_formula("C2", "=Z9", None, "#REF!")
        sheet.write_formula("A3", "=Z10", None, "#N/A")
    assert [entry.error.code for entry in open_job(tmp_path).entries] == ["schedule.bad_cell"]


def test_each_sheet_of_the_schedule_is_accounted_for(tmp_path):
    sheets = {
        "Cubes": ["Pile,Strength (MPa),Limit (MPa)", "P1,44,40"],
        "Blank": ["Pile,Max settlement (mm)"],
        "Sonic": ["Pile,Result", "P3,Fail"],
        "Limits": ["Pile,Date,Min length (m)", "P-01,2026-04-01,13", "P2,,9"],
        "Piles": ["Pile,Diameter (mm),Min length (m),Echo", "P1,900,,P1.csv", "P2,900,11,", "P3,900,,"],
        "P3 load test": ["Load (kN),Settlement (mm)", "100,0.2"],
    }
    with xlsxwriter.Workbook(tmp_path / "schedule.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row.split(","))
    first, second, third = (job := open_job(tmp_path)).entries
    assert (first.keys["echo"]["limits"], first.file.pile.cast_date, first.remarks) == (
        {"min_length": "13 m"},
        None,
        [],
    )
    assert second.error.code == "schedule.row_twice"
    assert [each.code for each in third.remarks] == ["schedule.sheet_of_pile", "schedule.tells_of_defect"]
    assert job.notes[-1].values["sheets"] == ['"Cubes"', '"Blank"', '"Sonic"', '"P3 load test"']


def test_one_bad_cell_stops_only_its_pile(tmp_path):
    rows = ["P1,900,12,", "P2,big,12,", "P3,900,12,31/31/2026", "P4,9,12,", "P5,900,12,", "P5,900,13,", "P6,900,#REF!,"]
    found = piles(tmp_path, "\n".join(["pile,diameter (mm),length (m),cast", *rows]))
    assert found["P1"].diameter_m == 0.9
    assert 'line 3: in the column "diameter (mm)", "big" is not a number' in str(found["P2"])
    assert "error of a formula" in str(found["P6"])
    assert "line 4" in str(found["P3"])
    assert "line 5 (P4): diameter: 0.009 m is outside" in str(found["P4"])
    assert 'line 7: "P5" is on line 6 too' in str(found["P5"])


def test_dates_are_settled_over_the_whole_schedule_or_asked_about(tmp_path):
    text = "pile,diameter (mm),length (m),cast\nP1,900,12,02/03/2026 10:00\n"
    assert piles(tmp_path, text + "P2,900,12,02/13/2026 10:00\n")["P1"].cast.month == 2
    with pytest.raises(InputError, match=r"2026-03-02 or 2026-02-03.*date_order"):
        piles(tmp_path, text)
    (tmp_path / "job.toml").write_text('job.date_order = "day_first"')
    assert piles(tmp_path, text)["P1"].cast.month == 3


def test_a_column_with_no_unit_is_refused_and_one_unknown_is_listed(tmp_path):
    with pytest.raises(InputError, match='"diameter", no unit is stated'):
        piles(tmp_path, "pile,diameter,length (m)\nP1,900,12\n")
    piles(tmp_path, "pile,diameter (mm),length (m),rig\nP1,900,12,B\n")
    assert [*map(str, open_job(tmp_path).notes)] == ['schedule.csv: These columns were not used: "rig".']


def test_foreign_headings_are_listed_then_named_once(tmp_path):
    text = "Pfahl;Durchmesser [mm];Länge [m]\nP1;900;12,5\n"
    with pytest.raises(ColumnsError, match='"Pfahl", "Durchmesser'):
        piles(tmp_path, text, encoding="cp1252")
    (tmp_path / "job.toml").write_text(
        '[columns]\nPfahl = "pile"\ndurchmesser = "diameter"\n"Länge" = "length"', "utf-8"
    )
    assert piles(tmp_path, text, encoding="cp1252")["P1"].length_m == 12.5


def test_defaults_then_the_row_then_the_pile_file(tmp_path):
    (tmp_path / "job.toml").write_text('diameter = "1 m"\nlength = "9 m"\n[thermal]\ncover = "80 mm"\nwires = 4')
    (tmp_path / "p-02.toml").write_text('Length = "11 m"')
    text = "pile,length (m),width (m),thickness (m),cage diameter (mm),thermal,thermal.limits.min_cover (in)\n"
    piles(tmp_path, text + "P1,,2.8,0.8,,yes,\nP2,10,,,800,log.csv,2\n")
    barrette, round_pile = (entry.file for entry in open_job(tmp_path).entries)
    assert (barrette.pile.area_m2, barrette.pile.length_m, barrette.tables) == (pytest.approx(2.24), 9, {})
    assert (round_pile.pile.name, round_pile.pile.diameter_m, round_pile.pile.length_m) == ("P2", 1, 11)
    expected = {"wires": 4, "cage_diameter": "0.8 m", "readings": ["log.csv"], "limits": {"min_cover": "0.0508 m"}}
    assert round_pile.tables == {"thermal": expected}


CELLS = st.sampled_from(
    ["", "P1", "P2", "1,5", "900", "12 m", "-3", "1e999", "02/03/2026", "14:00", "x.toml", "=1", '"']
)
HEADINGS = st.sampled_from(
    re.split(
        r",\s*",
        """pile, d (mm), length, cast, date, cast time, x (m), y (m), toe level (m), col (m), mix, echo, width (m),
        load.limits, load.limits.proof_load (kN), concrete.volume (m3), volume (m3), wires""",
    )
)


@settings(max_examples=250, deadline=None, derandomize=True)
@given(st.lists(HEADINGS, max_size=6), st.lists(st.lists(CELLS | st.text(max_size=6), max_size=7), max_size=4))
def test_any_table_is_read_or_refused(tmp_path_factory, headings, rows):
    folder = tmp_path_factory.getbasetemp() / "fuzzed schedule"
    folder.mkdir(exist_ok=True)
    with contextlib.suppress(InputError):
        found = piles(folder, "\n".join(";".join(row) for row in [["pile", *headings], *rows]))
        assert all(isinstance(pile, InputError) or 0.1 <= pile.diameter_m <= 6 for pile in found.values())
