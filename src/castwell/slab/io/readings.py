"""A logger's temperatures from a pour: a column for each sensor, or a row for each reading, in one file or several."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from castwell.core import messages as common
from castwell.core.errors import InputError
from castwell.core.limits import is_set_aside
from castwell.core.loggers import reader, screening
from castwell.core.loggers.channels import (
    OTHER_RECORDS,
    WIRE,
    Channel,
    Role,
    account_for,
    could_be_temperature,
    is_housekeeping,
    read_channel,
    role_of,
)
from castwell.core.loggers.clocks import CLOCK, ELAPSED, row_hours
from castwell.core.loggers.reader import LogPart, LogSettings, SensorSeries
from castwell.core.names import name_key
from castwell.core.reasons import Message
from castwell.core.tables import Column, DateOrder
from castwell.core.tables.header import Header, candidates, likely_headings, unplaced
from castwell.core.tables.sheets import Sheet, WorkSheet, open_sheets
from castwell.slab import messages
from castwell.slab.config import ReadingsDescription
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.weather import LONGEST_H

MOST_SENSORS = 100
COLDEST_C = -50.0  # no site's air is colder, so a lower reading is an error code
LEAST_SPIKE_K = 8.0  # sun, rain or a lifted blanket moves a sensor under a face by less, for one reading
LONGEST_OUTAGE_H = 6.0
STUCK_AIR_H = 24.0  # air that has varied doesn't then hold one value through a day and a night

_SENSOR = Column("sensor", "text", ("sensor (?:name|id)", "location", "position", "channel"), required=False)
ROWS = (CLOCK, ELAPSED, _SENSOR)
_WEATHER_OR_A_PILE = re.compile(rf"wind|solar|radiation|rain|{WIRE}|depth|elevation|\bw\d|\d ?(?:m|ft)\b")


class LoggedSensor(NamedTuple):
    """Readings in order, at hours since the start of the pour."""

    name: str
    role: Role
    time_h: Array
    temperature_c: Array


@dataclass(frozen=True)
class PourReadings:
    """The sensors that count. ``messages`` has notes on the reading, and doubts about what could not be used."""

    sensors: tuple[LoggedSensor, ...]
    messages: tuple[Message, ...]

    @property
    def until_h(self) -> float:
        return float(max(sensor.time_h[-1] for sensor in self.sensors))

    def of(self, role: Role) -> list[LoggedSensor]:
        return [sensor for sensor in self.sensors if sensor.role == role]


def claims(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a file could be a pour's log: temperatures against time, not along a wire. Only its top is looked at."""
    with suppress(InputError, OSError):
        return any(map(_is_log, _headers(open_sheets(path, top=True), renames)))
    return False


def read_readings(
    given: ReadingsDescription,
    start: datetime | None,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    name: str = "",
) -> PourReadings:
    """Read the log of the pour ``name``, leaving out and counting what no concrete could have read."""
    headers: list[Header] = []
    said: list[Message] = []
    for path in given.files():
        sheets = open_sheets(path)
        own, logs = _own_tables(sheets, given, columns or {}, name)
        headers += own
        said += reader.account_for_sheets(sheets, [header.sheet for header in own], logs, name, given.set_aside)
    file = headers[0].sheet.path

    def read(order: DateOrder | None) -> list[LogPart]:
        return [_part(header, given, LogSettings(given.temperature_unit, order, start), timezone) for header in headers]

    parts, notes = reader.in_one_date_order(read, given.date_order, len(headers))
    found = [channel for part in parts for channel, _ in part.sensors]
    titles = list(dict.fromkeys(channel.title for channel in found))
    for wanted in (*given.core, *given.surface, *given.air):
        if not any(_is_called(channel, wanted) for channel in found):
            raise messages.NO_SUCH_SENSOR(file, name=wanted, names=titles)
    if not any(role == "core" for part in parts for _, role in part.sensors):
        raise messages.NO_CORE(file, names=titles)
    unused = [channel for part in parts for channel, role in part.sensors if role is None]
    unused = [channel for channel in unused if not is_housekeeping(channel.heading)]
    said += [*notes, *account_for("sensors", unused, given.set_aside, messages.HOW_TO_USE_SENSORS)]

    names, series, notes = _joined(parts, headers, common.GIVE_THE_ZONE if start and not timezone else "")
    if len(names) > MOST_SENSORS:
        raise messages.TOO_MANY_SENSORS(file, count=len(names), most=MOST_SENSORS)
    said += notes
    sensors = []
    for number, (title, role) in enumerate(names):
        sensor, notes = _screened(title, role, series.only((series.sensor == number) & (series.hours >= 0)))
        said += notes
        if len(sensor.time_h):
            sensors.append(sensor)
    if not any(sensor.role == "core" for sensor in sensors):
        raise messages.NO_CORE_READINGS(file)
    return PourReadings(tuple(sensors), tuple(dict.fromkeys(said)))


