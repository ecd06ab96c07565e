"""A pile's keys, laid over one another: the job's defaults, its schedule row, its own file, and a command's options."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from castwell.core.descriptions import LIMIT_MB, fold_key, read_toml
from castwell.core.errors import InputError
from castwell.core.files import decode, read_bytes
from castwell.core.keys import rivals_of
from castwell.methods import METHODS
from castwell.site.methods import declared_keys

Keys = dict[str, Any]
_LINES_SEEN = 500


def overlay(below: Mapping[str, Any], above: Mapping[str, Any], table: str = "") -> Keys:
    """``below`` with whatever ``above`` gives, whatever the keys' letter case. None gives nothing.

    A key hides its rivals, which say the same in another way. ``table`` is the path of both in a pile file.
    """
    given = [fold_key(key) for key, value in above.items() if value is not None]
    hidden = {rival for key in given for rival in _rivals(table).get(key, ())} if below else set()
    merged = {key: value for key, value in below.items() if fold_key(key) not in hidden}
    spelling = {fold_key(key): key for key in merged}
    for name, value in above.items():
        key = spelling.pop(fold_key(name), name)  # once only, so that a key given twice is still refused
        if isinstance(value, Mapping) and isinstance(under := merged.get(key, {}), Mapping):
            if (inner := overlay(under, value, f"{table}.{fold_key(name)}".lstrip("."))) or not value:
                merged[key] = inner
        elif value is not None:
            merged[key] = value
    return merged


@cache
def _rivals(table: str) -> dict[str, set[str]]:
    """By name, for the keys directly in a table."""
    method = table.partition(".")[0]
    paths = rivals_of(key for key in declared_keys(method if method in METHODS else "") if key.table == table)
    return {path.rpartition(".")[2]: {each.rpartition(".")[2] for each in paths[path]} for path in paths}


def flattened(keys: Mapping[str, Any], table: str = "") -> Keys:
    """Each value under its dotted path, as castwell spells that."""
    flat = Keys()
    for name, value in keys.items():
        path = f"{table}.{fold_key(name)}".lstrip(".")
        flat |= flattened(value, path) if isinstance(value, Mapping) else {path: value}
    return flat


def is_limit(path: str) -> bool:
    """Whether a dotted key holds one of the specification's limits."""
    return "limits" in path.split(".")[:-1]


def gives_limits_or_findings(keys: Mapping[str, Any]) -> bool:
    """Whether a description holds what could make a pile or a pour fail, even if not quite in its right place."""
    return any(re.match(r"findings?(?:\.|$)|m(?:in|ax)_", path) or is_limit(path) for path in flattened(keys))


def keys_seen(path: Path) -> Keys:
    """A TOML file's keys; or if it is broken, what its lines seem to say, which only tells what the file is."""
    with suppress(InputError):
        return read_toml(path)
    keys, table = Keys(), ""
    with suppress(InputError):
        for line in decode(read_bytes(path, LIMIT_MB), path).splitlines()[:_LINES_SEEN]:
            if found := re.match(r"\s*\[+\s*([\w.-]{1,80})", line):
                table = f"{found[1]}."
                keys = overlay(keys, nested(found[1], {}))
            elif found := re.match(r"""\s*([\w.-]{1,80})\s*=\s*["'“]?([^"'”#]*)""", line):
                keys = overlay(keys, nested(table + found[1], found[2].strip()))
    return keys


def faults_in(keys: Mapping[str, Any]) -> Iterator[InputError]:
    """A schedule's cell that can't be read has its error for a value, until a later layer gives that key."""
    return (value for value in flattened(keys).values() if isinstance(value, InputError))


def readable(keys: Mapping[str, Any]) -> Keys:
    """Without the keys that `faults_in` finds."""
    good = ((key, value) for key, value in keys.items() if not isinstance(value, InputError))
    return {key: readable(value) if isinstance(value, Mapping) else value for key, value in good}


def look_up(keys: Mapping[str, Any], *path: str) -> Any:
    """The value under a path of keys, whatever their letter case; None if there is none."""
    value: Any = keys
    for step in path:
        value = next((v for k, v in value.items() if fold_key(k) == step), None) if isinstance(value, Mapping) else None
    return value


def readings_in(keys: Mapping[str, Any], method: str) -> list[str]:
    given = look_up(keys, method, "readings") or []
    return [str(each).replace("\\", "/") for each in (given if isinstance(given, list) else [given])]


def without(keys: Mapping[str, Any], *names: str) -> Keys:
    return {key: value for key, value in keys.items() if fold_key(key) not in names}


def nested(dotted: str, value: Any) -> Keys:
    """``nested("concrete.mix", x)`` is ``{"concrete": {"mix": x}}``."""
    for key in reversed(dotted.split(".")):
        value = {key: value}
    return value
