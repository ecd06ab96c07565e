"""The pile file: a pile's shape, its pour, and one table for each method that tests it."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, field_validator, model_validator

from castwell.core.descriptions import (
    Description,
    Folded,
    Model,
    OneOrMany,
    RelativePath,
    UnknownKeyError,
    between,
    fold_key,
    read_description,
    read_toml,
    validate,
)
from castwell.core.display import System
from castwell.core.errors import InputError
from castwell.core.units import Density, Length, Temperature, Volume, parse
from castwell.methods import METHODS

__all__ = [
    "Concrete",
    "Description",
    "Pile",
    "PileFile",
    "Profile",
    "RelativePath",
    "Segment",
    "Test",
    "between",
    "pile_file_from",
    "read_description",
    "read_pile_file",
    "site_zone",
]

_TOLERANCE_M = 0.005  # lengths typed in feet and in metres don't meet exactly

Diameter = Annotated[Length, between(0.1, 6, "m")]
Depth = Annotated[Length, between(0, 200, "m")]
Side = Annotated[Length, between(0.1, 12, "m")]
Elevation = Annotated[Length, between(-500, 6000, "m")]


def site_zone(name: str) -> ZoneInfo:
    """The time zone with this IANA name."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(
            f'"{name}" is not a time zone. Write one such as "Europe/London" or "America/Chicago".'
        ) from None


class Concrete(Description):
    """What is known about the concrete placed."""

    name: str | None = None
    cement_kg_m3: Annotated[Density, between(50, 1200, "kg/m3")] | None = Field(None, alias="cement")
    placing_c: Annotated[Temperature, between(0, 50, "degC")] | None = Field(None, alias="placing_temperature")
    volume_m3: Annotated[Volume, between(0.005, 6000, "m3")] | None = Field(None, alias="volume")
    mix: RelativePath | None = None


class Segment(Description):
    """A stretch that differs from the rest of the pile: in diameter, by a casing, or in what surrounds it."""

    top_m: Depth = Field(alias="top")
    bottom_m: Depth = Field(alias="bottom")
    diameter_m: Diameter | None = Field(None, alias="diameter")
    casing: bool = False
    surround: Annotated[Literal["soil", "water", "air"], Folded] = "soil"

    @model_validator(mode="after")
    def _runs_downward(self) -> Self:
        if self.bottom_m <= self.top_m:
            raise ValueError("bottom must be deeper than top. Depth runs down from the pile head.")
        return self


class Profile(NamedTuple):
    """The pile as designed, at each of some depths."""

    radius_m: NDArray[np.float64]
    casing: NDArray[np.bool_]
    water: NDArray[np.bool_]
    air: NDArray[np.bool_]


