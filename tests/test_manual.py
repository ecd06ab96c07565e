"""The manual's commands and examples, page by page, in a folder that has the repository's examples.

A TOML block whose first line is a comment with a file's name is written to that file. Commands that take minutes or
never end are only parsed. A block after ``<!-- not run -->`` is passed over.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from benchmarks.figures import MEASURED, quoting
from castwell.cli import app
from verification import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
ONLY_PARSED = {"dataset", "train", "evaluate", "study", "serve", "demo"}


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    found = re.findall(r"(<!-- not run -->\s*)?^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(kind, text) for passed_over, kind, text in found if not passed_over and kind in ("sh", "python", "toml")]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name_of)
def test_a_pages_examples_run(page, castwell, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, text in blocks(page):
        if kind == "python":
            exec(text, names)
        elif kind == "toml":
            assert tomllib.loads(text)
            if named := re.match(r"# ([\w/-]+\.toml)\b", text):
                with Path(named[1]).open("a", encoding="utf-8") as file:
                    file.write(text)
        for line in re.findall(r"^(?:uv run )?castwell (.*)", text.replace("\\\n", " "), re.MULTILINE) * (kind == "sh"):
            arguments = shlex.split(line, comments=True)
            if ONLY_PARSED & set(arguments[:2]):
                app.parse_args(arguments, exit_on_error=False)
            else:
                status, _, said = castwell(*arguments)
                assert status == 0, f"castwell {line}\n{said}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_links_lead_somewhere(page):
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_generated_pages_are_current(tmp_path):
    """In a new process, since other tests register methods of their own."""
    subprocess.run([sys.executable, "-m", "verification.reference", tmp_path], cwd=ROOT, check=True)
    for name in reference.PAGES:
        written, current = ((folder / name).read_text("utf-8") for folder in (reference.FOLDER, tmp_path))
        assert written == current, "Run: python -m verification.reference"


def test_each_figure_is_measured_and_the_readme_quotes_them_as_they_are():
    assert [
        block["command"]
        for page in PAGES
        for block in MEASURED.finditer(page.read_text("utf-8"))
        if not block["output"]
    ] == []
    readme = (ROOT / "README.md").read_text("utf-8")
    assert quoting(readme) == readme, "Run: python benchmarks/figures.py README"
