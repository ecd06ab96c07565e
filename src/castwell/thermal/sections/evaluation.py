"""Scoring a reader of ideal sections."""

import numpy as np
import pandas as pd

from castwell.thermal.physics.stack import Array, Device
from castwell.thermal.sections.assess import SectionModel, assess_sections
from castwell.thermal.sections.problem import KNOWN, NOISE_K, sample_sections, section_truth
from castwell.thermal.sections.solver import simulate_sections

ERRORS = {
    "area error, m2": ["area_m2"],
    "x and y error, m": ["x_m", "y_m"],
    "cage shift error, m": ["cage_shift_m"],
    "beta error": ["beta"],
    "tau error, h": ["tau_h"],
    "Qmax error, kJ/kg": ["q_max_kj_kg"],
}


def noisy_sections(count: int, seed: int, device: Device = "cpu") -> tuple[pd.DataFrame, Array]:
    """Newly drawn sections, and their readings with noise."""
    rng = np.random.default_rng(seed).spawn(1)[0]  # never a dataset's stream, whatever the seed
    table = sample_sections(count, rng)
    temperature = simulate_sections(table, device=device).to_numpy()
    temperature += NOISE_K * rng.standard_normal(temperature.shape, "f4")
    return table, temperature


def score(said: pd.DataFrame, truth: pd.DataFrame) -> dict[str, float]:
    """Rates of error, and mean absolute errors over all the defective sections, found or not."""
    called, defective = said["probability"] > 0.5, truth["defective"]
    rates = {"accuracy": called == defective, "missed": ~called[defective], "false alarms": called[~defective]}
    errors = {name: (said[columns] - truth[columns]).abs()[defective].stack() for name, columns in ERRORS.items()}
    return {name: float(values.mean()) for name, values in (rates | errors).items()}


def evaluate(count: int = 20_000, seed: int = 2, *, model: SectionModel | None = None) -> dict[str, float | None]:
    """The section model's figures with eight probes and with nine."""
    table, temperature = noisy_sections(count, seed)
    return {
        f"{probes} probes: {name}": None if np.isnan(value) else round(value, 5)
        for probes in (8, 9)
        for name, value in score(
            assess_sections(temperature[:, :probes], table[KNOWN], model=model), section_truth(table)
        ).items()
    }
