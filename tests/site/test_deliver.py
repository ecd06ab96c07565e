import csv
import re
import shutil
import zipfile
from pathlib import Path

import pypdf
import pytest
from PIL import Image
from python_calamine import CalamineWorkbook

from castwell.core.errors import InputError
from castwell.site import History, check_job, decide, issue_reports, write_reports
from castwell.site.report.issuing import HTML, PDF, WORKBOOK, issued_folder, write_issued

NAMES = ["=1+1", "<b>x</b>", "#x", "../x", "$a_b$ *c* @d", "Pfähle №1"]


def pages(path):
    return [page.extract_text() for page in pypdf.PdfReader(path).pages]


def sheet(path, name):
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name(name, load_merged_cells=False).to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_users_text_stays_text_and_nothing_is_written_elsewhere(job, tmp_path):
    with (job / "schedule.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [[name, 900, 10.5, "A1.csv"] for name in NAMES]
        csv.writer(file).writerows([["pile", "diameter (mm)", "length (m)", "echo"], *rows])
    (job / "job.toml").write_text("[job]\nfirm = '<i>#panic()</i>'")
    site = check_job(job, history=History(job))
    decide(site, "#x", "accept", by="@me", comment='=HYPERLINK("x") <script>')
    before, out = set(tmp_path.rglob("*")), tmp_path / "deep" / "out"
    write_reports(site, out, details="none")
    assert all(out in (path, *path.parents) for path in set(tmp_path.rglob("*")) - before - {out.parent})
    page = (out / HTML).read_text("utf-8")
    assert "Pile &lt;b&gt;x&lt;/b&gt;" in page
    assert not re.search("<(b|i|script)>", page)
    text = "\n".join(pages(out / PDF))
    assert all(f"Pile {name}" in text for name in NAMES)
    assert "<i>#panic()</i>" in text
    assert [row["Pile"] for row in sheet(out / WORKBOOK, "Piles")] == NAMES
    with zipfile.ZipFile(out / WORKBOOK) as book:
        assert not any(re.search(rb"<f>|<hyperlink", book.read(name)) for name in book.namelist())


def test_a_long_report_is_numbered_through_with_the_worst_pile_first(job, tmp_path):
    rows = [f"B{number},900,10.5,A1.csv" for number in range(26)]
    (job / "schedule.csv").write_text("\n".join(["pile,diameter (mm),length (m),echo", *rows, "A3,1500,13.5,"]))
    Image.new("RGB", (300, 100), "navy").save(job / "logo.jpg")
    (job / "job.toml").write_text('units = "us"\n[job]\nlogo = "logo.jpg"')
    write_reports(check_job(job), tmp_path, details="none")
    texts = pages(tmp_path / PDF)
    assert [re.search(r"Page (\d+) of (\d+)", text).groups() for text in texts] == [
        (str(number), str(len(texts))) for number in range(1, len(texts) + 1)
    ]
    reader = pypdf.PdfReader(tmp_path / PDF)
    marks = [each for mark in reader.outline for each in (mark if isinstance(mark, list) else [mark])]
    assert [mark.title for mark in marks if mark.title.startswith("Pile ")] == ["Pile A3"]
    for mark in marks:
        number = reader.get_destination_page_number(mark)
        assert mark.title in texts[number].splitlines()
        assert re.search(rf"{re.escape(mark.title)}[ .]+{number + 1}\b", texts[1])
    assert re.findall(r"^([AB]\d+) (?:▲|\d+\.\d in)", "\n".join(texts[1:]), re.MULTILINE) == [
        "A3",
        *(f"B{n}" for n in range(26)),
    ]
    assert len(texts) < 10
    assert len(pypdf.PdfReader(tmp_path / PDF).pages[0].images) == 1
    assert not re.search(r"\d (m|mm|m/s)\b", "\n".join(texts))
    assert sheet(tmp_path / WORKBOOK, "Piles")[-1]["Length (ft)"] == pytest.approx(44.2913)


def test_an_issued_report_is_frozen_and_a_signed_one_is_never_overwritten(job, tmp_path):
    (job / "job.toml").write_text('cast_date = 2026-03-02\n[echo]\ntested = 2026-03-16\ninstrument = "Tester 9"')
    site, out = check_job(job, history=History(job)), tmp_path / "out"
    with pytest.raises(InputError, match="author and its checker"):
        issue_reports(site, out, author="Ann")
    issue_reports(site, out, author="Ann", checker="Bo", revision="P01")
    first = {path.name: path.read_bytes() for path in issued_folder(out, "P01").rglob("*.*")}
    text = " ".join(" ".join(pages(issued_folder(out, "P01") / PDF)).split())
    assert all(words in text for words in ("Revision P01", "Ann", "Bo", "Tester 9", "14 days", "Pile A3"))

    (job / "A3.csv").unlink()
    site = check_job(job, history=site.history)
    assert site.pile("A3").standing == "anomaly"
    assert issue_reports(site, out, author="Ann", checker="Bo").revision == "P02"
    assert "no retest clears it" in " ".join(" ".join(pages(issued_folder(out, "P02") / PDF)).split())
    with pytest.raises(InputError, match="has been issued"):
        issue_reports(site, out, author="Ann", checker="Bo", revision="P01")
    write_issued(site.history, "P01", tmp_path / "again")
    assert first == {path.name: path.read_bytes() for path in (tmp_path / "again").rglob("*.*")}
    (issued_folder(out, "P01") / PDF).write_bytes(b"signed")
    with pytest.raises(InputError, match="may be signed"):
        write_issued(site.history, "P01", out)


def test_a_tests_report_does_not_outlive_its_verdict(job, tmp_path):
    write_reports(check_job(job), tmp_path / "out")
    folder = tmp_path / "out" / "site-report-tests"
    shutil.copy(folder / "A3-echo.html", folder / "mine.html")
    (job / "A3.csv").unlink()
    write_reports(check_job(job), tmp_path / "out")
    assert [path.name for path in folder.iterdir()] == ["mine.html"]


def test_a_pour_that_was_refused_is_not_left_out_in_silence(job, tmp_path):
    (job / "raft.toml").write_text('thickness = 1.8\n[weather]\nair = "20 degC"')
    write_reports(check_job(job), tmp_path, details="none")
    assert "1 pour: 1 not checked." in (tmp_path / HTML).read_text("utf-8")


def test_the_first_page_has_the_worst_of_piles_and_pours_and_each_scope(job, raft, tmp_path):
    shutil.copytree(raft, job, dirs_exist_ok=True)
    (job / "A3.csv").unlink()
    site = check_job(job)
    write_reports(site, tmp_path, details="none")
    first = "".join(pages(tmp_path / PDF)[0].split())
    assert "Fail3piles:2clear,1nottested.1pour:1failed." in first
    assert "".join(site.slabs[0].result.scope.split()) in first
    for name in ("A1", "A2"):
        assessed = site.pile(name).tests["echo"].values_of("echo.assessed")
        (top, bottom), loss = assessed["depths_m"], assessed["loss"]
        assert f"{name}●clearEcho:assessedfrom{top:.1f}to{bottom:.1f}m.Itwouldhaveshownaneckof{loss:.0%}" in first


def test_a_reports_files_change_together_or_not_at_all(job, tmp_path, monkeypatch):
    out = tmp_path / "out"
    write_reports(check_job(job), out, details="none")
    before, rename = {name: (out / name).read_bytes() for name in (HTML, PDF, WORKBOOK)}, Path.replace

    def held_open(path, target):
        if path == out / PDF:
            raise PermissionError(13, "Permission denied", str(path))
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", held_open)
    (job / "A3.csv").unlink()
    with pytest.raises(InputError) as refused:
        write_reports(check_job(job), out, details="none")
    assert (refused.value.code, {name: (out / name).read_bytes() for name in before}) == ("report.unwritable", before)
