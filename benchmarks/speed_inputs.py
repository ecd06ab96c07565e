"""The inputs that speed.py times: each of an ordinary size, in ``small``, and ten times that, in ``tenfold``."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from site_jobs import write_job
from timing import ROOT

from castwell import echo

EXAMPLES = ROOT / "examples"
PILE = """
diameter = "{diameter_m} m"
length = "{length_m} m"
cast = 2026-05-11T09:00:00
concrete.cement = "380 kg/m3"
thermal = {{ readings = "{name}.csv", cover = "110 mm", wires = {wires} }}

[simulate]
duration = "{days} days"
defect = [{{ kind = "neck", top = "7 m", bottom = "8 m", bite = "90 mm" }}]
"""


def write_pile(path, diameter_m=1.1, length_m=17, wires=4, days=3):
    """A pile with a neck, whose readings are still to be simulated."""
    path.write_text(PILE.format(name=path.stem, diameter_m=diameter_m, length_m=length_m, wires=wires, days=days))
    return path


def write_blows(folder, count):
    """Two seconds of sound for each."""
    blow = echo.read_recording(EXAMPLES / "echo" / "E01.csv").blows[0]
    noise = np.random.default_rng(0).normal(0, 20, (count, 50_000))
    sound = noise + np.pad(2e4 * blow / np.abs(blow).max(), (500, 49_500 - len(blow)))
    soundfile.write(folder / "blows.wav", sound.ravel().astype("i2"), 25_000)
    (folder / "blows.toml").write_text('diameter = "600 mm"\nlength = "14 m"\necho.readings = "blows.wav"')


def write_load_log(folder, times):
    """The example with twelve gauges, with each reading logged so many times."""
    shutil.copytree(EXAMPLES / "load", folder / "load")
    read = pd.read_csv(EXAMPLES / "load" / "T2.csv")
    held = read.loc[read.index.repeat(times)].assign(time_min=lambda t: np.linspace(0, t.time_min.max(), len(t)))
    held.round(4).to_csv(folder / "load" / "T2.csv", index=False)


def write_slabs(folder, count, times):
    """A table of so many slabs; and the example raft's log, read so many times as often."""
    slabs = pd.read_csv(EXAMPLES / "slab-table.csv").sample(count, replace=True, random_state=0)
    slabs = slabs.assign(name=range(count), thickness_m=np.linspace(1, 3, count).round(3))
    slabs.to_csv(folder / "slabs.csv", index=False)
    log = pd.read_csv(EXAMPLES / "slab-raft-log.csv", comment="#", parse_dates=["time"])
    log.index *= times
    log.reindex(range(log.index[-1] + 1)).interpolate().to_csv(folder / "log.csv", index=False, float_format="%.3f")
    shutil.copy(EXAMPLES / "slab-raft.toml", folder / "raft.toml")


def write_inputs(folder: Path, scale):
    """``scale`` is 1 or 10."""
    write_job(folder / "job", 4 * scale, seed=1)
    write_pile(folder / "pile.toml", *(() if scale == 1 else (2.4, 51, 8, 5)))
    write_blows(folder, 5 * scale)
    write_load_log(folder, 200 * scale)
    write_slabs(folder, 10 * scale, 120 * scale)
    for name in ("echo", "fibre"):
        shutil.copytree(EXAMPLES / name, folder / name)
    return folder
