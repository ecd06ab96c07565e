"""``castwell thermal``: the commands of those who train models and redo the paper."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from castwell.cli.learning import (
    Data,
    Epochs,
    Model,
    ModelOut,
    Record,
    Scheduler,
    Shards,
    Start,
    Steps,
    World,
    run_dataset,
    run_evaluation,
    run_training,
)
from castwell.cli.options import Jobs, Json, Seed, at_least, quantity
from castwell.core.errors import InputError

Until = Annotated[str | None, Parameter(help='Use only the readings up to this age, such as "24 h".')]
Device = Annotated[Literal["cpu", "cuda"], Parameter(help="Where the heat solver runs.")]
Kind = Annotated[Literal["piles", "sections"], Parameter(help="Whole piles, or the paper's ideal cross-sections.")]


def dataset(
    folder: Shards,
    /,
    *,
    kind: Kind = "piles",
    count: int | None = None,
    seed: Seed = 1,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    device: Device = "cpu",
) -> None:
    """Simulate cases to train on. Run it again to resume.

    Parameters
    ----------
    count
        How many; by default 80,000 piles or 800,000 sections.
    """
    from castwell.thermal.sections import dataset as sections
    from castwell.thermal.training import dataset as piles

    count = {"piles": 80_000, "sections": 800_000}[kind] if count is None else count
    write = piles.DATASET.write if kind == "piles" else sections.DATASET.write
    run_dataset(write, kind, folder, count, seed, jobs=jobs, scheduler=scheduler, device=device)


def train(
    data: Data, /, *, out: ModelOut, epochs: Epochs = 64, steps: Steps = 500, seed: Seed = 1, start: Start = None
) -> None:
    """Train a model of piles or of sections, as the data decide. Run it again to resume."""
    from castwell.learning.campaign import describe
    from castwell.thermal.model.trained import load_model
    from castwell.thermal.sections import training as sections
    from castwell.thermal.training import train as piles

    if describe(data).name != "sections":
        run_training("thermal", piles.train_model, data, out, epochs, steps, seed, start=start and load_model(start))
    elif start is None:
        run_training("thermal", sections.train_model, data, out, epochs, steps, seed)
    else:
        raise InputError("--start is for piles.")


def evaluate(
    *,
    kind: Kind = "piles",
    model: Model = None,
    count: int | None = None,
    seed: Seed = 2,
    world: World = "training",
    until: Until = None,
    work: Path | None = None,
    record: Record = False,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Score a model on newly simulated cases.

    Parameters
    ----------
    count
        How many, of which half are sound; by default 500 piles or 20,000 sections.
    work
        A folder that keeps the progress, so that a run on piles can be resumed.
    """
    from castwell.thermal.model import trained
    from castwell.thermal.sections import assess
    from castwell.thermal.sections import evaluation as sections
    from castwell.thermal.training import evaluation as piles

    count = {"piles": 500, "sections": 20_000}[kind] if count is None else count
    command = f"thermal evaluate --kind {kind}"
    if kind == "piles":
        options: dict[str, Any] = {"until_h": quantity(until, "h", "--until"), "folder": work, "jobs": jobs}
        score = partial(piles.evaluate, world=world, model=trained.load_model(model), **options)
        command += f" --world {world}" + (f' --until "{until}"' if until else "")
    elif world != "training" or until or work:
        raise InputError("--world, --until and --work are for piles.")
    else:
        score = partial(sections.evaluate, model=assess.load_model(model))
    run_evaluation(command, score, count, seed, jobs=jobs, model=model, record=record, as_json=as_json)


def study(
    *,
    out: Path,
    count: int = 100_000,
    probes: Literal["8", "9", "both"] = "both",
    epochs: int = 150,
    folds: int = 0,
    sizes: list[str] | None = None,
    seed: Seed = 1,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Redo the thermal paper's experiment, and write its report. Run it again to resume.

    Parameters
    ----------
    out
        A folder for the report and the checkpoints.
    count
        How many sections; the paper had 100,000.
    probes
        Without the central probe, with it, or both.
    epochs
        The most that a network trains for.
    folds
        Choose the classifier's layers by cross-validation with this many folds; the paper used 10.
    sizes
        The layers to try, such as --sizes 3000-1500-300 --sizes 500-250.
    """
    from castwell.cli.show import show_figures, tell
    from castwell.report.html import write_html
    from castwell.thermal.study import experiment, report

    at_least(1, epochs=epochs)
    at_least(0, seed=seed)
    trials = experiment.run_experiment(
        count,
        seed,
        out / "checkpoints",
        probes=(8, 9) if probes == "both" else (int(probes),),
        epochs=epochs,
        folds=folds,
        searched=[experiment.layer_sizes(text) for text in sizes] if sizes else None,
        device=device,
    )
    write_html(report.report(trials, count, seed), out / "study.html")
    show_figures(report.summary(trials), as_json)
    tell(f"Wrote {out / 'study.html'}")
