"""One gauged pile and its neighbours' bases, on simulated sites: python benchmarks/load_sites.py [SITES [FIRST]]

A site has one borehole and one family of t-z and q-z curves, which the fit does not know. Its piles differ in length by
up to 5 %. Their ground is partly the site's and partly their own, in the share that the fit assumes and in a smaller
one. The gauged pile has six levels, each with an error of 5 % beside that of its stated stiffness. Errors are those of
the base at the last step. FIRST is the first site's seed. Seeds below 5000 served to develop the method.
"""

import sys
from dataclasses import replace

import numpy as np

from castwell.load.model.case import GaugeForces
from castwell.load.model.fit import fit
from castwell.load.model.neighbours import GaugedPile, SiteEvidence
from castwell.load.model.springs import DIMENSIONS, NAMES, springs_of
from castwell.load.physics.transfer import Places, end_movements
from castwell.load.training.unfamiliar import UnfamiliarLoadPrior

NEIGHBOURS = 2
MOST_SHARED = {"soft_toe": 0.2, "stiffness": 0.5}  # workmanship is each pile's own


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
    first, family, common = world.setting(), world.family(), rng.standard_normal(DIMENSIONS)
    share = np.full(DIMENSIONS, shared)
    share[: len(NAMES)] = [min(MOST_SHARED.get(name, 1), shared) for name in NAMES]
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


def main(count=1000, first=5000):
    for shared, sites in ((0.8, count), (0.5, count // 5)):
        rows = np.array([list(site(seed, shared)) for seed in range(first, first + sites)])
        truth, *found = rows.transpose(2, 0, 1)
        print(f"{sites} sites that share {shared:.0%} of the variance")
        for name, (low, mean, high) in (("alone", found[:3]), ("with a gauged pile", found[3:])):
            error, held = np.abs(mean - truth), np.mean((low <= truth) & (truth <= high))
            print(
                f"  {name:20} mean error {error.mean():.0f} kPa, rms {np.sqrt(np.mean(error**2)):.0f} kPa, "
                f"median {np.median(error / truth):.1%}; the interval held {held:.0%}"
            )
        alone, helped = (np.abs(mean - truth).sum(1) for mean in (found[1], found[4]))
        drawn = np.random.default_rng(0).integers(sites, size=(2000, sites))
        least, most = np.quantile(1 - helped[drawn].sum(1) / alone[drawn].sum(1), (0.05, 0.95))
        print(f"  the mean error falls by {1 - helped.sum() / alone.sum():.1%} ({least:.0%} to {most:.0%})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
