"""From readings to steps, cycles and holds, and to the curve of first loading."""

from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.load.config import Cell
from castwell.load.recording import WANDER, Array, Movements
from castwell.load.result import Cycle, Hold, LoadStage, Point

SAG = 0.05
"""How far a timed hold's load may sag before it is pumped up again, as a share of that load."""
LAPSE, LAPSE_STEPS = 0.2, 10
"""A load that falls by less than this share, and is restored within these steps, was lost and not taken off."""
MOST_POINTS = 400
"""A curve of more readings is thinned to these."""
APPLIED = 0.99
"""A load counts as applied when the jack reads this share of it."""
HELD = 0.98
"""A hold counts as whole at this share of its time, since its first reading comes after the load is on."""
MOST_UNREAD_MIN = 15
"""A load is credited with no more than this time before its first reading."""
OVERSHOOT = 1.05
"""A stage stands for a specified load up to this multiple of it, since a jack is set to a round pressure."""
PAUSE_MIN, PAUSE_MM = 2, 0.5
"""A load that stood for less than this time is a pause of the pump, unless the pile moved this far under it."""
QUICKENING_MM = 0.1
"""A rate has risen when a part of a hold moves this much more than twice an earlier one: ten divisions of a dial."""


class Curve(NamedTuple):
    """First loading, from its origin."""

    load_kn: Array
    movement_mm: Array

    def points(self) -> tuple[Point, ...]:
        return tuple(Point(load_kn=load, settlement_mm=moved) for load, moved in zip(*self, strict=True))

    def movement_at(self, load_kn: float) -> float | None:
        """Where the curve first goes beyond this load, or its furthest at it. None if it was never applied."""
        if (beyond := crossing(self.load_kn - load_kn * (1 + 1e-9))) is not None:
            return at(self.movement_mm, beyond)
        held = self.load_kn >= load_kn * (1 - 1e-9)
        return float(self.movement_mm[held].max()) if held.any() else None

    def sustained(self) -> tuple[float, bool]:
        """The largest load that the pile held; and whether it sank under a greater one, shedding it."""
        peak, (load, moved) = int(self.load_kn.argmax()), self
        if load[-1] >= (1 - WANDER) * load[peak] or moved[-1] <= 1.1 * moved[peak] + 1:
            return float(load[peak]), False
        return float(max(load[-1], load[: max(peak, 1)].max())), True

    def load_at(self, movement_mm: float) -> float | None:
        place = crossing(self.movement_mm - movement_mm)
        return None if place is None else at(self.load_kn, place)


def crossing(excess: Array) -> float | None:
    """The fractional index at which a quantity first rises to zero."""
    reached = np.flatnonzero(excess[1:] >= 0)
    if len(reached) == 0:
        return None
    before, after = excess[reached[0] : reached[0] + 2]
    return float(reached[0] + (before / (before - after) if before < 0 else 0))


