"""The `marketloom` command. Each file of `commands/` is one command, named after it."""

import logging
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from marketloom import __doc__ as summary
from marketloom import __version__
from marketloom.cli import commands
from marketloom.cli.sections import SectionedCommand
from marketloom.core.errors import MarketloomError

app = typer.Typer(
    help=summary,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    # Without a default, Typer imports Pydantic to check it, which slows each command's --help.
    context_settings={"default_map": {"help": False}},
)
for module in pkgutil.iter_modules(commands.__path__):
    command = getattr(import_module(f"{commands.__name__}.{module.name}"), module.name)
    app.command(cls=SectionedCommand, short_help=command.__doc__)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"marketloom {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error that the user can act on is one line and exit status 1."""
    log = logging.getLogger("marketloom")
    log.handlers = [_Messages()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="marketloom")
    except MarketloomError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
