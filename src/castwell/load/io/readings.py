"""Tables with a load in each row, and movements, strains or both beside it."""

from collections.abc import Sequence

import numpy as np

from castwell.core.limits import account
from castwell.core.reasons import Message, Refusal
from castwell.core.tables import Table
from castwell.load import messages
from castwell.load.config import gauge_name
from castwell.load.io.columns import DIALS, DOWN, ELAPSED, HELD, LOAD, LOAD_CELL, SETTLEMENT, SHARE, STRAINS, TOTAL, UP
from castwell.load.io.dials import mean_of_dials, read_dials
from castwell.load.recording import WANDER, Array, Movements, Strains

MOST_ROWS, MOST_GAUGES = 200_000, 500
LOADS_DIFFER = 0.05
"""Two measures of the load that differ by more than this share are reported."""
SEATING = 0.06
"""Gauges may be zeroed under a load of up to this share of the largest."""


def choose_columns(table: Table, working_kn: float | None, notes: list[Message]) -> None:
    """A load cell outranks any other load, which may be the jack's. A total outranks what may be one step's share."""
    numbers = table.numbers
    if len(table.lines) > MOST_ROWS:
        raise messages.TOO_MANY(table.path, count=len(table.lines), what="rows", most=MOST_ROWS)
    for better, usual in ((LOAD_CELL, LOAD), (TOTAL, SETTLEMENT)):
        if better.key in numbers and usual.key not in numbers:
            numbers[usual.key] = numbers[better.key]
        elif better.key in numbers and not np.isnan(values := numbers[better.key]).all():
            notes += _cell_against(values, numbers[usual.key]) if usual is LOAD else [messages.TOTAL_USED()]
            numbers[usual.key] = values
    if LOAD.key in numbers:
        return
    if working_kn is None:
        raise messages.SHARES_ONLY(table.path)
    if not np.nanmax(numbers[SHARE.key], initial=0) > 10:
        raise messages.SHARES_SMALL(table.path)
    numbers[LOAD.key] = numbers[SHARE.key] * working_kn / 100


def _cell_against(cell_kn: Array, other_kn: Array) -> list[Message]:
    """A jack's friction makes it read high. A load cell that reads higher still would flatter the pile."""
    both = np.flatnonzero(~np.isnan(cell_kn + other_kn))
    if len(both) == 0:
        return []
    cell, other = np.abs(cell_kn[both]).max(), np.abs(other_kn[both]).max()
    if abs(cell - other) <= LOADS_DIFFER * cell:
        return []
    return [(messages.LOAD_CELL_HIGH if cell > other else messages.LOADS_DIFFER)(cell_kn=cell, other_kn=other)]


def read_movements(table: Table, set_aside: Sequence[str], notes: list[Message]) -> Movements | None:
    """None if the table has no movements."""
    numbers, bidirectional = table.numbers, UP.key in table.numbers and DOWN.key in table.numbers
    head, dials = numbers.get(SETTLEMENT.key), read_dials(table)
    if UP.key in numbers and not bidirectional:
        raise messages.NO_PLATES(table.path)
    if DIALS.key in table.families and (head is None or np.isnan(head).all()):
        head = mean_of_dials(dials, table, notes)
    down = numbers[DOWN.key] if bidirectional else head
    if down is None:
        return None
    rows = _complete_rows(table, [down, numbers[UP.key]] if bidirectional else [down], set_aside, notes)
    _refuse(np.abs(down[rows] - down[rows[0]]) > 3000, messages.MOVEMENT_HUGE, table, rows)
    load = _loads(table, rows)
    minutes, held = _minutes(table, rows)
    if len(load) > 3 and load[0] == load.max() and (np.diff(load) <= 0).all() and load[-1] < load[0]:
        raise messages.LOAD_FALLS(table.path, table.place(rows[0]))
    start = _start(table, rows, load, abs(down[rows[0]]) > 0.5 * np.ptp(down[rows]) + 1, notes)
    if start == 0:
        notes.append(messages.NO_ZERO())

    def from_zero(values: Array) -> Array:
        """From the last reading before the load, and positive the way that it went."""
        before = values[rows[:start]]
        values = np.append(0, values[rows[start:]] - before[~np.isnan(before)][-1:].sum())
        return values * (np.sign(np.nansum(values)) or 1) + 0.0

    others = {gauge_name(name): values for name, values in table.families.get("telltale", {}).items()}
    others |= {"TOE": numbers["toe"]} if "toe" in numbers else {}
    others |= {"HEAD": head} if bidirectional and head is not None else {}
    _refuse_slips(table, rows[start:], load[start:], from_zero(down)[1:])
    return Movements(
        np.append(0, load[start:]),
        from_zero(down),
        from_zero(numbers[UP.key]) if bidirectional else None,
        {name: from_zero(values) for name, values in others.items()},
        None if minutes is None else np.append(minutes[start - 1] if start else np.nan, minutes[start:]),
        held,
        {str(name): from_zero(values.to_numpy()) for name, values in dials.items()},
    )


