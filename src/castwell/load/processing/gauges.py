"""From each gauge's readings to the mean strain of each level, at each step of first loading."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from castwell.core.limits import account
from castwell.core.names import name_key
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import LoadTest, gauge_name, level_of
from castwell.load.processing.curve import spread, trace
from castwell.load.recording import WANDER, Array, LoadRecord, Movements, Strains
from castwell.load.result import GaugeFault

DISAGREE = 0.25
"""Two pairs of one level differ by no more than this share of their mean, or one of them is dropped."""
_MOST_STEPS = 60
_NOISE = 10.0  # microstrain that mean nothing


@dataclass(frozen=True)
class GaugeLevels:
    """Levels in order of depth. ``microstrain`` is (level, step), and NaN where a level was not read."""

    load_kn: Array
    names: list[str]
    depth_m: Array
    gauges: list[tuple[str, ...]]
    microstrain: Array
    faults: tuple[GaugeFault, ...]


def screen(recording: LoadRecord, test: LoadTest, length_m: float, notes: list[Message]) -> GaugeLevels | None:
    """None if no level is left. Single gauges, where a level has them, outrank a column of their mean."""
    load, gauges = _on_steps(recording.strains, notes)
    levels = {level: list(names) for level, names in groupby(sorted(gauges, key=name_key), level_of)}
    for key, names in (("leave_out", test.leave_out), ("keep", test.keep), ("residual_load", test.residual_kn)):
        if unknown := set(names) - levels.keys() - (set() if key == "residual_load" else gauges.keys()):
            raise messages.NO_SUCH_GAUGE(None, f"load.{key}", name=min(unknown), levels=list(levels))
    unplaced = [level for level in levels if level not in recording.gauge_depths or level in test.leave_out]
    aside = [level for level in unplaced if level in (*test.leave_out, *map(gauge_name, test.set_aside))]
    notes += account("sensors", unplaced, [*aside, *test.set_aside], "Give their depths under `gauge_depths`.")
    faults: list[GaugeFault] = []
    kept = []
    for level in [level for level in levels if level not in unplaced]:
        if not 0 <= (depth := recording.gauge_depths[level]) <= length_m + 0.01:
            raise messages.BELOW_TOE(None, "load.gauge_depths", what=level, toe_m=length_m)
        single = {name: gauges[name] for name in levels[level] if name != level} or {level: gauges[level]}
        sets = _sound_sets(single, test, faults, notes)
        if sets:
            means = np.ma.masked_invalid([np.mean([single[name] for name in each], axis=0) for each in sets])
            kept.append((depth, level, tuple(sorted(sum(sets, ()))), means.mean(0).filled(np.nan)))
    for fault in faults:
        partners = f", with {' and '.join(fault.partners)}" if fault.partners else ""
        notes.append(messages.GAUGE_DROPPED(gauge=fault.gauge, partners=partners, why=fault.why))
    if not kept:
        return None
    depths, names_kept, used, strains = zip(*sorted(kept, key=lambda level: level[0]), strict=True)
    if (same := np.flatnonzero(np.diff(depths) < 0.01)).size:
        raise messages.LEVELS_MEET(a=names_kept[same[0]], b=names_kept[same[0] + 1])
    return GaugeLevels(load, list(names_kept), np.array(depths), list(used), np.array(strains), tuple(faults))


def _on_steps(tables: tuple[Strains, ...], notes: list[Message]) -> tuple[Array, dict[str, Array]]:
    """Every table's gauges at the steps of the table that has most. Each step gives its last reading."""
    firsts = []
    for table in tables:
        load = np.append(0, table.load_kn)
        history = trace(Movements(load, np.zeros_like(load)))
        ends = [step for step in history.steps[1:] if step.first]
        firsts.append((np.array([step.load_kn for step in ends]), np.array([step.rows[-1] - 1 for step in ends])))
    steps = max((load for load, _ in firsts), key=len)
    steps = steps[spread(len(steps), _MOST_STEPS)]
    gauges: dict[str, Array] = {}
    for table, (load, rows) in zip(tables, firsts, strict=True):
        after = np.searchsorted((load[1:] + load[:-1]) / 2, steps)
        read = np.abs(load[after] - steps) <= WANDER * steps.max()
        if twice := sorted(gauges.keys() & table.microstrain.keys()):
            notes.append(messages.GAUGES_TWICE(names=twice))
        gauges = {
            name: np.where(read, values[rows[after]], np.nan) for name, values in table.microstrain.items()
        } | gauges
    return steps, gauges


