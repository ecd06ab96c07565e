"""The form for a mass pour's keys."""

from pathlib import Path

from castwell.app.dialogs.text import offer_text, open_text
from castwell.app.session import Session
from castwell.app.widgets.basics import dialog, group
from castwell.app.widgets.forms import Form
from castwell.core.descriptions import read_toml
from castwell.core.errors import InputError
from castwell.core.keys import Key, keys_of
from castwell.site.editing.descriptions import edit_slab


async def open_pour_data(session: Session, path: Path) -> None:
    from castwell.slab.config import PourDescription

    try:
        form = Form(await session.work(read_toml, path), files=session.side_files())
    except InputError as error:
        return await open_text(session, path, str(error))

    async def save() -> None:
        await session.edit(lambda: edit_slab(path, form.changes(read_toml(path))))
        window.close()

    tables: dict[str, list[Key]] = {}
    for key in (key for key in keys_of(PourDescription) if key.path != "columns"):
        tables.setdefault(key.path.partition(".")[0] if key.table or key.parts else "member", []).append(key)
    with dialog(
        "Data of the pour", f"Saved in {path.name}. Grey values apply unless you give your own.", wide=True
    ) as window:
        with group("dialog-body"):
            for title, keys in tables.items():
                form.add(keys, title.capitalize())
        offer_text(session, window, save, lambda: (path, ""))
    return None
