"""The files of fibre-optic instruments, a module for each format."""

from pathlib import Path
from types import ModuleType

from castwell.core.files import read_bytes
from castwell.core.tables import sheets
from castwell.thermal.io import messages
from castwell.thermal.io.traces import apsensing, sensornet, sensortran, witsml
from castwell.thermal.io.traces.trace import LIMIT_MB, FibreTrace

FORMATS = (witsml, apsensing, sensornet, sensortran)
"""Each has ``recognises(first_bytes)`` and ``parse(data, path)``."""

_TOP_BYTES = 4096


def read_trace(path: Path | str) -> FibreTrace:
    """One file from a Silixa, AP Sensing, Sensornet or Sensortran instrument, as temperature against distance."""
    data = read_bytes(Path(path), LIMIT_MB)
    if (reader := _format_of(data[:_TOP_BYTES])) is None:
        raise messages.NO_TRACE(path)
    return reader.parse(data, Path(path))


def identify(path: Path) -> tuple[ModuleType | None, bool]:
    """A file's format, if it is an instrument's, and whether it holds raw intensities in place of temperatures."""
    top = read_bytes(path, sheets.LIMIT_MB, _TOP_BYTES)
    return _format_of(top), sensortran.is_raw(top)


def trace_files(files: list[Path]) -> list[Path]:
    """If any file is a trace, all must be, but for the raw intensities or the copies in text beside some."""
    kinds = {file: identify(file) for file in files}
    if not (formats := {reader for reader, _ in kinds.values() if reader}):
        return []
    copies = [apsensing] if witsml in formats else []
    return [file for file, (reader, raw) in kinds.items() if not raw and reader not in copies] or files


def _format_of(top: bytes) -> ModuleType | None:
    return next((each for each in FORMATS if each.recognises(top)), None)
