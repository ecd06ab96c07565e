"""The pour file: what a user says about a member, its concrete, its covers, the weather and the limits."""

import re
import unicodedata
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, field_validator, model_validator

from castwell.concrete.strength import Aggregate, Rate
from castwell.core.descriptions import Description, Folded, OneOrMany, RelativePath, between
from castwell.core.files import expand
from castwell.core.keys import key
from castwell.core.tables import DateOrder
from castwell.core.units import (
    Density,
    Duration,
    Length,
    Share,
    Strength,
    Temperature,
    TemperatureDifference,
    in_unit,
    parse,
)
from castwell.slab.physics.arrays import Array
from castwell.slab.prediction.pour import Base, Face, Shape
from castwell.slab.published.constants import Coefficient, Conducts, Stores, Stress
from castwell.slab.published.limit import rate_name

LATEST_STRIPPING_D, MOST_LIFTS = 180, 10
_ONE_FOR_EACH = Field(min_length=1, max_length=MOST_LIFTS)
_MORE, _FORECAST, _LOGGER = "More", "A forecast, or a weather file", "What the file leaves unsaid"
MATERIALS = {  # conductivity in W/(m K), and the thickness in m unless one is given
    "plywood": (0.17, 0.018),
    "timber": (0.13, 0.025),
    "steel": (50.0, 0.005),
    "sheet": (0.1, 0.003),
    "blanket": (0.045, 0.025),
    "foam": (0.035, 0.05),
    "sand": (0.6, 0.1),
}
Material = Literal["plywood", "timber", "steel", "sheet", "blanket", "foam", "sand"]


def _resistance(value: object) -> float:
    us_value = re.fullmatch(r"r[ -]?(\d+(?:\.\d+)?)", str(value).strip().lower())
    return parse(f"{us_value[1]} ft2 degF h/Btu" if us_value else str(value), "m2 K/W")


Resistance = Annotated[float, BeforeValidator(_resistance), between(0, 6, "m2 K/W")]
Air = Annotated[Temperature, between(-35, 50, "degC")]
Days = Annotated[tuple[Air, ...], OneOrMany, Field(min_length=1, max_length=LATEST_STRIPPING_D)]
Age = Annotated[Duration, between(0, 24 * LATEST_STRIPPING_D, "h")]
Size = Annotated[Length, between(0.5, 30, "m")]
Names = Annotated[tuple[Annotated[str, Field(min_length=1, max_length=80)], ...], OneOrMany, Field(max_length=50)]


def _at_most_one(**given: object) -> None:
    if len(keys := [key for key, value in given.items() if value is not None]) > 1:
        raise ValueError(f"give only one of {' and '.join(keys)}.")


def _bar(value: object) -> float:
    """A diameter; a European size, in millimetres after a letter; or a US size, in eighths of an inch."""
    text = str(value).strip()
    if european := re.fullmatch(r"(?i)[hbtnyø⌀φ] ?(\d\d?)", text):
        return int(european[1]) / 1e3
    if american := re.fullmatch(r"(?i)(?:#|no\.?) ?(\d\d?)", text):
        return 0.0254 * {9: 1.128, 10: 1.27, 11: 1.41, 14: 1.693, 18: 2.257}.get(int(american[1]), int(american[1]) / 8)
    return parse(text, "m")


class CementDescription(Description):
    """From the mill certificate."""

    c3s: Annotated[Share, between(0.2, 0.8, "")] | None = key("c3s", "C3S")
    """Its share of the cement."""
    c2s: Annotated[Share, between(0, 0.6, "")] | None = key("c2s", "C2S")
    """Its share of the cement."""
    c3a: Annotated[Share, between(0.01, 0.16, "")] | None = key("c3a", "C3A")
    """Its share of the cement."""
    c4af: Annotated[Share, between(0.01, 0.2, "")] | None = key("c4af", "C4AF")
    """Its share of the cement."""
    so3: Annotated[Share, between(0.01, 0.05, "")] | None = key("so3", "SO3")
    """Its share of the cement."""
    mgo: Annotated[Share, between(0, 0.07, "")] | None = key("mgo", "MgO")
    """Its share of the cement."""
    free_lime: Annotated[Share, between(0, 0.05, "")] | None = key("free_lime", "Free lime")
    """Its share of the cement."""
    blaine_m2_kg: Annotated[float, in_unit("m2/kg"), between(200, 700, "m2/kg")] | None = key(
        "blaine", "Blaine fineness"
    )
    """Such as "380 m2/kg"."""


