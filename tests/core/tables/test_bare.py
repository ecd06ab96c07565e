import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from castwell.core.errors import ColumnsError, InputError
from castwell.core.tables import Column, read_table

DEPTH = Column("depth", "number", unit="m", required=False)
PROBES = Column("probes", "number", (r"probe (\d+)",), family=True, takes_unnamed=True, examples=("probe 1",))
ROWS = [f"{n}.5;{n};-{n}" for n in range(12)]


def read(folder, lines, **options):
    (folder / "t.csv").write_text("\n".join(lines) + "\n")
    return read_table(folder / "t.csv", [DEPTH, PROBES], **options)


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.floats(0, 99), st.integers(-9999, 9999)), min_size=1, max_size=9), st.sampled_from(",\t"))
def test_bare_numbers_read_as_they_do_above_a_remark(tmp_path, rows, separator):
    lines = ["Site 4", f"depth (ft){separator}probe 1", *(f"{depth:.6g}{separator}{value}" for depth, value in rows)]
    quick, slow = read(tmp_path, lines), read(tmp_path, [*lines, "The end"])
    assert np.array_equal(quick.numbers["depth"], slow.numbers["depth"]) and np.array_equal(quick.lines, slow.lines)
    assert quick.families["probes"]["1"].tolist() == [value for _, value in rows]


@pytest.mark.parametrize(
    ("above", "renames", "unnamed"),
    [
        ([], {}, ("", "", "")),
        (["A title", ""], {}, ("", "", "")),
        (["Depth (m);north;south"], {}, ("north", "south")),
        (["Tiefe;north;south", "m;-;-"], {"Tiefe": "depth", "north": "ignore"}, ("south",)),
    ],
)
def test_a_family_takes_the_columns_that_nothing_names(tmp_path, above, renames, unnamed):
    table = read(tmp_path, [*above, *ROWS], renames=renames)
    assert (table.unnamed, table.families["probes"]["3"][-1], table.lines[0]) == (unnamed, -11, len(above) + 1)


def test_a_family_that_is_named_takes_no_other_column(tmp_path):
    table = read(tmp_path, ["depth (m);probe 7;south", *ROWS])
    assert (list(table.families["probes"]), table.unnamed, table.other_columns) == (["7"], (), ("south",))


def test_words_under_unknown_headings_are_refused_with_what_is_wanted(tmp_path):
    with pytest.raises(ColumnsError) as refusal:
        read(tmp_path, ["who;north", *(f"x;{n}" for n in range(12))])
    assert (refusal.value.code, refusal.value.values["names"]) == ("table.no_header", ["depth", "probe 1"])


def test_the_top_of_a_long_table_ends_on_a_whole_row(tmp_path):
    (tmp_path / "t.csv").write_text("probe 1,probe 2\n" + "1.25,123456\n" * 9000, "utf-16")
    values = read_table(tmp_path / "t.csv", [PROBES], top=True).families["probes"]["2"]
    assert 100 < len(values) < 9000 and set(values) == {123456}


def test_an_endless_line_is_refused(tmp_path):
    with pytest.raises(InputError, match="a line of over"):
        read(tmp_path, ["1," * 600_000])
