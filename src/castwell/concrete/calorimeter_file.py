"""A calorimeter's export, or the log of an insulated sample, as curves against the hours since mixing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.integrate import cumulative_trapezoid

from castwell.concrete import messages
from castwell.core.errors import InputError
from castwell.core.tables import Column, InputTable
from castwell.core.tables.cells import as_text
from castwell.core.tables.header import SEARCHED_ROWS, Header, find_header
from castwell.core.tables.reader import read_rows
from castwell.core.tables.sheets import open_sheets
from castwell.core.units import convert, is_unit, split_number

Array = NDArray[np.float64]

FEWEST_TIMES = 8
OTHER_BATH_K = 2.0
"""Temperatures further apart than this belong to different runs. A bath holds its own to a tenth of a kelvin."""
_FLOW_AGREES = 0.05  # of the heat: how well the integral of a column with no heading must match the next one

_FLOW, _HEAT = "(?:heat flow|heat rate|(?:thermal )?power)", "(?:(?:cumulative |total |released )?(?:heat|energy)|q)"
_PER_MASS = "(?:normali[sz]ed|specific) "
_COLUMNS = [
    Column("time", "number", ("elapsed time", "age", "hydration time", "t"), "h"),
    Column("specific_flow", "number", (_PER_MASS + _FLOW,), "W/kg", required=False),
    Column("specific_heat", "number", (_PER_MASS + _HEAT,), "kJ/kg", required=False),
    Column("flow", "number", (_FLOW,), "W/kg", required=False),
    Column("heat", "number", (_HEAT,), "kJ/kg", required=False),
    Column("ambient", "number", ("(?:ambient|air|room)(?: temp(?:erature)?)?",), "degC", required=False),
    Column("temperature", "number", ("(?:concrete |sample |core |bath )?temp(?:erature)?",), "degC", required=False),
    Column("markers", "text", ("time markers?",), required=False),
    Column("blend", "text", ("slag(?: pct| percent| %)?",), required=False),
]
_TAM_UNITS = {
    "time": "s",
    "specific_flow": "W/g",
    "specific_heat": "J/g",
    "flow": "W",
    "heat": "J",
    "ambient": "degC",
    "temperature": "degC",
}
"""A TAM Air's export states no units. Its column of markers, or both forms of its heat, tell it from other tables."""
_OF_SAMPLE = "of the whole sample"
_STATED_C = re.compile(r"(?i)^\W*(?:isothermal |bath |test )?temperature\W+(\d+(?:\.\d+)?) ?(?:°|deg)? ?([CF])\b")


class HeatCurve(NamedTuple):
    """The heat that a kilogram of binder has released at one temperature, which is None if the file doesn't say."""

    time_h: Array
    heat_kj_kg: Array
    temperature_c: float | None


class SampleLog(NamedTuple):
    """The temperature of an insulated sample, and that of the air round it if the file has it."""

    time_h: Array
    temperature_c: Array
    ambient_c: Array | None


def read_record(path: Path, binder_g: float | None = None) -> list[HeatCurve] | SampleLog:
    """A curve for each temperature in a calorimeter's file, or else the log of a sample.

    ``binder_g`` is the binder in the ampoule. With it, the heat of the whole sample is used where the file has it.
    """
    try:
        header = _header(path, binder_g)
        table = read_rows(header)
    except InputError:
        if (curve := _bare_curve(path)) is None:
            raise
        return [curve]
    for match in header.matches:
        if binder_g and match.label == _OF_SAMPLE:
            table.numbers[match.column.key] = table.numbers[match.column.key] / binder_g
    if "blend" in table.text and len(table.text["blend"].categories) > 1:
        raise messages.SEVERAL_BLENDS(path)
    kinds: list[str] = [key for key in ("heat", "flow") if key in table.numbers]
    if not any(re.search(f"(?i){_FLOW}|heat", heading) for heading in table.other_columns):
        kinds = kinds or [key for key in table.numbers if key == "temperature"]
    filled = (key for key in kinds if np.isfinite(table.numbers[key]).any())
    if (kind := next(filled, None)) is None:
        raise messages.NO_BINDER_MASS(path) if "markers" in table.text else messages.NO_HEAT(path)
    rows = _usable_rows(table, kind)
    if kind == "temperature":
        sample = _by_time(rows, path)
        air = sample["ambient"].interpolate("index", limit_direction="both").dropna().to_numpy()
        return SampleLog(sample.index.to_numpy(), sample[kind].to_numpy(), air if len(air) else None)
    return [_curve(_by_time(run, path), kind, bath_c) for bath_c, run in _runs(rows, path)]


