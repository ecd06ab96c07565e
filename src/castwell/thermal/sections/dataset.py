"""Campaigns of ideal sections."""

import numpy as np

from castwell.learning import campaign
from castwell.learning.archive import Arrays
from castwell.thermal.physics.stack import Device
from castwell.thermal.sections import problem
from castwell.thermal.sections.problem import sample_sections
from castwell.thermal.sections.solver import simulate_sections

STEPS_PER_KELVIN = 200
_REFINEMENT = 1.25  # the network reads shapes far fainter than the noise of one reading


def simulate_shard(rng: np.random.Generator, count: int, *, device: Device = "cpu") -> Arrays:
    """Each shard is a Latin hypercube of its own."""
    table = sample_sections(count, rng)
    temperature = simulate_sections(table, refinement=_REFINEMENT, device=device).to_numpy()
    return {"table": table.to_numpy(), "temperature": np.rint(temperature * STEPS_PER_KELVIN).astype("i2")}


DATASET = campaign.Dataset("sections", simulate_shard, 4096, [problem], problem.RANGES)
