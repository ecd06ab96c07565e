"""Each command and each library call, on an ordinary input and on one ten times as large.

    uv run python benchmarks/speed.py job|thermal|echo|load|slab ...

Times are the processor's, summed over all processes, so they hold on a busy computer too. Each command runs once, after
the solvers have been compiled. Memory is the peak of its largest process.
"""

import os
import re
import shlex
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from speed_inputs import write_inputs
from timing import best_of, run

from castwell import echo, load, site, slab, thermal

# What is done, to what; the command; and the library call. "*5" is 5, and then 50. A case with no such size in its
# name has only one. They run in order, and some need what the ones before them wrote. "{last}" is the number of the
# last entry in the job's record.
CASES = {
    "job": [
        ("help", "--help", None),
        ("init", "init new", None),
        ("demo", "demo", None),
        ("check, *4 piles", "check job", None),
        ("check, *4 piles, unchanged", "check job", lambda: site.check_job("job", history=site.History("job"))),
        ("check --out, *4 piles", "check job --out report", None),
        ("decide, *4 piles", "decide job B1 accept --by Me --comment Seen", None),
        ("confirm, *4 piles", "confirm job B2 --sound --by core", None),
        ("share --all, *4 piles", "share job --all --out shared.zip", None),
        ("evaluate, *4 shared piles", "evaluate shared.zip", lambda: site.evaluate_shared("shared.zip")),
        ("withdraw, *4 piles", "withdraw job B2 {last} --by Me --why Mistaken", None),
        ("history, *4 piles", "history job B1", None),
        ("issue, *4 piles", "issue job --author A --checker B --out report", None),
    ],
    "thermal": [
        ("simulate, *66 thousand readings", "thermal simulate pile.toml", lambda: thermal.simulate("pile.toml")),
        ("check, *66 thousand readings", "thermal check pile.toml", lambda: thermal.check("pile.toml")),
        ("check --out, *66 thousand readings", "thermal check pile.toml --out report", None),
        ("fit-mix, *66 thousand readings", "thermal fit-mix pile.toml --out mix.toml", None),
        ("check, 24 fibre traces", "thermal check fibre/F1.toml", lambda: thermal.check("fibre/F1.toml")),
        ("fibre, 24 traces", "thermal fibre fibre/F1.toml --out fibre.png", None),
        ("plan", "thermal plan --diameter '1.4 m'", None),
        ("dataset, *800 sections", "thermal dataset sections --kind sections --count *800 --jobs 1", None),
        ("evaluate, *2 piles", "thermal evaluate --count *2 --jobs 1", None),
    ],
    "echo": [
        ("simulate", "echo simulate echo/E01.toml --out E.csv", lambda: echo.simulate("echo/E01.toml")),
        ("check, *5 blows", "echo check blows.toml", lambda: echo.check("blows.toml")),
        ("check --out, *5 blows", "echo check blows.toml --out report", None),
        ("learn, 6 piles", "echo learn echo --labels echo/labels.csv --out site.classifier", None),
        ("classify, 6 piles", "echo classify echo --classifier site.classifier", None),
        ("dataset, *100 piles", "echo dataset echoes --count *100 --jobs 1", None),
        ("evaluate, *10 piles", "echo evaluate --count *10 --jobs 1", None),
    ],
    "load": [
        ("simulate", "load simulate load/T2.toml --out T.csv", lambda: load.simulate("load/T2.toml")),
        ("check, logged *200 times as often", "load check load/T2.toml", lambda: load.check("load/T2.toml")),
        ("check --out, logged *200 times", "load check load/T2.toml --out report", None),
        ("schedule", "load schedule proof", None),
        ("chart", "load chart '50 m' '70 m' --toe-n 40 --diameter '1.5 m' --out chart", None),
        ("dataset, *100 piles", "load dataset loads --count *100 --jobs 1", None),
        ("evaluate, *5 piles", "load evaluate --count *5 --jobs 1", None),
    ],
    "slab": [
        ("limit, a raft", "slab limit raft.toml", lambda: slab.find_limit(slab.read_plan("raft.toml"))),
        ("limit, *10 slabs", "slab limit slabs.csv --out limits.csv", None),
        ("check, a raft", "slab check raft.toml", lambda: slab.check_pour(slab.read_plan("raft.toml"))),
        ("check --out, logged *120 times as often", "slab check raft.toml --readings log.csv --out plans", None),
    ],
}
_COMPILING = {
    "job": "demo --out compiled",
    "thermal": "thermal check fibre/F1.toml",
    "echo": "echo simulate echo/E01.toml --out compiled.csv; echo dataset compiled --count 100 --jobs 1",
    "load": "load simulate load/T2.toml --out compiled.csv",
    "slab": "slab check raft.toml --readings log.csv; slab limit raft.toml",
}


def castwell(line, scale=1):
    sized = re.sub(r"\*(\d+)", lambda count: str(scale * int(count[1])), line)
    if "{last}" in sized:
        sized = sized.format(last=site.History("job").events()[-1].number)
    return run(sys.executable, "-m", "castwell", *shlex.split(sized))


def figures(line, call, scale):
    """The call is timed in this process. On the small input it runs twice, since the first time loads its modules."""
    usage = castwell(line, scale)
    inside = f"{best_of(call, 2 if scale == 1 else 1, time.process_time):6.2f} s" if call else ""
    return f"{usage.cpu_s:7.2f} s{usage.memory_mb:6.0f} MB{inside:>9}"


def main(folder, groups):
    folders = {scale: write_inputs(folder / str(scale), scale) for scale in (1, 10)}
    print(f"{'':42}{'as named':^27}{'ten times as much':^27}")
    print(f"{'':42}{2 * '  command   memory     call'}")
    for group in groups:
        with chdir(folders[1]):
            for line in _COMPILING[group].split(";"):
                castwell(line)
        for name, line, call in CASES[group]:
            row = f"{name.replace('*', ''):42}"
            for scale in (1, 10) if "*" in name else (1,):
                with chdir(folders[scale]):
                    row += figures(line, call, scale)
            print(row, flush=True)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if not sys.argv[1:] or set(sys.argv[1:]) - set(CASES):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), sys.argv[1:])
