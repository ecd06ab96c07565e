"""Digests that tell whether a test must be analysed again, and whether a decision still stands."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import castwell
from castwell.core.files import expand
from castwell.core.pile import PileFile
from castwell.core.result import digest
from castwell.core.tables.sheets import LIMIT_MB
from castwell.report.method import Method
from castwell.site import messages
from castwell.site.job.keys import flattened, is_limit, look_up, readings_in, without
from castwell.site.methods import flagged


class Stored(NamedTuple):
    """What is known of a test before its analysis.

    Attributes
    ----------
    key
        A digest of all that the result depends on, castwell included.
    data
        A digest of what it rests on: not of the names of its files, nor of the units that it is shown in.
    readings, inputs, picks
        Digests of the test's own files, of every file that it reads, and of the engineer's reading of this record.
    paths, held_against
        The test's own files; and the keys that it is held against.
    """

    pile: str
    method: str
    key: str
    data: str
    readings: str
    inputs: str
    picks: str | None
    paths: tuple[Path, ...]
    held_against: tuple[str, ...]


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


@cache
def program(*packages: str) -> str:
    """Of the code and models in these packages of castwell. Two checkouts may share a version number."""
    root, whole = Path(castwell.__file__).parent, hashlib.sha256(castwell.__version__.encode())
    for package in ("core", "concrete", "learning", *packages):
        for path in sorted((root / package).rglob("*")):
            if path.suffix in (".py", ".safetensors"):
                whole.update(path.read_bytes())
    return whole.hexdigest()


def _pile_keys(file: PileFile, *leaving_out: str) -> dict[str, Any]:
    """The same wherever the job's folder is, and when castwell gains keys."""
    left_out: Any = dict.fromkeys(("position_m", "boring_log", "structure", *leaving_out), True) | {"concrete": {"mix"}}
    return file.pile.model_dump(exclude=left_out, exclude_defaults=True)


def data_of(file: PileFile, method: str | None = None) -> Any:
    """What a description says of a pile and of one test, without the keys that only name or show that."""
    pile = _pile_keys(file, *flagged("", "only_shows"), "zone")  # a schedule's column that was not always read
    return (pile, without(file.tables[method], *flagged(method, "only_shows"))) if method else pile


def stored_under(method: Method, file: PileFile, settings: Mapping[str, Any]) -> Stored:
    paths, name, table = method.inputs_of(file), method.name, file.tables[method.name]
    try:
        if unfit := [path for path in paths if not path.is_file() or path.stat().st_size > LIMIT_MB * 1e6]:
            raise messages.NOT_READINGS(unfit[0])
        hashes = [digest(path) for path in paths]
    except OSError as error:
        raise messages.UNREADABLE(error.filename, why=error.strerror) from error
    given = {key: getattr(value, "identifier", value) for key, value in settings.items() if value is not None}
    named = set(expand(file.folder / each for each in readings_in(file.tables, name)))
    own = {path: each for path, each in zip(paths, hashes, strict=True) if path in named or not named}
    picks = {key: look_up(table, key) for key in flagged(name, "of_one_record") if look_up(table, key)}
    return Stored(
        pile=file.pile.name,
        method=name,
        key=fingerprint(program(name), _plug_in(method), name, _pile_keys(file), table, hashes, given),
        data=fingerprint(data_of(file, name), sorted(hashes)),
        readings=fingerprint(sorted(own.values())),
        inputs=fingerprint(sorted(hashes)),
        picks=fingerprint(picks) if picks else None,
        paths=tuple(own),
        held_against=tuple(filter(is_limit, flattened(table, name))),
    )


def _plug_in(method: Method) -> str | None:
    """Of the file that holds a method's check, if that is not castwell's."""
    inside = method.analyse.__module__.startswith("castwell.")
    return None if inside else digest(Path(inspect.getfile(method.analyse)))
