"""What a limit of 6 % on the loss of effective radius catches in one snapshot at 24 h, beside castwell's own check.

The volume placed is taken to be the bore's.

uv run python benchmarks/thermal_snapshots.py [PILES]
"""

import sys

import numpy as np
import pandas as pd

from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Limits
from castwell.thermal.processing.screening import keep
from castwell.thermal.training.dataset import FlawColumns, flaw_table
from castwell.thermal.training.evaluation import draw_case
from castwell.thermal.training.prior import ThermalPrior


def main(count=200):
    prior, rows = ThermalPrior(np.random.default_rng(4)), []
    for _ in range(count):
        pile, thermal, readings, built, _ = draw_case(prior)
        snapshot = keep(readings, readings.hours == readings.hours[np.abs(readings.hours - 24).argmin()])
        bore = built.bore_m(np.linspace(0, 6, 22)[:, None], np.linspace(0, pile.length_m, 200))
        concrete = pile.concrete.model_copy(update={"volume_m3": np.pi * np.mean(bore**2) * pile.length_m})
        pile = pile.model_copy(update={"concrete": concrete})
        limited = thermal.model_copy(update={"limits": Limits.trusted(max_effective_loss=0.06)})
        probed, logged = (
            analyse_readings(pile, limited, snapshot).result,
            analyse_readings(pile, thermal, readings).result,
        )
        loss = FlawColumns(*flaw_table(pile, built).T).loss.max(initial=0)
        kind = "sound" if loss == 0 else "a loss under 10 %" if loss < 0.1 else "a loss of 10 % or more"
        rows.append((kind, 1, probed.limits[0].status == "breached", bool(probed.defects), bool(logged.defects)))
    print(pd.DataFrame(rows, columns=["", "piles", "limit breached", "defect by probe", "by record"]).groupby("").sum())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
