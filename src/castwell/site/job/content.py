"""What a file holds: which methods claim it, and which piles it lists."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.tables import read_table
from castwell.core.tables.columns import PILE, match_header
from castwell.core.tables.header import likely_headings
from castwell.core.tables.sheets import open_sheets
from castwell.methods import METHODS
from castwell.site.methods import method_named

_TOP_BYTES = 4096
_NUMBER = re.compile(rb"[-+]?\d[\d.]*(?:[eE][-+]?\d+)?")
Renames = tuple[tuple[str, str], ...]

_LAYOUTS: dict[object, str] = {}
"""The method of each layout seen so far. A job's exports are much alike, and the methods are slow to ask."""


class Content(NamedTuple):
    methods: list[str]
    piles: list[str]


def recognise(path: Path, renames: Mapping[str, str]) -> Content:
    """Raises OSError if the file can't be read."""
    status = path.stat()
    return (
        _recognise(path, tuple(renames.items()), status.st_size, status.st_mtime_ns)
        if path.is_file()
        else Content([], [])
    )


@lru_cache(200_000)
def _recognise(path: Path, renames: Renames, *version: int) -> Content:
    with path.open("rb") as file:
        lines = frozenset(_NUMBER.sub(b"0", file.read(_TOP_BYTES)).splitlines()[:-1])
    layout = (lines, re.sub(r"\d+", "0", path.name), renames)
    if layout in _LAYOUTS:
        return Content([_LAYOUTS[layout]], [])
    methods = [name for name in METHODS if method_named(name).files.claims(path, dict(renames))]
    piles = _piles_in(path, dict(renames)) if methods else None
    if len(methods) == 1 and piles is None and any(re.search(rb"[A-Za-z]{4}", line) for line in lines):
        _LAYOUTS[layout] = methods[0]
    return Content(methods, piles or [])


def _piles_in(path: Path, renames: Mapping[str, str]) -> list[str] | None:
    """None if the file has no column of piles."""
    with suppress(InputError):  # an instrument's own format
        headings = likely_headings(open_sheets(path, top=True))
        ours = {theirs.casefold(): name for theirs, name in renames.items()}
        if match_header([ours.get(heading.casefold(), heading) for heading in headings], [PILE]):
            return list(read_table(path, [replace(PILE, required=True)], renames=renames).text[PILE.key].categories)
    return None
