"""The record of a pile or a pour, in which a mistake can be withdrawn. Nothing ever leaves it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from castwell.app import messages
from castwell.app.session import Session
from castwell.app.widgets.basics import button, dialog, entry, facts, footer, group, live, text
from castwell.core.names import capitalised
from castwell.core.reasons import Message
from castwell.core.result import Judgement
from castwell.site.record.entries import Event
from castwell.site.report.pages import event_words
from castwell.site.verdict.decisions import withdraw, withdrawable


def from_the_record(result: Judgement) -> list[Message]:
    """What counts against a verdict because of something earlier in the record."""
    return [message for message in result.weighing("fault", "doubt") if message.code.startswith("record.")]


def offer_record(session: Session, name: str, result: Judgement) -> None:
    if from_the_record(result):
        with group("tools"):
            button("Record a mistake", partial(open_record, session, name), icon="history")


def open_record(session: Session, name: str) -> None:
    def events() -> list[Event]:
        return [*session.site.records[name].events] if session.site and name in session.site.records else []

    def draw() -> None:
        if not (every := events()) or session.site is None:
            text("Nothing is recorded yet.", "note")
            return
        free = withdrawable(session.site, name)
        ended = {e.amends for e in every if e.kind in ("withdrawal", "void", "finding", "outcome", "override")}

        def words(event: Event) -> None:
            text(event_words(event), "ended" if event.number in ended else "")

        def undo(event: Event) -> None:
            if event in free:
                made = button("Withdraw", partial(ask_to_withdraw, session, name, event), "quiet").props("dense")
                made.props["aria-label"] = f"Withdraw entry {event.number}"

        rows = [
            (str(e.number), f"{e.at:%Y-%m-%d %H:%M}", capitalised(e.kind), partial(words, e), e.by, partial(undo, e))
            for e in every
        ]
        facts(("Entry", "When", "What", "Details", "By", ""), rows)

    note = "Every result, finding, core and decision, in order. What you withdraw stays here, and no longer counts."
    with dialog(f"Record of {name}", note, wide=True):
        live(events, draw, "dialog-body record")


def ask_to_withdraw(session: Session, name: str, event: Event) -> None:
    async def signed(by: str, why: str) -> None:
        await session.with_site(lambda site: withdraw(site, name, event.number, by=by, why=why))

    ask_why(session, f"Withdraw entry {event.number}?", event_words(event), "Withdraw", signed)


def ask_why(session: Session, title: str, note: str, verb: str, call: Callable[[str, str], Awaitable[Any]]) -> None:
    """``call(by, why)`` changes the record."""

    async def confirmed() -> None:
        if not (by.value.strip() and why.value.strip()):
            raise messages.UNSIGNED()
        await call(by.value.strip(), why.value.strip())
        session.drafts["engineer"] = {"by": by.value.strip()}
        session.recheck()
        window.close()

    with dialog(title, note) as window:
        why = entry("Why", placeholder="Such as: it was another pile's file").props("autofocus")
        by = entry("Your name", session.engineer)
        footer(window, confirmed, verb=verb)
