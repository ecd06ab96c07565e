"""One file of a pile's blows, with what its pile file says about it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from castwell.core.tables import Column, Table, read_table
from castwell.echo.config import Echo


class BlowFile(NamedTuple):
    """``renames`` and ``pile`` are for `read_table`."""

    path: Path
    data: bytes
    echo: Echo
    renames: Mapping[str, str]
    pile: str | None

    def table(self, columns: Sequence[Column]) -> Table:
        return read_table(self.path, columns, renames=self.renames, pile=self.pile)
