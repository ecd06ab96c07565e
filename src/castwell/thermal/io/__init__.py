"""A pile's temperature files: tables in any layout, and fibre-optic traces."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from castwell.core.descriptions import validate
from castwell.core.errors import InputError
from castwell.core.messages import GIVE_THE_ZONE
from castwell.core.pile import Pile
from castwell.core.tables.sheets import open_sheets
from castwell.thermal.config import Source
from castwell.thermal.io import messages
from castwell.thermal.io.fibre import read_fibre
from castwell.thermal.io.layout import Hints, Layout, find_layouts
from castwell.thermal.io.record import Readings, assemble, write_readings
from castwell.thermal.io.tables import read_tables
from castwell.thermal.io.traces import identify, read_trace, trace_files
from castwell.thermal.io.traces.trace import FibreTrace

__all__ = [
    "FibreTrace",
    "Readings",
    "claims",
    "read_readings",
    "read_source",
    "read_trace",
    "trace_files",
    "write_readings",
]


def read_readings(
    files: Path | str | Iterable[Path | str],
    *,
    cast: datetime | None = None,
    timezone: str | None = None,
    columns: Mapping[str, str] | None = None,
    **keys: Any,
) -> Readings:
    """Read a pile's temperatures without a pile file.

    Parameters
    ----------
    files
        A file, a folder or a pattern, or several of them.
    cast
        The end of the pour. Clock times need it; elapsed times count from it already.
    timezone
        The site's IANA time zone, for times without an offset.
    columns
        castwell's heading for each of a vendor's.
    keys
        As under ``[thermal]``, such as ``date_order="day_first"``, ``spacing="0.3 m"`` or ``fibre=[...]``.
    """
    readings = [files] if isinstance(files, Path | str) else list(files)
    source = validate({"readings": readings, **keys}, Source, Path("read_readings"))
    return read_source(source, Pile.trusted(cast=cast, timezone=timezone, columns=dict(columns or {})))


def read_source(source: Source, pile: Pile) -> Readings:
    files = source.files()
    if traces := trace_files(files):
        return read_fibre(traces, source, pile)
    parts, notes = read_tables(files, source, pile)
    if source.fibre:
        raise messages.FIBRE_FOR_A_TABLE(files[0])
    advice = GIVE_THE_ZONE if pile.cast and not pile.timezone else ""
    return assemble(parts, notes, advice)


def claims(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a file holds a pile's temperatures. Only its top is looked at."""
    try:
        reader, raw = identify(path)
        if reader:
            return not raw
        return any(map(Layout.is_of_a_pile, find_layouts(open_sheets(path, top=True), Hints(renames, "m"))))
    except InputError:
        return False
