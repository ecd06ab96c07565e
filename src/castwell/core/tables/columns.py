"""The columns that a caller expects, and how one or two rows of headings are matched against them."""

import re
from collections.abc import Callable, Sequence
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

    def __hash__(self) -> int:
        return hash(self.key)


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
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_DOUBTFUL = 1000
_Fit = tuple[str, str, int]  # a match's detail, label and rank


def is_unit_cell(text: str) -> bool:
    """Whether ``text`` could stand in a row of units under the header."""
    bare = _unbracket(text.lower())
    return bool(_CLOCK_DETAIL.fullmatch(bare)) or is_unit(bare)


def match_header(headings: Sequence[str], columns: Sequence[Column]) -> list[Match]:
    """Which headings name which columns. A column keeps only its best headings: several if they tie, or in a family."""
    if any(column.kind == "time" for column in columns):
        columns = [*columns, DATE]
    named_by, matches = _namer(tuple(columns)), []
    for position, heading in enumerate(headings):
        if 0 < len(heading) <= 120 and not heading[0].isdigit() and (found := named_by(heading)):
            matches.append(Match(columns[found[0]], position, heading, *found[1]))
    if not matches:  # as in most rows
        return []
    best = {match.column: match.rank for match in sorted(matches, key=lambda match: -match.rank)}
    matches = [match for match in matches if match.column.family or match.rank == best[match.column]]
    for column in columns:
        if column.kind == "time" and not any(match.column is column for match in matches):
            matches = [match._replace(column=column) if match.column is DATE else match for match in matches]
    return matches


def _unbracket(text: str) -> str:
    return re.sub(r"^[(\[](.*)[)\]]$", r"\1", text.strip()).strip()


@lru_cache(64)
def _namer(columns: tuple[Column, ...]) -> Callable[[str], tuple[int, _Fit] | None]:
    """Gives the place of the column that a heading names, and how. Most cells name none, which one search shows."""
    any_name = re.compile("|".join(f"(?:{start})\\.?(?![a-z])" for column in columns for start in _starts(column)))

    @lru_cache(4096)  # a site's files repeat their headings
    def named_by(heading: str) -> tuple[int, _Fit] | None:
        names = sorted({_CAMEL_CASE.sub(gap, heading).lower().lstrip("# ") for gap in ("", " ")})
        if not any(map(any_name.match, names)):
            return None
        fits = ((place, fit) for place, column in enumerate(columns) if (fit := _fit(names, column)))
        return min(fits, key=lambda found: found[1][2] >= _DOUBTFUL, default=None)

    return named_by


def _starts(column: Column) -> list[str]:
    """The patterns of a column's names, best first."""
    return [name.replace(" ", "[ _./-]*") for name in (column.key.replace("_", " "), *column.synonyms)]


def _fit(names: Sequence[str], column: Column) -> _Fit | None:
    """How a heading, spelt in any of these ways, names the column."""
    for (rank, start), name in product(enumerate(_starts(column)), names):
        # The start is tried alone first, since the whole pattern is slow to compile.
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
