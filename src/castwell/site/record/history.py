"""A job's history: one SQLite file with the record of what happened, and the reports that were issued.

Rows are only ever added, a whole check's in one transaction, so a killed run or two at once lose nothing.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from castwell.site import messages
from castwell.site.job.config import HIDDEN, HISTORY_FILE
from castwell.site.record import format_1
from castwell.site.record.cache import Cache
from castwell.site.record.entries import Event
from castwell.site.record.journal import Journal

VERSION = 2
_APPLICATION = 0x43574C4C  # "CWLL"
_TABLES = {
    "events": "id INTEGER PRIMARY KEY, name TEXT NOT NULL, kind TEXT NOT NULL, event TEXT NOT NULL",
    "issues": """id INTEGER PRIMARY KEY, revision TEXT NOT NULL UNIQUE, author TEXT NOT NULL, checker TEXT NOT NULL,
        issued TEXT NOT NULL, piles TEXT NOT NULL""",
    "numbered": "issue INTEGER PRIMARY KEY REFERENCES issues, number TEXT, revision TEXT, selection TEXT",
    "issued_files": "issue INTEGER NOT NULL REFERENCES issues, name TEXT NOT NULL, zlib BLOB NOT NULL",
}
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class Issue(NamedTuple):
    """A revision of a report. That of the whole job has no ``number``. ``selection`` is what it covers, as JSON."""

    revision: str
    author: str
    checker: str
    issued: datetime
    number: str = ""
    selection: str = ""

    @property
    def label(self) -> str:
        return label_of(self.revision, self.number)


def label_of(revision: str, number: str) -> str:
    """What tells a revision from every other of every report."""
    return f"{number}/{revision}" if number else revision


def sqlite_uri(path: PurePath) -> str:
    """`Path.as_uri` would name the server of a Windows network folder as a host, which SQLite refuses."""
    return f"file:///{quote(os.fsencode(path.as_posix().removeprefix('/')), safe='/:')}"


class History:
    """A job's history. It holds no connection between calls, so threads may share it.

    Parameters
    ----------
    path
        Its file, or the job's folder. The file is made if there is none, and brought up to date if it is of format 1.
    read_only
        Leave the file as it is. One that can't be written to is opened so in any case.
    """

    def __init__(self, path: Path | str, *, read_only: bool = False) -> None:
        self.path = Path(path) / HISTORY_FILE if Path(path).is_dir() else Path(path)
        self.read_only = read_only
        self.cache = Cache(self.path.parent / HIDDEN / f"{self.path.stem}-cache.sqlite")
        with self._open() as db:
            if self._version(db) != VERSION and self._begin(db) and (version := self._version(db)) != VERSION:
                _create(db)
                _append(db, format_1.events(db) if version else ())

    def lies_in(self, folder: Path) -> bool:
        """Whether this is that job's own history."""
        return self.path.resolve() == (folder / HISTORY_FILE).resolve()

    def _version(self, db: sqlite3.Connection) -> int:
        """0 for an empty file."""
        marks = "pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_master)"
        application, version, tables = db.execute(f"SELECT * FROM {marks}").fetchone()
        if tables and application != _APPLICATION:
            raise messages.NOT_A_HISTORY(self.path)
        if tables and version > VERSION:
            raise messages.NEWER_HISTORY(self.path)
        return version if tables else 0

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        address = f"{sqlite_uri(self.path.absolute())}?mode={'ro' if self.read_only else 'rwc'}"
        try:
            with closing(sqlite3.connect(address, timeout=120, uri=True)) as db, db:
                yield db
        except sqlite3.DatabaseError as error:
            raise messages.BAD_HISTORY(self.path, why=error) from error

    def _begin(self, db: sqlite3.Connection) -> bool:
        """Take the lock for writing. False if the history is read-only, or turns out to be."""
        try:
            if not self.read_only:
                db.execute("BEGIN IMMEDIATE")
                db.execute("SAVEPOINT trial")  # only a change shows whether the folder takes SQLite's journal
                db.execute(f"PRAGMA application_id = {_APPLICATION}")
                db.execute("ROLLBACK TO trial")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _UNWRITABLE:
                raise
            self.read_only = True
        return not self.read_only

    def _events(self, db: sqlite3.Connection) -> list[Event]:
        if (version := self._version(db)) < VERSION:
            return format_1.events(db) if version else []
        return [Event.model_validate_json(event) for (event,) in db.execute("SELECT event FROM events ORDER BY id")]

    def events(self) -> list[Event]:
        """The whole record, oldest first."""
        with self._open() as db:
            return self._events(db)

    @contextmanager
    def recording(
        self, names: Iterable[str], timezone: str | None = None, others: Sequence[Event] = ()
    ) -> Iterator[Journal]:
        """The record, with no other run writing to it. What is added in the block is kept, unless it is read-only.

        ``others`` are another history's events, which count too.
        """
        with self._open() as db:
            writing = self._begin(db)
            journal = Journal([*others, *self._events(db)], names, timezone)
            yield journal
            if writing and journal.added:
                _append(db, journal.added)
            else:
                db.rollback()

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._open() as db:
            return db.execute(query, values).fetchall() if self._version(db) else []

    def freeze(self, issue: Issue, piles: str, folder: Path, names: Sequence[str]) -> None:
        """Keep an issued report: its piles' JSON, and these files from ``folder``."""
        with self._open() as db:
            row = (issue.label, issue.author, issue.checker, issue.issued.isoformat(), piles)
            added = db.execute("INSERT OR IGNORE INTO issues VALUES (NULL, ?, ?, ?, ?, ?)", row)
            if not added.rowcount:
                raise messages.REVISION_ISSUED(self.path, revision=issue.revision)
            if issue.number:
                numbered = (added.lastrowid, issue.number, issue.revision, issue.selection)
                db.execute("INSERT INTO numbered VALUES (?, ?, ?, ?)", numbered)
            for name in names:
                content = zlib.compress((folder / name).read_bytes(), 1)
                db.execute("INSERT INTO issued_files VALUES (?, ?, ?)", (added.lastrowid, name, content))

    def issues(self) -> list[Issue]:
        """Every revision of every report, oldest first."""
        with self._open() as db:
            version = self._version(db)
            rows = db.execute("SELECT id, revision, author, checker, issued FROM issues ORDER BY id") if version else ()
            numbered = {row[0]: row[1:] for row in (db.execute("SELECT * FROM numbered") if version > 1 else ())}
            issues = []
            for row, label, author, checker, at in rows:
                number, revision, selection = numbered.get(row, ("", label, ""))
                issues.append(Issue(revision, author, checker, datetime.fromisoformat(at), number, selection))
        return issues

    def issued_standings(self, label: str) -> dict[str, str]:
        """Each pile's verdict as a revision gave it, or "untested"."""
        fields = ", ".join(f"json_extract(value, '$.{name}')" for name in ("pile", "verdict", "tested"))
        rows = self._rows(f"SELECT {fields} FROM issues, json_each(piles) WHERE revision = ?", label)
        return {pile: verdict if tested else "untested" for pile, verdict, tested in rows}

    def issued_files(self, revision: str) -> Iterator[tuple[str, bytes]]:
        """The files of an issued report, as they were. ``revision`` is its `Issue.label`."""
        query = "SELECT f.rowid, name FROM issued_files f JOIN issues ON id = issue WHERE revision = ?"
        if not (files := self._rows(query, revision)):
            raise messages.NO_REVISION(self.path, revision=revision)
        for row, name in files:
            yield name, zlib.decompress(self._rows("SELECT zlib FROM issued_files WHERE rowid = ?", row)[0][0])


def events_in(folder: Path) -> list[Event]:
    """The record in a job's folder, if it has one. Nothing is written."""
    return History(folder, read_only=True).events() if (folder / HISTORY_FILE).is_file() else []


def _append(db: sqlite3.Connection, events: Iterable[Event]) -> None:
    rows = [(event.number, event.name, event.kind, event.model_dump_json(exclude_defaults=True)) for event in events]
    db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)


def _create(db: sqlite3.Connection) -> None:
    """The tables of format 1 stay in the file as they are."""
    for table, columns in _TABLES.items():
        db.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        for change in ("UPDATE", "DELETE"):
            refusal = "BEGIN SELECT RAISE(ABORT, 'a history is only added to'); END"
            db.execute(f"CREATE TRIGGER IF NOT EXISTS {table}_no_{change} BEFORE {change} ON {table} {refusal}")
    db.execute(f"PRAGMA application_id = {_APPLICATION}")
    db.execute(f"PRAGMA user_version = {VERSION}")
