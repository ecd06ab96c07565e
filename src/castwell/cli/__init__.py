"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import atexit
import gc
import inspect
import io
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NoReturn

from cyclopts import App, CycloptsError, Group, MissingArgumentError, Parameter

from castwell import __version__
from castwell.cli import job, records, serve, sharing
from castwell.cli.options import refusals
from castwell.core.errors import InputError
from castwell.methods import METHODS

app = App(
    name="castwell",
    help="Quality control of concrete cast in the ground. To see it work, run: castwell demo",
    version=__version__,
    help_format="plaintext",
    help_formatter="plain",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
_JOB, _SIGNING, _METHODS, _FIELD = map(Group.create_ordered, ("A job", "Its record", "One method", "Field evidence"))
command: Any
for order, command in enumerate((job.demo, job.init, job.check, serve.serve)):
    app.command(command, group=_JOB, sort_key=order)
for order, command in enumerate((records.decide, records.confirm, records.withdraw, records.issue, records.history)):
    app.command(command, group=_SIGNING, sort_key=order)
for order, command in enumerate((sharing.share, sharing.evaluate)):
    app.command(command, group=_FIELD, sort_key=order)


def add_methods() -> None:
    """A method's commands are in the folder of its name, and load on first use. One without a folder gets `check`."""
    for order, name in enumerate((*METHODS, "slab")):
        if name in app:
            continue
        if find_spec(package := f"castwell.cli.{name}"):
            question = import_module(package).__doc__
            app.command(f"{package}.commands:app", name=name, help=question, group=_METHODS, sort_key=order)
        else:
            app.command(import_module("castwell.cli.checking").default_commands(name, _METHODS, order))


add_methods()


def _run(arguments: Sequence[str] | None) -> int | None:
    try:
        command, given, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
    except MissingArgumentError as error:
        if error.argument and error.argument.field_info.kind is inspect.Parameter.VAR_KEYWORD:  # it takes any name
            raise refusals().BARE_OPTION(None, error.keyword) from error
        raise
    if given.arguments.get("paths"):
        from castwell.core.files import as_a_shell_would

        given.arguments["paths"] = tuple(as_a_shell_would(given.arguments["paths"]))
    return command(*given.args, **given.kwargs)


@cache
def _collect_garbage_seldom() -> None:
    """A third of a short run would go on searching the libraries' own objects, as they load and again at the exit.

    So the first search waits until they have loaded. The later ones come often enough to free a report's figures.
    """
    gc.set_threshold(500_000)
    gc.callbacks.append(lambda *_: gc.set_threshold(50_000))
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exits with 0 when the analysis ran, whatever it found, and with 2 when input was refused."""
    _collect_garbage_seldom()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # to look for them, it reads every installed package
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # its idle threads would spin on every core while it loads
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows code page lacks τ and β
    add_methods()  # and those that a program has registered since
    try:
        status = _run(arguments) or 0
    except (InputError, CycloptsError) as error:
        print(f"castwell: {error}", file=sys.stderr)
        status = 2
    except OSError as error:
        if error.filename is None:  # then it is not about a path that the user named
            raise
        print(f"castwell: {error.filename}: {error.strerror}.", file=sys.stderr)
        status = 2
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
