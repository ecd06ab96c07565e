"""Pile: one pile's verdict, all its tests, and what its engineer makes of them."""

from functools import partial
from typing import Any

from nicegui import ui

from castwell.app.dialogs.file import open_file
from castwell.app.dialogs.pile_data import open_pile_data
from castwell.app.dialogs.record import offer_record
from castwell.app.figures.depth_axis import depth_axis
from castwell.app.pages import pile_records
from castwell.app.pages.follow_up import follow_ups
from castwell.app.panels.base import PileView
from castwell.app.panels.default import panel_for
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    MARKS,
    Problem,
    Tabs,
    address,
    bullets,
    button,
    card,
    chip,
    empty,
    facts,
    group,
    handler,
    icon_button,
    live,
    text,
    waiting,
)
from castwell.app.widgets.plot import Chart
from castwell.app.widgets.verdicts import limits, said, verdict_banner
from castwell.core.display import showing
from castwell.methods import METHODS
from castwell.site.report.depth_axis import DepthAxis
from castwell.site.report.pages import age_words, history_lines, size_words

_ALL = "all"


def draw(session: Session, name: str, tab: str) -> None:
    view = PileView(session, name)
    view.tab = tab

    def shape() -> Any:
        """What the whole page is drawn anew for."""
        pile = view.verdict
        return (
            view.entry is not None,
            view.units,
            pile and [each for each in METHODS if each in {*pile.tests, *pile.refused}],
        )

    def whole() -> None:
        if view.entry is None:
            with empty("search_off", "This job has no such pile", session.error or name):
                button("See the site", lambda: ui.navigate.to("/site"), "primary")
            return
        with showing(view.units):
            _page(view, shape()[2])

    live(shape, whole)


def _page(view: PileView, tests: list[str] | None) -> None:
    _head(view)
    if tests is None:
        return waiting("This pile is waiting for its turn to be checked")
    with group("split pile"):
        live(
            lambda: view.verdict and (view.verdict.messages, view.verdict.agreement, view.verdict.unusual),
            lambda: _banner(view),
        )
        with group("card tabbed"):
            _tabs(view, tests)
        with group("stack side"):
            live(lambda: view.entry and view.entry.unplaced, lambda: _unused_files(view))
            pile_records.decision(view)
            pile_records.evidence(view)
    return None


def _banner(view: PileView) -> None:
    if pile := view.verdict:
        with verdict_banner(pile.standing, pile, pile.weighing("fault", "doubt"), [*pile.agreement, *pile.unusual]):
            offer_record(view.session, view.name, pile)


def _unused_files(view: PileView) -> None:
    if view.entry and view.entry.unplaced:
        with card("Files that were not used", "Choose one to say what it is, or to leave it out."), group("tools"):
            for file in view.entry.unplaced[:3]:
                button(file.path.name[:36], partial(open_file, view.session, file.path))


def _head(view: PileView) -> None:
    def size() -> str:
        with showing(view.units):
            return size_words(entry.file.pile) if (entry := view.entry) and entry.file else ""

    def go(other: str) -> None:
        ui.navigate.to(address("pile", name=other, tab=view.tab or None))

    names = [entry.name for entry in view.session.site.job.entries] if view.session.site else [view.name]
    at = names.index(view.name)
    with group("page-head"):
        with group("grow"):
            with ui.link(target="/site").classes("crumb"):
                ui.icon("arrow_back")
                text("Site", tag="span")
            text(f"Pile {view.name}", tag="h1")
            live(size, lambda: text(size(), "note"))
        with group("tools"):
            button("Edit data", partial(open_pile_data, view.session, view.name), icon="edit")
            for step, icon, words in ((-1, "chevron_left", "Previous pile"), (1, "chevron_right", "Next pile")):
                other = names[(at + step) % len(names)]
                icon_button(icon, words, partial(go, other))


def _tabs(view: PileView, tests: list[str]) -> None:
    def standing(name: str) -> str:
        return result.verdict if view.verdict and (result := view.verdict.tests.get(name)) else "refused"

    def mark(name: str) -> None:
        text(MARKS[standing(name)], f"mark {standing(name)}", "span")

    def refusal(name: str) -> str | None:
        return view.verdict.refused.get(name) if view.verdict else None

    def fill(*names: str) -> None:
        for name in (each for each in names if each in empty_panels):
            with empty_panels.pop(name):
                if name == _ALL:
                    live(
                        lambda: (
                            view.verdict
                            and (
                                view.verdict.marks,
                                view.verdict.tests,
                                view.verdict.beyond_tests,
                                view.verdict.superseded,
                            )
                        ),
                        lambda: _overview(view),
                    )
                    live(lambda: view.verdict and view.verdict.follow_ups, lambda: follow_ups(view))
                else:
                    live(partial(refusal, name), partial(_test, view, name))

    def chosen(name: str) -> None:
        view.tab = "" if name == _ALL else name
        here = address("pile", name=view.name, tab=view.tab or None)
        ui.navigate.history.replace(here)
        ui.context.client.sub_pages_router.current_path = here
        fill(name)

    first = view.tab if view.tab in tests else _ALL
    with Tabs().props(f"first={first}").classes("tabs").on("chosen", handler(lambda event: chosen(event.args))):
        group("", "q-tab").props(f'name={_ALL} label="All tests"')
        for name in tests:
            with group("", "q-tab").props(f"name={name} label={name.capitalize()}"):
                live(partial(standing, name), partial(mark, name))
    empty_panels = {name: group(f"panel {name}") for name in (_ALL, *tests)}
    fill(first)
    ui.timer(0.2, partial(handler(lambda: fill(*empty_panels)), None), once=True)  # while the user looks at the first


def _test(view: PileView, method: str) -> None:
    if view.verdict and method in view.verdict.refused:
        Problem(message := view.session.short(view.verdict.refused[method]))
        with group("tools"):
            button("Edit data", partial(open_pile_data, view.session, view.name, message))
            button("See its files", lambda: ui.navigate.to("/start"), "quiet")
    else:
        panel_for(method)(view)


def _overview(view: PileView) -> None:
    pile, entry, site = view.verdict, view.entry, view.session.site
    if pile is None or entry is None or site is None:
        return
    strips = {
        name: (each, pile.tests[name].head_m)
        for name, each in site.strips.get(pile.pile, {}).items()
        if name in pile.tests
    }
    if strips or pile.marks:
        Chart("Every test on one depth axis", 480, depth_axis(DepthAxis(pile.marks, strips, view.length_m)))
    elif not pile.tests:
        advice = (
            "Put right what was refused, with Edit data or on Start."
            if pile.refused
            else "Drop its readings on this page, with the pile's name in theirs."
        )
        text(f"There is nothing to draw yet. {advice}", "note")
    if pile.tests:
        rows = [
            (name.capitalize(), partial(chip, result.verdict), result.summary, age_words(result))
            for name, result in pile.tests.items()
        ]
        with group("tests"):
            facts(("Test", "Verdict", "Result", "Age"), rows)
    limits(pile.limits)
    said([message for message in pile.beyond_tests if message.weight == "note"], "note")
    bullets(history_lines(pile.model_copy(update={"decision": None})), "note")
