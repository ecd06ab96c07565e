"""One contract for every reader, on small files written here, and the right values from real instruments' files."""

import re
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from castwell.core.errors import InputError
from castwell.thermal.io import claims, read_readings, read_trace
from castwell.thermal.io.traces import FORMATS, sensortran
from tests.thermal.fibres import write_trace

CAST = datetime(2026, 3, 2, 14)
DISTANCE = np.arange(-2, 12, 0.25)
LOOP = [{"top": "1 m", "bottom": "5 m"}, {"top": "10 m", "bottom": "6 m"}]
MAKES = ["silixa", "apsensing", "sensornet", "sensortran"]


def profile(hours):
    return 20 + DISTANCE / 2 + hours


@pytest.fixture(params=MAKES)
def make(request):
    return request.param


def test_a_trace_reads_back_and_has_one_reader(tmp_path, make):
    path = write_trace(make, tmp_path, CAST, DISTANCE, profile(0), channel=2)
    trace = read_trace(path)
    assert (trace.time.replace(tzinfo=None), trace.channel) == (CAST, 2)
    np.testing.assert_allclose([trace.distance_m, trace.temperature_c], [DISTANCE, profile(0)], atol=1e-3)
    assert sum(reader.recognises(path.read_bytes()) for reader in FORMATS) == 1
    assert claims(path, {})


def test_legs_become_wires(tmp_path, make):
    for hours in (23, 1):
        write_trace(make, tmp_path, CAST + timedelta(hours=hours), DISTANCE, profile(hours))
    readings = read_readings(tmp_path, cast=CAST, fibre=LOOP)
    wire, depth = readings.wire[readings.sensor], readings.depth_m[readings.sensor]
    assert (readings.wires, depth.max(), set(readings.hours)) == (("1", "2"), 4, {1, 23})
    distance = np.where(wire == 0, 1 + depth, 10 - depth)
    np.testing.assert_allclose(readings.temperature_c, 20 + distance / 2 + readings.hours, atol=1e-3)


@pytest.mark.parametrize("kept", [0, 0.02, 0.3, 0.7, 0.985])
def test_a_file_cut_short_is_refused_by_name(tmp_path, make, kept):
    write_trace(make, tmp_path, CAST, DISTANCE, profile(0))
    path = write_trace(make, tmp_path, CAST + timedelta(hours=1), DISTANCE, profile(1))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=re.escape(path.name)):
        read_readings(tmp_path, cast=CAST, fibre=LOOP)


def test_a_file_too_large_is_refused_unread(tmp_path, make):
    with (path := write_trace(make, tmp_path, CAST, DISTANCE, profile(0))).open("ab") as file:
        file.truncate(21_000_000)
    with pytest.raises(InputError, match="limit for its kind is 20 MB"):
        read_readings(path, cast=CAST, fibre=LOOP)


PIECES = [b"", b"<", b">", b",", b"\t", b"\n", b"\0", b"nan", b"9e999", b"-", b"\xff\xff\xff\x7f", b"&x;", b"99"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(PIECES) | st.binary(max_size=4)), max_size=3)
)
def test_a_damaged_trace_is_read_or_refused(tmp_path, make, damage):
    path = write_trace(make, tmp_path, CAST, DISTANCE[::10], profile(0)[::10])
    data = bytearray(path.read_bytes())
    for where, length, piece in damage:
        start = int(where * len(data))
        data[start : start + (len(piece) if make == "sensortran" else length)] = piece
    path.write_bytes(data)
    claims(path, {})
    with suppress(InputError):
        assert len(read_readings(path, cast=CAST, fibre=[{"top": "-2 m", "bottom": "9 m"}]).hours) > 0


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("<logs", '<!DOCTYPE a [<!ENTITY b "c">]><logs', "trace.xml_type"),
        ("<logData>", "<a>" * 1_000_001, "trace.xml_tags"),
        ("1series", "u" * 300, "trace.xml_attribute"),
        ("TMP", "AST2", "trace.curves"),
        ("</log>", "<logData/></log>", "trace.logs"),
        ("degC", "dB", "unit.unknown"),
    ],
    ids=range(6),
)
def test_xml_is_held_to_its_limits(tmp_path, old, new, code):
    path = write_trace("silixa", tmp_path, CAST, DISTANCE, profile(0))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError) as refusal:
        read_trace(path)
    assert refusal.value.code == code


