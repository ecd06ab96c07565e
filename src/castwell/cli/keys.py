"""Options that are keys of a description. They are looked up only when one is given, or when help is shown."""

import difflib
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Group, Parameter

from castwell.cli.options import refusals
from castwell.methods import METHODS

if TYPE_CHECKING:
    from castwell.core.keys import Key

KeyOptions = Callable[[], Mapping[str, "Key"]]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def key_options(title: str, options: KeyOptions) -> Parameter:
    """For a command's ``**keys``. Its help lists the ``options``, under ``title``."""

    def list_them(console: Any, *_: Any, **__: Any) -> None:
        lines = [f"{title}:"]
        for name, key in options().items():
            said = f"{flag(name)}: {key.label}. {key.help.replace('`', '')}"
            said += f" [choices: {', '.join(key.choices)}]" if key.choices else ""
            lines += textwrap.wrap(said, console.width, initial_indent="  ", subsequent_indent="      ")
        console.out("\n".join(lines), end="\n\n", highlight=False)

    return Parameter(group=Group(title, help_formatter=list_them), allow_leading_hyphen=True)  # as in "-5 degC"


def checked(given: Mapping[str, str], options: Mapping[str, "Key"]) -> dict[str, Any]:
    """The options' values as a file would hold them. A file that one names counts from the working folder."""
    values: dict[str, Any] = {}
    for written, typed in given.items():
        if (key := options.get(name := written.replace("-", "_"))) is None:
            near = difflib.get_close_matches(name, list(options), 1)
            raise (
                refusals().MISSPELT_OPTION(None, flag(name), near=flag(near[0]))
                if near
                else refusals().NO_OPTION(None, flag(name))
            )
        if key.takes == "file":
            values[name] = str(Path(typed).absolute())
        elif key.many and key.takes == "text":
            values[name] = [each.strip() for each in typed.split(",")]
        else:
            values[name] = typed
    return values


def pile_options(*methods: str) -> Mapping[str, "Key"]:
    """Those of a pile and of these methods, or else of every method."""
    from castwell.core.keys import options_of
    from castwell.site.methods import keys_for

    return options_of(keys_for(*methods or METHODS))


def pile_keys(*methods: str) -> Parameter:
    """For the ``**keys`` of a command that takes piles. `as_pile_file` reads them."""
    return key_options("The pile (describe bare readings, or override every pile)", lambda: pile_options(*methods))


def as_pile_file(given: Mapping[str, str], *methods: str, **more: Any) -> dict[str, Any]:
    """The options in a pile file's shape, with ``more`` of its keys."""
    options = pile_options(*methods) if given else {}
    for name, value in checked(given, options).items():
        table = more
        for step in options[name].path.split(".")[:-1]:
            table = table.setdefault(step, {})
        table[options[name].name] = value
    return more
