"""A table's columns, for a user who has to say which is which."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from castwell.core.display import KINDS
from castwell.core.errors import InputError
from castwell.core.loggers.channels import read_channel, role_of
from castwell.core.tables.columns import PILE, match_header
from castwell.core.tables.header import Header, candidates, likely_headings, top_rows
from castwell.core.tables.sheets import Sheet, open_sheets
from castwell.methods import METHODS
from castwell.report.method import LENGTHS, SIZES, TEMPERATURES
from castwell.site.job.config import POUR, ColumnNames
from castwell.site.job.tables.columns import schedule_columns
from castwell.site.methods import keys_for, method_named

_POUR = {
    "time": (),
    "elapsed": ("h", "min", "s", "d"),
    **dict.fromkeys(("core", "core 2", "core 3", "top", "top 2", "side", "side 2", "bottom", "air"), TEMPERATURES),
    "sensor": (),
    "temperature": TEMPERATURES,
}
_POUR_ROWS = "castwell.slab.io.readings:ROWS"
_SAMPLES = 3


def headings_of(kind: str | None) -> Mapping[str, tuple[str, ...]]:
    """The names that a column of a schedule, or of a method's table, may be given, each with its usual units."""
    if kind in METHODS:
        return {**method_named(kind).files.headings, "pile": ()}
    return {POUR: _POUR, "schedule": _schedule_headings()}.get(kind or "", {})


def _schedule_headings() -> dict[str, tuple[str, ...]]:
    """Each column that a schedule can have, by a name that reads as it."""
    kinds = {key.path: key.kind for key in keys_for(*METHODS)}
    columns, found = schedule_columns(), dict[str, tuple[str, ...]]()
    for column in (column for column in columns if not column.family):
        steps = column.key.replace("_", " ").split(".")
        names = (
            name
            for name in (steps[-1], " ".join(steps), "mix")
            if [m.column for m in match_header([name], columns)] == [column]
        )
        usual = KINDS.get(kinds.get(column.key) or "")
        units: tuple[str, ...] = (usual.si.unit, usual.us.unit) if usual else (column.unit,) if column.unit else ()
        if column.unit == "m":
            units = SIZES if kinds.get(column.key) == "small" or "diameter" in column.key else LENGTHS
        found |= dict.fromkeys(islice(names, 1), units)
    return found


def suggested(headings: Sequence[str], layouts: Iterable[ColumnNames]) -> dict[str, str]:
    """Names from a layout that differs only in its numbers, as a logger's file with more wires does."""

    def form(heading: str) -> str:
        return re.sub(r"\d+", "#", heading.casefold())

    names = {}
    for layout in (each for each in layouts if {*map(form, each.headings)} == {*map(form, headings)}):
        for heading, (theirs, ours) in product(headings, layout.columns.items()):
            old, new = (re.findall(r"\d+", each)[:1] for each in (theirs, heading))
            if heading == theirs:
                names[heading] = ours
            elif (
                form(heading) == form(theirs) and heading not in layout.headings and old == re.findall(r"\d+", ours)[:1]
            ):
                names.setdefault(heading, ours.replace(old[0], new[0], 1) if old else ours)
    return names


class Previewed(NamedTuple):
    """``read_as`` is empty for a column that would not be used."""

    heading: str
    samples: list[str]
    read_as: str


def preview(path: Path, kind: str | None, renames: Mapping[str, str]) -> list[Previewed]:
    """A file's columns as the reader of this ``kind`` of table takes them; none if it is no table."""
    if any(path.suffix.lower() in method_named(name).files.own_formats for name in METHODS):
        return []
    with suppress(InputError):
        sheets = open_sheets(path, top=True)
        header, read_as = _read(sheets, kind, renames)
        likely, headings = likely_headings(sheets), [*filter(None, header.rows[0])] if header else []
        if len(likely) > len(headings) or (likely and len(read_as) < 2):  # one match may be a pile called "N" or "#x"
            headings = likely
        for sheet in sheets:
            rows = [row for _, row in top_rows(sheet) if any(row)]
            if (
                headings
                and (at := next((n for n, row in enumerate(rows) if [*filter(None, row)] == headings), -1)) >= 0
            ):
                below = rows[at + 1 :][:_SAMPLES]
                return [
                    Previewed(heading, [row[n] for row in below if n < len(row)], read_as.get(heading, ""))
                    for n, heading in enumerate(rows[at])
                    if heading
                ]
    return []


def _read(
    sheets: Sequence[Sheet], kind: str | None, renames: Mapping[str, str]
) -> tuple[Header | None, dict[str, str]]:
    """The header, and what each of its headings is read as."""
    header: Header | None = None
    names: dict[int, str] = {}
    files = method_named(kind).files if kind in METHODS else None
    if files and files.preview:
        header, names = files.preview(sheets, renames)
    elif kind == POUR:
        header = max(
            (h for sheet in sheets for h in candidates(sheet, resolve_name(_POUR_ROWS), renames)),
            key=Header.score,
            default=None,
        )
        channels = {n: read_channel(heading) for n, heading in header.unmatched().items()} if header else {}
        names = {n: role for n, each in channels.items() if (role := role_of(each.name))}
        names |= {n: "temperature" for n, each in channels.items() if each.warm and not each.name}
    elif kind is not None:
        columns = (*(files.columns() if files.columns else ()), PILE) if files else schedule_columns()
        header = max(
            (h for sheet in sheets for h in candidates(sheet, columns, renames)), key=Header.score, default=None
        )
    if header is None:
        return None, {}
    for match in header.matches:
        name = match.column.key.rpartition(".")[2].replace("_", " ")
        names[match.position] = name.removesuffix("s") if match.column.family else name
    return header, {heading: names[n] for n, heading in enumerate(header.rows[0]) if n in names}
