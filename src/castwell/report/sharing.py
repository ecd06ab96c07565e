"""How a method packs one test to be shared: as numbers and castwell's own words, with nothing that a user wrote."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from castwell.core.descriptions import Description
from castwell.core.keys import Key, keys_of
from castwell.core.reasons import Message
from castwell.core.result import Result

Numbers = Mapping[str, NDArray[np.floating]]
"""A table, by its columns."""
Words = Mapping[str, Callable[[Any], Any]]
"""By a key's name, what is shared in place of its value."""
_LOCATES = re.compile(r"elevation|^position$|easting|northing")
_HOLD_NUMBERS = ("quantity", "share", "number", "count", "flag", "choice", "pair", "rows")


class PackedTest(NamedTuple):
    """One test, as it is shared.

    Attributes
    ----------
    keys
        The method's table, as `plain_keys` gives it.
    facts, tables
        What its files held: single values as JSON takes them, and tables of numbers.
    reasons
        The faults and doubts that arose while its files were read. Only their codes are shared.
    """

    keys: dict[str, Any]
    facts: dict[str, Any]
    tables: Mapping[str, Numbers]
    reasons: Iterable[Message] = ()


@dataclass(frozen=True)
class Sharing:
    """What a method needs so that its tests can be shared.

    Attributes
    ----------
    pack
        ``pack(pile_file, **settings)`` reads a test, and gives it with nothing that could tell whose it is.
    check
        ``check(pile, test, facts, tables, model=None)`` judges it again. ``test`` is of the method's ``config``.
    """

    pack: Callable[..., PackedTest]
    check: Callable[..., Result[Any]]


def plain_keys(description: Description, words: Words | None = None) -> dict[str, Any]:
    """A description as a file would hold it, with only its numbers and its choices from fixed lists.

    Text, names, files, dates, elevations and plan positions are left out. This goes by a key's type, so a new key leaks
    nothing. ``words`` gives what to share for such a key, where a check needs it.

    >>> from castwell.core.pile import Pile
    >>> plain_keys(Pile.model_validate({"name": "Pier 3", "diameter": "900 mm", "head_elevation": "31 m"}))
    {'diameter': '0.9 m'}
    """
    plain: dict[str, Any] = {}
    for key in keys_of(type(description)):
        value: Any = description
        for name in key.path.split("."):
            fields = type(value).model_fields
            value = getattr(value, next(each for each, field in fields.items() if (field.alias or each) == name))
        if value is None or (value == key.default and not key.required):
            continue
        if words and key.name in words:
            value = words[key.name](value)
        elif key.takes in _HOLD_NUMBERS and not _LOCATES.search(key.name):
            value = _written(key, value, words)
        else:
            continue
        if value is not None:
            table = plain
            for name in filter(None, key.table.split(".")):
                table = table.setdefault(name, {})
            table[key.name] = value
    return plain


def _written(key: Key, value: Any, words: Words | None) -> Any:
    if key.takes == "rows":
        return [plain_keys(row, words) for row in value]
    if key.takes == "pair":
        return [_written(part, half, words) for part, half in zip(key.parts, value, strict=True)]
    if key.takes == "quantity":
        return [amount(each, key.unit) for each in value] if key.many else amount(value, key.unit)
    return list(value) if key.many else value


def amount(value: float, unit: str | None) -> str:
    """A quantity as a file gives it. Twelve digits keep the value, and drop the noise of converting it."""
    return f"{np.format_float_positional(value, 12, fractional=False, trim='-')} {unit}"


def withheld(reason: str) -> str | None:
    """In place of an engineer's reason, since a check may ask whether one was given."""
    return "withheld" if reason.strip() else None
