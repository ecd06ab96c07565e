"""The time of each reading in minutes, from a clock or a stopwatch."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd

from castwell.core import messages
from castwell.core.loggers.clocks import hours_since
from castwell.core.loggers.endings import without_half_row
from castwell.core.tables import DateOrder, InputTable, Times
from castwell.core.tables.cells import CellError, Cells, duration_h, in_column
from castwell.core.tables.clock import join_date_and_time, read_times
from castwell.core.tables.columns import DATE
from castwell.core.tables.header import Header
from castwell.core.tables.reader import read_rows
from castwell.core.units import convert, is_unit
from castwell.load.io.columns import CLOCK, ELAPSED, HELD
from castwell.load.messages import CLOCK_BACKWARD, HOURS_OR_CLOCK
from castwell.load.recording import Array

_DAY_MIN = 1440
_ROUND_MINUTES = (33, 42, 50, 58)  # 20, 25, 30 and 35 minutes, in hundredths of an hour


def read_timed(header: Header, pile: str, order: DateOrder | None, timezone: str | None) -> InputTable:
    """The table below a header, with clock times turned into the column ``elapsed``.

    A test is checked when it is over, so a last row that is half written leaves doubt about what followed.
    """
    header, cut = without_half_row(header)
    clocks = {match.column.key: match for match in header.matches if match.column.kind == "time"}
    matches = [m._replace(column=replace(m.column, kind="text")) if m in clocks.values() else m for m in header.matches]
    table = read_rows(header._replace(matches=matches), pile=pile)
    if cut:
        table.notes.append(messages.CUT_SHORT(place=cut))
    for match in header.matches:
        if match.column in (ELAPSED, HELD) and _is_clock_like(table.numbers[match.column.key], match.detail):
            raise HOURS_OR_CLOCK(table.path, f'column "{match.heading}"')
    if CLOCK.key in clocks:
        try:
            minutes = _clock(table, " ".join(match.detail for match in clocks.values()), order, timezone)
        except CellError as error:
            raise in_column(error, clocks[CLOCK.key].heading, *table.at(error.row)) from None
        table.numbers.update({} if minutes is None else {ELAPSED.key: minutes})
    return table


def _is_clock_like(minutes: Array, unit: str) -> bool:
    """Whether hours are written as 8.30 for 8:30: none ends in over 59, and many end as true decimals seldom do."""
    if not is_unit(unit, "min") or convert(1.0, unit, "min") != 60:
        return False
    hundredths = (minutes[~np.isnan(minutes)] / 0.6).round(6) % 100
    telling = (hundredths >= 30) & ~np.isin(hundredths, _ROUND_MINUTES)
    return bool(np.isin(hundredths, range(60)).all() and telling.sum() > 2 * max((hundredths == 50).sum(), 1))


def _clock(table: InputTable, detail: str, order: DateOrder | None, timezone: str | None) -> Array | None:
    """None for dates alone. A date stands for the blank cells below it, and without one a clock may pass midnight."""
    stopwatch = np.array([*map(duration_h, table.text[CLOCK.key].categories), 0], float)
    if DATE.key not in table.text and stopwatch.max() > 24:  # which no time of day is
        return 60 * np.append(stopwatch[:-1], np.nan)[table.text[CLOCK.key].codes]
    dates = pd.Series(table.text.get(DATE.key, [None] * len(table.lines)), dtype=object)
    times = pd.Series(table.text[CLOCK.key], dtype=object).fillna("")
    cells = join_date_and_time(_cells(dates.ffill().bfill().fillna("2001-01-01")), _cells(times))
    table.times[CLOCK.key] = read = _shortest(cells, detail, order)
    clock = read.clock[~np.isnat(read.clock)]
    if (clock == clock.astype("datetime64[D]")).all():
        return None
    start = clock.min().astype("datetime64[s]").astype(datetime)
    hours, notes = hours_since(table, CLOCK.key, start, timezone, np.zeros(len(times), int))
    table.notes.extend(note for note in notes if note.code == messages.CLOCKS_WENT_BACK.code)
    minutes = pd.Series(60 * hours)
    midnight = minutes.ffill().diff().between(-_DAY_MIN, -_DAY_MIN / 2) & dates.isna()
    minutes += _DAY_MIN * midnight.groupby(dates.notna().cumsum()).cumsum()
    if (back := minutes.ffill().diff() < 0).any():
        raise CLOCK_BACKWARD(*table.at(int(back.argmax())))
    return minutes.to_numpy()


def _shortest(cells: Cells, detail: str, order: DateOrder | None) -> Times:
    """Where dates read both ways, the way that makes the test last days and not months."""
    try:
        return read_times(cells, detail, order, None, days_only=True)[0]
    except CellError:
        ways: list[Times] = []
        for each in () if order else ("day_first", "month_first"):
            with suppress(CellError):
                ways.append(read_times(cells, detail, each, None, days_only=True)[0])
        if not ways:
            raise
        return min(ways, key=lambda times: np.nanmax(times.clock) - np.nanmin(times.clock))


def _cells(texts: pd.Series) -> Cells:
    codes, distinct = pd.factorize(texts)
    return Cells(codes, distinct.tolist())
