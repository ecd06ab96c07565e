"""How often a pile is called cooler than its peers, on simulated sites: falsely, and when it is short of cement.

Each site has one mix, size and ground. Its piles differ as real ones do: in each pour's heat, pace and placing
temperature, in the depths and conductivities of the layers, in the bore, the cage, the sensors and the record's length.

uv run python benchmarks/thermal_peers.py [SITES] [SEED]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from castwell.core.pile import pile_file_from
from castwell.report.method import Checked
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Thermal
from castwell.thermal.physics.pile import ConcreteBatch, solve_pile
from castwell.thermal.simulation import as_readings
from castwell.thermal.site.peer_comparison import shortfalls
from castwell.thermal.training.prior import ThermalPrior

SOUND, SHORTFALLS = 8, (0.1, 0.15, 0.2, 0.3)


class Site(ThermalPrior):
    def __init__(self, rng):
        super().__init__(rng)
        size = {"diameter": f"{self.between(0.6, 2):.2f} m", "length": f"{self.between(8, 14):.1f} m"}
        self.usual, self.ground_c = self.mix(), self.between(7, 25)
        concrete = {"cement": f"{self.usual.cement_kg_m3:.0f} kg/m3"}
        self.file = pile_file_from(size | {"concrete": concrete}, Path("site.toml"))
        self.whole = (0.0, self.file.pile.length_m)
        self.strata, self.planned = self.layers(self.whole), ThermalPrior.cage(self, self.file.pile)

    def cage(self, pile):
        return self.planned

    def checked(self, shortfall):
        pile, rng, mix = self.file.pile, self.rng, self.usual
        heat, pace, warmth, ground = rng.normal(size=4)
        mix = replace(mix, q_max_kj_kg=mix.q_max_kj_kg * (1 + 0.025 * heat), tau_h=mix.tau_h * np.exp(0.08 * pace))
        mix = replace(mix, cement_kg_m3=mix.cement_kg_m3 * (1 - shortfall))
        layers = [
            replace(
                layer,
                top_m=layer.top_m + 0.5 * deeper * bool(layer.top_m),
                conductivity_w_mk=layer.conductivity_w_mk * np.exp(0.1 * k),
            )
            for layer, (deeper, k) in zip(self.strata, rng.normal(size=(len(self.strata), 2)), strict=True)
        ]
        built = replace(
            self.built(pile, self.whole, 0),
            batches=[ConcreteBatch(mix, self.ground_c + 5 + 3 * warmth)],
            layers=sorted(layers, key=lambda layer: abs(layer.top_m)),
            ground_c=lambda depth: np.full_like(depth, self.ground_c + 0.5 * ground),
        )
        wiring, logging = self.wiring(pile, self.whole, 0.3), self.logging(fibre=False)
        hours = np.arange(min(logging.start_h, 4), self.between(48, 96), 0.5)
        true = solve_pile(built, wiring.paths, hours[-1], refinement=0.8).at(wiring.depth_m, hours)
        labels = ["centre" if central else str(number) for number, central in enumerate(self.planned.central, 1)]
        azimuths = dict(zip(labels, np.degrees(self.planned.azimuth_rad), strict=True))
        readings = as_readings(labels, wiring.depth_m, hours, logging.instrument.read(true, hours, rng))
        thermal = Thermal.trusted(cover_m=self.planned.cover_m, azimuths=azimuths)
        return Checked(self.file, analyse_readings(pile, thermal, readings).result, None)


def simulate_sites(count, seed):
    """For each site, its sound piles and then one that is short by each share."""
    rng = np.random.default_rng(seed)
    return [[site.checked(short) for short in (*[0] * SOUND, *SHORTFALLS)] for site in map(Site, rng.spawn(count))]


def score(sites):
    for size in (4, SOUND):
        groups = [site[first : first + size] for site in sites for first in range(0, SOUND, size)]
        false = sum(len(shortfalls(group)) for group in groups)
        print(f"in groups of {size}: {false} of {size * len(groups)} sound piles pointed out")
        for number, short in enumerate(SHORTFALLS, SOUND):
            found = [shortfalls([site[number], *site[: size - 1]]).get(0) for site in sites]
            said = [each.cement for each in found if each]
            alone = sum(site[number].result.verdict != "clear" for site in sites)
            print(f"  {short:.0%} short: {len(said)} of {len(sites)}, put at {np.median(said or 0):.0%};", end=" ")
            print(f"{alone} not clear by themselves")


if __name__ == "__main__":
    score(simulate_sites(*(map(int, sys.argv[1:]) if sys.argv[1:] else (60, 5))))
