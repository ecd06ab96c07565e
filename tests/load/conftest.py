from pathlib import Path

import pytest

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.load import analyse


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples" / "load"


@pytest.fixture
def run(tmp_path):
    """Analyses a table, given as text or as rows of load and settlement. The pile shortens by 1 mm under 1000 kN."""

    def analysed(readings, /, pile=None, **test):
        if not isinstance(readings, str):
            readings = "load_kN,settlement_mm\n" + "".join(f"{load},{moved}\n" for load, moved in readings)
        (tmp_path / "P.csv").write_text(readings, encoding="utf-8")
        table = {"readings": "P.csv", "axial_stiffness": "10 GN"} | test
        keys = {"diameter": "600 mm", "length": "10 m"} | (pile or {})
        keys["load"] = {key: value for key, value in table.items() if value is not None}
        return analyse(pile_file_from(keys, tmp_path / "P.toml"))

    return analysed


@pytest.fixture
def refused(run):
    """The code of the error that a table or a key gets, and its place."""

    def error(*arguments, **test):
        with pytest.raises(InputError) as caught:
            run(*arguments, **test)
        return caught.value.code, caught.value.place

    return error
