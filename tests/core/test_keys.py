import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.core.keys import keys_of, options_of, rivals_of
from castwell.core.pile import Pile, pile_file_from
from castwell.core.pile.sections import Circle, Rectangle
from castwell.methods import METHODS
from castwell.site.methods import keys_for
from castwell.slab.config import PourDescription

EVERY = [*keys_for(*METHODS), *keys_of(PourDescription)]


def test_a_keys_type_gives_its_unit_bounds_and_choices():
    keys = {each.path: each for each in keys_for("thermal", "echo")}
    cover = keys["thermal.cover"]
    assert (cover.takes, cover.unit, cover.kind, cover.bounds) == ("quantity", "m", "small", (0.01, 0.6))
    assert "design edge" in cover.help and "report" in keys["echo.instrument"].help
    assert keys["echo.signal"].choices == ("acceleration", "velocity")
    assert [part.path for part in keys["position"].parts] == ["x", "y"]


def test_every_key_has_its_help():
    assert [each.path for key in EVERY for each in (key, *key.parts) if each.declared_in and not each.help] == []


def test_keys_that_share_a_name_are_options_by_their_paths():
    options = {name: key.path for name, key in options_of(keys_for("thermal")).items()}
    assert options["head_elevation"] == "head_elevation"
    assert options["thermal_head_elevation"] == "thermal.head_elevation"
    assert options["min_cover"] == "thermal.limits.min_cover"


def test_rivals_hide_each_other():
    hidden = rivals_of(keys_of(Pile))
    assert hidden["diameter"] == {"width", "thickness"} and hidden["width"] == {"diameter"}


@pytest.mark.parametrize("section", [Circle(1.2), Rectangle(2.8, 0.8)], ids=repr)
def test_the_distance_to_the_edge_agrees_with_the_area_and_the_perimeter(section):
    step = 0.002
    inside = section.to_edge_m(*np.meshgrid(*(np.arange(step / 2 - side, side, step) for side in (1.5, 0.7))))
    assert (inside > 0).sum() * step**2 == pytest.approx(section.area_m2, rel=1e-3)
    assert (abs(inside) < 0.02).sum() * step**2 / 0.04 == pytest.approx(section.perimeter_m, rel=3e-3)


def test_a_barrette_is_a_rectangle(tmp_path):
    pile = pile_file_from({"width": "2.8 m", "Thickness": "800 mm"}, tmp_path / "B1.toml").pile
    assert pile.section == Rectangle(2.8, 0.8)
    assert pile.model_dump(exclude_defaults=True) == {  # as decisions in a history know it
        "name": "B1", "diameter_m": 1.688803, "width_m": 2.8, "thickness_m": 0.8,
    }  # fmt: skip
    with pytest.raises(InputError) as refused:
        pile_file_from({"width": "2.8 m", "thickness": "80 m"}, tmp_path / "B1.toml")
    assert refused.value.place == "thickness" and "Also" not in str(refused.value)
