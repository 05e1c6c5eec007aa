"""Who may read a record: whoever holds every label of its audience. Nothing else decides it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import Connection

from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.bookkeeping import AnchoredRepo, Project
from codewell.features.memory.model.records import EVERYTHING, decode
from codewell.features.memory.service.names import person_of
from codewell.features.memory.store import records
from codewell.model.index import Repo
from codewell.service.callers import Caller, Role
from codewell.service.core import Core, Session
from codewell.service.repos.catalogue import may_read
from codewell.store import repos

# Holds only what the whole team does. As one of a turn's `people`, it limits the turn to team-wide records.
ANYONE = Caller("", Role.COLLABORATOR, grants=frozenset())


@dataclass(frozen=True)
class Turn(Session):
    """An agent, the `caller`, at work for `people`. It reads only what all of them may read.

    `restrictions` gathers the labels of whatever it reads, and whatever it then writes carries them.
    """

    people: tuple[Caller, ...] = ()
    restrictions: set[str] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)  # repositories it has read that everyone may read today


class Clearance:
    """For one transaction. A label that it does not understand is held by nobody."""

    def __init__(self, connection: Connection, session: Session) -> None:
        self._connection, self._session = connection, session
        self.callers = [session.caller, *(session.people if isinstance(session, Turn) else ())]
        self.restrictions = session.restrictions if isinstance(session, Turn) else set()

    def admits(self, audience: str) -> bool:
        return all(self._holds(caller, label) for label in labels.unpack(audience) for caller in self.callers)

    @cached_property
    def audiences(self) -> list[str]:
        """Those in use that it admits."""
        return [audience for audience in records.audiences(self._connection) if self.admits(audience)]

    def note_read(self, audiences: Iterable[str]) -> None:
        if isinstance(self._session, Turn):
            read = {label for audience in set(audiences) for label in labels.unpack(audience)}
            self.restrictions.update(label for label in read if not self._holds(ANYONE, label))

    def refresh(self) -> None:
        """After a write, which may have added an audience, a project or a repository."""
        for name in ("audiences", "projects", "anchored"):
            vars(self).pop(name, None)

    @cached_property
    def projects(self) -> dict[str, tuple[str, str]]:
        """Owner and visibility by name, whoever is asking."""
        found = records.tally(self._connection, [Project.kind], EVERYTHING, ["key", "subject", "status"])
        return {name: (owner, visibility) for name, owner, visibility in found}

    @cached_property
    def anchored(self) -> dict[str, tuple[AnchoredRepo, Repo | None]]:
        return anchored_repos(self._connection, self._session.core)

    def _holds(self, caller: Caller, label: str) -> bool:
        sort, _, name = label.partition(":")
        match sort:
            case "owners":
                return caller.role is Role.OWNER
            case "person":
                return name == self._person(caller) or self._borrows(caller)
            case "about":
                return caller.role is not Role.COLLABORATOR or name == self._person(caller)
            case "project" if name in self.projects:
                owner, visibility = self.projects[name]
                return visibility == "shared" or owner == self._person(caller) or self._borrows(caller)
            case "repo":
                return self._may_read_repo(caller, name)
        return False

    def _borrows(self, caller: Caller) -> bool:
        """An agent has no private things of its own: in a turn, those are the people's to allow."""
        return len(self.callers) > 1 and caller is self._session.caller

    def _person(self, caller: Caller) -> str:
        return person_of(self._session.core, caller)

    def _may_read_repo(self, caller: Caller, repo_id: str) -> bool:
        known, repo = self.anchored.get(repo_id) or (None, repos.get(self._connection, repo_id))
        if repo:
            return may_read(Session(self._session.core, caller), repo)
        # It has been removed; its notes stay with those who could read it.
        if known is None or not known.registered:
            return caller.is_local
        if caller.role is Role.OWNER or repo_id in (caller.grants or ()):
            return True
        return (caller.grants is None or caller.has_no_list) and not known.followed


def anchored_repos(connection: Connection, core: Core) -> dict[str, tuple[AnchoredRepo, Repo | None]]:
    """By the id that anchors name: what was known of a repository, and the one that it is now."""
    present = repos.list_all(connection)
    by_id = {repo.id: repo for repo in present}
    by_source = {repo.source: repo for repo in present if repo.registered or repo.machine == core.machine}
    known = (
        decode(AnchoredRepo, row.body)
        for row in records.matching(connection, [AnchoredRepo.kind], EVERYTHING)
    )

    def now(one: AnchoredRepo) -> Repo | None:
        heir = by_source.get(one.source)
        return by_id.get(one.repo_id) or (heir if heir and one.lives_on_in(heir) else None)

    return {one.repo_id: (one, now(one)) for one in known}
