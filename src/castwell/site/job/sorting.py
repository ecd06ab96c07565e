"""Giving each of a job's loose files to its pile or pour; and each unexplained one to all that it may belong to."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.core.pile.volume import volume_reasons
from castwell.core.units import parse
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.account import FINDINGS, SCHEDULE, Owners, Placed, is_pour_log, place_all
from castwell.site.job.config import POUR, findings_in
from castwell.site.job.job import Entry, Job
from castwell.site.job.keys import Keys, flattened, is_limit, look_up, nested, overlay, readable
from castwell.site.job.matching import Names, retest_number
from castwell.site.job.tables.findings import read_findings
from castwell.site.job.tables.rows import Row
from castwell.site.job.tables.schedule import is_schedule, read_second_table
from castwell.site.job.tables.statements import Statement, limits_in
from castwell.site.job.tables.words import DEPTH

Matched = dict[str, dict[tuple[str, str], list[PurePath]]]
"""By pile, and then by method and key, the files that were matched."""

_MORE_THAN_NAMED = re.compile(
    r"\b(?:all|except|other|through|thru)\b|\d ?(?:to|-|–) ?[a-z]+-?\d"
    r"|(?:[a-z]-?|piles? )\d+ ?(?:to|–|,|&|and) ?\d",  # "P3 and 7"
    re.IGNORECASE,
)
_SAME_SIZE = 0.02  # two tables that give a size within this share of each other only round it differently


def sort_files(job: Job, loose: Iterable[PurePath]) -> Matched:
    """Account for these files in ``job.files``, and in each entry's findings and unexplained files."""
    entries = {entry.name: entry for entry in job.entries}
    pours = {name: pour for pour in job.pours for name in (pour.path.stem, pour.name)}
    owners = Owners(job.folder, Names(entries), Names(pours), job.renames, job.settled, bool(job.details.specification))
    matched, stated = Matched(), dict[str, list[Statement]]()
    if job.schedule:
        stated[job.schedule.path.name] = job.schedule.statements
    for file in place_all(loose, owners):
        if file.method == FINDINGS:
            file = add_findings(job, file)
        elif file.method == SCHEDULE:
            file = _against_schedule(job, file, owners.piles, stated)
        elif file.method == POUR:
            file = _give_log(job, file._replace(piles=tuple(dict.fromkeys(pours[name].name for name in file.piles))))
        elif file.method and not file.why:
            file = _give_readings(job, file, entries, matched)
        if file.why and file.why.code == messages.FILE_NO_TEST.code and not stated.get(file.path.as_posix()):
            stated[file.path.as_posix()] = [*limits_in(job.folder / file.path, job.renames)]
        job.files.append(file)
    tested = {(name, method) for name, own in matched.items() for method, _ in own}
    tested |= {(e.name, method) for e in job.entries for method in METHODS if look_up(e.keys, method, "readings")}
    for file in (file for file in job.files if file.unexplained):
        for name in file.piles:
            (entries.get(name) or pours[name]).unplaced.append(file)
        for entry in () if file.piles else _may_own(job, file, owners, tested):
            entry.strays.append(file)
    for name, statements in stated.items():
        for statement in statements:
            _heed(job, name, statement, owners.piles, tested)
    given_to = {path: getattr(job.settled.word_on(path), "of", None) or "" for path in job.set_aside}
    for entry in (*job.entries, *job.pours) if job.set_aside else ():
        own = Names([entry.name])
        if aside := [path.as_posix() for path in job.set_aside if own.named_in(path) or own.spelt(given_to[path])]:
            entry.remarks.append(messages.FILES_SET_ASIDE(files=aside))
    return matched


def _heed(job: Job, file: str, statement: Statement, names: Names, tested: set[tuple[str, str]]) -> None:
    """A limit is a doubt for the piles that it names and those that have its test; a defect for those named, or all.

    A limit in a pile's own remark is a doubt only for that pile.
    """
    named = names.mentioned_in(statement.text)
    said = {"file": file, "place": statement.place, "text": statement.text[:120]}
    if statement.set_aside:
        job.notes.append(messages.LINE_SET_ASIDE(**said))
    elif methods := statement.methods:
        with_test = {name for name, method in tested if method in methods}
        meant = with_test & {*names.spelt(statement.pile)} if statement.pile else with_test | {*named}
        pours = job.pours if statement.is_of_heat and not statement.pile else []
        for entry in (*(entry for entry in job.entries if entry.name in meant), *pours):
            entry.remarks.append(messages.LIMIT_IN_A_LINE(**said, key=statement.key))
    elif named or statement.is_a_report:
        anybody = not named or _MORE_THAN_NAMED.search(statement.text)
        for entry in (entry for entry in job.entries if anybody or entry.name in named):
            entry.remarks.append(messages.DEFECT_IN_A_LINE(**said, key=statement.key))


