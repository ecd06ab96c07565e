"""Reasons, notes and errors as data: a stable code and some values, worded in one place.

A package's ``messages`` module declares each sentence once. A field's format is a kind of `core.display`, with its
decimals if they are not the usual ones; or ``share`` for a fraction shown in per cent; or ``list`` for names; or
``age`` for hours that may be many. A pair of numbers is a span.

>>> thin = doubt("toy.thin", "The cover is {cover_m:small} from {depths_m:length.0}.", "Check `cover`.")
>>> message = thin(cover_m=0.02, depths_m=(3, 5))
>>> message.code, message.text, message.advice
('toy.thin', 'The cover is 20 mm from 3 to 5 m.', 'Check `cover`.')
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from string import Formatter
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from castwell.core.display import KINDS, age, say, span
from castwell.core.errors import InputError
from castwell.core.names import listed

Number = Annotated[float, AfterValidator(lambda value: round(value, 4) + 0.0)]
Interval = tuple[Number, Number]
"""A 90 % interval, or a span of depth or time."""
Weight = Literal["fault", "doubt", "scope", "note"]
"""A fault makes an anomaly, and a doubt prevents `clear`. The scope says what a verdict covers."""


class Record(BaseModel):
    """A frozen part of a result. Its numbers are metric, with the unit in the name."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Derived(Record):
    """A record with computed fields. Its JSON repeats them, and they are passed over when that is opened."""

    @model_validator(mode="before")
    @classmethod
    def _without_computed_fields(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        return {key: value for key, value in data.items() if key not in cls.model_computed_fields}


class Message(Record):
    """One thing that a check says. A client's report prints ``text``; the engineer also reads ``advice``."""

    code: str
    weight: Weight
    values: dict[str, Any] = Field(default_factory=dict)
    text: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.advice}".rstrip()

    def __hash__(self) -> int:
        return hash((self.code, self.text))


class _Quantities(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        kind, _, digits = format_spec.partition(".")
        decimals = int(digits) if digits.isdigit() else None
        if kind == "list":
            return listed([str(each) for each in value], decimals or 30)
        if kind == "age":
            return age(value)
        if kind == "share":
            value, kind, decimals = np.multiply(100, value), "percent", decimals or 0
        if kind not in KINDS:
            return format(value.text if isinstance(value, Message) else value, format_spec)
        return span(value[0], value[1], kind, decimals) if np.ndim(value) else say(value, kind, decimals)


_fill = _Quantities().format


def _plain(value: Any) -> Any:
    """A value as JSON holds it. A message inside another is known by its code."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return round(value, 4) if np.isfinite(value) else None
    if isinstance(value, Message):
        return value.code
    return value if value is None or isinstance(value, int) else str(value)


@dataclass(frozen=True)
class Wording:
    """A sentence with fields. Called with their values, it gives a `Message` in the units being shown."""

    code: str
    weight: Weight
    text: str
    advice: str = ""

    def __call__(self, **values: Any) -> Message:
        text, advice = _fill(self.text, **values), _fill(self.advice, **values).strip()
        plain = {name: _plain(value) for name, value in values.items()}
        return Message(code=self.code, weight=self.weight, values=plain, text=text, advice=advice)


@dataclass(frozen=True)
class Refusal:
    """The words of an error, and the ``key`` that would put it right. Called with values, it gives the error."""

    code: str
    cause: str
    advice: str = ""
    key: str | None = None

    def __call__(self, path: PurePath | str | None = None, place: str | None = None, /, **values: Any) -> InputError:
        cause, advice = _fill(self.cause, **values), _fill(self.advice, **values).strip()
        plain = {name: _plain(value) for name, value in values.items()}
        return InputError(cause, path, place, code=self.code, values=plain, key=self.key, advice=advice)


def fault(code: str, text: str, advice: str = "") -> Wording:
    return Wording(code, "fault", text, advice)


def doubt(code: str, text: str, advice: str = "") -> Wording:
    return Wording(code, "doubt", text, advice)


def scope(code: str, text: str) -> Wording:
    return Wording(code, "scope", text)


def note(code: str, text: str, advice: str = "") -> Wording:
    return Wording(code, "note", text, advice)
