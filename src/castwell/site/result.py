"""What a job's check says of each pile, and what its engineer adds."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field, SerializeAsAny, SkipValidation

from castwell.core.display import say, span
from castwell.core.reasons import Number, Record
from castwell.core.result import Finding, Result, Verdict

Choice = Literal["accept", "accept_with_conditions", "investigate", "retest", "repair", "reject"]
Call = Literal["found", "missed", "false_alarm", "rightly_clear", "undecided"]


class Mark(Finding):
    """A stretch that a test says something of, at depths below the pile's own head.

    ``source`` is a method, or what the engineer called their own. ``agrees`` lists the other sources that show a
    defect there too.
    """

    source: str
    shows: Literal["defect", "suspect", "sound", "remark", "unseen"]
    text: str = ""
    agrees: tuple[str, ...] = ()

    @property
    def depths(self) -> str:
        if self.bottom_m - self.top_m < 0.05:
            return say(self.top_m, "length")
        return span(self.top_m, self.bottom_m, "length")


class Decision(Record):
    """The engineer's. It is ``void`` once the pile's data or verdict differs from what it was made on."""

    pile: str
    choice: Choice
    comment: str = ""
    by: str
    at: datetime
    void: bool = False

    def __str__(self) -> str:
        made = f"{self.choice.replace('_', ' ').capitalize()}, by {self.by} on {self.at:%Y-%m-%d}"
        return f"VOID, as the data or the verdict has changed since: {made}." if self.void else f"{made}."


class Outcome(Record):
    """What coring or digging showed. ``kind`` is None for sound concrete; no depths stand for the whole pile.

    ``calls`` is how each method's result, as it stood then, compares.
    """

    pile: str
    source: str
    kind: str | None
    top_m: Number | None = None
    bottom_m: Number | None = None
    note: str = ""
    at: datetime
    calls: dict[str, Call] = Field(default_factory=dict)


class Superseded(Record):
    """An earlier test of the pile by the same method, on other readings."""

    method: str
    verdict: Verdict
    summary: str
    files: tuple[str, ...]
    checked: datetime


class PileVerdict(Result[Mark]):
    """One pile by all its tests: the worst of their verdicts.

    Attributes
    ----------
    tests, refused
        By method: its result, or why its input was refused.
    marks, agreement
        All that the tests and other sources say at a depth; and where they agree or don't, in words.
    unseen
        The depths that no integrity test could see.
    basis
        A digest of the data and the verdict, to which a decision is tied.
    """

    method: str = "site"
    tested: bool
    tests: dict[str, SkipValidation[SerializeAsAny[Result[Any]]]]
    refused: dict[str, str]
    marks: tuple[Mark, ...] = ()
    agreement: tuple[str, ...] = ()
    superseded: tuple[Superseded, ...] = ()
    decision: Decision | None = None
    basis: str

    @property
    def standing(self) -> str:
        """The verdict as a report shows it, where a pile with no test stands apart."""
        return self.verdict if self.tested else "untested"