class ConcreteDescription(Description):
    placing_c: Annotated[Temperature, between(0, 50, "degC")] = key(
        "placing_temperature", "Placing temperature", ..., names=("placing temp(?:erature)?",), option="placing"
    )
    """Of the fresh concrete, such as "18 degC"."""
    strength_mpa: Annotated[Strength, between(12, 80, "MPa")] | None = key(
        "strength", "Cylinder strength", rivals=("strength_class",)
    )
    """The specified one, such as "30 MPa"."""
    strength_class: float | None = key(
        "strength_class", "Or strength class", ge=15, le=100, names=("class", "grade"), group=_MORE
    )
    """The paper's class, such as B35, in place of `strength`."""
    binder_kg_m3: Annotated[Density, between(50, 1200, "kg/m3")] | None = key("binder", "Binder")
    """Cement, fly ash and slag together, such as "340 kg/m3"."""
    least_binder_kg_m3: Annotated[Density, between(50, 1200, "kg/m3")] | None = key(
        "least_binder", "Least binder", group=_MORE
    )
    """No change that is offered goes below it. Unless given, it is the usual content for the strength and the blend."""
    heat_mj_m3: Annotated[float, in_unit("MJ/m3"), between(10, 500, "MJ/m3")] | None = key(
        "heat", "Heat in 28 days", group=_MORE
    )
    """Such as "110 MJ/m3"."""
    fly_ash: Annotated[Share, between(0, 0.6, "")] | None = key("fly_ash", "Fly ash")
    """Its share of the binder, such as "25 %"."""
    fly_ash_class: Annotated[Literal["f", "c"], Folded] | None = key(
        "fly_ash_class", "Class of the fly ash", rivals=("fly_ash_lime",), group=_MORE
    )
    """It stands for the ash's lime."""
    fly_ash_lime: Annotated[Share, between(0, 0.35, "")] | None = key("fly_ash_lime", "Or its lime", group=_MORE)
    """The share of CaO in the fly ash."""
    slag: Annotated[Share, between(0, 0.8, "")] | None = key("slag", "Slag")
    """Its share of the binder, such as "50 %"."""
    water_ratio: float | None = key("water_ratio", "Water over binder", ge=0.25, le=0.8, group=_MORE)
    """It is 0.45 unless given."""
    cement: CementDescription | None = key("cement", "Cement", group="The cement's chemistry")
    mix: RelativePath | None = key("mix", "Mix file", group=_MORE)
    """Such as a calorimetry fit."""
    rate: Annotated[Rate, BeforeValidator(rate_name)] | None = key(
        "rate", "Heat curve", names=("hardening rate",), group=_MORE
    )
    """One of the paper's."""
    hardening: Annotated[Rate, Folded] | None = key("hardening", "Gain of strength", group=_MORE)
    """How fast the concrete hardens."""
    aggregate: Annotated[Aggregate, Folded] | None = key("aggregate", "Aggregate", group=_MORE)
    """It sets the expansion, the stiffness and the thermal properties."""
    expansion: float | None = key("expansion", "Thermal expansion", ge=4e-6, le=16e-6, group=_MORE)
    """For each kelvin, in place of the aggregate's."""
    tensile_mpa: Annotated[Stress, between(0.5, 8, "MPa")] | None = key(
        "tensile_strength", "Tensile strength", group=_MORE
    )
    """At 28 days, if it was measured."""
    modulus_mpa: Annotated[Stress, between(8e3, 60e3, "MPa")] | None = key("modulus", "Modulus", group=_MORE)
    """At 28 days, if it was measured."""
    conductivity_w_mk: Conducts | None = key("conductivity", "Conductivity", group=_MORE)
    """In place of the aggregate's."""
    capacity_mj_m3k: Stores | None = key("heat_capacity", "Heat capacity", group=_MORE)
    """For a volume, in place of the aggregate's."""

    @field_validator("cement", mode="before")
    @classmethod
    def _is_a_table(cls, value: object) -> object:
        if isinstance(value, str):
            raise ValueError("give the cement, fly ash and slag together as binder. This table is for its chemistry.")
        return value

    @field_validator("strength_class", mode="before")
    @classmethod
    def _drops_the_letter(cls, value: object) -> object:
        return value.strip().lstrip("Bb") if isinstance(value, str) else value

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _at_most_one(strength=self.strength_mpa, strength_class=self.strength_class)
        _at_most_one(fly_ash_class=self.fly_ash_class, fly_ash_lime=self.fly_ash_lime)
        for name in ("rate", "fly_ash", "slag", "water_ratio", "cement"):
            _at_most_one(mix=self.mix, **{name: getattr(self, name)})
        if self.strength_mpa is None and self.strength_class is None:
            raise ValueError('give the specified cylinder strength, as in strength = "30 MPa", or a strength_class.')
        if (self.fly_ash or 0) + (self.slag or 0) > 0.85:
            raise ValueError("fly_ash and slag are shares of the binder, and may be 85 % of it together.")
        return self


