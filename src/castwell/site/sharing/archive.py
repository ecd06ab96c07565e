"""The shared file: a ZIP of JSON and CSV, which anyone can look through. It is never unpacked to disk."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, StringConstraints, ValidationError

from castwell import __version__
from castwell.core.errors import InputError
from castwell.core.files import read_bytes, replacing
from castwell.core.reasons import Number, Record
from castwell.core.result import Verdict
from castwell.report.sharing import Numbers
from castwell.site.job.content import SHARE_CARD
from castwell.site.sharing import messages

FORMAT = 1
MOST_PILES, FILE_MB, UNPACKED_MB, TABLE_MB, JSON_MB, MOST_COLUMNS = 1000, 500, 4000, 200, 1, 1000
_ABOUT_FILE = "README.txt"
_ABOUT = """Piles shared from castwell

Each folder is one pile. Its pile.json gives the design, the settings of each test, the verdicts at the time,
and what coring or digging showed. The CSV files hold the readings. Units are metric, and times count from
the pour, the blow or the start of the test.

No name, place, coordinate, elevation, date, file name or comment is in this file. Look through it before you
send it. castwell has sent nothing. To score the checks on it, run: castwell evaluate FILE
"""

Word = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_.]{0,59}$")]
DefectKind = Literal["sound", "neck", "inclusion", "void", "crack", "soft toe", "weak concrete", "short", "other"]
Confirmation = Literal["coring", "digging", "logging", "other"]


class ShareCard(Record, extra="ignore"):
    format: int
    castwell: str = ""
    piles: int = Field(0, ge=0)


class SharedOutcome(Record):
    """What was really there. Sound concrete with no depths stands for the whole pile."""

    kind: DefectKind
    by: Confirmation
    top_m: Number | None
    bottom_m: Number | None


class SharedTest(Record):
    """A `PackedTest`, with its tables by name; the concrete's age at the test; and its verdict when it was shared."""

    keys: dict[str, Any]
    facts: dict[str, Any]
    tables: tuple[Word, ...] = Field(max_length=60)
    reasons: dict[Word, Literal["fault", "doubt"]]
    age_h: Number | None = Field(ge=0, le=2e6)
    verdict: Verdict


class SharedPile(Record):
    """``design`` holds a pile file's own keys."""

    design: dict[str, Any]
    tests: dict[Word, SharedTest] = Field(max_length=20)
    outcomes: tuple[SharedOutcome, ...]


class Parcel(NamedTuple):
    """A pile, and by method its tables as CSV."""

    pile: SharedPile
    tables: Mapping[str, Mapping[str, bytes]]

    def digest(self) -> str:
        """Of the readings, by which a pile is known if it is shared again."""
        each = (hashlib.sha256(data).digest() for tables in self.tables.values() for data in tables.values())
        return hashlib.sha256(b"".join(sorted(each))).hexdigest()


def folder_of(number: int) -> str:
    return f"pile-{number:03}"


def as_csv(table: Numbers) -> bytes:
    """Only numbers can be written, and each with all of its digits."""
    columns = {name: values if values.dtype.kind in "if" else values.astype(float) for name, values in table.items()}
    return pd.DataFrame(columns).to_csv(index=False, lineterminator="\n").encode()


def from_csv(data: bytes) -> Numbers:
    if data[: data.find(b"\n")].count(b",") >= MOST_COLUMNS:
        raise ValueError("a table has too many columns")
    table = pd.read_csv(io.BytesIO(data), dtype=float, skip_blank_lines=False)
    return {str(name): np.array(values) for name, values in table.items()}


