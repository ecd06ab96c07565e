"""What the words in a table's cell say of a pile that something else has tested."""

import re
from typing import Literal

_DEFECTS = (
    r"(?:defect|anomal|flaw|void(?! form)|neck|crack|inclusion|honeycomb|soft (?:toe|bottom|base))"
    r"(?:s|ed|ing|ive|y|ies|ous)?\b"
)
_FAILURES = r"fail\w*|reject\w*|unsatisfactory|unacceptable|not (?:ok|accept\w*|sound)|poor|questionable|suspect\w*"
_DENIED = r"\b(?:no|nil|without|free (?:of|from))\b(?:(?!\bbut\b)[^.;])*|\w+[- ]free\b"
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

    >>> [hints_at_defect(text, as_result=False) for text in ("Possible neck", "No voids or cracks", "Pump failed")]
    [True, False, False]
    """
    words = f"{_DEFECTS}|{_FAILURES}" if as_result else _DEFECTS
    return bool(re.search(rf"\b(?:{words})", re.sub(_DENIED, "", text.casefold())))
