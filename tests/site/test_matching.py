import os
import shutil
import sys
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pytest

from castwell.core.errors import InputError
from castwell.site import check_job, open_job
from castwell.site.editing.new_job import EXAMPLE
from castwell.site.job.matching import Names, sittings
from castwell.site.verdict.batch import Pace


@pytest.mark.parametrize(
    ("path", "piles"),
    [
        ("P1.csv", ["P1"]),
        ("tip/p-001 wire 2.csv", ["P1"]),
        ("P10.csv", ["P10"]),
        ("P1A.csv", ["P1A"]),
        ("P1B.csv", []),
        ("P100.csv", []),
        ("B2-3_blow4.wav", ["B2-3"]),
        ("Pile 10/channel 1_20260302140000.xml", ["P10"]),
        ("2026-03-07 pile 12.csv", ["12"]),
        ("P1 2026-03-12.csv", ["P1"]),
        ("P1 12.03.2026.csv", ["P1"]),
        ("P1 retest 7.csv", ["P1"]),
        ("7/12.wav", ["7"]),
        ("logger 7.csv", []),
        ("07 Integrity/Pile 12.csv", ["12"]),
        ("B2-4.csv", []),
        ("Block B2/P55.csv", []),
        ("P1/P10.csv", ["P1", "P10"]),
        ("P1 and P10.csv", ["P1", "P10"]),
    ],
)
def test_a_file_names_a_pile_by_whole_words(path, piles):
    assert Names(["P1", "P10", "P1A", "B2", "B2-3", "7", "12"]).named_in(PurePosixPath(path)) == piles


def test_names_that_differ_only_in_spelling_need_their_own():
    names = Names(["P1", "P01"])
    assert (names.spelt("P01"), names.spelt("p-1")) == (["P01"], ["P1", "P01"])


def test_retests_and_other_days_are_tests_of_their_own():
    def split(method, *names):
        return [[str(path) for path in test] for test in sittings(method, [*map(PurePosixPath, names)], {})]

    assert split("echo", "retest/P1.csv", "P1 a.wav", "P1 b.wav") == [["P1 a.wav", "P1 b.wav"], ["retest/P1.csv"]]
    assert split("echo", "P1 2026-03-20.csv", "P1 20260309.csv") == [["P1 20260309.csv"], ["P1 2026-03-20.csv"]]
    assert len(split("thermal", "P1 2026-03-03.csv", "P1 2026-03-04.csv")) == 1
    assert len(split("load", "P1 - needs retest.csv", "P1.csv")) == 1
    for rivals in (["P1 02.04.26.csv", "P1 03.03.26.csv"], ["2026-03-10/P1 retest.csv", "2026-03-20/P1.csv"]):
        with pytest.raises(InputError, match="seem to be two tests"):
            split("echo", *rivals)


def test_copies_count_once_and_clear_no_other_pile(job):
    shutil.copy(job / "A3.csv", job / "A3 - Copy.csv")
    shutil.copy(job / "A1.csv", job / "A2.csv")
    site = check_job(job)
    assert [pile.verdict for pile in site.piles] == ["inconclusive", "inconclusive", "anomaly"]
    assert site.pile("A3").tests["echo"].blows_used == 5


def test_a_lone_suffix_may_be_another_pile(job):
    (job / "A1.csv").rename(job / "A1-B.csv")
    assert check_job(job).pile("A1").codes[0] == "file.other_pile"


def test_sound_blows_do_not_outvote_a_file_that_shows_a_defect(job):
    sound = pd.read_csv(job / "A2.csv")
    (job / "A2.csv").unlink()
    (job / "schedule.csv").write_text("pile,diameter (mm),length (m)\nA3,900,12.5\n")
    for number in (2, 3):
        noise = np.random.default_rng(number).normal(0, 0.01, sound.shape) * (sound.columns != "time_ms")
        (sound + noise).to_csv(job / f"A3 ({number}).csv", index=False)
    (pile,) = check_job(job).piles
    assert (pile.verdict, "echo.dissent" in pile.codes) == ("inconclusive", True)


