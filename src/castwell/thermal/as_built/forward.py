"""From a pile's unknowns to its temperatures, and their derivatives.

The pile is solved as round, or for a panel as flat, with its radius, ground and concrete changing from node to node.
What differs from one side to another is left to `sides`.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile
from castwell.thermal.cage import Cage
from castwell.thermal.physics.meshes import Grid, Mesh
from castwell.thermal.physics.pile import columns_m, edges_m, growing, heat_reach_m
from castwell.thermal.physics.slices import Slices
from castwell.thermal.physics.stack import Array, graded_hours, spline_matrix

REACH = 3  # nodes above and below that feel a change at one: about 1 m, which heat crosses in three days
INWARD_M = 0.02  # a second probe lies this far inside the wires, for the gradient there
_SEASON_M = 2.5  # over which the year's swing fades in the ground
_WIDEST_BULGE_M = 0.3


class Fields(NamedTuple):
    """What changes along the pile, at each node. All are departures from `Scalars` and the design.

    Attributes
    ----------
    radius_m, soil_k, soil_c
        The overbreak; and the logarithms of the ground's conductivity and heat capacity.
    placing_k, delay_h, cement, pace
        The truck's temperature, its delay in equivalent age, its share of cement, and the logarithm of its tau.
    core, seepage_m_day, ground_k
        The share of cement in the core alone; flowing groundwater; and ground that something has warmed or cooled.
    neck_m, weak
        A defect's change to the radius, inside a casing too, and to the share of cement.
    """

    radius_m: Array
    soil_k: Array
    soil_c: Array
    placing_k: Array
    delay_h: Array
    cement: Array
    pace: Array
    core: Array
    seepage_m_day: Array
    ground_k: Array
    neck_m: Array
    weak: Array


class Scalars(NamedTuple):
    """What holds for the whole pile. The first four, the conductivities and capacities and the film are logarithms.

    Attributes
    ----------
    heat, tau, beta, activation_kj_mol, delay_h, slow_share, concrete_k, concrete_c
        The mix, as departures from the one that the fit starts with.
    pour, aged_h
        How long the pour took, over the expected time; and how much older the concrete was at the toe.
    season_k, gradient_k_m
        How the ground's temperature departs from ``ground_c`` near the surface, and with depth.
    air_c, swing_cos_k, swing_sin_k, film, water_c, steel_m
        The air's mean and daily swing, how readily it takes heat, any open water, and a casing's thickness.
    toe_m
        How far below its stated depth the toe lies.
    """

    heat: Any
    tau: Any
    beta: Any
    activation_kj_mol: Any
    delay_h: Any
    slow_share: Any
    concrete_k: Any
    concrete_c: Any
    soil_k: Any
    soil_c: Any
    placing_c: Any
    pour: Any
    aged_h: Any
    ground_c: Any
    season_k: Any
    gradient_k_m: Any
    air_c: Any
    swing_cos_k: Any
    swing_sin_k: Any
    film: Any
    water_c: Any
    steel_m: Any
    toe_m: Any


FIELDS, SCALARS = len(Fields._fields), len(Scalars._fields)
SOLVED = 10  # the first fields, whose derivatives need solves; the last two copy those of the radius and the cement
COPIED = np.array([*range(SOLVED), *map(Fields._fields.index, ("radius_m", "cement"))])
USUAL_SOIL = (1.7, 2.6)  # W/(m K) and MJ/(m³ K)
# Changes that move the temperatures by a few tenths of a kelvin. The radius moves by a cell of the mesh.
_FIELD_NUDGES = np.array([0.06, 0.06, 0.5, 0.2, 0.02, 0.02, 0.05, 0.02, 0.5])  # from soil_k to ground_k
_SCALAR_NUDGES = Scalars(
    heat=0.01,
    tau=0.01,
    beta=0.01,
    activation_kj_mol=0.5,
    delay_h=0.1,
    slow_share=0.01,
    concrete_k=0.03,
    concrete_c=0.01,
    soil_k=0.04,
    soil_c=0.04,
    placing_c=0.3,
    pour=0.05,
    aged_h=0.2,
    ground_c=0.5,
    season_k=0.5,
    gradient_k_m=0.03,
    air_c=1,
    swing_cos_k=1,
    swing_sin_k=1,
    film=0.1,
    water_c=0.5,
    steel_m=0.003,
    toe_m=0.06,
)
_STEP_NUDGE_M = 0.1


class Design(NamedTuple):
    """The designed radius, or half a panel's thickness, and the shares in a casing, in water and in air."""

    radius_m: Array
    cased: Array
    water: Array
    air: Array

    @property
    def exposed(self) -> Array:
        """The share that is not in the ground."""
        return self.water + self.air


