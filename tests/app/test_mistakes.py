"""A contractor's job from an empty folder, with the mistakes that people make. Each is undone in the browser.

Each test has piles of its own, so any may be run alone. The server also has a method from outside castwell.
"""

import io
import re
import sys
from itertools import count
from pathlib import Path

import pytest
import xlsxwriter
from playwright.sync_api import expect

from castwell.site import History
from castwell.site.editing.new_job import EXAMPLE
from tests.app.acting import choose, drop, open_pile, plot, press, row, row_says, save, settled, sign, visit, written

PILES = [f"BP-{number}" for number in range(101, 111)]
BLANK_LINES = count(1)


def echo(name="P105"):
    """A sound pile's, or P102's with its neck. No two are the same file."""
    return (EXAMPLE / f"echo/{name}.csv").read_bytes() + b"\n" * next(BLANK_LINES)


def piling_record(diameter_mm=900):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Quay wall: piling record"])
        sheet.write_row(2, 0, ["Pile No.", "Dia (mm)", "Length (m)", "Pour end", "Cover (mm)", "Rig"])
        for number, pile in enumerate(PILES):
            size = {"BP-108": (900, 10.5), "BP-110": (diameter_mm, 12)}.get(pile, (900, 12))
            sheet.write_row(3 + number, 0, [pile, *size, "2026-03-02 11:00", 100, "R2"])
    return content.getvalue()


@pytest.fixture(scope="module")
def program():
    path = [str(Path(__file__).parents[2]), *sys.path]
    start = "from tests.site.test_plug_in import CALIPER, register; from castwell.cli import main"
    return "-c", f"import sys; sys.path[:] = {path!r}; {start}; register(CALIPER); main(sys.argv[1:])"


@pytest.fixture(scope="module", autouse=True)
def job(tab):
    tab.goto("/")
    expect(tab.get_by_text("Drop a pile schedule and readings here")).to_be_visible()
    drop(tab, {"Drawing S-101.pdf": b"%PDF-1.7"})
    expect(tab.get_by_text("and not read: Drawing S-101.pdf")).to_be_visible()
    files = {f"Quay wall/PIT/{pile}.csv": echo() for pile in PILES[:7]}
    drop(tab, files | {"Quay wall/Piling record.xlsx": piling_record()})
    row_says(tab, "Quay wall/Piling record.xlsx", "10 piles")
    row_says(tab, "Quay wall/PIT/BP-107.csv", "blows used")


def verdict_is(page, word):
    expect(page.locator(".banner-word")).to_contain_text(word)


def accept(page, comment):
    choose(page, "What is to be done", "Accept")
    page.get_by_label("Comment").fill(comment)
    page.get_by_label("Decided by").fill("A. Engineer")
    press(page, "Record the decision")
    expect(page.locator(".recorded")).to_contain_text(comment)


def withdraw_the_anomaly(page):
    press(page, "Record a mistake")
    page.get_by_role("row").filter(has_text="anomaly").get_by_role("button", name="Withdraw").last.click()
    sign(page, "It was another pile's file", "Withdraw")
    expect(page.get_by_role("dialog")).to_contain_text("It was another pile's file")
    page.get_by_role("dialog").get_by_role("button", name="Close").click()


def test_a_wrong_file_is_left_out_alone_and_its_result_withdrawn(page):
    visit(page, "Start")
    drop(page, {"BP-101.csv": echo()})
    row(page, "BP-101.csv").get_by_role("button").dblclick()
    expect(page.get_by_role("dialog")).to_have_count(1)
    save(page, "Leave this file out")
    expect(page.get_by_role("region", name="Left out").get_by_role("row")).to_have_text([re.compile("^BP-101.csv")])
    row_says(page, "Quay wall/PIT/BP-101.csv", "blows used")

    drop(page, {"export.csv": echo("P102")})
    press(page, "export.csv")
    page.get_by_label("Of the pile").fill("BP-1O9")
    page.get_by_role("heading", name="export.csv").click()
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Did you mean BP-109?")
    choose(page, "Of the pile", "BP-102")
    choose(page, "The pile has such readings. This is", "A retest, which takes their place")
    save(page)
    row_says(page, "export.csv", re.compile("BP-102, by hand.*blows used", re.DOTALL))
    press(page, "export.csv")
    save(page, "Leave this file out")
    withdraw_the_anomaly(page)
    expect(page.get_by_role("button", name="Record a mistake")).to_have_count(0)
    open_pile(page, "BP-102")
    verdict_is(page, "Clear")


