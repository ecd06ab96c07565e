"""WAV and SEG-Y."""

import io
from typing import Literal

import numpy as np

from castwell.core.errors import InputError, require_extra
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
        raise InputError("this WAV file is cut short. Copy or export it again.", path)
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            if not file.subtype.startswith(("PCM", "FLOAT", "DOUBLE")):
                raise InputError("this WAV file is compressed, which blurs echoes. Record it as PCM.", path)
            samples, rate = file.read(min(file.frames, len(data)), "float32", always_2d=True), file.samplerate
    except soundfile.SoundFileError as error:
        raise InputError("this WAV file is damaged. Copy or export it again.", path) from error
    channels = dict(enumerate(samples.T, 1))
    if (highest := max(echo.channel or 1, echo.force_channel or 1)) > len(channels):
        raise InputError(f"there is no channel {highest}: the file has {len(channels)}.", path)
    force = None if echo.force_channel is None else channels.pop(echo.force_channel)[None]
    live = [channels[echo.channel]] if echo.channel else [each for each in channels.values() if each.any()]
    if not live:
        raise InputError("this is no pile record: the sensor's channel is silent.", path)
    if any(not np.array_equal(live[0], other) for other in live[1:]):
        advice = "Give the sensor's as channel, and the hammer's, if any, as force_channel."
        raise InputError(f"the file has {len(live)} different channels. {advice}", path)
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
        raise InputError(f"SEG-Y samples of format {code} can't be read. Export integers or floats.", source.path)
    try:
        with segyio.open(source.path, ignore_geometry=True, endian=order) as file:
            step_us = file.bin[segyio.BinField.Interval] or file.header[0][segyio.TraceField.TRACE_SAMPLE_INTERVAL]
            blows = np.atleast_2d(file.trace.raw[:])
    except (RuntimeError, OSError, ValueError, IndexError) as error:
        raise InputError("this SEG-Y file is damaged or cut short. Export it again.", source.path) from error
    logis = b"LogiS" in source.data[:200]
    return Recording(blows, step_us / 1e3, "velocity" if logis else None, form="LogiS SEG-Y" if logis else "SEG-Y")
