"""The form for a mass pour's keys."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from castwell.app.dialogs.text import offer_text, open_text
from castwell.app.session import Session
from castwell.app.widgets.basics import dialog, group
from castwell.app.widgets.forms import Form
from castwell.core.descriptions import read_toml
from castwell.core.errors import InputError
from castwell.core.keys import Key, keys_of
from castwell.site.editing.descriptions import edit_slab, try_slab


async def open_pour_data(session: Session, path: Path) -> None:
    from castwell.slab.config import PourDescription

    try:
        written, usual = await session.work(lambda: (read_toml(path), _in_force(path)))
        form = Form(written, files=session.side_files(), usual=usual)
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
                form.add(keys, title.capitalize() if any(not key.group for key in keys) else "")
        offer_text(session, window, save, lambda: (path, ""))
    return None


def _in_force(path: Path) -> dict[str, Any]:
    """The defaults that follow from the pour's other keys. A pour that is refused has none."""
    from castwell.concrete.binders import Binder
    from castwell.slab.prediction.weather import WIND_M_S

    with suppress(InputError):
        pour = try_slab(path, {}).pour
        return {
            "base": pour.member.base,
            "concrete.water_ratio": Binder.water_ratio,
            "concrete.hardening": pour.solid.rate,
            "concrete.expansion": pour.solid.expansion_per_k,
            "concrete.tensile_strength": pour.solid.tensile_mpa,
            "concrete.modulus": pour.solid.modulus_mpa,
            "concrete.conductivity": pour.mix.conductivity_w_mk,
            "concrete.heat_capacity": pour.mix.capacity_mj_m3k,
            "ground.temperature": pour.ground_c,
            "ground.conductivity": pour.member.ground.conductivity_w_mk,
            "ground.heat_capacity": pour.member.ground.capacity_mj_m3k,
            "ground.modulus": pour.member.ground.modulus_mpa,
            "weather.wind": None if pour.weather.source else WIND_M_S,
        }
    return {}
