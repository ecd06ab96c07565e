"""A table's columns, for a user who has to say which is which."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.tables.columns import PILE
from castwell.core.tables.header import Header, candidates, likely_headings, top_rows
from castwell.core.tables.sheets import Sheet, open_sheets
from castwell.methods import METHODS
from castwell.report.method import LENGTHS, SIZES, TEMPERATURES
from castwell.site.job.columns import schedule_columns
from castwell.site.methods import method_named

_SCHEDULE = {
    "diameter": SIZES,
    **dict.fromkeys(("length", "x", "y", "head elevation", "toe elevation"), LENGTHS),
    **dict.fromkeys(("cast", "cast date", "cast time", "mix"), ()),
    "cement": ("kg/m3", "lb/yd3"),
    "placing temperature": TEMPERATURES,
    "volume": ("m3", "yd3"),
    **dict.fromkeys(("cover", "cage diameter", "width", "thickness"), SIZES),
}
_SAMPLES = 3


def headings_of(kind: str | None) -> Mapping[str, tuple[str, ...]]:
    """The names that a column of a schedule, or of a method's table, may be given, each with its usual units."""
    if kind in METHODS:
        return {**method_named(kind).files.headings, "pile": ()}
    return {"pile": (), **_SCHEDULE} if kind == "schedule" else {}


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
