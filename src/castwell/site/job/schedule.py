"""The pile schedule, and the table of findings: a row of a spreadsheet as the keys of a pile file."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta, timezone
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.descriptions import validate
from castwell.core.display import say
from castwell.core.errors import InputError
from castwell.core.messages import NO_ROWS
from castwell.core.pile.structure import Structure
from castwell.core.reasons import Message
from castwell.core.tables import DateOrder
from castwell.core.tables.body import read_body
from castwell.core.tables.cells import Cell, CellError, Cells, as_text, is_missing
from castwell.core.tables.clock import join_date_and_time, read_times
from castwell.core.tables.columns import Match
from castwell.core.tables.header import IGNORED, Header, likely_headings
from castwell.core.tables.numbers import decimal_marks, read_numbers
from castwell.core.tables.sheets import Sheet, TextSheet, WorkSheet, open_sheets
from castwell.core.units import parse, split_number
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.columns import (
    REMARKS,
    RESULTS,
    SIZES,
    UNKNOWN_LIMIT,
    find_findings_tables,
    find_schedule_tables,
    gives_limits,
    gives_sizes,
    is_of_deliveries,
    key_of,
    refuse_repeats,
)
from castwell.site.job.content import READINGS
from castwell.site.job.keys import Keys, faults_in, flattened, is_limit, nested, overlay
from castwell.site.job.matching import Names
from castwell.site.job.results import hints_at_defect, shown_by

LIMIT_ROWS = 20_000
_NO_PILE = re.compile(r"(?:sub|grand)? ?totals?\b.*|(?:no\.?|number) of .*|sum|average|notes?|# .*|.*:", re.IGNORECASE)
_GROUP = re.compile(r"(?:pier|abutment|bent|block|zone|area|wall|grid|phase|stage) ", re.IGNORECASE)
_TICKS, _CROSSES = {"yes", "y", "true", "x"}, {"no", "n", "false", "not required"}
_TO_COME = {"tbc", "tba", "tbd", "pending", "unknown"}
_UNKNOWN = (UNKNOWN_LIMIT, RESULTS, REMARKS)
_DEFAULT_ROWS = ("default", "defaults", "all", "all piles", "*")
_BUILT_SLACK = 0.05  # a size as built within this share of the design's is the usual tolerance
_LEVELS_SLACK_M, _LEVELS_SLACK = 1.0, 0.15  # a length may count from the platform, and not from the cut-off


class Row(NamedTuple):
    """A cell that can't be read has its error in ``keys``, so that a pile's own file can override it."""

    name: str
    place: str
    keys: Keys
    remarks: tuple[Message, ...] = ()

    @property
    def error(self) -> InputError | None:
        return next(faults_in(self.keys), None)


class Schedule(NamedTuple):
    """``defaults`` come from a row named "default". ``columns`` gives the key that each heading was read as."""

    path: Path
    rows: list[Row]
    defaults: Keys
    columns: dict[str, str]
    notes: list[Message]


def is_schedule(path: Path, renames: Mapping[str, str], *, or_limits: bool = False) -> bool:
    """Whether a file is a table of piles and their sizes; or with ``or_limits``, of piles and either."""
    with suppress(InputError):
        first, *_ = headers = find_schedule_tables(path, renames)
        if first.is_spaced and not first.heads_numbers(match.position for match in first.matches):
            return False
        return gives_sizes(first) or (or_limits and any(map(gives_limits, headers)))
    return False


def lists_piles(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a file is a table with a column of piles, whatever it says of them."""
    with suppress(InputError):
        return not find_schedule_tables(path, renames)[0].is_spaced
    return False


def has_findings_sheet(schedule: Path, renames: Mapping[str, str]) -> bool:
    return schedule.suffix.lower() not in (".csv", ".tsv", ".txt") and holds_findings(schedule, renames)


def read_schedule(path: Path, renames: Mapping[str, str] | None = None, order: DateOrder | None = None) -> Schedule:
    schedule = _read(path, headers := find_schedule_tables(path, renames or {}), order)
    used = [*headers, *find_findings_tables(path, renames or {})] if isinstance(headers[0].sheet, WorkSheet) else []
    names = {header.sheet.name for header in used}
    others = [sheet for sheet in (open_sheets(path, as_seen=True) if used else ()) if sheet.name not in names]
    return _with_other_sheets(schedule, [sheet for sheet in others if any(sheet.rows())])


