"""The `Method` that goes by each name, and the keys that all of them declare."""

from functools import cache
from pkgutil import resolve_name

from castwell.core.keys import Key, keys_of
from castwell.core.pile import Pile
from castwell.methods import METHODS
from castwell.report.method import Method


def method_named(name: str) -> Method:
    """Imported on first use, so that a job pays only for the tests that it has."""
    listed = METHODS[name]
    return listed if isinstance(listed, Method) else resolve_name(listed)


def register(method: Method) -> None:
    """Add a pile method from outside castwell. Jobs opened from now on match, judge and report its tests."""
    METHODS[method.name] = method


def declared_keys(table: str = "") -> tuple[Key, ...]:
    """Those of a method's table; or with none, the pile's own."""
    return keys_of(method_named(table).config, table) if table else keys_of(Pile)


@cache
def flagged(table: str, flag: str) -> tuple[str, ...]:
    """The names of the keys in a table that have a flag of `Key`, such as ``of_one_record``."""
    return tuple(key.name for key in declared_keys(table) if key.table == table and getattr(key, flag))


def keys_for(*methods: str) -> tuple[Key, ...]:
    """A pile's own keys, and those of these methods."""
    return tuple(key for table in ("", *methods) for key in declared_keys(table))
