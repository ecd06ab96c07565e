"""Clock times as hours since an event, across offsets and clock changes, whatever the computer's own zone."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.core import messages
from castwell.core.pile import site_zone
from castwell.core.reasons import Message
from castwell.core.tables.reader import Table

_SECOND = np.timedelta64(1, "s")


def hours_since(
    table: Table, key: str, start: datetime, timezone: str | None, series: NDArray[np.signedinteger]
) -> tuple[NDArray[np.float64], list[Message]]:
    """Each row's time in the column ``key`` as hours since ``start`` (NaN if missing), and notes for the user.

    A time without an offset is site time: in ``timezone``, or else on the same clock as the times that have one.
    ``series`` says which rows belong to one instrument, whose order tells the two passes of a repeated hour apart.
    """
    codes, clock, offset_s = table.times[key]
    seconds = (clock - np.datetime64(start.replace(tzinfo=None))) / _SECOND
    stated, on_site = ~np.isnan(offset_s) & ~np.isnat(clock), np.isnan(offset_s) & ~np.isnat(clock)
    start_offset, notes = start.utcoffset(), []
    if timezone is None:
        if start_offset is None and stated.any():
            start_offset = timedelta(seconds=offset_s[stated][np.argmin(np.abs(seconds[stated]))])
            notes.append(messages.SAME_CLOCK(hours=start_offset.total_seconds() / 3600))
        site_s = (start_offset or timedelta()).total_seconds()
        return ((seconds - np.where(stated, offset_s, site_s) + site_s) / 3600)[codes], notes

    zone = site_zone(timezone)
    if start_offset is None:
        start_offset = zone.utcoffset(start) or timedelta()
    local = pd.DatetimeIndex(clock[on_site])
    passes = np.stack([offset_s, offset_s])
    for offsets, summer in zip(passes, (True, False), strict=True):
        utc = local.tz_localize(zone, ambiguous=np.full(len(local), summer), nonexistent="NaT").tz_convert(None)
        offsets[on_site] = (local - utc).total_seconds()
    skipped = on_site & np.isnan(passes[0])
    if skipped.any():
        raise table.error(
            int(np.argmax(skipped[codes])),
            f"clocks in {timezone} skipped this time. If the logger's clock did not change, leave the timezone out.",
        )

    early, late = np.sort(seconds - passes + start_offset.total_seconds(), axis=0) / 3600
    hours = early[codes]
    rows = np.flatnonzero((late > early)[codes])
    if len(rows):
        second = _on_second_pass(hours, series, rows)
        hours[second] = late[codes[second]]
        if len(second) == 0:
            notes.append(messages.NO_REPEAT(zone=timezone, place=table.place(rows[0])))
    return hours, notes


def _on_second_pass(
    hours: NDArray[np.float64], series: NDArray[np.signedinteger], rows: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Those of ``rows``, all in the repeated hour, that repeat a time or follow a step back in their series."""
    steps = np.diff(hours[series == series[rows[0]]])
    if (steps < 0).sum() > (steps > 0).sum():  # newest first
        rows = rows[::-1]
    frame = pd.DataFrame({"series": series[rows], "hours": hours[rows]})
    stepped_back = frame.groupby("series")["hours"].diff().lt(0).groupby(frame["series"]).cummax()
    return rows[(frame.duplicated() | stepped_back).to_numpy()]
