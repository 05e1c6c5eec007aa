"""`codewell agent`: makes, changes and lists resident agents."""

from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, print_answer
from codewell.cli.use_cases import ask
from codewell.features.agents.model import AgentInfo, AgentRequest, NamedAgent
from codewell.features.agents.service import roster
from codewell.features.memory.model.kinds.residents import Provider
from codewell.settings import comma_list

group = typer.Typer(no_args_is_help=True, help="Make, change and list resident agents.")
app = typer.Typer()
app.add_typer(group, name="agent")

Name = Annotated[str, typer.Argument(help="The agent's name.")]


@group.command("set")
def save(
    name: Name,
    provider: Annotated[Provider | None, typer.Option(help="Who runs its model.")] = None,
    model: Annotated[str | None, typer.Option(help="As the provider names it.")] = None,
    role: Annotated[str | None, typer.Option(help="It fixes the tools. At first: assistant.")] = None,
    description: Annotated[str | None, typer.Option(help="One line on what it is for.")] = None,
    base_url: Annotated[str | None, typer.Option(help="The server, for openai-compatible.")] = None,
    letta_agent_id: Annotated[str | None, typer.Option(help="Its id there, for letta.")] = None,
    repo: Annotated[
        list[str] | None,
        typer.Option(help="It reads only this repository; repeat it for more, or * for all."),
    ] = None,
    max_steps: Annotated[int | None, typer.Option(help="Model calls for one message. At first: 20.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Make an agent, or change what is given. Its memory and conversations are untouched."""

    repos = [one for given in repo for one in comma_list(given)] if repo else None
    request = AgentRequest(
        name, provider, model, role, description, base_url, letta_agent_id, repos, max_steps
    )
    saved = ask(roster.save_agent, request, "POST /api/agents")
    print_answer(saved, _line(saved), as_json=as_json)


@group.command("list")
def list_all(as_json: JsonOption = False) -> None:
    """List the agents, and what keeps any of them from answering."""

    answer = ask(roster.list_agents, None, "GET /api/agents")
    print_answer(answer, "\n".join(map(_line, answer.agents)), as_json=as_json)


@group.command("remove")
def remove(name: Name) -> None:
    """Remove an agent. Its memory and conversations stay."""

    terminal.say(f"Removed {ask(roster.remove_agent, NamedAgent(name), 'DELETE /api/agents').agent}.")


def _line(info: AgentInfo) -> str:
    model = ":".join(filter(None, (info.provider, info.letta_agent_id or info.model))) or "no model"
    repos = "all repositories" if info.repos is None else ", ".join(info.repos) or "no repositories"
    name = f"{info.name} (default)" if info.is_default else info.name
    line = "  ".join([name, model, f"role {info.role}", repos])
    return f"{line}\n  {info.problem}" if info.problem else line
