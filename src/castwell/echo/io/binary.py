"""WAV, SEG-Y and SEG-2."""

import io
import re
import struct
from typing import Literal, NamedTuple

import numpy as np

from castwell.core.errors import InputError, require_extra
from castwell.core.messages import SET_ASIDE
from castwell.echo import messages
from castwell.echo.io.source import BlowFile
from castwell.echo.recording import MOST_BLOWS, MOST_SAMPLES, Array, Recording

_WAV_ORDERS: dict[bytes, Literal["little", "big"]] = {b"RIFF": "little", b"RIFX": "big", b"RF64": "little"}
_STREAMED = 0x7FFF0000  # a writer that can't go back leaves a size of this or more
_SEGY_FORMATS = range(1, 17)
_UNREAD_FORMATS = (4, 7, 13, 14, 15)  # fixed point, three bytes, and those that the standard leaves unused
_NO_BLOW_TRACES = (*range(2, 11), 13, 14, 16, 17, *range(18, 22))  # dead, dummy, auxiliary, or a sideways component
_SEG2_ORDERS, _SEG2_TRACE = {b"\x55\x3a": "<", b"\x3a\x55": ">"}, 0x4422
_SEG2_SAMPLES = {1: "i2", 2: "i4", 4: "f4", 5: "f8"}
_SEG2_KEYWORD = re.compile(rb"(CHANNEL_NUMBER|SAMPLE_INTERVAL|TRACE_TYPE)[ \t]+([\w.,+-]+)")


def is_wav(head: bytes) -> bool:
    return head[:4] in _WAV_ORDERS and head[8:12] == b"WAVE"


def read_wav(source: BlowFile) -> Recording:
    """One blow or many. A second channel is the hammer's force if ``force_channel`` says so."""
    import soundfile

    path, data, echo = source.path, source.data, source.echo
    if len(data) < int.from_bytes(data[4:8], _WAV_ORDERS[data[:4]]) < _STREAMED:
        raise messages.DAMAGED(path, form="WAV")
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            if not file.subtype.startswith(("PCM", "FLOAT", "DOUBLE")):
                raise messages.COMPRESSED(path)
            samples, rate = file.read(min(file.frames, len(data)), "float32", always_2d=True), file.samplerate
    except soundfile.SoundFileError as error:
        raise messages.DAMAGED(path, form="WAV") from error
    channels = dict(enumerate(samples.T, 1))
    if (highest := max(echo.channel or 1, echo.force_channel or 1)) > len(channels):
        raise messages.NO_CHANNEL(path, channel=highest, count=len(channels))
    force = None if echo.force_channel is None else channels.pop(echo.force_channel)[None]
    live = [channels[echo.channel]] if echo.channel else [each for each in channels.values() if each.any()]
    if not live:
        raise messages.SILENT(path)
    if any(not np.array_equal(live[0], other) for other in live[1:]):
        raise messages.WHICH_CHANNEL(path, count=len(live))
    others = [number for number, each in channels.items() if each.any() and not np.array_equal(each, live[0])]
    notes = (SET_ASIDE(what="channels", names=others),) if others else ()
    return Recording(live[0][None], 1e3 / rate, force_n=force, form="WAV", notes=notes)


def _segy_order(head: bytes) -> Literal["big", "little"] | None:
    """The byte order in which the binary header names a format of samples. Text never has four zeros in a row."""
    if b"\0\0\0\0" not in head[3200:3600] or head.startswith((b"PK", b"\xd0\xcf", b"%PDF")):
        return None
    orders: tuple[Literal["big", "little"], ...] = ("big", "little")
    return next((order for order in orders if int.from_bytes(head[3224:3226], order) in _SEGY_FORMATS), None)


def is_segy(head: bytes) -> bool:
    return _segy_order(head) is not None


def read_segy(source: BlowFile) -> Recording:
    """A trace for each blow. LogiS instruments write velocity, with a text header in CP1251 and a swapped revision."""
    segyio, path = require_extra("segyio", "segy"), source.path
    order = _segy_order(source.data) or "big"
    if (code := int.from_bytes(source.data[3224:3226], order)) in _UNREAD_FORMATS:
        raise messages.SAMPLE_FORMAT(path, form="SEG-Y", number=code)
    try:
        with segyio.open(path, ignore_geometry=True, endian=order) as file:
            kinds = file.attributes(segyio.TraceField.TraceIdentificationCode)[:]
            steps_us = file.attributes(segyio.TraceField.TRACE_SAMPLE_INTERVAL)[:]
            traces = np.atleast_2d(file.trace.raw[:])
    except (RuntimeError, OSError, ValueError, IndexError) as error:
        raise messages.DAMAGED(path, form="SEG-Y") from error
    live, numbers = ~np.isin(kinds, _NO_BLOW_TRACES), np.arange(1, len(traces) + 1)
    if not live.any():
        raise messages.SILENT(path)
    logis = b"LogiS" in source.data[:200]
    return Recording(
        traces[live],
        source.echo.interval_ms or _segy_step_us(source, order, steps_us[live]) / 1e3,
        "velocity" if logis else None,
        labels=tuple(map(str, numbers[live])),
        form="LogiS SEG-Y" if logis else "SEG-Y",
        notes=() if live.all() else (messages.DEAD_TRACES(traces=numbers[~live]),),
    )


