"""The rows below the header, gathered into columns: by NumPy or pandas when they are regular, else one by one."""

import io
import re
from array import array
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.core import messages
from castwell.core.reasons import Message
from castwell.core.tables.cells import MISSING, Cell, Cells, as_text
from castwell.core.tables.columns import is_unit_cell
from castwell.core.tables.header import Header
from castwell.core.tables.numbers import decimal_marks
from castwell.core.tables.sheets import NUMERALS, TextSheet
from castwell.core.units import split_number

_SAMPLE_ROWS = 500
_BARE_BYTES = 2_000_000  # above this, pandas is the quicker
_MISSING_SPELLINGS = sorted({spelling for mark in MISSING for spelling in (mark, mark.upper())} | {"NaN", "None"})
_FAILED = re.compile(r"#N/?[ADV]|#[\w/¡¿]+[!?]|#{3,}", re.IGNORECASE)  # a formula's error, or a narrow column
_CLOSING = re.compile(r"^\W*(?:(?:end|bottom|base) of|e\.?o\.?[bh])\b|\bterminated\b", re.IGNORECASE)


class Body(NamedTuple):
    """The matched columns by position, the line of each row, and what was left out."""

    columns: dict[int, Cells | NDArray[np.float64]]
    lines: NDArray[np.int32]
    notes: list[Message]


def read_body(header: Header) -> Body:
    """The rows of the table. All ways of reading give the same; the quick ones decline what they can't vouch for."""
    body = _read_bare(header) or _read_regular(header) or _read_row_by_row(header)
    if len(body.lines) == 0:
        raise messages.NO_ROWS(*header.at())
    return body


def _read_bare(header: Header) -> Body | None:
    """Nothing but numbers with decimal points, as an instrument writes them. A site has hundreds of such files."""
    sheet = header.sheet
    if not isinstance(sheet, TextSheet) or sheet.separator not in ",\t" or len(sheet.data) > _BARE_BYTES:
        return None
    if sheet.worded > header.last_line + 1 or any(match.column.kind != "number" for match in header.matches):
        return None
    text = sheet.stream(header.last_line).read().rstrip(b"\n")
    if not text or text.translate(None, NUMERALS + sheet.separator.encode()):
        return None
    try:
        values = np.loadtxt(io.BytesIO(text), delimiter=sheet.separator, ndmin=2)
    except ValueError:
        return None
    if values.shape != (text.count(b"\n") + 1, len(header.headings)) or np.isinf(values).any():
        return None
    lines = np.arange(len(values), dtype=np.int32) + (header.last_line + 1)
    return Body({match.position: values[:, match.position] for match in header.matches}, lines, [])


def _read_regular(header: Header) -> Body | None:
    """One row per line, all equally wide, with plain numbers wherever numbers belong. None for any other table."""
    sheet = header.sheet
    if not isinstance(sheet, TextSheet) or sheet.separator == " ":
        return None
    sample = [cells for _, cells in islice(sheet.rows(header.last_line), _SAMPLE_ROWS) if cells]
    numeric = [match.position for match in header.matches if match.column.kind == "number"]
    width = len(sample[0]) if sample else 0
    if not numeric or width < len(header.headings) or any(len(cells) != width for cells in sample):
        return None
    numbers = {cells[position] for cells in sample for position in numeric}
    marks = decimal_marks(numbers)
    if len(marks) != 1 or any(as_text(cell).lower() in ("true", "false") for cell in numbers):
        return None

    # Categories are quickest, but pandas may turn them into numbers, which would make "1.1" and "1.10" one label.
    kinds = ["category" if ":" in str(cell) else "object" for cell in sample[0]]
    stream = sheet.stream(header.last_line)
    start = stream.tell()
    try:
        frame = pd.read_csv(
            stream,
            sep=sheet.separator,
            decimal=marks.pop(),
            names=range(width),
            dtype={position: "float64" if position in numeric else kind for position, kind in enumerate(kinds)},
            na_values=dict.fromkeys(numeric, _MISSING_SPELLINGS),
            keep_default_na=False,
            skipinitialspace=True,
        )
    except ValueError:
        return None

    end = len(sheet.data)
    while sheet.data[end - 1] == ord("\n"):
        end -= 1
    if (
        sheet.data.count(b"\n", start, end) + 1 != len(frame)
        or sheet.data.count(sheet.separator.encode(), start) != len(frame) * (width - 1)
        or any(np.isinf(frame[position]).any() for position in numeric)
        or frame[numeric].isna().to_numpy().all(axis=1).any()
        or any(any(frame[position].unique()) for position in range(len(header.headings), width))
    ):
        return None
    columns: dict[int, Cells | NDArray[np.float64]] = {}
    series = dict(frame.items())  # popping from a frame takes longer the wider it is
    del frame
    for match in header.matches:
        values = series.pop(match.position)
        if match.position in numeric:
            columns[match.position] = values.to_numpy()
        else:
            codes, distinct = pd.factorize(values)
            columns[match.position] = Cells(codes.astype(np.int32), distinct.tolist())
    return Body(columns, np.arange(len(values), dtype=np.int32) + (header.last_line + 1), [])


