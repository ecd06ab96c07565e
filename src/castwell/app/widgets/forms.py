"""Forms whose fields are keys of a TOML file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from nicegui import ui

from castwell.app.widgets.basics import button, choice, entry, group, icon_button, text
from castwell.app.widgets.fields import Field, Folded, Pair, Part, Rows
from castwell.core.descriptions import fold_key
from castwell.core.display import KINDS, label, shown, values
from castwell.core.errors import InputError
from castwell.core.units import parse, split_number
from castwell.site.job.keys import look_up, without

_TYPES = {"date": "date", "datetime": "datetime-local", "count": "number"}


def quantity(typed: str, kind: str) -> str:
    """A bare number is in the unit that the form shows beside it."""
    digits, unit = split_number(typed := typed.strip())
    return f"{typed} {shown(kind).unit}" if digits and not unit else typed


def quantity_entry(name: str, kind: str, value: str = "") -> ui.input:
    made = entry(name, value)
    unit = label(kind)

    def show_unit() -> None:
        made.props["suffix"] = "" if split_number(made.value or "")[1] else unit

    show_unit()
    return made.on_value_change(show_unit)


class Form:
    """Fields that start from ``keys``. Only those that the user changes are written. ``files`` may be chosen from."""

    def __init__(
        self, keys: Mapping[str, Any], on_change: Callable[..., Any] | None = None, files: Sequence[str] = ()
    ) -> None:
        self._keys, self._on_change, self._files = keys, on_change, files
        self._inputs: list[tuple[Field, Any]] = []
        self._compounds: list[Callable[[], dict[str, Any]]] = []
        self._saved: dict[str, Any] = {}

    def add(self, parts: Iterable[Part], title: str = "", classes: str = "fields") -> None:
        if title:
            text(title, tag="h3")
        with group(classes):
            for part in parts:
                match part:
                    case Field():
                        self._field(part)
                    case Pair():
                        self._pair(part)
                    case Rows():
                        self._compounds.append(_RowsInput(part, self._given(part)).changes)
                    case Folded():
                        self._folded(part)

    def changes(self) -> dict[str, Any]:
        plain = {f.key: _stored(f, made.value) for f, made in self._inputs if self._differs(f, made)}
        return plain | {key: value for each in self._compounds for key, value in each().items()}

    def values(self) -> dict[str, Any]:
        """Of a form of undotted keys: those that it started from, with its changes."""
        changes = self.changes()
        return {key: value for key, value in (without(self._keys, *changes) | changes).items() if value is not None}

    def saved(self, changes: Mapping[str, Any]) -> None:
        self._saved |= {
            f.key: made.value for f, made in self._inputs if changes.get(f.key, ...) == _stored(f, made.value)
        }

    def _given(self, part: Part) -> Any:
        return look_up(self._keys, *part.key.split("."))

    def _differs(self, field: Field, made: Any) -> bool:
        """A bare number in a file is refused, so it is written again with the unit that the form shows."""
        written = str(self._given(field))
        return made.value != self._saved[field.key] or (
            field.kind in KINDS and quantity(written, field.kind) != written
        )

    def _field(self, field: Field) -> None:
        if field.kind == "file":
            field = field._replace(choices={name: name for name in self._files})
        made = self._input(field, self._given(field))
        self._inputs.append((field, made))
        self._saved[field.key] = made.value
        if self._on_change and field.choices is not None:
            made.on_value_change(self._on_change)
        elif self._on_change:
            made.on("blur", self._on_change, []).on("keydown.enter", self._on_change, [])

    def _pair(self, pair: Pair) -> None:
        names, given = [field.key for field in pair.fields], self._given(pair)
        both = Form(dict(zip(names, given if isinstance(given, list) else (), strict=False)))
        both.add(pair.fields, classes="contents")

        def changes() -> dict[str, Any]:
            if len(now := both.values()) == 1:
                raise InputError(f"Give both {' and '.join(names)}, or neither.")
            return {pair.key: [now[name] for name in names if now]} if both.changes() else {}

        self._compounds.append(changes)

    def _folded(self, folded: Folded) -> None:
        with group("folded", "details").props("open" * any(map(self._given, folded.parts))):
            text(folded.key, tag="summary")
            if folded.note:
                text(folded.note, "note")
            self.add(folded.parts)

    def _input(self, field: Field, value: Any) -> Any:
        if field.choices is not None:
            options = dict(field.choices) | (
                {} if value is None or str(value) in field.choices else {str(value): str(value)}
            )
            return choice(field.label, options, None if value is None else str(value), clearable=True)
        if field.kind in _TYPES:
            return entry(field.label, _typed(value, field.kind)).props(f"type={_TYPES[field.kind]}")
        typed = "" if value is None else str(value)
        if field.kind is None:
            return entry(field.label, typed)
        with suppress(InputError):  # what is wrong is shown as it was written
            number = float(values(parse(typed, KINDS[field.kind].held), field.kind))
            typed = f"{number:z.{7 if abs(number) < 1e4 else 10}g}"  # a northing keeps its millimetres
        return quantity_entry(field.label, field.kind, typed)


class _RowsInput:
    """A form for each row. A row's keys that have no field are kept."""

    def __init__(self, rows: Rows, given: Any) -> None:
        self._rows, self._forms = rows, list[Form]()
        if rows.named and isinstance(given, Mapping):
            given = [dict(zip((field.key for field in rows.fields), each, strict=True)) for each in given.items()]
        self._given = [each for each in given if isinstance(each, Mapping)] if isinstance(given, list) else []
        with group("rows"):
            self._place = group("contents")
            for keys in self._given:
                self._add(keys)
            button(f"Add a {rows.noun}", lambda: self._add({}), "quiet", "add")

    def _add(self, keys: Mapping[str, Any]) -> None:
        def remove() -> None:
            self._forms.remove(form)
            whole.delete()

        self._forms.append(form := Form(keys))
        with self._place, group("one-row") as whole:
            form.add(self._rows.fields, classes="contents")
            icon_button("delete_outline", f"Remove this {self._rows.noun}", remove)

    def changes(self) -> dict[str, Any]:
        rows = [keys for form in self._forms if (keys := form.values())]
        if rows == self._given:
            return {}
        if not (self._rows.named and rows):
            return {self._rows.key: rows}
        name, value = (field.key for field in self._rows.fields)
        if len({fold_key(row[name]) for row in rows if len(row) == 2}) < len(rows):
            raise InputError(f"Give each {self._rows.noun} a {name} of its own, and a {value}.")
        return {self._rows.key: {row[name]: row[value] for row in rows}}


def _typed(value: Any, kind: str | None) -> str:
    said = value.isoformat() if isinstance(value, date) else "" if value is None else str(value).replace(" ", "T")
    return said[: 10 if kind == "date" else 16]


def _stored(field: Field, typed: str | None) -> Any:
    """What can't be read is passed on as it is, for the library to refuse."""
    if not (typed := (typed or "").strip()):
        return None
    readers: dict[Any, Callable[[str], Any]] = {
        "date": date.fromisoformat,
        "datetime": datetime.fromisoformat,
        "count": int,
        "flag": "True".__eq__,
    }
    if field.kind in readers:
        with suppress(ValueError):
            return readers[field.kind](typed)
        return typed
    return quantity(typed, field.kind) if field.kind in KINDS else typed
