"""What `slab limit` and `slab check` find. Times count from the start of the pour."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, computed_field, model_validator

from castwell.core.display import KINDS, age
from castwell.core.limits import Limit
from castwell.core.reasons import Interval, Message, Number, Record
from castwell.core.result import Judgement
from castwell.slab import messages
from castwell.slab.messages import LIMIT_NAMES, chance
from castwell.slab.prediction.pour import Face

Name = Literal["peak_temperature", "difference", "cracking", "crack_width", "steel", "daily_stress", "frost"]
"""A limit, or one of the two hazards that count whatever the limits say."""
Verdict = Literal["pass", "marginal", "fail"]
Method = Literal["default", "published"]
_KEYS = {
    "peak_temperature": "max_temperature",
    "difference": "max_difference",
    "cracking": "cracking_probability",
    "crack_width": "max_crack_width",
    "steel": "",
}
_KINDS = {
    "peak_temperature": "temperature",
    "difference": "difference",
    "cracking": "ratio",
    "crack_width": "crack",
    "steel": "steel",
}


def _rounded(values: ArrayLike) -> list[Any]:
    """As a `Number` is, but all at once."""
    return list((np.asarray(values, float).round(4) + 0.0).tolist())


def _gapped(values: ArrayLike) -> list[float | None]:
    return [None if math.isnan(value) else value for value in _rounded(values)]


Values = Annotated[tuple[float, ...], BeforeValidator(_rounded)]
Bands = Annotated[tuple[tuple[float, float], ...], BeforeValidator(_rounded)]
Gapped = Annotated[tuple[float | None, ...], BeforeValidator(_gapped)]


class Allowed(Record):
    """The 28-day heats that pass.

    With the status ``limit`` they run from zero to ``heat_mj_m3``, and with ``band`` from ``lowest_heat_mj_m3``.
    With ``none`` no heat passes, and with ``unbounded`` the search ended on one that does: neither has a limit.
    """

    status: Literal["limit", "band", "none", "unbounded"]
    heat_mj_m3: Number | None
    lowest_heat_mj_m3: Number | None
    binder_kg_m3: Number | None
    governs: Name | None


class LimitShift(Record):
    """The limit after one change, and how far that moves it. They are null if it leaves no limit."""

    input: str
    change: str
    heat_mj_m3: Number | None
    shift_mj_m3: Number | None


class HeatLimit(Allowed):
    """``earliest_strip_day`` is for a mix at the limit. ``published`` stands beside the default method's answer."""

    name: str
    version: int = 1
    method: Method
    cracking_probability: Number | None = None
    earliest_strip_day: int | None = None
    published: Allowed | None = None
    sensitivity: tuple[LimitShift, ...] = ()
    messages: tuple[Message, ...] = ()
    notes: tuple[str, ...] = ()


class PourLimit(Limit):
    """An extreme of the prediction or of the readings, against its limit. ``at_worst`` allows for the model's error."""

    source: Literal["predicted", "forecast", "measured"] = "predicted"

    @model_validator(mode="before")
    @classmethod
    def _has_its_kind(cls, data: Any) -> Any:
        """Version 1 knew ``at_worst`` only as ``with_allowance``."""
        if not isinstance(data, Mapping):
            return data
        name = data["name"]
        return {"kind": _KINDS[name], "key": _KEYS[name], "at_worst": data.get("with_allowance"), **data}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unit(self) -> str:
        return KINDS[self.kind].held or "probability"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def with_allowance(self) -> float | None:
        return self.at_worst

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> str:
        """As the pour's, or ``untested`` where the readings don't yet cover the time at which it could be breached."""
        return {"met": "pass", "breached": "fail"}.get(self.status, "untested" if self.lacking else "marginal")

    @property
    def title(self) -> str:
        return f"{self.source} {LIMIT_NAMES[self.name]}"

    def amount(self, value: float) -> str:
        return chance(value) if self.name == "cracking" else super().amount(value)

    def reasons(self) -> list[Message]:
        """For the steel, the value is the least that the cracks need, and the limit is what the bars give."""
        if self.name != "steel" or self.met:
            return super().reasons()
        if self.status == "breached":
            return [messages.TOO_LITTLE_STEEL(needed_mm2_m=self.value, has_mm2_m=self.limit)]
        return [messages.MAYBE_TOO_LITTLE_STEEL(needed_mm2_m=self.at_worst, has_mm2_m=self.limit)]

    def found(self) -> str:
        return super().found() + ("" if self.time_h is None else f" at {age(self.time_h)}")


def verdict_of(said: Iterable[Message]) -> Verdict:
    """That of a part of a check, such as its readings."""
    weights = {message.weight for message in said}
    return "fail" if "fault" in weights else "marginal" if "doubt" in weights else "pass"


