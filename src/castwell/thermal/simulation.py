"""Simulating a described pile: the ``[simulate]`` table of a pile file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from castwell.concrete.mix import Mix
from castwell.concrete.mix_file import MixDescription, read_mix
from castwell.core.descriptions import Description, OneOrMany, between
from castwell.core.pile import Depth, Pile, PileFile, read_pile_file
from castwell.core.result import checking
from castwell.core.units import (
    Angle,
    Conductivity,
    Duration,
    HeatCapacity,
    Length,
    Share,
    Temperature,
    TemperatureDifference,
    in_unit,
)
from castwell.thermal import messages
from castwell.thermal.cage import usual_wires
from castwell.thermal.config import InPanel, Thermal
from castwell.thermal.io import Readings
from castwell.thermal.io.record import MOST_READINGS
from castwell.thermal.physics.flaws import Box, Flaw, Kind, Neighbour, Pocket, Rim, Shape, Wedge
from castwell.thermal.physics.instrument import Instrument, smoothed
from castwell.thermal.physics.pile import BuiltPile, ByDepth, ConcreteBatch, Lining, SoilBed, Weather, solve_pile
from castwell.thermal.physics.stack import Array, Device
from castwell.thermal.processing.history import LAST_H

Climate = Annotated[Temperature, between(-20, 50, "degC")]
Small = Annotated[Length, between(0, 1, "m")]


class Filling(Description):
    conductivity_w_mk: Annotated[Conductivity, between(0.1, 8, "W/m/K")] = Field(1.7, alias="conductivity")
    capacity_mj_m3k: Annotated[HeatCapacity, between(0.5, 4.5, "MJ/m3/K")] = Field(2.6, alias="heat_capacity")


class SoilLayer(Filling):
    top_m: Depth = Field(0.0, alias="top")
    seepage_m_day: Annotated[float, in_unit("m/day"), between(0, 20, "m/day")] = Field(0.0, alias="seepage")


class OtherBatch(Description):
    """Concrete that differs from the rest, from ``top`` down to the next batch."""

    top_m: Depth = Field(alias="top")
    placing_c: Climate | None = Field(None, alias="placing_temperature")
    mix: MixDescription = MixDescription.model_validate({})


class Station(Description):
    """The bore's extra radius and the cage's offset at a depth. Between stations they change linearly."""

    depth_m: Depth = Field(alias="depth")
    overbreak_m: Small = Field(0.0, alias="overbreak")
    cage_offset_m: Small = Field(0.0, alias="cage_offset")
    azimuth_deg: Angle = Field(0.0, alias="azimuth")


class Damage(Filling):
    """An inclusion needs a ``diameter``, a neck its ``bite``, and weak concrete its ``cement_lost``.

    In a panel, ``position`` is an inclusion's centre. A neck takes the face on that side, over its ``width``.
    """

    kind: Kind
    top_m: Depth = Field(alias="top")
    bottom_m: Depth = Field(alias="bottom")
    azimuth_deg: Angle = Field(0.0, alias="azimuth")
    diameter_m: Annotated[Length, between(0.02, 6, "m")] | None = Field(None, alias="diameter")
    distance_m: Annotated[Length, between(0, 3, "m")] = Field(0.0, alias="distance")
    bite_m: Small | None = Field(None, alias="bite")
    position_m: tuple[InPanel, InPanel] | None = Field(None, alias="position")
    width_m: Annotated[Length, between(0.1, 12, "m")] = Field(30.0, alias="width")
    lopsided: float = Field(0.0, ge=0, le=1)
    cement_lost: Share | None = None
    taper: Share = 0.0

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        sizes = {"diameter": self.diameter_m, "bite": self.bite_m, "cement_lost": self.cement_lost}
        key = {"inclusion": "diameter", "neck": "bite", "weak_concrete": "cement_lost"}.get(self.kind)
        if key and sizes[key] is None:
            raise ValueError(f"a defect of kind {self.kind} needs its {key}.")
        if self.bottom_m <= self.top_m:
            raise ValueError("bottom must be deeper than top.")
        return self

    def shapes(self, pile: Pile) -> list[tuple[Shape, float]]:
        """Each with its azimuth. A panel's neck with no position takes both faces."""
        radius, azimuth, place = float(pile.profile(self.top_m).radius_m), np.radians(self.azimuth_deg), self.distance_m
        along, across = self.position_m or (0.0, 0.0)
        if self.bite_m is not None and pile.thickness_m:
            face, ends = pile.thickness_m / 2 - self.bite_m, along + np.array([-0.5, 0.5]) * self.width_m
            sides = [sorted([sign * face, sign * (face + 2)]) for sign in (1, -1) if sign * across >= 0]
            return [(Box(*(ends + 1j * np.array(side))), 0.0) for side in sides]
        if self.bite_m is not None:
            return [(Rim(radius, min(self.bite_m, radius / (1 + self.lopsided)), self.lopsided), azimuth)]
        if self.position_m is not None:
            azimuth, place = np.arctan2(across, along), np.hypot(along, across)
        return [(Wedge() if self.diameter_m is None else Pocket(self.diameter_m / 2, place), azimuth)]

    def flaw(self, shape: Shape, azimuth_rad: float) -> Flaw:
        return Flaw(
            self.kind,
            self.top_m,
            self.bottom_m,
            shape,
            azimuth_rad,
            self.cement_lost or 0.0,
            self.taper,
            worst=1.0 if self.kind == "soft_toe" else 0.5,
            conductivity_w_mk=self.conductivity_w_mk,
            capacity_mj_m3k=self.capacity_mj_m3k,
        )


