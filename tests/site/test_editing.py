import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castwell.core.errors import InputError
from castwell.core.files import FENCE
from castwell.site.editing import descriptions as editing
from castwell.site.editing.new_job import write_example, write_template
from castwell.site.editing.previews import headings_of, preview
from castwell.site.editing.toml_text import changed_text
from castwell.site.job.folder import open_job
from castwell.site.job.keys import look_up

TEXT = st.text().filter(lambda text: "\N{NO-BREAK SPACE}" not in text)  # which is read as a space


@pytest.fixture
def folder(tmp_path):
    write_example(tmp_path / "job")
    return tmp_path / "job"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_comments_letter_case_and_line_endings_stay(tmp_path, ending, encoding):
    text = '# Ours.\n[Job]\nName = "Old"  # the façade\n\n# Defaults.\n'
    text += '[THERMAL]\nCage-Diameter = "1 m"\nlimits = { min_cover = "50 mm" }\n'
    (tmp_path / "job.toml").write_bytes(text.replace("\n", ending).encode(encoding))
    changes = {
        "job.name": "New",
        "job.client": "Them",
        "thermal.cage_diameter": "0.9 m",
        "thermal.limits.min_cover": "2 in",
    }
    editing.edit_job(tmp_path, changes)
    for old, new in (("Old", "New"), ("façade\n", 'façade\nclient = "Them"\n'), ("1 m", "0.9 m"), ("50 mm", "2 in")):
        text = text.replace(old, new)
    assert (tmp_path / "job.toml").read_bytes() == text.replace("\n", ending).encode()


@pytest.mark.parametrize(
    "start",
    [
        "",
        'thermal.cover = "1 in"\necho.gain = 2\nthermal.wires = 4\n',
        'thermal = { cover = "1 in" }\necho = { gain = 2 }\n',
        '[thermal.limits]\nmin_cover = "1 in"\n[job]\n',
        None,
    ],
)
def test_keys_land_in_their_tables_however_those_are_written(tmp_path, start):
    write_template(tmp_path) if start is None else (tmp_path / "job.toml").write_text(start)
    changes = {"units": "us", "thermal.cover": "4 in", "thermal.limits.max_temperature": "160 degF", "job.name": "J"}
    picks = [{"kind": "neck", "depth": "2 m"}]
    editing.edit_job(tmp_path, changes | {"echo.gain": None, "echo.pick": picks})
    keys = tomllib.loads((tmp_path / "job.toml").read_text())
    found = keys["units"], keys["thermal"]["cover"], keys["thermal"]["limits"]["max_temperature"], keys["job"]["name"]
    assert (found, keys["echo"]["pick"]) == (tuple(changes.values()), picks)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(heading=TEXT, words=TEXT)
def test_any_text_comes_back_as_it_was(tmp_path_factory, heading, words):
    folder = tmp_path_factory.mktemp("text")
    editing.edit_job(folder, {("columns", heading): "depth (m)"})
    editing.edit_job(folder, {"job.client": words})
    job = open_job(folder)
    assert (job.details.client, job.defaults) == (words, {"columns": {heading: "depth (m)"}})


def test_what_is_wrong_is_never_written(folder, monkeypatch):
    monkeypatch.setenv(FENCE, str(folder.resolve()))
    job, before = open_job(folder), contents(folder)
    attempts = {
        "no unit": lambda: editing.edit_pile(job, "P101", {"length": "12"}),
        "Did you mean": lambda: editing.edit_pile(job, "P103", {"thermal.covr": "1 in"}),
        "high_pass must be below": lambda: editing.edit_pile(
            job, "P101", {"echo.low_pass": "9 Hz", "echo.high_pass": "1 kHz"}
        ),
        "bottom must not": lambda: editing.edit_pile(
            job, "P101", {"finding": [{"source": "a", "top": "2 m", "bottom": "1 m"}]}
        ),
        "already has": lambda: editing.edit_pile(job, "p-101", {"diameter": "1 m"}),
        "not a time zone": lambda: editing.edit_job(folder, {"timezone": "Mars"}),
        "outside the job's folder": lambda: editing.edit_job(folder, {"job.logo": "../logo.png"}),
        "85 %": lambda: editing.edit_slab(folder / "raft.toml", {"concrete.slag": "70 %"}),
    }
    for cause, attempt in attempts.items():
        with pytest.raises(InputError, match=cause):
            attempt()
    assert contents(folder) == before


