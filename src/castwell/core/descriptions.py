"""TOML files that describe something, checked against a model, with errors in the user's own words."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import partial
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
_CAUSES = {
    "missing": "this key is missing.",
    "string_too_short": "this is empty.",
    "model_type": "this must be a table of keys and values.",
    "tuple_type": "this must be a list. For a list of tables, double the brackets: [[...]].",
    "list_type": "this must be a list. For a list of tables, double the brackets: [[...]].",
}


def fold_key(key: object) -> str:
    """A key as castwell spells it: lower case, with underscores between its words."""
    return re.sub(r"[\s-]+", "_", str(key).strip().lower())


class UnknownKeyError(ValueError):
    """A key that doesn't belong, with the nearest one that does."""

    def __init__(self, key: str, known: Iterable[str]) -> None:
        self.key, known = key, list(known)
        near = difflib.get_close_matches(fold_key(key), known, n=1, cutoff=0.7)
        advice = f'Did you mean "{near[0]}"?' if near else f"The keys here are: {', '.join(known)}."
        super().__init__(f"this key is unknown. {advice}")


def match_keys(data: Mapping[str, Any], known: Iterable[str]) -> dict[str, Any]:
    """``data`` with its keys spelt as in ``known``, whatever their letter case."""
    spelling = {fold_key(key): key for key in known}
    matched = {}
    for written, value in data.items():
        key = spelling.get(fold_key(written))
        if key is None:
            raise UnknownKeyError(written, spelling.values())
        if key in matched:
            raise ValueError(f'the key "{written}" is given twice.')
        matched[key] = value
    return matched


class Description(BaseModel):
    """Something that a user describes. Attributes carry their unit (``diameter_m``); keys don't (``diameter``)."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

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
        raise ValueError('write a file name in quotes, such as "P001.csv".')
    if re.search(r"[\x00-\x1f]", str(value)):
        raise ValueError("in double quotes, a backslash starts a special character. Write the path with / instead.")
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
        raise ValueError(f"{value:g} {unit} is outside {low:g} to {high:g} {unit}. Check the number and its unit.")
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
        raise InputError("this is not valid TOML: its brackets are nested too deeply.", path) from error
    except ValueError as error:
        cause, _, position = str(error).partition(" (at ")
        line = int(found[1]) if (found := re.match(r"line (\d+)", position)) else len(lines)
        text = lines[line - 1].strip()[:80]
        advice = (
            "Write paths with /." if "\\" in text else 'Text and quantities go in straight quotes: length = "12 m".'
        )
        raise InputError(f"`{text}` is not valid TOML ({cause}). {advice}", path, f"line {line}") from error


def validate(data: Mapping[str, Any], model: type[Model], path: Path, table: str | None = None) -> Model:
    """``data``, or its ``table``, as a ``model``. ``path`` is named in errors, and relative paths count from it."""
    within = () if table is None else (table,)
    try:
        return model.model_validate(data if table is None else data[table], context={"folder": path.parent})
    except ValidationError as error:
        problems = [_explain(problem, data, within) for problem in error.errors()]
        (place, cause), others = problems[0], problems[1:5]
        raise InputError(" Also, ".join([cause, *(": ".join(filter(None, o)) for o in others)]), path, place) from None


def read_description(path: Path | str, model: type[Model]) -> Model:
    """A whole TOML file, such as a mix, as a ``model``."""
    return validate(read_toml(Path(path)), model, Path(path))


def _explain(problem: Mapping[str, Any], data: Any, within: tuple[str, ...]) -> tuple[str, str]:
    """Where one of pydantic's errors is, with the keys as the user wrote them, and its cause."""
    raised = problem.get("ctx", {}).get("error")
    steps = (*within, *problem["loc"], *([raised.key] if isinstance(raised, UnknownKeyError) else []))
    place = ""
    for step in steps:
        if isinstance(step, int):
            place += f" {step + 1}"
            data = data[step] if isinstance(data, list | tuple) and step < len(data) else None
        elif isinstance(data, Mapping):  # a step below a plain value is pydantic's name for a type, not a key
            key = next((key for key in data if fold_key(key) == fold_key(step)), step)
            place += f".{key}"
            data = data.get(key)
    if isinstance(raised, ValueError):
        return place.lstrip("."), str(raised)
    general = f"{problem['msg'].replace('Input should', 'this should')}, not {problem['input']!r:.60}."
    return place.lstrip("."), _CAUSES.get(problem["type"], general)
