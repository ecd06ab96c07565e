import io
import struct

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from castwell.core.errors import ColumnsError, InputError
from castwell.core.pile import Pile
from castwell.echo import Recording, read_recording, write_recording
from castwell.echo.config import Echo
from castwell.echo.method import ECHO

TIME = 0.02 * np.arange(400)
BLOWS = np.round([size * np.exp(-(((TIME - 1) / 0.2) ** 2)) + 3 * np.sin(9 * TIME) for size in (9000, -7000, 8000)])


def read(path, **keys):
    return read_recording(Echo.model_validate({"readings": path} | keys))


def refused(code):
    return pytest.raises(InputError, check=lambda error: error.code == code)


def table(header, time=TIME, separator=",", decimal="."):
    rows = (
        separator.join(f"{value:.8g}".replace(".", decimal) for value in row) for row in zip(time, *BLOWS, strict=True)
    )
    return "\n".join([header, *rows] if header else rows) + "\n"


def pet():
    head = "Pile name:\t9\nSamples:\t3 Blows\neach of 399 samples\nat 50.0KHz\nBlows:\n"
    return (head + table("Avg\tBlow1\tBlow2\tBlow3", BLOWS.mean(0), "\t")).replace("\n", "\r\n").encode("utf-16")


def zbl(blocks=BLOWS):
    head = "Version: P8WV3.00\nProject Name: 桩基\nSampling Length: 400\nSampling Interval(us): 20\nBlow Times: 3\n\n"
    body = (
        f"第{n}锤:\nSnap: 1.0\nWaveform data:\\n\n" + "\n".join(map(str, b)) + "\n\n" for n, b in enumerate(blocks, 1)
    )
    return (head + "".join(body)).encode("gb18030")


def snc():
    rows = ("\t".join(f"{time:.13f}\t{value}" for value in row) for time, row in zip(TIME, BLOWS.T, strict=True))
    names = "\t".join(f"t_hit {n} (Z)\ts_hit {n} (Z)" for n in range(3))
    return (
        "show_legend: True\ntime_unit_override: s\n****** raw signals ******\n" + "\n".join([names, *rows])
    ).encode()


def wav(subtype="PCM_32"):
    soundfile.write(file := io.BytesIO(), BLOWS[0].astype("i2"), 50_000, subtype, format="WAV")
    return file.getvalue()


def logis(order=">", code=2, file_us=20, own_us=20, exact_us=0, kinds=(1, 1, 1)):
    text = ("SI 2003 LogiS Software 5 марта".encode("cp1251") + b"\x98\xff").ljust(3200)
    binary = struct.pack(
        f"{order}16x5h46xd220x2s98x", file_us, 0, 400, 0, code, exact_us, b"\2\0" if exact_us else b"\0\1"
    )
    headers = (struct.pack(f"{order}28xh84x2h122x", kind, 400, own_us) for kind in kinds)
    traces = (header + blow.astype(f"{order}i4").tobytes() for header, blow in zip(headers, BLOWS, strict=True))
    return text + binary + b"".join(traces)


def seg2(order="<", kind="f4", channels=(1, 2, 3), keys="SAMPLE_INTERVAL 2.0E-5"):
    blocks = []
    for channel, blow in zip(channels, BLOWS, strict=False):
        lines = [f"CHANNEL_NUMBER {channel}" if channel else "TRACE_TYPE DEAD", keys]
        text = b"".join(struct.pack(f"{order}H", len(line) + 3) + line.encode() + b"\0" for line in lines).ljust(
            64, b"\0"
        )
        samples, code = blow.astype(order + kind).tobytes(), {"i2": 1, "i4": 2, "u2": 3, "f4": 4, "f8": 5}[kind]
        blocks.append(struct.pack(f"{order}2H2IB19x", 0x4422, 96, len(samples), len(blow), code) + text + samples)
    starts = [48 + n * len(blocks[0]) for n in range(4)]
    return struct.pack(f"{order}4HB23x4I", 0x3A55, 1, 16, len(blocks), 1, *starts) + b"".join(blocks)


