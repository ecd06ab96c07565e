"""Changing a TOML file's text as a person would: comments and spelling stay.

A change is a path of keys, dotted or as a tuple, and its new value. None removes the key.
"""

import re
import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from copy import deepcopy
from itertools import product
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import AoT, Comment, Table, Whitespace

from castwell.core.descriptions import LIMIT_MB, fold_key, parse_toml
from castwell.core.files import decode, read_bytes
from castwell.site import messages

Changes = Mapping[Any, Any]


def text_of(path: Path) -> str:
    """Empty if there is no such file."""
    return decode(read_bytes(path, LIMIT_MB), path) if path.exists() and path.stat().st_size else ""


def changed_text(path: Path, changes: Changes) -> str:
    """The file's text with the changes made, and with its own line endings."""
    text = text_of(path).replace("\N{NO-BREAK SPACE}", " ")
    parse_toml(text, path)  # refuses a broken file, in the usual words
    document = tomlkit.parse(re.sub(r"\r\n?", "\n", text))
    meant = document.unwrap()
    for (key, value), keys in product(changes.items(), (document, meant)):
        _set(keys, steps_of(key), deepcopy(value), path)
    changed = tomlkit.dumps(document).lstrip("\n") or "\n"
    with suppress(tomllib.TOMLDecodeError):
        if _filled(tomllib.loads(changed)) == _filled(meant):
            return changed.replace("\n", "\r\n" if "\r\n" in text else "\n")
    raise messages.TANGLED(path)


def _filled(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Without empty tables. One that had no heading of its own goes with its last key."""
    inner = {key: _filled(value) if isinstance(value, Mapping) else value for key, value in keys.items()}
    return {key: value for key, value in inner.items() if value != {}}


def steps_of(key: str | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(key.split(".")) if isinstance(key, str) else key


def _set(table: MutableMapping[str, Any], steps: tuple[str, ...], value: Any, path: Path, fold: Any = fold_key) -> None:
    key = next((key for key in table if fold(key) == fold(steps[0])), steps[0])
    if len(steps) == 1:
        return _assign(table, key, value)
    if key not in table:
        if value in (None, []):
            return None
        _add(table, key, {})
    if not isinstance(table[key], MutableMapping):
        raise messages.NO_TABLE(path, key)
    return _set(table[key], steps[1:], value, path, str.casefold if steps[0] == "columns" else fold_key)


def _assign(table: MutableMapping[str, Any], key: str, value: Any) -> None:
    """Whatever stays the same is left as it was written."""
    old = table.get(key)
    if value is None or value == []:
        table.pop(key, None)
    elif old is None:
        _add(table, key, value)
    elif isinstance(old, MutableMapping) and isinstance(value, Mapping):
        _merge(old, value)
    elif isinstance(old, AoT) and isinstance(value, list):
        if len(old) == len(value):
            for item, new in zip(old, value, strict=True):
                _merge(item, new)
        else:
            unused = list(old)
            kept = [unused.pop(unused.index(new)) if new in unused else new for new in value]
            table[key] = tomlkit.item(kept)
    elif old != value:
        table[key] = value


def _merge(table: MutableMapping[str, Any], new: Mapping[str, Any]) -> None:
    spelling = {fold_key(key): key for key in table}
    for key, value in new.items():
        _assign(table, spelling.pop(fold_key(key), key), value)
    for key in spelling.values():
        del table[key]


def _add(table: MutableMapping[str, Any], key: str, value: Any) -> None:
    """A comment that stands apart at a table's end heads the next table, so a new key goes above it."""
    if type(table) is not dict and not isinstance(table, TOMLDocument):
        headed = isinstance(table, Table) and not table.is_super_table()
        value = value if headed and isinstance(value, list) else _inline(value)
    body = table.value.body if isinstance(table, Table) else []
    start = len(body)
    for place in reversed(range(len(body))):
        if not isinstance(body[place][1], Comment | Whitespace):
            break
        start = place if isinstance(body[place][1], Whitespace) else start
    tail = body[start:]
    del body[start:]
    table[key] = value
    body += tail


def _inline(value: Any) -> Any:
    """A table with a heading of its own would take in the dotted keys that follow it."""
    if isinstance(value, Mapping):
        (table := tomlkit.inline_table()).update(value)
        return table
    if isinstance(value, list):
        (items := tomlkit.array()).extend(map(_inline, value))
        return items
    return value
