"""Pours from options, pour files and tables. All three become a pour file's keys, and are checked alike."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from castwell.core.descriptions import fold_key, read_toml, validate
from castwell.core.errors import InputError
from castwell.core.tables import Column, read_table
from castwell.slab import messages
from castwell.slab.config import PourDescription
from castwell.slab.io.pour_file import Plan, plan
from castwell.slab.published.constants import PUBLISHED, Constants

MOST_ROWS = 20_000


class Key(NamedTuple):
    """Where an option or a column goes in a pour file. A column of quantities has a ``unit``."""

    table: str | None
    key: str
    unit: str | None = None
    synonyms: tuple[str, ...] = ()


KEYS = {
    "name": Key(None, "name", None, ("slab", "pour", "id")),
    "shape": Key(None, "shape"),
    "thickness": Key(None, "thickness", "m"),
    "width": Key(None, "width", "m"),
    "height": Key(None, "height", "m"),
    "length": Key(None, "length", "m"),
    "base": Key(None, "base"),
    "restraint": Key(None, "restraint"),
    "start": Key(None, "start"),
    "duration": Key(None, "duration", "h"),
    "surface": Key(None, "surface", "W/m2/K", ("surface coefficient",)),
    "placing": Key("concrete", "placing_temperature", "degC", ("placing temp(?:erature)?",)),
    "strength_class": Key("concrete", "strength_class", None, ("class", "grade")),
    "strength": Key("concrete", "strength", "MPa"),
    "binder": Key("concrete", "binder", "kg/m3"),
    "heat": Key("concrete", "heat", "MJ/m3"),
    "fly_ash": Key("concrete", "fly_ash"),
    "slag": Key("concrete", "slag"),
    "water_ratio": Key("concrete", "water_ratio"),
    "aggregate": Key("concrete", "aggregate"),
    "rate": Key("concrete", "rate", None, ("hardening rate",)),
    "mix": Key("concrete", "mix"),
    "air": Key("weather", "air", "degC", ("(?:air|ambient)(?: temp(?:erature)?)?",)),
    "low": Key("weather", "low", "degC"),
    "high": Key("weather", "high", "degC"),
    "wind": Key("weather", "wind", "m/s", ("wind speed",)),
    "weather": Key("weather", "file"),
    "ground": Key("ground", "temperature", "degC", ("ground temp(?:erature)?",)),
    "formwork": Key("formwork", "material"),
    "insulation": Key("insulation", "resistance", "m2 K/W"),
    "strip": Key("strip", "off", "h"),
    "max_temperature": Key("limits", "max_temperature", "degC"),
    "max_difference": Key("limits", "max_difference", "K"),
    "probability": Key("limits", "cracking_probability", None, ("cracking probability",)),
    "readings": Key("readings", "file"),
}
_UNIT_IN_NAME = {  # headings whose unit the table reader can't make out by itself
    "surface_w_m2k": ("surface", "W/m2/K"),
    "binder_kg_m3": ("binder", "kg/m3"),
    "heat_mj_m3": ("heat", "MJ/m3"),
    "wind_m_s": ("wind", "m/s"),
    "insulation_m2k_w": ("insulation", "m2 K/W"),
} | {f"{name}_percent": (name, "percent") for name in ("fly_ash", "slag", "restraint", "probability")}
_FILES = ("mix", "weather", "readings")
_RIVALS = (("air", "low", "file"), ("air", "high", "file"), ("wind", "file"), ("strength", "strength_class"))
_NEEDED = {
    "thickness": '--thickness "1.5 m"',
    "placing": '--placing "18 degC"',
    "air low weather": '--air "20 degC"',
    "strength strength_class": '--strength "30 MPa"',
}


def merged(data: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """A pour file's content with options in place of what they replace. Formwork and insulation are added to it."""
    whole = {fold_key(key): value for key, value in data.items()}
    tables: dict[str | None, dict[str, Any]] = {}
    for name, value in options.items():
        if value is not None:
            tables.setdefault(KEYS[name].table, {})[KEYS[name].key] = value
    whole |= tables.pop(None, {})
    added = [tables.pop(name) for name in ("formwork", "insulation") if name in tables]
    off = tables.pop("strip", {})
    if added or off:
        had = whole.get("cover", [])
        covers = [*(had if isinstance(had, list) else [had]), *added]
        if not covers:
            raise messages.NO_COVER()
        whole["cover"] = [_over(cover, off) for cover in covers]
    return whole | {str(name): _over(whole.get(str(name), {}), table) for name, table in tables.items()}


