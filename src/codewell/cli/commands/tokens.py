"""`token create`, `token list` and `token revoke`."""

import sys
from typing import Annotated, Literal

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, print_answer
from codewell.cli.use_cases import ask
from codewell.model.tokens import RevokeRequest, TokenInfo, TokenRequest
from codewell.service.auth.tokens import create_token, list_tokens, revoke_token
from codewell.settings import comma_list

tokens = typer.Typer(no_args_is_help=True, help="Make, list and revoke the tokens that `serve` accepts.")
app = typer.Typer()
app.add_typer(tokens, name="token")


@tokens.command("create")
def create(
    user: Annotated[str, typer.Argument(help="Whom it is for. One user may have several.")],
    role: Annotated[
        Literal["owner", "collaborator", "agent"], typer.Option(help="Owners manage repositories and tokens.")
    ] = "collaborator",
    repo: Annotated[
        list[str] | None, typer.Option(help="Grant only this repository; repeat it for more. Default: all.")
    ] = None,
    days: Annotated[float | None, typer.Option(help="It expires after this long. Default: never.")] = None,
    project: Annotated[str | None, typer.Option(help="The project that memory tools default to.")] = None,
    agent: Annotated[str | None, typer.Option(help="The agent that memory tools default to.")] = None,
    power: Annotated[
        list[str] | None, typer.Option(help="A tool that the role lacks, such as fetch_url; repeat it.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a token and print it. Only its hash is stored."""
    repos = [name for given in repo for name in comma_list(given)] if repo else None
    made = ask(
        create_token, TokenRequest(user, role, repos, project, agent, power or [], days), "POST /api/tokens"
    )
    if as_json:
        terminal.print_json(made)
    else:
        terminal.say(made.token)
        print(terminal.inert(f"{_line(made.info)}\nIt is shown only this once."), file=sys.stderr)


@tokens.command("list")
def list_all(as_json: JsonOption = False) -> None:
    """List the tokens, without their secrets."""
    answer = ask(list_tokens, None, "GET /api/tokens")
    print_answer(answer, "\n".join(map(_line, answer.tokens)) or "There are no tokens yet.", as_json=as_json)


@tokens.command("revoke")
def revoke(token: Annotated[str, typer.Argument(help="A token's id, or a user for all of theirs.")]) -> None:
    """Revoke a token. Every replica refuses it from the next request on."""
    terminal.say("\n".join(map(_line, ask(revoke_token, RevokeRequest(token), "DELETE /api/tokens").tokens)))


def _line(info: TokenInfo) -> str:
    repos = "all repositories" if info.repos is None else ", ".join(info.repos) or "no repositories"
    extras = {
        "project": info.project,
        "agent": info.agent,
        "powers": ",".join(info.powers),
        "until": info.expires_at,
    }
    details = [f"{name} {value}" for name, value in extras.items() if value]
    return "  ".join([info.id, info.user, info.role, info.state, repos, *details])
