"""Reading a job from its folder: its schedule and pile files, and the readings that belong to each pile."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path, PurePath
from typing import Any

from castwell.core.descriptions import fold_key, read_toml
from castwell.core.errors import InputError
from castwell.core.names import listed, name_key
from castwell.core.pile import pile_file_from
from castwell.methods import METHODS
from castwell.site.job.config import JOB_FILE, findings_in, job_file, read_job_file
from castwell.site.job.content import recognise
from castwell.site.job.job import Entry, Job
from castwell.site.job.keys import Keys, faults_in, look_up, overlay, readable, without
from castwell.site.job.matching import Names, data_files, is_ignored, place_all, sittings
from castwell.site.job.schedule import is_schedule, read_findings, read_schedule
from castwell.site.methods import OF_ONE_RECORD

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_PILE_KEYS = {"diameter", "width", "length", "cast", "finding", *METHODS}


def is_job(folder: Path) -> bool:
    """Whether a folder has a job file or a schedule, and so more than its pile files say."""
    return job_file(folder).exists() or bool(tables_named(folder, "schedule"))


def open_job(path: Path | str, options: Mapping[str, Any] | None = None, *, sort_files: bool = True) -> Job:
    """Read the job in a folder, or around a schedule. Nothing is analysed or written.

    ``options`` have a pile file's shape, and override every pile's keys. A pile that is refused doesn't stop the rest.
    """
    path = Path(path)
    if not path.exists():
        raise InputError("there is no such file or folder.", path)
    folder = path if path.is_dir() else path.parent
    details, defaults = read_job_file(folder)
    job, renames = Job(folder, details, defaults), look_up(defaults, "columns") or {}
    own = list(_descriptions(job))
    schedule = details.schedule or _find_schedule(folder, renames, search=not own) if path.is_dir() else path
    if schedule is not None:
        job.schedule = read_schedule(schedule, renames, details.date_order)
        job.defaults, job.notes = overlay(defaults, job.schedule.defaults), list(job.schedule.notes)
    _gather(job, own)
    tables = [] if schedule is None else [schedule]
    for table in tables_named(folder, "findings"):
        if not is_ignored(PurePath(table.name), details.ignore):
            _add_findings(job, table, renames)
        tables.append(table)

    given = {id(entry): entry.keys for entry in job.entries}
    for entry in job.entries:
        entry.describe(_layered(job, entry.keys, options or {}))
    if sort_files or job.schedule:
        named = [*tables, *_named_files(job, given.values())]
        for entry, tests in _sort_files(job, named, renames):
            _attach(job, entry, given[id(entry)], tests, options or {})
    return job


def _layered(job: Job, keys: Keys, options: Mapping[str, Any]) -> Keys:
    """A method's defaults reach only the piles that have its readings."""
    merged = overlay(overlay(job.defaults, keys), options)
    return without(merged, *(name for name in METHODS if not _has_test(job, merged, keys, name)))


def _has_test(job: Job, merged: Keys, own: Keys, method: str) -> bool:
    alone = job.schedule is None and not job.defaults  # then a table with no readings is a mistake, to be refused
    return bool(look_up(merged, method, "readings")) or (alone and look_up(own, method) is not None)


def tables_named(folder: Path, pattern: str) -> list[Path]:
    tables = (file for file in sorted(folder.iterdir()) if file.suffix.lower() in _TABLES and file.name[0] not in ".~")
    return [file for file in tables if re.search(pattern, file.stem, re.I) and not file.name.startswith("site-report")]


def _find_schedule(folder: Path, renames: Mapping[str, str], search: bool) -> Path | None:
    found = tables_named(folder, "schedule")
    if not found and search:
        tables = (file for file in tables_named(folder, "") if is_schedule(file, renames))
        found = [file for file in tables if not recognise(file, renames).methods]
    if len(found) > 1:
        fix = f'Say which under [job] in {JOB_FILE}: schedule = "{found[0].name}".'
        raise InputError(f"{found[0].name} and {found[1].name} could each be the schedule. {fix}", folder)
    return found[0] if found else None


def is_pour(keys: Keys) -> bool:
    """Whether a TOML file describes a mass pour, and not a pile."""
    names = set(map(fold_key, keys))
    return "weather" in names or ("thickness" in names and not names & {"width", "diameter", *METHODS})


def _descriptions(job: Job) -> Iterator[Entry]:
    """The folder's TOML files, other than the job's and its slabs'."""
    for path in sorted(job.folder.iterdir(), key=lambda file: (name_key(file.stem), file.name)):
        if path.suffix.lower() != ".toml" or path.name.startswith(".") or path.name.lower() == JOB_FILE:
            continue
        try:
            keys = read_toml(path)
        except InputError as error:
            yield Entry(path.stem, path, error=error)
            continue
        names = set(map(fold_key, keys))
        if is_pour(keys):
            job.slabs.append(path)
        else:
            planned = tuple(name for name in METHODS if name in names)
            yield Entry(str(look_up(keys, "name") or path.stem), path, keys=keys, planned=planned)


