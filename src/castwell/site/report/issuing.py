"""Writing a job's deliverables, and issuing them."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from castwell.core.display import showing
from castwell.core.files import fenced, safe_name, write_atomically
from castwell.report.blocks import Block, Page, Report
from castwell.report.html import write_html
from castwell.report.stored import load_blocks
from castwell.site import messages
from castwell.site.methods import method_named
from castwell.site.record.entries import now
from castwell.site.record.history import History, Issue
from castwell.site.report import pages
from castwell.site.report.figure_cache import Details, Parts
from castwell.site.verdict.batch import USUAL, Pace, report_name
from castwell.site.verdict.check import Site
from castwell.site.verdict.decisions import history_of

HTML, PDF, WORKBOOK = "site-report.html", "site-report.pdf", "site-report.xlsx"
_PARTS, _TESTS = ".castwell-parts", "site-report-tests"


def write_reports(
    site: Site,
    out: Path | str,
    *,
    details: Details = "flagged",
    pace: Pace = USUAL,
) -> list[str]:
    """Write the site report as HTML and PDF, and the workbook, and give the files' names within ``out``.

    ``details`` says which tests also get their full report, as a page of their own: load tests and those that are not
    clear, or all, or none. Those of load tests and anomalies are bound into the site report too.
    A site with a history also keeps its figures, for the next run.
    """
    out, kept = Path(out), Path(out) / _PARTS
    with _staging(out) as staged:
        names = _write(site, staged, kept if site.history else staged / "parts", details, pace, None)
        _put_in_place(staged, out, names)
    return names


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """A folder inside ``out`` for a report's files until all are whole. Another run may be writing to ``out``."""
    try:
        fenced(out / _PARTS).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out / _PARTS, ignore_cleanup_errors=True) as staged:
            yield Path(staged)
    except OSError as error:
        raise messages.REPORT_UNWRITABLE(error.filename or out, why=error.strerror) from error


def _put_in_place(staged: Path, out: Path, names: list[str]) -> None:
    """A report's files change together or not at all, so the old ones all go before a new one comes.

    An old report of a test must not outlive its verdict. Files that castwell didn't write are left alone.
    """
    listing, moved = out / _PARTS / "written.txt", list[tuple[Path, Path]]()
    written = listing.read_text("utf-8").splitlines() if listing.exists() else []
    old = [out / name for name in dict.fromkeys([*names, *(f"{_TESTS}/{Path(name).name}" for name in written)])]
    moves = [(path, staged / f"{number}.old") for number, path in enumerate(old) if path.is_file()]
    try:
        for source, target in (*moves, *((staged / name, fenced(out / name)) for name in names)):
            target.parent.mkdir(exist_ok=True)
            moved.append((source.rename(target), source))
    except OSError:
        for path, source in reversed(moved):
            path.rename(source)
        raise
    write_atomically(listing, "\n".join(sorted(Path(name).name for name in names)))


def _write(site: Site, out: Path, kept: Path, details: Details, pace: Pace, issue: Issue | None) -> list[str]:
    from castwell.report.pdf import write_pdf
    from castwell.site.report.workbook import write_workbook

    job, parts = site.job, Parts(site, kept, details)
    logo = parts.logo()
    parts.draw(pace)
    names = [HTML, PDF, WORKBOOK]
    for (pile, method), part in parts.tests.items():
        page, *blocks = load_blocks(part.path)
        assert isinstance(page, Page)
        names.append(f"{_TESTS}/{report_name(method, pile)}")
        write_html(Report(page.title, page.subtitle, blocks, job.details.firm or "", logo), out / names[-1])
    with showing(job.units):
        blocks = list(_blocks(site, parts, issue))
        footer = " · ".join(filter(None, [job.details.firm, job.title, pages.revision_words(issue)]))
        report = Report(job.title, "Report on the concrete's tests", blocks, job.details.firm or "", logo, footer)
        write_html(report, out / HTML)
        write_pdf(report, out / PDF, parts.folder, "us-letter" if job.units == "us" else "a4")
        write_workbook(site, out / WORKBOOK, issue)
    parts.tidy()
    return names


