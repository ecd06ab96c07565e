"""A logger's times as hours since an event, across offsets and clock changes, whatever the computer's own zone."""

import re
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.core import messages
from castwell.core.pile import site_zone
from castwell.core.reasons import Message
from castwell.core.tables import Column, InputTable, Times
from castwell.core.tables.cells import duration_h
from castwell.core.tables.header import Header

CLOCK_NAMES = "date (?:and |& )?time|time stamp|tmstamp|clock time|reading time"
CLOCK = Column("time", "time", (CLOCK_NAMES,), required=False)
ELAPSED = Column(
    "elapsed",
    "number",
    ("elapsed time", "time elapsed", "time", "age", "t", "time since (?:pour|cast|casting)", "hours"),
    "h",
    required=False,
)

Codes = NDArray[np.signedinteger]
Hours = tuple[NDArray[np.float64], list[Message]]

_SECOND, _HOUR, _DAY = (np.timedelta64(1, unit) for unit in ("s", "h", "D"))
_AUTUMN_MONTHS = (4, 10, 11)  # clocks go back early on a Sunday in one of these, in either hemisphere
_MOST_DISORDER = 0.05  # the share of a record's steps that may run backward, as where downloads overlap


def with_stopwatch(header: Header) -> Header:
    """The header, with a column of times such as 26:30, and no dates, taken as time since the start."""
    clock = next((match for match in header.matches if match.column is CLOCK), None)
    if clock is None or header.keys & {"date", "elapsed"}:
        return header
    if all(duration_h(cell) is None for cell in header.sample(clock.position)):
        return header
    return header._replace(matches=[m._replace(column=ELAPSED) if m is clock else m for m in header.matches])


def row_hours(
    table: InputTable, header: Header, start: datetime | None, timezone: str | None, series: Codes
) -> Hours | None:
    """Each row's hours since ``start``, and notes. None if the table has only clock times, and there is no start.

    Clock times come first, since a logger may count hours from its own start.
    """
    if CLOCK.key in table.times and start is not None:
        return hours_since(table, CLOCK.key, start, timezone, series)
    if (hours := table.numbers.get(ELAPSED.key)) is None:
        return None
    for match in header.matches:
        says_so = re.search("elapsed|age|since|hours", match.heading.lower())
        if match.column is CLOCK and CLOCK.key not in table.times and not says_so and not (hours >= 24).any():
            raise messages.TIME_OF_DAY(*header.at(), heading=match.heading)
    return hours, []


def hours_since(table: InputTable, key: str, start: datetime, timezone: str | None, series: Codes) -> Hours:
    """Each row's time in the column ``key`` as hours since ``start`` (NaN if missing), and notes for the user.

    A time without an offset is site time: in ``timezone``, or else on the same clock as the times that have one.
    ``series`` says which rows belong to one instrument. Their order tells the two passes of a repeated hour apart,
    and shows a midnight that is written under the day that has just ended.
    """
    (codes, clock, offset_s), notes = _past_midnight(table, table.times[key], series)
    seconds = (clock - np.datetime64(start.replace(tzinfo=None))) / _SECOND
    stated, on_site = ~np.isnan(offset_s) & ~np.isnat(clock), np.isnan(offset_s) & ~np.isnat(clock)
    start_offset = start.utcoffset()
    if timezone is None:
        if start_offset is None and stated.any():
            start_offset = timedelta(seconds=offset_s[stated][np.argmin(np.abs(seconds[stated]))])
            notes.append(messages.SAME_CLOCK(hours=start_offset.total_seconds() / 3600))
        site_s = (start_offset or timedelta()).total_seconds()
        hours = ((seconds - np.where(stated, offset_s, site_s) + site_s) / 3600)[codes]
        stamps = pd.DatetimeIndex(clock)
        night = on_site & (stamps.day_of_week == 6) & (stamps.hour < 4) & np.isin(stamps.month, _AUTUMN_MONTHS)
        if night.any() and (later := _after_clocks_went_back(hours, series, night[codes])).any():
            return hours + later, [*notes, messages.CLOCKS_WENT_BACK(place=table.place(int(later.argmax())))]
        return hours, notes

    zone = site_zone(timezone)
    if start_offset is None:
        start_offset = zone.utcoffset(start) or timedelta()
    local = pd.DatetimeIndex(clock[on_site])
    passes = np.stack([offset_s, offset_s])
    for offsets, summer in zip(passes, (True, False), strict=True):
        utc = local.tz_localize(zone, ambiguous=np.full(len(local), summer), nonexistent="NaT").tz_convert(None)
        offsets[on_site] = (local - utc).total_seconds()
    if (skipped := on_site & np.isnan(passes[0])).any():
        raise messages.SKIPPED_TIME(*table.at(int(np.argmax(skipped[codes]))), zone=timezone)

    early, late = np.sort(seconds - passes + start_offset.total_seconds(), axis=0) / 3600
    hours = early[codes]
    if len(rows := np.flatnonzero((late > early)[codes])):
        second = _on_second_pass(hours, series, rows)
        hours[second] = late[codes[second]]
        if len(second) == 0:
            notes.append(messages.NO_REPEAT(zone=timezone, place=table.place(rows[0])))
    return hours, notes


