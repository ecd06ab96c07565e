"""A pile's temperature files: tables in any layout, and fibre-optic traces."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from castwell.core.descriptions import validate
from castwell.core.errors import InputError
from castwell.core.files import read_bytes
from castwell.core.messages import GIVE_THE_ZONE
from castwell.core.pile import Pile
from castwell.core.tables.sheets import LIMIT_MB, open_sheets
from castwell.thermal import messages
from castwell.thermal.config import Source
from castwell.thermal.io import apsensing, sensortran, witsml
from castwell.thermal.io.fibre import format_of, read_fibre, read_trace
from castwell.thermal.io.layout import Hints, Layout
from castwell.thermal.io.record import Readings, assemble
from castwell.thermal.io.sources import find_layouts
from castwell.thermal.io.tables import read_tables
from castwell.thermal.io.trace import Trace
from castwell.thermal.io.writing import write_readings

__all__ = ["Readings", "Trace", "claims", "read_readings", "read_source", "read_trace", "trace_files", "write_readings"]

_TOP_BYTES = 4096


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


def trace_files(files: list[Path]) -> list[Path]:
    """If any file is a trace, all must be, but for the raw intensities or the copies in text beside some."""
    kinds = [
        (format_of(top), sensortran.is_raw(top)) for top in (read_bytes(file, LIMIT_MB, _TOP_BYTES) for file in files)
    ]
    if not any(reader for reader, _ in kinds):
        return []
    copies = apsensing if any(reader is witsml for reader, _ in kinds) else False
    return [file for file, (reader, raw) in zip(files, kinds, strict=True) if not raw and reader is not copies] or files


def claims(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a file holds a pile's temperatures. Only its top is looked at."""
    try:
        top = read_bytes(path, LIMIT_MB, _TOP_BYTES)
        if format_of(top):
            return not sensortran.is_raw(top)
        return any(map(Layout.is_of_a_pile, find_layouts(open_sheets(path, top=True), Hints(renames, "m"))))
    except InputError:
        return False
