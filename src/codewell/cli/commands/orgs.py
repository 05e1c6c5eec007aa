"""`org add`, `org list`, `org sync` and `org remove`, on this machine or on a team server."""

import time
from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, print_answer
from codewell.cli.use_cases import ask
from codewell.errors import SourceError
from codewell.model.orgs import AddOrgRequest, OrgInfo, OrgList, RemoveOrgRequest, SyncOrgsRequest
from codewell.model.wording import counted
from codewell.service.hosts.orgs import add_org, list_orgs, remove_org, sync_orgs
from codewell.settings import load_settings

LOOK_EVERY_SECONDS = 1

orgs = typer.Typer(no_args_is_help=True, help="Follow GitHub organisations and GitLab groups, for `serve`.")
app = typer.Typer()
app.add_typer(orgs, name="org")

Name = Annotated[str, typer.Argument(help="`github:OWNER` or `gitlab:GROUP`.")]


@orgs.command("add")
def add(
    org: Name,
    include: Annotated[
        list[str] | None, typer.Option(help="Only names that match, as `web-*`; repeat it. Default: all.")
    ] = None,
    exclude: Annotated[list[str] | None, typer.Option(help="No names that match; repeat it.")] = None,
    forks: Annotated[bool, typer.Option("--forks", help="Forks too.")] = False,
    archived: Annotated[bool, typer.Option("--archived", help="Archived repositories too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Register its repositories, and keep up with it. For one that is followed, replace its filters."""
    added = ask(add_org, AddOrgRequest(org, include or [], exclude or [], forks, archived), "POST /api/orgs")
    [added] = _when_listed([added])
    print_answer(added, _text(added), as_json=as_json)
    _conclude([added])


@orgs.command("list")
def list_all(as_json: JsonOption = False) -> None:
    """Show what is followed, and how far each import has come."""
    _print(ask(list_orgs, None, "GET /api/orgs").orgs, as_json=as_json)


@orgs.command("sync")
def sync(
    org: Annotated[str | None, typer.Argument(help="Default: all that are followed.")] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove what the host no longer shows, however much that is.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Ask the host now which repositories there are."""
    synced = _when_listed(ask(sync_orgs, SyncOrgsRequest(org, prune), "POST /api/orgs/sync").orgs)
    _print(synced, as_json=as_json)
    _conclude(synced)


@orgs.command("remove")
def remove(
    org: Name,
    keep: Annotated[bool, typer.Option("--keep", help="Leave its repositories registered.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Stop following it, and forget the repositories that came with it."""
    answer = ask(remove_org, RemoveOrgRequest(org, keep), "DELETE /api/orgs")
    print_answer(answer, f"Removed {answer.removed} and {_repositories(len(answer.repos))}", as_json=as_json)


def _when_listed(infos: list[OrgInfo]) -> list[OrgInfo]:
    """A server answers before a long listing ends."""
    listing = {info.org: info.listed_at for info in infos if info.state == "listing" and load_settings().url}
    with terminal.progress_bars() as progress:
        while listing:
            time.sleep(LOOK_EVERY_SECONDS)
            now = {info.org: info for info in ask(list_orgs, None, "GET /api/orgs").orgs}
            infos = [now.get(info.org, info) for info in infos]
            for name, before in list(listing.items()):
                if name in now and now[name].state == "listing" and now[name].listed_at == before:
                    progress(f"Listing {name}", now[name].listed, now[name].listed)
                else:
                    del listing[name]
    return infos


def _print(infos: list[OrgInfo], *, as_json: bool) -> None:
    text = "\n".join(map(_text, infos)) or "No organisation is followed; add one with `codewell org add`."
    print_answer(OrgList(infos), text, as_json=as_json)


def _text(info: OrgInfo) -> str:
    counts = f"{_repositories(info.repos)} of {info.listed:,} listed, {info.indexed:,} indexed"
    lines = [f"{info.org}  {info.state}  {counts}" + (f", {info.failing:,} failing" if info.failing else "")]
    for name, patterns in (("include", info.include), ("exclude", info.exclude)):
        if patterns:
            lines.append(f"{name}: {', '.join(patterns)}")
    if also := [name for name, is_on in (("forks", info.forks), ("archived", info.archived)) if is_on]:
        lines.append(f"also: {', '.join(also)}")
    if info.error:
        lines.append(f"error: {info.error}")
    return "\n  ".join([*lines, *(f"warning: {warning}" for warning in info.warnings)])


def _conclude(infos: list[OrgInfo]) -> None:
    if failed := [info.org for info in infos if info.error]:
        raise SourceError(f"{', '.join(failed)} could not be listed in full; a server will try again")
    if any(info.state == "importing" for info in infos):
        terminal.print_notes([], [], "`codewell serve` indexes them; `codewell org list` shows how far it is")


def _repositories(count: int) -> str:
    return counted(count, "repository", "repositories")
