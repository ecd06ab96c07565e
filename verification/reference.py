"""Write the manual's generated pages from the code: python -m verification.reference [FOLDER]"""

import inspect
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import docstring_parser

import castwell
from castwell.cli import app
from castwell.core.reasons import Refusal, Wording
from castwell.methods import METHODS
from verification import keys

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
_WRITTEN = "<!-- Written by `python -m verification.reference`. Change the code, and run that. -->"
_CODES = f"""# Reason codes

{_WRITTEN}

Each reason, note and error has a code that stays the same between releases. With `--json`, a result lists its own under
`messages`, each with its `code`, its `weight` and its `values`. In Python, an `InputError` has a `code` too. A program
should read these, because the sentences may be reworded. A word in braces stands for one of the values.

| Weight | Effect |
|---|---|
| fault | The verdict is `anomaly`, or `fail` for a pour. |
| doubt | The verdict is at best `inconclusive`, or `marginal` for a pour. |
| scope | It says what the verdict covers. |
| note | It changes no verdict. |
| error | The input is refused. |

A client's report prints the text. The advice is for the engineer, in the terminal and the app."""
_API = f"""# The Python API

{_WRITTEN}

These are the public names. [Using castwell from Python](../guide/python.md) has examples."""


def commands() -> str:
    text = app.generate_docs().replace("* `--[KEYWORD] STR`:", "* Each of [its keys](keys.md) is an option.")
    text = re.sub(r"^# castwell\n.*?(?=^\*\*A job)", "", text, count=1, flags=re.DOTALL | re.MULTILINE)
    return f"# Commands\n\n{_WRITTEN}\n\n{text.rstrip()}\n"


def wordings() -> dict[str, list[Wording | Refusal]]:
    """Every declared sentence, by its package."""
    root, found = Path(castwell.__file__).parent, {}
    for path in sorted(root.rglob("messages.py")):
        steps = path.relative_to(root).with_suffix("").parts
        declared = vars(import_module(".".join(["castwell", *steps]))).values()
        found.setdefault(steps[0], []).extend(each for each in declared if isinstance(each, Wording | Refusal))
    return found


def _cell(text: str) -> str:
    text = re.sub(r"\{(\w+)[:!][^}]*\}", r"{\1}", text)
    return " ".join(text.split()).replace("|", "\\|").replace("<", "&lt;")


def codes() -> str:
    lines = [_CODES]
    for package, declared in wordings().items():
        lines.append(f"\n## {package}\n\n| Code | Weight | Text | Advice |\n|---|---|---|---|")
        for each in sorted(set(declared), key=lambda each: (each.code, repr(each))):
            weight, text = (each.weight, each.text) if isinstance(each, Wording) else ("error", each.cause)
            lines.append(f"| `{each.code}` | {weight} | {_cell(text)} | {_cell(each.advice)} |")
    return "\n".join([*lines, ""])


def _signature(name: str, function: object) -> str:
    """The parameters' names, without their types, and with the defaults that are plain values."""
    said = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(part.startswith("*") for part in said):
            said.append("*")
        plain = isinstance(each.default, int | float | str | None)
        default = "" if each.default is each.empty else f"={each.default!r}" if plain else "=..."
        said.append({each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "") + each.name + default)
    return f"{name}({', '.join(said)})"


def _described(package: str, name: str, thing: object) -> Iterator[str]:
    yield f"\n### {package}.{name}\n"
    if inspect.isfunction(thing):
        yield f"```text\n{_signature(name, thing)}\n```\n"
    doc = docstring_parser.parse(inspect.cleandoc(thing.__doc__ or ""), docstring_parser.Style.NUMPYDOC)
    yield re.sub(r"^\.\. math:: *(.*)", r"`\1`", (doc.description or "").strip(), flags=re.MULTILINE)
    if doc.params:
        yield "\n| Name | Meaning |\n|---|---|"
        yield from (f"| `{each.arg_name}` | {_cell(each.description or '')} |" for each in doc.params)
    if said := " ".join(
        filter(None, (part for each in doc.many_returns for part in (each.type_name, each.description)))
    ):
        yield f"\nReturns: {_cell(said)}"


def api() -> str:
    lines = [_API]
    for package in ("site", *METHODS, "slab"):
        module = import_module(f"castwell.{package}")
        lines.append(f"\n## castwell.{package}\n\n{module.__doc__}")
        for name in sorted(module.__all__, key=lambda name: (name[0].isupper(), name)):
            lines += _described(package, name, getattr(module, name))
    return "\n".join([*lines, ""])


PAGES = {"keys.md": keys.render, "commands.md": commands, "codes.md": codes, "api.md": api}

if __name__ == "__main__":
    out = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    for file, render in PAGES.items():
        (out / file).write_text(render(), encoding="utf-8", newline="\n")
