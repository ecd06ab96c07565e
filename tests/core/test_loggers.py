"""A logger's file gives the clean file's record to a pile, a pour and a load test alike."""

from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pytest
import xlsxwriter

from castwell.core.loggers.channels import read_channel, role_of
from castwell.core.pile import Pile
from castwell.load.config import LoadTest
from castwell.load.io.files import read_recording
from castwell.site.methods import METHODS, method_named
from castwell.slab.config import ReadingsDescription
from castwell.slab.io import readings as slab
from castwell.thermal import read_readings

START = datetime(2026, 10, 24, 8)  # the clocks go back that night
HOURS = np.arange(0, 30.5, 0.5)
FIRST, SECOND = 20 + HOURS, 20 + HOURS / 2


def pile(path):
    readings = read_readings(path, cast=START, temperature_unit="degC")
    return readings.hours[readings.sensor == 1], readings.temperature_c[readings.sensor == 1], readings.messages


def pour(path):
    given = ReadingsDescription.model_validate({"file": path, "temperature_unit": "degC"})
    readings = slab.read_readings(given, START)
    return *readings.of("surface")[0][2:], readings.messages


def load(path):
    recording = read_recording(LoadTest.model_validate({"readings": path}), Pile.trusted(name="T1"))
    moved = recording.movements
    return (moved.minutes[1:] - moved.minutes[1]) / 60, moved.down_mm[1:], recording.messages


class Method(NamedTuple):
    read: object
    names: tuple
    units: tuple

    @property
    def header(self):
        return ",".join(f"{name} ({unit})" for name, unit in zip(self.names, self.units, strict=True))


PILE, POUR = Method(pile, ("W1_1m", "W1_2m"), ("Deg C",) * 2), Method(pour, ("Core", "Top"), ("Deg C",) * 2)
LOAD = Method(load, ("Load", "Settlement"), ("kN", "mm"))
every_method = pytest.mark.parametrize("method", [PILE, POUR, LOAD], ids=["pile", "pour", "load"])
temperatures = pytest.mark.parametrize("method", [PILE, POUR], ids=["pile", "pour"])


def rows(form="{t:%Y-%m-%d %H:%M},{a:.2f},{b:.2f}", clock=lambda time: time, hours=HOURS):
    times = [clock(START + timedelta(hours=hour)) for hour in hours.tolist()]
    values = zip(times, 20 + hours, 20 + hours / 2, strict=True)
    return [form.format(n=n, t=t, a=a, b=b, af=1.8 * a + 32, bf=1.8 * b + 32) for n, (t, a, b) in enumerate(values)]


def check(method, folder, lines, hours=HOURS, end="\n"):
    """The codes of what is said, once the record is found to be right."""
    (folder / "log.dat").write_text("\n".join(lines) + end, encoding="utf-8")
    found, values, said = method.read(folder / "log.dat")
    np.testing.assert_allclose([found, values], [hours, 20 + hours / 2], atol=1e-4)
    return [each.code for each in said]


@every_method
def test_campbell_toa5(tmp_path, method):
    header = [
        '"TOA5","Site","CR1000X","1","OS","CPU:a.CR1X","2","Table1"',
        '"TIMESTAMP","RECORD","BattV_Min","PTemp_C_Avg","{}_Avg","{}"'.format(*method.names),
        '"TS","RN","Volts","Deg C","{}","{}"'.format(*method.units),
        '"","","Min","Avg","Avg","Smp"',
    ]
    body = rows('"{t}",{n},12.{n},{a},{a},{b}')
    assert "input.unexplained" not in check(
        method, tmp_path, [*header, *body, '"2026-10-25 15:00:00",0,1,1,"NAN","INF"']
    )


@temperatures
def test_campbell_toaci1(tmp_path, method):
    header = ['"TOACI1","Site","Table1"', '"TMSTAMP","RECNBR","{}","{}"'.format(*method.names)]
    assert check(method, tmp_path, [*header, *rows('"{t}",{n},{a},{b}')]) == []


@temperatures
@pytest.mark.parametrize(
    "heading", ['"Temp, °F (LGR S/N: 1, SEN S/N: {n}, LBL: {name})"', "{name} (*F)", '"{name} Temp, (*F)"']
)
def test_hobo(tmp_path, method, heading):
    channels = ",".join(heading.format(n=n, name=name) for n, name in enumerate(method.names))
    header = ['"Plot Title: A"', f'"#","Date Time, GMT+01:00",{channels},"RH, % (LGR S/N: 1)","Stopped (LGR S/N: 1)"']
    assert check(method, tmp_path, [*header, *rows("{n},{t:%m/%d/%y %I:%M:%S %p},{af},{bf},{a},")]) == [
        "clock.same_offset"
    ]


