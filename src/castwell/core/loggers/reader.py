"""From the tables that loggers write to each sensor's temperatures in order, with an account of what was left out."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core import messages
from castwell.core.errors import InputError
from castwell.core.limits import account, is_set_aside
from castwell.core.loggers.channels import (
    DEGREES,
    Channel,
    Role,
    could_be_temperature,
    holds_temperatures,
    read_channel,
    role_of,
)
from castwell.core.loggers.clocks import with_stopwatch
from castwell.core.loggers.endings import without_half_row, without_totals
from castwell.core.names import name_key
from castwell.core.reasons import Message
from castwell.core.tables import Column, DateOrder, InputTable
from castwell.core.tables.cells import as_text
from castwell.core.tables.columns import Match
from castwell.core.tables.header import IGNORED, Header, once_each
from castwell.core.tables.reader import read_rows
from castwell.core.tables.sheets import Sheet, WorkSheet
from castwell.core.units import split_number

TEMPERATURE = Column("temperature", "number", ("(?:concrete )?(?:temperature|temp)", "t"), "degC", required=False)

_SAMPLED_CELLS = 200
_FEWEST_LOGGED_ROWS = 10
_MOST_TURNS = 0.1  # two downloads of one logger may share this much of a sensor's steps without agreeing on times
_SUMMARY_SHEET = re.compile(r"summary|results?|charts?|graphs?|plots?|report|cover", re.I)
_PART_OF_A_LOG = re.compile(r"w|wire|cable|string|tube|leg|sheet|day|part|page|data|log|logger|sensor|ch|channel")


class LogSettings(NamedTuple):
    """What a user has said about a log. ``start`` is the time that hours count from, and ``pile`` picks its rows."""

    temperature_unit: str | None = None
    date_order: DateOrder | None = None
    start: datetime | None = None
    pile: str | None = None


class Logged(NamedTuple):
    """A table's temperatures as (column, row), from the columns at ``positions``.

    Its other columns that may be temperatures are ``unused``, or ``ignored`` if the user has named them so.
    """

    table: InputTable
    positions: list[int]
    temperature_c: NDArray[np.float32]
    unused: list[Channel]
    ignored: list[Channel]

    def part(self, sensors: Sequence[Any], sensor: NDArray[np.int32], hours: NDArray[np.float64]) -> "LogPart":
        path, word, lines = self.table.path, self.table.row_word, self.table.lines
        return LogPart(
            sensors, sensor, hours, self.temperature_c, lambda row: (path, f"{word} {lines[row]}"), self.table.notes
        )


class LogPart(NamedTuple):
    """The readings in one table, or along one leg of a fibre.

    Attributes
    ----------
    temperature_c
        As (column, row), NaN where there is none.
    sensor, hours
        Each reading's index into ``sensors``, and its time. Both broadcast to the temperatures' shape.
    place
        The file that holds a row, and where in it.
    """

    sensors: Sequence[Any]
    sensor: NDArray[np.int32]
    hours: NDArray[np.float64]
    temperature_c: NDArray[Any]
    place: Callable[[int], tuple[Path, str]]
    messages: Sequence[Message] = ()


class SensorSeries(NamedTuple):
    """Each reading's sensor, time and temperature, sorted by sensor and then by time."""

    sensor: NDArray[np.int32]
    hours: NDArray[np.float64]
    temperature_c: NDArray[Any]

    def only(self, which: NDArray[Any] | slice) -> "SensorSeries":
        return SensorSeries(self.sensor[which], self.hours[which], self.temperature_c[which])


