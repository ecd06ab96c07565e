"""The kernel compiled for an NVIDIA GPU: a thread for each disc, and then a thread for each column."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from castwell.core.errors import InputError, how_to_install, require_extra
from castwell.thermal.physics import kernel
from castwell.thermal.physics.kernel import Floats, Stepper

cuda = require_extra("numba.cuda", "cuda")
_BLOCK = 32


@cuda.jit(fastmath=True)
def _step_discs(arrays: tuple[Any, ...], hot_rings: int, first: int, last: int) -> None:
    cells, field, mixes, clock, work, stencil, weights, readings = arrays
    disc = cuda.grid(1)
    if disc < cells.shape[3]:
        halves, whole, own = (first, last), (0, cells.shape[1], 0, cells.shape[2]), (disc, disc + 1)
        kernel.step_discs(cells, field, mixes, clock, work, stencil, weights, readings, hot_rings, halves, whole, own)


@cuda.jit(fastmath=True)
def _conduct_columns(cells: Floats) -> None:
    ring, sector = divmod(cuda.grid(1), cells.shape[2])
    if ring < cells.shape[1]:
        kernel.conduct_columns(cells, (ring, ring + 1, sector, sector + 1))


@cuda.jit(fastmath=True)
def _solve_columns(cells: Floats, rows: Floats, step_h: float, stages: int) -> None:
    ring, sector = divmod(cuda.grid(1), cells.shape[2])
    if ring < cells.shape[1]:
        kernel.solve_columns(cells, rows[ring, sector], step_h, stages, (ring, ring + 1, sector, sector + 1))


@contextmanager
def stepper(arrays: tuple[Any, ...], hot_rings: int) -> Iterator[Stepper]:
    """Functions that advance copies of these arrays on the GPU. The temperatures and the readings come back."""
    if not cuda.is_available():
        advice = f"It needs an NVIDIA GPU, a driver for CUDA 13, and the `cuda` extra. {how_to_install('cuda')}"
        raise InputError("no CUDA device answers.", code="install.no_gpu", advice=advice)
    cells, *others = map(cuda.to_device, arrays)
    _, rings, sectors, discs = cells.shape
    on_device = (cells, cells[kernel.TEMPERATURE].reshape(rings * sectors, discs), *others)
    length = discs + 2 * kernel.MARGIN if arrays[0][kernel.AXIAL].any() else 1
    rows = cuda.to_device(np.zeros((rings, sectors, 2, 3, length), "f4"))
    by_disc, by_column = (-(-discs // _BLOCK), _BLOCK), (-(-rings * sectors // _BLOCK), _BLOCK)
    yield (
        lambda first, last: _step_discs[by_disc](on_device, hot_rings, first, last),
        lambda: _conduct_columns[by_column](cells),
        lambda *step: _solve_columns[by_column](cells, rows, *step),
    )
    cells[kernel.TEMPERATURE].copy_to_host(arrays[0][kernel.TEMPERATURE])
    others[-1].copy_to_host(arrays[-1])
