"""`codewell brief`: what a coding agent should know as a session starts."""

from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption
from codewell.cli.use_cases import ask
from codewell.errors import CodewellError, explain
from codewell.features.memory.model.text import with_warnings
from codewell.features.memory.service.brief import BriefRequest, brief

app = typer.Typer()


@app.command("brief")
def command(
    agent: Annotated[
        str | None, typer.Option(help="Whose blocks. Default: CODEWELL_AGENT, or the token's.")
    ] = None,
    project: Annotated[
        str | None, typer.Option(help="Default: CODEWELL_PROJECT, or the token's, or all.")
    ] = None,
    short: Annotated[
        bool, typer.Option("--short", help="Only the core block, pending thoughts and signals.")
    ] = False,
    max_tokens: Annotated[int | None, typer.Option(help="The budget, 200 to 7,500. Default: 3,000.")] = None,
    hook: Annotated[
        bool, typer.Option("--hook", help="For a session-start hook: print failures too, and exit with 0.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print what a coding agent should know as a session starts."""

    try:
        answer = ask(brief, BriefRequest(agent, project, not short, max_tokens), "GET /api/memory/brief")
    except (CodewellError, OSError) as error:
        if not hook:
            raise
        terminal.say(f"The team's memory could not be read, so this session has no brief: {explain(error)}")
        return
    if as_json:
        terminal.print_json(answer)
    elif hook:  # only stdout reaches the model
        terminal.say(with_warnings(answer.text, answer.warnings))
    else:
        terminal.say(answer.text)
        terminal.print_notes([], answer.warnings)