def spread(count: int, most: int) -> NDArray[np.intp]:
    """At most so many of ``count`` indices, evenly from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def at(values: Array, place: float) -> float:
    return float(np.interp(place, np.arange(len(values)), values))


@dataclass(frozen=True)
class Step:
    """The readings at one load. ``minutes`` count from when it was applied.

    ``first`` says that it is part of the first loading, and ``loading`` that it is no part of an unloading. Of cells at
    two levels, ``cell`` is the one with the greater load, or the one that was last loaded.
    """

    rows: range
    load_kn: float
    cycle: int
    first: bool
    loading: bool
    minutes: Array | None
    cell: Cell | None = None
    unread_min: float = 0.0

    @property
    def held_min(self) -> float:
        return 0.0 if self.minutes is None else float(self.minutes[-1])

    @property
    def stood_min(self) -> float:
        """With the time for which the load was on before its first reading."""
        return self.held_min + self.unread_min

    def rate_mm_h(self, movement_mm: Array, over_min: float | None = None) -> float | None:
        """At the end: over so long, or else over the last hour or the last half. None without two timed readings."""
        if self.minutes is None or (read := self.minutes[-1] - self.minutes[0]) == 0:
            return None
        moved, window = movement_mm[self.rows.start : self.rows.stop], min(over_min or min(60, self.held_min / 2), read)
        return float(60 * (moved[-1] - np.interp(self.held_min - window, self.minutes, moved)) / window)


@dataclass(frozen=True)
class Loading:
    """``rows`` are the readings that make the curve of first loading, with their steps' ``load_kn`` and ``cycle``.

    ``maintained`` says that loads were held, rather than raised all the while or read only once.
    """

    steps: list[Step]
    rows: NDArray[np.intp]
    load_kn: Array
    cycle: NDArray[np.intp]
    maintained: bool

    def curve(self, movement_mm: Array) -> Curve:
        return Curve(self.load_kn, movement_mm[self.rows])

    def by_cell(self) -> list["Loading"]:
        """With only the steps of each cell in turn. Any other test gives itself."""
        cells = dict.fromkeys(step.cell for step in self.steps[1:])
        return [replace(self, steps=[step for step in self.steps if step.cell == cell]) for cell in cells]

    def furthest(self, movement_mm: Array, load_kn: float) -> float:
        """The most that the pile moved before it was first given more than this load."""
        beyond = next((step.rows.start for step in self.steps if step.load_kn > load_kn), len(movement_mm))
        return float(movement_mm[:beyond].max())

    def stage_for(self, load_kn: float) -> Step | None:
        """The stage that stands for a specified load: the longest hold just above it, or else the next stage up."""
        above = [step for step in self.steps if step.loading and step.load_kn >= APPLIED * load_kn]
        near = [step for step in above if step.load_kn <= OVERSHOOT * load_kn]
        longest = max((step.held_min for step in near), default=0)
        stages = [step for step in near if step.held_min >= longest / 2] or above
        return min(stages, key=lambda step: step.load_kn, default=None)

    def time_at(self, load_kn: float) -> list[tuple[Step, float]]:
        """Each step at this load or more, and for how many minutes by its end the pile had borne that unbroken."""
        found, total = [], 0.0
        for step in self.steps:
            if step.load_kn >= APPLIED * load_kn:
                found.append((step, total := total + step.stood_min))
            else:
                total = 0.0
        return found

    def resumed(self) -> set[tuple[int, float]]:
        """The cycle and the load of each hold that the jack broke off, and that then went on for longer."""
        found = set()
        for number, step in enumerate(self.steps):
            lapsed, restored = (1 - LAPSE) * step.load_kn, APPLIED * step.load_kn
            soon = self.steps[number + 1 : number + 2 + LAPSE_STEPS]
            after = next((each for each in soon if not lapsed < each.load_kn < restored), step)
            if restored <= after.load_kn <= step.load_kn / APPLIED and after.held_min > step.held_min:
                found.add((step.cycle, step.load_kn))
        return found

    def cycles(self, movement_mm: Array) -> tuple[Cycle, ...]:
        found = []
        for _, together in groupby(self.steps, lambda step: step.cycle):
            steps = list(together)
            peak, last = max(step.load_kn for step in steps), steps[-1]
            off = not last.loading and last.load_kn <= 0.1 * peak
            furthest = movement_mm[steps[0].rows.start : last.rows.stop].max()
            found.append(
                Cycle(peak_kn=peak, settlement_mm=furthest, residual_mm=movement_mm[last.rows[-1]] if off else None)
            )
        return tuple(found)

    def stages(self, moved: Movements) -> tuple[LoadStage, ...]:
        """Each load after the origin, unless there are too many to list. At a cell, the rate is the fastest plate's."""
        found = []
        for step in self.steps[1:] if len(self.steps) <= MOST_POINTS else []:
            rates = [rate for each in moved.plates if (rate := step.rate_mm_h(each)) is not None]
            again = not step.first and moved.cells is None  # of two cells, each has its own first loading
            found.append(
                LoadStage(
                    cycle=step.cycle,
                    phase="unloading" if not step.loading else "reloading" if again else "loading",
                    load_kn=step.load_kn,
                    minutes=None if step.minutes is None else step.held_min,
                    settlement_mm=moved.down_mm[step.rows[-1]],
                    creep_mm_h=max(rates, default=None),
                )
            )
        return tuple(found)

    def holds(self, *movements_mm: Array) -> tuple[Hold, ...]:
        """Each timed hold under a rising load, by whichever of the movements crept most."""
        holds = (
            [_hold(step, each, self.maintained) for each in movements_mm] for step in self.steps[1:] if step.loading
        )
        return tuple(max(filter(None, each), key=lambda hold: hold.creep_mm_h) for each in holds if any(each))


