"""SPT logs: an AGS file, or a table of depths and blows."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from castwell.core.ground.ags import is_ags
from castwell.core.tables import Column
from castwell.core.tables.header import Header, find_header
from castwell.core.tables.reader import read_rows
from castwell.load import messages
from castwell.load.io.ags import read_ags
from castwell.load.io.blows import borehole, read_drive
from castwell.load.recording import Borehole

MOST_TESTS = 100_000
DEPTH = Column("depth", "number", ("(?:test|sample|top) depth", "depth (?:from|top)", "top", "from", "độ sâu"), "m")
BLOWS = Column("n", "text", ("(?:spt )?n(?: value| spt| 30| 60)?", "spt(?: value)?", "blow count", "blows"))
COLUMNS = (
    DEPTH,
    BLOWS,
    Column("borehole", "text", ("(?:bore hole|boring|hole|bh|location)(?: (?:id|no|name|number))?",), required=False),
    Column("soil", "text", ("soil (?:type|description)", "description", "stratum", "lithology"), required=False),
    Column("energy_ratio", "number", ("er", "energy"), "percent", "percent", required=False),
)


def read_boreholes(path: Path | str, renames: Mapping[str, str] | None = None) -> list[Borehole]:
    """Each borehole that has an SPT. A refusal is hard ground, and a blank is left out with a note; neither is zero.

    Parameters
    ----------
    path
        An AGS file of version 4 or 3, or a table with the columns depth and N.
    renames
        castwell's heading for each of a table's own.
    """
    path = Path(path)
    if is_ags(path):
        return read_ags(path)
    return boreholes_below(find_header(path, COLUMNS, renames))


def boreholes_below(header: Header) -> list[Borehole]:
    """A column of N60 has had its correction for energy. Beside depths in feet, a bare penetration is in inches."""
    table, path = read_rows(header), header.sheet.path
    matches = {match.column: match for match in header.matches}
    inches = matches[DEPTH].detail.startswith(("f", "'"))
    if re.search(r"(?<!\d)60", matches[BLOWS].heading):
        table.numbers["energy_ratio"] = np.full(len(table.lines), np.nan)
    count, depths = len(table.lines), table.numbers[DEPTH.key]
    if count > MOST_TESTS:
        raise messages.TOO_MANY(path, count=count, what="SPTs", most=MOST_TESTS)
    text = {key: pd.Series(table.text.get(key, [None] * count), dtype=object) for key in ("borehole", "soil", "n")}
    written, energy = text["n"].fillna(""), table.numbers.get("energy_ratio", np.full(count, np.nan))
    holes, soils = text["borehole"].ffill().fillna(path.stem), text["soil"].ffill().fillna("")
    found = []
    for name, rows in holes.groupby(holes, sort=False).groups.items():
        tests, layers = [], []
        for row in rows:
            if (drive := read_drive(written[row], "in" if inches else None)) is None:
                raise messages.SPT_UNREAD(path, table.place(row), text=written[row][:60])
            if not abs(depths[row]) <= 1000:
                raise messages.SPT_DEPTH(path, table.place(row))
            tests.append((abs(depths[row]), drive, energy[row]))
            layers.append((abs(depths[row]), soils[row]))
        layers.sort(key=lambda layer: layer[0])
        strata = [(top, bottom, words) for (top, words), (bottom, _) in pairwise([*layers, (np.inf, "")])]
        found.append(borehole(str(name), tests, strata, remarks=table.notes))
    return found
