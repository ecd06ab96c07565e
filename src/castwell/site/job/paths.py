"""From the paths that a user names to piles."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from castwell.core.descriptions import read_toml
from castwell.core.errors import InputError
from castwell.core.pile import PileFile
from castwell.core.pile.volume import volume_reasons
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.config import HISTORY_FILE, Details, read_job_file
from castwell.site.job.content import recognise
from castwell.site.job.folder import is_job, is_pour, open_job
from castwell.site.job.job import Entry, Job
from castwell.site.job.keys import flattened, is_limit, look_up, nested, overlay, without
from castwell.site.job.matching import Names
from castwell.site.job.tables.schedule import is_schedule


class _Opened(NamedTuple):
    """By folder, the job that a pile file lies in, and the one that a bare file does. Each is read once."""

    job_in: Callable[[Path], Job | None]
    job_around: Callable[[Path], Job | None]


def _job_in(folder: Path, options: Mapping[str, Any]) -> Job | None:
    return open_job(folder, options) if is_job(folder) else None


def _job_around(folder: Path) -> Job | None:
    """The folder's own; or else the nearest above it that has a history."""
    above = (each for each in folder.resolve().parents if (each / HISTORY_FILE).is_file())
    with suppress(InputError):  # a job that can't be read says so when it is checked
        return open_job(home) if (home := folder if is_job(folder) else next(above, None)) else None
    return None


def open_paths(paths: Sequence[Path], options: Mapping[str, Any], method: str | None = None) -> Job:
    """The piles that these paths name, as one job.

    A path is a folder, a schedule, a pile file or a bare readings file. ``options`` have a pile file's shape. They
    describe bare readings, and override what a file says. With a ``method``, only its tests are looked for.
    """
    if not paths:
        raise messages.NO_PATH()
    opened = _Opened(cache(partial(_job_in, options=without(options, "name"))), cache(_job_around))
    jobs, problems = [], []
    for path in paths:
        try:
            jobs.append(_open(path, options, method, opened))
        except InputError as error:
            problems.append(error)
    if not jobs:
        if len(problems) == 1:
            raise problems[0]
        jobs.append(Job(Path(), Details.model_validate({}), {}))
    lists: dict[str, Any] = {
        key: [each for job in jobs for each in getattr(job, key)]
        for key in ("entries", "pours", "files", "set_aside", "notes", "problems")
    }
    lists["problems"] += problems
    for key in ("entries", "pours"):
        lists[key] = _each_once(lists[key], lists["problems"])
    return replace(jobs[0], overridden=any(job.overridden for job in jobs), **lists)


def _each_once(entries: Sequence[Entry], problems: list[InputError]) -> list[Entry]:
    """Two piles of one name can't be told apart in a report, so neither is cleared."""
    firsts: dict[str, Entry] = {}
    for entry in entries:
        first = firsts.setdefault(entry.name, entry)
        if not first.path.samefile(entry.path):
            problems.append(error := messages.NAME_TWICE(entry.path, other=first.path, name=entry.name))
            first.remarks.append(messages.TEST_REFUSED(what=entry.path, cause=error.cause, advice=error.advice))
    return list(firsts.values())


def find_piles(paths: Sequence[Path], method: str, options: Mapping[str, Any]) -> Iterator[PileFile | InputError]:
    """Each pile that has a test by this method, or why it was refused."""
    job = open_paths(paths, options, method)
    yield from job.problems
    for entry in job.entries:
        if entry.error:
            yield entry.error
        elif entry.file:
            yield entry.file


def _open(path: Path, options: Mapping[str, Any], method: str | None, opened: _Opened) -> Job:
    if path.suffix.lower() == ".toml" and not path.is_dir():
        return _pile_file(path, options, opened)
    if path.is_file() and "schedule" not in path.stem.lower():
        claimed = [method] if method else _claimed(path)
        if claimed and (job := _bare(path, options, claimed[0], opened)):
            return job
    job = open_job(path, options)
    if method is not None:
        job.entries = [entry for entry in job.entries if entry.error or (entry.file and entry.file.has(method))]
        job.pours, job.whole = [], False
    if not job.entries and not job.pours:
        wanted = f"pile with {method} readings" if method else "schedule and no pile file (*.toml)"
        raise messages.EMPTY_JOB(path, wanted=wanted)
    return job


def _pile_file(path: Path, options: Mapping[str, Any], opened: _Opened) -> Job:
    """A pile's or a pour's file in a job's folder gives the same as that job does."""
    keys = read_toml(path)
    if job := opened.job_in(path.parent):
        entries, pours = ([entry for entry in each if entry.path == path] for each in (job.entries, job.pours))
        if name := options.get("name"):
            job, entries = replace(job, overridden=True), [entry.renamed(name) for entry in entries]
        if entries or pours:
            return replace(
                job, entries=entries, pours=pours, files=[], set_aside=[], notes=[], problems=[], whole=False
            )
    job = Job(path.parent, Details.model_validate({}), {}, whole=False, shown_in=options.get("units"))
    entry = Entry(str(look_up(overlay(keys, options), "name") or path.stem), path, keys=keys)
    if is_pour(keys):
        return replace(job, pours=[entry])
    entry.describe(overlay(keys, without(options, *(name for name in METHODS if look_up(keys, name) is None))))
    return replace(job, entries=[entry])


def _claimed(path: Path) -> list[str]:
    return recognise(path, look_up(read_job_file(path.parent)[1], "columns") or {}).methods


def _bare(path: Path, options: Mapping[str, Any], method: str, opened: _Opened) -> Job | None:
    """None if the file is a schedule after all. If it lies in a job, that job's limits and bad news count."""
    details, defaults = read_job_file(path.parent)
    if options.get("diameter") is None and options.get("width") is None:
        if is_schedule(path, look_up(defaults, "columns") or {}):
            return None
        raise messages.BARE_FILE(path)
    job = opened.job_around(path.parent)
    known = job and _owner_of(path, job, options.get("name"), method)
    entry = Entry(str(options.get("name") or (known.name if known else path.stem)), path)
    if job:
        given = flattened(overlay(job.defaults, known.keys if known else {}))
        for key in filter(is_limit, given):
            defaults = overlay(defaults, nested(key, given[key]))
    keys = overlay(overlay(defaults, {"name": entry.name, method: {"readings": path.name}}), options)
    entry.describe(without(keys, *(name for name in METHODS if name != method)))
    if job and known:
        entry.home, entry.findings = job.folder, known.findings
        entry.remarks = [remark for remark in known.remarks if remark.weight == "doubt"]
        entry.remarks += volume_reasons(known.file.pile) if known.file else []
    return Job(path.parent, details, defaults, entries=[entry], whole=False, overridden=True)


def _owner_of(path: Path, job: Job, name: str | None, method: str) -> Entry | None:
    """The job's pile of this name; or else the one whose readings the file is, or whom its path names."""
    whole, names = path.resolve(), Names(entry.name for entry in job.entries)
    having = [entry.name for entry in job.entries if whole in map(Path.resolve, entry.readings(method))]
    found = names.spelt(name) if name else having or names.named_in(Path(os.path.relpath(whole, job.folder.resolve())))
    return job.entry(found[0]) if len(found) == 1 else None
