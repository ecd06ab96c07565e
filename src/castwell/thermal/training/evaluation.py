"""Scoring the whole check on newly simulated piles, from logger readings to verdict."""

import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from castwell.core.pile import Concrete, Pile
from castwell.learning import campaign
from castwell.learning.archive import Arrays
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Thermal
from castwell.thermal.io import Readings
from castwell.thermal.model.inference import matches
from castwell.thermal.model.trained import PileModel, load_model
from castwell.thermal.physics.flaws import KINDS
from castwell.thermal.physics.instrument import smoothed
from castwell.thermal.physics.pile import BuiltPile, solve_pile
from castwell.thermal.physics.stack import Array
from castwell.thermal.report.shapes import cage_offset_m
from castwell.thermal.result import ThermalResult
from castwell.thermal.simulation import as_readings
from castwell.thermal.training.dataset import flaw_table, true_cover_m
from castwell.thermal.training.prior import ThermalPrior, Wiring
from castwell.thermal.training.unfamiliar import UnfamiliarThermalPrior

WORLDS = {"training": ThermalPrior, "unfamiliar": UnfamiliarThermalPrior}
_PILE = ("flaws", "worst", "clear", "anomaly", "reported", "stray", "offset", "cover", "q_max", "tau", "beta")
_DEFECT = ("true_loss", "found", "noticed", "in_sight", "promised", "kind", "error", "held", "width", "azimuth")
_SHORTEST_H = 72.0  # unless a time is asked for, every record runs at least this long


class SimulatedPile(NamedTuple):
    """A whole pile: what the engineer has, and the truth."""

    pile: Pile
    thermal: Thermal
    readings: Readings
    built: BuiltPile
    wiring: Wiring


def draw_case(prior: ThermalPrior) -> SimulatedPile:
    """Half of the piles are sound."""
    pile = prior.design()
    whole = (0.0, pile.length_m)
    built = prior.built(pile, whole, prior.rng.choice(3, p=[0.5, 0.33, 0.17]))
    wiring = prior.wiring(pile, whole, prior.spacing_m())
    logging = prior.logging(fibre=wiring.blur_m > 0)
    hours = np.arange(logging.start_h, max(logging.end_h, _SHORTEST_H), logging.interval_h)
    solution = smoothed(solve_pile(built, wiring.paths, hours[-1], refinement=1.1), wiring.blur_m)
    temperature = logging.instrument.read(solution.at(wiring.true_depth_m, hours), hours, prior.rng)
    prior.lose(temperature, hours)
    return recorded(pile, built, wiring, hours, temperature)


def recorded(pile: Pile, built: BuiltPile, wiring: Wiring, hours: Array, temperature_c: Array) -> SimulatedPile:
    """A shaft with the description and the logger's readings that an engineer would have of it."""
    cage = wiring.cage
    labels = ["centre" if central else str(number) for number, central in enumerate(cage.central, 1)]
    azimuths = dict(zip(labels, np.degrees(cage.azimuth_rad), strict=True))
    thermal = Thermal.trusted(cover_m=cage.cover_m, cage_diameter_m=2 * cage.radius_m, azimuths=azimuths)
    first = built.batches[0]
    concrete = Concrete.trusted(cement_kg_m3=round(first.mix.cement_kg_m3, -1), placing_c=round(first.placing_c))
    readings = as_readings(labels, wiring.depth_m, hours, np.rint(temperature_c * 16) / 16)
    return SimulatedPile(pile.model_copy(update={"concrete": concrete}), thermal, readings, built, wiring)


def evaluate(
    count: int = 500,
    seed: int = 2,
    *,
    world: str = "training",
    until_h: float | None = None,
    model: PileModel | None = None,
    folder: Path | None = None,
    jobs: int = -1,
) -> dict[str, float | None]:
    """Score the whole check on newly simulated piles.

    Parameters
    ----------
    count, seed, world
        How many piles, half of them sound; and the seed and the one of `WORLDS` that they are drawn from.
    until_h
        Use only the readings up to this age.
    model
        By default, the shipped one.
    folder, jobs
        A folder that keeps the progress, so that a run can be resumed; and how many cores to use, or -1 for all.

    Returns
    -------
    Shares and errors by name; None where no pile bears on a figure.
    """
    model = model or load_model()
    name = f"{world} piles checked by {model.identifier}" + (f" until {until_h:g} h" if until_h else "")
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or Path(scratch)
        score = partial(_score_shard, world=world, until_h=until_h, model=model)
        campaign.run(campaign.Campaign(name, count, seed, 20), score, folder, jobs=jobs)
        shards = list(campaign.shards(folder, name))
    piles = pd.DataFrame(np.vstack([shard["piles"] for shard in shards]), columns=_PILE)
    defects = pd.DataFrame(np.vstack([shard["defects"] for shard in shards]), columns=_DEFECT)
    sound, found = piles[piles["flaws"] == 0], defects[defects["found"] == 1]
    figures = {
        "piles": len(piles),
        "defects": len(defects),
        "defects found": defects["found"].mean(),
        "defects found or suspected": defects["noticed"].mean(),
        "defects found, of those with a loss of 10 % or more": defects["found"][defects["true_loss"] >= 0.1].mean(),
        "defects found, of those at depths that were seen": defects["found"][defects["in_sight"] == 1].mean(),
        "inclusions found, of those above the stated smallest": defects["found"][defects["promised"] == 1].mean(),
        "sound piles called anomaly": sound["anomaly"].mean(),
        "sound piles not called clear": 1 - sound["clear"].mean(),
        "piles with a loss of 10 % called clear": piles["clear"][piles["worst"] >= 0.1].mean(),
        "reported defects that are not there": piles["stray"].sum() / max(piles["reported"].sum(), 1),
        "kind right": found["kind"].mean(),
        "loss, mean absolute error": found["error"].mean(),
        "90 % intervals that hold the loss": found["held"].mean(),
        "their mean width": found["width"].mean(),
        "azimuth, median error in degrees": found["azimuth"].median(),
        "cage offset, mean error in mm": 1000 * piles["offset"].mean(),
        "least cover, mean error in mm": 1000 * piles["cover"].mean(),
        "90 % intervals that hold Qmax": piles["q_max"].mean(),
        "90 % intervals that hold tau": piles["tau"].mean(),
        "90 % intervals that hold beta": piles["beta"].mean(),
    }
    return {name: None if np.isnan(value) else round(float(value), 4) for name, value in figures.items()}


