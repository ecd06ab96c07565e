"""Augered piles judged alone and with their neighbours, on simulated sites where one thin layer cools them.

Each site has six piles with one wire on a centre bar, in clay. The layer's level, the heads, the bores, the bars and
the concrete differ from pile to pile. Every site is checked without a boring log, and again with one.

uv run python benchmarks/thermal_augered_sites.py [SITES OF EACH KIND] [SEED]
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from castwell.core.pile import pile_file_from
from castwell.report.method import Checked
from castwell.thermal import simulate
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Thermal
from castwell.thermal.logs.records import read_records
from castwell.thermal.method import THERMAL

PILES, NECK, SLIGHT_NECK = 6, (0.1, 0.25), (0.05, 0.1)
KINDS = {  # the layer as logged, its conductivity, its seepage in m/day, how many piles neck in it, and by what share
    "sound, in sand": ("Dense SAND", (2.5, 3.4), (0, 0), 0, NECK),
    "sound, in flowing gravel": ("Sandy GRAVEL", (2.0, 2.8), (0.2, 1.0), 0, NECK),
    "all necked, in soft clay": ("Very soft CLAY", (1.0, 1.4), (0, 0), PILES, NECK),
    "all necked, in sand": ("Loose SAND", (2.0, 2.8), (0, 0), PILES, NECK),
    "all slightly necked, in sand": ("Loose SAND", (2.0, 2.8), (0, 0), PILES, SLIGHT_NECK),
    "one necked, in sand": ("Dense SAND", (2.5, 3.4), (0, 0), 1, NECK),
}


def site(rng, soil, conductivity, seepage, necked, share):
    """Each pile's description, its boring log, and whether it is necked."""
    draw, scatter = rng.uniform, rng.normal
    diameter, length, thickness = rng.choice([0.3, 0.45, 0.6, 0.75]), round(draw(10, 13), 1), draw(0.6, 1.8)
    top, clay, layer, flow, bite = draw(3, 7), draw(1.1, 1.6), draw(*conductivity), draw(*seepage), draw(*share)
    tau, ground = draw(10, 22), draw(9, 20)
    tops = {"Firm CLAY": -2, soil: top, "Stiff CLAY": top + thickness}
    log = [{"top_elevation": f"{50 - depth:.1f} m", "description": words} for words, depth in tops.items()]
    for number in range(PILES):
        head = round(draw(-0.4, 0.4), 2)
        upper = top + head + scatter(0, 0.15)
        lower = upper + thickness * draw(0.8, 1.2)
        inside = {"conductivity": f"{layer * draw(0.92, 1.08)} W/m/K", "seepage": f"{flow} m/day"}
        outside = {"conductivity": f"{clay * draw(0.92, 1.08)} W/m/K", "heat_capacity": "2.8 MJ/m3/K"}
        neck = {"kind": "neck", "top": f"{upper} m", "bottom": f"{lower} m", "taper": draw(0, 0.6)}
        neck |= {"bite": f"{diameter / 2 * bite * draw(0.8, 1.2)} m"} | {"conductivity": inside["conductivity"]}
        stations = [
            {"depth": f"{depth} m", "overbreak": f"{diameter * draw(0, 0.03)} m"}
            | {"cage_offset": f"{diameter * draw(0, 0.06)} m", "azimuth": draw(0, 360)}
            for depth in np.linspace(0, length, 6)
        ]
        truth = {
            "duration": f"{draw(44, 72)} h",
            "interval": "30 min",
            "seed": int(rng.integers(1e6)),
            "pour_duration": "20 min",
            "ground_temperature": f"{ground} degC",
            "mix": {"tau": f"{tau * draw(0.92, 1.08)} h", "q_max": f"{350 * draw(0.96, 1.04)} kJ/kg", "delay": "2 h"},
            "soil": [outside, inside | {"top": f"{upper} m"}, outside | {"top": f"{lower} m"}],
            "station": stations,
            "defect": [neck] if number < necked else [],
        }
        described = {
            "name": f"A{number + 1}",
            "diameter": f"{diameter} m",
            "length": f"{length} m",
            "head_elevation": f"{50 + head} m",
            "position": [f"{3 * (number % 3)} m", f"{3 * (number // 3)} m"],
            "concrete": {"cement": "480 kg/m3", "placing_temperature": f"{ground + draw(2, 8):.0f} degC"},
            "thermal": {"readings": "unused.csv"},
        }
        yield described | {"simulate": truth}, log, number < necked


def checked(described, readings):
    file = pile_file_from(described, Path("site.toml"))
    thermal = file.section("thermal", Thermal)
    pile, known, _ = read_records(thermal, file.pile)
    return Checked(file, analyse_readings(pile, thermal, readings, known=known).result, None)


def simulate_sites(count, seed):
    """For each site, without and with its log: its kind, whether it has the log, its piles, and which are necked."""
    for kind, rng in zip([*KINDS] * count, np.random.default_rng(seed).spawn(count * len(KINDS)), strict=True):
        piles, (log, *_), necked = zip(*site(rng, *KINDS[kind]), strict=True)
        readings = [simulate(pile_file_from(pile, Path("site.toml"))) for pile in piles]
        for more in ({}, {"layer": log}):
            yield kind, bool(more), [checked(a | more, b) for a, b in zip(piles, readings, strict=True)], necked


def score(sites):
    counts = {}
    for kind, logged, piles, necked in sites:
        for together, results in enumerate((piles, THERMAL.site.review(piles).checked)):
            for each, flawed in zip(results, necked, strict=True):
                row = kind + ("" if len(set(necked)) == 1 else ": that one" if flawed else ": the rest")
                counts.setdefault(row, Counter())[logged, together, each.result.verdict] += 1
    columns = {"alone": (0, 0), "together": (0, 1), "log, alone": (1, 0), "log, together": (1, 1)}
    print(f"{'clear / inconclusive / anomaly':32}" + "".join(f"{name:>15}" for name in columns))
    for row, count in counts.items():
        cells = (
            [count[*case, verdict] for verdict in ("clear", "inconclusive", "anomaly")] for case in columns.values()
        )
        print(f"{row:32}" + "".join(f"{' / '.join(map(str, cell)):>15}" for cell in cells))


if __name__ == "__main__":
    score(simulate_sites(*(map(int, sys.argv[1:]) if sys.argv[1:] else (4, 2))))
