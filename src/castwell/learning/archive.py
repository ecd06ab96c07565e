"""The one file format of models, checkpoints and data shards: safetensors with a JSON card in its header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from castwell.core.files import write_atomically
from castwell.learning import messages

Arrays = dict[str, NDArray[Any]]
Card = dict[str, Any]


def save(path: Path, arrays: Mapping[str, Any], card: Card, *, kind: str, version: int) -> None:
    """Write arrays and their card. The same content always gives the same bytes."""
    header = json.dumps({**card, "kind": kind, "version": version})
    plain = {name: np.array(values, order="C") for name, values in arrays.items()}
    write_atomically(path, safetensors.numpy.save(plain, {"card": header}))


def load(path: Path, *, kind: str, version: int) -> tuple[Arrays, Card]:
    """The arrays and the card of a file of this kind and version."""
    arrays, card = _read(path, kind)
    if card["kind"] != kind:
        raise messages.OTHER_KIND(path, found=card["kind"], kind=kind)
    if card["version"] != version:
        raise messages.OTHER_VERSION(path, kind=kind, found=card["version"], known=version)
    return arrays, card


def record_scores(path: Path, command: str, figures: Mapping[str, float | None]) -> None:
    """Add to a model's card the figures that a command measured."""
    arrays, card = _read(path, "model")
    card["scores"] = card.get("scores", {}) | {command: figures}
    save(path, arrays, card, kind=card["kind"], version=card["version"])


def _read(path: Path, kind: str) -> tuple[Arrays, Card]:
    if not path.is_file():
        raise messages.NO_FILE(path, kind=kind)
    try:
        with safetensors.safe_open(path, "np") as file:
            card = json.loads(file.metadata()["card"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118  (not a dict)
            return arrays, card | {"kind": card["kind"], "version": card["version"]}
    except (OSError, safetensors.SafetensorError, ValueError, KeyError, TypeError) as error:
        raise messages.DAMAGED(path, kind=kind) from error