def _may_own(job: Job, file: Placed, owners: Owners, tested: set[tuple[str, str]]) -> Iterator[Entry]:
    """A file that names nobody may be anybody's.

    One that names a pile which the job lacks may be a slip for a pile that has no such test, or be a pile's retest.
    """
    if file.method != POUR:
        foreign = (file.strangers or owners.piles.names_another(file.path)) and not retest_number(file.path)
        by_method = foreign and file.method in METHODS
        yield from (entry for entry in job.entries if not by_method or (entry.name, file.method) not in tested)
    if file.method in (POUR, None) or (job.pours and is_pour_log(job.folder / file.path, job.renames)):
        yield from job.pours


def _give_readings(job: Job, file: Placed, entries: dict[str, Entry], matched: Matched) -> Placed:
    assert file.method is not None
    if file.strangers:
        job.notes.append(messages.OTHER_PILES(file=file.path.as_posix(), what="readings", piles=file.strangers))
    free = [name for name in file.piles if _may_join(file, look_up(entries[name].keys, file.method, file.key))]
    if file.key != "readings":  # a test has one such file
        free = [name for name in free if (file.method, file.key) not in matched.get(name, {})]
    for name in free:
        matched.setdefault(name, {}).setdefault((file.method, file.key), []).append(file.path)
    if free:
        return file._replace(piles=tuple(free))
    return file.unused(
        messages.FILE_OTHER_READINGS if file.key == "readings" else messages.FILE_NO_TEST, name=file.piles[0]
    )


def _may_join(file: Placed, named: str | list[str] | None) -> bool:
    """Beside the readings that a pile names, only a retest counts, or a file that the engineer has given to it."""
    if not named or file.by_hand is not None:
        return True
    retests = (retest_number(PurePath(str(each))) for each in (named if isinstance(named, list) else [named]))
    return file.key == "readings" and retest_number(file.path) > max(retests)


def _give_log(job: Job, file: Placed) -> Placed:
    if file.why:
        return file
    pour = next(pour for pour in job.pours if pour.name == file.piles[0])
    named = look_up(pour.keys, "readings", "file") or []
    matched = any(
        (each.method, each.piles, each.why, each.by_hand) == (POUR, file.piles, None, None) for each in job.files
    )
    if named and not matched and file.by_hand is None:
        return file.unused(messages.FILE_OTHER_READINGS, name=pour.name)
    logs = [*(named if isinstance(named, list) else [named]), file.path.as_posix()]
    pour.keys = overlay(pour.keys, {"readings": {"file": logs}})
    return file


def add_findings(job: Job, file: Placed) -> Placed:
    """Add a table's findings to their piles' keys. One that can't be read may be a defect, so it is a doubt."""
    path, entries = job.folder / file.path, {entry.name: entry for entry in job.entries}
    names, used, strangers, nowhere = Names(entries), [], [], []

    def refuse(error: InputError, piles: Iterable[Entry]) -> None:
        job.problems.append(error)
        cause = f"{', '.join(filter(None, [file.path.as_posix(), error.place]))}: {error.cause}"
        for entry in piles:
            entry.remarks.append(messages.FILE_BAD_FINDINGS(cause=cause, advice=error.advice))

    in_schedule = job.schedule is not None and path.resolve() == job.schedule.path.resolve()
    try:
        rows, stated = read_findings(path, job.renames, other_sheets=not in_schedule)  # a schedule reads its own
        if not rows:
            raise messages.NO_FINDINGS(path)
        _heed_beside_findings(job, file, stated, names)
    except InputError as error:
        rows = []
        refuse(error, [entries[name] for name in file.piles] or job.entries)
    for row in rows:
        found = names.spelt(row.name) if row.name else list(file.piles)
        if len(found) != 1 and row.keys["shows"] in ("sound", "remark"):
            strangers.append(row.name or row.place)
        elif len(found) != 1:
            refuse(messages.NO_SUCH_PILE(path, row.place, name=row.name), job.entries)
        elif row.keys["shows"] in ("sound", "remark") and "top" not in row.keys:
            nowhere += found
        elif fault := row.error or _refusal_of(row, job):
            refuse(fault.at(path, row.place), [entries[found[0]]])
        elif isinstance(listed := look_up((entry := entries[found[0]]).keys, "finding") or [], list):
            entry.keys = overlay(entry.keys, {"finding": [*listed, row.keys]})
            used.append(entry.name)
    if strangers:
        job.notes.append(messages.OTHER_PILES(file=file.path.as_posix(), what="findings", piles=strangers))
    if nowhere:
        job.notes.append(messages.FINDINGS_NO_DEPTH(file=file.path.as_posix(), piles=list(dict.fromkeys(nowhere))))
    return file._replace(piles=tuple(dict.fromkeys(used)))


