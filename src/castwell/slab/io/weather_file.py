"""A typical year from an EPW or TMY3 file."""

import io
import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from castwell.core.errors import InputError, require_extra
from castwell.core.files import read_bytes
from castwell.core.tables.cells import as_text
from castwell.core.tables.numbers import decimal_marks
from castwell.core.tables.sheets import Sheet, open_sheets
from castwell.slab.prediction.weather import YEAR_H, Conditions, Weather, film_coefficient

_LIMIT_MB, _FEWEST_COLUMNS = 20, 25
_AS_CSV = str.maketrans(",\0−", ".,-")
_TMY3_HEADINGS = {
    name.lower(): name for name in ("Date (MM/DD/YYYY)", "Time (HH:MM)", "GHI (W/m^2)", "Dry-bulb (C)", "Wspd (m/s)")
}
_FIELDS = {"temp_air": ("air temperature", -70, 60), "wind_speed": ("wind speed", 0, 60), "ghi": ("sunshine", -5, 1600)}


def read_weather(path: Path, start: datetime) -> Weather:
    """A typical year, for a pour that starts on this day and hour of it. The year of ``start`` is ignored."""
    start_h = float(_hour_of_year(np.array(start.month), np.array(start.day), np.array(start.hour)))
    return Weather(_year(read_bytes(path, _LIMIT_MB), path), start_h + start.minute / 60, path.name)


@lru_cache(maxsize=4)  # every row of a table may name the same file
def _year(content: bytes, path: Path) -> Conditions:
    tools = require_extra("pvlib.iotools", "weather")
    lines = _as_downloaded(path)
    is_epw = bool(lines) and lines[0].upper().startswith("LOCATION")
    try:
        text = io.StringIO("\n".join(lines))
        data, _ = tools.read_epw(text) if is_epw else tools.read_tmy3(text, map_variables=True)
        values = data[list(_FIELDS)].apply(pd.to_numeric, errors="coerce").to_numpy(float)
    except (ValueError, KeyError, IndexError, TypeError, AttributeError, OverflowError) as error:
        raise InputError("this is not an EPW or TMY3 weather file as it was downloaded.", path) from error

    # Each month of a typical year comes from another real year, so only the date and the hour place a row.
    begun = data.index if is_epw else data.index - pd.Timedelta(hours=1)
    leap_day = (begun.month == 2) & (begun.day == 29)
    kept = np.flatnonzero(~leap_day | (len(data) <= YEAR_H))
    hour = _hour_of_year(begun.month.to_numpy(), begun.day.to_numpy(), begun.hour.to_numpy())[kept]
    if len(kept) != YEAR_H or len(np.unique(hour)) != YEAR_H:
        count = len(np.unique(hour))
        raise InputError(f"this has {len(data)} rows for {count} hours. It must hold each hour of a year once.", path)
    for column, (name, low, high) in zip(values[kept].T, _FIELDS.values(), strict=True):
        if (wrong := ~((column >= low) & (column <= high))).any():
            row = kept[wrong.argmax()]
            place = f"the hour from {begun[row]:%d %B %H:%M}"
            raise InputError(f"the {name} is missing or impossible ({column[wrong.argmax()]:g}).", path, place)

    air, wind, sun = np.roll(values[kept][np.argsort(hour)], 1, axis=0).T  # a row holds the end of its hour
    sun = np.maximum(sun + np.roll(sun, -1), 0) / 2  # and the sunshine during it
    return Conditions(air, film_coefficient(wind), sun)


def _as_downloaded(path: Path) -> list[str]:
    """The lines from the station's on, with commas between cells and points in numbers, however they were saved."""

    def width(sheet: Sheet) -> int:
        with suppress(InputError):  # under the wrong separator, good quoting can look broken
            return min((len(cells) for _, cells in islice(sheet.rows(), 30, 40) if any(cells)), default=0)
        return 0

    sheets: list[Sheet] = [*open_sheets(path)]
    sheets.sort(key=lambda sheet: ", ".find(getattr(sheet, "separator", ";")))  # a comma may be the decimal mark
    sheet = next((sheet for sheet in sheets if width(sheet) > _FEWEST_COLUMNS), sheets[0])
    rows = [[as_text(cell) for cell in cells] for _, cells in islice(sheet.rows(), 2 * YEAR_H + 100) if any(cells)]
    group = "[. ]" if decimal_marks(cell for row in rows[30:130] for cell in row[2:]) == {","} else "[, ]"
    lines = [
        re.sub(rf"(?<=\d){group}(?=\d{{3}}(?!\d))", "", "\0".join(row)).translate(_AS_CSV)
        for row in ([_TMY3_HEADINGS.get(cell.lower(), cell) for cell in row] for row in rows)
    ]
    return lines[next((n for n, line in enumerate(lines[:20]) if re.match(r"(?i)location,|\d{5,6},", line)), 0) :]


def _hour_of_year(month: np.ndarray, day: np.ndarray, hour: np.ndarray) -> np.ndarray:
    """In a year without 29 February, which counts as the 28th."""
    days_before = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])[month - 1]
    return 24 * (days_before + np.where(month == 2, np.minimum(day, 28), day) - 1) + hour
