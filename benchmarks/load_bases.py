"""Three measured bases, predicted without their gauges: python benchmarks/load_bases.py EXIM_BANK_FOLDER

Lakeside and Landmark 81 are from doi:10.1007/s11440-022-01736-w, which gives only their last step. The folder holds
tp1_movement.csv and site_spt.csv, read from the figures of Nguyen et al. (2016). Each pile's first line takes only what
its source states; those below it show how much the answer depends on what had to be assumed.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from castwell.core.pile import pile_file_from
from castwell.load import analyse

ABOVE_TOE_M = {3853: 0.7, 2794: 1.0, 1470: 1.4}  # the gauges that measured each of these, in kPa


def cases(scratch, exim):
    (scratch / "lakeside.csv").write_text("load (t),settlement (mm)\n0,0\n2750,49.46\n")
    # No log of Lakeside is at hand. This one is made up, to put the friction where the paper says that it was.
    (scratch / "upper.csv").write_text("depth (m),N\n0,31\n45,31\n46,10\n78,10\n79,31\n83,31\n")
    # The test load of 9319 t is taken as both directions together.
    (scratch / "landmark.csv").write_text("load (t),up (mm),down (mm)\n0,0,0\n4659.5,18.21,17.27\n")
    lakeside = {"diameter": "1.2 m", "length": "80 m"}, {"readings": "lakeside.csv", "toe_n": 31}
    landmark = (
        {"width": "1.8 m", "thickness": "1.0 m", "length": "80 m"},
        {"readings": "landmark.csv", "cell_depth": "65 m", "toe_n": 50},
    )
    tp1 = (
        {"width": "2.8 m", "thickness": "0.8 m", "length": "65.3 m", "columns": {"toe_mm": "ignore"}},
        {
            "readings": [exim / "tp1_movement.csv", exim / "site_spt.csv"],
            "cell_depth": "48.5 m",
            "water_table": "5 m",
            "axial_stiffness": "60 GN",
            "sleeved": ["0 m", "25 m"],
            "grouted": ["25.3 m", "65.3 m"],
        },
    )
    grouted = {"grouted": ["40 m", "80 m"]}
    return [
        ("Lakeside", 3853, lakeside, {}, {}),
        ("  modulus 27 GPa", 3853, lakeside, {}, {"modulus": "27 GPa"}),
        ("  modulus 38 GPa", 3853, lakeside, {}, {"modulus": "38 GPa"}),
        ("  friction in the top 45 m", 3853, lakeside, {}, {"spt": "upper.csv"}),
        ("Landmark 81", 2794, landmark, {}, {}),
        ("  grouted", 2794, landmark, {}, grouted),
        ("  2.8 m wide", 2794, landmark, {"width": "2.8 m"}, {}),
        ("  2.8 m wide, grouted", 2794, landmark, {"width": "2.8 m"}, grouted),
        ("Exim Bank TP1", 1470, tp1, {}, {}),
        ("  with its toe's telltale", 1470, tp1, {"columns": {}}, {}),
    ]


def show(source, found, interval, measured):
    low, high = interval
    where = "inside" if low <= measured <= high else "OUTSIDE"
    print(f"{source:>36} {found:6.0f} ({low:.0f} to {high:.0f})  {found / measured - 1:+.0%}, {where}")


def main(exim):
    with tempfile.TemporaryDirectory() as folder:
        for name, measured, (pile, test), other_pile, other_test in cases(Path(folder), exim.absolute()):
            keys = pile | other_pile | {"load": test | other_test}
            analysis = analyse(pile_file_from(keys, Path(folder) / "pile.toml"))
            print(f"{name:28} measured {measured} kPa")
            for base in analysis.result.base:
                show(base.source, base.steps[-1].base_kpa, base.steps[-1].interval_kpa, measured)
            kpa = analysis.fit.stress_at(analysis.pile.length_m - ABOVE_TOE_M[measured])
            show("fit, at the gauge's level", kpa.mean(), np.quantile(kpa, (0.05, 0.95)), measured)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
