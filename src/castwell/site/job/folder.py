"""Reading a job from its folder: its schedule, its pile and pour files, and each pile's keys from all of them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path, PurePath
from typing import Any

from castwell.core.descriptions import fold_key, read_toml
from castwell.core.display import showing
from castwell.core.errors import InputError
from castwell.core.names import name_key
from castwell.core.pile import pile_file_from
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.account import FINDINGS, Placed, data_files
from castwell.site.job.config import HISTORY_FILE, JOB_FILE, POUR, job_file, read_job_file
from castwell.site.job.content import is_own_output, piles_in, recognise
from castwell.site.job.firm import find_specification, is_specification, read_firm
from castwell.site.job.job import Entry, Job
from castwell.site.job.keys import (
    Keys,
    faults_in,
    flattened,
    gives_limits_or_findings,
    is_limit,
    keys_seen,
    look_up,
    nested,
    overlay,
    readable,
    readings_in,
    without,
)
from castwell.site.job.matching import Names, retest_number, sittings
from castwell.site.job.sorting import add_findings, same_amount, sort_files
from castwell.site.job.tables.rows import Row
from castwell.site.job.tables.schedule import Schedule, is_schedule, read_schedule
from castwell.site.methods import flagged, keys_for

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_OF_A_PILE = ("diameter", "width", "length", "cast", "finding")


def is_job(folder: Path) -> bool:
    """Whether a folder has more than its pile files say: a job file, a history, a schedule, findings or limits."""
    if job_file(folder).exists() or (folder / HISTORY_FILE).exists() or tables_named(folder, "schedule|finding"):
        return True
    return any(is_specification(keys_seen(path)) for path in toml_files(folder))


def toml_files(folder: Path) -> list[Path]:
    """Those in the folder itself, other than the job's, in order of name and number."""
    found = (path for path in folder.glob("[!.]*.[Tt][Oo][Mm][Ll]") if path.name.lower() != JOB_FILE)
    return sorted(found, key=lambda file: (name_key(file.stem), file.name))


def tables_named(folder: Path, pattern: str) -> list[Path]:
    tables = (file for file in sorted(folder.iterdir()) if file.suffix.lower() in _TABLES and file.name[0] not in ".~")
    return [file for file in tables if re.search(pattern, file.stem, re.IGNORECASE)]


def open_job(path: Path | str, options: Mapping[str, Any] | None = None) -> Job:
    """Read the job in a folder, or around a schedule. Nothing is analysed or written.

    Parameters
    ----------
    path
        The job's folder, or its schedule.
    options
        Keys in a pile file's shape, which override those of every pile.

    Returns
    -------
    The job. A pile that is refused has its ``error``, and doesn't stop the rest.
    """
    path, options = Path(path), options or {}
    if not path.exists():
        raise messages.NO_FOLDER(path)
    folder = path if path.is_dir() else path.parent
    job = Job(folder, *read_job_file(folder), shown_in=options.get("units"))
    job.overridden = any(value is not None for value in flattened(without(options, "units")).values())
    with showing(job.units):
        own = _with_the_firms_files(job, list(_descriptions(job)))
        files, job.set_aside = data_files(folder, job.details.ignore)
        job.set_aside += filter(job.settled.is_left_out, files)
        cited = [job.specification.path] if job.specification else []
        files = _not_among(job, files, [*cited, *(folder / path for path in job.set_aside)])
        files = _not_among(job, files, _named_in(job, [job.defaults, *(entry.keys for entry in (*own, *job.pours))]))
        schedule = job.details.schedule or _find_schedule(job, files) if path.is_dir() else path
        if schedule is not None:
            job.schedule = read_schedule(schedule, job.renames, job.details.date_order)
            job.schedule = _from_top(job.schedule, folder)
            job.defaults, job.notes = overlay(job.defaults, job.schedule.defaults), list(job.schedule.notes)
        _gather(job, own)
        if job.schedule and job.schedule.has_findings:
            add_findings(job, Placed(PurePath(os.path.relpath(job.schedule.path, folder)), (), FINDINGS))
        _describe(job, files, without(options, "name"))
    if name := options.get("name"):
        if len(job.entries) > 1:
            raise messages.ONE_NAME(path)
        job.entries = [entry.renamed(name) for entry in job.entries]
    return job