class Change(Record):
    """A change that would pass, and the limits that it ``aims`` at. What is null stays as planned."""

    text: str
    aims: tuple[Name, ...] = ()
    placing_c: Number | None = None
    insulation_m: Number | None = None
    added_insulation_m2k_w: Number | None = None
    binder_kg_m3: Number | None = None
    slag: Number | None = None
    fly_ash: Number | None = None
    lifts: int | None = None
    pipe_spacing_m: Number | None = None
    pipe_diameter_m: Number | None = None
    pipe_length_m: Number | None = None
    flow_l_min: Number | None = None
    inlet_c: Number | None = None
    water_off_h: Number | None = None
    bar_m: float | None = None
    bar_spacing_m: Number | None = None
    bar_layers: int | None = None
    bar_cover_m: Number | None = None
    strip_day: int | None = None


class FaceDifference(Record):
    """The most that the core is predicted to be warmer than one face. Only a face with a sensor is ``judged``."""

    face: Face
    difference_k: Number
    time_h: Number
    judged: bool


class LiftPeak(Record):
    start_h: Number
    height_m: Number
    peak_c: Number
    peak_time_h: Number


class CrackControl(Record):
    """The design of the bars against cracks. Strains are in millionths, and steel is that in each face.

    The drops run from the peak to the mean air, and from there to the coldest in service. The internal strain is that
    of a face held by the core. A capacity is the strain that cracks the concrete. All these are without the allowances.
    ``needed_mm2_m`` and its spacing meet the limit with them, and are null if no spacing of these bars does.
    """

    early_drop_k: Number
    seasonal_drop_k: Number
    restraint: Number
    internal_strain: Number
    early_strain: Number
    long_term_strain: Number
    early_capacity: Number
    long_term_capacity: Number
    crack_spacing_m: Number
    early_width_mm: Number
    long_term_width_mm: Number
    least_mm2_m: Number
    provided_mm2_m: Number
    needed_mm2_m: Number | None
    needed_spacing_m: Number | None


class PipeCooling(Record):
    """``off_h`` is each lift's age. The rebound is the core's rise after that, and the power is that of one circuit."""

    layers: int
    off_h: Number
    outlet_c: Number
    power_kw: Number
    rebound_k: Number
    fastest_fall_k_day: Number


class Forecast(Record):
    """What the readings until ``from_h`` foretell, with 90 % intervals. The verdict rests on it if it is ``used``.

    The difference is the largest still to come while the covers stay as planned. The factors are the fitted values over
    the plan's. ``reaches_h`` says when a limit will be reached, or may be. The series are the ends of the intervals.
    """

    from_h: Number
    used: bool
    misfit_k: Number
    peak_c: Number
    peak_interval_c: Interval
    peak_time_h: Number
    difference_k: Number
    difference_interval_k: Interval
    difference_time_h: Number
    strip_day_interval: tuple[int, int] | None = None
    rise_allowance: Number
    heat_factor: Number
    tau_factor: Number
    top_cover_factor: Number
    other_covers_factor: Number
    reaches_h: dict[Name, Number] = Field(default_factory=dict)
    time_h: Values
    core_c: Bands
    difference_series_k: Bands


class Measured(Record):
    """A logger's readings against the limits. The errors are the plan's prediction less what was measured."""

    verdict: Verdict
    reasons: tuple[str, ...]
    limits: tuple[PourLimit, ...]
    until_h: Number
    peak_error_k: Number | None
    difference_error_k: Number | None
    core_above_air_k: Number | None
    control_may_end: bool


class Series(Record):
    """The prediction over time. Stresses, their largest ratio to strength, and its probability are in mean weather."""

    time_h: Values
    air_c: Values
    core_c: Values
    surface_c: dict[Face, Gapped]
    outlet_c: Gapped = ()
    difference_k: Values
    largest_stress_mpa: Values
    stress_ratio: Values
    elastic_stress_ratio: Values
    cracking_probability: Values


class PourCheck(Judgement):
    """A verdict on one pour: ``pass``, ``marginal`` or ``fail``. ``limits`` are the prediction's, or the forecast's."""

    VERDICTS: ClassVar[tuple[str, str, str]] = ("pass", "marginal", "fail")

    name: str
    heat_mj_m3: Number
    limits: tuple[PourLimit, ...]
    stress_ratio: Number
    elastic_stress_ratio: Number
    hourly_stress_ratio: Number
    earliest_strip_day: int | None
    control_ends_h: Number | None
    analysed_until_h: Number
    changes: tuple[Change, ...]
    faces: tuple[FaceDifference, ...] = ()
    lifts: tuple[LiftPeak, ...] = ()
    cracks: CrackControl | None = None
    cooling: PipeCooling | None = None
    measured: Measured | None
    forecast: Forecast | None = None
    series: Series
