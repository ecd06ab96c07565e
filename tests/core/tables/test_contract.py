"""One table in every spelling gives the same arrays, and a table that can't be trusted is refused."""

import re
import zipfile
from datetime import datetime, timedelta

import numpy as np
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from castwell.core.errors import InputError
from castwell.core.tables import Column, read_table, sheets

COLUMNS = [
    Column("wire", "text", ("cable",)),
    Column("depth", "number", unit="m"),
    Column("time", "time", ("timestamp",)),
    Column("temperature", "number", ("temp",), "degC"),
]
HEADER = "wire,depth_m,time,temperature_c"
ROWS = [
    ("1", 0.762, datetime(2026, 3, 12, 14, 30), 21.5),
    ("1", 1.524, datetime(2026, 3, 13, 0, 0), -2.5),
    ("Süd", 0.762, datetime(2026, 3, 13, 12, 15), np.nan),
    ("Süd", 1.524, datetime(2026, 3, 14, 9, 5), 40.0),
]
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)


def spell(header=HEADER, row="{w},{d},{t:%Y-%m-%dT%H:%M:%S},{c}", missing=""):
    rows = [row.format(w=w, d=d, t=t, c=c, ft=d / 0.3048, f=c * 1.8 + 32) for w, d, t, c in ROWS]
    return "\n".join([header, *rows, ""]).replace("nan", missing)


def dated(form):
    return spell(row=f'{{w}},{{d}},"{{t:{form}}}",{{c}}')


def insert(text):
    return CLEAN.replace("Süd", f"{text}\nSüd", 1)


CLEAN = spell()
SPELLINGS = {
    "clean": CLEAN,
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in [";", "\t", "|", ", ", " ; "]},
    **{f"{count} spaces": spell(missing="NaN").replace(",", " " * count) for count in [1, 3]},
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal comma": spell(row='{w},"{d}",{t},"{c}"').replace(".", ","),
    **{code: CLEAN.encode(code) for code in ["utf-8-sig", "utf-16", "cp1252"]},
    **{f"line end {end!r}": CLEAN.replace("\n", end) for end in ["\r\n", "\r", ",\n", ",,\n", "\n\n", "\n,,,\n"]},
    "no last line end": CLEAN.rstrip(),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "title": 'Pile "P1" log\nTime,14:00\n\n' + CLEAN,
    "comments": "# wire, depth, time, temperature\n" + insert("# battery changed, 2 min"),
    "tight comments": insert("#battery changed, 2 min\n#Start,2026-03-13 12:00\n########\n#wire,depth,time,temp"),
    "commented header": "# " + CLEAN,
    "footer": CLEAN + "End of data\n",
    "repeated header": insert(HEADER),
    "empty columns": spell(",wire,,depth_m,time,temperature_c", ",{w},,{d},{t},{c}"),
    "remarks": spell(HEADER + ",remark", '{w},{d},{t},{c},"wet,\nthen dry"'),
    "order": spell("temperature_c,time,wire,depth_m", "{c},{t},{w},{d}"),
    "capitals": spell(HEADER.upper()),
    "camel case": spell("Cable,DepthM,TimeStamp,TempC"),
    "US units": spell("Wire,Depth (ft),Time,Temp [°F]", "{w},{ft},{t},{f}"),
    "unit after a comma": spell('Wire,Depth in ft,Time,"Temp, °F"', "{w},{ft},{t},{f}"),
    "units row": spell("wire,depth,time,temp\n-,[ft],,°F", "{w},{ft},{t},{f}"),
    "units in cells": spell("wire,depth,time,temp", "{w},{d} m,{t},{c} °C").replace(", °C", ","),
    "minus sign": CLEAN.replace("-2.5", "−2.5"),
    **{f"missing {mark}": spell(missing=mark) for mark in ["NaN", "n/a", "#N/A", "-", "Null", " "]},
    **{
        form: dated(form)
        for form in [
            "%Y-%m-%d %H:%M",
            "%Y-%m-%dT%H:%M:%S.000Z",
            "%Y-%m-%d %H:%M:%S+01:00",
            "%Y/%m/%d %H:%M",
            "%Y%m%dT%H%M%S",
            "%d.%m.%Y %H:%M",
            "%d.%m.%y %H.%M",
            "%d/%m/%Y %H:%M",
            "%m/%d/%y %I:%M:%S %p",
            "%d-%b-%y %H:%M",
            "%a, %d %B %Y %H:%M",
            "%b %d, %Y, %I:%M %p",
        ]
    },
    "bare midnight": CLEAN.replace("T00:00:00", ""),
    "date and time": spell("wire,depth_m,Date,Time,temp_c", "{w},{d},{t:%d/%m/%Y},{t:%I:%M %p},{c}"),
    "dotted date and time": spell("wire,depth_m,Date,Time,temp_c", "{w},{d},{t:%d.%m.%Y},{t:%H.%M.%S},{c}"),
    "date holds both": spell("wire,depth_m,Date,temp_c"),
    "spreadsheet serials": re.sub(
        r"2026[^,]+",
        lambda m: f"{(datetime.fromisoformat(m[0]) - datetime(1899, 12, 30)) / timedelta(1):.6f}",
        CLEAN,
    ),
}


