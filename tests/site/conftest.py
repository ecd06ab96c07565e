import shutil

import pytest

from castwell.site.editing.new_job import EXAMPLE, write_example


@pytest.fixture
def example(tmp_path):
    """Without the readings of the augered piles and the panel, which only cost time here."""
    folder = tmp_path / "an é job"
    write_example(folder)
    for path in (folder / "W301.toml", *folder.glob("thermal/[AW]*.csv")):
        path.unlink()
    return folder


@pytest.fixture
def job(tmp_path):
    """Three piles with echo tests, which are quick: A1 and A2 are sound, and A3 has a neck at 9.4 m."""
    folder = tmp_path / "an é job"
    folder.mkdir()
    (folder / "schedule.csv").write_text("pile,diameter (mm),length (m)\nA1,900,10.5\nA2,900,12\nA3,1500,13.5\n")
    for name, source in (("A1", "P101"), ("A2", "P105"), ("A3", "P102")):
        shutil.copy(EXAMPLE / "echo" / f"{source}.csv", folder / f"{name}.csv")
    return folder


@pytest.fixture
def raft(tmp_path):
    """A job of one pour, whose plan passes and whose log shows a difference of about 25 K."""
    folder = tmp_path / "raft job"
    folder.mkdir()
    shutil.copy(EXAMPLE / "raft.toml", folder)
    (folder / "job.toml").write_text('job.name = "Raft"')
    rises = [(hour, 30 * (hour / 60) ** 2 * 2.718 ** (2 - hour / 30)) for hour in range(0, 121, 2)]
    rows = [f"{hour},{16 + rise:.1f},{16 + rise / 6:.1f},12" for hour, rise in rises]
    (folder / "RAFT-A.csv").write_text("\n".join(["time_h,core_c,top_c,air_c", *rows, ""]))
    return folder
