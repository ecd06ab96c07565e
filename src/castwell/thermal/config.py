"""The ``[thermal]`` table of a pile file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from castwell.core.descriptions import Description, OneOrMany, RelativePath, between
from castwell.core.files import expand
from castwell.core.keys import Key, key
from castwell.core.pile import Depth, Pile, PileFile, Test
from castwell.core.pile.headings import LEAST, limit_on
from castwell.core.pile.sections import Rectangle
from castwell.core.units import Angle, Duration, Length, Share, Temperature
from castwell.thermal import messages
from castwell.thermal.cage import Cage, usual_wires

_CENTRAL = ("centre", "center", "central", "middle")
_COMPASS = {name: 45.0 * eighth for eighth, name in enumerate(("n", "ne", "e", "se", "s", "sw", "w", "nw"))}
_COMPASS |= {name: _COMPASS[name[0]] for name in ("north", "east", "south", "west")}
MOST_WIRES = 40
_LEAST_COVER_M = 0.01
_LONGEST_STARTER_M = 3.0  # a cage's length may count the bars that stand above the head
_FILES, _WIRES = "What the files leave unsaid", "Wires that are not evenly spaced"
_IN_PANEL = (Key("along", "Along the width", kind="small"), Key("across", "Across the thickness", kind="small"))
_EFFECTIVE = "Effective radius"
_LOGS = "The logs of the pour and the ground"
_OVERRIDE: dict[str, Any] = {
    "max_length": 200,
    "group": "The engineer's overrides",
    "of_one_pile": True,
    "of_one_record": True,
}


Label = Annotated[str, BeforeValidator(lambda label: str(label) if isinstance(label, int) else label)]
SensorDepth = Annotated[Length, between(-20, 200, "m")]
InPanel = Annotated[Length, between(-6, 6, "m")]
Radius = Annotated[Length, between(0.05, 3, "m")]
Cover = Annotated[Length, between(0, 0.5, "m")]
Distance = Annotated[Length, between(-5000, 100_000, "m")]


class Limits(Description):
    """The specification's limits. Any that is breached makes the pile an anomaly."""

    min_radius_m: Radius | None = key(
        "min_radius", "Least radius allowed", kind="small", names=limit_on("radius", LEAST)
    )
    """Held against the pile as built. For a panel, it is half the thickness."""
    max_radius_loss: Share | None = key(
        "max_radius_loss", "Loss of radius allowed", names=limit_on("radius (?:loss|reduction)")
    )
    """A share of the design radius, such as "6 %"."""
    min_cover_m: Cover | None = key(
        "min_cover", "Least cover allowed", kind="small", names=limit_on("(?:concrete )?cover", LEAST)
    )
    """Outside any wire, or outside the steel if `steel_outside` is given. "0 mm" takes a job's limit off one pile."""
    min_effective_m: Radius | None = key(
        "min_effective_radius",
        "Least effective radius allowed",
        kind="small",
        names=limit_on("effective radius", LEAST),
        group=_EFFECTIVE,
    )
    """For a specification that names the effective radius."""
    max_effective_loss: Share | None = key(
        "max_effective_radius_loss",
        "Loss of effective radius allowed",
        names=limit_on("effective radius (?:loss|reduction)"),
        group=_EFFECTIVE,
    )
    """A share of the design radius."""
    min_effective_cover_m: Cover | None = key(
        "min_effective_cover",
        "Least effective cover allowed",
        kind="small",
        names=limit_on("effective cover", LEAST),
        group=_EFFECTIVE,
    )
    """The cover that the effective radius gives."""
    max_c: Annotated[Temperature, between(20, 110, "degC")] | None = key(
        "max_temperature", "Highest temperature allowed", names=limit_on("(?:(?:core|peak|concrete) )?temp(?:erature)?")
    )
    """Such as "70 degC"."""


