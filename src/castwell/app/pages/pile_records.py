"""What the engineer adds to a pile: a decision, findings of other tests, and what coring showed."""

from functools import partial
from typing import Any, get_args

from nicegui import ui

from castwell.app.panels.base import PileView
from castwell.app.widgets.basics import (
    Problem,
    button,
    card,
    choice,
    dialog,
    entry,
    facts,
    footer,
    group,
    icon_button,
    live,
    open_choice,
    tell,
    text,
)
from castwell.app.widgets.forms import quantity, quantity_entry
from castwell.core.display import say, span
from castwell.core.errors import InputError
from castwell.core.names import capitalised
from castwell.core.units import parse
from castwell.site.editing.descriptions import edit_pile, own_keys
from castwell.site.job.config import Elsewhere, findings_in
from castwell.site.job.keys import look_up
from castwell.site.record.entries import Choice, Outcome
from castwell.site.report.pages import pile_record
from castwell.site.verdict import decisions as records
from castwell.site.verdict.check import Site
from castwell.site.verdict.findings import outcome_mark

_CHOICES = {name: name.replace("_", " ").capitalize() for name in get_args(Choice)}
_SHOWS = {"defect": "A defect", "sound": "Sound concrete", "remark": "Something to note"}
_SOUND = "sound concrete"
_FOUND = (_SOUND, "inclusion", "neck", "crack", "soft toe", "weak concrete")


def decision(view: PileView) -> None:
    session, key = view.session, f"decision {view.name}"
    draft = session.drafts[key]

    def recorded() -> None:
        if made := view.verdict and view.verdict.decision:
            with group("recorded void" if made.void else "recorded"):
                text(str(made), "strong")
                text(made.comment)

    def keep() -> None:
        typed = {"choice": chosen.value, "comment": comment.value, "by": by.value}
        session.drafts[key] = typed if chosen.value or comment.value else {}

    async def record() -> None:
        seen = view.verdict and view.verdict.basis
        made = {"choice": chosen.value, "by": by.value or "", "comment": comment.value or ""}
        if not chosen.value:
            raise InputError("Choose a decision.")

        def as_seen(site: Site) -> None:
            if site.pile(view.name).basis != seen:
                raise InputError("this pile's results have just changed. Look at them again, and then decide.")
            records.decide(site, view.name, **made)

        await session.with_site(as_seen)
        session.drafts["engineer"], session.drafts[key] = {"by": made["by"]}, {}
        if not chosen.is_deleted:
            chosen.value, comment.value = None, ""
        tell("Recorded the decision.")

    with card("Decision") as tools:
        with tools:
            icon_button("history", "This pile's record", partial(_history, view))
        live(lambda: view.verdict and view.verdict.decision, recorded)
        chosen = choice(
            "What is to be done", _CHOICES, draft.get("choice") if draft.get("choice") in _CHOICES else None
        )
        comment = ui.textarea("Comment", value=draft.get("comment", "")).props("outlined dense stack-label rows=3")
        by = entry(
            "Decided by", draft.get("by") or session.drafts["engineer"].get("by") or view.job.details.author or ""
        )
        for field in (chosen, comment, by):
            field.on_value_change(keep)
        button("Record the decision", record, "primary", problem=Problem())


async def _history(view: PileView) -> None:
    table = await view.session.work(lambda: pile_record(view.session.history(), view.name))
    with (
        dialog(f"Record of {view.name}", "Every result, decision and outcome, in order.", wide=True),
        group("dialog-body record"),
    ):
        facts(table.header, table.rows) if table.rows else text("Nothing is recorded yet.", "note")


def evidence(view: PileView) -> None:
    def state() -> tuple[tuple[Elsewhere, ...], list[Outcome]]:
        site = view.session.site
        return view.entry.findings if view.entry else (), site.outcomes.get(view.name, []) if site else []

    def listed() -> None:
        findings, outcomes = state()
        for each in findings:
            where = span(each.top_m, each.bottom_m, "length") if each.bottom_m else say(each.top_m, "length")
            with _item(f"{each.source}: {_SHOWS[each.shows].lower()} at {where}", each.note):
                icon_button("delete_outline", "Remove this finding", partial(_remove_finding, view, each))
        for one in outcomes:
            where = "" if one.top_m is None else f" at {outcome_mark(one, one.top_m).depths}"
            _item(f"Confirmed by {one.source}: {one.kind or _SOUND}{where}", one.note)
        if outcomes:
            button("Withdraw what was confirmed", partial(_withdraw, view), "quiet").props("dense")

    with card("Other evidence", "It counts in the verdict, and is drawn on the depth axis."):
        live(state, listed)
        with group("tools"):
            button("Finding", partial(_add_finding, view), icon="add")
            button("Core result", partial(_add_outcome, view), icon="add")


