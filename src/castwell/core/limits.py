"""What a good verdict must earn from its inputs: each limit really tested, and nothing left out unexplained."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, Literal

from pydantic import computed_field, model_validator

from castwell.core import messages
from castwell.core.display import KINDS, say, shown
from castwell.core.reasons import Derived, Interval, Message, Number

OUTCOMES = ("Not met", "Too close to tell", "Not tested", "Met")
"""How every report words the outcome of a limit, the worst first."""


class Limit(Derived):
    """One of the user's limits against the worst value found. It is met, breached, or not yet tested.

    Attributes
    ----------
    name, key
        What is limited, in words; and its key in the table of limits.
    kind, bound
        The quantity's kind in `core.display`; and whether ``limit`` is the most or the least that is allowed.
    value, depth_m, time_h
        The worst value, and where and when it was found. None if there was nothing to hold against the limit.
    at_best, at_worst
        How far the truth may lie from ``value``, by a forecast or an interval. A limit is breached only if it is so
        at best, and met only if it is so at worst.
    tolerance
        How far past the limit a value may lie and still meet it, as when a jack reads 99 % of a proof load.
    tested_m, tested_until_h
        The depths and the time that the value covers.
    lacking
        Why the record doesn't cover all that the limit applies to. Such a limit can be breached, but not met.
    """

    name: str
    key: str = ""
    kind: str
    bound: Literal["most", "least"] = "most"
    limit: Number
    value: Number | None
    depth_m: Number | None = None
    time_h: Number | None = None
    at_best: Number | None = None
    at_worst: Number | None = None
    tolerance: Number = 0.0
    tested_m: Interval | None = None
    tested_until_h: Number | None = None
    lacking: Message | None = None

    @model_validator(mode="before")
    @classmethod
    def _opens_version_1(cls, data: Any) -> Any:
        """It had only the unit, and whether the limit was met."""
        if not isinstance(data, Mapping) or "kind" in data or "met" not in data:
            return data
        kind = next(name for name, kind in KINDS.items() if data["unit"] in (kind.held, kind.si.label))
        return {**data, "kind": kind, "bound": "most" if (data["value"] <= data["limit"]) == data["met"] else "least"}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unit(self) -> str:
        """That of the numbers here."""
        return KINDS[self.kind].held.replace("degC", "°C")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Literal["met", "breached", "untested"]:
        if self.value is None:
            return "untested"
        if self._beyond(self.value if self.at_best is None else self.at_best):
            return "breached"
        return "untested" if self.lacking or self._beyond(self.value) or self._beyond(self.at_worst) else "met"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def met(self) -> bool:
        return self.status == "met"

    @property
    def too_close(self) -> bool:
        """Whether it was tested in full, and lies within the value's interval."""
        return self.status == "untested" and self.value is not None and not self.lacking

    @property
    def outcome(self) -> str:
        """One of `OUTCOMES`."""
        breached, close, untested, met = OUTCOMES
        return close if self.too_close else {"breached": breached, "untested": untested, "met": met}[self.status]

    @property
    def title(self) -> str:
        """The name, as a sentence holds it."""
        return self.name

    def _beyond(self, value: float | None) -> bool:
        if value is None:
            return False
        return value > self.limit + self.tolerance if self.bound == "most" else value < self.limit - self.tolerance

    def amount(self, value: float) -> str:
        """A value in the units shown, with the decimals that it takes to tell this limit from the value found."""
        usual, exact = shown(self.kind).decimals, {self.limit, self.limit if self.value is None else self.value}
        for decimals in range(usual, usual + 4):
            if len({say(each, self.kind, decimals) for each in exact}) == len(exact):
                break
        return say(value, self.kind, decimals)

    def found(self) -> str:
        """The worst value, with its depth."""
        if self.value is None:
            return "not measured"
        return self.amount(self.value) + ("" if self.depth_m is None else f" at {say(self.depth_m, 'length')}")

    def reasons(self) -> list[Message]:
        """A fault if the limit is breached, and a doubt if it has not been tested."""
        said = {"name": self.title, "limit": self.amount(self.limit)}
        if self.status == "met":
            return []
        if self.status == "breached":
            return [messages.LIMIT_BREACHED(value=self.found(), **said)]
        if not self.too_close:
            why = self.lacking or "The record doesn't give it."
            return [messages.LIMIT_UNTESTED(why=why, how=self.lacking.advice if self.lacking else "", **said)]
        other = self.at_best if self._beyond(self.value) else self.at_worst
        return [messages.LIMIT_TOO_CLOSE(value=self.found(), other=self.amount(other or 0), **said)]


def limit_reasons(limits: Iterable[Limit]) -> list[Message]:
    """The faults and doubts of all the limits that are not met."""
    return [reason for limit in limits for reason in limit.reasons()]


def is_set_aside(name: str, set_aside: Sequence[str]) -> bool:
    """Whether the engineer has named this input, in any letter case, or by a pattern such as ``"spare *"``."""
    name = name.strip().casefold()
    return any(name == each or fnmatchcase(name, each) for each in (each.strip().casefold() for each in set_aside))


def account(what: str, unused: Iterable[str], set_aside: Sequence[str], how: str = "") -> list[Message]:
    """What became of inputs that a check did not use: set aside by the engineer, or else unexplained.

    Parameters
    ----------
    what
        Their kind, in the plural: "columns", "sensors", "stages" or "files".
    unused
        The names of those that may belong to the test.
    how
        A sentence that tells the engineer how to have them used.
    """
    names = list(dict.fromkeys(unused))
    said = []
    if unexplained := [name for name in names if not is_set_aside(name, set_aside)]:
        said.append(messages.UNEXPLAINED(what=what, names=unexplained, how=how))
    if aside := [name for name in names if is_set_aside(name, set_aside)]:
        said.append(messages.SET_ASIDE(what=what, names=aside))
    return said
