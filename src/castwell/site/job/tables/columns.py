"""The columns of a schedule and of a table of findings, and finding their header in a sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from castwell.core.descriptions import fold_key
from castwell.core.messages import NO_COLUMN
from castwell.core.pile.headings import BUILT, DIAMETER, LEVEL, PILE, POURED, qualified
from castwell.core.tables import Column
from castwell.core.tables.cells import as_text
from castwell.core.tables.columns import Match, match_header, stacked_headings
from castwell.core.tables.header import IGNORED, Header, candidates, likely_headings, unplaced
from castwell.core.tables.sheets import Sheet, WorkSheet, open_sheets
from castwell.core.units import is_unit, split_number
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.content import DELIVERIES, is_paperwork
from castwell.site.job.keys import is_limit
from castwell.site.methods import keys_for

LIMIT_MB = 20
SIZES = ("diameter", "length", "as_built_diameter", "as_built_length", "width", "toe_elevation")
UNKNOWN_LIMIT = Column("unknown_limit", "text", required=False)
"""Stands for a column that reads as a limit on something that castwell measures, and names no key."""
TELLING = RESULTS, REMARKS, ASIDES = tuple(
    Column(key, "text", required=False) for key in ("results", "remarks", "asides")
)
"""Stand for the other columns that name no key. They may tell of a defect that something else has found.

Asides are about a place, a truck or a cube, so a defect in one is the pile's only if it has a depth.
"""

_REFERENCES = ("id", "name", "ref(?:erence)?", "mark", "no", "nr", "number", "#")
_NOT_THE_PILE = re.compile(
    r"\b(?:cage|casing|liner|sleeve|reinforc|rebar|steel|bars?\b|links?\b|socket|tube|cap\b)", re.I
)
BOUND = re.compile(
    r"\b(?:max|min|allow|permi|least|shortest|required|accept|toleran|not (?:to )?exceed|nte\b|spec)|[<>≤≥]"
)
MEASURED = re.compile(
    r"\bsett?(?:l|\b)|movement|displace|deflect|heave|creep|\btemp(?:erature)?\b|\bdt\b|δt|differential|\bcover|radius"
    r"|impedance|neck|defect|\bloss\b|reduction|wave (?:speed|velocity)|\bhold|proof|test load"
    r"|\bmin\w*\.? (?:effective )?dia"
)
LIMIT = re.compile(r"\blimit|criteri|\b[st] ?max\b")
_RESULT = re.compile(
    r"\b(?:results?|status|outcome|verdict|rating|class\w*|condition|integrity|csl|sonic|cor(?:e|ing))\b"
)
_PLACE = re.compile(r"\b(?:location|address|street|road|site|project|area|zone|structure)\b")
_SPECIMENS = re.compile(r"\b(?:cube|cylinder|specimen)s?\b")
_OF_THE_GROUND = re.compile(r"\b(?:soil|strat|ground|geolog|rock)")


def _column(key: str, unit: str | None = None, *synonyms: str) -> Column:
    """``key`` is a path in a pile file. Cells are kept as text, so that one bad cell stops only its own pile."""
    return Column(key, "text", (key.rpartition(".")[2].replace("_", " "), *synonyms), unit, required=False)


NAME = Column("pile", "text", (*(f"{word}{ref}" for word in ("(?:pile|shaft) ", "") for ref in _REFERENCES), "shaft"))
_WITH_NO_KEY = (
    _column("as_built_diameter", "m", *qualified(BUILT, DIAMETER)),
    _column("as_built_length", "m", *qualified(BUILT, "length")),
    _column("x", "m", "eastings?", "east", "e"),
    _column("y", "m", "northings?", "north", "n"),
    _column("toe_elevation", "m", *qualified(BUILT, f"(?:toe|tip) {LEVEL}"), f"{PILE}(?:toe|tip|base) {LEVEL}"),
    _column(
        "cast_time", None, f"(?:{POURED} )?(?:end|finish)(?: time)?", f"{POURED} time", f"time (?:of )?{POURED}", "time"
    ),
    _column("cast_start", None, f"(?:{POURED} )?start(?:ed| time)?"),
)
FINDINGS = (
    replace(NAME, required=False),
    _column("source", None, "test", "method", "by", "test (?:method|type)"),
    _column("top", "m", "from", "top depth", "depth from", "from depth", "depth"),
    _column("bottom", "m", "to", "bottom depth", "depth to", "to depth"),
    _column("shows", None, "result", "outcome", "status", "verdict"),
    _column("note", None, "finding", "description", "comments?", "remarks?", "notes"),
)


def schedule_columns() -> tuple[Column, ...]:
    """A column for each key that has names as a heading, for each method's files, and for any key with its table."""
    return _schedule_columns(tuple(METHODS))


@cache
def _schedule_columns(methods: tuple[str, ...]) -> tuple[Column, ...]:
    columns = [
        NAME,
        Column(
            "key",
            "text",
            (rf"((?:{'|'.join(methods)}|concrete|structure)\.[a-z_.\s]*[a-z])",),
            required=False,
            family=True,
        ),
    ]
    for key in (key for key in keys_for(*methods) if key.single):
        if key.name == "name" and key.names:  # a bare "name" is the pile's
            columns.append(Column(key.path, "text", key.names, required=False))
        elif key.names or is_limit(key.path) or (key.unit and not key.table):
            columns.append(_column(key.path, key.unit, *key.names))
    files = (Column(f"{m}.readings", "text", (m, f"{m} (?:readings|files?|test)"), required=False) for m in methods)
    return (*columns, *_WITH_NO_KEY, *files)


