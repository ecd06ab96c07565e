"""Simulated sites of slender augered piles, as elastic solids, with a depth that the test must reach.

The piles are 450 or 600 mm across and 35 to 50 diameters long, and the test must reach 15 diameters.

- On the first site, a third of 200 piles are oversize through a layer of gravel. One in eight has a neck, and one in
  twenty ends or is broken through, at any depth.
- On the second, a layer of peat lies in stiff ground, and all 40 piles are sound.
- The third is the second, but every pile has lost a quarter to a half of its section in the peat.

uv run python benchmarks/echo_slender.py [SEED [FOLDER]]
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from castwell import echo
from castwell.core.pile import pile_file_from

DIAMETERS, CELL_M = 15, 0.25
GRAVEL = ((10.0, "made ground", 130), (7.0, "sandy gravel", 220), (3.8, "firm clay", 170), (-2.0, "stiff clay", 260))
PEAT = ((10.0, "dense sand", 260), (6.0, "peat", 50), (4.5, "stiff clay", 240))


def in_gravel(rng, depth, ratio, tops):
    """Gives the shaft, and the depth of its flaw if it has one."""
    between, kind, flaw = rng.uniform, rng.random(), None
    if rng.random() < 1 / 3:
        upper, lower = (np.tanh((depth - top) / between(0.1, 0.4)) for top in tops[1:3])
        ratio += between(0.15, 0.4) * (upper - lower) / 2
    if kind < 0.05:
        ratio = ratio[depth < between(3, 0.8 * depth[-1])]
        flaw = CELL_M * len(ratio)
    elif kind < 0.175:
        flaw = depth[np.searchsorted(depth, between(1.5, 0.7 * depth[-1]))]
        ratio[(depth >= flaw) & (depth < flaw + between(0.4, 1.2))] = between(0.35, 0.8)
    return ratio, flaw


def sound(rng, depth, ratio, tops):
    return ratio, None


def necked_in_peat(rng, depth, ratio, tops):
    return np.where((depth > tops[1]) & (depth < tops[2]), rng.uniform(0.5, 0.75), ratio), tops[1]


SITES = {"gravel": (200, GRAVEL, in_gravel), "peat": (40, PEAT, sound), "necks in peat": (40, PEAT, necked_in_peat)}


def pile(path, place, rng, log, shaft):
    """Writes its blows. Gives its row of the schedule, and its true condition."""
    between, diameter = rng.uniform, rng.choice([0.45, 0.6])
    design, head = CELL_M * round(diameter * between(35, 50) / CELL_M), round(between(9.7, 10), 2)
    tops = [0, *(head - top + between(-0.3, 0.3) for top, _, _ in log[1:])]
    depth = np.arange(0, design, CELL_M)
    ratio, flaw = shaft(rng, depth, np.interp(depth, np.arange(40), rng.normal(1, between(0.01, 0.05), 40)), tops)
    world = {
        "seed": int(rng.integers(2**31)),
        "length": f"{CELL_M * len(ratio)} m",
        "wave_speed": f"{rng.normal(3900, 90):.0f} m/s",
        "contact_time": f"{between(0.7, 1.2):.2f} ms",
        "sensor_distance": f"{between(0.2, 0.35) * diameter:.3f} m",
        "duration": "24 ms",
        "sample_interval": "40 us",
        "noise": between(0.001, 0.004),
        "soil": [
            {"top": f"{top:.2f} m", "shear_wave_speed": f"{speed * between(0.9, 1.1):.0f} m/s"}
            for top, (_, _, speed) in zip(tops, log, strict=True)
        ],
        "toe_shear_wave_speed": "350 m/s",
        "defect": [
            {"top": f"{top} m", "bottom": f"{top + CELL_M} m", "impedance_ratio": each}
            for top, each in zip(depth, ratio, strict=False)
        ],
    }
    keys = {"diameter": f"{diameter} m", "length": f"{design} m", "echo": {"readings": path.name}}
    file = pile_file_from(keys | {"simulate": {"echo": world}}, path.with_suffix(".toml"))
    echo.write_recording(path, echo.simulate(file))
    truth = "sound" if flaw is None else f"flawed {'above' if flaw < DIAMETERS * diameter else 'below'} the depth"
    return f"{path.stem},{diameter},{design},{head},{2.5 * (place % 20)},{2.5 * (place // 20)}", truth


def site(folder, rng, count, log, shaft):
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"A{n:03}" for n in range(1, count + 1)]
    piles = [pile(folder / f"{name}.csv", place, rng, log, shaft) for place, name in enumerate(names)]
    header = "pile,diameter (m),length (m),head elevation (m),x (m),y (m)"
    (folder / "schedule.csv").write_text("\n".join([header, *(row for row, _ in piles)]))
    layers = "".join(f'[[layer]]\ntop_elevation = "{top} m"\ndescription = "{name}"\n' for top, name, _ in log)
    (folder / "job.toml").write_text(f"[echo]\nrequired_diameters = {DIAMETERS}\n{layers}")
    command = [sys.executable, "-m", "castwell", "echo", "check", folder, "--json"]
    verdicts = {each["pile"]: each["verdict"] for each in json.loads(subprocess.check_output(command))}
    groups = defaultdict(Counter)
    for name, (_, truth) in zip(names, piles, strict=True):
        groups[truth][verdicts[name]] += 1
    for truth, counts in sorted(groups.items(), reverse=True):
        said = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
        print(f"{folder.name}, {counts.total()} {truth}: {said}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rng = np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 1)
        for name, described in SITES.items():
            site(Path(sys.argv[2] if sys.argv[2:] else scratch) / name, rng, *described)
