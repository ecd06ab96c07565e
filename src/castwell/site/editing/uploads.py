"""Taking files into a job. None leaves its folder, and none that was there is lost."""

import filecmp
import re
import secrets
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain, count
from pathlib import Path, PurePath
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.files import delete, fenced, move
from castwell.core.tables.header import likely_headings
from castwell.core.tables.sheets import open_sheets
from castwell.site import messages
from castwell.site.job.account import LIMIT_DEPTH, SCHEDULE, Settled, is_pour_log
from castwell.site.job.config import HIDDEN, HISTORY_FILE, POUR, Details, read_job_file
from castwell.site.job.content import DOCUMENT, recognise
from castwell.site.job.keys import look_up
from castwell.site.job.tables.schedule import is_schedule
from castwell.site.record.downloads import are_longer, extent_of, rows_of

LIMIT_MB = 500
_UNFIT = re.compile(r'^$|^[.~]|[ .]$|[\x00-\x1f\x7f<>:"|?*]|^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)', re.IGNORECASE)


def place_for(folder: Path, name: str) -> Path:
    """Where a file with this name, and any folders in it, belongs in a job."""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name))
    if any(_UNFIT.search(part) or len(part.encode(errors="replace")) > 200 for part in parts):
        raise messages.UNFIT_NAME(name[:200])
    if len(parts) > LIMIT_DEPTH:
        raise messages.TOO_NESTED(name[:200], depth=LIMIT_DEPTH)
    if parts[0].lower().startswith(HISTORY_FILE):
        raise messages.OTHER_HISTORY(name)
    return fenced(folder.joinpath(*parts))


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden name in the job for a file that is still arriving."""
    path = folder / HIDDEN / f"{secrets.token_hex(8)}.arriving"
    try:
        yield path
    finally:
        delete(path)


class Arrived(NamedTuple):
    """Where a file was put; and where the one that it replaced is ``kept``, if that was different."""

    path: Path
    kept: Path | None = None


class Kept(NamedTuple):
    """An earlier file: its ``path`` in the job, when it was replaced or taken out, and where its ``copy`` lies."""

    path: PurePath
    when: str
    size: int
    copy: Path


def take_in(folder: Path, staged: Path, target: Path) -> Arrived:
    """Move a whole file to its place. If a file of another kind has that name, both stay, and this one gets another."""
    with _explained(target):
        if target.is_dir():
            raise messages.FOLDER_THERE(target)
        named = move(staged, staged.with_name(f"{staged.name}{target.suffix}"))  # some formats go by their suffix
        try:
            return _put(folder, named, _beside(folder, named, target) if target.exists() else target)
        finally:
            delete(named)


def _beside(folder: Path, new: Path, target: Path) -> Path:
    """The first name for ``new`` that is free, or that holds an earlier file of its kind or one that is left out.

    A file that was given to its pile by hand gives way only to a longer download of the same log.
    """
    if target.suffix.lower() == ".toml" or DOCUMENT.search(target.name):
        return target
    details, renames = Details.model_validate({}), dict[str, str]()
    with suppress(InputError):
        details, defaults = read_job_file(folder)
        renames = look_up(defaults, "columns") or {}
    settled, ours = Settled(folder, details.files), _kind_of(new, renames)

    def may_take(path: Path) -> bool:
        if not path.is_file():
            return not path.exists()
        word = settled.word_on(path.relative_to(folder))
        if (word and word.left_out) or filecmp.cmp(new, path, shallow=False):
            return True
        if word and word.of:  # a logger may give every pile's export the same name
            return are_longer(rows_of([new]), extent_of(rows_of([path])))
        return ours.follows(_kind_of(path, renames))

    tags = chain([""], [f" {ours.holds}"] if ours.holds else [], (f" ({number})" for number in count(2)))
    return next(filter(may_take, (target.with_stem(target.stem + tag) for tag in tags)))


class _FileKind(NamedTuple):
    """What a file ``holds``, if that is known; and its headings, if it is a table."""

    holds: str
    headings: list[str]

    def follows(self, old: "_FileKind") -> bool:
        """Whether this may be a later version of ``old``, or a whole one in place of a broken one."""
        if self.headings and self.headings == old.headings:
            return True
        return self.holds == old.holds if old.holds else bool(self.holds or not old.headings)


def _kind_of(path: Path, renames: Mapping[str, str]) -> _FileKind:
    holds, headings = " ".join(recognise(path, renames).methods[:1]), []
    with suppress(InputError):
        headings = likely_headings(open_sheets(path, top=True))
    if not holds and headings:
        holds = SCHEDULE if is_schedule(path, renames) else POUR if is_pour_log(path, renames) else ""
    return _FileKind(holds, headings)


def _put(folder: Path, source: Path, target: Path) -> Arrived:
    if target.exists() and filecmp.cmp(source, target, shallow=False):
        return Arrived(target)
    kept = _keep(folder, target) if target.exists() else None
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        move(source, fenced(target))
    except OSError:
        if kept:
            delete(kept)
        raise
    return Arrived(target, kept)


def set_aside(folder: Path, path: Path) -> Path:
    """Take a file out of the job, and give where it is kept."""
    with _explained(path):
        kept = _keep(folder, fenced(path))
        delete(path)
    return kept


def kept_files(folder: Path) -> list[Kept]:
    """The files that were replaced or taken out, the latest first."""
    found = []
    for place in sorted((folder / HIDDEN / "kept").glob("????-??-??-??????-*"), reverse=True):
        when = f"{place.name[:10]} {place.name[11:13]}:{place.name[13:15]}"
        with suppress(OSError):
            copies = (copy for copy in place.rglob("*") if copy.is_file())
            found += [Kept(PurePath(copy.relative_to(place)), when, copy.stat().st_size, copy) for copy in copies]
    return found


def restore(folder: Path, kept: Kept) -> Arrived:
    """Put an earlier file back. What has its place now is kept in turn."""
    target = folder / kept.path
    if not fenced(kept.copy).is_file():
        raise messages.NO_SUCH_FILE(kept.path)
    with _explained(target):
        arrived = _put(folder, kept.copy, target)
        delete(kept.copy)
    return arrived


def _keep(folder: Path, path: Path) -> Path:
    place = f"{datetime.now():%Y-%m-%d-%H%M%S-%f}{secrets.token_hex(1)}"
    kept = fenced(folder / HIDDEN / "kept" / place / path.relative_to(folder))
    kept.parent.mkdir(parents=True)
    shutil.copy2(path, kept)
    return kept


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise messages.NOT_PLACED(path, why=error.strerror) from error
