"""``castwell slab study`` and ``predict``: the paper's learning study."""

from pathlib import Path
from typing import Annotated

from castwell.cli.options import Count, Jobs, Json, Seed, within
from castwell.cli.slab.pours import ConstantsFile, PourKey, each, read_constants, read_plans
from castwell.core.errors import InputError


def study(
    folder: Path,
    /,
    *,
    trials: Count = 20,
    repeats: Count = 3,
    minutes: Annotated[float, within(1)] = 20,
    seed: Seed = 42,
    jobs: Jobs = -1,
    constants: ConstantsFile = None,
    as_json: Json = False,
) -> None:
    """Repeat the paper's learning study, and save its surrogate.

    Parameters
    ----------
    folder
        Where the grid, the figures, the report and the surrogate go.
    trials
        How many settings each of the four searches tries.
    repeats
        Of five-fold cross-validation.
    minutes
        The searches and the cross-validation stop early to end within this.
    """
    from castwell.cli.show import show_json, show_table, tell
    from castwell.slab import messages
    from castwell.slab.study.report import ERROR_HEADER, error_rows, write_study
    from castwell.slab.study.run import run_study

    if not 0 <= seed < 2**31:
        raise messages.BAD_SEED(None, "--seed")
    if folder.is_file():
        raise messages.NOT_A_FOLDER(folder)
    settings = {"trials": trials, "repeats": repeats, "seed": seed, "jobs": jobs}
    found = run_study(**settings, minutes=minutes, constants=read_constants(constants), grid=None, tell=tell)
    write_study(found, folder)
    if as_json:
        show_json(found.figures)
    else:
        show_table(ERROR_HEADER, error_rows(found.figures))
    tell(f"Wrote study.html, study.json, grid.csv and surrogate.safetensors to {folder}")


def predict(model: Path, /, *paths: Path, as_json: Json = False, **pour: PourKey) -> int:
    """Ask the study's surrogate for the published limit. `slab limit --method published` is exact.

    Parameters
    ----------
    model
        The surrogate.safetensors that `slab study` wrote.
    paths
        Pour files, or tables with a row for each slab.
    """
    from castwell.cli.show import show_json, show_refusals, show_table, tell
    from castwell.slab.study.surrogate import load_surrogate

    refusals: list[InputError] = []
    surrogate = load_surrogate(model)
    plans = read_plans(paths, pour, read_constants(None), refusals)
    found = list(each(lambda plan: (plan.pour.name, surrogate.predict_plan(plan)), plans, refusals))
    if as_json:
        show_json([{"name": name, "heat_mj_m3": round(heat, 1)} for name, heat in found])
    elif found:
        show_table(["slab", "heat, MJ/m³"], [(name, f"{heat:.0f}") for name, heat in found])
        tell(f"Between the grid's levels, its mean error is {surrogate.card['off_grid']['mape_percent']:.0f} %.")
    return show_refusals(refusals)
