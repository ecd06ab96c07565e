"""The form that says what a file is: whose readings, and which column holds what."""

import re
from pathlib import PurePath
from typing import Any

from nicegui import ui

from castwell.app.dialogs.text import open_text, take_out
from castwell.app.session import Session
from castwell.app.widgets.basics import button, choice, dialog, facts, footer, group, handler, open_choice, tell, text
from castwell.core.errors import InputError
from castwell.methods import METHODS
from castwell.site.editing.descriptions import assign_file, edit_job, ignore_file
from castwell.site.job.config import read_job_file
from castwell.site.job.keys import look_up
from castwell.site.job.previews import Previewed, headings_of, preview
from castwell.site.verdict.following import Listed, alike

KINDS = {"schedule": "Pile schedule", **{name: f"{name.capitalize()} test" for name in METHODS}}
_MOST_COLUMNS = 40
_IGNORE = "ignore"
_BESIDE = {"more": "More of the same test", "retest": "A retest, which takes their place"}


async def open_file(session: Session, path: PurePath, fault: str = "") -> None:
    file = next((each for each in session.files if each.path == path), None)
    if file is None:
        raise InputError(f"{path} is no longer in the job.")
    if path.suffix.lower() == ".toml":
        await open_text(session, session.folder / path, fault)
    else:
        await _table(session, file, fault)


class _Column:
    """A heading, with the name and the unit that the user gives it."""

    def __init__(self, seen: Previewed, names: dict[str, tuple[str, ...]], given: str | None) -> None:
        self.seen, self._names, self._given = seen, names, given
        parts = re.fullmatch(r"(.*?)(?: \((.*)\))?", _IGNORE if given == "" else given or "", re.DOTALL)
        assert parts is not None
        self._name: str | None = parts[1] or None
        self._unit: str | None = parts[2]

    def draw_name(self) -> None:
        options = dict.fromkeys([*self._names, _IGNORE, *filter(None, [self._name])])
        self.name = open_choice("", list(options), self._name, clearable=True)
        self.name.props["aria-label"] = f"{self.seen.heading} holds"
        self.name.props["placeholder"] = "" if self._name else self.seen.read_as or "not recognised"
        self.name.classes("" if self.seen.read_as else "unplaced")

    def draw_unit(self) -> None:
        self.unit = choice("", [], None, clearable=True)
        self.unit.props["aria-label"] = f"Unit of {self.seen.heading}"
        self.name.on_value_change(lambda: self._offer_units(self.unit.value))
        self._offer_units(self._unit, *filter(None, [self._unit]))

    def _offer_units(self, chosen: str | None, *more: str) -> None:
        units = list(dict.fromkeys([*self._names.get(self.name.value or self.seen.read_as, ()), *more]))
        self.unit.set_options(units, value=chosen if chosen in units else None)
        self.unit.set_visibility(bool(units))

    def change(self) -> dict[tuple[str, str], str | None]:
        if (self.name.value, self.unit.value) == (self._name, self._unit):
            return {}
        name = self.name.value or (self.seen.read_as if self.unit.value else None)
        return {("columns", self.seen.heading): name and name + f" ({self.unit.value})" * bool(self.unit.value)}


async def _table(session: Session, file: Listed, fault: str) -> None:
    job, path = session.job if session.site else None, session.folder / file.path
    details, defaults = await session.work(read_job_file, session.folder)
    renames: dict[str, str] = look_up(defaults, "columns") or {}
    columns: list[_Column] = []

    pattern, count = alike(file, session.files)

    def moves() -> bool:
        """Whether the file is given to another pile or test than it has."""
        return pile.visible and bool(file.why or (kind.value, pile.value) != (file.kind, own))

    def offer_choices() -> None:
        others = (each for each in session.files if each is not file and not each.why)
        retest.set_visibility(moves() and any(each.kind == kind.value and pile.value in each.piles for each in others))
        together.set_visibility(pile.visible and count > 1)

    async def show_columns() -> None:
        pile.set_visibility(kind.value in METHODS and len(file.piles) < 2)
        offer_choices()
        seen = await session.work(preview, path, kind.value, renames)
        given = {heading.casefold(): name for heading, name in renames.items()}
        columns[:] = [_Column(each, headings_of(kind.value), given.get(each.heading.casefold())) for each in seen]
        del columns[_MOST_COLUMNS:]
        with place.clear():
            _draw_columns(columns, len(seen), kind.value is not None)

    async def save() -> None:
        if kind.value is None:
            raise InputError("Say what the file is.")
        changes: dict[Any, Any] = {key: name for each in columns for key, name in each.change().items()}
        if kind.value == "schedule" and file.kind != "schedule":
            changes["job.schedule"] = file.path.as_posix()
        if kind.value != "schedule" and details.schedule == path:
            changes["job.schedule"] = None
        if kind.value != "schedule" and pile.visible and not pile.value:
            raise InputError("Say which pile these readings are of.")
        if retest.visible and not retest.value:
            raise InputError(f"{pile.value} has such readings already. Say whether this is a retest.")
        if changes:
            await session.edit(edit_job, session.folder, changes)
        if moves():
            named = pattern if together.visible and together.value else file.path
            anew = retest.visible and retest.value == "retest"
            await session.edit(assign_file, session.folder, named, pile.value, kind.value, anew)
        tell(f"Saved how {file.path.name} is read.")
        window.close()

    async def leave_out() -> None:
        if file.kind == "schedule" or job is None:  # it is sought by its name, so no pattern would hide it
            await take_out(session, path, window)
            if details.schedule == path:
                await session.edit(edit_job, session.folder, {"job.schedule": None})
        else:
            await session.edit(ignore_file, session.folder, file.path)
            window.close()

    stopped_at = job is None and (session.error or "").startswith(str(file.path)) and "finding" not in path.stem.lower()
    guess = file.kind if file.kind in KINDS else "schedule" if stopped_at else None
    with dialog(file.path.as_posix(), "The file itself is never changed.", wide=True) as window:
        with group("dialog-body"):
            with group("fields two"):
                kind = choice("This file is", KINDS, guess, on_change=handler(show_columns))
                names = [entry.name for entry in job.entries] if job else []
                own = file.piles[0] if len(file.piles) == 1 and file.piles[0] in names else None
                pile = open_choice("Of the pile", names, own)
                pile.props('placeholder="Choose, or type a new name"' * (own is None))
                retest = choice("The pile has such readings. This is", _BESIDE, None)
                pile.on_value_change(offer_choices)
            together = ui.checkbox(f"All {count} files like this one, and any that follow: {pattern.as_posix()}")
            together.props("dense")
            place = group("")
        with footer(window, save, fault):
            button("Leave this file out", leave_out, "quiet")
    await show_columns()


def _draw_columns(columns: list[_Column], count: int, editable: bool) -> None:
    if not columns:
        text("This is no table with headings, so it has no columns to name.", "note")
        return
    text("Columns", tag="h3")
    text("A name that you give serves every file of the job that has this heading.", "note")
    rows: list[Any] = [
        (
            each.seen.heading,
            " · ".join(filter(None, each.seen.samples))[:70],
            *(each.draw_name, each.draw_unit)[: 2 * editable],
        )
        for each in columns
    ]
    with group("columns"):
        facts(("Heading", "First values", "Holds", "Unit")[: 4 if editable else 2], rows)
    if count > len(columns):
        text(f"The table has {count - len(columns)} more columns.", "note")
    if not editable:
        columns.clear()
