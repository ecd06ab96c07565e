"""The ``dataset``, ``train`` and ``evaluate`` commands, built for each method from its `Learning`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from castwell.cli.options import Count, Jobs, Json, Seed
from castwell.cli.sharing import show_score
from castwell.learning.declaration import Learning, LearningOption

Model = Annotated[Path | None, Parameter(help="A file from the `train` command, in place of the shipped model.")]
EPOCHS = LearningOption("epochs", Count, 64, "A checkpoint is kept after each.")
START = LearningOption("start", Path | None, None, "A model to refine, in place of a new one.")
WORLD = LearningOption(
    "world", Literal["training", "unfamiliar"], "training", "Piles like the training's, or with traits that it lacked."
)


def learning_commands(method: str, *kinds: Learning) -> list[Callable[..., int | None]]:
    """The three commands of a method. With several kinds of model, the first is the default."""
    named = {each.cases: each for each in kinds}

    def chosen(command: str, cases: str | None, given: dict[str, Any]) -> tuple[Learning, dict[str, Any]]:
        """The kind, and the values of its own options. An option of another kind is refused."""
        from castwell.learning import messages

        kind = named.get(cases or "", kinds[0])
        own = {option.name: given.get(option.name, option.default) for option in kind.options.get(command, ())}
        for option in options(command):
            if option.name not in own and given.get(option.name, option.default) != option.default:
                raise messages.OPTION_NOT_FOR(None, f"--{option.name}", what=kind.cases)
        return kind, own

    def options(command: str) -> list[LearningOption]:
        return [option for kind in kinds for option in kind.options.get(command, ())]

    def how_many(command: str) -> list[LearningOption]:
        usual = " or ".join(f"{each.counts[command]:,} {each.cases}" for each in kinds)
        count = LearningOption("count", Count | None, None, f"How many; by default {usual}.")
        kind = LearningOption("kind", Literal[tuple(named)], kinds[0].cases, "What to simulate.")
        return [kind, count] if len(kinds) > 1 else [count]

    def dataset(folder: Path, /, *, seed: Seed = 1, jobs: Jobs = -1, scheduler: str | None = None, **own: Any) -> None:
        """Simulate cases to train on. Run it again to resume.

        Parameters
        ----------
        folder
            Where the shards go.
        scheduler
            The address of a dask scheduler whose workers are to do the solving.
        """
        from castwell.cli.show import tell

        kind, values = chosen("dataset", own.get("kind"), own)
        count = kind.counts["dataset"] if own.get("count") is None else own["count"]
        kind.write_dataset(folder, count, seed, jobs=jobs, scheduler=scheduler, **values)
        tell(f"{folder} holds {count:,} simulated {kind.cases}.")

    def train(data: Path, /, *, out: Path, steps: Count = 500, seed: Seed = 1, **own: Any) -> None:
        """Train and calibrate a model. Run it again to resume.

        Parameters
        ----------
        data
            {data}
        out
            The model's file.
        steps
            The batches in an epoch.
        """
        from castwell.cli.show import tell
        from castwell.learning import campaign, messages

        kind, values = chosen("train", campaign.describe(data).name if len(kinds) > 1 else None, own)
        if out.is_dir() or (out.exists() and data.exists() and out.samefile(data)):
            raise messages.NOT_A_FILE(out)
        if values.get("start"):
            values["start"] = kind.load_model(values["start"])
        kind.train(data, out, steps=steps, seed=seed, **values)
        tell(f"Wrote {out}. Score it with `castwell {method} evaluate --model`.")

    def evaluate(
        shared: Path | None = None,
        /,
        *,
        model: Model = None,
        seed: Seed = 2,
        record: bool = False,
        jobs: Jobs = -1,
        as_json: Json = False,
        **own: Any,
    ) -> int:
        """Score a model on newly simulated cases, or on real piles that were shared.

        Parameters
        ----------
        shared
            A file from `castwell share`, or a folder of them, in place of simulated cases.
        record
            Write the scores into the card of --model.
        """
        from castwell.cli.show import show_figures
        from castwell.learning import archive, messages

        kind, values = chosen("evaluate", own.get("kind"), own)
        if shared is not None:
            if record or kind is not kinds[0]:
                raise messages.OPTION_NOT_FOR(None, "--record" if record else "--kind", what="shared piles")
            return show_score([shared], as_json, method, kind.load_model(model))
        count = kind.counts["evaluate"] if own.get("count") is None else own["count"]
        if record and model is None:
            raise messages.RECORD_NEEDS_MODEL()
        figures = kind.evaluate(count, seed, model=kind.load_model(model), jobs=jobs, **values)
        if record and model is not None:
            typed = _as_typed({"kind": kind.cases} | values if len(kinds) > 1 else values)
            archive.record_scores(model, f"castwell {method} evaluate{typed} --count {count} --seed {seed}", figures)
        show_figures(figures, as_json)
        return 0

    train.__doc__ = (train.__doc__ or "").format(data=kinds[0].data)
    return [
        _with_options(dataset, how_many("dataset") + options("dataset")),
        _with_options(train, options("train")),
        _with_options(evaluate, how_many("evaluate") + options("evaluate")),
    ]


def _with_options(command: Callable[..., int | None], options: list[LearningOption]) -> Callable[..., int | None]:
    """The command, showing these options in place of its ``**own``."""
    *shared, _ = inspect.signature(command).parameters.values()
    parameters = {each.name: each for each in shared}
    for name, annotation, default, text in options:
        hint = Annotated[annotation, Parameter("--json" if name == "as_json" else None, help=text)]  # type: ignore[valid-type]
        parameters[name] = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
    command.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    command.__annotations__ = {name: each.annotation for name, each in parameters.items()}
    return command


def _as_typed(values: dict[str, Any]) -> str:
    """The options that decide a score, as on a command line. A folder to work in decides nothing."""
    words = {name: f'"{value}"' if " " in str(value) else value for name, value in values.items() if value}
    return "".join(
        f" --{name}" if word is True else f" --{name} {word}"
        for name, word in words.items()
        if not isinstance(values[name], Path)
    )
