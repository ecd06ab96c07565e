"""Results that need not be worked out again. The file may be deleted, and a fault in it only costs time."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from castwell.core.result import Result
from castwell.report.method import Strip

_TABLE = "CREATE TABLE IF NOT EXISTS results_1 (key TEXT PRIMARY KEY, result TEXT NOT NULL, strip TEXT)"


class Cache(NamedTuple):
    path: Path

    def _run(self, query: str, *values: object) -> list[Any]:
        try:
            self.path.parent.mkdir(exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(_TABLE)
                return db.execute(query, values).fetchall()
        except (OSError, sqlite3.OperationalError):  # locked, or in a folder that can't be written to
            return []
        except sqlite3.DatabaseError:  # damaged
            with suppress(OSError):
                self.path.unlink()
            return []

    def results(self, keys: Iterable[str]) -> dict[str, tuple[str, str | None]]:
        """The JSON of the result and the strip under each key that has been kept."""
        query = "SELECT key, result, strip FROM results_1 WHERE key IN (SELECT value FROM json_each(?))"
        return {key: (result, strip) for key, result, strip in self._run(query, json.dumps(list(keys)))}

    def keep(self, key: str, result: Result[Any], strip: Strip | None) -> None:
        row = (key, result.model_dump_json(), strip and strip.model_dump_json())
        self._run("INSERT OR REPLACE INTO results_1 VALUES (?, ?, ?)", *row)

    def keep_only(self, keys: Iterable[str]) -> None:
        self._run("DELETE FROM results_1 WHERE key NOT IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))
