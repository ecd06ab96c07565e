"""The server's own guards, tried on a server of our own with forged headers and ill-meant names."""

import json
import re
import socket
import time
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from castwell.app.server import listen
from castwell.cli.serve import _is_job
from castwell.site.editing.new_job import EXAMPLE
from castwell.site.editing.uploads import LIMIT_MB

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport="
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Key": "A" * 22 + "==",
    "Sec-WebSocket-Version": "13",
}


def ask(server, path, headers=None, method="GET", body=None):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=240)
    try:
        connection.request(method, path, body, headers or {})
        reply = connection.getresponse()
        return reply.status, reply.read().decode(errors="replace")
    finally:
        connection.close()


def upload(server, name, content=b"a,b\n1,2\n", headers=None):
    return ask(server, "/upload?" + urlencode({"name": name}), headers, "PUT", content)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != "log.txt"}


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this account can't make links")


def test_it_listens_on_this_computer_alone():
    with listen(0) as listening:
        assert (listening.family, listening.getsockname()[0]) == (socket.AF_INET, "127.0.0.1")


def test_a_port_that_is_taken_is_refused_before_anything_is_made(castwell, server, tmp_path):
    status, _, message = castwell("serve", tmp_path / "new", "--port", server.port)
    assert (status, "is taken" in message, list(tmp_path.iterdir())) == (2, True, [])


def test_a_folder_is_not_taken_for_a_job_by_chance(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "other"\n')
    assert not _is_job(tmp_path)
    (tmp_path / "P1.toml").write_text('diameter = "1 m"\n')
    assert _is_job(tmp_path) and _is_job(EXAMPLE)


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_its_own_pages_are_answered(server, name):
    own = {"Host": f"{name}:{server.port}", "Origin": f"http://{name}:{server.port}", "Sec-Fetch-Site": "same-origin"}
    assert ask(server, "/", own)[0] == 200
    assert ask(server, SOCKET + "websocket", own | UPGRADE)[0] == 101


def test_a_link_on_another_site_opens_a_page_but_no_report(server):
    followed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert [ask(server, path, followed)[0] for path in ("/site", "/download?file=site-report.pdf")] == [200, 403]


@pytest.mark.parametrize(
    "forged",
    [
        {"Host": "evil.example:{port}"},
        {"Host": "evil.example:{port}", "Origin": "http://evil.example:{port}"},
        {"Host": "127.0.0.1.evil.example"},
        {"Host": "evil.example", "X-Forwarded-Host": "127.0.0.1"},
        {"Origin": "http://evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(server, forged):
    forged = {name: value.format(port=server.port) for name, value in forged.items()}
    for path in ("/", "/static/app.css", "/download?file=site-report.pdf", SOCKET + "polling"):
        assert ask(server, path, forged)[0] == 403
    assert ask(server, SOCKET + "websocket", forged | UPGRADE)[0] == 403
    assert upload(server, "forged.csv", headers=forged)[0] == 403
    assert not (server.folder / "forged.csv").exists()


@pytest.mark.parametrize(
    "name",
    ["../a.csv", "a/../../a.csv", "..\\a.csv", "{beside}/a.csv", "C:a.csv", ".castwell/drafts.json", "", "a\0.csv",
     "NUL.csv", "castwell.sqlite", "Castwell.sqlite-journal", "a" * 300, "a/" * 20 + "a.csv"],
)  # fmt: skip
def test_an_upload_stays_in_the_job(server, name):
    before = files(server.folder.parent)
    status, reply = upload(server, name.format(beside=server.folder.parent))
    assert (status, "refused" in json.loads(reply), files(server.folder.parent)) == (400, True, before)


def test_an_upload_follows_no_link_out(server, tmp_path):
    (tmp_path / "theirs.csv").write_text("theirs")
    link(server.folder / "door", tmp_path)
    link(server.folder / "window.csv", tmp_path / "theirs.csv")
    for name in ("door/new.csv", "door/theirs.csv", "window.csv"):
        assert "outside the job's folder" in upload(server, name)[1]
    assert files(tmp_path) == {tmp_path / "theirs.csv": b"theirs"}


def test_an_oversized_upload_is_refused_before_it_is_sent(server):
    status, reply = upload(server, "huge.csv", None, {"Content-Length": str(LIMIT_MB * 10**6 + 1)})
    assert (status, f"{LIMIT_MB} MB" in reply) == (400, True)


def test_a_replaced_file_is_kept(server):
    replies = [json.loads(upload(server, "logs/a.csv", content)[1]) for content in (b"one", b"one", b"two")]
    assert [bool(reply["kept"]) for reply in replies] == [False, False, True]
    assert [(server.folder / name).read_bytes() for name in (replies[2]["kept"], "logs/a.csv")] == [b"one", b"two"]


def test_nothing_outside_is_served_or_read(server):
    secret = server.folder.parent / "secret.csv"
    secret.write_text("hidden_heading,other\n" + "1,2\n" * 20)
    link(server.folder / "B.csv", secret)
    piles = {"A": "../secret.csv", "B": "B.csv", "C": secret.as_posix(), "D": "../*.csv"}
    for name, readings in piles.items():
        keys = f'diameter = "1 m"\nlength = "9 m"\n[thermal]\ncover = "90 mm"\nreadings = "{readings}"\n'
        assert upload(server, f"{name}.toml", keys.encode())[0] == 200
    for name in piles:
        deadline = time.monotonic() + 240
        while "was refused" not in (shown := ask(server, f"/pile?name={name}")[1]):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert re.search("outside the job", shown) and "hidden_heading" not in shown
    for path in (
        "/download?file=../../../secret.csv",
        "/static/../server.py",
        "/static/%2e%2e/server.py",
        "/B.csv",
        "/../secret.csv",
    ):
        assert not re.search("hidden_heading|USUAL_PORT", ask(server, path)[1])
