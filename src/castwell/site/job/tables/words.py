"""What the words in a table's cell say of a pile that something else has tested."""

import re
from typing import Literal

_DEFECTS = (
    r"(?:defect|anomal|flaw|void(?! form)|neck|crack|inclusion|honeycomb|soft (?:toe|bottom|base))"
    r"(?:s|ed|ing|ive|y|ies|ous)?\b"
)
_FAILURES = r"fail\w*|reject\w*|unsatisfactory|unacceptable|not (?:ok|accept\w*|sound)|poor|questionable|suspect\w*"
_DENIED = r"\b(?:no|nil|without|free (?:of|from))\b(?:(?!\bbut\b)[^.;|])*|\w+[- ]free\b(?! of| from)"
DEPTH = re.compile(r"(?:\b(?:at|from|below|between)\b|@)[^;|]{0,20}?\d ?(?:m|ft|feet|')(?!\w)", re.IGNORECASE)
_BAD = f"(?:{_DEFECTS}|{_FAILURES})"
_THINGS = r"(?:ticket|docket|truck|pump|hose|rig|crane|spacer|access|weather)s?\b"
_STRAYS = re.compile(
    rf"\b{_THINGS} (?:\S*\d )?(?:was |were )?(?:fail\w*|reject\w*|voided)"
    rf"|\b(?:cracked|voided|failed|rejected|poor) {_THINGS}"
    rf"|^\W*(?:if|any|should)\b.*|\b(?:piles?|shafts?) (?:that|which|with)\b.*\b(?:shall|must)\b.*"  # a rule
    rf"|\b{_BAD} (?:repair procedure|liability)|\bcrack (?:width|control)"
    r"|\b(?:great|little) neck\b|\bneck (?:r(?:oa)?d|st(?:reet)?|lane|ave(?:nue)?|parkway|bridge|creek)\b"
)
"""Words for a defect that are about something else: plant and papers, what is to be done about one, or a place."""
_FOUND = r"(?: (?:found|detected|seen|present|observed))?"
_PLAIN: dict[Literal["defect", "sound", "remark"], str] = {
    "defect": rf"(?:(?:major|severe|significant|soil) )?{_DEFECTS}{_FOUND}|fail|failed|rejected",
    "sound": rf"sound|pass|passed|ok|good|clear|intact|satisfactory|acceptable|(?:no|free of) {_DEFECTS}{_FOUND}",
    "remark": "remark",
}


def shown_by(text: str) -> str | None:
    """What a finding shows, if the whole cell says that plainly.

    >>> [shown_by(text) for text in ("Major defect", "No voids found.", "Possible neck")]
    ['defect', 'sound', None]
    """
    return next((shows for shows, words in _PLAIN.items() if re.fullmatch(rf"(?:{words})\.?", text, re.I)), None)


def hints_at_defect(text: str, *, as_result: bool) -> bool:
    """Whether a cell names a defect, and doesn't deny it. In a result a failure counts too, but not in a remark.

    Words that seem to be about something else count only beside a depth.

    >>> [hints_at_defect(text, as_result=False) for text in ("Possible neck", "No voids or cracks", "Pump failed")]
    [True, False, False]
    >>> [hints_at_defect(text, as_result=False) for text in ("Ticket voided", "Crack width 2 mm at 3 m")]
    [False, True]
    """
    words = f"{_DEFECTS}|{_FAILURES}" if as_result else _DEFECTS
    if not re.search(rf"\b(?:{words})", text := text.casefold()):  # as in most cells
        return False
    clauses = re.split(r"[.,]\s|[;|]", re.sub(_DENIED, "", text))
    return any(re.search(rf"\b(?:{words})", each if DEPTH.search(each) else _STRAYS.sub("", each)) for each in clauses)
