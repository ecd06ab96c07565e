from datetime import datetime

import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.thermal.io import read_readings, write_readings

CAST = datetime(2026, 3, 2, 14)
HEADER = "wire,depth_m,time,temperature_c\n"
SHUFFLED = f"""{HEADER}\
10,0.5,2026-03-02T15:00:00,31
2,1.5,2026-03-02T15:00:00,25
02,0.5,2026-03-02T15:00:00,23.5
2.0,0.5,2026-03-02T13:30:00,22
2,1.5,2026-03-02T13:30:00,
10,0.5,2026-03-02T13:30:00,-127
10,1.5,2026-03-02T13:30:00,
"""


def read(folder, text, cast=CAST, **options):
    (folder / "P1.csv").write_text(text, encoding="utf-8")
    return read_readings(folder / "P1.csv", cast=cast, **options)


def assert_is_the_record(readings):
    assert readings.wires == ("2", "10")
    assert readings.wire[readings.sensor].tolist() == [0, 0, 0, 1, 1]
    assert readings.depth_m[readings.sensor].tolist() == [0.5, 0.5, 1.5, 0.5, 0.5]
    assert readings.hours.tolist() == [-0.5, 1, 1, -0.5, 1]
    assert readings.temperature_c.tolist() == [22, 23.5, 25, -127, 31]


def test_sorts_by_wire_depth_and_time(tmp_path):
    readings = read(tmp_path, SHUFFLED)
    assert_is_the_record(readings)
    assert (readings.wire.tolist(), readings.depth_m.tolist()) == ([0, 0, 1, 1], [0.5, 1.5, 0.5, 1.5])
    assert (readings.sensor.dtype, readings.temperature_c.dtype, readings.notes) == (np.int32, np.float32, ())


def test_reads_a_column_per_wire(tmp_path):
    text = "Time (min),Depth,Wire 10,Wire 2\n-30,500,-127,22\n-30,1500,,\n60,500,31,23.5\n60,1500,,25\n"
    assert_is_the_record(read(tmp_path, text, cast=None, depth_unit="mm", temperature_unit="degC"))


@pytest.mark.parametrize("cast", [CAST, datetime.fromisoformat("2026-03-02T14:00-05:00"), None])
def test_what_is_written_reads_back(tmp_path, cast):
    write_readings(tmp_path / "out.csv", read(tmp_path, SHUFFLED), cast)
    assert_is_the_record(read_readings(tmp_path / "out.csv", cast=cast))


def test_readings_with_no_times_are_written_with_none(tmp_path):
    table = "wire,depth_m,temperature_c\n1,0.5,41.5\n1,1.5,42.0\n"
    write_readings(tmp_path / "out.csv", read(tmp_path, table), CAST)
    assert (tmp_path / "out.csv").read_text() == table


def test_merges_identical_rows_and_says_so(tmp_path):
    readings = read(tmp_path, SHUFFLED + "2,1.5,2026-03-02 15:00,25\n")
    assert_is_the_record(readings)
    assert [(each.code, each.values) for each in readings.messages] == [("log.repeats", {"count": 1})]


AUTUMN = [f"2026-10-25 {time}" for time in ["00:30", "01:00", "01:30", "01:00", "01:30", "02:00"]]


def log(times, header=HEADER, step=1):
    return header + "".join([f"{wire},1.0,{time},{n}\n" for n, time in enumerate(times) for wire in "AB"][::step])


@pytest.mark.parametrize(
    ("text", "cast", "timezone", "hours"),
    [
        (log(AUTUMN), "2026-10-25T00:00", "Europe/London", [0.5, 1, 1.5, 2, 2.5, 3]),
        (log(AUTUMN), "2026-10-25T00:00", None, [0.5, 1, 1.5, 2, 2.5, 3]),
        (log(AUTUMN, step=-1), "2026-10-25T00:00", "Europe/London", [0.5, 1, 1.5, 2, 2.5, 3]),
        (log(["2026-03-29 00:30", "2026-03-29 02:00"]), "2026-03-29T00:00", "Europe/London", [0.5, 1]),
        (log(["2026-03-29 01:30+01:00", "2026-03-29 03:00+02:00"]), "2026-03-29T01:00", None, [0.5, 1]),
        (log(["2026-03-02 15:00"]), "2026-03-02T14:00-05:00", None, [1]),
        (log(["2026-03-02 20:00Z"]), "2026-03-02T14:00-05:00", None, [1]),
        (log(["2026-03-02 20:00Z"]), "2026-03-02T14:00", "America/New_York", [1]),
        (log(["2026-03-02 15:00"]), "2026-03-02T19:00Z", "America/New_York", [1]),
        (log(["2026-03-02 21:00"], 'wire,depth_m,"Date Time, GMT+01:00",temp_c\n'), "2026-03-02T19:00Z", None, [1]),
        (log(["03/02/2026 3:00 PM"]), "2026-03-02T14:00", None, [1]),
    ],
)
def test_clock_times_become_true_hours(tmp_path, text, cast, timezone, hours):
    readings = read(tmp_path, text, datetime.fromisoformat(cast), timezone=timezone)
    assert readings.hours.tolist() == hours * 2
    assert readings.temperature_c.tolist() == [*range(len(hours))] * 2


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (SHUFFLED + "2,1.5,2026-03-02T15:00:00,26\n", {}, "line 9: .*26.00 °C here and 25.00 °C on line 3"),
        (log(sorted(AUTUMN)), {}, "give the site's timezone"),
        (log(["2026-03-29 01:30"]), {"timezone": "Europe/London"}, "line 2: .*skipped this time"),
        (SHUFFLED, {"cast": None}, "no cast time"),
        (SHUFFLED.replace("02,0.5", ",0.5"), {}, "line 4: a temperature has no wire"),
        (SHUFFLED.replace("02,0.5", "2,"), {}, "line 4: a temperature has no depth"),
        (SHUFFLED.replace("02,0.5", "2,500"), {}, "line 4: .*Check the column's unit"),
        (SHUFFLED.replace("02,0.5", "#2,0.5"), {}, "line 4: .*starts with #"),
        (SHUFFLED + "2,1.5,,26\n", {}, "line 9: a temperature has no time"),
        (log(AUTUMN[:2], HEADER.replace("wire", "Kabel")), {}, r'as the wire.*\n\[columns\]\n"Kabel" = '),
        (log(AUTUMN[:2], HEADER.replace("time", "when")), {}, r'as the time.*\n\[columns\]\n"when" = '),
        (SHUFFLED.replace("_c", ""), {}, "no unit"),
        (HEADER + "1,0.5,2026-03-02T15:00:00,\n", {}, "no temperatures"),
    ],
)
def test_refuses_with_the_fix(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **options)
