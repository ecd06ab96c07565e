"""A test's record as plots and tables, described once for the report and the app."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from castwell.core.display import label, number, say, shown
from castwell.core.names import capitalised
from castwell.load.checking import LoadAnalysis
from castwell.load.processing.curve import elapsed_min, spread
from castwell.load.recording import UNDATED, Array
from castwell.report.blocks import Table

MOST_READINGS, MOST_DRAWN, MOST_HOLDS = 400, 2000, 24
"""A logger's record is thinned to these rows in the table, and to these points in a plot, which shows these holds."""


class RecordPlot(NamedTuple):
    """Named lines of metric values. An axis is its name and its kind of quantity.

    ``downward`` turns the y axis over, and ``by_stage`` makes x logarithmic and shades the lines in their order.
    """

    title: str
    x: tuple[str, str]
    y: tuple[str, str]
    lines: dict[str, tuple[Array, Array]]
    downward: bool = False
    by_stage: bool = False


def table_of(columns: Mapping[str, str | None], rows: Iterable[Sequence[Any]]) -> Table:
    """``columns`` gives each heading's kind of quantity, or None for text. A pair is a span, and None a blank.

    Units stand in the headings, so that a wide table fits a page.
    """

    def cell(value: Any, kind: str | None) -> str:
        if value is None or kind is None:
            return "" if value is None else str(value)
        if kind == "dial":
            return number(value, "movement", _dial_decimals())
        return " to ".join(number(each, kind) for each in np.atleast_1d(value))

    def heading(name: str, kind: str | None) -> str:
        unit = label("movement" if kind == "dial" else kind) if kind else ""
        return f"{name} ({unit})" if unit else name

    return Table(
        [list(map(cell, row, columns.values())) for row in rows], list(map(heading, columns, columns.values()))
    )


def against_time(analysis: LoadAnalysis) -> list[RecordPlot]:
    """The load, and then the movement. An untimed record is drawn against the number of the reading."""
    loads, (x, along, rows) = _loads(analysis), _along(analysis)
    y, downward = movement_axis(analysis)
    forces, moved = (
        {name: (along, each[rows]) for name, each in lines.items()} for lines in (loads, movements(analysis))
    )
    return [
        RecordPlot("Load during the test", x, ("Load", "force"), forces),
        RecordPlot(f"{y[0]} during the test", x, y, moved, downward),
    ]


def dials(analysis: LoadAnalysis) -> list[RecordPlot]:
    """Each dial, and its difference from their mean, which shows a tilt or a slip. Nothing with under two dials."""
    read, (x, along, rows) = analysis.recording.movements.dials, _along(analysis)
    if len(read) < 2:
        return []
    mean = np.ma.masked_invalid(list(read.values())).mean(0).filled(np.nan)
    own, apart = (
        {f"dial {name.upper()}": (along, (each - less)[rows]) for name, each in read.items()} for less in (0, mean)
    )
    y, downward = movement_axis(analysis)
    return [
        RecordPlot("Each dial", x, y, own, downward),
        RecordPlot("Less their mean", x, ("Difference", "movement"), apart),
    ]


def creep_by_stage(analysis: LoadAnalysis) -> list[RecordPlot]:
    """The movement during each hold under a rising load, against the logarithm of its time."""
    moved, lines = analysis.recording.movements, {}
    for count, step in enumerate(analysis.history.steps[1:], 1):
        if step.loading and step.minutes is not None and (timed := np.flatnonzero(step.minutes > 0)).size > 1:
            own = max(
                (each[step.rows.start : step.rows.stop] for each in moved.plates), key=lambda each: each[-1] - each[0]
            )
            timed = timed[np.unique(np.geomspace(1, len(timed), 100).round().astype(int)) - 1]
            lines[f"{count}: {say(step.load_kn, 'force')}"] = step.minutes[timed], own[timed] - own[0]
    lines = dict(list(lines.items())[-MOST_HOLDS:])
    x, y = ("Time under the load", "minutes"), ("Movement since the first reading", "movement")
    return [RecordPlot("Creep in each stage", x, y, lines, by_stage=True)] if lines else []


