"""The ``[load]`` table of a pile file. Its depths run down from the head as it was tested."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from castwell.core.descriptions import Description, Folded, OneOrMany, RelativePath, between, match_keys
from castwell.core.files import expand
from castwell.core.keys import key
from castwell.core.pile import MORE, Depth, Test
from castwell.core.pile.headings import LEAST, limit_on
from castwell.core.units import Length, Share, Strength, in_unit, parse
from castwell.load import messages

SoilName = Literal["sand", "silt", "clay", "rock"]
Direction = Literal["compression", "tension"]
Cell = Literal["lower", "upper"]
FITTED = ("chin", "decourt", "brinch_hansen", "de_beer")
"""The criteria that fit a line to chosen points."""
FORMULAS = ("meyerhof", "decourt_quaresma", "oneill_reese", "tcvn_meyerhof", "tcvn_japanese")
_CRITERIA, _CELL, _GAUGES, _GROUND = "Criteria of failure", "A bidirectional test", "Strain gauges", "The ground"
_JACK, _SCHEDULE, _TENSION = "The jack, the reaction and the calibrations", "A specified schedule", "A tension test"
_SHARE_OF = r"(\d{1,4}(?:\.\d+)?) ?% ?(?:of )?(?:the )?(?:(verification|dvl)|working|design|s?wl)?(?: load)?"
_RISES = "(?:head )?(?:uplift|heave)"
_SINKS = "(?:head )?(?:settlement|movement|displacement)"


def _runs_downward(stretch: tuple[float, float]) -> tuple[float, float]:
    if stretch[1] <= stretch[0]:
        raise ValueError('give the top and then the bottom, as in ["25 m", "65 m"].')
    return stretch


def _numbers(written: str) -> list[int]:
    runs = [re.fullmatch(r" *(\d{1,5}) *(?:(?:-|to) *(\d{1,5}) *)?", run) for run in written[:200].split(",")]
    if not all(runs):
        raise ValueError(f'write the points as a list of numbers, or as "9-16" or "5, 7-9", not {written[:60]}.')
    return [number for run in runs if run for number in range(int(run[1]), int(run[2] or run[1]) + 1)]


def gauge_name(written: str) -> str:
    """``gl 3-a`` as ``GL3A``."""
    return re.sub(r"(?<=[A-Z])0+(?=\d)", "", re.sub(r"[\W_]", "", written).upper())


def level_of(gauge: str) -> str:
    """``GL3A`` as ``GL3``."""
    return re.sub(r"(?<=\d)[A-H]$", "", gauge)


Force = Annotated[float, in_unit("kN")]
Load = Annotated[Force, between(1, 1e6, "kN")]
Movement = Annotated[float, in_unit("mm"), between(0, 2000, "mm")]
Minutes = Annotated[float, in_unit("min"), between(0, 1e6, "min")]
Rate = Annotated[float, in_unit("mm/h"), between(0, 100, "mm/h")]
Stretch = Annotated[tuple[Depth, Depth], AfterValidator(_runs_downward)]
Name = Annotated[str, AfterValidator(gauge_name)]
Names = Annotated[tuple[Name, ...], OneOrMany]


class LoadLimits(Description):
    """The specification's limits. A test is clear only if it measured each of them, and met it."""

    proof_kn: Load | None = key("proof_load", "Proof load", names=("(?:max(?:imum)? |peak |required )?test load",))
    """The load that the pile must be shown to carry."""
    hold_min: Minutes | None = key(
        "min_hold", "Least hold at proof", names=(*limit_on("hold(?: time| period)?", LEAST), "hold (?:time|period)")
    )
    """The time for which the proof load must be held."""
    settlement_mm: Movement | None = key(
        "max_settlement", "Settlement allowed", names=limit_on(f"{_SINKS}(?: at (?:working(?: load)?|swl|dvl))?")
    )
    """At the working load, such as "15 mm"."""
    proof_settlement_mm: Movement | None = key(
        "max_settlement_at_proof",
        "Settlement allowed at proof",
        names=limit_on(f"{_SINKS} at (?:proof|test)(?: load)?"),
    )
    """At the proof load."""
    residual_mm: Movement | None = key(
        "max_residual_settlement", "Allowed after unloading", names=limit_on(f"(?:residual|permanent|net) {_SINKS}")
    )
    """What may remain when the proof load is taken off."""
    creep_mm_h: Rate | None = key(
        "max_creep", "Creep allowed", names=limit_on("(?:creep(?: rate)?|settlement rate|rate of settlement)")
    )
    """At the end of each hold, such as "0.25 mm/h"."""
    creep_mm: Movement | None = key(
        "max_creep_per_log_cycle", "Creep allowed per log cycle", names=limit_on("creep per (?:log )?cycle")
    )
    """In a tenfold time of any hold."""
    uplift_mm: Movement | None = key(
        "max_uplift", "Uplift allowed", names=limit_on(_RISES), rivals=("max_settlement",), group=_TENSION
    )
    """In a tension test, at the working load."""
    proof_uplift_mm: Movement | None = key(
        "max_uplift_at_proof",
        "Uplift allowed at proof",
        names=limit_on(f"{_RISES} at (?:proof|test)(?: load)?"),
        rivals=("max_settlement_at_proof",),
        group=_TENSION,
    )
    """In a tension test, at the proof load."""
    residual_uplift_mm: Movement | None = key(
        "max_residual_uplift",
        "Uplift allowed after unloading",
        names=limit_on(f"(?:residual|permanent|net) {_RISES}"),
        rivals=("max_residual_settlement",),
        group=_TENSION,
    )
    """In a tension test, what may remain when the proof load is taken off."""

    def on_uplift(self) -> dict[str, float]:
        """The limits on uplift that were given, under the names of those on settlement, which stand for both."""
        given = self.uplift_mm, self.proof_uplift_mm, self.residual_uplift_mm
        names = "settlement_mm", "proof_settlement_mm", "residual_mm"
        return {name: value for name, value in zip(names, given, strict=True) if value is not None}


