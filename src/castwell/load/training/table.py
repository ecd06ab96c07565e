"""A firm's own table of tests with measured bases: a row for each load step."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from castwell.core.files import write_atomically
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.core.tables import Column, InputTable, read_table
from castwell.load.model.case import Case, PileInGround, Steps
from castwell.load.training import messages
from castwell.load.training.prior import GaugedTest

FEWEST_PILES, MOST_ROWS = 5, 20_000
_COLUMNS = (
    Column("pile", "text", ("(?:pile|test) (?:id|no|name|number)", "test")),
    Column("load", "number", ("applied load", "p"), "kN"),
    Column("displacement", "number", ("settlement", "movement", "dp"), "mm"),
    Column("axial_stiffness", "number", ("stiffness", "ea", "ae"), "MN"),
    Column("n", "number", ("(?:toe |spt )n", "spt")),
    Column("distance_to_toe", "number", ("lp",), "m"),
    Column("base_resistance", "number", ("base", "qb", "unit base resistance"), "kPa"),
    *(Column(key, "number", (), "m", required=False) for key in ("length", "diameter", "width", "thickness")),
)
_BOUNDS = {
    "load": (0, 1e6),
    "displacement": (-3000, 3000),
    "axial_stiffness": (10, 2e6),
    "n": (0, 300),
    "distance_to_toe": (0.1, 200),
    "base_resistance": (-500, 1e5),
    "length": (1, 200),
    **dict.fromkeys(("diameter", "width", "thickness"), (0.1, 15)),
}


def read_tests(path: Path) -> tuple[list[GaugedTest], list[Message]]:
    """The tests, and notes on what was assumed. What describes a pile need stand only in its first row."""
    table = read_table(path, _COLUMNS)
    if len(table.lines) > MOST_ROWS:
        raise messages.TOO_MANY_ROWS(table.path, table.place(MOST_ROWS), most=MOST_ROWS)
    for column in _COLUMNS[1:]:
        values, (low, high) = table.numbers.get(column.key, np.array([])), _BOUNDS[column.key]
        if (wrong := np.flatnonzero((values < low) | (values > high))).size:
            unit = column.unit or "blows"
            raise messages.OUT_OF_BOUNDS(path, table.place(wrong[0]), column=column.key, low=low, high=high, unit=unit)
    names, notes = pd.Series(table.text["pile"], dtype=object).ffill(), list(table.notes)
    if pd.isna(names[0]):
        raise messages.NO_PILE(path, table.place(0))
    tests = [_test(table, np.asarray(rows), notes) for rows in names.groupby(names, sort=False).groups.values()]
    if len(tests) < FEWEST_PILES:
        raise messages.TOO_FEW(path, count=len(tests), fewest=FEWEST_PILES)
    if np.ptp(np.concatenate([test.base_kpa for test in tests])) == 0:
        raise messages.ALL_ALIKE(path)
    return tests, list(dict.fromkeys(notes))


def write_tests(path: Path, tests: Sequence[GaugedTest]) -> None:
    def rows(number: int, test: GaugedTest) -> pd.DataFrame:
        setting, pile = test.case.setting, test.case.setting.pile
        columns = {
            "pile": f"S{number:02d}",
            "load_kN": test.case.down.load_kn,
            "displacement_mm": test.case.down.movement_mm,
            "axial_stiffness_MN": setting.stiffness_mn,
            "N": setting.toe_blows,
            "distance_to_toe_m": setting.to_toe_m,
            "base_resistance_kPa": test.base_kpa,
            "length_m": pile.length_m,
            "diameter_m": np.nan if pile.width_m else pile.diameter_m,
            "width_m": pile.width_m or np.nan,
            "thickness_m": pile.thickness_m or np.nan,
        }
        return pd.DataFrame(columns)

    table = pd.concat([rows(*each) for each in enumerate(tests, 1)])
    write_atomically(path, table.to_csv(index=False, float_format="%.2f", lineterminator="\n"))


def _test(table: InputTable, rows: np.ndarray, notes: list[Message]) -> GaugedTest:
    def one(key: str) -> float | None:
        values = table.numbers.get(key, np.full(len(table.lines), np.nan))[rows]
        given = np.flatnonzero(~np.isnan(values))
        if (other := given[np.abs(values[given] - values[given[:1]]) > 0.2 * values[given[:1]]]).size:
            raise messages.DIFFERS(table.path, table.place(rows[other[0]]), column=key)
        return float(values[given].mean()) if len(given) else None

    where = table.path, table.place(rows[0])
    stiffness, blows, to_toe = (one(key) for key in ("axial_stiffness", "n", "distance_to_toe"))
    if stiffness is None or blows is None or to_toe is None:
        raise messages.UNDESCRIBED(*where)
    length, diameter, width, thickness = (one(key) for key in ("length", "diameter", "width", "thickness"))
    if length is None:
        notes.append(messages.NO_LENGTH())
    if (length := length or to_toe) < to_toe - 0.05:
        raise messages.BELOW_TOE(*where)
    if not (width and thickness):
        width = thickness = None
    area = width * thickness if width and thickness else diameter and np.pi / 4 * diameter**2
    if not area:
        notes.append(messages.NO_DIAMETER())
    size = np.sqrt(4 / np.pi * (area or stiffness / 30e3))
    pile = Pile.trusted(diameter_m=size, design_length_m=length, width_m=width, thickness_m=thickness)

    load, moved, base = (table.numbers[key][rows] for key in ("load", "displacement", "base_resistance"))
    if np.isnan([load, moved, base]).any():
        notes.append(messages.GAPS())
    load = np.where(np.isnan(moved + base) | np.isnan(load) | (np.abs(moved) < 0.005), 0, load)
    first = load > np.maximum.accumulate(np.append(0, load[:-1]))
    if (load[~first] > 0).any():
        notes.append(messages.RELOADED())
    if not first.any():
        raise messages.NO_STEPS(*where)
    setting = PileInGround(pile, stiffness, cell_m=length - to_toe if length - to_toe > 1 else 0.0, toe_blows=blows)
    return GaugedTest(Case(setting, Steps(load[first], np.abs(moved[first]))), np.maximum(base[first], 0))
