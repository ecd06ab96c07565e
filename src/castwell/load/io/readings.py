"""Tables with a load in each row, and movements, strains or both beside it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from castwell.core.limits import account
from castwell.core.reasons import Message, Refusal
from castwell.core.tables import Column, InputTable
from castwell.load import messages
from castwell.load.config import LoadTest, gauge_name, level_of
from castwell.load.io.columns import (
    CLOCK,
    DIALS,
    DOWN,
    ELAPSED,
    HELD,
    LOAD,
    LOWER_BOTTOM,
    LOWER_LOAD,
    MOVEMENTS,
    PRESSURE,
    PULL,
    SETTLEMENT,
    STRAINS,
    TELLTALES,
    TOE,
    TOTAL,
    TWO_CELLS,
    UP,
    UPLIFT,
    UPPER_BOTTOM,
    UPPER_LOAD,
    UPPER_TOP,
)
from castwell.load.io.dials import mean_of_dials, read_dials
from castwell.load.recording import WANDER, Array, DirectionClue, Movements, Strains, TwoCells

MOST_GAUGES = 500
SEATING = 0.06
"""Gauges may be zeroed under a load of up to this share of the largest."""


def read_movements(table: InputTable, set_aside: Sequence[str], notes: list[Message]) -> Movements | None:
    """None if the table has no movements. Its column ``load`` has been chosen."""
    numbers, dials = table.numbers, read_dials(table)
    head = _head(table, dials, notes)
    if not (moving := _plates(table) or ([] if head is None else [head])):
        return None
    down, rows = moving[0], _complete_rows(table, moving, set_aside, notes)
    _refuse(np.abs(down[rows] - down[rows[0]]) > 3000, messages.MOVEMENT_HUGE, table, rows)
    load = _loads(table, rows)
    minutes, held = _minutes(table, rows)
    if len(load) > 3 and load[0] == load.max() and (np.diff(load) <= 0).all() and load[-1] < load[0]:
        raise messages.LOAD_FALLS(table.path, table.place(rows[0]))
    start = _start(table, rows, load, abs(down[rows[0]]) > 0.5 * np.ptp(down[rows]) + 1, notes)
    if start == 0:
        notes.append(messages.NO_ZERO())
    kept = rows[np.r_[max(start - 1, 0), start : len(rows)]]  # with the row that stands for the origin

    def from_zero(values: Array, loaded: np.ndarray | None = None) -> Array:
        """From the last reading before the load, and positive the way that it went, or went in the ``loaded`` rows."""
        before = values[rows[:start]]
        values = np.append(0, values[rows[start:]] - before[~np.isnan(before)][-1:].sum())
        way = np.nansum(values) if loaded is None else np.sum(values[loaded] - values[loaded.argmax() - 1])
        return values * (np.sign(way) or 1) + 0.0

    def from_nothing(values: Array) -> Array:
        return np.append(0, np.abs(values[rows[start:]]))

    others = {gauge_name(name): values for name, values in table.families.get(TELLTALES.key, {}).items()}
    others |= {"TOE": numbers[TOE.key]} if TOE.key in numbers else {}
    others |= {"HEAD": head} if len(moving) > 1 and head is not None else {}
    cells, clock, applied = None, table.times.get(CLOCK.key), np.append(0, load[start:])
    pushed = [(applied, from_zero(each)) for each in moving]
    if len(moving) == 3:
        lower, upper = (np.nan_to_num(from_nothing(_cell_load(table, each))) for each in (LOWER_LOAD, UPPER_LOAD))
        cells = TwoCells(lower, upper, from_zero(moving[2], upper > lower + WANDER * load.max()))
        pushed = [(lower, pushed[0][1]), (upper, pushed[1][1]), (np.maximum(upper - lower, 0), cells.middle_mm)]
    for own_load, moved in pushed:
        _refuse_slips(table, rows[start:], own_load[1:], moved[1:])
    return Movements(
        load_kn=applied,
        down_mm=from_zero(down),
        up_mm=from_zero(moving[1]) if len(moving) > 1 else None,
        telltales={name: from_zero(values) for name, values in others.items()},
        minutes=None if minutes is None else np.append(minutes[start - 1] if start else np.nan, minutes[start:]),
        held=held,
        dials={str(name): from_zero(values.to_numpy()) for name, values in dials.items()},
        clock=clock.clock[clock.codes[kept]] if clock and minutes is not None and not held else None,
        pressure_mpa=from_nothing(numbers[PRESSURE.key]) if PRESSURE.key in numbers else None,
        cells=cells,
        tension=_tension(table, rows) if len(moving) == 1 else None,
    )


def _head(table: InputTable, dials: pd.DataFrame, notes: list[Message]) -> Array | None:
    """A total outranks what may be one step's share, and either outranks the dials."""
    stated = [table.numbers[each.key] for each in (TOTAL, SETTLEMENT, UPLIFT) if each.key in table.numbers]
    if len(read := [each for each in stated if not np.isnan(each).all()]) > 1 and TOTAL.key in table.numbers:
        notes.append(messages.TOTAL_USED())
    if not read and DIALS.key in table.families:
        return mean_of_dials(dials, table, notes)
    return next(iter(read or stated), None)


