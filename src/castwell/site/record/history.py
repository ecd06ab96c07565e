"""A job's history: one SQLite file of results, decisions, confirmed outcomes and issued reports.

Rows are only ever added, each in its own transaction, so a killed run or two at once lose nothing.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from castwell.core.errors import InputError
from castwell.core.result import Result
from castwell.report.method import Strip
from castwell.site.record.entries import Decision, Outcome, Superseded

HISTORY_FILE = "castwell.sqlite"
VERSION = 1
_APPLICATION = 0x43574C4C  # "CWLL"
_TABLES = {
    "results": """id INTEGER PRIMARY KEY, pile TEXT NOT NULL, method TEXT NOT NULL, key TEXT NOT NULL UNIQUE,
        readings TEXT NOT NULL, picks TEXT,
        files TEXT NOT NULL, verdict TEXT NOT NULL, summary TEXT NOT NULL, model TEXT,
        checked TEXT NOT NULL, result TEXT NOT NULL, strip TEXT""",
    "decisions": "id INTEGER PRIMARY KEY, pile TEXT NOT NULL, basis TEXT NOT NULL, decision TEXT NOT NULL",
    "outcomes": "id INTEGER PRIMARY KEY, pile TEXT NOT NULL, outcome TEXT",  # null withdraws the pile's earlier ones
    "issues": """id INTEGER PRIMARY KEY, revision TEXT NOT NULL UNIQUE, author TEXT NOT NULL, checker TEXT NOT NULL,
        issued TEXT NOT NULL, piles TEXT NOT NULL""",
    "issued_files": "issue INTEGER NOT NULL REFERENCES issues, name TEXT NOT NULL, zlib BLOB NOT NULL",
}


class Stored(NamedTuple):
    """What a result is kept under. Each is a digest, but for the names.

    ``key`` covers all that the result depends on; ``inputs`` every file that is read, and ``readings`` the test's own.
    ``picks`` covers the engineer's reading of this one record, if there is any.
    """

    pile: str
    method: str
    key: str
    readings: str
    picks: str | None
    inputs: str
    files: tuple[str, ...]


class Issue(NamedTuple):
    revision: str
    author: str
    checker: str
    issued: datetime


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def as_past(under: Stored, result: Result[Any]) -> Superseded:
    """A test as it will be remembered once another replaces it."""
    summary = " ".join([result.summary, *result.reasons[:2]])
    return Superseded(method=under.method, verdict=result.verdict, summary=summary, files=under.files, checked=now())


class History:
    """Opens the file, or makes it. It holds no connection between calls, so threads may share it."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path) / HISTORY_FILE if Path(path).is_dir() else Path(path)
        with self._open() as db:
            if self._version(db) is None:
                db.execute("BEGIN IMMEDIATE")
                if self._version(db) is None:  # unless another run has just made it
                    _create(db)

    def _version(self, db: sqlite3.Connection) -> int | None:
        marks = "pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_master)"
        application, version, tables = db.execute(f"SELECT * FROM {marks}").fetchone()
        if tables and application != _APPLICATION:
            raise InputError("this is not a castwell history.", self.path)
        if tables and version > VERSION:
            raise InputError("a newer castwell wrote this history. Upgrade castwell to open it.", self.path)
        return version if tables else None

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=120)) as db, db:
                yield db
        except sqlite3.DatabaseError as error:
            raise InputError(f"the history can't be used ({error}).", self.path) from error

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._open() as db:
            return db.execute(query, values).fetchall()

    def results(self, keys: Iterable[str]) -> dict[str, tuple[str, str | None]]:
        """The JSON of the result and the strip under each key that has been kept."""
        query = "SELECT key, result, strip FROM results WHERE key IN (SELECT value FROM json_each(?))"
        return {key: (result, strip) for key, result, strip in self._rows(query, json.dumps(list(keys)))}

    def keep(self, under: Stored, result: Result[Any], strip: Strip | None) -> None:
        test = as_past(under, result)
        said = (test.verdict, test.summary, result.provenance.model)
        kept = (test.checked.isoformat(), result.model_dump_json(), strip and strip.model_dump_json())
        row = (*under[:5], json.dumps(under.files), *said, *kept)
        self._rows(f"INSERT OR IGNORE INTO results VALUES (NULL{', ?' * len(row)})", *row)

    def tests(self) -> dict[str, list[tuple[str, Superseded]]]:
        """Each pile's results, oldest first, with the digest of their readings."""
        found: dict[str, list[tuple[str, Superseded]]] = {}
        query = "SELECT pile, readings, method, verdict, summary, files, checked FROM results ORDER BY id"
        for pile, readings, method, verdict, summary, files, checked in self._rows(query):
            test = Superseded(method=method, verdict=verdict, summary=summary, files=json.loads(files), checked=checked)
            found.setdefault(pile, []).append((readings, test))
        return found

    def picked_elsewhere(self, under: Stored) -> bool:
        """Whether this test's picks were first made on other readings."""
        query = "SELECT readings FROM results WHERE pile = ? AND method = ? AND picks = ? ORDER BY id LIMIT 1"
        return bool(under.picks) and self._rows(query, *under[:2], under.picks) not in ([], [(under.readings,)])

    def decide(self, decision: Decision, basis: str) -> None:
        self._rows("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", decision.pile, basis, decision.model_dump_json())

    def decisions(self) -> list[tuple[Decision, str]]:
        """Every decision, oldest first, with what it was based on."""
        rows = self._rows("SELECT decision, basis FROM decisions ORDER BY id")
        return [(Decision.model_validate_json(decision), basis) for decision, basis in rows]

    def confirm(self, outcome: Outcome) -> None:
        self._rows("INSERT INTO outcomes VALUES (NULL, ?, ?)", outcome.pile, outcome.model_dump_json())

    def withdraw(self, pile: str) -> None:
        """Set aside the outcomes recorded for a pile so far."""
        self._rows("INSERT INTO outcomes VALUES (NULL, ?, NULL)", pile)

    def outcomes(self) -> dict[str, list[Outcome]]:
        found: dict[str, list[Outcome]] = {}
        for pile, outcome in self._rows("SELECT pile, outcome FROM outcomes ORDER BY id"):
            found[pile] = [*found.get(pile, []), Outcome.model_validate_json(outcome)] if outcome else []
        return {pile: outcomes for pile, outcomes in found.items() if outcomes}

    def freeze(self, issue: Issue, piles: str, folder: Path, names: Sequence[str]) -> None:
        """Keep an issued report: its piles' JSON, and these files from ``folder``."""
        with self._open() as db:
            row = (*issue[:3], issue.issued.isoformat(), piles)
            added = db.execute("INSERT OR IGNORE INTO issues VALUES (NULL, ?, ?, ?, ?, ?)", row)
            if not added.rowcount:
                raise InputError(f'revision "{issue.revision}" has been issued. Give this one another.', self.path)
            for name in names:
                content = zlib.compress((folder / name).read_bytes(), 1)
                db.execute("INSERT INTO issued_files VALUES (?, ?, ?)", (added.lastrowid, name, content))

    def issues(self) -> list[Issue]:
        rows = self._rows("SELECT revision, author, checker, issued FROM issues ORDER BY id")
        return [Issue(*row[:3], datetime.fromisoformat(row[3])) for row in rows]  # type: ignore[call-arg]

    def issued_files(self, revision: str) -> Iterator[tuple[str, bytes]]:
        """The files of an issued report, as they were."""
        query = "SELECT f.rowid, name FROM issued_files f JOIN issues ON id = issue WHERE revision = ?"
        if not (files := self._rows(query, revision)):
            raise InputError(f'no revision "{revision}" has been issued.', self.path)
        for row, name in files:
            yield name, zlib.decompress(self._rows("SELECT zlib FROM issued_files WHERE rowid = ?", row)[0][0])


def _create(db: sqlite3.Connection) -> None:
    for table, columns in _TABLES.items():
        db.execute(f"CREATE TABLE {table} ({columns})")
        for change in ("UPDATE", "DELETE"):
            refusal = "SELECT RAISE(ABORT, 'a history is only added to')"
            db.execute(f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table} BEGIN {refusal}; END")
    db.execute(f"PRAGMA application_id = {_APPLICATION}")
    db.execute(f"PRAGMA user_version = {VERSION}")
