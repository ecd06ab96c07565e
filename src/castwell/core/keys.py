"""A key is declared once, on its field. Forms, schedule columns, options and the manual's tables follow from that.

The field's type gives the unit, the bounds and the choices, `key` gives the rest, and its docstring is the help.

>>> from castwell.core.pile import Pile
>>> volume = next(each for each in keys_of(Pile) if each.path == "concrete.volume")
>>> volume.label, volume.takes, volume.unit
('Volume placed', 'quantity', 'm3')
"""

import ast
import inspect
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

from castwell.core.descriptions import fold_key
from castwell.core.display import KINDS
from castwell.core.units import Angle, Share

Takes = Literal[
    "quantity", "share", "number", "count", "text", "choice", "flag", "date", "datetime", "file",
    "pair", "named", "rows",
]  # fmt: skip
_PLAIN: dict[Any, Takes] = {
    float: "number",
    int: "count",
    bool: "flag",
    date: "date",
    datetime: "datetime",
    Path: "file",
}
_KIND_OF_UNIT = {kind.held: name for name, kind in reversed(KINDS.items())}


@dataclass(frozen=True)
class Key:
    """One key of a description.

    Attributes
    ----------
    path, label
        As a file has it ("thermal.limits.min_cover"), and as a form does.
    takes, many, choices
        The sort of value, whether a list of them will do, and the words to choose from.
    parts
        The keys in each of its ``rows``; the halves of a ``pair``; or the value that goes with a name, if ``named``.
    unit, kind, bounds
        The unit that a quantity is held in, its kind in `core.display`, and its least and most in that unit.
    names
        Other headings of its column in a table: regular expressions in lower case, with spaces between words.
    option
        Its name on the command line, if not its own. None if it has no option.
    rivals
        Keys of its table that say the same in another way. Giving one hides the other in the layers below.
    group
        A title for keys that few tests need. A form folds them away under it.
    of_one_pile
        It makes no sense as a whole job's default.
    of_one_record
        It holds the engineer's reading of one record, and means nothing for another.
    overrules
        By it the engineer overrules a check, so the record keeps each change to it, as for ``of_one_record``.
    only_shows
        It names or shows the data, so that a change to it voids no decision.
    """

    path: str = ""
    label: str = ""
    takes: Takes = "text"
    many: bool = False
    choices: tuple[str, ...] = ()
    parts: tuple["Key", ...] = ()
    unit: str | None = None
    kind: str | None = None
    bounds: tuple[float, float] | None = None
    default: Any = None
    required: bool = False
    names: tuple[str, ...] = ()
    option: str | None = ""
    rivals: tuple[str, ...] = ()
    group: str = ""
    of_one_pile: bool = False
    of_one_record: bool = False
    overrules: bool = False
    only_shows: bool = False
    declared_in: tuple[type, str] | None = None

    @property
    def help(self) -> str:
        """What it means, in Markdown: its field's docstring. The source is read only when that is shown."""
        model, attribute = self.declared_in or (object, "")
        owner = next((each for each in model.__mro__ if attribute in inspect.get_annotations(each)), None)
        return _docstrings(owner.__module__).get((owner.__name__, attribute), "") if owner else ""

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def table(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def single(self) -> bool:
        """Whether one cell or one option can hold it."""
        return not self.parts


def key(name: str, label: str, default: Any = None, **more: Any) -> Any:
    """A field that a file calls ``name``. A ``default`` of ``...`` makes it required.

    ``more`` holds attributes of `Key`, and constraints of pydantic's such as ``ge``.
    """
    own = {each: more.pop(each) for each in list(more) if each in Key.__dataclass_fields__}
    field = Field(default, alias=name, **more)
    field.metadata.append(Key(label=label, **own))
    return field


@cache
def keys_of(model: type[BaseModel], table: str = "") -> tuple[Key, ...]:
    """Every key of a model, and of the tables inside it. Their paths start with ``table``."""
    found: list[Key] = []
    for attribute, field in model.model_fields.items():
        name = field.alias or attribute
        made = next((each for each in field.metadata if isinstance(each, Key)), None)
        made = replace(
            made or Key(label=name.replace("_", " ").capitalize()),
            path=f"{table}.{name}".lstrip("."),
            declared_in=(model, attribute),
            required=field.is_required(),
            default=None if field.is_required() else field.default,
        )
        held, _ = _unwrapped(field.annotation)
        if isinstance(held, type) and issubclass(held, BaseModel):
            found += [replace(each, group=each.group or made.group) for each in keys_of(held, made.path)]
        elif name != "format":
            found.append(_typed(made, field.annotation, field.metadata))
    return tuple(found)


def options_of(keys: Iterable[Key]) -> dict[str, Key]:
    """The keys that an option can set, by its name. Keys of several tables that share a name go by their paths."""
    offered = [each for each in keys if each.option or (each.single and each.option is not None)]
    uses = Counter(each.option or each.name for each in offered)
    return {
        each.option or (each.name if uses[each.name] == 1 else fold_key(each.path.replace(".", " "))): each
        for each in offered
    }


def rivals_of(keys: Iterable[Key]) -> dict[str, set[str]]:
    """For each key's path, the paths of those that it hides. It holds both ways round."""
    hidden: dict[str, set[str]] = {}
    for each in keys:
        for rival in (f"{each.table}.{name}".lstrip(".") for name in each.rivals):
            hidden.setdefault(each.path, set()).add(rival)
            hidden.setdefault(rival, set()).add(each.path)
    return hidden


def _unwrapped(annotation: Any) -> tuple[Any, list[Any]]:
    """A type without its None, and what it is annotated with. Of several types, the first."""
    if get_origin(annotation) not in (Annotated, Union, UnionType):
        return annotation, []
    inner, *marks = get_args(annotation)
    held, deeper = _unwrapped(inner)
    return held, deeper + (marks if get_origin(annotation) is Annotated else [])


def _typed(made: Key, annotation: Any, marks: Iterable[Any] = ()) -> Key:
    """``made`` with what its type says."""
    held, inner = _unwrapped(annotation)
    origin, items, marks = get_origin(held), get_args(held), [*inner, *marks]
    if origin is Literal:
        return replace(made, takes="choice", choices=tuple(map(str, items)))
    if origin is dict:
        return replace(
            made, takes="named", parts=(_typed(Key("value", "Value", kind=made.kind, parts=made.parts), items[1]),)
        )
    if origin is tuple and items[-1] is not ...:
        halves = zip(made.parts or (Key("top", "From depth"), Key("bottom", "To depth")), items, strict=False)
        return replace(made, takes="pair", parts=tuple(_typed(half, item) for half, item in halves))
    if origin is tuple:
        item, _ = _unwrapped(items[0])
        if isinstance(item, type) and issubclass(item, BaseModel):
            return replace(made, takes="rows", parts=keys_of(item))
        return replace(_typed(made, items[0]), many=True)
    given = dict(_given(marks))
    low, high = given.get("low", given.get("ge", given.get("gt"))), given.get("high", given.get("le"))
    made = replace(made, bounds=None if low is None or high is None else (low, high))
    if get_args(Share)[1] in marks:
        return replace(made, takes="share")
    if unit := "deg" if get_args(Angle)[1] in marks else given.get("unit"):
        return replace(made, takes="quantity", unit=unit, kind=made.kind or _KIND_OF_UNIT.get(unit))
    return replace(made, takes=_PLAIN.get(held, "text"))


def _given(marks: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """What validators such as `in_unit` and `between`, and pydantic's own constraints, were made with."""
    for mark in marks:
        if isinstance(mark, FieldInfo):
            yield from _given(mark.metadata)
        yield from getattr(getattr(mark, "func", None), "keywords", {}).items()
        yield from ((name, getattr(mark, name)) for name in ("ge", "gt", "le") if hasattr(mark, name))


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    """By class and attribute."""
    found = {}
    for each in ast.walk(ast.parse(inspect.getsource(sys.modules[module]))):
        for pair in pairwise(each.body) if isinstance(each, ast.ClassDef) else ():
            match pair:
                case ast.AnnAssign(ast.Name(attribute)), ast.Expr(ast.Constant(str(text))):
                    found[getattr(each, "name", ""), attribute] = " ".join(text.split())
    return found
