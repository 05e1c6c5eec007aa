"""Short ways to ask the service."""

from codewell.model.answers import SearchRequest
from codewell.model.status import StatusRequest
from codewell.service.repos.registration import reindex
from codewell.service.repos.status import status
from codewell.service.search.search import search
from codewell.service.sync.updates import finish_vectors


async def ask(session, repo, query, **options):
    return await search(session, SearchRequest(query, repo=str(repo), **options))


async def paths(session, repo, query, **options):
    return [result.file_path for result in (await ask(session, repo, query, **options)).results]


async def status_of(session, repo):
    return (await status(session, StatusRequest(str(repo)))).repos[0]


async def index(session, repo, name=None, ref=None, *, full=False):
    """As `codewell reindex` does: registered, and with its vectors."""
    indexed = await reindex(session, str(repo), name, ref, full=full)
    await finish_vectors(session.core, indexed)
    return indexed
