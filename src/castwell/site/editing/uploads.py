"""Taking files into a job. None leaves its folder, and none that was there is lost."""

import filecmp
import re
import secrets
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from castwell.core.errors import InputError
from castwell.core.files import delete, fenced, move
from castwell.site.job.account import LIMIT_DEPTH
from castwell.site.job.config import HIDDEN, HISTORY_FILE
from castwell.site.record.entries import now

LIMIT_MB = 500
_UNFIT = re.compile(r'^$|^[.~]|[ .]$|[\x00-\x1f\x7f<>:"|?*]|^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)', re.IGNORECASE)


def place_for(folder: Path, name: str) -> Path:
    """Where a file with this name, and any folders in it, belongs in a job."""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    if any(_UNFIT.search(part) or len(part.encode(errors="replace")) > 200 for part in parts):
        raise InputError("a job can't hold a file with this name. Rename it.", name[:200])
    if len(parts) > LIMIT_DEPTH:
        raise InputError(f"a job's folders may be {LIMIT_DEPTH} deep.", name[:200])
    if parts[0].lower().startswith(HISTORY_FILE):
        raise InputError("a history can't be added to a job. To work on that job, open its own folder.", name)
    return fenced(folder.joinpath(*parts))


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden name in the job for a file that is still arriving."""
    path = folder / HIDDEN / f"{secrets.token_hex(8)}.arriving"
    try:
        yield path
    finally:
        delete(path)


def take_in(folder: Path, staged: Path, target: Path) -> Path | None:
    """Move a whole file to its place. Gives where the file that it replaced is kept, if that was different."""
    with _explained(target):
        if target.is_dir():
            raise InputError("the job has a folder with this name. Rename the file.", target)
        if target.exists() and filecmp.cmp(staged, target, shallow=False):
            return None
        kept = _keep(folder, target) if target.exists() else None
        target.parent.mkdir(parents=True, exist_ok=True)
        move(staged, target)
    return kept


def set_aside(folder: Path, path: Path) -> Path:
    """Take a file out of the job, and give where it is kept."""
    with _explained(path):
        kept = _keep(folder, fenced(path))
        delete(path)
    return kept


def _keep(folder: Path, path: Path) -> Path:
    kept = fenced(
        folder / HIDDEN / "kept" / f"{now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}" / path.relative_to(folder)
    )
    kept.parent.mkdir(parents=True)
    shutil.copy2(path, kept)
    return kept


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"the file can't be put in place ({error.strerror}). Close it if it is open.", path) from error
