"""A job: a folder with a schedule or pile files, and the readings that belong to them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from castwell.core.descriptions import fold_key
from castwell.core.display import System
from castwell.core.errors import InputError
from castwell.core.files import expand, fenced
from castwell.core.pile import PileFile, pile_file_from
from castwell.site.job.config import Details, Elsewhere, findings_in
from castwell.site.job.keys import Keys, look_up, readings_in
from castwell.site.job.matching import Names, Placed
from castwell.site.job.schedule import Schedule
from castwell.site.methods import method_named


@dataclass
class Entry:
    """One pile of a job.

    Attributes
    ----------
    path, place
        Its own pile file; or else the schedule, and its row there.
    keys, file, error
        Its keys from every layer; and the pile that they describe, or else why they were refused.
    earlier
        By method, the pile as it would be with each test that a retest has superseded.
    unplaced
        Files named for this pile that could not be used.
    planned
        The methods that the schedule ticks for it, or that its own file has a table for.
    """

    name: str
    path: Path
    place: str | None = None
    keys: Keys = field(default_factory=dict)
    file: PileFile | None = None
    error: InputError | None = None
    findings: tuple[Elsewhere, ...] = ()
    earlier: dict[str, list[PileFile]] = field(default_factory=dict)
    unplaced: list[Placed] = field(default_factory=list)
    planned: tuple[str, ...] = ()

    def describe(self, keys: Keys) -> None:
        """Check ``keys``, and take them as this pile's."""
        self.keys = keys
        try:
            self.file = pile_file_from(keys, self.path)
            self.findings = findings_in(self.file.tables, self.path)
            for finding in self.findings:
                if finding.top_m > 1.2 * (self.file.pile.design_length_m or 200):
                    raise InputError(f"a finding at {finding.top_m:g} m lies far below the toe.", self.path)
        except InputError as error:
            self.error = self.error or self.located(error)
        if self.error:
            self.file = None

    def inputs(self, method: str) -> Sequence[Path]:
        """The files of one of its tests. If that test's keys are refused, only its readings are known."""
        with suppress(InputError):  # its check says what is wrong
            if self.file and self.file.has(method):
                return method_named(method).inputs_of(self.file)
        named = readings_in(self.keys, method)
        with suppress(InputError):
            return expand(fenced(self.path.parent / each) for each in named)
        return ()

    def located(self, error: InputError) -> InputError:
        """An error in the schedule, with this pile's row."""
        if self.place is None or error.path != self.path:
            return error
        return InputError(str(error).removeprefix(str(self.path))[2:], self.path, f"{self.place} ({self.name})")


@dataclass
class Job:
    """``files`` are the readings that no pile names for itself. ``problems`` belong to no one pile."""

    folder: Path
    details: Details
    defaults: Keys
    schedule: Schedule | None = None
    entries: list[Entry] = field(default_factory=list)
    files: list[Placed] = field(default_factory=list)
    slabs: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    whole: bool = True  # and not some piles chosen from it

    @property
    def title(self) -> str:
        return self.details.name or self.folder.resolve().name

    @property
    def units(self) -> System:
        return next((entry.file.pile.units for entry in self.entries if entry.file), None) or (
            "us" if fold_key(look_up(self.defaults, "units")) == "us" else "si"
        )

    def entry(self, name: str) -> Entry:
        """The pile with this name, however it is spelt."""
        found = Names(entry.name for entry in self.entries).spelt(name)
        if len(found) != 1:
            raise InputError(f'this job has no pile "{name}".', self.folder)
        return next(entry for entry in self.entries if entry.name == found[0])
