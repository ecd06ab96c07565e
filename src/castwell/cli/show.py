"""Results on the terminal. Users' text is never read as markup."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from castwell.core.display import span
from castwell.core.result import Result

if TYPE_CHECKING:
    from castwell.site.verdict.check import Site

_TONES = {"clear": "green", "pass": "green", "anomaly": "red", "fail": "red"}
_MOST_REFUSALS = 50


def tell(message: object) -> None:
    """Progress, warnings and refusals go to standard error."""
    print(message, file=sys.stderr)


def show_json(content: Any) -> None:
    print(json.dumps(content, allow_nan=False))


def show_table(header: Sequence[str], rows: Iterable[Sequence[str | Text]], *, lines: bool = False) -> None:
    table = Table(box=box.HORIZONTALS if lines else box.SIMPLE_HEAD, show_edge=False, show_lines=lines, pad_edge=False)
    for name in header:
        table.add_column(Text(name), overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(cell) for cell in row))
    Console(highlight=False).print(table)


def show_figures(figures: Mapping[str, float | None], as_json: bool) -> None:
    if as_json:
        return show_json(figures)
    return show_table(["figure", "value"], [(name, "none" if v is None else f"{v:.5g}") for name, v in figures.items()])


def show_results(results: Sequence[Result[Any]], as_json: bool) -> None:
    if as_json:
        show_json([result.model_dump(mode="json") for result in results])
    elif results:
        show_verdicts([(result.pile, result.verdict, _findings(result)) for result in results])


def show_verdicts(rows: Sequence[tuple[str, str, Sequence[str]]]) -> None:
    """Each name, with its verdict and the sentences that explain it."""
    cells = [
        (name, Text(said, f"bold {_TONES.get(said, 'yellow')}"), "\n".join(filter(None, why)))
        for name, said, why in rows
    ]
    if cells:
        show_table(["pile", "verdict", "why"], cells, lines=True)


def show_blocks(tables: Iterable[Any]) -> None:
    """A report's tables, other than those with no rows."""
    for table in tables:
        if table.rows:
            show_table(table.header, table.rows)


def show_refusals(refusals: Iterable[Exception]) -> int:
    """Gives the exit status."""
    messages = list(dict.fromkeys(map(str, refusals)))
    for message in messages[:_MOST_REFUSALS]:
        tell(f"castwell: {message}")
    if len(messages) > _MOST_REFUSALS:
        tell(f"castwell: and {len(messages) - _MOST_REFUSALS:,} more were refused.")
    return 2 if messages else 0


def exit_status(site: "Site") -> int:
    """Shows what was refused. A test on which castwell itself failed, whose traceback has been logged, gives 1."""
    status = show_refusals(site.refusals)
    return 1 if site.failures else status


def _findings(result: Result[Any]) -> list[str]:
    unseen = [f"{span(part.top_m, part.bottom_m, 'length')}: {part.why}." for part in result.unseen]
    return [result.summary, *result.reasons, result.scope, *unseen, *result.notes]
