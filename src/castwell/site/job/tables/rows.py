"""The rows of a spreadsheet as the keys of a pile file."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.descriptions import validate
from castwell.core.errors import InputError
from castwell.core.pile.structure import Structure
from castwell.core.reasons import Message
from castwell.core.tables import DateOrder
from castwell.core.tables.body import read_body
from castwell.core.tables.cells import Cell, CellError, Cells, as_text, is_missing
from castwell.core.tables.clock import join_date_and_time, read_times
from castwell.core.tables.columns import Match
from castwell.core.tables.header import Header
from castwell.core.tables.numbers import decimal_marks, read_numbers
from castwell.core.tables.sheets import TextSheet
from castwell.core.units import parse, split_number
from castwell.site import messages
from castwell.site.job.keys import Keys, faults_in, nested, overlay
from castwell.site.job.tables.columns import (
    ASIDES,
    RESULTS,
    TELLING,
    UNKNOWN_LIMIT,
    key_of,
    refuse_repeats,
)
from castwell.site.job.tables.words import DEPTH, hints_at_defect

LIMIT_ROWS = 20_000
_NO_PILE = re.compile(
    r"(?:(?:sub|grand)? ?totals?|(?:no\.?|number) of|notes?|\w+ by)\b.*|sum|average|# .*|.*:|\d+[.)] [a-z]+ .*",
    re.IGNORECASE,
)
_GROUP = re.compile(r"(?:pier|abutment|bent|block|zone|area|wall|grid|phase|stage) ", re.IGNORECASE)
_TICKS, _CROSSES = {"yes", "y", "true", "x"}, {"no", "n", "false", "not required"}
_TO_COME = {"tbc", "tba", "tbd", "pending", "unknown"}


class Row(NamedTuple):
    """A cell that can't be read has its error in ``keys``, so that a pile's own file can override it."""

    name: str
    place: str
    keys: Keys
    remarks: tuple[Message, ...] = ()
    line: int = 0

    @property
    def error(self) -> InputError | None:
        return next(faults_in(self.keys), None)


def rows_under(header: Header, order: DateOrder | None, notes: list[Message]) -> Iterator[Row]:
    """What was assumed or left out is added to ``notes``."""
    refuse_repeats(header)
    body, path = read_body(header), header.sheet.path
    if len(body.lines) > LIMIT_ROWS:
        raise messages.SCHEDULE_TOO_LONG(*header.at(), rows=len(body.lines), limit=LIMIT_ROWS)
    cells = {match: column for match in header.matches if isinstance(column := body.columns[match.position], Cells)}
    every = [cell for match, column in cells.items() if match.column.unit for cell in column.distinct]
    commas = any("," in str(cell) for cell in every) or (
        isinstance(header.sheet, TextSheet) and header.sheet.separator == ";"
    )
    marks = decimal_marks(every) or (set() if commas else {"."})
    named = next((match for match in cells if match.column.key == "pile"), None)
    names = _names(cells.pop(named)) if named else [""] * len(body.lines)
    columns = [("cast", heading, values) for heading, values in _cast(cells, header, order, notes)]
    unit = next((match.detail for match in cells if match.column.key in ("length", "as_built_length")), "")
    unit = "ft" if re.match(r"f|in|['\"]", unit) else "m"  # of coordinates that state none
    for match, column in cells.items():
        own = decimal_marks(column.distinct) or marks
        stated = match._replace(detail=match.detail or unit) if match.column.key in ("x", "y") else match
        if key_of(match).startswith("structure."):
            values = [_structural(cell, match, own, header, notes) for cell in column.distinct]
        else:
            values = [_value(cell, stated, own, header) for cell in column.distinct]
        columns.append((key_of(match), match.heading, [values[code] for code in column.codes]))

    for row, (name, line) in enumerate(zip(names, body.lines, strict=True)):
        place = header.place(line)
        given = [(key, heading, values[row]) for key, heading, values in columns if values[row] is not None]
        wordy = len(name.split()) > 2 or (len(name) > 3 and not re.search(r"\d", name)) or _GROUP.match(name)
        if _NO_PILE.fullmatch(name) or (columns and not given and wordy):
            notes.append(messages.ROW_NO_PILE(file=path.name, place=place, text=name[:40]))
        elif name or given:
            keys, remarks = Keys(), []
            for key, heading, value in given:
                if key == UNKNOWN_LIMIT.key:
                    remarks.append(messages.LIMIT_UNKNOWN(heading=heading))
                elif any(key == column.key for column in TELLING):
                    remarks.append(messages.DEFECT_IN_SCHEDULE(heading=heading, text=value[:80]))
                elif isinstance(value, ValueError):
                    keys = overlay(keys, nested(key, messages.BAD_CELL(path, place, heading=heading, cause=value)))
                else:
                    keys = overlay(keys, nested(key, value))
            yield Row(name, place, keys, tuple(remarks), int(line))


def _names(cells: Cells) -> list[str]:
    """A workbook holds 1.10 as the number 1.1. Beside a 1.09, it gets its zero back. A failed formula is no name."""
    padded = [as_text(cell) for cell in cells.distinct if isinstance(cell, float) and ".0" in as_text(cell)]
    places = max((len(text.partition(".")[2]) for text in padded), default=0)
    names = [f"{cell:.{places}f}" if places and isinstance(cell, float) else as_text(cell) for cell in cells.distinct]
    names = ["" if name.startswith("#") and is_missing(name) else unicodedata.normalize("NFC", name) for name in names]
    return [names[code] for code in cells.codes]


def _value(cell: Cell, match: Match, marks: set[str], header: Header) -> Any:
    """A cell as a pile file would have it: None if it is empty, or the error if it can't be read."""
    text, key = as_text(cell), key_of(match)
    if match.column is ASIDES and not DEPTH.search(text):
        return None
    if match.column in TELLING:
        said = match.heading if text.casefold() in _TICKS else text
        return text if hints_at_defect(said, as_result=match.column is RESULTS) else None
    if is_missing(cell):  # a formula that has failed must not pass for a default
        return messages.FORMULA_ERROR(text=text) if re.fullmatch(r"#.*!", text) else None
    if key.endswith(".readings"):  # files; or a word such as "yes", which plans the test; or else a design load
        named = [name.strip() for name in text.split(";") if re.search(r"\.[a-zA-Z]|[*/\\]", name)]
        number = bool(split_number(text)[0]) and text != "1"
        return named or (None if number or text.casefold() in _CROSSES else [])
    if text.casefold() in _TO_COME and key not in ("diameter", "width", "thickness"):
        return None
    one = Cells(np.zeros(1, int), [cell])
    try:
        if match.column.unit:
            return f"{read_numbers(one, match, marks)[0]:.10g} {match.column.unit}"
        digits, rest = split_number(text)
        if (match.column.family or match.detail == "%") and digits and not rest:
            return f"{read_numbers(one, match, marks)[0]:.10g} {match.detail}".strip()
    except CellError as error:
        with suppress(InputError):  # such as 40' 6"
            return f"{parse(text, match.column.unit or ''):.10g} {match.column.unit}"
        return error
    except InputError as error:  # of the heading, so of every row
        raise messages.BAD_CELL(*header.at(), heading=match.heading, cause=error) from None
    return text


