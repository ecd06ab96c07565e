"""The rows of an AGS file, of version 4 or 3."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from castwell.core import messages
from castwell.core.errors import InputError
from castwell.core.files import decode, read_bytes
from castwell.core.units import convert, read_number

LIMIT_MB = 100


@dataclass
class AgsRow:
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


def read_groups(path: Path, groups: Collection[str]) -> list[tuple[str, AgsRow]]:
    """The rows of these groups, each with its group's name."""
    return list(_rows(path, groups))


def _rows(path: Path, groups: Collection[str]) -> Iterator[tuple[str, AgsRow]]:
    """A row is whole only when the next has been taken, since version 3 continues a row's fields on the lines below."""
    row: AgsRow | None = None
    reader = csv.reader(io.StringIO(decode(read_bytes(path, LIMIT_MB), path), newline=None), strict=False)
    group, headings, units = "", list[str](), dict[str, str]()
    try:
        for written in reader:
            first, *rest = [cell.strip() for cell in written] or [""]
            if first == "GROUP" or first.startswith("**"):
                group, headings, units = "".join(rest[:1]) if first == "GROUP" else first.lstrip("*"), [], {}
                row = None
            elif group not in groups or first == "TYPE" or not (first or any(rest)):
                continue
            elif first == "<CONT>":
                for heading, more in zip(headings[1:], written[1:], strict=False):
                    if row and more.strip():
                        row.cells[heading] = row.cells.get(heading, "") + more
            elif first == "HEADING":
                headings = [first, *rest]
            elif first.startswith("*"):  # version 3 wraps its headings over lines
                headings += [cell.lstrip("*?") for cell in (first, *rest) if cell]
            elif first in ("UNIT", "<UNITS>"):
                units = dict(zip(headings, [first, *rest], strict=False))
            else:
                cells = [
                    cell if name.endswith("_DESC") else cell.strip()
                    for name, cell in zip(headings, written, strict=False)
                ]
                row = AgsRow(path, reader.line_num, dict(zip(headings, cells, strict=False)), units)
                if twice := [name for name in headings if name and headings.count(name) > 1]:
                    raise messages.AGS_HEADING_TWICE(path, f"group {group}", name=twice[0])
                if group == "ISPT" and (len(written) < len(headings) or any(written[len(headings) :])):
                    raise messages.AGS_FIELDS(*row.where, count=len(written), wanted=len(headings))
                yield group, row
    except csv.Error:
        raise messages.AGS_QUOTE(path, f"line {reader.line_num}") from None
