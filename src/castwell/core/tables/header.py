"""Finding the header: the sheet or separator, and the row, that name most of the expected columns."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

from castwell.core import messages
from castwell.core.errors import ColumnsError, InputError
from castwell.core.tables.cells import as_text
from castwell.core.tables.columns import PILE, Column, Match, is_unit_cell, match_header
from castwell.core.tables.sheets import Sheet, TextSheet, WorkSheet, open_sheets
from castwell.core.units import is_unit, split_number

SEARCHED_ROWS = 200
LIMIT_COLUMNS = 5000
_RUN = 8  # rows of bare numbers that make a table without a header
_SAMPLE_ROWS = 20
IGNORED = "(ignored)"
_PROCESSING = {"", "smp", "avg", "min", "max", "tot", "std", "med", "wvc", "tmn", "tmx", "smm"}
"""What a Campbell logger did to each field. Its TOA5 files say so in a row below the units."""


class Header(NamedTuple):
    """Where a table starts. ``rows`` are the header's rows as written, which end on ``last_line``.

    ``unnamed`` has the heading, or "", of each column that a family took for want of a name.
    """

    sheet: Sheet
    line: int
    last_line: int
    rows: list[list[str]]
    headings: list[str]
    matches: list[Match]
    unnamed: tuple[str, ...] = ()

    def score(self) -> tuple[int, bool, int]:
        """More columns win; then a row that is no comment; then more distinct headings, which counts a family's."""
        meanings = {(match.column, match.label) for match in self.matches}
        return len({column for column, _ in meanings}), not self.rows[0][0].startswith("#"), len(meanings)

    @property
    def keys(self) -> set[str]:
        return {match.column.key for match in self.matches}

    @property
    def is_spaced(self) -> bool:
        """Whether its rows are cut at their spaces. That parts a heading's words too, and makes a table of prose."""
        return isinstance(self.sheet, TextSheet) and self.sheet.separator == " "

    def title(self) -> str:
        """All that is written above the header."""
        above = (cells for line, cells in islice(self.sheet.rows(), self.line) if line < self.line)
        return " | ".join(" ".join(map(as_text, cells[:50])) for cells in above)

    def sample(self, position: int) -> list[str]:
        """The first few cells of a column that are not empty."""
        rows = islice(self.sheet.rows(self.last_line), _SAMPLE_ROWS)
        return [text for _, cells in rows if position < len(cells) and (text := as_text(cells[position]))]

    def heads_numbers(self, positions: Iterable[int]) -> bool:
        """Whether numbers follow in these columns. Prose names columns too, above all when it is cut at its spaces."""
        rows = [cells for _, cells in islice(self.sheet.rows(self.last_line), _SAMPLE_ROWS) if any(cells)]
        if self.is_spaced:
            rows = rows[:3] if all(len(cells) == len(self.headings) for cells in rows[:3]) else []
        found = (split_number(as_text(cells[n])) for n in positions for cells in rows if n < len(cells))
        return any(digits and (not rest or is_unit(rest)) for digits, rest in found)

    def place(self, line: int | None = None) -> str:
        """Where ``line``, or the header, is in the file."""
        return f"{self.sheet.row_word} {line or self.line}"

    def at(self, line: int | None = None) -> tuple[Path, str]:
        """The file and that place, for a refusal."""
        return self.sheet.path, self.place(line)

    def unmatched(self) -> dict[int, str]:
        """The headings that name no column, by position."""
        matched = {match.position for match in self.matches}
        return {position: heading for position, heading in enumerate(self.headings) if position not in matched}

    @property
    def ignored(self) -> list[str]:
        """The file's own headings of the columns that the user has named "ignore"."""
        return [own for own, heading in zip(self.rows[0], self.headings, strict=False) if heading == IGNORED]


