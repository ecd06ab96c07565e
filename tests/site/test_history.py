import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path, PureWindowsPath

import pytest

from castwell.core.errors import InputError
from castwell.site import History, check_job, confirm, decide
from castwell.site.record.history import sqlite_uri
from castwell.site.verdict.batch import Pace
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
    edit(job / "schedule.csv", "A1,880", "A1,900")
    (job / "A2.toml").unlink()
    assert [pile.decision.void for pile in checked(job).piles] == [True, True, False]


def test_a_decision_rests_on_all_of_a_piles_data(job):
    (job / "A1.csv").unlink()
    (job / "findings.csv").write_text("pile,source,top (m),bottom (m),shows\nA2,sonic,4,4.5,defect\n")
    site = checked(job)
    for name in ("A1", "A2"):
        decide(site, name, "accept", by="Me", comment="seen")
    edit(job / "schedule.csv", "A1,900,10.5", "A1,600,9")
    edit(job / "findings.csv", "4.5", "9.5")
    assert [pile.decision.void for pile in checked(job).piles[:2]] == [True, True]


def test_what_passes_voids_no_decision_for_good(job, castwell, monkeypatch):
    decide(checked(job), "A1", "accept", by="Me")
    castwell("check", job, "--length", "11 m")
    whole = (job / "A1.csv").read_bytes()
    (job / "A1.csv").write_bytes(whole[:20])
    assert checked(job).pile("A1").decision.void
    (job / "A1.csv").write_bytes(whole)
    monkeypatch.setattr("castwell.site.record.fingerprints.program", lambda *_: "a later release")
    site = checked(job)
    assert (site.batches["echo"].analysed, site.pile("A1").decision.void) == (3, False)


@pytest.mark.parametrize("spoil", [shutil.rmtree, lambda folder: next(folder.iterdir()).write_bytes(b"x" * 9000)])
def test_the_cache_may_be_lost(job, spoil):
    decide(checked(job), "A1", "accept", by="Me")
    before = checked(job)
    spoil(job / ".castwell")
    after = checked(job)
    assert (after.piles, after.history.events()) == (before.piles, before.history.events())
    assert (after.batches["echo"].analysed, checked(job).batches["echo"].analysed) == (3, 0)


def test_the_record_ends_with_the_result_in_force_and_a_change_of_units_adds_nothing(job):
    checked(job)
    for old, new in (("A2,900,12", "A2,900,15"), ("A2,900,15", "A2,900,12")):
        edit(job / "schedule.csv", old, new)
        checked(job)
    (job / "job.toml").write_text('units = "us"')
    assert [event.result.verdict for event in checked(job).records["A2"].events] == ["clear", "anomaly", "clear"]


def test_a_file_that_is_replaced_while_it_is_read_leaves_no_wrong_result_in_the_cache(job):
    sound, necked = ((job / f"{name}.csv").read_bytes() for name in ("A2", "A3"))

    def replace_the_next(checked):
        if checked.result.pile == "A1":
            (job / "A2.csv").write_bytes(necked + b"\n")

    check_job(job, history=History(job), pace=Pace(on_checked=replace_the_next))
    (job / "A2.csv").write_bytes(sound)
    site = checked(job)
    assert (site.batches["echo"].analysed, site.pile("A2").verdict) == (1, "clear")


def test_an_entry_is_dated_as_on_site(job):
    (job / "job.toml").write_text('timezone = "Pacific/Kiritimati"')
    assert decide(checked(job), "A1", "accept", by="Me").at.utcoffset() == timedelta(hours=14)


def test_the_record_keeps_each_change_to_an_override(job):
    for text in ('echo.leave_out = ["2"]', 'echo.leave_out = ["3"]', "echo.gain = 2"):
        (job / "A1.toml").write_text(text)
        site = check_job(job, history=History(job), by="Me")
    events = [event for event in site.records["A1"].events if event.kind != "result"]
    assert [(e.kind, e.by, e.override and e.override.value) for e in events] == [
        ("override", "Me", '["2"]'),
        ("override", "Me", '["3"]'),
        ("removal", "Me", None),
    ]


