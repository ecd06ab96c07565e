"""Simulated tests, stored as the network's view of a few of their steps, and the true base resistance."""

from dataclasses import replace

import numpy as np

from castwell.learning import campaign
from castwell.learning.archive import Arrays
from castwell.load.model import features, springs
from castwell.load.model.case import Case, Steps
from castwell.load.training import prior

_KEPT = 5  # steps of each pile: more piles teach more than more steps


def simulate_shard(rng: np.random.Generator, count: int) -> Arrays:
    """Arrays with a row for each pile. Names that start with ``fact.`` are `features.facts`."""
    rows = []
    for _ in range(count):
        case, base_kpa = _as_users_have_it(prior.LoadPrior(rng).test(), rng)
        steps = len(base_kpa)
        chance = np.arange(steps) + steps / 2  # later steps carry most of the base's load
        kept = rng.choice(steps, _KEPT, replace=steps < _KEPT, p=chance / chance.sum())
        row = {
            "features": features.view(case)[kept],
            "share": (base_kpa / case.applied_kpa)[kept],
            "applied_kpa": case.applied_kpa[kept],
        }
        rows.append(row | {f"fact.{name}": value for name, value in features.facts(case).items()})
    return {name: np.array([row[name] for row in rows], "f4") for name in rows[0]}


def _as_users_have_it(test: prior.GaugedTest, rng: np.random.Generator) -> prior.GaugedTest:
    """Often without a telltale; sometimes with N at the toe alone, no upward curve, or only a few of the steps."""
    case, count = test.case, len(test.base_kpa)
    kept = np.arange(count)
    if rng.random() < 0.2:
        kept = np.append(np.sort(rng.choice(count - 1, rng.choice([0, 0, 1, 2, 3, 4, 5]), replace=False)), count - 1)
    setting = replace(case.setting, profile=None) if rng.random() < 0.2 else case.setting
    up = _bent(case.up, kept, rng) if case.up and rng.random() < 0.8 else None
    toe = case.toe_mm[kept] * rng.lognormal(0, 0.15) if case.toe_mm is not None and rng.random() < 0.3 else None
    return prior.GaugedTest(Case(setting, _bent(case.down, kept, rng), up, toe), test.base_kpa[kept])


def _bent(steps: Steps, kept: np.ndarray, rng: np.random.Generator) -> Steps:
    """Smoothly distorted, as by other laws and by creep, so that the network does not read the curve too finely."""
    along = (steps.load_kn / steps.load_kn.max() + steps.movement_mm / steps.movement_mm.max())[kept] / 2
    waves = np.cos(np.pi * np.arange(4)[:, None] * along + rng.uniform(0, 2 * np.pi, (2, 4, 1)))
    load, movement = (rng.standard_normal((2, 1, 4)) * np.array([0.7, 1, 0.7, 0.4]) @ waves)[:, 0]
    movement = 0.06 * movement + 0.025 * rng.standard_normal(len(kept))
    return Steps(steps.load_kn[kept] * np.exp(0.02 * load), steps.movement_mm[kept] * np.exp(movement))


DATASET = campaign.Dataset("loads", simulate_shard, 2000, [prior, springs], {})  # a model measures its own ranges
