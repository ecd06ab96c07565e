"""How often a soft toe is noticed, by how far above the toe the wires stop. This sets where a pile can be cleared.

uv run python benchmarks/thermal_toe.py [PILES]
"""

import sys

import numpy as np
import pandas as pd

from castwell.thermal.checking import analyse_readings
from castwell.thermal.processing.screening import keep
from castwell.thermal.training.evaluation import draw_case
from castwell.thermal.training.prior import ThermalPrior


class SoftToes(ThermalPrior):
    """Piles of up to 16 m, each with one of the training world's soft toes."""

    def design(self):
        return next(pile for pile in iter(super().design, None) if pile.length_m < 16)

    def flaws(self, pile, stretch, count):
        return [next(flaw for flaw in iter(lambda: self.flaw(pile, stretch), None) if flaw.kind == "soft_toe")]


def main(count=100):
    prior, rows = SoftToes(np.random.default_rng(3)), []
    for _ in range(count):
        case = draw_case(prior)
        above = case.pile.length_m - case.readings.depth_m
        for gap in np.unique(above[above < 1.4]):
            readings = keep(case.readings, above[case.readings.sensor] >= gap)
            result = analyse_readings(case.pile, case.thermal, readings).result
            rows.append(
                (gap, any(each.bottom_m > case.pile.length_m - 1.5 for each in result.defects + result.suspects))
            )
    table = pd.DataFrame(rows, columns=["wires stop short by, m", "noticed"])
    print(
        table.groupby(pd.cut(table.iloc[:, 0], [0, 0.4, 0.6, 0.8, 1, 1.4]))["noticed"].agg(["mean", "count"]).round(2)
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