def _channels(header: Header, named: Sequence[str] = ()) -> dict[int, Channel]:
    """By position, the columns that the user has ``named``, or whose headings leave it open what they hold."""
    found = {position: read_channel(heading) for position, heading in header.unmatched().items() if heading}
    return {n: own for n, own in found.items() if could_be_temperature(own) or any(_is_called(own, x) for x in named)}


def _headers(sheets: Sequence[Sheet], renames: Mapping[str, str]) -> list[Header]:
    """The best header with a time in a text, or in each sheet of a workbook."""

    def score(header: Header) -> tuple[bool, bool, int, int]:
        known = sum(channel.warm or bool(role_of(channel.name)) for channel in _channels(header).values())
        cut_at_spaces = getattr(header.sheet, "separator", "") == " "
        return known > 0 and not cut_at_spaces, not header.rows[0][0].startswith("# "), known, len(header.headings)

    found: list[Header] = []
    for sheet in sheets:
        if timed := [each for each in candidates(sheet, ROWS, renames) if each.keys - {_SENSOR.key}]:
            found.append(max(timed, key=score))
            if not sheet.name and len(found[-1].headings) > 2 and score(found[-1])[2] > 1:  # no other separator can do
                break
    if not found or isinstance(sheets[0], WorkSheet):
        return found
    return [max(found, key=lambda header: (len(header.headings) > 1, *score(header)[:3]))]


def _is_log(header: Header) -> bool:
    headings, channels = " | ".join(header.headings).lower(), _channels(header)
    times = [cell for match in header.matches if match.column is not _SENSOR for cell in header.sample(match.position)]
    timed = any(re.search(r"^[\d.,-]+ ?[a-z]*$|\d:\d\d", cell) for cell in times)
    if OTHER_RECORDS.search(headings) or not timed or not header.heads_numbers(channels):
        return False
    if reader.sensor_roles(header) & {"core", "surface"}:
        return not re.search(WIRE, headings)
    warm = any(channel.warm and role_of(channel.name) != "air" for channel in channels.values())
    return warm and not _WEATHER_OR_A_PILE.search(f"{headings} {header.sheet.path.stem} {header.sheet.name}".lower())


def _own_tables(
    sheets: Sequence[Sheet], given: ReadingsDescription, renames: Mapping[str, str], name: str
) -> tuple[list[Header], list[Sheet]]:
    """A file's tables that hold this pour's sensors, and all its sheets that look like a log."""
    found = _headers(sheets, renames)
    if not found:
        raise unplaced(messages.NO_TIMES(sheets[0].path), likely_headings(sheets), ROWS)
    kept = [header for header in found if not is_set_aside(header.sheet.name, given.set_aside)] or found
    own = [header for header in kept if _columns(header, given)] or kept[:1]
    own = [header for header in own if reader.named_after(header.sheet, name)] or own
    return own, [header.sheet for header in found if _is_log(header)]


def _is_called(channel: Channel, name: str) -> bool:
    """By its heading, label or serial number, with or without the unit and the word "temperature"."""
    return name_key(name) in map(name_key, channel.names) or name_key(read_channel(name).name) == name_key(channel.name)


def _role(channel: Channel, given: ReadingsDescription) -> Role | None:
    """The role that the user gives a sensor; or else its name's, unless the user gives that role to others."""
    for role in get_args(Role):
        if any(_is_called(channel, name) for name in getattr(given, role)):
            return role
    own = role_of(channel.name)
    return None if own is None or getattr(given, own) else own


def _columns(header: Header, given: ReadingsDescription) -> dict[int, Channel]:
    """The columns to read: those with a role, or the temperatures of a table with a row for each reading.

    A logger's only channel, if it has no name, is called after its sheet or its file.
    """
    channels = _channels(header, (*given.core, *given.surface, *given.air))
    warm = [position for position, channel in channels.items() if channel.warm]
    if _SENSOR.key in header.keys and (plain := [position for position in warm if not channels[position].name]):
        return {position: channels[position] for position in plain}
    if len({channels[position].name for position in warm}) == 1 and not _role(only := channels[warm[0]], given):
        table = header.sheet.name if role_of(header.sheet.name, alone=False) else header.sheet.path.stem
        name = only.name or role_of(table, alone=False) or ""
        for position in warm:
            channels[position] = channels[position]._replace(
                name=name, serials=(*(only.serials or [only.heading]), table)
            )
    return {position: channel for position, channel in channels.items() if _role(channel, given)}


