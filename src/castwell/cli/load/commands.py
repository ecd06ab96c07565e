"""``castwell load``: checking and simulating tests."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from castwell.cli.learning import Model
from castwell.cli.load import learning as load_learning
from castwell.cli.options import Json, Units, protect_readings

app = App(name="load")


@app.command(sort_key=0)
def check(
    *paths: Path,
    out: Path | None = None,
    as_json: Json = False,
    units: Units = None,
    model: Model = None,
    name: str | None = None,
    diameter: str | None = None,
    width: str | None = None,
    thickness: str | None = None,
    length: str | None = None,
    axial_stiffness: str | None = None,
    working_load: str | None = None,
    proof_load: str | None = None,
    max_settlement: str | None = None,
    max_creep: str | None = None,
    cell_depth: str | None = None,
    spt: Path | None = None,
    borehole: str | None = None,
    toe_n: float | None = None,
    davisson_offset: str | None = None,
    points: Annotated[str | None, Parameter("--fit-points")] = None,
) -> int:
    """Give each pile a verdict, its capacity and its base resistance, from its static load test.

    The options from --name on describe bare readings, or override a pile file.

    Parameters
    ----------
    paths
        Pile files, a job's folder or schedule, or bare tables of load and settlement.
    out
        A folder for each pile's HTML report.
    name
        The pile's name, if not the file's. It picks that pile's rows from a table of several.
    diameter
        Such as "1200 mm" or "48 in".
    width
        With --thickness, a barrette's section, in place of --diameter.
    thickness
        Such as "0.8 m".
    length
        From the head to the toe, such as "62 m".
    axial_stiffness
        EA, such as "34 GN". If not given, it comes from the gauges, or from a modulus of 30 GPa.
    working_load
        Such as "8 MN", "800 tonnes" or "1800 kip".
    proof_load
        The load that the pile must be shown to carry.
    max_settlement
        The limit at the working load, such as "15 mm".
    max_creep
        The limit at the end of each hold, such as "0.25 mm/h".
    cell_depth
        Of a bidirectional test's cell, below the head.
    spt
        An AGS file, or a table of depth and N.
    borehole
        Which hole of that file, if it has several.
    toe_n
        SPT N below the toe, in place of a log's.
    davisson_offset
        Such as "4 mm + D/120" or "D/30"; if not given, 3.81 mm + D/120.
    points
        The points of the loading curve that Chin, Decourt and Brinch Hansen fit, such as 9-16 or 5,7,8.
    """
    from castwell.cli.checking import check_piles
    from castwell.load.method import LOAD
    from castwell.load.model.trained import load_model

    test = {
        "axial_stiffness": axial_stiffness,
        "working_load": working_load,
        "limits": {"proof_load": proof_load, "max_settlement": max_settlement, "max_creep": max_creep},
        "cell_depth": cell_depth,
        "spt": spt and spt.absolute(),
        "borehole": borehole,
        "toe_n": toe_n,
        "davisson_offset": davisson_offset,
        "fit_points": points,
    }
    pile = {"name": name, "diameter": diameter, "width": width, "thickness": thickness, "length": length}
    options = pile | {"units": units, "load": test}
    return check_piles(LOAD, paths, options, {"model": load_model(model) if model else None}, out, as_json)


@app.command(sort_key=1)
def simulate(pile: Path, /, *, out: Path | None = None, overwrite: bool = False) -> None:
    """Write the readings that a described pile's test would give.

    Parameters
    ----------
    pile
        A pile file with an SPT. Its [simulate.load] table, if any, gives the true ground and the loading.
    out
        Where to write the table, if not to the pile's own readings file.
    overwrite
        Replace the file if it exists.
    """
    from castwell.cli.show import tell
    from castwell.core.display import say, showing
    from castwell.core.files import write_atomically
    from castwell.core.pile import read_pile_file
    from castwell.load.config import LoadTest
    from castwell.load.simulation import simulate

    file = read_pile_file(pile)
    out = out or file.section("load", LoadTest).readings[0]
    protect_readings(out, overwrite)
    with showing(file.pile.units):
        readings, base_kpa = simulate(file)
        write_atomically(out, readings.to_csv(index=False, lineterminator="\n"))
        tell(
            f"Wrote {len(readings)} simulated readings to {out}. Under {say(readings['load_kN'].max(), 'force')}, the "
            f"base truly carried {say(base_kpa, 'pressure')}."
        )


for order, command in enumerate(load_learning.COMMANDS, 2):
    app.command(command, sort_key=order)
