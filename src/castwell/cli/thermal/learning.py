"""``castwell thermal``: the commands of those who train models and redo the paper."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from castwell.cli.learning import EPOCHS, START, WORLD, learning_commands
from castwell.cli.options import Count, Json, Seed, quantity, within
from castwell.core.lazy import later
from castwell.learning.declaration import Learning, LearningOption

_UNTIL = LearningOption("until", str | None, None, 'Use only the readings up to this age, such as "24 h".')
_DEVICE = LearningOption("device", Literal["cpu", "cuda"], "cpu", "Where the heat solver runs.")
_WORK = LearningOption("work", Path | None, None, "A folder that keeps the progress, so that a run can be resumed.")
Until = Annotated[str | None, Parameter(help=_UNTIL.help)]
Device = Annotated[Literal["cpu", "cuda"], Parameter(help=_DEVICE.help)]


def _evaluate(count: int, seed: int, *, until: str | None, work: Path | None, **more: Any) -> dict[str, float | None]:
    from castwell.thermal.training.evaluation import evaluate

    return evaluate(count, seed, until_h=quantity(until, "h", "--until"), folder=work, **more)


_PILES = Learning(
    cases="piles",
    load_model=later("castwell.thermal.model.trained:load_model"),
    write_dataset=later("castwell.thermal.training.dataset:DATASET.write"),
    train=later("castwell.thermal.training.train:train_model"),
    evaluate=_evaluate,
    counts={"dataset": 80_000, "evaluate": 500},
    options={"dataset": [_DEVICE], "train": [EPOCHS, START], "evaluate": [WORLD, _UNTIL, _WORK]},
)
_SECTIONS = Learning(
    cases="sections",
    load_model=later("castwell.thermal.sections.assess:load_model"),
    write_dataset=later("castwell.thermal.sections.dataset:DATASET.write"),
    train=later("castwell.thermal.sections.training:train_model"),
    evaluate=lambda *cases, model, jobs: later("castwell.thermal.sections.evaluation:evaluate")(*cases, model=model),
    counts={"dataset": 800_000, "evaluate": 20_000},
    options={"dataset": [_DEVICE], "train": [EPOCHS]},
)
dataset, train, evaluate = learning_commands("thermal", _PILES, _SECTIONS)


def study(
    *,
    out: Path,
    count: Count = 100_000,
    probes: Literal["8", "9", "both"] = "both",
    epochs: Count = 150,
    folds: Annotated[int, within(0)] = 0,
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
