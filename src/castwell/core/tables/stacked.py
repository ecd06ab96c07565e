"""Two rows of headings as one, where the upper names groups: "As built" over "Length (m)"."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from castwell.core.tables.columns import Column, match_header
from castwell.core.units import is_unit

_BRACKET = re.compile(r" ?([(\[][^()\[\]]*[)\]])$")


def stacked_headings(
    upper: Sequence[str], lower: Sequence[str], columns: Sequence[Column], foreign: re.Pattern[str] | None = None
) -> list[str]:
    """A group stands for the blank cells to its right.

    Under a group that ``foreign`` finds, a name doesn't count alone, and the heading is "group: name".
    """
    headings, group = [], ""
    for over, name in zip_longest(upper, lower, fillvalue=""):
        group = (over or group) if name and name != over else ""
        headings.append(_joined(group, name, columns, foreign) if group else name or over)
    return headings


def _joined(group: str, name: str, columns: Sequence[Column], foreign: re.Pattern[str] | None) -> str:
    """The first way of putting two cells together that names a column."""
    unit = next((f" {found[1]}" for text in (name, group) if (found := _BRACKET.search(text))), "")
    over, own = _BRACKET.sub("", group), _BRACKET.sub("", name)
    ways = [f"{over} {own}{unit}", f"{own} {over}{unit}"]
    if foreign and foreign.search(f"{group} {name}"):
        otherwise = f"{group}: {name}"
    else:
        otherwise = ways[0]
        ways += [own + unit, f"{over} ({own})"] if is_unit(own) or "%" in own else [own + unit]
    return next((way for way in ways if match_header([way], columns)), otherwise)
