"""Which tables in a pile's files hold its readings, and which wire each is named after."""

import re
from collections.abc import Sequence
from pathlib import Path

from castwell.core.limits import is_set_aside
from castwell.core.loggers.channels import WIRE
from castwell.core.loggers.reader import account_for_sheets, named_after
from castwell.core.names import name_key
from castwell.core.reasons import Message
from castwell.core.tables.header import likely_headings
from castwell.core.tables.sheets import Sheet, TextSheet, WorkSheet, open_sheets
from castwell.thermal import messages
from castwell.thermal.io.layout import Hints, Layout, best_layout, unplaced

_NAMED = re.compile(rf"(?<![a-z])(?:{WIRE}[\W_]*(?:(?:no|nr|id)[\W_]*)?(\d+)|{WIRE}[\W_]+([a-z]))(?![a-z])")
_SHORT = re.compile(r"(?<![a-z])w[ _-]?(\d+)")


def find_layouts(sheets: Sequence[Sheet], hints: Hints) -> list[Layout]:
    """The one best reading of a text, or that of each sheet of a workbook."""
    found: list[Layout] = []
    for sheet in sheets:
        if isinstance(sheet, TextSheet):
            last_resort = sheet.separator == " "  # spaces part the words of headings too
            if any(each.is_sure or (last_resort and each.series and each.keys) for each in found):
                break
        if layout := best_layout(sheet, hints):
            found.append(layout)
    return found if not found or isinstance(sheets[0], WorkSheet) else [max(found, key=Layout.score)]


def read_layouts(path: Path, hints: Hints, pile: str, set_aside: Sequence[str]) -> tuple[list[Layout], list[Message]]:
    """A file's tables of temperatures, and an account of its other sheets. Sheets named after the pile are its own."""
    sheets = open_sheets(path)
    found = find_layouts([s for s in sheets if not (s.name and is_set_aside(s.name, set_aside))] or sheets, hints)
    if not found:
        raise unplaced(messages.NO_TABLE(path), likely_headings(sheets))
    tables = [layout for layout in found if layout.series and layout.keys - {"pile"}]
    if not tables:
        best = max(found, key=Layout.score)
        if best.series:
            raise best.refusal(messages.NO_ROW_COLUMNS)
        bare = any(re.fullmatch(r"[\d.,]+", heading) for heading in best.header.headings)
        raise best.refusal(messages.BARE_HEADINGS if bare else messages.NO_TEMPERATURE_COLUMN)
    logs = [layout.header.sheet for layout in tables if layout.is_of_a_pile()]
    tables = [layout for layout in tables if named_after(layout.header.sheet, pile)] or tables
    tables = [layout for layout in tables if layout.has_time] or tables
    for layout in found:  # a wire's sheet that can't be read must not pass for a sheet of notes
        alike = any(
            (other.keys, len(other.header.headings)) == (layout.keys, len(layout.header.headings)) for other in tables
        )
        if not layout.series and (alike or _NAMED.search(layout.header.sheet.name.lower())):
            raise layout.refusal(messages.SHEET_UNREAD)
    return tables, account_for_sheets(sheets, [layout.header.sheet for layout in tables], logs, pile, set_aside)


def file_wires(layouts: Sequence[Layout]) -> list[str]:
    """The wire that each table is of: as its sheet, file or title says, or else by how their names differ."""
    names = [f"{layout.header.sheet.path.stem} | {layout.header.sheet.name}".lower() for layout in layouts]
    short = _labels(_SHORT, names)
    if labels := _labels(_NAMED, names) or (short if len(set(short)) > 1 else []):
        return labels
    if len(layouts) == 1:
        return ["1"]
    if len(set(labels := _labels(_NAMED, [layout.header.title().lower() for layout in layouts]))) > 1:
        return labels
    if len(set(names)) < len(names):  # files of one name, in a folder for each wire
        names = [f"{layout.header.sheet.path.parent.name} {name}" for layout, name in zip(layouts, names, strict=True)]
    words = [[word or str(number) for number, word in name_key(name)] for name in names]
    for end in (0, -1):
        while all(len(each) > 1 for each in words) and len({each[end] for each in words}) == 1:
            words = [each[1:] if end == 0 else each[:-1] for each in words]
    return [" ".join(each).upper() or "1" for each in words]


def _labels(pattern: re.Pattern[str], texts: Sequence[str]) -> list[str]:
    """The last wire that each text names; nothing unless they all name one."""
    found = [list(pattern.finditer(text)) for text in texts]
    return [each[-1][each[-1].lastindex or 0].upper() for each in found] if all(found) else []
