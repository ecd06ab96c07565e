"""The end of a logger's table, where a row may be half written, or may sum up the others."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from castwell.core import messages
from castwell.core.reasons import Message
from castwell.core.tables.cells import as_text, is_missing
from castwell.core.tables.header import Header
from castwell.core.tables.sheets import TextSheet

_LAST_ROWS = 20
_FEWEST_ALIKE = 3  # so many cells show how a logger writes a column
_SUMMARY = re.compile(r"(?:grand |sub ?)?(?:totals?|sum|count|average|avg|mean|max|min|peak|std)[a-z .:]*", re.I)


def without_half_row(header: Header) -> tuple[Header, str | None]:
    """The table up to its last whole row, and the place of a row that the logger was still writing.

    Such a row has no line break after it. It lacks cells, or its last is shorter than the logger writes that column.
    """
    sheet = header.sheet
    if not isinstance(sheet, TextSheet) or sheet.data.endswith(b"\n") or len(rows := list(_last_rows(header))) < 2:
        return header, None
    (size, last), *before = rows
    position, needed = len(last) - 1, max(match.position for match in header.matches)
    column = [cells[position] for _, cells in before if position < len(cells) and not is_missing(cells[position])]
    short = len(last) < min(len(cells) for _, cells in before)
    if position > needed or not re.search(r"\d", "".join(last)) or not (short or _is_cut(last[-1], column)):
        return header._replace(sheet=replace(sheet, data=sheet.data + b"\n")), None
    top, line = sheet.cut(size)
    return header._replace(sheet=top), header.place(line)


def without_totals(header: Header, keys: list[int]) -> tuple[Header, list[Message]]:
    """The table without last rows such as "Total" or "Max", which have no time or depth in the columns ``keys``."""
    first = None
    for size, cells in _last_rows(header):
        if any(re.search(r"\d", cells[position]) for position in keys if position < len(cells)):
            break
        if _SUMMARY.fullmatch(next(cell for cell in cells if cell)):
            first = size
        elif not keys:
            break
    if first is None:
        return header, []
    top, line = header.sheet.cut(first)
    return header._replace(sheet=top), [messages.TOTALS(place=header.place(line))]


def _is_cut(cell: str, column: list[str]) -> bool:
    """Fewer decimals than a column that is padded with zeros; or no decimals, and fewer digits than any other cell."""
    if len(column) < _FEWEST_ALIKE or (is_missing(cell) and cell not in ("", "-")):
        return False
    (whole, mark, decimals), *others = (each.replace(",", ".").partition(".") for each in (cell, *column))
    padded = any(own.endswith("0") for _, _, own in others)
    if (mark and not decimals) or (padded and len(decimals) < min(len(own) for _, _, own in others)):
        return True
    return not mark and len(whole.lstrip("-")) < min(len(own.lstrip("-")) for own, _, _ in others)


def _last_rows(header: Header) -> Iterator[tuple[int, list[str]]]:
    """The last few rows below the header that are not empty, from the bottom up."""
    rows = ((size, [as_text(cell) for cell in cells]) for size, cells in header.sheet.rows_up(header.last_line))
    return islice(((size, cells) for size, cells in rows if any(cells)), _LAST_ROWS)