def find_header(path: Path, columns: Sequence[Column], renames: Mapping[str, str] | None, top: bool = False) -> Header:
    """The header of the one table in ``path`` that has every required column, and each only once."""
    sheets, renames = open_sheets(path, top), renames or {}
    best = (max(candidates(sheet, columns, renames), key=Header.score, default=None) for sheet in sheets)
    found = [header for header in best if header and any(match.column is not PILE for match in header.matches)]
    if any(len(header.matches) > 1 and not header.is_spaced for header in found):
        found = [header for header in found if not header.is_spaced]
    family = next((column for column in columns if column.takes_unnamed), None)
    named = any(match.column is family for header in found for match in header.matches)
    if family and not named and (bare := _above_numbers(sheets, columns, family, renames)):
        return bare
    if not found:
        expected = [name for c in columns if c is not PILE for name in (c.examples if c.family else [c.key])]
        raise unplaced(messages.NO_HEADER(path, rows=SEARCHED_ROWS, names=expected), likely_headings(sheets), columns)
    header = max(found, key=Header.score)

    for column in columns:
        if column.required and not any(match.column is column for match in header.matches):
            raise unplaced(messages.NO_COLUMN(*header.at(), name=column.key), header.headings, columns)
    rivals = [h.sheet.name for h in found if isinstance(h.sheet, WorkSheet) and h.score()[0] == header.score()[0]]
    if len(rivals) > 1:
        raise messages.SEVERAL_SHEETS(path, names=rivals)
    once_each(header, {match.position: ((match.column, match.label), None) for match in header.matches})
    return header


def once_each(header: Header, meanings: Mapping[int, tuple[object, str | None]]) -> list[int]:
    """Of columns that each have a meaning and a unit, those to read. A logger may give one channel in °C and in °F."""
    first: dict[object, int] = {}
    for position, (meaning, unit) in meanings.items():
        other = first.setdefault(meaning, position)
        if other != position and {unit, meanings[other][1]} != {"degC", "degF"}:
            raise messages.SAME_COLUMN(*header.at(), first=header.headings[other], second=header.headings[position])
    return list(first.values())


def unplaced(lack: InputError, headings: Sequence[str], columns: Sequence[Column]) -> ColumnsError:
    """The refusal, with a list of the table's own headings, and how to name them."""
    if not (headings := [heading for heading in headings if heading]):
        return ColumnsError(lack, headings, "")
    wanted = (
        c.examples if c.family else [f"{c.key} ({c.unit})" if c.unit else c.key] for c in columns if c.key != PILE.key
    )
    present, ours = ", ".join(f'"{heading[:60]}"' for heading in headings[:20]), next(chain(*wanted), "")
    return ColumnsError(
        lack, headings, messages.NAME_THE_COLUMNS.format(present=present, own=headings[-1][:60], ours=ours)
    )


def likely_headings(sheets: Sequence[Sheet]) -> list[str]:
    """The widest row of words that stands just above a row with a number."""
    best: list[str] = []
    for sheet in sheets:
        rows = [cells for _, cells in top_rows(sheet) if any(cells) and not _is_unit_row(cells)]
        for above, below in pairwise(rows):
            words = [cell for cell in above if cell]
            numbered = [any(split_number(cell)[0] for cell in row) for row in (above, below)]
            if numbered == [False, True] and len(best) < len(words) <= len(below):
                best = words
        if len(best) > 1 and isinstance(sheet, TextSheet):  # a later separator would only cut the headings up
            break
    return best


def _above_numbers(
    sheets: Sequence[Sheet], columns: Sequence[Column], family: Column, renames: Mapping[str, str]
) -> Header | None:
    """Where the first run of bare numbers starts, with the row above as its headings if it is as wide."""
    found = []
    for sheet in sheets:
        rows = top_rows(sheet)
        bare = [any(cells) and all(split_number(cell)[1] == "" for cell in cells) for _, cells in rows]
        run = next((n for n in range(len(rows) - _RUN) if all(bare[n : n + _RUN])), None)
        if run is None:
            continue
        first = next(n for n, (_, cells) in enumerate(rows) if bare[n] and len(cells) == len(rows[run][1]))
        line, width = (
            rows[first][0],
            max(n for _, cells in rows[run : run + _RUN] for n, cell in enumerate(cells) if cell) + 1,
        )
        above = [cells[:width] for _, cells in rows[:first] if any(cells)][-2:]
        above = above[-1:] if above and not _is_unit_row(above[-1]) else above
        written = [cells for cells in above if len(cells) == width] or [[""] * width]
        names = renamed(written[0], renames)
        headings = [_join(*parts) for parts in zip(names, *written[1:], strict=True)]
        named = {match.position: match for match in match_header(headings, columns)}
        matches = [
            named.get(n) or Match(family, n, heading or f"column {n + 1}", "", str(n + 1), 0)
            for n, heading in enumerate(headings)
            if heading != IGNORED
        ]
        unnamed = tuple(headings[match.position] for match in matches if match.position not in named)
        if unnamed:
            found.append(Header(sheet, max(line - 1, 1), line - 1, written, headings, matches, unnamed))
    # With decimal commas, a comma is never the separator.
    return max(found, key=lambda h: (len(h.headings) > 1, getattr(h.sheet, "separator", "") != ","), default=None)


