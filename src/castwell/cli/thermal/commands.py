"""``castwell thermal``."""

from pathlib import Path
from typing import Literal

from cyclopts import App

from castwell.cli.learning import Model
from castwell.cli.options import Json, Units, at_least, protect_readings, quantity
from castwell.cli.thermal.fibre import fibre
from castwell.cli.thermal.learning import Device, Until, dataset, evaluate, study, train
from castwell.cli.thermal.planning import fit_mix, plan
from castwell.core.errors import InputError

app = App(name="thermal")


@app.command(sort_key=0)
def check(
    *paths: Path,
    until: Until = None,
    out: Path | None = None,
    as_json: Json = False,
    units: Units = None,
    model: Model = None,
    name: str | None = None,
    diameter: str | None = None,
    length: str | None = None,
    cast: str | None = None,
    timezone: str | None = None,
    cover: str | None = None,
    cage_diameter: str | None = None,
    wires: int | None = None,
    cement: str | None = None,
    placing_temperature: str | None = None,
    volume: str | None = None,
    date_order: Literal["day_first", "month_first"] | None = None,
    depth_unit: str | None = None,
    temperature_unit: str | None = None,
    sensors: Path | None = None,
    first_depth: str | None = None,
    spacing: str | None = None,
    head_elevation: str | None = None,
) -> int:
    """Give each pile a verdict from its temperature readings.

    The options from --name on describe a bare readings file, or override a pile file.

    Parameters
    ----------
    paths
        Pile files, folders of them, or bare readings files.
    out
        A folder for each pile's HTML report.
    name
        The pile's name, if not the file's.
    diameter
        Such as "1200 mm" or "48 in".
    length
        Such as "12.3 m".
    cast
        When the pour ended, such as 2026-03-02T14:00.
    timezone
        The site's, such as Europe/London.
    cover
        From the wires to the design edge, such as "100 mm".
    cage_diameter
        Across the wires, in place of the cover.
    wires
        How many were fitted round the cage, if the last left no reading.
    cement
        Such as "380 kg/m3".
    placing_temperature
        Such as "21 degC".
    volume
        The concrete placed, such as "14.5 m3".
    date_order
        For dates that could be read either way.
    depth_unit
        If the file states none.
    temperature_unit
        If the file states none.
    sensors
        A table of each sensor's wire and depth, if the file has no depths.
    first_depth
        Of sensor 1, if the file has no depths.
    spacing
        Of numbered sensors; negative if they count up from the toe.
    head_elevation
        If the file gives elevations.
    """
    from castwell.cli.checking import check_piles
    from castwell.thermal.method import THERMAL
    from castwell.thermal.model.trained import load_model

    until_h = quantity(until, "h", "--until")
    at_least(0, until=until_h)
    reading = {"date_order": date_order, "depth_unit": depth_unit, "temperature_unit": temperature_unit}
    reading |= {"sensors": str(sensors.resolve()) if sensors else None, "first_depth": first_depth, "spacing": spacing}
    options = {"name": name, "diameter": diameter, "length": length, "cast": cast, "timezone": timezone} | {
        "units": units,
        "head_elevation": head_elevation,
        "concrete": {"cement": cement, "placing_temperature": placing_temperature, "volume": volume},
        "thermal": {"cover": cover, "cage_diameter": cage_diameter, "wires": wires} | reading,
    }
    settings = {"until_h": until_h, "model": load_model(model) if model else None}
    return check_piles(THERMAL, paths, options, settings, out, as_json)


@app.command(sort_key=2)
def simulate(
    pile: Path, /, *, out: Path | None = None, refinement: float = 1.5, device: Device = "cpu", overwrite: bool = False
) -> None:
    """Write the readings that a described pile would give.

    Parameters
    ----------
    pile
        A pile file. Its [simulate] table, if any, gives the ground, the mix and the defects.
    out
        Where to write them, if not to the pile's own readings file.
    refinement
        From 0.5 to 3: cells and time steps shrink in proportion.
    overwrite
        Replace the file if it exists.
    """
    from castwell.cli.show import tell
    from castwell.core.pile import read_pile_file
    from castwell.thermal.config import Thermal
    from castwell.thermal.io import write_readings
    from castwell.thermal.simulation import simulate

    file = read_pile_file(pile)
    if out is None:
        out, *others = file.section("thermal", Thermal).readings
        if others or out.is_dir() or set("*?") & set(str(out)):
            raise InputError("this pile's readings are several files, and one table is written. Give --out.", pile)
    protect_readings(out, overwrite)
    readings = simulate(file, refinement=refinement, device=device)
    write_readings(out, readings, file.pile.cast)
    tell(f"Wrote {len(readings.hours):,} simulated readings to {out}")


app.command(fibre, sort_key=0.5)
app.command(plan, sort_key=1)
app.command(fit_mix, sort_key=3)
app.command(dataset, sort_key=4)
app.command(train, sort_key=5)
app.command(evaluate, sort_key=6)
app.command(study, sort_key=7)
