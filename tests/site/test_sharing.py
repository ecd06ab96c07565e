import json
import re
import shutil
import zipfile

import pytest

from castwell.core.errors import InputError
from castwell.site import History, check_job, confirm, evaluate_shared, share
from castwell.site.editing.new_job import EXAMPLE
from castwell.site.sharing import archive
from castwell.site.sharing.scoring import check_shared

JOB = """
timezone = "Pacific/Chatham"
job = { name = "Zqx bridge", client = "Zqx council", author = "Zqx" }
"""
PILE = """
diameter = "900 mm"
length = "10.5 m"
cast = 2026-03-02T11:00:00
head_elevation = "731.137 m"
position = ["481516.234 m", "623421.087 m"]
zone = "Zqx pier"
layer = [{ top_elevation = "731.9 m", description = "ZQX FORMATION: stiff CLAY" }, { top = "6 m", description = "Zqx" }]
concrete = { name = "Zqx mix", cement = "380 kg/m3" }
finding = [{ source = "Zqx rig", top = "2 m", shows = "remark", note = "Zqx" }]
structure.load = [{ axial = "1 MN", case = "Zqx" }]
[thermal]
readings = "zqx-heat.csv"
cover = "100 mm"
instrument = "Zqx logger"
azimuths = { zqxa = 0, zqxb = 90, zqxc = 180, zqxd = 270 }
leave_out = [{ wire = "zqxb", top = "3.1 m", bottom = "3.2 m", reason = "Zqx" }]
shift = [{ wire = "zqxc", down = "0.02 m", reason = "Zqx" }]
dismiss = [{ top = "1 m", bottom = "2 m", reason = "Zqx" }]
[echo]
readings = ["zqx-a.csv", "zqx-b.csv"]
head_elevation = "731.037 m"
tested = 2026-03-16
leave_out = "zqx-b.csv 2"
pick = [{ kind = "neck", depth = "5 m", reason = "Zqx" }]
"""
LOADED = """
calibration = [{ instrument = "Zqx cell", certificate = "Zqx", valid_until = 2026-02-01 }]
reaction = "Zqx anchors"
"""


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """A job with a telltale word in every place that takes one; its file; and what `share` said."""
    folder = tmp_path_factory.mktemp("Zqx")
    (folder / "job.toml").write_text(JOB)
    (folder / "Zqx1.toml").write_text(PILE)
    heat = (EXAMPLE / "thermal/P101.csv").read_text()
    (folder / "zqx-heat.csv").write_text(re.sub(r"(?m)^(\d),", lambda wire: f"zqx{'abcd'[int(wire[1]) - 1]},", heat))
    for name in ("a", "b"):
        shutil.copy(EXAMPLE / "echo/P101.csv", folder / f"zqx-{name}.csv")
    shutil.copytree(EXAMPLE / "load", folder / "load")
    loaded = (EXAMPLE / "T1.toml").read_text().replace("[load]", f"[load]\nreadings = 'load/T1.csv'{LOADED}")
    (folder / "Zqx2.toml").write_text(f'diameter = "1200 mm"\nlength = "48 m"\n{loaded}')
    confirm(check_job(folder, history=History(folder)), "Zqx1", None, source="Zqx Coring Ltd", note="Zqx", by="Zqx")
    site, out = check_job(folder, history=History(folder)), tmp_path_factory.mktemp("out") / "shared.zip"
    return site, out, share(site, out, ["Zqx1", "Zqx2"])


def test_nothing_private_is_in_the_file(private):
    site, out, _ = private
    assert [list(pile.tests) for pile in site.piles] == [["thermal", "echo"], ["load"]]
    with zipfile.ZipFile(out) as file:
        assert {member.date_time for member in file.infolist()} == {(1980, 1, 1, 0, 0, 0)}
        texts = {name: file.read(name).decode() for name in file.namelist()}
    for name, text in texts.items():
        assert not re.search(
            r"(?i)zqx|chatham|bh1|\.csv|\.toml|\d{4}-\d\d|\d\d:\d\d|731\.[019]|481516\.|623421\.", text
        ), name
        if name.endswith(".csv"):
            assert re.fullmatch(r'[-+\d.,e\n"]*', text.partition("\n")[2]), name
    assert "zqx" not in " ".join(texts).lower()
    pile = json.loads(texts["pile-001/pile.json"])
    assert pile["outcomes"] == [{"kind": "sound", "by": "coring", "top_m": None, "bottom_m": None}]
    assert pile["design"]["layer"] == [{"top": "0 m", "description": "clay"}, {"top": "6 m", "description": "other"}]


def test_a_shared_test_gives_the_original_result(private):
    site, out, said = private
    assert [note.code for note in said.notes] == ["share.no_outcome"]
    file = archive.SharedFile(out)
    for name, folder in said.folders.items():
        pile, tables = file.parcel(folder)
        for method, original in site.pile(name).tests.items():
            again = check_shared(pile.design, method, pile.tests[method], tables[method], blind=False)
            reasons = [{each.code for each in result.weighing("fault", "doubt")} for result in (again, original)]
            assert (again.verdict, reasons[0]) == (original.verdict, reasons[1])
            same = {"defects", "limits", "head_m", "age_h", "peak", "toe_ms", "blows_used", "criteria", "ground"}
            kept = [
                result.model_dump(include=same, exclude={"ground": {"borehole", "toe_description"}})
                for result in (again, original)
            ]
            assert kept[0] == kept[1]


