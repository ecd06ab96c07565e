"""Which pile, and which test, each of a folder's files belongs to."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path, PurePath
from typing import NamedTuple

from castwell.core.errors import InputError
from castwell.core.names import NameKey, legible, name_key
from castwell.core.result import digest
from castwell.core.tables.sheets import LIMIT_MB
from castwell.methods import METHODS
from castwell.site.job.content import recognise
from castwell.site.methods import method_named

LIMIT_FILES, LIMIT_DEPTH = 200_000, 12
_NEVER_READINGS = re.compile(
    r"^[.~]|^site-report|^(?:licen[cs]e|readme|thumbs\.db|desktop\.ini)|"
    r"\.(?:sqlite[-a-z]*|html?|pdf|docx?|odt|rtf|md|png|jpe?g|gif|svg|tiff?|heic|mp4|mov|dwg|dxf|msg|eml|json|bak|lnk)$"
)
_DATE = re.compile(r"(?<!\d)(20\d\d)([-_.]?)(0[1-9]|1[0-2])\2([0-3]\d)(?:[ _t-]?\d\d[-_.:h]?\d\d\d*)?(?!\d)")
_OTHER_DATE = re.compile(r"(?<!\d)\d\d?([-_.])\d\d?\1(?:20)?\d\d(?!\d)")
_RETEST = re.compile(r"(?<![a-z])re[ _-]?test(?:s|ed)?(?:[ _-]?(\d\d?)(?!\d))?(?![a-z])")
_STILL_TO_DO = re.compile(
    r"(?:needs?|to|for|pending|awaiting|before|pre)[ _-]+re[ _-]?test|re[ _-]?test[ _-]+(?:needed|required)"
)
_SUFFIX = re.compile(r"[-.](\d\d?|[a-z])(?![^\W_])")
_PILE_WORDS = ("pile", "shaft", "no")


class Placed(NamedTuple):
    """A file, as it was understood. It is used if there is no ``why`` not. ``path`` counts from the job's folder."""

    path: PurePath
    piles: tuple[str, ...]
    method: str | None
    why: str = ""
    strangers: tuple[str, ...] = ()  # the piles that it lists, and the job doesn't


def is_ignored(path: PurePath, patterns: Sequence[str]) -> bool:
    name, whole = path.name.casefold(), path.as_posix().casefold()
    folded = (pattern.replace("\\", "/").casefold().rstrip("/") for pattern in patterns)
    return any(whole == each or fnmatchcase(whole, each) or fnmatchcase(name, each) for each in folded)


def data_files(folder: Path, ignore: Sequence[str]) -> Iterator[PurePath]:
    """The files under ``folder`` that might hold readings. Links to other folders are not followed."""
    count = 0

    def counts(path: PurePath) -> bool:
        own_file = len(path.parts) == 1 and path.suffix.lower() == ".toml"
        return not own_file and not is_ignored(path, ignore) and not _NEVER_READINGS.search(path.name.casefold())

    for root, folders, names in os.walk(folder):
        here = Path(root).relative_to(folder)
        if (count := count + len(names)) > LIMIT_FILES or len(here.parts) > LIMIT_DEPTH:
            raise InputError(f"a job may have {LIMIT_FILES:,} files, in folders {LIMIT_DEPTH} deep.", folder)
        folders[:] = sorted(name for name in folders if counts(here / name) and name != "__MACOSX")
        yield from (here / name for name in sorted(names, key=name_key) if counts(here / name))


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
        words = (name_key(word) for word in re.findall(r"[^\W_]+", path.stem))
        if not own and any(len(key) > 1 and _form(key) in self.forms for key in words):
            return []  # "Block B2/P55.csv" is of a pile that the job lacks
        return list(dict.fromkeys(folders + own))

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