def read_temperatures(
    header: Header, meanings: Mapping[int, tuple[object, str | None]], settings: LogSettings
) -> Logged:
    """Read the columns that ``header`` matches, which describe a row, and the temperatures.

    ``meanings`` has, by position, what each column of temperatures stands for and the unit in its heading. A column
    with no unit there or in its cells has the user's, or else the title's.
    """
    once_each(header, {match.position: (match.column, None) for match in header.matches})
    units = {position: meanings[position][1] for position in once_each(header, meanings)}
    header, notes = without_totals(header, [match.position for match in header.matches if match.column.kind != "text"])
    unit = settings.temperature_unit
    if unit is None and (unstated := [position for position, own in units.items() if own is None]):
        titled = {f"deg{''.join(letters).upper()}" for letters in re.findall(DEGREES, header.title().lower())}
        if len(titled) == 1:
            notes.append(messages.UNIT_IN_TITLE(unit=(unit := titled.pop())))
        elif not any(all(split_number(cell)) for position in unstated[:5] for cell in header.sample(position)):
            raise messages.NO_TEMPERATURE_UNIT(*header.at(), heading=header.headings[unstated[0]])
    family = Column("series", "number", unit="degC", default_unit=unit, family=True)
    series = [Match(family, n, header.headings[n], own or "", str(n), 0) for n, own in units.items()]
    header, cut = without_half_row(header._replace(matches=[*with_stopwatch(header).matches, *series]))

    loose = {
        position: read_channel(
            (header.rows[0][position] if heading == IGNORED else heading) or f"column {position + 1}"
        )
        for position, heading in header.unmatched().items()
        if position not in meanings
    }
    loose = {position: channel for position, channel in loose.items() if could_be_temperature(channel)}
    others = [Match(Column(f"other {n}", "text"), n, header.headings[n], "", "", 0) for n in loose]
    header = header._replace(matches=[*header.matches, *others])
    table = read_rows(header, date_order=settings.date_order, near=settings.start, pile=settings.pile)
    table.notes.extend([*notes, messages.HALF_ROW(place=cut)] if cut else notes)
    with np.errstate(over="ignore"):  # an absurd value becomes infinite, and is screened like any other
        values = np.array([*table.families.pop("series").values()], np.float32)
    logged = Logged(table, list(units), values, [], [])
    for position, channel in loose.items():
        cells = table.text.pop(f"other {position}").categories
        if holds_temperatures(channel, cells if len(cells) <= _SAMPLED_CELLS else _spread(channel, cells)):
            (logged.ignored if header.headings[position] == IGNORED else logged.unused).append(channel)
    return logged


