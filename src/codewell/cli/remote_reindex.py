"""`reindex` against a team server: ask, then watch its status until the vectors are complete."""

import time
from dataclasses import replace

from codewell.cli.team_server import ask_server, repos_on_server, status_on_server
from codewell.cli.terminal import print_notes, progress_bars
from codewell.errors import EmbedderError, NotFound, SourceError
from codewell.model.graph import OutlineAnswer, OutlineRequest
from codewell.model.status import AddRepoRequest, RepoInfo
from codewell.model.wording import counted
from codewell.settings import Settings
from codewell.sources.locations import same_source
from codewell.tools.text import provenance

LOOK_EVERY_SECONDS = 0.5


def reindex_on_server(settings: Settings, request: AddRepoRequest, ref: str | None) -> str:
    """As on this machine, `ref` is indexed, and becomes the default only the first time."""
    if ref and not request.ref and not _is_registered(settings, request.source):
        request, ref = replace(request, ref=ref), None
    added = ask_server(settings, "POST /api/code/repos", request, RepoInfo)
    summary = _wait_until_current(settings, added)
    if not ref:
        return summary
    # A server indexes any other ref when it is first asked about.
    question = OutlineRequest(repo=added.name, ref=ref)
    answer = ask_server(settings, "GET /api/code/outline", question, OutlineAnswer)
    print_notes([], answer.warnings)
    return f"{summary}\n{provenance(answer.snapshots[0])}: indexed, with the default left as it was"


def _is_registered(settings: Settings, source: str) -> bool:
    return any(
        repo.name.lower() == source.lower() or same_source(repo.source or "", source)
        for repo in repos_on_server(settings)
    )


def _wait_until_current(settings: Settings, added: RepoInfo) -> str:
    with progress_bars() as progress:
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
