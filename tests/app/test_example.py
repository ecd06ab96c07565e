"""Every page of the example job, in US units."""

import re

import pytest
from playwright.sync_api import expect

from castwell.core.units import parse
from castwell.site.editing.new_job import EXAMPLE
from tests.app.acting import (
    choose,
    drag,
    drop,
    open_pile,
    plot,
    press,
    row,
    row_says,
    save,
    say_it_is,
    sign,
    slide,
    visit,
    written,
)

METRIC = re.compile(r"\d (?:m|mm|K|kN|kg/m³|MJ/m³|m/s)(?![\w/])|°C|\((?:m|mm|kN)\)")


@pytest.fixture(scope="module", autouse=True)
def example(tab):
    tab.goto("/")
    in_si = tab.get_by_role("heading", level=1).element_handle()
    press(tab, "US units")
    tab.wait_for_function("heading => !heading.isConnected", arg=in_si)
    press(tab, "Open the example")
    expect(row(tab, "RAFT-A")).to_contain_text("Pass")


def assert_fit_to_show(page):
    """In US units, and no wider than a tablet."""
    assert METRIC.findall(page.locator("main").inner_text()) == []
    page.set_viewport_size({"width": 768, "height": 1024})
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    page.set_viewport_size({"width": 1366, "height": 900})


def test_the_site_sorts_filters_and_opens_a_pile_from_its_plan(page):
    visit(page, "Site")
    names = page.locator(".piles tbody .as-link")
    expect(names.first).to_have_text("P102")
    page.get_by_role("columnheader", name="Pile").click()
    expect(names.first).to_have_text("A201")
    page.get_by_role("button", name="Anomaly").click()
    expect(names).to_have_text(["P102", "P103", "W301"])
    page.get_by_role("button", name="Anomaly").click()
    expect(names.first).to_have_text("A201")
    assert_fit_to_show(page)
    page.reload()
    expect(names.first).to_have_text("A201")
    plot(page, "Plan of the piles").locator(".trace").last.locator(".point").first.click(force=True)
    axis = plot(page, "Every test on one depth axis")
    expect(page.get_by_role("heading", level=1)).to_have_text("Pile P102")
    assert {"Thermal", "Echo", "Defect", "Depth below the head (ft)"} <= set(axis.locator("text").all_text_contents())
    expect(plot(page, "The interaction diagram: Inclusion")).to_contain_text("Moment (kip·ft)")
    expect(plot(page, "The section: Inclusion")).to_contain_text("core")
    assert_fit_to_show(page)


def test_the_time_slider_shows_the_readings_of_that_hour(page):
    open_pile(page, "P102", "Thermal")
    wires, solid = plot(page, "Temperatures along each wire"), plot(page, "The pile in three dimensions")
    page.get_by_role("slider", name="Time after the pour").press("Home")
    expect(page.locator(".thermal .slider-value")).to_have_text("0 h")
    first_c = float((EXAMPLE / "thermal/P102.csv").read_text().splitlines()[1].rpartition(",")[2])
    page.wait_for_function(
        "([el, f]) => Math.abs(el.data[0].x[0] - f) < 0.2", arg=[wires.element_handle(), 32 + 1.8 * first_c]
    )
    assert wires.evaluate("el => el.data.find(each => each.z).z[0][1] === el.data[0].x[0]")  # wire 1 is at north
    wires.locator(".nsewdrag").last.hover(force=True)
    expect(wires.locator(".hovertext")).to_contain_text("°F at")
    inclusion = solid.evaluate("el => el.data.find(each => each.name?.includes('inclusion'))")
    corners = {name: [inclusion[name][n] for n in inclusion["i"]] for name in "xyz"}
    assert 13 < min(corners["z"]) < max(corners["z"]) < 18
    assert sum(corners["x"]) > 0 > sum(corners["y"])  # to the south-east
    assert_fit_to_show(page)


def test_an_indication_is_dismissed_with_a_reason_and_the_dismissal_can_be_removed(page, server):
    open_pile(page, "P102", "Thermal")
    page.get_by_role("button", name="Dismiss", exact=True).first.click()
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_role("dialog")).to_contain_text("reason")
    page.get_by_label("Reason").fill("Cored, and sound.")
    save(page)
    (dismissal,) = written(server.folder / "P102.toml", lambda keys: "thermal" in keys)["thermal"]["dismiss"]
    assert (dismissal["top"][-2:], dismissal["reason"]) == ("ft", "Cored, and sound.")
    expect(row(page, "Cored, and sound.")).to_contain_text("Inclusion from")
    assert_fit_to_show(page)
    press(page, "Overrule castwell")
    press(page.get_by_role("dialog"), "Remove this dismissal")
    save(page)
    expect(row(page, "Cored, and sound.")).to_have_count(0)