SAMPLES = {
    "SEG-2": seg2(),
    "SEG-2 of big-endian integers on one channel": seg2(">", "i2", (1, 1, 1)),
    "pet": pet(),
    "zbl": zbl(),
    "zbl with its processed half": zbl([*np.cumsum(BLOWS, 1), *BLOWS]),
    "snc": snc(),
    "logis": logis(),
    "little-endian SEG-Y": logis("<"),
    "own names and a row of units": table("Zeit;Nord;Ost;Süd\nms;-;-;-", TIME, ";", ",").encode("cp1252"),
    "tidy": table("time_ms,blow_1,blow_2,blow_3").encode(),
    "european": ("Site 4\n\n" + table("Time (ms);Blow 1;Blow 2;Blow 3", TIME, ";", ",")).encode("utf-8-sig"),
    "seconds": table("time(s) a1 a2 a3", TIME / 1e3, " ").encode(),
    "microseconds": table("t [µs]\t1\t2\t3", TIME * 1e3, "\t").encode(),
    "own names": table("time_ms,north,east,south").encode(),
    "units in the cells": (
        "Time,Blow 1,Blow 2,Blow 3\n"
        + "".join(f"{1e3 * t:.0f} µs,{a} m/s,{b} m/s,{c} m/s\n" for t, a, b, c in zip(TIME, *BLOWS, strict=True))
    ).encode(),
    "SEG-Y with a spoilt interval in its header": logis(file_us=-25565),
    "SEG-Y with an exact interval": logis(file_us=25, own_us=25, exact_us=20),
    "no header": table("").encode(),
    "no header, european": table("", TIME / 1e3, ";", ",").encode(),
}


@pytest.mark.parametrize("form", SAMPLES)
def test_every_form_gives_the_same_blows(tmp_path, form):
    (tmp_path / "record").write_bytes(SAMPLES[form])
    recording = read(tmp_path / "record")
    assert np.array_equal(recording.blows, BLOWS)
    assert recording.step_ms == pytest.approx(0.02)
    assert ECHO.files.claims(tmp_path / "record", {})


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("time (h),channel 1,channel 2", "{0},21.5,22"),
        ("time,ch 1,ch 2", "{0},21.5,22"),
        ("depth (m),blows", "0.{0:03},12"),
        ("depth,wire 1,wire 2", "0.{0:03},31,32"),
        ("load_kN,settlement_mm", "{0},0.1"),
        ("pile,diameter,length,hammer", "P{0},0.6,14,5"),
        ("wire,depth_m,time,temperature_c", "1,{0},2026-03-02 14:00,30"),
    ],
)
def test_other_tables_are_not_claimed(tmp_path, header, row):
    (tmp_path / "t.csv").write_text("\n".join([header, *map(row.format, range(200))]))
    assert not any(ECHO.files.claims(path, {}) for path in (tmp_path / "t.csv", tmp_path, tmp_path / "lost"))


def test_a_table_of_several_piles_under_a_vendors_headings(tmp_path):
    rows = [
        f"{name},{time:.2f},{a},{b if name == 'P-01' else ''}"
        for name in ("P-01", "P-02")
        for time, a, b, _ in zip(TIME, *BLOWS, strict=True)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["Pfahl,Zeit,Eins,Zwei", *rows]))
    echo, columns = Echo.model_validate({"readings": tmp_path / "t.csv"}), {"Pfahl": "pile", "Zeit": "time (ms)"}
    with pytest.raises(ColumnsError) as refusal:
        read_recording(echo, Pile.trusted(name="P1"))
    assert refusal.value.headings[1] == "Zeit" and refusal.value.key == "columns"
    columns |= {"Eins": "blow 1", "Zwei": "blow 2"}
    for name, count in (("P1", 2), ("P2", 1)):
        assert np.array_equal(read_recording(echo, Pile.trusted(name=name, columns=columns)).blows, BLOWS[:count])


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (wav()[:900], "damaged"),
        (wav("IMA_ADPCM"), "compressed"),
        (logis()[:-100], "damaged"),
        (logis(file_us=25), "two_intervals"),
        (logis(kinds=(2, 2, 4)), "silent"),
        (seg2()[:-100], "damaged"),
        (seg2(kind="u2"), "sample_format"),
        (seg2(keys="STACK 1"), "no_setting"),
        (seg2(channels=(1, 2)), "which_channel"),
        (logis(code=4), "sample_format"),
        (zbl()[:-200], "miscounted"),
        (zbl().replace(b"Times: 3", b"Times: 9999999"), "zbl_size"),
        (pet().replace("399 s".encode("utf-16-le"), "999 s".encode("utf-16-le")), "miscounted"),
        (table("depth (m),north,east,south").encode(), "not_time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_cut_short_or_of_another_kind_is_refused(tmp_path, data, code):
    (tmp_path / "record").write_bytes(data)
    with refused(f"echo.{code}"):
        read(tmp_path / "record")


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "record").open("wb") as file:
        file.truncate(51_000_000)
    with pytest.raises(InputError, match="limit for its kind is 50 MB"):
        read(tmp_path / "record")


