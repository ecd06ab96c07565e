"""castwell's section network and its inputs.

The eight probes become a Fourier series round the ring, and each term's history a few principal components. Both
steps are orthonormal, so white noise on the readings is the same white noise on these coefficients. The section is
then turned and mirrored into a standard pose, which spares the network from learning all sixteen.
"""

from typing import NamedTuple

import numpy as np

from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights, dense, new_dense, normalise, relu, whitening
from castwell.thermal.physics.stack import Array
from castwell.thermal.sections.problem import KNOWN, NOISE_K, RANGES

ORDERS = np.array([0] * 14 + [1] * 8 + [2] * 6 + [3] * 5 + [4] * 4 + [0] * 10)  # of each coefficient round the ring
GROUPS = [slice(a, b) for a, b in ((0, 14), (14, 22), (22, 28), (28, 33), (33, 37), (37, 47))]
RING, CENTRE = slice(GROUPS[1].start, GROUPS[4].stop), GROUPS[5]
ESTIMATES = ["area_m2", "x_m", "y_m", "cage_shift_m", "beta", "tau_h", "q_max_kj_kg"]
WIDTH, BLOCKS = 192, 4
_INPUTS = 3 + 3 + 2 * 14 + 4 * 23 + 23 + 2 * 10
_LOW, _HIGH = np.array([RANGES[name] for name in KNOWN]).T


class Pose(NamedTuple):
    """A vector v of the standard pose is ``turn`` × v in the section, after conjugating it where ``mirrored``."""

    turn: Array
    mirrored: Array

    def into(self, vector: Array) -> Array:
        turned = vector * self.turn.conj()
        return np.where(self.mirrored, turned.conj(), turned)

    def out_of(self, vector: Array) -> Array:
        return np.where(self.mirrored, vector.conj(), vector) * self.turn


def harmonics(rise: Array) -> list[Array]:
    """From temperature rises (section, 9, time): orders 0 to 4 round the ring, and the centre."""
    series = np.fft.rfft(rise[:, :8], axis=1, norm="ortho").conj()
    return [*(series[:, order] * (2**0.5 if order % 4 else 1) for order in range(5)), rise[:, 8] + 0j]


def new_basis(rise: Array) -> Array:
    """Orthonormal histories (time, coefficient) for each term, from noise-free sections."""
    bases = []
    for term, group in zip(harmonics(rise), GROUPS, strict=True):
        rows = np.vstack([term.real, term.imag])
        # Faint histories count too, or the basis would fit only the largest defects.
        basis = whitening(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 10) ** 0.7, group.stop - group.start)
        bases.append(basis / np.linalg.norm(basis, axis=0))
    return np.hstack(bases)


def coefficients(rise: Array, basis: Array) -> Array:
    """Complex coefficients (section, coefficient). Those of orders 0 and 4 are real."""
    terms = zip(harmonics(rise), GROUPS, strict=True)
    return np.hstack(
        [term.real @ basis[:, group] + 1j * (term.imag @ basis[:, group]) for term, group in terms]
    ).astype("c8")


def noise(rng: np.random.Generator, count: int, size_k: Array | float = NOISE_K) -> Array:
    """What white noise on every reading adds to the coefficients."""
    real, imaginary = size_k * rng.standard_normal((2, count, len(ORDERS)), "f4")
    return real + 1j * (imaginary * (ORDERS % 4 > 0))


def inputs(values: Array, known: Array, has_centre: Array) -> tuple[Array, Pose]:
    """The network's raw inputs, and the pose in which they are given.

    The pose puts the first order's second component, which a defect moves and a shifted cage hardly does, between
    0 and 22.5°. Ratios to the section's warmth and to their own size are given because the network can't divide.
    """
    pointer = values[:, GROUPS[1].start + 1]
    eighth = np.rint(np.angle(pointer) * 4 / np.pi).astype(int) % 8
    turns = np.exp(0.25j * np.pi * np.arange(8)).astype("c8")
    pose = Pose(turns[eighth], (pointer * turns[eighth].conj()).imag < 0)
    ring = values[:, RING] * (turns.conj()[:, None] ** ORDERS[RING]).astype("c8")[eighth]
    ring.imag *= np.where(pose.mirrored, np.float32(-1), np.float32(1))[:, None]
    mean, size = values[:, GROUPS[0]].real, np.abs(ring)
    warmth = np.linalg.norm(mean, axis=1, keepdims=True) + 10
    centre = values[:, CENTRE].real * has_centre[:, None]
    core = np.linalg.norm(centre, axis=1, keepdims=True) + 10
    relative, bounded = ring / warmth, ring / (size + 0.3) ** 0.75
    parts = [
        (known - _LOW) / (_HIGH - _LOW),
        has_centre[:, None],
        np.log(warmth),
        np.log(core / warmth) * has_centre[:, None],
    ]
    parts += [mean, mean / warmth, relative.real, relative.imag, bounded.real, bounded.imag, np.log(size + 0.15)]
    return np.concatenate([*parts, centre / warmth, centre / core], 1, dtype="f4"), pose


def new_weights(rng: np.random.Generator, basis: Array, examples: Array) -> Arrays:
    """Untrained weights, with the basis and with a standardisation that suits these example inputs."""
    weights = {"fixed.basis": basis, "fixed.mean": examples.mean(0), "fixed.scale": 1 / (examples.std(0) + 1e-6)}
    weights["fixed.scale"] *= examples.std(0) > 1e-6  # the imaginary parts of order 4 are always zero
    weights |= new_dense(rng, "first", _INPUTS, WIDTH) | new_dense(rng, "last", WIDTH, 1 + len(ESTIMATES), 0.1)
    for block in range(BLOCKS):
        weights |= new_dense(rng, f"{block}.open", WIDTH, WIDTH, 1.4)
        weights |= new_dense(rng, f"{block}.gate", WIDTH, WIDTH, 0.5)
        weights |= new_dense(rng, f"{block}.close", WIDTH, WIDTH, 0.4)
    return weights


def forward(xp: Namespace, weights: Weights, raw: Tensor, radius_m: Tensor) -> tuple[Tensor, Tensor]:
    """The logit of a defect, and the `ESTIMATES` in the standard pose. Area and centroid suppose there is one."""
    x = dense(weights, "first", (raw - weights["fixed.mean"]) * weights["fixed.scale"])
    for block in range(BLOCKS):
        unit = normalise(xp, x)
        hidden = relu(xp, dense(weights, f"{block}.open", unit)) * (1 + dense(weights, f"{block}.gate", unit))
        x = x + dense(weights, f"{block}.close", hidden)
    said = dense(weights, "last", normalise(xp, x))
    middle, spread = xp.array([0.5, 0, 0, 0.033, 1, 19, 350]), xp.array([0.5, 0.5, 0.5, 0.02, 0.25, 7, 50])
    size = radius_m[:, None] ** xp.array([2.0, 1, 1, 0, 0, 0, 0])
    return 6 * said[:, 0], (middle + spread * said[:, 1:]) * size
