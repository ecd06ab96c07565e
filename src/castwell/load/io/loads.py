"""The load of each reading: from a load cell, a stated load, a jack's pressure, or a share of the working load."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from castwell.core.display import say
from castwell.core.reasons import Message
from castwell.core.tables import Column, InputTable, read_table
from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.io.columns import LOAD, LOAD_CELL, LOWER_LOAD, PRESSURE, PULL, SHARE, UPPER_LOAD
from castwell.load.recording import Array

LOADS_DIFFER = 0.05
"""Two measures of the load that differ by more than this share of the largest are reported."""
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
        "load cell": numbers.get(LOAD_CELL.key),
        "column of loads": numbers.get(LOAD.key, numbers.get(PULL.key)),
        "jack's pressure": _from_pressure(table, test, renames),
    }
    read = {name: each for name, each in measures.items() if each is not None and not np.isnan(each).all()}
    if not read:
        numbers[LOAD.key] = _from_shares(table, test)
        return
    (used, numbers[LOAD.key]), *others = read.items()
    if used == "jack's pressure":
        area = f"on a ram of {say(test.ram_area_m2 or 0, 'area', 4)}"
        notes.append(messages.FROM_PRESSURE(how="by its calibration" if test.jack_calibration else area))
    for other, values in others:
        notes += _against(numbers[LOAD.key], values, used=used, other=other)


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
    numbers = read_table(path, _CALIBRATION, renames=renames).numbers
    rows = (numbers["pressure"] > 0) & ~np.isnan(numbers["load"])
    pressure, which = np.unique(numbers["pressure"][rows], return_inverse=True)
    load = np.append(0, np.bincount(which, numbers["load"][rows]) / np.bincount(which))
    if len(pressure) < 2 or (np.diff(load) < 0).any() or load[-1] <= 0:
        raise messages.CALIBRATION_ODD(path)
    return np.append(0, pressure), load


def _against(used_kn: Array, other_kn: Array, **names: str) -> list[Message]:
    """A jack's friction makes it read high. A load that is higher than the other measure would flatter the pile.

    The worst tenth of the rows is passed over, since two instruments are not read at one instant.
    """
    used, other = (np.abs(each[~np.isnan(used_kn + other_kn)]) for each in (used_kn, other_kn))
    if len(used) == 0:
        return []
    worst = np.argsort(np.abs(used - other))[-1 - len(used) // 10]
    row = max(worst, used.argmax(), key=lambda each: abs(used[each] - other[each]))
    if abs(used[row] - other[row]) <= LOADS_DIFFER * used.max():
        return []
    wording = messages.LOAD_READS_HIGH if used[row] > other[row] else messages.LOADS_DIFFER
    return [wording(used_kn=used[row], other_kn=other[row], **names)]
