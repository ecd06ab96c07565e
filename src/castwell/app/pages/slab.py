"""Slab: a mass pour, with sliders to try. The plan's file changes only when the user saves them."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nicegui import ui

from castwell.app import messages
from castwell.app.dialogs.pour_data import open_pour_data
from castwell.app.dialogs.record import offer_record
from castwell.app.figures.slab import forecast
from castwell.app.pages.slab_controls import Control, controls
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    MARKS,
    Problem,
    address,
    bullets,
    button,
    card,
    choice,
    dialog,
    empty,
    entry,
    facts,
    footer,
    group,
    live,
    soon,
    tell,
    text,
    waiting,
    watch,
)
from castwell.app.widgets.plot import Chart
from castwell.app.widgets.slider import Latest, Slider
from castwell.app.widgets.verdicts import said, verdict_banner
from castwell.core.descriptions import read_toml
from castwell.core.display import current_system, say
from castwell.core.errors import InputError
from castwell.core.files import scratch
from castwell.core.names import name_key
from castwell.site.editing.descriptions import edit_slab, new_slab, try_slab
from castwell.site.editing.toml_text import changed_text
from castwell.site.job.keys import look_up, without
from castwell.site.verdict.pours import check_pour_of

if TYPE_CHECKING:
    from castwell.slab.checking import PourAnalysis
    from castwell.slab.io.pour_file import PourPlan
    from castwell.slab.result import HeatLimit, PourCheck

_OF_THE_JOB = ("readings", "limits")
_TILES = {
    "peak_temperature": "peak",
    "difference": "core to surface",
    "cracking": "chance of cracking",
    "crack_width": "crack width",
    "steel": "least steel",
}


def draw(session: Session, file: str) -> None:
    def chosen() -> tuple[list[str], str | None]:
        """The job's pours, and the one to show."""
        names = [path.name for path in session.job.slabs] if session.job else []
        return names, file if file in names else next(iter(names), None)

    def whole() -> None:
        names, one = chosen()
        if one:
            _SlabPage(session, session.folder / one, names)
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
            raise messages.UNNAMED_POUR()
        if session.job and name_key(name.value) in {name_key(pour.name) for pour in session.job.pours}:
            raise messages.POUR_EXISTS(name=name.value.strip())
        path = await session.edit(new_slab, session.folder, name.value.strip(), session.units)
        await session.with_site(None)
        window.close()
        ui.navigate.to(address("slab", file=path.name))

    with dialog("Plan a pour", "It starts as a usual raft under blankets, for you to change.") as window:
        name = entry("Name", placeholder="Such as Raft A").props("autofocus")
        footer(window, save, verb="Create")


