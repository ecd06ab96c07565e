"""The whole fibre-optic path on simulated piles: traces written as files, legs suggested or known, then the verdict.

uv run python -m benchmarks.thermal_fibre [PILES] [SEED]
"""

import sys
import tempfile
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from castwell.core.pile import Pile
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Leg, Thermal
from castwell.thermal.io import read_source
from castwell.thermal.model.inference import matches
from castwell.thermal.processing.legs import FOOT_M, suggest_legs
from castwell.thermal.training.dataset import flaw_table
from castwell.thermal.training.prior import ThermalPrior
from tests.thermal.fibres import WRITERS, see_by_fibre, write_trace

CAST, HOURS = datetime(2026, 5, 11, 9), np.arange(1, 60, 1.0)


class Looped(ThermalPrior):
    """Buried piles of one diameter, with wires in pairs."""

    def design(self):
        size = {"diameter": f"{self.between(0.6, 2):.2f} m", "length": f"{self.between(8, 20):.1f} m"}
        return Pile.model_validate(size | {"cast": CAST})

    def cage(self, pile):
        cage, count = super().cage(pile), max(4, 2 * round(pile.diameter_m / 0.6))
        return replace(cage, azimuth_rad=2 * np.pi * np.arange(count) / count)


def trial(prior, folder):
    pile, rng = prior.design(), prior.rng
    whole = (0.0, pile.length_m)
    built, wiring = prior.built(pile, whole, rng.choice(2)), prior.wiring(pile, whole, 0.25)
    step = rng.choice([0.127, 0.25, 0.5])
    instrument = {
        "step_m": step,
        "blur_m": max(prior.between(0.12, 0.45), 0.8 * step),
        "noise_k": prior.between(0.05, 0.3),
    }
    count, between = len(wiring.cage.azimuth_rad), prior.between(2, 8)
    distance, traces, ends = see_by_fibre(built, wiring.paths, count, HOURS, rng, between_m=between, **instrument)
    make = rng.choice(list(WRITERS))
    files = [
        write_trace(make, folder, CAST + timedelta(hours=h), distance, t) for h, t in zip(HOURS, traces, strict=True)
    ]
    (suggestion,) = suggest_legs(files, pile.length_m - FOOT_M, pile.diameter_m)
    known = [Leg.trusted(top_m=top, bottom_m=bottom) for top, bottom in ends]
    flaws, right = flaw_table(pile, built), len(suggestion.legs) == count
    deeper = [
        (leg.top_m - top) * np.sign(bottom - top) for leg, (top, bottom) in zip(suggestion.legs, ends, strict=False)
    ]
    for name, legs in (("known", known), ("suggested", suggestion.legs))[: 1 + right]:
        thermal = Thermal.trusted(readings=(folder,), cover_m=wiring.cage.cover_m, fibre=legs)
        result = analyse_readings(pile, thermal, read_source(thermal, pile)).result
        found = [any(matches(d.top_m, d.bottom_m, *flaw[1:3]) for d in result.defects) for flaw in flaws]
        yield {
            "legs": name,
            "sound": not len(flaws),
            "verdict": result.verdict,
            "found": all(found),
            "loss": flaws[:, 3].max(initial=0),
            "right": right,
            "deeper": np.mean(deeper) if right else np.nan,
            "off": np.abs(deeper).max() if right else np.nan,
            "reasons": result.reasons,
        }


def main(count=200, seed=7):
    prior, rows = Looped(np.random.default_rng(seed)), []
    for _ in range(count):
        with tempfile.TemporaryDirectory() as folder:
            rows += trial(prior, Path(folder))
    table = pd.DataFrame(rows)
    known = table[table["legs"] == "known"]
    print(f"the right number of legs suggested: {known['right'].sum()} of {count}")
    print(f"their tops lie {known['deeper'].median():.2f} m too deep; each pile's worst is off by", end=" ")
    print("{:.2f} m (median), {:.2f} m (95 %)".format(*known["off"].quantile([0.5, 0.95])))
    for name, own in table.groupby("legs"):
        sound, flawed = own[own["sound"]], own[~own["sound"]]
        large = flawed[flawed["loss"] >= 0.1]
        print(f"legs {name}: sound piles {sound['verdict'].value_counts().to_dict()};", end=" ")
        print(f"defects found {flawed['found'].sum()} of {len(flawed)};", end=" ")
        print(f"losses of 10 % called clear {(large['verdict'] == 'clear').sum()} of {len(large)}")
    return table


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
