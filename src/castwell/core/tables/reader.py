"""From a file and the columns expected in it to typed arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from castwell.core import messages
from castwell.core.errors import InputError
from castwell.core.names import name_key
from castwell.core.reasons import Message
from castwell.core.tables.body import Body, read_body
from castwell.core.tables.cells import CellError, Cells, as_text, in_column, is_missing
from castwell.core.tables.clock import DateOrder, Times, join_date_and_time, read_times
from castwell.core.tables.columns import DATE, PILE, Column
from castwell.core.tables.header import IGNORED, Header, find_header
from castwell.core.tables.numbers import decimal_marks, read_numbers, to_metric, with_cells_unit
from castwell.core.tables.sheets import TextSheet


@dataclass(frozen=True)
class InputTable:
    """The columns that were found, by kind and key, with an entry for each row.

    Attributes
    ----------
    lines, row_word
        Each row's number in the file, and what goes before it in a message: "line", or a sheet's name and "row".
    other_columns
        The headings that matched nothing.
    notes
        What was assumed or left out, for the user.
    unnamed
        The heading, or "", of each column that a family with ``takes_unnamed`` took, in its order.
    text, numbers, times, families
        Numbers are in the column's unit, NaN where missing. A family maps labels to numbers.
    """

    path: Path
    lines: NDArray[np.int32]
    other_columns: tuple[str, ...]
    notes: list[Message]
    row_word: str
    unnamed: tuple[str, ...] = ()
    text: dict[str, pd.Categorical] = field(default_factory=dict)
    numbers: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    times: dict[str, Times] = field(default_factory=dict)
    families: dict[str, dict[str, NDArray[np.float64]]] = field(default_factory=dict)

    def place(self, row: int) -> str:
        """Where a row is in the file, such as "line 12"."""
        return f"{self.row_word} {self.lines[row]}"

    def at(self, row: int) -> tuple[Path, str]:
        """The file and the place of a row, for a refusal."""
        return self.path, self.place(row)


def read_table(
    path: Path | str,
    columns: Sequence[Column],
    *,
    date_order: DateOrder | None = None,
    near: datetime | None = None,
    renames: Mapping[str, str] | None = None,
    pile: str | None = None,
    top: bool = False,
) -> InputTable:
    """Read ``columns`` from delimited text or a workbook, or raise an InputError that names the line and the fix.

    Parameters
    ----------
    columns
        A heading that fits several goes to the first of them.
    date_order, near
        For dates such as 02/03/2026: their order, or a time that they all lie within three weeks of.
    renames
        The heading that castwell knows, for each of the file's that it doesn't; "ignore" for one to pass over.
    pile
        If the table has a column of piles' names, only this pile's rows are kept.
    top
        Read only the top of a text, to tell what a file is.
    """
    header = find_header(Path(path), columns if pile is None else [*columns, PILE], renames, top)
    return read_rows(header, date_order=date_order, near=near, pile=pile)


def read_rows(
    header: Header, *, date_order: DateOrder | None = None, near: datetime | None = None, pile: str | None = None
) -> InputTable:
    """As `read_table`, below a header that the caller has chosen and matched."""
    body = read_body(header)
    others = tuple(heading for heading in header.unmatched().values() if heading and heading != IGNORED)
    table = InputTable(header.sheet.path, body.lines, others, body.notes, header.sheet.row_word, header.unnamed)
    marks = _table_marks(header, body)
    date = next((match for match in header.matches if match.column is DATE), None)

    for match in header.matches:
        column, cells = match.column, body.columns[match.position]
        if column.keeps_unit and isinstance(cells, Cells):
            match = with_cells_unit(cells, match)
        try:
            if column.kind == "number" or not isinstance(cells, Cells):
                values = read_numbers(cells, match, marks) if isinstance(cells, Cells) else to_metric(cells, match)
                if column.family:
                    table.families.setdefault(column.key, {})[match.label] = values
                else:
                    table.numbers[column.key] = values
            elif column.kind == "text":
                table.text[column.key] = _read_text(cells)
            elif match is not date:
                if date and isinstance(dates := body.columns[date.position], Cells):
                    cells = join_date_and_time(dates, cells)
                detail = f"{date.detail if date else ''} {match.detail}"
                table.times[column.key], notes = read_times(cells, detail, date_order, near)
                table.notes.extend(notes)
        except InputError as error:
            where = table.at(error.row) if isinstance(error, CellError) else header.at()
            raise in_column(error, match.heading, *where) from None
    return table if pile is None or PILE.key not in table.text else _rows_of(pile, table)


def _rows_of(pile: str, table: InputTable) -> InputTable:
    """A name stands for the blank cells below it, as in a merged cell."""
    names = pd.Series(table.text.pop(PILE.key)).ffill()
    present = list(names.dropna().unique())
    own = [pile] if pile in present else [name for name in present if name_key(name) == name_key(pile)]
    if len(present) <= 1:
        table.notes.extend(messages.OTHER_NAME(name=name) for name in present if not own)
        return table
    if not own:
        raise messages.NO_ROWS_OF_PILE(table.path, pile=pile, names=present)
    keep = names.isin(own).to_numpy()
    return replace(
        table,
        lines=table.lines[keep],
        text={key: column[keep].remove_unused_categories() for key, column in table.text.items()},
        numbers={key: column[keep] for key, column in table.numbers.items()},
        times={key: _kept(times, keep) for key, times in table.times.items()},
        families={key: {name: each[keep] for name, each in group.items()} for key, group in table.families.items()},
    )


def _kept(times: Times, keep: NDArray[np.bool_]) -> Times:
    used, codes = np.unique(times.codes[keep], return_inverse=True)
    return Times(codes, times.clock[used], times.offset_s[used])


def _table_marks(header: Header, body: Body) -> set[str]:
    """The decimal marks that the number columns prove together. Without a comma or a semicolon in sight, the point."""
    columns = (body.columns[match.position] for match in header.matches if match.column.kind == "number")
    cells = [cell for column in columns if isinstance(column, Cells) for cell in column.distinct]
    semicolons = isinstance(header.sheet, TextSheet) and header.sheet.separator == ";"
    return decimal_marks(cells) or (set() if semicolons or any("," in str(cell) for cell in cells) else {"."})


def _read_text(cells: Cells) -> pd.Categorical:
    labels = pd.Categorical([None if is_missing(cell) else as_text(cell) for cell in cells.distinct])
    return pd.Categorical.from_codes(labels.codes[cells.codes], dtype=labels.dtype)
