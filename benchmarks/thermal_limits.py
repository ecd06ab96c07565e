"""Usual limits on radius and cover, held against the pile as built and against the effective radius.

The shafts are the shared benchmark's field shafts, whose true radius and cover are known. Then sound and flawed piles
are simulated beside a neighbour that is still warm.

uv run python benchmarks/thermal_limits.py [SHAFTS]
"""

import json
import sys
import tempfile
import tomllib
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from reference_piles import SHARED, field, piles

from castwell import thermal
from castwell.core.pile import pile_file_from
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Thermal

LOSS, COVER_M = 0.06, 0.05
LIMITS = {
    "max_radius_loss": "6 %",
    "max_effective_radius_loss": "6 %",
    "min_cover": "50 mm",
    "min_effective_cover": "50 mm",
}


def least_cover_m(drawn):
    """From any wire to the bore's wall, or to soil that lies within the bore."""
    least = np.inf
    for level in np.flatnonzero(drawn["length"] > field.DEPTHS):
        wires = drawn["wire_path"][:, level]
        rays = wires[:, None] * (1 + np.arange(0, 0.3, 0.005) / abs(wires[:, None]))
        concrete = field.within_bore(drawn, rays, level) > 0
        for defect in drawn["defects"]:
            if defect["cement_lost"] == 1 and level in field.levels(defect):
                concrete &= field.within_defect(drawn, defect, rays, level) < 0
        least = min(least, 0.005 * concrete.cumprod(1).sum(1).min())
    return least


def field_shafts(count):
    stored = dict(list(piles.load(SHARED / "sets" / "field-shafts.npz").items())[:count])
    counts = {key: Counter() for key in LIMITS}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        piles.save(folder / "some.npz", list(stored), list(stored.values()))
        field.export(folder / "some.npz", folder)
        for seed, (pile, truth) in zip(stored, json.loads((folder / "truth.json").read_text()).items(), strict=True):
            drawn, described = field.draw(seed), tomllib.loads((folder / f"{pile}.toml").read_text())
            described["thermal"]["limits"] = LIMITS
            design = np.interp(truth["depth_m"], field.DEPTHS, drawn["design"])
            beyond = {"loss": (1 - truth["radius_m"] / design).max() > LOSS, "cover": least_cover_m(drawn) < COVER_M}
            for limit in thermal.check(pile_file_from(described, folder / f"{pile}.toml")).limits:
                counts[limit.key][beyond[limit.key.rpartition("_")[2]], limit.status] += 1
    print(f"{'met / untested / breached':28}{'truly met':>16}{'truly breached':>16}")
    for key, count in counts.items():
        cells = ([count[beyond, status] for status in ("met", "untested", "breached")] for beyond in (False, True))
        print(f"{key:28}" + "".join(f"{' / '.join(map(str, cell)):>16}" for cell in cells))


def warm_neighbours():
    inclusion = {"kind": "inclusion", "top": "4 m", "bottom": "5 m", "azimuth": 90}
    counts, errors = {False: Counter(), True: Counter()}, []
    for seed, (size, gap, warmer, flawed) in enumerate(product((0.75, 1.5), (0.05, 0.5), (15, 35), (False, True))):
        truth = {
            "duration": "60 h",
            "interval": "1 h",
            "seed": seed,
            "station": [{"depth": "0 m", "overbreak": "10 mm"}],
        }
        truth["neighbour"] = [{"azimuth": 90 + 15 * seed % 45, "gap": f"{gap} m", "warmer": f"{warmer} K"}]
        truth["defect"] = (
            [inclusion | {"diameter": f"{0.35 * size} m", "distance": f"{0.32 * size} m"}] if flawed else []
        )
        wired = {"readings": "unused.csv", "cover": "75 mm", "limits": {"min_cover": "50 mm"} if not flawed else {}}
        described = {"diameter": f"{size} m", "length": "10 m", "thermal": wired, "simulate": truth}
        file = pile_file_from(described | {"concrete": {"cement": "380 kg/m3"}}, Path("warm.toml"))
        result = analyse_readings(file.pile, file.section("thermal", Thermal), thermal.simulate(file)).result
        counts[flawed][result.verdict] += 1
        if result.as_built and not flawed:
            errors.append(np.median(result.as_built.offset_m))
    print(f"\nbeside a warm pile, sound: {dict(counts[False])}; with an inclusion on that side: {dict(counts[True])}")
    median, worst = 1e3 * np.quantile(errors, [0.5, 1])
    print(f"the offset that is found for their centred cages: median {median:.0f} mm, worst {worst:.0f} mm")


if __name__ == "__main__":
    field_shafts(int(sys.argv[1]) if sys.argv[1:] else 80)
    warm_neighbours()
