"""What `slab limit` and `slab check` find. Times count from the start of the pour."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

from pydantic import computed_field, model_validator

from castwell.core.display import KINDS, age
from castwell.core.limits import Limit
from castwell.core.reasons import Message, Number, Record
from castwell.core.result import Judgement
from castwell.slab.messages import LIMIT_NAMES, chance
from castwell.slab.prediction.pour import Face

Name = Literal["peak_temperature", "difference", "cracking"]
Verdict = Literal["pass", "marginal", "fail"]
Method = Literal["default", "published"]
_KINDS = {"peak_temperature": "temperature", "difference": "difference", "cracking": "ratio"}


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


class Sensitivity(Record):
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
    sensitivity: tuple[Sensitivity, ...] = ()
    messages: tuple[Message, ...] = ()
    notes: tuple[str, ...] = ()


class PourLimit(Limit):
    """An extreme of the prediction or of the readings, against its limit. ``at_worst`` allows for the model's error."""

    source: Literal["predicted", "measured"] = "predicted"

    @model_validator(mode="before")
    @classmethod
    def _has_its_kind(cls, data: Any) -> Any:
        """Version 1 knew ``at_worst`` only as ``with_allowance``."""
        if not isinstance(data, Mapping):
            return data
        return {"kind": _KINDS[data["name"]], "at_worst": data.get("with_allowance"), **data}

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

    def found(self) -> str:
        return super().found() + ("" if self.time_h is None else f" at {age(self.time_h)}")


def verdict_of(said: Iterable[Message]) -> Verdict:
    """That of a part of a check, such as its readings."""
    weights = {message.weight for message in said}
    return "fail" if "fault" in weights else "marginal" if "doubt" in weights else "pass"


class Change(Record):
    """A change that would pass. What is null stays as planned."""

    text: str
    placing_c: Number | None = None
    added_insulation_m2k_w: Number | None = None
    binder_kg_m3: Number | None = None
    strip_day: int | None = None


class Measured(Record):
    """A logger's readings against the limits. The errors are predicted less measured, over the time logged."""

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

    time_h: tuple[Number, ...]
    air_c: tuple[Number, ...]
    core_c: tuple[Number, ...]
    surface_c: dict[Face, tuple[Number | None, ...]]
    difference_k: tuple[Number, ...]
    largest_stress_mpa: tuple[Number, ...]
    stress_ratio: tuple[Number, ...]
    elastic_stress_ratio: tuple[Number, ...]
    cracking_probability: tuple[Number, ...]


class PourCheck(Judgement):
    """A verdict on one pour: ``pass``, ``marginal`` or ``fail``. ``limits`` are the prediction's."""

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
    measured: Measured | None
    series: Series
