"""Each everyday command, cold and warm, and the library call behind it, on a small input and a large one.

    uv run python benchmarks/speed.py [WORD...]

Words choose the cases whose names hold them. Cold is with no compiled kernels and no font cache. It prints the table of
docs/evidence/speed.md.
"""

import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from timing import python

SLAB = "slab.read_plan('examples/slab-raft.toml')"
CASES = {  # the command, and the library call
    "help": ("--help", None),
    "demo": ("demo --out {out}", None),
    "init": ("init {out}", None),
    "check, 8 piles": ("check job --no-history", "site.check_job('job')"),
    "check, 8 piles, with reports": ("check job --no-history --out {out}", None),
    "check, 100 piles": ("check large-job --no-history", None),
    "check, 100 piles, unchanged": (
        "check large-job",
        "site.check_job('large-job', history=site.History('large-job'))",
    ),
    "decide, among 100 piles": ("decide large-job B1 accept --by Me", None),
    "issue, 100 piles": ("issue large-job --author A --checker B --out {out}", None),
    "confirm, among 100 piles": ("confirm large-job B2 --sound --by {out}", None),
    "history": ("history large-job B1", None),
    "thermal simulate, 17 m, 4 wires, 3 days": (
        "thermal simulate small.toml --overwrite",
        "thermal.simulate('small.toml')",
    ),
    "thermal simulate, 80 m, 12 wires, 7 days": (
        "thermal simulate large.toml --overwrite",
        "thermal.simulate('large.toml')",
    ),
    "thermal check, 17 m": ("thermal check small.toml", "thermal.check('small.toml')"),
    "thermal check, 17 m, with report": ("thermal check small.toml --out {out}", None),
    "thermal check, 80 m": ("thermal check large.toml", "thermal.check('large.toml')"),
    "thermal check, 80 m, with report": ("thermal check large.toml --out {out}", None),
    "thermal check, fibre traces": ("thermal check examples/fibre/F1.toml", "thermal.check('examples/fibre/F1.toml')"),
    "thermal fibre": ("thermal fibre examples/fibre/F1.toml --out {out}.png", None),
    "thermal plan": ("thermal plan --diameter '1.4 m'", None),
    "thermal fit-mix": ("thermal fit-mix small.toml --out {out}.toml", None),
    "thermal dataset, 8,192 sections": ("thermal dataset {out} --kind sections --count 8192 --jobs 1", None),
    "thermal dataset, 81,920 sections": ("thermal dataset {out} --kind sections --count 81920 --jobs 1", None),
    "thermal evaluate, 20 piles": ("thermal evaluate --count 20", None),
    "thermal evaluate, 200 piles": ("thermal evaluate --count 200", None),
    "echo simulate": ("echo simulate examples/echo/E01.toml --out {out}.csv", None),
    "echo check, 5 blows": ("echo check examples/echo/E01.toml", "echo.check('examples/echo/E01.toml')"),
    "echo check, 5 blows, with report": ("echo check examples/echo/E01.toml --out {out}", None),
    "echo check, 100 blows in 200 s of sound": ("echo check long.toml", "echo.check('long.toml')"),
    "echo check, 100 blows, with report": ("echo check long.toml --out {out}", None),
    "echo learn": ("echo learn examples/echo --labels examples/echo/labels.csv --out {out}.classifier", None),
    "echo dataset, 4,000 piles": ("echo dataset {out} --count 4000", None),
    "echo evaluate, 1,000 piles": ("echo evaluate --count 1000", None),
    "load dataset, 4,000 piles": ("load dataset {out} --count 4000", None),
    "load evaluate, 100 piles": ("load evaluate --count 100", None),
    "load simulate": ("load simulate examples/load/T2.toml --out {out}.csv", None),
    "load check, 12 gauges": ("load check examples/load/T2.toml", "load.check('examples/load/T2.toml')"),
    "load check, 12 gauges, with report": ("load check examples/load/T2.toml --out {out}", None),
    "load check, read 2,000 times as often": (
        "load check examples/load/logged.toml",
        "load.check('examples/load/logged.toml')",
    ),
    "load chart": ("load chart '50 m' '70 m' --toe-n 40 --diameter '1.5 m' --out {out}", None),
    "slab limit, a raft": ("slab limit examples/slab-raft.toml", f"slab.find_limit({SLAB})"),
    "slab limit, 200 slabs": ("slab limit slabs.csv --out {out}.csv", None),
    "slab check, a raft, with report": ("slab check examples/slab-raft.toml --out {out}", f"slab.check_pour({SLAB})"),
    "slab check, readings every 6 s": ("slab check examples/slab-raft.toml --readings slab-log.csv --out {out}", None),
}
CALL = """
import sys
sys.path.insert(0, {here!r})
from timing import best_of
from castwell import {package}
print(best_of(lambda: {call}))
"""


def command(line, folder, cold=False):
    scratch = Path(tempfile.mkdtemp(dir=folder))
    cache = scratch if cold else folder
    os.environ.update(NUMBA_CACHE_DIR=str(cache / "numba"), MPLCONFIGDIR=str(cache / "matplotlib"))
    seconds, memory, _ = python("-m", "castwell", *(part.format(out=scratch / "out") for part in shlex.split(line)))
    if cold:
        for name in ("numba", "matplotlib"):
            if (cache / name).exists():
                shutil.copytree(cache / name, folder / name, dirs_exist_ok=True)
    return seconds, memory


def main(folder, words):
    here = Path(__file__).resolve().parent
    python(here / "speed_inputs.py", folder)
    os.chdir(folder)
    for name in ("small", "large"):
        command(f"thermal simulate {name}.toml", folder)
    command("check large-job", folder)
    print("| Command | Cold | Warm | Peak memory | Library call |\n|---|---|---|---|---|")
    for name, (line, call) in CASES.items():
        if words and not any(word in name for word in words):
            continue
        (cold, _), (warm, memory) = command(line, folder, cold=True), command(line, folder)
        inside = call and python("-c", CALL.format(here=str(here), package=call.partition(".")[0], call=call))[2]
        print(
            f"| {name} | {cold:.1f} s | {warm:.2f} s | {memory:.0f} MB | {f'{float(inside):.3f} s' if call else ''} |",
            flush=True,
        )


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), sys.argv[1:])
        os.chdir(Path.home())
