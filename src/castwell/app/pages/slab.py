"""Slab: a mass pour, with sliders to try. The plan's file changes only when the user saves them."""

from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nicegui import ui

from castwell.app.dialogs.pour_data import open_pour_data
from castwell.app.figures.slab import forecast
from castwell.app.pages.slab_controls import Control, controls
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    MARKS,
    Problem,
    address,
    banner,
    bullets,
    button,
    card,
    choice,
    dialog,
    empty,
    entry,
    footer,
    group,
    live,
    soon,
    tell,
    text,
    waiting,
)
from castwell.app.widgets.plot import Plot
from castwell.app.widgets.slider import Latest, Slider
from castwell.core.descriptions import read_toml
from castwell.core.display import current_system, say
from castwell.core.errors import InputError
from castwell.report.html import render_html
from castwell.site.editing.descriptions import edit_slab, new_slab, try_slab

if TYPE_CHECKING:
    from castwell.slab.checking import Analysis
    from castwell.slab.result import HeatLimit

_TILES = {"peak_temperature": "Peak temperature", "difference": "Core to surface", "cracking": "Chance of cracking"}


def draw(session: Session, file: str) -> None:
    def chosen() -> tuple[list[str], Any]:
        """The job's pours, and the one to show, as its file is now."""
        names = [path.name for path in session.job.slabs] if session.job else []
        name = file if file in names else next(iter(names), None)
        return names, name and (name, session.stamp(name))

    def whole() -> None:
        names, one = chosen()
        if one:
            _SlabPage(session, session.folder / one[0], names)
            return
        about = (
            "Slide its thickness, mix, weather and insulation, and see how much heat it may release before it cracks."
        )
        with empty("tune", "No mass pour yet", session.error or about):
            button("Plan a pour", lambda: _new(session), "primary", "add")

    live(chosen, whole)


def _new(session: Session) -> None:
    async def save() -> None:
        if not name.value.strip():
            raise InputError("Give the pour a name.")
        path = await session.edit(new_slab, session.folder, name.value.strip(), session.units)
        await session.with_site(None)
        window.close()
        ui.navigate.to(address("slab", file=path.name))

    with dialog("Plan a pour", "It starts as a usual raft under blankets, for you to change.") as window:
        name = entry("Name", placeholder="Such as Raft A").props("autofocus")
        footer(window, save, verb="Create")


