"""Columns of numbers: the decimal mark settled from the table itself, and units in the heading or in the cells."""

import re
from collections.abc import Iterable
from dataclasses import replace
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from castwell.core import messages
from castwell.core.errors import InputError
from castwell.core.tables.cells import Cell, CellError, Cells, duration_h, is_missing
from castwell.core.tables.columns import Match
from castwell.core.units import convert, is_unit, read_number, split_number


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks that these cells prove. "1,5" and "1,234.5" prove one; "1,234" doesn't."""
    marks = set()
    for cell in cells:
        if isinstance(cell, str):
            digits = split_number(cell)[0]
            possible = [mark for mark in ".," if read_number(digits, mark) is not None]
            if len(possible) == 1:
                marks.add(possible[0])
    return marks


def with_cells_unit(cells: Cells, match: Match) -> Match:
    """The column, held in the unit that most of its cells state, and labelled with it."""
    units = [split_number(cell)[1] if isinstance(cell, str) else "" for cell in cells.distinct if not is_missing(cell)]
    if not (unit := mode(units or [""])):
        return match
    return match._replace(column=replace(match.column, unit=unit, default_unit=unit), label=f"{match.label} ({unit})")


def read_numbers(cells: Cells, match: Match, table_marks: set[str]) -> NDArray[np.float64]:
    """A column in its metric unit, NaN where missing. ``table_marks`` decide "1,234" if the column itself doesn't."""
    marks = decimal_marks(cells.distinct) or table_marks
    values = np.full(len(cells.distinct), np.nan)
    codes_by_unit: dict[str, list[int]] = {}
    for code, cell in enumerate(cells.distinct):
        if is_missing(cell):
            continue
        if isinstance(cell, float):
            values[code], unit = cell, ""
        elif ":" in cell and is_unit(match.column.unit or "", "h"):
            values[code], unit = _stopwatch(cells, code, match)
        else:
            values[code], unit = _read(cells, code, marks)
        codes_by_unit.setdefault(unit, []).append(code)
    for unit, codes in codes_by_unit.items():
        try:
            values[codes] = to_metric(values[codes], match, unit)
        except InputError as error:
            if not unit:
                raise
            raise CellError(cells, codes[0], messages.CELL_UNIT, why=error.cause, fix=error.advice) from None
    return values[cells.codes]


def to_metric(values: NDArray[np.float64], match: Match, cell_unit: str = "") -> NDArray[np.float64]:
    """``values`` converted from the unit that their cells state, or else their heading, or else the caller."""
    column = match.column
    if column.unit is None:
        if cell_unit:
            raise messages.PLAIN_NUMBER()
        return values
    unit = cell_unit or match.detail or column.default_unit
    if unit is None:
        raise messages.NO_UNIT(heading=match.heading, unit=column.unit)
    return values if unit == column.unit else convert(values, unit, column.unit)


def _stopwatch(cells: Cells, code: int, match: Match) -> tuple[float, str]:
    """1:30 is hours and minutes where the heading says so, or where hours are wanted and the heading says nothing."""
    text, said = str(cells.distinct[code]), match.detail or match.column.unit or ""
    hours, in_minutes = duration_h(text), text.count(":") == 1 and not said.startswith("h")
    if hours is None or (in_minutes and not re.match("m[m:]|min", match.detail)):
        raise CellError(cells, code, messages.CELL_NO_DURATION)
    return hours, "min" if in_minutes else "h"


def _read(cells: Cells, code: int, marks: set[str]) -> tuple[float, str]:
    digits, unit = split_number(str(cells.distinct[code]).removeprefix("'"))
    possible = {mark: value for mark in ".," if (value := read_number(digits, mark)) is not None}
    if not possible:
        raise CellError(cells, code, messages.CELL_NO_NUMBER)
    values = set(possible.values())
    if len(values) == 1:
        return values.pop(), unit
    if len(marks) == 1:
        return possible[min(marks)], unit
    small, large = sorted(values, key=abs)
    raise CellError(cells, code, messages.CELL_TWO_NUMBERS, small=small, large=large)