def soil_w_mk(whole: Scalars, along: Fields) -> Array:
    """The ground's conductivity."""
    return USUAL_SOIL[0] * np.exp(np.clip(whole.soil_k + along.soil_k, -3, 2))


class Derivatives(NamedTuple):
    """Of the temperature at each node and age.

    ``band`` is (node, age, neighbour, field), for the nodes from `REACH` above to `REACH` below. ``whole`` is
    (node, age, scalar), with the planned steps after the `Scalars`.
    """

    band: Array
    whole: Array

    @property
    def uniform(self) -> Fields:
        """The effect of a change to every node at once, as (node, age)."""
        return Fields(*np.moveaxis(self.band.sum(2), -1, 0)[COPIED])


class Profiles(NamedTuple):
    """Temperatures as (probe, depth, age) on the solver's slices."""

    depth_m: Array
    temperature_c: Array

    def at(self, depth_m: Array, probe: Array | int) -> Array:
        """Temperatures at depths of any shape, with the ages last."""
        place = np.interp(depth_m, self.depth_m, np.arange(len(self.depth_m)))
        above = np.minimum(place.astype(int), len(self.depth_m) - 2)
        upper, lower = self.temperature_c[probe, above], self.temperature_c[probe, above + 1]
        return upper + (lower - upper) * (place - above)[..., None]


RING, INWARD, AXIS, FIRST_WIRE = range(4)  # the probes of `Forward.profiles`