def _heed_beside_findings(job: Job, file: Placed, stated: list[Statement], names: Names) -> None:
    """Such a table's titles and cover sheets speak of defects anyway, so they count only with a pile or a depth.

    Its limits are those of the other test.
    """
    for line in stated:
        if not line.quantities and (line.in_body or names.mentioned_in(line.text) or DEPTH.search(line.text)):
            _heed(job, file.path.as_posix(), line, names, set())


def _refusal_of(finding: Row, job: Job) -> InputError | None:
    try:
        findings_in({"finding": [finding.keys]}, job.folder)
    except InputError as error:
        return error
    return None


def _against_schedule(job: Job, file: Placed, names: Names, stated: dict[str, list[Statement]]) -> Placed:
    """Any other table of piles is harmless where it is known to agree with the job, and tells of no defect.

    What it says outside its rows is added to ``stated``.
    """
    path, harmless = job.folder / file.path, file._replace(method=None).unused(messages.FILE_NO_TEST)
    try:
        table = read_second_table(path, job.renames)
    except InputError as error:
        if not is_schedule(path, job.renames, or_limits=True):
            return harmless
        return file.unused(messages.FILE_BAD_TABLE, cause=error.cause, advice=error.advice)
    stated[file.path.as_posix()] = table.statements
    rows, differing = dict[str, list[Row]](), []
    for row in table.rows:
        for name in names.spelt(row.name):
            rows.setdefault(name, []).append(row)
    new = [row.name for row in table.rows if not names.spelt(row.name)]
    for entry in (entry for entry in job.entries if table.defaults or entry.name in rows):
        ours = overlay(job.defaults, entry.keys)
        for row in (own := rows.get(entry.name, [Row("", "", {})])):
            theirs, doubted = overlay(table.defaults, row.keys), any(each.weight == "doubt" for each in row.remarks)
            if doubted or _differs(theirs, ours) or (len(own) == 1 and _volume_is_amiss(theirs, ours, entry)):
                differing.append(entry.name)
    file = file._replace(piles=tuple(dict.fromkeys(differing)))
    if differing:
        return file.unused(messages.FILE_OTHER_SCHEDULE, piles=file.piles)
    if not is_schedule(path, job.renames):
        return harmless
    return file.unused(messages.FILE_MORE_PILES, piles=new) if new else file.unused(messages.FILE_SAME_PILES)


def _differs(theirs: Keys, ours: Keys) -> bool:
    own = flattened(ours)
    return any(
        not same_amount(value, own.get(path))
        for path, value in flattened(theirs).items()
        if path in ("diameter", "width", "thickness", "length") or is_limit(path)
    )


def _volume_is_amiss(theirs: Keys, ours: Keys, entry: Entry) -> bool:
    """Whether the volume that only the other table gives would speak against the pile."""
    volume = look_up(readable(theirs), "concrete", "volume")
    if volume is None or same_amount(volume, look_up(ours, "concrete", "volume")):
        return False
    try:
        file = pile_file_from(overlay(ours, nested("concrete.volume", volume)), entry.path, entry.home)
    except InputError:
        return True
    return bool(volume_reasons(file.pile))


def same_amount(tabled: object, other: object) -> bool:
    """Whether a value from a table, such as "1.2 m", is that from elsewhere, in whatever unit."""
    with suppress(ValueError):
        number, unit = str(tabled).split(" ", 1)
        return abs(parse(str(other), unit) - float(number)) <= _SAME_SIZE * abs(float(number))
    return str(tabled) == str(other)