def read(folder, content, columns=COLUMNS, **options):
    (folder / "log.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(folder / "log.csv", columns, **options)


def assert_is_the_table(table):
    wire, depth, time, temperature = zip(*ROWS, strict=True)
    assert tuple(table.text["wire"]) == wire
    assert tuple(table.times["time"].clock[table.times["time"].codes].tolist()) == time
    np.testing.assert_allclose(table.numbers["depth"], depth)
    np.testing.assert_allclose(table.numbers["temperature"], temperature)


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_table(tmp_path, name):
    assert_is_the_table(read(tmp_path, SPELLINGS[name]))


def write_workbook(path, names):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        book.add_worksheet("Cover").write("A1", "Thermal test")
        for name in names:
            sheet = book.add_worksheet(name)
            sheet.write_row("B3", HEADER.split(","))
            for row, (wire, depth, time, value) in enumerate(ROWS, 3):
                sheet.write_row(row, 1, [1 if wire == "1" else wire, depth, time, None if np.isnan(value) else value])


def test_a_workbook_gives_the_same_table(tmp_path):
    write_workbook(tmp_path / "log.xlsx", ["Data"])
    table = read_table(tmp_path / "log.xlsx", COLUMNS)
    assert_is_the_table(table)
    assert table.place(0) == 'sheet "Data", row 4'


def test_a_second_sheet_of_rows_is_not_dropped(tmp_path):
    write_workbook(tmp_path / "log.xlsx", ["Monday", "Tuesday"])
    with pytest.raises(InputError, match="Monday, Tuesday"):
        read_table(tmp_path / "log.xlsx", COLUMNS)


@pytest.mark.parametrize(
    ("name", "lines"), [("title", [5, 6, 7, 8]), ("comments", [3, 4, 6, 7]), ("remarks", [2, 4, 6, 8])]
)
def test_rows_keep_their_line_numbers(tmp_path, name, lines):
    assert read(tmp_path, SPELLINGS[name]).lines.tolist() == lines


def test_tells_what_it_left_out(tmp_path):
    assert read(tmp_path, SPELLINGS["remarks"]).other_columns == ("remark",)
    (note,) = read(tmp_path, SPELLINGS["footer"]).notes
    assert (note.code, note.values) == ("table.remarks", {"count": 1, "place": "line 6"})


BLOWS = [Column("depth", "number", unit="m"), Column("n", "text")]


@pytest.mark.parametrize("row", ["#REF!,12", "#N/A,12", "#DIV/0!,refusal", "#REF!,#REF!", "#N/A,", ",refusal"])
def test_a_row_that_has_lost_its_number_is_still_a_row(tmp_path, row):
    table = read(tmp_path, f"depth (m),n\n1.5,8\n{row}\n4.5,20\n", BLOWS)
    assert table.lines.tolist() == [2, 3, 4]
    np.testing.assert_array_equal(table.numbers["depth"], [1.5, np.nan, 4.5])
    assert [note.code for note in table.notes] == (["table.failed_rows"] if row in ("#REF!,#REF!", "#N/A,") else [])


@pytest.mark.parametrize("error", ["#NAME?", "#BEZUG!", "#¡VALOR!", "#####"])
def test_any_other_error_of_a_spreadsheet_is_refused_with_its_line(tmp_path, error):
    with pytest.raises(InputError, match="line 3"):
        read(tmp_path, f"depth (m),n\n1.5,8\n{error},refusal\n", BLOWS)


@pytest.mark.parametrize("name", ["#12", "# 12", "#A1"])
def test_a_name_that_starts_with_a_hash_is_no_comment(tmp_path, name):
    table = read(tmp_path, f"wire,depth\nA,1 m\n{name},2 m\n", COLUMNS[:2])
    assert (list(table.text["wire"]), table.numbers["depth"].tolist()) == (["A", name], [1, 2])


def test_labels_stay_text(tmp_path):
    table = read(tmp_path, CLEAN.replace("Süd", "1.10").replace("\n1,", "\n1.1,"))
    assert list(table.text["wire"]) == ["1.1", "1.1", "1.10", "1.10"]


AMBIGUOUS = f"{HEADER}\n1,0.5,02/03/2026 14:00,20\n1,0.5,03/03/2026 14:00,30\n"


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        (AMBIGUOUS, {"date_order": "month_first"}, "2026-02-03"),
        (AMBIGUOUS, {"near": datetime(2026, 3, 2)}, "2026-03-02"),
        (AMBIGUOUS.replace("time", "time (dd/mm/yyyy)"), {}, "2026-03-02"),
        (AMBIGUOUS.replace("/", "."), {}, "2026-03-02"),
        (re.sub(r"(..)/03/2026", r"03/\1/2026", AMBIGUOUS), {"near": datetime(2026, 3, 2)}, "2026-03-02"),
        (re.sub(r"(..)/03/2026", r"26-03-\1", AMBIGUOUS), {"near": datetime(2026, 3, 2)}, "2026-03-02"),
    ],
)
def test_the_order_of_dates_is_settled(tmp_path, text, options, first):
    assert read(tmp_path, text, **options).times["time"].clock[0] == np.datetime64(f"{first}T14:00")


