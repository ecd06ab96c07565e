"""One record in every layout gives the same readings, and a layout that can't be trusted is refused."""

import re
import tomllib
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from castwell.core.errors import ColumnsError, InputError
from castwell.core.pile import pile_file_from
from castwell.thermal.config import Source, inputs
from castwell.thermal.io import claims, read_source

CAST = datetime(2026, 3, 2, 14)
WIRES, DEPTHS, HOURS = (1, 2), (0.5, 1.0, 1.5), (1, 12.5, 26)
SENSORS = list(product(WIRES, DEPTHS))
SPACED = {"first_depth": "0.5 m", "spacing": "0.5 m"}
CELSIUS = {"temperature_unit": "degC"}


def temp(w, d, h):
    return 10 * w + 2 * d + h / 2


def fill(form, w=1, d=0.5, h=1):
    """A cell, from what is known of its reading."""
    known = {"w": w, "d": d, "h": h, "n": round(2 * d), "ft": d / 0.3048, "el": 100 - d, "ab": "AB"[w - 1]}
    known |= {"t": CAST + timedelta(hours=h), "hm": f"{int(h)}:{round(h % 1 * 60):02}", "c": temp(w, d, h)}
    known |= {
        "f": known["c"] * 1.8 + 32,
        "up": 4 - known["n"],
        "id": f"28F{w}A{known['n']}",
        "span": timedelta(hours=h),
    }
    return known[form[1:]] if form.startswith("=") else form.format(**known)


def grid(fixed, heading, across, value="{c}", **held):
    """A table whose rows have the ``fixed`` columns, and whose other columns run over the axes in ``across``."""
    axes = {
        axis: [held[axis]] if axis in held else all_ for axis, all_ in zip("wdh", (WIRES, DEPTHS, HOURS), strict=True)
    }
    down = [axis for axis in axes if axis not in across]
    columns, rows = (
        [dict(zip(names, each, strict=True)) for each in product(*map(axes.get, names))] for names in (across, down)
    )
    body = [
        [*(fill(form, **row) for form in fixed.values()), *(fill(value, **row, **c) for c in columns)] for row in rows
    ]
    return [[*fixed, *(fill(heading, **held | column) for column in columns)], *body]


def per_wire(name, *table, **options):
    return {fill(name, w): grid(*table, w=w, **options) for w in WIRES}


def hobo(w, d):
    heading = "Temp, °F (LGR S/N: 9{w}{n}, SEN S/N: 9{w}{n})"
    rows = grid({"#": "{h:.0f}", "Date Time, GMT-08:00": "{t:%m/%d/%y %I:%M:%S %p}"}, heading, "", "{f}", w=w, d=d)
    return [["Plot Title: P1"], [*rows[0], "DewPt, °F (LGR S/N: 1)"], *([*row, "3.3"] for row in rows[1:])]


def table_of(name, **columns):
    columns = columns or {"wire": "{w}", "depth (m)": "{d}"}
    return [["sensor", *columns], *([fill(form, w, d) for form in (name, *columns.values())] for w, d in SENSORS)]


