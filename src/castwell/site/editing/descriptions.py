"""Changing a job's TOML files, by their keys or as text. What is wrong is never written."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from castwell.core.descriptions import LIMIT_MB, fold_key, parse_toml, read_toml
from castwell.core.display import System
from castwell.core.errors import InputError
from castwell.core.files import safe_name, write_atomically
from castwell.core.names import name_key
from castwell.core.pile import PileFile, pile_file_from
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.editing.toml_text import Changes, changed_text, steps_of, text_of
from castwell.site.job.config import JOB_FILE, findings_in, job_file, job_from
from castwell.site.job.folder import is_pour, toml_files
from castwell.site.job.job import Job
from castwell.site.job.keys import Keys, flattened, look_up, nested, overlay, readable
from castwell.site.job.matching import Names
from castwell.site.methods import keys_for, method_named
from castwell.site.verdict.pours import plan_of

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
    _write(path, changed_text(path, {**naming, **changes}), partial(_check_pile, job, name, path, _touched(changes)))


def rewrite(folder: Path, job: Job | None, path: Path, before: str, text: str) -> None:
    """Give a description a new text, unless its text is no longer ``before``. ``job`` is as last read, if ever."""

    def check(keys: Keys) -> None:
        tests = [method for method in METHODS if look_up(keys, method) is not None]
        if path == job_file(folder):
            _check_job(path, tests, keys)
        elif is_pour(keys):
            _check_pour(path, keys)
        elif job:  # a file that is no pile's may be a mix, which its pile checks
            named = Names(entry.name for entry in job.entries).spelt(str(look_up(keys, "name") or path.stem))
            if piles := named or [entry.name for entry in job.entries if entry.path == path]:
                _check_pile(job, piles[0], path, tests, keys)

    if text_of(path) != before:
        raise messages.TEXT_CHANGED(path)
    _write(path, text.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in before else "\n"), check)


def try_pile(job: Job, name: str, changes: Changes) -> PileFile:
    """The pile as it would be with these changes to its own file as that is now. Nothing is written."""
    path = own_file(job, name)
    keys = _layered(job, name, tomllib.loads(changed_text(path, changes)) if changes else own_keys(job, name))
    return pile_file_from(keys, path if path.exists() else job.entry(name).path, job.folder)


def own_keys(job: Job, name: str) -> Keys:
    """What a pile's own file says."""
    return read_toml(path) if (path := own_file(job, name)).exists() else {}


def pile_keys(job: Job, name: str) -> Keys:
    """What the job's defaults, the schedule and its own file together say of a pile."""
    return _layered(job, name, own_keys(job, name))


def try_slab(path: Path, changes: Changes) -> Any:
    """The plan of a pour as it would be with these changes. Nothing is written."""
    return plan_of(tomllib.loads(changed_text(path, changes)), path)


def edit_slab(path: Path, changes: Changes) -> None:
    _write(path, changed_text(path, changes), partial(_check_pour, path))


def new_slab(folder: Path, name: str, units: System) -> Path:
    """Write the file of a usual raft, to be changed."""
    path = _free_path(folder, name, lambda path: False)
    edit_slab(path, {"name": name} | {key: pair[units == "us"] for key, pair in _NEW_POUR.items()})
    return path


def _check_pour(path: Path, keys: Keys) -> None:
    """A log may be matched to it by the job, so its other keys under ``readings`` need no file beside them."""
    name = str(look_up(keys, "name") or path.stem)
    for other in (other for other in toml_files(path.parent) if other != path):
        theirs = _keys_if_any(other)
        if is_pour(theirs) and name_key(str(look_up(theirs, "name") or other.stem)) == name_key(name):
            raise messages.NAME_TAKEN(what="pour", name=name)
    plan_of(overlay({"readings": {"file": "log.csv"}}, keys) if look_up(keys, "readings") else keys, path)


def _keys_if_any(path: Path) -> Keys:
    with suppress(InputError):
        return read_toml(path)
    return {}


