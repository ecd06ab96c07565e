"""One file of a pile's blows, with what its pile file says about it."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from castwell.core.limits import account
from castwell.core.tables import Column, InputTable
from castwell.core.tables.cells import as_text
from castwell.core.tables.columns import PILE
from castwell.core.tables.header import Header, find_header
from castwell.core.tables.reader import read_rows
from castwell.core.units import read_number, split_number
from castwell.echo import messages
from castwell.echo.config import Echo

_ROWS_TO_TELL, _FEWEST_TURNS = 5000, 3  # a blow rises and falls within these rows, and a counter or a setting doesn't


class BlowFile(NamedTuple):
    """``renames`` and ``pile`` are as for `read_table`."""

    path: Path
    data: bytes
    echo: Echo
    renames: Mapping[str, str]
    pile: str | None

    def table(self, columns: Sequence[Column], derived: Sequence[str] = ()) -> InputTable:
        """The table, with an account in its notes of each other column that could be a blow and is not ``derived``."""
        header = find_header(self.path, [*columns, PILE] if self.pile else columns, self.renames)
        table = read_rows(header, pile=self.pile)
        others = {
            place: heading or f"column {place + 1}"
            for place, heading in header.unmatched().items()
            if heading.lower() not in derived and (heading in table.other_columns or not heading)
        }
        unused = [name for place, name in others.items() if _swings(header, place)]
        aside = [*self.echo.set_aside, *header.ignored]
        table.notes.extend(account("columns", [*unused, *header.ignored], aside, messages.HOW_TO_NAME_BLOWS))
        return table


def _swings(header: Header, place: int) -> bool:
    rows = islice(header.sheet.rows(header.last_line), _ROWS_TO_TELL)
    digits = [split_number(as_text(cells[place]))[0].replace(",", ".") for _, cells in rows if place < len(cells)]
    steps = np.diff([number for text in digits if (number := read_number(text, ".")) is not None])
    return bool(np.count_nonzero(np.diff(np.sign(steps[steps != 0]))) >= _FEWEST_TURNS)
