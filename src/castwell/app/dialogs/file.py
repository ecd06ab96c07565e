"""The form that says what a file is: whose readings, and which column holds what."""

import difflib
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from nicegui import ui

from castwell.app import messages
from castwell.app.dialogs.pile_data import open_pile_data
from castwell.app.dialogs.text import open_text, take_out
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    button,
    choice,
    confirm,
    dialog,
    facts,
    footer,
    group,
    handler,
    open_choice,
    tell,
    text,
    waiting,
)
from castwell.core.errors import InputError
from castwell.core.tables.columns import is_unit_cell
from castwell.core.tables.header import for_layout
from castwell.methods import METHODS
from castwell.site.editing import files
from castwell.site.editing.descriptions import edit_job, edit_pile, edit_slab
from castwell.site.editing.previews import Previewed, headings_of, preview, suggested
from castwell.site.job.account import SCHEDULE
from castwell.site.job.config import POUR, Details, read_job_file
from castwell.site.job.job import Entry
from castwell.site.job.keys import Keys, look_up
from castwell.site.job.matching import Names
from castwell.site.methods import declared_keys
from castwell.site.verdict.following import Listed, alike

_MOST_COLUMNS = 60
_IGNORE = "ignore"
_BESIDE = {"more": "More of the same test", "retest": "A retest, which takes their place"}
_ORDERS = {"day_first": "Day first", "month_first": "Month first"}


def kinds() -> dict[str, str]:
    """What a table may be said to be."""
    return {SCHEDULE: "Pile schedule", **{name: f"{name.capitalize()} test" for name in METHODS}, POUR: "A pour's log"}


async def open_file(session: Session, path: PurePath, fault: str = "") -> None:
    file = next((each for each in session.files if each.path == path), None)
    if file is None:
        raise messages.GONE(what=path.as_posix())
    if path.suffix.lower() == ".toml":
        await open_text(session, session.folder / path, fault)
    elif file.kind == "document":
        note = "castwell doesn't read it. If you take it out, you can restore it on Start."
        confirm(path.as_posix(), note, "Take it out of the job", partial(take_out, session, session.folder / path))
    else:
        await _FileDialog(session, file, *await session.work(read_job_file, session.folder), fault).show_columns()


class _Column:
    """A heading, with the name and the unit that the user has ``given`` it, or that a like layout ``suggests``."""

    def __init__(
        self, seen: Previewed, names: Mapping[str, tuple[str, ...]], given: str | None, suggests: str | None
    ) -> None:
        self.seen, self._names, self._given = seen, names, _IGNORE if given == "" else given
        parts = re.fullmatch(r"(.*?)(?: \((.*)\))?", self._given or suggests or "", re.DOTALL)
        assert parts is not None
        self._name, self._unit = parts[1] or None, parts[2]
        stated = re.search(r"[(\[]([^()\[\]]*)[)\]]$", seen.heading)
        self._stated = stated[1] if stated and is_unit_cell(stated[0]) and not self._unit else None
        ends = seen.heading.casefold().endswith  # as in time_ms, which a new name would lose
        units = (unit for unit in names.get(seen.read_as, ()) if ends(f"_{unit.casefold().removeprefix('deg')}"))
        self._suffix = None if self._unit else next(units, None)
        self._stated = self._stated or self._suffix

    def draw_name(self) -> None:
        options = dict.fromkeys([*self._names, _IGNORE, *filter(None, [self._name])])
        self.name = open_choice("", list(options), self._name, clearable=True)
        self.name.props["aria-label"] = f"{self.seen.heading} holds"
        self.name.props["placeholder"] = "" if self._name else self.seen.read_as or "not recognised"
        self.name.classes("" if self.seen.read_as else "unplaced")

    def draw_unit(self) -> None:
        """A unit that the heading states is the column's."""
        text(self._stated or "")
        self.unit = choice("", [], None, clearable=True)
        self.unit.props["aria-label"] = f"Unit of {self.seen.heading}"
        self.name.on_value_change(lambda: self._offer_units(self.unit.value))
        self._offer_units(self._unit, *filter(None, [self._unit]))

    def _offer_units(self, chosen: str | None, *more: str) -> None:
        units = (
            []
            if self._stated
            else list(dict.fromkeys([*self._names.get(self.name.value or self.seen.read_as, ()), *more]))
        )
        self.unit.set_options(units, value=chosen if chosen in units else None)
        self.unit.set_visibility(bool(units))

    def change(self) -> dict[str, str | None]:
        name = self.name.value or (self.seen.read_as if self.unit.value else "")
        unit = self.unit.value or (self._suffix if self._suffix in self._names.get(name, ()) else None)
        ours = f"{name} ({unit})" if name and unit else name or None
        return {} if ours == self._given else {self.seen.heading: ours}


