"""One test, as different firms write it down; and records whose slips would flatter a pile."""

from datetime import datetime, timedelta
from unittest.mock import ANY

import numpy as np
import pytest
import xlsxwriter

from castwell.core.errors import InputError
from castwell.load import check, read_boreholes
from castwell.load.method import LOAD
from castwell.site.job.folder import open_job

SPEC = {"working_load": "2 MN", "limits": {"proof_load": "3 MN", "max_creep": "0.25 mm/h", "min_hold": "1 h"}}
HEADER = ["time (min)", "load (kN)", "settlement (mm)"]
ENDS = [(1000, 2), (2000, 5), (0, 2), (2000, 5.3), (3000, 11), (0, 6)]
ROWS = [(0, 0, 0.0)] + [(m, q, s + 0.002 * m * (q > 0)) for q, s in ENDS for m in (0, 15, 30, 60)]
SINCE = [0] + [65 * (n // 4) + 5 + row[0] for n, row in enumerate(ROWS[1:])]
CLOCK = [datetime(2026, 3, 2, 19) + timedelta(minutes=m) for m in SINCE]  # midnight falls in the hold at 3 MN


def text(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def each(row):
    return [row(n, *values) for n, values in enumerate(ROWS)]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name.replace("_", " "))
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path.name


def assert_is_the_test(result):
    assert result.verdict == "clear" and [cycle.residual_mm for cycle in result.cycles] == pytest.approx([2, 6])
    found = [(point.load_kn, point.settlement_mm) for point in result.curve]
    assert np.array(found) == pytest.approx(np.array([(0, 0), (1000, 2.12), (2000, 5.12), (3000, 11.12)]))
    assert [(hold.minutes, hold.creep_mm_h) for hold in result.holds] == [(60, 0.12)] * 4


def dated(n):
    return CLOCK[n].strftime("%d/%m/%Y") * (n == 0 or CLOCK[n].day != CLOCK[n - 1].day)


FORMS = {
    "clock": [["Time", *HEADER[1:]], *each(lambda n, m, q, s: (CLOCK[n].strftime("%H:%M"), q, s))],
    "am_pm": [["Time", *HEADER[1:]], *each(lambda n, m, q, s: (CLOCK[n].strftime("%I:%M %p"), q, s))],
    "date_once": [["Date", "Time", *HEADER[1:]], *each(lambda n, m, q, s: (dated(n), CLOCK[n].time(), q, s))],
    "date_alone": [["Date", "held (min)", *HEADER[1:]], *each(lambda n, *row: ("2026-03-02", *row))],
    "stopwatch": [["Elapsed (hh:mm)", *HEADER[1:]], *each(lambda n, m, q, s: (f"{m // 60}:{m % 60:02}", q, s))],
    "seconds": [["Elapsed (mm:ss)", *HEADER[1:]], *each(lambda n, m, q, s: (f"{m}:00", q, s))],
    "planned_hold": [["Duration (min)", *HEADER], *each(lambda n, m, q, s: (360, SINCE[n], q, s))],
    "time_by_cycle": [HEADER, *each(lambda n, m, q, s: (SINCE[n] - SINCE[13] * (n >= 13), q, s))],
    "blank_time": [HEADER, *each(lambda n, m, q, s: ("" if m == 15 else m, q, s))],
    "two_rows": [
        ["Pile", "TP1", "Test load (kN)", 3000],
        ["Elapsed time", "Load", "", "Dial gauge readings (mm)", ""],
        ["(min)", "% SWL", "kN", 1, 2],
        *each(lambda n, m, q, s: (m, q / 20, q, 50 - 1.1 * s, 3 + 0.9 * s)),
    ],
    "three_rows": [
        ["Time", "Applied", "Settlement", ""],
        ["", "load", "Increment", "Total"],
        ["min", "kN", "mm", "mm"],
        *each(lambda n, m, q, s: (m, q, 0.1, s)),
    ],
    "per_cent": [["time (min)", "Load (% of design load)", HEADER[2]], *each(lambda n, m, q, s: (m, q / 20, s))],
    "total": [[*HEADER, "Cumulative settlement (mm)"], *each(lambda n, m, q, s: (m, q, s / 3, s))],
    "load_cell": [[*HEADER, "Load cell (kN)"], *each(lambda n, m, q, s: (m, 1.15 * q, s, q))],
    "other_units": [[*HEADER, "Load (tonnes)", "Level 1 (m)"], *each(lambda n, m, q, s: (m, q, s, q / 10, 4))],
    "short_tons": [[HEADER[0], "Load (short tons)", HEADER[2]], *each(lambda n, m, q, s: (m, q / 8.896443230521, s))],
    "vietnam": [["Thời gian (phút)", "Tải trọng (tấn)", "Độ lún (mm)"], *each(lambda n, m, q, s: (m, q / 9.80665, s))],
    "campbell": [
        ['"TOA5"', '"Rig"', '"CR1000X"', '"4411"', '"Std.07"', '"CPU:pile.CR1X"', '"2210"', '"Table1"'],
        ["TIMESTAMP", "RECORD", "BattV_Min", "PTemp_C_Avg", "Load_Avg", "LVDT(1)", "LVDT_Avg(2)"],
        ["TS", "RN", "Volts", "Deg C", "kN", "mm", "mm"],
        ["", "", "Min", "Avg", "Avg", "Smp", "Avg"],
        *each(lambda n, m, q, s: (f'"{CLOCK[n]}"', 700 + n, 12.9 - n / 90, 9 + n / 7, q, 1.1 * s, 0.9 * s)),
    ],
    "hobo": [
        ['"Plot Title: TP1"'],
        [
            '"#"',
            '"Date Time, GMT+01:00"',
            '"Load, kN (LGR S/N: 2044, SEN S/N: 2044)"',
            '"Settlement, mm (LGR S/N: 2044)"',
        ],
        *each(lambda n, m, q, s: (n + 1, CLOCK[n].strftime("%m/%d/%y %I:%M:%S %p"), q, s)),
    ],
    "germany": [["Zeit [min]", "Last [kN]", "Setzung [mm]"], *ROWS],
    "results": [HEADER, *ROWS, ["Maximum", 3000, 11.12], [], ["Summary"], ["", 4500, 60], ["Tested by", "A B", ""]],
    "labelled_results": [["stage", *HEADER], *each(lambda *row: row), [], ["Ultimate", "", 4500, 60]],
    "remark": [HEADER, *ROWS[:-6], [], ["Note: pump changed"], *ROWS[-6:]],
    "dial_runs_out": [[*HEADER[:2], "Dial #1 (mm)", "Dial #2 (mm)"], *each(lambda n, m, q, s: (m, q, s, min(s, 5.5)))],
    "dial_lost": [[*HEADER[:2], "G1 (mm)", "G2 (mm)"], *each(lambda n, m, q, s: (m, q, s, s + 7 if n < 19 else ""))],
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_test(run, tmp_path, form):
    assert_is_the_test(run(text(*FORMS[form]), **SPEC).result)
    assert LOAD.files.claims(tmp_path / "P.csv", {})


def test_a_workbook_with_a_sheet_for_each_thing(run, refused, tmp_path):
    strains = [["Load", "Level 1", ""], ["kN", "A", "B"], *each(lambda n, m, q, s: (q, 2500 + q / 50, 2900 + q / 50))]
    name = workbook(
        tmp_path / "tests.xlsx",
        Cover=[["Test load (kN)", 3000, "Settlement (mm)", 11]],
        Summary=[HEADER[1:], [0, 0], [3000, 9]],
        TP1_readings=FORMS["two_rows"],
        TP1_strains=strains,
        TP2_readings=[HEADER, *ROWS[:9]],
        Gauges=[["Level", "Depth (m)"], ["Level 1", 9.5]],
        SPT=[["Depth (m)", "N"], [10, 30], [11, 30]],
    )
    result = run("", {"name": "TP-1"}, readings=name, installation="driven", **SPEC).result
    assert_is_the_test(result)
    assert (result.base[0].steps[-1].base_kn, result.ground.toe_n) == (600, 30) and LOAD.files.claims(
        tmp_path / name, {}
    )
    assert refused("", readings=name)[0] == "load.two_records"


def test_readings_may_be_a_pattern(run):
    assert_is_the_test(run(text(HEADER, *ROWS), readings="P*.csv", **SPEC).result)


def test_dials_may_be_read_from_a_seating_load(run):
    result = run([(50, 25), (50, 25.1), (1000, 27), (2000, 30)]).result
    assert [point.settlement_mm for point in result.curve] == pytest.approx([0, 1.9, 4.9])


@pytest.mark.parametrize(
    ("rows", "code", "line"),
    [
        ([HEADER, *each(lambda n, m, q, s: (m, q, s - 8 * (n > 18)))], "load.goes_back", 21),
        ([HEADER, *ROWS[:13], *[(m, q, s - 2) for m, q, s in ROWS[12:]]], "load.goes_back", 15),
        ([HEADER, *each(lambda n, m, q, s: (m, q, s - ROWS[max(n - 1, 0)][2]))], "load.goes_back", 4),
        ([HEADER[1:], (1000, 48), (2000, 44), (3000, 39)], "load.goes_back", 3),
        ([HEADER, *each(lambda n, m, q, s: (m, q * (10 if n == 7 else 1), s))], "load.load_spike", 9),
        ([HEADER, *each(lambda n, m, q, s: (m, q, min(s, 4)))], "load.stands_still", None),
        ([HEADER, *each(lambda n, m, q, s: (m, q, s / 1000))], "load.movement_tiny", None),
        ([["Time", *HEADER[1:]], ("12:30", 0, 0), ("12:40", 900, 1), ("1:10", 900, 1)], ANY, 4),
        ([["Elapsed", *HEADER[1:]], ("0:00", 0, 0), ("5:00", 900, 1)], ANY, 2),
        (FORMS["per_cent"], "load.shares_only", None),
    ],
)
def test_slips_are_refused(refused, rows, code, line):
    assert refused(text(*rows)) == (code, line and f"line {line}")


@pytest.mark.parametrize(
    ("after", "carried"), [([(2600, 25), (2300, 45), (0, 42)], 2300), ([(1900, 40), (0, 38)], 2000)]
)
def test_a_load_that_was_touched_and_shed_was_not_carried(run, after, carried):
    result = run([(0, 0), (1000, 2), (2000, 5), (3000, 10), *after], limits={"proof_load": "3 MN"}).result
    assert (result.verdict, result.limits[0].value) == ("anomaly", carried) and "load.plunge" in result.codes


def test_a_sagging_hold_is_one_hold_and_proves_less(run):
    result = run(text(HEADER, *each(lambda n, m, q, s: (m, q * (1 - 0.04 * m / 60), s))), **SPEC).result
    assert (len(result.cycles), len(result.holds), result.verdict) == (2, 4, "inconclusive")


def test_a_brief_hold_meets_no_limit_on_creep(run):
    def verdict(moved):
        rows = text(HEADER, (0, 0, 0), (0, 3000, 9), (2, 3000, 9 + moved))
        return run(rows, limits={"max_creep": "0.25 mm/h"}).result.verdict

    assert (verdict(0), verdict(0.5)) == ("inconclusive", "anomaly")


def test_the_start_of_unloading_hides_no_creep(run):
    hold = [(m, 3000, 9 + m / 150) for m in range(1, 61)]
    rows = text(HEADER, (0, 0, 0), *hold, (61, 2950, 9.3), (62, 2900, 9.2), *[(m, 0, 5) for m in range(63, 99)])
    result = run(rows, limits={"max_creep": "0.25 mm/h"}).result
    assert (result.verdict, result.largest_load_kn, result.holds[0].creep_mm_h) == ("anomaly", 3000, 0.4)


def test_a_base_is_no_more_than_the_load(run):
    rows = text([*HEADER[1:], "GL1"], (0, 0, 0), (1000, 2, 150), (2000, 5, 300))
    result = run(rows, gauge_depths={"GL1": "9.5 m"}).result
    assert not result.base and "load.base_over_load" in result.codes


def test_a_schedule_gives_the_working_and_proof_loads(tmp_path):
    (tmp_path / "TP1.csv").write_text(text(*FORMS["per_cent"]))
    schedule = [["Pile", "Diameter (mm)", "Length (m)", "SWL (kN)", "Proof load (kN)"], ["TP1", 600, 10, 2000, 3000]]
    (tmp_path / "schedule.csv").write_text(text(*schedule))
    (entry,) = open_job(tmp_path).entries
    result = check(entry.file)
    assert (result.verdict, result.largest_load_kn) == ("clear", 3000)


def test_soft_ground_is_no_refusal(tmp_path):
    def blows(header, *rows):
        (tmp_path / "log.csv").write_text(text([header], *rows))
        return read_boreholes(tmp_path / "log.csv")[0]

    feet = blows("Depth (ft),N", (5, "12/12"), (10, "2/6 in"), (15, "4-6-9"), (20, "50/10"))
    assert feet.blows == pytest.approx([11.8, 3.9, 15, 59.1], abs=0.05) and feet.refusal.sum() == 1
    assert np.isnan(blows("Depth (m),N60,Energy ratio (%)", (5, 20, 80)).energy).all()
    with pytest.raises(InputError, match="12/30"):
        blows("Depth (m),N", (5, "12/30"))
