"""What an ordinary pile is like, as the fit's prior.

Ground comes in layers and concrete in trucks, so each field holds steady and then jumps. Its steps from node to node
follow Student's t, and the fields of one cause share their jumps. The fit treats such a prior as a Gaussian whose
weights it revises as it goes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from castwell.core.pile import Pile
from castwell.thermal.as_built.forward import FIELDS, SCALARS, USUAL_SOIL, Fields, Forward, Scalars
from castwell.thermal.physics.radial import Cylinder
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.known import Known

ORDINARY = 7  # the first fields, which every pile has
GROUND, TRUCKS = slice(1, 3), slice(3, 7)
_PLACING = Fields._fields.index("placing_k")
_TRUCK_M3, _POUR_M3_H, _LONGEST_POUR_H = 7.0, 40.0, 7.0
_DRY_SOIL = (0.85, 1.7)  # W/(m K) and MJ/(m³ K), above the water table

_SPREADS = np.array([0.0, 0.36, 0.2, 1.3, 0.7, 0.018, 0.03])  # of the ordinary fields, between layers or trucks
_WARMED_K, _WARMED_M = 2.0, 1.5  # ground that is warmed or cooled: its spread, and the length over which it changes
_LAYER_M = 4.0  # the usual thickness of a layer of ground
_WITHIN_LAYER, _WITHIN_TRUCK = 0.03, 0.06  # the step from node to node where nothing jumps, as a share of the spread
# The bore of a pile 1 m across or more. A slender pile's figures shrink with its diameter.
_OVERBREAK_M, _OVER_SD_M, _UNDER_SD_M = 0.018, 0.016, 0.008  # the usual extra radius, and its spread each way
_PILE_SD_M = 0.012  # of one pile's usual extra radius
_IN_BULGE = 0.25  # the step from node to node, as a share of a bulge's extra radius
_LEAST_PROPOSED_M = 0.01  # the part of a bulge that the network proposes and the fit does not expect
_FLOOR_M = 0.004  # how far a sound bore may fall inside its design
_ROUGH_M, _WITH_LAYER_M, _WITH_STEP_M = 0.0016, 0.008, 0.015  # its steps: anywhere, at a layer, at a planned step
TOE = Scalars._fields.index("toe_m")
TOE_SD_M = 0.05  # a sounding of the base
RICH = 0.85  # the quantile of the levels whose cement and heat are taken to be as they should be
NEAR_M = 0.3  # how far off the ends of a zone may be: one level


class Zone(NamedTuple):
    """A length where something out of the ordinary may be. ``kind`` is a defect's, "seepage" or "ground"."""

    kind: str
    top_m: float
    bottom_m: float

    def share(self, nodes_m: Array) -> Array:
        """How much of each node's length lies in the zone."""
        half = (nodes_m[1] - nodes_m[0]) / 2
        return (np.minimum(nodes_m + half, self.bottom_m) - np.maximum(nodes_m - half, self.top_m)).clip(0) / (2 * half)

    @property
    def height_m(self) -> float:
        return self.bottom_m - self.top_m

    def overlaps(self, other: "Zone") -> bool:
        return self.top_m < other.bottom_m and other.top_m < self.bottom_m

    def near(self, depth_m: Array, margin_m: float = NEAR_M) -> Array:
        return (depth_m > self.top_m - margin_m) & (depth_m < self.bottom_m + margin_m)


def near_any(zones: Iterable[Zone], depth_m: Array, margin_m: float = NEAR_M) -> Array:
    """Which depths lie in or near any of these zones."""
    return np.any([np.zeros(len(depth_m), bool), *(zone.near(depth_m, margin_m) for zone in zones)], 0)


# How far each kind may move these fields. The neck's room is a share of the design's radius.
_IN_ZONES = np.array([Fields._fields.index(name) for name in ("core", "seepage_m_day", "neck_m", "weak")])
_ROOM = {
    "inclusion": (0.4, 0, 0.06, 0.15),
    "neck": (0.05, 0, 0.2, 0.02),
    "soft_toe": (0.3, 0, 0.5, 0.6),
    "weak_concrete": (0.1, 0, 0.01, 0.5),
    "seepage": (0, 0.3, 0, 0),
}


