"""An account of a job's files. Each is used, set aside by the engineer, no test's at all, or unexplained."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from castwell.core.errors import InputError
from castwell.core.files import fenced, read_bytes, write_atomically
from castwell.core.lazy import later
from castwell.core.names import legible, name_key
from castwell.core.reasons import Message, Wording
from castwell.core.result import digest
from castwell.core.tables.sheets import LIMIT_MB
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.config import HIDDEN, POUR, FileWord
from castwell.site.job.content import DOCUMENT, is_own_output, kind_of_other, packed_files, piles_in, recognise
from castwell.site.job.firm import is_specification
from castwell.site.job.keys import gives_limits_or_findings, keys_seen, look_up
from castwell.site.job.matching import Names
from castwell.site.job.tables.findings import holds_findings
from castwell.site.job.tables.schedule import is_schedule, lists_piles
from castwell.site.methods import method_named

LIMIT_FILES, LIMIT_DEPTH = 200_000, 12
FINDINGS, SCHEDULE = "findings", "schedule"
"""What a file may hold besides a method's readings and a pour's log."""

_SETTLED_VERSION = 1
_DIGITS = 16  # of a SHA-256, which tell a job's files apart well enough
_UNCERTAIN = {
    each.code
    for each in (messages.FILE_UNREADABLE, messages.FILE_UNKNOWN, messages.FILE_TWO_METHODS, messages.FILE_NO_TEST)
}
# Hidden, or castwell's own.
_NOT_THE_USERS = re.compile(r"\.|~\$|__MACOSX$|site-report(?:\.xlsx|-tests|(?:-.*)?-revision-.*)$")
is_pour_log = later("castwell.slab.io.readings:claims")


class Placed(NamedTuple):
    """A file, as it was understood. It is used if there is no ``why`` not.

    Attributes
    ----------
    path
        From the job's folder on.
    piles
        The piles or the pour that it is named for, or lists.
    method, key
        The method that reads it, or `POUR`, `FINDINGS` or `SCHEDULE`; and the method's key that it goes under.
    strangers
        The piles that it lists, and the job doesn't.
    by_hand
        If the engineer gave it to its pile, which retest it is; 0 for none.
    """

    path: PurePath
    piles: tuple[str, ...]
    method: str | None
    why: Message | None = None
    key: str = "readings"
    strangers: tuple[str, ...] = ()
    by_hand: int | None = None

    @property
    def unexplained(self) -> bool:
        """Whether it was not used, and may hold bad news."""
        return self.why is not None and self.why.weight == "doubt"

    def may_be(self, method: str | None) -> bool:
        """Whether it may be of this method's test. None stands for any."""
        return method is None or self.method == method or self.method not in METHODS

    def unused(self, wording: Wording, **values: Any) -> "Placed":
        return self._replace(why=wording(file=self.path.as_posix(), **values))


def is_ignored(path: PurePath, patterns: Sequence[str]) -> bool:
    name, whole = path.name.casefold(), path.as_posix().casefold()
    folded = (pattern.replace("\\", "/").casefold().rstrip("/") for pattern in patterns)
    return any(whole == each or fnmatchcase(whole, each) or fnmatchcase(name, each) for each in folded)


def data_files(folder: Path, ignore: Sequence[str], *, every: bool = False) -> tuple[list[PurePath], list[PurePath]]:
    """The files under ``folder`` that might hold data, and the files and folders that ``ignore`` sets aside.

    A link to a folder counts as a file, and so does a folder that can't be listed. With ``every``, so do documents and
    descriptions.
    """
    files, aside, count = list[PurePath](), list[PurePath](), 0

    def unlisted(error: OSError) -> None:
        if Path(error.filename) == folder:
            raise messages.UNREADABLE(folder, why=error.strerror) from error
        files.append(PurePath(Path(error.filename).relative_to(folder)))

    for root, folders, names in os.walk(folder, onerror=unlisted):
        here = PurePath(Path(root).relative_to(folder))
        if (count := count + len(names)) > LIMIT_FILES or len(here.parts) > LIMIT_DEPTH:
            raise messages.TOO_MANY_FILES(folder, files=LIMIT_FILES, depth=LIMIT_DEPTH)
        data = [
            name
            for name in names
            if every or (not DOCUMENT.search(name) and (here.parts or not name.lower().endswith(".toml")))
        ]
        inner, folders[:] = set(folders), []
        for name in sorted((name for name in (*data, *inner) if not _NOT_THE_USERS.match(name)), key=_in_order):
            if is_ignored(here / name, ignore):
                aside.append(here / name)
            elif name in inner and not Path(root, name).is_symlink():
                folders.append(name)
            else:
                files.append(here / name)
    return files, aside


