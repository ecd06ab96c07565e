"""Writing a job's deliverables, and issuing them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from castwell.core.display import System, showing
from castwell.core.files import fenced, move, safe_name, scratch, write_atomically
from castwell.report.blocks import Report, Signatures, Table
from castwell.report.html import write_html
from castwell.site import messages
from castwell.site.job.config import Details, read_job_file
from castwell.site.job.firm import read_firm
from castwell.site.job.job import Job
from castwell.site.record.entries import now
from castwell.site.record.history import History, Issue, label_of
from castwell.site.report import pages
from castwell.site.report.appendices import appendices, links
from castwell.site.report.figure_cache import Drawing, Drawings, FullReports, control_plan, stored_logo
from castwell.site.report.sections import ReportBody
from castwell.site.report.selection import WHOLE_JOB, Selection, chosen, next_of, number_of, selection_of
from castwell.site.verdict.batch import USUAL, Pace, report_name
from castwell.site.verdict.check import Site
from castwell.site.verdict.decisions import history_of

HTML, PDF, WORKBOOK = "site-report.html", "site-report.pdf", "site-report.xlsx"
_PARTS, _TESTS = ".castwell-parts", "site-report-tests"


def write_reports(
    site: Site,
    out: Path | str,
    *,
    details: FullReports = "flagged",
    selection: Selection = WHOLE_JOB,
    pace: Pace = USUAL,
) -> list[str]:
    """Write a draft of the site report as HTML and PDF, and the workbook.

    Parameters
    ----------
    site, out
        The job as checked, and the folder for the files. With a history, figures are kept there for the next run.
    details
        Which tests get their full report: "flagged" for load tests and those of piles that are not clear; "all"; or
        "none". Each is bound into the site report, and is a page of its own too.
    selection
        The piles and pours that it covers.

    Returns
    -------
    The files' names within ``out``.
    """
    out, kept = Path(out), Path(out) / _PARTS
    with _staging(out) as staged:
        names = _write(site, selection, None, staged, kept if site.history else staged / "parts", details, pace)
        _put_in_place(staged, out, names)
    return names


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """A folder inside ``out`` for a report's files until all are whole. Another run may be writing to ``out``."""
    try:
        with scratch(fenced(out / _PARTS)) as staged:
            yield staged
    except OSError as error:
        raise messages.REPORT_UNWRITABLE(error.filename or out, why=error.strerror) from error


def _put_in_place(staged: Path, out: Path, names: list[str]) -> None:
    """An old report of a test must not outlive its verdict. Files that castwell didn't write are left alone."""
    listing = out / _PARTS / "written.txt"
    written = listing.read_text("utf-8").splitlines() if listing.exists() else []
    _swap(staged, out, names, [f"{_TESTS}/{Path(name).name}" for name in written])
    write_atomically(listing, "\n".join(sorted(Path(name).name for name in names)))


def _swap(staged: Path, out: Path, names: list[str], outdated: list[str]) -> None:
    """A report's files change together or not at all, so the old ones all go before a new one comes."""
    old = (out / name for name in dict.fromkeys([*names, *outdated]))
    moves = [(path, staged / f"{number}.old") for number, path in enumerate(old) if path.is_file()]
    moved: list[tuple[Path, Path]] = []
    try:
        for source, target in (*moves, *((staged / name, fenced(out / name)) for name in names)):
            target.parent.mkdir(exist_ok=True)
            moved.append((move(source, target), source))
    except OSError:
        for path, source in reversed(moved):
            move(path, source)
        raise


def _write(
    whole: Site, selection: Selection, issue: Issue | None, out: Path, kept: Path, extent: FullReports, pace: Pace
) -> list[str]:
    from castwell.site.report.workbook import write_workbook

    site = chosen(whole, selection)
    job, drawings, names = site.job, Drawings(site, kept, extent), [HTML, PDF, WORKBOOK]
    logo = stored_logo(job, kept)
    drawings.draw(pace)
    for (pile, method), drawing in drawings.tests.items():
        names.append(f"{_TESTS}/{report_name(method, pile)}")
        write_html(replace(drawing.report(), firm=job.firm_name, logo=logo), out / names[-1])
    with showing(job.units):
        body = ReportBody(site, selection, issue, links(site, drawings))
        blocks = [*body.blocks(drawings.plan.blocks() if drawings.plan else []), *appendices(site, drawings)]
        subject = "the concrete's tests" if site.piles or not job.pours else "the temperature control of mass concrete"
        subtitle = f"{'Closing report' if selection.closing else 'Report'} on {subject}"
        footer = " · ".join(filter(None, [job.firm_name, job.title, pages.revision_words(issue)]))
        _write_both(Report(job.title, subtitle, blocks, job.firm_name, logo, footer), out / HTML, kept, job)
        write_workbook(site, out / WORKBOOK, pages.facts(site, issue, selection))
    drawings.tidy()
    return names


