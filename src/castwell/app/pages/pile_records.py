"""What the engineer adds to a pile: a decision, findings of other tests, and what coring showed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from nicegui import ui

from castwell.app import messages
from castwell.app.dialogs.record import ask_to_withdraw, ask_why, open_record
from castwell.app.panels.base import PileView
from castwell.app.widgets.basics import (
    Problem,
    button,
    card,
    choice,
    dialog,
    entry,
    footer,
    group,
    icon_button,
    live,
    open_choice,
    tell,
    text,
)
from castwell.app.widgets.forms import Form, quantity, quantity_entry
from castwell.core.display import number, say, span
from castwell.core.keys import keys_of
from castwell.core.names import capitalised
from castwell.core.units import parse
from castwell.site.editing.descriptions import edit_pile, own_keys
from castwell.site.job.config import Elsewhere, findings_in
from castwell.site.job.keys import Keys, look_up
from castwell.site.record.entries import Choice, Event
from castwell.site.verdict import decisions
from castwell.site.verdict.check import Site
from castwell.site.verdict.findings import finding_mark, outcome_mark

_CHOICES = {name: name.replace("_", " ").capitalize() for name in get_args(Choice)}
_SOUND = "sound concrete"
_SHOWS = {"defect": "a defect", "sound": _SOUND, "remark": "something to note"}
_FOUND = (_SOUND, "inclusion", "neck", "crack", "soft toe", "weak concrete")


def decision(view: PileView) -> None:
    """Each field's draft is kept by itself, so that two windows on one pile don't erase each other's."""
    session, key = view.session, f"decision {view.name}"
    draft = session.drafts[key]

    def recorded() -> None:
        if made := view.verdict and view.verdict.decision:
            with group("recorded void" if made.void else "recorded"):
                text(str(made), "strong")
                text(made.comment)

    def keep(name: str, event: Any) -> None:
        if event.value or session.drafts[key].get(name) == event.previous_value:
            session.drafts[key] = {k: v for k, v in (session.drafts[key] | {name: event.value}).items() if v}

    async def record() -> None:
        seen = view.verdict and view.verdict.basis
        made = {"choice": chosen.value, "by": by.value or "", "comment": comment.value or ""}
        if not chosen.value:
            raise messages.NO_CHOICE()

        def as_seen(site: Site) -> None:
            if site.pile(view.name).basis != seen:
                raise messages.RESULTS_CHANGED()
            decisions.decide(site, view.name, **made)

        await session.with_site(as_seen)
        session.recheck()  # a decision between a test and its retest changes the verdict
        session.drafts["engineer"] = {"by": made["by"]}
        session.drafts[key] = {name: typed for name, typed in session.drafts[key].items() if made.get(name) != typed}
        if not chosen.is_deleted:
            chosen.value, comment.value = None, ""
        tell("Recorded the decision.")

    with card("Decision") as tools:
        with tools:
            icon_button("history", "This pile's record", partial(open_record, session, view.name))
        live(lambda: view.verdict and view.verdict.decision, recorded)
        chosen = choice(
            "What is to be done", _CHOICES, draft.get("choice") if draft.get("choice") in _CHOICES else None
        )
        comment = ui.textarea("Comment", value=draft.get("comment", "")).props("outlined dense stack-label rows=3")
        by = entry("Decided by", draft.get("by") or session.engineer)
        for name, field in (("choice", chosen), ("comment", comment), ("by", by)):
            field.on_value_change(partial(keep, name))
        button("Record the decision", record, "primary", problem=Problem())


def evidence(view: PileView) -> None:
    def state() -> tuple[Sequence[Elsewhere], list[Event]]:
        past = view.session.site and view.session.site.records.get(view.name)
        return view.entry.findings if view.entry else (), past.in_force("outcome") if past else []

    def listed() -> None:
        findings, cores = state()
        for each in findings:
            where = span(each.top_m, each.bottom_m, "length") if each.bottom_m else say(each.top_m, "length")
            change, remove = (partial(call, view, each) for call in (_edit_finding, _remove_finding))
            _item(f"{each.source}: {_SHOWS[each.shows]} at {where}", each.note, "finding", change, remove)
        for event, core in ((event, event.outcome) for event in cores if event.outcome):
            where = "" if core.top_m is None else f" at {outcome_mark(core, core.top_m).depths}"
            calls = partial(_edit_core, view, event), partial(ask_to_withdraw, view.session, view.name, event)
            _item(f"Confirmed by {core.source}: {core.kind or _SOUND}{where}", core.note, "core result", *calls)

    with card("Other evidence", "It counts in the verdict, and is drawn on the depth axis."):
        live(state, listed)
        with group("tools"):
            button("Finding", partial(_edit_finding, view, None), icon="add")
            button("Core result", partial(_edit_core, view, None), icon="add")


