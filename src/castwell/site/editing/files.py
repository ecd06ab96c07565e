"""The engineer's word on a job's files: whose each is, what its columns hold, and which are left out.

All of it goes into ``job.toml``, and each step can be undone. The files themselves are never changed.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path, PurePath
from typing import Any

from castwell.core.descriptions import read_toml
from castwell.core.errors import InputError
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.editing.descriptions import edit_job, edit_pile, edit_slab, own_keys
from castwell.site.job.account import Settled, content_of, is_ignored
from castwell.site.job.config import POUR, FileWord, read_job_file
from castwell.site.job.content import DOCUMENT
from castwell.site.job.folder import open_job
from castwell.site.job.job import Entry, Job
from castwell.site.job.keys import look_up, readings_in
from castwell.site.job.matching import retest_number


def assign_file(folder: Path, path: PurePath, name: str, holds: str, retest: bool = False) -> None:
    """Make a file, or a pattern, the readings of this pile or pour and of no other.

    It adds to the pile's latest test by the method ``holds``, unless it is a ``retest``, which follows that one.
    """
    job = open_job(folder)
    entry = job.entry(name, pours=holds == POUR)
    theirs = [file for file in job.files if entry.name in file.piles and file.method == holds and not file.why]
    if not retest and any(file.path == path and len(file.piles) == 1 for file in theirs):
        return
    numbers = [
        retest_number(file.path) if file.by_hand is None else file.by_hand for file in theirs if file.path != path
    ]
    numbers += [retest_number(PurePath(each)) for each in readings_in(entry.keys, holds) if each != path.as_posix()]
    number = max(numbers) + retest if numbers else 0
    _release(job, path)
    _say(folder, path, {"holds": holds, "of": entry.name, "retest": number})
    if job.details.schedule == folder / path:
        edit_job(folder, {"job.schedule": None})


def forget_file(folder: Path, path: PurePath) -> None:
    """Take back what the engineer said of a file, and of any pattern that it fits."""
    details = read_job_file(folder)[0]
    _write_words(folder, [word for word in details.files if word != Settled(folder, details.files).word_on(path)])


def leave_out(folder: Path, path: PurePath) -> None:
    """Stop reading this very file. It stays where it is, and keeps its pile for when it is used again."""
    details = read_job_file(folder)[0]
    if (content := content_of(folder / path)) is None:
        raise messages.NO_SUCH_FILE(path)
    word = Settled(folder, details.files).word_on(path)
    said = word.model_dump(include={"holds", "of", "retest"}) if word else {}
    if details.schedule == folder / path:
        edit_job(folder, {"job.schedule": None})
    elif job := _job_if_any(folder):
        said = _release(job, path) or said
    _say(folder, path, said | {"left_out": content})


def use_again(folder: Path, path: PurePath) -> None:
    """Undo `leave_out`; or take off ``ignore`` each pattern that sets this file or folder aside."""
    details = read_job_file(folder)[0]
    if (word := Settled(folder, details.files).word_on(path)) and word.left_out:
        _write_words(folder, [each for each in details.files if each != word])
        _say(folder, path, word.model_dump(include={"holds", "of", "retest"}))
    elif is_ignored(path, details.ignore):
        edit_job(folder, {"job.ignore": [each for each in details.ignore if not is_ignored(path, [each])]})


def use_as_schedule(folder: Path, path: PurePath, others: Sequence[PurePath] = ()) -> None:
    """The schedule so far is left out, and so are ``others`` that could have been it."""
    job = _job_if_any(folder)
    before = [PurePath(job.schedule.path.relative_to(folder))] if job and job.schedule else []
    use_again(folder, path)
    _say(folder, path, {})
    edit_job(folder, {"job.schedule": path.as_posix()})
    for old in (old for old in dict.fromkeys([*before, *others]) if old != path):
        _say(folder, old, {"left_out": content_of(folder / old)})


def name_columns(folder: Path, headings: Sequence[str], names: Mapping[str, str | None]) -> None:
    """Name columns in every table that has exactly these headings. None takes a name back."""
    layouts = {layout.headings: layout.columns for layout in read_job_file(folder)[0].layouts}
    own = layouts.get(tuple(headings), {}) | dict(names)
    layouts[tuple(headings)] = {theirs: ours for theirs, ours in own.items() if ours}
    edit_job(folder, {"job.layout": [{"headings": list(each), "columns": own} for each, own in layouts.items() if own]})


def _job_if_any(folder: Path) -> Job | None:
    """None if the job can't be read, as when the file in question is what stops it."""
    try:
        return open_job(folder)
    except InputError:
        return None


def _say(folder: Path, path: PurePath, said: Mapping[str, Any]) -> None:
    """In place of the word on this path. Those on other content that was left out at it stay."""
    name, said = path.as_posix(), {key: value for key, value in said.items() if value}
    others = [
        word
        for word in read_job_file(folder)[0].files
        if word.path != name or word.left_out not in (None, said.get("left_out"))
    ]
    _write_words(folder, [*others, FileWord.model_validate({"path": name, **said})] if said else others)


def _write_words(folder: Path, words: Sequence[FileWord]) -> None:
    if tuple(words) != read_job_file(folder)[0].files:
        edit_job(folder, {"job.file": [word.model_dump(exclude_defaults=True) for word in words]})


def _release(job: Job, path: PurePath) -> dict[str, str]:
    """Take a file out of the descriptions that name it, and give whose it was.

    One that is named in another way, as by the schedule or by a pattern, is refused.
    """
    name, whole, was = path.as_posix(), job.folder / path, dict[str, str]()
    if "*" in name or any(file.path == path for file in job.files) or path in job.set_aside:
        return was
    for entry, method in product(job.entries, METHODS):
        if whole in _named_by(entry, method):
            if name not in (own := readings_in(own_keys(job, entry.name), method)):
                raise messages.NAMED_ELSEWHERE(
                    path, where=f"The description of {entry.name}, or its row of the schedule,"
                )
            was = {"holds": method, "of": entry.name}
            edit_pile(job, entry.name, {f"{method}.readings": [each for each in own if each != name]})
    for pour in job.pours:
        if name in (own := _logs_named(pour.path)):
            was, rest = {"holds": POUR, "of": pour.name}, [each for each in own if each != name]
            alone = not rest and len(look_up(read_toml(pour.path), "readings")) == 1
            edit_slab(pour.path, {"readings": None} if alone else {"readings.file": rest})
    if not was and not (job.schedule and job.schedule.path == whole) and not DOCUMENT.search(name):
        raise messages.NAMED_ELSEWHERE(path, where="A description")
    return was


def _named_by(entry: Entry, method: str) -> list[Path]:
    tests = [entry.keys, *(file.tables for file in entry.earlier.get(method, []))]
    return [path for keys in tests for path in entry.readings(method, keys)]


def _logs_named(pour: Path) -> list[str]:
    named = look_up(read_toml(pour), "readings", "file") or []
    return named if isinstance(named, list) else [named]
