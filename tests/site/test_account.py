"""Every file and column of a job is used, set aside, plainly no test's, or keeps its pile from being clear."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from castwell.core.errors import InputError
from castwell.site import History, check_job, open_job, share
from castwell.site.editing.new_job import EXAMPLE
from castwell.site.report.pages import loose_ends
from castwell.site.report.workbook import write_workbook

VOID = "pile,source,top (m),bottom (m),shows,note\nA1,coring,5,6,defect,void\n"
NUMBERS = "Zeit;Tiefe;Wert\n" + "".join(f"{n};{n % 7};{20 + n % 11}\n" for n in range(300))


def put(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


def verdicts(folder):
    return [pile.verdict for pile in check_job(folder).piles]


@pytest.mark.parametrize(
    "path",
    ["Old Street/A3.csv", "archive/A3.csv", "site-reports/A3.csv", "README data/A3.csv", "~A3.csv", "A3.csv.bak"],
)
def test_no_word_in_a_path_hides_a_test(job, path):
    (job / path).parent.mkdir(exist_ok=True)
    (job / "A3.csv").rename(job / path)
    assert verdicts(job) == ["clear", "clear", "anomaly"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CSL/findings.csv", VOID),
        ("lab/Week 12.txt", VOID.replace(",", ";")),
        ("old/A1 core.csv", "Test,From (ft),To (ft),Result\ncore,16,19,Fail\n"),
        ("results.csv", "Sonic logging, March\n\nPile No,Depth (m),Result\nA2,3,OK\nA-01,5,void\n"),
    ],
)
def test_findings_are_told_by_their_columns(job, name, text):
    put(job, name, text)
    assert verdicts(job) == ["anomaly", "clear", "anomaly"]


def test_findings_may_be_a_sheet_of_the_schedule(job):
    schedule = (job / "schedule.csv").read_text()
    (job / "schedule.csv").unlink()
    with xlsxwriter.Workbook(job / "Piling record.xlsx") as book:
        for text in (schedule, VOID):
            sheet = book.add_worksheet()
            for number, row in enumerate(text.splitlines()):
                sheet.write_row(number, 0, row.split(","))
    put(job, "A2.toml", 'echo.instrument = "Tester"')
    assert verdicts(job) == ["anomaly", "clear", "anomaly"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("A1,", "A7,", ["inconclusive", "inconclusive"]),
        (",5,6,", ",five,6,", ["inconclusive", "clear"]),
        ("defect", "so-so", ["inconclusive", "clear"]),
        ("top (m)", "top", ["inconclusive", "inconclusive"]),
        ("shows", "zeigt", ["inconclusive", "clear"]),
        ("top (m)", "oben", ["inconclusive", "clear"]),
    ],
)
def test_a_finding_that_cannot_be_read_is_refused_and_clears_no_pile_that_it_may_be_of(job, old, new, expected):
    put(job, "findings.csv", VOID.replace(old, new))
    site = check_job(job)
    assert ([pile.verdict for pile in site.piles[:2]], len(site.refusals)) == (expected, 1)


def test_a_finding_far_below_the_toe_costs_the_pile_no_test(job):
    put(job, "findings.csv", VOID.replace(",5,6,defect", ",43,44,sound"))
    pile = check_job(job).pile("A1")
    assert (pile.verdict, "pile.finding_too_deep" in pile.codes, list(pile.tests)) == ("inconclusive", True, ["echo"])


def test_paperwork_spoils_no_pile(job):
    put(job, "A1 delivery tickets.csv", "Ticket No,Truck,Time,Volume (m3),Slump (mm)\n1001,T4,10:15,7.5,180\n")
    put(job, "A1 notes.txt", "Pour began at 10:30 in light rain.\nThe third truck was 20 minutes late.\n")
    put(job, "notes.txt", "Pile length checked by tape.\nA1 no voids\nTest result from the lab to come on Friday.\n")
    put(job, "to do.txt", "Test result from lab\nNo voids\nRing the lab about the cubes\n")
    put(job, "A2/site diary.csv", "Date,Note\n2026-03-02,Rig moved\n")
    put(job, "cubes.csv", "Pile,Age (d),Strength (MPa)\nA1,28,44\nA2,28,47\n")
    put(job, "survey.csv", "Pile,Offset N (mm),Offset E (mm)\nA1,12,-8\n")
    put(job, "piling record.csv", "Pile,Dia (m),Length (m),Rig\nA1,0.9,10.5,R2\n")
    put(job, "A1 head.jpg", "x")
    with zipfile.ZipFile(job / "A2 photos.zip", "w") as archive:
        archive.writestr("head.png", "x")
    site = check_job(job)
    assert [pile.verdict for pile in site.piles] == ["clear", "clear", "anomaly"]
    assert {file.why.code for file in site.job.files if file.why} == {"file.no_test", "file.same_piles"}


def test_readings_that_name_no_pile_may_be_any_piles_until_they_are_set_aside(job):
    shutil.copy(EXAMPLE / "echo" / "P106.csv", job / "export 0312.csv")
    assert verdicts(job) == ["inconclusive", "inconclusive", "anomaly"]
    put(job, "job.toml", 'job.ignore = "export*"')
    site = check_job(job)
    assert [pile.verdict for pile in site.piles] == ["clear", "clear", "anomaly"]
    assert [(said.code, said.values) for said in loose_ends(site)] == [
        ("job.files_set_aside", {"files": ["export 0312.csv"]})
    ]


def test_readings_of_a_pile_that_the_job_lacks_may_be_those_of_a_pile_with_no_such_test(job):
    shutil.copy(EXAMPLE / "echo" / "P106.csv", job / "A9.csv")
    assert verdicts(job) == ["clear", "clear", "anomaly"]
    shutil.copy(EXAMPLE / "thermal" / "P104.csv", job / "A8.csv")
    assert verdicts(job) == ["inconclusive", "inconclusive", "anomaly"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("logger 7.csv", NUMBERS, ["inconclusive", "inconclusive"]),
        ("lab.csv", VOID.replace("void", "void\0"), ["inconclusive", "inconclusive"]),
        ("A2 logger.csv", "", ["clear", "inconclusive"]),
        ("piles rev B.csv", "pile,diameter (mm),length (m)\nA1,900,10.5\nA2,900,15\n", ["clear", "inconclusive"]),
        ("A11.toml", '[[finding]]\nsource = "core"\ntop = "4 m"', ["inconclusive", "inconclusive"]),
    ],
)
def test_what_is_not_understood_keeps_clear_from_the_piles_that_it_may_be_of(job, name, text, expected):
    put(job, name, text)
    assert verdicts(job)[:2] == expected


def test_a_table_that_one_pile_names_serves_the_others_in_it_too(job):
    put(job, "all.csv", "pile,load_kN,settlement_mm\nA2,0,0\nA2,500,1\nA1,0,0\nA1,500,90\n")
    put(job, "A2.toml", 'load.readings = "all.csv"')
    entries = open_job(job).entries
    assert [(entry.file.has("load"), entry.unplaced) for entry in entries] == [(True, []), (True, []), (False, [])]


def test_packed_readings_are_not_passed_over(job):
    with zipfile.ZipFile(job / "from site.zip", "w") as archive:
        archive.writestr("thermal/A2.csv", NUMBERS)
    assert verdicts(job)[:2] == ["clear", "inconclusive"]


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("Min. length (m)", "13", "anomaly"),
        ("Required pile length (ft)", "30", "clear"),
        ("Min impedance ratio (%)", "30", "clear"),
        ("Neck limit", "0.8", "inconclusive"),
        ("Max settlement at 1.5 SWL (mm)", "15", "inconclusive"),
        ("Max settlement (mm)", "15", "inconclusive"),  # of this pile alone, so its load test is awaited
        ("Max section loss (%)", "10", "inconclusive"),
        ("Tmax (C)", "70", "inconclusive"),
        ("Max compression load (kN)", "2000", "clear"),
        ("Pour duration (min)", "90", "clear"),
    ],
)
def test_a_column_that_reads_as_a_limit_is_one(job, heading, cell, expected):
    put(
        job, "schedule.csv", f"pile,diameter (mm),length (m),{heading}\nA1,900,10.5,{cell}\nA2,900,12,\nA3,1500,13.5,\n"
    )
    assert verdicts(job)[:2] == [expected, "clear"]
    put(job, "job.toml", f'columns = {{ "{heading}" = "ignore" }}')
    site = check_job(job)
    assert (site.pile("A1").verdict, site.job.notes[-1].code) == ("clear", "schedule.columns_set_aside")


def test_a_limit_in_every_row_waits_for_no_test(job):
    put(job, "schedule.csv", "pile,d (mm),l (m),max settlement (mm)\nA1,900,10.5,15\nA2,900,12,15\nA3,1500,13.5,15\n")
    pile = check_job(job).pile("A1")
    assert (pile.verdict, "schedule.untested_limits" in pile.codes) == ("clear", True)


def test_too_little_concrete_fails_a_pile_whatever_tests_it_has(job):
    put(job, "A1.toml", 'concrete.volume = "3.4 m3"')
    assert verdicts(job)[:2] == ["anomaly", "clear"]


def test_a_size_that_differs_between_the_jobs_files_draws_a_remark(job):
    put(job, "schedule.csv", "pile,d (mm),length (m),as built length (m)\nA1,900,21,10.5\nA2,1200,12,\nA3,1500,13.5,\n")
    put(job, "A2.toml", 'diameter = "0.9 m"')
    first, second, _ = check_job(job).piles
    assert ("schedule.built_smaller" in first.codes, "schedule.overridden" in second.codes) == (True, True)


def test_a_schedule_may_lie_in_a_folder_of_the_job(job):
    (job / "From site" / "PIT").mkdir(parents=True)
    (job / "schedule.csv").rename(job / "From site" / "Piles.csv")
    (job / "A3.csv").rename(job / "From site" / "PIT" / "A3.csv")
    assert verdicts(job) == ["clear", "clear", "anomaly"]


@pytest.mark.parametrize(("log", "verdict"), [("logs/raft-a log.csv", "fail"), ("Mat temperatures.csv", "marginal")])
def test_a_pours_log_is_matched_like_any_file(raft, castwell, log, verdict):
    (raft / log).parent.mkdir(exist_ok=True)
    (raft / "RAFT-A.csv").rename(raft / log)
    assert check_job(raft).slabs[0].result.verdict == verdict
    for path in (raft, raft / "raft.toml"):
        status, out, _ = castwell("slab", "check", path, "--json")
        assert (status, [pour["verdict"] for pour in json.loads(out)]) == (0, [verdict])
    assert json.loads(castwell("check", raft, "--json", "--no-history")[1]) == []


def test_a_pour_whose_log_is_refused_stays_in_the_report(raft):
    (raft / "raft.toml").write_text((raft / "raft.toml").read_text().replace("start =", "# start ="))
    put(raft, "RAFT-A.csv", "time,core_c,top_c\n2026-04-14 07:00,16,16\n2026-04-14 08:00,17,16\n")
    site = check_job(raft)
    assert (site.slabs[0].result.verdict, len(site.refusals)) == ("marginal", 1)


@pytest.mark.parametrize(
    "text",
    [
        "pile,source,top (m),shows,note\nA1,coring,5,defect",
        "pile,source,top (m),shows,note\nA1,CSL,5,defect,between tubes 1,2\n",
        "pile,depth (m),result\nA1,5,Possible defect\n",
        "pile,from (m),to (m),description\nA2,0,12,No voids or cracks\nA1,5,6,Honeycombed concrete\n",
        "pile,result\nA2,pass\nA1,rejected\n",
        "pile,source,top (m),bottom (m)\nA1,CSL,5,6\n",
        "Shaft,Depth (ft),Rating\nA1,16,Poor\nA2,,Good\n",
        "Pile,Depth (m),Anomaly\nA1,5,yes\nA2,,no\n",
    ],
)
def test_findings_that_are_saved_or_worded_amiss_are_not_passed_over(job, text):
    put(job, "sonic.csv", text)
    first, second, _ = verdicts(job)
    assert (first, second if "A2" in text else "clear") == ("inconclusive", "clear")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("pile,result\nA1,No defects found\nA2,free of anomalies\n", "clear"),
        ("pile,depth (m),remarks\nA1,10.5,Pump failed for 5 min\n", "clear"),
        ("pile,strength (MPa),limit (MPa),result\nA1,44,40,Pass\n", "clear"),
        ("ticket,pile,volume (m3),max temp (C),status\n1,A1,3,30,Rejected\n", "clear"),
        ("Depth (m),Test,Result\n3,SPT,N=12\n", "clear"),
        ("pile,source,top (m),shows\nA1,CSL,5,Major defect\nA2,CSL,,No anomalies detected\n", "anomaly"),
        ("pile,length (m),result\nA1,10.5,\nA2,12,No defects\n", "clear"),
    ],
)
def test_words_that_are_plain_raise_no_doubt(job, text, verdict):
    put(job, "list.csv", text)
    assert verdicts(job) == [verdict, "clear", "anomaly"]


@pytest.mark.parametrize(
    ("heading", "bad", "harmless"),
    [("CSL result", "Fail", "Pass"), ("Remarks", "Core found a void at 5 m", "Pump failed. No voids seen")],
)
def test_a_schedule_that_tells_of_a_defect_is_heard(job, heading, bad, harmless):
    put(job, "schedule.csv", f"pile,d (mm),l (m),{heading}\nA1,900,10.5,{bad}\nA2,900,12,{harmless}\nA3,1500,13.5,\n")
    assert verdicts(job) == ["inconclusive", "clear", "anomaly"]


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        ("Great Neck Rd", "clear"),
        ("Ticket 1042 voided. Designed for 0.3 mm crack width", "clear"),
        ("Cracked spacer replaced; cage free of defects", "clear"),
        ("Crack width 2 mm at 3 m", "inconclusive"),
        ("Neck due to a pump failure", "inconclusive"),
        ("Pile cracked by rig", "inconclusive"),
    ],
)
def test_a_word_for_a_defect_may_be_about_something_else(job, cell, verdict):
    put(job, "schedule.csv", f"pile,d (mm),l (m),Remarks\nA1,900,10.5,{cell}\nA2,900,12,\nA3,1500,13.5,\n")
    assert verdicts(job)[:2] == [verdict, "clear"]


def doubted(folder):
    job = open_job(folder)
    assert not any(entry.error for entry in job.entries)
    doubts = (
        (e.name, e.unplaced or e.strays or any(said.weight == "doubt" for said in e.remarks)) for e in job.entries
    )
    return " ".join(name for name, has in doubts if has)


@pytest.mark.parametrize(
    ("title", "footer", "piles"),
    [
        ("Min. length 14 m for all piles", "", "A1 A2 A3"),
        ("", ",,,14", "A1 A2 A3"),
        ("", "Note: A2 failed its sonic test", "A2"),
        ("", "A1 to A3 were rejected", "A1 A2 A3"),
        ("", "A1 and 2 failed", "A1 A2 A3"),
        ("", ",,,,Void at 5 m", "A1 A2 A3"),
        ("", "Settlement of A1 shall not exceed 10 mm", "A1"),
        ("", "Settlement shall not exceed 10 mm", ""),  # no pile has a load test
        ("Colts Neck pile schedule", "1. Any defects to be reported. Piles that fail shall be replaced", ""),
        ("Defects liability period: max 12 months", "Prepared by: JS,Checked by: AB", ""),
    ],
)
def test_a_limit_or_a_failure_outside_the_schedules_rows_is_heard(job, title, footer, piles):
    rows = "pile,d (mm),l (m),min length (m),remarks\nA1,900,10.5\nA2,900,12\nA3,1500,13.5"
    put(job, "schedule.csv", f"{title}\n{rows}\n{footer}\n")
    assert doubted(job) == piles


SOUND = "pile,source,top (m),bottom (m),shows\nA1,CSL,0,10,sound"


@pytest.mark.parametrize(
    ("title", "footer", "piles"),
    [
        ("", "Note: the core of A2 showed a void at 4 m", "A2"),
        ("A2 failed its sonic test", "", "A2"),
        ("", "# A2 void", "A2"),
        ("", "Void at 4 m", "A1 A2 A3"),
        ("", "Note: the pile was rejected", "A1 A2 A3"),
        ("Defects found by sonic logging", "Key: a defect is a fall in velocity of more than 20 %", ""),
        ("Sonic logging of A1 to A3", "No defects were found in A2", ""),
    ],
)
def test_a_defect_outside_the_rows_of_findings_is_heard(job, title, footer, piles):
    put(job, "CSL.csv", f"{title}\n{SOUND}\n{footer}\n")
    assert doubted(job) == piles


@pytest.mark.parametrize("heading", ["note", "Core log"])
@pytest.mark.parametrize(("cell", "piles"), [("void at 4 m", "A2"), ("no voids or cracks", ""), ("4 tubes", "")])
def test_a_sound_finding_that_also_tells_of_a_defect_is_a_doubt(job, heading, cell, piles):
    rows = f"A1,CSL,0,10,No defects found,\nA2,CSL,0,10,sound,{cell}"
    put(job, "CSL.csv", f"pile,source,top (m),bottom (m),shows,{heading}\n{rows}\n")
    assert doubted(job) == piles


@pytest.mark.parametrize("name", ["CSL.xlsx", "schedule.xlsx"])
def test_a_defect_beside_a_sheet_of_findings_is_heard_once(job, name):
    sheets = {"Sonic": f"{SOUND}\nNote: A2 has a void at 4 m", "Notes": "The core of A3 showed a crack at 2 m"}
    if name == "schedule.xlsx":
        (job / "schedule.csv").unlink()
        sheets = {"Piles": "pile,d (mm),l (m)\nA1,900,10.5\nA2,900,12\nA3,1500,13.5"} | sheets
    with xlsxwriter.Workbook(job / name) as book:
        for title, text in sheets.items():
            sheet = book.add_worksheet(title)
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
    heard = [[said.code for said in entry.remarks if said.weight == "doubt"] for entry in open_job(job).entries]
    assert heard == [[], ["table.defect_in_a_line"], ["table.defect_in_a_line"]]


@pytest.mark.parametrize(
    ("remark", "piles"),
    [("Min. length 14 m", "A2"), ("Settlement max 10 mm", ""), ("Poured in 45 min", ""), ("Cage length 9 m", "")],
)
def test_a_limit_in_a_remark_is_a_doubt_for_its_pile_if_that_has_the_test(job, remark, piles):
    put(job, "schedule.csv", f"pile,d (mm),l (m),remarks\nA1,900,10.5\nA2,900,12,{remark}\nA3,1500,13.5\n")
    assert doubted(job) == piles


@pytest.mark.parametrize(
    "text", ["Limit,Value\nImpedance ratio,0.8\n", "min_length;14 m\n", "Pile,Limit,Value\nA1,Min length (m),14\n"]
)
def test_limits_as_rows_are_a_doubt_until_they_are_settled(job, text):
    put(job, "works.csv", text)
    assert doubted(job) == "A1 A2 A3"
    put(job, "job.toml", "[columns]\n" + open_job(job).entries[0].remarks[0].values["key"].join('""') + '= "ignore"')
    assert (doubted(job), open_job(job).notes[-1].code) == ("", "table.line_set_aside")


@pytest.mark.parametrize(
    ("text", "piles"),
    [
        ("Time,Depth (m),Torque (kNm),Rotation (rpm)\n" + "10:01:02,1.25,120,18\n" * 150, ""),
        ("Item,Check,Result\n1,Base clean,Pass\n2,Cage free of defects,Pass\n", ""),
        ("Item,Check,Result\n1,Base clean,Fail\n2,Cage free of defects,Pass\n", "A1"),
        ("Top,Base,Description\n0,5,Fill with voids\n5,40,Clay\n", ""),
        ("Top,Base,Description\n0,5,Concrete\n5,6,Clay\n6,7,Sand\n7,8,Gravel\n", "A1"),
        ("Shaft,Cylinder,Strength (psi),Remarks\nA1,1A,3580,columnar cracking\n", ""),
    ],
    ids=["rig", "checklist", "failed check", "boring", "core", "cylinders"],
)
def test_a_piles_site_records_are_no_doubt_unless_they_may_hold_bad_news(job, text, piles):
    put(job, "A1/record.csv", text)
    assert doubted(job) == piles


def test_a_load_test_that_names_its_cylinder_is_no_paperwork(job):
    put(job, "A1 sheet.csv", "Stage,Cylinder,Movement\n1,40,0.8\n2,80,2.9\n3,120,48\n")
    assert verdicts(job)[:2] == ["inconclusive", "clear"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pile,min length (m)\nA1,14\n", ["inconclusive", "clear"]),
        ("pile,length (m),min length (m)\ndefault,,14\nA1,10.5,\n", ["inconclusive", "inconclusive"]),
        ("pile,length (m),max settlement at 1.5 SWL\nA1,10.5,10\nA2,12,\n", ["inconclusive", "clear"]),
        ("pile,length\nA1,14\n", ["inconclusive", "inconclusive"]),
        ("pile,concrete placed (m3)\nA1,3.5\nA2,8.1\n", ["inconclusive", "clear"]),
        ("pile,length (m),date,cut-off level,volume\nA1,10.5,03/25/2026,4.2,7\n", ["clear", "clear"]),
    ],
)
def test_a_second_table_of_piles_is_harmless_only_where_it_is_known_to_agree(job, text, expected):
    put(job, "revision B.csv", text)
    assert verdicts(job)[:2] == expected


LIMIT = '[echo.limits]\nmin_length = "14 m"\n'
SPECIFICATION = f'[specification]\ntitle = "Works"\n{LIMIT}'


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("specification", "specifcation", "key.unknown"),
        ("specification", "spec", "key.unknown"),
        ('m"', "m", "toml.invalid"),
    ],
)
def test_a_specification_with_a_slip_in_it_is_refused_as_one(job, old, new, code):
    put(job, "works.toml", SPECIFICATION.replace(old, new))
    with pytest.raises(InputError) as refused:
        check_job(job)
    assert (refused.value.code, refused.value.path.name) == (code, "works.toml")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("works.toml", LIMIT),
        ("contract/works.toml", SPECIFICATION),
        ("job.toml.txt", LIMIT),
        ("jobs.toml", f"[job]\n{LIMIT}"),
    ],
)
@pytest.mark.parametrize("scheduled", [True, False])
def test_limits_that_reach_no_pile_may_be_any_piles(job, name, text, scheduled):
    if not scheduled:
        for each in ("schedule.csv", "A2.csv", "A3.csv"):
            (job / each).unlink()
        put(job, "A1.toml", 'diameter = "900 mm"\nlength = "10.5 m"')
    put(job, name, text)
    assert "job.unexplained_files" in check_job(job).pile("A1").codes


def test_a_pours_limits_that_reach_no_pour_keep_it_from_passing(raft):
    (raft / "RAFT-A.csv").unlink()
    put(raft, "works.toml", '[pour.limits]\nmax_temperature = "30 degC"')
    assert check_job(raft).slabs[0].result.verdict == "marginal"


def test_a_pile_file_that_is_named_like_anothers_may_be_meant_for_that_one(job):
    put(job, "A1 (2).toml", f'diameter = "900 mm"\n{LIMIT}')
    assert verdicts(job)[:2] == ["inconclusive", "clear"]


def test_a_pour_whose_file_is_broken_is_still_a_pour(raft):
    put(raft, "raft.toml", (raft / "raft.toml").read_text() + "\nlift = 2 m\n")
    site = check_job(raft)
    assert (site.piles, list(site.refused_pours)) == ([], ["RAFT-A"])


def test_a_broken_file_counts_against_the_pile_that_it_names(job):
    put(job, "cores.toml", 'name = "A1"\n[[finding]]\nsource = "coring"\ntop = 5 m\n')
    assert verdicts(job) == ["inconclusive", "clear", "anomaly"]


def test_a_specification_holds_for_a_pile_that_is_checked_alone(job, castwell):
    put(job, "works.toml", SPECIFICATION)
    put(job, "A1.toml", 'diameter = "900 mm"\nlength = "10.5 m"\necho.readings = "A1.csv"')
    (job / "schedule.csv").unlink()
    for words in ([job / "A1.toml"], [job / "A1.csv", "--diameter", "0.9 m", "--length", "10.5 m"]):
        assert json.loads(castwell("echo", "check", *words, "--json")[1])[0]["verdict"] == "anomaly"


def test_a_folder_that_cannot_be_listed_may_hold_any_piles_test(job, monkeypatch):
    def scandir(path, usual=os.scandir):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied", str(path))
        return usual(path)

    (job / "locked").mkdir()
    monkeypatch.setattr(os, "scandir", scandir)
    assert verdicts(job) == ["inconclusive", "inconclusive", "anomaly"]


def test_a_file_that_is_held_open_stops_no_other_pile(job, monkeypatch):
    def held(path, *more, usual=Path.open, **keys):
        if path.name == "A1.csv":
            raise PermissionError(13, "Permission denied", str(path))
        return usual(path, *more, **keys)

    check_job(job, history=History(job))
    (job / "A1.csv").write_bytes((job / "A1.csv").read_bytes().ljust((job / "A2.csv").stat().st_size, b"\n"))
    (job / "A2.csv").write_bytes((job / "A2.csv").read_bytes().ljust((job / "A1.csv").stat().st_size, b"\n"))
    monkeypatch.setattr(Path, "open", held)
    assert verdicts(job) == ["inconclusive", "clear", "anomaly"]


def test_what_castwell_wrote_into_the_jobs_folder_spoils_no_pile(job):
    (job / "schedule.csv").rename(job / "piles.csv")
    share(site := check_job(job), job / "evidence.zip", ["A1"])
    write_workbook(site, job / "Results for the client.xlsx", [])
    assert verdicts(job) == ["clear", "clear", "anomaly"]


def test_a_name_with_its_accent_apart_is_checked_and_reported(job, castwell, tmp_path):
    name = "Pe\N{COMBINING ACUTE ACCENT}3"
    put(job, "schedule.csv", "pile,diameter (mm),length (m)\nA1,900,10.5\nA2,900,12\n")
    put(job, f"{name}.toml", 'diameter = "1500 mm"\nlength = "13.5 m"\necho.readings = "A3.csv"')
    assert [pile["pile"] for pile in json.loads(castwell("echo", "check", job, "--json")[1])] == ["A1", "A2", "Pé3"]
    assert check_job(job).piles[2].pile == "Pé3"


def test_a_name_is_given_to_one_pile_only(job, castwell):
    put(job, "A1.toml", '[[finding]]\nsource = "core"\ntop = "4 m"')
    (pile,) = json.loads(castwell("echo", "check", job / "A1.toml", "--name", "X", "--json")[1])
    assert (pile["pile"], pile["verdict"]) == ("X", "anomaly")
    with pytest.raises(InputError) as refused:
        open_job(job, {"name": "X"})
    assert refused.value.code == "job.one_name"
