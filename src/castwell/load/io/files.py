"""All of one test's files, and each of their sheets."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from castwell.core.errors import InputError
from castwell.core.ground.ags import is_ags
from castwell.core.limits import account, is_set_aside
from castwell.core.messages import NO_COLUMN
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.core.tables import Column
from castwell.core.tables.columns import PILE
from castwell.core.tables.header import Header, candidates, likely_headings, unplaced
from castwell.core.tables.reader import read_rows
from castwell.core.tables.sheets import Sheet, WorkSheet, open_sheets
from castwell.core.units import is_unit
from castwell.load import messages
from castwell.load.config import LoadTest, gauge_name
from castwell.load.io import readings, remarks, spt, unused
from castwell.load.io.columns import (
    COLUMNS,
    DIALS,
    LOAD,
    LOAD_CELL,
    LOADS,
    LOWER_TOP,
    MOVEMENTS,
    PRESSURE,
    PULL,
    SETTLEMENT,
    SHARE,
    STRAINS,
    TIMES,
    TOTAL,
    TWO_CELLS,
    UPLIFT,
)
from castwell.load.io.layout import has, log_header, own_sheets, settled, without_results
from castwell.load.io.loads import choose_load
from castwell.load.io.timing import read_timed
from castwell.load.recording import Borehole, DirectionClue, LoadRecord, Movements, Strains

_LEVELS = (Column("level", "text", ("gauge level", "gauge", "gage")), spt.DEPTH)
_OFFERED = [column for column in COLUMNS if column not in (LOAD_CELL, SHARE, TOTAL, PULL, LOWER_TOP, *TWO_CELLS)]
MOST_ROWS = 200_000
_PULLING = re.compile(r"(?<![a-z])(?:tension|tensile|uplift|pull[ _-]?out|traction|zugversuch)(?![a-z])", re.I)
_DIGEST = re.compile(r"summary|results?|charts?|graphs?|plots?|report|cover", re.I)


def claims(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a file is a table of loads with movements or strains. An SPT log alone is no test."""
    with suppress(InputError, OSError):
        headers = (log_header(sheet, renames) for sheet in open_sheets(path, top=True))
        return any(each and _is_log(each) and each.heads_numbers(m.position for m in each.matches) for each in headers)
    return False


def read_recording(test: LoadTest, pile: Pile) -> LoadRecord:
    """One table gives the movements. The others may give strains, gauges' depths and boreholes."""
    movements: dict[str, Movements] = {}
    summaries: dict[str, tuple[Movements, list[Message]]] = {}
    strains: list[Strains] = []
    depths: dict[str, float] = {}
    holes: list[Borehole] = []
    notes: list[Message] = []
    for path in test.files():
        if path in (test.schedule, test.jack_calibration) and path not in test.readings:
            continue
        if path == test.spt or is_ags(path):
            holes += spt.read_boreholes(path, pile.columns) if test.spt in (None, path) else []
            if path not in test.readings or is_ags(path):
                continue
        sheets: Sequence[Sheet] = open_sheets(path)
        books = [[each] for each in own_sheets(sheets, pile.name)] if isinstance(sheets[0], WorkSheet) else [[*sheets]]
        found = [_best(ways, pile.columns) for ways in books]
        placed = False
        for header in [header for header in found if header and _is_log(header)]:
            placed, own = True, list[Message]()
            if isinstance(header.sheet, WorkSheet) and is_set_aside(header.sheet.name, test.set_aside):
                notes += account("sheets", [header.sheet.name], test.set_aside)
                continue
            moved, strained = _read_log(header, test, pile, own)
            if moved and isinstance(header.sheet, WorkSheet) and _DIGEST.search(header.sheet.name):
                summaries[_name(header)] = moved, own
            else:
                movements |= {_name(header): moved} if moved else {}
                notes += own
            strains += [strained] if strained else []
        for ways, log in zip(books, found, strict=True):
            if _is_log(log):
                continue
            if blows := _naming(ways, spt.COLUMNS, pile.columns):
                holes += spt.boreholes_below(blows) if test.spt is None else []
            elif levels := _naming(ways, (*_LEVELS, PILE), pile.columns):
                depths |= _depths(levels, pile.name)
            elif log and isinstance(log.sheet, WorkSheet) and (has(log, STRAINS, DIALS) or _is_half_a_log(log)):
                how = "Each needs a column of loads, beside its movements or strains."
                notes += account("sheets", [log.sheet.name], test.set_aside, how)
            placed = placed or bool(blows or levels)
        if not placed:
            if nearest := max(filter(None, found), key=Header.score, default=None):
                _require(nearest)
            raise unplaced(messages.NO_HEADER(path), likely_headings(sheets), _OFFERED)
    for name, (moved, own) in summaries.items():
        if any(_sums_up(moved, whole) for whole in movements.values()):
            notes.append(messages.SUMMARY_SHEET(name=name))
        else:
            movements[name] = moved
            notes += own
    if len(movements) != 1:
        raise (messages.TWO_RECORDS if movements else messages.NO_RECORD)(
            test.readings[0], names=" and ".join(movements)
        )
    (only,) = movements.values()
    return LoadRecord(only, tuple(strains), depths | test.gauge_depths, tuple(holes), tuple(notes))


