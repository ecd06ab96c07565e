"""A concreting log: a row for each truck, with its volume, and perhaps its time, its temperature and a sounding."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from castwell.core import messages as common
from castwell.core.errors import InputError
from castwell.core.pile import Pile
from castwell.core.pile.volume import DOUBTED_UNDER, FAILS_UNDER
from castwell.core.reasons import Message
from castwell.core.tables import Column, InputTable, read_table
from castwell.core.tables.header import find_header
from castwell.thermal import messages
from castwell.thermal.cage import Array
from castwell.thermal.processing.known import Truck

MOST_TRUCKS, LARGEST_LOAD_M3 = 500, 30.0
FRESH_C = (0.0, 50.0)  # outside these, a temperature is in another unit
SOUNDING_ERROR_M = 0.4  # of a weighted tape on a surface that is not level
LATEST_END_H = 2.0  # between the last truck's time and the end of the pour

_CONCRETE = "(?:concrete )?"
TRUCK = Column(
    "truck",
    "text",
    ("(?:truck|lorry|mixer|wagon|load|batch|delivery|ticket|docket)(?: (?:no|nr|number|id|#))?",),
    required=False,
)
COLUMNS = (
    TRUCK,
    Column(
        "cumulative_volume",
        "number",
        (f"(?:cum(?:ulative)?|accumulated|running|total)(?: actual| total)? {_CONCRETE}(?:volume|vol|quantity|qty)?",),
        "m3",
        required=False,
    ),
    Column(
        "volume",
        "number",
        (
            "(?:volume|vol|quantity|qty) (?:placed|poured|discharged)",
            f"(?:truck |load |batch |actual )?{_CONCRETE}(?:volume|vol|quantity|qty)(?: delivered)?",
            "load size",
        ),
        "m3",
        required=False,
    ),
    Column("waste", "number", ("(?:volume )?(?:wasted?|wastage|returned|rejected)(?: volume)?",), "m3", required=False),
    Column(
        "end",
        "text",
        (
            "(?:(?:discharge|pour|placing|time) )?(?:end|ended|finish|finished|completed?)(?: (?:time|of discharge))?",
            "(?:date )?time(?: (?:placed|poured))?",
            "(?:(?:discharge|pour|placing|time) )?start(?:ed)?(?: (?:time|of discharge))?",
            "arriv(?:al|ed)(?: time)?",
        ),
        required=False,
    ),
    Column("temperature", "number", ("(?:concrete |placing |fresh )?temp(?:erature)?",), "degC", required=False),
    Column(
        "depth_to_concrete",
        "number",
        (
            "depth to top(?: of concrete)?",
            "(?:top of )?concrete depth",
            "sounding",
            "dip",
            "depth(?: after(?: truck)?)?",
        ),
        "m",
        required=False,
    ),
)
_TIME = re.compile(
    r"(?:^|[\sT])(\d{1,2})[:h.]?(\d\d)(?::\d\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)?(?:Z|[+-]\d\d:?\d\d)?$", re.I
)
_SERIAL = re.compile(r"\d{5}[.,](\d+)|0[.,](\d{3,})")  # days, with or without the date; 0.25 is 00:25
_SUM = re.compile(r"(?:grand |sub ?)?(?:totals?|sum)\b.*", re.I)


def claims(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a file is a concreting log. Delivery tickets are not: they say what was sent, and not where it went."""
    try:
        keys = find_header(path, COLUMNS, renames, top=True).keys
    except InputError:
        return False
    name = path.stem.casefold()
    called_so = re.search("concreting|pour|placement|truck", name) and not re.search("ticket|docket|deliver", name)
    return (
        "truck" in keys
        and bool(keys & {"volume", "cumulative_volume"})
        and bool("depth_to_concrete" in keys or called_so)
    )


def read_trucks(path: Path, pile: Pile) -> tuple[tuple[Truck, ...], list[Message]]:
    """This pile's trucks in the order poured, and notes on the log.

    Only the time of day is read, so that a log need have no dates. Times count back from the last truck's.
    """
    table = read_table(path, COLUMNS, renames=pile.columns, pile=pile.name)
    for note in table.notes:
        if note.code == common.OTHER_NAME.code:
            raise messages.ANOTHERS_LOG(path, name=note.values["name"])
    nothing = np.full(len(table.lines), np.nan)
    volume, running, waste, warmth, level = (
        table.numbers.get(key, nothing)
        for key in ("volume", "cumulative_volume", "waste", "temperature", "depth_to_concrete")
    )
    names, times = (pd.Series(table.text.get(key, nothing), dtype=object).fillna("") for key in ("truck", "end"))
    totals = (names.str.fullmatch(_SUM) | times.str.fullmatch(_SUM)).to_numpy(bool)
    if len(volume) > 3:  # a total with no label is half of its column's sum
        totals = totals | ((names + times == "").to_numpy() & np.isclose(2 * volume, np.nansum(volume), 0.01))
    rows = np.flatnonzero(~totals & ~(np.isnan(volume) & np.isnan(running) & (names == "").to_numpy()))
    if np.isnan(volume[rows]).all() and np.isnan(running[rows]).all():
        raise messages.NO_TRUCKS(path)
    if len(rows) > MOST_TRUCKS:
        raise messages.TOO_MANY_TRUCKS(path, count=len(rows), most=MOST_TRUCKS)
    clock = np.array([_time_of_day_h(table, row, times[row]) for row in rows.tolist()])
    dial_h = _dial_h(clock, times[rows])
    clock[~np.isnan(clock)] = np.unwrap(clock[~np.isnan(clock)], period=dial_h)
    if _newest_first(clock, running[rows]):
        rows, clock = rows[::-1], clock[::-1]
    placed = np.where(np.isnan(volume[rows]), np.diff(running[rows], prepend=0), volume[rows])
    placed -= np.nan_to_num(waste[rows])
    if len(wrong := rows[~((placed >= 0) & (placed <= LARGEST_LOAD_M3))]):
        raise messages.TRUCK_VOLUME(*table.at(wrong[0]), most_m3=LARGEST_LOAD_M3)
    if len(wrong := rows[(warmth[rows] < FRESH_C[0]) | (warmth[rows] > FRESH_C[1])]):
        raise messages.TRUCK_TEMPERATURE(*table.at(wrong[0]), temperature_c=warmth[wrong[0]])
    before = np.fmax.reduce(clock) - clock
    if np.nansum(level[rows]) < 0:  # soundings that count upwards from the head
        level = -level
    trucks = tuple(
        Truck(
            float(own),
            _given(when),
            _given(warmth[row]),
            _given(level[row].clip(0)),
            names[row].removesuffix(".0") or str(number),
        )
        for number, (row, own, when) in enumerate(zip(rows, placed, before, strict=True), 1)
        if own > 0
    )
    if not trucks:
        raise messages.NO_TRUCKS(path)
    return trucks, _against_the_cast(clock[~np.isnan(clock)], dial_h, pile.cast)


def _given(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _time_of_day_h(table: InputTable, row: int, text: str) -> float:
    """From 14:35, 2:35 pm, 1435, any of them after a date, or a spreadsheet's number. NaN for an empty cell."""
    if not text:
        return np.nan
    if days := _SERIAL.fullmatch(text):
        return 24 * float(f"0.{days[1] or days[2]}")
    found = _TIME.search(f"{text}0" if re.fullmatch(r"\d{1,2}\.\d", text) else text)
    if found is None or int(found[1]) > 24 or int(found[2]) > 59:
        raise messages.TRUCK_TIME(*table.at(row), text=text[:40])
    hour = int(found[1]) % 12 + (12 if found[3].lower() == "p" else 0) if found[3] else int(found[1])
    return hour + int(found[2]) / 60


def _dial_h(clock_h: Array, texts: pd.Series) -> float:
    """12 if the times may be from a watch's dial with no "am" or "pm", where 1:10 follows 12:50. Otherwise 24."""
    on_dial = ((clock_h >= 1) & (clock_h < 13)) | np.isnan(clock_h)
    return 12.0 if on_dial.all() and texts.str.fullmatch(r"(?:[1-9]\d?[:h.]\d\d?)?").all() else 24.0


def _newest_first(clock_h: Array, running_m3: Array) -> bool:
    steps = np.append(np.diff(clock_h[~np.isnan(clock_h)]), np.diff(running_m3))
    return bool((steps < 0).sum() > (steps > 0).sum())


def _against_the_cast(clock_h: Array, dial_h: float, cast: datetime | None) -> list[Message]:
    if cast is None or not len(clock_h):
        return []
    apart = abs((clock_h[-1] - cast.hour - cast.minute / 60 + dial_h / 2) % dial_h - dial_h / 2)
    return [messages.LOG_ENDS_APART(apart_h=apart)] if apart > LATEST_END_H else []


def against_the_pile(trucks: Sequence[Truck], pile: Pile) -> tuple[tuple[Truck, ...], list[Message]]:
    """The trucks that the stated volume has room for, and what the log says against the pile.

    More concrete is often sent than placed, so the last trucks are cut down to the stated volume. Less can't be.
    """
    stated, total = pile.concrete.volume_m3, sum(truck.volume_m3 for truck in trucks)
    said = []
    if stated is None:
        said.append(messages.VOLUME_FROM_LOG(total_m3=total))
    elif total < DOUBTED_UNDER * stated:
        said.append(messages.LOG_SHORT(total_m3=total, stated_m3=stated))
    sounded = [number for number, truck in enumerate(trucks) if truck.top_m is not None]
    for first, second in pairwise(sounded):
        top, bottom = trucks[second].top_m or 0.0, trucks[first].top_m or 0.0
        surely_filled = np.arange(top + SOUNDING_ERROR_M, bottom - SOUNDING_ERROR_M, 0.01)
        needed = 0.01 * np.pi * np.square(pile.profile(surely_filled).radius_m).sum()
        placed = sum(truck.volume_m3 for truck in trucks[first + 1 : second + 1])
        if placed < FAILS_UNDER * needed:
            said.append(messages.ROSE_TOO_FAST(depths_m=(top, bottom), placed_m3=placed, needed_m3=needed))
    room = (stated or total) - np.cumsum([0, *(truck.volume_m3 for truck in trucks[:-1])])
    kept = (
        replace(truck, volume_m3=min(truck.volume_m3, float(left))) for truck, left in zip(trucks, room, strict=True)
    )
    return tuple(truck for truck in kept if truck.volume_m3 > 0), said
