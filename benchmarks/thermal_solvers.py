"""The heat solvers against the reference solvers in ../shared/benchmarks, side by side.

uv run --with scikit-fem --with triangle python benchmarks/thermal_solvers.py
"""

import sys
from functools import partial
from time import process_time
from timeit import timeit

import numba
import numpy as np
from reference_piles import SHARED, field, piles, solve, solve_panel
from timing import best_of, python

from castwell.thermal import sample_sections, simulate_sections
from castwell.thermal.sections import solver

# Arithmetic in one step of one cell, counted in kernel.py with a fused multiply-add as two: conduction, and hydration.
CONDUCTION_FLOPS, HYDRATION_FLOPS = 56, 98


def piles_against_reference(count=40):
    """Both solvers are timed by the processor's clock, on one core."""
    stored = list(piles.load(SHARED / "sets" / "piles.npz").items())[:count]
    kernel, drawn = numba.njit(piles._conduct, fastmath=True), [piles.draw(seed) for seed in range(9100, 9104)]
    piles.solve(drawn[0], kernel, 0.1, 0.3)
    theirs = timeit(lambda: [piles.solve(pile, kernel) for pile in drawn], timer=process_time, number=1) / len(drawn)
    print(f"the reference: {theirs:.2f} s for a pile of 9 to 15 m and 96 h")
    for refinement in (1.2, 1.5):
        ours = partial(solve, refinement=refinement)
        errors = np.concatenate([(ours(piles.draw(seed)) - clean).ravel() for seed, clean in stored])
        taken = timeit(lambda ours=ours: list(map(ours, drawn)), timer=process_time, number=3) / 3 / len(drawn)
        gap = f"{np.sqrt(np.mean(errors**2)):.3f} K rms from {count} stored piles"
        print(f"refinement {refinement}: {gap}, {taken:.3f} s, {theirs / taken:.0f} times faster")


def accuracy_and_speed():
    import sections

    table, exact = sections.load(SHARED / "sets" / "sections-fine.npz")
    many = sample_sections(4096, 7)
    theirs = best_of(lambda: [sections.solve(row, 64, 2) for _, row in many[:24].iterrows()], 2) / 24
    for refinement in (0.75, 1, 2):
        error = np.sqrt(np.mean((simulate_sections(table, refinement=refinement).to_numpy() - exact) ** 2))
        ours = best_of(lambda r=refinement: simulate_sections(many, refinement=r), 2) / len(many)
        print(f"sections at {refinement}: {error:.3f} K rms, {1e3 * ours:.3f} ms, {theirs / ours:.0f} times scikit-fem")

    flawed = many[many["defect_radius_ratio"] > 0]
    steps = len(solver.step_hours(1)) - 1
    per_ray = solver.CONCRETE_RINGS * (CONDUCTION_FLOPS + HYDRATION_FLOPS) + solver.SOIL_RINGS * CONDUCTION_FLOPS
    reached = len(flawed) * steps * solver.SECTORS * per_ray / best_of(lambda: simulate_sections(flawed)) / 1e9
    peak = multiply_add_peak()
    print(f"sections: {reached:.0f} GFLOP/s in all, {reached / peak:.0%} of a loop of multiply-adds ({peak:.0f})")


def panels():
    """The reference ages its concrete in explicit half-hour steps, so it lags while a fast mix warms."""
    stored = piles.load(SHARED / "sets" / "field-panels.npz")
    gaps = [(solve_panel(field.draw(seed)) - each).reshape(-1, field.HOURS + 1) for seed, each in stored.items()]
    squares, each = np.vstack(gaps) ** 2, [np.sqrt(np.mean(gap**2)) for gap in gaps]
    print(
        f"{len(gaps)} panels: {np.sqrt(squares.mean()):.3f} K rms, median {np.median(each):.2f}, worst {max(each):.2f}"
    )
    print(
        f"to 24 h: {np.sqrt(squares[:, :25].mean()):.2f} K rms; after it: {np.sqrt(squares[:, 25:].mean()):.2f} K rms"
    )


def multiply_add_peak():
    """GFLOP/s of single-precision multiply-adds on data that stay in the first cache."""

    @numba.njit(fastmath=True)
    def spin(x, a, b, rounds):
        for _ in range(rounds):
            for n in range(len(x)):
                x[n] = (((((((x[n] * a + b) * x[n] + a) * a + x[n]) * b + a) * x[n] + b) * a + x[n]) * b + a) * x[n] + b

    x, rounds = np.full(4096, 0.1, "f4"), 100_000
    return 16 * len(x) * rounds / best_of(lambda: spin(x, np.float32(0.3), np.float32(0.2), rounds)) / 1e9


def seconds():
    many, long = sample_sections(16_384, 7), piles.draw(9100)
    print(best_of(lambda: simulate_sections(many)), best_of(lambda: solve(long, refinement=2)))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        globals()[sys.argv[1]]()
    else:
        print(python(__file__, "accuracy_and_speed", cores=1)[2], end="")
        one, two = (np.array(python(__file__, "seconds", cores=cores)[2].split(), float) for cores in (1, 2))
        print("two cores over one: sections {:.2f}, one pile {:.2f}".format(*one / two))
