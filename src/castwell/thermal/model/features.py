"""From a pile's readings to the network's inputs. Training and checking share every line of this."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from castwell.core.pile import Pile
from castwell.learning.archive import Arrays
from castwell.thermal.cage import Cage
from castwell.thermal.physics.stack import Array

# The network sees each sensor's mean temperature about these hours after the pour.
KNOTS_H = np.array([1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 27, 30, 33, 36, 42, 48, 56, 64, 72, 84, 96.0])
KNOT_REACH_H = np.gradient(KNOTS_H).clip(max=6) / 2
MOST_LEVELS, WINDOW_LEVELS = 56, 48  # a pile with more levels than the first is read in windows of the second
SENSOR_FACTS, LEVEL_FACTS, PILE_FACTS = 12, 16, 2 * len(KNOTS_H) + 13
RING_OPERATORS = 2
Form = Literal["cage", "axis", "panel", "probe"]
"""The kinds of test, each of which has its own calibration."""
UNHEATED_C = 15.0  # what a probed pile is supposed to have warmed from
_LEAST_COVERAGE = 0.25  # of the knots that were read: a sensor with fewer counts as dead
_KNOT = np.arange(len(KNOTS_H))


class Levels(NamedTuple):
    """The columns of `Survey.design`. The last three are 1 where the shaft is cased, in water or in air."""

    depth_m: Array
    to_toe_m: Array
    radius_m: Array
    cover_m: Array
    casing: Array
    water: Array
    air: Array


@dataclass(frozen=True)
class Survey:
    """Temperatures as (wire, sensor depth, knot), NaN where there are none, and the pile's design at its levels.

    The network works on levels about 0.3 m apart, which fall on sensors wherever they can. ``design`` has a
    row for each level, and `levels` names its columns. A panel has `panel_places`. A ``probe`` was read at only a
    few knots.
    """

    temperature_c: Array
    depth_m: Array
    azimuth_rad: Array
    spacing_m: float
    design: Array
    places: Array = field(default_factory=lambda: np.zeros((0, 3), "f4"))
    probe: bool = False

    @property
    def ring(self) -> Array:
        """The wires that stand for the section: those of the cage, or else the only one."""
        central = np.isnan(self.azimuth_rad)
        return ~central | central.all()

    @property
    def form(self) -> Form:
        if self.probe:
            return "probe"
        if len(self.places):
            return "panel"
        return "axis" if np.isnan(self.azimuth_rad).all() else "cage"

    @property
    def levels(self) -> Levels:
        return Levels(*self.design.T)

    def window(self, levels: slice) -> "Survey":
        design, depth, reach = self.design[levels], self.levels.depth_m[levels], self.spacing_m * 1.01
        near = (self.depth_m > depth[0] - reach) & (self.depth_m < depth[-1] + reach)
        return replace(self, temperature_c=self.temperature_c[:, near], depth_m=self.depth_m[near], design=design)


def panel_places(cage: Cage) -> Array:
    """For each wire of a panel: its place over half the width and half the thickness, and its distance to an end."""
    if cage.places_m is None:
        return np.zeros((0, 3), "f4")
    along, across = cage.places_m.real, cage.places_m.imag / (cage.radius_m + cage.cover_m)
    return np.column_stack([along / cage.half_width_m, across, cage.half_width_m - np.abs(along)]).astype("f4")


def level_step_m(spacing_m: float) -> float:
    """The multiple or the whole fraction of the sensors' spacing that is nearest to 0.3 m."""
    return spacing_m * round(0.299 / spacing_m) if spacing_m < 0.3 else spacing_m / round(spacing_m / 0.29)


def design_table(pile: Pile, cage: Cage, sensor_m: float, spacing_m: float, stretch_m: tuple[float, float]) -> Array:
    """`Survey.design` for the levels of a stretch, one of which lies at ``sensor_m``."""
    step = level_step_m(spacing_m)
    first, last = np.ceil((stretch_m[0] - sensor_m) / step - 1e-6), np.floor((stretch_m[1] - sensor_m) / step + 1e-6)
    levels = sensor_m + step * np.arange(first, last + 1)
    edge, (_, *surround) = cage.edge_m(pile, levels), pile.profile(levels)
    cover = edge - cage.reach_m(pile, levels)
    return np.column_stack([levels, pile.length_m - levels, edge, cover, *surround]).astype("f4")