@dataclass(frozen=True)
class Forward:
    """A pile's design, and the nodes and ages at which it is fitted.

    Attributes
    ----------
    placed_h
        When the concrete at each node is expected to have been placed, before the end of the pour.
    on_axis
        The nodes that only a central wire reads.
    """

    pile: Pile
    cage: Cage
    mix: Mix
    nodes_m: Array
    ages_h: Array
    placed_h: Array
    on_axis: Array

    @property
    def step_m(self) -> float:
        return float(self.nodes_m[1] - self.nodes_m[0])

    @property
    def power(self) -> int:
        """The area goes with this power of the radius, or of a panel's half thickness."""
        return 1 if self.cage.half_width_m else 2

    def area_m2(self, radius_m: Array) -> Array:
        return (4 * self.cage.half_width_m or np.pi) * radius_m**self.power

    @cached_property
    def steps_m(self) -> Array:
        """The planned depths at which the diameter, the casing or the surroundings change. The fit may move each."""
        ends = np.unique(np.round([end for part in self.pile.segments for end in (part.top_m, part.bottom_m)], 2))
        ends = ends[(ends > 0.05) & (ends < self.pile.length_m - 0.05)]
        return ends[(self._design(ends - 0.02) != self._design(ends + 0.02)).any(0)]

    def _design(self, depth_m: Array) -> Array:
        return np.array([self.cage.edge_m(self.pile, depth_m), *self.pile.profile(depth_m)[1:]], float)

    @cached_property
    def lengths(self) -> Design:
        """The design in each length between the planned steps."""
        return Design(*self._design(np.append(0, self.steps_m) + 0.02))

    @property
    def narrowest_m(self) -> float:
        """The design's least radius."""
        return float(self.lengths.radius_m.min())

    def design(self, depth_m: Array, thickness_m: Array | float, moved_m: Array) -> Design:
        """The design in slices of this thickness, as (..., slice), with the planned steps moved."""
        lengths = np.array(self.lengths)
        below = np.clip(0.5 + (depth_m - (self.steps_m + moved_m)[..., None]) / thickness_m, 0, 1)
        return Design(*np.maximum(lengths[:, :1] + np.diff(lengths) @ below, 0).swapaxes(0, -2))

    @cached_property
    def _fine(self) -> "_Mesh":
        return _Mesh.of(self, fine=True)

    @cached_property
    def _coarse(self) -> "_Mesh":
        return _Mesh.of(self, fine=False)

    def profiles(self, fields: Array, scalars: Array, hours: Array | None = None) -> Profiles:
        """Temperatures at the wires' distance, a little inside it, and on the axis."""
        mesh = self._fine
        reach = self.cage.reach_m(self.pile, mesh.depth_m)
        probes = np.array([reach, np.abs(reach - INWARD_M), 0 * reach])
        return Profiles(mesh.depth_m, self._solve(mesh, fields[None], scalars[None], probes, hours)[0])

    def wires(self, fields: Array, scalars: Array, hours: Array | None = None) -> Profiles:
        """As `profiles`, followed by each wire. A panel's ends are solved too, since they cool the wires near them."""
        plain, cage = self.profiles(fields, scalars, hours), self.cage
        if cage.places_m is None:
            return self.each_wire(plain)
        mesh, places = self._fine, np.abs(cage.places_m.real) + 1j * np.abs(cage.places_m.imag)
        columns = columns_m(cage.half_width_m, 0.5, heat_reach_m(self.ages_h[-1]), 0.9)
        quarter = Grid(mesh.cells.edges_m[:, 0], columns, mesh.thickness_m, cage.half_width_m, cage.radius_m)
        own = self._solve(mesh, fields[None], scalars[None], places[:, None] + 0 * mesh.depth_m, hours, quarter)[0]
        return Profiles(plain.depth_m, np.concatenate([plain.temperature_c, own]))

    def each_wire(self, plain: Profiles) -> Profiles:
        """A round pile's `wires`, from its `profiles`."""
        probes = np.append(np.arange(FIRST_WIRE), np.where(self.cage.central, AXIS, RING))
        return Profiles(plain.depth_m, plain.temperature_c[probes])

    def at_nodes(self, profiles: Profiles, shift_m: float = 0.0, inward: bool = False) -> Array:
        """The temperatures that the nodes' readings stand for, as (node, age)."""
        return profiles.at(self.nodes_m + shift_m, np.where(self.on_axis, AXIS, INWARD if inward else RING))

    def derivatives(self, fields: Array, scalars: Array, count: int = SOLVED) -> Derivatives:
        """By differences on a coarser mesh, for the first ``count`` fields.

        Nodes that are out of each other's reach are nudged together, so a field takes seven solves at any length.
        """
        mesh, period, nodes = self._coarse, 2 * REACH + 1, np.arange(len(self.nodes_m))
        nudges = np.append(_SCALAR_NUDGES, np.full(len(self.steps_m), _STEP_NUDGE_M))
        # The radius goes half a cell each way, since the mesh's error repeats from cell to cell.
        sizes, neck = np.append(mesh.width_m, _FIELD_NUDGES[: count - 1]), Fields._fields.index("neck_m")
        moves = [(neck, -sizes[0] / 2), (neck, sizes[0] / 2), *enumerate(sizes[1:], 1)]
        first = 1 + len(nudges)
        every = np.tile(fields, (first + len(moves) * period, 1, 1))
        for number, (field, nudge) in enumerate(moves):
            every[first + number * period + nodes % period, field, nodes] += nudge
        wholes = np.tile(scalars, (len(every), 1))
        wholes[1:first] += np.diag(nudges)
        nearest = np.abs(mesh.depth_m[:, None] - self.nodes_m).argmin(1)
        probes = self.cage.reach_m(self.pile, mesh.depth_m) * ~self.on_axis[nearest]
        solved = Profiles(mesh.depth_m, self._solve(mesh, every, wholes, probes[None])[:, 0])
        change = solved.at(self.nodes_m, np.arange(len(every))[:, None])
        change = change[1:] - change[0]
        neighbour = nodes[:, None] + np.arange(-REACH, REACH + 1)
        by_colour = change[first - 1 :].reshape(len(moves), period, len(nodes), -1)
        by_colour[1] -= by_colour[0]
        by_colour = by_colour[1:] / sizes[:, None, None, None]
        band = np.zeros((len(nodes), len(self.ages_h), period, SOLVED))
        band[..., :count] = by_colour[:, neighbour % period, nodes[:, None]].transpose(1, 3, 2, 0)
        band *= ((neighbour >= 0) & (neighbour < len(nodes)))[:, None, :, None]
        return Derivatives(band, np.moveaxis(change[: first - 1], 0, -1) / nudges)

    def _solve(
        self,
        mesh: "_Mesh",
        fields: Array,
        scalars: Array,
        probes: Array,
        hours: Array | None = None,
        quarter: Grid | None = None,
    ) -> Array:
        """Temperatures as (trial, probe, slice, age). The trials lie end to end in one stack."""
        trials, depth, mix = len(fields), mesh.depth_m, self.mix
        along = Fields(*np.moveaxis(fields @ mesh.hats, 1, 0))
        whole = Scalars(*scalars.T[:SCALARS, :, None])
        radius, cased, water, air = self.design(depth, mesh.thickness_m, scalars[:, SCALARS:])

        blank = np.zeros((trials, len(depth)))

        def flat(values: Array | float) -> Array:
            return (blank + values).ravel()

        beta = mix.beta * np.exp(whole.beta)
        kinetics = (
            mix.tau_h * np.exp(whole.tau + along.pace),
            beta,
            mix.activation_kj_mol + whole.activation_kj_mol,
            mix.slow_share + whole.slow_share,
            mix.slow_ratio**beta,
        )
        filled = np.clip(0.5 + (self.pile.length_m + whole.toe_m - depth) / mesh.thickness_m, 0, 1)
        bore = flat(np.maximum(radius + along.radius_m * (1 - cased) + along.neck_m, 0.02))
        undisturbed_c = whole.ground_c + whole.season_k * np.exp(-depth / _SEASON_M) + whole.gradient_k_m * depth
        slices = Slices(
            depth_m=flat(depth),
            bore_m=np.broadcast_to(bore, (quarter.shape[1] if quarter else 1, len(bore))),
            filled=flat(filled),
            concrete_w_mk=flat(mix.conductivity_w_mk * np.exp(whole.concrete_k)),
            concrete_mj_m3k=flat(mix.capacity_mj_m3k * np.exp(whole.concrete_c)),
            heat_mj_m3=flat(mix.heat_mj_m3 * np.exp(whole.heat) * (1 + along.cement + along.weak)),
            mixes=np.array([flat(each) for each in kinetics]),
            core_lost=flat(-along.core),
            placing_c=flat(whole.placing_c + along.placing_k),
            placed_h=flat(self.placed_h @ mesh.hats * np.maximum(whole.pour, 0)),
            age_h=flat(whole.aged_h * depth / self.pile.length_m - mix.delay_h - whole.delay_h - along.delay_h),
            soil_w_mk=flat(soil_w_mk(whole, along)),
            soil_mj_m3k=flat(USUAL_SOIL[1] * np.exp(np.clip(whole.soil_c + along.soil_c, -1.5, 1.5))),
            ground_c=flat(undisturbed_c + along.ground_k),
            seepage_m_day=flat(np.maximum(along.seepage_m_day, 0)),
            upstream_rad=flat(0.0),
            water=flat(np.minimum(water, 1) * (filled > 0)),
            air=flat(np.minimum(air, 1 - np.minimum(water, 1)) * (filled > 0)),
            steel_m=flat(np.maximum(whole.steel_m, 0) * cased),
            head=np.tile(depth == depth[0], trials),
            film_w_m2k=flat(10 * np.exp(whole.film)),
        )
        wanted = self.ages_h if hours is None else hours
        steps = graded_hours(max(wanted[-1], 1.0), mesh.pace, 4.5)
        phase = np.pi * steps[:, None, None] / 12
        swing = np.diff(whole.swing_cos_k * np.sin(phase) - whole.swing_sin_k * np.cos(phase), axis=0)
        air_c = (whole.air_c + swing / np.diff(phase, axis=0)).repeat(len(depth), 2).reshape(len(swing), -1)
        stack = slices.stack(quarter or replace(mesh.cells, thickness_m=flat(mesh.thickness_m)))
        read = slices.march(stack, steps, np.tile(probes, trials), air_c, flat(whole.water_c))
        read = read.reshape(len(steps), -1).T.astype(float) @ _spline(tuple(steps), tuple(wanted)).T
        return read.reshape(len(probes), trials, len(depth), -1).swapaxes(0, 1)


