"""What a method declares to get its ``dataset``, ``train`` and ``evaluate`` commands. It imports nothing heavy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class LearningOption(NamedTuple):
    """An option that not every method has. Its value is passed on under its name."""

    name: str
    type: Any
    default: Any
    help: str


@dataclass(frozen=True)
class Learning:
    """One kind of model that a method can train. `core.lazy.later` defers the import of each function.

    Attributes
    ----------
    cases
        What is simulated, in the plural. Where a method has several kinds, it is their data set's name and ``--kind``.
    load_model, write_dataset, train, evaluate
        ``load_model(path)``; ``write_dataset(folder, count, seed, jobs=, scheduler=)``;
        ``train(data, out, steps=, seed=)``; and ``evaluate(count, seed, model=, jobs=)``, which gives named figures.
    counts, options
        For each command by name: how many cases it simulates by default, and its own options.
    data
        What ``train`` learns from, for its help.
    """

    cases: str
    load_model: Callable[..., Any]
    write_dataset: Callable[..., None]
    train: Callable[..., Any]
    evaluate: Callable[..., Mapping[str, float | None]]
    counts: Mapping[str, int]
    options: Mapping[str, Sequence[LearningOption]]
    data: str = "A folder that the `dataset` command wrote."