def _oldest_first(hours: NDArray[np.float64], series: Codes) -> slice:
    """The rows from the top down, or from the bottom up if the logger writes its newest first."""
    steps = np.diff(hours[series == series[0]])
    return slice(None, None, -1 if (steps < 0).sum() > (steps > 0).sum() else 1)


def _on_second_pass(hours: NDArray[np.float64], series: Codes, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Those of ``rows``, all in the repeated hour, that repeat a time or follow a step back in their series."""
    rows = rows[_oldest_first(hours, series)]
    frame = pd.DataFrame({"series": series[rows], "hours": hours[rows]})
    stepped_back = frame.groupby("series")["hours"].diff().lt(0).groupby(frame["series"]).cummax()
    return rows[(frame.duplicated() | stepped_back).to_numpy()]


def _after_clocks_went_back(hours: NDArray[np.float64], series: Codes, night: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """With no zone to go by, the rows from where a series that is in order steps back by up to an hour that night."""
    order = _oldest_first(hours, series)
    series, steps = series[order], pd.Series(hours[order]).groupby(series[order]).diff()
    an_hour_short = (steps <= 0) & (steps.median() > 0) & (abs(steps + 1 - steps.median()) < 0.02)
    only_one = steps.between(-1, 0, "neither") & ((steps < 0).groupby(series).transform("sum") == 1)
    return ((an_hour_short | only_one) & night[order]).groupby(series).cummax().to_numpy()[order]


def _past_midnight(table: InputTable, times: Times, series: Codes) -> tuple[Times, list[Message]]:
    """Some loggers write midnight as 0:00 under the old date. Such a row follows the later rows of its own day."""
    codes, clock, offset_s = times
    days = clock.astype("datetime64[D]")
    midnight = (clock - days < 60 * _SECOND)[codes]
    rows = np.flatnonzero(midnight)
    beside = codes[np.clip([rows - 1, rows + 1], 0, len(codes) - 1)]
    between_days = (days[beside] == days[codes[rows]]) & (clock[beside] - days[beside] >= 12 * _HOUR)
    if not between_days.any():
        return times, []
    hours = ((clock - np.datetime64("2000-01-01")) / _HOUR)[codes]
    others = np.where(midnight, np.nan, hours)
    order = _oldest_first(others, series)
    own, near = pd.Series(hours[order]), pd.Series(others[order]).groupby(series[order])
    wrong = (near.ffill() - own).between(12, 24) & ~(near.bfill() - own < 24)
    if not wrong.any() or ((own + 24 * wrong).groupby(series[order]).diff() < -1).mean() > _MOST_DISORDER:
        return times, []
    late = wrong.to_numpy()[order]
    moved, place = np.unique(codes[late], return_inverse=True)
    codes = codes.astype(np.int32)
    codes[late] = len(clock) + place
    mended = Times(codes, np.append(clock, clock[moved] + _DAY), np.append(offset_s, offset_s[moved]))
    return mended, [messages.MIDNIGHT(place=table.place(int(late.argmax())))]
