"""``job.toml``, which holds a job's own details and its piles' defaults; and findings from other tests."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from castwell.core.descriptions import (
    Description,
    Folded,
    OneOrMany,
    RelativePath,
    UnknownKeyError,
    fold_key,
    read_toml,
    validate,
)
from castwell.core.keys import key
from castwell.core.pile import Depth, Pile
from castwell.core.tables import DateOrder
from castwell.core.tables.header import for_layout
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.keys import Keys, look_up, without

JOB_FILE, HISTORY_FILE = "job.toml", "castwell.sqlite"
POUR = "pour"
"""Stands where a method's name would, for a pour's log or its limits."""
HIDDEN = ".castwell"
"""The folder in a job for what is castwell's own."""
DEEPEST_FINDING = 1.2
"""In lengths of the pile. Anything deeper is a slip of the unit or of the pile."""


class FileWord(Description):
    """A ``[[job.file]]``: the engineer's word on a file. It outranks what the file's name and content suggest."""

    path: str = key("path", "File", ..., min_length=1)
    """From the job's folder on, or a pattern with `*`."""
    holds: Annotated[str, Folded] | None = key("holds", "It holds")
    """A method's name for its readings, or "pour" for a pour's log."""
    of: str | None = key("of", "Of")
    """Its pile or pour."""
    retest: int = key("retest", "Retest", 0, ge=0, le=99)
    """Which retest of the pile it is."""
    left_out: str | None = key("left_out", "Left out")
    """The start of the SHA-256 of a file that is not to be read. Other content at that path is read."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.holds is None) != (self.of is None) or self.holds not in (None, POUR, *METHODS):
            raise messages.HALF_A_WORD(kinds=[*METHODS, POUR])
        return self


class ColumnNames(Description):
    """A ``[[job.layout]]``: castwell's names for the columns of every table that has exactly these headings."""

    headings: tuple[str, ...] = key("headings", "Headings", ..., min_length=1)
    """All of the table's, in order."""
    columns: dict[str, str] = key("columns", "Column", ...)
    """castwell's heading for each that needs one, as under `[columns]`."""


class Details(Description):
    """The ``[job]`` table: what the report's heading says, and which of the folder's files count."""

    format: Literal[1] = 1
    name: str | None = key("name", "Job name")
    """The job's name, for the report's heading."""
    number: str | None = key("number", "Job number")
    """For the report's heading."""
    client: str | None = key("client", "Client")
    """For the report's heading."""
    firm: str | None = key("firm", "Your firm")
    """For the report's heading."""
    logo: RelativePath | None = key("logo", "Logo")
    """A picture for the report's heading."""
    author: str | None = key("author", "Author")
    """Who signs the report."""
    checker: str | None = key("checker", "Checker")
    """Who checks it."""
    firm_file: RelativePath | None = key("firm_file", "The firm's own text")
    """A file of the firm's name, logo and text, in place of the `firm.toml` that serves every job."""
    specification: str | None = key("specification", "Specification")
    """The name of a file of limits, in the job's folder or among the firm's."""
    schedule: RelativePath | None = key("schedule", "Schedule")
    """The schedule's file, if its name doesn't say so."""
    date_order: DateOrder | None = key("date_order", "Order of the schedule's dates")
    """For dates that could be read either way."""
    ignore: Annotated[tuple[str, ...], OneOrMany] = key("ignore", "Files to ignore", ())
    """Names, or patterns with `*`."""
    files: tuple[FileWord, ...] = key("file", "File", ())
    """Whose readings a file holds, or that it is left out. The app writes these."""
    layouts: tuple[ColumnNames, ...] = key("layout", "Layout", ())
    """Names for the columns of one layout of table. The app writes these."""


class Elsewhere(Description):
    """A ``[[finding]]``: what sonic logging, coring or the rig's log shows, at depths below the pile's head."""

    source: str = key("source", "Test", ..., min_length=1)
    """Such as "CSL" or "core"."""
    top_m: Depth = key("top", "From depth", ...)
    """Below the pile's head."""
    bottom_m: Depth | None = key("bottom", "To depth")
    """If it is a stretch."""
    shows: Annotated[Literal["defect", "sound", "remark"], Folded] = key("shows", "It shows", "defect")
    """A defect makes the pile an anomaly."""
    note: str = key("note", "Note", "")
    """What was seen."""

    @model_validator(mode="after")
    def _runs_downward(self) -> Self:
        if self.bottom_m is not None and self.bottom_m < self.top_m:
            raise messages.FINDING_UPWARD()
        return self

    @property
    def deepest_m(self) -> float:
        return self.bottom_m or self.top_m

    def lies_within(self, length_m: float | None) -> bool:
        """A core may go on into the ground, but not far."""
        return self.deepest_m <= DEEPEST_FINDING * (length_m or 200)


class _Findings(Description):
    finding: tuple[Elsewhere, ...] = ()


def findings_in(tables: Mapping[str, Any], path: Path) -> tuple[Elsewhere, ...]:
    return validate({"finding": tables.get("finding", ())}, _Findings, path).finding


def job_file(folder: Path) -> Path:
    """Where the job file is or would be, in whatever letter case it has."""
    return next(folder.glob("[Jj][Oo][Bb].[Tt][Oo][Mm][Ll]"), folder / JOB_FILE)


def read_job_file(folder: Path) -> tuple[Details, Keys]:
    """The job's details, and the keys that every pile starts from. A folder needs no such file."""
    path = job_file(folder)
    return job_from(read_toml(path) if path.exists() else {}, path)


def job_from(data: Keys, path: Path) -> tuple[Details, Keys]:
    defaults = without(data, "job")
    known = [key for key in (*Pile.file_keys(), *METHODS) if key != "name"]
    for name in defaults:
        if fold_key(name) not in known:
            ours = fold_key(name) in Details.file_keys()
            raise messages.JOB_KEY(path, name) if ours else UnknownKeyError(name, known).at(path, name)
    if not isinstance(columns := look_up(defaults, "columns") or {}, Mapping) or any(
        not isinstance(name, str) for name in columns.values()
    ):
        raise messages.BAD_COLUMNS(path, "columns")
    details = validate({"job": look_up(data, "job") or {}}, Details, path, "job")
    scoped = {k: v for layout in details.layouts for k, v in for_layout(layout.headings, layout.columns).items()}
    return details, without(defaults, "columns") | {"columns": {**columns, **scoped}} if scoped else defaults
