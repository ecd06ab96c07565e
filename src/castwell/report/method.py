"""What a method of testing piles offers to the layers above it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from castwell.core.pile import PileFile
from castwell.core.reasons import Number, Record, Wording
from castwell.core.result import Result
from castwell.report.blocks import Report
from castwell.report.sharing import Sharing

LENGTHS, SIZES, TEMPERATURES = ("m", "ft", "mm", "in", "cm"), ("mm", "in", "m", "ft", "cm"), ("degC", "degF")
"""The usual units of a column, the likeliest first."""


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
        ``review(checked, **settings)`` may add messages to a result. It puts the ways in which a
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
class Files:
    """How a method's files are recognised, and shown to a user who has to name their columns.

    Attributes
    ----------
    claims
        ``claims(path, renames)`` tells quickly whether a file holds this method's readings. It never raises.
    words
        Words in a path that settle a file whose content doesn't, as a regular expression.
    brief
        Whether a test takes minutes, so that files with different dates in their names are different tests.
    headings
        The names that a column may be given, each with its usual units.
    columns, preview
        ``columns()`` gives those that the reader seeks. For a layout that they don't describe, ``preview(sheets,
        renames)`` gives the header as the reader finds it, and what the column at each position is.
    companions
        By key, the like of ``claims`` for another file that a pile's test may have, such as a log of its pour.
    outcome
        ``outcome(result)`` says in a few words what was read from a test's file.
    own_formats
        The suffixes of instruments' files that are not tables.
    """

    claims: Callable[[Path, Mapping[str, str]], bool]
    words: str = ""
    brief: bool = False
    headings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    columns: Callable[[], Sequence[Any]] | None = None
    preview: Callable[..., tuple[Any, dict[int, str]]] | None = None
    companions: Mapping[str, Callable[[Path, Mapping[str, str]], bool]] = field(default_factory=dict)
    own_formats: tuple[str, ...] = ()
    outcome: Callable[[Any], str] = lambda result: "Read"


@dataclass(frozen=True)
class Integrity:
    """What sets apart a method that looks for defects at a depth.

    Attributes
    ----------
    blind_to
        Why a defect that it doesn't show may be there all the same.
    depth_error
        How far off it may place a finding, as a share of the depth.
    """

    blind_to: str
    depth_error: float = 0.0


ColumnName = str | tuple[str, str]
"""A workbook column's name, or its name and its kind in `core.display`."""


class Columns(NamedTuple):
    """Columns of the workbook, and their ``rows`` for one result. With no ``sheet``, they are the method's own."""

    headings: Sequence[ColumnName]
    rows: Callable[[Any], Iterable[Sequence[Any]]]
    sheet: str | None = None


class ResultCell(NamedTuple):
    """One figure of a test, in the units shown.

    ``code`` is that of the scope's sentence that it stands for, and ``brief`` is that sentence in a few words. A
    row's first ``brief`` gives the depths that were assessed, and each later one a defect that would have shown.
    """

    heading: str
    text: str
    code: str = ""
    brief: str = ""


class ResultRow(NamedTuple):
    """A clear test as a row of a site report: its ``cells(result)``, and a ``legend`` that explains the headings.

    In the legend, ``{one_m}`` is one metre in the units shown.
    """

    cells: Callable[[Any], Iterable[ResultCell]]
    legend: str


@dataclass(frozen=True)
class Method:
    """A method of testing piles: all that a job, the command and the app know of it.

    Attributes
    ----------
    name, about
        Its table in a pile file; and the paragraph that describes it in a report.
    config
        The keys of that table. Its ``files()`` are those that a check reads.
    analyse
        ``analyse(pile_file, **settings)`` gives an analysis: a dataclass whose ``result`` is of the class ``result``.
    report, strip
        Describe an analysis: in full, and as curves against depth if it has any.
    integrity
        None for a test that doesn't look for defects. Such a test is always reported in full.
    row
        Without it, a clear test's row holds its summary and its scope.
    inputs
        Every file that the check of a pile reads, if those are more than its config's.
    follow_ups
        What would settle a fault that is no loss of section: by the kind of the finding or of the breached limit, or
        under "" for any other.
    sharing
        Without it, `castwell share` leaves this method's tests out.
    piles_per_worker
        As many piles as take about as long to check as a worker process takes to start.
    """

    name: str
    about: str
    config: Any
    result: type[Result[Any]]
    files: Files
    analyse: Callable[..., Any]
    report: Callable[[Any], Report]
    strip: Callable[[Any], Strip | None] | None = None
    integrity: Integrity | None = None
    workbook: Sequence[Columns] = ()
    row: ResultRow | None = None
    inputs: Callable[[PileFile], Sequence[Path]] | None = None
    piles_per_worker: int = 30
    site: SiteSteps | None = None
    follow_ups: Mapping[str, Wording] = field(default_factory=dict)
    sharing: Sharing | None = None

    def inputs_of(self, pile: PileFile) -> Sequence[Path]:
        """Every file that the check of this pile reads, other than the pile file."""
        test = pile.section(self.name, self.config)
        return [*(self.inputs(pile) if self.inputs else test.files()), *filter(None, [test.model])]
