"""The other foundations in the training: plain shafts, augered piles and micropiles, and wall panels."""

from dataclasses import replace

import numpy as np

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile, Segment
from castwell.learning.prior import Between, Either, Spread
from castwell.thermal.cage import Cage
from castwell.thermal.physics.flaws import Box, Flaw, Neighbour, Pocket, Rim
from castwell.thermal.physics.pile import BuiltPile
from castwell.thermal.physics.stack import Array
from castwell.thermal.training.prior import RANGES, Stretch, ThermalPrior


class PlainPrior(ThermalPrior):
    """Shafts of one size and one batch, in an even bore, with wires at their stated depths.

    Complications that are drawn one by one almost never all stay away, and the network would not learn how much a
    quiet record can tell.
    """

    tidy, stepped = 1.0, 0.0

    def design(self) -> Pile:
        return super().design().model_copy(update={"segments": ()})

    def slips(self, wires: int, depth_m: Array) -> Array:
        return np.zeros((wires, len(depth_m)))


class AugeredPrior(ThermalPrior):
    """Slender piles of rich grout. Most have one wire on a centre bar, and the rest two or three on a small cage."""

    kind_shares = (0.25, 0.48, 0.06, 0.21)
    tidy = 0.2

    def design(self) -> Pile:
        diameter = Either(0.72, Between(0.28, 0.8), Spread(*RANGES["axis_diameter_m"]))(self.rng)
        length, segments = self.mostly((7, 19), (RANGES["length_m"][0], 35)), []
        if self.chance(0.1):
            upper = {"diameter_m": diameter * self.between(1, 1.15), "casing": True}
            segments.append(Segment.trusted(top_m=0.0, bottom_m=self.between(1, length / 2), **upper))
        return Pile.trusted(diameter_m=diameter, design_length_m=length, segments=tuple(segments))

    def mix(self) -> Mix:
        return replace(super().mix(), cement_kg_m3=self.mostly((380, 590), (300, 900), 0.85))

    def flaw(self, pile: Pile, stretch: Stretch) -> Flaw:
        flaw, radius = super().flaw(pile, stretch), pile.diameter_m / 2
        if flaw.kind == "neck":
            bite = radius * self.mostly((0.07, 0.36), (0.05, 0.5))
            return replace(flaw, shape=Rim(1.02 * radius, bite + 0.02 * radius, self.between(0, 1)))
        if isinstance(flaw.shape, Pocket) and flaw.kind == "inclusion":
            return replace(flaw, shape=replace(flaw.shape, radius_m=radius * self.between(0.38, 0.85)))
        return flaw

    def cage(self, pile: Pile) -> Cage:
        radius = pile.diameter_m / 2
        if pile.diameter_m < RANGES["cage_diameter_m"][0] or self.chance(0.8):
            return Cage.on_axis(radius)
        count, cover = 2 + self.chance(0.25), min(self.between(0.05, 0.125), 0.55 * radius)
        azimuth = np.append(2 * np.pi * np.arange(count) / count, [np.nan] if self.chance(0.15) else [])
        return Cage(azimuth, radius - cover, cover)


class PanelPrior(ThermalPrior):
    """Barrettes and diaphragm wall panels with wires on both faces, half of them beside an older panel."""

    kind_shares = (0.58, 0.23, 0.08, 0.11)
    tidy = 0.2

    def design(self) -> Pile:
        width, thickness = self.mostly((2.6, 6.6), RANGES["width_m"]), self.mostly((0.6, 1.5), RANGES["thickness_m"])
        sides = {"width_m": width, "thickness_m": thickness, "diameter_m": np.sqrt(4 * width * thickness / np.pi)}
        return Pile.trusted(**sides, design_length_m=self.mostly((11, 25), (6, 60)))

    def flaw(self, pile: Pile, stretch: Stretch) -> Flaw:
        flaw, (half_width, half) = super().flaw(pile, stretch), _halves(pile)
        along, side = half_width * self.between(-1, 1), self.rng.choice([-1, 1])
        if flaw.kind == "neck":  # the concrete never passed through the cage, or a face fell in
            reach = self.mostly((0.5, 1.2), (0.4, half_width), 0.8)
            inner = half - self.mostly((0.07, 0.115), (0.05, 0.25))
            shape = Box(side * (along - reach) + 1j * inner, side * (along + reach) + 2j)
            height = min(self.between(0.8, 3.2), stretch[1] - flaw.top_m - 0.3)
            turned = replace(flaw, shape=shape, azimuth_rad=np.pi * (side < 0), taper=flaw.taper * self.chance(0.4))
            return replace(turned, bottom_m=flaw.top_m + max(height, 0.25))
        if flaw.kind == "inclusion":
            if self.chance(0.3):  # at a joint
                along = side * half_width
            centre = complex(along, half * self.between(-1, 1))
            pocket = Pocket(self.mostly((0.28, 0.62), (0.2, 0.9), 0.85), abs(centre))
            return replace(flaw, shape=pocket, azimuth_rad=float(np.angle(centre)))
        part = Box(along - half_width - 2j, along + half_width + 2j)
        return replace(flaw, shape=part if self.chance(0.15) else Box(-9 - 2j, 9 + 2j), azimuth_rad=0.0)

    def built(self, pile: Pile, stretch: Stretch, flaws: int) -> BuiltPile:
        half_width, half = _halves(pile)
        beside = Box(half_width - 1j * half, 9 + 1j * half)
        older = [Neighbour(beside, self.mostly((0, 12), (0, 25)), turn) for turn in (0, np.pi) if self.chance(0.3)]
        return replace(super().built(pile, stretch, flaws), half_width_m=half_width, neighbours=older)

    def cage(self, pile: Pile) -> Cage:
        half_width, half = _halves(pile)
        count = int(min(np.ceil(2 * half_width / self.mostly((0.8, 1.3), (0.6, 1.7))) + 1, RANGES["wires"][1] // 2))
        reach = half_width - self.mostly((0.17, 0.25), (0.1, 0.5))
        near, far = np.linspace(-reach, reach, count), np.linspace(reach, -reach, count)
        if self.chance(0.12):  # staggered
            far = (far[1:] + far[:-1]) / 2
        across = half - self.mostly((0.07, 0.11), (0.05, 0.16))
        places = np.append(near + 1j * across, far - 1j * across)
        if len(places) <= RANGES["wires"][1] - 2 and self.chance(0.08):
            places = np.append(places, np.array([-1, 1]) * (half_width - 0.1))
        return Cage.of_panel(places, half_width, half)


def _halves(pile: Pile) -> tuple[float, float]:
    assert pile.width_m is not None and pile.thickness_m is not None
    return pile.width_m / 2, pile.thickness_m / 2


WORLD_SHARES = {ThermalPrior: 0.5, PlainPrior: 0.16, AugeredPrior: 0.22, PanelPrior: 0.12}