def _in_order(name: str) -> tuple[Any, ...]:
    return name_key(name), name


class Concluded(NamedTuple):
    """A file's method, and its piles or its pour."""

    method: str
    piles: tuple[str, ...]


def content_of(path: Path) -> str | None:
    """What a file's content is known by. None if it can't be read."""
    with suppress(OSError, InputError):
        return digest(fenced(path))[:_DIGITS]
    return None


class Settled:
    """What is settled of a job's files: by the engineer in ``job.toml``, and by castwell at the last check.

    castwell's own conclusions stand in where a new look fails, as on a file that is half written or held open, or on a
    second table of piles. They never outrank what a file plainly says, and deleting them loses no data. Paths count
    from the job's ``folder``.
    """

    def __init__(self, folder: Path, words: Sequence[FileWord] = ()) -> None:
        self._folder, self._path = folder, folder / HIDDEN / "settled.json"
        self._patterns = [word for word in words if "*" in word.path and not word.left_out]
        self._words: dict[str, list[FileWord]] = {}
        for word in words:
            self._words.setdefault(word.path.replace("\\", "/"), []).append(word)
        self.schedule: str | None = None
        self.concluded: dict[str, Concluded] = {}
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            stored = json.loads(read_bytes(self._path, 100))
            if stored["version"] == _SETTLED_VERSION:
                self.concluded = {name: Concluded(kind, tuple(of)) for name, (kind, of) in stored["files"].items()}
                self.schedule = stored["schedule"]

    def word_on(self, path: PurePath) -> FileWord | None:
        """The engineer's word on the file that is at this path now."""
        own = self._words.get(name := path.as_posix(), [])
        if aside := [word for word in own if word.left_out]:
            content = content_of(self._folder / path)
            if same := [word for word in aside if content in (word.left_out, None)]:
                return same[-1]
        fitting = [word for word in self._patterns if fnmatchcase(name, word.path.replace("[", "[[]"))]
        return next((word for word in reversed([*fitting, *own]) if not word.left_out), None)

    def is_left_out(self, path: PurePath) -> bool:
        return bool((word := self.word_on(path)) and word.left_out)

    def keep(self, schedule: str | None, files: Iterable[tuple[PurePath, Concluded]]) -> None:
        """Save what a check of the whole job concluded. A folder that can't be written to goes without."""
        concluded = {path.as_posix(): each for path, each in files}
        if (schedule, concluded) != (self.schedule, self.concluded):
            self.schedule, self.concluded = schedule, concluded
            with suppress(InputError):
                write_atomically(
                    self._path, json.dumps({"version": _SETTLED_VERSION, "schedule": schedule, "files": concluded})
                )


class Owners(NamedTuple):
    """Whom a job's files may belong to, its names for columns, and whether it has ``cited`` a specification."""

    folder: Path
    piles: Names
    pours: Names
    renames: Mapping[str, str]
    settled: Settled
    cited: bool