PLACES = st.integers(0, 260) | st.integers(3200, 3840) | st.integers(0, 40_000)  # the headers, or anywhere
DAMAGE = st.binary(min_size=1, max_size=3) | st.sampled_from([b"0", b"\0\0", b"\xff\xff", b"9e99", b"\n", b",", b"-"])


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.sampled_from([*SAMPLES, "wav"]), st.lists(st.tuples(PLACES, DAMAGE), max_size=3), st.none() | PLACES)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, form, changes, end):
    data = bytearray(SAMPLES.get(form) or wav())
    for place, damage in changes:
        data[place % len(data) : place % len(data) + len(damage)] = damage
    (tmp_path / "record").write_bytes(data[:end])
    assert ECHO.files.claims(tmp_path / "record", {}) in (True, False)
    try:
        assert np.isfinite(read(tmp_path / "record").blows).all()
    except InputError as error:
        assert error.path == tmp_path / "record"


@pytest.mark.parametrize(
    ("change", "code", "place"),
    [
        (lambda lines: lines[:100] + lines[101:], "echo.uneven", "line 101"),
        (lambda lines: [*lines[:50], "0.98,1,,3", *lines[51:]], "echo.lost_sample", "line 51"),
        (lambda lines: [*lines[:50], "0.98,1,oops,3", *lines[51:]], None, "line 51"),
        (lambda lines: [lines[0], "0,inf,2,3", *lines[2:]], None, "line 2"),
        (lambda lines: ["0,1,2,3", "0.02,x,2,3", *lines[3:]], None, "line 2"),
        (lambda lines: lines[:20], "echo.few_samples", None),
        (lambda lines: [lines[0].replace("_ms", "_s"), *lines[1:]], "echo.bad_rate", None),
        (lambda lines: ["time_ms,blow_1,blow_2,force_1", *lines[1:]], "echo.force_count", None),
        (lambda lines: ["time_ms,velocity_1,velocity_2,acceleration_1", *lines[1:]], "echo.mixed_signals", None),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, change, code, place):
    (tmp_path / "t.csv").write_text("\n".join(change(SAMPLES["tidy"].decode().splitlines())))
    with pytest.raises(InputError) as refusal:
        read(tmp_path / "t.csv")
    assert refusal.value.place == place and code in (None, refusal.value.code)


def test_units_and_force_survive_a_round_trip(tmp_path):
    write_recording(tmp_path / "t.csv", Recording(BLOWS, 0.02, "velocity", 2 * BLOWS, True, True))
    text = (tmp_path / "t.csv").read_text()
    (tmp_path / "t.csv").write_text(text.replace("(m/s)", "(mm/s)").replace("(N)", "(kN)"))
    recording = read(tmp_path / "t.csv")
    assert (recording.signal, recording.signal_known, recording.force_known) == ("velocity", True, True)
    assert recording.blows == pytest.approx(BLOWS / 1e3)
    assert recording.force_n == pytest.approx(2e3 * BLOWS)
    with refused("echo.scaled_twice"):
        read(tmp_path / "t.csv", signal_scale="1 mm/s")


def test_segy_gives_its_exact_interval_and_only_its_live_traces(tmp_path):
    (tmp_path / "record").write_bytes(logis(file_us=10, own_us=10, exact_us=1e3 / 96, kinds=(1, 2, 4)))
    recording = read(tmp_path / "record")
    assert np.array_equal(recording.blows, BLOWS[:1]) and recording.step_ms == pytest.approx(1 / 96)
    assert [(each.code, each.values["traces"]) for each in recording.notes] == [("echo.dead_traces", [2, 3])]
    (tmp_path / "record").write_bytes(logis(file_us=25))
    assert read(tmp_path / "record", sample_interval="20 us").step_ms == pytest.approx(0.02)


def test_a_column_that_swings_is_accounted_for_and_a_counter_is_not(tmp_path):
    lines = table("time_ms,blow_1,blow_2,North").splitlines()
    rows = (f"{line},{n},12.4,ok" for n, line in enumerate(lines[1:]))
    (path := tmp_path / "t.csv").write_text("\n".join([f"{lines[0]},record,battery,remark", *rows]))
    ignored = read_recording(Echo.model_validate({"readings": path}), Pile.trusted(columns={"North": "ignore"}))
    said = [
        (note.code, note.values["names"])
        for each in (read(path), read(path, set_aside="north"), ignored)
        for note in each.notes
    ]
    assert said == [("input.unexplained", ["North"]), *[("input.set_aside", ["North"])] * 2]


def test_seg2_tells_the_hammers_channel_and_dead_traces_from_the_blows(tmp_path):
    (tmp_path / "record").write_bytes(seg2(channels=(1, None, 2)))
    recording = read(tmp_path / "record", force_channel=1)
    assert np.array_equal(recording.blows, BLOWS[2:]) and np.array_equal(recording.force_n, BLOWS[:1])
    assert (recording.labels, [note.code for note in recording.notes]) == (("3",), ["echo.dead_traces"])


def test_a_wav_for_each_blow(tmp_path):
    for number, blow in zip((1, 2, 10), BLOWS, strict=True):
        soundfile.write(tmp_path / f"P{number}.wav", blow.astype("i2"), 50_000)
    recording = read(tmp_path / "P*.wav")
    assert recording.labels == ("P1.wav", "P2.wav", "P10.wav")
    assert np.array_equal(recording.blows * 32768, BLOWS)


def test_a_wav_of_several_blows_with_their_force(tmp_path):
    sound = np.random.default_rng(0).normal(0, 2, 100_000)
    for start, blow in zip((9000, 41_234, 80_000), BLOWS, strict=True):
        sound[start : start + 400] += blow
    soundfile.write(tmp_path / "P.wav", np.column_stack([sound / 2, sound]).astype("i2"), 50_000)
    with refused("echo.which_channel"):
        read(tmp_path / "P.wav")
    assert [each.code for each in read(tmp_path / "P.wav", channel=2).notes] == ["input.set_aside"]
    recording = read(tmp_path / "P.wav", force_channel=1, signal_scale="32768 g")
    assert np.abs(recording.blows).max(1) / 9.80665 == pytest.approx([9000, 7000, 8000], rel=0.01)
    assert np.abs(np.abs(recording.force_n).argmax(1) - np.abs(recording.blows).argmax(1)).max() <= 1


def test_the_real_files_hold_what_their_source_says(real):
    pet, zbl, snc = (read(next(real.glob(name))) for name in ("A_9*", "ZBL1.txt", "*.snc"))
    assert (pet.blows.shape, pet.step_ms, pet.blows[0].sum()) == ((27, 1326), 0.02, -5649)
    assert (zbl.blows.shape, zbl.step_ms, zbl.blows[0, 0], zbl.blows[-1, -1]) == ((12, 2048), 0.013, 2.31094, 2.31797)
    assert (snc.blows.shape, snc.step_ms) == ((1, 7501), pytest.approx(0.002))


def test_a_pet_export_that_lacks_a_blow_says_so(tmp_path):
    (path := tmp_path / "9.csv").write_bytes(pet().decode("utf-16").replace("3 Blows", "4 Blows").encode("utf-16"))
    assert [note.code for note in read(path).notes] == ["echo.blows_missing"]
