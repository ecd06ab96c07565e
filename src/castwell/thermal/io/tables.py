"""Tables of temperatures, long or wide, in text or in workbooks."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.core.errors import InputError
from castwell.core.loggers.channels import Channel, account_for, is_housekeeping, role_of
from castwell.core.loggers.clocks import Hours, hours_since, row_hours
from castwell.core.loggers.reader import (
    LogPart,
    LogSettings,
    in_one_date_order,
    read_temperatures,
    refuse_rival_sheets,
    require,
)
from castwell.core.messages import NO_TEMPERATURES
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.core.tables import DateOrder, InputTable
from castwell.core.tables.cells import CellError, Cells
from castwell.core.tables.clock import read_times
from castwell.thermal.config import Source
from castwell.thermal.io import messages
from castwell.thermal.io.headings import Meaning, read_heading
from castwell.thermal.io.layout import Hints, Layout, file_wires, read_layouts
from castwell.thermal.io.placing import Placing, Spot, head_elevation_m, read_placing
from castwell.thermal.io.record import MOST_SENSORS, Sensor, wire_key

LIMIT_MB = 200
DEEPEST_M = 300
_MOST_REPEATS = 0.4  # of the rows: with more, several wires share each depth and time
_MOST_READINGS_EACH = 1.5  # of a sensor, on average, in a table with no times


class _Job(NamedTuple):
    """What all of a pile's tables are read with."""

    source: Source
    pile: Pile
    placing: Placing
    date_order: DateOrder | None


def read_tables(files: Sequence[Path], source: Source, pile: Pile) -> tuple[list[LogPart], list[Message]]:
    """The part that each table holds, and what is to be said of the files as a whole."""
    if sum(file.stat().st_size for file in files if file.is_file()) > LIMIT_MB * 1e6:
        raise messages.TABLES_TOO_LARGE(files[0], most=LIMIT_MB)
    job = _Job(source, pile, read_placing(source, pile), source.date_order)
    hints = Hints(pile.columns, source.depth_unit, tuple(source.named_wires()), job.placing)
    found = [read_layouts(file, hints, pile.name, source.set_aside) for file in files]
    layouts, notes = [layout for own, _ in found for layout in own], [note for _, own in found for note in own]
    for layout in layouts:
        if not layout.has_time and any(other.has_time for other in layouts):
            raise layout.refusal(messages.TABLE_UNTIMED)
    unwired = [number for number, layout in enumerate(layouts) if not _names_wires(layout)]
    wires = dict(zip(unwired, file_wires([layouts[number] for number in unwired]), strict=True))

    def read(order: DateOrder | None) -> list[LogPart]:
        return [_part(each, wires.get(n, "1"), job._replace(date_order=order)) for n, each in enumerate(layouts)]

    parts, said = in_one_date_order(read, job.date_order, len(layouts))
    if not job.placing.table:
        sheets = [layout.header.sheet for layout in layouts]
        refuse_rival_sheets(sheets, [{f"wire {wire_key(wire)}" for wire, _ in part.sensors} for part in parts])
        if len(wires) > 1:
            named = [f"{wire} is {sheets[n].name or sheets[n].path.name}" for n, wire in wires.items()]
            said.append(messages.WIRES_NAMED(names=named))
    return parts, [*notes, *said]


def _names_wires(layout: Layout) -> bool:
    return "wire" in layout.header.keys or any(said.wire for said in layout.series.values())


