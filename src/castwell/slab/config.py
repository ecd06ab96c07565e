"""The pour file: what a user says about a member, its concrete, its covers, the weather and the limits."""

import re
import unicodedata
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from castwell.concrete.strength import Aggregate, Rate
from castwell.core.descriptions import Description, Folded, OneOrMany, RelativePath, between
from castwell.core.tables import DateOrder
from castwell.core.units import Density, Duration, Length, Share, Temperature, in_unit, parse
from castwell.slab.criteria import Limits
from castwell.slab.pour import Base, Face, Shape
from castwell.slab.published.constants import Coefficient, Conducts, Stores, Stress
from castwell.slab.published.limit import rate_name

LATEST_STRIPPING_D = 180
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


class CementDescription(Description):
    """From the mill certificate."""

    c3s: Annotated[Share, between(0.2, 0.8, "")] | None = None
    c2s: Annotated[Share, between(0, 0.6, "")] | None = None
    c3a: Annotated[Share, between(0.01, 0.16, "")] | None = None
    c4af: Annotated[Share, between(0.01, 0.2, "")] | None = None
    so3: Annotated[Share, between(0.01, 0.05, "")] | None = None
    mgo: Annotated[Share, between(0, 0.07, "")] | None = None
    free_lime: Annotated[Share, between(0, 0.05, "")] | None = None
    blaine_m2_kg: Annotated[float, in_unit("m2/kg"), between(200, 700, "m2/kg")] | None = Field(None, alias="blaine")


class ConcreteDescription(Description):
    placing_c: Annotated[Temperature, between(0, 50, "degC")] = Field(alias="placing_temperature")
    strength_mpa: Annotated[Stress, between(12, 80, "MPa")] | None = Field(None, alias="strength")
    strength_class: float | None = Field(None, ge=15, le=100)
    binder_kg_m3: Annotated[Density, between(50, 1200, "kg/m3")] | None = Field(None, alias="binder")
    heat_mj_m3: Annotated[float, in_unit("MJ/m3"), between(10, 500, "MJ/m3")] | None = Field(None, alias="heat")
    fly_ash: Annotated[Share, between(0, 0.6, "")] | None = None
    fly_ash_class: Annotated[Literal["f", "c"], Folded] | None = None
    fly_ash_lime: Annotated[Share, between(0, 0.35, "")] | None = None
    slag: Annotated[Share, between(0, 0.8, "")] | None = None
    water_ratio: float | None = Field(None, ge=0.25, le=0.8)
    cement: CementDescription | None = None
    mix: RelativePath | None = None
    rate: Annotated[Rate, BeforeValidator(rate_name)] | None = None
    hardening: Annotated[Rate, Folded] | None = None
    aggregate: Annotated[Aggregate, Folded] | None = None
    expansion: float | None = Field(None, ge=4e-6, le=16e-6)
    tensile_mpa: Annotated[Stress, between(0.5, 8, "MPa")] | None = Field(None, alias="tensile_strength")
    modulus_mpa: Annotated[Stress, between(8e3, 60e3, "MPa")] | None = Field(None, alias="modulus")
    conductivity_w_mk: Conducts | None = Field(None, alias="conductivity")
    capacity_mj_m3k: Stores | None = Field(None, alias="heat_capacity")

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
        for key in ("rate", "fly_ash", "slag", "water_ratio", "cement"):
            _at_most_one(mix=self.mix, **{key: getattr(self, key)})
        if self.strength_mpa is None and self.strength_class is None:
            raise ValueError('give the specified cylinder strength, as in strength = "30 MPa", or a strength_class.')
        if (self.fly_ash or 0) + (self.slag or 0) > 0.85:
            raise ValueError("fly_ash and slag are shares of the binder, and may be 85 % of it together.")
        return self


