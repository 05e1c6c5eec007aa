"""Records of every kind at once."""

from dataclasses import dataclass

from codewell.features.memory.model.kinds.bookkeeping import Project
from codewell.features.memory.model.records import Body, browsable_kinds, kind_named
from codewell.features.memory.service.code_notes import outdated
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.names import checked_name, project_of
from codewell.features.memory.service.notes import present
from codewell.features.memory.service.records import MAX_LISTED, Found, page_of
from codewell.features.memory.service.search import search_records
from codewell.features.memory.store.rows import EVERYTHING, SHOWING, Selection
from codewell.model.notes import Notes
from codewell.service.core import Session

PAGE_SIZE = 30


def _kinds(name: str | None) -> list[type[Body]]:
    """Transcripts would drown out the rest, so they count only when they are named."""
    if name:
        return [kind_named(name.strip().lower(), internal_too=False)]
    return [kind for kind in browsable_kinds().values() if kind.embedded]


async def search(session: Session, query: str, kind: str | None, project: str | None, limit: int) -> Found:
    """A project leaves out only what belongs to other projects."""
    name = project_of(session, project)
    return await search_records(
        session,
        _kinds(kind),
        query,
        limit=limit,
        keep=lambda one: (
            not name or not one["scope"].startswith("project:") or one["scope"] == f"project:{name}"
        ),
    )


@dataclass(frozen=True)
class MemorySearch:
    q: str
    kind: str | None = None
    project: str | None = None
    limit: int = 10


async def search_notes(session: Session, request: MemorySearch) -> Notes:
    found = await search(session, request.q, request.kind, request.project, request.limit)
    shown = await present(session, found.records)
    return Notes(shown.notes, found.warnings + shown.warnings)


@dataclass(frozen=True)
class Shelves:
    counts: dict[str, int]  # of the records of each kind
    projects: list[str]


@reads
def shelves(ledger: Ledger) -> Shelves:
    counts = ledger.tally(list(browsable_kinds().values()), EVERYTHING, "kind")
    projects = [project.body.name for project in ledger.select(Project, order="key")]
    return Shelves({kind: count for (kind,), count in sorted(counts.items())}, projects)


@reads
def latest(
    ledger: Ledger, kind: str | None, project: str | None, state: str | None, skip: int
) -> tuple[Found, int]:
    """With how many there are. `state` is flagged, removed, or outdated for notes whose code has changed."""
    scope = f"project:{checked_name(project, 'a project')}" if project else None
    if state == "outdated":
        flagged = outdated(ledger, [scope] if scope else None, MAX_LISTED)
        found = [record for record in flagged if kind in (None, record.row.kind)]
        return Found(found[skip : skip + PAGE_SIZE], skip), len(found)
    selection = Selection(scope, state=state or SHOWING)
    total = sum(ledger.tally(_kinds(kind), selection).values())
    return page_of(ledger, _kinds(kind), selection, "changed", PAGE_SIZE, skip), total


@reads
def below(ledger: Ledger, record_id: str) -> Found:
    return page_of(
        ledger, list(browsable_kinds().values()), Selection(parent=record_id), "oldest", MAX_LISTED
    )
