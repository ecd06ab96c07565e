"""The columns of a schedule and of a table of findings, and finding their header in a sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from castwell.core.errors import InputError
from castwell.core.tables import Column
from castwell.core.tables.cells import as_text
from castwell.core.tables.columns import Match, match_header
from castwell.core.tables.header import Header, candidates, likely_headings, unplaced
from castwell.core.tables.sheets import WorkSheet, open_sheets
from castwell.core.tables.stacked import stacked_headings
from castwell.core.units import is_unit, split_number
from castwell.methods import METHODS

LIMIT_MB = 20
SIZES = ("diameter", "length", "as_built_diameter", "as_built_length", "width", "toe_elevation")
_POURED = r"(?:cast|casting|pour|poured|concreted|concreting|concrete)"
_REFERENCES = ("id", "name", "ref(?:erence)?", "mark", "no", "nr", "number", "#")
_PILE = r"(?:(?:pile|shaft) )?"
_DESIGN = r"(?:design|nominal|plan|planned|scheduled)"
_BUILT = r"(?:as built|as constructed|actual|constructed|installed)"
_LEVEL = r"(?:level|elevation|elev|el|rl)"
_NOT_THE_PILE = re.compile(
    r"\b(?:cage|casing|liner|sleeve|reinforc|rebar|steel|bars?\b|links?\b|socket|tube|cap\b)", re.I
)


def _column(key: str, unit: str | None = None, *synonyms: str) -> Column:
    """``key`` is a path in a pile file. Cells are kept as text, so that one bad cell stops only its own pile."""
    return Column(key, "text", (key.rpartition(".")[2].replace("_", " "), *synonyms), unit, required=False)


def _qualified(how: str, what: str) -> tuple[str, ...]:
    return f"{how} {_PILE}{what}", f"{_PILE}{what} {how}"


NAME = Column("pile", "text", (*(f"{word}{ref}" for word in ("(?:pile|shaft) ", "") for ref in _REFERENCES), "shaft"))
_DIAMETER = r"(?:dia(?:m|meter)?|[ø⌀∅])"
SCHEDULE = (
    NAME,
    Column("key", "text", (rf"((?:{'|'.join(METHODS)}|concrete)\.[a-z_.\s]*[a-z])",), required=False, family=True),
    _column("as_built_diameter", "m", *_qualified(_BUILT, _DIAMETER)),
    _column("as_built_length", "m", *_qualified(_BUILT, "length")),
    _column("diameter", "m", *_qualified(_DESIGN, _DIAMETER), _PILE + _DIAMETER, "d"),
    _column("length", "m", *_qualified(_DESIGN, "length"), f"{_PILE}length", "l"),
    _column("width", "m"),
    _column("thickness", "m"),
    _column("x", "m", "eastings?", "east", "e"),
    _column("y", "m", "northings?", "north", "n"),
    _column(
        "head_elevation",
        "m",
        f"{_PILE}(?:head|top|cut off) {_LEVEL}",
        f"top of (?:pile|shaft)(?: {_LEVEL})?",
        "cut off",
        "col",
    ),
    _column("toe_elevation", "m", *_qualified(_BUILT, f"(?:toe|tip) {_LEVEL}"), f"{_PILE}(?:toe|tip|base) {_LEVEL}"),
    _column(
        "cast", None, f"{_POURED} (?:date time|end|ended|finish|finished)", f"end of {_POURED}", "poured|concreted"
    ),
    _column("cast_day", None, f"{_POURED} (?:date|on)", f"date (?:of )?{_POURED}", "date"),
    _column(
        "cast_time",
        None,
        f"(?:{_POURED} )?(?:end|finish)(?: time)?",
        f"{_POURED} time",
        f"time (?:of )?{_POURED}",
        "time",
    ),
    _column("cast_start", None, f"(?:{_POURED} )?start(?:ed| time)?"),
    _column("concrete.cement", "kg/m3", "cement content", "binder"),
    _column("concrete.placing_temperature", "degC", "(?:placing|concrete|fresh) temp(?:erature)?"),
    _column("concrete.volume", "m3", *_qualified(f"(?:{_BUILT}|placed|poured)", "volume"), "concrete volume"),
    _column("mix", None, "mix (?:name|id|no|design|ref)", "concrete (?:mix|grade|class)", "grade"),
    _column("thermal.cover", "m", "wire cover", "cover to wires"),
    _column("thermal.cage_diameter", "m", "cage dia"),
    _column("thermal.wires", None, "(?:no|number) of wires"),
    _column("echo.wave_speed", "m/s"),
    _column("load.axial_stiffness", "kN", "ea"),
    _column("load.working_load", "kN", "(?:safe|specified) working load", "swl"),
    _column("load.limits.proof_load", "kN"),
    *(
        Column(f"{name}.readings", "text", (name, f"{name} (?:readings|files?|test)"), required=False)
        for name in METHODS
    ),
)
FINDINGS = (
    NAME,
    Column("source", "text", ("test", "method", "by")),
    Column("top", "text", ("from", "top depth", "depth from", "depth"), "m"),
    _column("bottom", "m", "to", "bottom depth", "depth to"),
    Column("shows", "text", ("result", "outcome")),
    _column("note", None, "finding", "description", "comment", "remarks?"),
)


def find_tables(path: Path, columns: Sequence[Column], renames: Mapping[str, str]) -> list[Header]:
    """The header of a text's table, or of each sheet that shows piles' sizes, or else of the best sheet."""
    if path.is_file() and path.stat().st_size > LIMIT_MB * 1e6:
        raise InputError(f"the limit for a table of piles is {LIMIT_MB} MB.", path)
    sheets, found = open_sheets(path, as_seen=True), []
    for sheet in sheets:
        plain = [_fitting(header, columns) for header in candidates(sheet, columns, renames)]
        stacked = (each for header in plain for each in _stacked(header, columns))
        if header := max((*stacked, *plain), key=_score, default=None):
            found.append(header)
    best = max(found, key=_score, default=None)
    named = [match.column for match in best.matches] if best else []
    if missing := [column for column in columns if column.required and column not in named]:
        headings, place = (
            (best.headings, f"{best.sheet.row_word} {best.line}") if best else (likely_headings(sheets), None)
        )
        if missing[0].key == "shows":
            raise InputError('add a column "shows", with defect, sound or remark in each row.', path, place)
        others = [column for column in columns if column not in missing]
        raise unplaced(f'no column is named "{missing[0].key}".', path, place, headings, [*missing, *others])
    assert best is not None
    sized = [each for each in found if _score(each)[0] and any(match.column.key in SIZES for match in each.matches)]
    tables = sized if sized and isinstance(best.sheet, WorkSheet) else [best]
    for header in tables:
        for (column, label), count in Counter((match.column, match.label) for match in header.matches).items():
            if count > 1:
                first, second, *_ = (m.heading for m in header.matches if (m.column, m.label) == (column, label))
                raise header.error(f'"{first}" and "{second}" name the same column. Rename one.')
    return tables


def _score(header: Header) -> tuple[bool, int]:
    """A stacked header that names as many columns as its row alone does is the truer."""
    set_aside = sum(": " in heading and bool(_NOT_THE_PILE.search(heading)) for heading in header.headings)
    return any(match.column is NAME for match in header.matches), header.score()[0] + set_aside


def _fits(match: Match) -> bool:
    """Not "N (kN)" for a northing, or "Load (kN)" for the load test's file."""
    return (
        match.column.family
        or not is_unit(match.detail)
        or bool(match.column.unit and is_unit(match.detail, match.column.unit))
    )


