"""A file as rows of cells: each sheet of a workbook, or a text under each separator that it might use."""

import codecs
import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from castwell.core import messages
from castwell.core.errors import InputError
from castwell.core.files import decode, read_bytes
from castwell.core.tables.cells import Cell

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

LIMIT_MB = 500
LIMIT_CELLS = 20_000_000  # of a workbook's sheet, whose empty cells take memory too
NUMERALS = b"0123456789.+-eE\n"

Row = tuple[int, list[Cell]]
"""A line number and the cells on it."""

_TOP_BYTES, _LINE_BYTES = 32_768, 500_000
_EPOCHS = (datetime(1904, 1, 1), datetime(1899, 12, 31))  # day 0 in each of a workbook's two systems of dates
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DAMAGED = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, OSError, RuntimeError, EOFError, ValueError)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_Span = tuple[tuple[int, int], tuple[int, int]]  # the row and column of a merged cell's first corner, and of its last
# Between cells, but not inside "Depth (m)" or "2026-03-02 2:00 PM".
_GAP = re.compile(r"\s{2,}|\s(?![(\[]|\d\d?:\d\d|[AP]M\b)")


@dataclass(frozen=True)
class TextSheet:
    """Lines of UTF-8 that end in a bare line feed, cut at ``separator``. Below line ``worded`` are only numbers."""

    path: Path
    data: bytes
    separator: str
    worded: int

    name, row_word = "", "line"

    def rows(self, after: int = 0) -> Iterator[Row]:
        """The rows below line ``after``."""
        lines = io.TextIOWrapper(self.stream(after), encoding="utf-8")
        if self.separator == " ":
            for line, text in enumerate(lines, after + 1):
                yield line, [cell.strip('"') for cell in _GAP.split(text.strip())]
            return
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = after + 1
        try:
            for cells in reader:
                if after + reader.line_num > line and self._swallows_rows(cells):
                    raise csv.Error
                yield line, list(cells)
                line = after + reader.line_num + 1
        except csv.Error:
            raise messages.OPEN_QUOTE(self.path, f"line {line}") from None

    def rows_up(self, after: int) -> Iterator[Row]:
        """The lines below line ``after``, from the last upward, each with the size of the sheet above it."""
        first, end = self.stream(after).tell(), len(self.data)
        while end > first:
            start = self.data.rfind(b"\n", 0, end) + 1
            yield from ((start, cells) for _, cells in replace(self, data=self.data[start:end]).rows())
            end = start - 1

    def cut(self, size: int) -> tuple["TextSheet", int]:
        """The top of the sheet, and the first line that it lacks."""
        return replace(self, data=self.data[:size]), self.data.count(b"\n", 0, size) + 1

    def stream(self, after: int) -> io.BytesIO:
        """The bytes below line ``after``, without a copy."""
        stream = io.BytesIO(self.data)
        for _ in range(after):
            stream.readline()
        return stream

    def _swallows_rows(self, cells: list[str]) -> bool:
        """Whether a cell of several lines holds what looks like the next row, rather than a remark."""
        below = (line for cell in cells for line in cell.split("\n")[1:])
        return any(re.search(rf"\d[{self.separator}] ?-?\d", line) for line in below)


@dataclass(frozen=True)
class WorkSheet:
    """One sheet of a workbook."""

    path: Path
    name: str
    values: list[list]

    @property
    def row_word(self) -> str:
        return f'sheet "{self.name}", row'

    def rows(self, after: int = 0) -> Iterator[Row]:
        """The rows below row ``after``, with dates and times in ISO form."""
        for line, values in enumerate(self.values[after:], after + 1):
            yield line, [value if isinstance(value, str | float) else _cell(value) for value in values]

    def rows_up(self, after: int) -> Iterator[Row]:
        """The rows below row ``after``, from the last upward, each with the size of the sheet above it."""
        for size in reversed(range(after, len(self.values))):
            yield size, [_cell(value) for value in self.values[size]]

    def cut(self, size: int) -> tuple["WorkSheet", int]:
        """The top of the sheet, and the first row that it lacks."""
        return replace(self, values=self.values[:size]), size + 1


Sheet = TextSheet | WorkSheet


