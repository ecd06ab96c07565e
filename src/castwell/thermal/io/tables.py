"""Tables of temperatures, long or wide, in text or in workbooks."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.core.display import say
from castwell.core.errors import InputError
from castwell.core.names import listed
from castwell.core.pile import Pile
from castwell.core.tables import Column, DateOrder, Table
from castwell.core.tables.columns import Match
from castwell.core.tables.reader import read_rows
from castwell.core.units import split_number
from castwell.thermal.config import Source
from castwell.thermal.io import sources, times
from castwell.thermal.io.headings import DEGREES, Heading, read_heading
from castwell.thermal.io.layout import Hints, Layout
from castwell.thermal.io.placing import Placing, Spot, head_elevation_m, read_placing
from castwell.thermal.io.record import MOST_SENSORS, Part, Sensor

LIMIT_MB = 200
_DEEPEST_M = 300
_LISTED = 20


class _Job(NamedTuple):
    """What all of a pile's tables are read with."""

    source: Source
    pile: Pile
    placing: Placing
    date_order: DateOrder | None


def read_tables(files: Sequence[Path], source: Source, pile: Pile) -> tuple[list[Part], list[str]]:
    """The part that each table holds, and notes. Dates that one table can't settle are settled by the others."""
    if sum(file.stat().st_size for file in files if file.is_file()) > LIMIT_MB * 1e6:
        raise InputError(f"a pile's tables may have {LIMIT_MB} MB in all. Export a reading every 15 min.", files[0])
    job = _Job(source, pile, read_placing(source, pile), source.date_order)
    hints = Hints(pile.columns, source.depth_unit, tuple(source.named_wires()), job.placing)
    found = [sources.read_layouts(file, hints, pile.name) for file in files]
    layouts, notes = [layout for own, _ in found for layout in own], [note for _, own in found for note in own]
    for layout in layouts:
        if not layout.has_time and any(other.has_time for other in layouts):
            raise layout.refusal("this table has no times, and the pile's others do.")
    unwired = [number for number, layout in enumerate(layouts) if not _names_wires(layout)]
    wires = dict(zip(unwired, sources.file_wires([layouts[number] for number in unwired]), strict=True))

    def read(order: DateOrder | None) -> list[Part]:
        return [_part(each, wires.get(n, "1"), job._replace(date_order=order)) for n, each in enumerate(layouts)]

    try:
        parts = read(job.date_order)
    except InputError:
        readings = []
        for order in ("day_first", "month_first") if len(layouts) > 1 and job.date_order is None else ():
            with suppress(InputError):
                readings.append((order.replace("_", " "), read(order)))
        if len(readings) != 1:
            raise
        ((order, parts),) = readings
        notes.append(f"Dates were read with the {order}, the only order that suits all the tables.")
    if not job.placing.table:
        sources.refuse_rival_sheets(layouts, [{wire for wire, _ in part.sensors} for part in parts])
        named = [f"{wires[n]} is {sources.sheet_name(layouts[n]) or layouts[n].header.sheet.path.name}" for n in wires]
        notes += [f"Wires are named after their tables: {listed(named, _LISTED)}."] * (len(named) > 1)
    return parts, notes


def _names_wires(layout: Layout) -> bool:
    return "wire" in layout.keys or any(said.wire for said in layout.series.values())


def _part(layout: Layout, file_wire: str, job: _Job) -> Part:
    table, temperature = _read(layout, job)
    has_value = ~np.isnan(temperature)
    sensors, sensor, lost = _sensors(table, layout, has_value, file_wire, job)
    temperature[np.broadcast_to(sensor < 0, temperature.shape)] = np.nan
    if layout.keys & {"time", "elapsed"}:
        hours, notes = times.row_hours(table, layout, job.pile, sensor.max(0))
        _require(table, has_value & np.isnan(hours), "time")
        if table.other_columns and not _names_wires(layout):
            repeats = pd.DataFrame({"sensor": sensor[0], "hours": hours}).duplicated()
            if repeats.mean() > 0.4:
                raise layout.refusal("each depth and time has several rows, but no column was recognised as the wire.")
    elif layout.has_time:
        hours, notes = times.column_hours(table, layout, job.pile, job.date_order)
        hours = hours[:, None]
    else:
        read = np.broadcast_to(sensor, temperature.shape)[~np.isnan(temperature)]
        if len(read) > 1.5 * len(pd.unique(read)):
            raise layout.refusal("each sensor is read several times, but no column was recognised as the time.")
        age = job.source.conditions(job.pile)["age_h"] if isinstance(job.source.tested, datetime) else None
        hours, notes = np.array(age, float), []
    for words, names in (("columns were not used", table.other_columns), ("sensors could not be placed", lost)):
        notes += [f"These {words}: {listed(names, _LISTED)}."] * bool(names)
    path, word, lines = table.path, table.row_word, table.lines
    return Part(sensors, sensor, hours, temperature, lambda row: (path, f"{word} {lines[row]}"), table.notes + notes)


