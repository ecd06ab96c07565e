from pathlib import Path

import pytest

from castwell.core.errors import InputError
from castwell.core.pile import Test, pile_file_from
from castwell.report.levels import levels_of

SHAFT = {
    "diameter": "1.2 m",
    "length": "20 m",
    "head_elevation": "5 m",
    "layer": [
        {"top_elevation": "9 m", "description": "Fill"},
        {"top_elevation": "6 m", "description": "Soft clay"},
        {"top": "17 m", "description": "Mudstone"},
        {"top": "30 m", "description": "Sandstone"},
    ],
    "segment": [
        {"top": "0 m", "bottom": "3 m", "casing": True, "surround": "water"},
        {"top": "3 m", "bottom": "7 m", "casing": True},
        {"top": "17 m", "bottom": "20 m", "diameter": "1.05 m"},
    ],
}


def levels(pile):
    return [(level.depth_m, level.name) for level in levels_of(pile)]


def test_a_piles_levels_follow_its_head():
    pile = pile_file_from(SHAFT, Path("P.toml")).pile
    assert levels(pile) == [(0, "water, Soft clay"), (3, "mudline"), (7, "casing ends"), (17, "socket, Mudstone")]
    trimmed = Test.model_validate({"head_elevation": "4 m"}).pile_as_tested(pile)
    assert levels(trimmed) == [(0, "water, Soft clay"), (2, "mudline"), (6, "casing ends"), (16, "socket, Mudstone")]


def test_a_layer_by_elevation_needs_the_heads():
    with pytest.raises(InputError, match="head_elevation"):
        pile_file_from(SHAFT | {"head_elevation": None}, Path("P.toml"))
