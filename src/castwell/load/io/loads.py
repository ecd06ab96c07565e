"""The load of each reading: from a load cell, a stated load, a jack's pressure, or a share of the working load."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from castwell.core.display import say
from castwell.core.reasons import Message
from castwell.core.tables import Column, InputTable, read_table
from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.io.columns import LOAD, LOAD_CELL, LOWER_LOAD, PRESSURE, PULL, SHARE, UPPER_LOAD
from castwell.load.recording import WANDER, Array

LOADS_DIFFER = 0.05
"""Two measures of the load that differ by more than this share of the largest are reported."""
FOLLOWS = 0.5
"""Without the ram's area, a pressure is taken for the jack's if it has this correlation with the load."""
_CELL, _JACK = "load cell", "jack's pressure"
_CALIBRATION = (
    Column("pressure", "number", PRESSURE.synonyms, "MPa"),
    Column(
        "load",
        "number",
        (*LOAD_CELL.synonyms, "(?:true|reference|standard|calibrated) (?:load|force)", *LOAD.synonyms),
        "kN",
    ),
)


def choose_load(table: InputTable, test: LoadTest, renames: Mapping[str, str], notes: list[Message]) -> None:
    """Put the best measure of the load in the column ``load``, and hold each other measure against it."""
    numbers = table.numbers
    if LOWER_LOAD.key in numbers and UPPER_LOAD.key in numbers:
        numbers[LOAD.key] = np.fmax(np.abs(numbers[LOWER_LOAD.key]), np.abs(numbers[UPPER_LOAD.key]))
        return
    measures = {
        _CELL: numbers.get(LOAD_CELL.key),
        "column of loads": numbers.get(LOAD.key, numbers.get(PULL.key)),
        _JACK: _from_pressure(table, test, renames),
    }
    read = {name: each for name, each in measures.items() if each is not None and not np.isnan(each).all()}
    if not read:
        numbers[LOAD.key] = _from_shares(table, test)
        return
    used = next(iter(read))
    load = read.pop(used)
    if used == _JACK:
        area = f"on a ram of {say(test.ram_area_m2 or 0, 'small_area')}"
        notes.append(messages.FROM_PRESSURE(how="by its calibration" if test.jack_calibration else area))
    elif PRESSURE.key in numbers and _JACK not in read:
        read |= _in_proportion(load, numbers[PRESSURE.key])
    if used == _CELL and read:
        other, values = next(iter(read.items()))
        if (unread := np.flatnonzero(np.isnan(load) & ~np.isnan(values))).size:
            notes.append(messages.CELL_UNREAD(count=len(unread), place=table.place(unread[0]), other=other))
            load = _carried_on(load, values)
    numbers[LOAD.key] = load
    for other, values in read.items():
        notes += _against(load, values, used=used, other=other)


def _in_proportion(load_kn: Array, pressure: Array) -> dict[str, Array]:
    """With no ram's area, a pressure can't give the load. It still shows where the jack lost some."""
    loaded = (np.abs(load_kn) > WANDER * np.nanmax(np.abs(load_kn))) & (pressure > 0)
    if len(np.unique(pressure[loaded])) < 2 or len(np.unique(load_kn[loaded])) < 2:
        return {}
    load, read = np.abs(load_kn[loaded]), pressure[loaded]
    if np.corrcoef(load, read)[0, 1] < FOLLOWS:
        return {}
    slope, offset = np.polyfit(read, load, 1).tolist()
    return {f"{_JACK}, in proportion,": offset + slope * pressure}


def _carried_on(load_kn: Array, other_kn: Array) -> Array:
    """Where the load cell was not read, the other measure in the ratio that the two last had under load."""
    loaded = np.abs(other_kn) > WANDER * np.nanmax(np.abs(other_kn))
    ratio = pd.Series(load_kn / np.where(loaded, other_kn, np.nan)).ffill().fillna(1).to_numpy()
    return np.where(np.isnan(load_kn), ratio * other_kn, load_kn)


def _from_shares(table: InputTable, test: LoadTest) -> Array:
    if (shares := table.numbers.get(SHARE.key)) is None:
        lacks_area = PRESSURE.key in table.numbers and not (test.ram_area_m2 or test.jack_calibration)
        raise (messages.NO_RAM_AREA if lacks_area else messages.NO_READING)(table.path)
    if test.working_kn is None:
        raise messages.SHARES_ONLY(table.path)
    if not np.nanmax(shares, initial=0) > 10:
        raise messages.SHARES_SMALL(table.path)
    return shares * test.working_kn / 100


def _from_pressure(table: InputTable, test: LoadTest, renames: Mapping[str, str]) -> Array | None:
    if (pressure := table.numbers.get(PRESSURE.key)) is None:
        return None
    if test.jack_calibration is None:
        return 1e3 * pressure * test.ram_area_m2 if test.ram_area_m2 else None
    known, load = read_calibration(test.jack_calibration, renames)
    if (beyond := pressure > 1.1 * known[-1]).any():
        raise messages.PAST_CALIBRATION(table.path, table.place(int(beyond.argmax())))
    return np.interp(pressure, known, load) + np.maximum(pressure - known[-1], 0) * load[-1] / known[-1]


def read_calibration(path: Path, renames: Mapping[str, str]) -> tuple[Array, Array]:
    """Pressures in MPa from zero, and the load in kN at each. Runs that repeat a pressure are averaged."""
    table = read_table(path, _CALIBRATION, renames=renames)
    numbers = table.numbers
    if (half := np.isnan(numbers["pressure"]) != np.isnan(numbers["load"])).any():
        raise messages.CALIBRATION_HALF_ROW(*table.at(int(half.argmax())))
    rows = numbers["pressure"] > 0
    pressure, which = np.unique(numbers["pressure"][rows], return_inverse=True)
    load = np.append(0, np.bincount(which, numbers["load"][rows]) / np.bincount(which))
    if len(pressure) < 2 or (np.diff(load) < 0).any() or load[-1] <= 0:
        raise messages.CALIBRATION_ODD(path)
    return np.append(0, pressure), load


def _against(used_kn: Array, other_kn: Array, **names: str) -> list[Message]:
    """A load that is higher than the other measure would flatter the pile. A blank load is the one above it.

    A jack's friction makes it read high as the load goes on, and low as it comes off. So only the loading can put the
    load in doubt. Two instruments are not read at one instant, so where loads were held, a difference must last for
    two readings, unless it is at the peak.
    """
    filled = pd.Series(used_kn).ffill().to_numpy()
    used, other = (np.abs(each[~np.isnan(filled + other_kn)]) for each in (filled, other_kn))
    if len(used) == 0:
        return []
    wander, gap = WANDER * used.max(), used - other
    apart = np.abs(gap) > LOADS_DIFFER * used.max()
    stood = np.append(np.abs(np.diff(used)) <= wander, False)
    lasting = apart & np.append(apart[1:], False) & stood
    counted = lasting if stood.mean() > 0.5 else apart
    counted[used.argmax()] |= apart[used.argmax()]
    flattering = counted & (gap > 0) & (used >= np.maximum.accumulate(used) - wander)
    for wording, rows in ((messages.LOAD_READS_HIGH, flattering), (messages.LOADS_DIFFER, counted)):
        if rows.any():
            row = np.argmax(np.abs(gap) * rows)
            return [wording(used_kn=used[row], other_kn=other[row], **names)]
    return []
