"""Training on a campaign into a model's file: the checkpoint beside it, and the card that says how to make it again."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

from castwell.learning.archive import Arrays, Card
from castwell.learning.campaign import Campaign
from castwell.learning.models import TrainedModel
from castwell.learning.training import Recipe, Task, train


class Saved(Protocol):
    def save(self, path: Path) -> None: ...


Model = TypeVar("Model", bound=Saved)


@dataclass(frozen=True)
class Run:
    """One ``castwell METHOD train``.

    Attributes
    ----------
    campaign
        The data. The model's card takes its ranges, and not those that the prior has now.
    start
        A model to refine. The card keeps the commands that made it.
    dataset_options, train_options
        What else those commands need, such as " --kind sections".
    """

    method: str
    campaign: Campaign
    out: Path
    recipe: Recipe
    start: TrainedModel[Any] | None = None
    dataset_options: str = ""
    train_options: str = ""

    def train(self, task: Task, build: Callable[[Arrays, Card], Model]) -> Model:
        """Train, have ``build(weights, card)`` calibrate the model, and save it.

        A checkpoint beside ``out`` lets a run that was stopped go on; it is removed at the end.
        """
        data = task.data | asdict(self.campaign) | {"start": self.start and self.start.identifier}
        ranges, digest = data.pop("ranges"), data.pop("prior")
        if digest:
            data["prior"] = digest
        checkpoint = self.out.with_name(f"{self.out.name}.checkpoint")
        weights, history = train(replace(task, data=data), self.recipe, checkpoint)
        card = {"commands": self.commands(), "evidence": "simulated", "prior": ranges, "last_epoch": history[-1]}
        model = build(weights, card)
        model.save(self.out)
        checkpoint.unlink()
        return model

    def commands(self) -> list[str]:
        """Those that make the model again, from the first data set on."""
        data, recipe, before = self.campaign, self.recipe, self.start.card.get("commands", []) if self.start else []
        folder, command = f"{data.name}-{data.seed}", f"castwell {self.method}"
        simulate = f"{command} dataset {folder} --count {data.count} --seed {data.seed}{self.dataset_options}"
        learn = f"{command} train {folder} --out {self.out.name} --epochs {recipe.epochs} --steps {recipe.steps}"
        learn += f" --seed {recipe.seed}{self.train_options}" + (f" --start {self.out.name}" if self.start else "")
        return [*before, learn] if simulate in before else [*before, simulate, learn]
