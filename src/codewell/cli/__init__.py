"""The command line. Commands are in modules with a Typer `app`, and only the one that is run is imported."""

import gc
import importlib
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

import codewell.app  # not `commands` from it: here that name becomes the subpackage's
from codewell import __version__
from codewell.cli.terminal import inert
from codewell.errors import CodewellError, explain
from codewell.settings import child_environment


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _name_values(self, ctx)
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands)


def _name_values(command: Any, context: Any) -> None:
    """Typer's help shows Python's types, as if a switch took a `<bool>` and a repeated option a list."""
    for option in command.get_params(context):
        if isinstance(option, TyperOption) and option.is_flag:
            option.metavar = ""
        elif isinstance(option, TyperOption) and option.multiple:
            option.metavar = option.metavar or "<str>"
    for below in getattr(command, "commands", {}).values():
        _name_values(below, context)


def make_app(only: str | None = None) -> typer.Typer:
    app = typer.Typer(name="codewell", cls=_Commands, no_args_is_help=True, pretty_exceptions_enable=False)

    @app.callback()
    def global_options(
        version: Annotated[
            bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
        ] = False,
    ) -> None:
        """Search code by meaning, walk its call graph, and serve both to people and coding agents."""

    modules = codewell.app.commands()
    for module in [modules[only]] if only in modules else dict.fromkeys(modules.values()):
        app.add_typer(importlib.import_module(module).app)
    return app


def _app_for_completion() -> typer.Typer | None:
    """If the shell is asking, the least app that can complete its line, so that Tab answers at once."""
    variables = child_environment()
    line = variables.get("COMP_WORDS") or variables.get("_TYPER_COMPLETE_ARGS")
    if not line or "_CODEWELL_COMPLETE" not in variables:
        return None
    names, word = codewell.app.commands(), next(iter(line.split()[1:]), "")
    if word in names or word.startswith("-"):
        return make_app(word)
    app = typer.Typer()
    for name in names:
        app.command(name)(lambda: None)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"codewell {__version__}")
        raise typer.Exit


def run(arguments: list[str]) -> None:
    """Ends by raising `SystemExit`."""
    try:
        # A shell that asks for completions gives no arguments.
        app = make_app(arguments[0]) if arguments else _app_for_completion() or make_app()
        app(arguments, prog_name="codewell")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit()
    except Exception as error:
        known = explain(error)
        if type(known) is CodewellError and known is not error:
            raise  # a defect of ours, for which the traceback is the report
        print(f"codewell: {' '.join(inert(str(known)).split())}", file=sys.stderr)
        sys.exit(2 if known.status == 400 else 1)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)  # few locales can spell all code
    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()  # spares the interpreter a last walk through all that we imported
