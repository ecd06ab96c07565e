"""Campaigns: many simulations, written as shards that depend on nothing but the seed and their number."""

import ast
import contextlib
import hashlib
import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import joblib
import numpy as np

from castwell.core.display import track
from castwell.core.errors import require_extra
from castwell.core.files import write_atomically
from castwell.learning import archive, messages
from castwell.learning.archive import Arrays
from castwell.learning.prior import Span

VERSION, _SHARD_VERSION = 2, 1
_MANIFEST = "campaign.json"

Simulate = Callable[..., Arrays]


@dataclass(frozen=True)
class Campaign:
    """``count`` cases of what ``name`` stands for, as a folder's manifest describes them.

    Attributes
    ----------
    prior, ranges
        The digest and the bounds of the prior that they are drawn from. Version 1 recorded neither.
    """

    name: str
    count: int
    seed: int
    shard_size: int
    version: int = VERSION
    prior: str = ""
    ranges: Mapping[str, Span] = field(default_factory=dict)

    @property
    def shards(self) -> range:
        return range(-(-self.count // self.shard_size))


@dataclass(frozen=True)
class Dataset:
    """One kind of simulated training data.

    Attributes
    ----------
    simulate
        ``simulate(rng, count, **options)`` gives the arrays of one shard.
    priors
        The modules that decide which cases are drawn. The first states their ``RANGES``.
    first_ranges
        The ranges of a folder that records none: those of castwell 0.1.
    """

    name: str
    simulate: Simulate
    shard_size: int
    priors: Sequence[ModuleType]
    first_ranges: Mapping[str, Span]

    def write(
        self, folder: Path, count: int, seed: int, *, jobs: int = -1, scheduler: str | None = None, **options: Any
    ) -> None:
        """Simulate ``count`` cases into a folder, or finish doing so. `run` explains ``jobs`` and ``scheduler``.

        The folder records a digest of the prior's code, without its comments and layout. Cases of another prior are
        never reused.
        """
        ranges, code = self.priors[0].RANGES, [ast.unparse(ast.parse(inspect.getsource(each))) for each in self.priors]
        digest = hashlib.sha256(json.dumps([ranges, code]).encode()).hexdigest()
        campaign = Campaign(self.name, count, seed, self.shard_size, VERSION, digest, ranges)
        run(campaign, partial(self.simulate, **options), folder, jobs=jobs, scheduler=scheduler)

    def open(self, folder: Path, fewest: int) -> Campaign:
        """The campaign in a folder, which must have at least ``fewest`` cases, with the ranges of its own prior."""
        campaign = describe(folder)
        if campaign.count < fewest:
            raise messages.TOO_FEW(folder, fewest=fewest, count=campaign.count)
        return replace(campaign, ranges=campaign.ranges or self.first_ranges)


def gathered(folder: Path, name: str) -> Arrays:
    """A whole campaign in memory, each array joined over its shards."""
    parts = list(shards(folder, name))
    return {key: np.concatenate([part.pop(key) for part in parts]) for key in list(parts[0])}


def run(campaign: Campaign, simulate: Simulate, folder: Path, *, jobs: int = -1, scheduler: str | None = None) -> None:
    """Write the shards that the folder lacks, on ``jobs`` cores or on the dask cluster at ``scheduler``.

    Workers send their shards back, so they need no shared disk. Only a few shards are in memory at a time.
    """
    if campaign.count < 1 or campaign.seed < 0 or jobs == 0:
        raise messages.BAD_COUNT()
    if (folder / _MANIFEST).exists():
        _require_same(campaign, simulate, folder)
    write_atomically(folder / _MANIFEST, json.dumps(asdict(campaign), indent=1))
    missing = [number for number in campaign.shards if not _shard_path(folder, number).exists()]
    with _workers(jobs, scheduler):
        pool = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        made = pool(joblib.delayed(_make_shard)(campaign, simulate, number) for number in missing)
        for number, arrays in track(made, f"Simulating {campaign.name}", len(missing)):
            archive.save(_shard_path(folder, number), arrays, {}, kind="shard", version=_SHARD_VERSION)


def describe(folder: Path) -> Campaign:
    """The campaign in a folder."""
    try:
        return Campaign(**json.loads((folder / _MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise messages.NO_DATASET(folder) from error


def shards(folder: Path, name: str) -> Iterator[Arrays]:
    """Each shard of a finished campaign of this name, in order."""
    campaign = describe(folder)
    if campaign.name != name:
        raise messages.OTHER_DATASET(folder, found=campaign.name, name=name)
    if not all(_shard_path(folder, number).exists() for number in campaign.shards):
        raise messages.UNFINISHED(folder)
    for number in campaign.shards:
        yield archive.load(_shard_path(folder, number), kind="shard", version=_SHARD_VERSION)[0]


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


def _require_same(campaign: Campaign, simulate: Simulate, folder: Path) -> None:
    """Refuse to go on from other cases. Where the folder has no digest, one of its shards is drawn again to tell."""
    begun = describe(folder)
    if replace(begun, version=campaign.version, prior=campaign.prior, ranges=campaign.ranges) != campaign:
        raise messages.OTHER_CAMPAIGN(folder, count=begun.count, name=begun.name, seed=begun.seed)
    written = [number for number in campaign.shards if _shard_path(folder, number).exists()]
    if not written or begun.prior == campaign.prior:
        return
    stored = archive.load(_shard_path(folder, written[0]), kind="shard", version=_SHARD_VERSION)[0]
    again = {} if begun.prior else _make_shard(campaign, simulate, written[0])[1]
    if stored.keys() != again.keys() or any(stored[name].tobytes() != again[name].tobytes() for name in stored):
        raise messages.OTHER_PRIOR(folder)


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
        raise messages.NO_SCHEDULER(address=scheduler, why=error) from error
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield
