"""A job: a folder with a schedule or pile files, and the readings that belong to them."""

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from castwell.core.descriptions import fold_key
from castwell.core.display import System
from castwell.core.errors import InputError
from castwell.core.files import expand, fenced
from castwell.core.pile import PileFile, pile_file_from
from castwell.core.reasons import Message
from castwell.site import messages
from castwell.site.job.account import Concluded, Placed, Settled
from castwell.site.job.config import Details, Elsewhere, findings_in
from castwell.site.job.firm import Firm, Specification
from castwell.site.job.keys import Keys, look_up, overlay, readings_in
from castwell.site.job.matching import Names
from castwell.site.job.tables.schedule import Schedule
from castwell.site.methods import method_named


@dataclass
class Entry:
    """One pile or pour of a job.

    Attributes
    ----------
    path, place
        Its own file; or else the schedule, and its row there.
    keys, file, error
        Its keys from every layer; and the pile that they describe, or else why they were refused.
    earlier
        By method, the pile as it would be with each test that a retest followed.
    unplaced, strays
        Files that were not used and not explained: those named for it, and others that may be its own.
    remarks
        What reading the job left to say of it.
    planned
        The methods that the schedule ticks for it or singles it out with a limit for, or that its own file has.
    home
        Its job's folder, whose history it belongs to.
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
    strays: list[Placed] = field(default_factory=list)
    remarks: list[Message] = field(default_factory=list)
    planned: tuple[str, ...] = ()
    home: Path | None = None

    def __post_init__(self) -> None:
        self.name = unicodedata.normalize("NFC", self.name)  # as its pile will have it

    @property
    def folder(self) -> Path:
        return self.home or self.path.parent

    def describe(self, keys: Keys) -> None:
        """Check ``keys``, and take them as this pile's. Its findings count even if the rest is refused."""
        self.keys = keys
        try:
            self.findings = findings_in({"finding": look_up(keys, "finding") or ()}, self.path)
            self.file = pile_file_from(keys, self.path, self.home)
        except InputError as error:
            self.error = self.error or self.located(error)
        if self.error:
            self.file = None

    def renamed(self, name: str) -> "Entry":
        """The same pile under another name."""
        entry = replace(self, name=name)
        entry.describe(overlay(self.keys, {"name": name}))
        return entry

    def inputs(self, method: str) -> Sequence[Path]:
        """The files of one of its tests. If that test's keys are refused, only its readings are known."""
        with suppress(InputError):  # its check says what is wrong
            if self.file and self.file.has(method):
                return method_named(method).inputs_of(self.file)
        return self.readings(method)

    def readings(self, method: str, keys: Mapping[str, Any] | None = None) -> Sequence[Path]:
        """The files of readings that its keys name, or that other ``keys`` do."""
        return self._expanded(readings_in(keys or self.keys, method))

    def logs(self) -> Sequence[Path]:
        """A pour's."""
        named = look_up(self.keys, "readings", "file") or []
        return self._expanded(named if isinstance(named, list) else [named])

    def _expanded(self, names: Iterable[object]) -> Sequence[Path]:
        with suppress(InputError):
            return expand(fenced(self.folder / str(each)) for each in names)
        return ()

    def located(self, error: InputError) -> InputError:
        """An error in the schedule, with this pile's row."""
        if self.place is None or error.path != self.path:
            return error
        within = None if error.place == self.place else error.place
        return error.at(self.path, ": ".join(filter(None, [f"{self.place} ({self.name})", within])))


@dataclass
class Job:
    """The piles and pours that some paths name.

    Attributes
    ----------
    files, set_aside
        The files that no description names; and the files and folders that the engineer has said to ignore.
    problems
        Refusals that belong to no one pile.
    whole
        False for some piles chosen from a job.
    overridden
        Whether a command's options changed its piles, other than the units that they are ``shown_in``.
    """

    folder: Path
    details: Details
    defaults: Keys
    schedule: Schedule | None = None
    entries: list[Entry] = field(default_factory=list)
    pours: list[Entry] = field(default_factory=list)
    files: list[Placed] = field(default_factory=list)
    set_aside: list[PurePath] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    firm: Firm = field(default_factory=lambda: Firm.model_validate({}))
    specification: Specification | None = None
    whole: bool = True
    overridden: bool = False
    shown_in: System | None = None

    @cached_property
    def settled(self) -> Settled:
        return Settled(self.folder, self.details.files)

    def settle(self) -> None:
        """Keep what was concluded of the files, for the times when a new look at them fails."""
        used = (file for file in self.files if not file.why and file.by_hand is None and file.key == "readings")
        schedule = self.schedule and PurePath(os.path.relpath(self.schedule.path, self.folder)).as_posix()
        self.settled.keep(schedule, ((file.path, Concluded(file.method or "", file.piles)) for file in used))

    @property
    def title(self) -> str:
        return self.details.name or self.folder.resolve().name

    @property
    def firm_name(self) -> str:
        return self.details.firm or self.firm.name or ""

    @property
    def slabs(self) -> list[Path]:
        """The pours' files."""
        return [pour.path for pour in self.pours]

    @property
    def renames(self) -> dict[str, str]:
        """castwell's heading for each of a vendor's."""
        return look_up(self.defaults, "columns") or {}

    @property
    def timezone(self) -> str | None:
        return next((entry.file.pile.timezone for entry in self.entries if entry.file), None)

    @property
    def units(self) -> System:
        return (
            self.shown_in
            or next((entry.file.pile.units for entry in self.entries if entry.file), None)
            or ("us" if fold_key(look_up(self.defaults, "units")) == "us" else "si")
        )

    def entry(self, name: str, *, pours: bool = False) -> Entry:
        """The pile with this name, however it is spelt; or with ``pours``, the pile or pour."""
        entries = [*self.entries, *self.pours] if pours else self.entries
        found = Names(entry.name for entry in entries).spelt(name)
        if len(found) != 1:
            raise messages.NO_SUCH_PILE(self.folder, name=name)
        return next(entry for entry in entries if entry.name == found[0])
