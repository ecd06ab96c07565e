"""The world that the network is trained on. Most piles are ordinary; each complication comes to a minority.

A data set records `RANGES`, and passes them on to the models that are trained on it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile, Segment
from castwell.learning.prior import Between, Either, Law, Mostly, Prior, Sometimes, Spread
from castwell.thermal.cage import Cage
from castwell.thermal.physics.flaws import KINDS, Flaw, Pocket, Rim, Wedge
from castwell.thermal.physics.instrument import Instrument
from castwell.thermal.physics.pile import BuiltPile, ByDepth, ConcreteBatch, Lining, SoilBed, Weather
from castwell.thermal.physics.stack import Array

RANGES = {
    "diameter_m": (0.15, 4.0),
    "cage_diameter_m": (0.3, 4.0),  # of a pile with wires on a cage
    "axis_diameter_m": (0.15, 1.2),  # of one with a central wire only
    "width_m": (1.8, 8.0),
    "thickness_m": (0.5, 1.8),
    "length_m": (5.0, 100.0),
    "wires": (1, 20),
    "spacing_m": (0.1, 0.6),
    "cover_m": (0.05, 0.2),
    "interval_h": (0.0, 2.0),
}
DESIGN: dict[str, Law] = {
    "diameter_m": Either(
        0.76, Between(0.6, 2.75), Either(0.6, Spread(0.4, 3.0), Between(2.7, RANGES["diameter_m"][1]))
    ),
    "length_m": Either(0.45, Mostly((8, 16), (RANGES["length_m"][0], 9), 0.85), Spread(14, RANGES["length_m"][1])),
}
MIX: dict[str, Law] = {
    "cement_kg_m3": Mostly((300, 460), (250, 550)),
    "q_max_kj_kg": Mostly((275, 435), (230, 480)),
    "tau_h": Mostly((8.5, 27), (7, 45)),
    "beta": Mostly((0.68, 1.35), (0.5, 1.8)),
    "activation_kj_mol": Mostly((31, 46), (28, 55)),
    "delay_h": Either(0.4, Between(1, 6), Sometimes(Spread(2, 20), 0.2)),
    "conductivity_w_mk": Mostly((1.5, 3.3), (1.2, 3.7)),
    "capacity_mj_m3k": Between(2.0, 2.7),
}
SECOND_PEAK = {"slow_share": Between(0.2, 0.6), "slow_ratio": Between(2.5, 7)}
SOIL = {
    "conductivity_w_mk": Mostly((0.8, 2.8), (0.4, 3.6), 0.8),
    "capacity_mj_m3k": Mostly((1.8, 3.4), (1.3, 3.6), 0.8),
}
FILLING = {"conductivity_w_mk": Between(0.55, 2.4), "capacity_mj_m3k": Between(2.0, 4.1)}  # of a defect
FLAW_COUNT_SHARES = (0.2, 0.28, 0.26, 0.16, 0.1)  # of training stretches with none, one, two and so on
WIRE_ERRORS = {
    "noise_k": Mostly((0.03, 0.07), (0.02, 0.2), 0.85),
    "sensor_offset_k": Mostly((0.08, 0.2), (0.02, 0.4)),
    "wire_offset_k": Mostly((0.05, 0.2), (0, 0.6)),
    "gain": Mostly((0, 0.002), (0, 0.01)),
    "drift_k": Mostly((0.01, 0.04), (0.02, 0.12)),
}
FIBRE_ERRORS = WIRE_ERRORS | {"noise_k": Spread(0.04, 0.35), "sensor_offset_k": Between(0, 0.08)}
RECORD = {
    "start_h": Either(0.88, Between(0, 4.2), Spread(3, 24)),
    "end_h": Either(0.68, Between(36, 110), Mostly((17, 28), (10, 36), 0.65)),
}

Stretch = tuple[float, float]


@dataclass(frozen=True)
class Wiring:
    """A cage as planned and as it ended up. ``blur_m`` is zero unless its wires are optical fibres.

    The sensors are said to be at ``depth_m``, and hang ``slipped_m`` lower, as (wire, depth).
    """

    cage: Cage
    depth_m: Array
    offset_m: ByDepth
    paths: ByDepth
    blur_m: float
    slipped_m: Array

    @property
    def true_depth_m(self) -> Array:
        return np.maximum(self.depth_m + self.slipped_m, 0.04)


@dataclass(frozen=True)
class Logging:
    """When readings were taken, and with what."""

    instrument: Instrument
    interval_h: float
    start_h: float
    end_h: float


class ThermalPrior(Prior):
    """Draws a bored shaft as designed and as built, its cage and its logging."""

    kind_shares = (0.46, 0.26, 0.09, 0.19)  # of `KINDS`
    tidy = 0.42  # the share of piles that are of one batch, and the share whose ground has no water table
    stepped = 0.55  # the share whose overbreak changes from layer to layer

    def wander(self, scale_m: float, stretch: Stretch, count: int = 1) -> ByDepth:
        """Smooth random curves of unit variance, as (count, depth)."""
        step = scale_m / 4
        nodes = np.arange(stretch[0] - 5 * scale_m, stretch[1] + 5 * scale_m, step)
        curves = gaussian_filter1d(self.rng.normal(size=(count, len(nodes))), 4) * np.sqrt(8 * np.sqrt(np.pi))
        return lambda depth: np.array([np.interp(depth, nodes, curve) for curve in curves])

    def design(self) -> Pile:
        """The pile that the engineer describes."""
        diameter, length = self.draw(DESIGN).values()
        segments, top = [], 0.0
        if self.chance(0.4):
            wider = diameter + self.mostly((0.1, 0.2), (0.02, 0.3), 0.5) * self.chance(0.85)
            for surround, share in (("air", 0.13), ("water", 0.3), ("soil", 0.9)):
                if self.chance(share) and top < 0.4 * length:
                    bottom = top + self.between(0.5, min(0.4 * length, 9))
                    cased = surround != "soil" or self.chance(0.8)
                    upper = {"diameter_m": wider, "casing": cased, "surround": surround}
                    segments.append(Segment.trusted(top_m=top, bottom_m=bottom, **upper))
                    top = bottom
        if diameter > 0.7 and top < 0.65 * length and self.chance(0.22):
            socket = {"top_m": length - self.between(1, min(0.34 * length, 8)), "bottom_m": length}
            segments.append(Segment.trusted(diameter_m=diameter - self.between(0.05, 0.2), **socket))
        return Pile.trusted(diameter_m=diameter, design_length_m=length, segments=tuple(segments))

    def spacing_m(self) -> float:
        if self.chance(0.7):
            return 0.3 if self.chance(0.8) else 0.3048
        return float(self.rng.choice([0.1, 0.127, 0.15, 0.2, 0.25, 0.4, 0.5, 0.6, self.between(*RANGES["spacing_m"])]))

    def mix(self) -> Mix:
        mix = Mix(**self.draw(MIX))
        return replace(mix, **self.draw(SECOND_PEAK)) if self.chance(0.15) else mix

    def batches(self, pile: Pile, stretch: Stretch, placing_c: float) -> list[ConcreteBatch]:
        mix = self.mix()
        if self.chance(self.tidy):
            return [ConcreteBatch(mix, placing_c)]
        height = max(self.between(6, 9) / pile.area_m2, 0.7)
        tops = np.arange(stretch[0] - self.between(0, height), stretch[1], height)
        scatter, blend, batches = self.between(0.2, 1), self.between(0.3, 1.5), []
        paced = self.chance(0.5)
        for top in tops:
            if self.chance(0.04):  # another plant, or another dose of retarder
                delay = max(mix.delay_h + self.between(-3, 3), 0)
                mix = replace(mix, q_max_kj_kg=mix.q_max_kj_kg * self.between(0.93, 1.07), delay_h=delay)
            heat, pace, warmth, wait = scatter * self.rng.normal(size=4)
            pace = pace if paced else 0.0
            if self.chance(0.03):  # a truck that stood, or came from a cold or a hot batch
                warmth, wait = 2.5 * self.rng.normal(size=2)
            truck = replace(mix, q_max_kj_kg=mix.q_max_kj_kg * (1 + 0.03 * heat), tau_h=mix.tau_h * np.exp(0.08 * pace))
            truck = replace(truck, delay_h=max(mix.delay_h + 0.8 * wait, 0))
            batches.append(ConcreteBatch(truck, placing_c + 1.8 * warmth, top, blend))
        return batches

    def layers(self, stretch: Stretch) -> list[SoilBed]:
        count = self.rng.integers(4) if self.chance(0.85) else self.rng.integers(3, 9)
        tops = np.sort(self.rng.uniform(stretch[0] + 0.5, stretch[1] + 1, count))
        wet = self.chance(0.1)
        layers = []
        for top in (0.0, *tops):
            soil, flow = self.draw(SOIL), self.spread(0.02, 0.5) * (wet and self.chance(0.4))
            layers.append(SoilBed(top, **soil, seepage_m_day=flow, upstream_rad=self.between(0, 2 * np.pi)))
            if self.chance(0.04):  # peat
                layers[-1] = SoilBed(top, self.between(0.35, 0.6), self.between(3.4, 4.0))
        if not self.chance(self.tidy) and (table := self.between(-2, 9)) > 0.2:
            below = [layer for layer in layers if layer.top_m > table]
            dry = SoilBed(0.0, self.between(0.35, 1.15), self.between(1.2, 2.1))
            layers = [dry, replace(layers[-1 - len(below)], top_m=table), *below]
        return layers

    def bore(self, pile: Pile, stretch: Stretch, layers: Sequence[SoilBed] = ()) -> Callable[[Array, Array], Array]:
        """Never much smaller than the design: overbreak, ripples, bulges and a temporary casing are no defects."""
        rough = self.chance(0.12)
        ripple = self.between(0.006, 0.02) if rough else self.between(0, 0.009)
        overbreak = ripple + self.between(0, 0.04) if rough else self.between(0, 0.028)
        ripples = self.wander(self.spread(0.4, 2) if self.chance(0.5) else 1.0, stretch)
        ovality, ovals = self.between(0, 0.008) * self.chance(0.5), self.wander(self.spread(1.2, 20), stretch, 2)
        cased_to, wider = self.between(1, min(8, pile.length_m / 2)), self.between(0.02, 0.08) * self.chance(0.07)
        bulges = [
            (
                self.between(*stretch),
                self.mostly((0.3, 1.1), (0.2, 2)),
                self.mostly((0.03, 0.15), (0.1, 0.32), 0.55),
                side,
            )
            for side in self.rng.random(self.rng.choice(3, p=[0.68, 0.27, 0.05]))
        ]
        towards, scale = self.between(0, 2 * np.pi), min(_edge_m(pile, 0.0) / 0.5, 1)
        # Some layers stand less well than others, and the hole is wider there.
        tops, blend = np.array([layer.top_m for layer in layers]), self.between(0.15, 0.6)
        steps = np.diff(self.rng.random(len(tops)) * self.between(0, 0.065) * self.chance(self.stepped), prepend=0)
        overbreak *= 0.3 if steps.any() else 1

        def radius(azimuth: Array, depth: Array) -> Array:
            design = pile.profile(depth)
            extra = overbreak + ripple * ripples(depth) + wider * (depth < cased_to) + 0 * azimuth
            extra += ovality * (np.hstack([np.cos(2 * azimuth), np.sin(2 * azimuth)]) @ ovals(depth))
            extra += (0.5 + 0.5 * np.tanh((depth[:, None] - np.where(tops > 0, tops, -9)) / blend)) @ steps
            for middle, reach, size, side in bulges:
                lopsided = (1 - min(1.3 * side, 1) * (1 - np.cos(azimuth - towards - 20 * side)) / 2) ** 2
                extra += (
                    size * (lopsided if size > 0.15 or side < 0.5 else 1) * np.exp(-(((depth - middle) / reach) ** 2))
                )
            return _edge_m(pile, depth) + scale * np.maximum(extra, -0.02) * ~design.casing

        return radius

    def flaw(self, pile: Pile, stretch: Stretch) -> Flaw:
        kind = KINDS[self.rng.choice(len(KINDS), p=self.kind_shares)]
        if kind == "soft_toe" and stretch[1] < pile.length_m:
            kind = "inclusion"
        room = stretch[1] - stretch[0]
        height = self.between(0.25, 1.55) if self.chance(0.86) else self.spread(1.5, min(7, 0.45 * room))
        cover_lost, seam = kind == "neck" and self.chance(0.25), kind == "weak_concrete" and self.chance(0.35)
        if cover_lost or (kind == "neck" and self.chance(0.15)):
            height = self.between(0.9, min(3.2 if cover_lost else 4.8, 0.45 * room))
        elif seam:
            height = self.between(0.15, 0.55)
        top = self.between(stretch[0], stretch[1] - height - 0.4 * (stretch[1] == pile.length_m))
        if stretch[0] == 0 and self.chance(0.2 if kind == "weak_concrete" and not seam else 0.03):
            top = 0.0
        if kind == "soft_toe":
            height = self.mostly((0.2, 1.1), (0.12, 2.0), 0.85)
            top = pile.length_m - height
        radius = float(pile.profile(top + height / 2).radius_m)
        stretched = self.spread(0.6, 3) if self.chance(0.2) else 1.0
        pocket = Pocket(
            radius * self.mostly((0.18, 0.72), (0.15, 0.9), 0.85), radius * self.rng.random() ** 0.5, stretched
        )
        bite = min(self.mostly((0.045, 0.155), (0.04, 0.3), 0.85), 0.5 * radius)
        rim = Rim(radius, bite, min(self.mostly((0, 1), (1, 2.5), 0.88), 0.95 * (radius / bite - 1)))
        tapered = height > 0.45 and kind != "weak_concrete" and self.chance(0.5)
        flaw = Flaw(
            kind,
            top,
            top + height,
            azimuth_rad=self.between(0, 2 * np.pi),
            taper=self.between(0.6, 1) if tapered else self.between(0.4, 1) * (height > 0.5 and self.chance(0.1)),
            bluntness=self.spread(2, 8 if kind == "neck" else 4),
            worst=1.0 if kind == "soft_toe" else 0.0 if top == 0 else self.between(0.3, 0.7),
            **self.draw(FILLING),
        )
        if kind == "weak_concrete":
            patch = replace(pocket, radius_m=radius * self.between(0.6, 1))
            lost = self.between(0.45, 0.95) if seam else self.between(0.22, 0.92 if top == 0 else 0.75)
            return replace(flaw, shape=patch if self.chance(0.08) else Wedge(), cement_lost=lost)
        if cover_lost:  # the concrete never passed through the cage
            outside = Wedge(radius - min(self.mostly((0.07, 0.16), (0.05, 0.3)), radius / 2), self.between(1.3, 3.6))
            return replace(flaw, shape=outside, taper=flaw.taper * self.chance(0.3))
        if kind == "neck":
            return replace(flaw, shape=rim)
        if kind == "soft_toe" and self.chance(0.12):  # sediment that the tremie pushed to the wall
            return replace(flaw, shape=Rim(radius, radius * self.between(0.25, 0.5), self.between(0, 0.9)))
        if kind == "soft_toe" or self.chance(0.02):
            return replace(flaw, taper=0.0)
        return replace(flaw, shape=pocket)

    def flaws(self, pile: Pile, stretch: Stretch, count: int) -> list[Flaw]:
        flaws: list[Flaw] = []
        for _ in range(count):
            new, apart = self.flaw(pile, stretch), self.between(0.9, 1.5)
            if all(new.top_m > old.bottom_m + apart or new.bottom_m < old.top_m - apart for old in flaws):
                flaws.append(new)
        return flaws

    def built(self, pile: Pile, stretch: Stretch, flaws: int) -> BuiltPile:
        """The pile as it came out, with up to this many flaws in the stretch."""
        ground = self.mostly((7, 25), (3, 30))
        placing = float(np.clip(ground + self.mostly((-2, 13), (-6, 20)), 8, 35))
        season, damping = self.between(-8, 8) * self.chance(0.6), self.between(1.5, 3.5)
        gradient = self.between(0, 0.03) * self.chance(0.4)
        pour_h = min(self.between(0.3, 3.2) * max(1, pile.area_m2 * pile.length_m / 55), 8)
        waiting = self.between(0.2, 1.5)
        # The first concrete either stays at the toe, cooling in place, or is still warm when the pour ends.
        in_place, layers = self.chance(0.65), self.layers(stretch)
        steel, air = self.between(0.006, 0.025) * self.chance(0.7), ground + self.mostly((-8, 8), (-15, 15))
        weather = Weather(
            air, self.between(1, 8), self.between(0, 24), self.mostly((7, 14), (3, 25)), ground + self.between(-6, 5)
        )
        return BuiltPile(
            length_m=pile.length_m,
            bore_m=self.bore(pile, stretch, layers),
            batches=self.batches(pile, stretch, placing),
            ground_c=lambda depth: ground + season * np.exp(-depth / damping) + gradient * depth,
            layers=layers,
            linings=[Lining(s.top_m, s.bottom_m, steel * s.casing, s.surround) for s in pile.segments],
            flaws=self.flaws(pile, stretch, flaws),
            weather=weather,
            placed_h=lambda depth: pour_h * depth / pile.length_m * in_place,
            aged_h=lambda depth: waiting + 0 * depth if in_place else pour_h * depth / pile.length_m,
        )

    def cage(self, pile: Pile) -> Cage:
        count = max(4, round(pile.diameter_m / 0.3) if self.chance(0.2) else 2 * round(pile.diameter_m / 0.6))
        if self.chance(0.22):
            count = round(self.spread(max(2, 1.6 * pile.diameter_m) - 0.49, min(6 + 4 * pile.diameter_m, 16.49)))
        turns = np.arange(count) + self.rng.uniform(-0.33, 0.33, count) * self.chance(0.18)
        azimuth = np.append(2 * np.pi * turns / count, [np.nan] if self.chance(0.12) else [])
        cover = min(self.mostly((0.07, 0.155), RANGES["cover_m"], 0.85), 0.22 * pile.diameter_m)
        narrowest = min([pile.diameter_m, *(segment.diameter_m or pile.diameter_m for segment in pile.segments)])
        return Cage(azimuth, (narrowest if self.chance(0.7) else pile.diameter_m) / 2 - cover, cover)

    def wiring(self, pile: Pile, stretch: Stretch, spacing_m: float) -> Wiring:
        cage = self.cage(pile)
        first = self.between(0.05, max(spacing_m, 0.3)) + self.between(0, 1.2) * (stretch[0] == 0 and self.chance(0.12))
        short = 0.03 + self.between(0, 1.2) * (stretch[1] == pile.length_m and self.chance(0.12))
        depth = np.arange(stretch[0] + first, stretch[1] - short, spacing_m)
        swing, swings = self.mostly((0, 0.026), (0.01, 0.05), 0.8), self.wander(self.between(1.2, 4), stretch, 2)
        lean = self.between(0, 0.05) * self.chance(0.4) * np.exp(2j * np.pi * self.rng.random())
        farthest = 0.3 * cage.cover_m if cage.layout == "axis" else max(cage.cover_m - 0.02, 0.03)
        hinge = self.between(stretch[0], stretch[1] + 20)
        count = len(cage.azimuth_rad)
        slack, slips = self.mostly((0.01, 0.025), (0, 0.05)), self.wander(1.0, stretch, count)
        loose, wobbles = self.mostly((0.002, 0.005), (0.002, 0.009)), self.wander(self.spread(0.2, 0.6), stretch, count)
        tied = self.rng.normal(0, 0.008, (count, 1)) * self.chance(0.25)
        oval = self.between(0, 0.015) * self.chance(0.15) * np.cos(2 * np.angle(cage.direction) + self.between(0, 7))
        twist = self.mostly((-0.015, 0.015), (-0.05, 0.05)) * self.chance(0.12)
        # A wire that is led round a coupler or a spacer, or that has come loose, leaves the cage's circle.
        pulled = self.mostly((-0.09, -0.015), (0.01, min(0.035, cage.cover_m / 2)), 0.6) * self.chance(0.15)
        pulled_wires = (
            np.arange(count)[:, None] == self.rng.integers(count) if self.chance(0.7) else np.sign(pulled) < 0
        )
        pulled_at, pulled_over = self.between(*stretch), self.spread(0.2, 2)

        def offset(depth: Array) -> Array:
            free = lean * np.clip((depth - hinge) / 15, -1.5, 1) + swing * np.dot([1, 1j], swings(depth))
            return free * np.minimum(1, farthest / np.maximum(np.abs(free), 1e-9))

        def paths(depth: Array) -> Array:
            outward = tied + oval[:, None] + loose * wobbles(depth).clip(-2.5, 2.5)
            outward += pulled * pulled_wires * np.exp(-(((depth - pulled_at) / pulled_over) ** 2))
            planned, sideways = cage.paths_m(pile, depth) + cage.direction[:, None] * outward, slack * slips(depth)
            if cage.layout == "panel":
                return offset(depth) + planned + 1j * cage.direction[:, None] * sideways
            turn = sideways / np.maximum(np.abs(planned), 0.05) + twist * (depth - sum(stretch) / 2).clip(-10, 10)
            return offset(depth) + planned * np.exp(1j * turn) + sideways * ~cage.ring[:, None]

        fibre = self.chance(0.75 if spacing_m < 0.26 else 0.06)
        return Wiring(cage, depth, offset, paths, self.between(0.08, 0.45) * fibre, self.slips(count, depth))

    def slips(self, wires: int, depth_m: Array) -> Array:
        """How far below their stated depths the sensors hang. Most are a little off, and a few wires far off."""
        slip = self.rng.normal(size=(wires, 1)) * self.mostly((0.015, 0.04), (0, 0.07)) * self.chance(0.7)
        far = self.rng.uniform(-0.4, 0.3, (wires, 1)) * (self.rng.random((wires, 1)) < 0.15 * self.chance(0.4))
        stretched = self.rng.normal(0, 0.006, (wires, 1)) * self.chance(0.12)
        return slip + far + stretched * (depth_m - depth_m[0])

    def logging(self, fibre: bool) -> Logging:
        instrument = Instrument(**self.draw(FIBRE_ERRORS if fibre else WIRE_ERRORS))
        start, end = self.draw(RECORD).values()
        interval = (
            0.25 if self.chance(0.7) else float(self.rng.choice([1 / 12, 1 / 6, 0.5, 1, RANGES["interval_h"][1]]))
        )
        return Logging(instrument, interval, start, max(end, start + 10))

    def lose(self, readings: Array, hours: Array) -> None:
        """Blank what dead sensors, broken wires and a logger's gaps take from readings (wire, depth, time)."""
        wires, depths, _ = readings.shape
        readings[self.rng.random((wires, depths)) < self.mostly((0, 0.015), (0, 0.1), 0.85)] = np.nan
        for _ in range(self.rng.choice(3, p=[0.82, 0.15, 0.03]) * (wires > 1)):
            since = hours > self.between(4, 60) if self.chance(0.25) else slice(None)
            readings[self.rng.integers(wires), self.rng.integers(depths) * self.chance(0.85) :, since] = np.nan
        if self.chance(0.12):
            middle, reach = self.between(4, 60), self.spread(1, 9)
            which = slice(None) if self.chance(0.6) else self.rng.integers(wires)
            readings[which, :, np.abs(hours - middle) < reach] = np.nan


def _edge_m(pile: Pile, depth_m: Array | float) -> Array:
    """The design's radius, or half a panel's thickness."""
    return pile.profile(depth_m).radius_m if pile.thickness_m is None else np.array(pile.thickness_m / 2)