def place_all(paths: Iterable[PurePath], owners: Owners) -> list[Placed]:
    """Each file, with what only the files together can show."""
    files, folder = [_as_settled(path, owners) for path in paths], owners.folder
    used = [n for n, file in enumerate(files) if not file.why and file.method in METHODS and file.key == "readings"]
    used = [number for number in used if (folder / files[number].path).is_file()]
    guessed = [n for n in used if files[n].by_hand is None and files[n].path.as_posix() not in owners.settled.concluded]
    suffixed = {n for n in guessed if _is_suffixed(files[n], owners)}
    tests = Counter((files[number].piles, files[number].method, _is_suffixed(files[number], owners)) for number in used)
    by_size: dict[int, list[int]] = {}
    for number in used:
        file = files[number]
        if number in suffixed and (tests[file.piles, file.method, True] == 1 or tests[file.piles, file.method, False]):
            files[number] = file.unused(messages.FILE_OTHER_PILE, pile=file.piles[0])
        elif 0 < (size := (folder / file.path).stat().st_size) <= LIMIT_MB * 1e6:
            by_size.setdefault(size, []).append(number)
    for alike in (numbers for numbers in by_size.values() if len(numbers) > 1):
        firsts: dict[str, int] = {}
        for number in sorted(alike, key=lambda number: len(str(files[number].path))):
            path = folder / files[number].path
            first = firsts.setdefault(content_of(path) or str(path), number)
            if files[first].piles != files[number].piles:
                for one, other in ((first, number), (number, first)):
                    files[one] = files[one].unused(messages.FILE_SAME_CONTENT, other=files[other].path.as_posix())
            elif first != number:
                files[number] = files[number].unused(messages.FILE_COPY, other=files[first].path.as_posix())
    return files


def _is_suffixed(file: Placed, owners: Owners) -> bool:
    return len(file.piles) == 1 and owners.piles.suffixed(file.path, file.piles[0])


def _as_settled(path: PurePath, owners: Owners) -> Placed:
    """By the engineer's word; or else as it looks; or as it was before, if nothing can be made of it now."""

    def of(method: str, names: Iterable[str]) -> tuple[str, ...]:
        known = owners.pours if method == POUR else owners.piles
        return tuple(found[0] for name in names if len(found := known.spelt(name)) == 1)

    if (word := owners.settled.word_on(path)) and word.holds and word.of:
        file = Placed(path, of(word.holds, [word.of]), word.holds, by_hand=word.retest)
        return file if file.piles else file.unused(messages.FILE_OWNER_GONE, name=word.of)
    file, before = _place(path, owners), owners.settled.concluded.get(path.as_posix())
    if before is None or before.method not in (*METHODS, POUR) or not (piles := of(*before)):
        return file
    if file.why and file.why.code in _UNCERTAIN and {*file.piles} <= {*piles}:
        return Placed(path, piles, before.method)
    if (
        not file.why
        and file.method == before.method != POUR
        and len(piles) == len(file.piles) == 1
        and piles != file.piles
    ):
        return file._replace(piles=piles + file.piles).unused(
            messages.FILE_TWO_PILES, piles=" or ".join(piles + file.piles)
        )
    return file