def test_a_replaced_file_is_restored_and_one_of_another_kind_replaces_nothing(page, server):
    name, first = "Quay wall/PIT/BP-103.csv", (server.folder / "Quay wall/PIT/BP-103.csv").read_bytes()
    visit(page, "Start")
    drop(page, {name: echo()})
    press(page.get_by_role("region", name="Earlier files").get_by_role("row").filter(has_text=name), "Restore")
    expect(page.locator(".q-notification")).to_have_text([re.compile("Restored")])  # in place of the last notice
    assert (server.folder / name).read_bytes() == first

    drop(page, {name: b"depth (m),bore (mm)\n0,910\n6.5,700\n12,920\n"})
    row_says(page, "Quay wall/PIT/BP-103 caliper.csv", "Caliper test")
    open_pile(page, "BP-103", "Caliper")
    verdict_is(page, "Anomaly")
    expect(page.locator(".panel.caliper")).to_contain_text("The bore is 700 mm wide at 6.5 m.")
    expect(plot(page, "The caliper test by depth")).to_contain_text("Caliper")
    expect(page.get_by_role("tab")).to_have_text([re.compile(name) for name in ("All tests", "Echo", "Caliper")])


def test_a_void_decision_stays_void_and_each_change_to_a_finding_is_recorded(page, server):
    def add_finding(bottom):
        press(page, "Finding")
        for label, typed in (("Test", "CSL"), ("From depth", "4"), ("To depth", bottom), ("Your name", "A. Engineer")):
            page.get_by_role("dialog").get_by_label(label, exact=True).fill(typed)
        page.get_by_label("To depth").press("Enter")

    open_pile(page, "BP-104")
    add_finding("43")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("far below the toe")
    page.get_by_label("To depth").fill("4.5")
    save(page)
    verdict_is(page, "Anomaly")
    accept(page, "It is small.")
    press(page, "Correct this finding")
    page.get_by_label("To depth").fill("5")
    sign(page, "A slip of the pen", "Save")
    expect(page.locator(".recorded.void")).to_be_visible()
    press(page, "Remove this finding")
    sign(page, "It was of BP-105", "Remove")
    verdict_is(page, "Clear")
    add_finding("4.5")
    verdict_is(page, "Anomaly")
    expect(page.locator(".recorded.void")).to_be_visible()
    events = [e for e in History(server.folder, read_only=True).events() if e.name == "BP-104" and e.kind != "void"]
    assert [(event.kind, event.why) for event in events[1:]] == [
        ("finding", ""),
        ("decision", "It is small."),
        ("finding", "A slip of the pen"),
        ("removal", "It was of BP-105"),
        ("withdrawal", "It was of BP-105"),
        ("finding", ""),
    ]
    assert {event.by for event in events[1:]} == {"A. Engineer"}


def test_each_core_is_corrected_or_withdrawn_by_itself(page):
    open_pile(page, "BP-105")
    for top, bottom in (("3", "4"), ("7", "8")):
        press(page, "Core result")
        choose(page, "It found", "sound concrete")
        page.get_by_label("From depth").fill(top)
        press(page.get_by_role("dialog"), "Save")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()  # sound down to where?
        page.get_by_label("To depth").fill(bottom)
        save(page)
    cores = page.get_by_role("region", name="Other evidence").locator(".item")
    expect(cores).to_have_count(2)
    press(cores.last, "Correct this core result")
    page.get_by_label("To depth").fill("9")
    sign(page, "The second run", "Save")
    expect(cores.last).to_contain_text("7.0 to 9.0 m")
    press(cores.first, "Remove this core result")
    sign(page, "Of another pile", "Withdraw")
    expect(cores).to_have_text([re.compile("7.0 to 9.0 m")])


def test_two_windows_on_one_pile_undo_nothing_of_each_other(page, browser, server):
    open_pile(page, "BP-106")
    page.get_by_label("Comment").fill("Half a thought")
    with browser.new_page(reduced_motion="reduce") as other:
        other.set_default_timeout(0)
        other.goto(page.url)
        choose(other, "What is to be done", "Accept")
        press(page, "Edit data")
        press(other, "Edit data")
        other.get_by_label("Length", exact=True).fill("12.1")
        other.get_by_label("Diameter", exact=True).fill("880")
        save(other)
    page.get_by_label("Diameter", exact=True).fill("910")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text('Diameter was changed to "880 mm"')
    save(page)
    assert written(server.folder / "BP-106.toml", bool) == {"name": "BP-106", "diameter": "910 mm", "length": "12.1 m"}
    page.reload()
    expect(page.get_by_label("Comment")).to_have_value("Half a thought")
    visit(page, "Site")
    expect(page.locator(".piles tbody tr")).to_have_count(len(PILES))
    page.get_by_label("Find a pile").fill("bp106")
    expect(page.locator(".piles tbody .as-link")).to_have_text(["BP-106"])
    page.get_by_label("Find a pile").clear()


