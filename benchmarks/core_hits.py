"""How often the suggested core hits a simulated defect, beside the chance that the report gives.

uv run python benchmarks/core_hits.py [PILES] [SEED] [WORLD]

Each pile is simulated, read and checked as a user's would be. Every defect that is reported gets its core, even a
false alarm. The core hits if its axis passes through a true defect near the reported depths, inside the cage.
"""

import sys

import numpy as np
import pandas as pd

from castwell.structure.coring import BEYOND_M, CORE_RADIUS_M, core_for
from castwell.structure.section import DesignSection
from castwell.thermal.checking import analyse_readings
from castwell.thermal.training.evaluation import WORLDS, draw_case

LONGEST_M, FLAWS, CORES = 14, 5, 200


def prior_of(world, seed):
    class Flawed(WORLDS[world]):
        """Short piles with several defects each, as it is the piles that take time."""

        def design(self):
            return next(pile for pile in iter(super().design, None) if pile.length_m < LONGEST_M and not pile.width_m)

        def flaws(self, pile, stretch, count):
            return super().flaws(pile, stretch, FLAWS)

    return Flawed(np.random.default_rng(seed))


def checked(count, seed, world):
    """Each reported defect, with its pile and that pile's true flaws."""
    prior = prior_of(world, seed)
    for _ in range(count):
        case = draw_case(prior)
        for defect in analyse_readings(case.pile, case.thermal, case.readings).result.defects:
            yield case.pile, defect, case.built.flaws


def hits(pile, defect, flaws, core, rng):
    """The share of straight cores that hit, with leans as the pile's ``core_drift`` has them."""
    lean = pile.structure.core_drift / np.sqrt(-2 * np.log(0.1)) * (rng.normal(size=(CORES, 2)) @ [1, 1j])
    depth = np.arange(defect.top_m - BEYOND_M, core.depth_m, 0.05)
    axis = complex(*core.place_m) + lean[:, None] * depth + 1e-9
    section = DesignSection.of(pile, defect.top_m)
    radius = section.outline.diameter_m / 2
    free = np.abs(axis) <= max(radius - section.inset_m - section.bar_diameter_m / 2 - CORE_RADIUS_M, radius / 2) + 1e-3
    hit = np.zeros(axis.shape, bool)
    for flaw in flaws:
        enters, leaves = flaw.stretches(depth)(np.angle(axis))
        hit |= (enters <= np.abs(axis)) & (np.abs(axis) <= leaves) & (depth >= flaw.top_m) & (depth <= flaw.bottom_m)
    return (hit & free).any(1).mean()


def scored(found, drift):
    rng, rows = np.random.default_rng(0), []
    for pile, defect, flaws in found:
        which = id(flaws)
        pile = pile.model_copy(update={"structure": pile.structure.model_copy(update={"core_drift": drift})})
        core = core_for(pile, defect.section_loss(), defect.top_m, defect.bottom_m)
        rows.append((which, defect.kind, core.chance, hits(pile, defect, flaws, core, rng)))
    return pd.DataFrame(rows, columns=["pile", "kind", "said", "hit"])


def standard_error(rows):
    """Of the mean of hit less said. The defects of one pile share its wires, and so their errors."""
    gap = rows["hit"] - rows["said"]
    return np.sqrt(((gap - gap.mean()).groupby(rows["pile"]).sum() ** 2).sum()) / len(rows)


def summary(table):
    groups = {"all": table, **dict(list(table.groupby("kind")))}
    bands = table.groupby(pd.cut(table["said"], [-1, 0.2, 0.5, 0.85, 1], labels=False))
    groups |= {f"said {('to 20', '20 to 50', '50 to 85', 'over 85')[band]} %": rows for band, rows in bands}
    return pd.DataFrame(
        {
            name: (len(rows), *(100 * rows[["said", "hit"]].mean()), 100 * standard_error(rows))
            for name, rows in groups.items()
        },
        ["defects", "said, %", "hit, %", "standard error"],
    ).T


def main(count="400", seed="30", world="unfamiliar"):
    found = list(checked(int(count), int(seed), world))
    both = {name: summary(scored(found, drift)) for name, drift in (("1 % drift", 0.01), ("no drift", 0.0))}
    print(pd.concat(both, axis=1).to_string(float_format="{:.0f}".format, na_rep=""))


if __name__ == "__main__":
    main(*sys.argv[1:])