def test_a_clock_change_does_no_harm(tmp_path, make):
    """London's clocks go back at 01:00 UTC. Sensornet's files don't say which pass of that hour they are from."""
    start = datetime(2026, 10, 24, 22, 10, tzinfo=UTC)
    for hours in np.arange(0, 5, 0.7).tolist():
        time = start + timedelta(hours=hours)
        write_trace(
            make, tmp_path, time.astimezone(timezone(timedelta(hours=hours < 2.83))), DISTANCE, 0 * DISTANCE + hours
        )
    readings = read_readings(tmp_path, cast=datetime(2026, 10, 24, 23, 10), timezone="Europe/London", fibre=LOOP)
    np.testing.assert_allclose(readings.hours, readings.temperature_c, atol=1e-3)
    assert len(set(readings.hours)) == (5 if make == "sensornet" else 8)


def test_channels_are_told_apart(tmp_path):
    for channel in (1, 2):
        write_trace("sensornet", tmp_path, CAST, DISTANCE, 0 * DISTANCE + channel, channel=channel)
    readings = read_readings(tmp_path, cast=CAST, fibre=[LOOP[0] | {"channel": 2}, LOOP[0] | {"channel": 1}])
    assert readings.temperature_c.tolist() == (2 - readings.wire).tolist()
    with pytest.raises(InputError, match=r"its channel.* are: 1, 2"):
        read_readings(tmp_path, cast=CAST, fibre=LOOP)


def test_a_leg_may_start_below_the_head_and_be_longer_than_its_depth(tmp_path):
    write_trace("silixa", tmp_path, CAST, DISTANCE, profile(0))
    leg = {"wire": "A", "top": "10 m", "bottom": "2 m", "top_depth": "1 m", "bottom_depth": "5 m"}
    readings = read_readings(tmp_path, cast=CAST, fibre=[leg])
    assert (readings.wires, readings.depth_m[[0, -1]].tolist()) == (("A",), [1, 5])
    assert readings.temperature_c[[0, -1]].tolist() == [25, 21]


def test_the_noise_beyond_a_break_is_left_out(tmp_path):
    noise = np.random.default_rng(0).uniform(-20, 110, len(DISTANCE))
    write_trace("silixa", tmp_path, CAST, DISTANCE, np.where(DISTANCE > 6, noise, 30))
    readings = read_readings(tmp_path, cast=CAST, fibre=[{"top": "0 m", "bottom": "11 m"}])
    assert set(readings.temperature_c) == {30}
    assert 5 <= readings.depth_m[readings.sensor].max() <= 6
    assert readings.messages[-1].code == "thermal.fibre_break"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cast": CAST}, "castwell thermal fibre"),
        ({"fibre": LOOP}, "no cast time"),
        ({"cast": CAST, "fibre": [{"top": "1 m", "bottom": "50 m"}]}, "runs from -2.0 to 11.8 m"),
        ({"cast": CAST, "fibre": [LOOP[0] | {"bottom_depth": "9 m"}]}, "no more than the leg is long"),
        ({"cast": CAST, "fibre": [LOOP[0], LOOP[1] | {"wire": "1"}]}, "same time"),
    ],
)
def test_refuses_with_the_fix(tmp_path, options, message):
    write_trace("silixa", tmp_path, CAST, DISTANCE, profile(0))
    with pytest.raises(InputError, match=message):
        read_readings(tmp_path, **options)


def test_ap_sensing_text_is_read_unless_it_copies_the_xml(tmp_path):
    rows = [f"{n};{at};{value};-7.1;0.02" for n, (at, value) in enumerate(zip(DISTANCE, profile(3), strict=True))]
    stamp = ["Date.Year;2026", "Date.Month;3", "Date.Day;2", "Time.Hour;17", "Time.Minute;0", "Time.Second;0"]
    lines = ["[General]", "ChannelNumber;2", "DTSFileType;Trace", "", "[Trace.1]", *rows, *stamp, ""]
    (path := tmp_path / "one.tra").write_bytes("\r\n".join(lines).encode())
    trace = read_trace(path)
    assert (trace.time, trace.channel, claims(path, {})) == (CAST + timedelta(hours=3), 2, True)
    np.testing.assert_allclose([trace.distance_m, trace.temperature_c], [DISTANCE, profile(3)])
    assert set(read_readings(tmp_path, cast=CAST, fibre=LOOP).hours) == {3}
    write_trace("apsensing", tmp_path, CAST + timedelta(hours=1), DISTANCE, profile(1))
    assert set(read_readings(tmp_path, cast=CAST, fibre=LOOP).hours) == {1}
    path.write_text("\n".join(lines[:-9]))
    with pytest.raises(InputError, match="cut short"):
        read_trace(path)


def test_sensortran_may_be_in_feet_and_kelvin(tmp_path):
    data = bytearray((path := write_trace("sensortran", tmp_path, CAST, DISTANCE, profile(0) + 273.15)).read_bytes())
    struct.pack_into("<2i", data, 4, 1, 0)
    trace = sensortran.parse(bytes(data), path)
    np.testing.assert_allclose([trace.distance_m, trace.temperature_c], [0.3048 * DISTANCE, profile(0)], atol=1e-3)


