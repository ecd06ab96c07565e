"""Limits and defects that have no column of their own: in a title, a footer, a remark or a table of another shape.

castwell can't be sure what such a line means, so it applies none. Each is a doubt until the engineer settles it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.tables.cells import as_text
from castwell.core.tables.header import IGNORED, Header, renamed, top_rows
from castwell.core.tables.sheets import Sheet, WorkSheet, open_sheets
from castwell.methods import METHODS
from castwell.site.job.content import PROSE, is_paperwork
from castwell.site.job.keys import is_limit
from castwell.site.job.tables.columns import (
    BOUND,
    LIMIT,
    MEASURED,
    TELLING,
    UNKNOWN_LIMIT,
    gives_sizes,
    key_of,
    words_of,
)
from castwell.site.job.tables.words import DEPTH, hints_at_defect, shown_by
from castwell.site.methods import declared_keys

_QUANTITY = re.compile(rf"{MEASURED.pattern}|(?:(?<=min )|(?<=min\. )|(?<=minimum )|(?<=pile ))length|uplift")
_OF_THE_WORKS = re.compile(r"set out|hold point|(?:air|ambient|fresh|placing|delivery)(?: concrete)? temp\w*")
_AMOUNT = re.compile(
    r"\d ?(?:[%°\"']|(?:mm|m|in|inch\w*|ft|deg\w*|[cfk]|kn|kips?|tons?|min\w*|h|hours?)\b)|\d *(?:\||$)"
)
_BOUND = re.compile(rf"{BOUND.pattern}|{LIMIT.pattern}|(?:more|less|greater) than|exceed")
_OF_LIMITS = re.compile(rf"{LIMIT.pattern}|\bspec(?:s|ification)?\b|\brequirement")
_REPORTED = re.compile(r"\b(?:failed|rejected|found|detected|show(?:s|ed)|defective|ha(?:s|ve))\b", re.IGNORECASE)
_CHECKED = re.compile(r"\b(?:actual|signed|inspect|checklist)", re.IGNORECASE)
_HEADING_ROWS = 3  # a table says that it is one of limits in its title or its headings


class Statement(NamedTuple):
    """A line of a table. It gives a limit on the ``quantities``; or with none, it tells of a defect.

    ``key`` is the cell by which the engineer can name the line "ignore", which makes it ``set_aside``. A remark is
    of the ``pile`` in whose row it stands. A line ``in_body`` is under a table's header, and so is no title.
    """

    place: str
    text: str
    quantities: tuple[str, ...]
    key: str
    set_aside: bool
    pile: str = ""
    in_body: bool = False

    @property
    def methods(self) -> list[str]:
        """Those whose limits it may be among. If a quantity is no method's, it may be any's."""
        found = [[name for name in METHODS if _has_limit_on(name, quantity)] for quantity in self.quantities]
        return [name for name in METHODS if any(name in own or not own for own in found)]

    @property
    def is_of_heat(self) -> bool:
        """Whether it may be a pour's limit."""
        return any(re.match("temp|differential|dt|δt", each) for each in self.quantities)

    @property
    def is_a_report(self) -> bool:
        """Whether it tells of a defect plainly enough to count with no pile named, as a place's name doesn't."""
        shown = [shown_by(cell) for cell in self.text.split(" | ")]
        return "defect" in shown or bool(DEPTH.search(self.text) or _REPORTED.search(self.text))


def _has_limit_on(method: str, quantity: str) -> bool:
    return any(quantity in " ".join([key.name, *key.names]) for key in declared_keys(method) if is_limit(key.path))


def around(header: Header, piles: Mapping[int, str], renames: Mapping[str, str]) -> Iterator[Statement]:
    """In a table whose ``piles`` are on these lines: in its other lines, and the limits in a schedule's remarks."""
    remarks = [match.position for match in header.matches if match.column in TELLING] if gives_sizes(header) else []
    limits = {m.position: m.heading for m in header.matches if m.column is UNKNOWN_LIMIT or is_limit(key_of(m))}
    for line, row in header.sheet.rows():
        if line in piles:
            for remark in filter(None, (as_text(row[position]) for position in remarks if position < len(row))):
                stated = _stated(header.place(line), [remark], renames)
                yield from (each._replace(pile=piles[line]) for each in stated if each.quantities)
        elif not header.line <= line <= header.last_line:
            in_body = line > header.line
            over = [limits.get(position, "") for position in range(len(row))] if in_body else []
            stated = _stated(header.place(line), [*map(as_text, row)], renames, over=over)
            yield from (each._replace(in_body=in_body) for each in stated)


def on_sheet(sheet: Sheet, renames: Mapping[str, str]) -> Iterator[Statement]:
    """In a sheet that is no table of piles."""
    bounded = _is_of_limits(sheet)
    for line, cells in top_rows(sheet):
        yield from _stated(f"{sheet.row_word} {line}", cells, renames, bounded=bounded)


def limits_in(path: Path, renames: Mapping[str, str]) -> Iterator[Statement]:
    """In a file that holds no readings. Notes, paperwork and checklists count only if they are of limits."""
    with suppress(InputError):
        sheets = open_sheets(path, top=True, as_seen=True)
        for sheet in sheets if sheets and isinstance(sheets[0], WorkSheet) else sheets[:1]:
            top = _top(sheet)
            if _is_of_limits(sheet) or not (path.suffix.lower() in PROSE or is_paperwork(top) or _CHECKED.search(top)):
                yield from (each for each in on_sheet(sheet, renames) if each.quantities)


def _top(sheet: Sheet) -> str:
    return " ".join(cell for _, cells in top_rows(sheet, _HEADING_ROWS) for cell in cells)


def _is_of_limits(sheet: Sheet) -> bool:
    return bool(_OF_LIMITS.search(words_of(f"{sheet.path.stem} {sheet.name} {_top(sheet)}")))


def _stated(
    place: str, cells: list[str], renames: Mapping[str, str], *, over: Sequence[str] = (), bounded: bool = False
) -> Iterator[Statement]:
    """``over`` are the headings of the cells that stand under a limit. In a ``bounded`` table, each amount is one."""
    text = " | ".join(f"{above} {cell}".strip() for cell, above in zip_longest(cells, over, fillvalue="") if cell)
    words = _OF_THE_WORKS.sub("", words_of(text))
    bounded = bounded or any(map(all, zip(over, cells, strict=False))) or bool(_BOUND.search(words))
    stated = Statement(place, text, (), max(cells, key=len, default=""), IGNORED in renamed(cells, renames))
    if hints_at_defect(text, as_result=True):
        yield stated
    if bounded and _AMOUNT.search(words) and (quantities := _QUANTITY.findall(words)):
        yield stated._replace(quantities=tuple(quantities))
