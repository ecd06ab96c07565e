"""A pour's temperatures and stresses over time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from castwell.concrete.strength import MATURE_H
from castwell.slab.physics.arrays import Array, Singles
from castwell.slab.physics.heat import Heating, Section, heat
from castwell.slab.physics.pipes import Pipes
from castwell.slab.physics.stress import stress_mpa
from castwell.slab.prediction.exposure import cells, cooling, exposure
from castwell.slab.prediction.pour import Face, Pour

_SKIN_M, _CORE_M = 0.05, 0.4
YOUNG_H = 7 * 24.0
TENDER_H = 48.0  # of equivalent age, until which a frost ruins concrete
_LONGEST_COOLING_H = 28 * 24.0
_WEAKEST = 0.3
"""The least share of its 28-day tensile strength that concrete is given. Weaker concrete flows rather than cracks:
this is about the share at which the published method first counts it as solid."""


@dataclass(frozen=True)
class PourSolution:
    """One solution. Fields are (time, row, lane), with rows from the bottom and lanes from the middle."""

    pour: Pour
    section: Section
    heating: Heating

    @property
    def time_h(self) -> Array:
        return self.heating.time_h

    @cached_property
    def _lift(self) -> NDArray[np.intp]:
        """Of each row."""
        return self.pour.lift_at(self.section.height_m)

    def _inside_m(self, top_m: Array | float) -> Array:
        """How far each (row, lane) is from the nearest face that meets the air, under this top."""
        member, height = self.pour.member, self.section.height_m
        inside = np.minimum(top_m - height, height if member.base == "air" else np.inf)
        return np.minimum(inside[:, None], (member.across_m or np.inf) / 2 - self.section.offset_m)

    @property
    def hottest_field_c(self) -> Singles:
        """The temperature, which with pipes is that midway between them."""
        return self.heating.temperature_c if self.heating.between_c is None else self.heating.between_c

    def _hottest_c(self, cells: NDArray[np.bool_]) -> Array:
        """(time, row): the hottest of these cells, where concrete is in place."""
        hottest = self.hottest_field_c.max(axis=2, where=cells, initial=-np.inf)
        return np.where(self.heating.age_h[..., 0] > 0, hottest, -np.inf).astype(float)

    @cached_property
    def _inner_c(self) -> Array:
        """(time, row): the hottest concrete that is too deep for the sun to be what heats it."""
        member = self.pour.member
        return self._hottest_c(self._inside_m(member.up_m) >= min(member.thickness_m / 4, _CORE_M))

    @cached_property
    def core_c(self) -> Array:
        """The hottest concrete in the whole member."""
        return np.nan_to_num(self._inner_c.max(axis=1), neginf=self.pour.placing_c)

    @cached_property
    def _lift_cores_c(self) -> list[Array]:
        """(time, row) for each lift: its own core, away from its top and from the warm lift below."""
        if len(self.pour.lifts) == 1:
            return [self._inner_c]
        joints, height = self.pour.joints_m, self.section.height_m
        depth = np.minimum(np.minimum(np.diff(joints), self.pour.member.thickness_m) / 4, _CORE_M)[self._lift]
        clear = (self._lift == 0) | (height - joints[self._lift] >= depth)
        deep = (self._inside_m(joints[self._lift + 1]) >= depth[:, None]) & clear[:, None]
        hottest = self._hottest_c(deep)
        return [np.where(self._lift == lift, hottest, -np.inf) for lift in range(len(self.pour.lifts))]

    def lift_core_c(self, lift: int) -> Array:
        """The hottest part of one lift's core. Until concrete reaches it, it is NaN."""
        hottest = self._lift_cores_c[lift].max(axis=1)
        return np.where(np.isinf(hottest), np.nan, hottest)

    def core_height_m(self, lift: int = 0) -> float:
        """Where a lift's peak temperature is reached."""
        return float(self.section.height_m[self._lift_cores_c[lift].max(axis=0).argmax()])

    def at(self, height_m: float, inside_m: float | None = None, *, between_pipes: bool = False) -> Array:
        """The temperature at a height, in the middle or at a distance inside a side."""
        field = self.hottest_field_c if between_pipes else self.heating.temperature_c
        offset = 0.0 if inside_m is None else self.section.across_m.sum() - inside_m
        rows, lanes = _weights(self.section.height_m, height_m), _weights(self.section.offset_m, offset)
        return field.reshape(len(field), -1) @ np.outer(rows, lanes).ravel()

    def face_c(self, face: Face, lift: int = 0) -> Array:
        """The sensor in the middle of one of a lift's faces. Until concrete reaches it, it is NaN."""
        pour, depth = self.pour, self.pour.sensor_m
        if pour.member.shape == "column":
            return np.minimum(self.at(depth), self.at(pour.member.up_m / 2, depth))
        low, high = pour.joints_m[lift : lift + 2]
        height, inside = {"top": (high - depth, None), "sides": ((low + high) / 2, depth), "bottom": (depth, None)}[
            face
        ]
        return np.where(self.time_h >= pour.reached_h(height), self.at(height, inside), np.nan)

    @cached_property
    def _faces_c(self) -> dict[Face, dict[int, Array]]:
        """By face and lift, while that face meets the air."""
        lifts = self.pour.lifts
        found = {
            face: {lift: self.face_c(face, lift) for lift in range(1 if face == "bottom" else len(lifts))}
            for face in self.pour.member.faces
        }
        for lift, above in enumerate(lifts[1:]):
            found["top"][lift][self.time_h > above.start_h] = np.nan
        return found

    @cached_property
    def surface_c(self) -> dict[Face, Array]:
        """The coldest sensor on each face that meets the air."""
        return {face: np.fmin.reduce(list(lifts.values())) for face, lifts in self._faces_c.items()}

    @cached_property
    def differences_k(self) -> dict[Face, Array]:
        """From the core to each face's sensor, in the lift where that is largest."""
        cores = [self.lift_core_c(lift) for lift in range(len(self.pour.lifts))]
        return {
            face: np.nan_to_num(np.fmax.reduce([cores[lift] - values for lift, values in lifts.items()]))
            for face, lifts in self._faces_c.items()
        }

    @cached_property
    def difference_k(self) -> Array:
        """From the core to the coldest of the faces that have sensors."""
        return np.max([self.differences_k[face] for face in self.pour.judged_faces], axis=0)

    @cached_property
    def outlet_c(self) -> Array:
        """The water that leaves the pipes, mixed from all their circuits. NaN while none runs."""
        pipes = cooling(self.pour, self.section, self.time_h)
        if pipes is None or self.heating.water_c is None:
            return np.full(len(self.time_h), np.nan)
        flowing = np.vstack([np.zeros_like(pipes.flowing[0]), pipes.flowing])
        return np.where(flowing.any(axis=1), self.mean_c(self.heating.water_c, flowing), np.nan)

    def mean_c(self, field: Singles, rows: NDArray[np.bool_]) -> Array:
        """The mean of a field over the area of these rows, which may differ from time to time."""
        widths = self.section.across_m if len(self.section.across_m) else np.ones(1)
        weights = rows * self.section.up_m
        return ((field @ (widths / widths.sum())) * weights).sum(axis=1) / np.maximum(weights.sum(axis=-1), 1e-12)

    @cached_property
    def tensile_mpa(self) -> NDArray[np.floating]:
        solid = self.pour.solid
        return solid.tensile_mpa * np.maximum(np.cbrt(solid.growth(self.heating.age_h)) ** 2, _WEAKEST)

    def stress_mpa(self, *, creep: bool = True) -> Singles:
        """The solver's stress is that of a wide slab, which is held in two directions. A section's external
        restraint acts along its length only, and so does everything at its corners.
        """
        member, solid, section = self.pour.member, self.pour.solid, self.section
        area = np.outer(section.up_m, section.across_m if member.across_m else 1.0)
        restraint = np.broadcast_to(member.restraint_at(section.height_m, solid.modulus_mpa)[:, None], area.shape)
        if member.across_m is None:
            return stress_mpa(self.heating, solid, area, restraint, creep=creep)
        stress = stress_mpa(self.heating, solid, area, restraint * (1 - solid.poisson), creep=creep)
        to_end = member.up_m - section.height_m
        if member.base == "air":
            to_end = np.minimum(to_end, section.height_m)
        to_corner = np.hypot(to_end[:, None], member.across_m / 2 - section.offset_m)
        return stress * (1 - solid.poisson * np.clip(1 - 2 * to_corner / member.thickness_m, 0, 1)).astype(np.float32)

    @cached_property
    def stress_ratio(self) -> Array:
        """Stress over tensile strength, with creep."""
        return self.stress_mpa() / self.tensile_mpa

    @cached_property
    def ratio_under_the_skin(self) -> Array:
        """The largest stress ratio at each time, at least 50 mm inside the faces."""
        return self.stress_ratio[:, self._inside_m(self.pour.joints_m[self._lift + 1]) >= _SKIN_M].max(axis=1)

    @cached_property
    def first_week(self) -> "PourSolution":
        """The run until a week after placing ends."""
        steps = np.searchsorted(self.time_h, self.pour.placed_h + YOUNG_H) + 1
        return replace(self, heating=self.heating.first(int(steps)))

    @cached_property
    def freezes_h(self) -> float | None:
        """When concrete first falls below 0 °C with less than two days of equivalent age, if any does."""
        frozen = ((self.heating.temperature_c < 0) & (self.heating.age_h < TENDER_H)).any(axis=(1, 2))
        return float(self.time_h[frozen.argmax()]) if frozen.any() else None


