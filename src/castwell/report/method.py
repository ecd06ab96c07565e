"""What a method of testing piles offers to the layers above it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from castwell.core.pile import PileFile
from castwell.core.reasons import Number, Record
from castwell.core.result import Result
from castwell.report.blocks import Report


class Strip(Record):
    """A few curves against depth that stand for one test, to be drawn beside the pile's other tests.

    Attributes
    ----------
    title
        What the curves are, without a unit: "Temperature at 24 h".
    kind
        Their kind in `core.display`, or None if they have no unit.
    depth_m, lines
        From the head as tested; a few hundred at most. Each named line has a value, or None, at each depth.
    """

    title: str
    kind: str | None
    depth_m: tuple[Number, ...]
    lines: dict[str, tuple[Number | None, ...]]


class Checked(NamedTuple):
    """One test of one pile, fresh or from the history."""

    pile: PileFile
    result: Result[Any]
    strip: Strip | None


class Review(NamedTuple):
    """The tests that were reviewed, in order, and remarks on the site as a whole."""

    checked: Sequence[Checked]
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class SiteSteps:
    """The steps of a method that need all of a site's piles.

    Attributes
    ----------
    review
        ``review(checked, **settings)`` may add to a result, but never changes a verdict. It puts the ways in which a
        pile is unlike the others in the result's ``unusual``.
    prepare
        ``prepare(pile_files, **settings)`` gives more settings for every pile's check, such as a calibration.
    report
        A sheet of the whole site.
    """

    review: Callable[..., Review]
    prepare: Callable[..., dict[str, Any]] | None = None
    report: Callable[[Review], Report] | None = None


@dataclass(frozen=True)
class Method:
    """A method of testing piles.

    Attributes
    ----------
    name
        Its table in a pile file.
    analyse
        ``analyse(pile_file, **settings)`` gives an analysis, whose ``result`` is of the class ``result``.
    report, strip
        Describe an analysis: in full, and as curves against depth if it has any.
    inputs
        Every file that the check of a pile reads, other than the pile file.
    claims
        ``claims(path, renames)`` tells quickly whether a file holds this method's readings. It never raises.
    piles_per_worker
        As many piles as take about as long to check as a worker process takes to start.
    """

    name: str
    result: type[Result[Any]]
    analyse: Callable[..., Any]
    report: Callable[[Any], Report]
    strip: Callable[[Any], Strip | None]
    inputs: Callable[[PileFile], Sequence[Path]]
    claims: Callable[[Path, Mapping[str, str]], bool]
    piles_per_worker: int
    site: SiteSteps | None = None