@lru_cache(8)
def _spline(hours: tuple[float, ...], wanted_h: tuple[float, ...]) -> Array:
    return spline_matrix(np.array(hours), wanted_h)


@dataclass(frozen=True)
class _Mesh:
    """``hats`` takes values at the nodes to the slices, and ``pace`` refines the time steps."""

    cells: Mesh
    depth_m: Array
    hats: Array
    pace: float
    width_m: float

    @property
    def thickness_m(self) -> Array:
        return self.cells.thickness_m

    @classmethod
    def of(cls, model: Forward, fine: bool) -> "_Mesh":
        """A coarse slice lies about each node, and a fine one is a third of that."""
        nodes, step, reach = model.nodes_m, model.step_m, heat_reach_m(max(model.ages_h[-1], 24))
        between = np.append(nodes, nodes[-1] + step) + step / 2
        edges = np.concatenate([[0, between[0] / 3, 2 * between[0] / 3], between])
        if fine:
            edges = np.concatenate(
                [[0, edges[1] / 2], edges[1:3], np.linspace(between[0], between[-1], 3 * len(nodes) + 1)]
            )
        edges = np.append(edges, edges[-1] + np.cumsum(growing(edges[-1] - edges[-2], 1.7, reach - step)))
        depth, radius = (edges[1:] + edges[:-1]) / 2, model.lengths.radius_m
        width = min(0.025, radius.min() / 12) * (1 if fine else 1.5)
        fine_m = (radius.min() - min(model.cage.cover_m, 0.1, radius.min() / 3), radius.max() + width)
        widest = radius.max() + _WIDEST_BULGE_M * min(2 * radius.min(), 1)
        rings = edges_m(fine_m, widest, width, reach, 1.2 if fine else 0.8)
        cells = Mesh(rings[:, None], 1, np.diff(edges), flat=model.cage.layout == "panel")
        hats = np.maximum(1 - np.abs(depth.clip(nodes[0], nodes[-1]) - nodes[:, None]) / step, 0)
        return cls(cells, depth, hats, 1.0 if fine else 0.65, width)