class GroundDescription(Description):
    temperature_c: Annotated[Temperature, between(-10, 50, "degC")] | None = key(
        "temperature", "Ground's temperature", names=("ground temp(?:erature)?",), option="ground"
    )
    """If not the air's."""
    conductivity_w_mk: Conducts | None = key("conductivity", "Ground's conductivity")
    """In place of the base's usual one."""
    capacity_mj_m3k: Stores | None = key("heat_capacity", "Ground's heat capacity")
    """In place of the base's usual one."""
    modulus_mpa: Annotated[Stress, between(1, 100e3, "MPa")] | None = key("modulus", "Ground's modulus")
    """In place of the base's usual one."""


class WeatherDescription(Description):
    air_c: Days | None = key(
        "air", "Mean air temperature", names=("(?:air|ambient)(?: temp(?:erature)?)?",), rivals=("low", "high", "file")
    )
    """The daily mean, such as "20 degC", or one for each day. Nights are 5 K colder."""
    low_c: Days | None = key("low", "Or the night's low", group=_FORECAST)
    """With `high`, in place of `air`."""
    high_c: Days | None = key("high", "The day's high", group=_FORECAST)
    """With `low`."""
    wind_m_s: Annotated[float, in_unit("m/s"), between(0, 30, "m/s")] | None = key(
        "wind", "Wind", kind="wind", names=("wind speed",)
    )
    """As forecast. It is 4 m/s unless given."""
    file: RelativePath | None = key(
        "file", "Or a weather file", option="weather", rivals=("low", "high", "wind"), group=_FORECAST
    )
    """An EPW or TMY3 file, with `start`."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _at_most_one(air=self.air_c, low=self.low_c, file=self.file)
        _at_most_one(file=self.file, wind=self.wind_m_s)
        low, high = self.low_c or (), self.high_c or ()
        if len(low) != len(high) or any(cold > warm for cold, warm in zip(low, high, strict=True)):
            raise ValueError("give a low and a high for each day, with the high no colder than the low.")
        if not (self.air_c or low or self.file):
            raise ValueError('give the air temperature, as in air = "18 degC", or a low and a high, or a weather file.')
        return self


class CoverDescription(Description):
    material: Annotated[Material, Folded] | None = key("material", "Material")
    """It gives a conductivity and a usual thickness."""
    thickness_m: Annotated[Length, between(0.0001, 1, "m")] | None = key("thickness", "Thickness", kind="small")
    """If not the material's usual one."""
    resistance_m2k_w: Resistance | None = key("resistance", "Or resistance")
    """Such as "0.5 m2 K/W" or "R-3"."""
    faces: Annotated[tuple[Annotated[Face, Folded], ...], OneOrMany, Field(min_length=1)] | None = key("faces", "Faces")
    """Those that it covers."""
    on_h: Age | None = key("on", "Put on at")
    """The concrete's age."""
    off_h: Age | None = key("off", "Taken off at")
    """The concrete's age."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _at_most_one(thickness=self.thickness_m, resistance=self.resistance_m2k_w)
        if self.material is None and self.resistance_m2k_w is None:
            raise ValueError(
                f'give a material ({", ".join(MATERIALS)}), or a resistance such as "0.5 m2 K/W" or "R-3".'
            )
        return self


class LiftsDescription(Description):
    """A member that is placed in several pours, each on the one below."""

    count: int | None = key("count", "Number of lifts", ge=1, le=MOST_LIFTS, option="lifts", rivals=("heights",))
    """They are equally high."""
    heights_m: Annotated[tuple[Annotated[Length, between(0.3, 30, "m")], ...], OneOrMany, _ONE_FOR_EACH] | None = key(
        "heights", "Or their heights", option=None
    )
    """From the bottom up. They must add up to the member's."""
    intervals_h: Annotated[tuple[Annotated[Duration, between(12, 28 * 24, "h")], ...], OneOrMany, _ONE_FOR_EACH] = key(
        "interval", "Time between lifts", (168.0,), option="lift_interval"
    )
    """From the start of one to the start of the next, such as "5 days". A list has one for each later lift."""
    placing_c: (
        Annotated[tuple[Annotated[Temperature, between(0, 50, "degC")], ...], OneOrMany, _ONE_FOR_EACH] | None
    ) = key("placing_temperature", "Later lifts placed at", option=None)
    """If not as the first. A list has one for each later lift."""

    @property
    def number(self) -> int:
        return self.count or len(self.heights_m or ())

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _at_most_one(count=self.count, heights=self.heights_m)
        if not self.number:
            raise ValueError("give the count of the lifts, or their heights.")
        for name, values in (("interval", self.intervals_h), ("placing_temperature", self.placing_c)):
            if values and len(values) not in (1, self.number - 1):
                raise ValueError(f"give one {name}, or one for each lift after the first.")
        return self


class PipesDescription(Description):
    """Cooling pipes that run along the member."""

    spacing_m: Annotated[Length, between(0.3, 3, "m")] = key("spacing", "Spacing of pipes", ..., option="pipe_spacing")
    """Side by side, such as "1 m"."""
    vertical_m: Annotated[Length, between(0.3, 6, "m")] | None = key(
        "vertical_spacing", "Spacing of layers", option="pipe_vertical_spacing"
    )
    """If not the same."""
    inlet_c: Annotated[Temperature, between(1, 40, "degC")] = key(
        "inlet_temperature", "Water at the inlet", ..., option="pipe_inlet"
    )
    """Such as "15 degC"."""
    flow_l_min: Annotated[float, in_unit("l/min"), between(1, 300, "l/min")] = key(
        "flow", "Flow in a circuit", 20.0, option="pipe_flow"
    )
    """In l/min, m3/h or US gpm."""
    length_m: Annotated[Length, between(1, 500, "m")] = key(
        "length", "Length of a circuit", 200.0, option="pipe_length"
    )
    """From its inlet to its outlet."""
    diameter_m: Annotated[Length, between(0.01, 0.08, "m")] = key(
        "diameter", "Pipe's diameter", 0.032, kind="small", option="pipe_diameter"
    )
    """Outside."""
    material: Annotated[Literal["plastic", "steel"], Folded] = key(
        "material", "Pipe's material", "plastic", option="pipe_material"
    )
    """Plastic is polyethylene."""
    wall_m: Annotated[Length, between(0.0005, 0.01, "m")] | None = key("wall", "Pipe's wall", kind="small", option=None)
    """Its thickness. It is an eleventh of the diameter unless given."""
    on_h: Age = key("on", "Water on at", 0.0, option=None)
    """The age of each lift. Water runs no sooner than concrete covers the pipe."""
    off_h: Age | None = key("off", "Water off at", option="pipe_off")
    """The age of each lift. Unless given, it is the first day from which the core can't regain its peak."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.off_h is not None and self.off_h <= self.on_h:
            raise ValueError("the water must go off later than it goes on.")
        if 3 * (self.wall_m or 0) > self.diameter_m:
            raise ValueError("the wall is too thick for this diameter, which is the pipe's outside one.")
        return self


class ReinforcementDescription(Description):
    """The bars in each face that cross the cracks. With them, a crack's width is judged in place of its chance."""

    diameter_m: Annotated[float, BeforeValidator(_bar), between(0.008, 0.06, "m")] = key(
        "bar", "Bar", ..., kind="small", option="bar"
    )
    """Its diameter, such as "25 mm", "H25" or the US "#8". Give the direction with less steel."""
    spacing_m: Annotated[Length, between(0.04, 0.6, "m")] | None = key(
        "spacing", "Spacing of bars", kind="small", option="bar_spacing"
    )
    """Leave it out to get the spacing that the crack width needs."""
    cover_m: Annotated[Length, between(0.015, 0.2, "m")] = key(
        "cover", "Cover to these bars", ..., kind="small", option="bar_cover"
    )
    """Add the outer bars' diameter if these lie inside them."""
    layers: int = key("layers", "Layers in each face", 1, ge=1, le=3, option="bar_layers")
    """Of bars in this direction."""
    yield_mpa: Annotated[Stress, between(200, 830, "MPa")] = key("yield_strength", "Yield strength", 500.0, option=None)
    """The characteristic one."""
    bond: Annotated[Literal["good", "poor"], Folded] = key("bond", "Bond", "good", option=None)
    """Poor bond, as at the top of a deep pour, spaces cracks further apart."""
    held_at: Annotated[Literal["edge", "ends"], Folded] = key("held_at", "Restrained at", "edge", option=None)
    """"ends" is for a member that is cast between two stiff ones, such as an infill bay."""
    seasonal_k: Annotated[TemperatureDifference, between(0, 60, "K")] | None = key(
        "seasonal_drop", "Seasonal drop", option=None
    )
    """From the air after the pour to the member's coldest in service. Unless given, 10 to 20 K, by the weather."""
    humidity: Annotated[Share, between(0.2, 1, "")] = key("humidity", "Humidity in service", 0.7, option=None)
    """The air's relative humidity, for drying shrinkage."""