def test_a_neck_can_be_moved_and_put_back(page, server):
    open_pile(page, "P102", "Echo")
    neck = plot(page, "Reflectogram").get_by_text("Neck 3")
    start = neck.bounding_box()["x"]
    drag(page, neck, 280)
    expect(page.get_by_role("alert").filter(has_text="between the head and the toe")).to_be_visible()
    page.wait_for_function(
        "x => [...document.querySelectorAll('text')].some(el => Math.abs(el.getBoundingClientRect().x - x) < 1 "
        "&& el.textContent.startsWith('Neck'))",
        arg=start,
    )
    drag(page, neck, -90)
    (moved,) = written(server.folder / "P102.toml", lambda keys: "echo" in keys)["echo"]["pick"]
    assert 0.5 < parse(moved["moved_from"], "ms") - parse(moved["time"], "ms") < 1.5
    expect(page.locator(".banner")).to_contain_text("as the engineer picked")
    slide(page, "Low-pass filter", 0.5)
    assert (
        written(server.folder / "P102.toml", lambda keys: "low_pass" in keys["echo"])["echo"]["low_pass"] == "3000 Hz"
    )
    press(page, "Bulge")
    expect(row(page, "Bulge")).to_contain_text("You")
    press(page, "Remove the toe")
    page.get_by_role("dialog").get_by_label("Reason").fill("A repeat.")
    press(page.get_by_role("dialog"), "Dismiss")
    echo = written(server.folder / "P102.toml", lambda keys: keys["echo"].get("toe") == "none")["echo"]
    assert (len(echo["pick"]), echo["toe_reason"]) == (2, "A repeat.")
    assert_fit_to_show(page)
    press(page, "Back to castwell's own")
    expect(page.locator(".banner")).not_to_contain_text("as the engineer picked")


def test_depths_typed_one_after_another_are_kept_and_a_first_pick_can_be_removed(page, server):
    open_pile(page, "P106", "Echo")
    press(page, "Neck")
    page.get_by_label("Depth of the neck").fill("13.12")
    page.get_by_label("Depth of the toe").click()
    written(server.folder / "P106.toml", lambda keys: keys["echo"]["pick"][0]["time"].startswith(("1.", "2.0")))
    page.get_by_label("Depth of the toe").fill("38")
    page.get_by_label("Depth of the toe").press("Enter")
    written(server.folder / "P106.toml", lambda keys: "toe" in keys["echo"])
    press(page, "Remove the neck")
    written(server.folder / "P106.toml", lambda keys: "pick" not in keys["echo"])
    press(page, "Back to castwell's own")
    expect(row(page, "Toe")).to_contain_text("castwell")


def test_the_gain_is_drawn_by_the_browser_as_the_library_then_draws_it(page, server):
    open_pile(page, "P105", "Echo")
    echo, bar = plot(page, "Reflectogram"), page.get_by_role("slider", name="Gain at the toe")
    curve, before = "el => el.data[1].y", echo.evaluate("el => [getElement(el).figure, Math.max(...el.data[1].y)]")
    bar.hover()
    page.mouse.down()
    page.mouse.move(bar.bounding_box()["x"] + 200, bar.bounding_box()["y"] + 8, steps=3)
    page.wait_for_function("([el, top]) => Math.max(...el.data[1].y) > 5 * top", arg=[echo.element_handle(), before[1]])
    held, words = echo.evaluate(curve), page.locator(".echo .slider-value").first.inner_text()
    page.mouse.up()
    page.wait_for_function("([el, old]) => getElement(el).shown !== old", arg=[echo.element_handle(), before[0]])
    assert words == f"× {written(server.folder / 'P105.toml', bool)['echo']['gain']:g}"
    assert held == pytest.approx(echo.evaluate(curve), abs=2e-3)


def test_the_points_that_a_criterion_fits_can_be_chosen(page, server):
    open_pile(page, "T1", "Load")
    expect(page.get_by_role("button", name="De Beer")).to_have_attribute("aria-pressed", "true")  # it alone is reached
    expect(page.get_by_role("button", name="Point 1", exact=True)).to_have_attribute("aria-pressed", "true")
    press(page, "Point 1")
    expect(row(page, "De Beer")).to_contain_text("points 2 to")
    plot(page, "Load against settlement").locator(".point").first.click(force=True)
    expect(row(page, "De Beer")).to_contain_text("points 3 to")
    assert written(server.folder / "T1.toml", bool)["load"]["fit_points"]["de_beer"][0] == 3
    assert_fit_to_show(page)


def test_a_load_tests_record_is_shown(page):
    open_pile(page, "T1", "Load")
    expect(plot(page, "Settlement during the test").locator(".scatter")).to_have_count(1)
    press(page, "Creep")
    expect(plot(page, "Creep in each stage").locator(".scatter")).to_have_count(17)  # the first peak is held twice
    press(page, "Stages")
    expect(row(page, "3597")).to_contain_text("loading")
    press(page, "Readings")
    expect(page.get_by_text("Elapsed (min)")).to_be_visible()
    assert_fit_to_show(page)


