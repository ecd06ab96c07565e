import shutil

import pytest

from castwell.site.editing.new_job import EXAMPLE, write_example


@pytest.fixture
def example(tmp_path):
    write_example(tmp_path / "an é job")
    return tmp_path / "an é job"


@pytest.fixture
def job(tmp_path):
    """Three piles with echo tests, which are quick: A1 and A2 are sound, and A3 has a neck at 9.4 m."""
    folder = tmp_path / "an é job"
    folder.mkdir()
    (folder / "schedule.csv").write_text("pile,diameter (mm),length (m)\nA1,900,10.5\nA2,900,12\nA3,1500,13.5\n")
    for name, source in (("A1", "P101"), ("A2", "P105"), ("A3", "P102")):
        shutil.copy(EXAMPLE / "echo" / f"{source}.csv", folder / f"{name}.csv")
    return folder
