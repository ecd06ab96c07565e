import os
import re
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_S = int(os.environ.get("CASTWELL_PATIENCE_S", 120))  # only a failure, or compiling the solvers, takes so long
CHROMIUMS, FIREFOXES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge"), ("firefox", "firefox-esr")
NO_GRAPHICS_CARD = ["--enable-unsafe-swiftshader", "--disable-gpu-compositing"]

LAG_MS = int(os.environ.get("CASTWELL_LAG_MS", 0))
_LAGGING = """const { send } = WebSocket.prototype;
const { set } = Object.getOwnPropertyDescriptor(WebSocket.prototype, "onmessage");
WebSocket.prototype.send = function (data) { setTimeout(() => send.call(this, data), LAG_MS); };
Object.defineProperty(WebSocket.prototype, "onmessage", {
    set(take) { set.call(this, (message) => setTimeout(take, LAG_MS, message)); },
});"""


class Server:
    """`castwell serve` in a process of its own."""

    def __init__(self, folder, log, program=("-m", "castwell")):
        self.folder, self.log, self.program, self.port = folder, log, program, 0
        self.start()

    def start(self):
        command = [sys.executable, *self.program, "serve", self.folder, "--port", str(self.port), "--no-browser"]
        ours = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
        ours["CASTWELL_HOME"] = str(self.log.parent / "no firm")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, cwd=self.log.parent, env=ours)
        deadline = time.monotonic() + PATIENCE_S
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+)\s", self.log.read_text())):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)
        self.address, self.port = found[0].strip(), int(found[1])

    def stop(self):
        self.process.terminate()
        self.process.wait(PATIENCE_S)
        assert "Traceback" not in self.log.read_text()


@pytest.fixture(scope="module")
def program():
    return "-m", "castwell"


@pytest.fixture(scope="module")
def server(tmp_path_factory, program):
    """On an empty job. What lies beside the job's folder is outside it."""
    place = tmp_path_factory.mktemp("app")
    served = Server(place / "job", place / "log.txt", program)
    yield served
    served.stop()


@pytest.fixture(scope="module")
def browser():
    """Chromium; or with CASTWELL_BROWSER=firefox the installed Firefox, through WebDriver BiDi."""
    firefox = os.environ.get("CASTWELL_BROWSER") == "firefox"
    if (program := next(filter(None, map(shutil.which, FIREFOXES if firefox else CHROMIUMS)), None)) is None:
        pytest.skip("no browser is on PATH. Install Chromium, for example with `sudo apt-get install chromium`.")
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        options = {"executable_path": program, "timeout": 1000 * PATIENCE_S}
        if firefox:
            yield playwright.firefox.launch(channel="moz-firefox", **options)
        else:
            yield playwright.chromium.launch(args=NO_GRAPHICS_CARD, **options)


@pytest.fixture(scope="module")
def tab(browser, server):
    page = browser.new_page(viewport={"width": 1366, "height": 900}, base_url=server.address, reduced_motion="reduce")
    page.set_default_timeout(1000 * PATIENCE_S)
    if LAG_MS:  # as on a busy computer: it shows up a test that acts on what the server has since drawn anew
        page.add_init_script(f"{{ const LAG_MS = {LAG_MS}; {_LAGGING} }}")
    yield page
    page.close()


@pytest.fixture
def page(tab, server):
    """Whatever a test does, the page throws no error and asks nothing of another origin."""
    asked, errors = [], []
    listeners = {
        "request": lambda request: asked.append(request.url),
        "websocket": lambda socket: asked.append(socket.url),
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: "Content Security Policy" in message.text and errors.append(message.text),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    if tab.get_by_role("dialog").count():  # a test that failed must not block the next
        tab.reload()
    assert [each for each in errors if "/_nicegui_ws/" not in str(each)] == []  # Firefox tells of a server that stops
    own = re.compile(rf"data:|(blob:)?(http|ws)://127\.0\.0\.1:{server.port}/")
    assert [url for url in asked if not own.match(url)] == []
