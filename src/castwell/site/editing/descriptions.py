"""Changing a job's TOML files, by their keys or as text. What is wrong is never written."""

import glob
import tomllib
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count, product
from pathlib import Path, PurePath
from typing import Any

from castwell.core.descriptions import LIMIT_MB, parse_toml, read_toml, validate
from castwell.core.display import System
from castwell.core.errors import InputError
from castwell.core.files import safe_name, write_atomically
from castwell.core.names import name_key
from castwell.core.pile import PileFile, pile_file_from
from castwell.methods import METHODS
from castwell.site.editing.toml_text import Changes, changed_text, steps_of, text_of
from castwell.site.job.config import JOB_FILE, findings_in, job_file, job_from
from castwell.site.job.folder import is_pour, open_job
from castwell.site.job.job import Job
from castwell.site.job.keys import Keys, look_up, overlay, readable, readings_in
from castwell.site.job.matching import Names
from castwell.site.methods import flagged, method_named

# What is still missing must not keep a good value from being saved, so keys are checked over these.
_STAND_IN = {"diameter": "1 m", "thermal": {"cover": "100 mm"}, "load": {"working_load": "1 MN"}}
_NEW_POUR = {  # in SI units, then in US units
    "thickness": ("1.5 m", "5 ft"),
    "concrete.binder": ("330 kg/m3", "560 lb/yd3"),
    "concrete.fly_ash": ("25 %", "25 %"),
    "concrete.strength": ("30 MPa", "4500 psi"),
    "concrete.placing_temperature": ("18 degC", "65 degF"),
    "weather.air": ("15 degC", "60 degF"),
    "cover": ([{"material": "blanket", "thickness": "25 mm"}], [{"material": "blanket", "thickness": "1 in"}]),
}


def edit_job(folder: Path, changes: Changes) -> None:
    """Change the job file: its details under ``job``, its ``columns``, and the defaults of every pile."""
    path = job_file(folder)
    _write(path, changed_text(path, changes), partial(_check_job, path, _touched(changes)))


def edit_pile(job: Job, name: str, changes: Changes) -> None:
    """Change a pile's own file, which is made if there is none. A name that the job lacks makes a new pile."""
    path = own_file(job, name)
    naming = {} if path.exists() else {"name": name}
    text = changed_text(path, {**naming, **changes})
    _write(path, text, lambda own: _check_pile(path, _touched(changes), _layered(job, name, own)))


def rewrite(folder: Path, job: Job | None, path: Path, before: str, text: str) -> None:
    """Give a description a new text, unless its text is no longer ``before``. ``job`` is as last read, if ever."""

    def check(keys: Keys) -> None:
        tests = [method for method in METHODS if look_up(keys, method) is not None]
        if path == job_file(folder):
            _check_job(path, tests, keys)
        elif is_pour(keys):
            _plan(keys, path)
        elif job:  # a file that is no pile's may be a mix, which its pile checks
            named = Names(entry.name for entry in job.entries).spelt(str(look_up(keys, "name") or path.stem))
            if piles := named or [entry.name for entry in job.entries if entry.path == path]:
                _check_pile(path, tests, _layered(job, piles[0], keys))

    if text_of(path) != before:
        raise InputError("the file has changed since you opened it. Copy your text, and open it again.", path)
    _write(path, text.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in before else "\n"), check)


def assign_file(folder: Path, path: PurePath, name: str, method: str, retest: bool = False) -> None:
    """Make a file or a pattern one of a pile's readings, and no other's. Nothing is written if it is matched so.

    A ``retest`` takes the place of the readings that the pile had, which are left out from then on, and drops
    what the engineer picked in them.
    """
    job = open_job(folder)
    name = next(iter(Names(entry.name for entry in job.entries).spelt(name)), name)
    matched = any(each[:4] == (path, (name,), method, None) for each in job.files)
    have = readings_in(pile_keys(job, name), method)
    if not matched and path.as_posix() not in have:
        stale = {f"{method}.{key}": None for key in flagged(method, "of_one_record") if retest}
        edit_pile(job, name, stale | {f"{method}.readings": [*have * (not retest), path.as_posix()]})
    _disown(job, path, but=(name, method))
    if retest:
        now = open_job(folder).files
        left = [each.path for each in now if (each.piles, each.method) == ((name,), method) and each.why]
        left += [each.path for each in now if each.why and any(map(each.path.match, have)) and each.path not in left]
        edit_job(folder, {"job.ignore": [*job.details.ignore, *(glob.escape(each.as_posix()) for each in left)]})


def ignore_file(folder: Path, path: PurePath) -> None:
    """Leave a file in the folder, and stop reading it."""
    _disown(open_job(folder), path)
    job = open_job(folder)
    if all(each.path != path for each in job.files):
        raise InputError("the schedule or a description names this file. Take it out there first.", path)
    edit_job(folder, {"job.ignore": [*job.details.ignore, glob.escape(path.as_posix())]})


