"""WAV and SEG-Y."""

import io
from typing import Literal

import numpy as np

from castwell.core.errors import require_extra
from castwell.echo import messages
from castwell.echo.io.source import BlowFile
from castwell.echo.recording import Recording

_WAV_ORDERS: dict[bytes, Literal["little", "big"]] = {b"RIFF": "little", b"RIFX": "big", b"RF64": "little"}
_STREAMED = 0x7FFF0000  # a writer that can't go back leaves a size of this or more
_SEGY_FORMATS = range(1, 17)
_UNREAD_FORMATS = (4, 7, 13, 14, 15)  # fixed point, three bytes, and those that the standard leaves unused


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
    return Recording(live[0][None], 1e3 / rate, force_n=force, form="WAV")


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
    segyio = require_extra("segyio", "segy")
    order = _segy_order(source.data) or "big"
    if (code := int.from_bytes(source.data[3224:3226], order)) in _UNREAD_FORMATS:
        raise messages.SAMPLE_FORMAT(source.path, form="SEG-Y", number=code)
    try:
        with segyio.open(source.path, ignore_geometry=True, endian=order) as file:
            step_us = file.bin[segyio.BinField.Interval] or file.header[0][segyio.TraceField.TRACE_SAMPLE_INTERVAL]
            blows = np.atleast_2d(file.trace.raw[:])
    except (RuntimeError, OSError, ValueError, IndexError) as error:
        raise messages.DAMAGED(source.path, form="SEG-Y") from error
    logis = b"LogiS" in source.data[:200]
    return Recording(blows, step_us / 1e3, "velocity" if logis else None, form="LogiS SEG-Y" if logis else "SEG-Y")
