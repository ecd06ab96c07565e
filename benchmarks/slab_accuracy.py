"""The slab solvers against themselves on finer meshes, and the default limit against the published one.

python benchmarks/slab_accuracy.py
"""

import time
from pathlib import Path

import numpy as np

from castwell.slab import check_pour, find_limit, heat_limit, simulate
from castwell.slab.io.pour_table import plan_from
from castwell.slab.published.limit import published_band
from castwell.slab.rules import hold
from castwell.slab.study.cases import off_grid

RAFT = Path(__file__).parents[1] / "examples/slab-raft.toml"
SHAPES = (
    {},
    {"base": "air"},
    {"base": "rock"},
    {"shape": "wall", "height": "4 m"},
    {"shape": "column", "width": "2 m"},
)


def published(count: int = 1000) -> None:
    table = off_grid(count, seed=1)
    gap = 100 * np.abs(published_band(table).highest / published_band(table, refinement=4).highest - 1)
    print(
        "published limit against a mesh 4 times finer, % at 50, 90, 99 and 100:",
        np.nanpercentile(gap, [50, 90, 99, 100]).round(1),
    )


def default(count: int = 30) -> None:
    rng, gaps = np.random.default_rng(1), []
    for number in range(count):
        options = {"thickness": f"{rng.uniform(0.5, 6):.2f} m", "placing": f"{rng.uniform(10, 32):.1f} degC"}
        options |= {"binder": f"{rng.uniform(250, 450):.0f} kg/m3", "strength": "30 MPa", "air": "18 degC"}
        options |= {"insulation": f"{rng.uniform(0, 1):.2f} m2 K/W", "strip": f"{rng.integers(2, 15)} days"}
        plan = plan_from(None, options | SHAPES[number % len(SHAPES)])
        coarse, fine = (
            [held.value for held in hold(simulate(plan.pour, refinement=n), plan.given.limits).values()] for n in (1, 3)
        )
        gaps.append([coarse[0] - fine[0], coarse[1] - fine[1], 100 * (coarse[2] / fine[2] - 1)])
    print("default against a mesh 3 times finer: peak in K, difference in K, stress ratio in %")
    print("  least, median, greatest:", *np.percentile(gaps, [0, 50, 100], axis=0).round(2))


def slider(log: Path | None, count: int = 12) -> None:
    """What the app solves at each move of a slider, on the example raft."""
    times = []
    for binder in np.linspace(280, 400, count + 1):
        plan, began = plan_from(RAFT, {"binder": f"{binder} kg/m3", "readings": log}), time.process_time()
        check_pour(plan, advise=False)
        checked = time.process_time()
        find_limit(plan, sensitivity=False)
        times.append((checked - began, time.process_time() - began))
    plot_ms, all_ms = 1e3 * np.mean(times[1:], axis=0)
    print(
        f"a slider, {'with a' if log else 'no'} log: {plot_ms:.0f} ms to the plot, {all_ms:.0f} ms to the allowed heat"
    )


def both(count: int = 500) -> None:
    table, found = off_grid(count, seed=2), {}
    for method in ("published", "default"):
        heat_limit(table[:1], method)
        began = time.process_time()
        found[method] = heat_limit(table, method)
        print(
            f"{method}: {1e3 * (time.process_time() - began) / count:.2f} ms a slab, "
            f" {np.isnan(found[method]).sum()} with no limit"
        )
    ratio = found["default"] / found["published"]
    print("default over published, least, median and greatest:", np.nanpercentile(ratio, [0, 50, 100]).round(2))
    print(
        "default is the higher:",
        (ratio > 1).sum() + (np.isnan(found["published"]) & np.isfinite(found["default"])).sum(),
    )


if __name__ == "__main__":
    published()
    default()
    both()
    slider(None)
    slider(RAFT.with_name("slab-raft-log.csv"))