def _structural(cell: Cell, match: Match, marks: set[str], header: Header, notes: list[Message]) -> Any:
    """Bars and loads move no verdict, so a cell of theirs that can't be read is left out, with a note."""
    value = text = as_text(cell)  # such as "#8" or "C32/40"
    with suppress(InputError):
        value = text if isinstance(read := _value(cell, match, marks, header), ValueError) else read
    try:
        if value is not None:
            validate({key_of(match).partition(".")[2]: value}, Structure, header.sheet.path)
    except InputError as error:
        name = header.sheet.path.name
        notes.append(messages.CELL_LEFT_OUT(file=name, text=text[:40], heading=match.heading, why=error.said))
        return None
    return value


def _cast(
    cells: dict[Match, Cells], header: Header, order: DateOrder | None, notes: list[Message]
) -> Iterator[tuple[str, list[Any]]]:
    """Takes the pour's columns out of ``cells``, and gives each row's date and time."""
    taken = ("cast_date", "cast", "cast_time", "cast_start")
    found = {key: match for key in taken for match in cells if match.column.key == key}
    by_key = {key: _clock_cells(cells.pop(match)) for key, match in found.items()}
    start = by_key.pop("cast_start", None)
    if not by_key.keys() & {"cast_date", "cast"}:
        return
    heading, (joined, *ends) = next(iter(found.values())), by_key.values()
    overnight = np.zeros(len(joined.codes), bool)
    if ends:  # a row with no time keeps its date
        both = join_date_and_time(joined, ends[0])
        rows = [both.distinct[code] for code in both.codes]
        rows = [joined.distinct[code] if is_missing(row) else row for row, code in zip(rows, joined.codes, strict=True)]
        joined = Cells(np.arange(len(rows)), rows)
        overnight = overnight if start is None else _hours(ends[0]) < _hours(start)
    distinct, faults = list(joined.distinct), dict[int, CellError]()
    for code, cell in enumerate(distinct):  # each alone, for a misspelling; then together, for their order
        outcomes = [_fault(cell, each) for each in ("day_first", "month_first")]
        if outcomes[0] and outcomes[1]:
            faults[code], distinct[code] = outcomes[0], ""
    try:
        times, said = read_times(Cells(joined.codes, distinct), heading.detail, order, None, days_only=True)
    except CellError as error:
        refusal = messages.DATE_ORDER if error.key == "date_order" else messages.BAD_CELL
        raise refusal(*header.at(), heading=heading.heading, cause=error) from None
    notes += [messages.SCHEDULE_NOTE(file=header.sheet.path.name, note=each) for each in said]
    stamps = [_stamp(clock, offset) for clock, offset in zip(times.clock.tolist(), times.offset_s, strict=True)]
    ended = [
        stamps[code] and stamps[code] + timedelta(int(late)) for code, late in zip(joined.codes, overnight, strict=True)
    ]
    yield heading.heading, [faults.get(code, stamp) for code, stamp in zip(joined.codes, ended, strict=True)]


