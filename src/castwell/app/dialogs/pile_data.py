"""The forms for what a schedule leaves out: of one pile, or of all."""

from pathlib import Path

import tomlkit
from nicegui import ui

from castwell.app import messages
from castwell.app.dialogs.text import offer_text, open_text, take_out
from castwell.app.session import Session
from castwell.app.widgets.basics import button, confirm, dialog, entry, footer, group, tell
from castwell.app.widgets.forms import Form, offered
from castwell.core.descriptions import read_toml
from castwell.core.errors import InputError
from castwell.core.keys import keys_of
from castwell.core.pile import Pile
from castwell.methods import METHODS
from castwell.site.editing.descriptions import edit_job, edit_pile, own_file, pile_keys
from castwell.site.job.config import Details, job_file
from castwell.site.job.job import Job
from castwell.site.job.keys import flattened, look_up, overlay
from castwell.site.methods import method_named


async def open_pile_data(session: Session, name: str | None, fault: str = "", new: str = "") -> None:
    """Without a ``name``, the pile is a ``new`` one."""
    if (job := session.job) is None or session.site is None:
        raise messages.JOB_UNREAD(why=session.error)
    try:
        keys = await session.work(pile_keys, job, name) if name else job.defaults
    except InputError as error:
        return await open_text(session, own_file(job, name or ""), str(error))

    def change(pile: str, now: Job) -> str:
        if changes := form.changes(pile_keys(now, pile)):
            edit_pile(now, pile, changes)
        left = flattened(pile_keys(now, pile))
        back = any(value is None and path in left for path, value in changes.items())
        return " What you cleared is again the schedule's, or the job's." if back else ""

    def create(pile: str, now: Job) -> str:
        sizes = {size: look_up(overlay(keys, form.changes()), size) for size in ("diameter", "width", "thickness")}
        if any(entry.name == pile for entry in now.entries):
            raise messages.PILE_TAKEN(name=pile)
        if not (pile and any(sizes.values())):
            raise messages.BARE_PILE()
        edit_pile(now, pile, form.changes() | sizes)
        return ""

    async def save() -> None:
        pile = name or naming.value.strip()
        more = await session.edit(change if name else create, pile, session.job or job)
        if new:
            await session.with_site(None)  # the file that waits for it can now be given to it
        tell(f"Saved the data of {pile}.{more}")
        window.close()

    async def remove() -> None:
        await take_out(session, own_file(job, name or ""), window)
        ui.navigate.to("/start")

    note = "What you change is saved in the pile's own file. It overrides the schedule and the data for all piles."
    tested = [each for each in METHODS if look_up(keys, each, "readings")]
    with dialog(f"Data of {name}" if name else "Add a pile", note, wide=True) as window:
        with group("dialog-body"):
            if name is None:
                with group("fields"):
                    naming = entry("Name", new).props("autofocus")
            form = Form(keys, files=session.side_files())
            form.add(offered(keys_of(Pile)), "Pile" if tested else "")
            for method in tested:
                form.add(offered(keys_of(method_named(method).config, method)), f"{method.capitalize()} test")
        if name is None:
            footer(window, save, fault)
        else:
            with offer_text(session, window, save, lambda: (own_file(job, name), tomlkit.dumps({"name": name})), fault):
                if not job.schedule or all(row.name != name for row in job.schedule.rows):
                    ask = f"Remove {name} from the job?", "You can restore its file on Start. Its record stays."
                    button("Remove this pile", lambda: confirm(*ask, "Remove", remove), "quiet")
    return None


async def open_defaults(session: Session, fault: str = "") -> None:
    path = job_file(session.folder)
    try:
        form = Form(await session.work(read_toml, path) if path.exists() else {}, files=session.side_files())
    except InputError as error:
        return await open_text(session, path, str(error))

    async def save() -> None:
        if form.changes():
            await session.edit(save_job, session.folder, form)
            tell("Saved the data for all piles.")
        window.close()

    note = f"Saved in {path.name}. A pile's row in the schedule, and its own data, override these."
    with dialog("Data for all piles", note, wide=True) as window:
        with group("dialog-body"):
            tables = {f"{name.capitalize()} test": keys_of(method_named(name).config, name) for name in METHODS}
            dates = [key for key in keys_of(Details, "job") if key.name in ("date_order", "ignore")]
            for title, keys in ({"Pile": keys_of(Pile)} | tables | {"The job's files": dates}).items():
                form.add([key for key in offered(keys) if not key.of_one_pile], title)
        offer_text(session, window, save, lambda: (path, ""), fault)
    return None


def save_job(folder: Path, form: Form) -> None:
    path = job_file(folder)
    edit_job(folder, changes := form.changes(read_toml(path) if path.exists() else {}))
    form.saved(changes)
