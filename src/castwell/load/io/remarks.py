"""What the operator wrote beside the readings, where it tells of something that they may not show."""

import re
from collections.abc import Sequence

import numpy as np

from castwell.core.limits import account, is_set_aside
from castwell.core.reasons import Message
from castwell.core.tables import Column, InputTable
from castwell.core.tables.columns import Match
from castwell.core.tables.header import Header
from castwell.load import messages
from castwell.load.io.columns import LOAD

_REMARKS = Column("remarks", "text")
_HEADING = re.compile(r"\b(?:remarks?|comments?|notes?|observations?)\b", re.I)
_DENIED = re.compile(r"\b(?:no|without|not (?:yet )?(?=fail|plung|crack|leak|slip|reset|disturb))\b[^.;,]*", re.I)
_FAILURE = re.compile(
    r"\b(?:fail(?:ed|ing|ure)|plung|pulled out|(?:not|unable to|can.?t|cannot) (?:be )?(?:maintain|sustain|hold|held))",
    re.I,
)
_MISHAP = re.compile(r"\b(?:re-?set|re-?zero|slipped|knocked|disturbed|leak|crack|crush|spall)", re.I)
_MOST_QUOTED, _MOST_LETTERS = 3, 80


def with_remarks(header: Header) -> Header:
    """The header with its first column of remarks, if it has one, to be read as text."""
    found = [Match(_REMARKS, n, name, "", "", 0) for n, name in header.unmatched().items() if _HEADING.search(name)]
    return header._replace(matches=[*header.matches, *found[:1]])


def bad_news(table: InputTable, set_aside: Sequence[str]) -> list[Message]:
    """Remarks in English, once the load is on, of a failure or of a mishap such as a dial that was reset."""
    if (cells := table.text.get(_REMARKS.key)) is None:
        return []
    begun = np.maximum.accumulate(np.abs(table.numbers[LOAD.key]) > 0)
    said, accepted = [], []
    for code, text in enumerate(cells.categories):
        stated = _DENIED.sub("", text[:1000])
        failure = _FAILURE.search(stated)
        if not (failure or _MISHAP.search(stated)) or not (rows := np.flatnonzero(begun & (cells.codes == code))).size:
            continue
        if is_set_aside(place := table.place(rows[0]), set_aside):
            accepted.append(place)
        else:
            wording = messages.REMARK_OF_FAILURE if failure else messages.REMARK_OF_MISHAP
            said.append(wording(place=place, text=" ".join(text.split())[:_MOST_LETTERS]))
    said.sort(key=lambda message: message.code == messages.REMARK_OF_FAILURE.code)
    return [*said[:_MOST_QUOTED], *account("remarks", accepted, set_aside)]