def movement_axis(analysis: LoadAnalysis) -> tuple[tuple[str, str], bool]:
    """What the movement is called, and whether it is drawn downward."""
    if analysis.result.bidirectional:
        return ("Upward movement", "movement"), False
    return (capitalised(analysis.test.words.noun), "movement"), analysis.test.direction != "tension"


def movements(analysis: LoadAnalysis) -> dict[str, Array]:
    """Each point that was followed, along `movement_axis`."""
    moved = analysis.recording.movements
    others = {name.lower() if name in ("HEAD", "TOE") else name: each for name, each in moved.telltales.items()}
    if moved.up_mm is None:
        return {"head": moved.down_mm} | others
    ends = {name: sign * others[name] for name, sign in (("head", 1), ("toe", -1)) if name in others}
    if moved.cells is None:
        return {"top of the cell": moved.up_mm, "bottom of the cell": -moved.down_mm} | ends
    middle = {"bottom of the upper cell": -moved.cells.middle_mm}
    return {"top of the upper cell": moved.up_mm} | middle | {"bottom of the lower cell": -moved.down_mm} | ends


def stages_table(analysis: LoadAnalysis) -> Table:
    """Each stage, with the movements at its end. Those at a cell are upward."""
    result, rows = analysis.result, []
    ends = dict(list(movements(analysis).items())[: 3 if result.bidirectional else 1])
    names = list(ends) if result.bidirectional else [analysis.test.words.noun]
    cells = _loads(analysis) if analysis.test.upper_cell_m else {}
    per_cycle = {(hold.cycle, hold.load_kn): hold.creep_per_log_cycle_mm for hold in result.holds}
    for count, (stage, step) in enumerate(zip(result.stages, analysis.history.steps[1:], strict=False), 1):
        at_end = [None if np.isnan(each[step.rows[-1]]) else each[step.rows[-1]] for each in ends.values()]
        creep = stage.creep_mm_h, per_cycle.get((stage.cycle, stage.load_kn)) if step.loading else None
        loads = [each[step.rows[-1]] for each in cells.values()] or [stage.load_kn]
        rows.append((count, stage.cycle, stage.phase, *loads, stage.minutes or None, *at_end, *creep))
    columns: dict[str, str | None] = dict.fromkeys(("Stage", "Cycle", "Phase"))
    columns |= dict.fromkeys(map(capitalised, cells or ["load"]), "force") | {"Read for": "minutes"}
    columns |= dict.fromkeys(map(capitalised, names), "dial") | {"Rate at the end": "creep", "Per log cycle": "dial"}
    return _without_blanks(table_of(columns, rows))


def schedule_table(analysis: LoadAnalysis) -> Table:
    check = analysis.result.schedule
    columns = {"Stage": None, "Specified": None, "Load": "force", "Applied": "force", "Least hold": "minutes"}
    columns |= {"Held": "minutes", "Rate to move on": "creep", "Rate": "creep"}
    rows = [
        (
            n,
            f"{s.load}, {s.cell} cell" if s.cell else s.load,
            s.load_kn,
            s.applied_kn,
            s.least_min or None,
            s.minutes,
            s.most_mm_h,
            s.rate_mm_h,
            s.settlement_mm,
            s.status,
        )
        for n, s in enumerate(check.stages if check else (), 1)
    ]
    return _without_blanks(table_of(columns | {capitalised(analysis.test.words.noun): "dial", "Outcome": None}, rows))


