"""Sound shafts with ordinary traits, some of which neither the training nor the fit has met.

uv run python benchmarks/thermal_blind.py [PILES]

Those in BLIND were written after the shipped model and the check's thresholds were frozen. Tuning anything against one
ends its use as a blind test: move it to KNOWN, and write another.
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np

from castwell.thermal.checking import analyse_readings
from castwell.thermal.physics.flaws import Flaw, Wedge
from castwell.thermal.physics.instrument import Instrument
from castwell.thermal.physics.pile import Lining, solve_pile
from castwell.thermal.training.evaluation import recorded
from castwell.thermal.training.prior import ThermalPrior

HOURS = np.arange(1, 60, 0.5)


def plain(built, wiring, rng):
    return built, wiring


def boulders(built, wiring, rng):
    """Two to four boulders of granite, 0.4 to 1 m across, touch the bore."""
    stones, count = [], rng.integers(2, 5)
    for top, size, towards in rng.uniform([1, 0.4, 0], [built.length_m - 2, 1, 2 * np.pi], (count, 3)):
        wall = np.max(built.bore_m(np.array([[towards]]), np.linspace(top, top + size, 5)))
        stones.append(Flaw("inclusion", top, top + size, Wedge(wall, size / wall), towards))

    def bore(azimuth, depth):  # the solver puts a flaw only inside the bore, so the bore takes in each boulder
        radius = built.bore_m(azimuth, depth) + 0 * azimuth
        for each in stones:
            beside = np.abs(np.angle(np.exp(1j * (azimuth - each.azimuth_rad)))) < 0.4 * each.shape.arc_rad
            level = (depth > each.top_m + 0.05) & (depth < each.bottom_m - 0.05)
            radius = np.where(beside & level, each.shape.inner_m + (each.bottom_m - each.top_m) / 2, radius)
        return radius

    granite = [replace(each, conductivity_w_mk=3.2, capacity_mj_m3k=2.1) for each in stones]
    return replace(built, bore_m=bore, flaws=granite), wiring


def looped_wires(built, wiring, rng):
    """Half of the wires have a loop of slack tied in, so all their sensors below it sit 0.1 to 0.3 m too high."""
    count = len(wiring.slipped_m)
    below = wiring.depth_m > rng.uniform(1, built.length_m - 1, (count, 1))
    raised = rng.uniform(0.1, 0.3, (count, 1)) * (rng.permutation(count) < count / 2)[:, None]
    return built, replace(wiring, slipped_m=wiring.slipped_m - raised * below)


def warm_or_cold_ground(built, wiring, rng):
    """A heating main has warmed 1 to 3 m of ground by 3 to 6 K, or lost slurry has cooled it by as much."""
    middle, half = rng.uniform(2, built.length_m - 2), rng.uniform(0.5, 1.5)
    change = rng.uniform(3, 6) * rng.choice([-1, 1])

    def ground_c(depth):
        return built.ground_c(depth) + change * np.exp(-(((depth - middle) / half) ** 4))

    return replace(built, ground_c=ground_c), wiring


def interrupted_pour(built, wiring, rng):
    """The plant broke down, so the concrete below some depth was placed 2 to 5 h before the rest."""
    joint, wait = rng.uniform(0.3, 0.7) * built.length_m, rng.uniform(2, 5)

    def placed_h(depth):
        return built.placed_h(depth) + wait * (0.5 + 0.5 * np.tanh((depth - joint) / 0.2))

    return replace(built, placed_h=placed_h), wiring


def kinked_cage(built, wiring, rng):
    """At a splice, the cage steps 30 to 60 mm aside within half a metre, and comes back over the next 2 to 4 m."""
    splice, back = rng.uniform(2, built.length_m - 3), rng.uniform(2, 4)
    aside = min(rng.uniform(0.03, 0.06), wiring.cage.cover_m / 2) * np.exp(2j * np.pi * rng.random())

    def paths(depth):
        return wiring.paths(depth) + aside * np.interp(depth, [splice - 0.5, splice, splice + back], [0, 1, 0])

    return built, replace(wiring, paths=paths)


def lost_casing(built, wiring, rng):
    """Between 1.5 and 4 m of temporary casing, 12 to 25 mm thick, stuck in the lower half. No record says so."""
    top = rng.uniform(built.length_m / 2, built.length_m - 2)
    casing = Lining(top, top + rng.uniform(1.5, 4), rng.uniform(0.012, 0.025))
    return replace(built, linings=[*built.linings, casing]), wiring


KNOWN, BLIND = (plain, boulders, looped_wires, warm_or_cold_ground), (interrupted_pour, kinked_cage, lost_casing)


def shaft(prior):
    """A sound shaft from the training's prior, of a usual size and with wires to its toe."""
    while True:
        pile = prior.design()
        whole = (0.0, pile.length_m)
        wiring = prior.wiring(pile, whole, 0.3)
        usual = 0.9 < pile.diameter_m < 2.5 and 9 < pile.length_m < 22 and wiring.cage.ring.sum() >= 4
        if usual and wiring.depth_m[-1] > pile.length_m - 0.4:
            return pile, prior.built(pile, whole, 0), wiring


def verdict(pile, built, wiring, rng):
    solution = solve_pile(built, wiring.paths, HOURS[-1], refinement=1.3)
    temperature = Instrument().read(solution.at(wiring.true_depth_m, HOURS), HOURS, rng)
    case = recorded(pile, built, wiring, HOURS, temperature)
    return analyse_readings(case.pile, case.thermal, case.readings).result.verdict


def main(count=50):
    prior = ThermalPrior(np.random.default_rng(404))
    shafts = [shaft(prior) for _ in range(count)]
    for trait in KNOWN + BLIND:
        rng = np.random.default_rng(405)
        said = Counter(verdict(pile, *trait(built, wiring, rng), rng) for pile, built, wiring in shafts)
        shares = ", ".join(f"{said[name] / count:.0%} {name}" for name in ("clear", "inconclusive", "anomaly"))
        name = trait.__name__.replace("_", " ") + (" (blind)" if trait in BLIND else "")
        print(f"{name}, {count} sound shafts: {shares}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