def test_a_finding_and_a_core_count_in_the_verdict(page, server):
    open_pile(page, "P105")
    press(page, "Finding")
    page.get_by_label("Test", exact=True).fill("<b>sonic</b>")
    page.get_by_label("From").fill("10")
    save(page)
    expect(page.locator(".banner")).to_contain_text("<b>sonic</b>: defect at 10.0 ft")
    expect(plot(page, "Every test on one depth axis").locator(".xtick").filter(has_text="<b>")).to_have_count(1)
    assert written(server.folder / "P105.toml", lambda keys: "finding" in keys)["finding"][0]["top"] == "10 ft"
    press(page, "Remove this finding")
    sign(page, "It was of another pile", "Remove")
    expect(page.locator(".banner")).to_contain_text("Clear")
    press(page, "Core result")
    choose(page, "It found", "neck")
    page.get_by_label("From").fill("20")
    save(page)
    expect(page.locator(".banner")).to_contain_text("Coring: neck at 20.0 ft")


def test_a_slab_follows_its_sliders_and_is_saved_only_when_asked(page, server):
    def allowed():
        return float(page.locator(".tile-number").first.inner_text().split()[0])

    visit(page, "Slab")
    expect(page.locator(".banner")).to_contain_text("Pass")
    plan, planned = server.folder / "raft.toml", allowed()
    before = plan.read_text()
    slide(page, "Blanket", 0.001)
    expect(page.locator(".banner")).to_contain_text("Fail")
    assert allowed() < planned
    assert_fit_to_show(page)
    page.reload()
    expect(page.locator(".banner")).to_contain_text("Fail")
    assert plan.read_text() == before
    press(page, "Undo")
    expect(page.locator(".banner")).to_contain_text("Pass")
    slide(page, "Thickness", 0.5)
    press(page, "Save to the plan")
    written(plan, lambda keys: keys["thickness"] == "9 ft")
    assert plan.read_text() == before.replace('"1.8 m"', '"9 ft"')


def test_any_table_can_be_a_pours_log_and_the_page_follows_it(page, server):
    def log(surface_share):
        rises = [(hour, 30 * (hour / 60) ** 2 * 2.718 ** (2 - hour / 30)) for hour in range(0, 121, 2)]
        rows = [f"{hour},{16 + rise:.1f},{16 + rise * surface_share:.1f}" for hour, rise in rises]
        return {"Mat temperatures.csv": "\n".join(["Time (h),Ch1 (°C),TC1", *rows, ""]).encode()}

    visit(page, "Start")
    drop(page, log(0.7))
    press(page, "Mat temperatures.csv")
    say_it_is(page, "A pour's log")
    for label, option in (("Ch1 (°C) holds", "core"), ("TC1 holds", "top"), ("Unit of TC1", "degC")):
        choose(page, label, option)
    expect(page.get_by_label("Unit of Ch1 (°C)")).to_be_hidden()  # the heading's own unit stands
    save(page)
    row_says(page, "Mat temperatures.csv", "RAFT-A, by hand")
    visit(page, "Slab")
    expect(page.locator(".banner-word")).not_to_contain_text("Fail")
    slider = page.get_by_role("slider", name="Thickness").element_handle()
    (server.folder / "Mat temperatures.csv").write_bytes(log(0.15)["Mat temperatures.csv"])
    expect(page.locator(".banner-word")).to_contain_text("Fail")
    expect(page.locator(".tile.fail")).to_contain_text("Measured")
    assert slider.is_visible()  # new readings take no slider from under the user's hand


def test_a_slab_shows_its_bars_and_gives_its_plan(page, server):
    bars = '\n[reinforcement]\nbar = "#8"\nspacing = "6 in"\ncover = "2 in"\n'
    (server.folder / "raft.toml").write_text((EXAMPLE / "raft.toml").read_text() + bars)
    visit(page, "Slab")
    expect(page.locator(".tile").filter(has_text="crack width")).to_contain_text("Limit 0.012 in")
    slide(page, "Spacing of bars", 0.9)
    expect(page.locator(".slider.moved")).to_have_count(1)
    (server.folder / "raft.toml").write_text((EXAMPLE / "raft.toml").read_text() + bars.replace("6 in", "5 in"))
    slider = page.get_by_role("slider", name="Spacing of bars")
    expect(slider).to_have_attribute("aria-valuetext", "5 in")  # a saved value wins over a slider
    assert_fit_to_show(page)
    with page.expect_download() as download:
        press(page, "Control plan (PDF)")
    assert download.value.path().read_bytes().startswith(b"%PDF")
