"""The time of each reading in minutes, from a clock or a stopwatch."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice

import numpy as np
import pandas as pd

from castwell.core.tables import DateOrder, Table, Times, hours_since
from castwell.core.tables.cells import CellError, Cells
from castwell.core.tables.clock import join_date_and_time, read_times
from castwell.core.tables.columns import DATE, Match
from castwell.core.tables.header import Header
from castwell.core.tables.reader import read_rows
from castwell.load.io.columns import CLOCK, ELAPSED, HELD
from castwell.load.recording import Array

BACKWARD = "the time runs backward here. Give the readings in the order that they were taken."
_STOPWATCH = re.compile(r"(?:(\d{1,3}) days?, )?(\d{1,4}):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_DAY_MIN = 1440


def read_timed(header: Header, pile: str, order: DateOrder | None, timezone: str | None) -> Table:
    """The table below a header, with clock times turned into the column ``elapsed``."""
    top = [cells for _, cells in islice(header.sheet.rows(header.last_line), 20)]

    def written(match: Match) -> bool:
        colons = any(":" in str(cell) for cells in top for cell in cells[match.position : match.position + 1])
        return match.column.kind == "time" or (match.column in (ELAPSED, HELD) and colons)

    texts = {match.column.key: match for match in header.matches if written(match)}
    matches = [m._replace(column=replace(m.column, kind="text")) if m in texts.values() else m for m in header.matches]
    table = read_rows(header._replace(matches=matches), pile=pile)
    for key in texts.keys() & {ELAPSED.key, HELD.key}:
        table.numbers[key] = _stopwatch(table, texts[key])
    if CLOCK.key in texts:
        detail = " ".join(match.detail for match in texts.values())
        try:
            minutes = _clock(table, detail, order, timezone)
        except CellError as error:
            raise table.error(error.row, f'in the column "{texts[CLOCK.key].heading}", {error}') from None
        table.numbers.update({} if minutes is None else {ELAPSED.key: minutes})
    return table


def _stopwatch(table: Table, match: Match) -> Array:
    cells, minutes = table.text[match.column.key], []
    for code, cell in enumerate(cells.categories):
        found = _STOPWATCH.fullmatch(cell)
        if not found or not (found[4] or match.detail.startswith(("h", "m"))):
            advice = 'Write it as 1:30:00, or end the heading with "(hh:mm)" or "(mm:ss)".'
            message = f'in the column "{match.heading}", "{cell[:60]}" is no plain time. {advice}'
            raise table.error(int(np.argmax(cells.codes == code)), message)
        days, hours, mins, seconds = (float(part or 0) for part in found.groups())
        total = _DAY_MIN * days + 60 * hours + mins + seconds / 60
        minutes.append(total if found[4] or match.detail.startswith("h") else total / 60)
    return np.array([*minutes, np.nan])[cells.codes]


def _clock(table: Table, detail: str, order: DateOrder | None, timezone: str | None) -> Array | None:
    """None for dates alone. A date stands for the blank cells below it, and without one a clock may pass midnight."""
    dates = pd.Series(table.text.get(DATE.key, [None] * len(table.lines)), dtype=object)
    times = pd.Series(table.text[CLOCK.key], dtype=object).fillna("")
    cells = join_date_and_time(_cells(dates.ffill().bfill().fillna("2001-01-01")), _cells(times))
    table.times[CLOCK.key] = read = _shortest(cells, detail, order)
    clock = read.clock[~np.isnat(read.clock)]
    if (clock == clock.astype("datetime64[D]")).all():
        return None
    start = clock.min().astype("datetime64[s]").astype(datetime)
    minutes = pd.Series(60 * hours_since(table, CLOCK.key, start, timezone, np.zeros(len(times), int))[0])
    midnight = minutes.ffill().diff().between(-_DAY_MIN, -_DAY_MIN / 2) & dates.isna()
    minutes += _DAY_MIN * midnight.groupby(dates.notna().cumsum()).cumsum()
    if (back := minutes.ffill().diff() < 0).any():
        raise table.error(int(back.argmax()), f"{BACKWARD} Use a 24-hour clock, and dates if 12 hours passed unread.")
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