def _place(path: PurePath, owners: Owners) -> Placed:
    shown, whole = PurePath(legible(str(path))), owners.folder / path
    file = Placed(shown, tuple(owners.piles.named_in(shown)), None)
    if shown != path:
        return file.unused(messages.FILE_BAD_NAME)
    if whole.is_dir():
        return file.unused(messages.FILE_LINK if whole.is_symlink() else messages.FILE_UNLISTED)
    if path.name.lower().removesuffix(".txt").endswith(".toml"):  # Notepad adds the .txt unseen
        return _description(file, owners)
    if is_own_output(whole):
        return file.unused(messages.FILE_OWN)
    if path.suffix.lower() == ".zip" and (packed := packed_files(whole)) is not None:
        inside = (name for member in packed for name in owners.piles.named_in(path / member))
        return file._replace(piles=tuple(dict.fromkeys(inside))).unused(
            messages.FILE_PACKED if packed else messages.FILE_NO_TEST
        )
    try:
        claimed, listed = recognise(whole, owners.renames)
    except OSError as error:
        return file.unused(messages.FILE_UNREADABLE, why=error.strerror)
    if not file.piles and not listed and (pours := owners.pours.named_in(path)):
        return _of_pour(file._replace(piles=tuple(pours)), owners)
    if not claimed and (other := _of_no_method(file, owners)):
        return other
    words = {word for _, word in name_key(path.as_posix())}
    hinted = [name for name in claimed or METHODS if any(_hints(name, word) for word in words)]
    methods = claimed if len(claimed) == 1 else hinted
    by_column = [found[0] for text in listed if len(found := owners.piles.spelt(text)) == 1]
    piles = tuple(dict.fromkeys(by_column if len(listed) > 1 else (*file.piles, *by_column)))
    file = Placed(path, piles, methods[0] if len(methods) == 1 else None)
    if len(listed) <= 1 < len(piles):
        return file.unused(messages.FILE_TWO_PILES, piles=" or ".join(piles[:5]))
    if file.method is None:
        return file.unused(
            messages.FILE_TWO_METHODS if claimed else messages.FILE_UNKNOWN, methods=" or ".join(claimed)
        )
    if not piles:
        return file._replace(strangers=tuple(listed)).unused(messages.FILE_NO_PILE)
    return file._replace(
        strangers=tuple(text for text in listed if len(listed) > 1 and len(owners.piles.spelt(text)) != 1)
    )


def _description(file: Placed, owners: Owners) -> Placed:
    """A TOML file where none is read. It counts against those that it names; or if it judges, against any."""
    keys = keys_seen(owners.folder / file.path)
    name = str(look_up(keys, "name") or "")
    named = file.piles or owners.pours.named_in(file.path) or owners.piles.spelt(name) or owners.pours.spelt(name)
    judges = gives_limits_or_findings(keys) and not (owners.cited and is_specification(keys))
    wording = messages.FILE_MISPLACED if named or judges else messages.FILE_NO_TEST
    return file._replace(piles=tuple(named)).unused(wording)


def _hints(method: str, word: str) -> bool:
    return bool(re.fullmatch(method_named(method).files.words or re.escape(method), word))


def _of_pour(file: Placed, owners: Owners) -> Placed:
    """A file that is named for a pour is its log, unless it is paperwork."""
    whole = owners.folder / file.path
    if not is_pour_log(whole, owners.renames) and kind_of_other(whole) == "paperwork":
        return file.unused(messages.FILE_NO_TEST)
    file = file._replace(method=POUR)
    return file.unused(messages.FILE_TWO_PILES, piles=" or ".join(file.piles)) if len(file.piles) > 1 else file


def _of_no_method(file: Placed, owners: Owners) -> Placed | None:
    """A file that no method claims. None if it may be a test's readings all the same."""
    whole = owners.folder / file.path
    if holds_findings(whole, owners.renames):
        return file._replace(method=FINDINGS)
    for name in METHODS:
        for key, claims in method_named(name).files.companions.items():
            if claims(whole, owners.renames):
                listed = (
                    found[0] for text in piles_in(whole, owners.renames) or () if (found := owners.piles.spelt(text))
                )
                file = Placed(file.path, tuple(dict.fromkeys(listed)) or file.piles, name, key=key)
                return file if file.piles else file.unused(messages.FILE_NO_TEST)
    if is_schedule(whole, owners.renames):
        return file._replace(method=SCHEDULE)
    kind = kind_of_other(whole)
    if kind != "paperwork" and not file.piles and is_pour_log(whole, owners.renames):
        return file._replace(method=POUR).unused(messages.FILE_NO_POUR)
    if re.search("findings?", file.path.stem, re.IGNORECASE) and whole.suffix.lower() not in ("", ".txt"):
        return file._replace(method=FINDINGS)
    if kind == "paperwork" or (kind == "table" and not file.piles):
        return (
            file._replace(method=SCHEDULE) if lists_piles(whole, owners.renames) else file.unused(messages.FILE_NO_TEST)
        )
    return None
