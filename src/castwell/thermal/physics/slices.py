"""A pile as columns of numbers, one for each slice, and the heat problem that they make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from castwell.thermal.physics.flaws import Flaw, Neighbour
from castwell.thermal.physics.meshes import Grid, Mesh
from castwell.thermal.physics.stack import Array, Device, Stack

STEEL_W_MK, STEEL_MJ_M3K = 50.0, 3.7
WATER_MJ_M3K, WATER_FILM_W_M2K = 4.18, 300.0
CORE = 0.6  # the core's share of the radius
_EARLY_STEPS = 4  # for the concrete that is in place before the pour ends
_STEEL_LIMIT = 4.0  # in mm²/s, on the diffusivity that steel adds to a cell; with more, long steps can be unstable
_EMPTY_MJ_M3K, _EMPTY_W_MK = 1e-3, 1e-4  # in open air or water a film stands in for the cells outside the shaft


@dataclass(frozen=True)
class Slices:
    """What each slice holds, from the head down. Several piles may follow one another, each from its ``head``.

    Attributes
    ----------
    bore_m, filled
        The hole's radius on each of the mesh's rays, as (ray, slice); and the share of the slice above the toe.
    concrete_w_mk, concrete_mj_m3k, heat_mj_m3, mixes
        The concrete's conductivity, heat capacity and final heat, and its `mix_rows`.
    core_lost
        The share of the cement that is missing from the core.
    placing_c, placed_h, age_h
        The concrete's temperature when it was placed, how long before time zero that was, and its equivalent age then.
    soil_w_mk, soil_mj_m3k, ground_c, seepage_m_day, upstream_rad
        The ground, its temperature, and the groundwater that arrives from one side.
    water, air, steel_m
        The shares of the slice that stand in water and in air, and the thickness of its casing.
    head, film_w_m2k
        Whether the slice's top is open to the air, and how readily the air takes heat.
    """

    depth_m: Array
    bore_m: Array
    filled: Array
    concrete_w_mk: Array
    concrete_mj_m3k: Array
    heat_mj_m3: Array
    mixes: Array
    core_lost: Array
    placing_c: Array
    placed_h: Array
    age_h: Array
    soil_w_mk: Array
    soil_mj_m3k: Array
    ground_c: Array
    seepage_m_day: Array
    upstream_rad: Array
    water: Array
    air: Array
    steel_m: Array
    head: Array
    film_w_m2k: Array

    def stack(
        self,
        mesh: Mesh | Grid,
        flaws: Sequence[Flaw] = (),
        neighbours: Sequence[Neighbour] = (),
        boulders: Sequence[Flaw] = (),
    ) -> Stack:
        """The cells of these slices. A cell that a wall cuts takes the series conductivity across it."""
        k, c, soil_k, soil_c, ground, buried = np.array(
            [
                *(self.concrete_w_mk, self.concrete_mj_m3k),
                *(self.soil_w_mk, self.soil_mj_m3k, self.ground_c, 1 - self.water - self.air),
            ],
            "f4",
        )
        inside = mesh.share_within(self.bore_m) * self.filled.astype("f4")
        outside = 1 - inside
        along = inside * k + outside * (buried * soil_k + _EMPTY_W_MK * (1 - buried))
        resistivity = inside / k + outside * (buried / soil_k + 1e-3 * (1 - buried))
        capacity = inside * c + outside * (buried * soil_c + _EMPTY_MJ_M3K * (1 - buried))
        fresh, cement = inside.copy(), inside
        if self.core_lost.any():
            cement -= mesh.share_within(CORE * self.bore_m) * (self.core_lost * self.filled).astype("f4")
        for flaw in flaws:
            overlap = _overlap(self.depth_m, mesh.thickness_m, flaw.top_m, flaw.bottom_m)
            discs = np.flatnonzero(overlap)
            covered = mesh.share_covered(flaw.stretches(self.depth_m[discs]), self.bore_m[:, discs])
            taken = np.minimum(covered * overlap[discs], fresh[..., discs])
            cement[..., discs] -= np.minimum(taken * flaw.lost(self.depth_m[discs]), cement[..., discs])
            if flaw.kind != "weak_concrete":
                fresh[..., discs] -= taken
                along[..., discs] += taken * (flaw.conductivity_w_mk - k[discs])
                resistivity[..., discs] += taken * (1 / flaw.conductivity_w_mk - 1 / k[discs])
                capacity[..., discs] += taken * (flaw.capacity_mj_m3k - c[discs])
        for boulder in boulders:
            overlap = _overlap(self.depth_m, mesh.thickness_m, boulder.top_m, boulder.bottom_m) * buried
            discs = np.flatnonzero(overlap)
            covered = mesh.share_covered(boulder.stretches(self.depth_m[discs]))
            rock = np.minimum(covered, outside[..., discs]) * overlap[discs]
            outside[..., discs] -= rock
            along[..., discs] += rock * (boulder.conductivity_w_mk - soil_k[discs])
            resistivity[..., discs] += rock * (1 / boulder.conductivity_w_mk - 1 / soil_k[discs])
            capacity[..., discs] += rock * (boulder.capacity_mj_m3k - soil_c[discs])
        warmth = fresh * (c * (self.placing_c.astype("f4") - ground))
        for neighbour in neighbours:
            old = np.minimum(mesh.share_covered(neighbour.stretches), outside) * (buried * self.filled).astype("f4")
            along += old * (k - soil_k)
            resistivity += old * (1 / k - 1 / soil_k)
            capacity += old * (c - soil_c)
            warmth += old * c * neighbour.warmer_k

        lined = np.flatnonzero((self.steel_m > 0) | (buried < 1))
        width, wall = mesh.sizes()[0], mesh.wall_length_m(self.bore_m[:, lined])
        steel = (wall > 0) * self.steel_m[lined].astype("f4") / width
        capacity[..., lined] += steel * STEEL_MJ_M3K
        along[..., lined] += np.minimum(steel * STEEL_W_MK, _STEEL_LIMIT * capacity[..., lined])
        stack = Stack(
            mesh,
            across=_stretch(width) / resistivity,
            along=along,
            capacity=capacity,
            heat=cement * self.heat_mj_m3.astype("f4"),
            start_c=ground + warmth / capacity,
            mixes=self.mixes,
            age_h=self.age_h,
            joined=~np.roll(self.head, -1),
        )

        bare, thick = np.flatnonzero(buried[lined] < 1), mesh.thickness_m
        discs = lined[bare]
        film = np.where(self.water[discs] > 0, WATER_FILM_W_M2K, self.film_w_m2k[discs])
        skin = width / 2 * resistivity[..., discs]
        stack.expose(wall[..., bare] * (thick * (1 - buried))[discs] / (1 / film + skin), (..., discs))
        discs = np.flatnonzero(self.head)
        skin = thick[discs] / 2 / along[..., discs]
        stack.expose(stack.volume_m3[..., discs] / thick[discs] / (1 / self.film_w_m2k[discs] + skin), (..., discs))
        if (seepage_m_s := self.seepage_m_day * buried * (self.filled > 0) / 86400).any():
            # Water that passes the pile is replaced about once per diameter of travel, most quickly upstream.
            facing = 1 + 0.7 * np.cos(mesh.azimuth_rad - self.upstream_rad) if mesh.shape[1] > 1 else 1
            renewal = seepage_m_s / (2 * self.bore_m.mean(0)) * facing
            stack.expose((1e6 * WATER_MJ_M3K * renewal).astype("f4") * stack.volume_m3 * outside)
        return stack

    def march(
        self, stack: Stack, hours: Array, probes: Array, air_c: Array, water_c: Array | float, device: Device = "cpu"
    ) -> Array:
        """Temperatures as (hour, probe, slice). ``air_c`` is the mean over each step, as (step, 1) or (step, slice)."""
        early = np.tile(self.placed_h * (self.filled > 0) / _EARLY_STEPS, (_EARLY_STEPS, 1))
        early = early if early.any() else early[:0]
        air = np.vstack([air_c[:1].repeat(len(early), 0), air_c])
        ambient = np.where(self.water > 0, water_c, np.where((self.air > 0) | self.head, air, self.ground_c))
        steps = np.vstack([early, np.broadcast_to(np.diff(hours)[:, None], (len(hours) - 1, len(self.head)))])
        return stack.march(steps, probes, ambient, len(early), device)[len(early) :]


def _stretch(width: Array) -> Array:
    """Cells that grow by a ratio q conduct too little by cosh(ln q / 2), whatever the time scale."""
    return np.cosh(np.gradient(np.log(width), axis=0) / 2)


def _overlap(depth: Array, thickness: Array, top: float, bottom: float) -> Array:
    return np.maximum(np.minimum(depth + thickness / 2, bottom) - np.maximum(depth - thickness / 2, top), 0) / thickness