def stage_kn(formula: str, working_kn: float | None, verification_kn: float | None) -> float:
    """A load from terms such as "100 % verification + 25 % working". A bare share is of the working load.

    >>> stage_kn("100 % DVL + 50 %", 1000, 1200), stage_kn("1.5 MN", None, None)
    (1700.0, 1500.0)
    """
    total = 0.0
    for term in formula.casefold().split("+"):
        if not (share := re.fullmatch(_SHARE_OF, term.strip())):
            total += 0 if term.strip() == "0" else parse(term, "kN")
        elif (whole := verification_kn if share[2] else working_kn) is not None:
            total += float(share[1]) / 100 * whole
        elif float(share[1]):
            name = "verification_load" if share[2] else "working_load"
            raise messages.SHARE_OF_NOTHING(None, f"load.{name}", formula=formula, name=name)
    return total


def _is_a_load(formula: str) -> str:
    if stage_kn(formula, 1, 1) < 0:
        raise ValueError("a stage's load can't be below zero.")
    return formula


StageLoad = Annotated[str, AfterValidator(_is_a_load)]


class SpecifiedStage(Description):
    """One stage of a specified schedule."""

    load: StageLoad = key("load", "Load", ...)
    """A share of the working load, such as "25 %"; a sum, such as "100 % verification + 50 % working"; or a force."""
    cell: Annotated[Cell, Folded] | None = key("cell", "Cell")
    """With cells at two levels, the one that is given this load."""
    hold_min: Minutes = key("hold", "Least hold", 0.0)
    """The least time for which it is held."""
    rate_mm_h: Rate | None = key("max_rate", "Rate for moving on")
    """The test may move on only when the pile moves no faster than this."""
    over_min: Annotated[Minutes, Field(gt=0)] | None = key("over", "Rate measured over")
    """The last part of the hold that gives the rate. Otherwise it is the last hour, or the last half."""
    longest_min: Minutes | None = key("max_hold", "Or move on after")
    """After this time the test may move on, whatever the rate."""
    settlement_mm: Movement | None = key("max_settlement", "Movement allowed")
    """A limit on the total settlement, or uplift, at the end of this stage."""