def _plates(table: InputTable) -> list[Array]:
    """A bidirectional test's movements: below the lowest cell, above the highest, and below an upper one."""
    numbers = table.numbers
    moves = any(column.key in numbers or column.key in table.families for column in MOVEMENTS)
    if moves and any(column.key in numbers for column in TWO_CELLS):
        if not all(column.key in numbers for column in TWO_CELLS):
            raise messages.NO_TWO_CELLS(table.path, names=[column.key for column in TWO_CELLS])
        return [numbers[column.key] for column in (LOWER_BOTTOM, UPPER_TOP, UPPER_BOTTOM)]
    if UP.key in numbers and DOWN.key not in numbers:
        raise messages.NO_PLATES(table.path)
    return [numbers[DOWN.key], numbers[UP.key]] if UP.key in numbers else []


def _cell_load(table: InputTable, cell: Column) -> Array:
    """A cell whose load is blank is idle, unless the other's is blank too."""
    idle = np.isnan(table.numbers[LOWER_LOAD.key]) != np.isnan(table.numbers[UPPER_LOAD.key])
    own = table.numbers[cell.key]
    return pd.Series(np.where(idle & np.isnan(own), 0, own)).ffill().to_numpy()


def _tension(table: InputTable, rows: np.ndarray) -> DirectionClue | None:
    """A dial may count down from its own zero in any test. Readings that go below zero may mean uplift."""
    numbers = table.numbers
    if PULL.key in numbers or UPLIFT.key in numbers:
        return DirectionClue("its columns are headed so", True)
    if np.nansum(numbers[LOAD.key][rows]) < 0:
        return DirectionClue("its loads are negative", False)
    heads = [numbers[each.key] for each in (TOTAL, SETTLEMENT) if each.key in numbers]
    moved = np.nan_to_num([each[rows] for each in heads or table.families.get(DIALS.key, {}).values()])
    if moved.sum() < 0 and (moved - moved[:, :1]).sum() < 0:
        return DirectionClue("its movements are negative", False)
    return None


