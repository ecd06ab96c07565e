r"""A whole pile or panel in the ground, posed to the heat solver.

.. math:: \rho c \, \partial T / \partial t = \nabla \cdot (k \nabla T) + C \, dQ/dt

C is the cement in a cubic metre, and Q the heat that a kilogram of it has released (see `castwell.concrete.mix.Mix`).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from castwell.concrete.mix import Mix
from castwell.thermal.physics.flaws import Flaw, Neighbour
from castwell.thermal.physics.meshes import Grid, Mesh
from castwell.thermal.physics.slices import Slices
from castwell.thermal.physics.stack import Array, Device, graded_hours, mix_rows, resample

ByDepth = Callable[[Array], Array]


@dataclass(frozen=True)
class SoilBed:
    """Ground from ``top_m`` down to the next layer. Seeping groundwater arrives from ``upstream_rad``."""

    top_m: float = 0.0
    conductivity_w_mk: float = 1.7
    capacity_mj_m3k: float = 2.6
    seepage_m_day: float = 0.0
    upstream_rad: float = 0.0


@dataclass(frozen=True)
class ConcreteBatch:
    """Concrete from ``top_m`` down to the next batch, with which it mixes over about ``blend_m``."""

    mix: Mix
    placing_c: float
    top_m: float = 0.0
    blend_m: float = 0.3


@dataclass(frozen=True)
class Lining:
    """A length of the shaft that has a steel casing, or stands in water or air, or both."""

    top_m: float
    bottom_m: float
    steel_m: float = 0.0
    surround: Literal["soil", "water", "air"] = "soil"


@dataclass(frozen=True)
class Weather:
    """Air with a daily swing about its mean, warmest ``warmest_h`` after the pour; and any open water."""

    air_c: float = 15.0
    swing_k: float = 5.0
    warmest_h: float = 0.0
    film_w_m2k: float = 10.0
    water_c: float = 12.0

    def mean_air_c(self, hours: Array) -> Array:
        """The mean over each interval between these times."""
        phase = 2 * np.pi * (hours - self.warmest_h) / 24
        return self.air_c + self.swing_k * np.diff(np.sin(phase)) / np.diff(phase)


@dataclass(frozen=True)
class BuiltPile:
    """A pile as it really is. Time zero is the end of the pour.

    ``bore_m(azimuth, depth)`` is the radius of the hole. The concrete at a depth was placed ``placed_h`` before
    time zero, with an equivalent age of ``aged_h``. Layers and batches are listed from the head down. A panel has
    a ``half_width_m``, and its ``bore_m`` is half the trench's thickness where that azimuth meets a face.
    ``boulders`` are shaped as flaws are, and replace only the ground outside the bore.
    """

    length_m: float
    bore_m: Callable[[Array, Array], Array]
    batches: Sequence[ConcreteBatch]
    ground_c: ByDepth
    layers: Sequence[SoilBed] = (SoilBed(),)
    linings: Sequence[Lining] = ()
    flaws: Sequence[Flaw] = ()
    weather: Weather = Weather()
    placed_h: ByDepth = np.zeros_like
    aged_h: ByDepth = np.zeros_like
    half_width_m: float = 0.0
    neighbours: Sequence[Neighbour] = ()
    boulders: Sequence[Flaw] = ()


@dataclass(frozen=True)
class Solution:
    """Temperatures along the wires, as (time, wire, depth) at the solver's own times and depths."""

    hours: Array
    depth_m: Array
    temperature_c: Array

    def at(self, depth_m: ArrayLike, hours: ArrayLike) -> Array:
        """Temperatures as (wire, depth, time), at depths that the wires share or at each one's own."""
        from scipy.interpolate import PchipInterpolator  # slow to load, and a check has no use for it

        series = resample(self.temperature_c, self.hours, hours)
        depths = np.broadcast_to(depth_m, (len(series), np.shape(depth_m)[-1]))
        # One wire at a time needs far less memory.
        return np.array([PchipInterpolator(self.depth_m, wire)(own) for wire, own in zip(series, depths, strict=True)])


