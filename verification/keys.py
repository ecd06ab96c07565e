"""The manual's page of keys, from their declarations."""

from collections.abc import Iterable, Iterator

from castwell.core.keys import Key, keys_of, options_of
from castwell.core.pile import Pile, Test
from castwell.methods import METHODS
from castwell.site.job.config import Details, Elsewhere
from castwell.site.job.firm import Firm
from castwell.site.methods import keys_for, method_named
from castwell.slab.config import PourDescription

_TOP = """# Every key

<!-- Written by `python -m verification.reference`. Change a key's docstring, and run that. -->

Quantities are written [with their unit](inputs.md), which may be any of the right kind. The ranges here catch a slip
of the unit. A key with a dot is in a table: `limits.min_cover` under `[thermal]` is `min_cover` under
`[thermal.limits]`. The app's forms offer the same keys.

A key that holds one value is also an option of the commands that check piles or pours. A key of a pile or a test is
also a [schedule's column](job.md), and a pour's key is a column of a table of pours."""
_SORTS = {
    "share": "a share",
    "number": "a number",
    "count": "a whole number",
    "text": "text",
    "flag": "`true` or `false`",
    "date": "a date",
    "datetime": "a date and time",
    "file": "a path",
    "rows": "a list of tables",
}


def _amount(value: float, key: Key) -> str:
    return f"{100 * value:g} %" if key.takes == "share" else f"{value:g} {key.unit or ''}".strip()


def _accepted(key: Key) -> str:
    if key.takes in ("pair", "named"):
        return f"{'two values' if key.takes == 'pair' else 'names with values'}: {_accepted(key.parts[0])}"
    if key.takes == "choice":
        said = ", ".join(f"`{word}`" for word in key.choices)
    elif key.bounds:
        said = f"{_amount(key.bounds[0], key).split()[0]} to {_amount(key.bounds[1], key)}"
    else:
        said = _SORTS.get(key.takes) or f"a quantity, such as in {key.unit}"
    return f"{said}, or a list" if key.many else said


def _default(key: Key) -> str:
    if key.required or key.default in (None, (), {}, "") or key.path == "name":
        return "needed" if key.required else ""
    if isinstance(key.default, bool | str):
        return f"`{str(key.default).lower() if key.takes == 'flag' else key.default}`"
    return _amount(key.default[0] if key.many else key.default, key)


def _table(title: str, keys: Iterable[Key], within: str = "", every: Iterable[Key] = ()) -> Iterator[str]:
    options = {key.path: f"`--{name.replace('_', '-')}`" for name, key in options_of(every).items()}
    yield f"\n## {title}\n\n| Key | Meaning | Accepted | Default |{' Option |' if options else ''}"
    yield "|---" * (5 if options else 4) + "|"
    for key in keys:
        for each in (key, *(key.parts if key.takes == "rows" else ())):
            path = key.path if each is key else f"{key.path}.{each.path}"
            cells = [
                f"`{path.removeprefix(within)}`",
                f"**{each.label}.** {each.help}",
                _accepted(each),
                _default(each),
            ]
            yield f"| {' | '.join([*cells, options.get(path, '')] if options else cells)} |"


def render() -> str:
    lines = [_TOP, *_table("A pile", keys_of(Pile), "", keys_for()), *_table("Any test", keys_of(Test))]
    for name in METHODS:
        own = [
            key for key in keys_of(method_named(name).config, name) if key.path.split(".")[1] not in Test.file_keys()
        ]
        lines += _table(f"`[{name}]`", own, f"{name}.", keys_for(name))
    lines += [*_table("`[[finding]]`", keys_of(Elsewhere)), *_table("`[job]`", keys_of(Details))]
    lines += _table("`firm.toml`", keys_of(Firm))
    pour = keys_of(PourDescription)
    return "\n".join([*lines, *_table("A pour", pour, "", [key for key in pour if "." not in key.table]), ""])