def _score_shard(
    rng: np.random.Generator, count: int, *, world: str, until_h: float | None, model: PileModel
) -> Arrays:
    prior = WORLDS[world](rng.spawn(1)[0])  # never a dataset's stream, whatever the seed
    piles, defects = [], []
    for _ in range(count):
        case = draw_case(prior)
        result = analyse_readings(case.pile, case.thermal, case.readings, until_h=until_h, model=model).result
        rows, reported = _score_defects(case, result), len(result.defects)
        pile = {"flaws": len(rows), "worst": max((row["true_loss"] for row in rows), default=0), "reported": reported}
        pile |= {result.verdict: 1, "stray": reported - sum(row["found"] for row in rows)}
        piles.append({"clear": 0, "anomaly": 0} | pile | _score_estimates(case, result))
        defects += rows
    tables = {"piles": pd.DataFrame(piles, columns=_PILE), "defects": pd.DataFrame(defects, columns=_DEFECT)}
    return {name: table.to_numpy(float) for name, table in tables.items()}


def _score_defects(case: SimulatedPile, result: ThermalResult) -> list[dict[str, float]]:
    rows, unclaimed = [], list(result.defects)
    for number, top, bottom, loss, north, east, _ in flaw_table(case.pile, case.built).tolist():
        kind, out, smallest = KINDS[int(number)], np.hypot(north, east), result.smallest_loss
        in_sight = not any(part.top_m < bottom and part.bottom_m > top for part in result.unseen)
        promised = in_sight and kind == "inclusion" and bottom - top >= 1
        promised = promised and smallest is not None and loss >= (smallest.at_cage if out > 0.6 else smallest.in_core)
        said = next((said for said in unclaimed if matches(said.top_m, said.bottom_m, top, bottom)), None)
        found = said is not None
        noticed = found or any(matches(each.top_m, each.bottom_m, top, bottom) for each in result.suspects)
        row = {"true_loss": loss, "found": found, "noticed": noticed, "in_sight": in_sight, "promised": promised}
        if said is not None:
            unclaimed.remove(said)
            low, high = said.loss_interval
            row |= {"kind": said.kind == kind, "error": abs(said.loss - loss)}
            row |= {"held": low <= round(loss, 4) <= high, "width": high - low}
            if kind == "inclusion" and out > 0.3:
                turn = 180 if said.azimuth_deg is None else said.azimuth_deg - np.degrees(np.arctan2(east, north))
                row["azimuth"] = abs((turn + 180) % 360 - 180)
        rows.append(row)
    return rows


def _score_estimates(case: SimulatedPile, result: ThermalResult) -> dict[str, float]:
    """The cage's and the cover's errors, and whether each interval of a mix with one peak holds the truth."""
    scores, mix, fitted = {}, case.built.batches[0].mix, result.mix
    if result.cage is not None:
        depth = np.array(result.cage.depth_m)
        cover = true_cover_m(case.built, case.wiring.paths(depth), depth)[~case.wiring.cage.central].min(0).clip(0)
        scores["offset"] = np.abs(cage_offset_m(result, depth) - case.wiring.offset_m(depth)).mean()
        scores["cover"] = pd.Series(np.abs(np.array(result.cage.cover_m, float) - cover)).mean()
    if fitted is not None and not mix.slow_share:
        truths = {"q_max": mix.heat_mj_m3 * 1e3 / fitted.cement_kg_m3, "tau": mix.tau_h, "beta": mix.beta}
        intervals = {"q_max": fitted.q_max_interval, "tau": fitted.tau_interval, "beta": fitted.beta_interval}
        scores |= {name: low <= truths[name] <= high for name, (low, high) in intervals.items()}
    return scores
