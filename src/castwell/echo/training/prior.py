"""The world that the model learns from: piles, ground, hammers and instruments, drawn at random.

A data set records `RANGES`, and passes them on to the models that are trained on it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import fft, signal

from castwell.echo.model.inference import SIZED_OVER_M
from castwell.echo.physics.bar import Bar
from castwell.echo.physics.hammer import Mode, Sensor, pulse, respond
from castwell.echo.physics.solid import solve
from castwell.echo.recording import USUAL_SPEED_M_S, Array, Recording
from castwell.learning.prior import Between, Either, Prior, rarely_wide

RANGES = {
    "diameter_m": (0.25, 3.0),
    "length_m": (2.5, 60.0),
    "wave_speed_m_s": (3200.0, 4600.0),
    "contact_ms": (0.35, 3.5),
    "step_ms": (0.008, 0.08),
    "neck_impedance": (0.1, 0.85),
    "shear_m_s": (40.0, 450.0),
}
DIAMETER_M = rarely_wide((0.35, 1.25), RANGES["diameter_m"], 0.17)
WAVE_SPEED_M_S = rarely_wide((3600, 4400), RANGES["wave_speed_m_s"])
DAMPING = rarely_wide((0.002, 0.016), (0.002, 0.035))
ROUGHNESS_SCALE_M = rarely_wide((0.8, 1.3), (0.5, 4), 0.3)
SHEAR_M_S = rarely_wide((55, 330), RANGES["shear_m_s"])
NECK_IMPEDANCE = Either(0.85, Between(0.28, 0.82), Between(*RANGES["neck_impedance"]))
SHORT_SHARE = Either(0.75, Between(0.45, 0.85), Between(0.12, 0.45))  # of the design length, in a pile that is short
CONTACT_MS = rarely_wide((0.55, 1.7), RANGES["contact_ms"], 0.25)
STEP_MS = rarely_wide((0.018, 0.04), RANGES["step_ms"], 0.15)
RINGING_CYCLES = rarely_wide((0.38, 0.54), (0.3, 0.65))  # while a wave crosses the head
RINGING_DAMPING = rarely_wide((0.025, 0.13), (0.02, 0.3))
RUMBLE_HZ = rarely_wide((400, 800), (100, 2000), 0.4)


class BarFlaw(NamedTuple):
    """``ratio`` is the impedance over the design's: a harmonic mean over the worst 0.3 m. A bulge's is over 1."""

    top_m: float
    bottom_m: float
    ratio: float


@dataclass(frozen=True)
class SimulatedEcho:
    """A pile, what the engineer was told of it, and its test. A pile that is broken through ends at the break.

    A barrette has a ``width_m``, and its bar has the same area.
    """

    bar: Bar
    design_m: float | None
    flaws: list[BarFlaw]
    recording: Recording
    width_m: float | None = None


class FlawShape(NamedTuple):
    """A flaw as it is drawn. ``taper`` is zero for square ends, and otherwise the skew of its profile."""

    top_m: float
    bottom_m: float
    ratio: float
    taper: float = 0.0


class EchoPrior(Prior):
    """Most draws are ordinary; each trait is now and then taken from its whole range.

    There are so many odd traits that hardly a case would lack them all by chance. So a share of the cases are plain:
    an even shaft in a few layers of ground, a clean push and a faithful instrument.
    """

    PLAIN = 0.45
    plain = False  # whether the case that is being drawn is

    def odd(self, share: float) -> bool:
        """Whether the case has a trait that this share of the cases have, among those that are not plain."""
        return not self.plain and self.chance(share)

    def wander(self, along: Array) -> Array:
        """A smooth random function with a variance of one, which forgets its value over about one unit."""
        turns, phases = self.rng.normal(size=8), self.rng.uniform(0, 2 * np.pi, 8)
        return 0.5 * np.cos((along[..., None] * turns + phases).astype("f4")).sum(-1)

    def case(self) -> SimulatedEcho:
        self.plain = self.chance(self.PLAIN)
        diameter, width = DIAMETER_M(self.rng), None
        if self.odd(0.07):  # a barrette
            width = self.between(1.3, 3.2)
            diameter = float(np.sqrt(4 / np.pi * width * self.between(0.5, min(1.5, 0.6 * width))))
        design = diameter * rarely_wide((7, min(52, 30 / diameter) + 1), (5, 70), 0.15)(self.rng)
        if diameter < 0.8 and self.chance(0.1):  # slender, as augered piles are
            design = diameter * self.between(30, 65)
        design = float(np.clip(design, *RANGES["length_m"]))
        if self.chance(0.13):
            length = max(design * SHORT_SHARE(self.rng), 1.5)
        else:
            length = design * (1 + self.rng.normal(0, 0.015) if self.chance(0.8) else self.between(0.85, 1.2))
        bar, flaws = self.bar(diameter, length)
        cracked = bar.impedance.min() < 0.09  # a bar holds a thin crack exactly, and the solid's grid blurs it
        solid = self.chance(0.9 if width else 0.25 if cracked else 0.58)
        recording = self.test(bar, max(design, length), solid, width)
        return SimulatedEcho(bar, None if self.chance(0.12) else design, flaws, recording, width)

    def bar(self, diameter: float, length: float) -> tuple[Bar, list[BarFlaw]]:
        shapes = self.shapes(length)
        corners = [np.linspace(top, bottom, 9 if tapers else 2) for top, bottom, _, tapers in shapes]
        edges = np.unique(np.concatenate([np.linspace(0, length, int(length / 0.25) + 6), *corners]).clip(0, length))
        depth, heights = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        impedance, speed_ratio, flaws = self._shaft(depth, length), np.ones(len(depth)), []
        layer = None
        if length > 4.5 and self.chance(0.4 if self.plain else 0.22):  # overbreak through a layer
            top = self.between(1.2, min(0.75 * length, 30 if self.odd(0.4) else 7))
            layer, extra = (top, top + self.spread(1.2, 7)), self.spread(0.12, 0.6)
            upper, lower = (np.tanh((depth - end) / self.spread(0.05, 0.7)) for end in layer)
            impedance += extra * (upper - lower) / 2
            flaws.append(BarFlaw(top, min(layer[1], length), 1 + extra))
        for top, bottom, ratio, tapers in shapes:
            along = np.clip((depth - top) / (bottom - top), 0, 1)
            share = ((along > 0) & (along < 1)) * (np.sin(np.pi * along**tapers) ** 2 if tapers else 1.0)
            impedance += share * (ratio - impedance if ratio < 1 else ratio - 1)
            if 0.55 < ratio < 1 and self.odd(0.15):  # weak concrete of full section
                speed_ratio *= 1 - share * (1 - ratio)
            cells = np.flatnonzero(share >= 0.5 * share.max())
            top, bottom = edges[cells[0]], edges[cells[-1] + 1]
            give = np.append(0, np.cumsum(heights / impedance))
            starts = np.linspace(min(top, bottom - SIZED_OVER_M), max(top, bottom - SIZED_OVER_M), 9).clip(0)
            sizes = SIZED_OVER_M / (np.interp(starts + SIZED_OVER_M, edges, give) - np.interp(starts, edges, give))
            flaws.append(BarFlaw(top, bottom, min(sizes.min(), 0.9) if ratio < 1 else ratio))
        if self.odd(0.15):  # the concrete is denser under its own weight
            faster = 1 + self.between(0, 0.08) * (depth / length - 0.5)
            impedance, speed_ratio = impedance * faster, speed_ratio * faster
        shear, toe_shear = self.ground(depth, length)
        if layer and self.chance(0.5):
            shear = np.where((depth > layer[0]) & (depth < layer[1]), self.between(60, 350), shear)
        bar = Bar(
            diameter,
            WAVE_SPEED_M_S(self.rng),
            edges,
            impedance,
            shear,
            toe_shear,
            damping=DAMPING(self.rng),
            speed_ratio=speed_ratio,
            contact=self.spread(0.25, 1.3) if self.odd(0.3) else 1.0,
            poisson=self.between(0.1, 0.25) if self.odd(0.3) else 0.0,
        )
        return bar, sorted(flaws, key=lambda flaw: flaw.ratio > 1)

    def shapes(self, length: float) -> list[FlawShape]:
        """Flaws that lie apart."""
        wanted = [self.neck(length) for _ in range(int(np.searchsorted([0.38, 0.88, 0.975], self.rng.random())))]
        if length > 8 and self.odd(0.06):  # a long taper echoes almost as the ground does, so it takes many to learn
            height = self.between(5, min(13, length - 1.5))
            top, ratio = self.between(0.5, length - height - 0.7), self.between(0.45, 0.75)
            wanted.insert(0, FlawShape(top, top + height, ratio, self.spread(0.7, 1.5)))
        if self.odd(0.08):  # the breaker cracked the head
            top = self.between(0.25, 2.0)
            wanted.insert(0, FlawShape(top, top + 0.02, self.spread(0.003, 0.08)))
        while self.chance(0.18):
            top, tapers = self.between(0.03, 0.9) * length, self.chance(0.7) * self.spread(0.6, 1.6)
            bottom = top + self.between(0.5, 2.2) * (2 if tapers else 1)
            wanted.append(FlawShape(top, bottom, self.spread(1.15, 1.8), tapers))
        kept: list[FlawShape] = []
        for top, bottom, ratio, tapers in wanted:
            clear = all(top > other.bottom_m + 0.3 or bottom < other.top_m - 0.3 for other in kept)
            if clear and (bottom if tapers else top) < length - 0.6:
                kept.append(FlawShape(top, min(bottom, length), ratio, tapers))
        return kept

    def neck(self, length: float) -> FlawShape:
        top = self.between(0.8, max((0.8 if self.chance(0.7) else 0.95) * length, 1))
        ratio = NECK_IMPEDANCE(self.rng)
        kind = self.rng.random()
        if kind < (0.04 if self.plain else 0.1):  # long and gentle
            top = self.between(0.5, max(0.55 * length, 1))
            return FlawShape(top, top + self.between(3, 9), min(ratio, 0.78), self.spread(0.7, 1.5))
        if kind < 0.75 or (self.plain and self.chance(0.5)):
            return FlawShape(top, top + self.between(0.25, 1.3), ratio)
        if kind < 0.85:
            return FlawShape(top, top + self.between(0.8, 3.5), ratio, self.spread(0.5, 2))
        if kind < 0.93:  # a long one, or a step that goes on to the toe
            return FlawShape(top, top + self.spread(1.3, 30), min(ratio, 0.74))
        return FlawShape(top, top + 0.02, self.spread(0.002, 0.08))  # a crack, or nearly a break

    def _shaft(self, depth: Array, length: float) -> Array:
        """The impedance of a sound shaft: rough, and sometimes tapering or wider where a casing stood."""
        knots = np.arange(-self.rng.random(), length / (gap := ROUGHNESS_SCALE_M(self.rng)) + 1) * gap
        impedance = 1 + self.between(0, 0.075) * np.interp(depth, knots, self.rng.normal(size=len(knots)).clip(-3, 3))
        if self.odd(0.2):
            impedance += self.between(0, 0.035) * self.wander(depth / self.spread(0.1, 0.8))
        if self.chance(0.13):
            impedance += self.between(0.03, 0.32) * (depth < self.between(1, 8))
        if self.odd(0.12):
            impedance += self.between(-0.15, 0.12) * depth / length
        return impedance

    def ground(self, depth: Array, length: float) -> tuple[Array, float]:
        """Shear-wave speeds along the shaft and under the toe."""
        layers = int(self.rng.integers(1, 5))
        speeds = np.array([SHEAR_M_S(self.rng) for _ in range(layers)])
        shear = speeds[np.searchsorted(np.sort(self.rng.random(layers - 1)) * length, depth)]
        if self.odd(0.2):
            shear = shear * (0.2 + depth / length) ** self.between(0.2, 0.5)
        if self.odd(0.2):  # thin beds
            beds = np.sort(self.rng.uniform(0, length, int(length / self.between(1, 3))))
            shear = shear * self.rng.lognormal(0, self.between(0.1, 0.3), len(beds) + 1)[np.searchsorted(beds, depth)]
        if self.odd(0.08):  # standing clear of the ground
            shear = shear * (depth > self.between(0.3, 0.3 * length if self.chance(0.8) else 1.5 * length))
        kind = self.rng.random()
        if kind < 0.2:
            rock = self.between(600, 2200)
            if self.chance(0.25):  # socketed into its weathered top
                shear = np.where(depth > length - self.between(0.3, 2), rock * self.between(0.3, 0.6), shear)
            return shear, rock
        return shear, shear[-1] * (self.between(0, 1) if kind < 0.29 else self.between(1, 2.6))

    def force(self, time_ms: Array, start_ms: Array, contact_ms: Array) -> Array:
        """No list of hammers is complete, so some pushes are bent out of shape at random, each blow's much alike."""
        since = np.maximum(time_ms - start_ms, 0) / contact_ms
        force = self._push(since, (time_ms[1] - time_ms[0]) / contact_ms.mean())
        if self.odd(0.35):
            touching, scale = (force > 1e-4).any(0), self.spread(0.08, 0.35)
            along = since[:, touching] / scale + self.between(0, 0.5) * self.rng.normal(size=start_ms.shape)
            force[:, touching] *= np.exp(self.between(0.4, 1.6) * np.sqrt(scale) * self.wander(along))
        return force / force.max(1, keepdims=True)

    def _push(self, since: Array, step: float) -> Array:
        """An elastic tip pushes evenly. One that yields, or a dusty head, gives a lopsided push that lingers.

        Times are in lengths of the contact.
        """
        kind = self.rng.random()
        if kind < 0.17 and not self.plain:
            rise = self.spread(2, 9)
            since = since / (0.19 * np.sqrt(rise))
            return (since * np.exp(1 - since)) ** rise
        if kind < 0.27:
            skew = self.spread(0.6, 1.35)
            return pulse(since**skew, 0, 1, self.between(1.3, 2.5) / min(skew, 1))
        force = pulse(since, 0, 1, self.between(1.2, 3.5) if self.chance(0.45) else 2.0)
        if kind < 0.4 and not self.plain:
            memory = np.exp(-step / self.spread(0.1, 1))
            force = force + self.between(0.1, 0.9) * signal.lfilter([1 - memory], [1, -memory], force)
        return force

    def coupling(self, contact: float) -> Array:
        """Any linear filter between head and record that soon forgets, for a contact of so many samples."""
        since = np.arange(0, 4, 1 / (self.spread(0.05, 0.35) * contact + 1))
        response = self.wander(since * self.spread(0.5, 3)) * since * np.exp(-1.5 * since)
        response *= self.between(0.1, 0.6) / np.abs(fft.rfft(response, 4 * len(since))).max()
        response[0] = 1
        return response

    def ringing(self, bar: Bar, blows: int, span_m: float) -> tuple[Mode, ...]:
        """The head's first radial mode; and now and then its flexing, a stray mode, or the starter bars' hum."""
        across = RINGING_CYCLES(self.rng) * bar.speed_m_s / span_m
        size = self.between(0, 1.1) * (-0.4 if self.odd(0.08) else 1)
        modes = [Mode(across, RINGING_DAMPING(self.rng), size * self.rng.uniform(0.3, 1, (blows, 1)))]
        if self.odd(0.15):
            sizes = self.spread(0.1, 1.2) * self.rng.uniform(0.5, 1, (blows, 1))
            modes.append(Mode(self.spread(1100, 6000), self.spread(0.04, 0.25), sizes))
        if self.odd(0.15):
            flexing = self.between(0.17, 0.33) * bar.speed_m_s / span_m
            sizes = self.between(-0.3, 0.4) * self.rng.uniform(-0.3, 1, (blows, 1))
            modes.append(Mode(flexing, self.between(0.08, 0.25), sizes))
        if self.odd(0.06):
            sizes = self.spread(0.005, 0.08) * self.rng.uniform(0.5, 1, (blows, 1))
            modes.append(Mode(self.spread(80, 900), self.spread(0.01, 0.06), sizes))
        return tuple(modes)

    def test(self, bar: Bar, length_m: float, solid: bool, width_m: float | None) -> Recording:
        """Blows with a hammer and an instrument that were chosen for a pile of this length.

        A ``solid`` rings by itself. Real heads are not so regular, so the rest are bars with a ringing drawn at random.
        """
        rng, count = self.rng, 1 if self.odd(0.12) else int(self.rng.integers(2, 7))
        toe_ms = 2e3 * length_m / USUAL_SPEED_M_S
        contact, span_m = CONTACT_MS(rng), width_m or bar.diameter_m
        if self.chance(0.7 if solid or span_m > 1.4 else 0.1):  # a wide head gets a heavier hammer
            contact = max(contact, min(self.between(0.65, 1.4) * span_m, RANGES["contact_ms"][1]))
        contact = float(np.clip(contact, toe_ms / 30, toe_ms * 0.7))
        step = min(STEP_MS(rng), contact / 12)
        lead = self.between(0.4, 2)
        span = self.between(25, 45) if self.chance(0.4) else toe_ms * self.between(1.3 - self.chance(0.08), 3)
        sensor = Sensor(
            step,
            int((lead + max(span, 4 * contact, toe_ms * 1.3 * (span >= 25))) / step),
            "velocity" if self.chance(0.2) else "acceleration",
            band_hz=1e3 * self.between(3.5, 7) / contact,
            mount=Mode(self.spread(1500, 9000), self.between(0.08, 0.4)) if self.odd(0.2) else None,
            high_pass_hz=self.spread(3, 80) if self.odd(0.2) else 0.0,
        )
        contacts = contact * (1 + self.between(0.05, 0.2) * rng.uniform(-1, 1, (count, 1)))
        force = self.force(sensor.time_ms, lead + rng.uniform(-0.2, 0.2, (count, 1)), contacts)
        modes = self.ringing(bar, count, span_m)
        if solid:
            creep, poisson = self.between(0, 250) if self.chance(0.6) else 0.0, self.between(0.15, 0.26)
            distance = self.between(0.12, 0.6) if width_m else self.between(0.27, 0.8)
            body = solve(
                bar, sensor.time_ms[-1], distance=distance, poisson=poisson, width_m=width_m, relaxation_hz=creep
            )
            blows = respond(body, force, sensor, modes[1:])
        else:
            blows = respond(bar, force, sensor, modes)
        if self.odd(0.15):  # an analogue filter, which delays and rings
            corner = min(self.between(1.5, 5) / contact, 0.3 / step)
            blows = signal.lfilter(*signal.butter(2 + 2 * self.chance(0.5), 2 * corner * step), blows)
        if self.odd(0.25):
            blows = signal.lfilter(self.coupling(contact / step), [1], blows)
        if self.odd(0.12):  # the blow shifts the sensor's zero, and the shift dies away
            fading = np.exp(-np.maximum(sensor.time_ms - lead, 0) / self.spread(4, 40))
            shift = np.cumsum(force, 1) / force.sum(1, keepdims=True) * fading
            shift *= self.between(-0.3, 0.45) * rng.uniform(-0.3, 1.5, (count, 1))
            blows += shift if sensor.signal == "velocity" else np.gradient(shift, 1e-3 * step, axis=1)
        blows /= np.abs(blows).max(1, keepdims=True)
        blows += self.noise(sensor, count)
        if self.odd(0.12):  # a coarse converter, or one whose range is little used
            blows = np.round(blows * self.spread(300, 4000))
        return Recording(blows, step, sensor.signal)

    def noise(self, sensor: Sensor, count: int) -> Array:
        """Hiss, offset, the mains' hum and the rumble of plant nearby, against each blow's peak."""
        size = fft.next_fast_len(sensor.samples, real=True)
        hertz = fft.rfftfreq(size, 1e-3 * sensor.step_ms)
        rumble = 1 / (1 + (hertz / RUMBLE_HZ(self.rng)) ** 2)
        quiet = self.spread(0.02, 1) if self.chance(0.1) else self.spread(1, 4) if self.chance(0.08) else 1
        rumble *= self.spread(4e-4, 1e-2) / np.sqrt((rumble**2).mean())
        level = quiet * np.sqrt(size / 2) * np.hypot(self.spread(4e-4, 5e-3), rumble)
        noise = fft.irfft(level * self.rng.normal(size=(count, len(hertz), 2)).view(complex)[..., 0], size)
        noise = noise[:, : sensor.samples] + self.rng.normal(0, 0.005, (count, 1))
        if self.odd(0.12):
            turns = (0.05 if self.chance(0.5) else 0.06) * sensor.time_ms + self.rng.random((count, 1))
            noise += self.spread(3e-4, 5e-3) * np.sin(2 * np.pi * turns)
        return noise
