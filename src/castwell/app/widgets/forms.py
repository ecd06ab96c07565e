"""Forms whose fields are the declared keys of a TOML file. They write only what the user changed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from nicegui import ui

from castwell.app import messages
from castwell.app.widgets.basics import button, choice, entry, group, handler, icon_button, text
from castwell.core.descriptions import fold_key
from castwell.core.display import KINDS, label, shown, values
from castwell.core.errors import InputError
from castwell.core.keys import Key, rivals_of
from castwell.core.pile import MORE
from castwell.core.units import convert, parse, split_number
from castwell.site.job.keys import look_up, without

_TYPES = {"date": "date", "datetime": "datetime-local", "count": "number"}
_READERS: dict[str, Callable[[str], Any]] = {
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "count": int,
    "number": lambda typed: float(typed.replace(",", ".")),
    "flag": "True".__eq__,
}


def quantity(typed: str, kind: str) -> str:
    """A bare number is in the unit that the form shows beside it."""
    return _with_unit(typed, shown(kind).unit)


def quantity_entry(name: str, kind: str, value: str = "") -> ui.input:
    return _show_unit(entry(name, value), label(kind))


def _with_unit(typed: str, unit: str) -> str:
    digits, rest = split_number(typed := typed.strip())
    return f"{typed} {unit}" if digits and not rest else typed


def _show_unit(made: ui.input, unit: str) -> ui.input:
    """Until the user types one."""

    def follow() -> None:
        made.props["suffix"] = "" if split_number((made.value or "").rpartition(";")[2])[1] else unit

    follow()
    return made.on_value_change(follow)


class Form:
    """Fields that start from ``keys``.

    ``files`` may be chosen from. ``usual`` holds, by path, the metric value that is in force where a key is left out.
    """

    def __init__(
        self,
        keys: Mapping[str, Any],
        on_change: Callable[..., Any] | None = None,
        files: Sequence[str] = (),
        usual: Mapping[str, Any] | None = None,
    ) -> None:
        self._keys, self._on_change, self._files, self._usual = keys, on_change, files, usual or {}
        self._offered: list[Key] = []
        self._inputs: list[_Single | _Pair | _Rows] = []
        self._seen: dict[str, Any] = {}

    def add(self, keys: Iterable[Key], title: str = "", classes: str = "fields") -> None:
        """Keys that have a group are folded away under it."""
        groups: dict[str, list[Key]] = {"": []}
        for key in keys:
            groups.setdefault(key.group, []).append(key)
            self._offered.append(key)
        if title:
            text(title, tag="h3")
        with group(classes):
            self._draw(groups.pop(""))
            for name in sorted(groups, key=MORE.__eq__):
                self._fold(name, groups[name])

    def changes(self, now: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """By path. With the keys as they are ``now``, it refuses once to write over what someone else has changed."""
        changed = {each.key.path: each.value() for each in self._inputs if each.changed()}
        for key in (key for key in self._offered if now is not None and key.path in changed):
            theirs, seen = look_up(now or {}, *key.path.split(".")), self._seen.get(key.path, self._given(key))
            self._seen[key.path] = theirs
            if theirs not in (seen, changed[key.path]):
                to = f' to "{theirs}"' if theirs is not None and key.single else ""
                raise messages.CHANGED_MEANWHILE(label=key.label, to=to)
        rivals = rivals_of(self._offered)
        return {rival: None for path, value in changed.items() if value for rival in rivals.get(path, ())} | changed

    def values(self) -> dict[str, Any]:
        """Of a form of undotted keys: those that it started from, with its changes."""
        changes = self.changes()
        return {key: value for key, value in (without(self._keys, *changes) | changes).items() if value is not None}

    def saved(self, changes: Mapping[str, Any]) -> None:
        """For a form that stays open."""
        self._seen |= changes
        for each in self._inputs:
            if isinstance(each, _Single) and changes.get(each.key.path, ...) == each.value():
                each.start, each.bare = each.made.value, False

    def _given(self, key: Key) -> Any:
        return look_up(self._keys, *key.path.split("."))

    def _draw(self, keys: Iterable[Key]) -> None:
        for key in keys:
            if key.takes == "pair":
                self._inputs.append(_Pair(key, self._given(key)))
            elif key.parts:
                self._inputs.append(_Rows(key, self._given(key)))
            else:
                single = _Single(key, self._given(key), self._usual.get(key.path, key.default), self._files)
                self._inputs.append(single)
                if self._on_change and isinstance(single.made, ui.select):
                    single.made.on_value_change(self._on_change)
                elif self._on_change:
                    single.made.on("blur", self._on_change, []).on("keydown.enter", self._on_change, [])

    def _fold(self, title: str, keys: list[Key]) -> None:
        """It starts unfolded if it has a value. Otherwise its fields are made when it is first opened."""

        def unfold() -> None:
            with place:
                self._draw(keys)
            keys.clear()

        with group("folded", "details") as whole:
            text(title, tag="summary").on("click", handler(unfold), [])
            place = group("fields")
        if any(self._given(key) is not None for key in keys):
            whole.props("open")
            unfold()


class _Single:
    """A key with one value, or a list of them."""

    def __init__(self, key: Key, given: Any, usual: Any, files: Sequence[str]) -> None:
        self.key, self.kind = key, {"share": "percent", "quantity": key.kind}.get(key.takes)
        self.unit = shown(self.kind).unit if self.kind else key.unit
        items = [] if given is None else given if isinstance(given, list) else [given]
        hint = "" if usual in (None, (), "") else self._typed(usual, metric=True)
        self.made: Any
        if key.choices or key.takes in ("flag", "file"):
            self.made = self._select([str(each) for each in items], hint, files)
        else:
            self.made = entry(key.label, "; ".join(map(self._typed, items)), hint)
            if key.takes in _TYPES:
                self.made.props(f"type={_TYPES[key.takes]}")
            elif self.unit:
                _show_unit(self.made, label(self.kind) if self.kind else self.unit)
        self.made.props["title"] = key.help.replace("`", "")
        self.start = self.made.value
        # A file's bare number is refused, so it is written again with the unit that the form shows.
        self.bare = (
            key.takes == "quantity" and key.unit != "deg" and any(_with_unit(str(n), "m") != str(n) for n in items)
        )

    def changed(self) -> bool:
        return self.bare or self.made.value != self.start

    def value(self) -> Any:
        """What can't be read is passed on as it is, for the library to refuse."""
        typed = self.made.value or ""
        if isinstance(typed, str):
            typed = re.split(r";|, " if self.unit else r"[;,]", typed) if self.key.many else [typed]
        items = [self._stored(each.strip()) for each in typed if each.strip()]
        return items if len(items) > 1 else next(iter(items), None)

    def _select(self, chosen: list[str], hint: str, files: Sequence[str]) -> ui.select:
        if self.key.takes == "flag":
            options = {"True": "Yes", "False": "No"}
        elif self.key.takes == "choice":
            options = {word: word.replace("_", " ").capitalize() for word in self.key.choices}
        else:
            options = {word: word for word in self.key.choices or files}
        options |= {word: word for word in chosen if word not in options}
        value = chosen if self.key.many else next(iter(chosen), None)
        made = choice(self.key.label, options, value, clearable=True, multiple=self.key.many)

        def show_usual() -> None:
            made.classes(replace="" if made.value else "usual")
            if made.value:
                made.props.pop("display-value", None)
            else:
                made.props["display-value"] = options.get(hint, "")

        show_usual()
        return made.on_value_change(show_usual)

    def _typed(self, value: Any, metric: bool = False) -> str:
        """What is wrong is shown as it was written."""
        if self.key.takes in ("date", "datetime"):
            said = value.isoformat() if isinstance(value, date) else str(value).replace(" ", "T")
            return said[: 10 if self.key.takes == "date" else 16]
        with suppress(InputError, ValueError):
            if self.key.takes == "share":
                return f"{parse(value, 'percent') if '%' in str(value) else 100 * float(value):.7g}"
            if self.key.unit:
                number = self._shown(value if metric else parse(str(value), self.key.unit))
                return (
                    f"{number:z.{3 if metric else 7 if abs(number) < 1e4 else 10}g}"  # a northing keeps its millimetres
                )
        return str(value)

    def _shown(self, metric: float) -> float:
        if self.kind is None or self.key.unit is None:
            return metric
        return float(values(convert(metric, self.key.unit, KINDS[self.kind].held), self.kind))

    def _stored(self, typed: str) -> Any:
        if self.key.takes in _READERS:
            with suppress(ValueError):
                return _READERS[self.key.takes](typed)
        if not self.unit:
            return typed
        typed, metric = _with_unit(typed, self.unit), None
        with suppress(InputError):
            metric = parse(typed, self.key.unit) if self.key.unit else None
        if metric is not None and self.key.bounds and not self.key.bounds[0] <= metric <= self.key.bounds[1]:
            low, high = (f"{self._shown(bound):.5g}" for bound in self.key.bounds)
            raise messages.OUT_OF_BOUNDS(label=self.key.label, value=typed, bounds=f"{low} to {high} {self.unit}")
        return typed


