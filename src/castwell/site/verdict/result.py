"""What a job's check says of each pile, and what its engineer adds."""

from typing import Any, Literal

from pydantic import SerializeAsAny, SkipValidation

from castwell.core.display import say, span
from castwell.core.result import Finding, Result
from castwell.site.record.entries import Decision, Superseded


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