def _is_log(header: Header | None) -> bool:
    return header is not None and has(header, *LOADS) and has(header, *MOVEMENTS, STRAINS)


def _best(ways: Sequence[Sheet], renames: Mapping[str, str]) -> Header | None:
    """A text may be read under several separators."""
    return max(filter(None, (log_header(sheet, renames) for sheet in ways)), key=Header.score, default=None)


def _naming(ways: Sequence[Sheet], columns: Sequence[Column], renames: Mapping[str, str]) -> Header | None:
    found = (header for sheet in ways for header in candidates(sheet, columns, renames))
    whole = [header for header in found if all(has(header, column) for column in columns if column.required)]
    return max(whole, key=Header.score, default=None)


def _read_log(
    header: Header, test: LoadTest, pile: Pile, notes: list[Message]
) -> tuple[Movements | None, Strains | None]:
    header, aside = unused.without_set_aside(header, test.set_aside)
    header = without_results(settled(_without_idle(header, test)), notes)
    _require(header)
    table = read_timed(unused.with_others(remarks.with_remarks(header)), pile.name, test.date_order, pile.timezone)
    if len(table.lines) > MOST_ROWS:
        raise messages.TOO_MANY(table.path, count=len(table.lines), what="rows", most=MOST_ROWS)
    notes += [*aside, *table.notes]
    choose_load(table, test, pile.columns, notes)
    notes += [*unused.unexplained(table), *remarks.bad_news(table, test.set_aside)]
    moved = readings.read_movements(table, test.set_aside, notes)
    if moved and moved.up_mm is None and not moved.tension and (word := _pulling(header)):
        moved = replace(moved, tension=DirectionClue(f'its file\'s name or title says "{word}"', False))
    return moved, readings.read_strains(table, test, notes)


def _without_idle(header: Header, test: LoadTest) -> Header:
    """Beside a load, and with no ram, only a single pressure with its unit is read. Beside a settlement, an uplift is
    not the head's, unless the test is in tension."""
    idle = []
    known = [is_unit(match.detail, PRESSURE.unit) for match in header.matches if match.column is PRESSURE] == [True]
    if has(header, LOAD, LOAD_CELL, SHARE, PULL) and not (known or test.ram_area_m2 or test.jack_calibration):
        idle.append(PRESSURE)
    if has(header, SETTLEMENT, TOTAL) and has(header, UPLIFT):
        idle += [SETTLEMENT, TOTAL] if test.direction == "tension" else [UPLIFT]
    return header._replace(matches=[match for match in header.matches if match.column not in idle])


def _pulling(header: Header) -> str | None:
    """A word for a tension test in the file's name, the sheet's, or the rows above the header."""
    title = [str(cell) for _, cells in islice(header.sheet.rows(), header.line - 1) for cell in cells]
    found = _PULLING.search(" ".join([_name(header), *title]))
    return found[0] if found else None


def _is_half_a_log(header: Header) -> bool:
    """Timed readings with no loads, or loads beside lengths that have no known name."""
    lengths = any(re.search(r"\b(?:mm|in)\W*$", heading.replace("_", " ")) for heading in header.headings)
    return lengths and (has(header, *LOADS) or (has(header, *MOVEMENTS) and has(header, *TIMES)))


def _sums_up(summary: Movements, whole: Movements) -> bool:
    """A sheet that is named as a summary is one only if it shows nothing worse than the readings do."""
    return bool(summary.down_mm.max() <= 1.02 * whole.down_mm.max() + 0.1)


def _require(header: Header) -> None:
    for name, columns in (("load", LOADS), ("settlement", (*MOVEMENTS, STRAINS))):
        if not has(header, *columns):
            raise unplaced(NO_COLUMN(*header.at(), name=name), header.headings, _OFFERED)


def _depths(header: Header, pile: str) -> dict[str, float]:
    table = read_rows(header, pile=pile)
    named = zip(table.text["level"], table.numbers["depth"].tolist(), strict=True)
    return {gauge_name(name): depth for name, depth in named if isinstance(name, str) and np.isfinite(depth)}


def _name(header: Header) -> str:
    sheet = header.sheet
    return f'{sheet.path.name} (sheet "{sheet.name}")' if isinstance(sheet, WorkSheet) else sheet.path.name