def test_scoring_is_blind_to_the_engineers_picks(private):
    site, out, _ = private
    assert site.pile("Zqx1").tests["echo"].verdict == "anomaly"
    echo = evaluate_shared(out, method="echo").methods["echo"]
    assert (echo["anomaly"], echo["changed"], echo["false_alarm"]) == (0, 1, 0)


@pytest.fixture
def shared(castwell, job, tmp_path):
    site = check_job(job, history=History(job))
    confirm(site, "A3", "necking", source="core", top_m=site.pile("A3").defects[0].top_m)
    confirm(site, "A2", "void", source="digging", top_m=6)
    confirm(site, "A1", None, source="core")
    assert castwell("share", job, "--out", tmp_path / "in" / "a.zip")[0] == 0
    return tmp_path / "in" / "a.zip"


def test_a_folder_is_scored_once_for_each_pile(castwell, job, shared):
    assert castwell("share", job, "A3", "--out", shared.with_name("again.zip"))[0] == 0
    before = shared.read_bytes()
    assert (castwell("share", job, "--out", shared)[0], shared.read_bytes()) == (2, before)
    for command in (["evaluate"], ["echo", "evaluate"]):
        score = json.loads(castwell(*command, shared.parent, "--json")[1])
        echo = score["methods"]["echo"]
        assert (score["piles"], score["repeated"]) == (3, 1)
        assert (echo["found"], echo["missed"], echo["rightly_clear"], echo["changed"]) == (1, 1, 1, 0)


def test_a_job_with_no_outcome_is_refused_and_nothing_is_written(job, tmp_path):
    with pytest.raises(InputError) as refused:
        share(check_job(job), tmp_path / "out.zip")
    assert (refused.value.code, (tmp_path / "out.zip").exists()) == ("share.no_outcomes", False)


def test_a_bad_file_is_named_and_stops_no_other(shared, monkeypatch):
    def changed(name, change):
        path = shared.with_name("bad.zip")
        with zipfile.ZipFile(shared) as source, zipfile.ZipFile(path, "w") as target:
            for member in source.namelist():
                if data := change(source.read(member)) if member.endswith(name) else source.read(member):
                    target.writestr(member, data, zipfile.ZIP_DEFLATED)
        return path

    monkeypatch.setattr(archive, "TABLE_MB", 1)
    for name, change, code, piles in [
        ("share.json", lambda data: data.replace(b'"format":1', b'"format":2'), "share.newer", 0),
        ("share.json", lambda data: data.replace(b'"piles":3', b'"piles":99999'), "share.too_much", 0),
        ("share.json", lambda data: None, "share.damaged", 0),
        ("001/pile.json", lambda data: data[:40], "share.damaged", 2),
        ("001/pile.json", lambda data: data.replace(b'"keys": {', b'"keys": {"model": "x"'), "share.damaged", 2),
        ("001/echo-blow.csv", lambda data: data + b"1,2,3\n" * 200_000, "share.too_much", 2),
        ("001/echo-blow.csv", lambda data: data + b"a,b,c\n", "share.damaged", 2),
        ("001/echo-blow.csv", lambda data: data[:200], "share.damaged", 2),
    ]:
        score = evaluate_shared(changed(name, change))
        assert ([(error.code, error.path.name) for error in score.refusals], score.piles) == (
            [(code, "bad.zip")],
            piles,
        )
    shared.with_name("bad.zip").write_bytes(shared.read_bytes()[:999])
    score = evaluate_shared(shared.parent)
    assert ([error.code for error in score.refusals], score.piles) == (["share.damaged"], 3)


def test_a_real_bidirectional_test_keeps_its_gauges_and_its_ground(shared_data, tmp_path):
    shutil.copytree(shared_data / "load" / "exim-bank", tmp_path / "job" / "load")
    test = 'readings = "load/*.csv"\ncell_depth = "48.5 m"\naxial_stiffness = "60 GN"'
    (tmp_path / "job/TP1.toml").write_text(f'width = "2.8 m"\nthickness = "0.8 m"\nlength = "65.3 m"\n[load]\n{test}')
    share(site := check_job(tmp_path / "job"), tmp_path / "a.zip", ["TP1"])
    pile, tables = archive.SharedFile(tmp_path / "a.zip").parcel("pile-001")
    again, original = (
        check_shared(pile.design, "load", pile.tests["load"], tables["load"], blind=False),
        site.piles[0].tests["load"],
    )
    assert (again.verdict, again.base, again.ground.toe_n) == (original.verdict, original.base, original.ground.toe_n)
    assert again.gauges.levels == original.gauges.levels
