"""The times of a table's readings, as hours since the end of the pour."""

import re
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.core.errors import InputError
from castwell.core.pile import Pile
from castwell.core.tables import Column, DateOrder, Table, hours_since
from castwell.core.tables.cells import CellError, Cells
from castwell.core.tables.clock import read_times
from castwell.core.tables.columns import Match
from castwell.thermal.io.headings import duration_h
from castwell.thermal.io.layout import Layout

_COLONS = Column("elapsed", "text")
_SPREADSHEET = re.compile(r"(?:1899-12|1900-01)-\d\d(?:T[\d:]{8})?")  # how a workbook holds a day and more
Hours = tuple[NDArray[np.float64], list[str]]


def row_matches(layout: Layout) -> list[Match]:
    """The header's matches, with a time that is written as 26:30, and has no date, taken as text."""
    matches, keys = [], layout.keys
    for match in layout.header.matches:
        alone = match.column.key == "elapsed" or (match.column.key == "time" and not keys & {"date", "elapsed"})
        colons = alone and any(_elapsed_h(cell) is not None for cell in layout.sample(match.position))
        matches.append(match._replace(column=_COLONS) if colons else match)
    return matches


def row_hours(table: Table, layout: Layout, pile: Pile, sensor: NDArray[np.signedinteger]) -> Hours:
    """Clock times come first: a logger may count hours from its own start."""
    if "time" in table.times and (pile.cast is not None or "elapsed" not in layout.keys):
        hours, notes = hours_since(table, "time", cast_time(pile, table), pile.timezone, sensor)
        return (hours, notes) if pile.timezone else _past_clocks_going_back(table, hours, sensor, notes)
    if "elapsed" in table.numbers:
        return table.numbers["elapsed"], []
    cells = table.text["elapsed"]
    match = next(match for match in layout.header.matches if match.column.key in ("elapsed", "time"))
    distinct = np.array([*map(_elapsed_h, cells.categories), np.nan], float)
    for code in np.flatnonzero(np.isnan(distinct[:-1]))[:1]:
        raise table.error(
            int(np.argmax(cells.codes == code)), f'"{cells.categories[code]}" is not a time such as 26:30.'
        )
    if re.search(r"(?<![h:])mm:ss", match.detail):
        raise layout.header.error(f'"{match.heading}" is in minutes and seconds. Write it as hh:mm:ss.')
    if re.fullmatch(r"(?!.*(?:elapsed|age|since|hours)).*", match.heading.lower()) and np.nanmax(distinct) < 24:
        raise layout.header.error(
            f'"{match.heading}" could be the time of day or the time since the pour. Add a column of dates or, under '
            f'[columns], write "{match.heading}" = "elapsed"; or "ignore", for a snapshot.'
        )
    return distinct[cells.codes], []


def _past_clocks_going_back(
    table: Table, hours: NDArray[np.float64], sensor: NDArray[np.signedinteger], notes: list[str]
) -> Hours:
    """With no zone to go by, a record that steps back by an hour early on a Sunday shows the change by itself."""
    codes, clock, offset_s = table.times["time"]
    stamps = pd.DatetimeIndex(clock)
    night = (stamps.day_of_week == 6) & (stamps.hour < 4) & stamps.month.isin((4, 10, 11)) & np.isnan(offset_s)
    if not night.any():
        return hours, notes
    steps = pd.Series(hours).groupby(sensor).diff()
    back = (steps <= 0) & night[codes] & (abs(steps + 1 - steps.median()) < 0.02)
    if not back.any() or steps.median() <= 0:
        return hours, notes
    note = f"The clock went back an hour at {table.place(int(back.argmax()))}, and later times were moved on by one."
    return hours + back.groupby(sensor).cummax().to_numpy(), [*notes, note]


def column_hours(table: Table, layout: Layout, pile: Pile, order: DateOrder | None) -> Hours:
    """The times in the headings of a table with a column per time."""
    series = list(layout.series.values())
    if all(said.hours is not None for said in series):
        hours = np.array([said.hours for said in series])
        if all(said.clock for said in series) and hours.max() < 24:
            raise layout.header.error('the headings could be times of day. Add their dates, or write them as "12.5 h".')
        return hours, []
    cells = Cells(np.arange(len(series)), [said.clock or f"{said.hours} h" for said in series])
    try:
        times, notes = read_times(cells, "", order, pile.cast)
    except CellError as error:
        raise layout.header.error(f"the heading {error}") from None
    header = replace(table, lines=np.full(len(series), layout.header.line, np.int32), times={"time": times})
    wires = np.unique([said.wire or "" for said in series], return_inverse=True)[1]
    hours, more = hours_since(header, "time", cast_time(pile, table), pile.timezone, wires)
    return hours, notes + more


def cast_time(pile: Pile, table: Table) -> datetime:
    if pile.cast is None:
        fix = "Give the end of the pour, as in cast = 2026-03-02T14:00:00."
        raise InputError(f"the readings have clock times, but the pile has no cast time. {fix}", table.path)
    return pile.cast


def _elapsed_h(cell: str) -> float | None:
    if not _SPREADSHEET.fullmatch(cell):
        return duration_h(cell)
    try:
        return max((datetime.fromisoformat(cell) - datetime(1899, 12, 31)).total_seconds() / 3600, 0)
    except ValueError:
        return None