def _read_row_by_row(header: Header) -> Body:
    sheet, width = header.sheet, len(header.headings)
    gathered: list[tuple[int, dict[Cell, int], array[int]]] = [(m.position, {}, array("i")) for m in header.matches]
    numeric = [match.position for match in header.matches if match.column.kind == "number"]
    repeats = [[text for text in row if text] for row in header.rows]
    known_numbers: set[Cell] = set()
    lines, remarks, failed = array("i"), [], []
    short = False
    for line, cells in sheet.rows(header.last_line):
        short = len(cells) < width
        cells += [""] * (width - len(cells))
        if not any(cells[position] in known_numbers for position in numeric):  # else it is data, with no closer look
            texts = [text for cell in cells if (text := as_text(cell))]
            numbers = [cells[position] for position in numeric if _is_number(cells[position])]
            known_numbers.update(numbers)
            if not numbers and (not texts or texts in repeats or (numeric and _is_remark(header, cells, short))):
                if texts and texts not in repeats:
                    remarks.append(line)
                short = False
                continue
            if all(map(_FAILED.fullmatch, texts)):
                failed.append(line)
        misfit = any(split_number(as_text(cell))[0] for cell in cells[width:]) if len(cells) > width else False
        if misfit or (short and isinstance(sheet, TextSheet) and sheet.separator == " "):
            raise messages.MISALIGNED(*header.at(line), count=width)
        lines.append(line)
        for position, distinct, codes in gathered:
            codes.append(distinct.setdefault(cells[position], len(distinct)))
    if short and isinstance(sheet, TextSheet) and not sheet.data.endswith(b"\n"):
        raise messages.ENDS_IN_A_ROW(*header.at(lines[-1]))
    notes = [messages.REMARKS(count=len(remarks), place=header.place(line)) for line in remarks[:1]]
    notes += [messages.FAILED_ROWS(count=len(failed), place=header.place(line)) for line in failed[:1]]
    return Body(
        {position: Cells(np.asarray(codes), list(distinct)) for position, distinct, codes in gathered},
        np.asarray(lines, dtype=np.int32),
        notes,
    )


def _is_number(cell: Cell) -> bool:
    digits, rest = split_number(as_text(cell))
    return bool(digits) and not rest


def _is_remark(header: Header, cells: list[Cell], short: bool) -> bool:
    """Whether a row without plain numbers is a comment, or a lone line of words such as a footer.

    A row of data can start with # too: with a formula's error, or with a name such as #12 or #A1. Lone words in a
    column of text are an entry that lacks its numbers, unless they close the table, as "End of borehole" does.
    """
    (position, first), *others = ((n, text) for n, cell in enumerate(cells) if (text := as_text(cell)))
    if others:
        named = re.fullmatch(r"# ?\S+", first) and not short and any(split_number(text)[0] for _, text in others)
        return bool(re.match(r"#(?!\d)", first)) and not (named or _FAILED.fullmatch(first))
    if _CLOSING.search(first):
        return True
    if first.startswith("#"):
        return set(first) == {"#"} or not _FAILED.fullmatch(first)
    later = sorted(header.matches, key=lambda match: match.position)[1:]
    entry = any(match.position == position and match.column.kind == "text" and match.column.required for match in later)
    return not (entry or split_number(first)[0] or is_unit_cell(first))
