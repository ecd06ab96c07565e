"""Simulated tests, stored as the network's view of their averaged trace and what was really there."""

from typing import NamedTuple

import numpy as np

from castwell.echo.model import features
from castwell.echo.processing.trace import stack
from castwell.echo.recording import Array
from castwell.echo.training import prior as priors
from castwell.echo.training.prior import EchoPrior, SimulatedEcho
from castwell.learning import campaign
from castwell.learning.archive import Arrays

MOST_FLAWS = 5


class FlawEchoes(NamedTuple):
    """The columns of a test's ``flaws``: the echoes' times of each one's ends, and its impedance ratio; 0 for none."""

    top_ms: Array
    bottom_ms: Array
    ratio: Array


def simulate_shard(rng: np.random.Generator, count: int) -> Arrays:
    """Arrays with a row for each test."""
    prior = EchoPrior(rng)
    rows: list[Arrays] = []
    while len(rows) < count:
        case = prior.case()
        if (trace := stack(case.recording).trace) is None:
            continue
        row = features.view(trace, case.width_m or case.bar.diameter_m, case.design_m)
        flaws = np.zeros((MOST_FLAWS, len(FlawEchoes._fields)), "f4")
        for place, flaw in zip(flaws, case.flaws, strict=False):
            place[:] = *case.bar.echo_ms(np.array([flaw.top_m, flaw.bottom_m])), flaw.ratio
        cell_ms = features.ViewFacts(*row["facts"]).cell_ms
        fade = _fade(case, trace.pulse_ms, cell_ms * features.CELL_TIMES)
        length = case.bar.edges_m[-1:].astype("f4")
        truth = {"toe_ms": case.bar.echo_ms(length).astype("f4"), "length_m": length, "flaws": flaws, "fade": fade}
        rows.append(row | truth | {"profile": _profile(case, cell_ms)})
    return {name: np.stack([row[name] for row in rows]) for name in rows[0]}


def _profile(case: SimulatedEcho, cell_ms: float) -> Array:
    """The logarithm of the impedance over the design's, as a harmonic mean over each cell."""
    bar = case.bar
    times = np.append(bar.echo_ms(bar.edges_m), 1e4)
    give = np.append(0, np.cumsum(np.diff(times) / np.append(bar.impedance, bar.impedance[-1])))
    starts = np.maximum(cell_ms * (features.CELL_TIMES - 0.5), 0)
    return np.log(cell_ms / (np.interp(starts + cell_ms, times, give) - np.interp(starts, times, give))).astype("f2")


def _fade(case: SimulatedEcho, pulse_ms: float, time_ms: Array) -> Array:
    """The logarithm of how much the soil and the concrete weaken an echo that returns at each time."""
    bar = case.bar
    soil = np.cumsum(np.diff(bar.edges_m) * bar.dashpots / (bar.nominal_impedance * bar.impedance))
    concrete = bar.damping * 1.8 / pulse_ms * np.maximum(time_ms, 0)
    return (np.interp(time_ms, bar.echo_ms(bar.edges_m), np.append(0, soil)) + concrete).astype("f2")


_FIRST_RANGES = {"diameter_m": (0.25, 2.0), "length_m": (2.5, 60.0), "contact_ms": (0.35, 3.0)}
DATASET = campaign.Dataset("echoes", simulate_shard, 2000, [priors], _FIRST_RANGES)
