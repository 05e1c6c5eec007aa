from pathlib import Path
from typing import Annotated

import typer

from codewell.cli import terminal
from codewell.cli.use_cases import run_locally
from codewell.errors import EmbedderError, InvalidInput
from codewell.model.wording import counted
from codewell.service.core import Session
from codewell.service.repos.catalogue import folder_to_register
from codewell.service.repos.registration import checked_patterns, note_reindexed, reindex
from codewell.service.repos.snapshots import describe
from codewell.service.sync.updates import finish_vectors
from codewell.settings import comma_list, load_settings
from codewell.tools.text import provenance

app = typer.Typer()


@app.command("reindex")
def command(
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
        from codewell.cli.remote_reindex import reindex_on_server
        from codewell.model.status import AddRepoRequest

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
