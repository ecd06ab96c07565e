"""``castwell echo``."""

from collections.abc import Callable
from pathlib import Path

from cyclopts import App

from castwell.cli.echo.classifier import classify, learn, study
from castwell.cli.echo.learning import dataset, evaluate, train
from castwell.cli.echo.options import Diameter, Length, Signal, pile_options
from castwell.cli.learning import Model
from castwell.cli.options import Json, Units, protect_readings

app = App(name="echo")


def check(
    *paths: Path,
    out: Path | None = None,
    as_json: Json = False,
    units: Units = None,
    model: Model = None,
    name: str | None = None,
    diameter: Diameter = None,
    length: Length = None,
    wave_speed: str | None = None,
    signal: Signal = None,
    sample_interval: str | None = None,
    channel: int | None = None,
    force_channel: int | None = None,
) -> int:
    """Give each pile a verdict from its hammer blows.

    The options from --name on describe a bare record, or override a pile file.

    Parameters
    ----------
    paths
        Pile files, folders of them, or bare records: PET, ZBL, SEG-Y, snc, WAV or a table.
    out
        A folder for each pile's HTML report, and the site sheet.
    name
        The pile's name, if not the file's. Bare records under one name are blows on one pile.
    wave_speed
        Such as "3900 m/s", if it is known.
    sample_interval
        Such as "20 us", if the file has no times.
    channel
        The sensor's, in a WAV file with several.
    force_channel
        The hammer's, in a WAV file.
    """
    from castwell.cli.checking import check_piles
    from castwell.echo.method import ECHO
    from castwell.echo.model.trained import load_model

    reading = {"signal": signal, "sample_interval": sample_interval, "channel": channel, "force_channel": force_channel}
    options = pile_options(diameter, length, wave_speed=wave_speed, **reading)
    options |= {"name": name, "units": units}
    if name is not None and len(paths) > 1 and not any(p.is_dir() or p.suffix.lower() == ".toml" for p in paths):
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
