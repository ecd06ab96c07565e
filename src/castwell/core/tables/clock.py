"""Columns of clock times, in the usual spellings, with the order of day and month settled over the whole column."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core import messages
from castwell.core.reasons import Message
from castwell.core.tables.cells import Cell, CellError, Cells, as_text, is_missing

DateOrder = Literal["day_first", "month_first"]

_NEAR = timedelta(days=21)  # swapping a day with its month moves a date by at least 27 days
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_ZONE = r"(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[+−-])(?P<zone_h>[01]?\d)(?::?(?P<zone_m>[0-5]\d))?)?"
_TIME = r"(?P<h>\d\d?)[:.h](?P<m>\d\d)(?:[:.](?P<s>\d\d)(?P<fraction>[.,]\d+)?)? ?(?:(?P<half>[ap])\.? ?m\.?)?"
_STAMP = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ] ?(?P<b>\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}"
    rf"(?P<c>\d{{1,4}})\.?(?:(?:t|_|,? |,| at | - ){_TIME} ?{_ZONE})?"
)
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:[t_ ]?(\d\d):?(\d\d):?(\d\d)?|$)")
_PLAIN_ISO = re.compile(r"20\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d")
_EXCEL_EPOCH, _UNIX_EPOCH = datetime(1899, 12, 30), datetime(1970, 1, 1)


class Times(NamedTuple):
    """Row ``i`` reads ``clock[codes[i]]`` (NaT if missing), ``offset_s[codes[i]]`` ahead of UTC (NaN if not stated)."""

    codes: NDArray[np.signedinteger]
    clock: NDArray[np.datetime64]
    offset_s: NDArray[np.float64]


class _Stamp(NamedTuple):
    """A time whose date may still read in several ways: ``dates`` holds the possible ones, by order."""

    dates: dict[str, datetime]
    time_of_day: timedelta | None
    offset_s: float


def join_date_and_time(dates: Cells, times: Cells) -> Cells:
    """One column from a column of dates and one of times of day. A time that has its own date keeps it."""
    pairs, codes = np.unique(dates.codes.astype(np.int64) * len(times.distinct) + times.codes, return_inverse=True)
    joined: list[Cell] = []
    for pair in pairs:
        date, time = dates.distinct[pair // len(times.distinct)], times.distinct[pair % len(times.distinct)]
        day, clock = _spell(date), _spell(time)
        if re.fullmatch(f"{_TIME} ?{_ZONE}", clock) and not is_missing(date):
            time = f"{re.sub(r'[t ]0?0:00(:00)?$', '', day)} {clock}"
        joined.append(time)
    return Cells(codes, joined)


def read_times(
    cells: Cells, detail: str, order: DateOrder | None, near: datetime | None, *, days_only: bool = False
) -> tuple[Times, list[Message]]:
    """The times in a column, and notes on what was assumed.

    ``detail`` is the rest of the heading, which may state a zone or a date format. Where the dates read both ways,
    ``order`` decides; then the heading; then closeness to ``near``; then the custom that dotted dates are day first.
    With ``days_only``, dates with no time of day will do.
    """
    zone = re.search(rf"(?=utc|gmt){_ZONE}", detail)
    default_offset = _offset(zone) if zone else np.nan
    if all(isinstance(cell, str) and _PLAIN_ISO.fullmatch(cell) for cell in cells.distinct):
        with suppress(ValueError):  # an impossible date is found and explained below
            clock = np.array(cells.distinct, dtype="datetime64[ms]")
            return Times(cells.codes, clock, np.full(len(clock), default_offset)), []

    stamps = {code: _read(cells, code) for code, cell in enumerate(cells.distinct) if not is_missing(cell)}
    if stamps and not days_only and all(stamp.time_of_day is None for stamp in stamps.values()):
        raise CellError(cells, min(stamps), messages.CELL_NO_TIME)
    stated = order or ("day_first" if re.search(r"dd.mm.y", detail) else "month_first" if "mm/dd/y" in detail else None)
    chosen, notes = _settle_order(cells, stamps, stated, near)
    clock = np.full(len(cells.distinct), np.datetime64("NaT", "ms"))
    offset_s = np.full(len(cells.distinct), default_offset)
    for code, stamp in stamps.items():
        clock[code] = stamp.dates[chosen] + (stamp.time_of_day or timedelta())
        if not np.isnan(stamp.offset_s):
            offset_s[code] = stamp.offset_s
    return Times(cells.codes, clock, offset_s), notes


def _spell(cell: Cell) -> str:
    """A cell in lower case, with spreadsheet serials, Unix times and times without punctuation written out."""
    text = as_text(cell).lower().removeprefix("'")
    if re.fullmatch(r"\d+(?:[.,]\d+)?", text):
        number = float(text.replace(",", "."))
        if number < 1 and (isinstance(cell, float) or not re.fullmatch(r"0?0\.\d\d", text)):
            return str(timedelta(seconds=round(number * 86400)))
        if 30_000 < number < 70_000:
            moment = _EXCEL_EPOCH + timedelta(seconds=round(number * 86400))
            return moment.isoformat(" ")
        for per_second in (1, 1000):
            if 1e9 < number / per_second < 4e9:
                return f"{(_UNIX_EPOCH + timedelta(seconds=number / per_second)).isoformat(' ')}z"
    return _COMPACT.sub(lambda m: f"{m[1]}-{m[2]}-{m[3]}" + (f" {m[4]}:{m[5]}:{m[6] or '00'}" if m[4] else ""), text)


def _offset(found: re.Match[str]) -> float:
    if not found["sign"]:
        return 0.0 if found["utc"] else np.nan
    return (1 if found["sign"] == "+" else -1) * (3600.0 * int(found["zone_h"]) + 60 * int(found["zone_m"] or 0))


def _read(cells: Cells, code: int) -> _Stamp:
    found = _STAMP.fullmatch(_spell(cells.distinct[code]))
    if found is None:
        raise CellError(cells, code, messages.CELL_NO_DATE)
    a, b, c = found["a"], found["b"], found["c"]
    if len(a) == 4 and a.isdigit():
        spellings = [(a, b, c)] * 3
    elif a.isalpha():
        spellings = [(c, a, b)] * 3
    elif b.isalpha():
        spellings = [(c, b, a), (c, b, a), (a, b, c)]
    else:
        spellings = [(c, b, a), (c, a, b), (a, b, c)]
    orders = ("day_first", "month_first", "year_first")
    dates = {order: date for order, parts in zip(orders, spellings, strict=True) if (date := _date(*parts))}

    hour, minute, second = (int(found[part] or 0) for part in "hms")
    last_hour = 12 if found["half"] else 23 if minute or second else 24
    if not dates or hour > last_hour or minute > 59 or second > 60:
        raise CellError(cells, code, messages.CELL_IMPOSSIBLE_DATE)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    seconds = 3600 * hour + 60 * minute + second + float((found["fraction"] or "0").replace(",", "."))
    return _Stamp(dates, timedelta(seconds=seconds) if found["h"] else None, _offset(found))


def _date(year: str, month: str, day: str) -> datetime | None:
    try:
        date = datetime(int(year) + (2000 if len(year) == 2 else 0), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
    return date if 1900 < date.year < 2200 else None


def _settle_order(
    cells: Cells, stamps: dict[int, _Stamp], stated: str | None, near: datetime | None
) -> tuple[str, list[Message]]:
    possible = [stated] if stated else ["day_first", "month_first", "year_first"]
    for code, stamp in stamps.items():
        if not any(order in stamp.dates for order in possible):
            source = "was asked for" if stated else "other dates in this file do"
            raise CellError(cells, code, messages.CELL_OTHER_ORDER, order=possible[0].replace("_", " "), source=source)
        possible = [order for order in possible if order in stamp.dates]
    doubtful = [code for code, stamp in stamps.items() if len({stamp.dates[order] for order in possible}) > 1]
    if not doubtful:
        return possible[0], []

    readings: dict[tuple[datetime, ...], str] = {}
    for order in possible:
        readings.setdefault(tuple(stamps[code].dates[order] for code in doubtful), order)
    example = as_text(cells.distinct[doubtful[0]])
    # A year of two digits comes first so rarely that only closeness to the hint can speak for it.
    usual = [order for order in readings.values() if order != "year_first"]
    close = [order for dates, order in readings.items() if near and _all_near(dates, near)]
    if len(close) == 1:
        chosen = close[0]
    elif len(usual) == 1 or re.match(r"\d+\.", example):
        chosen = usual[0]
    else:
        first, second = (stamps[doubtful[0]].dates[order].date() for order in possible[:2])
        raise CellError(cells, doubtful[0], messages.CELL_TWO_DATES, first=first, second=second)
    date = stamps[doubtful[0]].dates[chosen].date()
    return chosen, [messages.DATE_ORDER(order=chosen.replace("_", " "), example=example, date=date)]


def _all_near(dates: Sequence[datetime], near: datetime) -> bool:
    return all(abs(date - near.replace(tzinfo=None)) <= _NEAR for date in dates)
