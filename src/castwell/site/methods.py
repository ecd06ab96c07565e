"""The `Method` that goes by each name."""

from pkgutil import resolve_name

from castwell.core.keys import Key, keys_of
from castwell.core.pile import Pile
from castwell.methods import METHODS
from castwell.report.method import Method

OF_ONE_RECORD = {"echo": ("toe", "pick", "leave_out", "keep"), "load": ("fit_points",)}
"""The keys that hold the engineer's reading of one record, and mean nothing for another."""


def method_named(name: str) -> Method:
    """Imported on first use, so that a job pays only for the tests that it has."""
    listed = METHODS[name]
    return listed if isinstance(listed, Method) else resolve_name(listed)


def keys_for(*methods: str) -> tuple[Key, ...]:
    """A pile's own keys, and those of these methods."""
    return (*keys_of(Pile), *(each for name in methods for each in keys_of(method_named(name).config, name)))


def register(method: Method) -> None:
    """Add a pile method from outside castwell. Jobs opened from now on match, judge and report its tests."""
    METHODS[method.name] = method
