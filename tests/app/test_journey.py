"""From an empty folder to a signed-off PDF, with nothing but the browser."""

import json
import tomllib
import zipfile

import pypdf
import pytest
from playwright.sync_api import expect

from castwell.site.editing.new_job import EXAMPLE
from tests.app.acting import (
    choose,
    download,
    drag,
    drop,
    open_pile,
    plot,
    press,
    row,
    row_says,
    save,
    say_it_is,
    settled,
    visit,
    written,
)

MARKUP = "<img src=x onerror=alert(1)><b>7"
SCHEDULE = (
    "Pile;Diameter (mm);Length (m);Cast\nP1;900;10,5;2026-03-02 11:00\nP2;900;12;\nP3;900;12;\n" + MARKUP + ";900;12;\n"
)


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(pdf).pages).split())


def test_from_an_empty_folder_to_an_issued_report(page, server, castwell):
    job, temperatures = server.folder, (EXAMPLE / "thermal/P101.csv").read_bytes().partition(b"\n")[2]
    page.goto("/")
    expect(page.get_by_text("Drop a pile schedule and readings here")).to_be_visible()
    files = {
        "schedule.csv": SCHEDULE.encode(),
        "P1.csv": b"wire,Tiefe,time,temperature_c\n" + temperatures,
        "export 7.csv": (EXAMPLE / "echo/P105.csv").read_bytes(),
        "P3 echo.csv": b"",
    }
    drop(page, files)

    # Each file says how it was understood, and the bad one stops no other.
    row_says(page, "P3 echo.csv", "The file is empty.")
    row_says(page, "export 7.csv", "it names no pile of this job")
    settled(page)
    press(page, "export 7.csv")
    choose(page, "Of the pile", "P2")
    save(page)
    row_says(page, "export 7.csv", "5 blows used")
    press(page, "P1.csv")
    say_it_is(page, "Thermal test")
    choose(page, "Tiefe holds", "depth")
    choose(page, "Unit of Tiefe", "m")
    save(page)
    row_says(page, "P1.csv", "cover to the wires")
    press(page, "Data of P1")
    page.get_by_label("Cover to the wires").fill("10000")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("alert").filter(has_text="10000 mm is outside 10 to 600 mm")).to_be_visible()
    assert not (job / "P1.toml").exists()
    page.get_by_label("Cover to the wires").fill("100")
    save(page)
    row_says(page, "P1.csv", "Temperatures from 0 to 48 h")
    assert tomllib.loads((job / "job.toml").read_text())["job"]["layout"][0]["columns"] == {"Tiefe": "depth (m)"}
    assert tomllib.loads((job / "P1.toml").read_text()) == {"name": "P1", "thermal": {"cover": "100 mm"}}

    visit(page, "Site")
    for pile, verdict in (("P1", "●Clear"), ("P2", "●Clear"), ("P3", "◆Inconclusive"), (MARKUP, "○Not tested")):
        expect(row(page, pile).locator(".chip")).to_have_text(verdict)
    expect(plot(page, "Plan of the piles").get_by_text(MARKUP[:24])).to_be_visible()
    assert page.locator(".page img, .page b").count() == 0

    # A toe dragged a third of the way up makes the pile short.
    open_pile(page, "P2", "Echo")
    drag(page, plot(page, "Reflectogram").get_by_text("Toe 1"), -200)
    expect(page.locator(".banner")).to_contain_text("Anomaly")
    assert float(written(job / "P2.toml", lambda keys: "toe" in keys["echo"])["echo"]["toe"][:-3]) == pytest.approx(
        4, abs=0.5
    )

    choose(page, "What is to be done", "Accept")
    page.get_by_label("Decided by").fill("A. Engineer")
    press(page, "Record the decision")
    expect(page.get_by_role("alert").filter(has_text="Give the grounds")).to_be_visible()
    page.get_by_label("Comment").fill("Short, but in rock.")
    press(page, "Record the decision")
    expect(page.locator(".recorded")).to_contain_text("Accept, by A. Engineer")
    expect(page.get_by_label("Comment")).to_have_value("")
    page.get_by_label("Comment").fill("Half a thought")
    page.get_by_role("slider", name="Gain at the toe").click()  # another look at the trace voids no decision
    written(job / "P2.toml", lambda keys: "gain" in keys["echo"])

    server.stop()
    expect(page.locator("#popup")).to_have_attribute("aria-hidden", "false")
    page.get_by_label("Comment").fill("Half a thought, and the rest")
    with page.expect_event("load"):
        server.start()
    expect(page.locator(".recorded")).to_contain_text("Short, but in rock.")
    expect(page.get_by_label("Comment")).to_have_value("Half a thought, and the rest")
    expect(row(page, "Toe")).to_contain_text("You")
    assert "VOID" not in page.locator(".recorded").inner_text()

    visit(page, "Report")
    page.get_by_label("Job name").fill("Quay wall")
    page.get_by_label("Author").fill("A. Engineer")
    choose(page, "Full test reports", "None")
    draft = text_of(download(page, page.get_by_role("button", name="PDF")))
    assert all(words in draft for words in ("Quay wall", "Draft", "Short, but in rock."))
    press(page, "Issue a revision")
    press(page, "Issue and download")
    expect(page.get_by_role("dialog")).to_contain_text("names its author and its checker")
    page.get_by_role("dialog").get_by_label("Checker").fill("B. Checker")
    issued = download(page, page.get_by_role("button", name="Issue and download"))
    assert all(words in text_of(issued) for words in ("Revision 1", "B. Checker", "Short, but in rock."))
    assert download(page, page.get_by_role("link", name="PDF")).read_bytes() == issued.read_bytes()
    assert "xl/workbook.xml" in zipfile.ZipFile(download(page, page.get_by_role("link", name="Workbook"))).namelist()

    # The command line reads the same job, and nothing was stored outside it.
    piles = {pile["pile"]: pile for pile in json.loads(castwell("check", job, "--json")[1])}
    assert [piles[name]["verdict"] for name in ("P1", "P2")] == ["clear", "anomaly"]
    assert piles["P2"]["decision"]["void"] is False
    assert sorted(path.name for path in job.parent.iterdir()) == ["job", "log.txt"]
