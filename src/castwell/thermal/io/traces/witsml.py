"""Traces in WITSML, the XML that Silixa's and AP Sensing's instruments write."""

import re
from datetime import datetime, timedelta, timezone
from pathlib import Path
from xml.etree import ElementTree

from castwell.thermal.io import messages
from castwell.thermal.io.traces.trace import FibreTrace, make_trace, read_channel, read_columns

MOST_TAGS, LONGEST_ATTRIBUTE = 1_000_000, 250
_LONG_ATTRIBUTE = re.compile(rb"""=\s*(?:"[^"<]{%d}|'[^'<]{%d})""" % ((LONGEST_ATTRIBUTE + 1,) * 2))
_DISTANCE, _TEMPERATURE = ("LAF",), ("TMP", "TEMP")


def recognises(top: bytes) -> bool:
    return top.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<") and b"witsml.org" in top


def parse(data: bytes, path: Path) -> FibreTrace:
    root = _safe_tree(data, path)
    namespace = root.tag[: root.tag.find("}") + 1]

    def texts(tag: str, within: ElementTree.Element = root) -> list[str]:
        return [(element.text or "").strip() for element in within.iter(namespace + tag)]

    if len(logs := texts("logData")) != 1:
        raise messages.TRACE_LOGS(path, count=len(logs))
    curves = [(texts("mnemonic", each), texts("unit", each)) for each in root.iter(f"{namespace}logCurveInfo")]
    units = {name[0]: unit[0] if unit else "" for name, unit in curves if name}
    order = [name.strip() for names in texts("mnemonicList") for name in names.split(",")] or texts("curveId")
    order = order or list(units)
    names = [next((name for name in known if name in order), None) for known in (_DISTANCE, _TEMPERATURE)]
    if names[0] is None or names[1] is None:
        raise messages.TRACE_CURVES(path, names=order)
    rows = texts("data")
    if null := next(iter(texts("nullValue")), ""):
        rows = [
            ",".join("nan" if c.strip() == null else c for c in row.split(",")) if null in row else row for row in rows
        ]
    values = read_columns(rows, ",", (order.index(names[0]), order.index(names[1])), path)
    time = _time([*texts("startDateTimeIndex"), *texts("minDateTimeIndex"), *texts("creationDate")], path)
    if time.tzinfo is None and (written := texts("FileCreationDate")):
        time = _with_offset(time, _time(written, path))
    channel = read_channel(" ".join([*texts("forwardMeasurementChannel"), *texts("connectedToFiber")]))
    return make_trace(time, channel, values, (units.get(names[0], ""), units.get(names[1], "")), path)


def _safe_tree(data: bytes, path: Path) -> ElementTree.Element:
    """Without a document type there are no entities to expand or fetch. Only UTF-16, with its zeros, could hide one."""
    if b"<!DOCTYPE" in data or b"\0" in data:
        raise messages.XML_TYPE(path)
    if data.count(b"<") + data.count(b"=") > MOST_TAGS:
        raise messages.XML_TAGS(path, most=MOST_TAGS)
    if _LONG_ATTRIBUTE.search(data):  # a namespace is copied into every tag
        raise messages.XML_ATTRIBUTE(path, most=LONGEST_ATTRIBUTE)
    try:
        return ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise messages.XML_DAMAGED(path, why=error) from error


def _time(texts: list[str], path: Path) -> datetime:
    try:
        return datetime.fromisoformat(texts[0])
    except (IndexError, ValueError):
        raise messages.TRACE_UNTIMED(path) from None


def _with_offset(local: datetime, written: datetime) -> datetime:
    """A file written within two minutes of its trace, and stamped in UTC, shows the instrument's offset."""
    quarters = (local - written.replace(tzinfo=None)) / timedelta(minutes=15)
    if written.utcoffset() != timedelta() or abs(quarters) > 56 or abs(quarters - round(quarters)) > 2 / 15:
        return local
    return local.replace(tzinfo=timezone(round(quarters) * timedelta(minutes=15)))
