"""A pour's temperatures and stresses over time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from castwell.slab.physics.arrays import Array, Singles
from castwell.slab.physics.heat import Heating, Section, heat
from castwell.slab.physics.stress import stress_mpa
from castwell.slab.prediction.exposure import cells, exposure
from castwell.slab.prediction.pour import Face, Pour

_SKIN_M, _CORE_M = 0.05, 0.4
YOUNG_H = 7 * 24.0
TENDER_H = 48.0  # of equivalent age, until which a frost ruins concrete
_WEAKEST = 0.3
"""The least share of its 28-day tensile strength that concrete is given. Weaker concrete flows rather than cracks:
this is about the share at which the published method first counts it as solid."""


@dataclass(frozen=True)
class Run:
    """One solution. Fields are (time, row, lane), with rows from the bottom and lanes from the middle."""

    pour: Pour
    section: Section
    heating: Heating

    @property
    def time_h(self) -> Array:
        return self.heating.time_h

    @cached_property
    def _depth_m(self) -> Array:
        """How far each (row, lane) is from the nearest face that meets the air."""
        member, height = self.pour.member, self.section.height_m
        inside = np.minimum(member.up_m - height, height if member.base == "air" else np.inf)
        return np.minimum(inside[:, None], (member.across_m or np.inf) / 2 - self.section.offset_m)

    @cached_property
    def _inner_c(self) -> Array:
        """(time, row): the hottest concrete that is in place and too deep for the sun to be what heats it."""
        deep = self._depth_m >= min(self.pour.member.thickness_m / 4, _CORE_M)
        hottest = self.heating.temperature_c.max(axis=2, where=deep, initial=-np.inf)
        return np.where(self.heating.age_h[..., 0] > 0, hottest, -np.inf).astype(float)

    @cached_property
    def core_c(self) -> Array:
        return np.nan_to_num(self._inner_c.max(axis=1), neginf=self.pour.placing_c)

    @cached_property
    def core_height_m(self) -> float:
        """Where the peak temperature is reached."""
        return float(self.section.height_m[self._inner_c.max(axis=0).argmax()])

    def at(self, height_m: float, inside_m: float | None = None) -> Array:
        """The temperature at a height, in the middle or at a distance inside a side."""
        offset = 0.0 if inside_m is None else self.section.across_m.sum() - inside_m
        rows, lanes = _weights(self.section.height_m, height_m), _weights(self.section.offset_m, offset)
        return self.heating.temperature_c @ lanes.astype(np.float32) @ rows

    @cached_property
    def surface_c(self) -> dict[Face, Array]:
        """The sensor in the middle of each face that meets the air. Until concrete reaches it, it is NaN."""
        member, depth = self.pour.member, self.pour.sensor_m
        if member.shape == "column":
            return {"sides": np.minimum(self.at(depth), self.at(member.up_m / 2, depth))}
        places = {"top": (member.up_m - depth, None), "sides": (member.up_m / 2, depth), "bottom": (depth, None)}
        reached = {face: self.time_h >= self.pour.duration_h * places[face][0] / member.up_m for face in member.faces}
        return {face: np.where(reached[face], self.at(*places[face]), np.nan) for face in member.faces}

    @cached_property
    def difference_k(self) -> Array:
        """From the core to the coldest surface sensor."""
        return np.nan_to_num(self.core_c - np.fmin.reduce(list(self.surface_c.values())))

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
        return self.stress_ratio[:, self._depth_m >= _SKIN_M].max(axis=1)

    @cached_property
    def first_week(self) -> "Run":
        """The run until a week after placing ends."""
        steps = np.searchsorted(self.time_h, self.pour.duration_h + YOUNG_H) + 1
        return replace(self, heating=Heating._make(series[:steps] for series in self.heating))

    @cached_property
    def freezes_h(self) -> float | None:
        """When concrete first falls below 0 °C with less than two days of equivalent age, if any does."""
        frozen = ((self.heating.temperature_c < 0) & (self.heating.age_h < TENDER_H)).any(axis=(1, 2))
        return float(self.time_h[frozen.argmax()]) if frozen.any() else None


def _weights(centres: Array, place: float) -> Array:
    """Those of linear interpolation between the centres."""
    index = np.interp(place, centres, np.arange(len(centres)))
    return np.maximum(1 - np.abs(np.arange(len(centres)) - index), 0)


@dataclass(frozen=True)
class Simulation:
    """A pour solved in the ``mean`` weather until it has cooled, and in the ``hourly`` weather while under control.

    In steady weather they are one run. Each is solved when it is first needed.
    """

    pour: Pour
    refinement: int = 1

    @cached_property
    def mean(self) -> Run:
        return self._run(hourly=False)

    @cached_property
    def hourly(self) -> Run:
        return self.mean if self.pour.weather.is_steady else self._run(hourly=True)

    def _run(self, *, hourly: bool) -> Run:
        pour, section = self.pour, cells(self.pour.member, self.refinement)
        outside = exposure(pour, section, hourly=hourly, refinement=self.refinement)
        return Run(pour, section, heat(section, pour.mix, pour.placing_c, pour.ground_c, outside))

    def joined(self, of_mean: Array, of_hourly: Array) -> Array:
        """A series from the hourly run for as long as that lasts, and then from the other."""
        return np.r_[of_hourly, of_mean[self.mean.time_h > self.hourly.time_h[-1]]]

    @property
    def time_h(self) -> Array:
        return self.joined(self.mean.time_h, self.hourly.time_h)

    @property
    def core_c(self) -> Array:
        return self.joined(self.mean.core_c, self.hourly.core_c)

    @property
    def difference_k(self) -> Array:
        return self.joined(self.mean.difference_k, self.hourly.difference_k)

    @property
    def surface_c(self) -> dict[Face, Array]:
        return {face: self.joined(self.mean.surface_c[face], hourly) for face, hourly in self.hourly.surface_c.items()}


def simulate(pour: Pour, *, refinement: int = 1) -> Simulation:
    """Solve a pour. ``refinement`` divides every cell and time step."""
    return Simulation(pour, refinement)