def find_tables_of_piles(path: Path, renames: Mapping[str, str]) -> list[Header]:
    """The header of a text's table, or of each sheet with a column of piles. Those that give sizes come first."""
    sheets, columns = _open(path), schedule_columns()
    found = _headers(sheets, columns, renames)
    best = max(found, key=_score, default=None)
    if best is None or not _score(best)[0]:
        headings = best.headings if best else likely_headings(sheets)
        raise unplaced(NO_COLUMN(path, best and best.place(), name="pile"), headings, columns)
    if not isinstance(best.sheet, WorkSheet):
        return [_with_unknown_columns(best)]
    tables = [each for each in found if _score(each)[0] and _has_rows(each)] or [best]
    first = [each for each in tables if gives_sizes(each)] or [max(tables, key=_score)]
    return [_with_unknown_columns(each) for each in (*first, *(each for each in tables if each not in first))]


def _has_rows(header: Header) -> bool:
    return any(any(map(as_text, cells)) for _, cells in header.sheet.rows(header.last_line))


def gives_sizes(header: Header) -> bool:
    return bool(header.keys & set(SIZES))


def gives_limits(header: Header) -> bool:
    """On what castwell measures, and so not those of a list of cubes or of deliveries."""
    unknown = (words_of(match.heading) for match in header.matches if match.column is UNKNOWN_LIMIT)
    limits = any(is_limit(key_of(match)) for match in header.matches) or any(map(MEASURED.search, unknown))
    return limits and not is_paperwork(" ".join(header.headings))


def key_of(match: Match) -> str:
    """The column's dotted key."""
    return ".".join(map(fold_key, match.label.split("."))) if match.column.family else match.column.key


def find_findings_tables(path: Path, renames: Mapping[str, str]) -> list[Header]:
    """The header of a text's table, or of each sheet, that may be one of findings."""
    found = _headers(_open(path), FINDINGS, renames)
    if found and not isinstance(found[0].sheet, WorkSheet):
        found = [max(found, key=Header.score)]
    return [header for header in found if _is_of_findings(header) and _has_rows(header)]


def _is_of_findings(header: Header) -> bool:
    """A table that gives diameters and no source is a schedule, whose "status" says nothing of a depth."""
    keys = header.keys
    if "source" not in keys and any(
        "diameter" in match.column.key for match in match_header(header.headings, schedule_columns())
    ):
        return False
    return "shows" in keys or keys >= {"source", "top", "bottom"}


def refuse_repeats(header: Header) -> None:
    for (column, label), count in Counter((match.column, match.label) for match in header.matches).items():
        if count > 1:
            one, other, *_ = (m.heading for m in header.matches if (m.column, m.label) == (column, label))
            raise messages.COLUMN_TWICE(*header.at(), one=one, other=other)


def _open(path: Path) -> Sequence[Sheet]:
    if path.is_file() and path.stat().st_size > LIMIT_MB * 1e6:
        raise messages.SCHEDULE_TOO_LARGE(path, limit_mb=LIMIT_MB)
    sheets: Sequence[Sheet] = open_sheets(path, as_seen=True)
    return [s for n, s in enumerate(sheets) if not n or isinstance(s, WorkSheet) or s.separator.encode() in s.data]


def _headers(sheets: Sequence[Sheet], columns: Sequence[Column], renames: Mapping[str, str]) -> list[Header]:
    """The best of each sheet, in one row or two."""
    found = []
    for sheet in sheets:
        plain = [_fitting(header, columns) for header in candidates(sheet, columns, renames)]
        stacked = (each for header in plain for each in _stacked(header, columns))
        if header := max((*stacked, *plain), key=_score, default=None):
            found.append(header)
    return found


def _with_unknown_columns(header: Header) -> Header:
    deliveries = is_of_deliveries(header)
    specimens = not gives_sizes(header) and bool(_SPECIMENS.search(words_of(" ".join(header.headings))))
    unknown = [
        Match(column, position, heading, "", str(position), 0)
        for position, heading in header.unmatched().items()
        if heading not in ("", IGNORED) and (column := _stand_in_for(words_of(heading), deliveries, specimens))
    ]
    return header._replace(matches=[*header.matches, *unknown])


def is_of_deliveries(header: Header) -> bool:
    """Its volumes are trucks', and so is whatever was rejected."""
    return not gives_sizes(header) and bool(DELIVERIES.search(words_of(" ".join(header.headings))))


def words_of(heading: str) -> str:
    return re.sub(r"[(\[]min[)\]]|_", " ", heading.casefold())


def _stand_in_for(words: str, deliveries: bool, specimens: bool) -> Column | None:
    if (BOUND.search(words) and MEASURED.search(words)) or LIMIT.search(words):
        return UNKNOWN_LIMIT
    if _OF_THE_GROUND.search(words):  # which has cracks and inclusions of its own
        return None
    if _RESULT.search(words) and not deliveries:
        return RESULTS
    return ASIDES if deliveries or specimens or _PLACE.search(words) else REMARKS


def _score(header: Header) -> tuple[bool, int]:
    """A stacked header that names as many columns as its row alone does is the truer."""
    set_aside = sum(": " in heading and bool(_NOT_THE_PILE.search(heading)) for heading in header.headings)
    return "pile" in header.keys, header.score()[0] + set_aside


def _fits(match: Match) -> bool:
    """Not "N (kN)" for a northing, or "Load (kN)" for the load test's file."""
    return (
        match.column.family
        or not is_unit(match.detail)
        or (match.detail == "%" and is_limit(match.column.key))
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