def solve_pile(
    pile: BuiltPile,
    wires: ByDepth,
    end_h: float,
    *,
    refinement: float = 1.5,
    stretch_m: tuple[float, float] | None = None,
    device: Device = "cpu",
) -> Solution:
    """Solve a pile from the end of the pour to ``end_h``.

    Parameters
    ----------
    wires
        Gives each wire's position at some depths as (wire, depth), in metres north + i·east of the axis. In a panel
        it is in metres along the width + i·across the thickness, from the centre.
    refinement
        Cells and time steps shrink in proportion, and the error falls with its square.
    stretch_m
        Solves these depths alone, insulated at the cuts.
    """
    top, bottom = stretch_m or (0.0, pile.length_m)
    count = max(int(np.ceil((bottom - top) * refinement / 0.11)), 4)
    thickness = np.full(count, (bottom - top) / count)
    if bottom >= pile.length_m:
        thickness = np.append(thickness, growing(thickness[0], 1 + 0.6 / refinement, heat_reach_m(end_h)))
    depth = top + np.cumsum(thickness) - thickness / 2
    mesh = (_grid if pile.half_width_m else _mesh)(pile, depth[:count], thickness, heat_reach_m(end_h), refinement)
    slices = _slices(pile, mesh, depth, top <= 0)
    hours = graded_hours(end_h, 0.65 * refinement, 4.5 / max(refinement, 1))  # thinner discs need shorter steps
    stack, weather = slices.stack(mesh, pile.flaws, pile.neighbours, pile.boulders), pile.weather
    probes = wires(np.minimum(depth, pile.length_m))
    readings = slices.march(stack, hours, probes, weather.mean_air_c(hours)[:, None], weather.water_c, device)
    return Solution(hours, depth, readings)


def heat_reach_m(end_h: float) -> float:
    """How far into the ground heat can have gone: 2.4 diffusion lengths, at a diffusivity of 1.2 mm²/s."""
    return 2.4 * float(np.sqrt(1.2e-6 * 3600 * end_h))


def growing(after: float, ratio: float, distance: float) -> Array:
    """Widths that each grow by a ratio, until they cover a distance."""
    count = np.ceil(np.log1p(max(distance, 0) * (ratio - 1) / (after * ratio)) / np.log(ratio))
    return after * ratio ** np.arange(1, count + 1)


def edges_m(fine_m: tuple[float, float], widest_m: float, width_m: float, reach_m: float, refinement: float) -> Array:
    """Cells' edges from the axis out.

    They are ``width_m`` apart over ``fine_m``, widen slowly inwards and out to ``widest_m``, and then quickly over
    ``reach_m`` of ground.
    """
    band = np.arange(max(fine_m[0], width_m), max(fine_m[1], width_m) + 1.5 * width_m, width_m)
    core = np.cumsum(growing(width_m, 1 + 0.4 / refinement, band[0]))
    bulge = np.cumsum(growing(width_m, 1 + 0.2 / refinement, widest_m - band[-1]))
    last = np.diff(np.append([-width_m, 0], bulge))[-1]
    ground = bulge.max(initial=0) + np.cumsum(growing(last, 1 + 0.6 / refinement, reach_m))
    return np.concatenate([band[0] * (1 - core[::-1] / core[-1]), band, band[-1] + bulge, band[-1] + ground])


def columns_m(half_width_m: float, widest_m: float, reach_m: float, refinement: float) -> Array:
    """A panel's columns from its centre to beyond one end. They are narrowest at the end, and at most ``widest_m``."""
    narrowest = 0.04 / refinement
    widths = np.minimum(growing(narrowest, 1 + 0.3 / refinement, 1e4), widest_m)
    widths = np.append(widths, np.full(int(half_width_m / widest_m) + 1, widths[-1]))
    inwards = np.cumsum(widths)
    inwards = inwards[: np.searchsorted(inwards, half_width_m) + 1]
    ground = np.cumsum(growing(narrowest, 1 + 0.6 / refinement, reach_m))
    return half_width_m * np.append(1 - inwards[::-1] / inwards[-1], np.append(1, 1 + ground / half_width_m))


def _walls(bore_m: Array, reach_m: float, refinement: float) -> Array:
    """Edges that are finest from the wires out to the wall."""
    narrow, usual, wide = np.quantile(bore_m, [0.0, 0.8, 1.0])
    return edges_m((narrow - 0.14, usual), wide, min(0.035, narrow / 7) / refinement, reach_m, refinement)


