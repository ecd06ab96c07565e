"""Which tables in a pile's files hold its readings, and what their rows, their columns and their names say."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from castwell.core.errors import ColumnsError, InputError
from castwell.core.limits import is_set_aside
from castwell.core.loggers.channels import OTHER_RECORDS, WIRE, split_unit
from castwell.core.loggers.clocks import CLOCK, ELAPSED
from castwell.core.loggers.reader import TEMPERATURE, account_for_sheets, named_after, sensor_roles
from castwell.core.names import name_key
from castwell.core.reasons import Message, Refusal
from castwell.core.tables.cells import as_text
from castwell.core.tables.columns import PILE
from castwell.core.tables.header import Header, candidates, likely_headings
from castwell.core.tables.sheets import Sheet, TextSheet, WorkSheet, open_sheets
from castwell.core.units import convert, is_unit, split_number
from castwell.thermal.io import messages
from castwell.thermal.io.headings import Meaning, read_heading
from castwell.thermal.io.placing import Placing, place_columns

MANY = 8  # so many depths or numbered sensors against time can only be a wire
_NAMED = re.compile(rf"(?<![a-z])(?:{WIRE}[\W_]*(?:(?:no|nr|id)[\W_]*)?(\d+)|{WIRE}[\W_]+([a-z]))(?![a-z])")
_SHORT = re.compile(r"(?<![a-z])w[ _-]?(\d+)")
_LISTED, _MOST_HEADINGS = 12, 10_000


class Hints(NamedTuple):
    """What the user has said about the pile's tables."""

    renames: Mapping[str, str]
    depth_unit: str | None = None
    wires: tuple[str, ...] = ()
    placing: Placing = Placing()


class Layout(NamedTuple):
    """``header`` matches only the columns that describe a row. ``series`` are the temperatures, by position."""

    header: Header
    series: dict[int, Meaning]

    @property
    def has_time(self) -> bool:
        return bool(self.header.keys & {"time", "elapsed"}) or any(said.has_time for said in self.series.values())

    @property
    def is_sure(self) -> bool:
        """Whether so much of the row is understood that no other row or separator need be tried."""
        return (
            self.has_time
            and self.score()[2]
            and (len(set(self.series.values())) >= MANY or self.score()[:2] >= (True, 3))
        )

    def score(self) -> tuple[bool, int, bool, int]:
        """Temperatures; then more kinds of column; then a row that is no comment; then more distinct series."""
        return bool(self.series), len(self.header.keys), self.header.score()[1], len(set(self.series.values()))

    def is_of_a_pile(self) -> bool:
        """A pour's sensors, a calorimeter's record and a schedule have temperatures too, but none along a wire."""
        header, series = self.header, self.series.values()
        headings = " | ".join(header.headings).lower()
        if not header.keys - {"pile"} or OTHER_RECORDS.search(headings):
            return False
        if not header.heads_numbers(list(self.series)[:MANY]):
            return False
        many = len(series) >= max(MANY, len(header.headings) - 4)
        wired = "wire" in header.keys or any(said.wire for said in series if said.has_place)
        wired = wired or bool(re.search(WIRE, f"{headings} {header.sheet.path.stem} {header.sheet.name}".lower()))
        along = bool(header.keys & {"depth", "elevation"})
        if not (many or wired or along) and sensor_roles(header) & {"core", "surface"}:
            return False
        placed = along or "sensor" in header.keys or any(said.has_place for said in series)
        return placed and (any(said.warm for said in series) or (wired and bool(series)) or many)

    def refusal(self, lack: Refusal) -> ColumnsError:
        """Says what the table lacks, and gives the ``[columns]`` lines to fill in."""
        header = self.header
        loose = [position for position, name in header.unmatched().items() if name and position not in self.series]
        error = unplaced(lack(*header.at()), [header.rows[0][position] for position in loose or sorted(self.series)])
        error.headings = [name for name in header.rows[0] if name]
        return error


def unplaced(lack: InputError, names: Sequence[str]) -> ColumnsError:
    names = [name for name in dict.fromkeys(names) if name]
    lines = [f'{json.dumps(name[:120], ensure_ascii=False)} = "..."' for name in names[:_LISTED]]
    if len(names) > _LISTED:
        lines.append(f"# and {len(names) - _LISTED} more")
    return ColumnsError(lack, names, messages.NAME_THE_COLUMNS.format(lines="\n".join(lines)) if names else "")


