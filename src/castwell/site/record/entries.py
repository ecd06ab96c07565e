"""What a history records, as events in the order in which they happened."""

from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from castwell.core.display import say, span
from castwell.core.reasons import Number, Record
from castwell.core.result import Finding

Choice = Literal["accept", "accept_with_conditions", "investigate", "retest", "repair", "reject"]
Call = Literal["found", "missed", "false_alarm", "rightly_clear", "undecided"]
EventKind = Literal["result", "finding", "override", "outcome", "decision", "removal", "withdrawal", "void", "renewal"]
"""The last four amend an earlier event.

A *removal* is of a finding or an override from the job's files. A *withdrawal* is the engineer's word that an event
was a mistake. A decision becomes *void* when its data changes. A *renewal* gives one of format 1 its present basis.
"""


def now(timezone: str | None = None) -> datetime:
    """With the site's offset from UTC, or else this computer's, so that its date is the one on the wall."""
    return datetime.now().astimezone(ZoneInfo(timezone) if timezone else None).replace(microsecond=0)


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

    def __str__(self) -> str:
        return f"{self.kind} at {self.depths}" + (f" ({self.text})" if self.text else "")


class Decision(Record):
    """The engineer's. Once the pile's data or verdict differs from what it was made on, it is ``void`` for good."""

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
    verdict: str
    summary: str
    files: tuple[str, ...]
    checked: datetime


class Extent(Record):
    """How many rows a record has, and the checksums of some. A longer download of it has more, and all of those."""

    rows: int
    sample: tuple[int, ...]


class RecordedTest(Superseded):
    """A result that came into force.

    Attributes
    ----------
    bad
        Whether it showed a fault.
    readings, data, picks
        Digests: of the test's own files; of all that it rests on; and of the engineer's reading of this one record.
    held_against
        The keys that it was held against, such as its limits.
    continues
        The ``readings`` of the earlier results of which this is a longer download.
    """

    bad: bool
    readings: str
    data: str = ""
    picks: str | None = None
    model: str | None = None
    marks: tuple[Mark, ...] = ()
    held_against: tuple[str, ...] = ()
    extent: Extent | None = None
    continues: tuple[str, ...] = ()


class Override(Record):
    """A key by which the engineer overrules a check, such as a pick by hand. The value is as JSON."""

    key: str
    value: str


class Event(Record):
    """One line of the record.

    Attributes
    ----------
    number, name
        Its place in the history, and its pile or pour.
    by, why
        Who made it and for what reason. They are empty for what a check found in the job's files.
    amends
        The number of the event that it corrects or ends.
    basis
        For a decision, a digest of the data and the verdict that it was made on.
    """

    number: int
    name: str
    kind: EventKind
    at: datetime
    by: str = ""
    why: str = ""
    amends: int | None = None
    basis: str = ""
    result: RecordedTest | None = None
    finding: Mark | None = None
    override: Override | None = None
    outcome: Outcome | None = None
    decision: Decision | None = None