TIME, DEPTH, WIRE = {"Time": "{t}"}, {"Depth (m)": "{d}"}, {"Wire": "{w}"}
LONG = grid(WIRE | DEPTH | TIME, "Temp (°C)", "")
BY_DEPTH = grid(TIME, "{d} m", "wd")
TABLE = {"sensors": "sensors.csv"}
LAYOUTS = {
    "long": ({"P1.csv": LONG}, {}),
    "long, US": ({"P1.csv": grid(WIRE | TIME | {"Depth, ft": "{ft}"}, "Temp °F", "", "{f}")}, {}),
    "long, elevation": ({"P1.csv": grid(WIRE | TIME | {"Elevation (m)": "{el}"}, "TempC", "")}, {}),
    "long, numbered": ({"P1.csv": grid(WIRE | TIME | {"Node": "{n}"}, "temp_c", "")}, SPACED),
    "long, serial numbers": (
        {"P1.csv": grid(TIME | {"Sensor ID": "{id}"}, "T (C)", ""), "sensors.csv": table_of("{id}")},
        TABLE,
    ),
    "long, numbers in a table": (
        {"P1.csv": grid(WIRE | TIME | {"Sensor": "S{n:02}"}, "T (C)", ""), "sensors.csv": table_of("{n}")},
        TABLE,
    ),
    "long, a file per time": ({f"P1 {h}.csv": grid(WIRE | DEPTH | TIME, "temp_c", "", h=h) for h in HOURS}, {}),
    "long, overlapping downloads": ({"a.csv": LONG, "b.csv": LONG[:5]}, {}),
    "long, of several piles": (
        {"P1.csv": [["Pile", *LONG[0]], *([name, *row] for name in ("P01", "P2") for row in LONG[1:])]},
        {},
    ),
    "long, a file per wire": (per_wire("P1-{w}.csv", DEPTH | TIME, "Temp (°C)", ""), {}),
    **{
        f"elapsed {name}": ({"P1.csv": grid(DEPTH | {name: form}, "Wire {w} (°C)", "w")}, {})
        for name, form in [("Age (h)", "{h}"), ("Elapsed", "{hm}"), ("Time (hh:mm)", "{hm}"), ("Time", "{hm}:00")]
    },
    "elapsed in a workbook": ({"P1.xlsx": {"P1": grid(DEPTH | {"Elapsed": "=span"}, "W{w} (°C)", "w", "=c")}}, {}),
    **{
        f"column per wire, {form}": ({"P1.csv": grid(DEPTH | TIME, form, "w")}, CELSIUS)
        for form in [
            "Wire {w}",
            "W{w}",
            "Tube #{w} temp.",
            "T{w}",
            "{w}",
            "Temp {w} [°C]",
            "wire{w}_c",
            "Cable no. {w}",
        ]
    },
    **{
        f"column per sensor, {form}": ({"P1.csv": grid(TIME, form, "wd")}, CELSIUS | keys)
        for form, keys in [
            ("W{w} {d} m", {}),
            ("W{w}-{d}m", {}),
            ("Wire {w} @ {ft:.8f} ft (°C)", {}),
            ("Temp wire {w} ({d} m)", {}),
            ("wire_{w}_{d}m_c", {}),
            ("Wire {w} EL {el} m", {}),
            ("W{w}_{d}", {"depth_unit": "m"}),
            ("W{w}S{n}", SPACED),
            ("W{w}-{n:02}", SPACED),
            ("Wire {w} Sensor {up}", {"first_depth": "1.5 m", "spacing": "-0.5 m"}),
        ]
    },
    "column per serial number": ({"P1.csv": grid(TIME, "{id} (°C)", "wd"), "sensors.csv": table_of("{id}")}, TABLE),
    "sensors by elevation": (
        {"P1.csv": grid(TIME, "{w}{n}", "wd"), "sensors.csv": table_of("{w}{n}", cable="{w}", elevation_m="{el}")},
        TABLE | CELSIUS,
    ),
    "wires above depths": (
        {"P1.xlsx": {"Log": [["Temperatures in °C"], ["", "Wire 1", "", "", "Wire 2"], *BY_DEPTH]}},
        {},
    ),
    "a row of wires": ({"P1.csv": [["Wire", 1, 1, 1, 2, 2, 2], *BY_DEPTH]}, CELSIUS),
    "depths below wires": (
        {"P1.csv": [["Time", "W1", "", "", "W2", "", ""], ["Depth (m)", *DEPTHS * 2], *BY_DEPTH[1:]]},
        CELSIUS,
    ),
    **{
        f"file per wire, {form}": (per_wire("P1_wire{w}.csv", TIME, form, "d"), CELSIUS | keys)
        for form, keys in [
            ("{d} m", {}),
            ("T @ {d} m", {}),
            ("Depth ({d} m)", {}),
            ("Temp ({d} m)", {}),
            ("{d}", {"depth_unit": "m"}),
            ("{n}", SPACED),
            ("Sensor {n}", SPACED),
            ("T{n}", SPACED),
            ("Ch: {n} - Temperature   (°C )", SPACED),
            ("T-Type, °C (LGR S/N: 77, SEN S/N: 77, LBL: {d} m)", {}),
        ]
    },
    "wire in the title": (
        {f"{9 - w}00.csv": [["Wire no:", w], *grid(TIME, "{d} m (°C)", "d", w=w)] for w in WIRES},
        {},
    ),
    "wire in a column": ({"P1.csv": grid(TIME | WIRE | {"Battery (V)": "3.6"}, "S{n} (°F)", "d", "{f}")}, SPACED),
    "sheet per wire": (
        {"P1.xlsx": {"Notes": [["Poured by", "us"]], **per_wire("Wire {w}", {"Time": "=t"}, "=d", "d", value="=c")}},
        CELSIUS | {"depth_unit": "m"},
    ),
    "sheet per pile": ({"P1.xlsx": {"P-01": LONG, "P-10": [LONG[0], [1, 0.5, "2026-03-02 15:00", 0]]}}, {}),
    **{
        f"column per time, {form}": ({"P1.csv": grid(WIRE | DEPTH, form, "h")}, CELSIUS)
        for form in ["{h} h", "t = {h} hours", "{hm}", "{t}", "{t:%d/%m/%Y %H:%M} (°C)", "{t:%m/%d/%y %I:%M %p}"]
    },
    "column per time, sheet per wire": ({"P1.xlsx": per_wire("{w}", DEPTH, "=t", "h")}, CELSIUS),
    "HOBO loggers": (
        {fill("9{w}{n}.csv", w, d): hobo(w, d) for w, d in SENSORS} | {"sensors.csv": table_of("9{w}{n}")},
        TABLE,
    ),
    "HOBO loggers by file": (
        {fill("{id}.csv", w, d): hobo(w, d) for w, d in SENSORS} | {"sensors.csv": table_of("{id}")},
        TABLE,
    ),
}


