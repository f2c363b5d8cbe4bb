"""The `qgdiscovery` command."""

import importlib
import sys
from typing import Annotated

import typer

from qgdiscovery import __version__
from qgdiscovery.errors import InputError

#: The modules of `qgdiscovery.commands`, each with a Typer `app`, in the order of the help page.
_GROUPS = ("serve", "catalogue", "grade", "authoring", "smoke", "evaluate")
_EXTRAS = {
    "authoring": ("pysat",),
    "harness": ("dotenv", "jinja2", "openai"),
}

app = typer.Typer(
    help="Exactly verified RL tasks motivated by quantum gravity.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _group in _GROUPS:
    app.add_typer(importlib.import_module(f"qgdiscovery.commands.{_group}").app)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Holds the options that come before any command."""


def main(*command: str) -> None:
    """Run the command line. A script that fronts one command passes its name."""
    try:
        app([*command, *sys.argv[1:]], prog_name="qgdiscovery")
    except InputError as error:
        _fail(str(error))
    except ModuleNotFoundError as error:
        for extra, modules in _EXTRAS.items():
            if error.name == f"qgdiscovery.{extra}":
                _fail("this command is not in the server image")
            if error.name in modules:
                _fail(f"this command needs an extra: pip install 'qgdiscovery[{extra}]'")
        raise


def _fail(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)