class _SlabPage:
    """``moved`` holds the metric value of each slider that is not where the plan has it."""

    def __init__(self, session: Session, path: Path, others: list[str]) -> None:
        self.session, self.path, self.key = session, path, f"slab {path.name}"
        self.moved: dict[str, float] = session.drafts[self.key]
        self.sliders: dict[str, tuple[Control, Slider]] = {}
        self.follow = Latest(self._solve)
        with group("page-head"):
            with group("grow"):
                self.title = text(path.stem, tag="h1")
                self.about = text("", "note")
            with group("tools"):
                if len(others) > 1:
                    box = choice("", {name: Path(name).stem for name in others}, path.name).props('aria-label="Pour"')
                    box.on_value_change(lambda: ui.navigate.to(address("slab", file=box.value)))
                button("New pour", lambda: _new(session), icon="add")
                button("Edit data", partial(open_pour_data, session, path), icon="edit")
                button("Control plan", self._report, icon="download")
        self.fault = Problem()
        with group("contents") as self.body:
            waiting("Solving the pour")
        soon(self._start, self.fault)

    async def _start(self) -> None:
        try:
            plan, keys = await self.session.work(lambda: (try_slab(self.path, {}), read_toml(self.path)))
        finally:
            if not self.body.is_deleted:
                self.body.clear()
        if self.body.is_deleted:
            return
        self.title.text, member = plan.pour.name, plan.pour.member
        self.about.text = (
            f"A {member.shape} on {member.base}. " * (member.base != "air") + f"Its plan is {self.path.name}."
        )
        with self.body, group("split controls"):
            with group("card sticky knobs"):
                self._sliders(list(controls(plan, keys)))
            with group("stack"):
                self.problem = Problem()
                with group("stack") as self.results:
                    self.tiles, self.verdict = group("tiles"), group("contents")
                    with group("card"):
                        self.plot = Plot("Temperatures and the chance of cracking", 520)
                    self.advice = group("contents")
        await self._update()

    def _sliders(self, every: list[Control]) -> None:
        self.moved = {each.name: self.moved[each.name] for each in every if each.name in self.moved}
        for name, some in groupby(every, lambda control: control.group):
            text(name, tag="h3")
            for control in some:
                slider = Slider(
                    control.name,
                    control.ends,
                    control.words,
                    partial(self._slid, control),
                    partial(self._released, control),
                )
                self.sliders[control.name] = control, slider
        self._place_sliders()
        with group("tools"):
            self.save = button("Save to the plan", self._save, "primary")
            self.undo = button("Undo", self._undo, "quiet")

    def _place_sliders(self) -> None:
        for name, (control, slider) in self.sliders.items():
            slider.set(control.as_shown(self.moved.get(name, control.planned)))

    def _changes(self) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        for name, (control, _) in self.sliders.items():
            changes |= control.keys(self.moved[name], changes) if name in self.moved else {}
        return changes

    def _note(self, control: Control) -> bool:
        """Whether its slider has moved since it was last noted."""
        value, before = self.sliders[control.name][1].value, dict(self.moved)
        self.moved[control.name] = control.as_metric(value)
        if abs(value - control.as_shown(control.planned)) < 1e-5:
            del self.moved[control.name]
        return self.moved != before

    async def _released(self, control: Control) -> None:
        moved = self._note(control)  # the last move may still be on its way
        self.session.drafts[self.key] = self.moved
        if moved:
            await self._update()

    async def _slid(self, control: Control) -> None:
        if self._note(control):
            await self._update()

    async def _update(self) -> None:
        for name, (_, slider) in self.sliders.items():
            slider.classes(replace="slider moved" if name in self.moved else "slider")
        for each in (self.save, self.undo):
            each.set_enabled(bool(self.moved))
        await self.follow()

    async def _solve(self) -> None:
        try:
            analysis, limit = await self.session.work(solve, self.path, self._changes())
        except InputError as error:
            analysis, message = None, str(error)
        if self.results.is_deleted:
            return
        self.problem.say("" if analysis else message)
        self.results.classes(replace="stack" if analysis else "stack stale")
        if analysis:
            self._show(analysis, limit)

    def _show(self, analysis: "Analysis", limit: "HeatLimit") -> None:
        from castwell.slab.messages import CURVE, LIMIT_NAMES

        result = analysis.result
        with self.verdict.clear():
            banner(result.verdict, f"{result.summary} {result.scope}")
        with self.tiles.clear():
            allowed = {"none": "None", "unbounded": "No limit"}.get(limit.status) or say(limit.heat_mj_m3 or 0, "heat")
            _tile(None, "Allowed heat", allowed, f"This mix gives {say(result.heat_mj_m3, 'heat')}")
            for each in result.limits:
                said = (each.amount(value or 0) for value in (each.value, each.limit))
                _tile(each.verdict, _TILES[each.name], next(said), f"Limit {next(said)}")
        self.plot.show(forecast(analysis))
        notes = list(result.notes)
        if limit.published and limit.published.heat_mj_m3:
            notes.append(f"The published method allows {say(limit.published.heat_mj_m3, 'heat')}.")
        if limit.binder_kg_m3 and limit.governs:
            binder = say(limit.binder_kg_m3, "binder")
            notes.append(f"The {LIMIT_NAMES[limit.governs]} sets the allowed heat, at {binder} of this binder.")
        notes += [*limit.notes, CURVE]
        with self.advice.clear():
            changes = [change.text for change in result.changes]
            for title, items in (("Why", result.reasons), ("What would pass", changes), ("Notes", notes)):
                if items:
                    with card(title):
                        bullets(items)

    async def _save(self) -> None:
        await self.session.edit(edit_slab, self.path, self._changes())
        self.session.drafts[self.key] = {}
        tell(f"Saved {self.path.name}.")

    async def _undo(self) -> None:
        self.moved = {}
        self._place_sliders()
        self.session.drafts[self.key] = {}
        await self._update()

    async def _report(self) -> None:
        from castwell.slab.report.pages import report

        if self.moved:
            raise InputError("The control plan is of the pour as saved. First save the sliders, or undo them.")
        page = await self.session.work(lambda: render_html(report(solve(self.path, {})[0])))
        ui.download.content(page, f"{self.path.stem}-plan.html", "text/html")


def solve(path: Path, changes: dict[str, Any]) -> tuple["Analysis", "HeatLimit"]:
    from castwell.slab import check_pour, find_limit

    plan, units = try_slab(path, changes), current_system()
    return check_pour(plan, units=units), find_limit(plan, sensitivity=False, units=units)


def _tile(verdict: str | None, name: str, value: str, note: str) -> None:
    with group(f"tile {verdict or ''}"):
        text(name, "note")
        text(value, "tile-number")
        with group("tile-foot"):
            text(note, "note", "span")
            if verdict:
                text(f"{MARKS[verdict]} {verdict.capitalize()}", "tile-name", "span")