def save(folder, files, separator=","):
    for name, content in files.items():
        if isinstance(content, dict):
            with xlsxwriter.Workbook(folder / name, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
                span = book.add_format({"num_format": "[h]:mm"})
                for title, rows in content.items():
                    sheet = book.add_worksheet(title)
                    for (number, row), column in product(enumerate(rows), range(max(map(len, rows)))):
                        for cell in row[column : column + 1]:
                            sheet.write(number, column, cell, span if isinstance(cell, timedelta) else None)
        else:
            lines = [separator.join(f'"{c}"' if "," in str(c) else str(c) for c in row) for row in content]
            (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def pile_in(folder, keys, **pile):
    described = {"diameter": "1 m", "length": "9 m", "cast": CAST, "head_elevation": "100 m"} | pile
    return pile_file_from(described | {"thermal": {"readings": "."} | keys}, folder / "P1.toml")


def read(folder, keys, **pile):
    file = pile_in(folder, keys, **pile)
    return read_source(file.section("thermal", Source), file.pile)


def assert_is_the_record(readings, wires=("1", "2")):
    assert readings.wires == wires
    found = [readings.wire[readings.sensor] + 1, readings.depth_m[readings.sensor], readings.hours]
    np.testing.assert_allclose(np.transpose(found), list(product(WIRES, DEPTHS, HOURS)), atol=1e-6)
    np.testing.assert_allclose(readings.temperature_c, temp(*found), atol=1e-4)


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("separator", [",", "\t"])
def test_every_layout_gives_the_same_readings(tmp_path, name, separator):
    files, keys = LAYOUTS[name]
    save(tmp_path, files, separator)
    assert_is_the_record(read(tmp_path, keys))


def test_wires_may_be_letters_or_points_of_the_compass(tmp_path):
    save(tmp_path, {"P1.csv": grid(TIME, "{ab}{n}", "wd")})
    assert_is_the_record(read(tmp_path, SPACED | CELSIUS), ("A", "B"))
    save(tmp_path, {"P1.csv": [["Depth (m)", "Time", "N", "S"], *grid(DEPTH | TIME, "", "w")[1:]]})
    assert_is_the_record(read(tmp_path, CELSIUS), ("N", "S"))


def test_readings_may_be_a_list_or_a_pattern(tmp_path):
    (folder := tmp_path / "job [2]").mkdir()
    save(folder, per_wire("P1_wire{w}.csv", TIME, "{d} m", "d") | {"P2_wire1.csv": [["junk"]], "~$P1_wire1.csv": []})
    for named in (["P1_wire2.csv", "P1_wire1.csv"], "*P1_*.csv"):
        assert_is_the_record(read(folder, CELSIUS | {"readings": named}))
    found = inputs(pile_in(folder, {"readings": "P1*", "cover": "0.1 m", "sensors": "s.csv"}))
    assert [path.name for path in found] == ["P1_wire1.csv", "P1_wire2.csv", "s.csv"]


def test_the_lines_that_a_refusal_shows_read_a_vendors_table(tmp_path):
    save(tmp_path, {"P1.csv": grid({"Zeit": "{t}", "Tiefe [m]": "{d}"}, "Kabel \\{w}", "w")})
    with pytest.raises(ColumnsError) as refusal:
        read(tmp_path, {})
    lines = str(refusal.value).splitlines()
    names = list(tomllib.loads("\n".join(lines[1:-1]))["columns"])
    assert names == refusal.value.headings == ["Zeit", "Tiefe [m]", "Kabel \\1", "Kabel \\2"]
    columns = dict(zip(names, ["time", "depth", "wire 1 (degC)", "wire 2 (degC)"], strict=True))
    assert_is_the_record(read(tmp_path, {}, columns=columns))
    assert (claims(tmp_path / "P1.csv", {}), claims(tmp_path / "P1.csv", columns)) == (False, True)


def test_one_files_dates_settle_anothers(tmp_path):
    header = ["Time", "1 m (°C)"]
    save(tmp_path, {"wire 1.csv": [header, ["03/04/2026 14:00", 1]], "wire 2.csv": [header, ["13/04/2026 14:00", 2]]})
    assert read(tmp_path, {}, cast=datetime(2026, 3, 20, 14)).hours.tolist() == [14 * 24, 24 * 24]
    with pytest.raises(InputError, match="could be 2026-04-03 or 2026-03-04"):
        read(tmp_path, {"readings": "wire 1.csv"}, cast=datetime(2026, 3, 20, 14))


@pytest.mark.parametrize("across", ["d", "h"])
def test_a_wide_table_passes_a_clock_change(tmp_path, across):
    rows = [["Time", "1 m", "2 m"], *([f"2026-10-25 0{hour}:30", n, n] for n, hour in enumerate((0, 1, 1, 2)))]
    save(tmp_path, {"P1.csv": rows if across == "d" else zip(["Depth", "1 m", "2 m"], *rows[1:], strict=True)})
    readings = read(tmp_path, CELSIUS, cast=datetime(2026, 10, 25), timezone="Europe/London")
    assert readings.hours.tolist() == (readings.temperature_c + 0.5).tolist() == [0.5, 1.5, 2.5, 3.5] * 2


def test_a_snapshot_has_the_time_of_its_test_or_none(tmp_path):
    save(tmp_path, {"P1.csv": grid(DEPTH, "Tube {w} (°C)", "w", h=1)})
    assert np.isnan(read(tmp_path, {}).hours).all()
    assert read(tmp_path, {"tested": datetime(2026, 3, 3, 10)}).hours.tolist() == [20] * 6


def accounted(readings):
    return [(each.code, each.values["names"]) for each in readings.messages if each.code.startswith("input.")]


def test_wires_that_were_not_named_are_unexplained(tmp_path):
    extras = {
        "No.": "{h:.0f}",
        "Batt (V)": "3.{n}",
        "Air": "1{n}.5",
        "Cover (mm)": "6{n}",
        "Radius": "2{n}",
        "Remarks": "wet",
    }
    save(
        tmp_path, {"P1.csv": grid(DEPTH | TIME | extras | {"Kabel 3": "{c}", "Kabel 4 (°C)": "{c}"}, "Kabel {w}", "w")}
    )
    columns = {"Kabel 1": "wire 1 (degC)", "Kabel 2": "wire 2 (degC)"}
    assert accounted(read(tmp_path, {}, columns=columns)) == [("input.unexplained", ["Kabel 3", "Kabel 4 (°C)"])]
    settled = read(tmp_path, {"set_aside": "kabel 4"}, columns=columns | {"Kabel 3": "ignore"})
    assert accounted(settled) == [("input.set_aside", ["Kabel 4 (°C)", "Kabel 3"])]
    assert_is_the_record(settled)


def test_sheets_that_may_hold_a_wire_are_unexplained(tmp_path):
    other = grid(DEPTH | TIME, "Wire 3 (°C)", "")
    foreign = [["Zeit", "Wert"], *([hour, 20.5] for hour in range(30))]
    sheets = {"P1": LONG, "Wire 3": other, "Messung": foreign, "P2": LONG, "Summary": other, "Notes": [["Poured", 7]]}
    save(tmp_path, {"P1.xlsx": sheets})
    assert accounted(read(tmp_path, {})) == [("input.unexplained", ["Wire 3", "Messung"])]
    assert accounted(read(tmp_path, {"set_aside": ["Wire 3", "mess*"]})) == [("input.set_aside", ["Wire 3", "Messung"])]


def test_another_piles_sensors_need_no_account(tmp_path):
    rows = table_of("{id}", wire="{w}", depth_m="{d}", pile="P{w}")
    save(tmp_path, {"P1.csv": grid(TIME, "{id} (°C)", "wd"), "sensors.csv": rows})
    readings = read(tmp_path, TABLE)
    assert (readings.wires, accounted(readings)) == (("1",), [])


def test_a_sensor_with_no_place_is_unexplained(tmp_path):
    files = {
        "P1.csv": grid(TIME | {"Ambient (°C)": "9"}, "W{w}S{n} (°C)", "wd"),
        "sensors.csv": table_of("W{w}S{n}")[:-1],
    }
    save(tmp_path, files)
    readings = read(tmp_path, TABLE)
    assert len(readings.wire) == 5
    assert accounted(readings) == [("input.unexplained", ["wire 2 sensor 3"])]


LATER = [LONG[0], *([*row[:2], row[2].replace(":00:00", ":07:00").replace(":30:", ":37:"), 5] for row in LONG[1:])]


@pytest.mark.parametrize(
    ("files", "keys", "code"),
    [
        ({"P1.csv": grid(TIME, "{d} m", "d", w=1)}, {}, "log.no_unit"),
        ({"P1.csv": grid(TIME, "{d}", "d", w=1)}, CELSIUS, "thermal.bare_headings"),
        ({"P1.csv": grid(TIME, "S{n}", "d", w=1)}, CELSIUS, "thermal.sensors_unplaced"),
        ({"P1.csv": hobo(1, 0.5)}, {}, "thermal.sensors_unplaced"),
        ({"P1.csv": hobo(1, 0.5), "sensors.csv": table_of("{id}")}, TABLE, "thermal.sensors_unplaced"),
        ({"P1.csv": hobo(1, 0.5), "sensors.csv": table_of("1")}, TABLE, "thermal.sensor_twice"),
        ({"P1.csv": BY_DEPTH}, CELSIUS, "table.same_column"),
        ({"P1.csv": grid(DEPTH, "{h}", "h", w=1)}, CELSIUS, "thermal.bare_headings"),
        ({"P1.csv": grid(DEPTH, "T{w}", "w", h=1)}, CELSIUS, "thermal.no_temperature_column"),
        ({"P1.csv": grid(DEPTH, "{t:%H:%M}", "h", w=1)}, CELSIUS, "thermal.headings_of_day"),
        ({"P1.csv": grid({"Time": "{t:%H:%M}"}, "{d} m", "d", w=1)}, CELSIUS, "clock.time_of_day"),
        ({"P1.csv": grid({"Elapsed (days)": "{hm}"}, "{d} m", "d", w=1)}, CELSIUS, "cell.no_duration"),
        ({"P1.csv": grid(TIME | {"Tiefe": "{d}"}, "Wire {w} (°C)", "w")}, {}, "thermal.no_depth_column"),
        ({"P1.xlsx": {"North": LONG, "South": LATER}}, {}, "log.rival_sheets"),
        (
            {"P1.xlsx": {"1": grid(TIME, "{d} m", "d", w=1), "2": grid(TIME, "x{d}", "d", w=2)}},
            CELSIUS,
            "thermal.sheet_unread",
        ),
        ({"P1.csv": LONG, "P2.csv": LATER}, {}, "log.two_instruments"),
        ({"a.csv": LONG, "b.csv": [LONG[0], [*LONG[1][:3], 99]]}, {}, "log.two_readings"),
        ({"P1.csv": LONG, "P1b.csv": grid(DEPTH, "W{w} (°C)", "w", h=1)}, {}, "thermal.table_untimed"),
        ({"P1.csv": LONG}, {"fibre": [{"top": "1 m", "bottom": "9 m"}]}, "thermal.fibre_for_a_table"),
        ({"P1.csv": LONG}, {"spacing": "1 m"}, "key.invalid"),
        ({"P1.csv": LONG}, {"readings": "*.xml"}, "file.no_match"),
        ({"P1.pdf": LONG}, {}, "file.empty_folder"),
    ],
)
def test_refuses_with_the_fix(tmp_path, files, keys, code):
    save(tmp_path, files)
    with pytest.raises(InputError) as refusal:
        read(tmp_path, keys)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("header", "claimed"),
    [
        ("wire,depth_m,time,temperature_c", True),
        ("Depth (ft),Tube 1,Tube 2", True),
        ("Time," + ",".join(f"{n} m" for n in range(9)), True),
        ('#,"Date Time, GMT-08:00","Temp, °F (LGR S/N: 1, SEN S/N: 1)"', True),
        ("sensor,wire,depth_m", False),
        ("pile,diameter (mm),depth (m),date,concrete temperature (degC)", False),
        ("time_ms," + ",".join(f"ch{n}" for n in range(9)), False),
        ("time (s),blow 1,blow 2", False),
        ("depth_m,N", False),
        ("time,load_kN,settlement_mm,sensor,temperature_c", False),
        ("time_h,temperature_c,ambient_c", False),
        ("time_h,T_z0.6m_C,T_top_surface_C", False),
        ('#,Date Time,"Temp, °C (LGR S/N: 1, LBL: core)"', False),
    ],
)
def test_claims_only_temperatures_along_a_pile(tmp_path, header, claimed):
    save(tmp_path, {"a.csv": [[header], *[[1] * (header.count(",") + 1)] * 3]})
    (tmp_path / "a.csv").write_text((tmp_path / "a.csv").read_text("utf-8").replace(f'"{header}"', header), "utf-8")
    assert claims(tmp_path / "a.csv", {}) is claimed


WORDS = [
    "Time",
    "Elapsed",
    "Date",
    "Depth (m)",
    "Wire",
    "Sensor",
    "Pile",
    "W1",
    "S2",
    "3",
    "0.5 m",
    "1 h",
    "(°C)",
    "Temp",
]
WORDS += [
    "",
    "-",
    "#",
    '"',
    "1e999",
    "26:30",
    "1900-01-00",
    "2026-03-02 15:00",
    "EL 5 m",
    "N",
    "٣",
    "²",
    "W2 S0",
    "nan",
]
CELLS = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), min_size=1, max_size=2).map(" ".join)