def own_file(job: Job, name: str) -> Path:
    """Where a pile's own file is or would be. ``job`` may have been read before the file was made."""

    def is_own(path: Path) -> bool:
        return path not in job.slabs and name_key(str(look_up(read_toml(path), "name") or path.stem)) == name_key(name)

    entry = next((entry for entry in job.entries if entry.name == name), None)
    if entry is None and (like := Names(entry.name for entry in job.entries).spelt(name)):
        raise messages.NAME_TAKEN(what="pile", name=like[0])
    return entry.path if entry and entry.place is None else _free_path(job.folder, name, is_own)


def _free_path(folder: Path, name: str, will_do: Callable[[Path], bool]) -> Path:
    """Names that differ only in letter case are one name on Windows."""
    stem, taken = safe_name(name).partition("~")[0], {path.name.casefold(): path for path in folder.iterdir()}
    for number in count(1):
        file = f"{stem}~{number}.toml" if number > 1 else f"{stem}.toml"
        if (there := taken.get(file.casefold())) and there.name.lower() != JOB_FILE and will_do(there):
            return there
        if there is None and file.lower() != JOB_FILE:
            break
    return folder / file


def _layered(job: Job, name: str, own: Keys) -> Keys:
    """Which files a pile has is as the job found it, since a retest may have followed those that the pile names."""
    row = next((row.keys for row in job.schedule.rows if row.name == name), {}) if job.schedule else {}
    known = flattened(next((entry.keys for entry in job.entries if entry.name == name), {}))
    keys = overlay(overlay(job.defaults, row), own)
    matched = {(file.method, file.key) for file in job.files if name in file.piles and not file.why}
    for path in (f"{method}.{key}" for method, key in matched if method in METHODS):
        keys = overlay(keys, nested(path, known.get(path)))
    return readable(overlay(keys, {"name": name}))


def _touched(changes: Changes) -> list[str]:
    """Only the tests that are changed are checked, so that a fault in one doesn't lock the others."""
    return [method for method in METHODS if any(steps_of(key)[0] == method for key in changes)]


def _check_job(path: Path, tests: Sequence[str], keys: Keys) -> None:
    """Each pile adds to the defaults, so they are checked key by key, and not for how they fit together."""
    tables = {key.table for key in keys_for(*tests) if key.table}
    for error in _refusals(path, tests, job_from(keys, path)[1]):
        if fold_key(error.place) not in tables:
            raise error


def _check_pile(job: Job, name: str, path: Path, tests: Sequence[str], own: Keys) -> None:
    """What a test's table lacked already must not keep a good value from being saved."""
    keys, before = (_layered(job, name, each) for each in (own, _keys_if_any(path)))
    known = {str(error) for error in _refusals(path, tests, before) if fold_key(error.place) in tests}
    for error in _refusals(path, tests, keys):
        if str(error) not in known:
            raise error
    length_m = pile_file_from(overlay({"diameter": "1 m"}, keys), path).pile.design_length_m
    for finding in findings_in({"finding": look_up(own, "finding") or ()}, path):
        if not finding.lies_within(length_m) and look_up(own, "finding") != look_up(before, "finding"):
            raise messages.TOO_DEEP(depth_m=finding.deepest_m, toe_m=length_m or 0)


def _refusals(path: Path, tests: Sequence[str], keys: Keys) -> Iterator[InputError]:
    """Of a pile, if it had a size and these tests' readings."""
    stand_in = {"diameter": "1 m"} | {method: {"readings": "readings.csv"} for method in tests}
    try:
        file = pile_file_from(overlay(stand_in, keys), path)
        findings_in(file.tables, path)
    except InputError as error:
        yield error
        return
    for method in tests:
        try:
            file.section(method, method_named(method).config)
        except InputError as error:
            yield error


def _write(path: Path, text: str, check: Callable[[Keys], object]) -> None:
    if len(text.encode()) > LIMIT_MB * 1e6:
        raise messages.TEXT_TOO_LONG(path, limit_mb=LIMIT_MB)
    check(parse_toml(text, path))
    write_atomically(path, text if text.strip() else "\n")
