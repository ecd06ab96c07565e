"""What was refused or not used, with the way to put each right."""

from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from nicegui import ui

from castwell.app.dialogs.file import open_file
from castwell.app.dialogs.pile_data import open_defaults, open_pile_data
from castwell.app.dialogs.record import from_the_record, open_record
from castwell.app.session import Session, explained
from castwell.app.widgets.basics import button, card, facts, group, text
from castwell.core.errors import ColumnsError, InputError
from castwell.core.names import listed
from castwell.core.reasons import Message
from castwell.core.result import Judgement
from castwell.site import messages
from castwell.site.editing.descriptions import edit_pile
from castwell.site.editing.files import use_as_schedule
from castwell.site.job.account import SCHEDULE
from castwell.site.verdict.check import Site
from castwell.site.verdict.following import Listed

_MOST_FAULTS, _MOST_OVERRIDES = 8, 50


class Trouble(NamedTuple):
    """The library's words, and the piles and the file that they concern.

    ``button`` names what the file's dialog can do about it. ``schedules`` could each be the schedule. With
    ``record``, the cause is an earlier entry in the record of that pile or pour.
    """

    message: str
    piles: tuple[str, ...] = ()
    file: PurePath | None = None
    button: str = ""
    schedules: tuple[PurePath, ...] = ()
    record: str = ""


def file_of(session: Session, error: InputError) -> PurePath:
    """From the job's folder on."""
    return PurePath(str(session.inside(error).path))


def troubles_of(session: Session) -> list[Trouble]:
    """Piles that were refused for one cause are gathered, and so are files that were not used for one."""
    site, found = session.site, dict[str, Trouble]()
    if site is None and session.refusal:
        return [_refused(session, session.refusal)]
    if site is None:
        return [Trouble(session.error)] if session.error else []
    for pile, errors in site.refused_piles.items():
        for error in errors.values():
            first = found.get(error.cause) or _refused(session, error, of_pile=True)
            found[error.cause] = first._replace(piles=tuple(dict.fromkeys((*first.piles, pile))))
    for error in (error for error in site.refusals if error.cause not in found):
        found[error.cause] = _refused(session, error)
    unused: dict[str, list[Listed]] = {}
    for file in session.files if site.job.entries or site.job.pours else ():
        if file.why and (file.why.weight == "doubt" or file.kind == SCHEDULE):
            unused.setdefault(str(file.path) if file.kind == SCHEDULE else file.why.code, []).append(file)
    for code, (file, *others) in unused.items():
        more = f" The same goes for {len(others)} more, listed below." if others else ""
        schedules = (file.path,) if file.kind == SCHEDULE else ()
        found[code] = Trouble(f"{file.why and file.why.text}{more}", (), file.path, "Say what it is", schedules)
    return [*found.values(), *_from_records(site)]


def _from_records(site: Site) -> list[Trouble]:
    """Of the pours, and of the piles with no decision in force."""
    judged: dict[str, Judgement] = {pour.result.name: pour.result for pour in site.slabs}
    judged |= {pile.pile: pile for pile in site.piles if pile.decision is None or pile.decision.void}
    return [
        Trouble(f"{said.text} {said.advice}".strip(), record=name)
        for name, each in judged.items()
        for said in from_the_record(each)[:1]
    ]


def _refused(session: Session, error: InputError, of_pile: bool = False) -> Trouble:
    if error.code == messages.TWO_SCHEDULES.code:
        return Trouble(
            f"{error.cause} Which is it?", schedules=tuple(PurePath(error.values[n]) for n in ("one", "other"))
        )
    file = next((each for each in session.files if each.path == file_of(session, error)), None)
    said = session.inside(error)
    name = "Order of dates" if (error.key or "").endswith("date_order") else "Columns and units"
    if file and file.path.suffix.lower() == ".toml":
        name = "Edit as text"
    elif file is None or (of_pile and file.kind == SCHEDULE and error.code != messages.BAD_CELL.code):
        name = ""
    elif isinstance(error, ColumnsError) or name == "Order of dates":
        said.advice = ""  # it names a key, where the dialog has a field
    return Trouble(explained(said), (), file.path if file else None, name)


def attention(session: Session) -> None:
    if troubles := troubles_of(session):
        with card("Needs your attention", "Everything else is checked meanwhile." if session.site else "", "attention"):
            for trouble in troubles[:_MOST_FAULTS]:
                _draw(session, trouble)
            if len(troubles) > _MOST_FAULTS:
                text(f"And {len(troubles) - _MOST_FAULTS} more, which follow when these are put right.", "note")


def _draw(session: Session, trouble: Trouble) -> None:
    with group("fault"):
        ui.icon("error_outline")
        with group("grow"):
            if trouble.piles or trouble.record:
                text(trouble.record or listed(trouble.piles, 8), "strong")
            text(trouble.message, "message")
        with group("tools"):
            if len(trouble.piles) > 1:
                button("Data for all piles", partial(open_defaults, session, trouble.message))
            for pile in trouble.piles[:1]:
                button(f"Data of {pile[:16]}", partial(open_pile_data, session, pile, trouble.message))
            for path in trouble.schedules:
                button(
                    f"Use {path.name}", partial(session.edit, use_as_schedule, session.folder, path, trouble.schedules)
                )
            if trouble.record:
                button("Record a mistake", partial(open_record, session, trouble.record))
            if trouble.file and trouble.button:
                button(trouble.button, partial(open_file, session, trouble.file, trouble.message))


def overrides_of(session: Session) -> list[tuple[str, Message]]:
    """Where a pile's own data differs from its row of the schedule."""
    entries = session.site.job.entries if session.site else []
    return [
        (entry.name, remark) for entry in entries for remark in entry.remarks if remark.code == messages.OVERRIDDEN.code
    ]


def overrides(session: Session) -> None:
    def give_way(pile: str, key: str) -> None:
        assert session.job is not None
        edit_pile(session.job, pile, {key: None})

    if found := overrides_of(session):
        with card("Where a pile's own data overrides the schedule", "If the schedule is the newer, use its value."):
            undo = "Use the schedule's"
            facts(
                (),
                [
                    (
                        pile,
                        said.text,
                        partial(button, undo, partial(session.edit, give_way, pile, said.values["key"]), "quiet"),
                    )
                    for pile, said in found[:_MOST_OVERRIDES]
                ],
            )
