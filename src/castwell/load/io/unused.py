"""The account of a record's columns: which the engineer set aside, and which of the rest may belong to the test."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from castwell.core.limits import account, is_set_aside
from castwell.core.loggers.channels import is_housekeeping
from castwell.core.reasons import Message
from castwell.core.tables import Column, InputTable
from castwell.core.tables.columns import Match
from castwell.core.tables.header import IGNORED, Header
from castwell.core.units import convert, is_unit
from castwell.load.io.columns import DIALS, LOAD, STRAINS
from castwell.load.recording import Array

_HARMLESS = re.compile(
    r"(?<![a-z])(?:record|rec|no|nr|number|index|step|stage|cycle|phase|remarks?|comments?|notes?|batt\w*|volt\w*|"
    r"temp\w*|date|time\w*|elapsed|duration|incr\w*|change|diff\w*|rate|creep|rebound|recovery|net|elastic|target|"
    r"nominal|specified|planned|above|below|reaction|anchor|beam|reference|lateral|horizontal|stroke|depth)(?![a-z])",
    re.IGNORECASE,
)
_MOVING = re.compile(r"dial|gau?ge|lvdt|settle|displace|load", re.IGNORECASE)
_NUMBERED = re.compile(r"(?<![a-z])(?:no|nr|number)\W*\d", re.IGNORECASE)
_OTHER = "other: "


def without_set_aside(header: Header, set_aside: Sequence[str]) -> tuple[Header, list[Message]]:
    """The header without the columns that the engineer set aside, or told castwell to ignore."""
    aside = {n: each for n, each in enumerate(header.headings) if each and _is_aside(each, set_aside)}
    dials = (match for match in header.matches if match.column is DIALS)
    aside |= {match.position: match.heading for match in dials if is_set_aside(f"dial {match.label}", set_aside)}
    headings = ["" if n in aside or each == IGNORED else each for n, each in enumerate(header.headings)]
    matches = [match for match in header.matches if match.position not in aside]
    return header._replace(headings=headings, matches=matches), account(
        "columns", [*aside.values(), *header.ignored], ["*"]
    )


def with_others(header: Header) -> Header:
    """The header with each unknown column that could be a load, a movement or a strain, to be read as text."""
    others = [
        Match(Column(f"{_OTHER}{heading}", "text"), position, heading, "", "", 0)
        for position, heading in header.unmatched().items()
        if heading and _may_matter(heading)
    ]
    return header._replace(matches=[*header.matches, *others])


def unexplained(table: InputTable) -> list[Message]:
    """The unknown columns that vary with the test, and do not just repeat a column that was used."""
    names = [
        key.removeprefix(_OTHER)
        for key, cells in table.text.items()
        if key.startswith(_OTHER) and _tells_more(key.removeprefix(_OTHER), cells, table)
    ]
    return account("columns", names, (), "To have them used, say what each is under [columns].")


def _is_aside(heading: str, set_aside: Sequence[str]) -> bool:
    return is_set_aside(heading, set_aside) or is_set_aside(_split(heading)[0], set_aside)


def _split(heading: str) -> tuple[str, str]:
    """A heading's name, and its unit if it has one."""
    found = re.fullmatch(r"(.+?)[ _]*[(\[](.+)[)\]]|(.+)[ _](\S+)", heading)
    name, unit = (part for part in found.groups() if part) if found else (heading, "")
    return (name, unit) if unit and is_unit(unit) else (heading, "")


def _may_matter(heading: str) -> bool:
    name, unit = _split(heading)
    if unit and (unit == "%" or not any(is_unit(unit, column.unit) for column in (LOAD, DIALS, STRAINS))):
        return False
    if not unit and is_housekeeping(heading):
        return False
    return not _HARMLESS.search(name) or bool(_NUMBERED.search(name) and _MOVING.search(name))


def _tells_more(heading: str, cells: pd.Categorical, table: InputTable) -> bool:
    distinct = pd.to_numeric(pd.Series(cells.categories, dtype=str).str.replace(",", "."), errors="coerce")
    values, unit = np.append(distinct.to_numpy(float), np.nan)[cells.codes], _split(heading)[1]
    if (
        np.isnan(values).sum() > (cells.codes < 0).sum() + len(values) / 2
        or len(np.unique(values[~np.isnan(values)])) < 2
    ):
        return False
    load = table.numbers[LOAD.key]
    if unit and is_unit(unit, LOAD.unit):  # a jack reads high, and a higher load can't flatter the pile
        return not 0.97 <= np.nanmax(np.abs(convert(values, unit, "kN"))) / np.nanmax(np.abs(load)) <= 1.25
    used = list(table.numbers.values())
    if dials := list(table.families.get(DIALS.key, {}).values()):
        used += [*dials, np.mean(dials, axis=0)]
    if unit and is_unit(unit, DIALS.unit):
        return not any(_repeats(convert(values, unit, "mm"), each) for each in used)
    counts = bool(np.all(np.isin(np.diff(values[~np.isnan(values)]), (0, 1))))
    if counts or any(_repeats(values, each) for each in used):
        return False
    return bool(unit) or abs(pd.Series(values).corr(pd.Series(load))) > 0.5


def _repeats(values: Array, used: Array) -> bool:
    """To a dial's last digit, whatever its zero and its sign."""
    both = ~np.isnan(values + used)
    return both.sum() > 1 and any(np.ptp((values + sign * used)[both]) <= 0.03 for sign in (1, -1))
