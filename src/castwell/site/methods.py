"""The `Method` that goes by each name."""

from pkgutil import resolve_name

from castwell.methods import METHODS
from castwell.report.method import Method

OF_ONE_RECORD = {"echo": ("toe", "pick", "leave_out", "keep"), "load": ("fit_points",)}
"""The keys that hold the engineer's reading of one record, and mean nothing for another."""


def method_named(name: str) -> Method:
    """Imported on first use, so that a job pays only for the tests that it has."""
    listed = METHODS[name]
    return listed if isinstance(listed, Method) else resolve_name(listed)


def register(method: Method) -> None:
    """Add a pile method from outside castwell. Jobs opened from now on match, judge and report its tests."""
    METHODS[method.name] = method
