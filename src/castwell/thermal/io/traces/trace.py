"""What every fibre-optic instrument's file comes down to."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from castwell.core.errors import InputError
from castwell.core.units import convert
from castwell.thermal.io import messages

LIMIT_MB = 20
MOST_POINTS = 200_000


class FibreTrace(NamedTuple):
    """Temperature against distance along a fibre, at one time. The time has an offset if the file gives one away."""

    time: datetime
    channel: int
    distance_m: NDArray[np.float64]
    temperature_c: NDArray[np.float64]


def read_columns(rows: Iterable[str], separator: str, columns: tuple[int, int], path: Path) -> NDArray[np.float64]:
    """Two columns of a trace's rows, as (column, row)."""
    rows = [row for row in rows if row.strip()]
    if len(rows) < 2:
        raise messages.TRACE_EMPTY(path)
    try:
        return np.loadtxt(rows, delimiter=separator, usecols=columns, comments=None, unpack=True)
    except ValueError as error:
        raise messages.TRACE_CUT(path) from error


def read_time(text: str, pattern: str, path: Path) -> datetime:
    try:
        return datetime.strptime(text, pattern)
    except ValueError:
        raise messages.TRACE_UNTIMED(path) from None


def read_channel(text: str) -> int:
    """The first number in the text, or else 1."""
    found = re.search(r"[0-9]{1,6}", text)
    return int(found[0]) if found else 1


def make_trace(time: datetime, channel: int, values: ArrayLike, units: tuple[str, str], path: Path) -> FibreTrace:
    """From distances and temperatures, as (2, point), in these units."""
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            distance, temperature = map(convert, np.asarray(values, float), units, ("m", "degC"))
    except InputError as error:
        raise error.at(path) from None
    if not 2 <= len(distance) <= MOST_POINTS:
        raise messages.TRACE_SIZE(path, most=MOST_POINTS, count=len(distance))
    if not ((np.abs(distance) < 1e6).all() and (np.diff(distance) > 0).all()):
        raise messages.TRACE_BACKWARD(path)
    if not 1990 < time.year < 2200:
        raise messages.TRACE_DATE(path, date=time.date())
    return FibreTrace(time, channel, distance, np.where(np.abs(temperature) < 1e6, temperature, np.nan))
