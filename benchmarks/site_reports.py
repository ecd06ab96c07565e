"""The site report: its length for 200 echo tests, and its time for 500 piles beside an earlier release.

uv run python benchmarks/site_reports.py [PILES]

The reports are written in one process, and its processor time is counted.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pypdf
from site_jobs import write_job
from timing import RELEASE, python, release

from castwell.site import check_job, write_reports

_TIMED = """
import os, sys, time
from castwell.site import History, check_job, write_reports
site = check_job(sys.argv[1], history=History(sys.argv[1]))
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
began = time.process_time()
write_reports(site, sys.argv[1] + "-report")
print(time.process_time() - began)
"""


def pages(out):
    return len(pypdf.PdfReader(out / "site-report.pdf").pages)


def echo_site(folder):
    shutil.rmtree(write_job(folder, 200) / "thermal")
    write_reports(site := check_job(folder), out := folder.with_name("echo-report"))
    anomalies = sum(pile.verdict == "anomaly" for pile in site.piles)
    print(f"200 echo tests with {anomalies} anomalies: {pages(out)} pages")


def first_run(folder, count, source=None):
    seconds = float(python("-c", _TIMED, write_job(folder, count), source=source)[2])
    return seconds, pages(folder.with_name(f"{folder.name}-report"))


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    with tempfile.TemporaryDirectory() as temporary:
        echo_site(Path(temporary) / "echo")
        old, old_pages = first_run(Path(temporary) / "old", count, release(Path(temporary)))
        new, new_pages = first_run(Path(temporary) / "new", count)
    print(f"The reports of {count} piles, each with a thermal and an echo test:")
    print(f"release {RELEASE}: {old:.1f} s, {old_pages} pages")
    print(f"today: {new:.1f} s, {new_pages} pages, {new / old:.2f} of the time")
