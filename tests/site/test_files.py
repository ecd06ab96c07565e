"""What a file is gets settled once, and nothing that was dropped is lost."""

import shutil
from pathlib import Path, PurePath

import pytest

from castwell.core.errors import InputError
from castwell.site import History, check_job
from castwell.site.editing import files, uploads
from castwell.site.editing.descriptions import edit_pile, try_pile
from castwell.site.editing.new_job import EXAMPLE, write_example
from castwell.site.editing.previews import preview, suggested
from castwell.site.job.folder import open_job
from castwell.site.verdict.following import left_out, listing
from castwell.site.verdict.pours import plan_of

SOUND, NECK = ((EXAMPLE / f"echo/{name}.csv").read_bytes() for name in ("P106-retest", "P102"))
THERMAL = (EXAMPLE / "thermal/P104.csv").read_bytes()


def drop(folder, name, content):
    with uploads.staging(folder) as staged:
        staged.parent.mkdir(exist_ok=True)
        staged.write_bytes(content)
        return uploads.take_in(folder, staged, uploads.place_for(folder, name))


def verdicts(folder):
    return {pile.pile: pile.standing for pile in check_job(folder, history=History(folder)).piles}


def used(folder):
    listed = listing(folder, open_job(folder))
    return {f.path.as_posix(): (f.kind, *f.piles) for f in listed if not f.why and f.path.suffix == ".csv" and f.piles}


def test_a_schedule_stays_the_schedule_whatever_comes_after_it(job):
    (job / "schedule.csv").rename(job / "Piling record.csv")
    before = verdicts(job)
    edit_pile(open_job(job), "A1", {"concrete.name": "C30"})
    drop(job, "Schedule rev B.csv", (job / "Piling record.csv").read_bytes() + b"A4,900,12\n")
    assert verdicts(job) == before
    assert [file.why.code for file in open_job(job).files if file.why] == ["file.more_piles"]
    files.use_as_schedule(job, PurePath("Schedule rev B.csv"))
    assert (verdicts(job), left_out(job)) == (before | {"A4": "untested"}, [PurePath("Piling record.csv")])
    files.use_as_schedule(job, PurePath("Piling record.csv"))
    assert (verdicts(job), left_out(job)) == (before, [PurePath("Schedule rev B.csv")])


def test_a_schedule_that_is_left_out_comes_back(job):
    before = verdicts(job)
    files.leave_out(job, PurePath("schedule.csv"))
    assert open_job(job).entries == []
    files.use_again(job, PurePath("schedule.csv"))
    assert verdicts(job) == before


def test_a_schedule_in_a_dropped_folder_finds_its_readings_before_and_after_an_edit(tmp_path):
    drop(tmp_path, "Site 7/Record.csv", b"pile,d (mm),l (m),echo\nA1,900,12,\nA2,1500,13.5,raw/7.csv\n")
    drop(tmp_path, "Site 7/PIT/A1.csv", (EXAMPLE / "echo/P105.csv").read_bytes())
    drop(tmp_path, "Site 7/raw/7.csv", NECK)
    for _ in range(2):
        assert verdicts(tmp_path) == {"A1": "clear", "A2": "anomaly"}
        for name in ("A1", "A2"):
            edit_pile(job := open_job(tmp_path), name, {"echo.gain": 2})
            assert all((tmp_path / path).exists() for path in try_pile(job, name, {}).tables["echo"]["readings"])


def test_leaving_out_one_file_leaves_its_namesakes_and_its_successor(example):
    before = used(example)
    drop(example, "P101.csv", SOUND)
    files.leave_out(example, PurePath("P101.csv"))
    assert used(example) == before and left_out(example) == [PurePath("P101.csv")]
    drop(example, "P101.csv", THERMAL + b"1,0.15,2026-03-09T15:30:00,21\n")
    assert used(example) == before | {"P101.csv": ("thermal", "P101")} and left_out(example) == []


@pytest.mark.parametrize("named_in_its_file", [False, True])
def test_a_file_that_is_used_again_has_the_pile_that_it_was_given(job, named_in_its_file):
    (job / "A3.csv").rename(job / (path := PurePath("export [7].csv")))
    if named_in_its_file:
        edit_pile(open_job(job), "A3", {"echo.readings": path.name})
    else:
        files.assign_file(job, path, "a-3", "echo")
    before = used(job)
    files.leave_out(job, path)
    assert path.name not in used(job) and "job.files_set_aside" in check_job(job).pile("A3").codes
    files.use_again(job, path)
    assert used(job) == before and before[path.name] == ("echo", "A3")


def test_a_file_of_another_kind_with_the_same_name_replaces_nothing(job):
    for content in (THERMAL, THERMAL + b"1,0.15,2026-03-09T15:30:00,21\n"):
        arrived = drop(job, "A1.csv", content)
    assert (used(job)["A1.csv"], used(job)[arrived.path.name]) == (("echo", "A1"), ("thermal", "A1"))
    assert [each.copy.read_bytes() for each in uploads.kept_files(job)] == [THERMAL]
    assert drop(job, "A1.csv", b"ticket,slump\n7,180\n").kept is None and used(job)["A1.csv"] == ("echo", "A1")


def test_an_export_that_was_given_by_hand_gives_way_only_to_a_longer_download_of_itself(job):
    header, *rows = THERMAL.splitlines(keepends=True)
    drop(job, "export.csv", header + b"".join(rows[:900]))
    files.assign_file(job, PurePath("export.csv"), "A1", "thermal")
    assert drop(job, "export.csv", THERMAL).path.name == "export.csv"
    other = drop(job, "export.csv", (EXAMPLE / "thermal/P101.csv").read_bytes())
    assert (other.kept, (job / "export.csv").read_bytes()) == (None, THERMAL)
    assert [(file.path.name, file.why.code) for file in open_job(job).files if file.why] == [
        (other.path.name, "file.no_pile")
    ]


