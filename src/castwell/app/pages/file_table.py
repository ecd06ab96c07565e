"""The table of how each file was understood."""

from pathlib import PurePath
from typing import Any

from castwell.app.dialogs.file import KINDS, open_file
from castwell.app.pages.attention import cause_of, file_finder
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    card,
    column,
    entry,
    table,
    text,
    watch,
)
from castwell.core.names import listed
from castwell.methods import METHODS
from castwell.site.verdict.findings import sentence
from castwell.site.verdict.following import Listed

_MOST_ROWS = 1000
_NAMES = KINDS | {
    "job": "Job details and defaults",
    "pile": "Pile file",
    "slab": "Mass pour",
    "other": "Named elsewhere",
}
_STATE_CELL = """<q-td :props="props"><div :class="'state ' + props.row.tone">
    <q-icon :name="{used: 'check', unused: 'remove_circle_outline', fault: 'error_outline'}[props.row.tone]" />
    <span>{{ props.value }}</span></div></q-td>"""
_FILE_CELL = """<q-td :props="props"><button class="as-link">{{ props.value }}</button></q-td>"""


def _state(session: Session, file: Listed, piles: dict[str, Any], refusals: dict[Any, str]) -> tuple[str, str]:
    """A file's tone, and the words beside it."""
    if (message := refusals.get(file.path)) and file.kind != "schedule":
        return "fault", sentence(message.removeprefix(str(file.path))[2:])
    if file.kind is None and file.path.suffix.lower() == ".ags":
        return "unused", "Not used yet. Choose it as the SPT log in the data of a load test."
    if file.why or file.kind is None:
        return "unused", file.why.text if file.why else "Not read yet."
    if file.superseded:
        return "unused", "Superseded by a retest."
    if file.kind == "schedule" and session.job and session.job.schedule:
        return "used", f"{(count := len(session.job.schedule.rows))} pile{'s' * (count != 1)}"
    pile = piles.get(file.piles[0]) if file.piles and file.kind in METHODS else None
    if pile is None:
        return "used", "Checking" if file.kind in METHODS else "Read"
    if (result := pile.tests.get(file.kind)) is None:
        return "fault", "Waits for the pile's data. " + sentence(cause_of(next(iter(pile.refused.values()), "")))
    if file.among > 1:
        return "used", f"One of the test's {file.among} files"
    if file.kind == "thermal" and result.record_h:
        return "used", "Temperatures from {:.0f} to {:.0f} h after the pour".format(*result.record_h)
    if file.kind == "echo":
        return "used", f"{result.blows_used} blows used" + f", {len(result.rejected)} left out" * bool(result.rejected)
    return "used", f"{len(result.curve) - 1} steps of load" if file.kind == "load" else "Read"


def file_table(session: Session) -> None:
    def rows() -> list[dict[str, str]]:
        piles = {pile.pile: pile for pile in session.site.piles} if session.site else {}
        messages = [*map(session.short, session.site.refusals)] if session.site else [session.error or ""]
        refusals = dict(zip(map(file_finder(session), messages), messages, strict=True))
        wanted, found = (search.value or "").casefold(), []
        matching = (each for each in session.files if wanted in f"{each.path} {each.piles} {each.kind}".casefold())
        for file in sorted(
            matching, key=lambda each: (not (each.why or each.path in refusals), each.kind != "schedule")
        )[:_MOST_ROWS]:
            tone, state = _state(session, file, piles, refusals)
            kind, names = _NAMES.get(file.kind or "", ""), listed(file.piles, 4)
            found.append({"file": file.path.as_posix(), "kind": kind, "piles": names, "tone": tone, "state": state})
        return sorted(found, key=lambda row: ("fault", "unused", "used").index(row["tone"]))

    def update() -> None:
        listed_files.rows = rows()
        more.set_visibility(len(listed_files.rows) == _MOST_ROWS)

    with card(
        "How each file was understood", "Choose a file to change its pile, its columns or its units.", "flush"
    ) as tools:
        with tools:
            search = entry("", placeholder="Find a file").props('debounce=200 aria-label="Find a file"')
        columns = [
            column("file", "File"),
            column("kind", "Read as"),
            column("piles", "Pile"),
            column("state", "Outcome"),
        ]
        listed_files = table(columns, "file", {"rowsPerPage": 20}, lambda name: open_file(session, PurePath(name)))
        listed_files.classes("files").add_slot("body-cell-state", _STATE_CELL)
        listed_files.add_slot("body-cell-file", _FILE_CELL)
        more = text(f"Only {_MOST_ROWS:,} files are listed. Search to find another.", "note padded")
    search.on_value_change(update)
    update()
    watch(lambda: session.version, update, 0.3 if len(session.files) < 200 else 2)
