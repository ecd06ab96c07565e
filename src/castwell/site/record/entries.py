"""What a history records."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from castwell.core.reasons import Number, Record
from castwell.core.result import Verdict

Choice = Literal["accept", "accept_with_conditions", "investigate", "retest", "repair", "reject"]
Call = Literal["found", "missed", "false_alarm", "rightly_clear", "undecided"]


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
