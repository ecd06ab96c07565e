"""Digests that tell whether a test must be analysed again, and whether a decision still stands."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import castwell
from castwell.core.errors import InputError
from castwell.core.files import expand
from castwell.core.pile import PileFile
from castwell.core.result import digest
from castwell.core.tables.sheets import LIMIT_MB
from castwell.report.method import Method
from castwell.site.job.keys import look_up, readings_in, without
from castwell.site.methods import OF_ONE_RECORD
from castwell.site.record.history import Stored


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


def described(file: PileFile, method: str, *leaving_out: str) -> Any:
    """What a pile's description says to a method: the same wherever the job's folder is, and when keys are added."""
    left_out: Any = {"position_m": True, "concrete": {"mix"}} | dict.fromkeys(leaving_out, True)
    pile = file.pile.model_dump(exclude=left_out, exclude_defaults=True)
    return pile, without(file.tables[method], *leaving_out)


def stored_under(method: Method, file: PileFile, settings: Mapping[str, Any]) -> Stored:
    paths = method.inputs_of(file)
    try:
        if unfit := [path for path in paths if not path.is_file() or path.stat().st_size > LIMIT_MB * 1e6]:
            raise InputError("this is no file of readings.", unfit[0])
        hashes = [digest(path) for path in paths]
    except OSError as error:
        raise InputError(f"the file can't be read ({error.strerror}).", error.filename) from error
    given = {name: getattr(value, "identifier", value) for name, value in settings.items() if value is not None}
    key = fingerprint(program(method.name), method.name, described(file, method.name), hashes, given)
    table = file.tables[method.name]
    named = set(expand(file.path.parent / name for name in readings_in(file.tables, method.name)))
    own = {path: each for path, each in zip(paths, hashes, strict=True) if path in named or not named}
    picks = {name: look_up(table, name) for name in OF_ONE_RECORD.get(method.name, ()) if look_up(table, name)}
    digests = fingerprint(sorted(own.values())), fingerprint(picks) if picks else None, fingerprint(sorted(hashes))
    return Stored(file.pile.name, method.name, key, *digests, tuple(path.name for path in own))