def write(path: Path, parcels: Iterable[Parcel]) -> None:
    """The whole file or none. Its members carry no date, so the same piles always give the same bytes."""
    with replacing(path) as file:
        with zipfile.ZipFile(file, "w") as archive:

            def add(name: str, data: bytes, most_mb: int) -> None:
                if (
                    len(data) > most_mb * 1e6
                    or sum(m.file_size for m in archive.infolist()) + len(data) > UNPACKED_MB * 1e6
                ):
                    raise messages.TOO_MUCH(path, what=f"{most_mb} MB in {name}, or {UNPACKED_MB} MB in all")
                member = zipfile.ZipInfo(name)
                member.create_system, member.external_attr = 3, 0o644 << 16
                archive.writestr(member, data, zipfile.ZIP_DEFLATED)

            add(_ABOUT_FILE, _ABOUT.encode(), JSON_MB)
            count = 0
            for count, (pile, tables) in enumerate(parcels, 1):
                add(f"{folder_of(count)}/pile.json", pile.model_dump_json(indent=1).encode(), JSON_MB)
                for method, own in tables.items():
                    for name, data in own.items():
                        add(f"{folder_of(count)}/{method}-{name}.csv", data, TABLE_MB)
            card = ShareCard(format=FORMAT, castwell=__version__, piles=count)
            add(SHARE_CARD, card.model_dump_json().encode(), JSON_MB)
        if file.tell() > FILE_MB * 1e6:
            raise messages.TOO_MUCH(path, what=f"{FILE_MB} MB")


@contextmanager
def as_damage(path: Path, place: str | None = None) -> Iterator[None]:
    """Whatever is wrong in a stranger's file is a refusal that names it."""
    try:
        yield
    except InputError as error:
        raise error.at(path, place) from None
    except ValidationError as error:
        first = error.errors()[0]
        raise messages.DAMAGED(
            path, place, why=f"{'.'.join(map(str, first['loc'])):.80} {first['msg']}".strip()
        ) from None
    except KeyError as error:
        raise messages.DAMAGED(path, place, why=f"it lacks {error!s:.80}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, TypeError, IndexError, RuntimeError) as error:
        raise messages.DAMAGED(path, place, why=f"{error!s:.120}".rstrip(". \n")) from None


class SharedFile:
    """A file from `write`, whose piles are unpacked one at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with as_damage(path):
            self._archive = zipfile.ZipFile(io.BytesIO(read_bytes(path, FILE_MB)))
            card = ShareCard.model_validate_json(self._member(SHARE_CARD, JSON_MB))
        if card.format > FORMAT:
            raise messages.NEWER(path, found=card.format, known=FORMAT)
        if card.piles > MOST_PILES or sum(each.file_size for each in self._archive.infolist()) > UNPACKED_MB * 1e6:
            raise messages.TOO_MUCH(path, what=f"{MOST_PILES} piles, or {UNPACKED_MB} MB when unpacked")
        self.folders = [folder_of(number) for number in range(1, card.piles + 1)]

    def parcel(self, folder: str) -> Parcel:
        with as_damage(self.path, folder):
            pile = SharedPile.model_validate_json(self._member(f"{folder}/pile.json", JSON_MB))
            names = {(m, name): f"{folder}/{m}-{name}.csv" for m, test in pile.tests.items() for name in test.tables}
            if sum(self._info(name).file_size for name in names.values()) > TABLE_MB * 1e6:
                raise messages.TOO_MUCH(what=f"{TABLE_MB} MB of readings for one pile")
            tables: dict[str, dict[str, bytes]] = {method: {} for method in pile.tests}
            for (method, name), member in names.items():
                tables[method][name] = self._member(member, TABLE_MB)
            return Parcel(pile, tables)

    def _info(self, name: str) -> zipfile.ZipInfo:
        if name not in self._archive.NameToInfo:
            raise KeyError(name)
        return self._archive.getinfo(name)

    def _member(self, name: str, most_mb: int) -> bytes:
        """No more is unpacked than the member declares. Other kinds of compression can't be held to that."""
        member = self._info(name)
        if member.file_size > most_mb * 1e6:
            raise messages.TOO_MUCH(what=f"{most_mb} MB in {name}")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is compressed in another way")
        with self._archive.open(member) as file:
            return file.read(member.file_size)