class Beside(Description):
    """Older concrete that is still ``warmer`` than the ground: a like pile ``gap`` away, or a panel at one end."""

    azimuth_deg: Angle = Field(0.0, alias="azimuth")
    gap_m: Annotated[Length, between(0, 3, "m")] = Field(0.0, alias="gap")
    warmer_k: Annotated[TemperatureDifference, between(0, 50, "K")] = Field(alias="warmer")

    def neighbour(self, pile: Pile) -> Neighbour:
        shape: Shape = Pocket(pile.diameter_m / 2, pile.diameter_m + self.gap_m)
        if pile.width_m and pile.thickness_m:
            corner = pile.width_m / 2 + self.gap_m - 0.5j * pile.thickness_m
            shape = Box(corner, corner + pile.width_m + 1j * pile.thickness_m)
        return Neighbour(shape, self.warmer_k, np.radians(self.azimuth_deg))


class Simulation(Description):
    """All that the engineer would not know about the pile, and how it is logged."""

    duration_h: Annotated[Duration, between(1, LAST_H, "h")] = Field(72.0, alias="duration")
    interval_h: Annotated[Duration, between(1 / 60, 24, "h")] = Field(0.25, alias="interval")
    read_at_h: Annotated[tuple[Annotated[Duration, between(1, LAST_H, "h")], ...], OneOrMany] = Field(
        (), alias="read_at"
    )
    spacing_m: Annotated[Length, between(0.05, 2, "m")] = Field(0.3, alias="spacing")
    blur_m: Small = Field(0.0, alias="blur")
    noise: bool = True
    seed: int = Field(0, ge=0)
    pour_h: Annotated[Duration, between(0, 24, "h")] = Field(1.0, alias="pour_duration")
    ground_c: Climate = Field(14.0, alias="ground_temperature")
    air_c: Climate = Field(14.0, alias="air_temperature")
    water_c: Climate = Field(12.0, alias="water_temperature")
    mix: MixDescription = MixDescription.model_validate({})
    soil: tuple[SoilLayer, ...] = ()
    batch: tuple[OtherBatch, ...] = ()
    station: tuple[Station, ...] = ()
    defect: tuple[Damage, ...] = ()
    neighbour: tuple[Beside, ...] = ()
    echo: dict[str, object] | None = None  # the echo simulator's own table

    def along(self, value: Callable[[Station], complex]) -> ByDepth:
        stations = sorted(self.station, key=lambda station: station.depth_m)
        depths, values = [station.depth_m for station in stations] or [0], [*map(value, stations)] or [0]
        return lambda depth: np.interp(depth, depths, values)

    def built(self, pile: Pile) -> BuiltPile:
        mix = self.mix.over(stated_mix(pile))
        placing = 20.0 if pile.concrete.placing_c is None else pile.concrete.placing_c
        trucks = [
            ConcreteBatch(truck.mix.over(mix), placing if truck.placing_c is None else truck.placing_c, truck.top_m)
            for truck in sorted(self.batch, key=lambda truck: truck.top_m)
        ]
        layers = sorted((SoilBed(**layer.model_dump()) for layer in self.soil), key=lambda layer: layer.top_m)
        overbreak = self.along(lambda station: station.overbreak_m)
        half_thickness = (pile.thickness_m or 0) / 2
        return BuiltPile(
            length_m=pile.length_m,
            bore_m=lambda azimuth, depth: (half_thickness or pile.profile(depth).radius_m) + overbreak(depth),
            batches=trucks if trucks and trucks[0].top_m == 0 else [ConcreteBatch(mix, placing), *trucks],
            ground_c=lambda depth: np.full_like(depth, self.ground_c),
            layers=[SoilBed(), *layers],
            linings=linings(pile),
            flaws=[defect.flaw(*shape) for defect in self.defect for shape in defect.shapes(pile)],
            half_width_m=(pile.width_m or 0) / 2,
            neighbours=[each.neighbour(pile) for each in self.neighbour],
            weather=Weather(self.air_c, warmest_h=15.0 - (pile.cast.hour if pile.cast else 15), water_c=self.water_c),
            placed_h=lambda depth: self.pour_h * depth / pile.length_m,
        )