class _SlabPage:
    """``moved`` holds the metric value of each slider that is not where the plan has it.

    The plot doesn't wait for the allowed heat. The searches for changes that would pass and for the range of days to
    strip are slow, so they wait until no slider is ``held``.
    """

    def __init__(self, session: Session, path: Path, others: list[str]) -> None:
        self.session, self.path, self.key = session, path, f"slab {path.name}"
        self.moved: dict[str, float] = session.drafts[self.key]
        self.sliders: dict[str, tuple[Control, Slider]] = {}
        self.keys: dict[str, Any] | None = None
        self.follow, self.held = Latest(self._solve), False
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
                button("Control plan (PDF)", self._report, icon="download")
        self.fault = Problem()
        with group("contents") as self.body:
            waiting("Solving the pour")
        read = Latest(self._read)
        soon(read, self.fault)
        watch(partial(session.stamp, path.name), read, problem=self.fault)

    async def _read(self) -> None:
        """The sliders are made anew only if the plan has changed. So a log that grows interrupts nobody."""
        try:
            keys, plan = await self.session.work(lambda: (read_toml(self.path), try_slab(self.path, {})))
        except Exception:
            self.keys = None
            if not self.body.is_deleted:
                self.body.clear()
            raise
        if self.body.is_deleted:
            return
        if keys != self.keys:
            self.keys = keys
            self._draw(plan, keys)
        await self._update()

    def _draw(self, plan: "PourPlan", keys: dict[str, Any]) -> None:
        self.sliders, self.held = {}, False
        self.title.text, member = plan.pour.name, plan.pour.member
        base = "" if member.base == "air" else f"A {member.shape} on {member.base}. "
        self.about.text = f"{base}Its plan is {self.path.name}."
        with self.body.clear(), group("split controls"):
            with group("card sticky knobs"):
                self._sliders(list(controls(plan, keys)))
            with group("stack"):
                self.problem = Problem()
                with group("stack") as self.results:
                    self.tiles, self.verdict = group("tiles"), group("contents")
                    with group("card"):
                        self.plot = Chart("Temperatures and cracks", 520)
                    self.advice = group("contents")

    def _sliders(self, every: list[Control]) -> None:
        """A slider goes back to the plan if the plan's own value has been changed since."""
        planned, before = {each.name: each.planned for each in every}, self.session.drafts[f"{self.key} as planned"]
        same = {name for name, value in planned.items() if before.get(name, value) == value}
        self.moved = {name: value for name, value in self.session.drafts[self.key].items() if name in same}
        if planned != before:
            self.session.drafts[self.key], self.session.drafts[f"{self.key} as planned"] = self.moved, planned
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
        was_held, self.held = self.held, False
        if moved or was_held:
            await self._update()

    async def _slid(self, control: Control) -> None:
        if self._note(control):
            self.held = True
            await self._update()

    async def _update(self) -> None:
        for name, (_, slider) in self.sliders.items():
            slider.classes(replace="slider moved" if name in self.moved else "slider")
        for each in (self.save, self.undo):
            each.set_enabled(bool(self.moved))
        await self.follow()

    async def _solve(self) -> None:
        changes = self._changes()
        judged = None if changes else self._as_judged()
        try:
            analysis = judged or await self.session.work(self._check, changes, False)
        except InputError as error:
            analysis, message = None, str(error)
        if self.results.is_deleted:
            return
        self.problem.say("" if analysis else message)
        self.results.classes(replace="stack" if analysis else "stack stale")
        if analysis is None:
            return
        self.plot.show(forecast(analysis))
        limit = await self.session.work(_allowed_heat, analysis)
        if self.results.is_deleted:
            return
        self._show(analysis, limit)
        if not (judged or self.held) and (analysis.result.verdict != "pass" or analysis.forecast):
            advised = await self.session.work(self._check, changes, True)
            if not self.results.is_deleted and changes == self._changes():
                self._show(advised, limit)

    def _check(self, changes: dict[str, Any], advise: bool) -> "PourAnalysis":
        """The pour with these changes, and with the log and the limits that its job gives it."""
        job, refusals = self.session.job, list[InputError]()
        pour = next((each for each in (job.pours if job else ()) if each.path == self.path), None)
        if job is None or pour is None:
            raise messages.POUR_GONE()
        of_job = {name: table for name in _OF_THE_JOB if (table := look_up(pour.keys, name))}
        keys = without(tomllib.loads(changed_text(self.path, changes)), *of_job) | of_job
        if analysis := check_pour_of(job, replace(pour, keys=keys), refusals, advise=advise):
            return analysis
        raise refusals[0]

    def _as_judged(self) -> "PourAnalysis | None":
        """The saved pour, with all that its job knows: the log that was matched to it, and its record."""
        pours = self.session.site.slabs if self.session.site else ()
        return next((each for each in pours if each.plan.path == self.path), None)

    def _show(self, analysis: "PourAnalysis", limit: "HeatLimit") -> None:
        from castwell.slab.messages import CURVE, LIMIT_NAMES

        result = analysis.result
        with self.verdict.clear(), verdict_banner(result.verdict, result):
            offer_record(self.session, result.name, result)
        with self.tiles.clear():
            allowed = {"none": "None", "unbounded": "No limit"}.get(limit.status) or say(limit.heat_mj_m3 or 0, "heat")
            _tile(None, "Allowed heat", allowed, f"This mix gives {say(result.heat_mj_m3, 'heat')}")
            _limit_tiles(result)
        notes = list(result.notes)
        if limit.published and limit.published.heat_mj_m3:
            notes.append(f"The published method allows {say(limit.published.heat_mj_m3, 'heat')}.")
        if limit.binder_kg_m3 and limit.governs:
            binder = say(limit.binder_kg_m3, "binder")
            notes.append(f"The {LIMIT_NAMES[limit.governs]} sets the allowed heat, at {binder} of this binder.")
        notes += limit.notes if result.cracks else [*limit.notes, CURVE]
        with self.advice.clear():
            if why := result.weighing("fault", "doubt"):  # below the plot, which must not jump as a slider moves
                with card("Why"):
                    said(why)
            _listed("What would pass", [change.text for change in result.changes])
            _details(analysis)
            _listed("Notes", list(dict.fromkeys(notes)))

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
        from castwell.site.report.issuing import write_control_plan

        def pdf(_: object) -> bytes:
            analysis = self._as_judged() or self._check({}, True)
            with scratch(self.session.reports.parent) as folder:
                return write_control_plan(analysis, folder, current_system()).with_suffix(".pdf").read_bytes()

        if self.moved:
            raise messages.UNSAVED_SLIDERS()
        ui.download.content(await self.session.with_site(pdf), f"{self.path.stem}-plan.pdf", "application/pdf")


def _allowed_heat(analysis: "PourAnalysis") -> "HeatLimit":
    from castwell.slab import find_limit

    return find_limit(analysis.plan, sensitivity=False, units=current_system())


def _limit_tiles(result: "PourCheck") -> None:
    """What was measured comes first."""
    for each in (*(result.measured.limits if result.measured else ()), *result.limits):
        value = "Not measured" if each.value is None else each.amount(each.value)
        bound = f"{'Given' if each.name == 'steel' else 'Limit'} {each.amount(each.limit)}"
        name = f"{each.source.capitalize()} {_TILES[each.name]}"
        if each.verdict == "untested":
            _tile(None, name, value, f"So far. {bound}")
        else:
            _tile(each.verdict, name, value, bound)


def _listed(title: str, items: Sequence[str]) -> None:
    if items:
        with card(title):
            bullets(items)


def _details(analysis: "PourAnalysis") -> None:
    from castwell.slab.report import tables

    result, found = analysis.result, analysis.forecast
    parts = {
        "Forecast": [tables.forecast(found, result.earliest_strip_day)] if found else (),
        "Crack control": tables.cracks(result.cracks) if result.cracks else (),
        "Lifts": [tables.lifts(result)] if len(result.lifts) > 1 else (),
        "Faces": [tables.faces(result)] if len(result.faces) > 1 else (),
    }
    for title, own in parts.items():
        if own:
            with card(title):
                for table in own:
                    facts(table.header, table.rows)


def _tile(verdict: str | None, name: str, value: str, note: str) -> None:
    with group(f"tile {verdict or ''}"):
        text(name, "note")
        text(value, "tile-number")
        with group("tile-foot"):
            text(note, "note", "span")
            if verdict:
                text(f"{MARKS[verdict]} {verdict.capitalize()}", "tile-name", "span")
