"""Checking shared piles again, and scoring the checks against what was really there."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from castwell.core.descriptions import fold_key, validate
from castwell.core.display import track
from castwell.core.errors import InputError
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.core.result import Result
from castwell.methods import METHODS
from castwell.site.methods import declared_keys, flagged, method_named
from castwell.site.record.entries import Outcome
from castwell.site.sharing import messages
from castwell.site.sharing.archive import SharedFile, SharedPile, SharedTest, as_damage, from_csv
from castwell.site.verdict.decisions import CALLS, call_of
from castwell.site.verdict.findings import outcome_mark

_ANY_DAY = datetime(2000, 1, 1)  # a check needs only the time from the pour to the test
_VERDICTS = ("clear", "inconclusive", "anomaly")


def check_shared(
    design: Mapping[str, Any],
    name: str,
    test: SharedTest,
    tables: Mapping[str, bytes],
    *,
    blind: bool,
    model: Any = None,
) -> Result[Any]:
    """A shared test's result. It is never given the outcomes; and if ``blind``, nor the engineer's own reading."""
    method, nowhere = method_named(name), Path("shared")
    if method.sharing is None:
        raise ValueError(f"a {name} test can't be shared")
    hidden = flagged(name, "of_one_record") if blind else ()
    keys = {key: value for key, value in test.keys.items() if fold_key(key) not in hidden}
    files = {key.name for key in declared_keys(name) if key.takes == "file"}
    if named := files & set(map(fold_key, keys)):
        raise ValueError(f"its key {min(named)} names a file")
    pile = validate({**design, "cast": _ANY_DAY}, Pile, nowhere)
    keys |= {"readings": "shared"} | ({} if test.age_h is None else {"tested": _ANY_DAY + timedelta(hours=test.age_h)})
    numbers = {table: from_csv(data) for table, data in tables.items()}
    result = method.sharing.check(pile, validate(keys, method.config, nowhere), test.facts, numbers, model=model)
    text = "This arose while the original files were read."
    return result.adding(*(Message(code=code, weight=weight, text=text) for code, weight in test.reasons.items()))


@dataclass
class FieldScore:
    """How the checks did on shared piles.

    Attributes
    ----------
    piles, repeated
        How many piles were scored; and how many were passed over, as another file gave the same readings.
    methods
        By method: the number of ``tests``; of each verdict; of those ``changed`` since they were shared; and of the
        outcomes that were ``found``, ``missed``, a ``false_alarm``, ``rightly_clear`` or ``undecided``.
    refusals
        The files and piles that could not be used.
    """

    piles: int = 0
    repeated: int = 0
    methods: dict[str, dict[str, int]] = field(default_factory=dict)
    refusals: list[InputError] = field(default_factory=list)


def evaluate_shared(*paths: Path | str, method: str | None = None, model: Any = None) -> FieldScore:
    """Score the checks on piles from `share`, blind.

    A check is given a pile's design and its readings. It is not given the outcomes, nor the engineer's picks and
    dismissals, which may have been made after coring. A damaged file doesn't stop the others.

    Parameters
    ----------
    paths
        Shared files, or folders of them.
    method, model
        Only this method's tests; and a model of that method in place of the shipped one.
    """
    score, counts = FieldScore(), dict[str, Counter[str]]()
    scored: dict[str, tuple[int, dict[str, Counter[str]]]] = {}
    for path in _files(map(Path, paths)):
        try:
            file = SharedFile(path)
        except InputError as error:
            score.refusals.append(error)
            continue
        for folder in track(file.folders, f"Checking {path.name}", len(file.folders)):
            try:
                pile, tables = parcel = file.parcel(folder)
                repeated = (digest := parcel.digest()) in scored
                if not repeated or len(pile.outcomes) > scored[digest][0]:  # it was shared again after more coring
                    with as_damage(path, folder):
                        names = [name for name in pile.tests if method in (None, name)]
                        scored[digest] = len(pile.outcomes), {n: _tally(pile, n, tables[n], model) for n in names}
                score.repeated += repeated
            except InputError as error:
                score.refusals.append(error)
    for _, tallies in scored.values():
        score.piles += bool(tallies)
        for name, tally in tallies.items():
            counts.setdefault(name, Counter()).update(tally)
    figures = ("tests", *_VERDICTS, "changed", *CALLS)
    score.methods = {name: {each: counts[name][each] for each in figures} for name in METHODS if name in counts}
    return score


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
        elif found := sorted(each for each in path.rglob("*.[zZ][iI][pP]") if not each.name.startswith(".")):
            yield from found
        else:
            raise messages.NO_FILES(path)


def _tally(pile: SharedPile, name: str, tables: Mapping[str, bytes], model: Any) -> Counter[str]:
    if name not in METHODS:
        raise ValueError(f"this castwell has no {name} test")
    result = check_shared(pile.design, name, pile.tests[name], tables, blind=True, model=model)
    tally = Counter({"tests": 1, result.verdict: 1, "changed": int(result.verdict != pile.tests[name].verdict)})
    length_m = validate(pile.design, Pile, Path("shared")).design_length_m or result.reached_m or 0.0
    for shown in pile.outcomes if method_named(name).integrity else ():
        kind = None if shown.kind == "sound" else shown.kind
        outcome = Outcome(pile="", source=shown.by, kind=kind, top_m=shown.top_m, bottom_m=shown.bottom_m, at=_ANY_DAY)
        tally.update(filter(None, [call_of(result, outcome_mark(outcome, length_m))]))
    return tally
