"""Reading ideal sections. Real piles have wandering wires and sensor offsets, and need `castwell.thermal.check`."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from castwell.learning import archive
from castwell.learning.archive import Arrays, Card
from castwell.learning.layers import sigmoid
from castwell.thermal.physics.stack import Array
from castwell.thermal.sections import messages, network
from castwell.thermal.sections.problem import HOURS, KNOWN, NOISE_K

SHIPPED = Path(__file__).with_name("sections.safetensors")
KIND, VERSION = "section model", 1
_CHUNK = 4096
_NOISIEST, _MOST_OFFSET = 1.4, 1.8  # of a familiar section's scatter and of its first readings, over the usual noise
_UNEXPLAINED_POWER = 1e-4  # the share of an ideal section's mean square rise that the components may leave out


@dataclass(frozen=True)
class SectionModel:
    weights: Arrays
    card: Card

    def save(self, path: Path) -> None:
        archive.save(path, self.weights, self.card, kind=KIND, version=VERSION)


def load_model(path: Path | str | None = None) -> SectionModel:
    """The model in a file, or the one that ships with castwell."""
    return _shipped() if path is None else SectionModel(*archive.load(Path(path), kind=KIND, version=VERSION))


@cache
def _shipped() -> SectionModel:
    return load_model(SHIPPED)


def assess_sections(temperature: ArrayLike, known: pd.DataFrame, *, model: SectionModel | None = None) -> pd.DataFrame:
    """The chance that each section has a defect; its area and centroid if so; the cage's shift; and the mix.

    Parameters
    ----------
    temperature
        In °C as (section, probe, time), laid out as `simulate_sections` gives it, with or without the ninth probe.
    known
        A row for each section, with ``radius_m``, ``cement_ratio`` and ``initial_c``.

    Returns
    -------
    The columns ``probability``, ``area_m2``, ``x_m``, ``y_m``, ``cage_shift_m``, ``beta``, ``tau_h``, ``q_max_kj_kg``
    and ``familiar``. The last is false, and the rest not to be trusted, where a known value is outside the model's
    ranges or the readings are not those of an ideal section with 0.1 K of noise.
    """
    readings, model = np.asarray(temperature, "f4"), model or load_model()
    if readings.ndim != 3 or readings.shape[1] not in (8, 9) or readings.shape[2] != len(HOURS):
        raise messages.SECTION_SHAPE(times=len(HOURS), shape=readings.shape)
    if not set(KNOWN) <= set(known.columns) or len(known) != len(readings):
        raise messages.SECTION_KNOWN(columns=KNOWN, count=len(readings))
    facts = known[KNOWN].to_numpy("f4")
    if not (finite := np.isfinite(readings).all((1, 2)) & np.isfinite(facts).all(1)).all():
        raise messages.SECTION_MISSING(None, f"section {known.index[finite.argmin()]}")
    chunks = [_assess(model, readings[n : n + _CHUNK], facts[n : n + _CHUNK]) for n in range(0, len(facts), _CHUNK)]
    columns = ["probability", *network.ESTIMATES, "familiar"]
    return pd.DataFrame(np.vstack(chunks) if chunks else [], known.index, columns).astype({"familiar": bool})


def _assess(model: SectionModel, readings: Array, known: Array) -> Array:
    rise = np.zeros((len(readings), 9, len(HOURS)), "f4")
    rise[:, : readings.shape[1]] = readings - known[:, 2, None, None]
    values = network.coefficients(rise, model.weights["fixed.basis"])
    raw, pose = network.inputs(values, known, np.full(len(known), readings.shape[1] == 9))
    logit, estimates = network.forward(np, model.weights, raw, known[:, 0])
    centroid = pose.out_of(estimates[:, 1] + 1j * estimates[:, 2])
    estimates[:, 1], estimates[:, 2] = centroid.real, centroid.imag

    low, high = np.array([model.card["prior"][name] for name in KNOWN], "f4").T
    power = np.square(rise, dtype=float).sum((1, 2)) / readings[0].size
    unexplained = power - (np.abs(values).astype(float) ** 2).sum(1) / readings[0].size
    noise = (_NOISIEST * NOISE_K) ** 2 + _UNEXPLAINED_POWER * power
    at_start = np.square(rise[:, : readings.shape[1], 0]).mean(1)
    familiar = ((low <= known) & (known <= high)).all(1) & (unexplained < noise)
    familiar &= at_start < (_MOST_OFFSET * NOISE_K) ** 2
    estimates[:, [0, 3]] = estimates[:, [0, 3]].clip(0)
    return np.column_stack([sigmoid(np, logit), estimates, familiar])