@temperatures
def test_a_channel_in_both_units_is_read_once(tmp_path, method):
    header = "Time,{0} (*F),{0} (*C),{1} (*F),{1} (*C)".format(*method.names)
    assert check(method, tmp_path, [header, *rows("{t},{af},{a},{bf},{b}")]) == []


@every_method
@pytest.mark.parametrize("hours", [HOURS, np.array([0, 3, 9, 17.2, 17.9, 18.1, 18.8, 25])], ids=["even", "uneven"])
def test_the_clocks_go_back_with_no_timezone(tmp_path, method, hours):
    body = rows(clock=lambda time: time - timedelta(hours=time >= datetime(2026, 10, 25, 2)), hours=hours)
    assert "clock.went_back" in check(method, tmp_path, [f"Time,{method.header}", *body], hours)


@every_method
@pytest.mark.parametrize("step", [1, -1])
def test_midnight_under_the_old_date(tmp_path, method, step):
    body = rows(
        "{t:%Y-%m-%d},{t:%H:%M},{a},{b}", lambda time: time - timedelta(days=(time.hour, time.minute) == (0, 0))
    )
    check(method, tmp_path, [f"Date,Time,{method.header}", *body[:: 1 if method is LOAD else step]])


@temperatures
def test_a_second_download_that_starts_at_midnight_is_not_moved(tmp_path, method):
    assert check(method, tmp_path, [f"Time,{method.header}", *rows(), *rows()[32:]]) == ["log.repeats"]


@every_method
@pytest.mark.parametrize("system", [{}, {"date_1904": True}])
@pytest.mark.parametrize(("heading", "form"), [("Elapsed", "h:mm"), ("Time", "h:mm"), ("Elapsed", "[h]:mm")])
def test_elapsed_hours_in_a_workbook(tmp_path, method, system, heading, form):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx", system) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [heading, *method.header.split(",")])
        sheet.write_column(1, 0, HOURS / 24, book.add_format({"num_format": form}))
        sheet.write_column(1, 1, FIRST)
        sheet.write_column(1, 2, SECOND)
        sheet.write_row(len(HOURS) + 2, 0, ["Total", FIRST.sum(), SECOND.sum()])
    np.testing.assert_allclose(method.read(tmp_path / "log.xlsx")[:2], [HOURS, SECOND], atol=1e-4)


@every_method
def test_rows_of_totals_are_no_readings(tmp_path, method):
    check(method, tmp_path, [f"Time,{method.header}", *rows(), "Total,2135,1677.5", "Max:,50,35", "End of data"])
    assert "line 63" in [each.values.get("place") for each in method.read(tmp_path / "log.dat")[2]]


@every_method
@pytest.mark.parametrize("form", ["{t},{a:.2f},{b:.2f}", '"{t}",{a},{b}'])
def test_a_growing_file_reads_to_its_last_whole_row(tmp_path, method, form):
    *lines, last = [f"Time,{method.header}", *rows(form)]
    for kept in range(2, len(last)):
        said = check(method, tmp_path, [*lines, last[:kept]], HOURS[:-1], end="")
        assert ("log.cut_short" if method is LOAD else "log.half_row") in said
    assert not {"log.cut_short", "log.half_row"} & set(check(method, tmp_path, [*lines, last], end=""))


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        *((name, "core") for name in ["Core", "CoreTemp", "T_centre_2_C", "Mid 1 (°F)", "Concrete core"]),
        *((name, "surface") for name in ["Top", "North face", "Top centre", "side_b", "Top surface temp."]),
        *((name, "air") for name in ["Ambient", "Air top"]),
        *((name, None) for name in ["Core - top", "Top corner", "T1", "Top limit"]),
    ],
)
def test_a_name_gives_its_role_only_if_it_is_plain(heading, role):
    assert role_of(read_channel(heading).name) == role


NOTES = """Site notes
The load and settlement of T1 were fine, as was the time and core temperature
at 14:00 the 2 dials read 3 mm and the wire 1 at 2 m depth 41 degC, so we
exported 3 blows, each of 512 samples, and went home.
"""


def test_no_method_claims_prose(tmp_path):
    (tmp_path / "notes.txt").write_text(NOTES)
    for claims in (slab.claims, *(method_named(name).files.claims for name in METHODS)):
        assert not claims(tmp_path / "notes.txt", {})