def _sound_sets(
    gauges: dict[str, Array], test: LoadTest, faults: list[GaugeFault], notes: list[Message]
) -> list[tuple[str, ...]]:
    """The sets of gauges whose mean is free of bending: opposite pairs, or all of an odd number."""
    names, half = list(gauges), len(gauges) // 2
    letters = "".join(name[-1] for name in names)
    sets = [tuple(names)] if len(names) % 2 else list(zip(names[:half], names[half:], strict=True))
    if letters in ("ABD", "ACD", "BCD"):  # of four, one was never logged
        sets = [tuple(name for name in names if name[-1] in ("AC" if letters == "ACD" else "BD"))]
    sound = []
    for members in sets:
        causes = {name: why for name in members if name not in test.keep and (why := _broken(name, gauges, test))}
        faults += [GaugeFault(gauge=name, partners=_others(members, *causes), why=why) for name, why in causes.items()]
        sound += [] if causes else [members]
    while len(sound) > 1:
        sizes = {name: _size(gauges[name]) for members in sound for name in members}
        means = [np.mean([sizes[name] for name in members]) for members in sound]
        apart = np.ptp(means) / max(np.mean(means), 4 * _NOISE)
        usual = np.median(list(sizes.values()))
        odd = max(sizes, key=lambda name: abs(sizes[name] - usual))
        members = next(each for each in sound if odd in each)
        why = f"it reads {sizes[odd]:.0f} microstrain against a median of {usual:.0f}, and the level's pairs differ"
        why += f" by {100 * apart:.0f} %"
        if apart <= DISAGREE or odd in test.keep:
            if apart > 0.6 * DISAGREE:
                notes.append(messages.GAUGE_IN_DOUBT(gauge=odd, why=why))
            break
        faults.append(GaugeFault(gauge=odd, partners=_others(members, odd), why=why))
        sound.remove(members)
    return sound


def _others(members: tuple[str, ...], *dropped: str) -> tuple[str, ...]:
    return tuple(name for name in members if name not in dropped)


def _size(strain: Array) -> float:
    """The mean of the last fifth of the readings, where noise matters least."""
    read = strain[~np.isnan(strain)]
    return float(read[-max(len(read) // 5, 1) :].mean()) if len(read) else 0.0


def _broken(name: str, gauges: dict[str, Array], test: LoadTest) -> str | None:
    """Why a gauge can't be believed, whatever its partner reads."""
    strain = gauges[name]
    read = strain[~np.isnan(strain)]
    others = [each for other, each in gauges.items() if other != name and not np.isnan(each).all()]
    usual = float(np.median([_size(each) for each in others])) if others else 0.0
    if name in test.leave_out:
        return "the engineer left it out"
    if len(read) == 0:
        return "it has no readings"
    if np.isnan(strain[-1]) and any(not np.isnan(each[-1]) for each in others):
        return "it stopped reading"
    if np.abs(read).max() > 5000:
        return "it reads more than concrete can bear"
    if _size(read) < -_NOISE and usual >= 0:
        return "it reads against the load"
    rose = [np.ptp(each[~np.isnan(each)][-3:]) for each in others] or [np.ptp(read) / 5]
    if len(read) >= 4 and np.ptp(read[-3:]) <= 0.05 * np.median(rose) and np.median(rose) > 2 * _NOISE:
        return "it is stuck"
    if (np.maximum.accumulate(read) - read).max() > max(0.3 * read.max(), 3 * _NOISE):
        return "its reading falls as the load rises"
    return None