@settings(max_examples=250, derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
@given(
    st.sampled_from([name for name, (files, _) in LAYOUTS.items() if "P1.xlsx" not in files]),
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3), st.integers(0, 6), CELLS), min_size=1, max_size=4),
    st.integers(1, 20),
)
def test_a_spoilt_table_is_read_or_refused(tmp_path_factory, name, changes, kept):
    files, keys = LAYOUTS[name]
    tables = [[list(row) for row in rows[:kept]] for rows in files.values()]
    for table, row, column, cell in changes:
        rows = tables[table % len(tables)]
        rows[row % len(rows)][column % len(rows[row % len(rows)])] = cell
    save(folder := tmp_path_factory.mktemp("spoilt"), dict(zip(files, tables, strict=True)))
    claims(folder / next(iter(files)), {})
    with suppress(InputError):
        readings = read(folder, keys)
        assert len(readings.sensor) == len(readings.hours) == len(readings.temperature_c) > 0
        assert np.isfinite(readings.depth_m).all()


def test_the_manuals_tables_are_read(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "reference" / "temperature-files.md").read_text(encoding="utf-8")
    pairs = [pair.splitlines() for pair in manual.split("```\n")[2].strip().split("\n\n")]
    tables = [[re.split(" {3,}", line)[side] for line in pair] for pair in pairs for side in (0, 1)]
    assert len(tables) == 6
    for lines in tables:
        (tmp_path / "P1.csv").write_text("\n".join(lines))
        assert 21 < read(tmp_path, SPACED).temperature_c.min() < 42
