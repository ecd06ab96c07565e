"""A pile as designed and poured: its keys, and its shape and ground by depth."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date, datetime
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ValidationInfo, field_validator, model_validator

from castwell.core import messages
from castwell.core.descriptions import (
    Description,
    Folded,
    RelativePath,
    between,
    fold_key,
)
from castwell.core.display import System
from castwell.core.keys import Key, key
from castwell.core.pile.headings import AS_A_VOLUME, BUILT, DESIGN, DIAMETER, LEVEL, PILE, POURED, qualified
from castwell.core.pile.sections import Circle, Rectangle, Section
from castwell.core.pile.structure import Structure
from castwell.core.units import Density, Length, Temperature, Volume

_TOLERANCE_M = 0.005  # lengths typed in feet and in metres don't meet exactly
_LONGEST_NAME = 100
_LEAST_VOLUME, _MOST_VOLUME = 0.2, 5  # of the design's; beyond them, the unit has slipped
GROUND = "The ground"
MORE = "More"
"""The group of keys that few piles need, and that belong to no other."""

_PLAN = (
    Key("x", "x, or easting", names=("eastings?", "east", "e")),
    Key("y", "y, or northing", names=("northings?", "north", "n")),
)

Diameter = Annotated[Length, between(0.1, 6, "m")]
Depth = Annotated[Length, between(0, 200, "m")]
Side = Annotated[Length, between(0.1, 12, "m")]
Elevation = Annotated[Length, between(-500, 6000, "m")]


def site_zone(name: str) -> ZoneInfo:
    """The time zone with this IANA name."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise messages.NO_ZONE(name=name) from None


class Concrete(Description):
    """What is known about the concrete placed."""

    name: str | None = key(
        "name",
        "Name of the mix",
        names=("mix(?: (?:name|id|no|design|ref))?", "(?:concrete )?grade", "concrete (?:mix|class)"),
    )
    """Like piles are compared by it."""
    cement_kg_m3: Annotated[Density, between(50, 1200, "kg/m3")] | None = key(
        "cement", "Cement content", names=("cement content", "binder")
    )
    """The binder in a volume of concrete, such as "380 kg/m3"."""
    placing_c: Annotated[Temperature, between(0, 50, "degC")] | None = key(
        "placing_temperature", "Placing temperature", names=("(?:placing|concrete|fresh) temp(?:erature)?",)
    )
    """Of the fresh concrete, such as "21 degC"."""
    volume_m3: Annotated[Volume, between(0.005, 6000, "m3")] | None = key(
        "volume",
        "Volume placed",
        names=(*qualified(f"(?:{BUILT}|placed|poured)", "volume"), "concrete volume", *AS_A_VOLUME),
        of_one_pile=True,
    )
    """From 0.2 to 5 times the design volume."""
    mix: RelativePath | None = key("mix", "Mix file")
    """A file that describes the mix's heat."""


class Segment(Description):
    """A stretch that differs from the rest of the pile: in diameter, by a casing, or in what surrounds it."""

    top_m: Depth = key("top", "From depth", ...)
    """Below the head."""
    bottom_m: Depth = key("bottom", "To depth", ...)
    """Within the pile. Segments don't overlap."""
    diameter_m: Diameter | None = key("diameter", "Its diameter", kind="small")
    """If not the pile's."""
    casing: bool = key("casing", "Cased", False)
    """Whether the stretch has a permanent casing."""
    surround: Annotated[Literal["soil", "water", "air"], Folded] = key("surround", "Stands in", "soil")
    """What is outside it."""

    @model_validator(mode="after")
    def _runs_downward(self) -> Self:
        if self.bottom_m <= self.top_m:
            raise messages.SEGMENT_UPWARD()
        return self