def _item(words: str, note: str) -> ui.element:
    with group("item") as whole, group("grow"):
        text(capitalised(words))
        text(note, "note")
    return whole


def _own_findings(view: PileView) -> list[Any]:
    return list(look_up(own_keys(view.job, view.name), "finding") or [])


async def _remove_finding(view: PileView, finding: Elsewhere) -> None:
    def remove() -> None:
        own = _own_findings(view)
        read = findings_in({"finding": own}, view.session.folder)
        if finding not in read:
            raise InputError("this finding comes from the job's table of findings. Remove it there.")
        del own[read.index(finding)]
        edit_pile(view.job, view.name, {"finding": own or None})

    async def confirmed() -> None:
        await view.session.edit(remove)
        await view.session.with_site(partial(_withdraw_all, view, "finding"))
        view.session.recheck()
        window.close()

    with dialog("Remove this finding?", f"What {finding.source} showed will no longer count in the verdict.") as window:
        footer(window, confirmed, verb="Remove")


def _add_finding(view: PileView) -> None:
    async def save() -> None:
        if not (source.value.strip() and top.value.strip()):
            raise InputError("Give the test and the depth.")
        depths = {"top": quantity(top.value, "length"), "bottom": quantity(bottom.value, "length")}
        keys = {"source": source.value.strip(), **depths, "shows": shows.value, "note": note.value.strip()}
        given = {key: value for key, value in keys.items() if value}
        await view.session.edit(lambda: edit_pile(view.job, view.name, {"finding": [*_own_findings(view), given]}))
        window.close()

    with dialog("Add a finding", "What another test shows, at depths below the pile's head.") as window:
        with group("fields two"):
            source, shows = entry("Test", placeholder="Such as sonic logging"), choice("It shows", _SHOWS, "defect")
            top, bottom = quantity_entry("From", "length"), quantity_entry("To", "length")
        note = entry("Note")
        footer(window, save)


def _add_outcome(view: PileView) -> None:
    def metres(typed: str) -> float | None:
        return parse(quantity(typed, "length"), "m") if typed.strip() else None

    async def save() -> None:
        if not found.value:
            raise InputError("Say what was found.")
        kind = None if found.value == _SOUND else found.value
        said = {
            "source": source.value,
            "top_m": metres(top.value),
            "bottom_m": metres(bottom.value),
            "note": note.value,
        }
        await view.session.with_site(lambda site: records.confirm(site, view.name, kind, **said))
        view.session.recheck()
        window.close()

    about = "What was really there. It also scores the tests. Sound concrete with no depths stands for the whole pile."
    with dialog("Add what coring or digging showed", about) as window:
        with group("fields two"):
            source, found = (
                entry("Confirmed by", "coring"),
                open_choice("It found", _FOUND, None),
            )
            top, bottom = quantity_entry("From", "length"), quantity_entry("To", "length")
        note = entry("Note")
        footer(window, save)


def _withdraw_all(view: PileView, kind: str, site: Site) -> None:
    by = view.session.drafts["engineer"].get("by") or site.job.details.author or "not named"
    for event in records.withdrawable(site, view.name):
        if event.kind == kind:
            records.withdraw(site, view.name, event.number, by=by, why="It was removed in the app.")


def _withdraw(view: PileView) -> None:
    async def confirmed() -> None:
        await view.session.with_site(partial(_withdraw_all, view, "outcome"))
        view.session.recheck()
        window.close()

    with dialog(
        "Withdraw what was confirmed?", "It will no longer count in the verdict or the tests' scores."
    ) as window:
        footer(window, confirmed, verb="Withdraw")
