"""Sensortran's binary traces: a header of 176 bytes, then the distances and the temperatures as 32-bit floats."""

import re
import struct
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import numpy as np

from castwell.thermal.io import messages
from castwell.thermal.io.traces.trace import FibreTrace, make_trace

# Kind, version, units of distance and of value, points, channel, seconds since 1970, and the header's own size.
_HEADER = struct.Struct("<2h3i4xi12xi128xi4x")
_TEMPERATURES, _INTENSITIES = 0, 2
_DISTANCE_UNITS, _KELVIN, _FAHRENHEIT = ("m", "ft"), 0, 2


def recognises(top: bytes) -> bool:
    """True of the files of raw intensities too, which the instrument writes beside its traces."""
    if len(top) < _HEADER.size:
        return False
    kind, version, *_, size = _HEADER.unpack_from(top)
    return kind in (_TEMPERATURES, _INTENSITIES) and version == 3 and size == _HEADER.size


def is_raw(top: bytes) -> bool:
    return recognises(top) and _HEADER.unpack_from(top)[0] == _INTENSITIES


def parse(data: bytes, path: Path) -> FibreTrace:
    _, _, distance_unit, unit, points, channel, seconds, _ = _HEADER.unpack_from(data)
    if is_raw(data) or distance_unit not in (0, 1) or unit not in (0, 1, 2):
        raise messages.TRACE_RAW(path)
    if len(data) != _HEADER.size + 8 * points:
        raise messages.TRACE_CUT(path)
    with np.errstate(invalid="ignore"):
        values = np.frombuffer(data, "<f4", offset=_HEADER.size).reshape(2, points).astype(float)
    if unit == _KELVIN:
        values[1] -= 273.15
    time = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    units = _DISTANCE_UNITS[distance_unit], "degF" if unit == _FAHRENHEIT else "degC"
    return make_trace(_on_site_clock(time, path.name), channel, values, units, path)


def _on_site_clock(time: datetime, name: str) -> datetime:
    """The header is in UTC, and the file's name starts with the time of day on site."""
    if (found := re.match(r"(\d\d)_(\d\d)_(\d\d)_", name)) is None:
        return time
    ahead_s = 3600 * (int(found[1]) - time.hour) + 60 * (int(found[2]) - time.minute) + int(found[3]) - time.second
    quarters = (round(ahead_s / 900) + 42) % 96 - 42  # from -10:30 to +13:15
    return time.astimezone(timezone(timedelta(minutes=15 * quarters)))
