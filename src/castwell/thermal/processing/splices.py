"""Spliced cages: the wires of an upper and a lower cage, which overlap at the lap, joined into one wire each.

Where both read the same depths, the one that worked longer is kept. If both worked, the cooler is kept, so that no
sign of a defect is lost.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from castwell.core.loggers.screening import error_codes
from castwell.core.reasons import Message
from castwell.thermal import messages
from castwell.thermal.cage import Array
from castwell.thermal.config import Thermal
from castwell.thermal.io.record import LONGEST_LAP_M, TWIN_M, Readings
from castwell.thermal.processing.screening import COLDEST_C

SHORTEST_CAGE_M = 2.0  # tops or bottoms that differ by less belong to one cage
SAME_AZIMUTH_DEG = 25.0
_WORKED = 0.9  # of the other's count of readings


def joined(readings: Readings, thermal: Thermal) -> tuple[Readings, list[Message]]:
    """Readings with one wire at each place round the cage, and one sensor at each of its depths."""
    wire, depth, labels = readings.wire.copy(), readings.depth_m, list(readings.wires)
    twins = np.flatnonzero((np.diff(wire) == 0) & (np.diff(depth) < 2 * TWIN_M))
    cages = _cages(readings, [number for number, label in enumerate(labels) if not thermal.is_central(label)])
    if not len(twins) and len(cages) < 2:
        return readings, []
    good = ~error_codes(readings.series, COLDEST_C)
    counts, sums = (
        np.bincount(readings.sensor[good], each, len(wire)) for each in (None, readings.temperature_c[good])
    )
    kept = np.ones(len(wire), bool)

    def keep_one(first: Array, second: Array) -> None:
        if len(first) and len(second):
            read = np.array([counts[each].mean() for each in (first, second)])
            coolest = [
                np.min(sums[each] / np.maximum(counts[each], 1), where=counts[each] > 0, initial=np.inf)
                for each in (first, second)
            ]
            better = np.argmin(coolest) if read.min() >= _WORKED * read.max() else read.argmax()
            kept[second if better == 0 else first] = False

    for twin in twins:
        keep_one(np.array([twin]), np.array([twin + 1]))
    laps = [depth[twins][[depth[twins].argmin(), depth[twins].argmax()]]] if len(twins) else []
    above, pairs = cages[0] if cages else [], []
    for cage in cages[1:]:
        for lower, upper in _partners(above, cage, readings.wires, thermal.azimuths).items():
            top, bottom = depth[wire == lower].min() - 0.05, depth[wire == upper].max() + 0.05
            lap = (depth > top) & (depth < bottom) & kept
            keep_one(np.flatnonzero(lap & (wire == upper)), np.flatnonzero(lap & (wire == lower)))
            wire[wire == lower] = upper
            pairs.append(f"{labels[upper]} with {labels[lower]}")
    said = [messages.LAPPED(depths_m=lap) for lap in laps] + ([messages.SPLICED(pairs=pairs)] if pairs else [])
    return readings.rearranged(wire, kept), said


def _cages(readings: Readings, ring: Sequence[int]) -> list[list[int]]:
    """The ring's wires, cage by cage from the top. One that only starts low, or ends high, makes no cage."""
    tops, bottoms = ({n: end(readings.depth_m[readings.wire == n]) for n in ring} for end in (np.min, np.max))
    cages: list[list[int]] = []
    for number in sorted(ring, key=tops.__getitem__):
        reached = max((bottoms[each] for each in cages[-1]), default=0) if cages else -np.inf
        starts_low = not cages or tops[number] > tops[cages[-1][0]] + SHORTEST_CAGE_M
        if starts_low and tops[number] > reached - LONGEST_LAP_M and bottoms[number] > reached + SHORTEST_CAGE_M:
            cages.append([])
        cages[-1].append(number)
    return [sorted(cage) for cage in cages]


def _partners(
    upper: Sequence[int], lower: Sequence[int], labels: Sequence[str], azimuths: Mapping[str, float] | None
) -> dict[int, int]:
    """The upper wire that each lower one continues: by their azimuths, by the numbers in their labels, or in order."""
    given = {label.casefold(): azimuth for label, azimuth in (azimuths or {}).items()}
    if all(labels[each].casefold() in given for each in (*upper, *lower)):
        turns = np.array([given.get(label.casefold(), 0) for label in labels])
        apart = np.abs((turns[list(lower), None] - turns[list(upper)] + 180) % 360 - 180)
        return {
            each: upper[row.argmin()] for each, row in zip(lower, apart, strict=True) if row.min() < SAME_AZIMUTH_DEG
        }
    numbers = [tuple(map(int, re.findall(r"\d+", label))) for label in labels]
    by_number = {numbers[each]: each for each in upper}
    if len(by_number) == len(upper) and all(numbers[each] in by_number for each in lower):
        return {each: by_number[numbers[each]] for each in lower}
    if len(upper) != len(lower):
        raise messages.UNEVEN_SPLICE(upper=[labels[each] for each in upper], lower=[labels[each] for each in lower])
    return dict(zip(lower, upper, strict=True))
