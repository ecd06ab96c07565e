"""Telling a longer download of one log from a retest, when the earlier file is no longer there to compare."""

import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from castwell.core.errors import InputError
from castwell.core.files import read_bytes
from castwell.core.result import digest
from castwell.core.tables.cells import as_text
from castwell.core.tables.sheets import LIMIT_MB, open_sheets
from castwell.site.record.entries import Extent

_SAMPLE = 48
_HEADER_ROWS = 12  # may give the time of the download, and so differ between two
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789\r\n"))


def rows_of(paths: Iterable[Path], own_formats: Sequence[str] = ()) -> list[bytes]:
    """The digits of each whole row, so that another separator changes nothing. An instrument's own file is one row."""
    rows: list[bytes] = []
    for path in paths:
        with suppress(InputError, OSError):
            if path.suffix.lower() in own_formats:
                rows.append(digest(path).encode())
                continue
            own = _text_of(path).translate(None, _NOT_DIGITS).replace(b"\r", b"\n").rpartition(b"\n")[0].split()
            rows += own[min(_HEADER_ROWS, len(own) // 4) :]
    return rows


def _text_of(path: Path) -> bytes:
    if path.suffix.lower() not in _WORKBOOKS:
        return read_bytes(path, LIMIT_MB)
    lines = ("".join(map(as_text, cells)) + "\n" for sheet in open_sheets(path) for _, cells in sheet.rows())
    return "".join(lines).encode(errors="replace")


def extent_of(rows: Sequence[bytes]) -> Extent:
    """The sample is spread evenly, and has the last row."""
    return Extent(rows=len(rows), sample=tuple(map(zlib.crc32, rows[:: -max(len(rows) // _SAMPLE, 1)])))


def are_longer(rows: Sequence[bytes], earlier: Extent | None) -> bool:
    """Whether these rows are those of the earlier record, and more."""
    return earlier is not None and 0 < earlier.rows < len(rows) and set(map(zlib.crc32, rows)) >= set(earlier.sample)
