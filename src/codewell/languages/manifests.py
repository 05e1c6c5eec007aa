"""Reads what a repository provides and requires. Each language's `manifest.py` knows its own files."""

import re
from collections.abc import Iterable, Iterator, Mapping

import msgspec
from msgspec.structs import replace

from codewell.languages.csharp import manifest as csharp
from codewell.languages.go import manifest as go
from codewell.languages.java import manifest as java
from codewell.languages.javascript import manifest as javascript
from codewell.languages.php import manifest as php
from codewell.languages.python import manifest as python
from codewell.languages.ruby import manifest as ruby
from codewell.languages.rust import manifest as rust
from codewell.languages.table import LANGUAGES
from codewell.model.projects import Project, Projects, Unreadable
from codewell.search.traits import Trait, traits_of

READING = 2  # raise it when the same files would give another result

_READERS = [
    (re.compile(rf"(?:^|/)(?:{reader.FILES})$"), reader)
    for reader in (csharp, go, java, javascript, php, python, ruby, rust)
]
_ANY = re.compile("|".join(pattern.pattern for pattern, _ in _READERS))
_TEMPLATE = re.compile(r"(?i)\{\{|template|skeleton|archetype")
# A manifest is anyone's text: its syntax may be wrong, and so may the type of any value in it.
_MALFORMED = (
    ValueError,
    SyntaxError,
    TypeError,
    AttributeError,
    KeyError,
    RecursionError,
    msgspec.MsgspecError,
)


def manifests_among(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if _ANY.search(path) and not _role(path) & Trait.GENERATED]


def read_projects(texts: Mapping[str, str]) -> Projects:
    """`texts` are the manifests of one snapshot, by path."""
    listed, unreadable = [], []
    for path in texts:
        reader = next(reader for pattern, reader in _READERS if pattern.search(path))
        is_aside = _is_aside(path)
        try:
            project = msgspec.convert(msgspec.to_builtins(reader.read(path, texts)), Project)
        except _MALFORMED as error:
            if not is_aside and not _TEMPLATE.search(path):  # those need not be valid
                unreadable.append(Unreadable(path, reader.FAMILY, " ".join(str(error).split())[:120]))
            continue
        if is_aside:  # an example uses libraries, and is none
            requires = tuple(replace(one, is_passed_on=False) for one in project.requires)
            project = Project(path, requires=requires)
        listed.append(replace(project, family=reader.FAMILY))
    return Projects(READING, tuple(_without_second_opinions(listed)), tuple(unreadable))


def _without_second_opinions(projects: list[Project]) -> Iterator[Project]:
    """The version that an example pins is not the repository's, if its own manifests ask for that library."""
    own = {(one.family, need.name) for one in projects if not _is_aside(one.path) for need in one.requires}
    for project in projects:
        requires = (
            replace(need, version="") if (project.family, need.name) in own else need
            for need in project.requires
        )
        yield replace(project, requires=tuple(requires)) if _is_aside(project.path) else project


def _is_aside(path: str) -> bool:
    return bool(_role(path) & (Trait.TEST | Trait.EXAMPLE | Trait.DOCS))


def _role(path: str) -> int:
    """Of its folder."""
    return traits_of(LANGUAGES, path.rpartition("/")[0] + "/")
