"""Readings written as the long table."""

import re
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from castwell.core.files import write_atomically
from castwell.thermal.io.record import Readings


def write_readings(path: Path | str, readings: Readings, cast: datetime | None) -> None:
    """Write the long table: clock times to the second, or hours without ``cast``; temperatures to 0.0001 K."""
    time_code, hours = pd.factorize(readings.hours)
    if cast is None:
        times = [f"{hour:.10g}," for hour in hours]
    else:
        start = pd.Timestamp(cast)
        times = [f"{time.isoformat()}," for time in start + pd.to_timedelta(np.round(hours * 3600), "s")]
    value_code, values = pd.factorize(readings.temperature_c.astype(np.float64).round(4), use_na_sentinel=False)
    labels = [
        '"{}"'.format(label.replace('"', '""')) if re.search('[,"]', label) else label for label in readings.wires
    ]
    sensors = [f"{labels[wire]},{depth:.10g}," for wire, depth in zip(readings.wire, readings.depth_m, strict=True)]

    # Each distinct cell is formatted once, and rows are joined from those pieces.
    pieces = [np.array(texts, dtype=object) for texts in (sensors, times, [f"{v}\n" for v in values.tolist()])]
    codes = (readings.sensor, time_code, value_code)
    blocks = [f"wire,depth_m,{'time_h' if cast is None else 'time'},temperature_c\n".encode()]
    for first in range(0, len(time_code), 100_000):
        cells = [texts[code[first : first + 100_000]] for texts, code in zip(pieces, codes, strict=True)]
        blocks.append("".join(np.column_stack(cells).ravel().tolist()).encode())
    write_atomically(path, b"".join(blocks))
