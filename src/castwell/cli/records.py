"""``castwell decide``, ``confirm``, ``withdraw``, ``issue`` and ``history``: a job's record."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from castwell.cli.job import Details, HistoryFile
from castwell.cli.options import Units, quantity, refusals

if TYPE_CHECKING:
    from castwell.site.verdict.check import Site

Folder = Annotated[Path, Parameter(help="The job's folder.")]
PileName = Annotated[str, Parameter(help="The pile's name.")]


def _checked(folder: Path, history_file: Path | None, units: str | None = None) -> "Site":
    from castwell.site.job.paths import open_paths
    from castwell.site.record.history import History
    from castwell.site.verdict.check import check_job

    job = open_paths([folder], {"units": units})
    return check_job(job, history=History(history_file or job.folder))


def _signer(by: str | None, site: "Site") -> str:
    if not (name := by or site.job.details.author):
        raise refusals().NO_DECIDER(None, "--by")
    return name


def decide(
    folder: Folder,
    pile: PileName,
    decision: Literal["accept", "accept-with-conditions", "investigate", "retest", "repair", "reject"],
    /,
    *,
    by: str | None = None,
    comment: str = "",
    history_file: HistoryFile = None,
) -> None:
    """Record the engineer's decision on a pile. It is shown beside the verdict, and is void if the data changes.

    Parameters
    ----------
    decision
        What is to be done.
    by
        Whose decision it is, if not the job's author's.
    comment
        The grounds. Accepting a pile that is not clear needs them.
    """
    from typing import cast

    from castwell.cli.show import tell
    from castwell.site.record.entries import Choice
    from castwell.site.verdict import decisions

    site = _checked(folder, history_file)
    by = _signer(by, site)
    made = decisions.decide(site, pile, cast(Choice, decision.replace("-", "_")), by=by, comment=comment)
    tell(f"{made.pile} is {_checked(folder, history_file).pile(pile).standing}. {made}")


def confirm(
    folder: Folder,
    pile: PileName,
    /,
    *,
    sound: bool = False,
    defect: str | None = None,
    top: str | None = None,
    bottom: str | None = None,
    by: str = "coring",
    note: str = "",
    withdraw: bool = False,
    corrects: int | None = None,
    why: str = "",
    engineer: str | None = None,
    history_file: HistoryFile = None,
) -> None:
    """Record what coring or digging showed. It counts in the verdict and the track record, and can train the models.

    Parameters
    ----------
    sound
        The concrete was sound: between --top and --bottom, or else throughout.
    defect
        The kind of defect, such as neck, inclusion, crack or "soft toe".
    top
        Below the pile's head, such as "6.1 m".
    bottom
        Such as "6.9 m".
    by
        How it was confirmed.
    note
        Anything else to keep with it.
    withdraw
        Withdraw all the outcomes of this pile so far. For one alone, use `castwell withdraw`.
    corrects
        The entry that this replaces, by its number in `castwell history FOLDER PILE`.
    why
        The reason for a correction or a withdrawal.
    engineer
        Who records it, if not the job's author.
    """
    from castwell.cli.show import show_blocks, tell
    from castwell.site.report import pages
    from castwell.site.verdict import decisions

    if sound + bool(defect) + withdraw != 1:
        raise refusals().ONE_OF(options=["--sound", "--defect KIND", "--withdraw"])
    depths = {"top_m": quantity(top, "m", "--top"), "bottom_m": quantity(bottom, "m", "--bottom")}
    site = _checked(folder, history_file)
    engineer = engineer or site.job.details.author or ""
    if withdraw:
        if not (outcomes := site.records[site.pile(pile).pile].in_force("outcome")):
            raise refusals().NO_OUTCOME(pile=pile)
        for event in outcomes:
            decisions.withdraw(site, pile, event.number, by=engineer or "not named", why=why or "No reason was given.")
    else:
        decisions.confirm(site, pile, defect, source=by, note=note, by=engineer, corrects=corrects, why=why, **depths)
    tell(f"{'Withdrew the outcomes of' if withdraw else 'Recorded the outcome of'} {site.pile(pile).pile}.")
    show_blocks([pages.track_table(site.outcomes)])


def withdraw(
    folder: Folder, name: str, entry: int, /, *, why: str, by: str | None = None, history_file: HistoryFile = None
) -> None:
    """Record that an entry of the record was a mistake, such as the result of a file that was another pile's.

    Parameters
    ----------
    name
        The pile's or the pour's.
    entry
        Its number, as `castwell history FOLDER PILE` lists it.
    why
        The reason, which the record keeps beside the entry.
    by
        Who withdraws it, if not the job's author.
    """
    from castwell.cli.show import tell
    from castwell.site.report import pages
    from castwell.site.verdict import decisions

    site = _checked(folder, history_file)
    decisions.withdraw(site, name, entry, by=_signer(by, site), why=why)
    site, name = _checked(folder, history_file), site.job.entry(name, pours=True).name
    now = {pile.pile: pile.standing for pile in site.piles} | {pour: said for pour, said, _ in pages.pour_rows(site)}
    tell(f"Withdrew entry {entry}. It stays in the record, and no longer counts. The verdict on {name}: {now[name]}.")


def issue(
    folder: Folder,
    /,
    *,
    out: Path,
    piles: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    day: date | None = None,
    zone: str | None = None,
    closing: bool = False,
    number: str | None = None,
    draft: bool = False,
    author: str | None = None,
    checker: str | None = None,
    revision: str | None = None,
    units: Units = None,
    details: Details = "flagged",
    history_file: HistoryFile = None,
) -> None:
    """Issue a report of the whole job or of some piles, and freeze it in the history.

    Parameters
    ----------
    out
        A folder. The revision gets one of its own inside it.
    piles
        Report only these piles or pours.
    day
        Report only the piles tested on this day, such as 2026-03-16, and the pours that started on it.
    zone
        Report only the piles of this zone.
    closing
        Report the whole job, and sum up the reports that have been issued.
    number
        The report's number, if not the next. Given alone, it revises that report.
    draft
        Write the report to read, and issue nothing.
    author
        If not the one in job.toml.
    checker
        If not the one in job.toml.
    revision
        If not the one after this report's last.
    """
    from castwell.cli.show import tell
    from castwell.site.report import pages
    from castwell.site.report.issuing import PDF, issue_reports, issued_folder, write_reports
    from castwell.site.report.selection import Selection, chosen, selection_of
    from castwell.site.verdict.decisions import history_of

    site = _checked(folder, history_file, units)
    names = (name.strip() for given in piles or () for name in given.split(",") if name.strip())
    selection = Selection(piles=tuple(names), day=day, zone=zone, closing=closing)
    selection = selection_of(history_of(site).issues(), (number or "").strip(), selection)
    if draft:
        write_reports(site, out, details=details, selection=selection)
        done = f"Wrote a draft: {out / PDF}"
    else:
        signed = {"author": author, "checker": checker, "revision": revision, "number": number}
        made = issue_reports(site, out, details=details, selection=selection, **signed)  # type: ignore[arg-type]
        done = f"{pages.revision_words(made)}: {issued_folder(out, made.revision, made.number) / PDF}"
    for line in (pages.tally(site := chosen(site, selection)), *pages.open_points(site), done):
        tell(line)


def history(
    folder: Folder,
    pile: str | None = None,
    /,
    *,
    revision: str | None = None,
    number: str = "",
    out: Path | None = None,
    history_file: HistoryFile = None,
) -> None:
    """Show a job's issued reports and track record, or all that is recorded of one pile.

    Parameters
    ----------
    pile
        The pile's name.
    revision
        Write this issued report to --out again, as it was.
    number
        Its number, unless it is the report of the whole job.
    out
        A folder.
    """
    from castwell.cli.show import show_blocks, tell
    from castwell.site.job.config import HISTORY_FILE
    from castwell.site.record.history import History
    from castwell.site.record.journal import Journal
    from castwell.site.report import pages
    from castwell.site.report.issuing import issued_folder, write_issued

    if not (path := history_file or (folder.parent if folder.is_file() else folder) / HISTORY_FILE).is_file():
        raise refusals().NO_HISTORY(path)
    if (revision is None) != (out is None):
        raise refusals().TOGETHER(one="--revision", other="--out")
    kept = History(path, read_only=True)
    if revision is not None and out is not None:
        write_issued(kept, revision, out, number)
        return tell(f"Wrote revision {revision} to {issued_folder(out, revision, number)}")
    tables = (
        [pages.pile_record(kept, pile)]
        if pile
        else [pages.revisions(kept.issues()), pages.track_table(Journal(kept.events()).outcomes())]
    )
    if not any(table.rows for table in tables):
        tell(f'Nothing is recorded of "{pile}".' if pile else "No report has been issued, and no outcome confirmed.")
    return show_blocks(tables)
