"""Plain tables: time, then a column for each blow, and for each blow's force if it was measured."""

import io
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from castwell.core.errors import InputError
from castwell.core.files import write_atomically
from castwell.core.tables import Column, InputTable, read_table
from castwell.core.units import convert, is_unit
from castwell.echo import messages
from castwell.echo.config import motion
from castwell.echo.io.source import BlowFile
from castwell.echo.recording import SLOWEST_STEP_MS, Array, Recording, Signal

# Each label is the whole heading, so that its unit can be read here: "g" is no gram, and counts have no unit at all.
_MOTION = r"((?:blow|hit|impact|trace|signal|amplitude|acc|vel|ch(?:annel)? \d|[av] (?:\d|\(|$)).*)"
_TIME = r"((?:time|elapsed|t(?![a-z])).*)"
_FORCE = r"((?:force|hammer|f \d|.* force).*)"
_family = partial(Column, kind="number", family=True, keeps_unit=True)
_BLOWS = _family("blows", synonyms=(_MOTION,), takes_unnamed=True, examples=("blow 1", "blow 2", "blow 3"))
COLUMNS = (
    _family("times", synonyms=(_TIME,), required=False, examples=("time (ms)",)),
    _family("forces", synonyms=(_FORCE,), required=False, examples=("force 1",)),
    _BLOWS,
)
_SUMMARY = re.compile(r"\b(?:avg|average|mean|stack)")
_COUNTER = re.compile(r"(?:sample|index|no\.?|n|#|unnamed: 0)")
_USUAL_STEPS = {"s": (5e-7, 1.26e-4), "ms": (5e-4, 0.126), "us": (1.5, 126)}
_UNITS = {"velocity": " (m/s)", "acceleration": " (m/s2)"}

Columns = dict[str, Array]


def is_plain(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a table's first rows are samples at a pile test's rate or, with no times, nothing but named blows."""
    table = read_table(path, COLUMNS, renames=renames, top=True)
    times = table.families.get("times", {})
    if len(table.lines) < 12:
        return False
    if table.unnamed:
        times, _ = _by_position(table, times)
        if any(table.unnamed) and not any(_size(name, "ms") for name in times):
            return False
    if not times:
        named = all(re.match(r"blow|hit|acc|vel", name) for name in table.families[_BLOWS.key])
        return named and not table.unnamed and not table.other_columns
    name, values = next(iter(times.items()))
    step = float(np.nan_to_num(np.mean(np.sort(np.diff(values))[4:-4])))  # a lost row is for the check to name
    if scale := _size(name, "ms"):
        return 0 < step * scale <= SLOWEST_STEP_MS
    return 0 < step <= SLOWEST_STEP_MS and not (len(name) > 1 and is_unit(_unit_of(name)))


def read_plain(source: BlowFile) -> Recording:
    table = source.table(COLUMNS)
    times, forces, named = (_in_order(table.families.get(column.key, {})) for column in COLUMNS)
    if table.unnamed:
        times, named = _by_position(table, times)
        table.notes.append(messages.UNNAMED_BLOWS())
    blows = {name: values for name, values in named.items() if not _SUMMARY.search(name.replace("_", " "))} or named
    if not blows:
        raise messages.NO_BLOW_COLUMN(table.path)
    if forces and len(forces) != len(blows):
        raise messages.FORCE_COUNT(table.path, blows=len(blows), forces=len(forces))
    step_ms = source.echo.interval_ms or _step_ms(table, times)
    motions = [_motion(name) for name in blows]
    if len({signal for signal, _ in motions}) > 1:
        raise messages.MIXED_SIGNALS(table.path)
    newtons = [_size(name, "N") for name in forces]
    samples = filled(table, [*blows.values(), *forces.values()])
    samples *= np.array([scale or 1 for scale in (*(scale for _, scale in motions), *newtons)])[:, None]
    numbers = tuple(str(number) for name in blows if (number := _number(name)) is not None)
    return Recording(
        samples[: len(blows)],
        step_ms,
        motions[0][0],
        samples[len(blows) :] if forces else None,
        signal_known=all(scale for _, scale in motions),
        force_known=bool(forces) and all(newtons),
        labels=numbers if len(set(numbers)) == len(blows) else (),
        form="table",
        notes=tuple(table.notes),
    )


def _number(heading: str) -> int | None:
    found = re.search(r"(?<!/s)(?<!\^)\d+", heading)
    return int(found[0]) if found else None


def _in_order(columns: Columns) -> Columns:
    """By their numbers, so that each force meets its own blow. A column with no value is none."""
    names = sorted(columns, key=lambda name: _number(name) or 0)
    return {name: columns[name] for name in names if not np.isnan(columns[name]).all()}


def _by_position(table: InputTable, times: Columns) -> tuple[Columns, Columns]:
    """The time and the blows. Unless a heading names the time, a first column that only rises is it."""
    columns = [
        (heading.lower() + label.lstrip("0123456789"), values)  # a label is a place, and any unit in the cells
        for heading, (label, values) in zip(table.unnamed, table.families[_BLOWS.key].items(), strict=True)
        if not (_COUNTER.fullmatch(heading.lower()) or np.isnan(values).all())
    ]
    if not times and len(columns) > 1 and not (np.diff(columns[0][1]) < 0).any():
        times = dict([columns.pop(0)])
    return times, {f"blow {n} {heading}": values for n, (heading, values) in enumerate(columns, 1)}


def write_recording(path: Path, recording: Recording) -> None:
    """Write blows as a CSV table that `read_recording` reads.

    Parameters
    ----------
    path
        The file. It is replaced if it exists.
    recording
        It gives a column of time in ms, and then one for each blow and each force, with their units if those are known.
    """
    unit = _UNITS[recording.signal] if recording.signal and recording.signal_known else ""
    numbers, rows = range(1, len(recording.blows) + 1), list(recording.blows)
    names = [f"{recording.signal or 'blow'}_{n}{unit}" for n in numbers]
    if recording.force_n is not None:
        names += [f"force_{n} (N)" if recording.force_known else f"force_{n}" for n in numbers]
        rows += list(recording.force_n)
    text, table = io.StringIO(), np.column_stack([recording.step_ms * np.arange(len(rows[0])), *rows])
    np.savetxt(text, table, ["%.9g", *["%.6g"] * len(rows)], ",", header=",".join(["time_ms", *names]), comments="")
    write_atomically(path, text.getvalue())


def filled(table: InputTable, columns: Iterable[Array]) -> Array:
    """The columns as rows, as far as the shortest reaches. A gap before that is refused."""
    rows = np.array(list(columns))
    missing = np.isnan(rows)
    if not missing.any():
        return rows
    ended = np.logical_and.accumulate(missing[:, ::-1], 1)[:, ::-1]
    gaps = (missing & ~ended).any(0) | (np.arange(rows.shape[1]) == 0) & ended[:, 0].any()
    if gaps.any():
        raise messages.LOST_SAMPLE(table.path, table.place(int(gaps.argmax())))
    count = int((~ended.any(0)).sum())
    if (note := messages.COLUMNS_CUT(count=count)) not in table.notes:
        table.notes.append(note)
    return rows[:, :count]


def even_step(table: InputTable, times: Array) -> float:
    """The step between times, which may have been rounded to as much as one step when they were saved."""
    if len(times) < 2:
        raise messages.FEW_SAMPLES(table.path, count=1)
    steps, step = np.diff(times), float(times[-1] - times[0]) / (len(times) - 1)
    rounding = np.abs(steps - step) > 0.6 * step
    drift = np.abs(times - times[0] - step * np.arange(len(times))) > 0.8 * step
    if step <= 0 or rounding.any() or drift.any():
        row = int((np.abs(steps - np.median(steps)) if step > 0 else -steps).argmax()) + 1
        raise messages.UNEVEN(table.path, table.place(row))
    return step


def _step_ms(table: InputTable, times: Columns) -> float:
    if not times:
        raise messages.NO_TIME(table.path)
    name, values = next(iter(times.items()))
    step = even_step(table, filled(table, [values])[0])
    if scale := _size(name, "ms"):
        return step * scale
    if len(name) > 1 and is_unit(_unit_of(name)):
        raise messages.NOT_TIME(table.path, name=name)
    unit = next((unit for unit, (low, high) in _USUAL_STEPS.items() if low < step < high), None)
    if unit is None:
        raise messages.NO_TIME_UNIT(table.path)
    table.notes.append(messages.TIME_UNIT(unit=unit))
    return float(convert(step, unit, "ms"))


def _unit_of(heading: str) -> str:
    """What a heading ends with: in brackets, or after its last gap."""
    bracketed = re.search(r"[(\[]([^(\[]*)[)\]]$", heading)
    return bracketed[1].strip() if bracketed else re.split(r"[\s_,]|(?<=time)/", heading)[-1]


@lru_cache(1024)
def _size(heading: str, unit: str) -> float | None:
    written = _unit_of(heading)
    return float(convert(1, written, unit)) if is_unit(written, unit) else None


@lru_cache(1024)
def _motion(heading: str) -> tuple[Signal | None, float | None]:
    """What a column measures, if its unit or its name says, and one of its units in m/s or m/s²."""
    try:
        return motion(f"1 {_unit_of(heading)}")
    except InputError:
        return "acceleration" if _names("acc", heading) else "velocity" if _names("vel", heading) else None, None


def _names(start: str, heading: str) -> bool:
    """Whether a word starts so; "level" is no velocity."""
    return re.search(f"(?<![a-z]){start}", heading) is not None
