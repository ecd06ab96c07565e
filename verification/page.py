"""docs/evidence/verification.md, from the table of cases and what they computed."""

import math
import re
from pathlib import Path
from textwrap import fill

import numpy as np

from verification.table import CASES, SOURCES, Case

PATH = Path(__file__).resolve().parents[1] / "docs" / "evidence" / "verification.md"

_HEAD = """\
# Verification

`python -m verification` writes this page from the table in `verification/cases.toml`, and the tests run the
same table. To add a case, add a row there and a function beside it. Computed values are in bold. Cases marked † read
data that is not part of this repository, and their tests skip without it.

## Measurements

Only this section compares castwell with the real world. **No pile with a known defect, and no stress or crack in mass
concrete, has been compared with a measurement here.** A tolerance in this section is no claim of accuracy: it keeps the
error from growing unnoticed."""
_CALCULATIONS = {
    "exact solution": "## Exact solutions\n\nThese show that the equations are solved well, not that they are true.",
    "reference solver": "## Other programs\n\nThese compare one calculation with another.",
    "published figure": "## Published figures\n\nThese show that a formula is the one that its source gives.",
}


def render(computed: list[np.ndarray]) -> str:
    """The page, for a result of each case."""
    parts = [_HEAD]
    for kind in ("field measurement", *_CALCULATIONS):
        pairs = [(case, found) for case, found in zip(CASES, computed, strict=True) if case.kind == kind]
        parts += [_CALCULATIONS[kind]] if kind in _CALCULATIONS else []
        if rows := [_row(case, found) for case, found in pairs if not case.labels]:
            parts.append(_table(["Method", "Case", "Expected", "Computed", "Tolerance", "Source"], rows))
        parts += [_measurements(case, found) for case, found in pairs if case.labels]
    items = (fill(f"- **{name}.** {text}", 120, subsequent_indent="  ") for name, text in SOURCES.items())
    parts += ["## Sources", "\n".join(items)]
    return "\n\n".join(parts) + "\n"


def recorded(text: str, case: Case) -> np.ndarray:
    """What a page gives as a case's result."""
    after = text[text.index(f"### {_title(case)}\n" if case.labels else f"| {_title(case)} |") :]
    line = next(line for line in after.splitlines() if "**" in line)
    return np.array(", ".join(re.findall(r"\*\*(.*?)\*\*", line)).split(", "), float)


def _title(case: Case) -> str:
    return case.name + f", {case.unit}" * bool(case.unit) + " †" * case.shared


def _shown(case: Case, found: np.ndarray) -> np.ndarray:
    return found.round(_decimals(case)) + 0.0  # the sum drops the sign of a zero


def _decimals(case: Case) -> int:
    """Enough to show a twentieth of the tolerance."""
    return max(0, math.ceil(-math.log10(case.tolerance / 20) - 1e-9))


def _plain(value: float) -> str:
    return np.format_float_positional(value, trim="-")


def _row(case: Case, found: np.ndarray) -> list[str]:
    values = ", ".join(f"{value:.{_decimals(case)}f}" for value in _shown(case, found))
    expected = ", ".join(map(_plain, case.expected))
    return [case.method, _title(case), expected, f"**{values}**", _plain(case.tolerance), case.source]


def _measurements(case: Case, found: np.ndarray) -> str:
    shown, decimals = _shown(case, found), _decimals(case)
    rows = [["measured", *map(_plain, case.expected)], ["castwell", *(f"**{value:.{decimals}f}**" for value in shown)]]
    error = f"Mean absolute error {case.error(shown):.{decimals}f}; tolerance {_plain(case.tolerance)}."
    return f"### {_title(case)}\n\n{_table([case.method, *case.labels], rows)}\n\n{error} Source: {case.source}."


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))
