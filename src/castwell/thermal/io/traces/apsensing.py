"""AP Sensing's traces in text (tra): sections of names and values, all parted by semicolons."""

import re
from pathlib import Path

from castwell.thermal.io import messages
from castwell.thermal.io.traces.trace import FibreTrace, make_trace, read_channel, read_columns, read_time

_CLOCK = ("Date.Year", "Date.Month", "Date.Day", "Time.Hour", "Time.Minute", "Time.Second")


def recognises(top: bytes) -> bool:
    return b"[General]" in top[:200] and b"DTSFileType;" in top


def parse(data: bytes, path: Path) -> FibreTrace:
    """The rows of ``[Trace.1]`` are an index, the distance and the temperature, and then the ratio and the loss."""
    text = data.decode("latin-1").replace("\r", "")
    stated = dict(re.findall(r"^([A-Za-z][\w.]*);(.*)$", text, re.MULTILINE))
    if stated.get("DataSaved", "Temperature") != "Temperature" or stated.get("Binary") == "True":
        raise messages.TRACE_BINARY(path)
    time = read_time(" ".join(stated.get(name, "").strip() for name in _CLOCK), "%Y %m %d %H %M %S", path)
    rows = re.findall(r"^\d+;.*", text.partition("[Trace.1]")[2].partition("\n[")[0].replace(",", "."), re.MULTILINE)
    channel = read_channel(stated.get("ChannelNumber", ""))
    return make_trace(time, channel, read_columns(rows, ";", (1, 2), path), ("m", "degC"), path)
