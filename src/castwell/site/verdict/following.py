"""Following a job while it changes: its files, and its piles' verdicts as they arrive."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import NamedTuple

from castwell.core.display import showing
from castwell.core.errors import InputError
from castwell.core.reasons import Message
from castwell.methods import METHODS
from castwell.report.method import Checked
from castwell.site.job.account import Settled, data_files
from castwell.site.job.config import HISTORY_FILE, POUR, job_file, read_job_file
from castwell.site.job.content import DOCUMENT
from castwell.site.job.job import Job
from castwell.site.methods import method_named
from castwell.site.record.fingerprints import stored_under
from castwell.site.record.history import History
from castwell.site.record.journal import Journal
from castwell.site.verdict.check import Site
from castwell.site.verdict.combining import Evidence, judge


class Listed(NamedTuple):
    """A file of a job, from its folder on.

    Attributes
    ----------
    kind
        A method, "pour" for a pour's log, "schedule" or "findings"; "job", "pile" or "slab" for a description; "other"
        for any other file that a description names; "document" for what is not data; and None if it is not known.
    piles, by_hand
        Its piles or its pour, and whether the engineer gave it to them.
    why
        Why it is not used.
    among, superseded
        How many files its test has, and whether a retest has followed that.
    """

    path: PurePath
    kind: str | None = None
    piles: tuple[str, ...] = ()
    why: Message | None = None
    among: int = 1
    superseded: bool = False
    by_hand: bool = False


def _files(folder: Path, ignore: Sequence[str]) -> list[PurePath]:
    """As far as they can be found. Opening the job says what is wrong with a folder."""
    with suppress(InputError, OSError):
        return [path for path in data_files(folder, ignore, every=True)[0] if not path.name.startswith(HISTORY_FILE)]
    return []


def stamps(folder: Path, ignore: Sequence[str]) -> dict[PurePath, tuple[int, int]]:
    """The size and time of each file that a page may depend on."""
    found = {}
    for path in _files(folder, ignore):
        with suppress(OSError):
            status = (folder / path).stat()
            found[path] = status.st_size, status.st_mtime_ns
    return found


def left_out(folder: Path) -> list[PurePath]:
    """The files and folders that the engineer has set aside, whether or not the job can be read."""
    with suppress(InputError, OSError):
        details = read_job_file(folder)[0]
        if details.ignore or any(word.left_out for word in details.files):
            files, ignored = data_files(folder, details.ignore, every=True)
            return [*filter(Settled(folder, details.files).is_left_out, files), *ignored]
    return []


def listing(folder: Path, job: Job | None, aside: Collection[PurePath] = ()) -> list[Listed]:
    """How each file was understood, other than those set ``aside``. Without a ``job``, none was."""
    names = [name for name in _files(folder, job.details.ignore if job else ()) if name not in aside]
    if job is None:
        return [Listed(name, "document" if DOCUMENT.search(name.name) else None) for name in names]
    kinds = {job_file(folder): "job"} | dict.fromkeys(job.slabs, "slab")
    kinds |= {job.schedule.path: "schedule"} if job.schedule else {}
    piles: dict[Path, tuple[str, ...]] = {pour.path: (pour.name,) for pour in job.pours}
    among, earlier = dict[Path, int](), set[Path]()
    for entry in job.entries:
        if kinds.setdefault(entry.path, "pile") == "pile":
            piles[entry.path] = (entry.name,)
        for method in METHODS:
            before = [path for file in entry.earlier.get(method, []) for path in entry.readings(method, file.tables)]
            earlier.update(before)
            for path in (*before, *(paths := entry.readings(method))):
                kinds[path], piles[path] = method, (*piles.get(path, ()), entry.name)
            among |= dict.fromkeys(paths, len(paths))
    for pour in job.pours:
        for path in pour.logs():
            kinds[path], piles[path] = POUR, (pour.name,)
    placed = {each.path: each for each in job.files}

    def listed(name: PurePath) -> Listed:
        path, found = folder / name, placed.get(name)
        test = among.get(path, 1), path in earlier and path not in among
        if found is None:
            kind = kinds.get(path, "document" if DOCUMENT.search(name.name) else "other")
            return Listed(name, kind, piles.get(path, ()), None, *test)
        holds = found.method if found.key == "readings" else "other"
        return Listed(name, holds, found.piles, found.why, *test, found.by_hand is not None)

    return [listed(name) for name in names if name not in job.set_aside]


def alike(file: Listed, files: Sequence[Listed]) -> tuple[PurePath, int]:
    """A pattern for a file and its like, such as a fibre's traces, and how many it fits. 0 if any is of other use."""
    name = f"*{file.path.suffix}" if file.path.parent.name else re.sub(r"\d[\d _-]{6,}", "*", file.path.name)
    fits = [each for each in files if each.path.parent == file.path.parent and fnmatchcase(each.path.name, name)]
    unused = all(each.why and (each.kind, each.piles) == (file.kind, file.piles) for each in fits)
    return file.path.with_name(name), len(fits) * unused


class Arrivals:
    """A site that fills up during a check. A pile that ``before`` has keeps its verdict until the check is over."""

    def __init__(self, job: Job, history: History | None, before: Site | None) -> None:
        names = {entry.name for entry in job.entries}
        kept = [pile for pile in before.piles if pile.pile in names and pile.tested] if before else []
        before = before or Site(job, history)
        self.site = replace(before, job=job, history=history, piles=kept, strips=dict(before.strips))
        done = {pile.pile for pile in kept}
        self.waiting = {
            entry.name: (Evidence(entry), set(tests))
            for entry in job.entries
            if entry.file and entry.name not in done and (tests := [*filter(entry.file.has, METHODS)])
            if not any(entry.earlier.values())  # its earlier tests come last
        }
        events = history.events() if history and self.waiting else ()
        self._journal = Journal(events, names, job.timezone)

    def add(self, checked: Checked) -> bool:
        """Whether this was the last test that its pile was waiting for."""
        name, method = checked.result.pile, checked.result.method
        if name not in self.waiting:
            return False
        evidence, tests = self.waiting[name]
        evidence.answers[method] = checked.result
        with suppress(InputError):
            evidence.stored[method] = stored_under(method_named(method), checked.pile, {})
        if checked.strip:
            self.site.strips[name] = self.site.strips.get(name, {}) | {method: checked.strip}
        if evidence.answers.keys() != tests:
            return False
        del self.waiting[name]
        with showing(checked.pile.pile.units):
            self.site.piles.append(judge(evidence, self._journal.of(name)))
        return True