def read_strains(table: InputTable, test: LoadTest, notes: list[Message]) -> Strains | None:
    """None if the table has none. They count from a first row at no load, if there is one.

    With cells at two levels, they are those of the lower cell's stage.
    """
    gauges = {gauge_name(name): values for name, values in table.families.get(STRAINS.key, {}).items()}
    if not gauges:
        return None
    if len(gauges) > MOST_GAUGES:
        raise messages.TOO_MANY(table.path, count=len(gauges), what="gauges", most=MOST_GAUGES)
    strains = np.array(list(gauges.values()))
    strains[np.abs(strains) > 1e5] = np.nan  # a logger's mark for no reading
    _fill_loads(table)
    rows = np.flatnonzero(~np.isnan(table.numbers[LOAD.key]) & ~np.isnan(strains).all(0))
    if len(rows) == 0:
        notes.append(messages.STRAINS_EMPTY(name=table.path.name))
        return None
    if test.upper_cell_m and (rows := _lower_stage(table, rows)).size == 0:
        how = "Their table needs the loads of both cells, and a stage in which only the lower is loaded."
        notes += account("sensors", map(level_of, gauges), test.set_aside, how)
        return None
    load, strains = _loads(table, rows), strains[:, rows]
    raw = np.abs(strains[:, 0]) > np.ptp(np.ma.masked_invalid(strains), axis=1).filled(0) + 50
    start = _start(table, rows, load, raw.mean() > 0.5, notes)
    strains = strains[:, start:] - (np.nan_to_num(strains[:, start - 1 : start]) if start else 0)
    sign = np.sign(np.sign(np.nansum(strains, axis=1)).sum()) or 1
    return Strains(load[start:], dict(zip(gauges, sign * strains, strict=True)))


def _lower_stage(table: InputTable, rows: np.ndarray) -> np.ndarray:
    """The first run of rows in which the lower cell is loaded alone, from the last at no load before it."""
    if not {LOWER_LOAD.key, UPPER_LOAD.key} <= table.numbers.keys():
        return rows[:0]
    lower, upper = (np.nan_to_num(np.abs(_cell_load(table, each)[rows])) for each in (LOWER_LOAD, UPPER_LOAD))
    wander = WANDER * max(lower.max(), upper.max())
    idle = upper <= wander
    if not (alone := idle & (lower > wander)).any():
        return rows[:0]
    spell = np.cumsum(~idle)
    own = np.flatnonzero(idle & (spell == spell[alone.argmax()]))
    before = own[own < alone.argmax()]
    if len(before) == 0:
        return rows[:0] if own[0] else rows[own]
    return rows[own[own >= before[lower[before] == lower[before].min()][-1]]]


def _refuse(wrong: np.ndarray, refusal: Refusal, table: InputTable, rows: np.ndarray) -> None:
    """At the first of the rows that is wrong, if any is."""
    if wrong.any():
        raise refusal(table.path, table.place(rows[wrong.argmax()]))


def _start(table: InputTable, rows: np.ndarray, load: Array, unzeroed: bool, notes: list[Message]) -> int:
    """The first reading after the one that the others count from."""
    start = int(np.argmax(load > 0.002 * load.max()))
    if start or not unzeroed or load[0] >= 0.25 * load.max():
        return start
    if load[0] > SEATING * load.max():
        raise messages.NOT_ZEROED(table.path, table.place(rows[0]))
    notes.append(messages.SEATING_LOAD())
    return int(np.argmax(load > load[0] + WANDER * load.max()))


def _refuse_slips(table: InputTable, rows: np.ndarray, load: Array, moved: Array) -> None:
    """Readings that no pile could give, and which would flatter this one."""
    wander, back = WANDER * load.max(), -np.diff(moved)
    at_its_highest = (load[1:] >= 0.995 * np.maximum.accumulate(load)[1:]) & (load[1:] > wander)
    pushed = (np.diff(load) > wander) | at_its_highest
    rose = pushed & (back > 0.3 + 0.05 * np.maximum.accumulate(moved)[:-1])
    zeroed = (load[:-1] <= wander) & (load[1:] <= wander) & (moved[1:] == 0) & (back > 0.5)
    _refuse(rose | zeroed, messages.GOES_BACK, table, rows[1:])
    alone = load[1:] > 2 * np.maximum(load[:-1], np.append(load[2:], 0))
    stiffer = (moved[:-1] > 0.3) & (load[:-1] > wander / 2) & (load[1:] * moved[:-1] > 4 * load[:-1] * moved[1:])
    _refuse(alone & stiffer & (load[1:] == load.max()), messages.LOAD_SPIKE, table, rows[1:])


def _fill_loads(table: InputTable) -> None:
    """A load stands for the blank cells below it, as in a merged cell."""
    load = table.numbers[LOAD.key]
    table.numbers[LOAD.key] = load[np.maximum.accumulate(np.where(np.isnan(load), 0, np.arange(len(load))))]


