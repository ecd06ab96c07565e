"""Simulating a described pile: the ``[simulate.echo]`` table of a pile file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from castwell.core.descriptions import Description, Folded, between, fold_key, validate
from castwell.core.pile import Depth, Pile, PileFile, read_pile_file
from castwell.core.result import checking
from castwell.core.units import Length, Share, in_unit
from castwell.echo import messages
from castwell.echo.config import Echo, Milliseconds, WaveSpeed
from castwell.echo.physics.bar import Bar
from castwell.echo.physics.hammer import Mode, Sensor, pulse, respond
from castwell.echo.physics.solid import SolidResponse, solve
from castwell.echo.recording import USUAL_SPEED_M_S, Recording

ShearSpeed = Annotated[float, in_unit("m/s"), between(0, 3000, "m/s")]
_CELL_M, _PEAK_N, _LEAD_MS, _RINGING = 0.1, 5e3, 1.0, 0.3
_PLATE = 1.5  # a rectangle this much wider than it is thick is solved as a plate, and any other as a circle


class ShearLayer(Description):
    top_m: Depth = Field(0.0, alias="top")
    shear_m_s: ShearSpeed = Field(alias="shear_wave_speed")


class SectionChange(Description):
    """A neck, a crack or a bulge. With ``taper``, it swells smoothly to its ratio and back."""

    top_m: Depth = Field(alias="top")
    bottom_m: Depth = Field(alias="bottom")
    impedance_ratio: float = Field(ge=0.001, le=4)
    taper: bool = False

    @model_validator(mode="after")
    def _runs_downward(self) -> Self:
        if self.bottom_m <= self.top_m:
            raise ValueError("bottom must be deeper than top.")
        return self


class EchoSimulation(Description):
    """All that the engineer would not know about the pile, and how it is struck and recorded."""

    length_m: Annotated[Depth, between(1, 200, "m")] | None = Field(None, alias="length")
    speed_m_s: WaveSpeed = Field(USUAL_SPEED_M_S, alias="wave_speed")
    damping: Annotated[Share, Field(le=0.1)] = 0.01
    soil: tuple[ShearLayer, ...] = ()
    toe_shear_m_s: ShearSpeed = Field(250.0, alias="toe_shear_wave_speed")
    defect: tuple[SectionChange, ...] = ()
    contact_ms: Annotated[Milliseconds, between(0.2, 5, "ms")] = Field(1.0, alias="contact_time")
    solver: Annotated[Literal["solid", "bar"], Folded] | None = None
    sensor_m: Annotated[Length, between(0, 6, "m")] | None = Field(None, alias="sensor_distance")
    ringing: float | None = Field(None, ge=0, le=2)
    blows: int = Field(5, ge=1, le=100)
    step_ms: Annotated[Milliseconds, between(0.002, 0.125, "ms")] = Field(0.02, alias="sample_interval")
    duration_ms: Annotated[Milliseconds, between(10, 160, "ms")] = Field(40.0, alias="duration")
    noise: Share = 0.002
    force: bool = False
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _has_one_solver(self) -> Self:
        if self.ringing is not None and self.solver == "solid":
            raise ValueError('a solid rings by itself. Delete ringing, or set solver = "bar".')
        if self.sensor_m is not None and not self.is_solid:
            raise ValueError('sensor_distance needs solver = "solid".')
        return self

    @property
    def is_solid(self) -> bool:
        return self.solver != "bar" and self.ringing is None

    def solid(self, bar: Bar, pile: Pile) -> SolidResponse:
        thickness, width = sorted([pile.width_m or 1, pile.thickness_m or 1])
        plate = width if width >= _PLATE * thickness else None
        reach = (plate or bar.diameter_m) / 2
        if self.sensor_m is not None and not 0.2 * reach <= self.sensor_m <= reach:
            raise messages.SENSOR_OFF_HEAD(None, "simulate.echo.sensor_distance", allowed_m=(0.2 * reach, reach))
        return solve(bar, self.duration_ms, distance=self.sensor_m / reach if self.sensor_m else 0.6, width_m=plate)

    def bar(self, pile: Pile) -> Bar:
        """``pile`` is as tested."""
        length = self.length_m or pile.length_m
        if any(change.top_m >= length for change in self.defect):
            raise messages.BELOW_TOE(None, "simulate.echo", length_m=length)
        ends = [depth for part in pile.segments for depth in (part.top_m, part.bottom_m)]
        ends += [depth for change in self.defect for depth in (change.top_m, change.bottom_m)]
        ends += [layer.top_m for layer in self.soil]
        edges = np.unique(np.clip([*np.linspace(0, length, int(length / _CELL_M) + 1), *ends], 0, length))
        depth = (edges[1:] + edges[:-1]) / 2
        design = pile.profile(depth)
        impedance, shear = (design.radius_m / design.radius_m[0]) ** 2, np.full(len(depth), 150.0)
        for layer in sorted(self.soil, key=lambda layer: layer.top_m):
            shear[depth > layer.top_m] = layer.shear_m_s
        for change in self.defect:
            along = np.clip((depth - change.top_m) / (change.bottom_m - change.top_m), 0, 1)
            share = np.sin(np.pi * along) ** 2 if change.taper else (along > 0) & (along < 1)
            impedance *= 1 + share * (change.impedance_ratio - 1)
        shear[design.air | design.water] = 0
        return Bar(2 * design.radius_m[0], self.speed_m_s, edges, impedance, shear, self.toe_shear_m_s, self.damping)


def simulate(pile: PileFile | Path | str) -> Recording:
    """The blows that a described pile would give.

    Parameters
    ----------
    pile
        A pile file, or its path. Its ``[simulate.echo]`` table gives the ground, the defects and the hammer.

    Returns
    -------
    Blows in m/s² or m/s, as ``[echo]`` has its ``signal``, with their forces in newtons if those were asked for.
    """
    file = pile if isinstance(pile, PileFile) else read_pile_file(pile)
    echo, tables = file.section("echo", Echo), file.tables.get("simulate", {})
    own: Any = (
        next((tables[key] for key in tables if fold_key(key) == "echo"), {}) if isinstance(tables, dict) else tables
    )
    world = validate({"simulate.echo": own}, EchoSimulation, file.path, "simulate.echo")
    with checking(file.path, file.pile.units):
        bar = world.bar(echo.pile_as_tested(file.pile))
        solid = world.solid(bar, file.pile) if world.is_solid else None
    rng, each = np.random.default_rng(world.seed), (world.blows, 1)
    sensor = Sensor(world.step_ms, round(world.duration_ms / world.step_ms), echo.signal or "acceleration")
    starts, contacts = _LEAD_MS * rng.uniform(0.8, 1.2, each), world.contact_ms * rng.uniform(0.9, 1.1, each)
    force = _PEAK_N * rng.uniform(0.7, 1.3, each) * pulse(sensor.time_ms, starts, contacts)
    sizes = (_RINGING if world.ringing is None else world.ringing) * rng.uniform(0.7, 1.3, each)
    mode = Mode(0.45 * bar.speed_m_s / bar.diameter_m, 0.08, sizes)
    blows = (respond(solid, force, sensor) if solid else respond(bar, force, sensor, (mode,))) / bar.nominal_impedance
    blows += world.noise * np.abs(blows).max() * rng.normal(size=blows.shape)
    return Recording(blows, world.step_ms, sensor.signal, force if world.force else None, True, world.force)
