"""From the paths that a user names to piles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from castwell.core.descriptions import read_toml
from castwell.core.errors import InputError
from castwell.core.pile import PileFile
from castwell.methods import METHODS
from castwell.site.job.config import Details, read_job_file
from castwell.site.job.content import recognise
from castwell.site.job.folder import is_job, open_job
from castwell.site.job.job import Entry, Job
from castwell.site.job.keys import look_up, overlay, without
from castwell.site.job.schedule import is_schedule


def open_paths(paths: Sequence[Path], options: Mapping[str, Any], method: str | None = None) -> Job:
    """The piles that these paths name, as one job.

    A path is a folder, a schedule, a pile file or a bare readings file. ``options`` have a pile file's shape. They
    describe bare readings, and override what a file says. With a ``method``, only its tests are looked for.
    """
    if not paths:
        raise InputError("name a job's folder, a schedule, a pile file or a readings file.")
    opened: dict[Path, Job] = {}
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
    whole, entries = jobs[0], dict[str, Entry]()
    for entry in (entry for job in jobs for entry in job.entries):
        first = entries.setdefault(entry.name, entry)
        if not first.path.samefile(entry.path):
            problems.append(
                InputError(f'{first.path} has the name "{entry.name}" too. Give each pile its own.', entry.path)
            )
    lists = {
        key: [each for job in jobs for each in getattr(job, key)] for key in ("files", "slabs", "notes", "problems")
    }
    lists["problems"] += problems
    return replace(whole, entries=list(entries.values()), **lists)  # type: ignore[arg-type]


def find_piles(paths: Sequence[Path], method: str, options: Mapping[str, Any]) -> Iterator[PileFile | InputError]:
    """Each pile that has a test by this method, or why it was refused."""
    job = open_paths(paths, options, method)
    yield from job.problems
    for entry in job.entries:
        if entry.error:
            yield entry.error
        elif entry.file:
            yield entry.file


def _open(path: Path, options: Mapping[str, Any], method: str | None, opened: dict[Path, Job]) -> Job:
    if path.suffix.lower() == ".toml" and not path.is_dir():
        return _pile_file(path, options, opened)
    if path.is_file() and "schedule" not in path.stem.lower():
        claimed = [method] if method else _claimed(path)
        if claimed and (job := _bare(path, options, claimed[0])):
            return job
    job = open_job(path, options, sort_files=method is None or (path.is_dir() and is_job(path)))
    if method is not None:
        job.entries = [entry for entry in job.entries if entry.error or (entry.file and entry.file.has(method))]
    if not job.entries and (method or not job.slabs):
        wanted = f"pile with {method} readings" if method else "schedule and no pile file (*.toml)"
        raise InputError(f"there is no {wanted} here. `castwell init` writes both to start from.", path)
    return job


def _pile_file(path: Path, options: Mapping[str, Any], opened: dict[Path, Job]) -> Job:
    """A pile file in a job's folder gives the same pile as that job does."""
    keys = read_toml(path)
    if is_job(path.parent):
        job = opened[path.parent] = opened.get(path.parent) or open_job(path.parent, options)
        if entries := [entry for entry in job.entries if entry.path == path]:
            return replace(job, entries=entries, files=[], slabs=[], notes=[], problems=[], whole=False)
    entry = Entry(str(look_up(overlay(keys, options), "name") or path.stem), path)
    entry.describe(overlay(keys, without(options, *(name for name in METHODS if look_up(keys, name) is None))))
    return Job(path.parent, Details.model_validate({}), {}, entries=[entry], whole=False)


def _claimed(path: Path) -> list[str]:
    return recognise(path, look_up(read_job_file(path.parent)[1], "columns") or {}).methods


def _bare(path: Path, options: Mapping[str, Any], method: str) -> Job | None:
    """None if the file is a schedule after all."""
    details, defaults = read_job_file(path.parent)
    keys = overlay(overlay(defaults, {method: {"readings": path.name}}), options)
    if options.get("diameter") is None and options.get("width") is None:
        if is_schedule(path, look_up(defaults, "columns") or {}):
            return None
        raise InputError("a bare readings file needs --diameter and --length; or name its pile file instead.", path)
    entry = Entry(str(options.get("name") or path.stem), path)
    entry.describe(without(keys, *(name for name in METHODS if name != method)))
    return Job(path.parent, details, defaults, entries=[entry], whole=False)
