"""The report and the app's figures of each kind of foundation."""

import json
import re

import numpy as np
import pytest

from castwell.app.figures.thermal import Figures
from castwell.core.display import showing
from castwell.report.blocks import Plot, Table
from castwell.thermal.method import THERMAL
from castwell.thermal.report import shapes

FACES = {str(n + 1): [f"{n % 3 - 1} m", f"{0.3 if n < 3 else -0.3} m"] for n in range(6)}
BRIEF = {"duration": "40 h", "interval": "2 h"}
FOUNDATIONS = {
    "augered": {"diameter": "450 mm", "thermal": {"cover": None}, "simulate": BRIEF},
    "short cage": {"diameter": "600 mm", "thermal": {"cage_length": "4 m", "central": "centre"}, "simulate": BRIEF},
    "probe": {"simulate": {"read_at": ["18 h", "30 h"]}},
    "panel": {"diameter": None, "width": "2.4 m", "thickness": "0.8 m", "thermal": {"positions": FACES}}
    | {"simulate": BRIEF},
}


@pytest.mark.parametrize("kind", FOUNDATIONS)
def test_a_sound_foundation_is_cleared_and_drawn_in_us_units(site, kind):
    with showing("us"):
        analysis = site(length="7 m", units="us", **FOUNDATIONS[kind]).analyse()
    assert (analysis.result.reasons, "thermal.assessed" in analysis.result.codes) == ((), True)
    time, read = analysis.profiles()
    assert np.nanmedian(abs(shapes.resimulated(analysis, time) - read)) < 0.4
    blocks = THERMAL.report(analysis).blocks
    words = " ".join(str(each.caption if isinstance(each, Plot) else each) for each in blocks)
    assert not re.findall(r"\bnan\b|\d (?:mm|m|m³|K)\b", words)
    (by_depth,) = (each for each in blocks if isinstance(each, Table) and "As built (in)" in (each.header or ()))
    design, built = np.array([row[1:3] for row in by_depth.rows], float).T
    assert built == pytest.approx(design + 0.4, abs=0.6)
    with showing("us"):
        figures = Figures(analysis)
        assert json.dumps([figures.profiles(0), figures.pile(), figures.through_time()], allow_nan=False)


def test_a_pocket_at_a_joint_is_taken_off_the_panel_as_built(site):
    pocket = {"kind": "inclusion", "top": "3 m", "bottom": "4 m", "position": ["1.2 m", "0 m"], "diameter": "900 mm"}
    result = site(length="7 m", **FOUNDATIONS["panel"] | {"simulate": BRIEF | {"defect": [pocket]}}).check()
    (defect,), built = result.defects, result.as_built
    assert defect.place_m[0] > 0.8
    assert np.interp([1.5, 3.5], built.depth_m, built.radius_m) == pytest.approx([0.41, 0.35], abs=0.025)