def test_a_broken_file_is_left_for_its_owner(tmp_path):
    (tmp_path / "job.toml").write_text("name = oops")
    with pytest.raises(InputError, match="not valid TOML"):
        editing.edit_job(tmp_path, {"units": "us"})
    assert (tmp_path / "job.toml").read_text() == "name = oops"


@pytest.mark.parametrize("name", ["N1", "raft", "JOB", "../up", "COM1", "a/b"])
def test_a_new_pile_gets_one_file_of_its_own(folder, name):
    job, before = open_job(folder), contents(folder)
    editing.edit_pile(job, name, {"diameter": "1 m"})
    editing.edit_pile(job, name, {"length": "9 m"})  # with the job as it was before that file
    (new,) = contents(folder.parent).items() - before.items()
    pile = open_job(folder).entry(name).file.pile
    assert (new[0].parent, new[0] in before, pile.diameter_m, pile.length_m) == (folder, False, 1, 9)


def test_a_trial_is_the_pile_that_saving_gives(folder):
    job, changes = open_job(folder), {"thermal.cover": None, "length": "15.5 m"}
    tried = editing.try_pile(job, "P103", changes)
    assert tried.tables["thermal"]["cover"] == "100 mm"  # the job's again
    editing.edit_pile(job, "P103", changes)
    saved = open_job(folder).entry("P103").file
    assert (tried.pile, tried.tables["thermal"]) == (saved.pile, saved.tables["thermal"])


def test_a_list_of_tables_keeps_the_comments_of_those_that_stay(folder):
    (folder / "P101.toml").write_text('[[finding]]\nsource = "a"\ntop = "1 m"  # sure\n\n[echo]\ngain = 2\n')
    job, first, second = open_job(folder), {"source": "a", "top": "1 m"}, {"source": "b", "top": "2 m"}
    for findings in ([first, second], [first], [second, first]):
        editing.edit_pile(job, "P101", {"finding": findings})
        assert editing.own_keys(job, "P101") == {"finding": findings, "echo": {"gain": 2}}
        assert '"1 m"  # sure' in (folder / "P101.toml").read_text()


@pytest.mark.parametrize("units", ["si", "us"])
def test_a_new_pour_is_one_of_the_jobs(tmp_path, units):
    paths = [editing.new_slab(tmp_path, name, units) for name in ("Raft 1", "Raft 2")]
    with pytest.raises(InputError) as refused:
        editing.new_slab(tmp_path, "raft-1", units)
    assert refused.value.code == "edit.name_taken"
    assert sorted(open_job(tmp_path).slabs) == sorted(paths) and len(set(paths)) == 2
    assert editing.try_slab(paths[0], {"thickness": "2 m"}).pour.member.up_m == 2


@pytest.mark.parametrize("kind", ["schedule", "thermal", "echo", "load", "pour"])
def test_every_name_and_unit_on_offer_is_one_that_its_reader_knows(tmp_path, kind):
    (tmp_path / "a.csv").write_text("Eins,Zwei\n" + "1,2\n" * 3)
    other = {"schedule": "mix", "thermal": "depth (m)", "echo": "blow 9", "load": "strain 1", "pour": "elapsed (h)"}[
        kind
    ]
    for name, units in headings_of(kind).items():
        for ours in [f"{name} ({unit})" for unit in units] or [name]:
            first = preview(tmp_path / "a.csv", kind, {"Eins": ours, "Zwei": other})[0]
            assert (first.heading, first.samples, bool(first.read_as)) == ("Eins", ["1"] * 3, True), ours


