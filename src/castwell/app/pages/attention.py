"""What was refused or not used, with the way to put each right."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from nicegui import ui

from castwell.app.dialogs.file import open_file
from castwell.app.dialogs.pile_data import open_defaults, open_pile_data
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    button,
    card,
    group,
    text,
)
from castwell.core.names import listed
from castwell.site.editing.descriptions import edit_job

_MOST_FAULTS = 8
_RIVALS = re.compile(r"(.+?\.\w+) and (.+?) could each be the schedule")


class Fault(NamedTuple):
    """The library's message, and the piles and the file that it concerns. ``rivals`` could each be the schedule."""

    message: str
    piles: tuple[str, ...] = ()
    file: PurePath | None = None
    unused: bool = False
    rivals: tuple[str, ...] = ()


def file_finder(session: Session) -> Callable[[str], PurePath | None]:
    """Gives the file that a message begins with."""
    files = {str(each.path): each.path for each in session.files}

    def file_in(message: str) -> PurePath | None:
        ends = (found.start() for found in re.finditer(r"[,:] ", message))
        return next((files[message[:end]] for end in ends if message[:end] in files), None)

    return file_in


def faults_of(session: Session) -> list[Fault]:
    """Piles that were refused for one cause are gathered."""
    file_in = file_finder(session)
    if session.site is None and (found := _RIVALS.match(session.error or "")):
        rivals = tuple(
            str(each.path) for each in session.files if str(each.path).casefold() in map(str.casefold, found.groups())
        )
        return [Fault(f"{listed(rivals)} could each be the schedule. Which is it?", rivals=rivals)]
    if session.site is None:
        return [Fault(session.error, (), file_in(session.error))] if session.error else []
    faults: dict[str, Fault] = {}
    for pile in session.site.piles:
        for message in map(session.short, pile.refused.values()):
            first = faults.setdefault(cause := cause_of(message), Fault(message, (), file_in(message)))
            faults[cause] = first._replace(piles=(*first.piles, pile.pile))
    for message in map(session.short, session.site.refusals):
        faults.setdefault(cause_of(message), Fault(message, (), file_in(message)))
    unused = [(each.why, each.path) for each in session.files if each.why and each.why.weight == "doubt"]
    for code, count in Counter(why.code for why, _ in unused if session.site.job.entries).items():
        why, path = next(each for each in unused if each[0].code == code)
        more = f" The same goes for {count - 1} more, listed below." if count > 1 else ""
        faults[code] = Fault(why.text + more, (), path, unused=True)
    return list(faults.values())


def cause_of(message: str) -> str:
    return message.partition(": ")[2] or message


def attention(session: Session) -> None:
    faults, site = faults_of(session), session.site
    if faults:
        with card("Needs your attention", "Everything else is checked meanwhile." * bool(site), "attention"):
            for fault in faults[:_MOST_FAULTS]:
                _fault(session, fault)
            if len(faults) > _MOST_FAULTS:
                text(f"And {len(faults) - _MOST_FAULTS} more, beside their files below.", "note")


def _fault(session: Session, fault: Fault) -> None:
    kind = next((each.kind for each in session.files if each.path == fault.file), None)
    with group("fault"):
        ui.icon("error_outline")
        with group("grow"):
            if fault.piles:
                text(listed(fault.piles, 8), "strong")
            text(fault.message, "message")
        with group("tools"):
            if fault.piles:
                if len(fault.piles) > 1:
                    button("Data for all piles", lambda: open_defaults(session, fault.message))
                button(
                    f"Data of {fault.piles[0][:16]}", partial(open_pile_data, session, fault.piles[0], fault.message)
                )
            for name in fault.rivals:
                button(f"Use {name}", partial(session.edit, edit_job, session.folder, {"job.schedule": name}))
            of_row = kind == "schedule" and "column" not in fault.message
            if fault.file is not None and not (fault.piles and of_row):
                name = "Edit as text" if fault.file.suffix.lower() == ".toml" else "Columns and units"
                name = "Say what it is" if fault.unused else name
                button(name, partial(open_file, session, fault.file, fault.message))
