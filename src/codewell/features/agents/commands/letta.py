"""`codewell letta`: copies an agent from a Letta server."""

from typing import Annotated

import typer

from codewell.cli.arguments import JsonOption, print_answer
from codewell.cli.use_cases import ask
from codewell.features.agents.model import LettaImportRequest
from codewell.features.agents.service.letta_import import import_agent

letta = typer.Typer(no_args_is_help=True, help="Work with the Letta server that LETTA_BASE_URL names.")
app = typer.Typer()
app.add_typer(letta, name="letta")


@letta.command("import")
def copy(
    letta_agent_id: Annotated[str, typer.Argument(help="The agent's id on Letta, as agent-….")],
    agent: Annotated[
        str | None, typer.Option(help="Whose memory it becomes. Default: the default agent.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Copy a Letta agent's blocks, passages and messages. Run it again to copy what is new."""

    request = LettaImportRequest(letta_agent_id, agent)
    done = ask(import_agent, request, "POST /api/admin/letta-import")
    counts = (
        f"Copied to {done.agent}: blocks {done.blocks:,}, passages {done.passages:,}, "
        f"messages {done.messages:,}. Already here: {done.already_here:,}."
    )
    print_answer(done, counts, done.warnings, as_json=as_json)