class GroundDescription(Description):
    temperature_c: Annotated[Temperature, between(-10, 50, "degC")] | None = Field(None, alias="temperature")
    conductivity_w_mk: Conducts | None = Field(None, alias="conductivity")
    capacity_mj_m3k: Stores | None = Field(None, alias="heat_capacity")
    modulus_mpa: Annotated[Stress, between(1, 100e3, "MPa")] | None = Field(None, alias="modulus")


class WeatherDescription(Description):
    air_c: Days | None = Field(None, alias="air")
    low_c: Days | None = Field(None, alias="low")
    high_c: Days | None = Field(None, alias="high")
    wind_m_s: Annotated[float, in_unit("m/s"), between(0, 30, "m/s")] | None = Field(None, alias="wind")
    file: RelativePath | None = None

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
    material: Annotated[Material, Folded] | None = None
    thickness_m: Annotated[Length, between(0.0001, 1, "m")] | None = Field(None, alias="thickness")
    resistance_m2k_w: Resistance | None = Field(None, alias="resistance")
    faces: Annotated[tuple[Annotated[Face, Folded], ...], OneOrMany, Field(min_length=1)] | None = None
    on_h: Age | None = Field(None, alias="on")
    off_h: Age | None = Field(None, alias="off")

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _at_most_one(thickness=self.thickness_m, resistance=self.resistance_m2k_w)
        if self.material is None and self.resistance_m2k_w is None:
            raise ValueError(
                f'give a material ({", ".join(MATERIALS)}), or a resistance such as "0.5 m2 K/W" or "R-3".'
            )
        return self


class ReadingsDescription(Description):
    """A logger's table. ``core``, ``surface`` and ``air`` name its sensors, if their own names don't say."""

    file: RelativePath
    core: Names = ()
    surface: Names = ()
    air: Names = ()
    date_order: DateOrder | None = None
    temperature_unit: str | None = None


class PourDescription(Description):
    format: Literal[1] = 1
    name: str | None = Field(None, min_length=1, max_length=200)
    shape: Annotated[Shape, Folded] = "slab"
    thickness_m: Annotated[Length, between(0.5, 6, "m")] = Field(alias="thickness")
    width_m: Size | None = Field(None, alias="width")
    height_m: Size | None = Field(None, alias="height")
    length_m: Annotated[Length, between(0.5, 500, "m")] | None = Field(None, alias="length")
    base: Annotated[Base, Folded] | None = None
    restraint: Share | None = None
    start: datetime | None = None
    timezone: str | None = None
    duration_h: Annotated[Duration, between(0, 96, "h")] | None = Field(None, alias="duration")
    surface_w_m2k: Coefficient | None = Field(None, alias="surface")
    sensor_m: Annotated[Length, between(0.01, 0.2, "m")] = Field(0.05, alias="sensor_depth")
    concrete: ConcreteDescription
    weather: WeatherDescription
    ground: GroundDescription = GroundDescription.model_validate({})
    covers: Annotated[tuple[CoverDescription, ...], OneOrMany] = Field((), alias="cover", max_length=12)
    limits: Limits = Limits.model_validate({})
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
        for key, value in (("width", self.width_m), ("height", self.height_m)):
            if key == wanted and value is None:
                raise ValueError(f"a {self.shape} needs its {key}.")
            if key != wanted and value is not None:
                raise ValueError(f"a {self.shape} takes no {key}. A wall has a height, and a cap or a column a width.")
        if self.shape == "column" and self.base is not None:
            raise ValueError("a column takes no base: it is solved at mid-height, where it is free to shorten.")
        if self.weather.file and self.start is None:
            raise ValueError("a weather file needs the start of the pour, as in start = 2026-03-02T07:00:00.")
        if self.surface_w_m2k is not None:
            if self.shape != "slab":
                raise ValueError("surface is the coefficient of a slab's top. For other shapes, describe the covers.")
            for key, other in (("wind", self.weather.wind_m_s), ("a weather file", self.weather.file)):
                _at_most_one(surface=self.surface_w_m2k, **{key: other})
        return self