class EndCorrection(Description):
    """The tanh curve that makes up for the heat lost through one end. What is left out comes from the fit."""

    apply: bool = key("apply", "Correct this end", True)
    """Whether to make up for the heat lost through this end."""
    scale_m: Annotated[Length, between(0.02, 5, "m")] | None = key("scale", "Length of the end's curve")
    """In place of the fitted one."""
    beyond_c: Annotated[Temperature, between(-30, 60, "degC")] | None = key("temperature", "Temperature beyond the end")
    """In place of the fitted one."""


class EffectiveRadiusSettings(Description):
    time_h: Annotated[Duration, between(0, 336, "h")] | None = key(
        "time", "Age for the effective radius", option="effective_radius_time"
    )
    """The age at which it is worked out."""
    head: EndCorrection = EndCorrection.model_validate({})
    toe: EndCorrection = EndCorrection.model_validate({})


class Leg(Description):
    """A stretch of optical fibre that runs down or up the cage, and so stands for one wire.

    ``top_m`` and ``bottom_m`` are the distances along the fibre of its two ends, in either order.
    """

    wire: str | None = key("wire", "Name of the leg")
    """The wire that it stands for."""
    channel: int | None = key("channel", "Channel")
    """If the instrument has several."""
    top_m: Distance = key("top", "Fibre at its top", ...)
    """The distance along the fibre."""
    bottom_m: Distance = key("bottom", "Fibre at its bottom", ...)
    """The distance along the fibre."""
    top_depth_m: Annotated[Length, between(-20, 200, "m")] = key("top_depth", "Depth of its top", 0.0)
    """Below the head."""
    bottom_depth_m: Annotated[Length, between(0, 200, "m")] | None = key("bottom_depth", "Depth of its bottom")
    """If the leg doesn't run straight down."""
    suggested: bool = key("suggested", "Top not yet checked", False)
    """Its top was taken from where the fibre is warm, and not from the marks on the cable."""

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if not 0.5 <= abs(self.bottom_m - self.top_m) <= 2000:
            raise ValueError("top and bottom are the distances along the fibre of a leg's two ends. Check both.")
        if not 0 < self.depth_per_metre <= 1.05:
            raise ValueError("bottom_depth must be below top_depth, and by no more than the leg is long.")
        return self

    @property
    def depth_per_metre(self) -> float:
        if self.bottom_depth_m is None:
            return 1.0
        return (self.bottom_depth_m - self.top_depth_m) / abs(self.bottom_m - self.top_m)


class Reasoned(Description):
    reason: str = key("reason", "Reason", "", max_length=500)
    """The report prints it."""


class LeftOut(Reasoned):
    """A wire, or its sensors between two depths, or every wire's."""

    wire: Label | None = key("wire", "Wire")
    """Without one, the sensors of every wire between the depths."""
    top_m: SensorDepth | None = key("top", "From depth")
    """As the file has it. Without either depth, the whole wire."""
    bottom_m: SensorDepth | None = key("bottom", "To depth")
    """The same as `top` for one sensor. Without it, the rest of the wire."""

    @model_validator(mode="after")
    def _names_some_sensors(self) -> Self:
        if (self.wire, self.top_m, self.bottom_m) == (None, None, None) or self.depths_m[1] < self.depths_m[0]:
            raise ValueError("give a wire, or a top and a deeper bottom, or all three.")
        return self

    @property
    def depths_m(self) -> tuple[float, float]:
        return -np.inf if self.top_m is None else self.top_m, np.inf if self.bottom_m is None else self.bottom_m


class Shift(Reasoned):
    """A wire that hangs off its stated depths."""

    wire: Label = key("wire", "Wire", ...)
    """Its label in the readings."""
    down_m: Annotated[Length, between(-5, 5, "m")] = key("down", "Hangs lower by", ...)
    """Negative if it hangs higher than stated."""


class GroundChange(Reasoned):
    """A depth at which the ground changes."""

    depth_m: Depth = key("depth", "Depth", ...)
    """Below the head."""