# Each make's number of points and reach; the distances read and the stretches averaged; each file's values.
REAL = {
    "silixa": (
        (1693, -80.5043, 134.548),
        [9.99068, 50.0271, (7.5, 17), (24, 34)],
        {
            "2018-03-28T01:40:52+01:00": [4.371, 12.876, 4.36, 18.44],
            "2018-03-28T01:40:57+01:00": [4.169, 12.750, 4.36, 18.52],
            "2018-03-28T01:41:01+01:00": [4.525, 12.967, 4.36, 18.49],
        },
    ),
    "sensornet": (
        (2068, -747, 1350.167),
        [9.888, 50.472, 100.187],
        {
            "2018-01-07T20:21:19": [0.625, 1.471, 1.637],
            "2018-01-07T20:21:49": [0.607, 1.639, 1.673],
            "2018-01-07T20:22:19": [0.657, 1.464, 1.591],
        },
    ),
    "apsensing": (
        (1201, -50, 250),
        [10, 50, (40, 52), (60, 72)],
        {
            "2024-01-30T14:18:20+01:00": [18.963, 47.453, 47.99, 17.96],
            "2024-01-30T14:22:20+01:00": [19.046, 47.918, 48.09, 18.08],
            "2024-01-30T14:26:20+01:00": [18.627, 48.012, 48.04, 17.99],
        },
    ),
    "sensortran": (
        (11582, -451.38, 5408.96),
        [10.1206, 50.0971, 100.194],
        {"2009-09-23T15:56:47-07:00": [0.21, 26.85, 16.01], "2009-09-23T16:11:31-07:00": [-0.38, 30.25, 15.42]},
    ),
}


def test_real_traces_give_their_values(shared_data, make):
    (points, *reach), places, expected = REAL[make]
    folder = shared_data / "thermal" / "dts" / make
    traces = [read_trace(path) for path in sorted(folder.iterdir()) if claims(path, {})]
    assert [trace.time.isoformat(timespec="seconds") for trace in traces] == list(expected)
    for (_, _, distance, temperature), values in zip(traces, expected.values(), strict=True):
        assert (len(distance), *distance[[0, -1]]) == pytest.approx((points, *reach), abs=0.01)
        stretches = [at if isinstance(at, tuple) else (at - 0.001, at + 0.001) for at in places]
        read = [temperature[(distance >= low) & (distance <= high)].mean() for low, high in stretches]
        assert read == pytest.approx(values, abs=0.0051)
    cast = traces[0].time.replace(tzinfo=None, microsecond=0) - timedelta(hours=20)
    readings = read_readings(folder, cast=cast, fibre=[{"top": "0 m", "bottom": "12 m"}])
    assert readings.hours[0] == pytest.approx(20)
    at = np.isclose(readings.depth_m[readings.sensor], places[0], atol=0.001)
    assert readings.temperature_c[at] == pytest.approx([values[0] for values in expected.values()], abs=0.0051)


def test_raw_intensities_are_no_trace(shared_data):
    with pytest.raises(InputError, match="raw intensities"):
        read_readings(shared_data / "thermal" / "dts" / "sensortran" / "*RawDTS.dat", cast=CAST, fibre=LOOP)


@pytest.mark.parametrize(
    ("name", "serial", "first", "rows", "step_h", "values"),
    [
        ("U23-001", 10173910, "2017-01-13T01:00:00-08:00", 1000, 1, [-0.31, 0.11, -0.85, -0.03, 0.63]),
        ("H08-030-08", 274341, "2000-05-25T10:52:42-07:00", 997, 16 / 60, [2.89, 2.89, 2.46, 2.88, 2.89]),
    ],
)
def test_real_hobo_exports_give_their_values(shared_data, tmp_path, name, serial, first, rows, step_h, values):
    path = shared_data / "thermal" / "loggers" / f"{name}_HOBOware.csv"
    (tmp_path / "sensors.csv").write_text(f"serial,wire,depth_m\n{serial},3,1.5\n")
    readings = read_readings(path, cast=datetime.fromisoformat(first).astimezone(UTC), sensors=tmp_path / "sensors.csv")
    read = readings.temperature_c
    assert (claims(path, {}), readings.wires, readings.depth_m.tolist()) == (True, ("3",), [1.5])
    np.testing.assert_allclose(readings.hours, step_h * np.arange(rows))
    assert [read[0], read[-1], read.min(), read.mean(), read.max()] == pytest.approx(values, abs=0.0051)


def test_no_other_real_file_is_claimed(shared_data):
    files = [path for path in shared_data.rglob("*") if path.is_file() and path.stat().st_size < 300_000]
    assert {path.parent.name for path in files if claims(path, {})} == {*MAKES, "loggers"}