def median(values: Array, axis: int) -> Array:
    """The median of what is not NaN. Sorting is many times faster than NumPy's ``nanmedian``."""
    ordered = np.sort(values, axis)
    count = (~np.isnan(values)).sum(axis, keepdims=True)
    lower, upper = (np.take_along_axis(ordered, index, axis) for index in ((count - 1) // 2, count // 2))
    return ((lower + upper) / 2).squeeze(axis)


def fill_in_time(curves: Array) -> Array:
    """Rows (curve, knot) with gaps bridged by straight lines and ends held. An empty row becomes zeros."""
    known, last = ~np.isnan(curves), len(_KNOT) - 1
    before = np.maximum.accumulate(np.where(known, _KNOT, -1), 1)
    after = np.minimum.accumulate(np.where(known, _KNOT, last + 1)[:, ::-1], 1)[:, ::-1]
    before, after = (
        np.where(before < 0, after, before).clip(0, last),
        np.where(after > last, before, after).clip(0, last),
    )
    rows = np.arange(len(curves))[:, None]
    start, end = curves[rows, before], curves[rows, after]
    filled = start + (end - start) * ((_KNOT - before) / np.maximum(after - before, 1)).astype("f4")
    return np.where(np.isnan(filled), np.float32(0), filled)


class _Curves(NamedTuple):
    """A survey's temperatures at every knot, with the gaps in time bridged.

    Attributes
    ----------
    median_c, scale_k
        The pile's median curve; and its range, which is raised a little for a pile that has barely warmed.
    departure
        Each sensor's departure from that curve, over ``scale_k``, as (wire, depth, knot).
    timed, coverage
        The knots at which most sensors were read; and the share of those that each sensor has.
    """

    median_c: Array
    scale_k: float
    departure: Array
    timed: Array
    coverage: Array


def _curves(survey: Survey) -> _Curves:
    """A wire that is unlike the rest all the way down, as a central one or any in a panel is, has its own median."""
    temperature, ring, knots = survey.temperature_c, survey.ring, len(KNOTS_H)
    present = ~np.isnan(temperature)
    counts = present[ring].sum((0, 1))
    timed = counts >= max(counts.max() / 2, 1)
    coverage = present[..., timed].sum(2) / max(timed.sum(), 1)
    reference = np.where(timed, median(temperature[ring].reshape(-1, knots), 0), np.nan)
    bridge = fill_in_time(np.where(timed, np.eye(knots, dtype="f4"), np.nan))  # linear in the knots that were read
    if survey.probe:  # the departures grew from nothing
        bridge *= np.minimum(KNOTS_H / KNOTS_H[timed][0], 1).astype("f4")
    departure = temperature - reference
    if (own := ~ring | (len(survey.places) > 0)).any():
        departure[own] -= median(departure[own], 1)[:, None]
    if (patchy := (coverage < 1) & (coverage > _LEAST_COVERAGE)).any():
        departure[patchy] = fill_in_time(departure[patchy])
    departure[np.isnan(departure)] = 0
    reference = np.where(timed, reference, 0) @ bridge
    if survey.probe:
        reference += min(UNHEATED_C, reference.max() - 8) * (1 - bridge.sum(0))
    scale = reference.max() - reference.min() + 3
    return _Curves(reference, scale, departure @ (bridge / scale), timed, coverage)


def extract(survey: Survey) -> Arrays:
    """The network's inputs for one pile, or one window of a long one. The pile is its own reference.

    The numbers here only bring each input to a size of about one. A trained model depends on every one of them.
    """
    reference, scale, departure, timed, coverage = _curves(survey)
    wires, central, alive = len(departure), ~survey.ring, (coverage > _LEAST_COVERAGE).astype("f4")
    panel, axis = len(survey.places) > 0, np.isnan(survey.azimuth_rad).all()
    step, levels = level_step_m(survey.spacing_m), survey.levels.depth_m
    near, wide = _level_weights(survey)
    weights = (near + 1e-3 * wide) * alive[:, None]
    total = weights.sum(2, keepdims=True)
    weights /= total + 1e-5
    curves = weights @ departure
    seen = np.minimum(alive @ near.T / np.maximum(near.sum(1), 1), 1)
    usable = (total[..., 0] > 1e-4).astype("f4")

    ring = usable * ~central[:, None]
    operators, arcs = _ring_operators(np.nan_to_num(survey.azimuth_rad), ring.any(1))
    direction = np.nan_to_num([np.cos(survey.azimuth_rad), np.sin(survey.azimuth_rad)]).T
    near_end, half_width = np.zeros((wires, 1)), 0.0
    if panel:  # a cage that lies off centre warms one face as it cools the other
        direction, near_end = survey.places[:, :2], np.exp(-survey.places[:, 2:] / 0.4)
        half_width = survey.places[0, 2] / (1 - abs(survey.places[0, 0]))
        operators[1] = np.outer(np.sign(direction[:, 1]), np.sign(direction[:, 1]) * arcs / (2 * np.pi))
    if axis:
        operators[1] = 0
    shares = ring * arcs[:, None]
    shares /= shares.sum(0) + 1e-6
    _, to_toe, radius, cover, casing, water, air = survey.levels
    usual = float(np.sort(radius)[len(radius) // 2])
    if axis:
        cover = np.full_like(cover, 0.15)
    arcs_m = arcs * (2 / np.pi * (usual + half_width) if panel else min(usual, 0.15) if axis else usual)
    sensor = np.empty((wires, len(levels), SENSOR_FACTS), "f4")
    facts = [seen, usable, central[:, None], (weights @ coverage[..., None].astype("f4"))[..., 0] - usable]
    facts += [2 * shares, arcs_m[:, None], np.exp(-levels / 0.4), np.exp(-to_toe / 0.4)]
    facts += [axis, panel, survey.probe, 2 * near_end]
    for column, fact in enumerate(facts):
        sensor[..., column] = fact
    ends = [np.exp(-gap / reach) for gap in (levels, to_toe) for reach in (0.25, 0.8, 2 * usual)]
    shape = [10 * (radius - usual), 10 * (cover - 0.1), casing, water, air]
    level = [*ends, *shape, seen[~central].mean(0), ring.sum(0) / 6, usable[central].sum(0)]
    level += [np.full(len(levels), np.log(usual / 0.7)), np.full(len(levels), 10 * (step - 0.3))]
    pile = [(reference[0] - 20) / 8, (reference.max() - 40) / 15, np.log(scale / 20) * 2, 20 / scale, 2 * usual - 1.4]
    pile += [np.log(usual / 0.7) * 2, 20 * (cover.min() - 0.1), np.log(survey.spacing_m / 0.3), np.log(wires / 6)]
    pile += [2 * axis, 2 * panel, 2 * survey.probe, half_width / 2]
    return {
        "curves": curves.astype("f4"),
        "sensor": sensor,
        "level": np.array(level, "f4").T,
        "pile": np.concatenate([(reference - reference.max()) / scale * 3 + 1, timed - 0.7, pile], dtype="f4"),
        "operators": operators,
        "shares": shares.astype("f4"),
        "direction": direction.astype("f4"),
        "inside": np.ones(len(levels), "f4"),
    }


def _level_weights(survey: Survey) -> tuple[Array, Array]:
    """Weights (level, sensor depth): those that interpolate, and wider ones that stand in for a dead sensor."""
    reach = max(survey.spacing_m, (level_step_m(survey.spacing_m) + survey.spacing_m) / 2)
    gap = np.abs(survey.levels.depth_m[:, None] - survey.depth_m.astype("f4")) / np.float32(reach)
    return np.maximum(1 - 1.001 * gap, 0), np.maximum(1 - gap / 2.5, 0) ** 2


def _ring_operators(azimuth: Array, working: Array) -> tuple[Array, Array]:
    """Two matrices that mix the wires, and the arc that each wire watches.

    The first interpolates each wire from its two neighbours. The second keeps the part that goes once round the
    ring, as a cage's offset does. Both turn and mirror with the pile, so the network has no favoured direction.
    """
    operators, arcs = np.zeros((RING_OPERATORS, len(azimuth), len(azimuth)), "f4"), np.zeros(len(azimuth), "f4")
    wires = np.flatnonzero(working)
    if len(wires):
        wires = wires[np.argsort(azimuth[wires] % (2 * np.pi))]
        turn = azimuth[wires] % (2 * np.pi)
        ahead = np.diff(turn, append=turn[0] + 2 * np.pi)
        behind = np.roll(ahead, 1)
        arcs[wires] = (ahead + behind) / 2
        operators[0, wires, np.roll(wires, -1)] += behind / (ahead + behind + 1e-9)
        operators[0, wires, np.roll(wires, 1)] += ahead / (ahead + behind + 1e-9)
        operators[1, wires[:, None], wires] = np.cos(turn[:, None] - turn) * arcs[wires] / np.pi
    return operators, arcs
