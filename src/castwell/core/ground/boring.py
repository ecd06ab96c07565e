"""Boring logs: each borehole's strata and water, from an AGS file or a table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from castwell.core import messages
from castwell.core.ground.ags import AgsRow, is_ags, read_groups
from castwell.core.names import name_key
from castwell.core.tables import Column, read_table

DEEPEST_M, MOST_STRATA = 1000.0, 200
FARTHEST_HOLE_M = 200.0  # a hole further off says little, and more likely has other coordinates than the piles
COLUMNS = (
    Column(
        "top",
        "number",
        ("from", "depth (?:from|top|to top)", "(?:top|from) depth", "top of (?:layer|stratum)", "depth"),
        "m",
    ),
    Column(
        "description",
        "text",
        ("soil (?:type|description)", "soil", "strat(?:um|a)(?: description)?", "lithology", "material", "layer"),
    ),
    Column("borehole", "text", ("(?:bore hole|boring|hole|bh|location)(?: (?:id|no|name|number))?",), required=False),
    Column(
        "water_table",
        "number",
        ("(?:depth to )?(?:ground )?water(?: (?:table|strike))?(?: depth)?", "gwt"),
        "m",
        required=False,
    ),
    Column("ground_level", "number", ("(?:ground|surface) elevation", "gl"), "m", required=False),
)


class Boring(NamedTuple):
    """One hole's ``strata``, each a top and a description. Depths run from ``level_m``. NaN is not known."""

    name: str
    strata: tuple[tuple[float, str], ...]
    water_m: float
    level_m: float
    position_m: tuple[float, float] = (np.nan, np.nan)


def read_boring(
    path: Path, name: str | None, position_m: tuple[float, float] | None, renames: Mapping[str, str]
) -> Boring:
    """The hole with this ``name``; or the only one; or the nearest, if the holes and the pile have positions."""
    holes = _read_holes(path, path.stat().st_mtime_ns if path.is_file() else 0, tuple(renames.items()))
    names = [hole.name for hole in holes]
    if name is not None:
        named = [hole for hole in holes if hole.name == name] or [
            h for h in holes if name_key(h.name) == name_key(name)
        ]
        if not named:
            raise messages.NO_SUCH_BOREHOLE(path, name=name, names=names)
        return named[0]
    apart = np.hypot(*(np.array([hole.position_m for hole in holes]) - (position_m or np.nan)).T)
    if len(holes) > 1 and not (apart < FARTHEST_HOLE_M).any():
        raise messages.WHICH_BOREHOLE(path, names=names)
    return holes[np.nan_to_num(apart, nan=np.inf).argmin()]


@lru_cache(8)  # a site's piles share one file
def _read_holes(path: Path, version: int, renames: tuple[tuple[str, str], ...]) -> list[Boring]:
    holes = _from_ags(path) if is_ags(path) else _from_table(path, dict(renames))
    if not (holes := [hole for hole in holes if hole.strata]):
        raise messages.NO_STRATA(path)
    return holes


def _from_ags(path: Path) -> list[Boring]:
    """The water is the highest that was struck, or that it rose to afterwards."""
    rows: dict[tuple[str, str], list[AgsRow]] = defaultdict(list)
    for group, row in read_groups(path, ("GEOL", "LOCA", "HOLE", "WSTG", "WSTD", "WSTK")):
        rows[group, row.hole].append(row)

    def least(hole: str, *headings: str) -> float:
        found = [row.number(heading, "m") for heading in headings for row in rows.get((heading[:4], hole), ())]
        return float(np.fmin.reduce(found, initial=np.nan))

    def boring(hole: str) -> Boring:
        logged = [
            (row.number("GEOL_TOP", "m"), row.cells.get("GEOL_DESC", ""), row.where) for row in rows["GEOL", hole]
        ]
        water = least(hole, "WSTG_DPTH", "WSTD_POST", "WSTK_DEP", "WSTK_POST")
        east, north, level = (least(hole, f"LOCA_{each}", f"HOLE_{each}") for each in ("NATE", "NATN", "GL"))
        return Boring(hole, _strata(logged), water, level, (east, north))

    return [boring(hole) for group, hole in list(rows) if group == "GEOL"]


def _from_table(path: Path, renames: Mapping[str, str]) -> list[Boring]:
    table = read_table(path, COLUMNS, renames=renames)
    for note in table.notes:
        if note.code == messages.FAILED_ROWS.code:
            raise messages.BAD_STRATUM(path, note.values["place"], deepest_m=DEEPEST_M, most=MOST_STRATA)
    nothing = np.full(len(table.lines), np.nan)
    holes, words = (pd.Series(table.text.get(key, nothing), dtype=object) for key in ("borehole", "description"))
    holes, words = holes.ffill().fillna(path.stem), words.fillna("")
    found = []
    for name, rows in holes.groupby(holes, sort=False).groups.items():
        logged = [(abs(table.numbers["top"][row]), words[row], table.at(row)) for row in rows]
        water, level = (
            np.fmin.reduce(table.numbers.get(key, nothing)[rows]) for key in ("water_table", "ground_level")
        )
        found.append(Boring(str(name), _strata(logged), float(water), float(level)))
    return found


def _strata(logged: Sequence[tuple[float, str, tuple[Path, str]]]) -> tuple[tuple[float, str], ...]:
    """From the top down. A row with no description, or with the one above it, carries that stratum on."""
    strata: list[tuple[float, str]] = []
    for top, words, where in sorted((row for row in logged if row[1].strip()), key=lambda row: row[0]):
        if not 0 <= top <= DEEPEST_M or len(strata) == MOST_STRATA:
            raise messages.BAD_STRATUM(*where, deepest_m=DEEPEST_M, most=MOST_STRATA)
        if not strata or strata[-1][1] != " ".join(words.split()):
            strata.append((float(top), " ".join(words.split())))
    return tuple(strata)
