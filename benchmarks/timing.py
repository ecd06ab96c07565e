"""Timing and peak memory, for the benchmarks beside this file. Needs a POSIX system."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "d8a6ba6"
# A process's peak memory starts from that of its parent, so the parent must be small.
_METER = """
import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=sys.stderr)
sys.exit(bool(status))
"""


class Usage(NamedTuple):
    """Time by the clock; the processor's time, over all processes; the largest process's peak; and the output."""

    clock_s: float
    cpu_s: float
    memory_mb: float
    output: str


def best_of(call, repeats=3, clock=time.perf_counter):
    """The shortest time of a call, in seconds."""
    times = []
    for _ in range(repeats):
        began = clock()
        call()
        times.append(clock() - began)
    return min(times)


def run(*command, cwd=None, **environment):
    """Run a program, with these variables changed. If it fails, stop with what it said."""
    metered = [sys.executable, "-S", "-c", _METER, *map(str, command)]
    done = subprocess.run(metered, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return Usage(*map(float, done.stderr.split()[-3:]), done.stdout)


def python(*arguments, cores=None, source=None):
    """Run Python afresh, on so many cores, with castwell from ``source``. Gives its seconds, MB and output."""
    limits = dict.fromkeys(["NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(cores)) if cores else {}
    usage = run(sys.executable, *arguments, **limits, **({"PYTHONPATH": str(source)} if source else {}))
    return usage.clock_s, usage.memory_mb, usage.output


def release(folder):
    """Unpack the last release from the repository's history into ``folder``, and give its ``src``."""
    run("git", "archive", "--output", archive := folder / "release.tar", RELEASE, cwd=ROOT)
    shutil.unpack_archive(archive, folder / "release")
    return folder / "release" / "src"