def stated_mix(pile: Pile) -> Mix:
    """The pile's mix file, or an ordinary mix, with the pile's cement content."""
    mix = Mix() if pile.concrete.mix is None else read_mix(pile.concrete.mix)
    return replace(mix, cement_kg_m3=pile.concrete.cement_kg_m3 or mix.cement_kg_m3)


def linings(pile: Pile, steel_m: float = 0.012) -> list[Lining]:
    return [Lining(part.top_m, part.bottom_m, steel_m * part.casing, part.surround) for part in pile.segments]


def as_readings(labels: list[str], depth_m: Array, hours: Array, temperature_c: Array) -> Readings:
    """Temperatures (wire, depth, time), NaN where there are none, as a logger's readings."""
    curves = temperature_c.reshape(-1, len(hours))
    sensor, time = np.nonzero(~np.isnan(curves))
    wire, depth = np.arange(len(labels)).repeat(len(depth_m)), np.tile(depth_m, len(labels))
    return Readings(tuple(labels), wire, depth, sensor.astype("i4"), hours[time], curves[sensor, time].astype("f4"))


def simulate(pile: PileFile | Path | str, *, refinement: float = 1.5, device: Device = "cpu") -> Readings:
    """The readings that a described pile would give.

    Parameters
    ----------
    pile
        A pile file or its path. Its ``[simulate]`` table, if any, gives the ground, the mix and the defects.
    refinement
        From 0.5 to 3. Cells and time steps shrink in proportion, and the error falls with its square.
    device
        "cpu", or "cuda" with castwell's ``cuda`` extra.

    Returns
    -------
    Temperatures in °C by wire, depth in metres, and hours after the end of the pour. `write_readings` saves them.
    """
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    design, thermal, described = file.pile, file.section("thermal", Thermal), file.section("simulate", Simulation)
    if not 0.5 <= refinement <= 3:
        raise messages.BAD_REFINEMENT(least=0.5, most=3)
    if any(defect.top_m >= design.length_m for defect in described.defect):
        raise messages.DEFECT_BELOW_TOE(file.path, "simulate.defect", toe_m=design.length_m)
    labels = _labels(thermal, design)
    with checking(file.path, design.units):
        cage = thermal.cage(design, labels)
    depth = np.arange(min(described.spacing_m, design.length_m) / 2, design.length_m, described.spacing_m).round(4)
    hours = described.interval_h * np.arange(int(described.duration_h / described.interval_h + 1e-6) + 1)
    hours = np.unique(described.read_at_h) if described.read_at_h else hours
    if len(labels) * len(depth) * len(hours) > MOST_READINGS:
        raise messages.TOO_MUCH_TO_SIMULATE(file.path, most=MOST_READINGS)
    offset = described.along(lambda station: station.cage_offset_m * np.exp(1j * np.radians(station.azimuth_deg)))

    def wires(depth: Array) -> Array:
        return offset(depth) + cage.paths_m(design, depth)

    solution = solve_pile(described.built(design), wires, max(hours[-1], 1), refinement=refinement, device=device)
    temperature = smoothed(solution, described.blur_m).at(depth, hours)
    if described.noise:
        temperature = Instrument().read(temperature, hours, np.random.default_rng(described.seed)).round(2)
    readings = as_readings(labels, depth, hours, temperature)
    below_the_cage = cage.ring[readings.wire] & (readings.depth_m > (cage.length_m or np.inf))
    return readings.rearranged(readings.wire, ~below_the_cage) if below_the_cage.any() else readings


def _labels(thermal: Thermal, pile: Pile) -> list[str]:
    """With nothing to say where a cage is, a round pile has one wire on its axis."""
    if thermal.positions_m or pile.width_m:
        return [*(thermal.positions_m or "1")]
    if thermal.cover_m is None and thermal.cage_diameter_m is None:
        return [thermal.central or "centre"]
    labels = [*(thermal.azimuths or map(str, range(1, (thermal.wires or usual_wires(pile.diameter_m)) + 1)))]
    return [*labels, thermal.central] if thermal.central and thermal.central not in labels else labels