class LoadSchedule(Description):
    """A schedule's file."""

    format: Literal[1] = 1
    name: str = key("name", "Name", "the schedule")
    """What the report calls it."""
    proof_load: StageLoad | None = key("proof_load", "Proof load")
    """The load that the pile must carry. Otherwise it is the largest stage."""
    tolerance: Annotated[Share, Field(le=0.2)] = key("tolerance", "Tolerance", 0.05)
    """How far a stage's load may be from the specified one, as a share of that."""
    stages: tuple[SpecifiedStage, ...] = key("stage", "Stages", ..., min_length=1, max_length=200)
    """In order, with those of unloading."""


class CalibrationRecord(Description):
    """An instrument of the test, and when it was calibrated."""

    instrument: str = key("instrument", "Instrument", ...)
    """Such as "load cell LC-204"."""
    certificate: str = key("certificate", "Certificate", "")
    """Its number."""
    calibrated: date | None = key("calibrated", "Calibrated on")
    """The certificate's date."""
    valid_until: date | None = key("valid_until", "Valid until")
    """A test after this date is in doubt."""


class LoadTest(Test):
    """Where a test's readings are, what is known of the pile and its ground, and what the engineer chooses."""

    readings: Annotated[tuple[RelativePath, ...], OneOrMany] = key(
        "readings", "Readings", ..., min_length=1, max_length=50, option=None, of_one_pile=True, only_shows=True
    )
    """A file, a pattern, a folder, or a list of up to 50. Movements, strains, gauges' depths and SPT logs are told
    apart by their columns, and may be sheets of one workbook."""
    date_order: Annotated[Literal["day_first", "month_first"], Folded] | None = key(
        "date_order", "Order of dates", group=MORE
    )
    """For dates that could be read either way. Otherwise it is the order that makes the test shorter."""
    stiffness_mn: Annotated[float, in_unit("MN"), between(10, 2e6, "MN")] | None = key(
        "axial_stiffness", "Axial stiffness, EA", names=("ea",), rivals=("modulus",)
    )
    """Of the main section, such as "34 GN". Otherwise it comes from the gauges, or from a modulus of 30 GPa."""
    modulus_gpa: Annotated[float, in_unit("GPa"), between(5, 250, "GPa")] | None = key("modulus", "Or modulus, E")
    """Of the main section, in place of `axial_stiffness`."""
    working_kn: Load | None = key("working_load", "Working load", names=("(?:safe|specified) working load", "swl"))
    """Such as "8 MN", "800 tonnes" or "1800 kip". The settlement under it is reported."""
    verification_kn: Load | None = key("verification_load", "Verification load", names=("dvl",), group=_SCHEDULE)
    """A schedule's stages may be shares of it. With no schedule, it serves as the proof load."""
    direction: Annotated[Direction, Folded] | None = key("direction", "Direction", names=("load direction",))
    """Give it for a tension test, and for any record whose loads or movements are negative."""
    limits: LoadLimits = LoadLimits.model_validate({})
    strength_mpa: Annotated[Strength, between(5, 1500, "MPa")] | None = key("strength", "Strength", group=MORE)
    """Of the pile's main section at the test, such as "40 MPa". A load that it could not bear is queried."""
    units_confirmed: bool = key("units_confirmed", "The units are confirmed", False, group=MORE, of_one_record=True)
    """Set it when castwell queries a record's units, and you have found them right."""

    schedule: RelativePath | None = key("schedule", "Schedule of stages", group=_SCHEDULE, rivals=("stage",))
    """A file of the specified stages. `castwell load schedule` writes one to start from."""
    stages: tuple[SpecifiedStage, ...] = key("stage", "Stages", (), group=_SCHEDULE, max_length=200)
    """The specified stages, in place of a file of them."""

    ram_area_m2: Annotated[float, in_unit("m2"), between(1e-4, 20, "m2")] | None = key(
        "ram_area", "Area of the ram", names=("(?:jack|piston) area",), rivals=("jack_calibration",), group=_JACK
    )
    """Of all the jacks together, such as "2551 cm2". It turns a column of pressure into loads."""
    jack_calibration: RelativePath | None = key("jack_calibration", "Calibration of the jack", group=_JACK)
    """A table of pressure and load, in place of `ram_area`."""
    reaction: str | None = key("reaction", "Reaction system", group=_JACK, only_shows=True)
    """For the report, such as "kentledge on two cribs" or "four anchor piles, 3.5 m away"."""
    reaction_kn: Load | None = key("reaction_capacity", "Capacity of the reaction", group=_JACK)
    """The kentledge's weight, or what the anchors can take. A greater load is in doubt."""
    calibrations: tuple[CalibrationRecord, ...] = key("calibration", "Calibrations", (), group=_JACK, max_length=50)
    """The instruments, with their certificates."""

    steel_area_m2: Annotated[float, in_unit("m2"), between(5e-5, 2, "m2")] | None = key(
        "steel_area", "Area of the steel", group=_TENSION
    )
    """Of the bars that carry the tension, such as "3930 mm2"."""
    steel_modulus_gpa: Annotated[float, in_unit("GPa"), between(30, 250, "GPa")] = key(
        "steel_modulus", "Modulus of the steel", 200.0, group=_TENSION
    )
    """Of those bars."""
    failure_uplift_mm: Movement = key("failure_uplift", "Uplift at failure", 25.0, group=_TENSION)
    """Beyond the elastic lengthening."""

    davisson_offset: str | None = key("davisson_offset", "Davisson's offset", group=_CRITERIA)
    """Such as "4 mm + D/120" or "D/30". Otherwise it is 3.81 mm + D/120, or in tension 3.81 mm."""
    failure_share: Annotated[Share, Field(ge=0.005, le=0.5)] = key(
        "failure_settlement", "Settlement at failure", 0.1, group=_CRITERIA
    )
    """A share of the diameter."""
    fit_points: dict[str, tuple[Annotated[int, Field(ge=1)], ...]] = key(
        "fit_points", "Points to fit", {}, option="fit_points", group=_CRITERIA, of_one_record=True
    )
    """The points of the loading curve that Chin, Decourt and Brinch Hansen fit, such as "9-16" or "5,7,8"; or a table
    of them by criterion."""

    cell_m: Annotated[Length, between(1, 200, "m")] | None = key(
        "cell_depth", "Depth of the cell", group=_CELL, of_one_pile=True
    )
    """Of a bidirectional test's cell, below the head. Of cells at two levels, it is the lower."""
    upper_cell_m: Annotated[Length, between(1, 200, "m")] | None = key(
        "upper_cell_depth", "Depth of the upper cell", group=_CELL, of_one_pile=True
    )
    """For cells at two levels."""
    weight_kn: Annotated[Force, Field(ge=0)] | None = key(
        "buoyant_weight", "Buoyant weight above the cell", group=_CELL, of_one_pile=True
    )
    """In place of the one that the pile's size gives."""
    water_kn: Annotated[Force, Field(ge=0)] = key(
        "water_force", "Water's force on the cell", 0.0, group=_CELL, of_one_pile=True
    )
    """If the cell's load doesn't allow for it."""
    water_table_m: Depth | None = key("water_table", "Water table at the test", group=_CELL)
    """Below the head as tested, in place of the pile's own."""

    gauge_depths: dict[Name, Depth] = key("gauge_depths", "Gauge's depth", {}, group=_GAUGES, of_one_pile=True)
    """For each gauge or level, as the file names it."""
    telltale_depths: dict[Name, Depth] = key("telltale_depths", "Telltale's depth", {}, group=_GAUGES, of_one_pile=True)
    """For each telltale, as the file names it."""
    residual_kn: dict[Name, Force] = key("residual_load", "Residual load", {}, group=_GAUGES, of_one_pile=True)
    """Locked in at each level before the test."""
    leave_out: Names = key("leave_out", "Gauges to leave out", (), group=_GAUGES, of_one_pile=True)
    """Besides those that the screening drops."""
    keep: Names = key("keep", "Gauges to keep", (), group=_GAUGES, of_one_pile=True)
    """Whatever the screening says."""

    spt: RelativePath | None = key("spt", "SPT log or AGS file", group=_GROUND)
    """An AGS file, or a table of depth and N."""
    borehole: str | None = key("borehole", "Borehole", group=_GROUND)
    """Which hole of that file, if it has several."""
    head_depth_m: Annotated[Length, between(-60, 60, "m")] | None = key(
        "head_depth", "Head below the borehole's top", group=_GROUND
    )
    """It is negative if the head stands higher."""
    energy_ratio: Annotated[Share, Field(ge=0.3)] | None = key("energy_ratio", "Hammer's energy ratio", group=_GROUND)
    """Of the SPT hammer, in place of the log's."""
    toe_blows: Annotated[float, Field(ge=0, le=300)] | None = key("toe_n", "SPT N at the toe", group=_GROUND)
    """Below the toe, in place of a log's."""
    toe_soil: Annotated[SoilName, Folded] | None = key("toe_soil", "Soil at the toe", group=_GROUND)
    """In place of the log's."""
    spt_factors: dict[str, Annotated[float, in_unit("kPa"), between(1, 2000, "kPa")]] = key(
        "spt_factors", "Formula's factor", {}, group=_GROUND
    )
    """The base resistance for each blow, by formula."""
    installation: Annotated[Literal["bored", "driven"], Folded] = key(
        "installation", "Installation", "bored", group=_GROUND
    )
    """A driven pile gets no SPT formulas and no estimate of the base."""
    grouted_m: Stretch | None = key("grouted", "Grouted", group=_GROUND, of_one_pile=True)
    """A stretch of the shaft, such as `["25 m", "65 m"]`."""
    sleeved_m: Stretch | None = key("sleeved", "Sleeved", group=_GROUND, of_one_pile=True)
    """A stretch of the shaft that carries no friction."""

    @field_validator("fit_points", mode="before")
    @classmethod
    def _by_criterion(cls, value: Any) -> Any:
        """A bare list serves the three criteria that extrapolate."""
        chosen = match_keys(value, FITTED) if isinstance(value, Mapping) else dict.fromkeys(FITTED[:3], value)
        return {name: _numbers(points) if isinstance(points, str) else points for name, points in chosen.items()}

    @field_validator("spt_factors", mode="before")
    @classmethod
    def _by_formula(cls, value: Any) -> Any:
        return match_keys(value, FORMULAS) if isinstance(value, Mapping) else value

    @field_validator("davisson_offset")
    @classmethod
    def _is_an_offset(cls, offset: str | None) -> str | None:
        if offset is not None and not 0 <= offset_mm(offset, 1.0) <= 500:
            raise ValueError("this must be from 0 to 500 mm.")
        return offset

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.stiffness_mn and self.modulus_gpa:
            raise ValueError("give either axial_stiffness or modulus.")
        if (self.limits.settlement_mm, self.limits.uplift_mm) != (None, None) and self.working_kn is None:
            raise ValueError("max_settlement and max_uplift hold at the working load, so give working_load too.")
        if self.limits.on_uplift() and self.direction == "compression":
            raise ValueError("a limit on uplift is for a tension test, and this one's direction is compression.")
        if self.cell_m and (self.direction == "tension" or self.limits.on_uplift()):
            raise ValueError("a tension test is pulled at its head, so it has no cell_depth.")
        if self.upper_cell_m and not self.upper_cell_m + 1 <= (self.cell_m or 0):
            raise ValueError("upper_cell_depth must be at least 1 m above cell_depth, which is the lower cell's.")
        if self.schedule and self.stages:
            raise ValueError("give either a schedule's file or its stages.")
        if both := set(self.keep) & set(self.leave_out):
            raise ValueError(f"gauge {min(both)} is in both keep and leave_out.")
        return self

    @property
    def offset(self) -> str:
        """Davisson's offset. A pile in tension has no toe to mobilise."""
        return self.davisson_offset or ("3.81 mm" if self.direction == "tension" else "3.81 mm + D/120")

    @property
    def words(self) -> messages.MovementWords:
        return messages.WORDS[self.direction]

    def failure_mm(self, diameter_m: float) -> float:
        """The settlement that counts as failure."""
        return 1e3 * self.failure_share * diameter_m

    def files(self) -> list[Path]:
        return list(
            dict.fromkeys([*expand(self.readings), *filter(None, [self.spt, self.jack_calibration, self.schedule])])
        )


def offset_mm(formula: str, diameter_m: float) -> float:
    """Davisson's offset from terms such as "4 mm + D/120"."""
    total = 0.0
    for term in formula.split("+"):
        part = re.fullmatch(r"\s*[db] ?/ ?([1-9]\d{0,3}(?:\.\d{1,3})?)\s*", term, re.IGNORECASE)
        total += 1e3 * diameter_m / float(part[1]) if part else parse(term, "mm")
    return total
