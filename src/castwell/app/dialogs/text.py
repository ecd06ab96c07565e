"""A description's file as text, for whatever the forms don't offer. It is checked before it is saved."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from nicegui import ui

from castwell.app.session import Session
from castwell.app.widgets.basics import button, dialog, footer, group, tell
from castwell.core.errors import InputError
from castwell.site.editing.descriptions import rewrite
from castwell.site.editing.toml_text import text_of
from castwell.site.editing.uploads import set_aside


async def take_out(session: Session, path: Path, window: ui.dialog | None = None) -> None:
    await session.edit(set_aside, session.folder, path)
    tell(f"Took {path.name} out of the job. You can restore it on Start.")
    if window:
        window.close()


async def open_text(session: Session, path: Path, fault: str = "", start: str = "") -> None:
    """``start`` is the text for a file that is still to be made."""
    try:
        before = await session.work(text_of, path)
    except InputError as error:  # it can still be taken out
        before, fault = "", str(error)

    async def save() -> None:
        if typed.value != (before or start):
            await session.edit(rewrite, session.folder, session.job, path, before, typed.value)
            tell(f"Saved {name}.")
        window.close()

    name = path.relative_to(session.folder).as_posix()
    note = 'A line for each key, with quantities in quotes: length = "12 m". It is checked before it is saved.'
    with dialog(name, note, wide=True) as window:
        window.props("no-esc-dismiss")
        with group("dialog-body"):
            typed = ui.textarea(value=before or start).classes("source")
            typed.props('outlined rows=18 spellcheck=false aria-label="Text of the file"')
        with footer(window, save, fault):
            if path.exists():
                button("Take it out of the job", partial(take_out, session, path, window), "quiet")


def offer_text(
    session: Session,
    window: ui.dialog,
    save: Callable[[], Awaitable[None]],
    file: Callable[[], tuple[Path, str]],
    fault: str = "",
) -> ui.element:
    """A form's footer, with a way on to the text. ``file`` gives its path and its start, once the form is saved."""

    async def as_text() -> None:
        await save()
        path, start = await session.work(file)
        await open_text(session, path, fault, start)

    with footer(window, save, fault) as others:
        button("Edit as text", as_text, "quiet", "code")
    return others
