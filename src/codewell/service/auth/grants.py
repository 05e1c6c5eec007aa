"""What tokens, environment users and people may read. It all ends in `Caller.grants`.

A restricted repository is a private one that came with a followed organisation. It is read only by owners, by
those whom its host lets read it, and by those to whom an owner has given it knowingly.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from codewell.errors import InvalidInput
from codewell.model.index import Repo
from codewell.model.people import Person, Rule, Token
from codewell.service.callers import Caller, EnvironmentUser, Role
from codewell.service.core import Core

MAX_PATTERN_CHARS = 200


def is_pattern(name: str) -> bool:
    return "*" in name


def checked_patterns(given: list[str]) -> list[str]:
    for pattern in given:
        if not 0 < len(pattern.strip()) <= MAX_PATTERN_CHARS or not pattern.isprintable() or "," in pattern:
            raise InvalidInput(f"{pattern[:80]!r} cannot be a repository's name, or a pattern such as acme/*")
    return sorted({pattern.strip().lower() for pattern in given})


def matches(repo: Repo, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(repo.name.lower(), pattern) for pattern in patterns)


def of_environment_user(user: EnvironmentUser, digest: str, known: list[Repo]) -> Caller:
    """Nothing says when a pattern was written, so a restricted repository must be given by its name."""
    caller = replace(user.caller, credential=digest)
    if user.repos is None:
        return _without_list(caller, known)
    granted = (
        repo.id
        for repo in known
        if (repo.name.lower() in user.repos if repo.is_restricted else matches(repo, user.repos))
    )
    return replace(caller, grants=frozenset(granted))


def of_token(token: Token, known: list[Repo], parent: Caller | None = None) -> Caller:
    if parent and token.client_id:  # a program that they signed in acts as they do
        return parent
    caller = Caller(
        token.user_id,
        Role(token.role),
        project=token.project,
        agent=token.agent,
        powers=frozenset(token.powers),
        credential=token.digest,
    )
    if token.grants is not None:
        orgs = token.orgs or []
        reached = (repo for repo in known if parent or not repo.is_restricted or repo.org_id in orgs)
        by_pattern = (repo.id for repo in reached if matches(repo, token.patterns or ()))
        caller = replace(caller, grants=frozenset([*token.grants, *by_pattern]))
    if parent:
        return _within(caller, parent)
    return _without_list(caller, known) if token.grants is None else caller


def of_person(core: Core, person: Person, rules: list[Rule], known: list[Repo]) -> Caller | None:
    """None if no rule lets them in. No pattern gives what their own host withholds."""
    theirs = rules_for(person.subjects, rules)
    if not theirs or not person.secrets:
        return None
    if any(rule.role == Role.OWNER for rule in theirs):
        return Caller(person.id, Role.OWNER, credential=person.credential)
    patterns = [pattern for rule in theirs for pattern in rule.patterns]
    given = (repo.id for repo in known if matches(repo, patterns) and host_of(core, repo) != person.provider)
    grants = frozenset([*person.grants, *given])
    return Caller(person.id, Role.COLLABORATOR, grants, credential=person.credential)


def rules_for(subjects: Mapping[str, str], rules: list[Rule]) -> list[Rule]:
    return [
        rule
        for rule in rules
        if (rule.pinned in subjects if rule.pinned else any(_names(rule, one) for one in subjects.values()))
    ]


def host_of(core: Core, repo: Repo) -> str | None:
    located = None if repo.host else core.hosts.locate(repo.source)
    return located[0].key if located else repo.host


def _names(rule: Rule, subject: str) -> bool:
    if rule.subject == "oidc:*":
        return subject.startswith("oidc:")
    if rule.subject.startswith("oidc:@*@"):
        return subject.startswith("oidc:@") and subject.endswith(rule.subject.removeprefix("oidc:@*"))
    return subject == rule.subject


def _without_list(caller: Caller, known: list[Repo]) -> Caller:
    if caller.role is Role.OWNER:
        return caller
    if not any(repo.is_restricted for repo in known):
        return replace(caller, has_no_list=True)
    unrestricted = frozenset(repo.id for repo in known if not repo.is_restricted)
    return replace(caller, grants=unrestricted, has_no_list=True)


def _within(caller: Caller, parent: Caller) -> Caller:
    if parent.role is Role.OWNER:
        return caller
    grants = parent.grants if caller.grants is None else caller.grants
    if grants is not None and parent.grants is not None:
        grants &= parent.grants
    return replace(caller, role=parent.role, grants=grants, powers=caller.powers & parent.powers)
