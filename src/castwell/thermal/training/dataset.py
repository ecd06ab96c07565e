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
from castwell.thermal.training import foundations, ground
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
        Of the centroid, over the radius; in a panel, over half the width and half the thickness.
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
        edge = (pile.thickness_m or 2 * radius) / 2
        loss, centroid, volume = flaw.measure(edge, built.half_width_m)
        full = max(loss, 1e-6) * np.pi * radius**2 * (flaw.bottom_m - flaw.top_m)
        north, east = centroid.real / (built.half_width_m or edge), centroid.imag / edge
        rows.append(FlawColumns(KINDS.index(flaw.kind), flaw.top_m, flaw.bottom_m, loss, north, east, volume / full))
    return np.array(rows, "f4").reshape(-1, len(FlawColumns._fields))


def true_cover_m(built: BuiltPile, paths: Array, depth_m: Array) -> Array:
    """The concrete outside each wire (wire, depth), as far as the bore's wall or a neck; negative in soil."""
    rays = np.angle(paths)
    grid = np.linspace(-np.pi, np.pi, 25)[:, None]
    wall = np.take_along_axis(
        built.bore_m(grid, depth_m) + 0 * grid, np.rint((rays + np.pi) * 12 / np.pi).astype(int), 0
    )
    across = np.abs(np.sin(rays)) if built.half_width_m else 1.0
    for flaw in built.flaws:
        if flaw.kind == "neck":
            inner, outer = flaw.stretches(depth_m)(rays)
            here = (flaw.top_m <= depth_m) & (depth_m <= flaw.bottom_m) & (outer > inner)
            wall = np.where(here, np.minimum(wall, inner * across), wall)
    return wall - np.abs(paths) * across


def true_radius_m(built: BuiltPile, depth_m: Array) -> Array:
    """The radius of a circle with the concrete's area at each depth; in a panel, half the trench's mean thickness."""
    rays = (np.arange(36)[:, None] + 0.5) * np.pi / 18
    wall = built.bore_m(rays, depth_m) + 0 * rays
    squares = wall**2
    for flaw in () if built.half_width_m else built.flaws:
        if flaw.kind != "weak_concrete":
            inner, outer = np.minimum(np.broadcast_arrays(*flaw.stretches(depth_m)(rays)), wall)
            squares -= (outer**2 - inner**2) * ((flaw.top_m <= depth_m) & (depth_m <= flaw.bottom_m))
    return np.sqrt(squares.mean(0).clip(0))


def _stretch(prior: ThermalPrior, pile: Pile, spacing_m: float) -> Stretch:
    step = features.level_step_m(spacing_m)
    if pile.length_m < (features.WINDOW_LEVELS - 0.01) * step:
        return 0.0, pile.length_m
    length = (features.WINDOW_LEVELS - 0.01) * step
    top = float(np.clip(prior.between(-0.8, 1.8), 0, 1)) * (pile.length_m - length)
    return top, pile.length_m if top + length > pile.length_m - 1e-6 else top + length


def simulate_shard(rng: np.random.Generator, count: int, *, device: Device = "cpu") -> Arrays:
    """`CAGES` cases for each of ``count`` stretches."""
    worlds, cases = [world(rng) for world in foundations.WORLD_SHARES], []
    for _ in range(count):
        prior = worlds[rng.choice(len(worlds), p=list(foundations.WORLD_SHARES.values()))]
        pile, spacing = prior.design(), prior.spacing_m()
        stretch = _stretch(prior, pile, spacing)
        built = prior.built(pile, stretch, rng.choice(len(FLAW_COUNT_SHARES), p=FLAW_COUNT_SHARES))
        if not isinstance(prior, foundations.PlainPrior):
            built = ground.with_local_ground(built, stretch, prior)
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
        refinement=1.0 if built.half_width_m else 1.15,
        stretch_m=stretch,
        device=device,
    )
    parts = np.split(solution.temperature_c, np.cumsum([len(w.cage.azimuth_rad) for w in wirings])[:-1], axis=1)
    flaws = flaw_table(pile, built)

    def case(wiring: Wiring, part: Array) -> Arrays:
        along = smoothed(Solution(solution.hours, solution.depth_m, part), wiring.blur_m)
        design = features.design_table(pile, wiring.cage, wiring.depth_m[0], spacing_m, stretch)
        levels = features.Levels(*design.T).depth_m.astype(float)
        cage, offset = wiring.cage, wiring.offset_m(levels)
        offset = {"cage": offset, "axis": 0 * offset, "panel": 1j * offset.imag}[cage.layout]  # what wires can tell
        return {
            "temperature": np.rint(along.at(wiring.true_depth_m, features.KNOTS_H) * STEPS_PER_KELVIN).astype("i2"),
            "depth_m": wiring.depth_m.astype("f4"),
            "azimuth_rad": wiring.cage.azimuth_rad.astype("f4"),
            "places": features.panel_places(cage),
            "radius_m": true_radius_m(built, levels).astype("f4"),
            "instrument": np.array([spacing_m, wiring.blur_m], "f4"),
            "design": design,
            "flaws": flaws,
            "offset_m": np.column_stack([offset.real, offset.imag]).astype("f2"),
            "cover_m": true_cover_m(built, wiring.paths(levels), levels).astype("f2"),
        }

    return [case(wiring, part) for wiring, part in zip(wirings, parts, strict=True)]


_FIRST_RANGES = {"diameter_m": (0.4, 3.0), "length_m": (5.0, 100.0), "wires": (3, 16), "spacing_m": (0.1, 0.6)}
DATASET = campaign.Dataset(
    "piles", simulate_shard, 250, [priors, foundations, ground], _FIRST_RANGES | {"cover_m": (0.05, 0.2)}
)
