"""Simulated stretches of pile, stored free of instrument error so that every batch can draw its own."""

from typing import NamedTuple

import numpy as np

from castwell.core.pile import Pile
from castwell.learning import campaign
from castwell.learning.archive import Arrays
from castwell.learning.layers import Tensor
from castwell.thermal.model import features
from castwell.thermal.physics.flaws import KINDS
from castwell.thermal.physics.instrument import smoothed
from castwell.thermal.physics.pile import BuiltPile, Solution, solve_pile
from castwell.thermal.physics.stack import Array, Device
from castwell.thermal.training import prior as priors
from castwell.thermal.training.prior import FLAW_COUNT_SHARES, Stretch, ThermalPrior, Wiring

CAGES = 2  # reading a solved pile with a second cage costs almost nothing
STEPS_PER_KELVIN = 200


class FlawColumns(NamedTuple):
    """The columns of `flaw_table`.

    Attributes
    ----------
    kind
        Its place in `KINDS`.
    north, east
        Of the centroid, over the radius.
    fullness
        The volume lost, over that of the worst section carried through the whole height.
    """

    kind: Tensor
    top_m: Tensor
    bottom_m: Tensor
    loss: Tensor
    north: Tensor
    east: Tensor
    fullness: Tensor


def flaw_table(pile: Pile, built: BuiltPile) -> Array:
    """A row of `FlawColumns` for each flaw."""
    rows = []
    for flaw in built.flaws:
        radius = float(pile.profile((flaw.top_m + flaw.bottom_m) / 2).radius_m)
        loss, centroid, volume = flaw.measure(radius)
        full = max(loss, 1e-6) * np.pi * radius**2 * (flaw.bottom_m - flaw.top_m)
        north, east = centroid.real / radius, centroid.imag / radius
        rows.append(FlawColumns(KINDS.index(flaw.kind), flaw.top_m, flaw.bottom_m, loss, north, east, volume / full))
    return np.array(rows, "f4").reshape(-1, len(FlawColumns._fields))


def true_cover_m(built: BuiltPile, paths: Array, depth_m: Array) -> Array:
    """The concrete outside each wire (wire, depth), as far as the bore's wall or a neck; negative in soil."""
    rays = np.linspace(-np.pi, np.pi, 25)[:, None]
    wall = built.bore_m(rays, depth_m) + 0 * rays
    for flaw in built.flaws:
        if flaw.kind == "neck":
            here = (flaw.top_m <= depth_m) & (depth_m <= flaw.bottom_m)
            wall = np.where(here, np.minimum(wall, flaw.stretches(depth_m)(rays)[0]), wall)
    nearest = np.rint((np.angle(paths) + np.pi) * 12 / np.pi).astype(int)
    return np.take_along_axis(wall, nearest, 0) - np.abs(paths)


def _stretch(prior: ThermalPrior, pile: Pile, spacing_m: float) -> Stretch:
    step = features.level_step_m(spacing_m)
    if pile.length_m < (features.MOST_LEVELS - 1) * step:
        return 0.0, pile.length_m
    length = (features.WINDOW_LEVELS - 0.01) * step
    top = float(np.clip(prior.between(-0.8, 1.8), 0, 1)) * (pile.length_m - length)
    return top, pile.length_m if top + length > pile.length_m - 1e-6 else top + length


def simulate_shard(rng: np.random.Generator, count: int, *, device: Device = "cpu") -> Arrays:
    """`CAGES` cases for each of ``count`` stretches."""
    prior, cases = ThermalPrior(rng), []
    for _ in range(count):
        pile, spacing = prior.design(), prior.spacing_m()
        stretch = _stretch(prior, pile, spacing)
        built = prior.built(pile, stretch, rng.choice(len(FLAW_COUNT_SHARES), p=FLAW_COUNT_SHARES))
        wirings = [prior.wiring(pile, stretch, spacing) for _ in range(CAGES)]
        cases += solve_cases(pile, built, wirings, stretch, spacing, device)
    return campaign.pack(cases)


def solve_cases(
    pile: Pile, built: BuiltPile, wirings: list[Wiring], stretch: Stretch, spacing_m: float, device: Device = "cpu"
) -> list[Arrays]:
    """One solve, and a case for each cage that reads it."""
    solution = solve_pile(
        built,
        lambda depth: np.vstack([wiring.paths(depth) for wiring in wirings]),
        features.KNOTS_H[-1],
        refinement=1.0,
        stretch_m=stretch,
        device=device,
    )
    parts = np.split(solution.temperature_c, np.cumsum([len(w.cage.azimuth_rad) for w in wirings])[:-1], axis=1)
    flaws = flaw_table(pile, built)

    def case(wiring: Wiring, part: Array) -> Arrays:
        along = smoothed(Solution(solution.hours, solution.depth_m, part), wiring.blur_m)
        design = features.design_table(pile, wiring.cage, wiring.depth_m[0], spacing_m, stretch)
        levels = features.Levels(*design.T).depth_m.astype(float)
        offset = wiring.offset_m(levels)
        return {
            "temperature": np.rint(along.at(wiring.depth_m, features.KNOTS_H) * STEPS_PER_KELVIN).astype("i2"),
            "depth_m": wiring.depth_m.astype("f4"),
            "azimuth_rad": wiring.cage.azimuth_rad.astype("f4"),
            "instrument": np.array([spacing_m, wiring.blur_m], "f4"),
            "design": design,
            "flaws": flaws,
            "offset_m": np.column_stack([offset.real, offset.imag]).astype("f2"),
            "cover_m": true_cover_m(built, wiring.paths(levels), levels).astype("f2"),
        }

    return [case(wiring, part) for wiring, part in zip(wirings, parts, strict=True)]


_FIRST_RANGES = {"diameter_m": (0.4, 3.0), "length_m": (5.0, 100.0), "wires": (3, 16), "spacing_m": (0.1, 0.6)}
DATASET = campaign.Dataset("piles", simulate_shard, 250, [priors], _FIRST_RANGES | {"cover_m": (0.05, 0.2)})
