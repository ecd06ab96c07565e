"""A world to test on and never to train on. Every pile in it has traits that the training prior lacks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile
from castwell.learning.prior import Between
from castwell.thermal.physics.flaws import Flaw, Pocket, Rim, Wedge
from castwell.thermal.physics.pile import SoilBed
from castwell.thermal.physics.stack import Array
from castwell.thermal.training.prior import Logging, Stretch, ThermalPrior, Wiring

SECOND_PEAK = {"slow_share": Between(0.15, 0.45), "slow_ratio": Between(1.6, 2.4)}
MIX = {"beta": Between(1.0, 2.1), "activation_kj_mol": Between(24, 58)}
ERRORS = {"drift_k": Between(0.04, 0.15), "gain": Between(0, 0.012)}


class UnfamiliarThermalPrior(ThermalPrior):
    """Wedge-shaped and slit-like defects, thinly bedded ground, a threaded and lobed bore, mixes with an early
    second peak, a cage that corkscrews, and sensors that drift more."""

    def mix(self) -> Mix:
        second_peak = self.draw(SECOND_PEAK)
        return replace(super().mix(), **self.draw(MIX), **second_peak)

    def layers(self, stretch: Stretch) -> list[SoilBed]:
        """Beds 0.3 to 2 m thick, each somewhat like the one above it."""
        tops = np.cumsum(self.rng.uniform(0.3, 2, int(stretch[1] / 0.3)))
        layers = [SoilBed(0.0, self.between(0.9, 2.8), self.between(1.8, 3.4))]
        for top in tops[tops < stretch[1] + 1]:
            k = np.clip(layers[-1].conductivity_w_mk * np.exp(0.25 * self.rng.normal()), 0.5, 3.5)
            layers.append(SoilBed(top, k, np.clip(layers[-1].capacity_mj_m3k + 0.3 * self.rng.normal(), 1.5, 3.6)))
        return layers

    def bore(self, pile: Pile, stretch: Stretch, layers: Sequence[SoilBed] = ()) -> Callable[[Array, Array], Array]:
        plain, pitch = super().bore(pile, stretch, layers), self.between(0.4, 1.2)
        thread, lobes = self.between(0.002, 0.008), self.between(0, 0.006)

        def radius(azimuth: Array, depth: Array) -> Array:
            extra = thread * (1 + np.cos(azimuth - 2 * np.pi * depth / pitch)) + lobes * (1 + np.cos(3 * azimuth))
            return plain(azimuth, depth) + extra * ~pile.profile(depth).casing

        return radius

    def flaw(self, pile: Pile, stretch: Stretch) -> Flaw:
        flaw = super().flaw(pile, stretch)
        radius = float(pile.profile((flaw.top_m + flaw.bottom_m) / 2).radius_m)
        if flaw.kind == "neck" and isinstance(flaw.shape, Rim):
            return replace(flaw, shape=Wedge(radius - flaw.shape.bite_m, self.between(np.pi, 2 * np.pi)))
        if flaw.kind == "weak_concrete":
            return replace(flaw, shape=Wedge(0.0, self.between(np.pi, 2 * np.pi)), cement_lost=self.between(0.35, 0.85))
        if flaw.kind == "inclusion" and self.chance(0.6):
            return replace(flaw, shape=Wedge(radius * self.between(0, 0.7), self.between(0.7, 2.5)))
        if flaw.kind == "inclusion":
            slit = self.between(3.2, 5) if self.chance(0.5) else self.between(0.25, 0.55)
            return replace(flaw, shape=Pocket(radius * self.between(0.25, 0.6), radius * self.between(0, 0.9), slit))
        return flaw

    def wiring(self, pile: Pile, stretch: Stretch, spacing_m: float) -> Wiring:
        plain, size, pitch = super().wiring(pile, stretch, spacing_m), self.between(0, 0.012), self.between(3, 8)

        def corkscrew(depth: Array) -> Array:
            return size * np.exp(2j * np.pi * depth / pitch)

        return replace(
            plain,
            offset_m=lambda depth: plain.offset_m(depth) + corkscrew(depth),
            paths=lambda depth: plain.paths(depth) + corkscrew(depth),
        )

    def logging(self, fibre: bool) -> Logging:
        plain = super().logging(fibre)
        instrument = replace(plain.instrument, **self.draw(ERRORS))
        return replace(plain, instrument=instrument, interval_h=float(self.rng.choice([1 / 3, 0.75, 1.5])))
