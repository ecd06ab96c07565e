"""Writing a job's deliverables, and issuing them."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from urllib.parse import quote

from castwell.core.display import showing
from castwell.core.errors import InputError
from castwell.core.files import safe_name, write_atomically
from castwell.report.blocks import Block, Page, Report
from castwell.report.html import write_html
from castwell.report.stored import load_blocks
from castwell.site.methods import method_named
from castwell.site.record.history import History, Issue, now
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
    kept = _written_before(Path(out)).parent
    with nullcontext(kept) if site.history else tempfile.TemporaryDirectory(dir=kept) as parts:
        names = _write(site, Path(out), Path(parts), details, pace, None)
    _remove_outdated(Path(out), names)
    return names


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
        raise InputError(
            "an issued report names its author and its checker. Give both, here or under [job] in job.toml."
        )
    if job.problems:
        raise InputError(f"the report would lack what can't be read. {job.problems[0]}")
    issued = [each.revision for each in history.issues()]
    revision = (revision or "").strip() or _next_revision(issued)
    if revision in issued:
        raise InputError(f'revision "{revision}" has been issued. Give this one another.', history.path)
    if issued_folder(out, revision).exists():
        raise InputError("this folder holds another report. Choose another.", issued_folder(out, revision))
    issue = Issue(revision, author, checker, now())
    _written_before(Path(out))
    with tempfile.TemporaryDirectory(dir=Path(out) / _PARTS) as own:  # another run may be writing to ``out``
        names = _write(site, Path(own), Path(out) / _PARTS, details, pace, issue)
        history.freeze(issue, json.dumps([pile.model_dump(mode="json") for pile in site.piles]), Path(own), names)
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
            raise InputError(f'the history is damaged: it holds a file named "{name}".', history.path)
        if (folder / name).is_file() and (folder / name).read_bytes() != content:
            raise InputError(
                "this file is not as it was issued, and may be signed. Choose another folder.", folder / name
            )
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
    yield from load_blocks(parts.plan.path) if parts.plan else []
    yield from pages.overview(site)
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


def _written_before(out: Path) -> Path:
    """The list of the tests' reports that castwell last wrote to ``out``."""
    listing = out / _PARTS / "written.txt"
    if not listing.exists():
        write_atomically(listing, "")
    return listing


def _remove_outdated(out: Path, names: list[str]) -> None:
    """An old report of a test must not outlive its verdict. Files that castwell didn't write are left alone."""
    listing, current = _written_before(out), {Path(name).name for name in names}
    for name in set(listing.read_text("utf-8").splitlines()) - current:
        with suppress(OSError):
            (out / _TESTS / Path(name).name).unlink()
    write_atomically(listing, "\n".join(sorted(current)))
