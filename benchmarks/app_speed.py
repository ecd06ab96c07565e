"""The app on a job of 500 piles, in Chromium: python benchmarks/app_speed.py [PILES]

It times the page while the job is first analysed. Then it times each action, from the user's event to the drawn plot,
beside the library call behind it and one redraw of the same plots by Plotly alone.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from site_jobs import write_job

from castwell.site.editing.descriptions import try_slab
from castwell.site.editing.new_job import EXAMPLE
from castwell.site.job.folder import open_job
from castwell.site.methods import method_named
from castwell.slab import check_pour, find_limit

REPEATS = 9
HELPERS = """
window.stalls = [];
new PerformanceObserver((list) => stalls.push(...list.getEntries().map((task) => task.duration)))
    .observe({ type: "longtask" });
window.labelled = (selector, text) =>
    [...document.querySelectorAll(selector)].find((each) => each.textContent === text);
window.timed = (act, isDone) => new Promise((resolve) => {
    const began = performance.now();
    const watcher = new MutationObserver(() => isDone() && (watcher.disconnect(), resolve(performance.now() - began)));
    const attributeFilter = ["data-drawn", "aria-pressed", "class"];
    watcher.observe(document.body, { subtree: true, childList: true, attributeFilter });
    act();
});
window.drawn = (name) => +(document.querySelector(`.plot[aria-label^="${name}"]`)?.dataset.drawn ?? 0);
window.opened = (target, ...names) => timed(() => target.click(), () => names.every(drawn));
window.slid = (name, plot) => {
    const slider = document.querySelector(`[role=slider][aria-label="${name}"]`), before = drawn(plot);
    const key = new KeyboardEvent("keydown", { key: "ArrowRight", keyCode: 39, bubbles: true });
    return timed(() => slider.dispatchEvent(key), () => drawn(plot) > before);
};
window.redrawn = async (anew, ...names) => {
    const { Plotly } = await import("nicegui-plotly");
    let total = 0;
    for (const name of names) {
        const shown = document.querySelector(`.plot[aria-label^="${name}"]`), figure = getElement(shown).figure;
        const copy = shown.parentElement.appendChild(document.createElement("div"));
        copy.style.cssText = `position: fixed; top: 0; width: ${shown.clientWidth}px; height: ${shown.clientHeight}px`;
        if (!anew) await Plotly.newPlot(copy, JSON.parse(figure));
        const parsed = JSON.parse(figure), began = performance.now();
        await Plotly.react(copy, parsed);
        total += performance.now() - began;
        Plotly.purge(copy), copy.remove();
    }
    return total;
};
"""
AXIS, ECHO, SLAB = "Every test", "Reflectogram", "Temperatures and"
THERMAL = ("Temperatures along", "The pile in three", "Temperatures through")


def milliseconds(call):
    began = time.perf_counter()
    call()
    return 1e3 * (time.perf_counter() - began)


def solve(path, changes):
    """What the Slab page works out while a slider moves."""
    plan = try_slab(path, changes)
    return check_pour(plan, advise=False), find_limit(plan, sensitivity=False)


def rest(page):
    page.locator(".status.idle").wait_for()
    page.wait_for_timeout(400)


def while_analysing(page):
    """A click on a count goes to the server, which filters the table and answers."""
    began, clicks = time.perf_counter(), []
    page.locator(".tile.waiting").wait_for()
    page.locator(".plot[data-drawn]").wait_for()
    page.evaluate("stalls.length = 0")
    click = """() => {
        const tile = () => document.querySelector(".tile.waiting:not(.hidden)"), before = tile()?.ariaPressed;
        return before && timed(() => tile().click(), () => tile()?.ariaPressed !== before);
    }"""
    while taken := page.evaluate(click):
        clicks.append(taken)
        page.wait_for_timeout(500)
    stalls = page.evaluate("stalls")
    rest(page)
    print(f"Analysed in {time.perf_counter() - began:.0f} s. Meanwhile, {len(clicks)} clicks were answered in a median")
    print(
        f"of {median(clicks):.0f} ms, at worst {max(clicks):.0f}. The longest stall was {max([0, *stalls]):.0f} ms.\n"
    )


def actions(page, folder):
    """Each action's times: in the app, in the library, and for a redraw."""
    job, times = open_job(folder), {}

    def note(action, script, call, anew, *plots):
        app = page.evaluate(script)
        page.wait_for_timeout(400)
        redraw = page.evaluate("names => redrawn(...names)", [anew, *plots])
        times.setdefault(action, []).append((app, milliseconds(call), redraw))

    for entry in job.entries[: REPEATS + 1]:  # each is opened for the first time
        page.get_by_role("navigation").get_by_role("link", name="Site").click()
        page.get_by_label("Find a pile").fill(entry.name)
        page.get_by_role("button", name=entry.name, exact=True).wait_for()
        rest(page)
        calls = {name: lambda n=name, e=entry: method_named(n).analyse(e.file) for name in ("thermal", "echo")}
        row = f"labelled('.piles button', '{entry.name}')"
        note("open a pile", f"opened({row}, '{AXIS}')", lambda c=calls: [each() for each in c.values()], True, AXIS)
        note(
            "open its thermal test",
            f"opened(labelled('.q-tab__label', 'Thermal'), ...{list(THERMAL)})",
            calls["thermal"],
            True,
            *THERMAL,
        )
        note("move the time", f"slid('Time after the pour', '{THERMAL[0]}')", lambda: None, False, THERMAL[0])
        page.get_by_role("tab", name="All tests").click()
        rest(page)
        note("open its echo test", f"opened(labelled('.q-tab__label', 'Echo'), '{ECHO}')", calls["echo"], True, ECHO)
        echo = calls["echo"]()
        trace = echo.stack.trace
        note(
            "move the gain",
            f"slid('Gain at the toe', '{ECHO}')",
            lambda e=echo, t=trace: e.display.apply(t.time_ms, t.velocity),
            False,
            ECHO,
        )
    page.get_by_role("navigation").get_by_role("link", name="Slab").click()
    page.locator(".knobs").wait_for()
    page.locator(".banner").wait_for()
    for step in range(1, REPEATS + 2):
        rest(page)
        thicker = {"thickness": f"{1.8 + 0.05 * step:.2f} m"}
        note(
            "move a slab's thickness",
            f"slid('Thickness', '{SLAB}')",
            lambda t=thicker: solve(folder / "raft.toml", t),
            False,
            SLAB,
        )
    return {action: [median(column) for column in zip(*rows[1:], strict=True)] for action, rows in times.items()}


def main(count, folder):
    shutil.copy(EXAMPLE / "raft.toml", write_job(folder, count))
    command = [sys.executable, "-m", "castwell", "serve", folder, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
            )
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(600_000)
            page.add_init_script(HELPERS)
            page.goto(re.search(r"http://\S+", server.stderr.readline())[0] + "/site")
            while_analysing(page)
            print(f"{f'median of {REPEATS}, in ms':26}    app  library   redraw  app/(3 l + r)  app/(l + r)")
            for action, (app, call, redraw) in actions(page, folder).items():
                ratios = f"{app / (3 * call + redraw):15.2f}{app / (call + redraw):13.2f}"
                print(f"{action:26}{app:7.0f}{call:9.1f}{redraw:9.0f}{ratios}")
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 500, Path(scratch))
