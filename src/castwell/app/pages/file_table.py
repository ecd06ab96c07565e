"""The table of how each file was understood."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

from castwell.app.dialogs.file import kinds, open_file
from castwell.app.pages.attention import file_of
from castwell.app.session import Session
from castwell.app.widgets.basics import (
    button,
    card,
    column,
    entry,
    facts,
    group,
    is_found,
    table,
    tell,
    text,
    watch,
)
from castwell.core.errors import InputError
from castwell.core.messages import UNEXPLAINED
from castwell.core.names import listed
from castwell.methods import METHODS
from castwell.site.editing.files import use_again
from castwell.site.editing.uploads import Kept, restore
from castwell.site.job.account import SCHEDULE
from castwell.site.methods import method_named
from castwell.site.verdict.findings import sentence
from castwell.site.verdict.following import Listed
from castwell.site.verdict.result import PileVerdict

_MOST_ROWS = 1000
_NAMES = {
    "job": "Job details and defaults",
    "pile": "Pile file",
    "slab": "Mass pour",
    "findings": "Findings",
    "other": "Named elsewhere",
    "document": "Document",
}
_TONES = ("fault", "unused", "used", "untested")
_STATE_CELL = """<q-td :props="props"><div :class="'state ' + props.row.tone">
    <q-icon :name="{used: 'check', untested: 'remove', fault: 'error_outline'}[props.row.tone] ?? 'warning_amber'" />
    <span>{{ props.value }}</span></div></q-td>"""
_FILE_CELL = """<q-td :props="props"><button class="as-link">{{ props.value }}</button></q-td>"""


def _state(
    session: Session, file: Listed, piles: dict[str, PileVerdict], refusals: dict[PurePath, InputError]
) -> tuple[str, str]:
    """A file's tone, and the words beside it."""
    schedule = session.job and session.job.schedule
    if (error := refusals.get(file.path)) and (file.kind != SCHEDULE or not session.site):
        return "fault", sentence(session.short(": ".join(filter(None, [error.place, error.cause]))))
    if file.why:
        return "unused" if file.why.weight == "doubt" or file.kind == SCHEDULE else "untested", file.why.text
    if file.kind in (None, "document"):
        return ("untested", "castwell doesn't read such files.") if file.kind else ("unused", "Not read yet.")
    if file.superseded:
        return "untested", "A retest has followed it."
    if file.kind == SCHEDULE and schedule:
        return "used", "1 pile" if len(schedule.rows) == 1 else f"{len(schedule.rows)} piles"
    if file.kind not in METHODS or (pile := piles.get(file.piles[0])) is None:
        return "used", "Checking" if file.kind in METHODS else "Read"
    if (result := pile.tests.get(file.kind)) is None:
        errors = session.site.refused_piles.get(pile.pile, {}) if session.site else {}
        cause = next((error.cause for name, error in errors.items() if name in (file.kind, "description")), "")
        return "fault", f"Waits for the pile's data. {sentence(session.short(cause))}"
    if unused := [message.text for message in result.messages if message.code == UNEXPLAINED.code]:
        return "unused", " ".join(unused)
    if file.among > 1:
        return "used", f"One of the test's {file.among} files"
    return "used", method_named(file.kind).files.outcome(result)


def file_table(session: Session) -> None:
    def rows() -> list[dict[str, str]]:
        piles = {pile.pile: pile for pile in session.site.piles} if session.site else {}
        errors = session.site.refusals if session.site else filter(None, [session.refusal])
        refusals, names, found = {file_of(session, error): error for error in errors}, kinds() | _NAMES, []
        matching = [f for f in session.files if is_found(search.value, f"{f.path} {f.piles} {names.get(f.kind or '')}")]
        matching.sort(key=lambda file: (not (file.why or file.path in refusals), file.kind != SCHEDULE))
        for file in matching[:_MOST_ROWS]:
            tone, state = _state(session, file, piles, refusals)
            kind, whose = names.get(file.kind or "", ""), listed(file.piles, 4) + (", by hand" if file.by_hand else "")
            found.append({"file": file.path.as_posix(), "kind": kind, "piles": whose, "tone": tone, "state": state})
        return sorted(found, key=lambda row: _TONES.index(row["tone"]))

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
            column("kind", "Read as", classes="wide-only", headerClasses="wide-only"),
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


def files_aside(session: Session) -> None:
    """What was left out, replaced or taken out, and the way back for each."""

    async def put_back(kept: Kept) -> None:
        arrived = await session.edit(restore, session.folder, kept)
        tell(f"Restored {kept.path.name}." + (" The file that had its place is kept in turn." if arrived.kept else ""))

    def row(*cells: str, verb: str, call: Callable[[], Any]) -> list[Any]:
        return [*cells, lambda: button(verb, call, "quiet").props("dense")]

    if session.left_out:
        with card("Left out", "These stay in the folder, and are not read. The report lists them."), group("aside"):
            again = partial(session.edit, use_again, session.folder)
            facts(
                (),
                [
                    row(path.as_posix(), verb="Use again", call=partial(again, path))
                    for path in session.left_out[:_MOST_ROWS]
                ],
            )
    if session.kept:
        with (
            card("Earlier files", "These were replaced, or taken out of the job. Nothing that you drop is lost."),
            group("aside"),
        ):
            rows = [
                row(
                    each.path.as_posix(),
                    each.when,
                    f"{each.size / 1e3:,.1f} kB",
                    verb="Restore",
                    call=partial(put_back, each),
                )
                for each in session.kept[:_MOST_ROWS]
            ]
            facts(("File", "In the job until", "Size", ""), rows)
