"""Measure the manual's figures anew, and write them into its pages.

    uv run --with scikit-fem python benchmarks/figures.py [TEXT...]

A page of docs/evidence gives each measurement as a comment with its command, and then a block with what it printed:

    <!-- measured: -m castwell echo evaluate -->
    ```text
    ```

The command is given to Python, in the repository's root, and ``{out}`` in it is a temporary folder. With TEXT, only
those measurements are made whose page or command contains it. A page is written after each measurement, so a run can
be stopped. All of them together take hours. Some need the reference solvers and the public data in ../shared.

The README quotes some of these figures. Each follows a comment with the end of its command, and the words before it in
that command's block: ``<!-- score.py shafts | defects found -->97.0 %``. Each run brings them up to date.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MEASURED = re.compile(r"<!-- measured: (?P<command>[^\n]+) -->\n```text\n(?P<output>.*?)```", re.DOTALL)
QUOTED = re.compile(r"(?P<mark><!-- (?P<command>[^|>]+?) \\?\| (?P<words>[^>]+) -->)[\d.]*(?P<unit> %)?")
PAGES = sorted((ROOT / "docs" / "evidence").glob("*.md"))


def measure(command):
    """What the command printed, or None if it printed nothing or stopped with an error."""
    with tempfile.TemporaryDirectory() as out:
        arguments = [part.replace("{out}", out) for part in shlex.split(command)]
        done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, encoding="utf-8")
    if not done.stdout.strip() or "Traceback" in done.stderr:  # A missed target is a figure too, whatever its status.
        print(done.stderr, file=sys.stderr)
        return None
    return "".join(f"{line.rstrip()}\n" for line in done.stdout.replace(out, "OUT").strip("\n").splitlines())


def write(page, command, output):
    text = page.read_text("utf-8")
    start, end = next(block.span("output") for block in MEASURED.finditer(text) if block["command"] == command)
    page.write_text(text[:start] + output + text[end:], "utf-8")


def quoting(text):
    """The text, with each quoted figure as the pages of evidence have it now. Those give a share as a fraction."""
    blocks = dict(block.groups() for page in PAGES for block in MEASURED.finditer(page.read_text("utf-8")))

    def quote(match):
        (output,) = (output for command, output in blocks.items() if command.endswith(match["command"]))
        number = float(re.search(rf"{re.escape(match['words'])}:? +([\d.]+)", output)[1])
        return f"{match['mark']}{100 * number:.1f} %" if match["unit"] else f"{match['mark']}{number:.1f}"

    return QUOTED.sub(quote, text)


def main(wanted):
    failed = []
    for page in PAGES:
        for command in [block["command"] for block in MEASURED.finditer(page.read_text("utf-8"))]:
            if wanted and not any(text in page.name or text in command for text in wanted):
                continue
            print(f"## {page.name}: {command}", flush=True)
            if output := measure(command):
                write(page, command, output)
                print(output, flush=True)
            else:
                failed.append(command)
    readme = ROOT / "README.md"
    readme.write_text(quoting(readme.read_text("utf-8")), "utf-8")
    sys.exit(f"These failed: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
