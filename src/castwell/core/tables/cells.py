"""A column before it is understood: each distinct cell once, and which of them each row holds."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core import messages
from castwell.core.errors import InputError
from castwell.core.reasons import Refusal

Cell = str | float  # only a workbook gives floats

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "nil", "missing", "no data", "\\n", "?", "."}
    | {"-", "--", "---", "–", "—", "#n/a", "#nv", "#value!", "#div/0!", "#ref!", "#num!", "#null!"}
)
_DURATION = re.compile(r"(?:(\d{1,3}) ?(?:days?|d),? ?|(\d{1,3})\.)?(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")


class Cells(NamedTuple):
    """Row ``i`` holds ``distinct[codes[i]]``. A long record repeats its labels and times, which are then read once."""

    codes: NDArray[np.signedinteger]
    distinct: list[Cell]


class CellError(InputError):
    """A cell that can't be read, first on ``row``. The reader adds the file, the line and the column."""

    def __init__(self, cells: Cells, code: int, refusal: Refusal, **values: object) -> None:
        vars(self).update(vars(refusal(cell=as_text(cells.distinct[code])[:60], **values)))
        self.row = int(np.argmax(cells.codes == code))


def in_column(error: InputError, heading: str, path: Path, place: str) -> InputError:
    """The same error, said of this column of this file."""
    placed = error.at(path, place)
    placed.cause = messages.IN_COLUMN.format(heading=heading, cause=error.cause)
    return placed


def as_text(cell: Cell) -> str:
    """A cell as its author sees it, with plain single spaces inside and none around."""
    return f"{cell:.15g}" if isinstance(cell, float) else " ".join(cell.replace("\ufeff", "").split())


def is_missing(cell: Cell) -> bool:
    """Whether a cell is empty or holds one of the usual marks for no value."""
    return isinstance(cell, str) and as_text(cell).lower() in MISSING


def duration_h(text: str) -> float | None:
    """A time since the start written with colons: 26:30, 26:30:00 or 1 day, 2:30:00."""
    if (found := _DURATION.fullmatch(text.strip())) is None:
        return None
    days, hours, minutes, seconds = (float(part or 0) for part in (found[1] or found[2], *found.groups()[2:]))
    return 24 * days + hours + minutes / 60 + seconds / 3600
