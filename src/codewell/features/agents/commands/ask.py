"""`codewell ask`: a question to a resident agent, here or on the team's server."""

import sys
from dataclasses import replace
from typing import Annotated

import msgspec
import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, RepoOption, print_answer
from codewell.cli.team_server import REQUEST_SECONDS, Checkouts, address_of
from codewell.cli.use_cases import run_locally
from codewell.errors import CodewellError, InvalidInput, Unavailable
from codewell.features.agents.model import Answer, Event, SendRequest
from codewell.features.agents.service.messages import send
from codewell.settings import Settings, load_settings

app = typer.Typer()


@app.command("ask")
def command(
    question: Annotated[str, typer.Argument(help="What you want to know, or - to read it from stdin.")],
    agent: Annotated[str | None, typer.Option(help="Whom to ask. Default: the default agent.")] = None,
    repo: RepoOption = None,
    new: Annotated[bool, typer.Option("--new", help="Leave your conversation so far behind.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Ask a resident agent about the code. Its answer cites path:line."""
    message = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if question == "-" else question
    request, settings = SendRequest(message, agent, repo, new), load_settings()
    if settings.url:
        answer = _ask_about_checkout(settings, request)
    else:
        answer = run_locally(lambda session: send(session, request, "cli", _show))
    print_answer(answer, answer.response, answer.warnings, as_json=as_json)


def _show(event: Event) -> None:
    if event.type == "tool" and sys.stderr.isatty():
        terminal.console(stderr=True).print(terminal.inert(event.text), style="dim")


def _ask_about_checkout(settings: Settings, request: SendRequest) -> Answer:
    """The team's agents live on the server, so they read its copy of the repository."""

    checkouts = Checkouts(settings)
    name, differs = checkouts.name_on_server(request.repo), checkouts.destination(vars(request)).is_here
    answer = _ask_server(settings, replace(request, repo=",".join(name) if isinstance(name, list) else name))
    if differs:
        read = f"the server's {name}, which differs from" if name else "the server's repositories, not"
        answer.warnings.append(f"{answer.agent} read {read} this checkout")
    return answer


def _ask_server(settings: Settings, request: SendRequest) -> Answer:
    """As a stream, since a turn can outlast what proxies allow a silent request."""
    import httpx2  # slow to load, and only a team server needs it

    url, headers = address_of(settings)
    headers["User-Agent"] = "codewell-cli"
    try:
        with httpx2.stream(
            "POST", f"{url}/api/send/stream", json=vars(request), headers=headers, timeout=REQUEST_SECONDS
        ) as response:
            if response.is_error:
                refusal = msgspec.json.decode(response.read())["error"]
                raise (InvalidInput if response.status_code == 400 else CodewellError)(refusal)
            for sent in httpx2.EventSource(response):
                event = msgspec.json.decode(sent.data, type=Event)
                if event.answer:
                    return event.answer
                if event.type == "error":
                    raise CodewellError(event.text)
                _show(event)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Unavailable(f"cannot reach the server ({error}); check CODEWELL_URL") from error
    except (KeyError, TypeError, msgspec.DecodeError) as error:
        raise Unavailable("the answer was not Codewell's; check CODEWELL_URL") from error
    raise Unavailable("the server hung up before it answered; the answer will be on its chat page")
