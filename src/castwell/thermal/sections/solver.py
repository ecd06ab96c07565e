"""Solving many sections side by side, each as one disc of a stack.

A circular defect is mirror-symmetric, so half the disc is solved; a sound section needs a single sector.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from castwell.concrete.compiled import THREADS
from castwell.thermal.messages import BAD_REFINEMENT
from castwell.thermal.physics.flaws import circle_span
from castwell.thermal.physics.meshes import Mesh
from castwell.thermal.physics.stack import Array, Device, Stack, graded_hours, spline_matrix
from castwell.thermal.sections import messages
from castwell.thermal.sections.problem import COVER_M, DENSITY_KG_M3, HOURS, RANGES

_DISCS = {"cpu": 128, "cuda": 16384}  # side by side: what fits a core's cache, or fills a GPU
CONCRETE_RINGS, SOIL_RINGS, SECTORS = 24, 16, 28
_SOIL_REACH, _SOIL_GROWTH = 3.2, 4.8  # in diffusion lengths; the logarithm of the last ring's width over the first's
_POSITIVE = ("radius_m", "concrete_k", "concrete_c", "soil_k", "soil_c", "defect_k", "defect_c", "tau_h", "beta")


def simulate_sections(
    table: pd.DataFrame, *, probes: ArrayLike | None = None, refinement: float = 1.0, device: Device = "cpu"
) -> xr.DataArray:
    """Temperatures in °C as (section, probe, time), every 1.2 h for five days.

    Parameters
    ----------
    table
        A row for each section, with the columns of `RANGES`. A ``defect_radius_ratio`` of zero means no defect.
    probes
        Positions (probe, 2) or (section, probe, 2), as x and y in metres before the cage shifts. By default, eight
        run anticlockwise from +x at 75 mm of cover, and a ninth is central.
    refinement
        Cells and time steps shrink in proportion, and the error falls with its square.
    """
    columns = _checked(table)
    if not 0.5 <= refinement <= 8:
        raise BAD_REFINEMENT(least=0.5, most=8)
    shift = columns["cage_shift_m"] * np.exp(1j * columns["cage_angle_rad"])
    turn = np.exp(-1j * columns["defect_angle_rad"])
    positions = (_layout(probes, columns["radius_m"]) + shift[:, None]) * turn[:, None]
    hours = step_hours(refinement)
    spline = spline_matrix(hours, HOURS)
    temperature = np.empty((*positions.shape, len(HOURS)), "f4")

    def solve(rows: Array) -> None:
        stack = _pose({name: values[rows] for name, values in columns.items()}, refinement)
        readings = stack.march(np.diff(hours), positions[rows].T, device=device)
        temperature[rows] = (
            (readings.reshape(len(hours), -1).T @ spline.T).reshape(-1, len(rows), len(HOURS)).swapaxes(0, 1)
        )

    flawed, size = columns["defect_radius_ratio"] > 0, _DISCS[device]
    groups = ((np.flatnonzero(flawed), size), (np.flatnonzero(~flawed), 8 * size))
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(THREADS) as pool:  # idle BLAS threads spin on our cores
        list(pool.map(solve, [rows[n : n + step] for rows, step in groups for n in range(0, len(rows), step)]))
    coords = {"section": table.index.to_numpy(), "probe": np.arange(positions.shape[1]), "time_h": HOURS}
    return xr.DataArray(temperature, coords, list(coords), name="temperature_c")


def step_hours(refinement: float) -> Array:
    return graded_hours(HOURS[-1], 2.5 * refinement)


def _checked(table: pd.DataFrame) -> dict[str, Array]:
    if missing := [name for name in RANGES if name not in table]:
        raise messages.SECTION_COLUMNS(columns=missing)
    columns = {name: pd.to_numeric(table[name], errors="coerce").to_numpy(float) for name in RANGES}
    for name, values in columns.items():
        signed = name.endswith("_rad") or name == "initial_c"
        good = np.isfinite(values) & (signed | (values > 0 if name in _POSITIVE else values >= 0))
        if not good.all():
            row = int(good.argmin())
            wanted = "a number" if signed else "positive" if name in _POSITIVE else "zero or more"
            raise messages.SECTION_VALUE(
                None, f"row {table.index[row]}", name=name, wanted=wanted, value=table[name].iloc[row]
            )
    return columns


def _layout(probes: ArrayLike | None, radius_m: Array) -> Array:
    if probes is None:
        return (radius_m[:, None] - COVER_M) * np.append(np.exp(2j * np.pi * np.arange(8) / 8), 0)
    given = np.asarray(probes, float)
    if given.ndim not in (2, 3) or given.shape[-1] != 2 or (given.ndim == 3 and len(given) != len(radius_m)):
        raise messages.PROBE_SHAPE()
    positions = given @ [1, 1j] + 0 * radius_m[:, None]
    if not (np.abs(positions) <= radius_m[:, None] + 0.5).all():
        raise messages.PROBE_OUTSIDE()
    return positions


def _pose(s: dict[str, Array], refinement: float) -> Stack:
    """The sections, each turned so that its defect lies along θ = 0."""
    radius, flawed = s["radius_m"], s["defect_radius_ratio"].any()
    inner, outer = round(CONCRETE_RINGS * refinement), round(SOIL_RINGS * refinement)
    # Rings narrow towards the wall, the more so in a wide pile, and widen again through the soil that the heat reaches.
    bend, place = radius / (radius + 0.6), np.linspace(0, 1, inner + 1)[:, None]
    concrete = radius * (place + bend * place * (1 - place**2) / 2)
    spread = np.sqrt(s["soil_k"] / s["soil_c"] * 1e-6 * 3600 * HOURS[-1])
    growth = np.expm1(_SOIL_GROWTH * np.arange(1, outer + 1)[:, None] / outer) / np.expm1(_SOIL_GROWTH)
    edges = np.vstack([concrete, radius + _SOIL_REACH * spread * growth])
    mesh = Mesh(edges, round(SECTORS * refinement) if flawed else 1, np.ones(len(radius)), mirrored=True)

    k, capacity, heat = np.zeros((3, *mesh.shape), "f4")
    k[inner:], capacity[inner:] = s["soil_k"], s["soil_c"]
    lost = np.zeros((1, 1, 1), "f4")
    if flawed:
        pile = Mesh(concrete, mesh.sectors, mesh.thickness_m, mirrored=True)
        centre, size = s["defect_distance_ratio"] * radius, s["defect_radius_ratio"] * radius
        lost = pile.share_covered(lambda rays: circle_span(np.exp(1j * rays), centre, size))
    sound, bad = (np.array([s[f"{part}_k"], s[f"{part}_c"]], "f4") for part in ("concrete", "defect"))
    # A cut cell's wall may face any way, so its conductivity lies between the series and the parallel values.
    k[:inner] = np.sqrt((sound[0] + lost * (bad[0] - sound[0])) / (1 / sound[0] + lost * (1 / bad[0] - 1 / sound[0])))
    capacity[:inner] = sound[1] + lost * (bad[1] - sound[1])
    heat[:inner] = (1 - lost) * (s["cement_ratio"] * DENSITY_KG_M3 * s["q_max_kj_kg"] / 1e3).astype("f4")
    # Rings that grow by a ratio q conduct too little by cosh(ln q / 2), whatever the time scale.
    k[inner:] *= np.cosh(_SOIL_GROWTH / outer / 2)
    mixes = np.array([s["tau_h"], s["beta"], s["activation_kj_mol"], 0 * radius, 1 + 0 * radius])
    return Stack(mesh, across=k, along=k, capacity=capacity, heat=heat, start_c=s["initial_c"], mixes=mixes)
