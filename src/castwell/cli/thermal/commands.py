"""``castwell thermal``."""

from pathlib import Path
from typing import Annotated

from cyclopts import App

from castwell.cli.keys import as_pile_file, pile_keys
from castwell.cli.learning import Model
from castwell.cli.options import Json, Units, bounded, protect_readings
from castwell.cli.thermal.fibre import fibre
from castwell.cli.thermal.learning import Device, Until, dataset, evaluate, study, train
from castwell.cli.thermal.planning import fit_mix, plan
from castwell.thermal import messages

app = App(name="thermal")


@app.command(sort_key=0)
def check(
    *paths: Path,
    until: Until = None,
    out: Path | None = None,
    as_json: Json = False,
    units: Units = None,
    model: Model = None,
    **keys: Annotated[str, pile_keys("thermal")],
) -> int:
    """Give each pile a verdict from its temperature readings.

    Parameters
    ----------
    paths
        Pile files, folders of them, or bare readings files.
    out
        A folder for each pile's HTML report.
    """
    from castwell.cli.checking import check_piles
    from castwell.thermal.method import THERMAL
    from castwell.thermal.model.trained import load_model

    until_h = None if until is None else bounded(until, "h", "--until", 0, 1e6)
    options = as_pile_file(keys, "thermal", units=units)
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
            raise messages.SEVERAL_READINGS(pile)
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
