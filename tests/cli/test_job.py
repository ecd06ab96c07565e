import json
import re

import pytest

from castwell.site.editing.new_job import EXAMPLE


def test_the_demo_has_all_four_methods_and_finds_what_was_put_in(castwell, tmp_path):
    before = set(EXAMPLE.rglob("*"))
    status, out, err = castwell("demo", "--out", tmp_path)
    assert (status, set(EXAMPLE.rglob("*"))) == (0, before)
    assert dict(re.findall(r"^ ?(\S+) +(clear|anomaly|inconclusive|pass|marginal|fail) ", out, re.MULTILINE)) == {
        "P102": "anomaly",
        "P103": "anomaly",
        "W301": "anomaly",
        "P104": "inconclusive",
        "A201": "clear",
        "A202": "clear",
        "A203": "clear",
        "P101": "clear",
        "P105": "clear",
        "P106": "clear",
        "T1": "clear",
        "RAFT-A": "pass",
    }
    assert "No readings were matched to P107" in err
    page = (tmp_path / "site-report.html").read_text("utf-8")
    assert all(
        words in page for words in ("echo test confirms it", "Sonic logging confirms it", "supersedes", "Davisson")
    )


@pytest.mark.parametrize(("units", "diameter"), [("si", 1.2), ("us", 1.2192)])
def test_the_template_is_a_job_and_so_is_every_line_that_it_offers(castwell, tmp_path, units, diameter):
    from castwell.site import open_job

    assert castwell("init", tmp_path, "--units", units)[0] == 0
    status, out, _ = castwell("check", tmp_path, "--json")
    assert (status, [(pile["pile"], pile["tested"]) for pile in json.loads(out)]) == (0, [("P001", False)])
    for path in tmp_path.glob("*.toml"):
        path.write_text(re.sub(r'(?m)^# (?=\[|[\w"]+ = )', "", path.read_text("utf-8")), "utf-8")
    edited = (tmp_path / "job.toml").read_bytes()
    (entry,) = open_job(tmp_path).entries
    assert (entry.error, entry.file.pile.diameter_m, len(entry.findings)) == (None, diameter, 1)
    assert (castwell("init", tmp_path)[0], (tmp_path / "job.toml").read_bytes()) == (0, edited)


def test_from_check_to_issue(castwell, tmp_path):
    job = tmp_path / "job"
    castwell("init", job, "--example")
    assert castwell("init", job, "--example")[0] == 2
    for name in ("raft.toml", "T1.toml"):
        (job / name).unlink()
    assert castwell("decide", job, "p-102", "investigate", "--comment", "Core it")[0] == 0
    status, out, _ = castwell("confirm", job, "P102", "--defect", "neck", "--top", "31 ft")
    assert (status, bool(re.search(r"Thermal +1 +0", out))) == (0, True)
    status, _, err = castwell("issue", job, "--out", tmp_path / "out", "--details", "none")
    assert (status, "no longer stand: P102" in err, "Revision 1, issued" in err) == (0, True, True)
    assert "Core it" in castwell("history", job, "P102")[1]
    assert "B. Checker" in castwell("history", job)[1]
    assert "not analysed again" in castwell("check", job)[2]


def test_every_kind_of_path_gives_the_same_test(castwell):
    def echo(*arguments):
        results = json.loads(castwell(*arguments, "--json")[1])
        result = next(each for each in results if each["pile"] == "P105")
        return result.get("tests", {"echo": result})["echo"]["toe_ms"]

    bare = [EXAMPLE / "echo" / "P105.csv", "--diameter", "900 mm", "--length", "12 m"]
    toes = {echo("check", *bare), echo("echo", "check", *bare), echo("echo", "check", EXAMPLE / "schedule.csv")}
    assert toes == {echo("echo", "check", EXAMPLE)} != {None}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("schedule.csv", b"", "empty"),
        ("schedule.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("schedule.xlsx", b"PK\x03\x04 cut off", "damaged"),
        ("schedule.csv", b"pile,length (m)\n" + b"P,1\n" * 20_001, "limit is 20,000"),
        ("job.toml", b'firm = "X"', "belongs under [job]"),
        ("notes.txt", b"nothing", "castwell init"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_job_that_cannot_be_read_is_refused_and_left_untouched(castwell, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    status, _, err = castwell("check", tmp_path, "--out", tmp_path / "out")
    assert (status, cause in err, [path.name for path in tmp_path.iterdir()]) == (2, True, [name])
