"""A table's columns, for a user who has to say which is which."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.tables import Column
from castwell.core.tables.cells import as_text
from castwell.core.tables.columns import PILE
from castwell.core.tables.header import SEARCHED_ROWS, Header, candidates, likely_headings
from castwell.core.tables.sheets import Sheet, open_sheets

_LONG, _SHORT, _WARM = ("m", "ft", "mm", "in", "cm"), ("mm", "in", "m", "ft", "cm"), ("degC", "degF")
NAMES: dict[str, dict[str, tuple[str, ...]]] = {
    "schedule": {
        "pile": (),
        "diameter": _SHORT,
        **dict.fromkeys(("length", "x", "y", "head elevation", "toe elevation"), _LONG),
        **dict.fromkeys(("cast", "cast date", "cast time", "mix"), ()),
        "cement": ("kg/m3", "lb/yd3"),
        "placing temperature": _WARM,
        "volume": ("m3", "yd3"),
        **dict.fromkeys(("cover", "cage diameter", "width", "thickness"), _SHORT),
    },
    "thermal": {
        "wire": (),
        "depth": _LONG,
        "time": (),
        "elapsed": ("h", "min", "s", "d"),
        "temperature": _WARM,
        "elevation": _LONG,
        "sensor": (),
        "pile": (),
        **{f"wire {number}": _WARM for number in range(1, 9)},
    },
    "echo": {
        "time": ("ms", "s", "us"),
        **{f"{what} {number}": () for what in ("blow", "force") for number in range(1, 7)},
        "pile": (),
    },
    "load": {
        "load": ("kN", "MN", "kip", "lbf", "tonne"),
        **dict.fromkeys(("settlement", "cell top", "cell bottom", "toe"), ("mm", "in")),
        "time": (),
        **dict.fromkeys(("elapsed", "held"), ("min", "h", "s")),
        **{f"dial {number}": ("mm", "in") for number in range(1, 5)},
        "pile": (),
    },
}
"""By kind of table, the usual names of its columns, each with its usual units."""
_SAMPLES = 3
_OWN_FORMATS = (".xml", ".ddf", ".ags", ".wav", ".sgy", ".segy", ".snc")


class Previewed(NamedTuple):
    """``read_as`` is empty for a column that would not be used."""

    heading: str
    samples: list[str]
    read_as: str


def preview(path: Path, kind: str | None, renames: Mapping[str, str]) -> list[Previewed]:
    """A file's columns as the reader of this ``kind`` of table takes them; none if it is no table."""
    if path.suffix.lower() in _OWN_FORMATS:
        return []
    with suppress(InputError):
        sheets = open_sheets(path, top=True)
        header, read_as = _read(sheets, kind, renames)
        likely, headings = likely_headings(sheets), [*filter(None, header.rows[0])] if header else []
        if len(likely) > len(headings) or (likely and len(read_as) < 2):  # one match may be a pile called "N" or "#x"
            headings = likely
        for sheet in sheets:
            rows = _top(sheet)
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


def _top(sheet: Sheet) -> list[list[str]]:
    rows = []
    with suppress(InputError):  # under the wrong separator, good quoting can look broken
        for _, cells in islice(sheet.rows(), SEARCHED_ROWS):
            rows.append([as_text(cell) for cell in cells])
    return [row for row in rows if any(row)]


def _read(
    sheets: Sequence[Sheet], kind: str | None, renames: Mapping[str, str]
) -> tuple[Header | None, dict[str, str]]:
    """The header, and what each of its headings is read as."""
    header: Header | None = None
    names: dict[int, str] = {}
    if kind == "thermal":
        from castwell.thermal.io.layout import Hints, Layout
        from castwell.thermal.io.sources import find_layouts

        if layout := max(find_layouts(sheets, Hints(renames, "m")), key=Layout.score, default=None):
            header, names = layout.header, dict.fromkeys(layout.series, "temperature")
    elif kind is not None:
        found = (each for sheet in sheets for each in candidates(sheet, _columns(kind), renames))
        header = max(found, key=Header.score, default=None)
    if header is None:
        return None, {}
    for match in header.matches:
        names[match.position] = (
            match.column.key.rpartition(".")[2].replace("_", " ").removesuffix("s" * (kind == "echo"))
        )
    return header, {heading: names[n] for n, heading in enumerate(header.rows[0]) if n in names}


def _columns(kind: str) -> Sequence[Column]:
    if kind == "echo":
        from castwell.echo.readers import plain

        return (*plain.COLUMNS, PILE)
    if kind == "load":
        from castwell.load.readers.columns import COLUMNS

        return (*COLUMNS, PILE)
    from castwell.site.job.columns import SCHEDULE

    return SCHEDULE
