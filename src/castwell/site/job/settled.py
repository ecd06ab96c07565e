"""What is settled of a job's files: by the engineer in ``job.toml``, and by castwell at the last check.

castwell's own conclusions stand in where a new look fails, as on a file that is half written or held open, or on a
second table of piles. They never outrank what a file plainly says, and deleting them loses no data.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.files import fenced, read_bytes, write_atomically
from castwell.core.result import digest
from castwell.site.job.config import HIDDEN, FileWord

VERSION = 1
_DIGITS = 16  # of a SHA-256, which tell a job's files apart well enough


class Concluded(NamedTuple):
    """A file's method, and its piles or its pour."""

    method: str
    piles: tuple[str, ...]


def content_of(path: Path) -> str | None:
    """What a file that is left out is known by. None if it can't be read."""
    with suppress(OSError, InputError):
        return digest(fenced(path))[:_DIGITS]
    return None


class Settled:
    """Paths count from the job's ``folder``."""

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
            if stored["version"] == VERSION:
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
                write_atomically(self._path, json.dumps({"version": VERSION, "schedule": schedule, "files": concluded}))
