"""A pile's keys, laid over one another: the job's defaults, its schedule row, its own file, and a command's options."""

from collections.abc import Iterator, Mapping
from typing import Any

from castwell.core.descriptions import fold_key
from castwell.core.errors import InputError

Keys = dict[str, Any]

# Ways to say the same thing. A layer that uses one hides the other in the layers below it.
_RIVALS = (({"diameter"}, {"width", "thickness"}), ({"cover"}, {"cage_diameter"}), ({"cast"}, {"cast_date"}))


def overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> Keys:
    """``below`` with whatever ``above`` gives, whatever the keys' letter case. None gives nothing."""
    given = {fold_key(key) for key, value in above.items() if value is not None}
    hidden = {key for pair in _RIVALS for ours, theirs in (pair, pair[::-1]) if ours & given for key in theirs}
    merged = {key: value for key, value in below.items() if fold_key(key) not in hidden}
    spelling = {fold_key(key): key for key in merged}
    for name, value in above.items():
        key = spelling.pop(fold_key(name), name)  # once only, so that a key given twice is still refused
        if isinstance(value, Mapping) and isinstance(under := merged.get(key, {}), Mapping):
            if (table := overlay(under, value)) or not value:
                merged[key] = table
        elif value is not None:
            merged[key] = value
    return merged


def faults_in(keys: Mapping[str, Any]) -> Iterator[InputError]:
    """A schedule's cell that can't be read has its error for a value, until a later layer gives that key."""
    for value in keys.values():
        yield from faults_in(value) if isinstance(value, Mapping) else [value] * isinstance(value, InputError)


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
    """``nested("thermal.cover", x)`` is ``{"thermal": {"cover": x}}``."""
    for key in reversed(dotted.split(".")):
        value = {key: value}
    return value
