"""The SPTs and strata of an AGS file, of version 4 or 3."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from castwell.core.ground.ags import AgsRow, read_groups
from castwell.load import messages
from castwell.load.io.blows import Drive, borehole, read_drive, refusal, scaled
from castwell.load.recording import Borehole

SEATING_REFUSAL = 25
"""A seating drive of this many blows, with no main drive after it, met refusal."""
_GROUPS = ("ISPT", "GEOL", "LOCA", "HOLE")


def read_ags(path: Path) -> list[Borehole]:
    """Each hole that has an SPT."""
    groups: dict[str, dict[str, list[AgsRow]]] = {group: defaultdict(list) for group in _GROUPS}
    empty = []
    for group, row in read_groups(path, _GROUPS):
        if group == "ISPT" and _is_unfilled(row):
            empty.append(f"line {row.line}")
        else:
            groups[group][row.hole].append(row)
    remarks = [messages.SPT_ROWS_EMPTY(places=empty)] if empty else []
    if not groups["ISPT"]:
        raise messages.NO_SPTS(path)
    levels = {
        hole: level
        for group in ("LOCA", "HOLE")
        for hole, rows in groups[group].items()
        if not np.isnan(level := rows[0].number(f"{group}_GL", "m"))
    }
    holes = []
    for hole, rows in groups["ISPT"].items():
        strata = [
            (row.number("GEOL_TOP", "m"), row.number("GEOL_BASE", "m"), row.cells.get("GEOL_DESC", ""))
            for row in groups["GEOL"][hole]
        ]
        tests = [(_depth(row), _drive(row), row.number("ISPT_ERAT")) for row in rows]
        holes.append(borehole(hole, tests, strata, levels.get(hole), remarks))
    return holes


def _is_unfilled(row: AgsRow) -> bool:
    """An exporter fills the reported text of an empty row with zeros and commas."""
    written = [row.cells.get(f"ISPT_{name}", "") for name in ("NVAL", "MAIN", "SEAT", "REP")]
    return not row.cells.get("ISPT_TOP") and not re.search("[1-9]", "".join(written))


def _depth(row: AgsRow) -> float:
    if not 0 <= (depth := row.number("ISPT_TOP", "m")) <= 1000:
        raise messages.SPT_DEPTH(*row.where)
    return depth


def _drive(row: AgsRow) -> Drive:
    """The reported text outranks ``ISPT_NPEN``, which logs often leave at 450 mm for a drive that stopped short.

    Some exporters write an N of 0 for a refusal, and some give only the seating drive of one.
    """
    stated, reported = read_drive(row.cells.get("ISPT_NVAL", "")), read_drive(row.cells.get("ISPT_REP", ""))
    if reported and reported.refusal and not (stated and stated.blows > reported.blows):
        return reported
    if stated and stated.blows > 0:
        return stated
    seating, main = (_blows(row, name, parts) for name, parts in (("SEAT", "12"), ("MAIN", "3456")))
    if np.isnan(driven := row.number("ISPT_NPEN", "mm")):
        lengths = np.array([row.number(f"ISPT_PEN{part}", "mm") for part in "123456"])
        driven = np.nan if np.isnan(lengths).all() else np.nansum(lengths)
    if driven < 450 and main > 0:
        return scaled(main, driven - 150)
    if main >= 50 or (not main and seating >= SEATING_REFUSAL) or (driven < 450 and not (stated and stated.blows == 0)):
        return refusal(main, 300)
    if reported and reported.blows > 0:
        return reported
    return Drive(main) if main or any(each and each.blows == 0 for each in (stated, reported)) else Drive(np.nan)


def _blows(row: AgsRow, name: str, parts: str) -> float:
    """Of the seating or the main drive, or else the sum of its parts. Zero if there is neither."""
    whole = row.number(f"ISPT_{name}")
    return whole if whole > 0 else float(np.nansum([row.number(f"ISPT_INC{part}") for part in parts]))
