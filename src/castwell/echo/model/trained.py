"""A trained echo model: its weights, its calibration and its file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from castwell.echo.model.features import ViewFacts
from castwell.echo.model.inference import FlawEcho, Toe, TraceReading
from castwell.echo.recording import Array
from castwell.learning.models import TrainedModel


@dataclass(frozen=True)
class EchoCalibration:
    """Fitted on piles that the network never trained on. Lists are the coefficients of logistic models."""

    neck: list[float]
    bulge: list[float]
    neck_chance: float  # the least at which the network is sure of a neck
    toe_chance: float  # the least at which a toe is trusted
    toe_stretch: float
    ratio_stretch: float
    detection: list[float]

    def chance(self, echo: FlawEcho) -> float:
        return float(min(expit(np.dot(self.neck if echo.ratio[1] <= 1 else self.bulge, [1, echo.score])), 0.999))

    def toe_interval(self, toe: Toe) -> tuple[float, float]:
        return _stretched(toe.time_ms, self.toe_stretch)

    def ratio_interval(self, neck: FlawEcho) -> tuple[float, float]:
        low, high = _stretched(neck.ratio, self.ratio_stretch)
        return max(low, 0), min(high, 1)

    def detection_chance(self, reading: TraceReading, facts: Array, ratio: Array | float, height_ms: float) -> Array:
        """The chance that such a neck would have been reported, at least as a possible one, at each of its times."""
        return expit(detection_facts(reading, facts, reading.time_ms, ratio, height_ms) @ self.detection)


def _stretched(points: tuple[float, float, float], stretch: float) -> tuple[float, float]:
    low, middle, high = points
    return middle + stretch * (low - middle), middle + stretch * (high - middle)


def detection_facts(
    reading: TraceReading, facts: Array, time_ms: Array | float, ratio: Array | float, height_ms: float
) -> Array:
    """The terms of the logistic model of whether a neck is found."""
    known = ViewFacts(*facts)
    pulse_ms, noise = known.pulse_ms, known.noise
    fade = np.interp(np.asarray(time_ms), reading.time_ms, reading.fade)
    size = np.log((1 - ratio) / (1 + ratio))
    short = np.log(np.tanh(max(height_ms, 0.15) / pulse_ms))
    margin = size + short - fade - np.log(noise + 1e-4)  # the logarithm of the echo over the noise
    shallow = np.exp(-np.maximum(time_ms, 0) / pulse_ms)
    terms: list[Any] = [1, size, short, np.log(pulse_ms), fade, np.minimum(margin, 1), np.clip(margin, 1, 4), shallow]
    return np.stack(np.broadcast_arrays(*terms), -1)


class EchoModel(TrainedModel[EchoCalibration]):
    """The network that finds the toe, necks and bulges in a trace, with its calibration and its trained `ranges`."""

    KIND, VERSION = "model of echoes", 1
    SHIPPED = Path(__file__).with_name("echo.safetensors")


load_model = EchoModel.load