def _weights(centres: Array, place: float) -> Array:
    """Those of linear interpolation between the centres."""
    index = np.interp(place, centres, np.arange(len(centres)))
    return np.maximum(1 - np.abs(np.arange(len(centres)) - index), 0)


def solve(pour: Pour, *, hourly: bool = True, refinement: int = 1, until_h: float = np.inf) -> PourSolution:
    """One solution, in the hourly weather or in its mean, which ends no later than ``until_h``."""
    section = cells(pour.member, refinement, tuple(lift.share for lift in pour.lifts))
    outside = exposure(pour, section, hourly=hourly, refinement=refinement, until_h=until_h)
    placing = pour.placing_c + np.array([lift.warmer_k for lift in pour.lifts])[pour.lift_at(section.height_m)]
    pipes = cooling(pour, section, outside.time_h)
    return PourSolution(pour, section, heat(section, pour.mix, placing, pour.ground_c, outside, pipes))


@dataclass(frozen=True)
class PourSimulation:
    """A pour solved in the ``mean`` weather until it has cooled, and in the ``hourly`` weather while under control.

    In steady weather they are one run. Each is solved when it is first needed.
    """

    pour: Pour
    refinement: int = 1

    @cached_property
    def mean(self) -> PourSolution:
        return solve(self.pour, hourly=False, refinement=self.refinement)

    @cached_property
    def hourly(self) -> PourSolution:
        return self.mean if self.pour.weather.is_steady else solve(self.pour, hourly=True, refinement=self.refinement)

    def joined(self, of_mean: Array, of_hourly: Array) -> Array:
        """A series from the hourly run for as long as that lasts, and then from the other."""
        return np.concatenate([of_hourly, of_mean[self.mean.time_h > self.hourly.time_h[-1]]])

    @cached_property
    def time_h(self) -> Array:
        return self.joined(self.mean.time_h, self.hourly.time_h)

    @cached_property
    def core_c(self) -> Array:
        return self.joined(self.mean.core_c, self.hourly.core_c)

    @cached_property
    def difference_k(self) -> Array:
        return self.joined(self.mean.difference_k, self.hourly.difference_k)

    @property
    def differences_k(self) -> dict[Face, Array]:
        return {
            face: self.joined(self.mean.differences_k[face], each) for face, each in self.hourly.differences_k.items()
        }

    @property
    def surface_c(self) -> dict[Face, Array]:
        return {face: self.joined(self.mean.surface_c[face], hourly) for face, hourly in self.hourly.surface_c.items()}


