"""Bad news stays until the engineer ends it, however the job is spoilt or checked."""

import json
import random
import shutil

import pandas as pd
import pytest

from castwell.core.errors import InputError
from castwell.site import History, check_job, confirm, decide, open_job, withdraw
from castwell.site.editing.new_job import EXAMPLE
from castwell.site.report.sections import ReportBody
from castwell.site.report.selection import WHOLE_JOB
from castwell.site.verdict.decisions import withdrawable

NECK = "pile,source,top (m),shows\nA1,coring,5,defect\n"


def checked(folder):
    return check_job(folder, history=History(folder))


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def retest(job, name):
    """A sound record for A3, which its schedule's row must then fit."""
    edit(job / "schedule.csv", "A3,1500,13.5", "A3,900,12.5")
    return (job / name).write_text((job / "A2.csv").read_text() + "\n")


@pytest.mark.parametrize("name", ["A3.csv", "A3 retest.csv"])
@pytest.mark.parametrize(
    ("choice", "verdict"), [("accept", "clear"), ("reject", "anomaly"), ("retest", "inconclusive")]
)
def test_a_clear_retest_leaves_the_engineer_to_decide(job, castwell, name, choice, verdict):
    checked(job)
    retest(job, name)
    site = checked(job)
    assert (site.pile("A3").verdict, site.pile("A3").tests["echo"].verdict) == ("inconclusive", "clear")
    assert any(line.startswith("A3:") for line in list(ReportBody(site, WHOLE_JOB, None, {}).first_page())[1].reasons)
    decide(site, "A3", choice, by="Me", comment="The first was struck on a loose head.")
    assert (checked(job).pile("A3").verdict, checked(job).pile("A3").decision.void) == (verdict, False)
    assert json.loads(castwell("echo", "check", job, "--json")[1])[2]["verdict"] == verdict


def test_an_earlier_file_counts_without_a_history(job):
    (job / "superseded").mkdir()
    (job / "A3.csv").rename(job / "superseded" / "A3.csv")
    retest(job, "A3.csv")
    assert "record.retest_differs" in check_job(job).pile("A3").codes


def test_a_retest_supersedes_a_record_that_was_merely_unreadable(job):
    (job / "A2.csv").rename(job / "A2 retest.csv")
    shutil.copy(EXAMPLE / "echo" / "P106.csv", job / "A2.csv")
    pile = checked(job).pile("A2")
    assert (pile.verdict, [old.verdict for old in pile.superseded]) == ("clear", ["inconclusive"])


def test_corrected_data_replaces_a_result_and_the_record_keeps_both(job):
    checked(job)
    for old, new in (("A2,900,12", "A2,900,16"), ("A2,900,16", "A2,900,12")):
        edit(job / "schedule.csv", old, new)
        checked(job)
    (job / "job.toml").write_text('units = "us"')
    site = checked(job)
    assert site.pile("A2").verdict == "clear"
    assert [test.verdict for test in site.records["A2"].results] == ["clear", "anomaly", "clear"]


def test_a_longer_download_replaces_a_result_and_a_shorter_one_does_not(tmp_path):
    (tmp_path / "schedule.csv").write_text(
        "pile,diameter (mm),length (m),cast,cover (mm)\nP1,900,10.5,2026-03-02 11:00,100\n"
    )
    table = pd.read_csv(EXAMPLE / "thermal" / "P101.csv")
    times = sorted(set(table.time))

    def download(share, limit_c, **saved):
        (tmp_path / "job.toml").write_text(f'thermal.limits.max_temperature = "{limit_c} degC"')
        table[table.time <= times[round(share * (len(times) - 1))]].to_csv(tmp_path / "P1.csv", index=False, **saved)
        return checked(tmp_path).pile("P1")

    assert download(0.8, 25).verdict == "anomaly"
    longer = download(1, 70, sep=";", decimal=",")
    assert (longer.verdict, longer.superseded) == ("clear", ())
    assert download(1, 25).verdict == "anomaly"
    assert "record.retest_differs" in download(0.9, 70).codes


def test_a_file_of_the_wrong_pile_can_be_recorded_as_a_mistake(job):
    (job / "A3.csv").rename(job / "A1 retest.csv")
    assert checked(job).pile("A1").verdict == "anomaly"
    site = checked(job)
    with pytest.raises(InputError) as refused:
        withdraw(site, "A1", site.records["A1"].events[-1].number, by="Me", why="It is A3's.")
    assert refused.value.code == "record.still_in_files"
    (job / "A1 retest.csv").rename(job / "A3.csv")
    site = checked(job)
    assert site.pile("A1").verdict == "inconclusive"
    (mistake,) = withdrawable(site, "A1")
    withdraw(site, "A1", mistake.number, by="Me", why="It is A3's.")
    assert [pile.verdict for pile in checked(job).piles] == ["clear", "clear", "anomaly"]


