"""The kernel compiled for the CPU."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from castwell.concrete.compiled import THREADS, compiled
from castwell.thermal.physics import kernel
from castwell.thermal.physics.kernel import Part, Span, Stepper

_CELLS_PER_THREAD = 150_000  # below this, handing work over costs more than it saves

_step_discs, _conduct_columns, _solve_columns = (
    compiled(each, allocates=False) for each in (kernel.step_discs, kernel.conduct_columns, kernel.solve_columns)
)


@contextmanager
def stepper(arrays: tuple[Any, ...], hot_rings: int) -> Iterator[Stepper]:
    """Functions that advance these arrays in place. A large pile is shared among the cores."""
    cells, mixes, clock, work, *probes = arrays
    _, rings, sectors, discs = cells.shape
    shared = (cells, cells[kernel.TEMPERATURE].reshape(-1, discs), mixes, clock)
    joined = sectors > 1 and cells[kernel.AXIAL].any()  # separate discs are shared out by their caller
    threads = max(min(rings * sectors * discs // _CELLS_PER_THREAD, THREADS, sectors), 1) if joined else 1
    by_ring, by_sector = (pairwise([size * n // threads for n in range(threads + 1)]) for size in (rings, sectors))
    parts = [(*some, *others) for some, others in zip(by_ring, by_sector, strict=True)]
    scratch = {part: work.copy() for part in parts}
    rows = {part: np.zeros((2, 3, discs + 2 * kernel.MARGIN), "f4") for part in parts}
    with ThreadPoolExecutor(threads) as pool:

        def share(task: Callable[[Part], None]) -> None:
            helpers = [pool.submit(task, part) for part in parts[1:]]
            task(parts[0])
            for helper in helpers:
                helper.result()

        def take(halves: Span) -> None:
            share(lambda part: _step_discs(*shared, scratch[part], *probes, hot_rings, halves, part, (0, discs)))

        def step_discs(first: int, last: int) -> None:
            for halves in pairwise([first, last] if threads == 1 else range(first, last + 1)):
                take(halves)

        yield (
            step_discs,
            lambda: share(lambda part: _conduct_columns(cells, (0, rings, *part[2:]))),
            lambda *step: share(lambda part: _solve_columns(cells, rows[part], *step, (0, rings, *part[2:]))),
        )
