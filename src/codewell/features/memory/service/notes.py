"""Records made ready to show: with their links, and their anchors as the code stands now."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import msgspec

from codewell.features.memory.model.kinds import opened
from codewell.features.memory.model.kinds.bookkeeping import Anchor, Link
from codewell.features.memory.model.records import Body, Record, Selection, Version
from codewell.features.memory.service import anchors
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.model.answers import timestamp
from codewell.model.notes import Note, NoteAnchor, NoteLink, Notes, NoteVersion
from codewell.service.core import Session
from codewell.store.sql import slices

TITLE_CHARS, GIST_CHARS = 100, 400


async def present(session: Session, found: Sequence[Record[Body]]) -> Notes:
    if not found:
        return Notes([], [])
    notes, repo_ids = await _with_repos(session, found)
    if not repo_ids:
        return Notes(notes, [])
    warnings = await anchors.refresh(session, repo_ids)
    return Notes(await reads(notes_of)(session, found), warnings)


@reads
def _with_repos(ledger: Ledger, found: Sequence[Record[Body]]) -> tuple[list[Note], set[str]]:
    notes = notes_of(ledger, found)
    own = ledger.by_ids([anchor.id for note in notes for anchor in note.anchors])
    return notes, {anchor.body.repo_id for anchor in own}


def notes_of(ledger: Ledger, found: Sequence[Record[Body]]) -> list[Note]:
    """With their anchors as they were last checked."""
    held: defaultdict[str | None, list[NoteAnchor]] = defaultdict(list)
    ties: list[tuple[str | None, str, str, str | None]] = []  # a record, relation, direction, the other
    kinds: list[type[Body]] = [Anchor, Link]
    for ids in slices(record.id for record in found):
        for child in ledger.select(kinds, Selection(parent=ids), "oldest"):
            if isinstance(child.body, Anchor):
                held[child.row.parent].append(shown_anchor(ledger, Record(child.row, child.body)))
            elif isinstance(child.body, Link):
                ties.append((child.row.parent, child.body.relation, "out", child.body.target))
        inward = ledger.select(Link, Selection(subject=ids), "oldest")
        ties += [(link.body.target, link.body.relation, "in", link.row.parent) for link in inward]
    others = ledger.by_ids({other for *_, other in ties if other})
    titles = {one.id: title_of(one) for one in others if not one.body.internal and one.row.state != "removed"}
    links: defaultdict[str | None, list[NoteLink]] = defaultdict(list)
    for record_id, relation, direction, other in ties:
        if other in titles:
            links[record_id].append(NoteLink(relation, direction, other, titles[other]))
    return [note_of(record, held[record.id], links[record.id]) for record in found]


def shown_anchor(ledger: Ledger, record: Record[Anchor]) -> NoteAnchor:
    anchor = record.body
    known, repo = ledger.clearance.anchored[anchor.repo_id]
    status = anchor.status if repo or anchor.status != "current" else "unchecked"
    name = repo.name if repo else known.name
    return NoteAnchor(
        record.id, name, anchor.path, anchor.symbol, anchor.commit, status, record.row.change_note
    )


def note_of(record: Record[Body], held: Sequence[NoteAnchor] = (), links: Sequence[NoteLink] = ()) -> Note:
    row = record.row
    return Note(
        id=row.id,
        kind=row.kind,
        scope=row.scope,
        key=row.key,
        parent=row.parent,
        version=row.version,
        state=row.state,
        created_by=row.created_by,
        created_at=timestamp(row.created_at),
        author=row.author,
        updated_at=timestamp(row.written_at),
        title=title_of(record),
        gist=preview(record.body.search_text().strip().replace("\n", " · "), GIST_CHARS),
        body=msgspec.to_builtins(record.body),
        anchors=list(held),
        links=list(links),
    )


def note_at(record: Record[Body], version: Version) -> Note:
    return note_of(opened(msgspec.structs.replace(record.row, **msgspec.structs.asdict(version))))


def title_of(record: Record[Body]) -> str:
    first_line = record.body.search_text().strip().partition("\n")[0]
    return preview(first_line or getattr(record.body, "name", record.row.key), TITLE_CHARS)


def preview(text: str, size: int) -> str:
    flat = " ".join(text[: 4 * size].split())
    return flat if len(flat) <= size else f"{flat[: size - 1]}…"


def shown_versions(versions: list[Version]) -> list[NoteVersion]:
    return [
        NoteVersion(
            version=one.version,
            state=one.state,
            author=one.author,
            valid_from=timestamp(one.written_at),
            valid_to=timestamp(later.written_at) if later else None,
            supersedes=one.version - 1 or None,
            change_note=one.change_note,
            body=msgspec.json.decode(one.body),
        )
        for one, later in zip_longest(versions, versions[1:])
    ]
