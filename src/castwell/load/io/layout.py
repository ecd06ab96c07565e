"""Where the readings stand in a file: on which sheets, under what header, and among which rows of results."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from castwell.core.errors import InputError
from castwell.core.messages import SAME_COLUMN
from castwell.core.names import name_key
from castwell.core.reasons import Message
from castwell.core.tables import Column
from castwell.core.tables.cells import as_text, is_missing
from castwell.core.tables.columns import PILE, Match, match_header, stacked_headings
from castwell.core.tables.header import SEARCHED_ROWS, Header, candidates
from castwell.core.tables.sheets import Sheet, TextSheet, WorkSheet
from castwell.core.units import is_unit, split_number
from castwell.load import messages
from castwell.load.io.columns import CLOCK, COLUMNS, ELAPSED, HELD, LOAD, LOADS, SETTLEMENT, SHARE

_COLUMNS = (*COLUMNS, PILE)
_WORDS = {"phút": "min", "tấn": "tonnes", "minuten": "min", "datum": "date", "ngày": "date"}
_RESULTS = re.compile(
    r"(?:test )?(?:summary|results?|max|min|total|residual|net|ultimate|average|at |\w+ed by|notes?|tổng)", re.I
)
_TITLE = re.compile(r"(?:test )?(?:summary|results)", re.I)
_MOST_RESULT_ROWS = 15


def own_sheets(sheets: Sequence[Sheet], pile: str) -> list[Sheet]:
    """All but the sheets that are named for another pile of the same series, such as "TP2 strains" for TP1."""
    key = name_key(pile)

    def others(sheet: Sheet) -> bool:
        name = name_key(sheet.name) if isinstance(sheet, WorkSheet) and len(key) > 1 else ()
        runs = [name[n : n + len(key)] for n in range(len(name) - len(key) + 1)]
        return key not in runs and any(run[:-1] == key[:-1] and not run[-1][1] for run in runs)

    return [sheet for sheet in sheets if not others(sheet)] or list(sheets)


def log_header(sheet: Sheet, renames: Mapping[str, str]) -> Header | None:
    """The row, or two rows, that name most of a record's columns."""
    return max(_headers(sheet, renames), key=lambda header: (header.score(), header.last_line), default=None)


def has(header: Header, *columns: Column) -> bool:
    return any(match.column in columns for match in header.matches)


def settled(header: Header) -> Header:
    """With one heading for each column, and only the columns that will be used."""
    kept: dict[tuple[Column, str], Match] = {}
    for match in header.matches:
        column = match.column
        optional = column not in (SETTLEMENT, ELAPSED, HELD) and not (column is LOAD and not has(header, *LOADS[1:]))
        misfit = column.unit and match.detail and not is_unit(match.detail, column.unit)
        if optional and misfit and (is_unit(match.detail) or (column in LOADS and _sound_load(header))):
            continue
        first = kept.setdefault((column, match.label), match)
        if first is not match and (first.detail == match.detail or column not in (LOAD, SETTLEMENT)):
            raise SAME_COLUMN(*header.at(), first=first.heading, second=match.heading)
    matches = [match for match in kept.values() if match.column.kind != CLOCK.kind or not has(header, ELAPSED)]
    return header._replace(matches=matches)


def without_results(header: Header, notes: list[Message]) -> Header:
    """With the rows that sum the test up made blank, lest they be taken for readings.

    Such a row has a word like "Maximum" where a number belongs. At the table's end, so do the rows below a "Summary",
    and the labelled rows that stand apart from the rest.
    """
    sheet = header.sheet
    if isinstance(sheet, TextSheet) and sheet.worded <= header.last_line + 1:
        return header
    valued = {match.position for match in header.matches if match.column.kind != "text"}
    dropped: list[int] = []
    block: list[int] = []
    apart = begun = titled = False
    for line, cells in sheet.rows(header.last_line):
        position, text = next(((n, as_text(cell)) for n, cell in enumerate(cells) if not is_missing(cell)), (0, ""))
        sums_up = bool(_RESULTS.match(text))
        if sums_up and position in valued:
            dropped.append(line)
        titled = titled or (begun and bool(_TITLE.match(text)))
        if text and (titled or (not split_number(text)[0] and (block or (sums_up and begun and apart)))):
            block.append(line)
        if len(block) > _MOST_RESULT_ROWS or (text and line not in block[-1:]):
            block, titled = [], False
        apart, begun = not text, begun or bool(text)
    if not (gone := {*dropped, *block}):
        return header
    notes.append(messages.RESULT_ROWS(count=len(gone), place=f"{sheet.row_word} {min(gone)}"))
    if isinstance(sheet, WorkSheet):
        rows = [[] if line in gone else row for line, row in enumerate(sheet.values, 1)]
        return header._replace(sheet=replace(sheet, values=rows))
    lines = [b"" if line in gone else text for line, text in enumerate(sheet.data.split(b"\n"), 1)]
    return header._replace(sheet=replace(sheet, data=b"\n".join(lines)))


def _sound_load(header: Header) -> bool:
    return any(m.column is SHARE or (m.column in LOADS and is_unit(m.detail, "kN")) for m in header.matches)


def _headers(sheet: Sheet, renames: Mapping[str, str]) -> Iterator[Header]:
    """A title block's "Test load, 3000" is no header."""
    for header in map(_translated, candidates(sheet, _COLUMNS, renames)):
        beside = [split_number(cell) for m in header.matches for cell in header.rows[0][m.position + 1 :][:1]]
        if any(digits and (not rest or is_unit(rest)) for digits, rest in beside):
            continue
        yield header
        if has(header, *LOADS) and header.line < SEARCHED_ROWS:
            for after in range(max(header.line - 2, 0), header.line):
                with suppress(InputError):  # under the wrong separator, good quoting can look broken
                    yield from _stacked(sheet, after, renames)


def _stacked(sheet: Sheet, after: int, renames: Mapping[str, str]) -> Iterator[Header]:
    """Two rows as one header, with any row of units below."""
    found = list(islice(sheet.rows(after), 4))
    rows = [[as_text(cell) for cell in cells[:1000]] for _, cells in found]
    if len(rows) < 3 or sum(map(bool, rows[0])) < 2 or not any(rows[1]):
        return
    if any(split_number(cell)[0] and not re.fullmatch(r"[1-9]\d?", cell) for cell in rows[0] + rows[1]):
        return
    headings = stacked_headings(rows[0], rows[1], _COLUMNS)
    for header in islice(candidates(WorkSheet(sheet.path, "", [headings, rows[2]]), _COLUMNS, renames), 1):
        if header.line == 1:
            written, last = rows[: header.last_line + 1], found[header.last_line][0]
            yield _translated(header)._replace(sheet=sheet, line=found[0][0], last_line=last, rows=written)


def _translated(header: Header) -> Header:
    """With English words for a few others, and without the serial numbers that a HOBO logger adds."""
    header = header._replace(headings=[re.sub(r" ?\(LGR S/N:.*\)$", "", each) for each in header.headings])
    headings = [re.sub(r"\w+", lambda word: _WORDS.get(word[0].lower(), word[0]), each) for each in header.headings]
    return header._replace(headings=headings, matches=match_header(headings, _COLUMNS))
