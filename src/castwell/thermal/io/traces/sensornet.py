"""Sensornet's ddf traces: lines of a name and its value, then a table, all parted by tabs."""

import re
from pathlib import Path

from castwell.thermal.io import messages
from castwell.thermal.io.traces.trace import FibreTrace, make_trace, read_channel, read_columns, read_time

_COLUMNS = re.compile(r"^length \((\w+)\)\ttemperature \([^)]{0,3}([CF])\).*\n", re.IGNORECASE | re.MULTILINE)


def recognises(top: bytes) -> bool:
    return b"unit serial number" in top[:80].lower() and b"forward channel\t" in top.lower()


def parse(data: bytes, path: Path) -> FibreTrace:
    text = data.decode("latin-1").replace("\r\n", "\n").replace("\r", "\n")
    columns = _COLUMNS.search(text, 0, 10_000)
    if columns is None or not text.endswith("\n"):
        raise messages.TRACE_CUT(path)
    stated = {
        name.lower(): value for name, _, value in (line.partition("\t") for line in text[: columns.start()].split("\n"))
    }
    time = read_time(" ".join(stated.get(name, "").strip() for name in ("date", "time")), "%Y/%m/%d %H:%M:%S", path)
    channel = read_channel(stated.get("forward channel", ""))
    values = read_columns(text[columns.end() :].replace(",", ".").split("\n"), "\t", (0, 1), path)
    return make_trace(time, channel, values, (columns[1], f"deg{columns[2]}"), path)