def test_a_defect_found_elsewhere_outlives_its_file_until_it_is_withdrawn(job, castwell):
    (job / "findings.csv").write_text(NECK)
    checked(job)
    (job / "findings.csv").write_text(NECK.replace(",5,", ",5.5,"))
    assert [defect.top_m for defect in checked(job).pile("A1").defects] == [5.5]
    (job / "findings.csv").unlink()
    site = checked(job)
    assert site.pile("A1").verdict == "anomaly"
    assert [event.kind for event in site.records["A1"].events] == ["result", "finding", "finding", "removal"]
    (finding,) = withdrawable(site, "A1")
    assert castwell("withdraw", job, "A1", finding.number, "--why", "It was of another site.", "--by", "Me")[0] == 0
    assert checked(job).pile("A1").verdict == "clear"
    assert "withdrawal" in castwell("history", job, "A1")[1]


def test_a_limit_that_was_breached_cannot_just_vanish(job):
    (job / "A1.toml").write_text('echo.limits.min_length = "13 m"')
    assert checked(job).pile("A1").verdict == "anomaly"
    (job / "A1.toml").unlink()
    assert "record.limit_gone" in checked(job).pile("A1").codes
    (job / "A1.toml").write_text('echo.limits.min_length = "8 m"')
    assert checked(job).pile("A1").verdict == "clear"


def test_a_breached_limit_cannot_vanish_in_two_steps(job):
    for limits in ('min_length = "13 m"\nmin_impedance_ratio = 0.5', "min_impedance_ratio = 0.5", ""):
        (job / "A1.toml").write_text(f"[echo.limits]\n{limits}")
        pile = checked(job).pile("A1")
    assert "echo.limits.min_length" in pile.values_of("record.limit_gone")["keys"]


def test_too_little_concrete_stays_when_the_length_is_dropped(job):
    (job / "schedule.csv").write_text("pile,diameter (mm),length (m),volume (m3)\nA2,900,12,4\n")
    checked(job)
    edit(job / "schedule.csv", "12,4", ",4")
    assert checked(job).pile("A2").verdict == "anomaly"


def test_an_option_that_was_only_tried_ends_no_bad_news(job):
    edit(job / "schedule.csv", "A2,900,12", "A2,900,16")
    checked(job)
    assert check_job(open_job(job, {"length": "12 m"}), history=History(job)).pile("A2").verdict == "clear"
    (job / "A2.csv").unlink()
    assert checked(job).pile("A2").verdict == "anomaly"


def test_a_pile_that_is_renamed_keeps_its_bad_news_in_sight(job, castwell):
    confirm(checked(job), "A1", "neck", source="coring", top_m=4)
    decide(checked(job), "A2", "accept", by="Me")
    for old, new in (("A1", "B7"), ("A2", "B8")):
        edit(job / "schedule.csv", old, new)
        (job / f"{old}.csv").rename(job / f"{new}.csv")
    site = checked(job)
    assert ("record.other_name" in site.pile("B7").codes, site.pile("B8").verdict) == (True, "clear")
    assert json.loads(castwell("echo", "check", job, "--json")[1])[0]["verdict"] == "inconclusive"
    decide(site, "B7", "accept", by="Me", comment="The core was of the pile that had this name before.")
    assert checked(job).pile("B7").verdict == "clear"


def test_a_confirmed_defect_counts_however_the_job_is_checked(job, tmp_path, castwell):
    confirm(checked(job), "A1", "neck", source="coring", top_m=4)
    other = tmp_path / "other"
    other.mkdir()
    (other / "schedule.csv").write_text("pile,diameter (mm),length (m)\nB1,900,12\n")
    (job / "A1.toml").write_text('echo.instrument = "Tester"')
    (job / "PIT").mkdir()
    shutil.copy(job / "A1.csv", job / "PIT" / "A1 head.csv")
    before = {path: path.read_bytes() for path in job.rglob("*") if path.is_file()}
    assert check_job(job).pile("A1").verdict == "anomaly"
    for words in (
        ("check", other, job),
        ("check", job, "--no-history"),
        ("check", job, "--history", tmp_path / "elsewhere.sqlite"),
        ("check", job / "A1.toml", "--no-history"),
        ("echo", "check", job, "--out", tmp_path / "out"),
        ("echo", "check", job / "A1.csv", "--diameter", "0.9 m", "--length", "10.5 m"),
        ("echo", "check", job / "PIT" / "A1 head.csv", "--diameter", "0.9 m", "--length", "10.5 m"),
    ):
        said = {pile["pile"]: pile["verdict"] for pile in json.loads(castwell(*words, "--json")[1])}
        assert said["A1"] == "anomaly", words
    assert "Coring: neck" in (tmp_path / "out" / "A1-echo.html").read_text("utf-8")
    assert {path: path.read_bytes() for path in job.rglob("*") if path.is_file()} == before


