"""The pile file: a pile, and one table for each method that tests it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from castwell.core import messages
from castwell.core.descriptions import (
    Model,
    UnknownKeyError,
    fold_key,
    read_toml,
    validate,
)
from castwell.core.pile.design import Pile
from castwell.methods import METHODS


@dataclass(frozen=True)
class PileFile:
    """A checked pile, and the methods' tables, which each method checks for itself."""

    path: Path
    pile: Pile
    tables: Mapping[str, Any]
    home: Path | None = None

    @property
    def folder(self) -> Path:
        """What its relative paths count from: its own folder, or the ``home`` of a job whose schedule lies deeper."""
        return self.home or self.path.parent

    def has(self, name: str) -> bool:
        """Whether the file has the table ``[name]``."""
        return name in self.tables

    def section(self, name: str, model: type[Model]) -> Model:
        """The table ``[name]`` as a ``model``. An absent table will do if the model needs no key."""
        if not self.has(name) and any(field.is_required() for field in model.model_fields.values()):
            raise messages.NO_TABLE(self.path, name=name)
        return validate({name: self.tables.get(name, {})}, model, self.path, name, self.folder)


def read_pile_file(path: Path | str) -> PileFile:
    """Read and check a pile file."""
    return pile_file_from(read_toml(Path(path)), Path(path))


def pile_file_from(data: Mapping[str, Any], path: Path, home: Path | None = None) -> PileFile:
    """A pile from a pile file's keys. ``path`` gives the default name. Files count from its folder, or ``home``."""
    sections = (*METHODS, "simulate", "finding")
    known = [*Pile.file_keys(), *sections]
    own: dict[str, Any] = {}
    tables: dict[str, Any] = {}
    for written, value in data.items():
        if fold_key(written) not in known:
            raise UnknownKeyError(written, known).at(path, written)
        if fold_key(written) in tables:
            raise messages.TABLE_TWICE(path, written)
        if fold_key(written) in sections:
            tables[fold_key(written)] = value
        elif value is not None:
            own[written] = value
    if "name" not in map(fold_key, own):
        own["name"] = path.stem
    return PileFile(path, validate(own, Pile, path, folder=home).with_boring_log(), tables, home)
