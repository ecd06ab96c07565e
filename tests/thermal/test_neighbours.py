"""The rules for a cool spot that slender piles share. Each pile's own findings are given, not found."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from castwell.core.pile import pile_file_from
from castwell.report.method import Checked
from castwell.thermal import messages
from castwell.thermal.method import THERMAL
from castwell.thermal.result import Defect

DESCRIBED = {"diameter": "450 mm", "length": "12 m", "zone": "A", "thermal": {"readings": "unused.csv"}}
SAND = [{"top": f"{top} m", "description": soil} for top, soil in ((0, "CLAY"), (5, "SAND"), (6.2, "CLAY"))]
PEAT = [SAND[0], SAND[1] | {"description": "PEAT"}, SAND[2]]


@cache
def _sound(site):
    return site(diameter="450 mm", simulate={"duration": "40 h", "interval": "1 h"}, thermal={"cover": None}).check()


@pytest.fixture
def pile(site):
    def make(finding=None, dip=0.1, top=5.0, loss=0.08, azimuth=None, **told):
        sound = _sound(site)
        depth, depths = np.array(sound.effective_radius.depth_m), {"top_m": top, "bottom_m": top + 1}
        warmth = 0.225 * (1 - dip * (abs(depth - top - 0.5) < 0.5))
        size = {"loss": loss, "loss_interval": (0.8 * loss, 1.2 * loss), "volume_m3": 0.1, "probability": 0.9}
        neck = Defect(kind="neck", **depths, **size, azimuth_deg=azimuth, distance_m=0, position="cover")
        changes = {
            None: {"messages": ()},
            "defect": {"defects": (neck,), "messages": (messages.DEFECT(defect=neck, **neck.values),)},
            "suspect": {"suspects": (neck,), "messages": (messages.SUSPECT(defect=neck, **neck.values),)},
            "ground": {"messages": (messages.EXPLAINED(depths_m=(top, top + 1), cause="", by="ground"),)},
        }[finding]
        practice = sound.effective_radius.model_copy(update={"radius_m": tuple(warmth)})
        result = sound.adding(effective_radius=practice, **changes)
        stored = THERMAL.result.model_validate_json(result.model_dump_json())
        described = {key: value for key, value in (DESCRIBED | told).items() if value is not None}
        return Checked(pile_file_from(described, Path("A.toml")), stored, None)

    return make


def first(*piles):
    result = THERMAL.site.review(piles).checked[0].result
    return result.verdict, [code.removeprefix("thermal.") for code in result.codes]


@pytest.mark.parametrize(
    ("own", "others", "log", "outcome"),
    [
        ("suspect", None, [], ("clear", ["shared_ground"])),
        ("suspect", "suspect", SAND, ("clear", ["logged_ground"])),
        ("suspect", "suspect", [], ("inconclusive", ["shared_loss"])),
        ("suspect", "suspect", PEAT, ("inconclusive", ["shared_loss"])),
        ("suspect", "defect", SAND, ("inconclusive", ["shared_loss"])),
        ("defect", "defect", SAND, ("inconclusive", ["shared_loss"])),
        ("defect", None, [], ("inconclusive", ["shared_loss"])),
        (None, "suspect", SAND, ("clear", [])),
        (None, "suspect", [], ("inconclusive", ["as_cool_as_a_loss"])),
        (None, "defect", SAND, ("inconclusive", ["as_cool_as_a_loss"])),
    ],
)
def test_a_shared_cool_spot_is_ground_only_with_support(pile, own, others, log, outcome):
    assert first(pile(own, layer=log), *[pile(others)] * 3) == outcome


def test_a_loss_that_shows_in_only_a_few_of_the_piles_that_share_it_clears_none(pile):
    piles = [pile("suspect")] * 2 + [pile()] * 4
    assert first(*piles) == ("inconclusive", ["shared_loss"])
    assert first(*piles[::-1]) == ("inconclusive", ["as_cool_as_a_loss"])
    assert first(*piles[1:])[0] == first(*piles[:0:-1])[0] == "clear"


def test_a_defect_that_is_deeper_larger_or_one_sided_stands(pile):
    others = [pile("suspect")] * 3
    assert first(pile("defect", dip=0.25), *others) == ("anomaly", ["defect"])
    assert first(pile("defect", dip=0.14), *[pile()] * 3) == ("anomaly", ["defect"])
    assert first(pile("defect", azimuth=90), *others) == ("anomaly", ["defect"])
    assert first(pile("defect", loss=0.7), *others) == ("anomaly", ["defect", "shared_defect"])


@pytest.mark.parametrize("loss", [0.09, 0.12, 0.25])
def test_a_boring_log_explains_no_loss_that_may_be_a_tenth_of_the_section(pile, loss):
    others = [pile("suspect", loss=loss)] * 3
    assert first(pile("suspect", loss=loss, layer=SAND), *others) == ("inconclusive", ["shared_loss"])
    assert first(pile(layer=SAND), *others) == ("inconclusive", ["as_cool_as_a_loss"])


def test_ground_that_no_neighbour_stands_in_is_doubted(pile):
    others = [pile(dip=0)] * 3
    assert first(pile("ground"), *others) == ("inconclusive", ["explained", "not_shared"])
    assert first(pile("ground", layer=SAND), *others)[0] == "clear"
    dismissal = {"readings": "unused.csv", "dismiss": [{"top": "5 m", "bottom": "6 m", "reason": "Cored."}]}
    assert first(pile("ground", thermal=dismissal), *others)[0] == "clear"


def test_levels_are_compared_by_elevation(pile):
    own = pile("suspect", head_elevation="10 m")
    assert first(own, *[pile(top=7, head_elevation="12 m")] * 2)[0] == "clear"
    assert first(own, *[pile(head_elevation="12 m")] * 2) == ("inconclusive", ["suspect"])


@pytest.mark.parametrize(
    ("own", "others"),
    [
        ({"zone": None}, {"zone": None}),
        ({}, {"zone": "B"}),
        ({"position": ["0 m", "0 m"]}, {"position": ["30 m", "0 m"]}),
    ],
)
def test_piles_that_are_not_placed_together_are_no_neighbours(pile, own, others):
    assert first(pile("suspect", **own), *[pile(**others)] * 3) == ("inconclusive", ["suspect"])


def test_the_summary_and_the_lists_follow_the_review(pile):
    reviewed, remarks = THERMAL.site.review([pile("defect")] * 3)
    result = reviewed[0].result
    assert (result.defects, len(result.suspects), len(remarks)) == ((), 1, 1)
    assert result.summary == messages.UNDECIDED().text
