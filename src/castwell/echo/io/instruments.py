"""The text exports of Piletest's PET, ZBL's testers and echopile.

Lengths, wave speeds and verdicts in their headers are the operator's entries, not measurements, and are not used.
"""

import io
import re
from itertools import islice
from pathlib import Path

import numpy as np

from castwell.core.tables import Column
from castwell.core.units import read_number
from castwell.echo import messages
from castwell.echo.io.source import BlowFile
from castwell.echo.io.tables import even_step, filled
from castwell.echo.recording import Recording

_MOST_ZBL_LINES = 2_000_000
_PADDING = ' \t\n",;'
_PET_BLOWS = Column("blows", "number", (r"blow (\d+)",), family=True, examples=("Blow1",))
_SNC_COLUMNS = (
    Column("times", "number", ("t_(.+)",), family=True, examples=("t_1",)),
    Column("signals", "number", ("s_(.+)",), family=True, examples=("s_1",)),
)


def _text(data: bytes) -> str:
    """Only the ASCII of these files is needed, whichever of UTF-16, GB18030 or CP1251 the rest is in."""
    return data.replace(b"\0", b"").decode("latin-1")


def _number(text: str) -> float | None:
    return read_number(text.strip(_PADDING).replace(",", "."), ".")


def _setting(text: str, pattern: str, name: str, path: Path) -> float:
    found = re.search(pattern.replace("#", r'[\s",;]*([\d.,]+)'), text, re.IGNORECASE)
    if not (value := _number(found[1]) if found else None):
        raise messages.NO_SETTING(path, name=name)
    return value


def is_pet(head: bytes) -> bool:
    return re.search(r"each of \d+ samples", _text(head[:4000]), re.IGNORECASE) is not None


def read_pet(source: BlowFile) -> Recording:
    """Acceleration, a column for each blow. The ``Avg`` column is not a blow."""
    head, path = _text(source.data[:4000]), source.path
    rate_khz = _setting(head, r"\bat# *kHz", "the sampling rate", path)
    table = source.table([_PET_BLOWS], derived=["avg"])
    blows = table.families["blows"]
    samples = filled(table, blows.values())
    if (broken := (samples % 1 != 0).any(0)).any():
        raise messages.PET_EDITED(path, table.place(int(broken.argmax())))
    if len(table.lines) < (stated := _setting(head, "each of#", "the number of samples", path)):
        raise messages.MISCOUNTED(
            path, table.place(-1), what="the file", count=len(table.lines), of="samples", stated=stated
        )
    if (listed := re.search(r"(\d+) Blows", head, re.IGNORECASE)) and int(listed[1]) > len(blows):
        table.notes.append(messages.BLOWS_MISSING(count=len(blows), stated=int(listed[1])))
    return Recording(
        samples, 1 / rate_khz, "acceleration", labels=tuple(blows), form="Piletest PET", notes=tuple(table.notes)
    )


def is_zbl(head: bytes) -> bool:
    return "sampling interval(us)" in _text(head[:8000]).lower()


def read_zbl(source: BlowFile) -> Recording:
    """A block for each blow. Where there are twice as many blocks, the second half is the raw acceleration."""
    head, path = _text(source.data[:8000]), source.path
    step_us = _setting(head, r"Sampling Interval\(us\):#", "the sampling interval", path)
    samples = int(_setting(head, "Sampling Length:#", "the number of samples", path))
    count = int(_setting(head, "Blow Times:#", "the number of blows", path))
    if not 0 < 2 * count * samples <= _MOST_ZBL_LINES or source.data.count(b"\n") > _MOST_ZBL_LINES:
        raise messages.ZBL_SIZE(path, most=_MOST_ZBL_LINES)
    blocks: list[tuple[int, list[float]]] = []
    inside = False
    for line, text in enumerate(islice(io.StringIO(_text(source.data), None), _MOST_ZBL_LINES), 1):
        if "waveform data" in text.lower():
            blocks.append((line, []))
            inside = True
        elif inside and (value := _number(text)) is not None:
            blocks[-1][1].append(value)
        elif text.strip(_PADDING):
            inside = False
    for line, values in blocks:
        if len(values) != samples:
            raise messages.MISCOUNTED(
                path, f"line {line}", what="this blow", count=len(values), of="samples", stated=samples
            )
    if len(blocks) not in (count, 2 * count):
        raise messages.MISCOUNTED(path, what="the file", count=len(blocks), of="blows", stated=count)
    blows = np.array([values for _, values in blocks[-count:]])
    return Recording(blows, step_us / 1e3, "acceleration" if len(blocks) > count else None, form="ZBL")


def is_snc(head: bytes) -> bool:
    return "** raw signals **" in _text(head).lower()


def read_snc(source: BlowFile) -> Recording:
    """A pair of columns for each trace, with times in ms whatever the display settings above them say."""
    path = source.path
    table = source.table(_SNC_COLUMNS)
    times, signals = table.families["times"], table.families["signals"]
    if times.keys() != signals.keys():
        raise messages.SNC_PAIRS(path)
    blows = filled(table, signals.values())
    steps = [even_step(table, filled(table, [times[name]])[0]) for name in signals]
    if max(steps) > 1.001 * min(steps):
        raise messages.MIXED_RATES(path)
    return Recording(blows, steps[0], form="echopile", notes=tuple(table.notes))