def test_outcomes_make_a_track_record_and_count_in_the_verdict(job):
    site = checked(job)
    confirm(site, "A1", "crack", source="digging", top_m=4)
    confirm(site, "A2", None, source="coring")
    confirm(site, "A3", None, source="coring", bottom_m=2)  # stops above the neck, so says nothing of it
    confirm(site, "A3", "neck", source="coring", top_m=9.5, bottom_m=10)
    outcomes = [each for pile in site.outcomes.values() for each in pile]
    assert track_record(outcomes) == {"echo": {"missed": 1, "rightly_clear": 1, "found": 1}}
    assert checked(job).pile("A1").verdict == "anomaly"
    with pytest.raises(InputError, match="has been recorded"):
        confirm(site, "A2", None, source="coring")
    edit(job / "schedule.csv", "A1,", "a-01,")
    assert checked(job).pile("A1").verdict == "anomaly"
    site = checked(job)
    crack = site.records["a-01"].in_force("outcome")[0]
    confirm(site, "A1", "crack", source="digging", top_m=5, corrects=crack.number, by="Me", why="The tape slipped.")
    assert [defect.top_m for defect in checked(job).pile("A1").defects] == [5]
    withdraw(site, "A1", site.records["a-01"].events[-1].number, by="Me", why="It was the next pile.")
    withdraw(site, "A3", site.records["A3"].in_force("outcome")[0].number, by="Me", why="It was the next pile.")
    site = checked(job)
    assert (site.pile("A1").verdict, [outcome.kind for outcome in site.outcomes["A3"]]) == ("clear", ["neck"])
    with pytest.raises(InputError) as refused:
        confirm(site, "A2", None, source="coring", top_m=3)
    assert refused.value.code == "record.no_bottom"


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
    assert Counter(event.kind for event in History(job).events()) == {"decision": 6, "result": 3}


def test_a_history_is_only_added_to_and_no_other_file_is_taken_for_one(job):
    path = checked(job).history.path
    db = sqlite3.connect(path)
    with pytest.raises(sqlite3.IntegrityError, match="only added to"):
        db.execute("DELETE FROM events")
    db.rollback()
    db.execute("PRAGMA user_version = 3")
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


@pytest.mark.parametrize("read_only", [False, True])
def test_a_history_of_format_1_opens_whole(job, read_only):
    written = Path(__file__).with_name("history-1.sqlite")
    shutil.copy(written, job / "castwell.sqlite")
    history = History(job, read_only=read_only)
    results = [(event.name, event.result.verdict) for event in history.events() if event.result]
    assert results == [("A1", "clear"), ("A2", "clear"), ("A3", "anomaly")]
    assert ([issue[:3] for issue in history.issues()], dict(history.issued_files("1"))) == (
        [("1", "Zoë", "Bo")],
        {"site-report.html": b"<p>Issued</p>"},
    )
    for _ in range(2):
        site = check_job(job, history=history)
        assert {pile: [each.calls for each in own] for pile, own in site.outcomes.items()} == {
            "A3": [{"echo": "found"}]
        }
        assert (site.pile("A1").decision.by, site.pile("A1").decision.void) == ("Zoë", False)
    assert (history.path.read_bytes() == written.read_bytes()) == read_only
    edit(job / "schedule.csv", "A1,900", "A1,880")
    assert check_job(job, history=history).pile("A1").decision.void


@pytest.mark.parametrize("retest", ["A1.csv", "A1 retest.csv"])
def test_picks_made_on_one_record_clear_no_other(job, retest):
    (job / "A1.toml").write_text('echo.leave_out = ["2"]')
    assert checked(job).pile("A1").verdict == "clear"
    (job / retest).write_text((job / "A1.csv").read_text() + "\n")
    assert checked(job).pile("A1").codes[0] == "pile.stale_picks"
    (job / "A1.toml").write_text('echo.leave_out = ["3"]')
    assert checked(job).pile("A1").verdict == "clear"


def test_a_borehole_added_later_is_no_retest(example):
    described = (example / "T1.toml").read_text()
    edit(example / "T1.toml", 'spt = "load/BH1.csv"', "")
    decide(checked(example), "T1", "accept", by="Me")
    (example / "T1.toml").write_text(described)
    pile = checked(example).pile("T1")
    assert (pile.superseded, pile.decision.void) == ((), True)


def test_a_history_opens_in_a_network_folder_and_under_any_name(tmp_path):
    assert sqlite_uri(PureWindowsPath(r"\\server\jobs\Pier 2\h.sqlite")) == "file:////server/jobs/Pier%202/h.sqlite"
    assert sqlite_uri(PureWindowsPath(r"C:\jobs\h.sqlite")) == "file:///C:/jobs/h.sqlite"
    (folder := tmp_path / "béton #2, 50%25").mkdir()
    assert History(folder).path.is_file()


def test_an_unchanged_job_loads_no_solver(job):
    checked(job)
    script = (
        "import sys, castwell.thermal.site.review; from castwell.site import *\n"
        "check_job(sys.argv[1], history=History(sys.argv[1]))\n"
        "print(sorted({'numba', 'scipy.special', 'scipy.linalg', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, job], capture_output=True, text=True).stdout == "[]\n"