def _over(old: Any, new: dict[str, Any]) -> Any:
    if not isinstance(old, dict):
        return old  # for the description to refuse
    replaced = {key for rivals in _RIVALS if new.keys() & set(rivals) for key in rivals}
    return {fold_key(key): value for key, value in old.items() if fold_key(key) not in replaced} | new


def plan_from(path: Path | None, options: Mapping[str, Any], constants: Constants = PUBLISHED) -> Plan:
    """The pour in a file, under some options; or the one that the options alone describe."""
    if path is None:
        lacking = [how for names, how in _NEEDED.items() if all(options.get(name) is None for name in names.split())]
        if lacking:
            raise messages.NO_POUR(options=" ".join(lacking))
    data = merged(read_toml(path) if path else {}, _anchored(options))
    try:
        given = validate(data, PourDescription, path or Path())
    except InputError as error:
        raise (error if path else error.at(None)) from None
    return plan(given, path, constants)


def _anchored(options: Mapping[str, Any]) -> dict[str, Any]:
    """A file that an option names counts from the working folder, not from the pour file's."""
    return {name: Path(value).absolute() if name in _FILES and value else value for name, value in options.items()}


def _columns() -> list[Column]:
    columns = []
    for heading, (name, unit) in _UNIT_IN_NAME.items():
        names = (name.replace("_", " "), *KEYS[name].synonyms) if unit == "percent" else ()
        marked = tuple(rf"{each} [(\[]?(?:%|percent|pct)[)\]]?" for each in names)
        columns.append(Column(heading, "number", marked, unit, unit, required=False))
    for name, key in KEYS.items():
        kind: Literal["number", "time", "text"] = "number" if key.unit else "time" if name == "start" else "text"
        columns.append(Column(name, kind, key.synonyms, key.unit, required=False))
    return columns


def table_plans(
    path: Path, options: Mapping[str, Any], constants: Constants = PUBLISHED, notes: list[str] | None = None
) -> Iterator[Plan | InputError]:
    """Each row's pour, or why it is refused. Options fill in what a row leaves empty."""
    table = read_table(path, _columns())
    if len(table.lines) > MOST_ROWS:
        raise messages.TOO_MANY_ROWS(path, rows=len(table.lines), most=MOST_ROWS)
    if notes is not None:
        notes += map(str, table.notes)
        notes += [f"These columns were not used: {', '.join(table.other_columns)}."] * bool(table.other_columns)

    cells: dict[str, list[Any]] = {}
    for heading, values in table.numbers.items():
        name, unit = _UNIT_IN_NAME.get(heading, (heading, None))
        cells[name] = [None if np.isnan(value) else f"{value:.10g} {unit or KEYS[name].unit}" for value in values]
    for name, labels in table.text.items():
        cells[name] = [_plain(name, label) if isinstance(label, str) else None for label in labels]
    for name, (codes, clock, _) in table.times.items():
        cells[name] = clock.astype("datetime64[s]")[codes].tolist()
    for names in _NEEDED:
        if not any(name in cells or options.get(name) is not None for name in names.split()):
            raise messages.NO_COLUMN(path, name=names.split()[0])
    shared = _anchored(options)
    for row in range(len(table.lines)):
        own = {"name": table.place(row)} | {name: each[row] for name, each in cells.items() if each[row] is not None}
        try:
            given = validate(merged(merged({}, shared), own), PourDescription, path)
            yield plan(given, path, constants)._replace(row=table.place(row))
        except InputError as error:
            yield error.at(path, ": ".join(filter(None, (table.place(row), error.place))))


def _plain(name: str, label: str) -> str:
    """A decimal comma as a point, where a cell holds a bare number."""
    return label.replace(",", ".") if name in ("strength_class", "water_ratio", "rate") else label