def test_a_page_follows_a_log_that_grows_and_is_replaced(page, server):
    header, *rows = (EXAMPLE / "thermal/P101.csv").read_bytes().splitlines(keepends=True)
    whole, log = header + b"".join(sorted(rows, key=lambda row: row.split(b",")[2])), server.folder / "BP-108 TIP.csv"
    half_a_row = whole.index(b"\n", len(whole) // 5) - 14
    open_pile(page, "BP-108")
    log.write_bytes(whole[:half_a_row])
    expect(page.locator(".banner")).to_contain_text("Keep logging")
    with log.open("ab") as file:
        file.write(whole[half_a_row:])
        file.flush()
        verdict_is(page, "Clear")
    accept(page, "As logged.")
    drop(page, {log.name: whole[:half_a_row]})
    expect(page.locator(".banner")).to_contain_text("Keep logging")
    expect(page.locator(".recorded.void")).to_be_visible()


def test_a_revised_schedule_is_offered_and_an_earlier_edit_does_not_outrank_it_in_silence(page, server):
    open_pile(page, "BP-110")
    press(page, "Edit data")
    page.get_by_label("Diameter", exact=True).fill("3")
    page.get_by_label("Diameter", exact=True).press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("3 mm is outside 100 to 6000 mm")
    page.get_by_label("Diameter", exact=True).fill("1050")
    save(page)
    visit(page, "Start")
    drop(page, {"Quay wall/Piling record rev B.xlsx": piling_record(1200)})
    press(page, "Use Piling record rev B.xlsx")
    expect(page.get_by_role("region", name="Left out")).to_contain_text("Quay wall/Piling record.xlsx")
    differing = page.get_by_role("row").filter(has_text="the schedule as 1.2 m")
    press(differing, "Use the schedule's")
    expect(differing).to_have_count(0)
    press(page, "Quay wall/Piling record rev B.xlsx")
    press(page, "Leave this file out")
    save(page, "Leave it out")
    press(row(page, "Quay wall/Piling record rev B.xlsx").filter(has_text="Use again"), "Use again")
    row_says(page, "Quay wall/Piling record rev B.xlsx", "10 piles")
    open_pile(page, "BP-110")
    expect(page.locator(".page-head")).to_contain_text("1200 mm")


def test_a_report_can_be_of_a_pile_that_came_after_its_page_was_opened(page, server):
    visit(page, "Report")
    choose(page, "It covers", "Chosen piles or pours")
    late = server.folder / "BP-201.toml"
    late.write_text('diameter = "900 mm"\nlength = "12 m"\n')
    page.get_by_label("Piles or pours", exact=True).click()
    page.get_by_role("option", name="BP-201").click()
    page.keyboard.press("Escape")
    press(page, "Issue a revision")
    expect(page.get_by_role("dialog")).to_contain_text("It covers BP-201:")
    save(page, "Cancel")
    late.unlink()
    visit(page, "Site")
    expect(page.locator(".piles tbody tr")).to_have_count(len(PILES))


def test_a_logo_can_be_chosen(page, server):
    visit(page, "Report")
    with page.expect_file_chooser() as choosing:
        press(page, "Choose a picture")
    choosing.value.set_files(Path(__file__).parents[2] / "docs/pictures/app.png")
    assert written(server.folder / "job.toml", lambda keys: "logo" in keys["job"])["job"]["logo"] == "app.png"


def test_no_page_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    try:
        for name, shows in (("Start", ".files tbody tr"), ("Site", ".piles tbody tr")):
            visit(page, name)
            expect(page.locator(shows).first).to_be_visible()
            page.wait_for_function(
                "[document.documentElement, ...document.querySelectorAll('.q-table__middle')]"
                ".every(each => each.scrollWidth <= each.clientWidth)"
            )
        visit(page, "Start")
        assert page.locator(".drop-title").bounding_box()["width"] > 200
        settled(page)
    finally:
        page.set_viewport_size({"width": 1366, "height": 900})
