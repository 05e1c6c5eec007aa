"""`status`, `remove` and `reindex`, on this machine or on a team server."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.arguments import JsonOption, print_answer
from codewell.cli.team_server import ask_server, repos_on_server, status_on_server
from codewell.cli.use_cases import ask, ask_about_code, run_locally
from codewell.errors import EmbedderError, InvalidInput, NotFound, SourceError
from codewell.model.graph import OutlineAnswer, OutlineRequest
from codewell.model.status import AddRepoRequest, RemoveRepoRequest, RepoInfo, StatusRequest
from codewell.model.wording import counted
from codewell.service.core import Session
from codewell.service.repos.catalogue import folder_to_register
from codewell.service.repos.registration import checked_patterns, note_reindexed, reindex, remove_repo
from codewell.service.repos.snapshots import describe
from codewell.service.repos.status import status
from codewell.service.sync.updates import finish_vectors
from codewell.settings import Settings, comma_list, load_settings
from codewell.sources.locations import same_source
from codewell.tools.text import provenance, status_text

LOOK_EVERY_SECONDS = 0.5

app = typer.Typer()


@app.command("status")
def status_command(
    repo: Annotated[str | None, typer.Option(help="Only this one, with every file left out.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what is indexed, how current it is, and what was left out."""
    answer = (ask_about_code if repo else ask)(status, StatusRequest(repo), "GET /api/code/status")
    print_answer(answer, status_text(answer, list_files=repo is not None), as_json=as_json)


@app.command("remove")
def remove_command(name: Annotated[str, typer.Argument(help="As `codewell status` lists it.")]) -> None:
    """Forget a repository and its index. Its source is not touched."""
    terminal.say(f"Removed {ask(remove_repo, RemoveRepoRequest(name), 'DELETE /api/code/repos').removed}")


@app.command("reindex")
def reindex_command(
    source: Annotated[
        str | None, typer.Argument(help="A folder, a git URL or a name. Default: the repository you are in.")
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(help="Its name, or its new one. Default: owner/name on GitHub, else the folder's name."),
    ] = None,
    ref: Annotated[
        str | None, typer.Option(help="Index this ref. Given the first time, it is the default.")
    ] = None,
    default_ref: Annotated[
        str | None,
        typer.Option(
            help="Make this ref the default; '' for the remote's own default, or the folder's working tree."
        ),
    ] = None,
    track: Annotated[
        str | None,
        typer.Option(help="More refs for `serve` to keep current, as `release/*,v*`; '' for none."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Analyse every file again.")] = False,
) -> None:
    """Register a repository for `serve`, index it, and wait for its vectors."""
    settings, patterns = load_settings(), None if track is None else comma_list(track)
    if settings.url:
        if not source:
            raise InvalidInput("with CODEWELL_URL set, give an https or ssh URL, or a registered name")
        request = AddRepoRequest(source, name, "HEAD" if default_ref == "" else default_ref, patterns, full)
        terminal.say(reindex_on_server(settings, request, ref))
        return
    if patterns:
        checked_patterns(patterns)

    async def index(session: Session) -> str:
        named = source or await folder_to_register(session, Path.cwd())
        indexed = await reindex(session, named, name, ref, full=full, default=default_ref)
        await note_reindexed(session, indexed.repo, patterns)
        try:
            await finish_vectors(session.core, indexed)
        except EmbedderError as error:
            raise EmbedderError(
                f"{indexed.repo.name} is searchable by words, but lacks vectors: {error}"
            ) from error
        if ref and indexed.repo.default_ref not in (None, indexed.ref.name):
            terminal.print_notes(
                [], [f"{ref} is indexed, but is not the default; for that, use --default-ref"]
            )
        snapshot = indexed.snapshot
        info = describe(session, indexed.repo, indexed.ref.label, snapshot, None)
        counts = f"{counted(snapshot.files, 'file')} ({indexed.analysed:,} read anew), "
        counts += counted(snapshot.chunks, "chunk")
        return f"{provenance(info)}: {counts}"

    terminal.say(run_locally(index))


def reindex_on_server(settings: Settings, request: AddRepoRequest, ref: str | None) -> str:
    """Asks, and waits for the vectors. As here, `ref` becomes the default only the first time."""
    if ref and not request.ref and not _is_registered(settings, request.source):
        request, ref = replace(request, ref=ref), None
    added = ask_server(settings, "POST /api/code/repos", request, RepoInfo)
    summary = _wait_until_current(settings, added)
    if not ref:
        return summary
    # A server indexes any other ref when it is first asked about.
    question = OutlineRequest(repo=added.name, ref=ref)
    answer = ask_server(settings, "GET /api/code/outline", question, OutlineAnswer)
    terminal.print_notes([], answer.warnings)
    return f"{summary}\n{provenance(answer.snapshots[0])}: indexed, with the default left as it was"


def _is_registered(settings: Settings, source: str) -> bool:
    return any(
        repo.name.lower() == source.lower() or same_source(repo.source or "", source)
        for repo in repos_on_server(settings)
    )


def _wait_until_current(settings: Settings, added: RepoInfo) -> str:
    with terminal.progress_bars() as progress:
        while True:
            time.sleep(LOOK_EVERY_SECONDS)
            answer = status_on_server(settings, added.name)
            [repo] = answer.repos
            if repo.sync and repo.sync.failures > added.sync.failures:
                raise SourceError(f"{repo.name}: {repo.sync.reason}. To give up, run `codewell remove`")
            if repo.sync and repo.sync.state != "current":
                for run in repo.runs[:1]:
                    progress(f"Reading {repo.name}", run.analysed, run.to_analyse)
            elif not repo.snapshots:
                raise NotFound(f"{repo.name} is registered, and has no commits yet")
            elif answer.embedder and repo.snapshots[0].embedded < 1:
                if failure := next((w for w in repo.warnings if w.startswith("embedding failed")), None):
                    raise EmbedderError(f"{repo.name} is searchable by words, but {failure}")
                progress(f"Embedding {repo.name}", int(repo.snapshots[0].embedded * 100), 100)
            else:
                sizes = f"{counted(repo.files, 'file')}, {counted(repo.chunks, 'chunk')}"
                return f"{provenance(repo.snapshots[0])}: {sizes}"
