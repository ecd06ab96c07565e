"""Large jobs for the benchmarks beside this file, made from the example's readings."""

import numpy as np
import pandas as pd

from castwell.site.editing.new_job import EXAMPLE

SOUND, FLAWED = ("P101", "900,10.5,2026-03-02 11:00"), ("P102", "1500,13.5,2026-03-02 15:30")


def write_job(folder, count, seed=0):
    """Each pile has a thermal and an echo test, with its own noise. One in twenty has two defects."""
    random = np.random.default_rng(seed)
    rows = ["pile,diameter (mm),length (m),cast,x (m),y (m)"]
    for method, column, noise, decimals in (("thermal", slice(3, None), 0.02, 2), ("echo", slice(1, None), 1e-3, 4)):
        (folder / method).mkdir(parents=True)
        tables = {name: pd.read_csv(EXAMPLE / method / f"{name}.csv") for name, _ in (SOUND, FLAWED)}
        for number in range(count):
            table = tables[(FLAWED if number % 20 == 7 else SOUND)[0]].copy()
            values = table.iloc[:, column]
            table.iloc[:, column] = (values + random.normal(0, noise, values.shape)).round(decimals)
            table.to_csv(folder / method / f"B{number + 1}.csv", index=False)
    for number in range(count):
        rows.append(
            f"B{number + 1},{(FLAWED if number % 20 == 7 else SOUND)[1]},{4 * (number % 30)},{4 * (number // 30)}"
        )
    (folder / "schedule.csv").write_text("\n".join(rows))
    (folder / "job.toml").write_text('concrete.cement = "380 kg/m3"\nthermal.cover = "100 mm"\n')
    return folder
