"""What one gauged pile does for its neighbours' bases, on simulated sites: python benchmarks/load_sites.py [SITES]

A site has one borehole and one family of t-z and q-z curves, which the fit does not know. Its piles differ in length by
up to 5 %. Their ground is partly the site's and partly their own, in the share that the fit assumes and in a smaller
one. The gauged pile has six levels, each with an error of 5 % beside that of its stated stiffness. Errors are those of
the base at the last step.
"""

import sys
from dataclasses import replace

import numpy as np

from castwell.load.model.case import GaugeForces
from castwell.load.model.fit import fit
from castwell.load.model.neighbours import SHARED, GaugedPile, SiteEvidence, shared_by_number
from castwell.load.model.springs import DIMENSIONS, springs_of
from castwell.load.physics.transfer import Places, end_movements
from castwell.load.training.unfamiliar import UnfamiliarLoadPrior

NEIGHBOURS = 2


def gauged(piles, case, rng):
    setting, response = piles.setting, piles.down(end_movements(150, 120))
    depth = setting.pile.length_m - 0.7 - (setting.to_toe_m - 0.7) * np.arange(6) / 6
    places = Places(response.force_kn[-1], case.down.load_kn)
    shares = np.array([places(force / response.force_kn[-1])[0] for force in reversed(response.force_kn)])
    read = np.array([np.interp(depth, piles.slices.edges_m[piles.slices.loaded :], step) for step in shares.T]).T
    return GaugedPile.of(
        setting, fit(case, gauges=GaugeForces(depth, read / piles.stiffness * rng.lognormal(0, 0.05, (6, 1)))).normal
    )


def site(seed, shared):
    """For each neighbour: the truth, and then the low, mean and high estimates without the gauged pile and with it."""
    world = UnfamiliarLoadPrior(rng := np.random.default_rng([10, seed]))
    first, family, common, share = (
        world.setting(),
        world.family(),
        rng.standard_normal(DIMENSIONS),
        shared_by_number(shared),
    )
    for number in range(1 + NEIGHBOURS):
        scale = rng.uniform(0.95, 1.05) if number else 1
        pile = first.pile.model_copy(update={"design_length_m": scale * first.pile.length_m})
        setting = replace(first, pile=pile, cell_m=scale * first.cell_m)
        normal = np.sqrt(share) * common + np.sqrt(1 - share) * rng.standard_normal((1, DIMENSIONS))
        piles = springs_of(setting, setting.slices(32), normal, family)
        case, truth = world.loaded(piles).without_telltale()
        if number == 0:
            evidence = SiteEvidence((gauged(piles, case, rng),))
        else:
            found = (fit(case, belief=belief).base() for belief in (None, evidence.belief(setting)))
            yield [truth[-1], *(each[-1] for estimate in found for each in estimate)]


def main(count):
    for shared, sites in ((SHARED, count), (0.5, count // 2)):
        truth, *found = np.array([row for seed in range(sites) for row in site(seed, shared)]).T
        print(f"{sites} sites that share {shared:.0%} of the variance")
        for name, (low, mean, high) in (("alone", found[:3]), ("with a gauged pile", found[3:])):
            error, held = np.abs(mean - truth), np.mean((low <= truth) & (truth <= high))
            print(
                f"  {name:20} mean error {error.mean():.0f} kPa, rms {np.sqrt(np.mean(error**2)):.0f} kPa, "
                f"median {np.median(error / truth):.1%}; the interval held {held:.0%}"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
