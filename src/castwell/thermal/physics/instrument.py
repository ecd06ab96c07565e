"""What instruments do to true temperatures."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from castwell.thermal.physics.pile import Solution
from castwell.thermal.physics.stack import Array


@dataclass(frozen=True)
class Instrument:
    """Standard deviations of an instrument's errors. The defaults are those of a digital sensor string."""

    noise_k: float = 0.05
    sensor_offset_k: float = 0.15
    wire_offset_k: float = 0.15
    gain: float = 0.0
    drift_k: float = 0.0

    def read(self, true_c: Array, hours: Array, rng: np.random.Generator, averaged: Array | float = 1.0) -> Array:
        """Readings (wire, depth, time), each the mean of ``averaged`` raw ones."""
        offset, gain, drift, pace, phase = rng.standard_normal((5, *true_c.shape[:2], 1), "f4")
        offset = self.sensor_offset_k * offset + self.wire_offset_k * rng.standard_normal((len(true_c), 1, 1), "f4")
        error = rng.standard_normal(true_c.shape, "f4") * (self.noise_k / np.sqrt(averaged)).astype("f4")
        error += self.gain * gain * (true_c - 20)
        error += self.drift_k * drift * np.sin(2 * pace * np.log1p(hours, dtype="f4") + 3 * phase)
        return true_c + offset + error


def smoothed(solution: Solution, blur_m: float) -> Solution:
    """As a fibre sees it: averaged along the wire by a Gaussian with this standard deviation."""
    if not blur_m:
        return solution
    sigma = blur_m / (solution.depth_m[1] - solution.depth_m[0])
    blurred = gaussian_filter1d(solution.temperature_c, sigma, axis=2, mode="nearest")
    return Solution(solution.hours, solution.depth_m, blurred)