LONG = CLEAN + CLEAN.partition("\n")[2] * 200


@pytest.mark.parametrize(
    ("content", "code", "line"),
    [
        ("", "file.empty", None),
        (bytes(range(256)) * 8, "file.no_text", None),
        (b"PK\x03\x04 cut short", "workbook.damaged", None),
        ("load_kN,settlement_mm\n1,2\n", "table.no_header", None),
        (HEADER, "table.no_rows", 1),
        (CLEAN.replace("depth_m", "level"), "table.no_column", 1),
        (CLEAN.replace("depth_m", "depth"), "table.no_unit", 1),
        (CLEAN.replace("depth_m", "depth (kg)"), "unit.wrong_kind", 1),
        (spell(HEADER + ",temperature_f"), "table.same_column", 1),
        (CLEAN[:-16], "table.cut_short", 5),
        (CLEAN.replace("21.5", "21,5"), "table.misaligned", 2),
        (LONG + "1,0.5,2026-03-12T14:30:00,21,5\n", "table.misaligned", 806),
        (LONG + "1,0.5,2026-03-12T14:30:00,inf\n", "cell.no_number", 806),
        (CLEAN.replace("-2.5", "2x.5"), "cell.unit", 3),
        (CLEAN.replace("-2.5", '"-2.5'), "table.open_quote", 3),
        (CLEAN.replace("03-14", "02-30"), "cell.impossible_date", 5),
        (dated("%Y-%m-%d"), "cell.no_time_of_day", 2),
        (dated("%H"), "cell.no_date", 2),
        (AMBIGUOUS, "cell.two_dates", 2),
        (AMBIGUOUS.replace("02/03", "13/03").replace("03/03", "03/14"), "cell.other_date_order", 3),
        ("wire;depth_mm;time;temp_c\n1;1,200;2026-03-02 14:00;20\n", "cell.two_numbers", 2),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_refusals_name_the_line_and_the_cause(tmp_path, content, code, line):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, content)
    assert (refusal.value.code, refusal.value.path.name, refusal.value.place) == (
        code,
        "log.csv",
        line and f"line {line}",
    )


def test_a_refused_cell_is_shown_with_its_column_and_the_key_that_settles_it(tmp_path):
    with pytest.raises(InputError, match='"time", "02/03/2026 14:00" could be 2026-03-02 or 2026-02-03') as refusal:
        read(tmp_path, AMBIGUOUS)
    assert refusal.value.key == "date_order"


def test_refuses_what_is_no_file_or_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "LIMIT_MB", 1)
    (tmp_path / "large.csv").write_bytes(b"1" * 2_000_000)
    with zipfile.ZipFile(tmp_path / "large.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", b"1" * 2_000_000)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        book.add_worksheet().write("A1", 1)
        book.worksheets()[0].write("XFD1000000", 1)
    causes = {"": "folder", "absent": "no such file", "large.csv": "limit", "large.xlsx": "unpacks", "far.xlsx": "XFD"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_table(tmp_path / name, COLUMNS)


@quick
@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=6), st.sampled_from([".,", ",.", ", ", ".'"]), st.booleans())
def test_numbers_survive_every_locale(tmp_path, values, marks, grouped):
    cells = [format(value, ",.2f" if grouped else ".2f").translate(str.maketrans(".,", marks)) for value in values]
    table = read(
        tmp_path, "\n".join(["step;load_kN", *(f"A;{cell}" for cell in cells)]), [Column("load", "number", unit="kN")]
    )
    np.testing.assert_allclose(table.numbers["load"], values, atol=0.00501)


@quick
@given(st.integers(0, len(CLEAN)), st.integers(0, 6), st.text(',;"\n\t 0.-:#e/(', max_size=3))
def test_damage_is_refused_or_spares_the_other_rows(tmp_path, start, length, text):
    damaged = CLEAN[:start] + text + CLEAN[start + length :]
    try:
        table = read(tmp_path, damaged)
    except InputError:
        return
    intact = [number for number, line in enumerate(damaged.split("\n"), 1) if line in CLEAN.splitlines()[1:]]
    assert set(intact) <= set(table.lines)


@pytest.mark.parametrize("separator", ["\t", ", "])
def test_headings_are_not_cut_at_their_spaces_to_name_more_columns(tmp_path, separator):
    rows = (["Depth (m)", "Wire", "Cable temperature (degC)"], ["1.5", "A", "20"])
    (tmp_path / "log.txt").write_text("".join(f"{separator.join(row)}\n" for row in rows))
    columns = [Column("depth", "number", unit="m"), Column("wire", "text"), Column("cable", "text", required=False)]
    table = read_table(tmp_path / "log.txt", columns)
    assert (table.numbers["depth"].tolist(), table.other_columns) == ([1.5], ("Cable temperature (degC)",))
