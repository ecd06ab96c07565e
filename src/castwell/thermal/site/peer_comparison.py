"""Piles that run cooler than their peers: those of the same mix and size.

A pile that is short of cement from head to toe has no dip in its profile, and its own fit can put the cool down to the
ground. Its peers stand in much the same ground, so they show what it should have reached.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.descriptions import fold_key
from castwell.core.reasons import Message
from castwell.report.method import Checked
from castwell.thermal import messages
from castwell.thermal.result import SHAFT_AGES_H, Shaft, ThermalResult

FEWEST, NEAREST = 3, 20  # peers
# A share of the cement, and robust standard deviations of the peers. Together they point out about 1 % of sound
# piles in benchmarks/thermal_peers.py.
LEAST_SHORTFALL, DEVIATIONS = 0.12, 2.5
_SAME_DIAMETER, _SAME_COVER_M = 0.02, 0.015
_ABOUT_PEAK = (0.8, 1.6)  # the ages that are compared, as shares of the peak's
_LATEST_START_H, _EARLIEST_END_H = 36, 16  # of those ages
_SD_PER_MAD = 1.48  # of normal errors


class Shortfall(NamedTuple):
    """How much cooler a pile is than the median of so many peers, and the share of its cement that would do that."""

    cooler_k: float
    cement: float
    ages_h: tuple[float, float]
    peers: int

    def message(self) -> Message:
        when = "from {:g} to {:g} h".format(*self.ages_h) if np.ptp(self.ages_h) else f"at {self.ages_h[0]:g} h"
        return messages.COOLER_THAN_PEERS(cooler_k=self.cooler_k, peers=self.peers, when=when, cement=self.cement)


def shortfalls(checked: Sequence[Checked]) -> dict[int, Shortfall]:
    """By place in ``checked``. A pile's peers are the nearest: in plan if all have a position, and else in order."""
    by_mix: dict[tuple[object, ...], dict[int, Shaft]] = {}
    for number, (file, result, _) in enumerate(checked):
        if isinstance(result, ThermalResult) and result.shaft is not None:
            concrete = file.pile.concrete
            mix = (fold_key(concrete.name), concrete.mix and concrete.mix.resolve(), round(concrete.cement_kg_m3 or 0))
            by_mix.setdefault(mix, {})[number] = result.shaft
    found = {}
    for shafts in by_mix.values():
        positions = [checked[number].pile.pile.position_m for number in shafts]
        places = np.array(positions if all(positions) else [(number, 0) for number in shafts], float)
        diameter, cover, placing = np.array([(s.diameter_m, s.cover_m, s.placing_c) for s in shafts.values()]).T
        curves = np.array([shaft.temperature_c for shaft in shafts.values()], float)
        for own, (number, shaft) in enumerate(shafts.items()):
            like = abs(diameter / shaft.diameter_m - 1) <= _SAME_DIAMETER
            like &= abs(cover - shaft.cover_m) <= _SAME_COVER_M
            like[own] = False
            nearest = np.flatnonzero(like)[np.argsort(np.hypot(*(places[like] - places[own]).T), kind="stable")]
            if shortfall := _compare(shaft, curves[nearest], placing[nearest]):
                found[number] = shortfall
    return found


def _compare(shaft: Shaft, peers_c: NDArray[np.float64], placing_c: NDArray[np.float64]) -> Shortfall | None:
    """About the time of the peak. Before it a late start looks like a lean mix, and long after it the ground rules."""
    own, ages = np.array(shaft.temperature_c, float), np.array(SHAFT_AGES_H)
    start, end = np.multiply(_ABOUT_PEAK, shaft.peak_h)
    used = ~np.isnan(own) & (ages >= min(start, _LATEST_START_H)) & (ages <= max(end, _EARLIEST_END_H))
    used &= (~np.isnan(peers_c)).sum(0) >= FEWEST
    whole = np.flatnonzero(~np.isnan(peers_c[:, used]).any(1))[:NEAREST]
    if not used.any() or len(whole) < FEWEST:
        return None
    as_if_placed_alike = peers_c[whole] - np.outer(placing_c[whole] - shaft.placing_c, shaft.per_placing)
    warmer = (as_if_placed_alike - own)[:, used].mean(1)
    cooler = float(np.median(warmer))
    scatter = _SD_PER_MAD * np.median(np.abs(warmer - cooler))
    cement = cooler / (cooler + 100 * np.array(shaft.per_cement_k)[used].mean())
    if cooler <= DEVIATIONS * scatter or cement < LEAST_SHORTFALL:
        return None
    return Shortfall(cooler, cement, (ages[used][0], ages[used][-1]), len(whole))