def test_sensors_far_below_the_scheduled_toe_prevent_clear(example):
    (example / "P103.toml").write_text('length = "12 m"\nthermal.cover = "90 mm"')
    assert any("below the toe" in reason for reason in check_job(example).pile("P103").reasons)


def test_what_is_unmatched_on_either_side_is_listed(job):
    (job / "A2.csv").rename(job / "A9.csv")
    (job / "A1 photo.jpg").write_bytes(b"x")
    site = check_job(job)
    assert [(file.path.name, file.why.code) for file in site.job.files if file.why] == [("A9.csv", "file.no_pile")]
    assert [pile.standing for pile in site.piles] == ["clear", "untested", "anomaly"]


def test_a_file_that_was_not_understood_prevents_clear_until_it_is_ignored(job):
    (job / "A1 wires.csv").write_text("Zeit;Tiefe;Wert\n1;2;3\n")
    pile = check_job(job).pile("a1")
    assert (pile.verdict, pile.tests["echo"].verdict) == ("inconclusive", "clear")
    assert (pile.codes[0], pile.messages[0].values["file"]) == ("file.unknown", "A1 wires.csv")
    (job / "job.toml").write_text('job.ignore = "*WIRES*"')
    assert check_job(job).pile("A1").verdict == "clear"


def test_one_table_of_many_piles_is_shared_out_by_its_column(example):
    alone = check_job(example)
    tables = {name: pd.read_csv(EXAMPLE / "thermal" / f"{name}.csv") for name in ("P101", "P102")}
    for name in tables:
        (example / "thermal" / f"{name}.csv").unlink()
    frames = [table.assign(Pile=name.lower()) for name, table in (tables | {"P999": tables["P101"][:9]}).items()]
    pd.concat(frames).to_csv(example / "all wires.csv", index=False)
    together = check_job(example)
    for name in tables:
        assert together.pile(name).tests["thermal"].defects == alone.pile(name).tests["thermal"].defects
        assert together.pile(name).verdict == alone.pile(name).verdict
    assert [(note.code, note.values["piles"]) for note in together.job.notes] == [("job.other_piles", ["p999"])]


def test_a_retest_beside_named_readings_is_not_passed_over(job):
    (job / "A1.toml").write_text('echo.readings = "A1.csv"')
    (job / "A1 retest.csv").write_bytes((job / "A3.csv").read_bytes() + b"\n")
    (job / "A1 again.csv").write_bytes((job / "A2.csv").read_bytes() + b"\n")
    assert [file.why.code for file in open_job(job).entry("A1").unplaced] == ["file.other_readings"]
    assert "A1 retest.csv" in check_job(job).pile("A1").tests["echo"].provenance.inputs


def test_a_test_that_is_planned_and_missing_prevents_clear(job):
    (job / "schedule.csv").write_text("pile,d (mm),l (m),thermal,echo\nA1,900,10.5,yes,x\nA2,900,12,no,x\n")
    assert [(pile.verdict, pile.reasons) for pile in check_job(job).piles] == [
        ("inconclusive", ("The thermal test is planned, but no readings of it were matched.",)),
        ("clear", ()),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pipe, and a name that is not Unicode")
def test_files_that_are_hardly_files_stop_nothing(job):
    os.mkfifo(job / "A1 echo.csv")
    shutil.copy(job / "A2.csv", job / os.fsdecode(b"A2 S\xfcd.csv"))
    first, second, _ = check_job(job).piles
    assert (list(first.refused), second.verdict) == (["echo"], "inconclusive")
    assert "A2 S?d.csv" in second.reasons[0]


def test_workers_read_relative_paths_from_where_their_caller_is_now(job, tmp_path, monkeypatch):
    other = shutil.copytree(job, tmp_path / "elsewhere" / job.name)
    shutil.move(other / "A3.csv", other / "A1.csv")
    verdicts = []
    for folder in (job, other):
        monkeypatch.chdir(folder.parent)
        verdicts.append(check_job(folder.name, pace=Pace(apart=True)).pile("A1").verdict)
    assert verdicts[0] == "clear" != verdicts[1]
