"""Finding the readings that an instrument's fault made, one sensor at a time."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from castwell.core.loggers import screening as faults
from castwell.core.loggers.reader import SensorSeries
from castwell.thermal.io import Readings
from castwell.thermal.physics.stack import Array
from castwell.thermal.result import Screened

STUCK = "stuck sensor"
COLDEST_C = -25.0  # no ground is colder, so a lower reading is an error code


def screen(readings: Readings, probe: bool = False) -> tuple[Readings, list[Screened]]:
    """The readings without error codes, spikes and stuck values, and what was dropped.

    A probe gives no history to judge a reading by, so only what can't be a temperature is dropped.
    """
    rules: dict[str, Callable[[SensorSeries], Array]] = {
        "error code": lambda series: faults.error_codes(series, COLDEST_C),
        "jump to a reset value": faults.resets,
        "spike": faults.spikes,
        STUCK: faults.stuck,
    }
    if probe:
        rules = {"error code": lambda series: faults.error_codes(series, COLDEST_C) | faults.at_reset(series)}
    dropped = []
    for cause, rule in rules.items():
        if len(readings.hours) and (bad := rule(readings.series)).any():
            dropped += account(readings, bad, cause)
            readings = keep(readings, ~bad)
    return readings, dropped


def keep(readings: Readings, which: Array) -> Readings:
    if which.all():
        return readings
    kept = {name: getattr(readings, name)[which] for name in ("sensor", "hours", "temperature_c")}
    return replace(readings, **kept)


def account(readings: Readings, which: Array, cause: str) -> list[Screened]:
    """These readings, summed up by wire."""
    counts = np.bincount(readings.sensor[which], minlength=len(readings.wire))
    return [
        Screened(cause=cause, wire=label, depths_m=tuple(readings.depth_m[hit]), readings=int(counts[hit].sum()))
        for wire, label in enumerate(readings.wires)
        if (hit := (readings.wire == wire) & (counts > 0)).any()
    ]
