import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from castwell.core.errors import InputError
from castwell.site import History, check_job, confirm, decide
from castwell.site.verdict.decisions import track_record, withdraw


def checked(folder):
    return check_job(folder, history=History(folder))


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_rerun_analyses_only_what_changed_wherever_the_job_has_moved(job):
    first = checked(job)
    job = job.rename(job.with_name("moved"))
    again = checked(job)
    assert (first.batches["echo"].analysed, again.batches["echo"].analysed) == (3, 0)
    assert (again.piles, again.strips) == (first.piles, first.strips)
    edit(job / "schedule.csv", "A2,900,12", "A2,900,15")
    changed = checked(job)
    assert (changed.batches["echo"].analysed, changed.pile("A2").verdict) == (1, "anomaly")


@pytest.mark.parametrize("retest", ["A3.csv", "A3 retest.csv"])
def test_a_retest_supersedes_in_sight_and_voids_the_decision(job, retest):
    decide(checked(job), "A3", "reject", by="Me")
    assert not checked(job).pile("A3").decision.void
    (job / retest).write_text((job / "A2.csv").read_text() + "\n")
    pile = checked(job).pile("A3")
    assert [(old.verdict, old.files) for old in pile.superseded] == [("anomaly", ("A3.csv",))]
    assert pile.decision.void


def test_a_decision_outlives_a_change_of_units_but_not_of_data(job):
    site = checked(job)
    with pytest.raises(InputError, match="Give the grounds"):
        decide(site, "A3", "accept", by="Me")
    for name in ("A1", "A2", "A3"):
        decide(site, name, "accept", by="Me", comment="seen")
    (job / "job.toml").write_text('units = "us"\necho.instrument = "Tester 9"')
    (job / "A3.csv").rename(job / "A3 echo.csv")
    edit(job / "schedule.csv", "A1,900", "A1,880")
    (job / "A2.toml").write_text('[[finding]]\nsource = "rig"\ntop = "2 m"\nshows = "remark"')
    assert [pile.decision.void for pile in checked(job).piles] == [True, True, False]


def test_outcomes_make_a_track_record_and_count_in_the_verdict(job):
    site = checked(job)
    confirm(site, "A1", "crack", source="digging", top_m=4)
    confirm(site, "A2", None, source="coring")
    confirm(site, "A3", None, source="coring", bottom_m=2)  # stops above the neck, so says nothing of it
    confirm(site, "A3", "neck", source="coring", top_m=9.5, bottom_m=10)
    outcomes = [each for pile in site.history.outcomes().values() for each in pile]
    assert track_record(outcomes) == {"echo": {"missed": 1, "rightly_clear": 1, "found": 1}}
    assert checked(job).pile("A1").verdict == "anomaly"
    with pytest.raises(InputError, match="has been recorded"):
        confirm(site, "A2", None, source="coring")
    edit(job / "schedule.csv", "A1,", "a-01,")
    assert checked(job).pile("A1").verdict == "anomaly"
    withdraw(checked(job), "A1")
    assert checked(job).pile("A1").verdict == "clear"


def test_a_killed_run_keeps_what_it_had_done(job):
    script = (
        "import os, sys; from castwell.site import *; from castwell.site.verdict.batch import Pace\n"
        "check_job(sys.argv[1], history=History(sys.argv[1]), pace=Pace(on_checked=lambda test: os._exit(9)))"
    )
    assert subprocess.run([sys.executable, "-c", script, job]).returncode == 9
    assert checked(job).batches["echo"].analysed == 2


def test_runs_at_once_lose_nothing(job):
    def run(number):
        decide(checked(job), "A1", "accept", by=f"Engineer {number}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, range(6)))
    history = History(job)
    assert (len(history.decisions()), [len(tests) for tests in history.tests().values()]) == (6, [1, 1, 1])


def test_a_history_is_only_added_to_and_no_other_file_is_taken_for_one(job):
    path = checked(job).history.path
    db = sqlite3.connect(path)
    with pytest.raises(sqlite3.IntegrityError, match="only added to"):
        db.execute("DELETE FROM results")
    db.rollback()
    db.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer castwell"):
        History(path)
    db.execute("PRAGMA application_id = 5")
    db.close()
    with pytest.raises(InputError, match="not a castwell history"):
        History(path)
    before = (job / "A1.csv").read_bytes()
    with pytest.raises(InputError, match="not a database"):
        History(job / "A1.csv")
    assert (job / "A1.csv").read_bytes() == before


def test_a_history_of_version_1_opens_whole(job):
    shutil.copy(Path(__file__).with_name("history-1.sqlite"), job / "castwell.sqlite")
    history = History(job)
    assert {pile: [test.verdict for _, test in tests] for pile, tests in history.tests().items()} == {
        "A1": ["clear"],
        "A2": ["clear"],
        "A3": ["anomaly"],
    }
    assert {pile: [each.calls for each in own] for pile, own in history.outcomes().items()} == {
        "A3": [{"echo": "found"}]
    }
    assert ([issue[:3] for issue in history.issues()], dict(history.issued_files("1"))) == (
        [("1", "Zoë", "Bo")],
        {"site-report.html": b"<p>Issued</p>"},
    )
    decision = check_job(job, history=history).pile("A1").decision
    assert (decision.by, decision.void) == ("Zoë", False)


@pytest.mark.parametrize("retest", ["A1.csv", "A1 retest.csv"])
def test_picks_made_on_one_record_clear_no_other(job, retest):
    (job / "A1.toml").write_text('echo.leave_out = ["2"]')
    assert checked(job).pile("A1").verdict == "clear"
    (job / retest).write_text((job / "A1.csv").read_text() + "\n")
    assert checked(job).pile("A1").reasons[0].startswith("Echo: your picks were made on an earlier record")
    (job / "A1.toml").write_text('echo.leave_out = ["3"]')
    assert checked(job).pile("A1").verdict == "clear"


def test_a_borehole_added_later_is_no_retest(example):
    described = (example / "T1.toml").read_text()
    edit(example / "T1.toml", 'spt = "load/BH1.csv"', "")
    decide(checked(example), "T1", "accept", by="Me")
    (example / "T1.toml").write_text(described)
    pile = checked(example).pile("T1")
    assert (pile.superseded, pile.decision.void) == ((), True)
