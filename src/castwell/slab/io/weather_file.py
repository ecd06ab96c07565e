"""The weather in an EPW or TMY3 file: a typical year, or any part of one, with its gaps filled."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from castwell.core.errors import InputError
from castwell.core.files import read_bytes
from castwell.core.tables.cells import as_text
from castwell.core.tables.numbers import decimal_marks
from castwell.core.tables.sheets import Sheet, open_sheets
from castwell.slab import messages
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.weather import WIND_M_S, YEAR_H, Conditions, SiteWeather, film_coefficient

BRIDGED_H = 3
"""A gap this short is bridged by a straight line. A longer one takes the same hour of the days on either side."""
LONGEST_GAP_D = 7
"""A longer gap in the air temperature ends the record."""

_LIMIT_MB, _FEWEST_COLUMNS = 50, 20
_AS_CSV = str.maketrans(",\0−", ".,-")


class _Field(NamedTuple):
    """Where each format keeps a quantity, and the range outside which a value is a code for a missing one."""

    name: str
    epw_column: int
    tmy3_heading: str
    lowest: float
    highest: float


_FIELDS = (
    _Field("air temperature", 6, "dry-bulb (c)", -70, 60),
    _Field("wind", 21, "wspd (m/s)", 0, 60),
    _Field("sunshine", 13, "ghi (w/m^2)", -5, 1600),
)


def read_weather(path: Path, start: datetime) -> SiteWeather:
    """The weather of a pour that starts on this day and hour. The year counts only in a file of several."""
    year = _year(read_bytes(path, _LIMIT_MB), path, start.year)
    start_h = int(_hour_of_year(np.array(start.month), np.array(start.day), np.array(start.hour)))
    first_d, days = _stretch(~np.isnan(year[0]), start_h // 24)
    if not days:
        raise messages.NO_WEATHER_THEN(path, day=f"{start.day} {start:%B}")
    logged = np.roll(year, -24 * first_d, axis=1)[:, : 24 * days]
    since_h = (start_h - 24 * first_d) % YEAR_H + start.minute / 60
    said = [] if 24 * days == YEAR_H else [messages.WEATHER_ENDS(after_h=24 * days - since_h)]
    for field, values, (usual, words) in zip(
        _FIELDS, logged, ((0, ""), (WIND_M_S, "a breeze"), (0, "shade")), strict=True
    ):
        if np.isnan(values).all():
            said.append(messages.WEATHER_LACKS(name=field.name, instead=words))
            values[:] = usual
        elif missing := int(np.isnan(values).sum()):
            said.append(messages.WEATHER_FILLED(name=field.name, hours=missing))
            values[:] = _filled(values)
    if 24 * days == YEAR_H:
        air, wind, sun = np.roll(logged, 1, axis=1)  # a row holds the end of its hour
    else:
        air, wind, sun = np.hstack([logged[:, :1], logged[:, :-1]])
    sun = np.maximum(sun + np.roll(sun, -1), 0) / 2  # and the sunshine during it
    return SiteWeather(Conditions(air, film_coefficient(wind), sun), since_h, path.name, tuple(said))


def _stretch(known: np.ndarray, day: int) -> tuple[int, int]:
    """The first day and the length of the run of days with readings that holds this one. It may cross the new year."""
    days = np.flatnonzero(known.reshape(-1, 24).sum(axis=1) >= 12)
    last_of_a_run = np.diff(days, append=days[:1] + 365) > LONGEST_GAP_D + 1
    if len(days) and not last_of_a_run.any():
        return 0, 365
    for first in days[np.roll(last_of_a_run, 1)]:
        length = ((days[last_of_a_run] - first) % 365).min() + 1
        if (day - first) % 365 < length:
            return int(first), int(length)
    return 0, 0


def _filled(values: Array) -> Array:
    hourly = pd.Series(values)
    gap_h = hourly.isna().groupby(hourly.notna().cumsum()).transform("sum")
    bridged = hourly.interpolate(limit_direction="both").where(hourly.notna() | (gap_h <= BRIDGED_H))
    by_day = pd.DataFrame(bridged.to_numpy().reshape(-1, 24)).interpolate(limit_direction="both")
    return pd.Series(by_day.to_numpy().ravel()).interpolate(limit_direction="both").to_numpy()


@lru_cache(maxsize=4)  # every row of a table may name the same file
def _year(content: bytes, path: Path, wanted_year: int) -> Array:
    """(field, hour of the year), NaN where the file has nothing. Several rows in one hour give their mean."""
    placed = _as_downloaded(path)
    lines = list(placed.values())
    if lines and lines[0].upper().startswith("LOCATION"):
        rows = {at: line.split(",") for at, line in placed.items() if re.match(r"\d{1,4},\d\d?,\d\d?,\d\d?,", line)}
        columns = [0, 1, 2, 3, *(field.epw_column for field in _FIELDS)]
    elif len(lines) > 1 and {field.tmy3_heading for field in _FIELDS} <= set(headings := lines[1].lower().split(",")):
        dated = {at: re.match(r"(\d\d?)/(\d\d?)/(\d{4}),(\d\d?):[^,]*,(.*)", line) for at, line in placed.items()}
        rows = {at: [*each.group(3, 1, 2, 4), *each[5].split(",")] for at, each in dated.items() if each}
        columns = [0, 1, 2, 3, *(headings.index(field.tmy3_heading) + 2 for field in _FIELDS)]
    else:
        raise messages.NOT_WEATHER(path)
    cells = pd.DataFrame([[row[n] if n < len(row) else "" for n in columns] for row in rows.values()], columns=range(7))
    numbers = cells.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    places, written = list(rows), cells.to_numpy()
    for row, column in np.argwhere(np.isnan(numbers)):
        if re.search(r"\d", written[row, column]):
            raise messages.BAD_WEATHER_VALUE(path, places[row], value=written[row, column][:40])
    year, month, day, hour, *values = numbers.T
    possible = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31) & (hour <= 24)
    if not rows or not possible.all():
        raise messages.NOT_WEATHER(path, places[possible.argmin()] if rows else None)

    # Each month of a typical year comes from another real year, so only the date and the hour place a row.
    begun = _hour_of_year(month.astype(int), day.astype(int), hour.astype(int) - 1) % YEAR_H
    table = pd.DataFrame(
        {f.name: np.where((v >= f.lowest) & (v <= f.highest), v, np.nan) for f, v in zip(_FIELDS, values, strict=True)}
    )
    rank = pd.Series(np.abs(year - wanted_year - 0.25) + 1e4 * ((month == 2) & (day == 29)))
    best = rank == rank.groupby(begun).transform("min")
    return table[best].groupby(begun[best]).mean().reindex(range(YEAR_H)).to_numpy().T


def _as_downloaded(path: Path) -> dict[str, str]:
    """The lines from the station's on, by place, with commas between cells and points in numbers, however saved."""

    def width(sheet: Sheet) -> int:
        with suppress(InputError):  # under the wrong separator, good quoting can look broken
            return min((len(cells) for _, cells in islice(sheet.rows(), 14, 24) if any(cells)), default=0)
        return 0

    sheets: list[Sheet] = [*open_sheets(path)]
    sheets.sort(key=lambda sheet: ", ".find(getattr(sheet, "separator", ";")))  # a comma may be the decimal mark
    sheet = next((sheet for sheet in sheets if width(sheet) > _FEWEST_COLUMNS), sheets[0])
    placed = {f"{sheet.row_word} {n}": [as_text(cell) for cell in cells] for n, cells in sheet.rows() if any(cells)}
    rows = list(placed.values())
    group = "[. ]" if decimal_marks(cell for row in rows[14:130] for cell in row[2:]) == {","} else "[, ]"
    lines = [re.sub(rf"(?<=\d){group}(?=\d{{3}}(?!\d))", "", "\0".join(row)).translate(_AS_CSV) for row in rows]
    station = next((n for n, line in enumerate(lines[:20]) if re.match(r"(?i)location,|\d{5,6},", line)), 0)
    return dict(islice(zip(placed, lines, strict=True), station, None))


def _hour_of_year(month: np.ndarray, day: np.ndarray, hour: np.ndarray) -> np.ndarray:
    """In a year without 29 February, which counts as the 28th."""
    days_before = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])[month - 1]
    return 24 * (days_before + np.where(month == 2, np.minimum(day, 28), day) - 1) + hour
