"""A table of findings from other tests, which is told by its columns and its words."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from castwell.core.errors import InputError
from castwell.core.tables.header import Header
from castwell.core.tables.sheets import WorkSheet, open_sheets
from castwell.site import messages
from castwell.site.job.tables.columns import find_findings_tables
from castwell.site.job.tables.rows import Row, rows_under
from castwell.site.job.tables.statements import Statement, around, on_sheet
from castwell.site.job.tables.words import hints_at_defect, shown_by


def holds_findings(path: Path, renames: Mapping[str, str]) -> bool:
    return bool(sheets_of_findings(path, renames))


def sheets_of_findings(path: Path, renames: Mapping[str, str]) -> list[str]:
    """Their names. A text has one sheet, with no name."""
    with suppress(InputError):
        return [header.sheet.name for header in find_findings_tables(path, renames) if _has_findings(header)]
    return []


def _has_findings(header: Header) -> bool:
    """A table with a finding's columns does, even if its rows can't be read."""
    try:
        return bool(_findings(header))
    except InputError:
        return len(header.keys) > 1 and not header.is_spaced


def read_findings(path: Path, renames: Mapping[str, str], *, other_sheets: bool) -> tuple[list[Row], list[Statement]]:
    """A row for each finding in a file, with the keys of a ``[[finding]]``. A blank pile is the one above it.

    The statements are from the titles, the footers and the sound rows, whose other cells may tell of a defect.
    With ``other_sheets``, they are from the rest of a workbook too.
    """
    tables = [(header, rows) for header in find_findings_tables(path, renames) if (rows := _findings(header))]
    stated = list[Statement]()
    for header, rows in tables:
        stated += around(header, {row.line: row.name for row in rows if row.keys["shows"] != "sound"}, renames)
    if other_sheets and (used := {header.sheet.name for header, _ in tables if isinstance(header.sheet, WorkSheet)}):
        for sheet in (sheet for sheet in open_sheets(path, as_seen=True) if sheet.name not in used):
            stated += on_sheet(sheet, renames)
    return [row for _, rows in tables for row in rows], stated


def _findings(header: Header) -> list[Row]:
    """Other tables have some of these columns, as a boring log or a list of cubes does. Then the cells must speak."""
    if "top" not in (keys := header.keys) and "source" not in keys:
        return []
    rows, path = list(rows_under(header, None, [])), header.sheet.path
    said = [str(row.keys.get("shows", "")) for row in rows]
    shown = {shown_by(text) or ("defect" if hints_at_defect(text, as_result=True) else None) for text in said} - {None}
    if not ("defect" in shown or ("top" in keys and (shown or keys >= {"pile", "source"}))):
        return []
    found, name = [], ""
    for row, text in zip(rows, said, strict=True):
        name, shows = row.name or name, shown_by(text) or text or messages.FINDING_NO_SHOWS(path, row.place)
        found.append(row._replace(name=name, keys={"source": path.stem} | row.keys | {"shows": shows}))
    return found
