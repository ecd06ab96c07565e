"""A simulated site of 200 slender augered piles, as elastic solids, with a depth that the test must reach.

The piles are 450 or 600 mm across and 35 to 50 diameters long, and the test must reach 15 diameters. A third are
oversize through a layer of gravel. One in eight has a neck, and one in twenty ends or is broken through, at any depth.

uv run python benchmarks/echo_slender.py [SEED [FOLDER]]
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from castwell import echo
from castwell.core.pile import pile_file_from

PILES, DIAMETERS = 200, 15
LOG = ((10.0, "made ground", 130), (7.0, "sandy gravel", 220), (3.8, "firm clay", 170), (-2.0, "stiff clay", 260))


def change(top, bottom, ratio):
    return {"top": f"{top:.2f} m", "bottom": f"{bottom:.2f} m", "impedance_ratio": ratio}


def pile(folder, name, place, rng):
    """Writes its blows. Gives its row of the schedule, the depth of its highest flaw if any, and the depth required."""
    between, diameter = rng.uniform, rng.choice([0.45, 0.6])
    design, head = round(diameter * between(35, 50), 1), round(between(9.7, 10), 2)
    tops = [max(head - top + between(-0.3, 0.3), 0) if n else 0 for n, (top, _, _) in enumerate(LOG)]
    flaw, length, kind = None, design, rng.random()
    if kind < 0.05:
        flaw = length = between(3, 0.8 * design)
    rough = np.interp(np.arange(0.125, length, 0.25), np.arange(40), 1 + between(0.01, 0.05) * rng.normal(size=40))
    depth = 0.25 * np.arange(len(rough))
    if rng.random() < 1 / 3:
        upper, lower = (np.tanh((depth - top) / between(0.1, 0.4)) for top in tops[1:3])
        rough += between(0.15, 0.4) * (upper - lower) / 2
    if 0.05 <= kind < 0.175:
        flaw = 0.25 * round(4 * between(1.5, 0.7 * design))
        rough[(depth >= flaw) & (depth < flaw + between(0.4, 1.2))] = between(0.35, 0.8)
    world = {
        "seed": int(rng.integers(2**31)),
        "length": f"{length:.2f} m",
        "wave_speed": f"{rng.normal(3900, 90):.0f} m/s",
        "contact_time": f"{between(0.7, 1.2):.2f} ms",
        "sensor_distance": f"{between(0.2, 0.35) * diameter:.3f} m",
        "duration": "24 ms",
        "sample_interval": "40 us",
        "noise": between(0.001, 0.004),
        "soil": [
            {"top": f"{top:.2f} m", "shear_wave_speed": f"{speed * between(0.9, 1.1):.0f} m/s"}
            for top, (_, _, speed) in zip(tops, LOG, strict=True)
        ],
        "toe_shear_wave_speed": "350 m/s",
        "defect": [change(top, top + 0.25, ratio) for top, ratio in zip(depth, rough, strict=True)],
    }
    keys = {"diameter": f"{diameter} m", "length": f"{design} m", "echo": {"readings": f"{name}.csv"}}
    file = pile_file_from(keys | {"simulate": {"echo": world}}, folder / f"{name}.toml")
    echo.write_recording(folder / f"{name}.csv", echo.simulate(file))
    return f"{name},{diameter},{design},{head},{2.5 * (place % 20)},{2.5 * (place // 20)}", flaw, DIAMETERS * diameter


def main(folder, seed):
    rng, names = np.random.default_rng(seed), [f"A{n:03}" for n in range(1, PILES + 1)]
    rows, flaws, required = zip(*(pile(folder, name, n, rng) for n, name in enumerate(names)), strict=True)
    header = "pile,diameter (m),length (m),head elevation (m),x (m),y (m)"
    (folder / "schedule.csv").write_text("\n".join([header, *rows]))
    log = "".join(f'[[layer]]\ntop_elevation = "{top} m"\ndescription = "{name}"\n' for top, name, _ in LOG)
    (folder / "job.toml").write_text(f"[echo]\nrequired_diameters = {DIAMETERS}\n{log}")
    command = [sys.executable, "-m", "castwell", "echo", "check", folder, "--json"]
    verdicts = {each["pile"]: each["verdict"] for each in json.loads(subprocess.check_output(command))}
    groups = {"sound": Counter(), "flawed above the depth": Counter(), "flawed below it": Counter()}
    for name, flaw, depth in zip(names, flaws, required, strict=True):
        group = "sound" if flaw is None else "flawed above the depth" if flaw < depth else "flawed below it"
        groups[group][verdicts[name]] += 1
    for group, counts in groups.items():
        print(
            f"{counts.total()} {group}: " + ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        (place := Path(sys.argv[2] if sys.argv[2:] else name)).mkdir(exist_ok=True)
        main(place, int(sys.argv[1]) if sys.argv[1:] else 1)
