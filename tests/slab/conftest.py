from pathlib import Path

import pytest

from castwell.slab.io.pour_table import plan_from


@pytest.fixture
def planned():
    """Makes a plan from command-line options, over those of an ordinary raft."""
    usual = {"thickness": "1.5 m", "placing": "18 degC", "air": "18 degC", "strength": "30 MPa", "binder": "320 kg/m3"}
    return lambda **options: plan_from(None, usual | options)


@pytest.fixture
def data():
    folder = Path(__file__).parents[3] / "shared/data/slab"
    if not folder.is_dir():
        pytest.skip("the field and weather data are not here")
    return folder
