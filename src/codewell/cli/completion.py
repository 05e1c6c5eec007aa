"""Shell completion, without importing every command at each press of Tab."""

from collections.abc import Callable

import typer

from codewell.app import commands


def completing(make_app: Callable[[str | None], typer.Typer]) -> typer.Typer | None:
    """The least app that can complete the line, if the shell is asking."""
    from codewell.settings import child_environment

    variables = child_environment()
    line = variables.get("COMP_WORDS") or variables.get("_TYPER_COMPLETE_ARGS")
    if not line or "_CODEWELL_COMPLETE" not in variables:
        return None
    names, word = commands(), next(iter(line.split()[1:]), "")
    if word in names or word.startswith("-"):
        return make_app(word)
    app = typer.Typer()
    for name in names:
        app.command(name)(lambda: None)
    return app