def _with_the_firms_files(job: Job, described: list[Entry]) -> list[Entry]:
    """Read the firm's text and the specification, whose limits lie below every other layer. Gives the pile files."""
    lying_there = [entry.path for entry in described if is_specification(entry.keys)]
    job.firm = read_firm(job.details.firm_file)
    if cited := find_specification(job.folder, job.details.specification, lying_there):
        job.specification, job.defaults = cited, overlay(without(cited.limits, POUR), job.defaults)
        for pour in job.pours:
            pour.keys = overlay(look_up(cited.limits, POUR) or {}, pour.keys)
    return [entry for entry in described if entry.path not in (*lying_there, job.details.firm_file)]


def _describe(job: Job, files: list[PurePath], options: Mapping[str, Any]) -> None:
    """Sort the files that nobody names, and describe each pile with those that it gets."""
    named = [*([job.schedule.path] if job.schedule else []), *_named_in(job, (entry.keys for entry in job.entries))]
    loose = _not_among(job, files, named)
    if loose:  # a pattern or a folder names its files only once it is described
        described = [replace(entry) for entry in job.entries]
        for entry in described:
            entry.describe(_layered(job, entry.keys, options))
        loose = _not_among(
            job, loose, (path for entry, name in product(described, METHODS) for path in entry.inputs(name))
        )
    matched = sort_files(job, [*loose, *dict.fromkeys(_shared_files(job))])
    for entry in job.entries:
        _attach(job, entry, matched.get(entry.name, {}), options)
    _plan_by_limits(job)


def _shared_files(job: Job) -> Iterator[PurePath]:
    """The tables that one pile names, and that also hold the rows of a pile which names no such readings."""
    names = Names(entry.name for entry in job.entries)
    for method in (method for method in METHODS if not readings_in(job.defaults, method)):
        named = {entry.name: readings_in(entry.keys, method) for entry in job.entries}
        paths = () if all(named.values()) else dict.fromkeys(PurePath(each) for own in named.values() for each in own)
        for path in (path for path in paths if not names.named_in(path) and (job.folder / path).is_file()):
            listed = piles_in(job.folder / path, job.renames) or []
            if len(listed) > 1 and any(not named[name] for text in listed for name in names.spelt(text)):
                yield path


def _not_among(job: Job, files: Sequence[PurePath], named: Iterable[Path]) -> list[PurePath]:
    taken = {os.path.abspath(path) for path in named}  # noqa: PTH100
    return [file for file in files if os.path.abspath(job.folder / file) not in taken]  # noqa: PTH100


def _layered(job: Job, keys: Keys, options: Mapping[str, Any]) -> Keys:
    """A method's defaults reach only the piles that have its readings."""
    merged = overlay(overlay(job.defaults, keys), options)
    return without(merged, *(name for name in METHODS if not _has_test(job, merged, keys, name)))


def _has_test(job: Job, merged: Keys, own: Keys, method: str) -> bool:
    alone = job.schedule is None and not job.defaults  # then a table with no readings is a mistake, to be refused
    return bool(look_up(merged, method, "readings")) or (alone and look_up(own, method) is not None)


def _find_schedule(job: Job, files: Sequence[PurePath]) -> Path | None:
    """The one that it was before; or the table that is called so; or else the topmost with piles and their sizes."""
    tables = [job.folder / file for file in files if file.suffix.lower() in _TABLES]
    if job.settled.schedule and (before := job.folder / job.settled.schedule) in tables:
        return before
    tables = [table for table in tables if not job.settled.word_on(table.relative_to(job.folder))]
    found = [table for table in tables if table.parent == job.folder and "schedule" in table.stem.lower()]
    if len(found) != 1:
        unclaimed = (table for table in found or tables if not recognise(table, job.renames).methods)
        found = [table for table in unclaimed if is_schedule(table, job.renames) and not is_own_output(table)] or found
        found = [table for table in found if len(table.parts) == min(len(each.parts) for each in found)]
    if len(found) > 1:
        one, other = (table.relative_to(job.folder).as_posix() for table in found[:2])
        raise messages.TWO_SCHEDULES(job.folder, one=one, other=other)
    return found[0] if found else None


