"""Users' files: finding them, reading and writing them whole, and keeping the app inside one folder."""

import contextlib
import glob
import hashlib
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from castwell.core import messages
from castwell.core.names import name_key

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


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
        partial.replace(path)
    except OSError as error:
        raise messages.UNWRITABLE(path, why=error.strerror) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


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
            elif path.exists() or not set("*?") & set(str(path)):
                files.append(path)
                continue
            else:  # a bracket in a folder's name is no part of the pattern
                found = [Path(name) for name in glob.iglob(str(path).replace("[", "[[]"))]  # noqa: PTH207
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
