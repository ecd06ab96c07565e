"""``castwell decide``, ``confirm``, ``withdraw``, ``issue`` and ``history``: a job's record."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from castwell.cli.job import Details, HistoryFile
from castwell.cli.options import Units, quantity
from castwell.core.errors import InputError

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
    if not (by := by or site.job.details.author):
        raise InputError("say whose decision this is, with --by.")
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
        raise InputError("give one of --sound, --defect KIND and --withdraw.")
    depths = {"top_m": quantity(top, "m", "--top"), "bottom_m": quantity(bottom, "m", "--bottom")}
    site = _checked(folder, history_file)
    engineer = engineer or site.job.details.author or ""
    if withdraw:
        for event in site.records[site.pile(pile).pile].in_force("outcome"):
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
    from castwell.site.verdict import decisions

    site = _checked(folder, history_file)
    decisions.withdraw(site, name, entry, by=by or site.job.details.author or "", why=why)
    tell(f"Withdrew entry {entry}. It stays in the record, and no longer counts.")


def issue(
    folder: Folder,
    /,
    *,
    out: Path,
    author: str | None = None,
    checker: str | None = None,
    revision: str | None = None,
    units: Units = None,
    details: Details = "flagged",
    history_file: HistoryFile = None,
) -> None:
    """Issue the site report, and freeze it in the history.

    Parameters
    ----------
    out
        A folder. The revision gets one of its own inside it.
    author
        If not the one in job.toml.
    checker
        If not the one in job.toml.
    revision
        If not the one after the last.
    """
    from castwell.cli.show import tell
    from castwell.site.report import pages
    from castwell.site.report.issuing import PDF, issue_reports, issued_folder

    site = _checked(folder, history_file, units)
    issued = issue_reports(site, out, author=author, checker=checker, revision=revision, details=details)
    for line in (
        pages.tally(site),
        *pages.open_points(site),
        f"Issued revision {issued.revision}: {issued_folder(out, issued.revision) / PDF}",
    ):
        tell(line)


def history(
    folder: Folder,
    pile: str | None = None,
    /,
    *,
    revision: str | None = None,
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
    out
        A folder.
    """
    from castwell.cli.show import show_blocks, tell
    from castwell.site.job.config import HISTORY_FILE
    from castwell.site.record.history import History
    from castwell.site.record.journal import Journal
    from castwell.site.report import pages
    from castwell.site.report.issuing import issued_folder, write_issued

    if not (path := history_file or folder / HISTORY_FILE).is_file():
        raise InputError("there is no history here yet. `castwell check` starts one.", path)
    if (revision is None) != (out is None):
        raise InputError("give --revision and --out together.")
    kept = History(path, read_only=True)
    if revision is not None and out is not None:
        write_issued(kept, revision, out)
        return tell(f"Wrote revision {revision} to {issued_folder(out, revision)}")
    tables = (
        [pages.pile_record(kept, pile)]
        if pile
        else [pages.revisions(kept.issues()), pages.track_table(Journal(kept.events()).outcomes())]
    )
    if not any(table.rows for table in tables):
        tell(f'Nothing is recorded of "{pile}".' if pile else "No report has been issued, and no outcome confirmed.")
    return show_blocks(tables)
