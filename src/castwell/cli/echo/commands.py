"""``castwell echo``."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from cyclopts import App

from castwell.cli.echo.classifier import classify, learn, study
from castwell.cli.echo.learning import dataset, evaluate, train
from castwell.cli.keys import as_pile_file, pile_keys
from castwell.cli.learning import Model
from castwell.cli.options import Json, Units, protect_readings

app = App(name="echo")


def check(
    *paths: Path,
    out: Path | None = None,
    as_json: Json = False,
    units: Units = None,
    model: Model = None,
    **keys: Annotated[str, pile_keys("echo")],
) -> int:
    """Give each pile a verdict from its hammer blows.

    Parameters
    ----------
    paths
        Pile files, folders of them, or bare records: PET, ZBL, SEG-Y, SEG-2, snc, WAV or a table. Bare records under
        one --name are blows on one pile.
    out
        A folder for each pile's HTML report, and the site sheet.
    """
    from castwell.cli.checking import check_piles
    from castwell.echo.method import ECHO
    from castwell.echo.model.trained import load_model

    options = as_pile_file(keys, "echo", units=units, echo={})
    if "name" in keys and len(paths) > 1 and not any(p.is_dir() or p.suffix.lower() == ".toml" for p in paths):
        options["echo"]["readings"], paths = [path.absolute() for path in paths], paths[:1]
    return check_piles(ECHO, paths, options, {"model": load_model(model) if model else None}, out, as_json)


def simulate(pile: Path, /, *, out: Path | None = None, overwrite: bool = False) -> None:
    """Write the blows that a described pile would give.

    Parameters
    ----------
    pile
        A pile file. Its [simulate.echo] table, if any, gives the ground, the defects and the hammer.
    out
        Where to write the table, if not to the pile's own readings file.
    overwrite
        Replace the file if it exists.
    """
    from castwell.cli.show import tell
    from castwell.core.pile import read_pile_file
    from castwell.echo.config import Echo
    from castwell.echo.io import write_recording
    from castwell.echo.messages import MANY_READINGS
    from castwell.echo.simulation import simulate

    file = read_pile_file(pile)
    out = out or file.section("echo", Echo).readings[0]
    if "*" in out.name:
        raise MANY_READINGS(pile)
    protect_readings(out, overwrite, "blows")
    recording = simulate(file)
    write_recording(out, recording)
    tell(f"Wrote {len(recording.blows)} simulated blows to {out}")


_COMMANDS: tuple[Callable[..., object], ...] = (check, learn, classify, simulate, dataset, train, evaluate, study)
for place, command in enumerate(_COMMANDS):
    app.command(command, sort_key=place)
