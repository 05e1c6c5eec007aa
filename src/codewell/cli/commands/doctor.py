import asyncio

import typer

from codewell.app import open_core
from codewell.cli import terminal
from codewell.cli.arguments import JsonOption
from codewell.service.ops.doctor import diagnose
from codewell.settings import load_settings

app = typer.Typer()


@app.command("doctor")
def command(as_json: JsonOption = False) -> None:
    """Check git, the database, the parsers and the embedder. Downloads the model if it is missing."""
    checks = asyncio.run(diagnose(load_settings(), open_core))
    if as_json:
        terminal.print_json({"checks": checks})
    else:
        terminal.say("\n".join(f"{'ok  ' if c.ok else 'FAIL'} {c.name}: {c.detail}" for c in checks))
    raise typer.Exit(0 if all(check.ok for check in checks) else 1)