def _segy_step_us(source: BlowFile, order: Literal["big", "little"], own_us: Array) -> float:
    """Revision 2's exact interval; or else the whole microseconds that the file's header and its traces agree on."""
    whole = int.from_bytes(source.data[3216:3218], order, signed=True)
    (exact,) = struct.unpack(">d" if order == "big" else "<d", source.data[3272:3280])
    revision_2 = 2 in source.data[3500:3502]  # writers differ on which byte is the major number
    if 0 < exact < np.inf and (revision_2 or (whole > 0 and abs(exact - whole) < 1)):
        return exact
    stated = sorted({step for step in (whole, *own_us.tolist()) if step > 0})
    if len(stated) > 1:
        raise messages.TWO_INTERVALS(source.path, steps_us=stated)
    return stated[0] if stated else 0


class _Seg2Trace(NamedTuple):
    samples: Array
    channel: int
    step_ms: float
    live: bool


def is_seg2(head: bytes) -> bool:
    """Its mark could be the letters "U:", so revision 1 must follow."""
    return head[:2] in _SEG2_ORDERS and head[2:4] in (b"\1\0", b"\0\1")


def read_seg2(source: BlowFile) -> Recording:
    """A trace for each blow. Two channels may be a sensor and a hammer, so the pile file must say which is which."""
    path, data, echo, order = source.path, source.data, source.echo, _SEG2_ORDERS[source.data[:2]]
    try:
        (count,) = struct.unpack_from(f"{order}H", data, 6)
        if count > 2 * MOST_BLOWS:
            raise messages.MANY_BLOWS(path, blows=MOST_BLOWS, samples=MOST_SAMPLES)
        traces = [_seg2_trace(source, order, start) for start in struct.unpack_from(f"{order}{count}I", data, 32)]
    except InputError:
        raise
    except (struct.error, ValueError) as error:
        raise messages.DAMAGED(path, form="SEG-2") from error
    live = {number: trace for number, trace in enumerate(traces, 1) if trace.live}
    channels = sorted({trace.channel for trace in live.values()})
    if lacking := [each for each in (echo.channel, echo.force_channel) if each not in (None, *channels)]:
        raise messages.NO_CHANNEL(path, channel=lacking[0], count=len(channels))
    if len(channels) == 2 and not (echo.channel or echo.force_channel):
        raise messages.WHICH_CHANNEL(path, count=2)
    forces = [trace for trace in live.values() if trace.channel == echo.force_channel]
    sensors = [echo.channel] if echo.channel else [each for each in channels if each != echo.force_channel]
    if not (blows := {number: trace for number, trace in live.items() if trace.channel in sensors}):
        raise messages.SILENT(path)
    if forces and len(forces) != len(blows):
        raise messages.FORCE_COUNT(path, blows=len(blows), forces=len(forces))
    used = [*blows.values(), *forces]
    if len({trace.step_ms for trace in used}) > 1:
        raise messages.MIXED_RATES(path)
    if not (echo.interval_ms or used[0].step_ms):
        raise messages.NO_SETTING(path, name="the sampling interval")
    shortest, notes = min(len(trace.samples) for trace in used), []
    if dead := [number for number in range(1, count + 1) if number not in live]:
        notes.append(messages.DEAD_TRACES(traces=dead))
    if others := [each for each in channels if each not in (*sensors, echo.force_channel)]:
        notes.append(SET_ASIDE(what="channels", names=others))
    if shortest * len(blows) > MOST_SAMPLES:
        raise messages.MANY_BLOWS(path, blows=MOST_BLOWS, samples=MOST_SAMPLES)
    rows = np.array([trace.samples[:shortest] for trace in used])
    return Recording(
        rows[: len(blows)],
        used[0].step_ms,
        force_n=rows[len(blows) :] if forces else None,
        labels=tuple(map(str, blows)),
        form="SEG-2",
        notes=tuple(notes),
    )


def _seg2_trace(source: BlowFile, order: str, start: int) -> _Seg2Trace:
    """A block of 32 bytes and then of keywords, each led by its length, and then the samples (Pullan, 1990)."""
    mark, size, _, count, code = struct.unpack_from(f"{order}2H2IB", source.data, start)
    if mark != _SEG2_TRACE:
        raise ValueError("no trace starts here")
    if code not in _SEG2_SAMPLES:
        raise messages.SAMPLE_FORMAT(source.path, form="SEG-2", number=code)
    found = _SEG2_KEYWORD.findall(source.data[start + 32 : start + size].upper())
    keys = {name: value.replace(b",", b".") for name, value in found}
    return _Seg2Trace(
        np.frombuffer(source.data, order + _SEG2_SAMPLES[code], count, start + size),
        int(keys.get(b"CHANNEL_NUMBER", 1)),
        1e3 * float(keys.get(b"SAMPLE_INTERVAL", 0)),
        keys.get(b"TRACE_TYPE") not in (b"DEAD", b"TEST_DATA", b"UPHOLE"),
    )