def readings_table(analysis: LoadAnalysis) -> Table:
    """Every reading, counted from the start. A long record keeps the first, the last and some others of each stage."""
    moved, steps = analysis.recording.movements, analysis.history.steps
    count = len(moved.load_kn)
    rows = np.arange(count)
    if count > MOST_READINGS:
        each = max(MOST_READINGS // len(steps), 1)
        picked = (np.array(s.rows)[np.geomspace(len(s.rows), 1, each).round().astype(int) - 1] for s in steps)
        rows = np.unique(np.concatenate(list(picked)))
        rows = rows[spread(len(rows), MOST_READINGS)]
    stage = {row: str(n) for n, step in enumerate(steps) if n and analysis.result.stages for row in step.rows}
    columns = {"Stage": [stage.get(row, "") for row in rows.tolist()]}
    if moved.clock is not None:
        clock = moved.clock[rows]
        days, written = clock.astype("datetime64[D]"), np.datetime_as_string(clock, "m").tolist()
        anew = (days > UNDATED) & np.append(True, days[1:] != days[:-1])
        columns["Date"] = [text[:10] if first else "" for text, first in zip(written, anew, strict=True)]
        columns["Time"] = [text[11:] for text in written]
    for name, values, kind, decimals in _quantities(analysis):
        columns[f"{name} ({label(kind)})"] = ["" if np.isnan(v) else number(v, kind, decimals) for v in values[rows]]
    return _without_blanks(Table(list(zip(*columns.values(), strict=True)), list(columns)))


def readings_caption(analysis: LoadAnalysis) -> str:
    count = len(analysis.recording.movements.load_kn)
    thinned = (
        f" The record has {count:,} readings, so only some from each stage are listed." if count > MOST_READINGS else ""
    )
    return f"Movements count from the last reading before the load.{thinned}"


def rig_table(analysis: LoadAnalysis) -> Table:
    """The reaction system, and how the load and the movement were measured."""
    test, moved = analysis.test, analysis.recording.movements
    reaction = test.reaction or ("The pile itself" if test.cell_m else "Not stated")
    rows = {
        "Reaction system": capitalised(reaction),
        "Capacity of the reaction": say(test.reaction_kn, "force") if test.reaction_kn else "",
        "Area of the ram": say(test.ram_area_m2, "small_area")
        if test.ram_area_m2 and not test.jack_calibration
        else "",
        "Calibration of the jack": test.jack_calibration.name if test.jack_calibration else "",
        "Dials": str(len(moved.dials) or ""),
        "Instrument": test.instrument or "",
        "Calibrations": "" if test.calibrations else "Not stated",
    }
    return Table([row for row in rows.items() if row[1]])


def calibrations_table(analysis: LoadAnalysis) -> Table:
    columns = dict.fromkeys(("Instrument", "Certificate", "Calibrated on", "Valid until"))
    return table_of(
        columns, [(c.instrument, c.certificate, c.calibrated, c.valid_until) for c in analysis.test.calibrations]
    )


def _loads(analysis: LoadAnalysis) -> dict[str, Array]:
    moved = analysis.recording.movements
    if moved.cells is None:
        return {"load": moved.load_kn}
    return {"lower cell": moved.cells.lower_kn, "upper cell": moved.cells.upper_kn}


def _dial_decimals() -> int:
    return max(shown("movement").decimals, 2)


def _quantities(analysis: LoadAnalysis) -> Iterator[tuple[str, Array, str, int | None]]:
    """The columns of the table of readings, each with its kind and its decimals."""
    moved = analysis.recording.movements
    if (minutes := elapsed_min(moved, analysis.history)) is not None:
        yield "Elapsed", minutes, "minutes", 0 if np.allclose(minutes, minutes.round(), atol=0.01) else 1
    if moved.pressure_mpa is not None:
        yield "Pressure", moved.pressure_mpa, "stress", None if shown("stress").unit == "psi" else 2
    yield from ((capitalised(name), each, "force", None) for name, each in _loads(analysis).items())
    points = {f"dial {name.upper()}": each for name, each in list(moved.dials.items())[:6]}
    for name, each in list((points | movements(analysis)).items())[:9]:
        noun = analysis.test.words.noun if name == "head" and moved.up_mm is None else name
        yield capitalised(noun), each, "movement", _dial_decimals()


def _along(analysis: LoadAnalysis) -> tuple[tuple[str, str], Array, np.ndarray]:
    """The axis of time, its values, and the rows that are drawn. Each stage keeps its first and last."""
    moved, steps = analysis.recording.movements, analysis.history.steps
    ends = [row for step in steps[:MOST_DRAWN] for row in (step.rows[0], step.rows[-1])]
    rows = np.union1d(spread(len(moved.load_kn), MOST_DRAWN), ends)
    if (minutes := elapsed_min(moved, analysis.history)) is None:
        return ("Reading", "count"), rows.astype(float), rows
    return ("Time", "hours"), minutes[rows] / 60, rows


def _without_blanks(table: Table) -> Table:
    kept = [n for n in range(len(table.header)) if any(row[n] for row in table.rows)]
    return Table([[row[n] for n in kept] for row in table.rows], [table.header[n] for n in kept])
