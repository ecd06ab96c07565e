"""The option that names a job's confirmed piles."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from castwell.echo import messages

if TYPE_CHECKING:
    from castwell.echo.outcomes import ConfirmedPile

Confirmed = Annotated[
    Path | None, Parameter(help="A job's folder, to learn from the piles that were cored or dug out.")
]


def confirmed_piles(folder: Path) -> "list[ConfirmedPile]":
    """The job's piles that have both an echo test and an outcome in its history."""
    from castwell.cli.show import tell
    from castwell.echo.outcomes import ConfirmedPile, Exposed
    from castwell.site.job.paths import open_paths
    from castwell.site.record.history import events_in
    from castwell.site.record.journal import Journal

    job = open_paths([folder], {}, "echo")
    known, outcomes = Journal(events_in(folder), (entry.name for entry in job.entries)).outcomes(), []
    for entry in job.entries:
        if entry.name in known and entry.error:
            raise entry.error
        if entry.name in known and entry.file:
            exposed = (Exposed(each.kind, each.top_m or 0, each.bottom_m) for each in known.pop(entry.name))
            outcomes.append(ConfirmedPile(entry.file, tuple(exposed)))
    if not outcomes:
        raise messages.NO_OUTCOME(folder)
    if known:
        tell(f"These confirmed piles have no echo test: {', '.join(known)}.")
    return outcomes