def _with_other_sheets(schedule: Schedule, sheets: Sequence[Sheet]) -> Schedule:
    """They are listed. One that is named for a pile, and has a test's headings, is a doubt for that pile."""
    if not sheets:
        return schedule
    file, names, doubts = schedule.path.name, Names(row.name for row in schedule.rows), dict[str, Message]()
    for sheet in (sheet for sheet in sheets if READINGS.search(" ".join(likely_headings([sheet])).casefold())):
        doubts |= dict.fromkeys(names.named_in(PurePath(sheet.name)), messages.SHEET_OF_PILE(sheet=sheet.name))
    rows = [
        row._replace(remarks=(*row.remarks, doubts[row.name])) if row.name in doubts else row for row in schedule.rows
    ]
    note = messages.SHEETS_UNUSED(file=file, sheets=[f'"{sheet.name}"' for sheet in sheets])
    return schedule._replace(rows=rows, notes=[*schedule.notes, note])


def read_second_table(path: Path, renames: Mapping[str, str]) -> Schedule:
    """Of a table of piles that is not the schedule, only the columns that could speak against a pile."""
    headers = find_schedule_tables(path, renames)
    return _read(path, [_only(partial(_may_tell, header), header) for header in headers], None)


def _may_tell(header: Header, match: Match) -> bool:
    key = match.column.key
    if key == "concrete.volume" and is_of_deliveries(header):
        return False
    if key in ("head_elevation", "toe_elevation", "concrete.volume"):
        return bool(match.detail)  # a rig's record often gives these with no unit
    if match.column is UNKNOWN_LIMIT or is_limit(key_of(match)):
        return gives_sizes(header) or gives_limits(header)
    return key in ("pile", "thickness", *SIZES) or match.column in _UNKNOWN


def _only(wanted: Callable[[Match], bool], header: Header) -> Header:
    return header._replace(matches=[*filter(wanted, header.matches)])


def _is_of_a_test(match: Match) -> bool:
    """On a sheet of limits, a column such as "date" is not the pour's."""
    return match.column.key == "pile" or match.column in _UNKNOWN or key_of(match).partition(".")[0] in METHODS


def _read(path: Path, headers: Sequence[Header], order: DateOrder | None) -> Schedule:
    rows, defaults, columns = list[Row](), Row("", "", {}), dict[str, str]()
    unused, aside, notes = list[str](), list[str](), list[Message]()
    for number, header in enumerate(headers):
        adds_limits, listed = number > 0 and not gives_sizes(header), Names(row.name for row in rows)
        header = _only(_is_of_a_test, header) if adds_limits else header
        for row in _rows(header, order, notes):
            row = _as_pile(row, path)
            if not row.name:
                notes.append(messages.ROW_NO_NAME(file=path.name, place=row.place))
            elif row.name.casefold() in _DEFAULT_ROWS:
                if row.error:
                    raise row.error
                defaults = Row("", "", overlay(defaults.keys, row.keys), defaults.remarks + row.remarks)
            elif adds_limits and len(found := listed.spelt(row.name)) == 1:
                rows = [_with_more(each, row, path) if each.name == found[0] else each for each in rows]
            else:
                rows.append(row)
        columns |= {match.heading: key_of(match) for match in header.matches if match.column not in _UNKNOWN}
        unused += [heading for heading in header.headings if heading and heading not in (*columns, IGNORED)]
        aside += header.ignored
    for wording, headings in ((messages.COLUMNS_UNUSED, unused), (messages.COLUMNS_SET_ASIDE, aside)):
        if headings:
            notes.append(wording(file=path.name, columns=[f'"{heading}"' for heading in dict.fromkeys(headings)]))
    rows = [row._replace(remarks=defaults.remarks + row.remarks) for row in rows]
    return Schedule(path, rows, defaults.keys, columns, list(dict.fromkeys(notes)))


def _with_more(row: Row, more: Row, path: Path) -> Row:
    """A pile's row with what another sheet adds. A key that the two give differently is refused."""
    keys, known = overlay(row.keys, more.keys), flattened(row.keys)
    for key, value in flattened(more.keys).items():
        if known.get(key, value) != value:
            keys = overlay(keys, nested(key, messages.ROW_TWICE(path, more.place, name=row.name, other=row.place)))
    return row._replace(keys=keys, remarks=row.remarks + more.remarks)


