"""Users' files: finding them, reading and writing them whole, and keeping the app inside one folder."""

import contextlib
import glob
import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from castwell.core import messages
from castwell.core.names import name_key

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_HELD_OPEN = (5, 32, 33)  # Windows' errors: access denied, a sharing violation, and a lock
_PAUSES_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)


def read_bytes(path: Path, limit_mb: int, first: int = -1) -> bytes:
    """The content, or the ``first`` bytes, of a regular file that is neither empty nor larger than ``limit_mb``."""
    try:
        if fenced(path).is_dir():
            raise messages.FOLDER(path)
        if not path.is_file():
            raise messages.NO_FILE(path)
        size = path.stat().st_size
        if size > limit_mb * 1e6:
            raise messages.FILE_TOO_LARGE(path, size_mb=size / 1e6, most=limit_mb)
        if size == 0:
            raise messages.EMPTY_FILE(path)
        with path.open("rb") as file:
            return file.read(first)
    except OSError as error:
        raise messages.UNREADABLE(path, why=error.strerror) from error


def decode(data: bytes, path: Path) -> str:
    """The text in ``data``, which came from ``path``, without its byte-order mark."""
    if data.isascii() and b"\0" not in data:
        return data.decode()
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=10, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)  # nearly any bytes pass as cp1252
    if match is None or "\0" in str(match):
        raise messages.NO_TEXT(path)
    return str(match)


def write_atomically(path: Path | str, data: bytes | str) -> None:
    """Write ``data``, and text as UTF-8."""
    with replacing(path) as file:
        file.write(data.encode() if isinstance(data, str) else data)


@contextlib.contextmanager
def replacing(path: Path | str) -> Iterator[BinaryIO]:
    """A file to write, making its folder. Readers see the old file or the whole new one."""
    path = fenced(Path(path))
    partial = path.parent / f".{secrets.token_hex(8)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
        move(partial, path)
    except OSError as error:
        raise messages.UNWRITABLE(path, why=error.strerror) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def move(source: Path, target: Path) -> Path:
    """Give a file another name, in place of any file that has it."""
    _once_free(lambda: source.replace(target))
    return target


def delete(path: Path) -> None:
    _once_free(lambda: path.unlink(missing_ok=True))


def _once_free(change: Callable[[], object]) -> object:
    """Windows won't change a file that anything has open. A reader or a virus scanner soon lets go, so wait 3 s."""
    for pause_s in _PAUSES_S:
        try:
            return change()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _HELD_OPEN:
                raise
            time.sleep(pause_s)
    return change()


@contextlib.contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """A new folder in ``parent``, removed afterwards with all that is left in it.

    On Windows, `tempfile` would try a read-only ``parent`` without end. And files that were moved out of its folder
    could be read by their owner alone.
    """
    folder = parent / f"{secrets.token_hex(4)}.part"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def safe_name(text: str) -> str:
    """A file name for ``text`` that stays inside its folder and is valid on Windows.

    A name in capitals and digits, such as ``P-001``, is kept. Any other gets a digest of the text, so that ``a/b``
    and ``a:b`` get different files, and so do ``p1`` and ``P1`` on a disk that ignores letter case.
    """
    name = re.sub(r"[^\w.-]", "_", text)[:48].strip(".-")
    if _RESERVED_ON_WINDOWS.match(name):
        name = f"_{name}"
    if name and name == text and name.isascii() and name == name.upper():
        return name
    return f"{name or 'pile'}~{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:8]}"


FENCE = "CASTWELL_FENCE"  # in the environment, so that it holds worker processes too


def fence_in(folder: Path) -> None:
    """From now on, castwell reads and writes users' files in this folder only."""
    os.environ[FENCE] = os.path.realpath(folder)


def fenced(path: Path) -> Path:
    """``path``, unless it leads out of the fence, by its name or by a link."""
    folder = os.environ.get(FENCE)
    if folder and not Path(os.path.realpath(path)).is_relative_to(folder):
        raise messages.OUTSIDE(path)
    return path


_TABLES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (*_TABLES, ".xml", ".ddf", ".tra", ".wav", ".sgy", ".segy", ".sg2", ".seg2", ".snc")
MOST_FILES = 50_000


def _is_pattern(path: Path) -> bool:
    return bool(set("*?") & set(str(path))) and not path.exists()


def _matches(pattern: Path) -> list[Path]:
    """A bracket in a folder's name is no part of the pattern. Office keeps a ``~$`` file beside each open one."""
    found = map(Path, glob.iglob(str(pattern).replace("[", "[[]")))  # noqa: PTH207
    return [path for path in found if not path.name.startswith("~$")]


def as_a_shell_would(paths: Iterable[Path]) -> list[Path]:
    """Each pattern replaced by its matches, if it has any. cmd and PowerShell leave that to the program."""
    return [each for path in paths for each in (_is_pattern(path) and sorted(_matches(path))) or [path]]


def expand(named: Iterable[Path | str], but: Path | None = None) -> list[Path]:
    """Each file once. A folder gives its tables and records, and a pattern its matches, in order of name and number.

    ``but`` is a file that may lie among them and holds no readings. A name that matches nothing is kept, for its
    reader to refuse.
    """
    files: list[Path] = []
    for path in map(Path, named):
        try:
            if path.is_dir():
                found = [file for file in path.iterdir() if file.suffix.lower() in SUFFIXES]
            elif _is_pattern(path):
                found = _matches(path)
            else:
                files.append(path)
                continue
            found = [file for file in found if file.suffix.lower() != ".toml"]
            found = [file for file in found if file.is_file() and file != but and not file.name.startswith((".", "~$"))]
        except OSError as error:
            raise messages.UNREADABLE(path, why=error.strerror) from error
        if not found:
            raise messages.EMPTY_FOLDER(path, endings=SUFFIXES) if path.is_dir() else messages.NO_MATCH(path)
        files += sorted(found, key=lambda file: (name_key(str(file)), str(file)))
        if len(files) > MOST_FILES:
            raise messages.TOO_MANY_FILES(path, most=MOST_FILES)
    return list(dict.fromkeys(files))