def simulate(pour: Pour, *, refinement: int = 1) -> PourSimulation:
    """Solve a pour's temperatures and stresses.

    Parameters
    ----------
    pour
        Such as ``read_plan(path).pour``. If its pipes have no time to stop, the result's ``pour`` has the one found.
    refinement
        Divides every cell and time step.

    Returns
    -------
    Series against ``time_h``, such as ``core_c`` and ``difference_k``. The ``hourly`` and ``mean`` solutions hold the
    whole fields.
    """
    if pour.pipes and pour.pipes.off_h is None:
        pour = replace(pour, pipes=replace(pour.pipes, off_h=_water_off_h(pour, pour.pipes)))
    return PourSimulation(pour, refinement)


def _water_off_h(pour: Pour, pipes: Pipes) -> float:
    """The first whole day after a lift's peak from which a month's more heat, with none lost, can't regain it."""
    running = replace(pour, pipes=replace(pipes, off_h=pipes.on_h + _LONGEST_COOLING_H))
    run, mix = solve(running, hourly=False, until_h=pour.placed_h + pipes.on_h + _LONGEST_COOLING_H), pour.mix
    ages = []
    for number, lift in enumerate(pour.lifts):
        core = np.nan_to_num(run.lift_core_c(number), nan=-np.inf)
        age = run.heating.age_h[:, np.abs(run.section.height_m - run.core_height_m(number)).argmin(), 0]
        to_come = mix.cement_kg_m3 * (mix.released_kj_kg(age + MATURE_H) - mix.released_kj_kg(age))
        safe = (core + to_come / (1e3 * mix.capacity_mj_m3k) <= core.max()) & (run.time_h > run.time_h[core.argmax()])
        ages.append(run.time_h[safe.argmax()] - lift.start_h if safe.any() else np.inf)
    return float(24 * np.ceil(np.clip(max(ages), pipes.on_h + 24, pipes.on_h + _LONGEST_COOLING_H) / 24))