def _part(layout: Layout, file_wire: str, job: _Job) -> LogPart:
    source, pile = job.source, job.pile
    meanings = {
        n: (n if said.clock else said._replace(unit=None, warm=False), said.unit) for n, said in layout.series.items()
    }
    logged = read_temperatures(
        layout.header, meanings, LogSettings(source.temperature_unit, job.date_order, pile.cast, pile.name)
    )
    table, temperature = logged.table, logged.temperature_c
    layout = layout._replace(series={position: layout.series[position] for position in logged.positions})
    has_value = ~np.isnan(temperature)
    sensors, sensor, lost = _sensors(table, layout, has_value, file_wire, job)
    temperature[np.broadcast_to(sensor < 0, temperature.shape)] = np.nan
    if layout.header.keys & {"time", "elapsed"}:
        hours, notes = row_hours(table, layout.header, pile.cast, pile.timezone, sensor.max(0)) or _uncast(table)
        require(table, has_value & np.isnan(hours), "time")
        if not _names_wires(layout) and layout.header.unmatched().keys() - layout.series.keys():
            repeats = pd.DataFrame({"sensor": sensor[0], "hours": hours}).duplicated()
            if repeats.mean() > _MOST_REPEATS:
                raise layout.refusal(messages.NO_WIRE_COLUMN)
    elif layout.has_time:
        hours, notes = _column_hours(table, layout, job)
        hours = hours[:, None]
    else:
        read = np.broadcast_to(sensor, temperature.shape)[~np.isnan(temperature)]
        if len(read) > _MOST_READINGS_EACH * len(pd.unique(read)):
            raise layout.refusal(messages.NO_TIME_COLUMN)
        age = source.conditions(pile)["age_h"] if isinstance(source.tested, datetime) else None
        hours, notes = np.array(age, float), []

    def ours(channels: list[Channel]) -> list[Channel]:
        """Neither the air's nor another pile's."""
        own = [each for each in channels if not job.placing.is_anothers(each.names)]
        return [each for each in own if role_of(each.title, alone=False) != "air"]

    notes += account_for(
        "columns", ours(logged.unused), source.set_aside, messages.HOW_TO_USE_COLUMNS, ours(logged.ignored)
    )
    notes += account_for("sensors", ours(lost), source.set_aside, messages.HOW_TO_USE_SENSORS)
    table.notes.extend(notes)
    return logged.part(sensors, sensor, hours)


def _uncast(table: InputTable) -> NoReturn:
    raise messages.NO_CAST(table.path)


def _column_hours(table: InputTable, layout: Layout, job: _Job) -> Hours:
    """The times in the headings of a table with a column per time."""
    series = list(layout.series.values())
    if all(said.hours is not None for said in series):
        hours = np.array([said.hours for said in series])
        if all(said.clock for said in series) and hours.max() < 24:
            raise messages.HEADINGS_OF_DAY(*layout.header.at())
        return hours, []
    cells = Cells(np.arange(len(series)), [said.clock or f"{said.hours} h" for said in series])
    try:
        times, notes = read_times(cells, "", job.date_order, job.pile.cast)
    except CellError as error:
        raise messages.BAD_HEADING(*layout.header.at(), why=error.cause, fix=error.advice) from None
    header = replace(table, lines=np.full(len(series), layout.header.line, np.int32), times={"time": times})
    wires = np.unique([said.wire or "" for said in series], return_inverse=True)[1]
    hours, more = hours_since(header, "time", job.pile.cast or _uncast(table), job.pile.timezone, wires)
    return hours, notes + more


