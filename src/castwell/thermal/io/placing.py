"""Where a sensor is, when its file gives only its name, its number or its elevation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from castwell.core.loggers.channels import WIRE
from castwell.core.pile import Pile
from castwell.core.tables import Column, read_table
from castwell.thermal.config import Source
from castwell.thermal.io import messages
from castwell.thermal.io.headings import read_heading
from castwell.thermal.io.record import wire_key

_ID = "(?: (?:no|nr|number|id|name|label|serial|serial number|index|#))?"

Spot = tuple[str | None, float]
"""A wire, if it is known, and a depth."""


def place_columns(depth_unit: str | None) -> list[Column]:
    """The columns that say where a row's sensor is."""
    depths = ("sensor depth", "depth below (?:pile )?(?:head|top)")
    return [
        Column("wire", "text", (WIRE + _ID,), required=False),
        Column("depth", "number", depths, "m", depth_unit, required=False),
        Column("elevation", "number", ("sensor elevation", "elev", "reduced level", "rl"), "m", depth_unit, False),
        Column("sensor", "text", (f"(?:sensor|node){_ID}",), required=False),
    ]


def head_elevation_m(source: Source, pile: Pile, path: Path) -> float:
    head = pile.head_elevation_m if source.head_elevation_m is None else source.head_elevation_m
    if head is None:
        raise messages.NO_HEAD_ELEVATION(path)
    return head


def _key(name: str) -> str:
    """``Sensor 3``, ``S03`` and ``3`` are one name."""
    said = read_heading(name)
    if said and said.sensor is not None and said.wire is None and not said.names:
        return str(said.sensor)
    return wire_key(re.sub(r"\s+", " ", name.strip()))


@dataclass(frozen=True)
class Placing:
    """The user's table of sensors, or else the depth of the first sensor and the spacing of the rest.

    ``listed`` has the names of all the sensors in that table, which may be of other piles too.
    """

    first_m: float | None = None
    spacing_m: float | None = None
    table: dict[str, list[Spot]] = field(default_factory=dict)
    listed: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.table or self.spacing_m)

    def knows(self, name: str) -> bool:
        return bool(self.table) and _key(name) in self.table

    def is_anothers(self, names: Iterable[str]) -> bool:
        """Whether the table gives a sensor of one of these names to other piles only."""
        return any(_key(name) in self.listed and not self.knows(name) for name in names)

    def find(self, names: Iterable[str], wire: str | None, file_wire: str, steps: int | None) -> Spot | None:
        """The first of ``names`` that the table has once on this wire; or the place ``steps`` after the first.

        ``file_wire`` is the wire that the file is named after, which settles a name that every wire has.
        """
        if self.first_m is not None and self.spacing_m is not None:
            return None if steps is None else (wire, self.first_m + steps * self.spacing_m)
        for name in names:
            spots = self.table.get(_key(name), [])
            own = wire or (file_wire if len(spots) > 1 else None)
            spots = [spot for spot in spots if None in (own, spot[0]) or wire_key(spot[0] or "") == wire_key(own or "")]
            if len(spots) == 1:
                return spots[0][0] or wire, spots[0][1]
        return None


def read_placing(source: Source, pile: Pile) -> Placing:
    if source.sensors is None:
        return Placing(source.first_depth_m, source.spacing_m)
    *columns, _ = place_columns(source.depth_unit)
    names = Column("sensor", "text", (f"(?:sensor|node|logger|channel|column|serial){_ID}", "name", "id"))
    table = read_table(source.sensors, [*columns, names], renames=pile.columns, pile=pile.name)
    if "depth" in table.numbers:
        depths = table.numbers["depth"]
    elif "elevation" in table.numbers:
        depths = head_elevation_m(source, pile, table.path) - table.numbers["elevation"]
    else:
        raise messages.SENSORS_WITHOUT_DEPTHS(table.path)
    wires = table.text.get("wire", [None] * len(depths))
    found: dict[str, list[Spot]] = {}
    for row, (name, wire, depth) in enumerate(zip(table.text["sensor"], wires, depths.tolist(), strict=True)):
        if not isinstance(name, str) or isinstance(wire, float) or np.isnan(depth):
            raise messages.SENSOR_INCOMPLETE(*table.at(row))
        spots = found.setdefault(_key(name), [])
        if any(wire_key(other or "") == wire_key(wire or "") for other, _ in spots[:100]):
            raise messages.SENSOR_TWICE(*table.at(row), name=name)
        spots.append((wire, depth))
    every = read_table(source.sensors, [names], renames=pile.columns).text["sensor"].categories
    return Placing(table=found, listed=frozenset(map(_key, every)))