def best_layout(sheet: Sheet, hints: Hints) -> Layout | None:
    """The row of a sheet that reads best as a header. None if no row names any column that castwell knows."""
    layouts, tried = [], 0
    columns = [*place_columns(hints.depth_unit), CLOCK, ELAPSED, PILE, TEMPERATURE]
    for header in candidates(sheet, columns, hints.renames):
        layouts += [_layout(each, hints) for each in (header, *_stacked(header, hints))]
        if (tried := tried + len(header.headings)) > _MOST_HEADINGS or any(each.is_sure for each in layouts):
            break
    return max(layouts, key=Layout.score, default=None)


def _layout(header: Header, hints: Hints) -> Layout:
    rows = {match.position: match for match in header.matches if match.column is not TEMPERATURE}
    named = {match.position for match in header.matches if match.column is TEMPERATURE}
    series = {}
    for position, heading in enumerate(header.headings):
        said, (name, unit) = read_heading(heading, hints.wires), split_unit(heading)
        if hints.placing.knows(name) and position not in rows:
            said = said or Meaning(unit)
            said = said._replace(names=(name, *said.names), bare=None, clock=None)
        if said is not None and not said.is_plain:
            rows.pop(position, None)
            series[position] = said
        elif position in named:
            series[position] = said or Meaning(unit, warm=True)
    header = header._replace(matches=list(rows.values()))
    return Layout(header, _fitting(series, header.keys, hints))


def _fitting(series: dict[int, Meaning], keys: set[str], hints: Hints) -> dict[int, Meaning]:
    """The columns that say just what the rows leave unsaid, with their bare numbers understood."""
    placed, timed = bool(keys & {"depth", "elevation", "sensor"}), bool(keys & {"time", "elapsed"})
    fitting = {}
    for position, said in series.items():
        whole = int(said.bare) if said.bare is not None and said.bare.is_integer() and said.bare >= 0 else None
        if placed and timed and said.wire is None and (whole, said.sensor) != (None, None):
            said = Meaning(said.unit, said.warm, wire=str(said.sensor if whole is None else whole))
        elif said.bare is not None and placed and 30_000 < said.bare < 70_000:  # a spreadsheet's date
            said = said._replace(bare=None, clock=repr(said.bare))
        elif said.bare is not None and not placed and whole is not None and hints.placing:
            said = said._replace(bare=None, sensor=whole)
        elif said.bare is not None and not placed and is_unit(hints.depth_unit or "", "m"):
            said = said._replace(bare=None, depth_m=float(convert(said.bare, hints.depth_unit or "", "m")))
        twice = (said.wire and "wire" in keys) or (said.has_place and placed) or (said.has_time and timed)
        if not twice and said.bare is None:
            fitting[position] = said
    # Beside a set of wires, sensors or times, a column that says less or is of another kind is the logger's own.
    for says in (lambda s: s.has_place, lambda s: s.has_time, lambda s: s.wire):
        saying = {position: said for position, said in fitting.items() if says(said)}
        if len(saying) > 1 or not any(said.is_plain for said in fitting.values()):
            fitting = saying or fitting
    plain = {position: said for position, said in fitting.items() if said.is_plain}
    return plain or fitting


def _stacked(header: Header, hints: Hints) -> Iterator[Header]:
    """The header joined with a row of wires above it, or with a row of depths or sensors below it."""
    own = {match.position for match in header.matches}
    near = dict(islice(header.sheet.rows(max(header.line - 2, 0)), 2 + header.last_line - max(header.line - 1, 1)))
    above, below = ([as_text(cell) for cell in near.get(line, ())] for line in (header.line - 1, header.last_line + 1))
    if headings := _joined(above, header.headings, own, hints):
        yield header._replace(headings=headings[: len(header.headings)])
    corner = [below[position] for position in own if position < len(below)]
    if any(split_number(cell)[0] for cell in corner) or not any(below):
        return
    units = [found[1] for cell in corner if (found := re.fullmatch(r"depth[ _]*[(\[]?(\w+)[)\]]?", cell.lower()))]
    lower = [f"{cell} {units[0]}" if units and cell else cell for cell in below]
    lower = [header.headings[position] if position in own else cell for position, cell in enumerate(lower)]
    if headings := _joined(header.headings, lower, own, hints):
        top = [upper or cell for upper, cell in zip_longest(header.rows[0], below, fillvalue="")]
        yield header._replace(headings=headings, last_line=header.last_line + 1, rows=[top, below])