def place(folder: Path, path: PurePath, names: Names, renames: Mapping[str, str]) -> Placed:
    """By a column of piles' names if the file has one with several, and by its own name otherwise."""
    if (shown := PurePath(legible(str(path)))) != path:
        return Placed(shown, tuple(names.named_in(shown)), None, "its name has letters that can't be read")
    if any(word in ("old", "superseded", "obsolete", "archive") for _, word in name_key(path.as_posix())):
        return Placed(path, (), None, "its name marks it as out of date")
    if path.suffix.lower() == ".toml":
        return Placed(path, tuple(names.named_in(path)), None, "a pile file must be in the job's own folder")
    try:
        claimed, listed = recognise(folder / path, renames)
    except OSError as error:
        return Placed(path, tuple(names.named_in(path)), None, f"it can't be read ({error.strerror})")
    words = {word for _, word in name_key(path.as_posix())}
    hinted = [name for name in claimed or METHODS if any(_hints(name, word) for word in words)]
    methods = claimed if len(claimed) == 1 else hinted
    method = methods[0] if len(methods) == 1 else None

    by_name = names.named_in(path)
    by_column = [found[0] for text in listed if len(found := names.spelt(text)) == 1]
    piles = tuple(dict.fromkeys(by_column if len(listed) > 1 else by_name + by_column))
    if len(listed) <= 1 < len(piles):
        return Placed(path, piles, method, f"it could belong to {' or '.join(piles[:5])}")
    if not piles and method:
        return Placed(path, piles, method, "it names no pile of this job")
    if method is None:
        could = f"it could be {' or '.join(claimed)} readings"
        return Placed(path, piles, None, could if claimed else "it was not recognised as a test's readings")
    strangers = tuple(text for text in listed if len(listed) > 1 and len(names.spelt(text)) != 1)
    return Placed(path, piles, method, strangers=strangers)


def _hints(method: str, word: str) -> bool:
    return bool(re.fullmatch(method_named(method).files.words or re.escape(method), word))


def place_all(folder: Path, paths: Iterable[PurePath], names: Names, renames: Mapping[str, str]) -> list[Placed]:
    """Each file, with what only the files together can show."""
    files = [place(folder, path, names, renames) for path in paths]
    used = [number for number, file in enumerate(files) if not file.why and (folder / file.path).is_file()]
    suffixed = {n for n in used if len(files[n].piles) == 1 and names.suffixed(files[n].path, files[n].piles[0])}
    tests = Counter((files[number].piles, files[number].method, number in suffixed) for number in used)
    by_size: dict[int, list[int]] = {}
    for number in used:
        file = files[number]
        if number in suffixed and (tests[file.piles, file.method, True] == 1 or tests[file.piles, file.method, False]):
            files[number] = file._replace(why=f"it may be of another pile than {file.piles[0]}")
        elif 0 < (size := (folder / file.path).stat().st_size) <= LIMIT_MB * 1e6:
            by_size.setdefault(size, []).append(number)
    for alike in (numbers for numbers in by_size.values() if len(numbers) > 1):
        firsts: dict[str, int] = {}
        for number in sorted(alike, key=lambda number: len(str(files[number].path))):
            first = firsts.setdefault(digest(folder / files[number].path), number)
            if files[first].piles != files[number].piles:
                for one, other in ((first, number), (number, first)):
                    files[one] = files[one]._replace(why=f"{files[other].path.as_posix()} has the very same content")
            elif first != number:
                files[number] = files[number]._replace(piles=(), why=f"it is a copy of {files[first].path.as_posix()}")
    return files


def sittings(method: str, paths: Sequence[PurePath]) -> list[list[PurePath]]:
    """A pile's files as its tests by one method, the latest last.

    A retest says so in its name or its folder's. Where a test takes minutes, another date is another test.
    """
    tests: dict[tuple[int, str], list[PurePath]] = {}
    for path in paths:
        text = _STILL_TO_DO.sub("", path.as_posix().casefold())
        retest = max((int(found[1] or 1) for found in _RETEST.finditer(text)), default=0)
        tests.setdefault((retest, _date_in(path) if method_named(method).files.brief else ""), []).append(path)
    order = sorted(tests)
    for earlier in order[:-1]:
        (retest, last), dates = order[-1], [max(map(_date_in, tests[key])) for key in (earlier, order[-1])]
        unordered = earlier[0] == retest and not (earlier[1].isdigit() and last.isdigit())
        if unordered or (all(map(str.isdigit, dates)) and dates[0] > dates[1]):
            both = f"{tests[earlier][0].as_posix()} and {tests[order[-1]][0].as_posix()}"
            fix = f'Put "retest{f" {retest + 1}" * bool(retest)}" in the name of the later one.'
            raise InputError(f"{both} seem to be two tests, and their order is in doubt. {fix}")
    return [tests[key] for key in order]


def _date_in(path: PurePath) -> str:
    """The last in its path: eight digits if the year comes first, and as written otherwise."""
    text = path.as_posix().casefold()
    dates = [found[1] + found[3] + found[4] for found in _DATE.finditer(text)]
    return (dates or [found[0] for found in _OTHER_DATE.finditer(text)] or [""])[-1]
