"""Campaigns: many simulations, written as shards that depend on nothing but the seed and their number."""

import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import joblib
import numpy as np

from castwell.core.display import track
from castwell.core.errors import InputError, require_extra
from castwell.core.files import write_atomically
from castwell.learning import archive
from castwell.learning.archive import Arrays

VERSION = 1
_MANIFEST = "campaign.json"

Simulate = Callable[[np.random.Generator, int], Arrays]


@dataclass(frozen=True)
class Campaign:
    """``count`` cases of the world that ``name`` stands for."""

    name: str
    count: int
    seed: int
    shard_size: int
    version: int = VERSION

    @property
    def shards(self) -> range:
        return range(-(-self.count // self.shard_size))


def gathered(folder: Path, name: str) -> Arrays:
    """A whole campaign in memory, each array joined over its shards."""
    parts = list(shards(folder, name))
    return {key: np.concatenate([part.pop(key) for part in parts]) for key in list(parts[0])}


def run(campaign: Campaign, simulate: Simulate, folder: Path, *, jobs: int = -1, scheduler: str | None = None) -> None:
    """Write the shards that the folder lacks, on ``jobs`` cores or on the dask cluster at ``scheduler``.

    Workers send their shards back, so they need no shared disk. Only a few shards are in memory at a time.
    """
    if campaign.count < 1 or campaign.seed < 0 or jobs == 0:
        raise InputError("the count must be at least 1, the seed at least 0, and the number of jobs not 0.")
    if (folder / _MANIFEST).exists() and (begun := describe(folder)) != campaign:
        raise InputError(
            f"this folder holds another campaign ({begun.count} cases of {begun.name}, seed {begun.seed}). "
            "Repeat those settings to resume it, or choose an empty folder.",
            folder,
        )
    write_atomically(folder / _MANIFEST, json.dumps(asdict(campaign), indent=1))
    missing = [number for number in campaign.shards if not _shard_path(folder, number).exists()]
    with _workers(jobs, scheduler):
        pool = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        made = pool(joblib.delayed(_make_shard)(campaign, simulate, number) for number in missing)
        for number, arrays in track(made, f"Simulating {campaign.name}", len(missing)):
            archive.save(_shard_path(folder, number), arrays, {"name": campaign.name}, kind="shard", version=VERSION)


def describe(folder: Path) -> Campaign:
    """The campaign in a folder."""
    try:
        return Campaign(**json.loads((folder / _MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError("this is not a folder that a `dataset` command wrote.", folder) from error


def shards(folder: Path, name: str) -> Iterator[Arrays]:
    """Each shard of a finished campaign of this name, in order."""
    campaign = describe(folder)
    if campaign.name != name:
        raise InputError(f"this folder holds {campaign.name}, where {name} are needed.", folder)
    if not all(_shard_path(folder, number).exists() for number in campaign.shards):
        raise InputError("this campaign is unfinished. Run its `dataset` command again to resume it.", folder)
    for number in campaign.shards:
        yield archive.load(_shard_path(folder, number), kind="shard", version=VERSION)[0]


def pack(cases: Sequence[Arrays]) -> Arrays:
    """Cases whose arrays differ in shape, as one flat array and one table of shapes for each name."""
    flat = {name: np.concatenate([case[name].ravel() for case in cases]) for name in cases[0]}
    return flat | {f"{name}.shape": np.array([case[name].shape for case in cases], "i4") for name in cases[0]}


def unpack(shard: Arrays) -> list[Arrays]:
    """The cases that `pack` was given, as views of the shard."""
    columns = {}
    for name in (name for name in shard if f"{name}.shape" in shard):
        shapes = shard[f"{name}.shape"]
        pieces = np.split(shard[name], np.cumsum(shapes.prod(1))[:-1])
        columns[name] = [piece.reshape(shape) for piece, shape in zip(pieces, shapes.tolist(), strict=True)]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _shard_path(folder: Path, number: int) -> Path:
    return folder / f"shard-{number:06d}.safetensors"


def _make_shard(campaign: Campaign, simulate: Simulate, number: int) -> tuple[int, Arrays]:
    count = min(campaign.shard_size, campaign.count - number * campaign.shard_size)
    return number, simulate(np.random.default_rng([campaign.seed, number]), count)


@contextlib.contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        with joblib.parallel_config("loky", n_jobs=jobs):
            yield
        return
    distributed = require_extra("distributed", "cluster")
    try:
        client = distributed.Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no dask scheduler answers at {scheduler} ({error}).") from error
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield
