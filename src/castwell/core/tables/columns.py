"""The columns that a caller expects, and how one or two rows of headings are matched against them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product, zip_longest
from typing import Literal, NamedTuple

from castwell.core.units import is_unit


@dataclass(frozen=True)
class Column:
    """A column that a table may have.

    Attributes
    ----------
    key
        Its name in the result, and its preferred heading.
    kind
        ``time`` is a date with a time of day, in one column or two. Elapsed time is a ``number``.
    synonyms
        Other headings, best first, as regular expressions in lower case. A space stands for any gap between words.
    unit
        The unit that numbers are converted to; None for a plain count.
    default_unit
        The unit of a column that states none. Without it, such a column is refused.
    required
        Whether a table without it is refused. Its cells may be empty either way.
    family
        Takes every number column that a synonym matches, labelled by the synonym's first group, as in ``wire (\\d+)``.
    takes_unnamed
        If no heading names this family, it takes every column of numbers that nothing else names, labelled by its
        place. The table then needs no header at all.
    keeps_unit
        For a family with no ``unit``, which reads its labels' units itself. A unit in the cells joins the label.
    examples
        Headings of a family, to offer to a user whose own can't be placed.
    """

    key: str
    kind: Literal["text", "number", "time"]
    synonyms: tuple[str, ...] = ()
    unit: str | None = None
    default_unit: str | None = None
    required: bool = True
    family: bool = False
    takes_unnamed: bool = False
    keeps_unit: bool = False
    examples: tuple[str, ...] = ()


class Match(NamedTuple):
    """A heading that names a column. ``detail`` follows the name: a unit, a zone, a date format. Low ranks fit best."""

    column: Column
    position: int
    heading: str
    detail: str
    label: str
    rank: int


DATE = Column("date", "time", required=False)
"""Goes with a time column whose cells hold only the time of day."""

PILE = Column(
    "pile", "text", (r"(?:pile|shaft) (?:id|no|nr|number|name|ref|reference|mark|#)", "shaft"), required=False
)
"""Tells whose rows are whose, in a table of several piles."""

_DETAIL = r"(?:(?:[\s_,/:-]+|(?=[(\[°º℃℉%]))(?P<detail>.*))?"
_CLOCK_DETAIL = re.compile(r"(?:local|site|iso|utc|gmt)(?![a-z]).*|(?:dd|mm|yy|hh)[dmyhst/.: -]*")
_BRACKET = re.compile(r" ?([(\[][^()\[\]]*[)\]])$")
_DOUBTFUL = 1000


def is_unit_cell(text: str) -> bool:
    """Whether ``text`` could stand in a row of units under the header."""
    bare = _unbracket(text.lower())
    return bool(_CLOCK_DETAIL.fullmatch(bare)) or is_unit(bare)


def match_header(headings: Sequence[str], columns: Sequence[Column]) -> list[Match]:
    """Which headings name which columns. A column keeps only its best headings: several if they tie, or in a family."""
    if any(column.kind == "time" for column in columns):
        columns = [*columns, DATE]
    matches = []
    for position, heading in enumerate(headings):
        if not 0 < len(heading) <= 120 or heading[0].isdigit():
            continue
        found = [Match(column, position, heading, *fit) for column in columns if (fit := _fit(heading, column))]
        if found:
            matches.append(min(found, key=lambda match: match.rank >= _DOUBTFUL))
    if not matches:  # as in most rows
        return []
    best = {column: min((m.rank for m in matches if m.column is column), default=0) for column in columns}
    matches = [match for match in matches if match.column.family or match.rank == best[match.column]]
    for column in columns:
        if column.kind == "time" and not any(match.column is column for match in matches):
            matches = [match._replace(column=column) if match.column is DATE else match for match in matches]
    return matches


def _unbracket(text: str) -> str:
    return re.sub(r"^[(\[](.*)[)\]]$", r"\1", text.strip()).strip()


@lru_cache(maxsize=4096)  # a site's files repeat their headings
def _fit(heading: str, column: Column) -> tuple[str, str, int] | None:
    """The detail, label and rank of a heading that names the column."""
    names = {re.sub(r"(?<=[a-z]{2})(?=[A-Z])", gap, heading).lower().lstrip("# ") for gap in ("", " ")}
    for (rank, synonym), name in product(enumerate((column.key.replace("_", " "), *column.synonyms)), sorted(names)):
        start = synonym.replace(" ", "[ _./-]*")  # tried alone first, since the whole pattern is slow to compile
        found = re.match(start, name) and re.fullmatch(f"(?:{start})\\.?{_DETAIL}", name)
        if found is None or (column.family and rank == 0):
            continue
        written = re.sub(r"^in[ _]+(?=\S)", "", found["detail"] or "")
        detail, bracketed = _unbracket(written), written.startswith(("(", "["))
        if column.kind == "time":
            fits, bracketed = bool(_CLOCK_DETAIL.fullmatch(detail)), bracketed and not is_unit(detail, "h")
        else:
            fits = bool(detail and column.unit and is_unit(detail, column.unit))
        if fits or not detail or bracketed:
            label = found[1] if column.family else ""
            return detail, label, rank if fits or not detail else rank + _DOUBTFUL
    return None


def stacked_headings(
    upper: Sequence[str], lower: Sequence[str], columns: Sequence[Column], foreign: re.Pattern[str] | None = None
) -> list[str]:
    """Two rows of headings as one, where the upper names groups: "As built" over "Length (m)".

    A group stands for the blank cells to its right.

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
