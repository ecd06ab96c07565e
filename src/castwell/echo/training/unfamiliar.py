"""Worlds with traits that the training lacked, to see what the model does when it is wrong about the world."""

from dataclasses import replace

import numpy as np
from scipy import ndimage, signal

from castwell.echo.physics.bar import Bar
from castwell.echo.physics.hammer import Sensor, pulse
from castwell.echo.recording import Array, Recording
from castwell.echo.training.prior import BarFlaw, EchoPrior


class UnfamiliarEchoPrior(EchoPrior):
    """A hammer whose cap bottoms out, a shaft ribbed by its auger, an enlarged base, a generator's whine, electrical
    spikes, an amplifier that squeezes its peaks, and now and then a blow that is clipped or hit twice.
    """

    PLAIN = 0.0

    def force(self, time_ms: Array, start_ms: Array, contact_ms: Array) -> Array:
        core = pulse(time_ms, start_ms + self.between(0.2, 0.4) * contact_ms, self.between(0.5, 0.7) * contact_ms)
        return pulse(time_ms, start_ms, 1.2 * contact_ms, 1.5) + self.between(0.3, 1.5) * core

    def bar(self, diameter: float, length: float) -> tuple[Bar, list[BarFlaw]]:
        bar, flaws = super().bar(diameter, length)
        depth = (bar.edges_m[1:] + bar.edges_m[:-1]) / 2
        wider = 1 + self.between(0, 0.05) * np.sin(2 * np.pi * (depth / self.between(1, 3) + self.rng.random()))
        if self.chance(0.25):
            wider *= 1 + self.between(0.3, 1.2) * np.clip(1 - (length - depth) / (1.5 * diameter), 0, 1)
        return replace(bar, impedance=bar.impedance * wider), flaws

    def noise(self, sensor: Sensor, count: int) -> Array:
        whine = np.sin(2 * np.pi * (self.spread(0.15, 1.5) * sensor.time_ms + self.rng.random((count, 1))))
        spikes = (self.rng.random(whine.shape) < 1 / sensor.samples) * self.rng.normal(0, 0.04, whine.shape)
        return super().noise(sensor, count) + self.spread(5e-4, 8e-3) * whine + spikes

    def test(self, bar: Bar, length_m: float, solid: bool, width_m: float | None) -> Recording:
        recording = super().test(bar, length_m, solid, width_m)
        squeeze = self.between(0.1, 0.5)
        blows = np.tanh(squeeze * recording.blows / np.abs(recording.blows).max()) / squeeze
        if len(blows) > 3 and self.chance(0.3):
            later = int(self.between(0.1, 0.6) * blows.shape[1])
            blows[0, later:] += self.between(0.25, 0.7) * blows[0, :-later]
        if len(blows) > 3 and self.chance(0.3):
            blows[1] *= self.between(2, 4)
        return replace(recording, blows=blows.clip(-1.45, 1.45))


class BlindEchoPrior(EchoPrior):
    """Other traits again, which are for scoring only: choose nothing by this world's figures.

    The tip crushes laitance, or its edge lands first, or the hammer's handle shakes. Each truck's concrete differs,
    the cage ends part of the way down, and the head is mushroomed. The sensor feels the surface wave, is stiffer one
    way than the other, and leaks its charge; its converter rings before a peak as well as after. Plant nearby thuds.
    """

    PLAIN = 0.0

    def force(self, time_ms: Array, start_ms: Array, contact_ms: Array) -> Array:
        kind, force = self.rng.random(), pulse(time_ms, start_ms, contact_ms, 1.5)
        if kind < 1 / 3:
            crushing = self.between(0.4, 0.8)
            return np.tanh(force / crushing) * (1 - self.between(0, 0.5) * (time_ms - start_ms) / contact_ms)
        if kind < 2 / 3:
            face = pulse(time_ms, start_ms + self.between(0.2, 0.45) * contact_ms, contact_ms, 1.5)
            return face + self.between(0.1, 0.4) * pulse(time_ms, start_ms, 0.6 * contact_ms)
        turns = self.between(1.5, 3.5) * (time_ms - start_ms) / contact_ms
        return force * (1 + self.between(0.08, 0.3) * np.sin(2 * np.pi * turns))

    def bar(self, diameter: float, length: float) -> tuple[Bar, list[BarFlaw]]:
        bar, flaws = super().bar(diameter, length)
        depth = (bar.edges_m[1:] + bar.edges_m[:-1]) / 2
        truck = ((length - depth) * np.pi * diameter**2 / 4 / self.between(4, 8)).astype(int)
        stiffer = self.rng.uniform(0.96, 1.04, truck.max() + 1)[truck]
        stiffer *= 1 + self.between(0, 0.04) * (depth < self.between(0.3, 1) * length)
        if self.chance(0.25):
            stiffer *= 1 + self.between(0.1, 0.4) * np.exp(-depth / self.between(0.15, 0.5))
        return replace(bar, impedance=bar.impedance * stiffer), flaws

    def noise(self, sensor: Sensor, count: int) -> Array:
        since = np.maximum(sensor.time_ms - self.rng.uniform(0, 3 * sensor.time_ms[-1], (count, 1)), 0)
        thuds = np.sin(2 * np.pi * self.spread(0.1, 0.8) * since) * np.exp(-since / self.spread(1, 6))
        return super().noise(sensor, count) + self.spread(0.003, 0.03) * thuds

    def test(self, bar: Bar, length_m: float, solid: bool, width_m: float | None) -> Recording:
        recording = super().test(bar, length_m, solid, width_m)
        blows, step = recording.blows, recording.step_ms
        if self.chance(0.4):
            crossing_ms = 1e3 * self.between(0.5, 1) * bar.diameter_m / (0.57 * bar.speed_m_s)
            later = ndimage.shift(blows, (0, crossing_ms / step), order=1, mode="nearest")
            blows = blows + self.between(-0.25, 0.25) * later
        if self.chance(0.4):
            blows = blows + self.between(-0.03, 0.03) * blows**2
        if self.chance(0.3):
            leak = signal.butter(1, 2e-3 * self.spread(5, 50) * step, "high")
            blows = signal.lfilter(*leak, blows - blows[:, :1])
        if self.chance(0.3):
            blows = ndimage.convolve1d(blows, signal.firwin(41, self.between(0.15, 0.4)), mode="nearest")
        return replace(recording, blows=blows)