class Pile(Description):
    """A pile as designed and poured. ``cast`` is the end of the pour.

    A barrette has ``width`` and ``thickness`` in place of a diameter; its ``diameter_m`` is that of a circle of equal
    area. ``columns`` gives castwell's heading for each of a vendor's. ``units`` are those that results are shown in.
    The length may be left out, as for an old pile; `length_m` is for those who can't do without it.
    """

    name: str = Field("pile", min_length=1)
    diameter_m: Diameter = Field(alias="diameter")
    design_length_m: Annotated[Length, between(1, 200, "m")] | None = Field(None, alias="length")
    cast: datetime | None = None
    cast_date: date | None = None  # will do for all but temperatures by the clock
    timezone: str | None = None
    concrete: Concrete = Field(default_factory=lambda: Concrete.model_validate({}))
    segments: tuple[Segment, ...] = Field((), alias="segment")
    width_m: Side | None = Field(None, alias="width")
    thickness_m: Side | None = Field(None, alias="thickness")
    head_elevation_m: Elevation | None = Field(None, alias="head_elevation")
    position_m: tuple[Length, Length] | None = Field(None, alias="position")
    columns: dict[str, str] = Field(default_factory=dict)
    units: Annotated[System, Folded] = "si"

    @model_validator(mode="before")
    @classmethod
    def _has_one_shape(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        given = {fold_key(key): value for key, value in data.items()}
        sides = [str(given[key]) for key in ("width", "thickness") if key in given]
        if not sides:
            return data
        if len(sides) < 2 or "diameter" in given:
            raise ValueError("give either a diameter or, for a barrette, both width and thickness.")
        area = parse(sides[0], "m") * parse(sides[1], "m")
        return {**data, "diameter": f"{np.sqrt(4 * abs(area) / np.pi):.6f} m"}

    @field_validator("name")
    @classmethod
    def _has_one_spelling(cls, name: str) -> str:
        if len(name) > 100 or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
            raise ValueError("a name is one line of at most 100 characters.")
        return unicodedata.normalize("NFC", name)  # macOS writes an accent apart from its letter

    @field_validator("cast", mode="before")
    @classmethod
    def _has_time_of_day(cls, value: object) -> object:
        if value is None or isinstance(value, datetime):
            return value
        if isinstance(value, date) or not re.match(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d", str(value).strip()):
            raise ValueError(f"write the date and time at which the pour ended as 2026-03-02T14:00:00, not {value}.")
        return str(value).strip()

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        return None if name is None else site_zone(name).key

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        ordered = sorted(enumerate(self.segments, 1), key=lambda numbered: numbered[1].top_m)
        for number, segment in ordered:
            if segment.bottom_m > self._toe_m + _TOLERANCE_M:
                raise ValueError(
                    f"segment {number} ends at {segment.bottom_m:g} m, below the toe at {self.length_m:g} m."
                )
        for (first, upper), (second, lower) in pairwise(ordered):
            if lower.top_m < upper.bottom_m - _TOLERANCE_M:
                raise ValueError(f"segments {first} and {second} overlap. Describe each depth once.")
        placed, design = self.concrete.volume_m3, self.design_length_m and self.design_volume_m3
        if placed and design and not 0.2 <= placed / design <= 5:
            raise ValueError(
                f"concrete.volume is {placed:.3g} m3, but the pile holds {design:.3g} m3. Check the units."
            )
        return self

    @property
    def length_m(self) -> float:
        """The design length. A pile without one is refused."""
        if self.design_length_m is None:
            raise InputError(f'pile {self.name} has no length. Give one, as in length = "12 m" or --length "12 m".')
        return self.design_length_m

    @property
    def _toe_m(self) -> float:
        return self.design_length_m or np.inf

    @property
    def area_m2(self) -> float:
        return np.pi / 4 * self.diameter_m**2

    @property
    def perimeter_m(self) -> float:
        return 2 * (self.width_m + self.thickness_m) if self.width_m and self.thickness_m else np.pi * self.diameter_m

    def require_round(self, method: str) -> None:
        """Refuse a barrette, for a method that knows only round piles."""
        if self.width_m is not None:
            raise InputError(f"this is a barrette, and the {method} model was trained on round piles only.")

    def profile(self, depth_m: ArrayLike) -> Profile:
        """The design at each depth. A boundary belongs to what lies below it, and the ends carry on outward."""
        depth = np.clip(np.asarray(depth_m, dtype=float), 0, self._toe_m - 2 * _TOLERANCE_M)
        radius = np.full(depth.shape, self.diameter_m / 2)
        casing, water, air = (np.zeros(depth.shape, dtype=bool) for _ in range(3))
        for segment in self.segments:
            inside = (depth >= segment.top_m) & (depth < segment.bottom_m)
            radius[inside] = (segment.diameter_m or self.diameter_m) / 2
            casing[inside] = segment.casing
            water[inside] = segment.surround == "water"
            air[inside] = segment.surround == "air"
        return Profile(radius, casing, water, air)

    @property
    def design_volume_m3(self) -> float:
        """The concrete that the design shape holds."""
        extra = sum(
            (s.diameter_m**2 - self.diameter_m**2) * (s.bottom_m - s.top_m) for s in self.segments if s.diameter_m
        )
        return np.pi / 4 * (self.diameter_m**2 * self.length_m + extra)


class Test(Description):
    """What any method's table may say about its test. Heads are trimmed or built up between tests."""

    __test__ = False  # to pytest

    head_elevation_m: Elevation | None = Field(None, alias="head_elevation")
    tested: date | datetime | None = None
    instrument: str | None = None
    set_aside: Annotated[tuple[str, ...], OneOrMany] = ()

    def head_m(self, pile: Pile) -> float:
        """How far the head as tested lies below the pile's own."""
        if self.head_elevation_m is None:
            return 0.0
        if pile.head_elevation_m is None:
            raise InputError("this test gives its head_elevation, so give the pile's own head_elevation too.")
        return pile.head_elevation_m - self.head_elevation_m

    def pile_as_tested(self, pile: Pile) -> Pile:
        """The pile from the head as it was tested."""
        if not (lost := self.head_m(pile)):
            return pile
        if not -10 <= lost <= (pile.design_length_m or 50) - 1:
            raise InputError(f"head_elevation puts the tested head {lost:g} m below the pile's. Check both.")
        segments = tuple(
            s.model_copy(update={"top_m": s.top_m and max(s.top_m - lost, 0), "bottom_m": s.bottom_m - lost})
            for s in pile.segments
            if s.bottom_m > lost
        )
        length = pile.design_length_m and pile.design_length_m - lost
        changes = {"design_length_m": length, "segments": segments, "head_elevation_m": self.head_elevation_m}
        return pile.model_copy(update=changes)

    def conditions(self, pile: Pile) -> dict[str, Any]:
        """A result's ``head_m``, ``age_h`` and ``instrument``. ``pile`` is as its file has it, not as tested."""
        age_h, cast = None, pile.cast or pile.cast_date
        if self.tested is not None and cast is not None:
            if isinstance(self.tested, datetime) and isinstance(cast, datetime):
                age_h = (self.tested.replace(tzinfo=None) - cast.replace(tzinfo=None)) / timedelta(hours=1)
            else:
                age_h = 24.0 * (self.tested.toordinal() - cast.toordinal())
            if age_h < 0:
                raise InputError(f"tested ({self.tested}) is before the pile was cast ({cast}).")
        return {"head_m": self.head_m(pile), "age_h": age_h, "instrument": self.instrument}


@dataclass(frozen=True)
class PileFile:
    """A checked pile, and the methods' tables, which each method checks for itself."""

    path: Path
    pile: Pile
    tables: Mapping[str, Any]

    def has(self, name: str) -> bool:
        """Whether the file has the table ``[name]``."""
        return name in self.tables

    def section(self, name: str, model: type[Model]) -> Model:
        """The table ``[name]`` as a ``model``. An absent table will do if the model needs no key."""
        if not self.has(name) and any(field.is_required() for field in model.model_fields.values()):
            raise InputError(f"there is no [{name}] table.", self.path)
        return validate({name: self.tables.get(name, {})}, model, self.path, name)


def read_pile_file(path: Path | str) -> PileFile:
    """Read and check a pile file."""
    return pile_file_from(read_toml(Path(path)), Path(path))


def pile_file_from(data: Mapping[str, Any], path: Path) -> PileFile:
    """A pile from a pile file's keys and values. ``path`` gives the default name and the folder for relative paths."""
    sections = (*METHODS, "simulate", "finding")
    known = [*Pile.file_keys(), *sections]
    own: dict[str, Any] = {}
    tables: dict[str, Any] = {}
    for key, value in data.items():
        if fold_key(key) not in known:
            raise InputError(str(UnknownKeyError(key, known)), path, key)
        if fold_key(key) in tables:
            raise InputError("this table is given twice.", path, key)
        if fold_key(key) in sections:
            tables[fold_key(key)] = value
        elif value is not None:
            own[key] = value
    if "name" not in map(fold_key, own):
        own["name"] = path.stem
    return PileFile(path, validate(own, Pile, path), tables)
