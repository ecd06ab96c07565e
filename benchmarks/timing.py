"""Timing and peak memory, for the benchmarks beside this file. Needs a POSIX system."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "d8a6ba6"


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
    began, options = time.perf_counter(), {"cwd": cwd, "env": os.environ | environment, "text": True}
    with (
        tempfile.TemporaryFile("w+") as said,
        subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, stderr=said, **options) as child,
    ):
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            said.seek(0)
            sys.exit(f"{command} failed:\n{said.read()}")
    return Usage(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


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
