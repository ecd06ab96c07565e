"""The forms for what a schedule leaves out: of one pile, or of all."""

import tomlkit

from castwell.app.dialogs.text import offer_text, open_text
from castwell.app.session import Session
from castwell.app.widgets.basics import dialog, entry, footer, group, tell
from castwell.app.widgets.forms import Form, offered
from castwell.core.descriptions import read_toml
from castwell.core.errors import InputError
from castwell.core.keys import keys_of
from castwell.core.pile import Pile
from castwell.methods import METHODS
from castwell.site.editing.descriptions import edit_job, edit_pile, own_file, pile_keys
from castwell.site.job.config import Details, job_file
from castwell.site.job.keys import look_up
from castwell.site.methods import method_named


async def open_pile_data(session: Session, name: str | None, fault: str = "") -> None:
    """Without a ``name``, the pile is a new one."""
    if (job := session.job) is None or session.site is None:
        raise InputError(f"First put this right: {session.error}")
    try:
        keys = await session.work(pile_keys, job, name) if name else job.defaults
    except InputError as error:
        return await open_text(session, own_file(job, name or ""), str(error))

    async def save() -> None:
        pile, changes = name or naming.value.strip(), form.changes()
        if name is None and any(entry.name == pile for entry in job.entries):
            raise InputError(f'This job already has the pile "{pile}".')
        if name is None and not (pile and any(look_up(keys | changes, size) for size in ("diameter", "width"))):
            raise InputError("A new pile needs a name and a diameter.")
        if changes or name is None:
            await session.edit(edit_pile, job, pile, changes or {"diameter": look_up(keys, "diameter")})
            now = await session.work(pile_keys, job, pile)
            back = any(not value and look_up(now, *key.split(".")) for key, value in changes.items())
            tell(f"Saved the data of {pile}." + " What you cleared is again the schedule's, or the job's." * back)
        window.close()

    note = "What you change is saved in the pile's own file. It overrides the schedule and the data for all piles."
    tested = [each for each in METHODS if look_up(keys, each, "readings")]
    with dialog(f"Data of {name}" if name else "Add a pile", note, wide=True) as window:
        with group("dialog-body"):
            if name is None:
                with group("fields"):
                    naming = entry("Name").props("autofocus")
            form = Form(keys, files=session.side_files())
            form.add(offered(keys_of(Pile)), "Pile" if tested else "")
            for method in tested:
                form.add(offered(keys_of(method_named(method).config, method)), f"{method.capitalize()} test")
        if name is None:
            footer(window, save, fault)
        else:
            offer_text(session, window, save, lambda: (own_file(job, name), tomlkit.dumps({"name": name})), fault)
    return None


async def open_defaults(session: Session, fault: str = "") -> None:
    path = job_file(session.folder)
    try:
        form = Form(await session.work(read_toml, path) if path.exists() else {}, files=session.side_files())
    except InputError as error:
        return await open_text(session, path, str(error))

    async def save() -> None:
        if changes := form.changes():
            await session.edit(edit_job, session.folder, changes)
            tell("Saved the data for all piles.")
        window.close()

    note = f"Saved in {path.name}. A pile's row in the schedule, and its own data, override these."
    with dialog("Data for all piles", note, wide=True) as window:
        with group("dialog-body"):
            tables = {f"{name.capitalize()} test": keys_of(method_named(name).config, name) for name in METHODS}
            dates = [key for key in keys_of(Details, "job") if key.name == "date_order"]
            for title, keys in ({"Pile": [*keys_of(Pile), *dates]} | tables).items():
                form.add([key for key in offered(keys) if not key.of_one_pile], title)
        offer_text(session, window, save, lambda: (path, ""), fault)
    return None
