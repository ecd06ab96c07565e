"""TOML files that describe something, checked against a model, with errors in the user's own words."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from castwell.core import messages
from castwell.core.errors import InputError
from castwell.core.files import decode, fenced, read_bytes

LIMIT_MB = 1
MOST_KEY_PARTS = 32  # the parser's memory grows with the square of this
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\]|\\.)*+"|'[^']*+')[ \t]*+){{{MOST_KEY_PARTS}}}""")
_PROBLEMS = {
    "missing": messages.KEY_MISSING,
    "string_too_short": messages.KEY_EMPTY,
    "model_type": messages.NEEDS_TABLE,
    "tuple_type": messages.NEEDS_LIST,
    "list_type": messages.NEEDS_LIST,
}
_MOST_PROBLEMS = 5


def fold_key(key: object) -> str:
    """A key as castwell spells it: lower case, with underscores between its words."""
    return _folded(str(key))


@lru_cache(4096)  # each pile of a job has the same keys
def _folded(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().lower())


class UnknownKeyError(InputError):
    """A key that doesn't belong, with the nearest one that does."""

    def __init__(self, key: str, known: Collection[str]) -> None:
        near = difflib.get_close_matches(fold_key(key), known, n=1, cutoff=0.7)
        error = messages.KEY_MISSPELT(near=near[0]) if near else messages.KEY_UNKNOWN(known=list(known))
        vars(self).update(vars(error), key=key)


def match_keys(data: Mapping[str, Any], known: Iterable[str]) -> dict[str, Any]:
    """``data`` with its keys spelt as in ``known``, whatever their letter case."""
    spelling = {fold_key(key): key for key in known}
    matched = {}
    for written, value in data.items():
        key = spelling.get(fold_key(written))
        if key is None:
            raise UnknownKeyError(written, spelling.values())
        if key in matched:
            raise messages.KEY_TWICE(name=written)
        matched[key] = value
    return matched


class Description(BaseModel):
    """Something that a user describes. Attributes carry their unit (``diameter_m``); keys don't (``diameter``)."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @classmethod
    def file_keys(cls) -> list[str]:
        """The keys that a file may use."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def trusted(cls, **attributes: Any) -> Self:
        """Made by a program from metric values, which are not checked."""
        return cast(Self, cls.model_construct(**attributes))

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, data: Any) -> Any:
        return match_keys(data, cls.file_keys()) if isinstance(data, Mapping) else data


Model = TypeVar("Model", bound=BaseModel)


def _resolve(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path) or not str(value).strip():
        raise messages.NO_FILE_NAME()
    if re.search(r"[\x00-\x1f]", str(value)):
        raise messages.BACKSLASH()
    return fenced((info.context or {}).get("folder", Path()) / str(value).replace("\\", "/"))


RelativePath = Annotated[Path, BeforeValidator(_resolve)]
"""A path that counts from the folder of the file that names it."""


Folded = BeforeValidator(fold_key)
"""For a word from a fixed list, in any letter case."""

OneOrMany = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
"""For a tuple that may be written as its one item."""


def between(low: float, high: float, unit: str) -> AfterValidator:
    """Physical bounds for a quantity, to catch a slip of the unit: ``Annotated[Length, between(0.1, 6, "m")]``."""
    return AfterValidator(partial(_within, low=low, high=high, unit=unit))


def _within(value: float, *, low: float, high: float, unit: str) -> float:
    if not low <= value <= high:
        raise messages.OUT_OF_RANGE(value=value, low=low, high=high, unit=unit)
    return value


def read_toml(path: Path) -> dict[str, Any]:
    """The keys and values of a TOML file."""
    return parse_toml(decode(read_bytes(path, LIMIT_MB), path), path)


def parse_toml(written: str, path: Path) -> dict[str, Any]:
    """``path`` is named in errors."""
    lines = re.split(r"\r\n?|\n", written.replace("\N{NO-BREAK SPACE}", " "))
    for line, text in enumerate(lines, 1):
        if _DEEP_KEY.search(text):
            raise messages.KEY_TOO_DEEP(path, f"line {line}", most=MOST_KEY_PARTS)
    try:
        return tomllib.loads("\n".join(lines))
    except RecursionError as error:
        raise messages.NESTED(path) from error
    except ValueError as error:
        cause, _, position = str(error).partition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", position)) else len(lines)
        text = lines[line - 1].strip()[:80]
        refusal = messages.BAD_TOML_PATH if "\\" in text else messages.BAD_TOML
        raise refusal(path, f"line {line}", text=text, why=cause) from error


def validate(
    data: Mapping[str, Any], model: type[Model], path: Path, table: str | None = None, folder: Path | None = None
) -> Model:
    """``data``, or its ``table``, as a ``model``. ``path`` is named in errors.

    Relative paths count from ``folder``, or else from that of ``path``.
    The error has the code and the dotted key of the first problem, and tells of the next few too.
    """
    within = () if table is None else (table,)
    try:
        return model.model_validate(data if table is None else data[table], context={"folder": folder or path.parent})
    except ValidationError as error:
        first, *others = (_explain(problem, data, within) for problem in error.errors()[:_MOST_PROBLEMS])
        if others:
            first.cause, first.advice = " Also, ".join([first.said, *map(str, others)]), ""
        raise first.at(path) from None


def read_description(path: Path | str, model: type[Model]) -> Model:
    """A whole TOML file, such as a mix, as a ``model``."""
    return validate(read_toml(Path(path)), model, Path(path))


def _explain(problem: Mapping[str, Any], data: Any, within: tuple[str, ...]) -> InputError:
    """One of pydantic's errors. Its place has the keys as the user wrote them, and its key as castwell spells them."""
    error = problem.get("ctx", {}).get("error")
    if not isinstance(error, InputError):
        general = f"{problem['msg'].replace('Input should', 'this should')}, not {problem['input']!r:.60}."
        error = _PROBLEMS.get(problem["type"], messages.KEY_INVALID)(
            why=error if isinstance(error, ValueError) else general
        )
    place, keys = "", list[str]()
    for step in (*within, *problem["loc"], *([error.key] if isinstance(error, UnknownKeyError) else [])):
        if isinstance(step, int):
            place += f" {step + 1}"
            data = data[step] if isinstance(data, list | tuple) and step < len(data) else None
        elif isinstance(data, Mapping):  # a step below a plain value is pydantic's name for a type, not a key
            key = next((key for key in data if fold_key(key) == fold_key(step)), step)
            place, keys, data = f"{place}.{key}", [*keys, fold_key(key)], data.get(key)
    if error.key and not {fold_key(part) for part in error.key.split(".")} & {*keys}:  # a key within the table
        keys.append(error.key)
    error = error.at(None, place.lstrip("."))
    error.key = error.key if "." in (error.key or "") else ".".join(keys) or None
    return error
