"""The one exception that stands for a user's mistake rather than castwell's."""

import copyreg
import importlib
from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import PurePath
from typing import Any, Self


class InputError(ValueError):
    """Input that castwell refuses. As text, it names the file, the place in it, and the cause.

    Attributes
    ----------
    cause, advice
        What is wrong; and what the engineer can do about it, which a client's report leaves out.
    path, place, key
        The file; the line or the table in it; and the dotted key that would put it right.
    code, values
        The kind of error, which stays the same between releases, and what its sentence was filled with.
    """

    def __init__(
        self,
        cause: str,
        path: PurePath | str | None = None,
        place: str | None = None,
        *,
        code: str = "input.refused",
        values: Mapping[str, Any] | None = None,
        key: str | None = None,
        advice: str = "",
    ) -> None:
        super().__init__(cause)
        self.cause, self.advice, self.path, self.place, self.key = cause, advice, path, place, key
        self.code, self.values = code, dict(values or {})

    def __str__(self) -> str:
        where = ", ".join(str(part) for part in (self.path, self.place) if part)
        return f"{where}: {self.said}" if where else self.said

    def __reduce__(self) -> tuple[Any, ...]:
        return copyreg.__newobj__, (type(self), self.cause), vars(self)  # type: ignore[attr-defined]

    @property
    def said(self) -> str:
        """The cause and the advice, without the file."""
        return f"{self.cause} {self.advice}".rstrip()

    def at(self, path: PurePath | str | None, place: str | None = None) -> Self:
        """The same error in this file, and at this place if one is given."""
        moved = copy(self)
        moved.path, moved.place = path, place or self.place
        return moved

    def within(self, folder: PurePath) -> Self:
        """The same error, with its file named from this folder on."""
        inside = isinstance(self.path, PurePath) and self.path != folder and self.path.is_relative_to(folder)
        return self.at(PurePath(str(self.path)).relative_to(folder).as_posix()) if inside else self

    def without_advice(self) -> str:
        """As a client's report prints it."""
        return str(InputError(self.cause, self.path, self.place))


class ColumnsError(InputError):
    """A table whose columns can't be placed. ``headings`` are the file's own, and ``advice`` says how to name them."""

    def __init__(self, lack: InputError, headings: Sequence[str], advice: str) -> None:
        vars(self).update(vars(lack), advice=f"{lack.advice} {advice}".strip(), key="columns")
        self.headings = headings


def require_extra(module: str, extra: str) -> Any:
    """Import a module that comes with one of castwell's extras, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:  # also from a version that is too old, or that lacks its own libraries
        raise InputError(f"this needs {module}.", code="install.extra", advice=how_to_install(extra)) from error


def how_to_install(extra: str) -> str:
    return f'In castwell\'s folder, run `uv sync --extra {extra}` or `pip install ".[{extra}]"`.'
