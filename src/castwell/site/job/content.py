"""What a file holds, by its content: a method's readings, and whose; or else paperwork, or an unknown record."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePath
from typing import Literal, NamedTuple

from castwell.core.errors import InputError
from castwell.core.files import fenced
from castwell.core.tables import read_table
from castwell.core.tables.cells import as_text
from castwell.core.tables.columns import PILE, match_header
from castwell.core.tables.header import likely_headings, renamed
from castwell.core.tables.sheets import WorkSheet, open_sheets
from castwell.methods import METHODS
from castwell.site.job.tables.words import hints_at_defect
from castwell.site.methods import method_named

DOCUMENT = re.compile(
    r"\.(?:sqlite[-a-z]*|html?|pdf|docx?|odt|rtf|md|pptx?|png|jpe?g|gif|bmp|webp|svg|tiff?|hei[cf]|jfif|dng|aae|xps"
    r"|mp[34]|m4[av]|mov|avi|mkv|wmv|3gp|dwg|dxf|dgn|ifc|rvt|nw[cd]|skp|km[lz]|mpp|xer|ics|vcf"
    r"|msg|eml|lnk|url|safetensors)$|^(?:thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)
"""The names of files that are for people to read, or for other programs."""

PROSE = ("", ".txt", ".log")
"""The endings of files that may be notes, and no table."""

DELIVERIES = re.compile(r"\b(?:tickets?|dockets?|deliver\w*|trucks?|lorry|batch\w*|slump)\b", re.IGNORECASE)
_PAPERWORK = re.compile(
    rf"{DELIVERIES.pattern}|\b(?:suppliers?|cubes?|cylinders?|strength|invoice|photo\w*"
    r"|diary|weather|wind|rain\w*|boreholes?|spt|blows|soil|strat(?:um|a)|cone|qc|easting|northing"
    r"|torque|rpm|crowd|auger (?:speed|revs)|rotation|penetration rate|slurry|viscosity|sand content"
    r"|plumb\w*|verticality|offset [xyne])\b"
)
_FORM = re.compile(r"\b(?:items?|check\w*|inspect\w*|activity|signed|operator|rig|doc|title|rev)\b", re.IGNORECASE)
_SOIL = re.compile(r"\b(?:fill|made ground|clay|silt|sand|gravel|peat|chalk|shale|marl|\w*(?:rock|stone|soil))\b")
READINGS = re.compile(r"\b(?:settle|displace|movement|deflect|dials?\b|lvdt|strain|accelerat|wires?\b)")
_FREE_TEXT = re.compile(r"notes?|comments?|remarks?|date|time|by|author|pile|subject|description")
_LONG_RECORD = 100  # rows of numbers. A logger writes more; a survey or a boring log has fewer
_TOP_BYTES, _TITLE_ROWS = 4096, 4
SHARE_CARD = "castwell-share.json"
_OWN_WORKBOOK, _STRINGS_BYTES = re.compile(rb"<t>Program</t>.*<t>castwell \d", re.DOTALL), 50_000_000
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
    piles = piles_in(path, dict(renames)) if methods else None
    if len(methods) == 1 and piles is None and any(re.search(rb"[A-Za-z]{4}", line) for line in lines):
        _LAYOUTS[layout] = methods[0]
    return Content(methods, piles or [])


def piles_in(path: Path, renames: Mapping[str, str]) -> list[str] | None:
    """None if the file has no column of piles."""
    with suppress(InputError):  # an instrument's own format
        headings = likely_headings(open_sheets(path, top=True))
        if match_header(renamed(headings, renames), [PILE]):
            return list(read_table(path, [replace(PILE, required=True)], renames=renames).text[PILE.key].categories)
    return None


def kind_of_other(path: Path) -> Literal["paperwork", "table", "record"]:
    """What a file is that no method claims.

    Paperwork is notes, delivery tickets, cube results, rig logs and the like. A record is a long table of numbers, or
    an instrument's own format, and may be a test's readings whatever its name.
    """
    try:
        sheets = open_sheets(path, top=True)
        rows = [
            [text for text in map(as_text, cells) if text]
            for sheet in (sheets if isinstance(sheets[0], WorkSheet) else sheets[-1:])  # text is cut at its spaces
            for _, cells in islice(sheet.rows(), 4 * _LONG_RECORD)
        ]
    except InputError:
        least = 0 if path.suffix.lower() in (".csv", ".tsv", ".xlsx") else _TOP_BYTES  # those are damaged tables
        return "record" if path.is_file() and path.stat().st_size > least else "table"
    lines = [" ".join(row) for row in rows if row]
    numeric = sum(_is_numeric(line) for line in lines)
    headings = likely_headings(sheets)
    if numeric >= _LONG_RECORD and not is_paperwork(" ".join(headings), least=2):
        return "record"
    prose = path.suffix.lower() in PROSE and 2 * numeric < len(lines)
    notes = bool(lines) and all(map(_FREE_TEXT.fullmatch, re.findall(r"\w+", lines[0].casefold())))
    paperwork = prose or notes or is_paperwork(" ".join([*headings, *lines[:2]]))
    return "paperwork" if paperwork or _is_boring_log(lines) or _is_clean_form(lines) else "table"


def _is_boring_log(lines: Sequence[str]) -> bool:
    """The log of a core through a pile may name soils too, but it names concrete."""
    of_soil = sum(bool(_SOIL.search(line.casefold())) for line in lines)
    return 2 * of_soil > len(lines) > 2 and "concrete" not in " ".join(lines).casefold()


def _is_clean_form(lines: Sequence[str]) -> bool:
    """A checklist, a record sheet or a register: in words, and with no test's readings, no defect and no failure."""
    text = "; ".join(lines)
    return (
        bool(_FORM.search(" ".join(lines[:_TITLE_ROWS])))
        and sum(map(_is_numeric, lines)) <= max(len(lines) // 4, 1)
        and not READINGS.search(text.casefold())
        and not hints_at_defect(text, as_result=True)
    )


def is_paperwork(headings: str, least: int = 1) -> bool:
    """Whether these have at ``least`` so many of its words. A load test's sheet may name a cylinder or the weather."""
    words = headings.casefold().replace("_", " ")
    return len(set(_PAPERWORK.findall(words))) >= least and not READINGS.search(words)


def _is_numeric(line: str) -> bool:
    """Whether a line is of numbers more than of words."""
    return sum(map(str.isdigit, line)) > sum(map(str.isalpha, line))


def is_own_output(path: Path) -> bool:
    """Whether a file is a report's workbook or a shared file, under whatever name."""
    if path.suffix.lower() in (".xlsx", ".zip"):
        with suppress(zipfile.BadZipFile, OSError, LookupError, InputError), zipfile.ZipFile(fenced(path)) as archive:
            if SHARE_CARD in archive.namelist():
                return True
            with archive.open("xl/sharedStrings.xml") as strings:
                return bool(_OWN_WORKBOOK.search(strings.read(_STRINGS_BYTES)))
    return False


def packed_files(path: Path) -> list[PurePath] | None:
    """The files in a ZIP archive, other than documents and pictures. None if it is no such archive."""
    with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(fenced(path)) as archive:
        members = (PurePath(each.filename) for each in archive.infolist() if not each.is_dir())
        return [each for each in members if not DOCUMENT.search(each.name) and not each.name.startswith(".")]
    return None