def _unread_stages(table: InputTable, read: np.ndarray) -> list[str]:
    """Stages of loading with no movement at all, or none at their end, as when the dials ran off in a plunge."""
    load = np.abs(np.nan_to_num(table.numbers[LOAD.key]))
    wander, taken = WANDER * load.max(), np.unique(load[read])
    later = np.maximum.accumulate(np.where(read, load, 0)[::-1])[::-1]
    nearest = taken[np.searchsorted((taken[1:] + taken[:-1]) / 2, load)] if len(taken) else later
    top = (load > wander) & (load >= np.maximum.accumulate(load) - wander)
    rows = np.flatnonzero(~read & top & ((np.abs(nearest - load) > wander) | (later < load - wander)))
    return [table.place(row) for row in rows[np.diff(rows, prepend=-2) > 1]]


def _complete_rows(
    table: InputTable, movements: list[Array], set_aside: Sequence[str], notes: list[Message]
) -> np.ndarray:
    load, read = table.numbers[LOAD.key], ~np.isnan(np.sum(movements, axis=0))
    if (lacking := np.flatnonzero(~read & ~np.isnan(load))).size:
        notes.append(messages.ROWS_UNREAD(count=len(lacking), place=table.place(lacking[0])))
        how = "They have a load and no movement. Add their readings."
        notes += account("stages", _unread_stages(table, read), set_aside, how)
    if (blank := np.flatnonzero(read & np.isnan(load))).size:
        if not {ELAPSED.key, HELD.key} & table.numbers.keys():
            raise messages.NO_LOAD(table.path, table.place(blank[0]))
        notes.append(messages.BLANK_LOAD(place=table.place(blank[0])))
        _fill_loads(table)
    rows = np.flatnonzero(read & ~np.isnan(table.numbers[LOAD.key]))
    if len(rows) == 0:
        raise messages.NO_READING(table.path)
    return rows


def _loads(table: InputTable, rows: np.ndarray) -> Array:
    load = table.numbers[LOAD.key][rows]
    _refuse(np.abs(load) > 1e6, messages.LOAD_HUGE, table, rows)
    load = load * np.sign(load[np.abs(load).argmax()])
    if load.max() < 1:
        raise messages.LOAD_TINY(table.path)
    _refuse(load < -WANDER * load.max(), messages.LOAD_REVERSED, table, rows)
    return np.maximum(load, 0)


def _minutes(table: InputTable, rows: np.ndarray) -> tuple[Array | None, bool]:
    """Elapsed times that start again whenever the load changes count from each step's start."""
    times = {key: table.numbers[key][rows] for key in (HELD.key, ELAPSED.key) if key in table.numbers}
    for each in times.values():
        _refuse((each < 0) | (each > 1e8), messages.TIME_ODD, table, rows)
    load = table.numbers[LOAD.key][rows]
    if (held := times.get(HELD.key)) is not None:
        same = np.abs(np.diff(load)) < 0.005 * np.abs(load).max()
        planned = (same & ~(np.diff(held) > 0)).sum() > 0.25 * len(same)  # it does not run while a load is held
        if not planned or len(times) == 1:
            return held, True
    if (minutes := times.get(ELAPSED.key)) is None:
        return None, False
    timed = np.flatnonzero(~np.isnan(minutes))
    passed, change = np.diff(minutes[timed]), np.abs(np.diff(load[timed])) / np.abs(load).max()
    back = passed < 0
    if not back.any():
        return minutes, False
    wrong = back & (change < 0.005) & (minutes[timed[1:]] > 0)
    _refuse(wrong if wrong.any() or back.mean() <= 0.7 else back, messages.TIME_BACKWARD, table, rows[timed[1:]])
    first = timed[1:][change > 2.5 * WANDER]
    restarted = (passed[change > 2.5 * WANDER] <= 0) | (first == timed[1])
    return minutes, bool(restarted.all())