def issue_reports(
    site: Site,
    out: Path | str,
    *,
    author: str | None = None,
    checker: str | None = None,
    revision: str | None = None,
    details: Details = "flagged",
    pace: Pace = USUAL,
) -> Issue:
    """Write the reports as a revision, by default the next, and freeze them in the history."""
    history, job = history_of(site), site.job
    author, checker = (
        name.strip() for name in (author or job.details.author or "", checker or job.details.checker or "")
    )
    if not author or not checker:
        raise messages.NO_SIGNERS()
    if problem := next(iter([*job.problems, *site.refused_pours.values(), *site.failures]), None):
        raise messages.INCOMPLETE(problem=problem)
    issued = [each.revision for each in history.issues()]
    revision = (revision or "").strip() or _next_revision(issued)
    if revision in issued:
        raise messages.REVISION_ISSUED(history.path, revision=revision)
    if issued_folder(out, revision).exists():
        raise messages.FOLDER_TAKEN(issued_folder(out, revision))
    issue = Issue(revision, author, checker, now(job.timezone))
    with _staging(Path(out)) as staged:
        names = _write(site, staged, Path(out) / _PARTS, details, pace, issue)
        history.freeze(issue, json.dumps([pile.model_dump(mode="json") for pile in site.piles]), staged, names)
    write_issued(history, revision, out)
    return issue


def issued_folder(out: Path | str, revision: str) -> Path:
    """A revision has its own, so that no draft or later revision overwrites a file that has been signed."""
    return Path(out) / f"site-report-revision-{safe_name(revision)}"


def write_issued(history: History, revision: str, out: Path | str) -> None:
    """Write an issued report's files, byte for byte. One that is there and differs, as if signed, stops this."""
    folder = issued_folder(out, revision)
    for name, content in history.issued_files(revision):
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise messages.DAMAGED_HISTORY(history.path, name=name)
        if (folder / name).is_file() and (folder / name).read_bytes() != content:
            raise messages.MAY_BE_SIGNED(folder / name)
        write_atomically(folder / name, content)


def _next_revision(issued: list[str]) -> str:
    """One more than the last: 1, 2, or A, B, or P01, P02."""
    stem = issued[-1].rstrip("0123456789") if issued else ""
    digits = issued[-1].removeprefix(stem) if issued else "0"
    if digits:
        return f"{stem}{int(digits) + 1:0{len(digits)}}"
    return chr(ord(stem) + 1) if len(stem) == 1 and "A" <= stem.upper() < "Z" else f"{stem}1"


def _blocks(site: Site, parts: Parts, issue: Issue | None) -> Iterator[Block]:
    yield from pages.front(site, issue)
    yield from pages.overview(site)
    yield from load_blocks(parts.plan.path) if parts.plan else []
    yield from pages.account(site)
    anchors, files = pages.anchor(site), {entry.name: entry.file for entry in site.job.entries}
    bound = []
    for pile in (pile for pile in site.worst_first() if pile.tested):
        file, full = files[pile.pile], [name for name in pile.tests if (pile.pile, name) in parts.tests]
        with showing(file.pile.units if file else site.job.units):
            head = list(pages.pile_head(pile, anchors[pile.pile], file.pile if file else None))
            tail = list(
                pages.pile_tail(pile, {name: quote(f"{_TESTS}/{report_name(name, pile.pile)}") for name in full})
            )
        yield from (*head, *(load_blocks(parts.axes[pile.pile].path) if pile.pile in parts.axes else []), *tail)
        bound += [
            parts.tests[pile.pile, n]
            for n in full
            if not method_named(n).integrity or pile.tests[n].verdict == "anomaly"
        ]
    for part in (*bound, *parts.slabs):
        yield from load_blocks(part.path)
    yield from pages.closing(site, issue)
