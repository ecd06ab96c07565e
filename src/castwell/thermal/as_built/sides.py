"""What one wire reads that the round pile doesn't give.

To first order, a wire's departure is a sum of known patterns in time. A wire that hangs low follows the pile's
gradient along its length, and one nearer the wall follows its gradient outwards. Each wire is fitted alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castwell.thermal.as_built.forward import FIRST_WIRE, Fields, Profiles
from castwell.thermal.as_built.priors import Zone, near_any
from castwell.thermal.cage import Cage
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.fit import typical_wires

# Standard deviations, from what loggers' makers state and how wires are tied.
NOISE_K, OFFSET_K = 0.04, 0.17  # of a mean over an hour or two, and of a sensor's or a wire's fixed error
ASTRAY_M, HEIGHT_M = 0.005, 0.012  # of a sensor's place, across the cage and along it
CAGE_M, _CAGE_BENDS_M = 0.022, 1.5  # of the cage's offset, and the length over which it changes
_SLIP_M, _CLOCK_H, _GAIN = 0.04, 0.04, 0.003  # of a whole wire
_WALL_M, _SOIL, _CEMENT, _PLACING_K = 0.003, 0.04, 0.003, 0.05  # of the wall, the ground and the mix beside one sensor
_DEFECT_SPREADS = np.array([0, 0, 0.08, 0.3, 0.3, 0, 0.3, 3.0])  # the sensors' patterns in a defect's zone
_BOULDER = np.array([0.7, 0.5])  # of the logarithms of its conductivity and heat capacity, over the ground's
_BOULDER_ERROR = 0.1  # of a boulder's cooling: the part that the round pile's patterns don't give
_TAILS = 4.0  # degrees of freedom of the sensors' and the wires' errors
_SLIP, _STRETCH, _CLOCK = range(3)
_PERSISTENT = 8  # unknowns that hold for a whole wire; the cage's path follows them


class Patterns(NamedTuple):
    """How the temperature at each depth and age changes, as (depth, age).

    ``outward`` is for a metre's move of the sensor, and ``warming`` for an hour. ``fields`` are the round pile's.
    """

    outward: Array
    warming: Array
    rise_k: Array
    fields: Fields


@dataclass(frozen=True)
class Sides:
    """The wires' departures from the round pile.

    Attributes
    ----------
    slip_m, slip_sd_m
        How far below its stated depth each sensor hangs, as (wire, depth), and the uncertainty of each wire's mean.
    path_m, astray_m, wall_m, cover_sd_m
        As (wire, depth): how far out the cage has carried each sensor, how far it strays from the cage, how far the
        wall beside it lies beyond the mean radius, and the uncertainty of the cover that these leave.
    moved_k, late_k, lasting_k, local_k, left_k
        As (wire, depth, age): what slips add, what clocks add, what else runs the whole length, what the cage and the
        wall add, and what is left after each sensor's own offset. The last is NaN where nothing was read.
    """

    slip_m: Array
    slip_sd_m: Array
    path_m: Array
    astray_m: Array
    wall_m: Array
    cover_sd_m: Array
    moved_k: Array
    late_k: Array
    lasting_k: Array
    local_k: Array
    left_k: Array


class WireFit:
    """The fit of each wire to the readings (wire, depth, age), which is taken up again as the round pile improves."""

    def __init__(self, cage: Cage, readings_c: Array, depth_m: Array, ages_h: Array, fixed: Array, noise_k: float):
        self.cage, self.readings_c, self.depth_m, self.ages_h, self.fixed = cage, readings_c, depth_m, ages_h, fixed
        self.read, self.noise_k = ~np.isnan(readings_c), noise_k
        self.near_end = np.zeros(len(readings_c))
        if cage.places_m is not None:
            self.near_end = np.exp(-(cage.half_width_m - np.abs(cage.places_m.real)) / 0.5)
        inner = typical_wires(cage)
        counted = np.where((self.read.any(2) & inner[:, None]).any(0), inner[:, None], cage.central[:, None])
        self.counted = counted[..., None] & self.read
        """The readings whose mean stands for each level."""
        centres = np.arange(depth_m[0] - _CAGE_BENDS_M, depth_m[-1] + 2 * _CAGE_BENDS_M, _CAGE_BENDS_M)
        self.bumps = 0.75 * np.exp(-(((depth_m[:, None] - centres) / _CAGE_BENDS_M) ** 2) / 2)
        self.values = np.zeros((len(readings_c), _PERSISTENT + len(centres)))
        self.scale = np.ones(readings_c.shape[:2])
        self.stretch = (depth_m - np.mean(depth_m)) / 10

    def update(
        self, solved: Profiles, hang_m: float, patterns: Patterns, bulge_m: Array, zones: Sequence[Zone], rounds: int
    ) -> Sides:
        """Take more steps against this round pile, whose wires all hang ``hang_m`` low."""
        wires, depth = FIRST_WIRE + np.arange(len(self.read))[:, None], self.depth_m + hang_m
        plain, moving = solved.at(depth, wires), ~self.cage.central[:, None, None]
        lasting = self._lasting_patterns(patterns)
        design = np.empty((*self.read.shape, self.values.shape[1]))
        design[..., _CLOCK:_PERSISTENT] = lasting
        design[..., _PERSISTENT:] = (moving * patterns.outward)[..., None] * self.bumps[:, None]
        self.design, self.patterns = design, patterns
        inside = near_any(zones, self.depth_m, 0.45)
        for count in range(rounds):
            slip = self._slip_m()
            slope = (solved.at(depth + slip + 0.05, wires) - solved.at(depth + slip - 0.05, wires)) / 0.1
            design[..., _SLIP], design[..., _STRETCH] = slope, slope * self.stretch[:, None]
            shifted = solved.at(depth + slip, wires)
            left = self.readings_c - shifted - np.einsum("wdak,wk->wda", design[..., _CLOCK:], self.values[:, _CLOCK:])
            left = np.nan_to_num(left - self._shared(left))
            self.basis = self._sensor_patterns(patterns, slope)
            self.ordinary = self._sensor_spreads(bulge_m)
            spreads = self.ordinary * np.sqrt(self.scale)[..., None]
            spreads = np.maximum(spreads, inside[:, None] * _DEFECT_SPREADS)
            inverse = self._inverse(spreads, self.scale * (1 + 9 * inside))
            weighed = inverse @ design
            self.precision = self._precision(first=count == 0 and not self.values.any())
            normal = self._normal(weighed)
            pull = np.einsum("wdak,wda->wk", weighed, left) - self.precision * self.values
            covariance = np.linalg.inv(normal)
            change = np.einsum("wkj,wj->wk", covariance, pull)
            change *= np.minimum(0.25 / (np.abs(change[:, :1]) + 1e-9), 1)
            self.values += change
            left -= np.einsum("wdak,wk->wda", design, change) * self.read
            pulled = np.einsum("wdab,wdb->wda", inverse, left)
            squares = self.scale * (left * pulled).sum(2)
            self.scale = np.maximum((_TAILS + squares) / (_TAILS + self.read.sum(2)), 1)
        self.left = left
        own = spreads**2 * np.einsum("wdak,wda->wdk", self.basis, pulled)
        path = moving[..., 0] * (self.values[:, _PERSISTENT:] @ self.bumps.T)
        moved = solved.at(depth + self._slip_m(), wires) - plain
        local = np.einsum("wdak,wdk->wda", self.basis[..., 1:], own[..., 1:])
        ring_path = path[self.cage.ring].mean(0) * moving[..., 0]  # what a level shares is in the round pile
        local += (path - ring_path)[..., None] * patterns.outward - self._level_mean(local)
        rest = left - np.einsum("wdak,wdk->wda", self.basis, own)
        steady = np.einsum("wdak,wk->wda", lasting[..., 1:], self.values[:, _CLOCK + 1 : _PERSISTENT])
        path_variance = np.einsum(
            "dk,wkj,dj->wd", self.bumps, covariance[:, _PERSISTENT:, _PERSISTENT:], self.bumps, optimize=True
        )
        return Sides(
            slip_m=self._slip_m(),
            slip_sd_m=np.sqrt(covariance[:, _SLIP, _SLIP]),
            path_m=path - ring_path,
            astray_m=own[..., 1],
            wall_m=own[..., 2],
            cover_sd_m=np.sqrt(path_variance + ASTRAY_M**2),
            moved_k=moved,
            late_k=self.values[:, _CLOCK, None, None] * patterns.warming,
            lasting_k=steady,
            local_k=local,
            left_k=np.where(self.read, rest - self._level_mean(rest), np.nan),
        )

    def evidence(self, zone: Zone, boulder: bool = False) -> float:
        """By how many standard deviations some wires are cooler in a zone than any ordinary cause makes them.

        With ``boulder``, the ground beside each wire may also have a conductivity and a heat capacity of its own there.
        Such ground takes heat in step with the wall's warmth, while missing cement follows the heat's release.
        """
        if len(self.read) < 2:
            return 0.0
        near = zone.near(self.depth_m, 0.6)
        scale = np.where(near, 1, self.scale)
        inverse = self._inverse(self.ordinary * np.sqrt(scale)[..., None], scale)
        weighed = inverse @ self.design
        covariance = np.linalg.inv(self._normal(weighed))
        pull = np.einsum("wdak,wda->wk", weighed, self.left) - self.precision * self.values
        left = self.left - np.einsum("wdak,wk->wda", self.design, np.einsum("wkj,wj->wk", covariance, pull))
        middle, half = (zone.top_m + zone.bottom_m) / 2, (zone.bottom_m - zone.top_m) / 2 + 0.15
        window = np.exp(-(((self.depth_m - middle) / half) ** 4))[:, None, None]
        fields = self.patterns.fields
        losses = -fields.radius_m, -fields.cement, -fields.core
        signs = window * np.stack([*losses, fields.soil_k, fields.soil_c], -1)
        told = inverse @ signs
        shared = np.einsum("wdak,das->wks", weighed, signs)
        information = np.einsum("wdas,dat->wst", told, signs) - shared.swapaxes(1, 2) @ covariance @ shared
        pull = np.einsum("wdas,wda->ws", told, left)
        if boulder:
            pull, information = _beyond_boulder(pull, information)
        scores = pull / np.sqrt(np.maximum(information.diagonal(axis1=1, axis2=2), 1e-9))
        return float(scores[:, : len(losses)].max())

    def _slip_m(self) -> Array:
        return self.values[:, _SLIP, None] + self.values[:, _STRETCH, None] * self.stretch

    def _level_mean(self, values: Array) -> Array:
        return (values * self.counted).sum(0) / np.maximum(self.counted.sum(0), 1)

    def _shared(self, left: Array) -> Array:
        """What all the wires of a level lack, which is for the round pile to explain."""
        weight = self.counted / self.scale[..., None]
        return (np.nan_to_num(left) * weight).sum(0) / (weight.sum(0) + 1e-9)

    def _lasting_patterns(self, patterns: Patterns) -> Array:
        """A late clock, an offset, a gain, and warmth from beside the pile that comes early, later or last."""
        warmth = [-np.expm1(-self.ages_h / hours) for hours in (2, 12, 60)]
        return np.stack(np.broadcast_arrays(patterns.warming, 1.0, patterns.rise_k, *warmth), -1)[None]

    def _precision(self, first: bool) -> Array:
        """Of each wire's unknowns: its slip and stretch, then the `_lasting_patterns`, then the cage's path."""
        beside = 0.1 + 5 * self.near_end + 0.5 * self.cage.central
        slip = np.where(self.fixed, 0.01, 0.15 if first else _SLIP_M)
        gain = _GAIN + 0.05 * self.cage.central
        spread = np.stack(np.broadcast_arrays(slip, slip / 4, _CLOCK_H, OFFSET_K, gain, beside, beside, beside), -1)
        lasting = (_TAILS - 1) / (_TAILS - 2 + (self.values[:, :_PERSISTENT] / spread) ** 2) / spread**2
        return np.hstack([lasting, np.full((len(spread), self.bumps.shape[1]), CAGE_M**-2)])

    def _normal(self, weighed: Array) -> Array:
        flat = (len(weighed), -1, weighed.shape[-1])
        normal = self.design.reshape(flat).swapaxes(1, 2) @ weighed.reshape(flat)
        return normal + self.precision[:, None] * np.eye(flat[2])

    def _sensor_patterns(self, patterns: Patterns, slope: Array) -> Array:
        """One sensor's offset, move outwards, wall, ground, cement, move down, core and placing temperature."""
        fields, outward = patterns.fields, patterns.outward * ~self.cage.central[:, None, None]
        beside = fields.radius_m, fields.soil_k, fields.cement
        return np.stack(np.broadcast_arrays(1.0, outward, *beside, slope, fields.core, fields.placing_k), -1)

    def _sensor_spreads(self, bulge_m: Array) -> Array:
        """A cavity is seldom round. The wires at a panel's ends, and a central one, are further from the model."""
        odd = (1 + 5 * self.near_end + 3 * self.cage.central)[:, None]
        wall = _WALL_M * odd + 0.6 * bulge_m
        spreads = OFFSET_K, ASTRAY_M, wall, _SOIL * odd, _CEMENT * odd, HEIGHT_M, _CEMENT, _PLACING_K
        return np.stack(np.broadcast_arrays(*spreads), -1)

    def _inverse(self, spreads: Array, scale: Array) -> Array:
        """Of each sensor's covariance through time, by Woodbury's identity. An age that was not read weighs nothing."""
        white = self.read / (self.noise_k**2 * scale[..., None])
        factors = self.basis * spreads[:, :, None]
        weighed = white[..., None] * factors
        inner = np.linalg.inv(factors.swapaxes(2, 3) @ weighed + np.eye(factors.shape[3]))
        return white[..., None] * np.eye(white.shape[2]) - weighed @ inner @ weighed.swapaxes(2, 3)


def _beyond_boulder(pull: Array, information: Array) -> tuple[Array, Array]:
    """Each wire's pull and information on some patterns, once a boulder has been fitted with the last two of them."""
    ground = slice(-len(_BOULDER), None)
    covariance = np.linalg.inv(information[:, ground, ground] + np.diag(_BOULDER**-2))
    gain = information[:, :, ground] @ covariance
    explained = np.einsum("wa,wab,wb->w", pull[:, ground], covariance, pull[:, ground])
    left = (information - gain @ information[:, ground]) * (1 + _BOULDER_ERROR**2 * explained)[:, None, None]
    return pull - np.einsum("wsa,wa->ws", gain, pull[:, ground]), left