def _disown(job: Job, path: PurePath, but: tuple[str, str] | None = None) -> None:
    """Take a file out of the readings that piles' own files name."""
    for entry, method in product(job.entries, METHODS):
        if entry.place is None and (entry.name, method) != but and path.as_posix() in readings_in(entry.keys, method):
            rest = [each for each in readings_in(own_keys(job, entry.name), method) if each != path.as_posix()]
            edit_pile(job, entry.name, {f"{method}.readings": rest or None})


def try_pile(job: Job, name: str, changes: Changes) -> PileFile:
    """The pile as it would be with these changes to its own file as that is now. Nothing is written."""
    path = own_file(job, name)
    keys = _layered(job, name, tomllib.loads(changed_text(path, changes)) if changes else own_keys(job, name))
    return pile_file_from(keys, path if path.exists() else job.entry(name).path)


def own_keys(job: Job, name: str) -> Keys:
    """What a pile's own file says."""
    return read_toml(path) if (path := own_file(job, name)).exists() else {}


def pile_keys(job: Job, name: str) -> Keys:
    """What the job's defaults, the schedule and its own file together say of a pile."""
    return _layered(job, name, own_keys(job, name))


def try_slab(path: Path, changes: Changes) -> Any:
    """The plan of a pour as it would be with these changes. Nothing is written."""
    return _plan(tomllib.loads(changed_text(path, changes)), path)


def edit_slab(path: Path, changes: Changes) -> None:
    _write(path, changed_text(path, changes), lambda keys: _plan(keys, path))


def new_slab(folder: Path, name: str, units: System) -> Path:
    """Write the file of a usual raft, to be changed."""
    path = _free_path(folder, name, lambda path: False)
    edit_slab(path, {"name": name} | {key: pair[units == "us"] for key, pair in _NEW_POUR.items()})
    return path


def _plan(keys: Keys, path: Path) -> Any:
    from castwell.slab.config import PourDescription
    from castwell.slab.io.pour_file import plan

    return plan(validate(keys, PourDescription, path), path)


def own_file(job: Job, name: str) -> Path:
    """Where a pile's own file is or would be. ``job`` may have been read before the file was made."""

    def is_own(path: Path) -> bool:
        return path not in job.slabs and name_key(str(look_up(read_toml(path), "name") or path.stem)) == name_key(name)

    entry = next((entry for entry in job.entries if entry.name == name), None)
    if entry is None and (like := Names(entry.name for entry in job.entries).spelt(name)):
        raise InputError(f'this job already has the pile "{like[0]}".')
    return entry.path if entry and entry.place is None else _free_path(job.folder, name, is_own)


def _free_path(folder: Path, name: str, will_do: Callable[[Path], bool]) -> Path:
    """Names that differ only in letter case are one name on Windows."""
    stem, taken = safe_name(name).partition("~")[0], {path.name.casefold(): path for path in folder.iterdir()}
    for number in count(1):
        file = f"{stem}{f'~{number}' * (number > 1)}.toml"
        if (there := taken.get(file.casefold())) and there.name.lower() != JOB_FILE and will_do(there):
            return there
        if there is None and file.lower() != JOB_FILE:
            break
    return folder / file


def _layered(job: Job, name: str, own: Keys) -> Keys:
    row = next((row.keys for row in job.schedule.rows if row.name == name), {}) if job.schedule else {}
    known = next((entry.keys for entry in job.entries if entry.name == name), {})
    matched = {method: {"readings": look_up(known, method, "readings")} for method in METHODS}
    return readable(overlay(overlay(overlay(overlay(job.defaults, matched), row), own), {"name": name}))


def _touched(changes: Changes) -> list[str]:
    """Only the tests that are changed are checked, so that a fault in one doesn't lock the others."""
    return [method for method in METHODS if any(steps_of(key)[0] == method for key in changes)]


def _check_job(path: Path, tests: Sequence[str], keys: Keys) -> None:
    _check_pile(path, tests, job_from(keys, path)[1])


def _check_pile(path: Path, tests: Sequence[str], keys: Keys) -> None:
    stand_in = overlay(_STAND_IN, {method: {"readings": "readings.csv"} for method in tests})
    file = pile_file_from(overlay(stand_in, keys), path)
    findings_in(file.tables, path)
    for method in tests:
        method_named(method).inputs_of(file)


def _write(path: Path, text: str, check: Callable[[Keys], object]) -> None:
    if len(text.encode()) > LIMIT_MB * 1e6:
        raise InputError(f"the file would be over its limit of {LIMIT_MB} MB.", path)
    check(parse_toml(text, path))
    write_atomically(path, text if text.strip() else "\n")