def _spread(channel: Channel, cells: Any) -> Iterable[str]:
    """A sample of many distinct cells. So many whole numbers are no temperatures, unless their heading says so."""
    some = cells[:: len(cells) // _SAMPLED_CELLS]
    return some if channel.warm or not all(cell.isdecimal() for cell in some) else ()


def in_one_date_order(
    read: Callable[[DateOrder | None], list[LogPart]], order: DateOrder | None, tables: int
) -> tuple[list[LogPart], list[Message]]:
    """Dates that one of several tables can't settle are settled by the others."""
    try:
        return read(order), []
    except InputError:
        ways = {}
        for each in ("day_first", "month_first") if tables > 1 and order is None else ():
            with suppress(InputError):
                ways[each] = read(each)
        if len(ways) != 1:
            raise
        ((chosen, parts),) = ways.items()
        return parts, [messages.COMMON_DATE_ORDER(order=chosen.replace("_", " "))]


def sensor_roles(header: Header) -> set[Role | None]:
    """The places in a pour that a table's headings name, or the first cells of its column of sensors."""
    labels = [
        cell for match in header.matches if match.column.key == "sensor" for cell in header.sample(match.position)
    ]
    return {role_of(read_channel(name).name) for name in (*header.unmatched().values(), *labels)}


def named_after(sheet: Sheet, name: str) -> bool:
    """Whether a workbook's sheet bears the name of this pile or pour."""
    key = name_key(name)
    return bool(key) and name_key(sheet.name)[: len(key)] == key


def account_for_sheets(
    sheets: Sequence[Sheet], used: Sequence[Sheet], logs: Sequence[Sheet], name: str, set_aside: Sequence[str]
) -> list[Message]:
    """What became of a workbook's sheets that were not used.

    One may belong if it is among ``logs``, whose headings name temperatures, or if it is about as long as those used.
    A summary does not, and beside a sheet that is named after the pile or pour, nor does a sheet named after another.
    """
    left = [sheet for sheet in sheets if isinstance(sheet, WorkSheet) and all(sheet is not own for own in used)]
    if not left:
        return []
    fewest = max(_FEWEST_LOGGED_ROWS, min(map(_rows_of_numbers, used)) // 2)
    own_sheet = any(named_after(sheet, name) for sheet in used)

    def may_belong(sheet: WorkSheet) -> bool:
        words = [word for _, word in name_key(sheet.name) if word]
        anothers = own_sheet and not named_after(sheet, name) and not any(map(_PART_OF_A_LOG.fullmatch, words))
        if is_set_aside(sheet.name, set_aside):
            return True
        if _SUMMARY_SHEET.search(sheet.name) or (anothers and re.search(r"\d", sheet.name)):
            return False
        return any(sheet is log for log in logs) or _rows_of_numbers(sheet) >= fewest

    doubtful = [sheet.name for sheet in left if may_belong(sheet)]
    said = account("sheets", doubtful, set_aside, messages.HOW_TO_USE_SHEETS)
    if others := [sheet.name for sheet in left if sheet.name not in doubtful]:
        said.append(messages.OTHER_SHEETS(file=left[0].path.name, names=others))
    return said


def _rows_of_numbers(sheet: Sheet) -> int:
    rows = islice(sheet.rows(), _SAMPLED_CELLS)
    return sum(sum(bool(split_number(as_text(cell))[0]) for cell in cells[:20]) > 1 for _, cells in rows)


def refuse_rival_sheets(sheets: Sequence[Sheet], labels: Sequence[Iterable[str]]) -> None:
    """Sheets of one workbook that hold the same wires or sensors may be of different piles or pours."""
    seen: dict[tuple[Path, str], str] = {}
    for sheet, own in zip(sheets, labels, strict=True):
        for label in sorted(own):
            if (first := seen.setdefault((sheet.path, label), sheet.name)) != sheet.name:
                raise messages.RIVAL_SHEETS(sheet.path, first=first, second=sheet.name, label=label)


def merge(
    parts: Sequence[LogPart],
    numbers: Sequence[Sequence[int]],
    advice: str = "",
    twins: Callable[[SensorSeries, NDArray[np.intp]], SensorSeries | None] | None = None,
) -> tuple[SensorSeries, list[Message]]:
    """The parts as one record, with identical repeats merged.

    ``numbers`` gives the place in the record of each part's sensors. ``advice`` is for repeats that differ.
    ``twins(series, repeats)`` may first give such repeats sensors of their own.
    """

    def joined(arrays: Sequence[NDArray]) -> NDArray:
        flat = [np.broadcast_to(a, part.temperature_c.shape).ravel() for a, part in zip(arrays, parts, strict=True)]
        return flat[0] if len(flat) == 1 else np.concatenate(flat)

    sensor = joined([np.array([*own, 0], np.int32)[part.sensor] for own, part in zip(numbers, parts, strict=True)])
    hours, values = joined([part.hours for part in parts]), joined([part.temperature_c for part in parts])
    order = _in_order(sensor, hours, np.flatnonzero(~np.isnan(values)).astype(np.int32))
    if not len(order):
        raise messages.NO_TEMPERATURES(parts[0].place(0)[0])
    sensor, hours, values = series = SensorSeries(sensor, hours, values).only(order)
    ends = np.cumsum([part.temperature_c.size for part in parts])

    def place(reading: int) -> tuple[Path, str]:
        number = int(np.searchsorted(ends, order[reading], "right"))
        return parts[number].place((order[reading] - ends[number]) % parts[number].temperature_c.shape[1])

    same_sensor, later = sensor[1:] == sensor[:-1], hours[1:] > hours[:-1]
    repeated = np.flatnonzero(same_sensor & ~later) + 1
    said = list(dict.fromkeys(message for part in parts for message in part.messages))
    if twins and (values[repeated] != values[repeated - 1]).any() and (parted := twins(series, repeated)):
        return parted, said
    for second in repeated[values[repeated] != values[repeated - 1]][:1]:
        (path, here), (other, there) = place(second), place(second - 1)
        there = there if other == path else f"{there} of {other.name}"
        raise messages.TWO_READINGS(
            path, here, now_c=values[second], other_c=values[second - 1], there=there, fix=advice
        )
    if len(parts) > 1:  # two downloads of one logger follow each other, and two instruments take turns
        part, onward = np.searchsorted(ends, order, "right"), same_sensor & later
        turns = np.flatnonzero(onward[1:] & onward[:-1] & (part[2:] == part[:-2]) & (part[1:-1] != part[2:]))
        if len(turns) > _MOST_TURNS * onward.sum():
            raise messages.TWO_INSTRUMENTS(*place(turns[0] + 1), other=place(turns[0])[0].name)
    if not len(repeated):
        return series, said
    return SensorSeries(*(np.delete(each, repeated) for each in series)), [*said, messages.REPEATS(count=len(repeated))]


def _in_order(sensor: NDArray[np.int32], hours: NDArray[np.float64], kept: NDArray[np.int32]) -> NDArray[np.int32]:
    """``kept``, sorted by sensor and then time. Most files need no sorting, or only by sensor."""
    if np.any(np.diff(sensor[kept]) < 0):
        kept = kept[np.argsort(sensor[kept], kind="stable")]
    sensors, times = sensor[kept], hours[kept]
    if np.any((sensors[1:] == sensors[:-1]) & (times[1:] < times[:-1])):
        kept = kept[np.lexsort((times, sensors))]
    return kept


def require(table: InputTable, lacking: NDArray[np.bool_], what: str) -> None:
    """Refuse the first row with a temperature that lacks its time, its sensor or its depth."""
    if lacking.any():
        raise messages.READING_LACKS(*table.at(int(np.argmax(lacking.any(axis=0)))), what=what)
