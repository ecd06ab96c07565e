"""``castwell load``: checking and simulating tests."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App

from castwell.cli.keys import as_pile_file, pile_keys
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
    **keys: Annotated[str, pile_keys("load")],
) -> int:
    """Give each pile a verdict, its capacity and its base resistance, from its static load test.

    Parameters
    ----------
    paths
        Pile files, a job's folder or schedule, or bare tables of load and settlement. --name picks a pile's rows
        from a table of several.
    out
        A folder for each pile's HTML report.
    """
    from castwell.cli.checking import check_piles
    from castwell.load.method import LOAD
    from castwell.load.model.trained import load_model

    options = as_pile_file(keys, "load", units=units)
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
        base = f" Under the largest load, the base truly carried {say(base_kpa, 'pressure')}." if base_kpa > 0.5 else ""
        tell(f"Wrote {len(readings)} simulated readings to {out}.{base}")


@app.command(sort_key=1)
def schedule(name: Literal["proof", "verification", "quick"], /, *, out: Path | None = None) -> None:
    """Print a schedule of load stages, to copy and edit. Name your copy with the key `schedule`.

    Parameters
    ----------
    name
        A maintained proof test; a test in two cycles to a verification load; or a quick test.
    out
        A new file to write it to.
    """
    from importlib.resources import files

    from castwell.cli.show import tell
    from castwell.core.files import write_atomically
    from castwell.load.messages import FILE_EXISTS

    written = files("castwell.load").joinpath("schedules", f"{name}.toml").read_text("utf-8")
    if out is None:
        print(written, end="")
    elif out.exists():
        raise FILE_EXISTS(out)
    else:
        write_atomically(out, written)
        tell(f"Wrote {out}. Edit it to match your specification, and name it with the key `schedule`.")


for order, command in enumerate(load_learning.COMMANDS, 2):
    app.command(command, sort_key=order)