def trace(movements: Movements) -> Loading:
    """Group the readings into steps, and find which of them load the pile further than before."""
    load, timed = movements.load_kn, movements.minutes is not None
    moved = movements.down_mm + (0 if movements.up_mm is None else movements.up_mm)
    groups, maintained = _group(load, moved, movements.minutes)
    steps: list[Step] = []
    cycle, highest, furthest, unloaded, falling = 1, 0.0, 0.0, False, False
    wander = WANDER * load.max()
    for rows in groups:
        rows = _before_the_jack_moved(rows, load, moved, wander)
        level, end = _level(load[rows.start : rows.stop]), moved[rows[-1]]
        before = steps[-1].load_kn if steps else 0.0
        # Past its peak, a pile sheds load as it goes down.
        went_on = end > 1.02 * furthest and end >= moved[steps[-1].rows[-1] if steps else 0]
        sinking = went_on and level > (0.25 if end > 1.25 * furthest + 2 else 0.75) * before > 0
        if not sinking and level < min(before, highest - wander):
            unloaded = falling = True
        elif falling and level > before + wander:
            cycle, falling = cycle + 1, False
        if level > highest * (1 + WANDER / 2) or (not falling and end > 1.25 * furthest + 2):
            unloaded = falling = False
        first = not unloaded and (level >= highest or end > furthest)
        minutes, cell = _minutes(movements, rows, steps), _cell(movements, rows[-1], steps)
        unread = 0.0 if minutes is None else _unread_min(movements, rows)
        steps.append(Step(rows, level, cycle, first, not falling, minutes, cell, unread))
        highest, furthest = (max(highest, level), max(furthest, end)) if first else (highest, furthest)
    usual = np.median([step.minutes[-1] for step in steps[1:] if step.first and step.minutes is not None] or [np.inf])
    chosen = [(row, step) for step in steps if step.first for row in _points(step, maintained or timed, usual)]
    points, levels, cycles = map(np.array, zip(*((row, step.load_kn, step.cycle) for row, step in chosen), strict=True))
    kept = np.union1d(spread(len(chosen), MOST_POINTS), [levels.argmax()])
    return Loading(steps, points[kept], levels[kept], cycles[kept], maintained)


def elapsed_min(movements: Movements, loading: Loading) -> Array | None:
    """Each reading's time since the test began, where the record's times start again with each stage too."""
    if movements.minutes is None or np.isnan(movements.minutes).all():
        return None
    minutes = pd.Series(movements.minutes).interpolate().bfill().to_numpy()
    passed = np.diff(minutes, prepend=minutes[0])
    anew = passed < 0
    if movements.held:
        anew[[step.rows.start for step in loading.steps[1:]]] = True
    return np.cumsum(np.where(anew, minutes, passed))


def _level(load: Array) -> float:
    """A hold whose load sagged counts as little more than it had at the end."""
    return float(min(np.median(load), (1 + WANDER) * load[-1]) if len(load) > 1 else load[0])


