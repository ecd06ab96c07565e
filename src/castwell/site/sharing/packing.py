"""Packing a job's piles to be shared. Nothing is copied: each number is written anew, and no user's word is."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from castwell.core.display import track
from castwell.core.ground.soils import main_soil
from castwell.core.pile import Pile, PileFile
from castwell.core.reasons import Message
from castwell.core.result import checking
from castwell.report.sharing import amount, plain_keys
from castwell.site.methods import method_named
from castwell.site.record.entries import Outcome
from castwell.site.sharing import archive, messages
from castwell.site.sharing.archive import Parcel, SharedOutcome, SharedPile, SharedTest
from castwell.site.sharing.scoring import check_shared
from castwell.site.verdict.check import Site

_KINDS = {
    "soft toe": "toe|base|sediment",
    "neck": "neck|waist",
    "inclusion": "inclusion|soil|slurry|bentonite|pocket",
    "void": "void|honeycomb|cavity",
    "crack": "crack|joint|break|broken",
    "weak concrete": "weak|segregat|strength",
    "short": "short",
}
_CONFIRMATIONS = {"coring": "cor(?:e|ing)", "digging": "dig|dug|excavat|expos|exhum", "logging": "csl|sonic|gamma"}


class Shared(NamedTuple):
    """What `share` did: each pile's folder in the file, by its name; and what the user should know."""

    folders: dict[str, str]
    notes: list[Message]


def share(site: Site, out: Path | str, piles: Iterable[str] = ()) -> Shared:
    """Pack piles, with their readings and confirmed outcomes, into a file to look through and send. Nothing is sent.

    The file holds no name, place, coordinate, elevation, date, file name or comment. Each test is checked again as it
    was packed, and a note says so if its verdict is not the job's.

    Parameters
    ----------
    site
        The job as checked.
    out
        The ZIP file to write. One that exists is not replaced.
    piles
        Their names. By default, all that have a confirmed outcome and a test.
    """
    names = list(dict.fromkeys(site.pile(name).pile for name in piles))
    names = names or [pile.pile for pile in site.piles if pile.tests and pile.pile in site.outcomes]
    if not names:
        raise messages.NO_OUTCOMES(site.job.folder)
    if len(names) > archive.MOST_PILES:
        raise messages.TOO_MUCH(out, what=f"{archive.MOST_PILES} piles")
    if Path(out).exists():
        raise messages.FILE_EXISTS(out)
    notes = [messages.NO_OUTCOME(piles=bare)] if (bare := [n for n in names if n not in site.outcomes]) else []
    archive.write(Path(out), (_parcel(site, name, notes) for name in track(names, "Packing", len(names))))
    return Shared({name: archive.folder_of(number) for number, name in enumerate(names, 1)}, notes)


def _parcel(site: Site, name: str, notes: list[Message]) -> Parcel:
    file, verdict = site.job.entry(name).file, site.pile(name)
    shareable = [method for method in verdict.tests if method_named(method).sharing]
    if file is None or not shareable:
        raise messages.NOTHING_TO_SHARE(site.job.folder, pile=name)
    notes += [messages.LEFT_OUT(pile=name, method=each, why="it was refused") for each in verdict.refused]
    why = "its method can't pack it"
    notes += [messages.LEFT_OUT(pile=name, method=each, why=why) for each in verdict.tests if each not in shareable]
    design, tests, tables = _design(file.pile), {}, {}
    for method in shareable:
        original = verdict.tests[method].verdict
        with checking(file.path, file.pile.units):
            tests[method], tables[method] = _test(file, method, site.batches[method].settings, original)
            again = check_shared(design, method, tests[method], tables[method], blind=False).verdict
        if again != original:
            notes.append(messages.OTHER_VERDICT(pile=name, method=method, shared=again, original=original))
    outcomes = tuple(map(_outcome, site.records[name].outcomes))
    return Parcel(SharedPile(design=design, tests=tests, outcomes=outcomes), tables)


def _design(pile: Pile) -> dict[str, Any]:
    """Levels count from the pile's own head. A layer keeps only its depth and its main soil."""
    keys = plain_keys(pile, {"layer": lambda rows: None})
    unneeded = ("structure", "units", "head_depth", *(("diameter",) if pile.width_m else ()))
    layers = [
        {"top": amount(round(top, 4), "m"), "description": main_soil(layer.description) or "other"}
        for top, layer in pile.strata()
    ]
    kept = {key: value for key, value in keys.items() if key not in unneeded}
    return kept | {"head_elevation": "0 m"} | ({"layer": layers} if layers else {})


def _test(file: PileFile, name: str, settings: Mapping[str, Any], verdict: str) -> tuple[SharedTest, dict[str, bytes]]:
    method = method_named(name)
    assert method.sharing
    packed, conditions = method.sharing.pack(file, **settings), file.section(name, method.config).conditions(file.pile)
    level = {"head_elevation": amount(round(-conditions["head_m"], 6), "m")} if conditions["head_m"] else {}
    test = SharedTest(
        keys=packed.keys | level,
        facts=packed.facts,
        tables=tuple(packed.tables),
        reasons={each.code: each.weight for each in packed.reasons if each.weight in ("fault", "doubt")},
        age_h=conditions["age_h"],
        verdict=verdict,
    )
    return test, {table: archive.as_csv(columns) for table, columns in packed.tables.items()}


def _outcome(outcome: Outcome) -> SharedOutcome:
    kind = next(_among(_KINDS, outcome.kind), "other") if outcome.kind else "sound"
    by = next(_among(_CONFIRMATIONS, outcome.source), "other")
    return SharedOutcome(kind=kind, by=by, top_m=outcome.top_m, bottom_m=outcome.bottom_m)


def _among(known: Mapping[str, str], text: str) -> Iterator[Any]:
    return (
        word for word, signs in known.items() if re.search(rf"\b(?:{signs})", text.replace("_", " "), re.IGNORECASE)
    )
