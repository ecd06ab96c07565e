"""What a file's path says: whose it is, and which of that pile's tests."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import PurePath
from typing import NamedTuple

from castwell.core.names import NameKey, name_key
from castwell.site import messages
from castwell.site.methods import method_named

_DATE = re.compile(r"(?<!\d)(20\d\d)([-_.]?)(0[1-9]|1[0-2])\2([0-3]\d)(?:[ _t-]?\d\d[-_.:h]?\d\d\d*)?(?!\d)")
_OTHER_DATE = re.compile(r"(?<!\d)\d\d?([-_.])\d\d?\1(?:20)?\d\d(?!\d)")
_RETEST = re.compile(r"(?<![a-z])re[ _-]?test(?:s|ed)?(?:[ _-]?(\d\d?)(?!\d))?(?![a-z])")
_STILL_TO_DO = re.compile(
    r"(?:needs?|to|for|pending|awaiting|before|pre)[ _-]+re[ _-]?test|re[ _-]?test[ _-]+(?:needed|required)"
)
_OUTDATED = re.compile(r"(?<![a-z])(?:old|superseded|obsolete|archived?|backup|bak)(?![a-z])")
_SUFFIX = re.compile(r"[-.](\d\d?|[a-z])(?![^\W_])")
_PILE_WORDS = ("pile", "shaft", "no")


class Names:
    """The piles of a job, found under the spellings that files use."""

    def __init__(self, names: Iterable[str]) -> None:
        self.by_key: dict[NameKey, list[str]] = {}
        for name in names:
            self.by_key.setdefault(name_key(name), []).append(name)
        self.forms = {_form(key) for key in self.by_key}

    def spelt(self, text: str) -> list[str]:
        """The piles that ``text`` could name. ``Pile 12`` and ``P12`` also name a pile that is called ``12``."""
        key = name_key(text)
        spellings = [key]
        if len(key) > 1 and key[0][1] in (*_PILE_WORDS, "p"):
            spellings += [key[1:], name_key("p") + key[1:]]
        found = next((self.by_key[each] for each in spellings if each in self.by_key), [])
        return [text] if text in found else found if key else []

    def named_in(self, path: PurePath) -> list[str]:
        """The piles named by whole words of a file's name or of its folders'."""
        folders = [name for part in path.parent.parts for name in self._within(part, numbered=True)]
        own = [] if folders and path.stem.isdigit() else self._within(path.stem)  # the blows 1.wav, 2.wav of pile 7
        if not own and self.names_another(path):
            return []  # "Block B2/P55.csv" is of a pile that the job lacks
        return list(dict.fromkeys(folders + own))

    def mentioned_in(self, text: str) -> list[str]:
        """The piles that a sentence names. A bare number is none."""
        return [
            name
            for part in re.split(r"[,;|]", text)
            if not part.strip().isdigit()
            for name in self._within(part, numbered=True)
        ]

    def names_another(self, path: PurePath) -> bool:
        """Whether a file's name has a word of the same form as these names, such as P55 in a job of P1 to P9."""
        words = (name_key(word) for word in (*re.findall(r"[^\W_]+", path.stem), *path.stem.split()))
        return any(len(key) > 1 and _form(key) in self.forms for key in words)

    def suffixed(self, path: PurePath, name: str) -> bool:
        """Whether a file's name goes on as another pile's would: P1-A, which may also be P1's wire A."""
        stem = _undated(path.stem)
        return any(self.spelt(stem[: found.start()]) == [name] for found in _SUFFIX.finditer(stem))

    def _within(self, text: str, numbered: bool = False) -> list[str]:
        """A bare number counts only at the start; and not even there in a name that may be ``numbered``."""
        if whole := self.spelt(unicodedata.normalize("NFC", text)):
            return whole
        text = _undated(text)
        words = list(re.finditer(r"[^\W_]+", text))[:24]
        spans = {}
        for first, end in combinations(range(len(words) + 1), 2):
            part = text[words[first].start() : words[end - 1].end()]
            if "|" in part or ((first or numbered) and part.isdigit()):
                continue
            if found := self.spelt(part):
                spans[first, end] = found
            elif end - first > 1 and re.fullmatch(r"[^\s_]+", part) and _form(name_key(part)) in self.forms:
                spans[first, end] = []  # B2-4 is not B2, in a job that has a B2-3
        longest = (span for span in spans if not any(o != span and o[0] <= span[0] and span[1] <= o[1] for o in spans))
        return [name for span in longest for name in spans[span]]


def _form(key: NameKey) -> tuple[str, ...]:
    """A name's words, without its numbers."""
    return tuple(word for _, word in key)


def _undated(text: str) -> str:
    return _RETEST.sub("|", _OTHER_DATE.sub("|", _DATE.sub("|", unicodedata.normalize("NFC", text).casefold())))


def retest_number(path: PurePath) -> int:
    """Which retest a path says that it is; 0 for none."""
    text = _STILL_TO_DO.sub("", path.as_posix().casefold())
    return max((int(found[1] or 1) for found in _RETEST.finditer(text)), default=0)


class _Sitting(NamedTuple):
    """In the order of these, tests were made."""

    retest: int
    current: int
    date: str


def sittings(method: str, paths: Sequence[PurePath], given: Mapping[PurePath, int]) -> list[list[PurePath]]:
    """A pile's files as its tests by one method, the latest last.

    A retest says so in its name or its folder's, and a word such as "old" puts a file before those that lack it.
    Where a test takes minutes, another date is another test. ``given`` are more files, each with the retest that the
    engineer has said that it is.
    """
    tests: dict[_Sitting, list[PurePath]] = {}
    for path in paths:
        outdated = len(_OUTDATED.findall(path.as_posix().casefold()))
        date = _date_in(path) if method_named(method).files.brief else ""
        tests.setdefault(_Sitting(retest_number(path), -outdated, date), []).append(path)
    *earlier, last = sorted(tests) or [_Sitting(0, 0, "")]
    for each in earlier:
        dates = [max(map(_date_in, tests[key])) for key in (each, last)]
        unordered = each[:2] == last[:2] and not (each.date.isdigit() and last.date.isdigit())
        if unordered or (all(map(str.isdigit, dates)) and dates[0] > dates[1]):
            word = f"retest {last.retest + 1}" if last.retest else "retest"
            raise messages.ORDER_IN_DOUBT(one=tests[each][0].as_posix(), other=tests[last][0].as_posix(), word=word)
    for path, retest in given.items():
        same = (each for each in tests if each.retest == retest and each.current == 0)
        tests.setdefault(max(same, default=_Sitting(retest, 0, "")), []).append(path)
    return [tests[key] for key in sorted(tests)]


def _date_in(path: PurePath) -> str:
    """The last in its path: eight digits if the year comes first, and as written otherwise."""
    text = path.as_posix().casefold()
    dates = [found[1] + found[3] + found[4] for found in _DATE.finditer(text)]
    return (dates or [found[0] for found in _OTHER_DATE.finditer(text)] or [""])[-1]