def _clock_cells(cells: Cells) -> Cells:
    """With 1430 as 14:30, and a time that is still to come as none."""

    def spelt(cell: Cell) -> Cell:
        if found := re.fullmatch(r"([01]?\d|2[0-3])([0-5]\d)", as_text(cell)):
            return f"{found[1]}:{found[2]}"
        return "" if as_text(cell).casefold() in _TO_COME else cell

    return Cells(cells.codes, [spelt(cell) for cell in cells.distinct])


def _hours(cells: Cells) -> NDArray[np.float64]:
    """Each row's time of day; NaN where it has none, or has a date of its own."""
    hours = np.full(len(cells.distinct), np.nan)
    for code, cell in enumerate(cells.distinct):
        with suppress(CellError):
            dated = join_date_and_time(Cells(np.zeros(1, int), ["2001-01-01"]), Cells(np.zeros(1, int), [cell]))
            hours[code] = (
                read_times(dated, "", None, None)[0].clock[0] - np.datetime64("2001-01-01")
            ) / np.timedelta64(1, "h")
    return np.where((hours >= 0) & (hours <= 24), hours, np.nan)[cells.codes]


def _fault(cell: Cell, order: Any) -> CellError | None:
    try:
        read_times(Cells(np.zeros(1, int), [cell]), "", order, None, days_only=True)
    except CellError as error:
        return error
    return None


def _stamp(clock: datetime | None, offset_s: float) -> datetime | None:
    return clock if clock is None or np.isnan(offset_s) else clock.replace(tzinfo=timezone(timedelta(seconds=offset_s)))