class Dismissal(Description):
    """The engineer's finding that what castwell shows between two depths is no defect."""

    top_m: Depth = key("top", "From depth", ...)
    """An indication is dismissed only if it lies between the two depths."""
    bottom_m: Depth = key("bottom", "To depth", ...)
    """Below the head."""
    up_to: Share | None = key("up_to", "Up to a loss of")
    """If later readings show a larger loss, the indication stands again."""
    reason: str = key("reason", "Reason", ..., max_length=500)
    """The report prints it."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.bottom_m <= self.top_m or not self.reason.strip():
            raise ValueError("give a top, a deeper bottom, and the reason for dismissing what is there.")
        return self


class Source(Test):
    """Where a pile's readings are, and what their files leave unsaid."""

    readings: Annotated[tuple[RelativePath, ...], OneOrMany, Field(min_length=1)] = key(
        "readings", "Readings", ..., option=None, of_one_pile=True, only_shows=True
    )
    """A file, a folder, a name with `*`, or a list of them."""
    date_order: Literal["day_first", "month_first"] | None = key("date_order", "Order of dates", group=_FILES)
    """For dates that could be read either way."""
    depth_unit: str | None = key(
        "depth_unit", "Depths with no unit", choices=("m", "ft", "mm", "cm", "in"), group=_FILES
    )
    """Such as "m" or "ft", if the file states none."""
    temperature_unit: str | None = key(
        "temperature_unit", "Temperatures with no unit", choices=("degC", "degF"), group=_FILES
    )
    """"degC" or "degF", if the file states none."""
    sensors: RelativePath | None = key("sensors", "Table of the sensors' places", group=_FILES)
    """Each sensor's wire and depth, if the file has no depths."""
    first_depth_m: Annotated[Length, between(-20, 200, "m")] | None = key(
        "first_depth", "First sensor's depth", group=_FILES
    )
    """Of sensor 1, if the file has no depths."""
    spacing_m: Annotated[Length, between(-10, 10, "m")] | None = key(
        "spacing", "Sensors' spacing", names=("sensor spacing",), group=_FILES
    )
    """Of numbered sensors. It is negative if they count up from the toe."""
    fibre: tuple[Leg, ...] = key("fibre", "Leg", (), max_length=MOST_WIRES, group="Optical fibre", of_one_pile=True)
    """A leg runs once down or up the cage. Give the distance along the fibre at each of its ends."""
    azimuths: dict[str, Angle] | None = key("azimuths", "Wire's azimuth", group=_WIRES)
    """Such as `{ 1 = 0, 2 = 85, 3 = 180, 4 = 270 }`, in degrees clockwise from north. Otherwise the wires are evenly
    spaced, clockwise from wire 1 at north, or at the points of the compass that they are named after."""
    central: str | None = key("central", "Central wire", group=_WIRES)
    """The label of a wire down the axis. `centre`, `center`, `central` and `middle` are known already."""

    @model_validator(mode="after")
    def _places_sensors_once(self) -> Self:
        if (self.first_depth_m is None) != (self.spacing_m is None) or self.spacing_m == 0:
            raise ValueError('give both first_depth and spacing, such as "0.15 m" and "0.3 m".')
        if self.sensors is not None and self.spacing_m is not None:
            raise ValueError("place the sensors either by a table, or by first_depth and spacing.")
        return self

    def files(self) -> list[Path]:
        return expand(self.readings, but=self.sensors)

    def is_central(self, label: str) -> bool:
        return label.casefold() in (_CENTRAL if self.central is None else (self.central.casefold(),))

    def named_wires(self) -> list[str]:
        """The labels that are wires' although they are neither numbers nor letters."""
        return [*(self.azimuths or ()), *(_CENTRAL if self.central is None else (self.central,))]