def placed_h(pile: Pile, known: Known, nodes_m: Array) -> Array:
    """How long before the end of the pour each node's concrete was placed: by the log, or at a usual rate."""
    timed = [truck.placed_h for truck in known.trucks]
    if timed and None not in timed:
        return np.array(timed)[_truck_at(pile, known, nodes_m)].clip(0)
    hours = np.clip(pile.design_volume_m3 / _POUR_M3_H, 0.5, _LONGEST_POUR_H)
    return hours * np.minimum(nodes_m / pile.length_m, 1)


def _truck_at(pile: Pile, known: Known, nodes_m: Array) -> Array:
    """Which load lies at each node, if each fills the hole above the one before."""
    below = np.cumsum(pile.profile(nodes_m[::-1]).radius_m ** 2)[::-1]
    loads = np.cumsum([truck.volume_m3 for truck in known.trucks])
    return np.searchsorted(loads / loads[-1], below / below[0] - 1e-9)


@dataclass(frozen=True)
class Weights:
    """A Gaussian prior: precisions of each field's ``level`` about ``centre``, of its ``steps`` and of the scalars.

    The radius's centre is itself unknown, which takes the outer product of ``common`` from that field's precision.
    """

    centre: Array
    level: Array
    steps: Array
    common: Array
    scalars: Array


