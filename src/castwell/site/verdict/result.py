"""What a job's check says of each pile."""

from typing import Any

from pydantic import Field, SerializeAsAny, SkipValidation

from castwell.core.reasons import Message
from castwell.core.result import Result
from castwell.site.record.entries import Decision, Mark, Superseded
from castwell.structure.result import FollowUp


class PileVerdict(Result[Mark]):
    """One pile by all its tests: the worst of their verdicts.

    Attributes
    ----------
    tests, refused
        By method: its result, or why its input was refused.
    beyond_tests
        Those of its messages that come from the job: its findings, its record and the account of its files.
    marks, agreement
        All that the tests and other sources say at a depth; and where they agree or don't, in words.
    unseen
        The depths that no integrity test could see.
    follow_ups
        For each anomaly, the resistance that is left and the next step. They have no part in the verdict.
    basis
        A digest of the data and the verdict, to which a decision is tied.
    """

    method: str = "site"
    tested: bool
    tests: dict[str, SkipValidation[SerializeAsAny[Result[Any]]]]
    refused: dict[str, str]
    beyond_tests: tuple[Message, ...] = Field((), exclude=True)
    marks: tuple[Mark, ...] = ()
    agreement: tuple[str, ...] = ()
    superseded: tuple[Superseded, ...] = ()
    decision: Decision | None = None
    follow_ups: tuple[FollowUp, ...] = ()
    basis: str

    @property
    def standing(self) -> str:
        """The verdict as a report shows it, where a pile with no test stands apart."""
        return self.verdict if self.tested else "untested"