def _joined(upper: Sequence[str], lower: Sequence[str], own: set[int], hints: Hints) -> list[str] | None:
    """A wire's label stands for the blank cells to its right, as in a merged cell. None if no wire is named."""
    joined, wire, named = [], "", False
    if upper and re.fullmatch(WIRE, upper[0].lower()):
        upper = ["", *(cell and f"wire {cell}" for cell in upper[1:])]
    for position, (top, bottom) in enumerate(zip_longest(upper, lower, fillvalue="")):
        if top:
            said = read_heading(top, hints.wires)
            wire = top if said and said.wire and not said.has_place else ""
        both = bool(wire and bottom and position not in own)
        joined.append(f"{wire} {bottom}" if both else bottom)
        named |= both
    return joined if named and max(own, default=0) < len(lower) else None


def find_layouts(sheets: Sequence[Sheet], hints: Hints) -> list[Layout]:
    """The one best reading of a text, or that of each sheet of a workbook."""
    found: list[Layout] = []
    for sheet in sheets:
        if isinstance(sheet, TextSheet):
            last_resort = sheet.separator == " "  # spaces part the words of headings too
            if any(each.is_sure or (last_resort and each.series and each.header.keys) for each in found):
                break
        if layout := best_layout(sheet, hints):
            found.append(layout)
    return found if not found or isinstance(sheets[0], WorkSheet) else [max(found, key=Layout.score)]


def read_layouts(path: Path, hints: Hints, pile: str, set_aside: Sequence[str]) -> tuple[list[Layout], list[Message]]:
    """A file's tables of temperatures, and an account of its other sheets. Sheets named after the pile are its own."""
    sheets = open_sheets(path)
    found = find_layouts([s for s in sheets if not (s.name and is_set_aside(s.name, set_aside))] or sheets, hints)
    if not found:
        raise unplaced(messages.NO_TABLE(path), likely_headings(sheets))
    tables = [layout for layout in found if layout.series and layout.header.keys - {"pile"}]
    if not tables:
        best = max(found, key=Layout.score)
        if best.series:
            raise best.refusal(messages.NO_ROW_COLUMNS)
        bare = any(re.fullmatch(r"[\d.,]+", heading) for heading in best.header.headings)
        raise best.refusal(messages.BARE_HEADINGS if bare else messages.NO_TEMPERATURE_COLUMN)
    logs = [layout.header.sheet for layout in tables if layout.is_of_a_pile()]
    tables = [layout for layout in tables if named_after(layout.header.sheet, pile)] or tables
    tables = [layout for layout in tables if layout.has_time] or tables
    for layout in found:  # a wire's sheet that can't be read must not pass for a sheet of notes
        alike = any(
            (other.header.keys, len(other.header.headings)) == (layout.header.keys, len(layout.header.headings))
            for other in tables
        )
        if not layout.series and (alike or _NAMED.search(layout.header.sheet.name.lower())):
            raise layout.refusal(messages.SHEET_UNREAD)
    return tables, account_for_sheets(sheets, [layout.header.sheet for layout in tables], logs, pile, set_aside)


def file_wires(layouts: Sequence[Layout]) -> list[str]:
    """The wire that each table is of: as its sheet, file or title says, or else by how their names differ."""
    names = [f"{layout.header.sheet.path.stem} | {layout.header.sheet.name}".lower() for layout in layouts]
    short = _labels(_SHORT, names)
    if labels := _labels(_NAMED, names) or (short if len(set(short)) > 1 else []):
        return labels
    if len(layouts) == 1:
        return ["1"]
    if len(set(labels := _labels(_NAMED, [layout.header.title().lower() for layout in layouts]))) > 1:
        return labels
    if len(set(names)) < len(names):  # files of one name, in a folder for each wire
        names = [f"{layout.header.sheet.path.parent.name} {name}" for layout, name in zip(layouts, names, strict=True)]
    words = [[word or str(number) for number, word in name_key(name)] for name in names]
    for end in (0, -1):
        while all(len(each) > 1 for each in words) and len({each[end] for each in words}) == 1:
            words = [each[1:] if end == 0 else each[:-1] for each in words]
    return [" ".join(each).upper() or "1" for each in words]


def _labels(pattern: re.Pattern[str], texts: Sequence[str]) -> list[str]:
    """The last wire that each text names; nothing unless they all name one."""
    found = [list(pattern.finditer(text)) for text in texts]
    return [each[-1][each[-1].lastindex or 0].upper() for each in found] if all(found) else []
