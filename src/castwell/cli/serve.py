"""``castwell serve``: a job in the browser."""

from pathlib import Path

from castwell.cli.options import refusals
from castwell.core.errors import InputError

NEW_JOB = "castwell-job"


def serve(folder: Path | None = None, /, *, port: int | None = None, no_browser: bool = False) -> None:
    """Open a job in the browser. Only this computer can reach it, and it needs no internet.

    Parameters
    ----------
    folder
        The job's folder, which is made if need be. Without it: this folder if it is a job, and ./castwell-job if not.
    port
        The port on 127.0.0.1. Without it: 8750, or any free one if that is taken.
    no_browser
        Print the address, but don't open it.
    """
    from castwell.app.server import listen, run
    from castwell.cli.show import tell

    with listen(port) as socket:
        if folder is None and _is_job(Path()):
            folder = Path()
        elif folder is None:
            folder = Path(NEW_JOB)
            tell(f"This folder is no job, so the job is kept in {folder}. To open another, run: castwell serve FOLDER")
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise refusals().NO_FOLDER(folder, why=error.strerror) from error
        run(folder.resolve(), socket, tell, browser=not no_browser)


def _is_job(folder: Path) -> bool:
    from castwell.site.job.folder import is_job, open_job

    if is_job(folder):
        return True
    if not any(folder.glob("*.toml")):
        return False
    try:
        return any(entry.file for entry in open_job(folder).entries)
    except InputError:
        return False