class ReadingsDescription(Description):
    """A logger's table. ``core``, ``surface`` and ``air`` name its sensors, if their own names don't say."""

    file: Annotated[tuple[RelativePath, ...], OneOrMany, Field(min_length=1)] = key(
        "file", "A logger's file", ..., option="readings"
    )
    """To hold against the limits and the prediction. It may be several files, a pattern or a folder."""
    core: Names = key("core", "Sensors in the core", (), option=None, group=_LOGGER)
    """If their names don't say."""
    surface: Names = key("surface", "Sensors near a face", (), option=None, group=_LOGGER)
    """If their names don't say."""
    air: Names = key("air", "Sensors in the air", (), option=None, group=_LOGGER)
    """If their names don't say."""
    date_order: DateOrder | None = key("date_order", "Order of dates", group=_LOGGER)
    """For dates that could be read either way."""
    temperature_unit: str | None = key(
        "temperature_unit", "Temperatures with no unit", choices=("degC", "degF"), group=_LOGGER
    )
    """"degC" or "degF", if the file states none."""
    heights_m: dict[str, Annotated[Length, between(0, 30, "m")]] = key(
        "heights", "Height of a core sensor", {}, option=None, group=_LOGGER
    )
    """Above the base, as in `"T1" = "0.6 m"`, for a sensor that is not where the plan puts it."""
    set_aside: Names = key("set_aside", "Sensors set aside", (), option=None, group=_LOGGER)
    """Columns, sensors and sheets that are not to count. The report lists them."""

    def files(self) -> list[Path]:
        return expand(self.file)