class FitPrior:
    """The prior of one pile.

    ``start`` is the long cylinder that fits its median temperature, and ``usual`` the one that its file leads one to
    expect. A ``fibre`` reads a mean along itself. While ``warmed`` is set, the ground may have been warmed or cooled
    at any depth, as by a main or by lost slurry.
    """

    def __init__(self, model: Forward, known: Known, start: Cylinder, usual: Cylinder, fibre: bool) -> None:
        pile, nodes = model.pile, model.nodes_m
        self.warmed = False
        self.model, self.size = model, min(2 * model.narrowest_m, 1)
        self.mean, self.spread = np.zeros((FIELDS, len(nodes))), np.tile(_SPREADS[:, None], len(nodes))
        self.mean[0] = _OVERBREAK_M * self.size
        self.truck_m = max(_TRUCK_M3 / pile.area_m2, 0.8)
        self.ground_jumps, self.truck_jumps = np.zeros((2, len(nodes) - 1))
        self._read_ground(known)
        self._read_trucks(known, usual.placing_c)
        lengths = np.searchsorted(model.steps_m, nodes)
        self.ground_jumps[np.diff(lengths) > 0] = 0.5
        self.radius_jumps = 1.0 * (np.diff(lengths) > 0)

        mix, ground = model.mix, start.ground_c
        stated = pile.concrete.placing_c is not None or any(truck.placing_c is not None for truck in known.trucks)
        table = Scalars(  # each as its start, its mean and its standard deviation
            heat=(0, 0, 0.25),
            tau=(0, 0, 0.35),
            beta=(0, 0, 0.22),
            activation_kj_mol=(0, usual.mix.activation_kj_mol - mix.activation_kj_mol, 5),
            delay_h=(0, 0, 3),
            slow_share=(0, 0, 0.03 + mix.slow_share / 3),
            concrete_k=(0, np.log(usual.mix.conductivity_w_mk / mix.conductivity_w_mk), 0.22),
            concrete_c=(0, np.log(usual.mix.capacity_mj_m3k / mix.capacity_mj_m3k), 0.07),
            soil_k=(0 if known.strata else np.log(start.soil.conductivity_w_mk / USUAL_SOIL[0]), 0, 0.15),
            soil_c=(0, 0, 0.08),
            placing_c=(start.placing_c, usual.placing_c, 1.5 if stated else 7),
            pour=(1, 1, 0.15 if any(truck.placed_h for truck in known.trucks) else 0.6),
            aged_h=(0, 0, 1.2),
            ground_c=(ground, start.placing_c - 5, 6),
            season_k=(0, 0, 4),
            gradient_k_m=(0, 0, 0.02),
            air_c=(ground, ground, 8),
            swing_cos_k=(0, 0, 4),
            swing_sin_k=(0, 0, 4),
            film=(0, 0, 0.6),
            water_c=(ground, ground, 5),
            steel_m=(0.006, 0.008, 0.008),
            toe_m=(0, 0, TOE_SD_M),
        )
        wet = np.any(np.diff([model.lengths.water, model.lengths.air]), axis=0)
        steps = [(0, 0, 0.6 if each else 0.15) for each in wet]  # a mudline is less well known than a casing's end
        # The wires may all hang low together, and may blur. Each age has an error of its own.
        blur = (0, 0.02, 0.041) if fibre else (0, 0, 0.001)
        linear = [(0, 0, 0.04), blur, *[(0, 0, 1)] * len(model.ages_h)]
        self.start, self.scalar_mean, self.scalar_sd = np.array([*table, *steps, *linear], float).T
        self.heavy = np.zeros(len(self.start), bool)
        self.heavy[SCALARS : SCALARS + len(steps) + 1] = True

    def expect(self, radius_m: Array) -> None:
        """Start from the bulges of a proposed radius, NaN where there is none.

        The fit is round, and would put a cavity on one side down to warm ground.
        """
        radius, cased, _, _ = self.model.design(self.model.nodes_m, self.model.step_m, 0 * self.model.steps_m)
        extra = bulge_m(np.nan_to_num(radius_m - radius).clip(0)) * (1 - cased)
        self.mean[0] = _OVERBREAK_M * self.size + np.maximum(extra - _LEAST_PROPOSED_M * self.size, 0)

    def _read_ground(self, known: Known) -> None:
        nodes, table = self.model.nodes_m, known.water_table_m
        if table is not None and not known.strata:
            self.mean[GROUND, nodes < table] = np.log(np.divide(_DRY_SOIL, USUAL_SOIL))[:, None]
        for stratum in sorted(known.strata, key=lambda each: each.top_m):
            below = nodes >= stratum.top_m
            for row, value in enumerate((stratum.conductivity_w_mk, stratum.capacity_mj_m3k)):
                self.mean[1 + row, below] = np.log(value / USUAL_SOIL[row]) if value else 0
                self.spread[1 + row, below] = _SPREADS[1 + row] * (0.75 if value else 1)
        changes = [*known.ground_changes_m, *(each.top_m for each in known.strata), *([] if table is None else [table])]
        for depth in changes:  # a boring lies some way from the pile
            nearness = np.exp(-(((nodes[1:] - self.model.step_m / 2 - depth) / 0.45) ** 2))
            self.ground_jumps = np.maximum(self.ground_jumps, 0.4 * nearness)

    def _read_trucks(self, known: Known, placing_c: float) -> None:
        if len(known.trucks) > 1:
            truck = _truck_at(self.model.pile, known, self.model.nodes_m)
            self.truck_jumps = np.convolve(np.diff(truck) != 0, [0.1, 0.2, 0.3, 0.2, 0.1])[2:-2]
            warmer = np.array([np.nan if each.placing_c is None else each.placing_c for each in known.trucks])[truck]
            self.mean[_PLACING] = np.nan_to_num(warmer - placing_c)
            self.spread[_PLACING, ~np.isnan(warmer)] = 0.8

    def weights(
        self, fields: Array, scalars: Array, zones: Sequence[Zone], doubt: Array | float, opened: Array | float = 0.0
    ) -> Weights:
        """The Gaussian that matches the prior at these values.

        ``doubt`` is the variance of each ordinary field's steps, as far as the fit knows them. Where ``opened`` is one,
        the ground and the trucks may change as freely as at a known boundary.
        """
        step, nodes = self.model.step_m, self.model.nodes_m
        centre, level, steps = self.mean.copy(), np.zeros_like(fields), np.zeros((FIELDS, len(nodes) - 1))
        away = fields - self.mean
        squares = np.diff(away[:ORDINARY]) ** 2 + doubt
        jumps = {}
        for name, rows, length, calm, known in (
            ("ground", GROUND, _LAYER_M, _WITHIN_LAYER, self.ground_jumps),
            ("trucks", TRUCKS, self.truck_m, _WITHIN_TRUCK * np.sqrt(3 / self.truck_m), self.truck_jumps),
        ):
            spread = self.spread[rows]
            size = (squares[rows] / spread[:, 1:] ** 2).sum(0)
            jumps[name] = (calm**2 + size) / (1 + len(spread)) + known + 0.5 * opened * min(2 / length, 1)
            steps[rows] = 1 / (jumps[name] * spread[:, 1:] ** 2)
            level[rows] = step / length / spread**2 * _student(away[rows] / spread, 6)

        # A hole is never much narrower than its tool. It widens with the ground's layers, and in cavities.
        layers = np.convolve(jumps["ground"], [0.25, 0.5, 0.25], "same")
        pooled = np.convolve(squares[0], [0.15, 0.2, 0.3, 0.2, 0.15], "same")
        own = (2 * (_ROUGH_M * self.size) ** 2 + pooled) / 3 + (_IN_BULGE * bulge_m(fields[0])[1:]) ** 2
        jumping = _WITH_LAYER_M**2 * np.minimum(layers, 1) + _WITH_STEP_M**2 * self.radius_jumps
        steps[0] = 1 / (own + self.size**2 * jumping)
        usual, held = 0.0, 1 / (_PILE_SD_M * self.size) ** 2
        for _ in range(4):
            spread = self.size * np.where(away[0] > usual, _OVER_SD_M, _UNDER_SD_M)
            level[0] = step / _LAYER_M / spread**2 * _student(np.maximum(away[0] - usual, 0) / spread, 3)
            usual = level[0] @ away[0] / (level[0].sum() + held)
        centre[0] += usual
        common = level[0] / np.sqrt(level[0].sum() + held)
        floor = (fields[0] < 0) / (_FLOOR_M * self.size) ** 2 * step / 0.6
        centre[0], level[0] = centre[0] * level[0] / (level[0] + floor), level[0] + floor

        if self.warmed:
            Fields(*level).ground_k[:] = step / (2 * _WARMED_M * _WARMED_K**2)
            Fields(*steps).ground_k[:] = _WARMED_M / (2 * step * _WARMED_K**2)
        for zone in zones:
            room = np.multiply(_ROOM[zone.kind], [1, 1, self.model.narrowest_m, 1])
            if self.model.cage.layout == "axis" and zone.kind != "seepage":  # one wire barely tells the kinds apart
                room[-1] = max(room[-1], 0.25)
            near, height = zone.near(nodes), zone.height_m
            taper = np.where(zone.near(nodes, step / 2), 1, 0.3)[near]
            for row, size in zip(_IN_ZONES[room > 0], room[room > 0], strict=True):
                level[row, near] = min(1 / height, 1) / (size * taper) ** 2
                steps[row, near[1:] & near[:-1]] = (0.5 + height) ** 2 / size**2
        heavy = self.heavy.copy()
        heavy[TOE] = scalars[TOE] > 0  # a bore is often dug deeper than stated, but one that ends short is a defect
        tails = np.where(heavy, _student((scalars - self.scalar_mean) / self.scalar_sd, 3), 1)
        return Weights(centre, level, steps, common, tails / self.scalar_sd**2)

    def unadapted(self, fields: Array, scalars: Array, zones: Sequence[Zone]) -> Weights:
        """The prior before the fit has placed any layer or truck. It keeps the bulges that were found."""
        plain = self.mean.copy()
        plain[0] = np.maximum(fields[0], plain[0])
        return self.weights(plain, scalars, zones, self.vague())

    def vague(self) -> Array:
        """A `weights` doubt under which every step is as likely to be a jump as the next: where a fit starts."""
        lengths = np.array([np.inf, *[_LAYER_M] * 2, *[self.truck_m] * 4])
        doubt = 2 * self.model.step_m / lengths * _SPREADS**2
        doubt[0] = (0.008 * self.size) ** 2
        return doubt[:, None]


def bulge_m(overbreak_m: Array) -> Array:
    """How much wider each node is than the narrower part of the 6 m about it."""
    about = sliding_window_view(np.pad(overbreak_m, 10, "symmetric"), 21)
    return np.maximum(overbreak_m - np.percentile(about, 30, axis=1, method="nearest"), 0)


def _student(deviations: Array, freedom: float) -> Array:
    """The weight that turns a Gaussian into Student's t."""
    return (freedom + 1) / (freedom + deviations**2)
