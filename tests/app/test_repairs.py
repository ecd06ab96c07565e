"""A messy job is put right in the browser alone."""

import pytest
from playwright.sync_api import expect

from castwell.site.editing.new_job import EXAMPLE
from tests.app.acting import choose, drop, open_pile, press, row_says, save, say_it_is, settled, visit, written

pytestmark = pytest.mark.slow
GERMAN = "Pfahl Nr.;Durchmesser [mm];Länge [m]\nP1;ca. 900?;12\nT1;1200;48\n#x;900;12\n../x;900;12\n=1+1;900;12\n"
TRACES = [f"Messung/Spur {number}.csv" for number in (20, 21)]


@pytest.fixture(scope="module", autouse=True)
def job(tab):
    """The readings come first, and then a schedule whose headings castwell doesn't know."""
    header, *lines = (EXAMPLE / "thermal/P101.csv").read_bytes().splitlines(keepends=True)
    tab.goto("/")
    expect(tab.get_by_text("Drop a pile schedule and readings here")).to_be_visible()
    files = {name: header + b"".join(lines[number:400:2]) for number, name in enumerate(TRACES)}
    files |= {"P1.csv": (EXAMPLE / "echo/P106.csv").read_bytes(), "T1.csv": (EXAMPLE / "load/T1.csv").read_bytes()}
    drop(tab, files | {"Bohrung.csv": (EXAMPLE / "load/BH1.csv").read_bytes(), "Liste.csv": GERMAN.encode("cp1252")})
    press(tab, "Liste.csv")
    say_it_is(tab, "Pile schedule")
    for heading, name in (("Pfahl Nr.", "pile"), ("Durchmesser [mm]", "diameter"), ("Länge [m]", "length")):
        choose(tab, f"{heading} holds", name)
    save(tab)
    row_says(tab, "Liste.csv", "5 piles")


def test_a_cell_that_cannot_be_read_is_given_in_the_form_and_a_retest_replaces_the_test(page, server):
    expect(page.get_by_role("region", name="Needs your attention").get_by_text("ca. 900?")).to_have_count(1)
    expect(page.locator(".tags")).to_contain_text("Durchmesser [mm]")
    press(page, "Data of P1")
    expect(page.get_by_role("dialog")).to_contain_text("ca. 900?")
    expect(page.get_by_label("Length", exact=True)).to_have_value("12")
    page.get_by_label("Diameter", exact=True).fill("900")
    page.get_by_label("x, or easting").fill("5412345.678")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Give both x and y")
    page.get_by_label("y, or northing").fill("3")
    save(page)
    row_says(page, "P1.csv", "blows used")
    assert written(server.folder / "P1.toml", bool)["position"] == ["5412345.678 m", "3 m"]

    drop(page, {"export 9.csv": (EXAMPLE / "echo/P106-retest.csv").read_bytes()})
    press(page, "export 9.csv")
    choose(page, "Of the pile", "P1")
    choose(page, "The pile has such readings. This is", "A retest, which takes their place")
    save(page)
    row_says(page, "export 9.csv", "blows used")
    row_says(page, "P1.csv", "A retest has followed it")


def test_a_folder_of_traces_is_given_to_a_pile_at_once_and_its_legs_in_a_form(page, server):
    press(page, TRACES[0])
    page.get_by_label("Of the pile").fill("=1+1")  # and no Enter
    page.get_by_role("heading", name=TRACES[0]).click()
    page.get_by_role("checkbox").click()
    save(page)
    row_says(page, TRACES[1], "=1+1")
    press(page, "Data of =1+1")
    page.get_by_text("Optical fibre").click()
    press(page, "Add a leg")
    page.get_by_label("Fibre at its top").fill("20")
    page.get_by_label("Fibre at its bottom").fill("32")
    save(page)
    (own,) = (path for path in server.folder.glob("*.toml") if 'name = "=1+1"' in path.read_text())
    assert written(own, bool)["thermal"] == {"fibre": [{"top": "20 m", "bottom": "32 m"}]}
    given = written(server.folder / "job.toml", bool)["job"]["file"]
    assert {"path": "Messung/*.csv", "holds": "thermal", "of": "=1+1"} in given


def test_a_barrette_its_ground_and_its_gauges_have_fields(page, server):
    open_pile(page, "T1")
    press(page, "Edit data")
    for title in ("A barrette", "Strain gauges", "The ground"):
        page.get_by_text(title, exact=True).last.click()
    press(page, "Add a gauge's depth")
    for label, typed in (("Width", "2.8 m"), ("Thickness", "800"), ("Name, as in the file", "GL1")):
        page.get_by_label(label, exact=True).fill(typed)
    page.get_by_label("Gauge's depth", exact=True).fill("40")
    choose(page, "SPT log or AGS file", "Bohrung.csv")
    save(page)
    load = {"spt": "Bohrung.csv", "gauge_depths": {"GL1": "40 m"}}
    assert written(server.folder / "T1.toml", bool) == {
        "name": "T1",
        "width": "2.8 m",
        "thickness": "800 mm",
        "load": load,
    }
    expect(page.locator(".page-head")).to_contain_text("2800")
    press(page, "Edit data")
    press(page, "Remove this gauge's depth")
    save(page)
    assert written(server.folder / "T1.toml", bool)["load"] == {"spt": "Bohrung.csv"}


def test_any_key_can_be_given_as_text_and_a_broken_file_mended(page, server):
    open_pile(page, "../x")
    page.reload()
    press(page, "Edit data")
    press(page, "Edit as text")
    typed = page.get_by_label("Text of the file")
    expect(typed).to_have_value('name = "../x"\n')
    expect(page.get_by_role("dialog")).to_have_count(1)
    typed.fill('name = "../x"\nlenght = "14 m"\n')
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("lenght")
    typed.fill('name = "../x"\nlength = "14 m"\n')
    save(page)
    expect(page.locator(".page-head")).to_contain_text("14.0 m long")

    visit(page, "Start")
    good = (server.folder / "job.toml").read_text()
    drop(page, {"job.toml": b"length = 12 m\n"})
    expect(page.locator(".status")).to_have_text("Needs attention")
    press(page.locator(".fault", has_text="job.toml, line 1"), "Edit as text")
    typed.fill(good)
    save(page)
    settled(page)


def test_one_of_two_schedules_and_the_order_of_its_dates_are_chosen_with_buttons(page, server):
    for name in ("Liste.csv", "job.toml"):
        (server.folder / name).unlink()
    visit(page, "Start")
    rows = "pile,diameter (mm),cast\n{}7,900,03/04/2026 10:00\n"
    drop(page, {f"schedule rev {rev}.csv": rows.format(rev).encode() for rev in "AB"})
    press(page, "Use schedule rev B.csv")
    press(page, "Order of dates")
    choose(page, "Order of dates", "Month first")
    save(page)
    row_says(page, "schedule rev B.csv", "1 pile")
    open_pile(page, "B7")
    expect(page.locator(".page-head")).to_contain_text("2026-03-04")
