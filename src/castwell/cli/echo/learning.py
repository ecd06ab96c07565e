"""``castwell echo``: training and scoring the network."""

from pathlib import Path
from typing import Any, Literal

from castwell.cli.echo.options import confirmed_piles
from castwell.cli.learning import START, WORLD, learning_commands
from castwell.cli.options import Count
from castwell.core.lazy import later
from castwell.learning.declaration import Learning, LearningOption


def _train(data: Path, out: Path, *, epochs: int | None, confirmed: Path | None, **more: Any) -> None:
    from castwell.cli.show import tell
    from castwell.echo.training.train import train_model

    outcomes = confirmed_piles(confirmed) if confirmed else []
    model = train_model(data, out, epochs=epochs or (1 if confirmed else 28), outcomes=outcomes, **more)
    if confirmed:
        learnt = model.card["confirmed"]
        for passed in learnt["passed_over"]:
            tell(f"Passed over {passed}.")
        tell(f"It learnt from {len(learnt['piles'])} confirmed piles, so its verdicts on those prove nothing.")


_EPOCHS = LearningOption(
    "epochs", Count | None, None, "By default 28; or 1 with --confirmed, to refine the shipped model."
)
_CONFIRMED = LearningOption("confirmed", Path | None, None, "A job's folder, to learn from its cored or dug out piles.")
_WORLD = WORLD._replace(type=Literal["training", "unfamiliar", "blind"])
_TESTS = Learning(
    cases="tests",
    load_model=later("castwell.echo.model.trained:load_model"),
    write_dataset=later("castwell.echo.training.dataset:DATASET.write"),
    train=_train,
    evaluate=later("castwell.echo.training.evaluation:evaluate"),
    counts={"dataset": 240_000, "evaluate": 4000},
    options={"train": [_EPOCHS, START, _CONFIRMED], "evaluate": [_WORLD]},
)
dataset, train, evaluate = learning_commands("echo", _TESTS)
