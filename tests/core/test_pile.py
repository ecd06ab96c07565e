import pickle
from datetime import datetime

import numpy as np
import pytest
from pydantic import Field

from castwell.core.descriptions import Description, RelativePath, read_description
from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from, read_pile_file
from castwell.core.units import Length

TEXT = """\
diameter = "1000 mm"
length = "20 m"
cast = 2026-03-02T14:00:00

[concrete]
placing_temperature = "68 °F"

[[segment]]
top = "0 m"
bottom = "5 m"
diameter = "2 m"
casing = true
surround = "water"

[thermal]
readings = 'logs\\B7.csv'
cover = "100 mm"
"""


class Wires(Description):
    readings: RelativePath
    cover_m: Length = Field(alias="cover")


def read(folder, text=TEXT, encoding="utf-8"):
    (folder / "B7.toml").write_bytes(text.encode(encoding))
    return read_pile_file(folder / "B7.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("co", "Co").replace("the", "THE")])
def test_reads_the_file_as_windows_saves_it(tmp_path, text, encoding):
    file = read(tmp_path, text, encoding)
    assert (file.pile.name, file.pile.diameter_m, file.pile.cast) == ("B7", 1.0, datetime(2026, 3, 2, 14))
    assert file.pile.concrete.placing_c == pytest.approx(20)
    assert file.has("thermal") and not file.has("echo")
    wires = file.section("thermal", Wires)
    assert (wires.readings, wires.cover_m) == (tmp_path / "logs" / "B7.csv", 0.1)


def test_segments_shape_the_profile_and_the_volume(tmp_path):
    pile = read(tmp_path).pile
    profile = pile.profile(np.array([-1, 0, 4.9, 5, 20, 21]))
    assert profile.radius_m.tolist() == [1, 1, 1, 0.5, 0.5, 0.5]
    assert profile.casing.tolist() == profile.water.tolist() == [True] * 3 + [False] * 3
    assert not profile.air.any()
    assert pile.design_volume_m3 == pytest.approx(np.pi * (5 + 15 / 4))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"1000 mm"', "1000", "diameter: 1000 has no unit"),
        ('diameter = "1000 mm"', 'Diameter = "1000 m"', "Diameter: 1000 m is outside"),
        ('"1000 mm"', "1000 mm", "line 1: .*straight quotes"),
        ("length", "lenght", 'lenght: .*Did you mean "length"'),
        ('diameter = "1000 mm"', "", "diameter: this key is missing"),
        ("T14:00:00", "", "cast: write the date and time"),
        ("cast =", 'timezone = "Europe"\ncast =', "timezone: .*not a time zone"),
        ("68 °F", "68 °C", "concrete.placing_temperature: 68 degC is outside"),
        ("[concrete]", '[concrete]\nvolume = "27 l"', "the pile holds 27.5 m3"),
        ('"5 m"', '"25 m"', "below the toe"),
        ('"0 m"', '"6 m"', "segment 1: bottom must be deeper"),
        ("[thermal]", '[[segment]]\ntop = "4 m"\nbottom = "6 m"\n[thermal]', "segments 1 and 2 overlap"),
        ("[[segment]]", "[segment]", "double the brackets"),
        ('"water"', '"rock"', "segment 1.surround: .*'soil', 'water' or 'air'"),
        ("[thermal]", "[termal]", 'Did you mean "thermal"'),
        ("[thermal]", "[echo]", r"no \[thermal\] table"),
        ("cover", "Covre", 'thermal.Covre: .*Did you mean "cover"'),
        ("cover =", 'Cover = "1 m"\ncover =', "given twice"),
        ("'logs\\B7.csv'", '"logs\\north.csv"', "Write the path with /"),
    ],
)
def test_errors_name_the_file_the_key_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"B7.toml.*{message}"):
        read(tmp_path, TEXT.replace(old, new)).section("thermal", Wires)


def test_a_pile_can_come_from_options(tmp_path):
    file = pile_file_from({"diameter": "48 in", "length": "40 ft", "cast": "2026-03-02 14:00"}, tmp_path / "C2.csv")
    assert (file.pile.name, file.pile.length_m, file.pile.cast) == ("C2", 12.192, datetime(2026, 3, 2, 14))


def test_an_accented_name_has_one_spelling(tmp_path):
    assert read(tmp_path, 'name = "Su\u0308d"\n' + TEXT).pile.name == "S\u00fcd"


def test_other_descriptions_resolve_paths_against_their_own_folder(tmp_path):
    (tmp_path / "wires.toml").write_text('readings = "a.csv"\ncover = "3 in"')
    assert read_description(tmp_path / "wires.toml", Wires).readings == tmp_path / "a.csv"


def test_a_pile_may_have_no_length_until_one_is_needed(tmp_path):
    casing = [{"top": "0 m", "bottom": "5 m", "diameter": "1.2 m"}]
    pile = pile_file_from({"diameter": "1 m", "segment": casing}, tmp_path / "B7.toml").pile
    assert (pile.design_length_m, pile.profile([1, 90]).radius_m.tolist()) == (None, [0.6, 0.5])
    with pytest.raises(InputError, match="pile B7 has no length"):
        _ = pile.design_volume_m3


@pytest.mark.parametrize("line", ["{key} = 1", "[{key}]", "x = {{ {key} = 1 }}"])
@pytest.mark.parametrize("part", ["a", '"a.b"', " 'a' "])
def test_a_key_of_too_many_parts_is_refused_unparsed(tmp_path, line, part):
    (tmp_path / "P1.toml").write_text('name = "P1"\n' + line.format(key=".".join([part] * 50_000)))
    with pytest.raises(InputError) as refusal:
        read_pile_file(tmp_path / "P1.toml")
    assert (refusal.value.code, refusal.value.place) == ("toml.too_deep", "line 2")


@pytest.mark.parametrize(
    ("keys", "code", "key"),
    [
        ({"Length": "12"}, "unit.missing", "length"),
        ({"length": "12 mm"}, "key.out_of_range", "length"),
        ({"concrete": {"Placing Temperature": "20 K"}}, "unit.difference", "concrete.placing_temperature"),
        ({"concrete": {"cemnet": "300 kg/m3"}}, "key.unknown", "concrete.cemnet"),
        ({"segment": [{"top": "1 m"}]}, "key.missing", "segment.bottom"),
        ({"length": "5 m", "segment": [{"top": "1 m", "bottom": "9 m"}]}, "pile.segment_below_toe", "segment"),
        ({"units": "metric"}, "key.invalid", "units"),
    ],
)
def test_a_refused_key_gives_its_code_and_its_dotted_name(tmp_path, keys, code, key):
    with pytest.raises(InputError) as refusal:
        pile_file_from({"diameter": "1 m"} | keys, tmp_path / "P1.toml")
    error = pickle.loads(pickle.dumps(refusal.value))  # as it comes back from a worker
    assert (error.code, error.key, error.path, str(error)) == (code, key, tmp_path / "P1.toml", str(refusal.value))