class Thermal(Source):
    """How a pile was wired, where its readings are, and what it is held against."""

    cover_m: Annotated[Length, between(0.01, 0.6, "m")] | None = key(
        "cover", "Cover to the wires", kind="small", names=("wire cover", "cover to wires"), rivals=("cage_diameter",)
    )
    """From the wires to the design edge, such as "100 mm". The cage then narrows with a narrower segment. A lone
    central wire needs none."""
    cage_diameter_m: Annotated[Length, between(0.03, 6, "m")] | None = key(
        "cage_diameter", "Or cage diameter", kind="small", names=("cage dia",)
    )
    """Across the wires, in place of `cover`."""
    wires: int | None = key("wires", "Number of wires", ge=1, le=MOST_WIRES, names=("(?:no|number) of wires",))
    """How many were fitted round the cage. It is needed only if the last one left no reading."""
    steel_m: Annotated[Length, between(0, 0.2, "m")] = key(
        "steel_outside", "Steel outside the wires", 0.0, kind="small"
    )
    """How far the outside of the steel lies beyond the wires, such as "30 mm". Cover is then counted from there."""
    cage_length_m: Annotated[Length, between(1, 200, "m")] | None = key(
        "cage_length", "Length of the cage", names=("(?:reinforcement|rebar) length",)
    )
    """If the cage is meant to stop short of the toe. Only this length is judged, unless a central wire goes on."""
    positions_m: dict[str, tuple[InPanel, InPanel]] | None = key(
        "positions", "Wire's position", parts=_IN_PANEL, kind="small", max_length=MOST_WIRES, group="A panel's wires"
    )
    """Of each wire in a panel, from its centre: along the width, and across the thickness. Such as
    `{ 1 = ["-1.2 m", "0.3 m"], 2 = ["1.2 m", "0.3 m"] }`."""
    limits: Limits = Limits.model_validate({})
    effective_radius: EffectiveRadiusSettings = key(
        "effective_radius", "Effective radius", EffectiveRadiusSettings.model_validate({}), group=_EFFECTIVE
    )
    concreting_log: RelativePath | None = key("concreting_log", "Concreting log", group=_LOGS)
    """A table with a row for each truck."""
    leave_out: tuple[LeftOut, ...] = key("leave_out", "Set of sensors to leave out", (), **_OVERRIDE)
    """Sensors that the check must not use."""
    shifts: tuple[Shift, ...] = key("shift", "Shift of a wire", (), **_OVERRIDE)
    """Wires that are known to hang off their stated depths."""
    dismissals: tuple[Dismissal, ...] = key("dismiss", "Dismissal", (), **_OVERRIDE)
    """Indications that the engineer has found to be no defect."""
    ground_changes: tuple[GroundChange, ...] = key("ground_change", "Change of ground", (), **_OVERRIDE)
    """Depths at which the ground changes, so that the temperature may step there."""

    def other_files(self, pile: Pile) -> list[Path]:
        """Those that a check reads beside the readings."""
        return [path for path in (self.sensors, pile.concrete.mix, self.concreting_log) if path is not None]

    def unaided(self) -> Self | None:
        """The same without the engineer's overrides, or None if there are none."""
        none = dict.fromkeys(("leave_out", "shifts", "ground_changes", "dismissals"), ())
        return self.model_copy(update=none) if any(getattr(self, name) for name in none) else None

    @model_validator(mode="after")
    def _places_the_cage(self) -> Self:
        if self.cover_m is not None and self.cage_diameter_m is not None:
            raise ValueError("give either the cover to the wires or their cage_diameter, not both.")
        return self

    def named_wires(self) -> list[str]:
        return [*super().named_wires(), *(self.positions_m or ())]

    def cage_end_m(self) -> float | None:
        return self.cage_length_m

    def cage(self, pile: Pile, labels: Sequence[str]) -> Cage:
        """The cage that holds the wires with these labels."""
        if len(labels) > MOST_WIRES:
            raise messages.TOO_MANY_WIRES(count=len(labels), most=MOST_WIRES)
        length = self.cage_length_m or pile.length_m
        if length > pile.length_m + _LONGEST_STARTER_M:
            raise messages.CAGE_TOO_LONG(cage_m=length, pile_m=pile.length_m)
        if isinstance(section := pile.section, Rectangle):
            cage = self._in_panel(section, labels)
        elif self.positions_m is not None:
            raise messages.POSITIONS_IN_ROUND()
        else:
            cage = self._round(pile, labels, min(length, pile.length_m))
        return replace(cage, length_m=length if length < pile.length_m - 0.05 else None)

    def plain_labels(self, labels: Sequence[str]) -> list[str]:
        """Labels that put the wires in the same places, and hold nothing that the user wrote."""
        ring = [label for label in labels if not self.is_central(label)]
        if self.azimuths or self.positions_m:
            plain = [str(number) for number in range(1, len(ring) + 1)]
        elif all(label.casefold() in _COMPASS for label in ring):
            plain = [label.casefold() for label in ring]
        else:
            plain = [str(place + 1) for place in _places(ring)]
        named, central = dict(zip(ring, plain, strict=True)), iter(_CENTRAL)
        return [named.get(label) or next(central) for label in labels]

    def _in_panel(self, section: Rectangle, labels: Sequence[str]) -> Cage:
        given = {label.casefold(): place for label, place in (self.positions_m or {}).items()}
        if missing := [label for label in labels if label.casefold() not in given]:
            raise messages.NO_POSITION(wires=missing)
        along, across = np.array([given[label.casefold()] for label in labels]).T
        if (outside := section.to_edge_m(along, across) < _LEAST_COVER_M).any():
            raise messages.OUTSIDE_THE_PANEL(wires=np.array(labels)[outside], section=section)
        return Cage.of_panel(along + 1j * across, section.width_m / 2, section.thickness_m / 2)

    def _round(self, pile: Pile, labels: Sequence[str], length_m: float) -> Cage:
        narrowest = float(pile.profile(np.arange(0.005, length_m, 0.05)).radius_m.min())
        if len(labels) == 1 and self.is_central(labels[0]):
            return Cage.on_axis(narrowest)
        if self.cover_m is None and self.cage_diameter_m is None:
            raise messages.NO_COVER()
        radius = (self.cage_diameter_m or pile.diameter_m - 2 * (self.cover_m or 0)) / 2
        cover = self.cover_m or narrowest - radius
        if cover < _LEAST_COVER_M or narrowest - cover < 0.015:
            raise messages.CAGE_TOO_WIDE(diameter_m=2 * narrowest)
        azimuths = np.radians(self._azimuths_deg(labels))
        read = int((~np.isnan(azimuths)).sum())
        fitted = max(usual_wires(pile.diameter_m), read + read % 2)
        told = self.wires or self.azimuths or fitted == read
        return Cage(azimuths, radius, cover, 0.0 if told else 2 * np.pi * (fitted - read + 1) / fitted)

    def _azimuths_deg(self, labels: Sequence[str]) -> list[float]:
        ring = [label for label in labels if not self.is_central(label)]
        if self.central is not None and len(ring) == len(labels):
            raise messages.NO_SUCH_WIRE(wire=self.central, wires=labels)
        if self.azimuths is not None:
            given = {label.casefold(): azimuth for label, azimuth in self.azimuths.items()}
            if missing := [label for label in ring if label.casefold() not in given]:
                raise messages.NO_AZIMUTH(wires=missing)
            turns = {label: given[label.casefold()] for label in ring}
        elif ring and all(label.casefold() in _COMPASS for label in ring):
            turns = {label: _COMPASS[label.casefold()] for label in ring}
        else:
            places = _places(ring)
            count = self.wires or max(places, default=0) + 1
            if max(places, default=0) >= count:
                raise messages.MORE_WIRES(count=count, wires=ring)
            turns = {label: 360 * place / count for label, place in zip(ring, places, strict=True)}
        return [turns.get(label, np.nan) for label in labels]


def inputs(file: PileFile) -> list[Path]:
    """Every file that the pile's thermal check reads, other than the pile file."""
    thermal = file.section("thermal", Thermal)
    return [*thermal.files(), *thermal.other_files(file.pile)]


def _places(labels: Sequence[str]) -> list[int]:
    """Each wire's place round the ring. Wires 1, 2 and 4, or W1, W2 and W4, leave the third place empty."""
    if len({re.sub(r"[0-9]+", "", label, count=1) for label in labels}) == 1:
        numbers = [int((re.findall(r"[0-9]+", label) or ["1"])[0]) for label in labels]
        if max(numbers) <= min(2 * len(labels) + 2, MOST_WIRES):  # larger ones are serial numbers
            return [number - min(1, *numbers) for number in numbers]
    return list(range(len(labels)))
