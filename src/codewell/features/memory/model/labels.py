"""A record's audience is a set of labels, all of which a reader must hold. With none, it is the team's."""

from collections.abc import Iterable

OWNERS = "owners"


def person(name: str) -> str:
    """Held by that person alone."""
    return f"person:{name}"


def project(name: str) -> str:
    """Held by the project's owner, and by everyone while it is shared."""
    return f"project:{name}"


def about(name: str) -> str:
    """Held by that person, by owners and by agents."""
    return f"about:{name}"


def repo(repo_id: str) -> str:
    """Held by those who may read the repository."""
    return f"repo:{repo_id}"


def pack(labels: Iterable[str]) -> str:
    return "\n".join(sorted(set(labels)))


def unpack(audience: str) -> set[str]:
    return set(audience.split("\n")) - {""}
