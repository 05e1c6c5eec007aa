"""`token create`, `token list`, `token edit` and `token revoke`."""

import sys
from typing import Annotated, Literal

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, print_answer
from codewell.cli.use_cases import ask
from codewell.model.tokens import GrantsRequest, RevokeRequest, TokenInfo, TokenRequest
from codewell.service.auth.tokens import change_grants, create_token, list_tokens, revoke_token
from codewell.settings import comma_list

tokens = typer.Typer(
    no_args_is_help=True, help="Make, list, edit and revoke the tokens that `serve` accepts."
)
app = typer.Typer()
app.add_typer(tokens, name="token")

Named = Annotated[str, typer.Argument(help="A token's id, or a user for all of theirs.")]


@tokens.command("create")
def create(
    user: Annotated[str, typer.Argument(help="Whom it is for; or, for one of your own, its name.")],
    role: Annotated[
        Literal["owner", "collaborator", "agent"], typer.Option(help="Owners manage repositories and tokens.")
    ] = "collaborator",
    repo: Annotated[
        list[str] | None,
        typer.Option(
            help="A name or pattern to grant; repeat it. Default: all but an organisation's private ones."
        ),
    ] = None,
    days: Annotated[float | None, typer.Option(help="It expires after this long. Default: never.")] = None,
    project: Annotated[str | None, typer.Option(help="The project that memory tools default to.")] = None,
    agent: Annotated[str | None, typer.Option(help="The agent that memory tools default to.")] = None,
    power: Annotated[
        list[str] | None, typer.Option(help="A tool that the role lacks, such as fetch_url; repeat it.")
    ] = None,
    own: Annotated[
        bool,
        typer.Option("--own", help="It acts as you, and ends with your access. Any but an owner's does."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a token and print it. Only its hash is stored."""
    request = TokenRequest(user, role, _listed(repo), project, agent, power or [], days, own)
    made = ask(create_token, request, "POST /api/tokens")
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


@tokens.command("edit")
def edit(
    token: Named,
    repo: Annotated[
        list[str] | None, typer.Option(help="A name or pattern; repeat it. These replace the token's list.")
    ] = None,
    without_list: Annotated[bool, typer.Option("--all", help="Take the list away.")] = False,
) -> None:
    """Change which repositories a token reads. Its secret stays the same."""
    changed = ask(change_grants, GrantsRequest(token, _listed(repo), without_list), "PUT /api/tokens")
    terminal.say("\n".join(map(_line, changed.tokens)))


@tokens.command("revoke")
def revoke(token: Named) -> None:
    """Revoke a token. Every replica refuses it from the next request on."""
    revoked = ask(revoke_token, RevokeRequest(token), "DELETE /api/tokens")
    terminal.say("\n".join(map(_line, revoked.tokens)) or "Signed out. There were no tokens.")


def _listed(given: list[str] | None) -> list[str] | None:
    return [name for one in given for name in comma_list(one)] if given else None


def _line(info: TokenInfo) -> str:
    extras = {
        "program" if info.is_connection else "name": info.label,
        "project": info.project,
        "agent": info.agent,
        "powers": ",".join(info.powers),
        "until": info.expires_at,
    }
    details = [f"{name} {value}" for name, value in extras.items() if value]
    return "  ".join([info.id, info.user, info.role, info.state, info.reads, *details])