def open_sheets(path: Path, top: bool = False, *, as_seen: bool = False) -> list[TextSheet] | list[WorkSheet]:
    """Every way to read ``path`` as rows, or only its ``top``. The content decides, not the file's ending.

    ``as_seen`` is for a workbook made by hand: hidden sheets are left out, a merged cell fills each of its rows, and a
    formula that has failed gives its error, such as #REF!.
    """
    data = read_bytes(path, LIMIT_MB, _TOP_BYTES if top else -1)
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _work_sheets(read_bytes(path, LIMIT_MB) if top else data, path, as_seen)
    if top and len(data) == _TOP_BYTES:  # whole lines only
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1 or len(data)
        data = data[: end + end % 2 if data.startswith(codecs.BOM_UTF16_LE) else end]
    text = decode(data, path)
    del data
    data = text.encode()
    del text
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.removesuffix(b"\x1a")
    if data.startswith((b'"TOA5"', b"TOA5")):  # Campbell's mark for a reading out of range
        data = re.sub(rb'(?<=,)"?-?INF"?(?![^,\n])', b"NAN", data)
    if any(data.find(b"\n", at, at + _LINE_BYTES) < 0 for at in range(0, len(data) - _LINE_BYTES, _LINE_BYTES)):
        raise messages.LONG_LINE(path, most=_LINE_BYTES // 1000)
    declared = re.match(rb'"?sep=([!-Z|~\t])', data, re.IGNORECASE)
    worded = data.count(b"\n", 0, len(data.rstrip(NUMERALS + b",;\t| "))) + 1
    return [TextSheet(path, data, separator, worded) for separator in (declared[1].decode() if declared else ",;\t| ")]


def _cell(value: object) -> Cell:
    if isinstance(value, str | float):
        return value
    if isinstance(value, date) and value.year <= _EPOCHS[0].year:  # a day or more, in a cell formatted as h:mm
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        value = next((moment - epoch for epoch in _EPOCHS if moment >= epoch), timedelta())
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime):  # a fraction of a day lands just beside the second that was typed
        return (value + timedelta(seconds=0.5)).isoformat(timespec="seconds")
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value)


def _work_sheets(data: bytes, path: Path, as_seen: bool) -> list[WorkSheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            _check_size(data, path)
            if as_seen:
                _check_formulas(data, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [each.name for each in book.sheets_metadata if not as_seen or each.visible == SheetVisibleEnum.Visible]
        if as_seen:
            spans = _open_document_spans(data)
            return [WorkSheet(path, name, _as_seen(book, name, spans)) for name in names]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        return [WorkSheet(path, sheet.name, sheet.to_python(skip_empty_area=False)) for sheet in sheets]
    except InputError:
        raise
    except (CalamineError, *_DAMAGED) as error:
        raise messages.NO_WORKBOOK(path) from error


def _as_seen(book: "CalamineWorkbook", name: str, spans: dict[str, list[_Span]] | None) -> list[list]:
    from python_calamine import CellError

    sheet = book.get_sheet_by_name(name, load_merged_cells=spans is None)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    values = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]
    for (first, column), (last, _) in sheet.merged_cell_ranges if spans is None else spans.get(name, []):
        for row in values[first + 1 : last + 1]:
            row[column : column + 1] = values[first][column : column + 1]
    return values


def _open_document_spans(data: bytes) -> dict[str, list[_Span]] | None:
    """By sheet, the merged cells of an OpenDocument workbook, which calamine can't give. None for any other kind."""
    if not data.startswith(b"PK") or "content.xml" not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        return None
    spans: dict[str, list[_Span]] = {}
    for table in ElementTree.fromstring(archive.read("content.xml")).iter(f"{_TABLE}table"):
        own, line = spans.setdefault(table.get(f"{_TABLE}name", ""), []), 0
        for row in table.iter(f"{_TABLE}table-row"):
            column = 0
            for cell in row:
                if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    own.append(((line, column), (line + height - 1, column)))
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            line += int(row.get(f"{_TABLE}number-rows-repeated", 1))
    return spans


def _check_formulas(data: bytes, path: Path) -> None:
    """A formula that a program wrote, and no spreadsheet has worked out, would read as an empty cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            if found := re.search(
                rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>', archive.read(name)
            ):
                raise messages.FORMULA(path, cell=found[1].decode())


def _check_size(data: bytes, path: Path) -> None:
    """Refuse a small workbook that unpacks to more than memory holds."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LIMIT_MB * 1e6:
            raise messages.UNPACKS(path, most=LIMIT_MB)
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > LIMIT_CELLS:
                    raise messages.FAR_CELL(path, cell=(corner[1] + corner[2]).decode())