class LimitsDescription(Description):
    """The specification's limits, the cracking curve, and the allowances for the model's error.

    The allowances are shares of the predicted temperature rise and of the predicted difference and stress. They come
    from the field members in ``docs/evidence/verification.md``.
    """

    peak_c: Annotated[Temperature, between(30, 100, "degC")] = key("max_temperature", "Peak temperature", 70.0)
    """Of the hottest part of the core."""
    difference_k: Annotated[TemperatureDifference, between(5, 80, "K")] = key("max_difference", "Core to surface", 19.0)
    """The core less the coldest sensor near a face that meets the air."""
    probability: Annotated[Share, between(0.001, 1, "")] = key(
        "cracking_probability", "Chance of cracking", 0.05, names=("cracking probability",), option="probability"
    )
    """The most that is allowed, until the core has cooled."""
    crack_mm: Annotated[float, in_unit("mm"), between(0.05, 1, "mm")] = key(
        "max_crack_width", "Crack width", 0.3, kind="crack"
    )
    """With `[reinforcement]`, it is judged in place of the chance of cracking."""
    rise_allowance: Share = key("rise_allowance", "Allowance on the rise", 0.36, group="Allowances")
    """For the model's error, as a share of the predicted rise."""
    difference_allowance: Share = key("difference_allowance", "Allowance on the difference", 0.2, group="Allowances")
    """For the model's error, as a share of the predicted difference and stress."""
    curve_scale: float = key("curve_scale", "Cracking curve's scale", 0.92, ge=0.3, le=3, group="Allowances")
    """Of the curve that turns stress over strength into a chance."""
    curve_shape: float = key("curve_shape", "Cracking curve's shape", 4.29, ge=1, le=20, group="Allowances")
    """Its exponent."""

    @field_validator("probability", mode="before")
    @classmethod
    def _is_no_bare_one(cls, value: object) -> object:
        if re.fullmatch(r"1([.,]0*)?", str(value).strip()):
            raise ValueError('write "1 %", or "100 %" to accept cracks.')
        return value

    def probability_at(self, stress_ratio: ArrayLike) -> Array:
        r"""The chance of a crack, :math:`1 - \exp[-(I/0.92)^{-4.29}]`, where the index I is strength over stress.

        This is the curve of the Japan Concrete Institute's 2008 guidelines, as recalled.
        """
        return -np.expm1(-((self.curve_scale * np.maximum(stress_ratio, 0)) ** self.curve_shape))

    @property
    def allowances(self) -> tuple[float, float]:
        return self.rise_allowance, self.difference_allowance

    @property
    def stress_ratio(self) -> float:
        """The stress over strength at which the chance of a crack is the one allowed."""
        if self.probability == 1:
            return np.inf
        return float((-np.log1p(-self.probability)) ** (1 / self.curve_shape) / self.curve_scale)