def test_a_failed_pour_stays_failed_without_its_log(raft):
    assert checked(raft).slabs[0].result.verdict == "fail"
    (raft / "RAFT-A.csv").unlink()
    site = checked(raft)
    assert site.slabs[0].result.verdict == "fail"
    withdraw(site, "RAFT-A", withdrawable(site, "RAFT-A")[0].number, by="Me", why="It was the wall's log.")
    assert checked(raft).slabs[0].result.verdict == "pass"


# Each of these piles is bad in one way, and all but the neck have a clear echo test beside it.
SCHEDULE = """pile,diameter (mm),length (m),cast,volume (m3),min length (m),SWL (kN),EA (GN),max settlement (mm)
B1,1500,13.5,,,,,,
B2,900,12,,,,,,
B3,900,12,,,14,,,
B4,900,12,,4,,,,
B5,900,12,2026-03-02 11:00,,,,,
B6,1200,48,,,,7000,34,5
"""
UNITS = [
    ("(mm)", "(in)"),
    ("(m)", "(ft)"),
    ("(kN)", "(kip)"),
    ("_mm", "_in"),
    ("_kN", "_kip"),
    ("_c", "_f"),
    ("_m,", "_ft,"),
    ("_ms", "_s"),
]


@pytest.fixture(scope="module")
def bad_job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bad") / "job"
    (folder / "other tests").mkdir(parents=True)
    (folder / "schedule.csv").write_text(SCHEDULE)
    (folder / "job.toml").write_text('thermal = { cover = "100 mm", limits.max_temperature = "25 degC" }')
    (folder / "other tests" / "sonic.csv").write_text(NECK.replace("A1", "B2"))
    shutil.copy(EXAMPLE / "echo" / "P102.csv", folder / "B1.csv")
    for number in range(2, 6):
        (folder / f"B{number}.csv").write_text((EXAMPLE / "echo" / "P105.csv").read_text() + "\n" * number)
    shutil.copy(EXAMPLE / "thermal" / "P101.csv", folder / "B5 wires.csv")
    shutil.copy(EXAMPLE / "load" / "T1.csv", folder / "B6.csv")
    (folder / "B5.toml").write_text('length = "10.5 m"')
    (folder / "B5.csv").write_text((EXAMPLE / "echo" / "P101.csv").read_text())
    shutil.copy(EXAMPLE / "raft.toml", folder)
    rows = [f"{hour},{16 + hour / 2},{16 + hour / 20},12" for hour in range(0, 61, 2)]
    (folder / "RAFT-A.csv").write_text("\n".join(["time_h,core_c,top_c,air_c", *rows, ""]))
    site = checked(folder)
    assert {pile.verdict for pile in site.piles} | {site.slabs[0].result.verdict} == {"anomaly", "fail"}
    return folder


def spoil(folder, rng, traced):
    """Spoil one input, and say how. Unless the history has ``traced`` the faults, their trace stays in the job."""
    files = sorted(folder.rglob("*.csv"))
    path, how = (
        rng.choice(files),
        rng.choice(["rename", "heading", *(["drop", "swap", "unit", "column", "cut"] if traced else [])]),
    )
    lines = path.read_text().splitlines()
    headings, column = lines[0].split(","), rng.randrange(len(lines[0].split(",")))
    if how == "drop":
        path.unlink()
    elif how == "rename":
        target = folder / rng.choice(
            ["data.csv", "B9.csv", f"old/{path.name}", f"Copy of {path.name}", f"{path.stem}.txt"]
        )
        target.parent.mkdir(exist_ok=True)
        path.rename(target)
    elif how == "swap":
        other = rng.choice([each for each in files if each != path])
        lines, _ = other.read_text().splitlines(), other.write_text(path.read_text())
    elif how == "unit":
        lines[0] = lines[0].replace(*rng.choice([pair for pair in UNITS if pair[0] in lines[0]]))
    elif how == "heading":
        lines[0] = ",".join(
            [
                *headings[:column],
                f"{headings[column]} (checked)" if path.name == "schedule.csv" else "Kanal",
                *headings[column + 1 :],
            ]
        )
    elif how == "column":
        lines = [",".join(cell for n, cell in enumerate(line.split(",")) if n != column) for line in lines]
    else:
        lines = lines[: rng.randrange(1, len(lines))]
    if how not in ("drop", "rename"):
        path.write_text("\n".join([*lines, ""]))
    return how, path.name, headings[column]


@pytest.mark.parametrize("traced", [True, False])
def test_spoiling_one_input_turns_no_bad_pile_or_pour_good(bad_job, tmp_path, traced, seeds=range(24)):
    for seed in seeds:
        folder = shutil.copytree(bad_job, tmp_path / str(seed))
        if not traced:
            (folder / "castwell.sqlite").unlink()
        spoilt = spoil(folder, random.Random(seed), traced)
        try:
            site = checked(folder)
        except InputError:
            continue
        good = [pile.pile for pile in site.piles if pile.verdict == "clear"]
        good += [pour.result.name for pour in site.slabs if pour.result.verdict == "pass"]
        assert not good, (seed, spoilt)
