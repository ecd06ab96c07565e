"""The one table reader: CSV, text and workbooks as people save them, as typed arrays in metric units."""

from castwell.core.tables.clock import DateOrder, Times
from castwell.core.tables.columns import Column
from castwell.core.tables.reader import InputTable, read_table

__all__ = ["Column", "DateOrder", "InputTable", "Times", "read_table"]