def is_pour(keys: Keys) -> bool:
    """Whether a TOML file describes a mass pour, and not a pile."""
    names = set(map(fold_key, keys))
    return "weather" in names or ("thickness" in names and not names & {"width", "diameter", *METHODS})


def _descriptions(job: Job) -> Iterator[Entry]:
    """The folder's TOML files, other than the job's. Its pours go straight to the job.

    One that is broken has its error, and the keys that it seems to have.
    """
    for path in toml_files(job.folder):
        try:
            keys, error = read_toml(path), None
        except InputError as refusal:
            keys, error = keys_seen(path), refusal
        entry = Entry(str(look_up(keys, "name") or path.stem), path, keys=keys, error=error)
        if not is_pour(keys):
            entry.planned = tuple(name for name in METHODS if look_up(keys, name) is not None)
            yield entry
            continue
        if twin := next((pour for pour in job.pours if name_key(pour.name) == name_key(entry.name)), None):
            entry.error = error or messages.NAME_TWICE(path, other=twin.path.name, name=entry.name)
        job.pours.append(entry)


def _gather(job: Job, own: list[Entry]) -> None:
    """A pile file adds to the schedule's row of that name, or else is a pile of its own."""
    by_name: dict[str, Entry] = {}
    for row in job.schedule.rows if job.schedule else []:
        entry = _scheduled(job, row)
        if (first := by_name.setdefault(row.name, entry)) is not entry:
            first.error = messages.ROW_TWICE(entry.path, row.place, name=row.name, other=first.place)
    scheduled, unlisted = Names(by_name), []
    for seen in own:
        entry = replace(seen, keys={}) if seen.error else seen
        name = found[0] if len(found := scheduled.spelt(entry.name)) == 1 else entry.name
        if (other := by_name.get(name)) is None:
            unlisted.append(seen)
            if entry.error or {*map(fold_key, entry.keys)} & {*_OF_A_PILE, *METHODS}:  # not a mix, say
                by_name[name] = entry
        elif other.place is None:
            job.problems.append(messages.NAME_TWICE(entry.path, other=other.path, name=name))
            other.error = other.error or job.problems[-1]
        else:
            by_name[name] = _with_own_file(other, entry)
    job.entries = list(by_name.values())
    for entry in job.entries:
        entry.keys, entry.error = readable(entry.keys), entry.error or next(faults_in(entry.keys), None)
        entry.home = job.folder
    for entry in unlisted:
        _doubt_its_owner(job, entry, scheduled)


def _doubt_its_owner(job: Job, unlisted: Entry, scheduled: Names) -> None:
    """A file with no row may give limits or findings that were meant for others, if it describes no pile itself."""
    keys, file = unlisted.keys, Placed(PurePath(unlisted.path.name), (), None)
    tested = any(look_up(keys, method, "readings") for method in METHODS)
    if not gives_limits_or_findings(keys) or (tested and job.schedule is None):
        return
    tables = {*map(fold_key, keys)}
    of_piles, of_pours = bool(tables & {"finding", *METHODS}), POUR in tables
    if of_pours or not flattened(overlay(job.defaults, keys)).keys() & {"diameter", "width"}:
        meant = [*(job.entries if of_piles or not of_pours else ()), *(job.pours if of_pours or not of_piles else ())]
        wording = messages.FILE_NO_ROW
    else:
        alike = () if tested or look_up(keys, "name") else scheduled.named_in(file.path)
        meant, wording = [entry for entry in job.entries if entry.name in alike], messages.FILE_LIKE_NAME
    for entry in meant:
        entry.strays.append(file.unused(wording))


def _from_top(schedule: Schedule, folder: Path) -> Schedule:
    """With the files that a schedule in a deeper folder names counted from the job's own."""
    if (below := PurePath(os.path.relpath(schedule.path.parent, folder))) == PurePath():
        return schedule

    def moved(keys: Keys) -> Keys:
        given = flattened(keys)
        for key in (key for key in keys_for(*METHODS) if key.takes == "file"):
            if isinstance(named := given.get(key.path), str | list):
                paths = [(below / each).as_posix() for each in (named if isinstance(named, list) else [named])]
                keys = overlay(keys, nested(key.path, paths if key.many else paths[0]))
        return keys

    rows = [row._replace(keys=moved(row.keys)) for row in schedule.rows]
    return schedule._replace(rows=rows, defaults=moved(schedule.defaults))


