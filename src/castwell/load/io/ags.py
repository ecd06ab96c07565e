"""The SPTs and strata of an AGS file, of version 4 or 3."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from castwell.core.errors import InputError
from castwell.core.files import decode, read_bytes
from castwell.core.units import convert, read_number
from castwell.load import messages
from castwell.load.io.blows import Drive, borehole, read_drive, refusal, scaled, soil_named
from castwell.load.recording import Borehole

LIMIT_MB = 100
_GROUPS = ("ISPT", "GEOL", "LOCA", "HOLE")


@dataclass
class _AgsRow:
    path: Path
    line: int
    cells: dict[str, str]
    units: dict[str, str] = field(default_factory=dict)

    @property
    def hole(self) -> str:
        return self.cells.get("LOCA_ID", self.cells.get("HOLE_ID", ""))

    @property
    def where(self) -> tuple[Path, str]:
        return self.path, f"line {self.line}"

    def number(self, heading: str, unit: str | None = None) -> float:
        """NaN if it is blank, or no number."""
        value = read_number(self.cells.get(heading, "").replace(",", "."), ".")
        if value is None or unit is None or (given := self.units.get(heading) or unit) == unit:
            return np.nan if value is None else value
        try:
            return float(convert(value, given, unit))
        except InputError as error:
            raise error.at(self.path, f"line {self.line}, {heading}") from None


def is_ags(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(400).replace(b"\0", b"")
    except OSError:
        return False
    return bool(re.match(rb'\W*?(?:"?GROUP"?,"?[A-Z]{4}|"\*\*[A-Z]{4})', start))


def read_ags(path: Path) -> list[Borehole]:
    """Each hole that has an SPT."""
    groups: dict[str, dict[str, list[_AgsRow]]] = {group: defaultdict(list) for group in _GROUPS}
    for group, row in _rows(path):
        groups[group][row.hole].append(row)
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
            (row.number("GEOL_TOP", "m"), row.number("GEOL_BASE", "m"), soil_named(row.cells.get("GEOL_DESC", "")))
            for row in groups["GEOL"][hole]
        ]
        tests = [(_depth(row), _drive(row), row.number("ISPT_ERAT")) for row in rows]
        holes.append(borehole(hole, tests, strata, levels.get(hole)))
    return holes


def _depth(row: _AgsRow) -> float:
    if not 0 <= (depth := row.number("ISPT_TOP", "m")) <= 1000:
        raise messages.SPT_DEPTH(*row.where)
    return depth


def _drive(row: _AgsRow) -> Drive:
    """The reported text outranks ``ISPT_NPEN``, which logs often leave at 450 mm for a drive that stopped short."""
    stated, reported = read_drive(row.cells.get("ISPT_NVAL", "")), read_drive(row.cells.get("ISPT_REP", ""))
    if reported and reported.refusal and not (stated and stated.blows > reported.blows):
        return reported
    if stated and not np.isnan(stated.blows):
        return stated
    main, driven = row.number("ISPT_MAIN"), row.number("ISPT_NPEN", "mm")
    if driven < 450 and main > 0:
        return scaled(main, driven - 150)
    if driven < 450 or main >= 50:
        return refusal(np.nan_to_num(main), 300)
    return reported if reported and not np.isnan(reported.blows) else Drive(main if main > 0 else np.nan)


def _rows(path: Path) -> Iterator[tuple[str, _AgsRow]]:
    reader = csv.reader(io.StringIO(decode(read_bytes(path, LIMIT_MB), path), newline=None), strict=False)
    group, headings, units = "", list[str](), dict[str, str]()
    try:
        for written in reader:
            first, *rest = [cell.strip() for cell in written] or [""]
            if first == "GROUP" or first.startswith("**"):
                group, headings, units = "".join(rest[:1]) if first == "GROUP" else first.lstrip("*"), [], {}
            elif group not in _GROUPS or first in ("TYPE", "<CONT>") or not (first or any(rest)):
                continue
            elif first == "HEADING":
                headings = [first, *rest]
            elif first.startswith("*"):  # version 3 wraps its headings over lines
                headings += [cell.lstrip("*?") for cell in (first, *rest) if cell]
            elif first in ("UNIT", "<UNITS>"):
                units = dict(zip(headings, [first, *rest], strict=False))
            else:
                row = _AgsRow(path, reader.line_num, dict(zip(headings, [first, *rest], strict=False)), units)
                if group == "ISPT" and (len(written) < len(headings) or any(written[len(headings) :])):
                    raise messages.AGS_FIELDS(*row.where, count=len(written), wanted=len(headings))
                yield group, row
    except csv.Error:
        raise messages.AGS_QUOTE(path, f"line {reader.line_num}") from None
