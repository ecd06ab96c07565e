"""Whether the scope's figure for the core is true: each sound shaft is given an inclusion of just the size it states.

The inclusion is 1 m tall and lies on the axis. The shafts have no central wire.

uv run python benchmarks/thermal_scope.py [SHAFTS] [SEED]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from castwell.thermal.checking import analyse_readings
from castwell.thermal.model.inference import matches
from castwell.thermal.physics.flaws import Flaw, Pocket
from castwell.thermal.physics.instrument import Instrument
from castwell.thermal.physics.pile import solve_pile
from castwell.thermal.training.evaluation import recorded
from castwell.thermal.training.prior import FILLING, ThermalPrior

DIAMETERS_M = [0.8, 1.5, 2.1, 3.0]


def shaft(prior):
    while True:
        pile = prior.design()
        if DIAMETERS_M[0] < pile.diameter_m <= DIAMETERS_M[-1] and pile.length_m < 20:
            wiring = prior.wiring(pile, (0.0, pile.length_m), 0.3)
            if not wiring.cage.central.any():
                return pile, prior.built(pile, (0.0, pile.length_m), 0), wiring


def check(pile, built, wiring, end_h, rng):
    hours = np.arange(1, end_h + 0.1, 0.5)
    true = solve_pile(built, wiring.paths, end_h, refinement=1.2).at(wiring.true_depth_m, hours)
    case = recorded(pile, built, wiring, hours, Instrument().read(true, hours, rng))
    return analyse_readings(case.pile, case.thermal, case.readings).result


def main(count=300, seed=1):
    prior, rows = ThermalPrior(np.random.default_rng(seed)), []
    for number in range(count):
        (pile, built, wiring), end_h = shaft(prior), (24, 60)[number % 2]
        sound = check(pile, built, wiring, end_h, prior.rng)
        row = {"diameter": pile.diameter_m, "hours": end_h, "clear": sound.verdict == "clear"}
        if row["clear"]:
            top, row["stated"] = prior.between(1, pile.length_m - 2), sound.smallest_loss.in_core
            radius = float(pile.profile(top + 0.5).radius_m) * np.sqrt(row["stated"])
            flaw = Flaw("inclusion", top, top + 1, Pocket(radius, 0.01), **prior.draw(FILLING))
            result = check(pile, replace(built, flaws=[flaw]), wiring, end_h, prior.rng)
            row["found"] = float(any(matches(each.top_m, each.bottom_m, top, top + 1) for each in result.defects))
            row["cleared"] = float(result.verdict == "clear")
        rows.append(row)
    table = pd.DataFrame(rows)
    for (hours, across), own in table.groupby(["hours", pd.cut(table.diameter, DIAMETERS_M)], observed=True):
        print(
            f"{across.left} to {across.right} m, at {hours} h: {own.clear.sum()} of {len(own)} sound shafts clear, "
            f"stating {own.stated.median():.0%} (median); found in {own.found.mean():.0%}, "
            f"still clear in {own.cleared.mean():.0%}"
        )
    print(f"in all: found in {table.found.mean():.0%}, still clear in {table.cleared.mean():.0%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