def _scheduled(job: Job, row: Row) -> Entry:
    assert job.schedule is not None
    planned = tuple(name for name in METHODS if look_up(row.keys, name, "readings") is not None)
    keys = {"name": row.name} | row.keys
    return Entry(row.name, job.schedule.path, row.place, keys, remarks=list(row.remarks), planned=planned)


def _with_own_file(row: Entry, own: Entry) -> Entry:
    remarks = list(row.remarks)
    mine = flattened(without(own.keys, "name"))
    for path, tabled in flattened(row.keys).items():
        if isinstance(tabled, str) and path in mine and not same_amount(tabled, mine[path]):
            remarks.append(
                messages.OVERRIDDEN(
                    size=path.rpartition(".")[2].replace("_", " "), key=path, own=mine[path], row=tabled
                )
            )
    keys, planned = overlay(row.keys, without(own.keys, "name")), (*row.planned, *own.planned)
    return Entry(row.name, own.path, keys=keys, error=own.error or row.error, remarks=remarks, planned=planned)


def _plan_by_limits(job: Job) -> None:
    """A limit in the rows of a few piles plans their test. In most rows it is a default, for whichever is tested."""
    rows, entries = job.schedule.rows if job.schedule else [], {entry.name: entry for entry in job.entries}
    limited = [(row.name, m) for row in rows for m in METHODS if any(map(is_limit, flattened(row.keys.get(m, {}), m)))]
    counts = Counter(method for _, method in limited)
    for name, method in limited:
        entry = entries[name]
        if counts[method] == 1 or 2 * counts[method] <= len(rows):
            entry.planned = (*entry.planned, method)
        elif entry.file and not entry.file.has(method):
            entry.remarks.append(messages.LIMITS_UNTESTED(method=method))


def _named_in(job: Job, descriptions: Iterable[Keys]) -> Iterator[Path]:
    """Every file that these name, even if they are refused."""

    def named(value: Any) -> Iterator[Path]:
        if isinstance(value, Mapping | list):
            for each in value.values() if isinstance(value, Mapping) else value:
                yield from named(each)
        elif isinstance(value, str) and re.search(r"\.[a-zA-Z]\w{1,11}$", value):
            yield job.folder / value.replace("\\", "/")

    for keys in descriptions:
        yield from named(without(keys, "columns", "name", "finding"))


def _attach(
    job: Job, entry: Entry, files: Mapping[tuple[str, str], list[PurePath]], options: Mapping[str, Any]
) -> None:
    """Describe a pile with the files that were matched to it: as it is, and as it was before each retest."""
    own = entry.keys
    for (method, key), paths in files.items():
        if key != "readings" and (look_up(own, method, "readings") or (method, "readings") in files):
            own = overlay(own, {method: {key: paths[0].as_posix()}})

    def with_readings(tests: Mapping[str, list[PurePath]]) -> Keys:
        given = {name: {"readings": [path.as_posix() for path in paths]} for name, paths in tests.items()}
        return _layered(job, overlay(own, given), options)

    try:
        tests = {
            method: _tests_of(job, own, method, paths) for (method, key), paths in files.items() if key == "readings"
        }
    except InputError as error:
        tests, entry.error = {}, entry.error or error
    entry.describe(with_readings({name: each[-1] for name, each in tests.items()}))
    if entry.file is not None:
        for name, (*earlier, _) in tests.items():
            described = (_unpicked(with_readings({name: paths}), name) for paths in earlier)
            entry.earlier[name] = [pile_file_from(keys, entry.path, entry.home) for keys in described]


def _tests_of(job: Job, own: Keys, method: str, matched: list[PurePath]) -> list[list[PurePath]]:
    """The readings that a pile names for itself are one test, which a matched file may add to or follow."""
    named = [PurePath(each) for each in readings_in(own, method)]
    given = dict.fromkeys(named, max(map(retest_number, named), default=0))
    words = {path: job.settled.word_on(path) for path in matched}
    given |= {path: word.retest for path, word in words.items() if word}
    return sittings(method, [path for path in matched if path not in given], given)


def _unpicked(keys: Keys, method: str) -> Keys:
    return without(keys, method) | {method: without(look_up(keys, method), *flagged(method, "of_one_record"))}