def test_a_replaced_file_can_be_restored_and_its_replacement_too(job):
    first = (job / "A1.csv").read_bytes()
    drop(job, "A1.csv", SOUND)
    for content in (first, SOUND):
        (kept,) = uploads.kept_files(job)
        uploads.restore(job, kept)
        assert (job / "A1.csv").read_bytes() == content


def test_a_file_that_cannot_be_replaced_stays_whole(job, monkeypatch):
    replace, before = Path.replace, (job / "A1.csv").read_bytes()

    def held_open(source, target):
        if target.name == "A1.csv":
            raise PermissionError(13, "The file is in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held_open)
    with pytest.raises(InputError) as refused:
        drop(job, "A1.csv", SOUND)
    assert (refused.value.code, (job / "A1.csv").read_bytes()) == ("upload.not_placed", before)
    assert [path for path in (job / ".castwell").rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("named_in_its_file", [False, True])
def test_a_retest_follows_a_file_that_was_given_by_hand(job, named_in_its_file):
    (job / "A3.csv").rename(job / "export.csv")
    if named_in_its_file:
        edit_pile(open_job(job), "A3", {"echo.readings": "export.csv"})
    else:
        files.assign_file(job, PurePath("export.csv"), "A3", "echo")
    drop(job, "A3 retest.csv", SOUND)
    drop(job, "again.csv", (EXAMPLE / "echo/P106.csv").read_bytes())
    files.assign_file(job, PurePath("again.csv"), "A3", "echo", retest=True)
    entry = open_job(job).entry("A3")
    tests = [file.tables["echo"]["readings"] for file in (*entry.earlier["echo"], entry.file)]
    assert tests == [["export.csv"], ["A3 retest.csv"], ["again.csv"]]
    assert try_pile(open_job(job), "A3", {}).tables["echo"]["readings"] == ["again.csv"]


def test_a_file_is_given_to_no_pile_that_the_job_lacks(job):
    with pytest.raises(InputError) as refused:
        files.assign_file(job, PurePath("A1.csv"), "AI", "echo")
    assert refused.value.code == "job.no_such_pile" and not (job / "job.toml").exists()


def test_a_pile_that_is_added_takes_no_file_from_another_unasked(job):
    (job / "A1.csv").rename(job / "A1 east.csv")
    assert verdicts(job)["A1"] == "clear"
    edit_pile(open_job(job), "A1 east", {"diameter": "900 mm"})
    assert [file.why.code for file in open_job(job).files if file.why] == ["file.two_piles"]


def logger(wires):
    headings = ["Time", "Tiefe", *(f"Kabel {number}" for number in range(1, wires + 1))]
    rows = [[hour, depth, *[20 + hour] * wires] for hour in range(12) for depth in range(1, 9)]
    return headings, "\n".join(",".join(map(str, row)) for row in [headings, *rows, []]).encode()


def test_a_name_for_a_column_holds_for_its_layout_alone(example):
    (example / "schedule.csv").write_text(
        "Pile,D (mm),L (m),Date,Time\nP101,900,10.5,2026-03-02,11:00\nA,900,9,,\nB,900,9,,\n"
    )
    (four, content), (six, more) = logger(4), logger(6)
    drop(example, "A.csv", content)
    drop(example, "B.csv", more)
    before = used(example)
    names = {"Time": "elapsed (h)", "Tiefe": "depth (m)"} | {f"Kabel {n}": f"wire {n} (degC)" for n in range(1, 5)}
    files.name_columns(example, four, names)
    job = open_job(example)
    assert used(example) == before | {"A.csv": ("thermal", "A")} and job.entry("P101").file.pile.cast.hour == 11
    assert [file.path.name for file in job.entry("B").unplaced] == ["B.csv"]  # and not read with two wires too few
    files.name_columns(example, six, like := suggested(six, job.details.layouts))
    assert like["Kabel 6"] == "wire 6 (degC)"
    assert all(each.read_as for each in preview(example / "B.csv", "thermal", open_job(example).renames))


def test_any_table_can_be_a_pours_log(raft):
    rows = (raft / "RAFT-A.csv").read_text().partition("\n")[2]
    (raft / "RAFT-A.csv").unlink()
    drop(raft, "Mat temperatures.csv", f"t,Ch1,TC1,Ch3\n{rows}".encode())
    names = {"t": "elapsed (h)", "Ch1": "core (degC)", "TC1": "top (degC)", "Ch3": "air (degC)"}
    files.name_columns(raft, list(names), names)
    files.assign_file(raft, PurePath("Mat temperatures.csv"), "RAFT-A", "pour")
    assert check_job(raft).slabs[0].result.verdict == "fail"
    assert plan_of(open_job(raft).pours[0].keys, raft / "raft.toml").given.readings.files() == [
        raft / "Mat temperatures.csv"
    ]


def test_a_document_is_listed_and_does_not_block_the_example(tmp_path):
    drop(tmp_path, "Drawing.pdf", b"%PDF-1.7")
    assert [(file.path.name, file.kind) for file in listing(tmp_path, open_job(tmp_path))] == [
        ("Drawing.pdf", "document")
    ]
    assert write_example(tmp_path)


def test_what_castwell_settled_may_be_deleted_or_damaged(job):
    before = verdicts(job)
    (job / ".castwell/settled.json").write_text('{"version": 1, "files": {"A1.csv": 7}}')
    assert verdicts(job) == before
    shutil.rmtree(job / ".castwell")
    assert verdicts(job) == before