def _item(words: str, note: str, noun: str, change: Callable[[], Any], remove: Callable[[], Any]) -> None:
    with group("item"):
        with group("grow"):
            text(capitalised(words))
            text(note, "note")
        icon_button("edit", f"Correct this {noun}", change)
        icon_button("delete_outline", f"Remove this {noun}", remove)


def _own_findings(view: PileView, finding: Elsewhere | None) -> tuple[list[Keys], int]:
    """Those in the pile's own file as it is now, and this one's place among them. A new one's is at the end."""
    own = list(look_up(own_keys(view.job, view.name), "finding") or [])
    read = findings_in({"finding": own}, view.session.folder)
    if finding is not None and finding not in read:
        raise (
            messages.FINDING_IN_TABLE()
            if view.entry and finding in view.entry.findings
            else messages.GONE(what="This finding")
        )
    return own, len(own) if finding is None else read.index(finding)


def _replace_finding(view: PileView, finding: Elsewhere | None, *new: Keys) -> None:
    own, at = _own_findings(view, finding)
    edit_pile(view.job, view.name, {"finding": [*own[:at], *new, *own[at + 1 :]]})


async def _withdraw_gone(view: PileView, finding: Elsewhere, by: str, why: str) -> None:
    """A defect that has left the files still counts, until it is withdrawn from the record."""

    def withdraw(site: Site) -> None:
        mark = finding_mark(finding)
        for event in decisions.withdrawable(site, view.name):
            if event.finding and (event.finding.source, event.finding.top_m) == (mark.source, mark.top_m):
                decisions.withdraw(site, view.name, event.number, by=by, why=why)

    await view.session.with_site(withdraw)


async def _remove_finding(view: PileView, finding: Elsewhere) -> None:
    async def remove(by: str, why: str) -> None:
        await view.session.edit(_replace_finding, view, finding, by=by, why=why)
        await _withdraw_gone(view, finding, by, why)

    await view.session.work(_own_findings, view, finding)
    note = f"What {finding.source} showed will stay in the record, and no longer count in the verdict."
    ask_why(view.session, "Remove this finding?", note, "Remove", remove)


async def _edit_finding(view: PileView, finding: Elsewhere | None) -> None:
    async def save() -> None:
        keys, who = form.values(), by.value.strip()
        if not (look_up(keys, "source") and look_up(keys, "top")):
            raise messages.BARE_FINDING()
        if finding and not (who and why.value.strip()):
            raise messages.UNSIGNED()
        await view.session.edit(_replace_finding, view, finding, keys, by=who, why=why.value.strip())
        if finding:
            await _withdraw_gone(view, finding, who, why.value)
            view.session.recheck()
        window.close()

    own, at = await view.session.work(_own_findings, view, finding)
    title = "Correct a finding" if finding else "Add a finding"
    with dialog(title, "What another test shows, at depths below the pile's head.") as window:
        form = Form(own[at] if finding else {"shows": "defect"})
        form.add(keys_of(Elsewhere), classes="fields two")
        by, why = _signature(view, finding is not None)
        footer(window, save)


def _signature(view: PileView, correcting: bool) -> tuple[ui.input, ui.input]:
    with group("fields two"):
        by, why = entry("Your name", view.session.engineer), entry("Why it is corrected")
    why.set_visibility(correcting)
    return by, why


def _edit_core(view: PileView, event: Event | None) -> None:
    old = event.outcome if event else None

    def depth(name: str, metres: float | None) -> Callable[[], float | None]:
        made = quantity_entry(name, "length", start := "" if metres is None else number(metres, "length", 2))

        def given() -> float | None:
            if made.value == start:
                return metres
            return parse(quantity(made.value, "length"), "m") if made.value.strip() else None

        return given

    async def save() -> None:
        if not found.value:
            raise messages.NOTHING_FOUND()
        kind = None if found.value == _SOUND else found.value
        said: Keys = {"source": source.value, "top_m": top(), "bottom_m": bottom(), "note": note.value}
        said |= {"by": by.value, "why": why.value, "corrects": event and event.number}
        await view.session.with_site(lambda site: decisions.confirm(site, view.name, kind, **said))
        view.session.recheck()
        window.close()

    about = "What was really there. It also scores the tests. Sound concrete with no depths stands for the whole pile."
    with dialog(f"{'Correct' if old else 'Add'} what coring or digging showed", about) as window:
        with group("fields two"):
            source, kind = entry("Confirmed by", old.source if old else "coring"), (old.kind or _SOUND) if old else None
            found = open_choice("It found", list(dict.fromkeys([*_FOUND, kind or _SOUND])), kind)
            top, bottom = (
                depth("From depth", old.top_m if old else None),
                depth("To depth", old.bottom_m if old else None),
            )
        note = entry("Note", old.note if old else "")
        by, why = _signature(view, old is not None)
        footer(window, save)
