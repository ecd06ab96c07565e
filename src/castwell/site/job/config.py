"""``job.toml``, which holds a job's own details and its piles' defaults; and findings from other tests."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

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
from castwell.core.errors import InputError
from castwell.core.pile import Depth, Pile
from castwell.core.tables import DateOrder
from castwell.methods import METHODS
from castwell.site.job.keys import Keys, look_up, without

JOB_FILE = "job.toml"


class Details(Description):
    """The ``[job]`` table: what the report's heading says, and which of the folder's files count."""

    format: Literal[1] = 1
    name: str | None = None
    number: str | None = None
    client: str | None = None
    firm: str | None = None
    logo: RelativePath | None = None
    author: str | None = None
    checker: str | None = None
    schedule: RelativePath | None = None
    date_order: DateOrder | None = None
    ignore: Annotated[tuple[str, ...], OneOrMany] = ()


class Elsewhere(Description):
    """A ``[[finding]]``: what sonic logging, coring or the rig's log shows, at depths below the pile's head."""

    source: str = Field(min_length=1)
    top_m: Depth = Field(alias="top")
    bottom_m: Depth | None = Field(None, alias="bottom")
    shows: Annotated[Literal["defect", "sound", "remark"], Folded] = "defect"
    note: str = ""

    @model_validator(mode="after")
    def _runs_downward(self) -> Self:
        if self.bottom_m is not None and self.bottom_m < self.top_m:
            raise ValueError("bottom must not be above top. Depth runs down from the pile head.")
        return self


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
    for key in defaults:
        if fold_key(key) not in known:
            ours = fold_key(key) in Details.file_keys()
            raise InputError("this key belongs under [job]." if ours else str(UnknownKeyError(key, known)), path, key)
    if not isinstance(columns := look_up(defaults, "columns") or {}, Mapping) or any(
        not isinstance(name, str) for name in columns.values()
    ):
        raise InputError('write a line for each column, in quotes: "Tiefe" = "depth (m)".', path, "columns")
    return validate({"job": look_up(data, "job") or {}}, Details, path, "job"), defaults
