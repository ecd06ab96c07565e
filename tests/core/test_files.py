import re
import threading
import time
from pathlib import Path

import pytest

from castwell.core.errors import InputError
from castwell.core.files import as_a_shell_would, decode, move, safe_name, scratch, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["1,0.15,–1.35\n", "Temp °C", "Süd", "12 m³", "é"])
def test_short_texts_decode_to_what_was_saved(tmp_path, text, encoding):
    assert decode(text.encode(encoding), tmp_path) == text


def test_writing_makes_the_folder_and_replaces_the_file(tmp_path):
    path = tmp_path / "new" / "report.html"
    write_atomically(path, b"old")
    write_atomically(path, "21 °C")
    assert path.read_text(encoding="utf-8") == "21 °C"
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_write_is_explained_and_leaves_nothing(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match="can't be written"):
        write_atomically(tmp_path / "taken", "text")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_names_are_distinct_and_valid_on_windows():
    texts = ["P-001", "p-001", "../x", "..", "", "a/b", "a\\b", "a:b", "CON", "nul.1", "P1.", "x" * 300, "x" * 301]
    names = [safe_name(text) for text in texts]
    assert names[0] == "P-001"
    assert len({name.lower() for name in names}) == len(texts)
    for name in names:
        assert re.fullmatch(r"\w[\w.~-]{0,60}\w", name)
        assert name.split(".")[0].upper() not in ("CON", "NUL")


@pytest.fixture
def held(monkeypatch):
    """Makes the next so many moves fail as Windows does while something has the file open. Gives the pauses."""

    def hold(times):
        replace, pauses = Path.replace, []

        def refusing(source, target):
            if len(pauses) < times:
                error = PermissionError(13, "Access is denied")
                error.winerror = 5
                raise error
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", refusing)
        monkeypatch.setattr(time, "sleep", pauses.append)
        return pauses

    return hold


def test_a_file_that_is_held_for_a_moment_is_replaced(tmp_path, held):
    pauses = held(3)
    write_atomically(tmp_path / "P1.toml", "new")
    assert len(pauses) == 3 and (tmp_path / "P1.toml").read_text() == "new"


def test_a_file_that_stays_open_is_refused_within_seconds_and_kept(tmp_path, held):
    (path := tmp_path / "report.pdf").write_text("old")
    pauses = held(1000)
    with pytest.raises(InputError) as refusal:
        write_atomically(path, "new")
    assert refusal.value.code == "file.unwritable" and 1 < sum(pauses) < 5
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_file_is_replaced_while_another_thread_reads_it(tmp_path):
    (path := tmp_path / "P1.csv").write_text("old")
    reader = threading.Timer(0.1, path.open().close)
    reader.start()
    write_atomically(path, "new")
    reader.join()
    assert path.read_text() == "new"


def test_a_scratch_folder_goes_with_all_that_is_left_in_it(tmp_path):
    with scratch(tmp_path / "report") as folder:
        write_atomically(folder / "tests" / "P1.html", "left")
        write_atomically(folder / "site.html", "moved")
        move(folder / "site.html", tmp_path / "report" / "site.html")
    assert [path.name for path in (tmp_path / "report").iterdir()] == ["site.html"]


def test_patterns_are_expanded_as_a_shell_would(tmp_path):
    folder = tmp_path / "job [rev 2]"
    for name in ("P2.toml", "P1.toml", "~$P1.toml", ".P1.toml", "P1.csv"):
        write_atomically(folder / name, "")
    found = as_a_shell_would([folder / "*.toml", folder / "Q?.csv", tmp_path / "job*"])
    assert found == [folder / "P1.toml", folder / "P2.toml", folder / "Q?.csv", folder]