@pytest.mark.parametrize(
    ("cells", "changes"),
    [
        ("ca. 900?,,12,1,2,,,", {"diameter": "0.9 m"}),
        ("ca. 900?,,12,1,2,,,", {"width": "2 m", "thickness": "0.8 m"}),
        ("900,about,12,1,2,,,", {"diameter": "0.9 m"}),
        ("900,,12,1,two,,,", {"position": ["1 m", "2 m"]}),
        ("900,,12,1,2,10,deep,", {"length": "12 m"}),
        ("900,,30,1,2,10,-2,", {"length": "12 m", "head_elevation": "10 m"}),
        ("900,,12,1,2,,,Tuesdayish", {"cast": "2026-03-02T14:00:00"}),
    ],
)
def test_a_piles_own_file_overrides_a_cell_that_cannot_be_read_and_no_default_does(tmp_path, cells, changes):
    sizes = "diameter (mm),as built diameter (mm),length (m),x (m),y (m),head elevation (m),toe elevation (m)"
    (tmp_path / "schedule.csv").write_text(f"pile,{sizes},cast\nP1,{cells}\n")
    (tmp_path / "job.toml").write_text('diameter = "1 m"\nlength = "20 m"\n')
    editing.edit_pile(open_job(tmp_path), "P1", {"concrete.name": "C30"})
    job = open_job(tmp_path)
    assert "schedule.csv" in str(job.entries[0].error)
    assert not changes.keys() & editing.pile_keys(job, "P1").keys()
    editing.edit_pile(job, "P1", changes)
    assert open_job(tmp_path).entries[0].file.pile.length_m == 12


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("job.toml", "[job]", "[job", "not valid TOML"),
        ("job.toml", "[job]", "[jbo]", "jbo"),
        ("T1.toml", "working_load", "wroking_load", "wroking_load"),
        ("T1.toml", "[load]", 'name = "T9"\nlenght = "9 m"\n[load]', "lenght"),
        ("raft.toml", '"1.8 m"', '"-1 m"', "thickness"),
    ],
)
def test_a_text_that_is_wrong_or_out_of_date_is_not_written(folder, name, old, new, cause):
    job, before, text = open_job(folder), contents(folder), (folder / name).read_text()
    with pytest.raises(InputError, match=cause):
        editing.rewrite(folder, job, folder / name, text, text.replace(old, new))
    with pytest.raises(InputError, match="changed since"):
        editing.rewrite(folder, job, folder / name, text + "#", text)
    assert contents(folder) == before
    editing.rewrite(folder, job, folder / name, text, text + "# Mine.\n")
    assert (folder / name).read_text() == text + "# Mine.\n"


@pytest.mark.parametrize("pile", ["#x", "N", "D", "E"])
def test_a_pile_named_like_a_column_is_not_previewed_as_a_heading(tmp_path, pile):
    (tmp_path / "Liste.csv").write_text(f"Pfahl;Durchmesser;Tiefe\nP1;900;12\n{pile};900;12\nP3;900;12\n")
    assert [each.heading for each in preview(tmp_path / "Liste.csv", "schedule", {})] == [
        "Pfahl",
        "Durchmesser",
        "Tiefe",
    ]


@pytest.mark.parametrize("depths", [{"top": "43 m"}, {"top": "4 m", "bottom": "43 m"}])
def test_a_finding_far_below_the_toe_is_not_saved(folder, depths):
    with pytest.raises(InputError) as refused:
        editing.edit_pile(open_job(folder), "P103", {"finding": [{"source": "core", **depths}]})
    assert refused.value.code == "edit.too_deep"


def test_what_a_test_still_lacks_keeps_no_good_value_from_being_saved(folder):
    editing.edit_job(folder, {"thermal.cover": None, "load.limits.max_settlement": "10 mm"})
    editing.edit_pile(open_job(folder), "P101", {"thermal.wires": 4})
    with pytest.raises(InputError):
        editing.edit_pile(open_job(folder), "P101", {"thermal.wires": 400})
    assert editing.own_keys(open_job(folder), "P101")["thermal"] == {"wires": 4}


ROWS = st.lists(
    st.fixed_dictionaries({"kind": st.sampled_from(["neck", "bulge"]), "depth": st.sampled_from("123")}), max_size=3
)
CHANGES = st.one_of(
    st.tuples(st.sampled_from(["echo.pick", "finding", "job.file"]), ROWS),
    st.tuples(
        st.sampled_from(["echo.gain", "length", "job.name", "echo.limits.min_blows"]), st.sampled_from([None, 2])
    ),
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    start=st.sampled_from(["", 'name = "P1"\n', "[echo]\n# Ours.\n\n[job]\n", "echo.toe = 1\n"]),
    steps=st.lists(CHANGES, max_size=6),
)
def test_lists_of_tables_can_be_added_and_taken_away_in_any_order(tmp_path_factory, start, steps):
    path = tmp_path_factory.mktemp("text") / "P1.toml"
    path.write_text(start)
    for key, value in steps:
        path.write_text(changed_text(path, {key: value}))
        assert look_up(tomllib.loads(path.read_text()), *key.split(".")) == (value or None)
