"""`login` and `logout`."""

import sys
import webbrowser
from typing import Annotated

import typer
from msgspec.structs import replace

from codewell.cli import terminal
from codewell.cli.team_server import ask_server
from codewell.errors import InvalidInput
from codewell.home import make_home
from codewell.model.access import Me
from codewell.model.wording import counted
from codewell.settings import LOGIN_FILE, Settings, load_settings
from codewell.settings.login import read_logins, save_logins, site_of

app = typer.Typer()


@app.command("login")
def login_command(
    url: Annotated[str, typer.Argument(help="The team server, as https://codewell.example.com.")],
    with_token: Annotated[
        bool, typer.Option("--with-token", help="Read a token from stdin, on a machine without a browser.")
    ] = False,
) -> None:
    """Sign in to a team server, which commands and `codewell mcp` then use."""
    from codewell.cli.browser_login import revoke, token_from_browser  # Authlib would slow `--help`

    settings, site = load_settings(), site_of(url if "://" in url else f"https://{url}")
    if not site.startswith(("https://", "http://")):
        raise InvalidInput("the server's address must start with https:// or http://")
    token = _typed_token() if with_token else token_from_browser(site, _open)
    me = ask_server(replace(settings, url=site, token=token), "GET /api/me", None, Me)

    make_home(settings.home)
    logins = read_logins(settings.home / LOGIN_FILE)
    former, logins.tokens[site], logins.current = logins.tokens.get(site), token, site
    save_logins(settings.home / LOGIN_FILE, logins)
    if former not in (None, token):
        revoke(site, former)
    terminal.say(
        f"Signed in to {site} as {me.user}, who reads {counted(me.repos, 'repository', 'repositories')}."
    )
    terminal.print_notes([], _overriding(settings))


@app.command("logout")
def logout_command() -> None:
    """Sign out of the team server. Commands answer from this machine again."""
    from codewell.cli.browser_login import revoke

    settings = load_settings()
    logins, site = read_logins(settings.home / LOGIN_FILE), site_of(settings.url or "")
    if not (token := logins.tokens.pop(site, None)):
        terminal.say(f"You are not signed in{f' to {site}' if site else ''}.")
        return
    if logins.current == site:
        logins.current = None
    save_logins(settings.home / LOGIN_FILE, logins)
    is_revoked = revoke(site, token)
    terminal.say(f"Signed out of {site}.")
    unreached = [] if is_revoked else [f"the server could not be told; revoke the token at {site}/account"]
    terminal.print_notes([], [*unreached, *_overriding(settings)])


def _open(url: str) -> None:
    print(
        terminal.inert(f"Allow it in your browser. If none opens, go to:\n{url}"), file=sys.stderr, flush=True
    )
    webbrowser.open(url)


def _typed_token() -> str:
    given = typer.prompt("Token", hide_input=True) if sys.stdin.isatty() else sys.stdin.read()
    if not (token := given.strip().removeprefix("\ufeff")):
        raise InvalidInput("no token came on stdin; make one under Your account on the server's page")
    return str(token)


def _overriding(settings: Settings) -> list[str]:
    names = [name for name in ("CODEWELL_URL", "CODEWELL_TOKEN") if name in settings.environment]
    return [f"{name} is set, and commands use it instead" for name in names]
