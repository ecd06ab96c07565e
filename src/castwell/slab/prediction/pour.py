"""A planned pour as the solver sees it, in metric units."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from castwell.concrete.mix import Mix
from castwell.concrete.strength import MATURE_H, Solid
from castwell.slab.physics.arrays import Array
from castwell.slab.physics.crack_width import Bars
from castwell.slab.physics.pipes import Pipes
from castwell.slab.prediction.weather import SiteWeather

Shape = Literal["slab", "wall", "cap", "column"]
Base = Literal["soil", "rock", "concrete", "air"]
Face = Literal["bottom", "top", "sides"]
FINISHING_H = 12.0
"""How long a top stays open after the last concrete is placed."""
ADDED = "added insulation"
CUBE_OVER_CYLINDER = 1.25
"""A strength class B, which is measured on cubes, over the specified cylinder strength."""


class Ground(NamedTuple):
    """What a member is cast on. ``least_restraint`` stands for friction, or the columns under a slab."""

    conductivity_w_mk: float
    capacity_mj_m3k: float
    modulus_mpa: float
    least_restraint: float


GROUNDS: dict[Base, Ground] = {
    "soil": Ground(0.9, 1.35, 100.0, 0.05),
    "rock": Ground(2.5, 2.2, 20_000.0, 0.1),
    "concrete": Ground(2.3, 2.35, 33_000.0, 0.1),
    "air": Ground(0.0, 0.0, 0.0, 0.1),
}


@dataclass(frozen=True)
class Member:
    """A slab is solved through its thickness, and any other shape over its cross-section.

    ``up_m`` is the height of that section and ``across_m`` its width. A column's section lies flat, so all four of
    its faces are sides.
    """

    shape: Shape
    up_m: float
    across_m: float | None = None
    base: Base = "soil"
    ground: Ground = GROUNDS["soil"]
    length_m: float | None = None
    restraint: float | None = None

    @property
    def faces(self) -> tuple[Face, ...]:
        """Those that meet the air."""
        if self.shape == "column":
            return ("sides",)
        exposed: dict[Face, bool] = {"top": True, "sides": self.across_m is not None, "bottom": self.base == "air"}
        return tuple(face for face, is_exposed in exposed.items() if is_exposed)

    @property
    def thickness_m(self) -> float:
        """The least dimension."""
        return min(self.up_m, self.across_m or np.inf)

    def restraint_at(self, height_m: Array, modulus_mpa: float) -> Array:
        r"""The share of its change in length that the member is denied, at heights above its base.

        A given ``restraint`` holds at every height. Otherwise it is :math:`K_f K_R`, as recalled from ACI 207.2R:
        :math:`K_f = 1/(1 + E/(2.5 E_F))`, and :math:`K_R = ((L/H - 2)/(L/H + 1))^{h/H}`, or for :math:`L/H < 2.5`
        :math:`((L/H - 1)/(L/H + 10))^{h/H}`. Without a length, :math:`K_R = 1`.
        """
        if self.restraint is not None or self.shape == "column":
            return np.full_like(height_m, self.restraint or 0.0)
        stiff = 2.5 * self.ground.modulus_mpa
        at_top = 1.0
        if self.length_m is not None:
            slender = self.length_m / self.up_m
            at_top = (slender - 2) / (slender + 1) if slender >= 2.5 else max(slender - 1, 0.1) / (slender + 10)
        return np.maximum(stiff / (stiff + modulus_mpa) * at_top ** (height_m / self.up_m), self.ground.least_restraint)


@dataclass(frozen=True)
class Cover:
    """Formwork or insulation. Its times count from the start of the pour; without ``off_h`` it stays on.

    A top's cover goes on each lift at the age ``on_h``, and none is there before ``since_h``.
    """

    name: str
    faces: tuple[Face, ...]
    resistance_m2k_w: float
    on_h: float = 0.0
    off_h: float | None = None
    since_h: float = 0.0
    thickness_m: float | None = None


class Lift(NamedTuple):
    """A ``share`` of the member's height, placed ``warmer_k`` above the first lift's temperature."""

    start_h: float = 0.0
    share: float = 1.0
    warmer_k: float = 0.0


@dataclass(frozen=True)
class Pour:
    """A member, its concrete, and how it is placed and cured.

    Attributes
    ----------
    duration_h, lifts
        Each lift rises evenly over this time.
    sensor_m, sensor_faces
        The depth of the surface sensors, and the faces that have them, if not all do.
    logged_h, fitted_h
        Until when it has readings; and until when its temperatures follow them, at every face with a sensor.
    """

    name: str
    member: Member
    mix: Mix
    solid: Solid
    placing_c: float
    weather: SiteWeather
    ground_c: float
    covers: tuple[Cover, ...] = ()
    duration_h: float = 0.0
    sensor_m: float = 0.05
    start: datetime | None = None
    lifts: tuple[Lift, ...] = (Lift(),)
    pipes: Pipes | None = None
    bars: Bars | None = None
    sensor_faces: tuple[Face, ...] | None = None
    logged_h: float = 0.0
    fitted_h: float = 0.0

    @property
    def judged_faces(self) -> tuple[Face, ...]:
        """Those whose difference from the core is held against the limit."""
        return self.sensor_faces or self.member.faces

    @property
    def placed_h(self) -> float:
        """When the last concrete is placed."""
        return self.lifts[-1].start_h + self.duration_h

    @cached_property
    def joints_m(self) -> Array:
        """The heights of the base, of the joints between lifts, and of the top."""
        return self.member.up_m * np.array([0.0, *accumulate(lift.share for lift in self.lifts)])

    def lift_at(self, height_m: ArrayLike) -> NDArray[np.intp]:
        """Counting from 0."""
        return self.joints_m[1:-1].searchsorted(np.asarray(height_m))

    def reached_h(self, height_m: ArrayLike) -> Array:
        """When the concrete rises to these heights. A column's section lies flat, and is placed at once."""
        lift, joints = self.lift_at(height_m), self.joints_m
        rising_h = 0.0 if self.member.shape == "column" else self.duration_h
        starts = np.array([each.start_h for each in self.lifts])
        return starts[lift] + rising_h * (np.asarray(height_m) - joints[lift]) / (joints[lift + 1] - joints[lift])

    def spans(self, cover: Cover, face: Face) -> list[tuple[float, float]]:
        """When a cover is on a face. On the top, it makes way for each new lift."""
        starts = [lift.start_h for lift in self.lifts] if face == "top" else [0.0]
        spans = (
            (max(start + cover.on_h, cover.since_h), min(until, cover.off_h or np.inf))
            for start, until in zip(starts, [*starts[1:], np.inf], strict=True)
        )
        return [(on_h, off_h) for on_h, off_h in spans if on_h < off_h]

    @property
    def pipe_heights_m(self) -> Array:
        """Of the layers of pipe, which share each lift evenly."""
        assert self.pipes
        layers = []
        for low, high in pairwise(self.joints_m):
            count = max(round((high - low) / self.pipes.vertical_m), 1)
            layers.append(low + (high - low) * (np.arange(count) + 0.5) / count)
        return np.concatenate(layers)

    @property
    def pipe_grid(self) -> tuple[int, int | None]:
        """The layers of pipe in the whole height, and the pipes in each layer of a section."""
        assert self.pipes
        across = self.member.across_m
        return len(self.pipe_heights_m), max(round(across / self.pipes.spacing_m), 1) if across else None

    @property
    def pipe_area_m2(self) -> float:
        """What each pipe cools: its share of the section, and no less than the stated spacings give it."""
        assert self.pipes
        layers, abreast = self.pipe_grid
        width = max(self.pipes.spacing_m, (self.member.across_m or 0) / (abreast or 1))
        return width * max(self.pipes.vertical_m, self.member.up_m / layers)

    @property
    def heat_kj_kg(self) -> float:
        """What a kilogram of binder releases in 28 days at 20 °C."""
        return float(self.mix.released_kj_kg(MATURE_H))

    @property
    def heat_mj_m3(self) -> float:
        return self.mix.cement_kg_m3 * self.heat_kj_kg / 1e3

    @property
    def has_untimed_covers(self) -> bool:
        return any(cover.off_h is None for cover in self.covers)

    @property
    def last_covers(self) -> tuple[Cover, ...]:
        """Those that come off last, or have no time."""
        last_h = max((cover.off_h or np.inf for cover in self.covers), default=0.0)
        return tuple(cover for cover in self.covers if (cover.off_h or np.inf) == last_h)

    @property
    def covered_h(self) -> float:
        """When the last concrete is placed, and the last covers have gone on."""
        later = self.lifts[-1].start_h
        return max(
            max(each.on_h + (later if "top" in each.faces else 0), each.since_h, later) for each in self.last_covers
        )

    def with_binder(self, binder_kg_m3: float) -> Self:
        """The same pour with more or less binder, and the same strength."""
        return replace(self, mix=replace(self.mix, cement_kg_m3=binder_kg_m3))

    def with_heat(self, heat_mj_m3: float) -> Self:
        return self.with_binder(1e3 * heat_mj_m3 / self.heat_kj_kg)

    def stripped_at(self, off_h: float | None) -> Self:
        """The same pour with its last covers coming off at another time, or never."""
        covers = (replace(cover, off_h=off_h) if cover in self.last_covers else cover for cover in self.covers)
        return replace(self, covers=tuple(covers))

    def insulated(self, resistance_m2k_w: float, since_h: float = 0.0) -> Self:
        """The same pour with more insulation on every face that meets the air. A top takes it once it is finished."""
        added = (
            Cover(
                ADDED, (face,), resistance_m2k_w, self.duration_h + (FINISHING_H if face == "top" else 0), None, since_h
            )
            for face in self.member.faces
        )
        return replace(self, covers=(*self.covers, *added))
