"""This checkout beside the last release: the size of the install, the first demo, and the shortest commands.

    uv run python benchmarks/beside_release.py [ROUNDS]

Each is installed by uv from its own lock file, with no extras, no bytecode and empty caches. That is done anew for each
of the ROUNDS of the demo (1 unless given), and each short command runs five times as often. The two take turns, and
the best time of each counts. Times by the clock mean something only on an idle computer.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from site_jobs import write_job
from speed_inputs import write_pile
from timing import RELEASE, ROOT, release, run

SHORT = {
    "thermal check, one pile": ["thermal", "check", "pile.toml"],
    "check, 8 piles, unchanged": ["check", "job"],
    "help": ["--help"],
}


class Install:
    def __init__(self, project, folder):
        self.folder, self.runs = folder, {}
        self.sync = ["uv", "sync", "--frozen", "--no-dev", "--no-editable", "--project", project]

    def renew(self):
        """Gives the size in MB, as `du -m` counts it."""
        for name in ("venv", "caches", "castwell-demo"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        options = ["--python", sys.executable, "--reinstall-package", "castwell"]
        run(*self.sync, *options, UV_PROJECT_ENVIRONMENT=str(self.folder / "venv"))
        return int(run("du", "-sm", self.folder / "venv").output.split()[0])

    def castwell(self, *arguments):
        caches = {name: str(self.folder / "caches" / name) for name in ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")}
        return run(self.folder / "venv" / "bin" / "castwell", *arguments, cwd=self.folder, **caches)

    def time(self, name, *arguments):
        self.runs.setdefault(name, []).append(self.castwell(*arguments))

    def demo_piles(self):
        (schedule,) = (self.folder / "venv").glob("lib/*/site-packages/castwell/site/example/schedule.csv")
        return len(schedule.read_text("utf-8").splitlines()) - 1


def show(name, old, new, unit, decimals):
    print(f"{name:44}{old:10.{decimals}f}{new:10.{decimals}f} {unit:3}{new / old:7.2f}")


def main(folder, rounds):
    inputs = write_job(folder / "inputs" / "job", 8).parent
    both = [Install(release(folder).parent, folder / "old"), Install(ROOT, folder / "new")]
    for _ in range(rounds):
        sizes = [install.renew() for install in both]
        for install in both:
            install.time("first demo", "demo")
    both[0].castwell("thermal", "simulate", write_pile(inputs / "pile.toml"))
    for install in both:
        shutil.copytree(inputs, install.folder, dirs_exist_ok=True)
        install.castwell("check", "job")
    for name, arguments in SHORT.items():
        for install in both * 5 * rounds:
            install.time(name, *arguments)

    print(f"{'':44}{RELEASE:>10}{'today':>10}{'ratio':>11}")
    show("install", *sizes, "MB", 0)
    show("piles in the demo", *(piles := [install.demo_piles() for install in both]), "", 0)
    for name in both[0].runs:
        clock, cpu, memory = ([min(run[n] for run in install.runs[name]) for install in both] for n in range(3))
        show(f"{name}: by the clock", *clock, "s", 2)
        if name == "first demo":
            show("  for each pile", clock[0] / piles[0], clock[1] / piles[1], "s", 2)
        show("  processor time", *cpu, "s", 2)
        show("  largest process", *memory, "MB", 0)
    print(f"Load average over the last five minutes: {os.getloadavg()[1]:.1f}, on {os.cpu_count()} cores")


if __name__ == "__main__":
    for variable in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "UV_COMPILE_BYTECODE"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if len(sys.argv) > 1 else 1)