def holds_findings(path: Path, renames: Mapping[str, str]) -> bool:
    """A table with a finding's columns does, even if its rows can't be read."""
    try:
        headers = find_findings_tables(path, renames)
    except InputError:
        return False
    try:
        return any(_findings(header) for header in headers)
    except InputError as error:
        return error.code != NO_ROWS.code and any(len(each.keys) > 1 and not each.is_spaced for each in headers)


def read_findings(path: Path, renames: Mapping[str, str]) -> list[Row]:
    """A row for each finding in a file, with the keys of a ``[[finding]]``. A blank pile is the one above it."""
    return [row for header in find_findings_tables(path, renames) for row in _findings(header)]


def _findings(header: Header) -> list[Row]:
    """Other tables have some of these columns, as a boring log or a list of cubes does. Then the cells must speak."""
    if "top" not in (keys := header.keys) and "source" not in keys:
        return []
    rows, path = list(_rows(header, None, [])), header.sheet.path
    said = [str(row.keys.get("shows", "")) for row in rows]
    shown = {shown_by(text) or ("defect" if hints_at_defect(text, as_result=True) else None) for text in said} - {None}
    if not ("defect" in shown or ("top" in keys and (shown or keys >= {"pile", "source"}))):
        return []
    found, name = [], ""
    for row, text in zip(rows, said, strict=True):
        name, shows = row.name or name, shown_by(text) or text or messages.FINDING_NO_SHOWS(path, row.place)
        found.append(row._replace(name=name, keys={"source": path.stem} | row.keys | {"shows": shows}))
    return found


def _rows(header: Header, order: DateOrder | None, notes: list[Message]) -> Iterator[Row]:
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
                elif key in (RESULTS.key, REMARKS.key):
                    remarks.append(messages.DEFECT_IN_SCHEDULE(heading=heading, text=value[:80]))
                elif isinstance(value, ValueError):
                    keys = overlay(keys, nested(key, messages.BAD_CELL(path, place, heading=heading, cause=value)))
                else:
                    keys = overlay(keys, nested(key, value))
            yield Row(name, place, keys, tuple(remarks))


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
    if match.column in (RESULTS, REMARKS):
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


def _as_pile(row: Row, path: Path) -> Row:
    """With the columns that a pile file has no key for turned into those that it has."""
    keys, concrete = dict(row.keys), row.keys.get("concrete", {})
    built = {size: keys.pop(f"as_built_{size}", None) for size in ("diameter", "length")}
    remarks = [remark for size in built for remark in _smaller_as_built(size, built[size], keys.get(size))]
    keys = overlay(keys, built)
    x, y, toe = (keys.pop(key, None) for key in ("x", "y", "toe_elevation"))
    if position := _first_fault(x, y) or (x and y and [x, y]):
        keys["position"] = position
    if isinstance(toe, InputError):
        keys["length"] = toe
    elif toe and "head_elevation" in keys:
        keys |= _length_by_levels(keys.get("length"), keys["head_elevation"], toe, path, f"{row.place} ({row.name})")
    if str(concrete.get("name")).lower().endswith(".toml"):
        concrete["mix"] = concrete.pop("name")
    cast = keys.get("cast")
    if isinstance(cast, datetime) and cast.time() == time(0):  # a spreadsheet can't tell midnight from a bare date
        keys["cast_date"] = keys.pop("cast").date()
    return row._replace(keys=keys, remarks=(*row.remarks, *remarks))


def _smaller_as_built(size: str, built: Any, design: Any) -> Iterator[Message]:
    if (
        isinstance(built, str)
        and isinstance(design, str)
        and parse(built, "m") < (1 - _BUILT_SLACK) * parse(design, "m")
    ):
        kind = "length" if size == "length" else "small"
        yield messages.BUILT_SMALLER(
            size=size, built=say(parse(built, "m"), kind), design=say(parse(design, "m"), kind)
        )


def _first_fault(*values: Any) -> InputError | None:
    return next((value for value in values if isinstance(value, InputError)), None)


def _length_by_levels(given: Any, head: Any, toe: str, path: Path, place: str) -> Keys:
    """If the three disagree, either the length or the head's level may be the wrong one."""
    if fault := _first_fault(given, head):
        return {"length": given or fault}
    between = parse(head, "m") - parse(toe, "m")
    length = parse(given := given or f"{between:.10g} m", "m")
    if abs(length - between) <= max(_LEVELS_SLACK_M, _LEVELS_SLACK * length):
        return {"length": given}
    return dict.fromkeys(
        ("length", "head_elevation"), messages.LEVELS_DISAGREE(path, place, length_m=length, apart_m=between)
    )