class _FileDialog:
    def __init__(self, session: Session, file: Listed, details: Details, defaults: Keys, fault: str) -> None:
        self.session, self.file, self.details = session, file, details
        self.job, self.path = session.job if session.site else None, session.folder / file.path
        self.renames: dict[str, str] = look_up(defaults, "columns") or {}
        self.pattern, self.count = alike(file, session.files)
        self.headings, self.columns = list[str](), list[_Column]()
        self.own = file.piles[0] if len(file.piles) == 1 else None
        stopped_here = session.refusal is not None and session.refusal.path == file.path.as_posix()
        kind = file.kind if file.kind in kinds() else SCHEDULE if stopped_here else None
        with dialog(file.path.as_posix(), "The file itself is never changed.", wide=True) as self.window:
            with group("dialog-body"):
                with group("fields two"):
                    self.kind = choice("This file is", kinds(), kind, on_change=handler(self.show_columns))
                    piles = [entry.name for entry in self.job.entries] if self.job else []
                    pours = [pour.name for pour in self.job.pours] if self.job else []
                    self.pile = open_choice("Of the pile", piles, self.own if self.own in piles else None)
                    self.pour = choice(
                        "Of the pour", pours, self.own if self.own in pours else pours[0] if len(pours) == 1 else None
                    )
                    self.retest = choice("The pile has such readings. This is", _BESIDE, None)
                    self.order = choice("Order of dates", _ORDERS, None, clearable=True)
                for owner in (self.pile, self.pour):
                    owner.on_value_change(self._offer_choices)
                like = f"All {self.count} files like this one, and any that follow: {self.pattern.as_posix()}"
                self.together = ui.checkbox(like).props("dense")
                with group("tools"):
                    self.add = button(
                        "Add it as a new pile", lambda: open_pile_data(session, None, new=self.pile.value), icon="add"
                    )
                self.place = group("")
            with footer(self.window, self._save, fault):
                button("Leave this file out", self._leave_out, "quiet")
                if file.by_hand:
                    button("Forget my choice", partial(self._finish, files.forget_file), "quiet")
        self.add.set_visibility(False)

    def _owner(self) -> Entry | None:
        """The pile or pour that is chosen, as the job is now."""
        job, is_log = self.session.job, self.kind.value == POUR
        entries = (job.pours if is_log else job.entries) if job and self.kind.value != SCHEDULE else []
        found = Names(entry.name for entry in entries).spelt((self.pour if is_log else self.pile).value or "")
        return next((entry for entry in entries if [entry.name] == found), None)

    def _moves(self) -> bool:
        """Whether the file is given to another pile or test than it has."""
        owner, has_owner = self._owner(), self.pile.visible or self.pour.visible
        return has_owner and bool(
            self.file.why or (self.kind.value, owner and owner.name) != (self.file.kind, self.own)
        )

    def _order_key(self) -> str | None:
        """Where the order of this file's dates is kept, if it has dates."""
        if self.kind.value in METHODS:
            return next((key.path for key in declared_keys(self.kind.value) if key.name == "date_order"), None)
        return {SCHEDULE: "job.date_order", POUR: "readings.date_order"}.get(self.kind.value)

    def _offer_choices(self) -> None:
        owner, kind, key = self._owner(), self.kind.value, self._order_key()
        theirs = [f for f in self.session.files if owner and owner.name in f.piles and f.kind == kind and not f.why]
        self.retest.set_visibility(
            self.pile.visible and self._moves() and any(f.path != self.file.path for f in theirs)
        )
        self.together.set_visibility((self.pile.visible or self.pour.visible) and self.count > 1)
        self.order.set_visibility(bool(key and (owner or kind == SCHEDULE)))
        self.order_was = look_up(owner.keys, *key.split(".")) if owner and key else self.details.date_order
        self.order.value = self.order_was = self.order_was if self.order_was in _ORDERS else None

    async def show_columns(self) -> None:
        kind = self.kind.value
        self.pile.set_visibility(kind in METHODS and (len(self.file.piles) < 2 or self.file.why is not None))
        self.pour.set_visibility(kind == POUR)
        self._offer_choices()
        self.columns = []
        with self.place.clear():  # a name that was given to another kind's column would be lost
            waiting("Reading the columns")
        seen = await self.session.work(preview, self.path, kind, self.renames)
        if self.place.is_deleted or kind != self.kind.value:
            return
        self.headings = [each.heading for each in seen]
        scoped = {
            own: self.renames.get(key) for key, own in for_layout(self.headings, {h: h for h in self.headings}).items()
        }
        given = {heading.casefold(): name for heading, name in self.renames.items()}
        like = {} if any(scoped.values()) else suggested(self.headings, self.details.layouts)
        names = headings_of(kind)
        self.columns = [
            _Column(each, names, scoped[each.heading] or given.get(each.heading.casefold()), like.get(each.heading))
            for each in seen[:_MOST_COLUMNS]
        ]
        with self.place.clear():
            self._draw_columns(bool(like))

    def _draw_columns(self, suggested: bool) -> None:
        if not self.columns:
            text("This is no table with headings, so it has no columns to name.", "note")
            return
        text(f"Columns: {kinds()[self.kind.value]}" if self.kind.value else "Columns", tag="h3")
        text("A name that you give serves every file of the job that has exactly these headings.", "note")
        if suggested:
            text("These names are taken from a like file. They count once you have checked and saved them.", "strong")
        shown = 4 if self.kind.value else 2
        rows: list[Any] = [
            (each.seen.heading, " · ".join(filter(None, each.seen.samples))[:70], each.draw_name, each.draw_unit)[
                :shown
            ]
            for each in self.columns
        ]
        with group("columns"):
            facts(("Heading", "First values", "Holds", "Unit")[:shown], rows)
        if len(self.headings) > len(self.columns):
            text(f"The table has {len(self.headings) - len(self.columns)} more columns.", "note")

    def _refusal(self) -> InputError | None:
        if self.kind.value is None:
            return messages.NO_KIND()
        if self.pile.visible and self.pile.value and not self._owner():
            self.add.set_visibility(True)
            near = difflib.get_close_matches(
                self.pile.value, [each for each in self.pile.options if each != self.pile.value], 1
            )
            return messages.UNKNOWN_PILE(name=self.pile.value, hint=f"Did you mean {near[0]}?" if near else "")
        if (self.pile.visible or self.pour.visible) and not self._owner():
            return messages.NO_OWNER(what="pile" if self.pile.visible else "pour")
        if self.retest.visible and not self.retest.value:
            return messages.RETEST_OR_MORE(pile=self.pile.value)
        return None

    async def _save(self) -> None:
        if refusal := self._refusal():
            raise refusal
        folder, kind, owner, path = self.session.folder, self.kind.value, self._owner(), self.file.path
        names = {heading: name for column in self.columns for heading, name in column.change().items()}
        order = (
            {self._order_key(): self.order.value} if self.order.visible and self.order.value != self.order_was else {}
        )
        moves, named = self._moves(), self.pattern if self.together.visible and self.together.value else path
        anew, job = self.retest.visible and self.retest.value == "retest", self.session.job

        def write() -> None:
            if names:
                files.name_columns(folder, self.headings, names)
            if kind == SCHEDULE and (self.file.kind != SCHEDULE or self.file.why):
                files.use_as_schedule(folder, path)
            if owner and moves:
                files.assign_file(folder, named, owner.name, kind, anew)
            if order and owner and job:
                edit_slab(owner.path, order) if kind == POUR else edit_pile(job, owner.name, order)
            elif order:
                edit_job(folder, order)

        await self.session.edit(write)
        tell(f"Saved how {path.name} is read.")
        self.window.close()

    async def _leave_out(self) -> None:
        if self.file.kind == SCHEDULE and not self.file.why:
            note = "Its piles leave the job with it, until you use it again on Start. Their records stay."
            confirm("Leave the schedule out?", note, "Leave it out", partial(self._finish, files.leave_out))
        else:
            await self._finish(files.leave_out)

    async def _finish(self, edit: Callable[[Path, PurePath], None]) -> None:
        await self.session.edit(edit, self.session.folder, self.file.path)
        self.window.close()