class _Pair:
    def __init__(self, key: Key, given: Any) -> None:
        self.key, self._names = key, [half.path for half in key.parts]
        self._form = Form(dict(zip(self._names, given if isinstance(given, list) else (), strict=False)))
        named = [replace(half, label=f"{key.label} {half.label.lower()}") for half in key.parts]
        self._form.add(key.parts if key.parts[0].names else named, classes="contents")

    def changed(self) -> bool:
        return bool(self._form.changes())

    def value(self) -> list[Any] | None:
        if len(now := self._form.values()) == 1:
            raise messages.HALF_A_PAIR(first=self._names[0], second=self._names[1])
        return [now[name] for name in self._names] if now else None


class _Rows:
    """A form for each row. A row's keys that have no field are kept."""

    def __init__(self, key: Key, given: Any) -> None:
        self.key, self._forms, self._noun, self._parts = key, list[Form](), key.label.lower(), key.parts
        if key.takes == "named":
            self._parts = Key("name", "Name, as in the file"), replace(key.parts[0], label=key.label)
            given = (
                [{"name": name, "value": value} for name, value in given.items()] if isinstance(given, Mapping) else []
            )
        self._given = [each for each in (given if isinstance(given, list) else [given]) if isinstance(each, Mapping)]
        with group("rows"):
            text(key.help.replace("`", ""), "note")
            self._place = group("contents")
            for keys in self._given:
                self._add(keys)
            button(f"Add a {self._noun}", lambda: self._add({}), "quiet", "add")

    def _add(self, keys: Mapping[str, Any]) -> None:
        def remove() -> None:
            self._forms.remove(form)
            whole.delete()

        self._forms.append(form := Form(keys))
        with self._place, group("one-row") as whole:
            form.add(self._parts, classes="contents")
            icon_button("delete_outline", f"Remove this {self._noun}", remove)

    def _rows(self) -> list[dict[str, Any]]:
        return [keys for form in self._forms if (keys := form.values())]

    def changed(self) -> bool:
        return self._rows() != self._given

    def value(self) -> Any:
        if self.key.takes == "rows" or not self._rows():
            return self._rows() or None
        if len({fold_key(row["name"]) for row in self._rows() if len(row) == 2}) < len(self._rows()):
            raise messages.UNNAMED_ROW(noun=self._noun)
        return {row["name"]: row["value"] for row in self._rows()}


def offered(keys: Iterable[Key]) -> list[Key]:
    """Without those that have a better place than a form: names, files of readings and their columns, and picks."""
    elsewhere = ("name", "units", "columns")
    return [key for key in keys if not (key.of_one_record or key.path in elsewhere or key.name == "readings")]