def _sensors(
    table: InputTable, layout: Layout, has_value: NDArray[np.bool_], file_wire: str, job: _Job
) -> tuple[list[Sensor], NDArray[np.int32], list[Channel]]:
    """The sensors; each reading's index among them, or -1; and those that the user's table leaves out."""
    rows, row_code = _row_places(table, has_value, job)
    untimed = [said._replace(hours=None, clock=None) for said in layout.series.values()]
    columns = {said: number for number, said in enumerate(dict.fromkeys(untimed))}
    if len(columns) * len(rows) > MOST_SENSORS:
        raise messages.TOO_MANY_SENSORS(table.path, most=MOST_SENSORS)
    both = [_both(column, row) for column in columns for row in rows]
    first = 0 if any(said.sensor == 0 for said in both) else 1
    alone = (table.path.stem, layout.header.sheet.name) if len(both) == 1 else ()  # a logger with one sensor

    sensors: list[Sensor] = []
    index, lost = np.full(len(both), -1, np.int32), []
    for number, said in enumerate(both):
        spot: Spot | None
        if said.depth_m is not None:
            spot = said.wire, said.depth_m
        elif said.elevation_m is not None:
            spot = said.wire, head_elevation_m(job.source, job.pile, table.path) - said.elevation_m
        else:
            names = (*said.names, *([] if said.sensor is None else [str(said.sensor)]), *alone)
            spot = job.placing.find(names, said.wire, file_wire, None if said.sensor is None else said.sensor - first)
            if spot is None:
                known = (
                    f"{word} {own}" for word, own in (("wire", said.wire), ("sensor", said.sensor)) if own is not None
                )
                lost.append(Channel((*said.names, " ".join(known) or table.path.stem)[0], "", serials=said.names))
        if spot is not None and abs(spot[1]) > DEEPEST_M:
            raise messages.TOO_DEEP(*table.at(int(np.argmax(row_code == number % len(rows)))), most_m=DEEPEST_M)
        if spot is not None:
            index[number] = len(sensors)
            sensors.append((spot[0] or file_wire, spot[1]))
    if not sensors:
        raise _depthless(layout, both, [each.heading for each in lost], job)
    by_column = index.reshape(len(columns), len(rows))
    if len(columns) > 1:
        by_column = by_column[[columns[said] for said in untimed]]
    return sensors, by_column[:, row_code], [each for each in dict.fromkeys(lost) if not is_housekeeping(each.heading)]


def _depthless(layout: Layout, sensors: list[Meaning], names: list[str], job: _Job) -> InputError:
    if not any(said.has_place for said in sensors) and not job.placing.table:
        return layout.refusal(messages.NO_DEPTH_COLUMN)
    if job.source.sensors:
        return messages.NONE_LISTED(*layout.header.at(), names=names, table=job.source.sensors.name)
    numbered = any(said.sensor is not None for said in sensors)
    return (messages.NUMBERED_UNPLACED if numbered else messages.NAMED_UNPLACED)(*layout.header.at(), names=names)


def _both(column: Meaning, row: Meaning) -> Meaning:
    return column._replace(**{key: value for key, value in row._asdict().items() if value not in (None, ())})


def _row_places(table: InputTable, has_value: NDArray[np.bool_], job: _Job) -> tuple[list[Meaning], NDArray[np.intp]]:
    """The distinct places that the rows name, as a heading would name them, and each row's."""
    along = next((key for key in ("depth", "elevation") if key in table.numbers), "sensor")
    pair, values = np.zeros(len(table.lines), np.int64), {}
    for key in ("wire", along):
        if key in table.numbers:
            codes, distinct = pd.factorize(table.numbers[key])
        elif key in table.text:
            codes, distinct = table.text[key].codes, table.text[key].categories
        else:
            codes, distinct = np.zeros(len(pair), np.int8), np.array([None])
        require(table, has_value & (codes < 0), key)
        pair, values[key] = np.where((codes < 0) | (pair < 0), -1, pair * len(distinct) + codes), distinct.tolist()
    if 0 < sum(str(label).startswith("#") for label in values["wire"]) < len(values["wire"]):
        row = int(np.argmax(table.text["wire"].map(lambda label: label.startswith("#"), na_action="ignore") == 1))
        raise messages.COMMENTED_ROW(*table.at(row))
    if pair.max() < 0:
        raise NO_TEMPERATURES(table.path)
    row_code, pairs = pd.factorize(np.where(pair < 0, pair.max(), pair))  # a row with no place has no temperature
    places = []
    for wire, place in zip(*np.divmod(pairs[: MOST_SENSORS + 1], len(values[along])), strict=True):
        said, value = Meaning(wire=values["wire"][wire]), values[along][place]
        if along != "sensor":
            said = said._replace(**{f"{along}_m": value})
        elif value is not None:
            named = read_heading(f"s{value}" if value.isdecimal() else value) or Meaning()
            named = Meaning() if job.placing.knows(value) else named
            said = _both(named, said)._replace(names=(value,))
        places.append(said)
    return places, row_code