def _fitting(header: Header, columns: Sequence[Column]) -> Header:
    unfit = {match.position for match in header.matches if not _fits(match) and match.column.key not in SIZES}
    headings = ["" if position in unfit else heading for position, heading in enumerate(header.headings)]
    return header._replace(matches=match_header(headings, columns)) if unfit else header


def _stacked(header: Header, columns: Sequence[Column]) -> Iterator[Header]:
    """The header read together with the row above it, and with the row below, where that row holds only words."""
    rows = {
        line: [as_text(cell) for cell in cells] for line, cells in islice(header.sheet.rows(max(header.line - 2, 0)), 4)
    }
    above, below = rows.get(header.line - 1, []), rows.get(header.last_line + 1, [])
    pairs = [(above, header.headings, header.last_line)]
    if not any(any(map(str.isdigit, cell)) and not cell.endswith((")", "]")) for cell in below):
        pairs.append((header.headings, below, header.last_line + 1))
    for upper, lower, last_line in pairs:
        if not any(upper[1:]) or sum(map(bool, lower)) < 2 or any(split_number(cell)[0] for cell in upper):
            continue
        headings = stacked_headings(upper, lower, columns, _NOT_THE_PILE)
        stacked = header._replace(last_line=last_line, headings=headings, matches=match_header(headings, columns))
        if upper is above or _score(stacked) > _score(header):
            yield _fitting(stacked, columns)