def _gather(job: Job, own: list[Entry]) -> None:
    """A pile file adds to the schedule's row of that name, or else is a pile of its own."""
    by_name: dict[str, Entry] = {}
    for row in job.schedule.rows if job.schedule else []:
        assert job.schedule is not None
        entry = Entry(row.name, job.schedule.path, row.place, {"name": row.name} | row.keys)
        entry.planned = tuple(name for name in METHODS if look_up(row.keys, name, "readings") is not None)
        if (first := by_name.setdefault(row.name, entry)) is not entry:
            first.error = InputError(
                f'"{row.name}" is on {first.place} too. Give each pile one row.', entry.path, row.place
            )
    scheduled = Names(by_name)
    for entry in own:
        name = found[0] if len(found := scheduled.spelt(entry.name)) == 1 else entry.name
        row_entry = by_name.get(name)
        if row_entry is None:
            if entry.error or _PILE_KEYS & set(map(fold_key, entry.keys)):  # and not a mix, say
                by_name[name] = entry
        elif row_entry.place is None:
            job.problems.append(
                InputError(f'{row_entry.path} has the name "{name}" too. Give each pile its own.', entry.path)
            )
            row_entry.error = row_entry.error or job.problems[-1]
        else:
            keys = overlay(row_entry.keys, without(entry.keys, "name"))
            by_name[name] = Entry(name, entry.path, keys=keys, error=entry.error or row_entry.error)
            by_name[name].planned = (*row_entry.planned, *entry.planned)
    job.entries = list(by_name.values())
    for entry in job.entries:
        entry.keys, entry.error = readable(entry.keys), entry.error or next(faults_in(entry.keys), None)


def _add_findings(job: Job, table: Path, renames: Mapping[str, str]) -> None:
    """A finding that can't be read might be a defect in any pile, so it stops the job."""
    names, entries = Names(entry.name for entry in job.entries), {entry.name: entry for entry in job.entries}
    for row in read_findings(table, renames):
        if len(found := names.spelt(row.name)) != 1:
            raise InputError(f'this job has no pile "{row.name}".', table, row.place)
        try:
            findings_in({"finding": [row.keys]}, table)
        except InputError as error:
            raise InputError(str(error).partition("finding 1")[2].lstrip(".: "), table, row.place) from None
        entry = entries[found[0]]
        if isinstance(listed := look_up(entry.keys, "finding") or [], list):
            entry.keys = overlay(entry.keys, {"finding": [*listed, row.keys]})


def _sort_files(
    job: Job, named: list[Path], renames: Mapping[str, str]
) -> Iterator[tuple[Entry, dict[str, list[PurePath]]]]:
    """Each pile's files by method, other than those that some pile names for itself."""
    taken = {path.absolute() for path in named}
    names, entries = Names(entry.name for entry in job.entries), {entry.name: entry for entry in job.entries}
    tests: dict[str, dict[str, list[PurePath]]] = {}
    loose = (path for path in data_files(job.folder, job.details.ignore) if (job.folder / path).absolute() not in taken)
    for placed in place_all(job.folder, loose, names, renames):
        path = placed.path
        if placed.method and not placed.why:
            if placed.strangers:
                job.notes.append(f"{path} has readings of piles that this job lacks: {listed(placed.strangers)}.")
            free = [name for name in placed.piles if not look_up(entries[name].keys, placed.method, "readings")]
            placed = (
                placed._replace(piles=tuple(free)) if free else placed._replace(why="its pile names other readings")
            )
        for name in placed.piles:
            if placed.why or not placed.method:
                entries[name].unplaced.append(placed)
            else:
                tests.setdefault(name, {}).setdefault(placed.method, []).append(path)
        job.files.append(placed)
    return ((entries[name], files) for name, files in tests.items())


def _named_files(job: Job, piles: Iterable[Keys]) -> Iterator[Path]:
    """Every file that a description names, even one that is refused."""

    def named(value: Any) -> Iterator[Path]:
        if isinstance(value, Mapping | list):
            for each in value.values() if isinstance(value, Mapping) else value:
                yield from named(each)
        elif isinstance(value, str) and re.search(r"\.[a-zA-Z]\w{1,10}$", value):
            yield job.folder / value.replace("\\", "/")

    for keys in (job.defaults, *piles, *map(read_toml, job.slabs)):
        yield from named(without(keys, "columns", "name"))
    for entry, name in product(job.entries, METHODS):
        yield from entry.inputs(name)


def _attach(job: Job, entry: Entry, own: Keys, files: dict[str, list[PurePath]], options: Mapping[str, Any]) -> None:
    def with_readings(tests: Mapping[str, list[PurePath]]) -> Keys:
        readings = {name: {"readings": [path.as_posix() for path in paths]} for name, paths in tests.items()}
        return _layered(job, overlay(own, readings), options)

    try:
        tests = {name: sittings(name, paths) for name, paths in files.items()}
    except InputError as error:
        entry.file, entry.error = None, entry.error or error
        return
    entry.describe(with_readings({name: each[-1] for name, each in tests.items()}))
    if entry.file is not None:
        for name, (*earlier, _) in tests.items():
            described = (_unpicked(with_readings({name: paths}), name) for paths in earlier)
            entry.earlier[name] = [pile_file_from(keys, entry.path) for keys in described]


def _unpicked(keys: Keys, method: str) -> Keys:
    return without(keys, method) | {method: without(look_up(keys, method), *OF_ONE_RECORD.get(method, ()))}
