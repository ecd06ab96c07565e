"""The estimate of the highest temperature in the core, from wires round the cage alone.

Each shaft is simulated with a central wire, which gives the truth and is then taken away.

uv run python benchmarks/thermal_core.py [SHAFTS] [SEED]
"""

import sys
from pathlib import Path

import numpy as np

from castwell import thermal
from castwell.core.pile import pile_file_from
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Thermal


def shaft(rng):
    def between(low, high, unit):
        return f"{rng.uniform(low, high):.3f} {unit}"

    placing, ground = rng.uniform(10, 30), rng.uniform(-10, 0)
    mix = {"q_max": between(260, 450, "kJ/kg"), "tau": between(9, 25, "h"), "beta": rng.uniform(0.6, 1.4)}
    mix |= {"conductivity": between(1.5, 3.4, "W/m/K"), "heat_capacity": between(2.0, 2.6, "MJ/m3/K")}
    truth = {"duration": "96 h", "interval": "1 h", "mix": mix, "seed": int(rng.integers(10**6))}
    truth["ground_temperature"] = f"{placing + ground:.1f} degC"
    truth["soil"] = [{"top": f"{top} m", "conductivity": between(0.9, 2.8, "W/m/K")} for top in (0, 5)]
    truth["station"] = [
        {"depth": f"{depth} m", "overbreak": between(0, 40, "mm"), "cage_offset": between(0, 30, "mm")}
        for depth in (0, 4, 8)
    ]
    described = {"diameter": between(0.6, 2.5, "m"), "length": "8 m", "simulate": truth}
    described["concrete"] = {"cement": between(330, 450, "kg/m3"), "placing_temperature": f"{placing:.1f} degC"}
    described["thermal"] = {"readings": "unused.csv", "cover": between(75, 150, "mm"), "central": "centre"}
    return pile_file_from(described, Path("shaft.toml"))


def main(count=80, seed=1):
    rng, rows = np.random.default_rng(seed), []
    for _ in range(count):
        file = shaft(rng)
        readings = thermal.simulate(file, refinement=1.0)
        ring = readings.wire != readings.wires.index("centre")
        wired = file.section("thermal", Thermal).model_copy(update={"central": None})
        peak = analyse_readings(file.pile, wired, readings.rearranged(readings.wire, ring)).result.peak
        rows.append((readings.temperature_c[~ring[readings.sensor]].max(), peak.core_c, *peak.core_interval))
    true, said, low, high = np.array(rows).T
    error = said - true
    print(f"{count} shafts: off by {error.mean():+.1f} K on average, and by {np.sqrt(np.mean(error**2)):.1f} K rms")
    print(f"worst: {-error.min():.1f} K too low, and {error.max():.1f} K too high")
    print(f"the intervals' median width: {np.median(high - low):.1f} K")
    print(f"the truth is above {(true > high).sum()} of them, and below {(true < low).sum()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
