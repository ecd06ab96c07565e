"""The inputs that speed.py times: the examples, and ones at least ten times the usual size."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from site_jobs import write_job

from castwell import echo
from castwell.site.editing.new_job import write_example

PILE = """
diameter = "{diameter} m"
length = "{length} m"
cast = 2026-05-11T09:00:00
concrete.cement = "380 kg/m3"
thermal = {{ readings = "{name}.csv", cover = "110 mm", wires = {wires} }}

[simulate]
duration = "{days} days"
defect = [{{ kind = "neck", top = "7 m", bottom = "8 m", bite = "90 mm" }}]
"""


def finer(source, target, times):
    """A logger's table, read so many times as often."""
    table = pd.read_csv(source, comment="#", parse_dates=["time"] if "slab" in source.name else False)
    table.index *= times
    table.reindex(range(table.index[-1] + 1)).interpolate().to_csv(target, index=False, float_format="%.3f")


def main(folder):
    examples = Path(shutil.copytree(Path(__file__).parents[1] / "examples", folder / "examples"))
    write_example(folder / "job")
    write_job(folder / "large-job", 100, seed=1)
    (folder / "small.toml").write_text(PILE.format(name="small", diameter=1.1, length=17, wires=4, days=3))
    (folder / "large.toml").write_text(PILE.format(name="large", diameter=2.8, length=80, wires=12, days=7))

    blow = echo.read_recording(examples / "echo" / "E01.csv").blows[0]
    noise = np.random.default_rng(0).normal(0, 20, (100, 50_000))
    sound = noise + np.pad(2e4 * blow / np.abs(blow).max(), (500, 49_500 - len(blow)))
    soundfile.write(folder / "long.wav", sound.ravel().astype("i2"), 25_000)
    (folder / "long.toml").write_text('diameter = "600 mm"\nlength = "14 m"\necho.readings = "long.wav"')

    logged = pd.read_csv(examples / "load" / "T2.csv")
    held = logged.loc[logged.index.repeat(2000)].assign(time_min=lambda t: np.linspace(0, t.time_min.max(), len(t)))
    held.round(4).to_csv(examples / "load" / "logged.csv", index=False)
    described = (examples / "load" / "T2.toml").read_text().replace("T2.csv", "logged.csv")
    (examples / "load" / "logged.toml").write_text(described)

    slabs = pd.read_csv(examples / "slab-table.csv").sample(200, replace=True, random_state=0)
    slabs.assign(name=range(200), thickness_m=np.linspace(1, 3, 200).round(3)).to_csv(folder / "slabs.csv", index=False)
    finer(examples / "slab-raft-log.csv", folder / "slab-log.csv", 1200)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
