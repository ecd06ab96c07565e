"""The pile schedule, and any other table of piles."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, time
from functools import partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from castwell.core.display import say
from castwell.core.errors import InputError
from castwell.core.reasons import Message
from castwell.core.tables import DateOrder
from castwell.core.tables.columns import Match
from castwell.core.tables.header import IGNORED, Header, likely_headings
from castwell.core.tables.sheets import Sheet, WorkSheet, open_sheets
from castwell.core.units import parse
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.content import READINGS
from castwell.site.job.keys import Keys, flattened, is_limit, nested, overlay
from castwell.site.job.matching import Names
from castwell.site.job.tables.columns import (
    NAME,
    SIZES,
    TELLING,
    UNKNOWN_LIMIT,
    find_tables_of_piles,
    gives_limits,
    gives_sizes,
    is_of_deliveries,
    key_of,
)
from castwell.site.job.tables.findings import sheets_of_findings
from castwell.site.job.tables.rows import Row, rows_under
from castwell.site.job.tables.statements import Statement, around, on_sheet

_UNKNOWN = (UNKNOWN_LIMIT, *TELLING)
_DEFAULT_ROWS = ("default", "defaults", "all", "all piles", "*")
_BUILT_SLACK = 0.05  # a size as built within this share of the design's is the usual tolerance
_LEVELS_SLACK_M, _LEVELS_SLACK = 1.0, 0.15  # a length may count from the platform, and not from the cut-off


class Schedule(NamedTuple):
    """``defaults`` come from a row named "default". ``columns`` gives the key that each heading was read as.

    A workbook ``has_findings`` if they are on one of its sheets. ``statements`` have no column of their own.
    """

    path: Path
    rows: list[Row]
    defaults: Keys
    columns: dict[str, str]
    notes: list[Message]
    statements: list[Statement]
    has_findings: bool = False


def is_schedule(path: Path, renames: Mapping[str, str], *, or_limits: bool = False) -> bool:
    """Whether a file is a table of piles and their sizes; or with ``or_limits``, of piles and either."""
    with suppress(InputError):
        first, *_ = headers = find_tables_of_piles(path, renames)
        if first.is_spaced and not first.heads_numbers(match.position for match in first.matches):
            return False
        return gives_sizes(first) or (or_limits and any(map(gives_limits, headers)))
    return False


def lists_piles(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a file is a table with a column of piles, whatever it says of them."""
    with suppress(InputError):
        return not find_tables_of_piles(path, renames)[0].is_spaced
    return False


def read_schedule(path: Path, renames: Mapping[str, str] | None = None, order: DateOrder | None = None) -> Schedule:
    """In a workbook, each sheet that gives sizes has rows of its own, and one that gives only limits adds to them."""
    first, *more = find_tables_of_piles(path, renames := renames or {})
    if not isinstance(first.sheet, WorkSheet):
        return _read(path, [first], order, renames)
    headers = [first, *(each for each in more if gives_sizes(each) or gives_limits(each))]
    schedule, of_findings = _read(path, headers, order, renames), sheets_of_findings(path, renames)
    used = {*of_findings, *(header.sheet.name for header in headers)}
    others = [sheet for sheet in open_sheets(path, as_seen=True) if sheet.name not in used and any(sheet.rows())]
    doubts = _doubts_from(others, [each for each in more if each.sheet.name not in used], schedule.rows)
    rows = [row._replace(remarks=(*row.remarks, *doubts.get(row.name, ()))) for row in schedule.rows]
    notes = [messages.SHEETS_UNUSED(file=path.name, sheets=[f'"{each.name}"' for each in others])] if others else []
    of_piles = {each.sheet.name for each in more}  # their rows' defects are among the doubts
    stated = [s for each in others for s in on_sheet(each, renames) if s.quantities or each.name not in of_piles]
    return schedule._replace(
        rows=rows,
        notes=[*schedule.notes, *notes],
        statements=[*schedule.statements, *stated],
        has_findings=bool(of_findings),
    )


def _doubts_from(sheets: Sequence[Sheet], tables: Sequence[Header], rows: Sequence[Row]) -> dict[str, list[Message]]:
    """By pile, from the sheets that are not used: one that may hold its readings, or a cell that tells of a defect."""
    names, doubts = Names(row.name for row in rows), dict[str, list[Message]]()
    for sheet in (sheet for sheet in sheets if READINGS.search(" ".join(likely_headings([sheet])).casefold())):
        for name in names.named_in(PurePath(sheet.name)):
            doubts.setdefault(name, []).append(messages.SHEET_OF_PILE(sheet=sheet.name))
    for header in tables:
        with suppress(InputError):  # the sheet is listed as unused
            for row in rows_under(_only(lambda match: match.column in (NAME, *TELLING), header), None, []):
                for name in names.spelt(row.name):
                    doubts.setdefault(name, []).extend(row.remarks)
    return doubts


def read_second_table(path: Path, renames: Mapping[str, str]) -> Schedule:
    """Of a table of piles that is not the schedule, only the columns that could speak against a pile."""
    headers = find_tables_of_piles(path, renames)
    return _read(path, [_only(partial(_may_tell, header), header) for header in headers], None, renames)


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


def _read(path: Path, headers: Sequence[Header], order: DateOrder | None, renames: Mapping[str, str]) -> Schedule:
    rows, defaults, columns = list[Row](), Row("", "", {}), dict[str, str]()
    unused, aside, notes, statements = list[str](), list[str](), list[Message](), list[Statement]()
    for number, header in enumerate(headers):
        places = {row.name: place for place, row in enumerate(rows)}
        adds_limits, listed = number > 0 and not gives_sizes(header), Names(places)
        header = _only(_is_of_a_test, header) if adds_limits else header
        own = [_as_pile(row, path) for row in rows_under(header, order, notes)]
        statements += around(header, {row.line: row.name for row in own if row.name}, renames)
        for row in own:
            if not row.name:
                notes.append(messages.ROW_NO_NAME(file=path.name, place=row.place))
            elif row.name.casefold() in _DEFAULT_ROWS:
                if row.error:
                    raise row.error
                defaults = Row("", "", overlay(defaults.keys, row.keys), defaults.remarks + row.remarks)
            elif adds_limits and len(found := listed.spelt(row.name)) == 1:
                rows[places[found[0]]] = _with_more(rows[places[found[0]]], row, path)
            else:
                rows.append(row)
        columns |= {match.heading: key_of(match) for match in header.matches if match.column not in _UNKNOWN}
        unused += [heading for heading in header.headings if heading and heading not in (*columns, IGNORED)]
        aside += header.ignored
    for wording, headings in ((messages.COLUMNS_UNUSED, unused), (messages.COLUMNS_SET_ASIDE, aside)):
        if headings:
            notes.append(wording(file=path.name, columns=[f'"{heading}"' for heading in dict.fromkeys(headings)]))
    rows = [row._replace(remarks=defaults.remarks + row.remarks) for row in rows]
    return Schedule(path, rows, defaults.keys, columns, list(dict.fromkeys(notes)), statements)


def _with_more(row: Row, more: Row, path: Path) -> Row:
    """A pile's row with what another sheet adds. A key that the two give differently is refused."""
    keys, known = overlay(row.keys, more.keys), flattened(row.keys)
    for key, value in flattened(more.keys).items():
        if known.get(key, value) != value:
            keys = overlay(keys, nested(key, messages.ROW_TWICE(path, more.place, name=row.name, other=row.place)))
    return row._replace(keys=keys, remarks=row.remarks + more.remarks)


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
