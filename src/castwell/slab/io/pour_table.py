"""Pours from options, pour files and tables. All three become a pour file's keys, and are checked alike."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from castwell.core.descriptions import fold_key, read_toml, validate
from castwell.core.errors import InputError
from castwell.core.keys import Key, keys_of, options_of, rivals_of
from castwell.core.tables import Column, read_table
from castwell.slab import messages
from castwell.slab.config import PourDescription
from castwell.slab.io.pour_file import PourPlan, plan
from castwell.slab.published.constants import PUBLISHED, Constants

MOST_ROWS = 20_000


KEYS = options_of(each for each in keys_of(PourDescription) if "." not in each.table) | {
    "formwork": Key("formwork.material", "Formwork on the formed faces", choices=("plywood", "timber", "steel")),
    "insulation": Key(
        "insulation.resistance", 'Insulation on every open face, such as "0.5 m2 K/W" or R-3', unit="m2 K/W"
    ),
    "strip": Key("strip.off", 'When all covers come off, such as "7 days"', unit="h"),
}
"""A pour's keys, by the name of their option and column. The last three are short ways to describe covers."""
_UNIT_IN_NAME = {  # headings whose unit the table reader can't make out by itself
    "surface_w_m2k": ("surface", "W/m2/K"),
    "binder_kg_m3": ("binder", "kg/m3"),
    "heat_mj_m3": ("heat", "MJ/m3"),
    "wind_m_s": ("wind", "m/s"),
    "insulation_m2k_w": ("insulation", "m2 K/W"),
} | {f"{name}_percent": (name, "percent") for name in ("fly_ash", "slag", "restraint", "probability")}
_RIVALS = rivals_of(KEYS.values())
_NEEDED = {
    "thickness": '--thickness "1.5 m"',
    "placing": '--placing "18 degC"',
    "air low weather": '--air "20 degC"',
    "strength strength_class": '--strength "30 MPa"',
}


def merged(data: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """A pour file's content with options in place of what they replace. Formwork and insulation are added to it."""
    whole = {fold_key(key): value for key, value in data.items()}
    tables: dict[str, dict[str, Any]] = {}
    for name, value in options.items():
        if value is not None:
            tables.setdefault(KEYS[name].table, {})[KEYS[name].name] = value
    whole |= tables.pop("", {})
    added = [tables.pop(name) for name in ("formwork", "insulation") if name in tables]
    off = tables.pop("strip", {})
    if added or off:
        had = whole.get("cover", [])
        covers = [*(had if isinstance(had, list) else [had]), *added]
        if not covers:
            raise messages.NO_COVER()
        whole["cover"] = [_over(cover, off, "cover") for cover in covers]
    return whole | {name: _over(whole.get(name, {}), table, name) for name, table in tables.items()}


def _over(old: Any, new: dict[str, Any], table: str) -> Any:
    if not isinstance(old, dict):
        return old  # for the description to refuse
    hidden = {rival for name in new for rival in _RIVALS.get(f"{table}.{name}", ())}
    return {fold_key(key): value for key, value in old.items() if f"{table}.{fold_key(key)}" not in hidden} | new


def plan_from(
    path: Path | None,
    options: Mapping[str, Any],
    constants: Constants = PUBLISHED,
    keys: Mapping[str, Any] | None = None,
) -> PourPlan:
    """The pour in a file, under some options; or the one that the options alone describe.

    ``keys`` stand for the file's own, with what its job adds to them.
    """
    if path is None:
        lacking = [how for names, how in _NEEDED.items() if all(options.get(name) is None for name in names.split())]
        if lacking:
            raise messages.NO_POUR(options=" ".join(lacking))
    data = merged(keys or (read_toml(path) if path else {}), _anchored(options))
    try:
        given = validate(data, PourDescription, path or Path())
    except InputError as error:
        raise (error if path else error.at(None)) from None
    return plan(given, path, constants)


def _anchored(options: Mapping[str, Any]) -> dict[str, Any]:
    """A file that an option names counts from the working folder, not from the pour file's."""
    return {
        name: Path(value).absolute() if KEYS[name].takes == "file" and value else value
        for name, value in options.items()
    }


def _columns() -> list[Column]:
    columns = []
    for heading, (name, unit) in _UNIT_IN_NAME.items():
        names = (name.replace("_", " "), *KEYS[name].names) if unit == "percent" else ()
        marked = tuple(rf"{each} [(\[]?(?:%|percent|pct)[)\]]?" for each in names)
        columns.append(Column(heading, "number", marked, unit, unit, required=False))
    for name, key in KEYS.items():
        kind: Literal["number", "time", "text"] = "number" if key.unit else "time" if name == "start" else "text"
        columns.append(Column(name, kind, key.names, key.unit, required=False))
    return columns


def table_plans(
    path: Path, options: Mapping[str, Any], constants: Constants = PUBLISHED, notes: list[str] | None = None
) -> Iterator[PourPlan | InputError]:
    """Each row's pour, or why it is refused. Options fill in what a row leaves empty."""
    table = read_table(path, _columns())
    if len(table.lines) > MOST_ROWS:
        raise messages.TOO_MANY_ROWS(path, rows=len(table.lines), most=MOST_ROWS)
    if notes is not None:
        notes += map(str, table.notes)
        if table.other_columns:
            notes.append(str(messages.COLUMNS_NOT_USED(names=table.other_columns)))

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