class Layer(Description):
    """A stratum of the boring log. It runs down to the next."""

    top_m: Annotated[Length, between(-50, 200, "m")] | None = key("top", "From depth")
    """Below the pile's head."""
    top_elevation_m: Elevation | None = key("top_elevation", "Or from elevation")
    """In place of `top`, so that one log serves piles whose heads differ. They then need a `head_elevation`."""
    description: str = key("description", "Description", ..., min_length=1)
    """Such as "Stiff grey CLAY"."""

    @model_validator(mode="after")
    def _has_one_top(self) -> Self:
        if (self.top_m is None) == (self.top_elevation_m is None):
            raise messages.LAYER_TOP()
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

    name: str = key("name", "Name", "pile", min_length=1, of_one_pile=True, only_shows=True)
    """The pile's name, if not the file's. It is one line of up to 100 characters."""
    width_m: Side | None = key("width", "Width", kind="small", group="A barrette")
    """With `thickness`, a barrette's section, in place of `diameter`."""
    thickness_m: Side | None = key("thickness", "Thickness", kind="small", group="A barrette")
    """A barrette's other side."""
    diameter_m: Diameter = key(
        "diameter",
        "Diameter",
        ...,
        kind="small",
        names=(*qualified(DESIGN, DIAMETER), PILE + DIAMETER, "d"),
        rivals=("width", "thickness"),
    )
    """The design diameter, such as "1200 mm" or "48 in"."""
    design_length_m: Annotated[Length, between(1, 200, "m")] | None = key(
        "length", "Length", names=(*qualified(DESIGN, "length"), f"{PILE}length", "l")
    )
    """From the head to the toe, such as "12.3 m"."""
    cast: datetime | None = key(
        "cast",
        "End of the pour",
        names=(f"{POURED} (?:date time|end|ended|finish|finished)", f"end of {POURED}", "poured|concreted"),
        rivals=("cast_date",),
        of_one_pile=True,
    )
    """Such as 2026-03-02T14:00, with or without an offset."""
    cast_date: date | None = key(
        "cast_date",
        "Day of the pour",
        names=(f"{POURED} (?:date|on)", f"date (?:of )?{POURED}", "date"),
        group=MORE,
        of_one_pile=True,
    )
    """In place of `cast`. It does for all but temperatures by the clock."""
    timezone: str | None = key("timezone", "Time zone", group=MORE)
    """Of the site's clocks, by its IANA name, such as Europe/London."""
    concrete: Concrete = Concrete.model_validate({})
    segments: tuple[Segment, ...] = key(
        "segment", "Stretch", (), group="A casing, a socket, or a stretch in water or air"
    )
    """A stretch that differs from the rest of the pile."""
    head_elevation_m: Elevation | None = key(
        "head_elevation",
        "Head elevation",
        names=(f"{PILE}(?:head|top|cut off) {LEVEL}", f"top of (?:pile|shaft)(?: {LEVEL})?", "cut off", "col"),
        of_one_pile=True,
    )
    """The level of the head that `length` counts from."""
    position_m: tuple[Length, Length] | None = key("position", "Position", parts=_PLAN, of_one_pile=True)
    """x and y on the plan, such as `["12 m", "4 m"]`."""
    zone: str | None = key("zone", "Zone", names=("area", "block", "pier", "structure", "pile group"), group=GROUND)
    """The part of the site. Piles of one zone are neighbours, and can be reported together."""
    layers: tuple[Layer, ...] = key("layer", "Layer", (), group=GROUND)
    """The strata, if no `boring_log` gives them."""
    boring_log: RelativePath | None = key("boring_log", "Boring log", group=GROUND, rivals=("layer",))
    """An AGS file or a table, which gives the layers and the water table."""
    borehole: str | None = key("borehole", "Borehole", names=("boring", "bh"), group=GROUND)
    """Which hole of the boring log, if not the only one or the nearest."""
    head_depth_m: Annotated[Length, between(-50, 100, "m")] | None = key(
        "head_depth", "Head below the borehole's top", group=GROUND
    )
    """If the elevations of both are not known. Otherwise the hole starts where the pile enters the ground."""
    water_table_m: Annotated[Length, between(-50, 200, "m")] | None = key(
        "water_table", "Water table", names=("(?:depth to )?(?:ground )?water(?: table)?(?: depth)?",), group=GROUND
    )
    """Its depth below the head."""
    structure: Structure = key("structure", "Structure", Structure.model_validate({}), group="Bars and loads")
    columns: dict[str, str] = key("columns", "Column", {}, group=MORE, only_shows=True)
    """castwell's heading for each of a vendor's."""
    units: Annotated[System, Folded] = key("units", "Units", "si", option=None, group=MORE, only_shows=True)
    """Those that results are shown in. The numbers in JSON stay metric."""

    @model_validator(mode="before")
    @classmethod
    def _has_one_section(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        sizes = {fold_key(name) for name in data} & {"diameter", "width", "thickness"}
        if sizes - {"diameter"} and sizes != {"width", "thickness"}:
            raise messages.TWO_SECTIONS()
        return {**data, "diameter": None} if len(sizes) == 2 else data

    @field_validator("diameter_m", mode="wrap")
    @classmethod
    def _follows_the_sides(cls, given: Any, check: Callable[[Any], float], info: ValidationInfo) -> float:
        """Rounded to a micrometre, since recorded decisions rest on this number."""
        if given is not None or [info.data.get(side, 0) for side in ("width_m", "thickness_m")] == [None, None]:
            return check(given)
        return round(Rectangle(info.data.get("width_m", 0), info.data.get("thickness_m", 0)).diameter_m, 6)

    @field_validator("name")
    @classmethod
    def _has_one_spelling(cls, name: str) -> str:
        if len(name) > _LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
            raise messages.BAD_NAME(most=_LONGEST_NAME)
        return unicodedata.normalize("NFC", name)  # macOS writes an accent apart from its letter

    @field_validator("cast", mode="before")
    @classmethod
    def _has_time_of_day(cls, value: object) -> object:
        if value is None or isinstance(value, datetime):
            return value
        if isinstance(value, date) or not re.match(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d", str(value).strip()):
            raise messages.NO_TIME_OF_DAY(value=value)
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
                raise messages.SEGMENT_BELOW_TOE(number=number, bottom_m=segment.bottom_m, toe_m=self.length_m)
        for (first, upper), (second, lower) in pairwise(ordered):
            if lower.top_m < upper.bottom_m - _TOLERANCE_M:
                raise messages.SEGMENTS_OVERLAP(first=first, second=second)
        if self.head_elevation_m is None and any(layer.top_elevation_m is not None for layer in self.layers):
            raise messages.LAYER_NEEDS_HEAD()
        placed, design = self.concrete.volume_m3, self.design_length_m and self.design_volume_m3
        if placed and design and not _LEAST_VOLUME <= placed / design <= _MOST_VOLUME:
            raise messages.VOLUME_UNLIKELY(placed_m3=placed, design_m3=design)
        return self

    @property
    def length_m(self) -> float:
        """The design length. A pile without one is refused."""
        if self.design_length_m is None:
            raise messages.NO_LENGTH(name=self.name)
        return self.design_length_m

    @property
    def _toe_m(self) -> float:
        return self.design_length_m or np.inf

    @property
    def section(self) -> Section:
        """The main section. Segments may differ from it."""
        if self.width_m and self.thickness_m:
            return Rectangle(self.width_m, self.thickness_m)
        return Circle(self.diameter_m)

    @property
    def area_m2(self) -> float:
        return Circle(self.diameter_m).area_m2

    def with_boring_log(self) -> Self:
        """The pile with the layers and the water table of its boring log, where it states none itself."""
        if self.boring_log is None:
            return self
        from castwell.core.ground.boring import read_boring

        hole, below = read_boring(self.boring_log, self.borehole, self.position_m, self.columns), self.head_depth_m
        if below is None and self.head_elevation_m is not None and np.isfinite(hole.level_m):
            below = hole.level_m - self.head_elevation_m
        if below is None:
            below = -max((part.bottom_m for part in self.segments if part.surround != "soil"), default=0.0)
        layers = tuple(Layer.trusted(top_m=top - below, description=words) for top, words in hole.strata)
        water = hole.water_m - below if self.water_table_m is None and np.isfinite(hole.water_m) else self.water_table_m
        return self.model_copy(update={"layers": self.layers or layers, "water_table_m": water})

    def strata(self) -> list[tuple[float, Layer]]:
        """Each layer that reaches below the head, with the depth at which the pile enters it, from the head down."""
        tops = [
            layer.top_m if layer.top_elevation_m is None else (self.head_elevation_m or 0) - layer.top_elevation_m
            for layer in self.layers
        ]
        ordered = sorted(zip([top or 0.0 for top in tops], self.layers, strict=True), key=lambda pair: pair[0])
        above = sum(top <= 0 for top, _ in ordered)
        return [(max(top, 0.0), layer) for top, layer in ordered[max(above - 1, 0) :]]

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