def read_strains(table: Table, notes: list[Message]) -> Strains | None:
    """None if the table has none. They count from a first row at no load, if there is one."""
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
    load, strains = _loads(table, rows), strains[:, rows]
    raw = np.abs(strains[:, 0]) > np.ptp(np.ma.masked_invalid(strains), axis=1).filled(0) + 50
    start = _start(table, rows, load, raw.mean() > 0.5, notes)
    strains = strains[:, start:] - (np.nan_to_num(strains[:, start - 1 : start]) if start else 0)
    sign = np.sign(np.sign(np.nansum(strains, axis=1)).sum()) or 1
    return Strains(load[start:], dict(zip(gauges, sign * strains, strict=True)))


def _refuse(wrong: np.ndarray, refusal: Refusal, table: Table, rows: np.ndarray) -> None:
    """At the first of the rows that is wrong, if any is."""
    if wrong.any():
        raise refusal(table.path, table.place(rows[wrong.argmax()]))


def _start(table: Table, rows: np.ndarray, load: Array, unzeroed: bool, notes: list[Message]) -> int:
    """The first reading after the one that the others count from."""
    start = int(np.argmax(load > 0.002 * load.max()))
    if start or not unzeroed or load[0] >= 0.25 * load.max():
        return start
    if load[0] > SEATING * load.max():
        raise messages.NOT_ZEROED(table.path, table.place(rows[0]))
    notes.append(messages.SEATING_LOAD())
    return int(np.argmax(load > load[0] + WANDER * load.max()))


def _refuse_slips(table: Table, rows: np.ndarray, load: Array, moved: Array) -> None:
    """Readings that no pile could give, and which would flatter this one."""
    wander, back = WANDER * load.max(), -np.diff(moved)
    pushed = (np.diff(load) > wander) | (load[1:] >= 0.995 * np.maximum.accumulate(load)[1:])
    rose = pushed & (back > 0.3 + 0.05 * np.maximum.accumulate(moved)[:-1])
    zeroed = (load[:-1] <= wander) & (load[1:] <= wander) & (moved[1:] == 0) & (back > 0.5)
    _refuse(rose | zeroed, messages.GOES_BACK, table, rows[1:])
    alone = load[1:] > 2 * np.maximum(load[:-1], np.append(load[2:], 0))
    stiffer = (moved[:-1] > 0.3) & (load[:-1] > wander / 2) & (load[1:] * moved[:-1] > 4 * load[:-1] * moved[1:])
    _refuse(alone & stiffer & (load[1:] == load.max()), messages.LOAD_SPIKE, table, rows[1:])


def _fill_loads(table: Table) -> None:
    """A load stands for the blank cells below it, as in a merged cell."""
    load = table.numbers[LOAD.key]
    table.numbers[LOAD.key] = load[np.maximum.accumulate(np.where(np.isnan(load), 0, np.arange(len(load))))]


def _unread_stages(table: Table, read: np.ndarray) -> list[str]:
    """Stages of loading with no movement at all, or none at their end, as when the dials ran off in a plunge."""
    load = np.abs(np.nan_to_num(table.numbers[LOAD.key]))
    wander, taken = WANDER * load.max(), np.unique(load[read])
    later = np.maximum.accumulate(np.where(read, load, 0)[::-1])[::-1]
    nearest = taken[np.searchsorted((taken[1:] + taken[:-1]) / 2, load)] if len(taken) else later
    top = (load > wander) & (load >= np.maximum.accumulate(load) - wander)
    rows = np.flatnonzero(~read & top & ((np.abs(nearest - load) > wander) | (later < load - wander)))
    return [table.place(row) for row in rows[np.diff(rows, prepend=-2) > 1]]


def _complete_rows(table: Table, movements: list[Array], set_aside: Sequence[str], notes: list[Message]) -> np.ndarray:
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


def _loads(table: Table, rows: np.ndarray) -> Array:
    load = table.numbers[LOAD.key][rows]
    _refuse(np.abs(load) > 1e6, messages.LOAD_HUGE, table, rows)
    load = load * np.sign(load[np.abs(load).argmax()])
    if load.max() < 1:
        raise messages.LOAD_TINY(table.path)
    _refuse(load < -WANDER * load.max(), messages.LOAD_REVERSED, table, rows)
    return np.maximum(load, 0)


def _minutes(table: Table, rows: np.ndarray) -> tuple[Array | None, bool]:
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
