"""What a user does in the browser."""

import base64
import time
import tomllib

from playwright.sync_api import expect

from tests.app.conftest import PATIENCE_S

_DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, content] of Object.entries(files))
        dataTransfer.items.add(new File([Uint8Array.from(atob(content), (each) => each.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page, files):
    page.evaluate(_DROP, {name: base64.b64encode(content).decode() for name, content in files.items()})


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def visit(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def open_pile(page, name, test=None):
    visit(page, "Site")
    press(page.get_by_role("region", name="Piles"), name)
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Pile {name}")
    if test:
        page.get_by_role("tab", name=test).click()


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("listbox")).to_have_count(0)


def say_it_is(page, kind):
    """In a file's dialog, which then reads the columns anew."""
    choose(page, "This file is", kind)
    expect(page.get_by_role("heading", name=f"Columns: {kind}")).to_be_visible()


def save(page, verb="Save"):
    press(page.get_by_role("dialog"), verb)
    expect(page.get_by_role("dialog")).to_have_count(0)


def sign(page, why, verb):
    page.get_by_role("dialog").last.get_by_label("Why").fill(why)
    page.get_by_role("dialog").last.get_by_label("Your name").fill("A. Engineer")
    count = page.get_by_role("dialog").count()
    press(page.get_by_role("dialog").last, verb)
    expect(page.get_by_role("dialog")).to_have_count(count - 1)


def row(page, text):
    return page.get_by_role("row").filter(has=page.get_by_text(text, exact=True))


def row_says(page, name, text):
    """While a file moves from one table to another, it has a row in both for a moment."""
    expect(row(page, name).filter(has_text=text).first).to_be_visible()


def plot(page, name):
    found = page.get_by_role("figure", name=name).and_(page.locator("[data-drawn]"))
    found.wait_for()
    return found


def slide(page, name, share):
    """Click so far along a slider."""
    bar = page.get_by_role("slider", name=name)
    bar.click(position={"x": share * bar.bounding_box()["width"], "y": 8})


def drag(page, handle, right):
    handle.scroll_into_view_if_needed()
    box = handle.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + right, y, steps=4)
    page.mouse.up()


def settled(page):
    expect(page.locator(".status")).to_have_text("Up to date")


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path()


def written(path, holds):
    """The keys of a TOML file, once they satisfy ``holds``."""
    deadline = time.monotonic() + PATIENCE_S
    while not (path.exists() and holds(keys := tomllib.loads(path.read_text()))):
        assert time.monotonic() < deadline, path.exists() and path.read_text()
        time.sleep(0.05)
    return keys