def top_rows(sheet: Sheet, count: int = SEARCHED_ROWS) -> list[tuple[int, list[str]]]:
    """The first rows as text, each with its line."""
    rows = []
    with suppress(InputError):  # under the wrong separator, good quoting can look broken
        for line, cells in islice(sheet.rows(), count):
            rows.append((line, [as_text(cell) for cell in cells[:LIMIT_COLUMNS]]))
    return rows


def for_layout(headings: Sequence[str], names: Mapping[str, str]) -> dict[str, str]:
    """Renames that hold only in a table with exactly these headings."""
    return {_layout(headings) + theirs: ours for theirs, ours in names.items()}


def _layout(headings: Sequence[str]) -> str:
    written = "\n".join(as_text(heading).casefold() for heading in headings if heading)
    return f"layout {zlib.crc32(written.encode(errors='replace')):08x}: "


def renamed(headings: list[str], renames: Mapping[str, str]) -> list[str]:
    """A row of headings under the user's names. Those for its layout outrank those for any table."""
    if not renames:
        return headings
    names, layout = _folded(tuple(renames.items())), _layout(headings)
    names = names | {theirs.removeprefix(layout): ours for theirs, ours in names.items() if theirs.startswith(layout)}
    return [_renamed(heading, names) for heading in headings]


@lru_cache(16)
def _folded(renames: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return {as_text(theirs).casefold(): ours.strip() for theirs, ours in renames}


def _renamed(heading: str, names: Mapping[str, str]) -> str:
    """The user's name for a heading. A unit in brackets carries over, unless the whole heading is given one anew."""
    stem, unit = re.fullmatch(r"(.*?) ?([(\[][^()\[\]]*[)\]])?", heading).groups("")  # type: ignore[union-attr]
    ours = names.get(heading.casefold(), names.get(stem.casefold()))
    if ours is None:
        return heading
    if ours.casefold() in ("", "ignore"):
        return IGNORED
    if unit and is_unit_cell(unit) and not (heading.casefold() in names and ours.endswith((")", "]"))):
        return re.split(r" ?[(\[]", ours)[0] + " " + unit
    return ours


def candidates(sheet: Sheet, columns: Sequence[Column], renames: Mapping[str, str]) -> Iterator[Header]:
    """Each of the top rows that names any of the columns, as a header."""
    rows = top_rows(sheet, min(sheet.worded + 1, SEARCHED_ROWS) if isinstance(sheet, TextSheet) else SEARCHED_ROWS)
    starts = [line for line, _ in rows] + [rows[-1][0] + 1] if rows else []
    for index, (line, cells) in enumerate(rows):
        names = renamed(cells, renames)
        if not match_header(names, columns):
            continue
        written = [cells]
        if index + 1 < len(rows) and _is_unit_row(rows[index + 1][1]):
            written.append(rows[index + 1][1])
            if index + 2 < len(rows) and any(below := rows[index + 2][1]) and {*map(str.lower, below)} <= _PROCESSING:
                written.append(below)
        if written[-1][0] == "TS" or len(written) > 2 or cells[0] == "TMSTAMP":
            names = [re.sub(r"\((\d+)\)$", r" \1", re.sub(r"_(?:Avg|Smp)\b", "", name)) for name in names]
        headings = [_join(*parts) for parts in zip_longest(names, *written[1:2], fillvalue="")]
        while not headings[-1]:
            headings.pop()
        # A heading that states its unit stands as it is, whatever the row of units repeats.
        own = {match.position: match.heading for match in match_header(names, columns) if match.detail}
        headings = [own.get(position, heading) for position, heading in enumerate(headings)]
        yield Header(sheet, line, starts[index + len(written)] - 1, written, headings, match_header(headings, columns))


def _is_unit_row(cells: list[str]) -> bool:
    return not any(split_number(cell)[0] for cell in cells) and any(is_unit_cell(cell) for cell in cells if cell)


def _join(name: str, unit: str = "") -> str:
    """One heading from a name and the cell below it."""
    unit = unit[1:-1] if unit.startswith(("(", "[")) else unit
    return f"{name} ({unit})" if name and name != IGNORED and unit.strip("-–") else name
