"""``castwell echo``: training and scoring the network."""

from functools import partial
from typing import Literal

from castwell.cli.echo.options import Confirmed, confirmed_piles
from castwell.cli.learning import (
    Data,
    Model,
    ModelOut,
    Record,
    Scheduler,
    Shards,
    Start,
    Steps,
    run_dataset,
    run_evaluation,
    run_training,
)
from castwell.cli.options import Jobs, Json, Seed


def dataset(
    folder: Shards, /, *, count: int = 240_000, seed: Seed = 1, jobs: Jobs = -1, scheduler: Scheduler = None
) -> None:
    """Simulate tests to train on. Run it again to resume.

    Parameters
    ----------
    count
        How many piles.
    """
    from castwell.echo.training.dataset import DATASET

    run_dataset(DATASET.write, "tests", folder, count, seed, jobs=jobs, scheduler=scheduler)


def train(
    data: Data,
    /,
    *,
    out: ModelOut,
    epochs: int | None = None,
    steps: Steps = 500,
    seed: Seed = 1,
    start: Start = None,
    confirmed: Confirmed = None,
) -> None:
    """Train and calibrate the network that `echo check` uses. Run it again to resume.

    Parameters
    ----------
    epochs
        A checkpoint is kept after each. By default 28, or 1 with --confirmed, which refines the shipped model.
    """
    from castwell.cli.show import tell
    from castwell.echo.model.trained import load_model
    from castwell.echo.training.train import train_model

    epochs = (1 if confirmed else 28) if epochs is None else epochs
    outcomes = confirmed_piles(confirmed) if confirmed else []
    run_training(
        "echo", train_model, data, out, epochs, steps, seed, start=start and load_model(start), outcomes=outcomes
    )
    if confirmed:
        learnt = load_model(out).card["confirmed"]
        for passed in learnt["passed_over"]:
            tell(f"Passed over {passed}.")
        tell(f"It learnt from {len(learnt['piles'])} confirmed piles, so its verdicts on those prove nothing.")


def evaluate(
    *,
    model: Model = None,
    count: int = 4000,
    seed: Seed = 2,
    world: Literal["training", "unfamiliar", "blind"] = "training",
    record: Record = False,
    jobs: Jobs = -1,
    as_json: Json = False,
) -> None:
    """Score the check on newly simulated piles.

    Parameters
    ----------
    count
        How many piles.
    world
        Piles like those of the training, or with either of two sets of traits that it lacked.
    """
    from castwell.echo.model.trained import load_model
    from castwell.echo.training.evaluation import evaluate

    score, command = (
        partial(evaluate, world=world, model=load_model(model), jobs=jobs),
        f"echo evaluate --world {world}",
    )
    run_evaluation(command, score, count, seed, jobs=jobs, model=model, record=record, as_json=as_json)