class PourDescription(Description):
    format: Literal[1] = 1
    name: str | None = key("name", "Name", min_length=1, max_length=200, names=("slab", "pour", "id"))
    """The pour's name, if not the file's."""
    shape: Annotated[Shape, Folded] = key("shape", "Shape", "slab")
    """A cap and a column also lose heat through their sides."""
    thickness_m: Annotated[Length, between(0.5, 6, "m")] = key("thickness", "Thickness", ...)
    """Such as "1.5 m" or "5 ft"."""
    width_m: Size | None = key("width", "Width of a cap or column")
    """Its other side."""
    height_m: Size | None = key("height", "Height of a wall")
    """Above what it is cast on."""
    length_m: Annotated[Length, between(0.5, 500, "m")] | None = key("length", "Length")
    """Between joints. A short member is restrained less."""
    base: Annotated[Base, Folded] | None = key("base", "Cast on")
    """"air" is for a suspended member."""
    restraint: Share | None = key("restraint", "Restraint", group=_MORE)
    """In place of the base's."""
    start: datetime | None = key("start", "Start of the pour")
    """When placing starts, such as 2026-03-02T07:00."""
    timezone: str | None = key("timezone", "Time zone", group=_MORE)
    """Of the site's clocks, such as Europe/London."""
    duration_h: Annotated[Duration, between(0, 96, "h")] | None = key("duration", "Time to place", group=_MORE)
    """How long placing takes, such as "10 h". With lifts, it is that of each."""
    surface_w_m2k: Coefficient | None = key(
        "surface", "Surface coefficient", names=("surface coefficient",), group=_MORE
    )
    """The paper's coefficient for the top, such as "8 W/m2/K"."""
    sensor_m: Annotated[Length, between(0.01, 0.2, "m")] = key(
        "sensor_depth", "Depth of the surface sensors", 0.05, kind="small", group=_MORE
    )
    """Inside each face."""
    sensor_faces: Annotated[tuple[Annotated[Face, Folded], ...], OneOrMany, Field(min_length=1)] | None = key(
        "sensor_faces", "Faces with sensors", group=_MORE
    )
    """Only their differences are judged, and the others are shown. Unless given, every face that meets the air."""
    concrete: ConcreteDescription
    weather: WeatherDescription
    ground: GroundDescription = GroundDescription.model_validate({})
    covers: Annotated[tuple[CoverDescription, ...], OneOrMany] = key("cover", "Cover", (), max_length=12)
    """Formwork or insulation."""
    reinforcement: ReinforcementDescription | None = key("reinforcement", "Reinforcement", group="Reinforcement")
    lifts: LiftsDescription | None = key("lifts", "Lifts", group="Lifts")
    pipes: PipesDescription | None = key("pipes", "Cooling pipes", group="Cooling pipes")
    limits: LimitsDescription = LimitsDescription.model_validate({})
    columns: dict[str, str] = key("columns", "Column", {}, option=None, group=_LOGGER)
    """castwell's heading for each of the logger's that it doesn't know, as in `"Zeit" = "time"`."""
    readings: ReadingsDescription | None = None

    @field_validator("name")
    @classmethod
    def _is_plain_text(cls, name: str | None) -> str | None:
        return name and re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", name))

    @field_validator("start", mode="before")
    @classmethod
    def _has_time_of_day(cls, value: object) -> object:
        if value is not None and not re.match(r"(19|20)\d\d-\d\d-\d\d[Tt ]\d\d:", str(value)):
            raise ValueError(f"write the date and time at which the pour starts as 2026-03-02T07:00:00, not {value}.")
        return value

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        wanted = {"slab": None, "wall": "height", "cap": "width", "column": "width"}[self.shape]
        for name, value in (("width", self.width_m), ("height", self.height_m)):
            if name == wanted and value is None:
                raise ValueError(f"a {self.shape} needs its {name}.")
            if name != wanted and value is not None:
                raise ValueError(f"a {self.shape} takes no {name}. A wall has a height, and a cap or a column a width.")
        if self.shape == "column" and self.base is not None:
            raise ValueError("a column takes no base: it is solved at mid-height, where it is free to shorten.")
        if self.reinforcement is None and "crack_mm" in self.limits.model_fields_set:
            raise ValueError(
                "a crack width needs [reinforcement]. Give its bar and cover, and the spacing can be found."
            )
        if self.lifts and self.lifts.number > 1:
            self._has_room_for(self.lifts)
        if self.weather.file and self.start is None:
            raise ValueError("a weather file needs the start of the pour, as in start = 2026-03-02T07:00:00.")
        if self.surface_w_m2k is not None:
            if self.shape != "slab":
                raise ValueError("surface is the coefficient of a slab's top. For other shapes, describe the covers.")
            for name, other in (("wind", self.weather.wind_m_s), ("a weather file", self.weather.file)):
                _at_most_one(surface=self.surface_w_m2k, **{name: other})
        return self

    def _has_room_for(self, lifts: LiftsDescription) -> None:
        height_m = self.height_m or self.thickness_m
        if self.shape == "column":
            raise ValueError("a column is solved at mid-height, so it takes no lifts. Describe one lift as a cap.")
        if lifts.heights_m and abs(sum(lifts.heights_m) - height_m) > 0.01 * height_m:
            raise ValueError(f"the lifts add up to {sum(lifts.heights_m):g} m, and the member is {height_m:g} m high.")
        if min(lifts.heights_m or [height_m / lifts.number]) < max(0.3, 2 * self.sensor_m) - 1e-9:
            raise ValueError("a lift must be at least 0.3 m high, and twice the depth of its sensors.")
        if min(lifts.intervals_h) <= (self.duration_h or 0):
            raise ValueError("a lift can't start before the one below is placed. The duration is that of one lift.")