def _part(header: Header, given: ReadingsDescription, settings: LogSettings, timezone: str | None) -> LogPart:
    """A table's readings. Its sensors are channels with their roles: None for one that is not used."""
    columns = _columns(header, given) or {n: each for n, each in _channels(header).items() if each.warm}
    if not columns:
        raise messages.NO_CORE(header.sheet.path, names=[name for name in header.unmatched().values() if name])
    logged = reader.read_temperatures(header, {n: ((c.name, c.serials), c.unit) for n, c in columns.items()}, settings)
    table, values = logged.table, logged.temperature_c
    channels = [columns[position] for position in logged.positions]
    sensor, series = np.arange(len(channels), dtype=np.int32)[:, None], np.zeros(len(table.lines), np.int32)
    if (labels := table.text.get(_SENSOR.key)) is not None:
        series = labels.codes.astype(np.int32)
        if len(channels) == 1 and not channels[0].name:
            reader.require(table, ~np.isnan(values) & (series < 0), "sensor")
            channels, sensor = [read_channel(label) for label in labels.categories], series[None]
    if (timed := row_hours(table, header, settings.start, timezone, series)) is None:
        raise messages.NO_START(table.path)
    hours, notes = timed
    reader.require(table, ~np.isnan(values) & np.isnan(hours), "time")
    if (late := hours >= LONGEST_H).any():
        raise messages.YEARS_LATER(*table.at(int(late.argmax())))

    roles = [None if channel.is_among(given.set_aside) else _role(channel, given) for channel in channels]
    values[np.broadcast_to(np.array([role is None for role in roles] + [True])[sensor], values.shape)] = np.nan
    sensors = [*zip(channels, roles, strict=True), *((channel, None) for channel in logged.unused)]
    table.notes.extend([*notes, *account_for("columns", [], (), "", logged.ignored)])
    return logged.part(sensors, sensor, hours)


def _joined(
    parts: list[LogPart], headers: list[Header], advice: str
) -> tuple[list[tuple[str, Role]], SensorSeries, list[Message]]:
    """Files with sensors of one name are downloads of one logger; or, if they disagree, loggers in different places."""

    def merged(tables: Sequence[str]) -> tuple[list[tuple[str, Role]], SensorSeries, list[Message]]:
        names = [
            [(_name(each) + table, role) for each, role in part.sensors]
            for part, table in zip(parts, tables, strict=True)
        ]
        used = list(dict.fromkeys(each for own in names for each in own if each[1]))
        return used, *reader.merge(
            parts, [[used.index(each) if each[1] else 0 for each in own] for own in names], advice
        )

    sheets = [header.sheet for header in headers]
    reader.refuse_rival_sheets(sheets, [{f'"{_name(each)}"' for each, role in part.sensors if role} for part in parts])
    try:
        return merged([""] * len(parts))
    except InputError:
        return merged([f" in {sheet.path.name}" for sheet in sheets])


def _name(channel: Channel) -> str:
    return channel.name if re.search("[^ 0-9]", channel.name) else channel.title


def _screened(name: str, role: Role, series: SensorSeries) -> tuple[LoggedSensor, list[Message]]:
    """Error codes and lone spikes are left out. A stuck value stays, since it could be true, but leaves doubt.

    Stuck air is left out too, since it could end control too soon.
    """
    logged_h, said = series.hours, []
    series = series.only(~screening.error_codes(series, COLDEST_C))
    series = series.only(~screening.resets(series))
    if role != "air" and len(series.hours) > 2:
        series = series.only(~screening.spikes(series, LEAST_SPIKE_K, longest=1))
    _, hours, values = series
    if count := len(logged_h) - len(hours):
        said.append(messages.SCREENED(name=name, count=count))
    if role == "air":
        kept = np.ones(len(hours), bool)
        for hold in screening.halts(series) if len(hours) else ():
            first_h, last_h = hours[hold][[0, -1]]
            if hold.start and last_h - first_h >= STUCK_AIR_H:
                kept[hold] = False
                said.append(messages.STUCK_AIR(name=name, value_c=values[hold.start], first_h=first_h, last_h=last_h))
        hours, values = hours[kept], values[kept]
    elif not len(hours):
        said.append(messages.DEAD_SENSOR(name=name))
    elif logged_h[-1] - hours[-1] > LONGEST_OUTAGE_H:
        said.append(messages.FAILED_SENSOR(name=name, time_h=hours[-1]))
    else:
        for hold in screening.halts(series)[:1]:
            first_h, last_h = hours[hold][[0, -1]]
            said.append(messages.STUCK_SENSOR(name=name, value_c=values[hold.start], first_h=first_h, last_h=last_h))
    return LoggedSensor(name, role, hours, values.astype(float).round(4)), said