def _before_the_jack_moved(rows: range, load: Array, moved: Array, wander: float) -> range:
    """A logger's last readings of a hold may be the start of the next step, whose movement is no creep."""
    if len(rows) < 20:
        return rows
    tail = np.array(rows[-max(len(rows) // 10, 7) :])
    level = np.median(load[tail])
    after = load[rows.stop] if rows.stop < len(load) else 0.0
    way = np.sign(after - level)
    if after > level + 2 * wander:  # the jack was too quick to be caught
        return rows
    last = tail[way * (load[tail] - level) <= 0.002 * level][-1]
    return range(rows.start, last + 1) if way * (moved[rows[-1]] - moved[last]) > 0 else rows


def _group(load: Array, moved: Array, minutes: Array | None) -> tuple[list[range], bool]:
    """The readings of each step; and whether loads were held, rather than raised all the while or read only once."""
    starts, total, wander = [0, 1], load[1], WANDER * load.max()
    for row, value in enumerate(load[2:].tolist(), 2):
        mean = total / (row - starts[-1])
        sag, top = (max(wander, SAG * mean), max(mean, load[starts[-1]])) if minutes is not None else (wander, mean)
        if not mean - sag <= value <= top + wander:
            starts.append(row)
            total = 0.0
        total += value
    groups = [range(*ends) for ends in pairwise([*starts, len(load)])]
    long = [rows for rows in groups if len(rows) > 1]
    rise = sum(max(load[rows[-1]] - load[rows[len(rows) // 2]], 0) for rows in long)
    typical = np.median(np.repeat(sizes := list(map(len, groups)), sizes))
    ramped = rise > 0.15 * load.max() and not _stepped(load, [rows for rows in long if len(rows) > typical / 5])
    holding = minutes is not None and any(minutes[rows[-1]] - minutes[rows[0]] >= 5 * PAUSE_MIN for rows in long)
    if ramped or (sum(map(len, long)) < 0.6 * len(load) and not holding):
        changes = np.flatnonzero(np.diff(load[1:])) + 2
        return [range(*ends) for ends in pairwise([0, 1, *changes.tolist(), len(load)])], False
    stages = [stage for rows in groups for stage in _parted(rows, load, moved, wander)]
    brief = typical / 10
    return [rows for rows in stages if len(rows) > brief or not _passing(rows, load, moved, minutes, wander)], True


def _parted(rows: range, load: Array, moved: Array, wander: float) -> list[range]:
    """Two stages may lie nearer than a jack wanders or sags. The load then steps once, and never comes back."""
    own = load[rows.start : rows.stop]
    if len(own) < 3:
        return [rows]
    least, most = (each.accumulate(own[::-1])[-2::-1] for each in (np.minimum, np.maximum))  # of what is to come
    low, high = (each.accumulate(own)[:-1] for each in (np.minimum, np.maximum))
    raised = (least - high > wander / 2) & (high - low < (least - high) / 4)
    lowered = (own[:-1] - most > wander) & (np.diff(moved[rows.start : rows.stop]) < 0)
    raised[-1] = raised[0] = lowered[0] = False
    if not (raised | lowered).any():
        return [rows]
    cut = int(np.argmax(raised | lowered)) + 1
    return [stage for part in (rows[:cut], rows[cut:]) for stage in _parted(part, load, moved, wander)]


def _passing(rows: range, load: Array, moved: Array, minutes: Array | None, wander: float) -> bool:
    """Whether a logger took these readings while the jack was on its way from one stage to the next."""
    first, last = rows[0], rows[-1]
    if first == 0 or rows.stop == len(load) or (load[first] - load[first - 1]) * (load[last + 1] - load[last]) < 0:
        return False
    lasted = 0.0 if minutes is None else abs(minutes[last] - minutes[first - (first == last)])
    if np.sign(load[last + 1] - load[last]) * (load[last] - load[first]) > wander / 2:
        return lasted < 5 * PAUSE_MIN
    return minutes is not None and lasted < PAUSE_MIN and moved[last] - moved[first] < PAUSE_MM


def _stepped(load: Array, pauses: list[range]) -> bool:
    """Whether the load rose between its long pauses, and hardly within them."""
    halves = np.array([list(map(np.median, np.array_split(load[rows.start : rows.stop], 2))) for rows in pauses])
    halves = halves.reshape(-1, 2)
    rising = halves[halves[:, 1] >= np.maximum.accumulate(halves[:, 1])]
    return len(rising) >= 3 and np.abs(np.diff(rising)).sum() < 0.15 * np.ptp(rising)


def _minutes(movements: Movements, rows: range, earlier: list[Step]) -> Array | None:
    if movements.minutes is None or not earlier:
        return None
    minutes = movements.minutes[rows.start : rows.stop]
    if (blank := np.isnan(minutes)).any() and not blank[[0, -1]].any():
        minutes = np.interp(np.arange(len(rows)), np.flatnonzero(~blank), minutes[~blank])
    minutes = minutes if movements.held else minutes - minutes[0]
    return None if np.isnan(minutes).any() or (np.diff(minutes) < 0).any() else minutes


def _unread_min(movements: Movements, rows: range) -> float:
    """By a running clock, a load went on before its first reading: by as long as the next reading took, at most."""
    if movements.minutes is None or movements.held:
        return 0.0
    gaps = np.diff(movements.minutes[rows.start - 1 : min(rows.start + 2, rows.stop)])
    return float(np.clip(np.nan_to_num(gaps).min(), 0, MOST_UNREAD_MIN))


def _cell(movements: Movements, row: int, earlier: list[Step]) -> Cell | None:
    if movements.cells is None or not earlier:
        return None
    if movements.load_kn[row] <= WANDER * movements.load_kn.max() and earlier[-1].load_kn > movements.load_kn[row]:
        return earlier[-1].cell
    return "lower" if movements.cells.lower_kn[row] > movements.cells.upper_kn[row] else "upper"


def _points(step: Step, last_only: bool, usual_min: float) -> list[int]:
    """A hold far longer than the rest gives a point when they would have ended, and another at its own end."""
    if not last_only:
        return list(step.rows)
    if step.minutes is None or not step.minutes[-1] > 3 * usual_min > 0:
        return [step.rows[-1]]
    return sorted({step.rows[int(np.abs(step.minutes - usual_min).argmin())], step.rows[-1]})


def _hold(step: Step, movement_mm: Array, maintained: bool) -> Hold | None:
    minutes, moved = step.minutes, movement_mm[step.rows.start : step.rows.stop]
    if minutes is None or minutes[-1] == minutes[0]:
        return None
    if minutes[-1] - minutes[0] < PAUSE_MIN and not (maintained and moved[-1] - moved[0] >= PAUSE_MM):
        return None
    end = minutes[-1]
    positive = minutes > 0
    decade = None
    if positive.sum() > 1 and minutes[positive][0] <= end / 4:
        since = max(end / 10, minutes[positive][0])
        decade = (moved[-1] - np.interp(np.log(since), np.log(minutes[positive]), moved[positive])) / np.log10(
            end / since
        )
    peak_mm_h, peak_min = _quickening(minutes, moved)
    return Hold(
        cycle=step.cycle,
        load_kn=step.load_kn,
        minutes=end,
        moved_mm=moved[-1] - moved[0],
        creep_mm_h=step.rate_mm_h(movement_mm) or 0.0,
        creep_per_log_cycle_mm=decade,
        settlement_mm=moved[-1],
        peak_mm_h=peak_mm_h,
        peak_min=peak_min,
    )


def _quickening(minutes: Array, moved: Array) -> tuple[float, float] | tuple[None, None]:
    """The highest rate that a hold rose to, and when. The hold is cut into equal parts, fine and then coarse."""
    for parts in (24, 12, 4):
        ends = np.linspace(minutes[0], minutes[-1], parts + 1)
        gains = np.diff(np.interp(ends, minutes, np.maximum.accumulate(moved)))
        rose = gains > 2 * np.minimum.accumulate(gains) + QUICKENING_MM
        if rose.any():
            part = int(np.argmax(gains * rose))
            return 60 * gains[part] / (ends[1] - ends[0]), ends[part + 1]
    return None, None