def _header(path: Path, binder_g: float | None) -> Header:
    """With one column at most for the heat and one for its flow, and with any notes below it passed over."""
    header = find_header(path, _COLUMNS, None)
    found = {match.column.key: match for match in header.matches}
    if "markers" in found or {"heat", "specific_heat"} <= found.keys():
        found = {key: each._replace(detail=each.detail or _TAM_UNITS.get(key, "")) for key, each in found.items()}
    whole = False
    for key, unit in (("flow", "W"), ("heat", "J")):
        plain, specific = found.pop(key, None), found.pop(f"specific_{key}", None)
        of_sample = plain is not None and bool(plain.detail) and is_unit(plain.detail, unit)
        if plain and of_sample and binder_g:
            found[key] = plain._replace(detail=f"{plain.detail}/g", label=_OF_SAMPLE)
        elif chosen := specific or (None if of_sample else plain):
            found[key] = chosen._replace(column=replace(chosen.column, key=key))
        whole |= of_sample
    if whole and not {"flow", "heat"} & found.keys():
        raise messages.NO_BINDER_MASS(path)
    below = islice(header.sheet.rows(header.last_line), SEARCHED_ROWS)
    first = next((line for line, cells in below if any(split_number(as_text(cell))[0] for cell in cells[:2])), None)
    return header._replace(matches=list(found.values()), last_line=first - 1 if first else header.last_line)


def _usable_rows(table: InputTable, kind: str) -> pd.DataFrame:
    """The rows with a value, timed from the start of the reaction, until the sample is taken out."""
    rows = pd.DataFrame(table.numbers).reindex(columns=["time", kind, *({"ambient", "temperature"} - {kind})])
    if (untimed := rows[kind].notna() & rows["time"].isna()).any():
        raise messages.NO_TIME(table.path, table.place(int(untimed.argmax())))
    if "markers" in table.text:
        markers = pd.Series(table.text["markers"]).astype(str).str.lower()
        rows["time"] -= next(iter(rows["time"][markers.str.contains("reaction start")]), 0.0)
        removed = rows["time"][markers.str.contains("ampoule removed") & (rows["time"] > 0)]
        rows = rows[~(rows["time"] >= removed.min())]
    return rows[rows[kind].notna() & (rows["time"] >= 0)]


def _by_time(rows: pd.DataFrame, path: Path) -> pd.DataFrame:
    """In order, with the mean of the values that share a time."""
    ordered = rows.groupby("time").mean()
    if len(ordered) < FEWEST_TIMES:
        raise messages.TOO_FEW(path, least=FEWEST_TIMES)
    return ordered


def _runs(rows: pd.DataFrame, path: Path) -> Iterator[tuple[float | None, pd.DataFrame]]:
    """The rows of each temperature. A column is believed before a note above the table."""
    bath = rows["temperature"].ffill().bfill()
    if bath.isna().all():
        yield _stated_temperature(path), rows
        return
    levels = np.unique(bath)
    for _, run in rows.groupby(np.searchsorted(levels[1:][np.diff(levels) > OTHER_BATH_K], bath, "right")):
        yield float(run["temperature"].median()), run


def _curve(rows: pd.DataFrame, kind: str, bath_c: float | None) -> HeatCurve:
    time, values = rows.index.to_numpy(), rows[kind].to_numpy()
    return HeatCurve(time, values if kind == "heat" else 3.6 * cumulative_trapezoid(values, time, initial=0), bath_c)


def _lines(path: Path) -> Iterator[str]:
    with suppress(InputError):
        sheet = open_sheets(path)[0]
        if text := getattr(sheet, "data", None):
            yield from text.decode().splitlines()
        else:
            yield from (" ".join(map(as_text, cells)) for _, cells in sheet.rows())


def _stated_temperature(path: Path) -> float | None:
    stated = next(filter(None, map(_STATED_C.match, islice(_lines(path), SEARCHED_ROWS))), None)
    return float(convert(float(stated[1]), f"deg{stated[2].upper()}", "degC")) if stated else None


def _bare_curve(path: Path) -> HeatCurve | None:
    """Notes of any kind, and then only rows of hours, W/g and J/g. The flow must add up to the heat, to prove it."""
    rows: list[list[float]] = []
    for cells in filter(None, (re.findall(r"[^\s,;]+", line) for line in _lines(path))):
        try:
            time, flow, heat = map(float, cells)
            rows.append([time, flow, heat])
        except ValueError:
            if rows:
                return None
    if len(rows) < FEWEST_TIMES:
        return None
    time_h, flow_w_g, heat_j_g = np.array(rows).T
    added = 3600 * cumulative_trapezoid(flow_w_g, time_h, initial=0)
    in_order = (np.diff(time_h) >= 0).all() and time_h[-1] > 0
    if in_order and np.abs(heat_j_g - heat_j_g[0] - added).max() < _FLOW_AGREES * np.ptp(heat_j_g):
        return HeatCurve(time_h, heat_j_g, _stated_temperature(path))
    return None
