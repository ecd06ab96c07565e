"""What the parts of a pile's page share."""

from typing import Any

from nicegui import ui

from castwell.app import messages
from castwell.app.session import Session
from castwell.app.widgets.basics import Problem, button, group, soon, text, waiting, watch
from castwell.app.widgets.slider import Latest
from castwell.app.widgets.verdicts import limits, said
from castwell.core.display import System
from castwell.core.errors import InputError
from castwell.core.files import safe_name
from castwell.report.html import render_html
from castwell.site.editing.descriptions import edit_pile, try_pile
from castwell.site.editing.toml_text import Changes
from castwell.site.job.job import Entry, Job
from castwell.site.methods import method_named
from castwell.site.verdict.combining import pile_length_m
from castwell.site.verdict.result import PileVerdict


class PileView:
    """One pile, as the session has it at any moment."""

    def __init__(self, session: Session, name: str) -> None:
        self.session, self.name, self.tab = session, name, ""
        self._found: tuple[Any, Entry | None, PileVerdict | None] = None, None, None

    def _look(self) -> tuple[Any, Entry | None, PileVerdict | None]:
        if self._found[0] != (version := self.session.version):
            site = self.session.site
            entry = next((each for each in site.job.entries if each.name == self.name), None) if site else None
            verdict = next((each for each in site.piles if each.pile == self.name), None) if site else None
            self._found = version, entry, verdict
        return self._found

    @property
    def entry(self) -> Entry | None:
        return self._look()[1]

    @property
    def verdict(self) -> PileVerdict | None:
        return self._look()[2]

    @property
    def units(self) -> System:
        return self.entry.file.pile.units if self.entry and self.entry.file else self.session.units

    @property
    def length_m(self) -> float:
        return pile_length_m(self.entry, self.verdict.tests) if self.entry and self.verdict else 0.0

    @property
    def job(self) -> Job:
        if self.session.job is None or self.entry is None:
            raise messages.GONE(what="This pile")
        return self.session.job

    def analysis(self, method: str, changes: Changes) -> Any:
        """With these keys over its file as that is now. It is slow, so call it through the session's ``work``."""
        return self.session.analysis(method, try_pile(self.job, self.name, changes))


class Panel:
    """One test's working. A subclass builds its controls once, and shows each new analysis in them."""

    method: str

    def __init__(self, view: PileView) -> None:
        self.view, self.analysis = view, None
        self.summary, self.scope = text(""), text("", "note")
        self.problem = Problem()
        with group("stack") as self.body:
            waiting("Reading the test")
        self.notes = group("stack")
        with group("tools"):
            button("Full report of this test", self._report, icon="download")
        self._shape: Any = None
        reload = Latest(self._reload)
        soon(reload, self.problem)
        watch(lambda: view.verdict and view.verdict.tests.get(self.method), lambda: soon(reload, self.problem))

    def shape(self, analysis: Any) -> Any:
        """What the controls depend on. They are built anew if it changes, and not at all if it is None."""
        raise NotImplementedError

    def build(self, analysis: Any) -> None:
        raise NotImplementedError

    def show(self, analysis: Any) -> None:
        raise NotImplementedError

    def prepare(self, analysis: Any) -> None:
        """Any slow work that showing it needs. This runs off the event loop."""

    async def change(self, changes: Changes) -> None:
        """Analyse the test with these keys, and save them if that works."""
        job, name = self.view.job, self.view.name

        def tried() -> Any:
            analysis = self._analysed(changes)
            edit_pile(job, name, changes)
            return analysis

        try:
            self._take(await self.view.session.edit(tried))
        except InputError:
            self._take(self.analysis)
            raise

    def _analysed(self, changes: Changes) -> Any:
        analysis = self.view.analysis(self.method, changes)
        self.prepare(analysis)
        return analysis

    async def _reload(self) -> None:
        try:
            analysis = await self.view.session.work(self._analysed, {})
        except Exception:
            if self.analysis is None and not self.body.is_deleted:
                self.body.clear()
            raise
        if analysis is not self.analysis:
            self._take(analysis)

    def _take(self, analysis: Any) -> None:
        if self.body.is_deleted:
            return
        shape, first, self.analysis = self.shape(analysis), self.analysis is None, analysis
        self.summary.text, self.scope.text = analysis.result.summary, analysis.result.scope
        if first or shape != self._shape:
            self._shape = shape
            with self.body.clear():
                if shape is None:
                    said(analysis.result.weighing("fault", "doubt"))
                else:
                    self.build(analysis)
        if shape is not None:
            self.show(analysis)
        with self.notes.clear():
            limits(analysis.result.limits)
            said(analysis.result.weighing("note"), "note")

    async def _report(self) -> None:
        page = await self.view.session.work(lambda: render_html(method_named(self.method).report(self._analysed({}))))
        ui.download.content(page, f"{safe_name(self.view.name)}-{self.method}.html", "text/html")
