"""The ``[load]`` table of a pile file. Its depths run down from the head as it was tested."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from castwell.core.descriptions import Description, Folded, OneOrMany, RelativePath, between, match_keys
from castwell.core.files import expand
from castwell.core.pile import Depth, Test
from castwell.core.units import Length, Share, in_unit, parse
from castwell.load.model.case import SoilName

FITTED = ("chin", "decourt", "brinch_hansen", "de_beer")
"""The criteria that fit a line to chosen points."""
FORMULAS = ("meyerhof", "decourt_quaresma", "oneill_reese", "tcvn_meyerhof", "tcvn_japanese")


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


Force = Annotated[float, in_unit("kN")]
Load = Annotated[Force, between(1, 1e6, "kN")]
Movement = Annotated[float, in_unit("mm"), between(0, 2000, "mm")]
Minutes = Annotated[float, in_unit("min"), between(0, 1e6, "min")]
Stretch = Annotated[tuple[Depth, Depth], AfterValidator(_runs_downward)]
Name = Annotated[str, AfterValidator(gauge_name)]
Names = Annotated[tuple[Name, ...], OneOrMany]


class Limits(Description):
    """The specification's limits. A test is clear only if it measured each of them, and met it."""

    proof_kn: Load | None = Field(None, alias="proof_load")
    hold_min: Minutes | None = Field(None, alias="min_hold")
    settlement_mm: Movement | None = Field(None, alias="max_settlement")
    proof_settlement_mm: Movement | None = Field(None, alias="max_settlement_at_proof")
    residual_mm: Movement | None = Field(None, alias="max_residual_settlement")
    creep_mm_h: Annotated[float, in_unit("mm/h"), between(0, 100, "mm/h")] | None = Field(None, alias="max_creep")
    creep_mm: Movement | None = Field(None, alias="max_creep_per_log_cycle")

    @model_validator(mode="after")
    def _has_its_proof_load(self) -> Self:
        if self.proof_kn is None and (self.hold_min is not None or self.proof_settlement_mm is not None):
            raise ValueError("min_hold and max_settlement_at_proof need proof_load.")
        return self


class LoadTest(Test):
    """Where a test's readings are, what is known of the pile and its ground, and what the engineer chooses."""

    readings: Annotated[tuple[RelativePath, ...], OneOrMany] = Field(min_length=1, max_length=50)
    date_order: Annotated[Literal["day_first", "month_first"], Folded] | None = None
    stiffness_mn: Annotated[float, in_unit("MN"), between(10, 2e6, "MN")] | None = Field(None, alias="axial_stiffness")
    modulus_gpa: Annotated[float, in_unit("GPa"), between(5, 250, "GPa")] | None = Field(None, alias="modulus")
    working_kn: Load | None = Field(None, alias="working_load")
    limits: Limits = Limits.model_validate({})

    davisson_offset: str = "3.81 mm + D/120"
    failure_share: Annotated[Share, Field(ge=0.005, le=0.5)] = Field(0.1, alias="failure_settlement")
    fit_points: dict[str, tuple[Annotated[int, Field(ge=1)], ...]] = Field(default_factory=dict)

    cell_m: Annotated[Length, between(1, 200, "m")] | None = Field(None, alias="cell_depth")
    weight_kn: Annotated[Force, Field(ge=0)] | None = Field(None, alias="buoyant_weight")
    water_kn: Annotated[Force, Field(ge=0)] = Field(0.0, alias="water_force")
    water_table_m: Depth = Field(0.0, alias="water_table")

    gauge_depths: dict[Name, Depth] = Field(default_factory=dict)
    telltale_depths: dict[Name, Depth] = Field(default_factory=dict)
    residual_kn: dict[Name, Force] = Field(default_factory=dict, alias="residual_load")
    leave_out: Names = ()
    keep: Names = ()

    spt: RelativePath | None = None
    borehole: str | None = None
    head_depth_m: Annotated[Length, between(-60, 60, "m")] | None = Field(None, alias="head_depth")
    energy_ratio: Annotated[Share, Field(ge=0.3)] | None = None
    toe_blows: Annotated[float, Field(ge=0, le=300)] | None = Field(None, alias="toe_n")
    toe_soil: Annotated[SoilName, Folded] | None = None
    spt_factors: dict[str, Annotated[float, in_unit("kPa"), between(1, 2000, "kPa")]] = Field(default_factory=dict)
    installation: Annotated[Literal["bored", "driven"], Folded] = "bored"
    grouted_m: Stretch | None = Field(None, alias="grouted")
    sleeved_m: Stretch | None = Field(None, alias="sleeved")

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
    def _is_an_offset(cls, offset: str) -> str:
        if not 0 <= offset_mm(offset, 1.0) <= 500:
            raise ValueError("this must be from 0 to 500 mm.")
        return offset

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.stiffness_mn and self.modulus_gpa:
            raise ValueError("give either axial_stiffness or modulus.")
        if self.limits.settlement_mm is not None and self.working_kn is None:
            raise ValueError("max_settlement holds at the working load, so give working_load too.")
        if both := set(self.keep) & set(self.leave_out):
            raise ValueError(f"gauge {min(both)} is in both keep and leave_out.")
        return self

    def files(self) -> list[Path]:
        return list(dict.fromkeys([*expand(self.readings), *filter(None, [self.spt])]))


def offset_mm(formula: str, diameter_m: float) -> float:
    """Davisson's offset from terms such as "4 mm + D/120"."""
    total = 0.0
    for term in formula.split("+"):
        part = re.fullmatch(r"\s*[db] ?/ ?([1-9]\d{0,3}(?:\.\d{1,3})?)\s*", term, re.IGNORECASE)
        total += 1e3 * diameter_m / float(part[1]) if part else parse(term, "mm")
    return total
