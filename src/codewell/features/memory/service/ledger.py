"""The only way to records: one transaction, as one caller.

A use case is a plain function of a `Ledger`. `@reads` or `@writes` turns it into the usual
`async def name(session, …)`. Writes run one at a time, so a function may read, decide and write.
"""

from collections.abc import Callable, Collection, Coroutine, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec import structs
from sqlalchemy import Connection

from codewell.errors import Conflict, Forbidden, InvalidInput, NotFound
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds import opened
from codewell.features.memory.model.kinds.bookkeeping import Anchor, AnchoredRepo, Link, Project
from codewell.features.memory.model.records import (
    EVERYTHING,
    SHOWING,
    B,
    Body,
    Record,
    Row,
    Selection,
    State,
    Version,
    changed,
)
from codewell.features.memory.service.clearance import Clearance, Turn
from codewell.features.memory.service.names import agent_scope, name_in, person_of
from codewell.features.memory.service.rows import add_version, first_row, keep
from codewell.features.memory.service.state import state_of
from codewell.features.memory.store import records
from codewell.service.callers import Role
from codewell.service.core import Session
from codewell.store import repos

P = ParamSpec("P")
T = TypeVar("T")

MAX_NOTE_CHARS = 2000


@dataclass(frozen=True)
class Pin:
    """What a record is about: a repository, whose grants it follows, and maybe some code in it."""

    anchor: Anchor | None
    repo: AnchoredRepo


class Ledger:
    def __init__(self, connection: Connection, session: Session) -> None:
        self.connection, self.session, self.core = connection, session, session.core
        self.clearance = Clearance(connection, session)
        self.author = person_of(session.core, session.caller)

    def get(self, kind: type[B], record_id: str, *, removed_too: bool = False) -> Record[B]:
        """`Body` stands for any kind. What may not be read is reported as missing."""
        for record in self.by_ids([record_id.strip()]):
            if isinstance(record.body, kind) and (removed_too or record.row.state in SHOWING):
                return record
        what = getattr(kind, "kind", "record").replace("_", " ")
        raise NotFound(f"there is no {what} {record_id[:80]}; search or list them to get an id")

    def by_ids(self, ids: Collection[str]) -> list[Record[Any]]:
        rows = records.by_ids(self.connection, ids)
        return self._read([row for row in rows if self.clearance.admits(row.audience)])

    def find(self, kind: type[B], scope: str, key: str) -> Record[B] | None:
        rows = records.matching(self.connection, [kind.kind], Selection(scope=scope, key=key), "key")
        return next(iter(self._read([row for row in rows if self.clearance.admits(row.audience)])), None)

    def select(
        self,
        kind: type[B] | Sequence[type[B]],
        selection: Selection = EVERYTHING,
        order: records.Order = "newest",
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Record[B]]:
        allowed = replace(selection, audience=self.clearance.audiences)
        return self._read(records.matching(self.connection, _names(kind), allowed, order, limit, offset))

    def tally(
        self, kind: type[Body] | Sequence[type[Body]], selection: Selection, *columns: str
    ) -> dict[tuple[Any, ...], int]:
        allowed = replace(selection, audience=self.clearance.audiences)
        counts: dict[tuple[Any, ...], int] = {}
        found = records.tally(self.connection, _names(kind), allowed, ["audience", *columns])
        self.clearance.note_read(values[0] for values in found)
        for values, count in found.items():
            counts[values[1:]] = counts.get(values[1:], 0) + count
        return counts

    def versions(self, record: Record[Body]) -> list[Version]:
        """Oldest first. An audience only narrows, so whoever may read a record may read its past."""
        return [*records.earlier_versions(self.connection, [record.id])[record.id], record.row.latest]

    def _read(self, rows: list[Row]) -> list[Record[Any]]:
        self.clearance.note_read(row.audience for row in rows)
        return [opened(row) for row in rows]

    def put(
        self,
        body: B,
        home: str | Record[Body],
        key: str | None = None,
        *,
        pin: Pin | None = None,
        expected_version: int | None = None,
        change_note: str | None = None,
        also: Iterable[str] = (),
    ) -> Record[B]:
        """Adds a record to a scope, or under a parent; or a version, if the key is taken.

        `also` are further labels for its audience. An `expected_version` of 0 means that it is new.
        """
        scope = home if isinstance(home, str) else home.row.scope
        self.enter(scope)
        same = Selection(scope=scope, key=key, state=None)
        for row in records.matching(self.connection, [body.kind], same, "key") if key else ():
            if not self.clearance.admits(row.audience):
                raise Forbidden(f"{key} is restricted to other readers; use another name")
            expected = None if row.state == "removed" and expected_version == 0 else expected_version
            state: State = "live" if row.state == "removed" else row.state
            return self.revise(
                opened(row), body, state=state, pin=pin, expected_version=expected, change_note=change_note
            )
        _expect(expected_version, 0, key or body.kind)
        audience = {*also, *body.labels(), *_labels_of(home)}
        self._check_writer(body, scope, self.author)
        if key and scope.startswith("agent:"):  # the agent needs it whoever it works for
            self._check_restrictions(audience, key)
        parent = None if isinstance(home, str) else home.id
        row = first_row(body, scope, key, parent, audience | self.clearance.restrictions, self.author)
        row = structs.replace(row, change_note=_checked_note(change_note))
        self._save(row)
        self._remember_repos(self.clearance.restrictions)
        record = Record(self._follow_sources(row, body), body)
        return self.anchor(record, pin) if pin else record

    def revise(
        self,
        record: Record[B],
        body: B | None = None,
        *,
        state: State | None = None,
        pin: Pin | None = None,
        expected_version: int | None = None,
        change_note: str | None = None,
    ) -> Record[B]:
        """Adds a version, unless it would be the same as the last."""
        row, body = record.row, body or record.body
        _expect(expected_version, row.version, row.key)
        self.check_may_change(record)
        if body.fixed and body != record.body:
            raise Conflict(f"a {row.kind.replace('_', ' ')} is written once; add another in its place")
        if body != record.body or (state or row.state) != row.state:
            row = add_version(self.connection, record, body, self.author, _checked_note(change_note), state)
            self.clearance.refresh()
        if body.search_text() != record.body.search_text():
            row = self._follow_sources(row, body)
        return self.anchor(Record(row, body), pin) if pin else Record(row, body)

    def amend(self, record: Record[B], changes: dict[str, Any], **options: Any) -> Record[B]:
        """Revises the fields that are not None in `changes`."""
        return self.revise(record, changed(record.body, changes), **options)

    def anchor(self, record: Record[B], pin: Pin) -> Record[B]:
        """Anchoring it again to the same code says that the record still holds."""
        if not record.body.anchorable:
            raise InvalidInput(f"a {record.row.kind.replace('_', ' ')} cannot be anchored to code")
        self.check_may_change(record)
        keep(self.connection, pin.repo, pin.repo.repo_id)
        self.clearance.refresh()
        record = Record(self._narrow(record.row, labels.repo(pin.repo.repo_id)), record.body)
        if pin.anchor is None:
            return record
        place = pin.anchor.path, pin.anchor.symbol
        now = self.clearance.anchored[pin.repo.repo_id][1]
        for earlier in self.select(Anchor, Selection(parent=record.id)):
            in_same_repo = self.clearance.anchored[earlier.body.repo_id][1] == now
            if in_same_repo and (earlier.body.path, earlier.body.symbol) == place:
                self.revise(earlier, pin.anchor, change_note="anchored again")
                return record
        self.put(pin.anchor, record)
        return record

    def link(self, source: Record[Body], target: Record[Body], relation: str) -> Record[Link]:
        """Only those who may read both ends see it."""
        if source.id == target.id:
            raise InvalidInput("a record cannot be linked to itself; name another")
        key = f"{source.id} {relation} {target.id}"
        return self.put(Link(relation, target.id), source, key, also=labels.unpack(target.row.audience))

    def check_may_change(self, record: Record[Body]) -> None:
        self._check_writer(record.body, record.row.scope, record.row.created_by)
        self._check_restrictions(labels.unpack(record.row.audience), record.row.key)

    def _follow_sources(self, row: Row, body: Body) -> Row:
        """A turn's text follows the repositories that it read, so a token made later cannot read around them.

        Not so an agent's blocks, which it needs whoever it works for, or what is one person's anyway.
        """
        is_agents_own = row.scope.startswith("agent:") and row.key != row.id
        is_exempt = body.internal or is_agents_own or row.scope.startswith("person:")
        if isinstance(self.session, Turn) and not is_exempt:
            self._remember_repos(self.session.sources)
            for label in self.session.sources:
                row = self._narrow(row, label)
        return row

    def _remember_repos(self, audience: set[str]) -> None:
        """Or else their records would lose every reader when they are removed."""
        for repo in repos.list_all(self.connection) if audience else ():
            if labels.repo(repo.id) in audience and repo.id not in self.clearance.anchored:
                keep(self.connection, AnchoredRepo.of(repo.id, repo), repo.id)
                self.clearance.refresh()

    def _narrow(self, row: Row, label: str) -> Row:
        if label not in labels.unpack(row.audience):
            row = structs.replace(row, audience=labels.pack({label, *labels.unpack(row.audience)}))
            self._save(row)
            for child in records.children(self.connection, [row.id]):
                self._narrow(child, label)
        return row

    def enter(self, scope: str) -> None:
        """The first write to a project makes it, shared, for the person who wrote."""
        if scope.startswith("project:"):
            name = name_in(scope)
            if name not in self.clearance.projects:
                owner = person_of(self.core, self.clearance.callers[-1]) or self.author
                keep(self.connection, Project(name, owner), name, self.author)
                self.clearance.refresh()
            elif not self.clearance.admits(labels.project(name)):
                raise Forbidden(f"the project name {name} is not open to you; use another")

    def _check_writer(self, body: Body, scope: str, first_author: str) -> None:
        caller, what = self.session.caller, body.kind.replace("_", " ")
        people = {person_of(self.core, one) for one in self.clearance.callers}
        is_owner = all(one.role is Role.OWNER for one in self.clearance.callers)
        if labels.OWNERS in body.labels() and not is_owner:
            raise Forbidden(f"only an owner may write this {what}, which is protected")
        allowed = {
            "anyone": True,
            "keeper": is_owner or (body.keeper() or first_author) in people,
            "owners": is_owner,
            "owners and agents": caller.role is not Role.COLLABORATOR,
            "codewell": False,
        }
        if not allowed[body.writers]:
            who = f"{body.keeper() or first_author} and owners" if body.writers == "keeper" else body.writers
            raise Forbidden(f"only {who} may write this {what}")
        own = agent_scope(self.session, None), f"agent:{self.author}"
        if caller.role is Role.AGENT and scope.startswith("agent:") and scope not in own:
            raise Forbidden(f"an agent writes only its own memory, which is that of {name_in(own[0])}")

    def _check_restrictions(self, audience: set[str], name: str) -> None:
        if self.clearance.restrictions - audience:
            raise Forbidden(
                f"this turn has read something that the readers of {name} may not; "
                "write a new record, which will be restricted likewise"
            )

    def _save(self, row: Row) -> None:
        records.save(self.connection, [row])
        self.clearance.refresh()


def _labels_of(home: str | Record[Body]) -> set[str]:
    if not isinstance(home, str):
        return labels.unpack(home.row.audience)
    return {home} if home.startswith(("project:", "person:")) else set()  # such a scope is its own label


def _names(kind: type[Body] | Sequence[type[Body]]) -> list[str]:
    return [kind.kind] if isinstance(kind, type) else [one.kind for one in kind]


def _expect(expected: int | None, version: int, name: str) -> None:
    if expected is not None and expected != version:
        raise Conflict(
            f"{name} is at version {version}, not {expected}; read it again and write on top of that",
            {"version": version},
        )


def _checked_note(note: str | None) -> str | None:
    if note and (len(note) > MAX_NOTE_CHARS or not " ".join(note.split()).isprintable()):
        raise InvalidInput(f"a change note is printable text of {MAX_NOTE_CHARS:,} characters at most")
    return note


def reads(
    use_case: Callable[Concatenate[Ledger, P], T],
) -> Callable[Concatenate[Session, P], Coroutine[Any, Any, T]]:
    @wraps(use_case)
    async def run(session: Session, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await session.core.database.read(lambda c: use_case(Ledger(c, session), *args, **kwargs))

    return run


def writes(
    use_case: Callable[Concatenate[Ledger, P], T],
) -> Callable[Concatenate[Session, P], Coroutine[Any, Any, T]]:
    @wraps(use_case)
    async def run(session: Session, /, *args: P.args, **kwargs: P.kwargs) -> T:
        def alone(connection: Connection) -> T:
            records.lock(connection)
            return use_case(Ledger(connection, session), *args, **kwargs)

        result = await session.core.database.write_durably(alone)
        state_of(session.core).written.set()
        return result

    return run