def _mesh(pile: BuiltPile, depth: Array, thickness: Array, reach_m: float, refinement: float) -> Mesh:
    """A slender pile needs fewer sectors than a wide one for cells of the same length."""
    bore = pile.bore_m(np.linspace(0, 2 * np.pi, 17)[:, None], depth)
    sectors = 4 * round(refinement * np.clip(8 * np.sqrt(np.mean(bore) / 2), 3, 10))
    return Mesh(_walls(bore, reach_m, refinement)[:, None], sectors, thickness)


def _grid(pile: BuiltPile, depth: Array, thickness: Array, reach_m: float, refinement: float) -> Grid:
    bore = pile.bore_m(np.linspace(0, 2 * np.pi, 17)[:, None], depth)
    halves = _walls(bore, reach_m, refinement), columns_m(pile.half_width_m, 0.17 / refinement, reach_m, refinement)
    rows, columns = (np.append(-half[:0:-1], half) for half in halves)
    return Grid(rows, columns, thickness, pile.half_width_m, float(np.median(bore)))


def _slices(pile: BuiltPile, mesh: Mesh | Grid, depth: Array, from_head: bool) -> Slices:
    blend = _blend(pile.batches, depth)
    layer = np.maximum(np.searchsorted([layer.top_m for layer in pile.layers], depth) - 1, 0)

    def concrete(value: Callable[[ConcreteBatch], float]) -> Array:
        return np.array([value(batch) for batch in pile.batches]) @ blend

    def soil(value: Callable[[SoilBed], float]) -> Array:
        return np.array([value(each) for each in pile.layers])[layer]

    rays, (surround, steel) = mesh.rays(), _linings(pile, depth)
    return Slices(
        depth_m=depth,
        bore_m=np.broadcast_to(pile.bore_m(rays, np.minimum(depth, pile.length_m)), (len(rays), len(depth))),
        filled=1.0 * (depth < pile.length_m),
        concrete_w_mk=concrete(lambda batch: batch.mix.conductivity_w_mk),
        concrete_mj_m3k=concrete(lambda batch: batch.mix.capacity_mj_m3k),
        heat_mj_m3=concrete(lambda batch: batch.mix.heat_mj_m3),
        mixes=mix_rows([batch.mix for batch in pile.batches]) @ blend,
        core_lost=np.zeros(len(depth)),
        placing_c=concrete(lambda batch: batch.placing_c),
        placed_h=pile.placed_h(depth),
        age_h=pile.aged_h(depth) - concrete(lambda batch: batch.mix.delay_h),
        soil_w_mk=soil(lambda each: each.conductivity_w_mk),
        soil_mj_m3k=soil(lambda each: each.capacity_mj_m3k),
        ground_c=pile.ground_c(depth),
        seepage_m_day=soil(lambda each: each.seepage_m_day),
        upstream_rad=soil(lambda each: each.upstream_rad),
        water=1.0 * (surround == "water"),
        air=1.0 * (surround == "air"),
        steel_m=steel,
        head=(depth == depth[0]) & from_head,
        film_w_m2k=np.full(len(depth), pile.weather.film_w_m2k),
    )


def _blend(batches: Sequence[ConcreteBatch], depth: Array) -> Array:
    """The share of each batch at each depth."""
    below = [0.5 + 0.5 * np.tanh(2 * (depth - batch.top_m) / batch.blend_m) for batch in batches[1:]]
    return -np.diff(np.minimum.accumulate([np.ones_like(depth), *below, np.zeros_like(depth)]), axis=0)


def _linings(pile: BuiltPile, depth: Array) -> tuple[Array, Array]:
    """What surrounds the shaft at each depth, and the thickness of its steel."""
    surround, steel = np.full(len(depth), "soil", "U5"), np.zeros(len(depth), "f4")
    for lining in pile.linings:
        here = (lining.top_m <= depth) & (depth < min(lining.bottom_m, pile.length_m))
        surround[here], steel[here] = lining.surround, lining.steel_m
    return surround, steel