def _write_both(report: Report, page: Path, pictures: Path, job: Job) -> None:
    """As a web page, and as a PDF beside it."""
    from castwell.report.pdf import write_pdf

    write_html(report, page)
    write_pdf(report, page.with_suffix(".pdf"), pictures, "us-letter" if job.units == "us" else "a4")


def write_control_plan(pour: Any, out: Path, units: System) -> Path:
    """Write a draft of one pour's plan as a web page and a PDF, under the heading of its job or of the firm."""
    folder = pour.plan.path.parent if pour.plan.path else None
    details, _ = read_job_file(folder) if folder else (Details.model_validate({}), None)
    job = Job(folder or out, details, {}, firm=read_firm(details.firm_file), shown_in=units)
    name = f"{safe_name(pour.result.name)}-plan.html"
    with _staging(out) as staged, showing(units):
        drawing = Drawing(staged / "plan.json", units, control_plan, (pour,))
        drawing.draw()
        plan = drawing.report()
        facts = Table([*([("Job", details.name)] if details.name else []), *pages.facts(Site(job, None), None)])
        blocks = [facts, *plan.blocks, Signatures(pages.signers(details, None))]
        footer = " · ".join(filter(None, [job.firm_name, details.name, pages.revision_words(None)]))
        report = Report(plan.title, plan.subtitle, blocks, job.firm_name, stored_logo(job, staged), footer)
        _write_both(report, staged / name, staged, job)
        _swap(staged, out, [name, str(Path(name).with_suffix(".pdf"))], [])
    return out / name


def issue_reports(
    site: Site,
    out: Path | str,
    *,
    author: str | None = None,
    checker: str | None = None,
    revision: str | None = None,
    details: FullReports = "flagged",
    selection: Selection = WHOLE_JOB,
    number: str | None = None,
    pace: Pace = USUAL,
) -> Issue:
    """Write the reports as a revision, and freeze them in the history.

    Parameters
    ----------
    site, out
        A job that was checked with its history; and the folder in which the revision gets one of its own.
    author, checker
        Who signs it, if not those that the job names.
    revision
        If not the one after this report's last.
    details, selection
        As for `write_reports`. Each selection is a report of its own, with its own number and revisions.
    number
        The report's number, if not the next. Given alone, it revises that report with the selection that it had.
    """
    history, job, issues = history_of(site), site.job, history_of(site).issues()
    author, checker = (
        name.strip() for name in (author or job.details.author or "", checker or job.details.checker or "")
    )
    if not author or not checker:
        raise messages.NO_SIGNERS()
    number = (number or "").strip() or number_of(issues, selection)
    earlier, selection = [each for each in issues if each.number == number], selection_of(issues, number, selection)
    if problem := next(iter([*job.problems, *chosen(site, selection).refused_pours.values(), *site.failures]), None):
        raise messages.INCOMPLETE(problem=problem)
    revision = (revision or "").strip() or next_of([each.revision for each in earlier])
    issue = Issue(revision, author, checker, now(job.timezone), number, selection.model_dump_json() if number else "")
    if issue.label in [each.label for each in issues]:
        raise messages.REVISION_ISSUED(history.path, revision=revision)
    if issued_folder(out, revision, number).exists():
        raise messages.FOLDER_TAKEN(issued_folder(out, revision, number))
    with _staging(Path(out)) as staged:
        names = _write(site, selection, issue, staged, Path(out) / _PARTS, details, pace)
        piles = [pile.model_dump(mode="json") for pile in chosen(site, selection).piles]
        history.freeze(issue, json.dumps(piles), staged, names)
    write_issued(history, revision, out, number)
    return issue


def issued_folder(out: Path | str, revision: str, number: str = "") -> Path:
    """A revision has its own, so that no draft or later revision overwrites a file that has been signed."""
    report = f"site-report-{safe_name(number)}" if number else "site-report"
    return Path(out) / f"{report}-revision-{safe_name(revision)}"


def write_issued(history: History, revision: str, out: Path | str, number: str = "") -> None:
    """Write an issued report's files, byte for byte. One that is there and differs, as if signed, stops this."""
    folder = issued_folder(out, revision, number)
    for name, content in history.issued_files(label_of(revision, number)):
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise messages.DAMAGED_HISTORY(history.path, name=name)
        if (folder / name).is_file() and (folder / name).read_bytes() != content:
            raise messages.MAY_BE_SIGNED(folder / name)
        write_atomically(folder / name, content)
