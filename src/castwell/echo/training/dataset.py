"""Simulated tests, stored as the network's view of their averaged trace and what was really there."""

from pathlib import Path

import numpy as np

from castwell.echo.model import features
from castwell.echo.processing.trace import stack
from castwell.echo.recording import Array
from castwell.echo.training.prior import Case, Prior
from castwell.learning import campaign
from castwell.learning.archive import Arrays

NAME = "echoes"
MOST_FLAWS = 5


def write_dataset(folder: Path, count: int, seed: int, *, jobs: int = -1, scheduler: str | None = None) -> None:
    """Simulate ``count`` tests into a folder, or finish doing so."""
    campaign.run(campaign.Campaign(NAME, count, seed, 2000), simulate_shard, folder, jobs=jobs, scheduler=scheduler)


def read_dataset(folder: Path) -> Arrays:
    return campaign.gathered(folder, NAME)


def simulate_shard(rng: np.random.Generator, count: int) -> Arrays:
    """Arrays with a row for each test. A flaw is its echo's time, that of its bottom, and its ratio; 0 for none."""
    prior = Prior(rng)
    rows: list[Arrays] = []
    while len(rows) < count:
        case = prior.case()
        if (trace := stack(case.recording).trace) is None:
            continue
        row = features.view(trace, case.bar.diameter_m, case.design_m)
        flaws = np.zeros((MOST_FLAWS, 3), "f4")
        for place, flaw in zip(flaws, case.flaws, strict=False):
            place[:] = *case.bar.echo_ms(np.array(flaw[:2])), flaw.ratio
        fade = _fade(case, trace.pulse_ms, row["facts"][0] * features.CELL_TIMES)
        length = case.bar.edges_m[-1:].astype("f4")
        truth = {"toe_ms": case.bar.echo_ms(length).astype("f4"), "length_m": length, "flaws": flaws, "fade": fade}
        rows.append(row | truth)
    return {name: np.stack([row[name] for row in rows]) for name in rows[0]}


def _fade(case: Case, pulse_ms: float, time_ms: Array) -> Array:
    """The logarithm of how much the soil and the concrete weaken an echo that returns at each time."""
    bar = case.bar
    soil = np.cumsum(np.diff(bar.edges_m) * bar.dashpots / (bar.nominal_impedance * bar.impedance))
    concrete = bar.damping * 1.8 / pulse_ms * np.maximum(time_ms, 0)
    return (np.interp(time_ms, bar.echo_ms(bar.edges_m), np.append(0, soil)) + concrete).astype("f2")