def _read(layout: Layout, job: _Job) -> tuple[Table, NDArray[np.float32]]:
    """The columns that describe the rows, and the temperatures as (column, row)."""
    header, notes = layout.header, []
    for names in (
        [(match.column.key, match.heading) for match in header.matches],
        [(said._replace(unit=None, warm=False), header.headings[n]) for n, said in layout.series.items()],
    ):
        seen: dict[object, int] = {}
        for number, (key, heading) in enumerate(names):
            if (first := seen.setdefault(key, number)) != number and not (isinstance(key, Heading) and key.clock):
                raise header.error(f'"{names[first][1]}" and "{heading}" name the same column. Rename or ignore one.')
    unit = job.source.temperature_unit
    if unit is None and (unstated := [n for n, said in layout.series.items() if said.unit is None]):
        titled = {f"deg{''.join(letters).upper()}" for letters in re.findall(DEGREES, layout.title().lower())}
        if len(titled) == 1:
            unit = titled.pop()
            notes.append(f"Temperatures were read in {unit}, as the title above the table says.")
        elif not any(all(split_number(cell)) for n in unstated[:5] for cell in layout.sample(n)):
            heading = header.headings[unstated[0]]
            fix = 'Add it to the heading, or give temperature_unit = "degC" or "degF".'
            raise header.error(f'in the column "{heading}", no unit of temperature is stated. {fix}')
    column = Column("series", "number", unit="degC", default_unit=unit, family=True)
    series = [Match(column, n, header.headings[n], said.unit or "", str(n), 0) for n, said in layout.series.items()]
    header = header._replace(matches=[*times.row_matches(layout), *series])
    table = read_rows(header, date_order=job.date_order, near=job.pile.cast, pile=job.pile.name)
    table.notes.extend(notes)
    with np.errstate(over="ignore"):  # an absurd value becomes infinite, and is screened like any other
        return table, np.array([*table.families.pop("series").values()], np.float32)


def _sensors(
    table: Table, layout: Layout, has_value: NDArray[np.bool_], file_wire: str, job: _Job
) -> tuple[list[Sensor], NDArray[np.int32], list[str]]:
    """The sensors; each reading's index among them, or -1; and the names of those that the user's table leaves out."""
    rows, row_code = _row_places(table, has_value, job)
    untimed = [said._replace(hours=None, clock=None) for said in layout.series.values()]
    columns = {said: number for number, said in enumerate(dict.fromkeys(untimed))}
    if len(columns) * len(rows) > MOST_SENSORS:
        raise InputError(f"this names over {MOST_SENSORS:,} sensors. Check which column is the depth.", table.path)
    both = [_both(column, row) for column in columns for row in rows]
    first = min((said.sensor for said in both if said.sensor is not None), default=1) and 1
    alone = (table.path.stem, sources.sheet_name(layout)) if len(both) == 1 else ()  # a logger with one sensor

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
            numbered = f"wire {said.wire} " * bool(said.wire) + f"sensor {said.sensor}" * (said.sensor is not None)
            lost += [*said.names, numbered.strip() or table.path.stem][: spot is None]
        if spot is not None and abs(spot[1]) > _DEEPEST_M:
            message = f"this depth is beyond {say(_DEEPEST_M, 'length', 0)}. Check the column's unit."
            raise table.error(int(np.argmax(row_code == number % len(rows))), message)
        if spot is not None:
            index[number] = len(sensors)
            sensors.append((spot[0] or file_wire, spot[1]))
    if not sensors:
        raise _depthless(layout, both, lost, job)
    by_column = index.reshape(len(columns), len(rows))
    sensor = (
        by_column[:, row_code] if len(columns) == 1 else by_column[[columns[said] for said in untimed]][:, row_code]
    )
    return sensors, sensor, list(dict.fromkeys(lost))


def _depthless(layout: Layout, sensors: list[Heading], names: list[str], job: _Job) -> InputError:
    if not any(said.has_place for said in sensors) and not job.placing.table:
        return layout.refusal("no column was recognised as the depth.")
    fix = 'Under [thermal], name a table of each sensor, wire and depth, as in sensors = "sensors.csv"'
    if job.source.sensors:
        fix = f"{job.source.sensors.name} lists none of them once. Add them"
    elif any(said.sensor is not None for said in sensors):
        fix += ', or give first_depth and spacing, such as "0.15 m" and "0.3 m"'
    return layout.header.error(f"the sensors ({listed(names, 5)}) have no depths. {fix}.")


def _both(column: Heading, row: Heading) -> Heading:
    return column._replace(**{key: value for key, value in row._asdict().items() if value not in (None, ())})


def _row_places(table: Table, has_value: NDArray[np.bool_], job: _Job) -> tuple[list[Heading], NDArray[np.intp]]:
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
        _require(table, has_value & (codes < 0), key)
        pair, values[key] = np.where((codes < 0) | (pair < 0), -1, pair * len(distinct) + codes), distinct.tolist()
    if 0 < sum(str(label).startswith("#") for label in values["wire"]) < len(values["wire"]):
        row = int(np.argmax(table.text["wire"].map(lambda label: label.startswith("#"), na_action="ignore") == 1))
        raise table.error(row, "this row of readings starts with #. Delete the row, or the #.")
    if pair.max() < 0:
        raise InputError("there are no temperatures here.", table.path)
    row_code, pairs = pd.factorize(np.where(pair < 0, pair.max(), pair))  # a row with no place has no temperature
    places = []
    for wire, place in zip(*np.divmod(pairs[: MOST_SENSORS + 1], len(values[along])), strict=True):
        said, value = Heading(wire=values["wire"][wire]), values[along][place]
        if along != "sensor":
            said = said._replace(**{f"{along}_m": value})
        elif value is not None:
            named = read_heading(f"s{value}" if value.isdecimal() else value) or Heading()
            named = Heading() if job.placing.knows(value) else named
            said = _both(named, said)._replace(names=(value,))
        places.append(said)
    return places, row_code


def _require(table: Table, lacking: NDArray[np.bool_], what: str) -> None:
    if lacking.any():
        raise table.error(int(np.argmax(lacking.any(axis=0))), f"a temperature has no {what}. Fill it in on every row.")
