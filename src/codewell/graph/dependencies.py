"""Which repositories depend on which, by their manifests alone."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from codewell.model.projects import Project, Requirement


class Link(NamedTuple):
    """A project of another repository that a repository's code may import."""

    provider: str
    family: str
    folder: str
    name: str
    alias: str  # what code imports it as
    rivals: tuple[str, ...]  # other repositories that provide this name


class Dependency(NamedTuple):
    user: str
    requirement: Requirement
    provider: str
    project: Project


class Dependencies:
    def __init__(self, projects: Mapping[str, Sequence[Project]], ranks: Mapping[str, int]) -> None:
        """Both are by repository. Of those that provide one name, only the highest in rank count."""
        self._offers: dict[tuple[str, str], dict[str, Project]] = {}
        for repo, listed in projects.items():
            for project in sorted(listed, key=lambda project: project.path.count("/")):
                if project.name:
                    self._offers.setdefault((project.family, project.name), {}).setdefault(repo, project)
        self._ranks = ranks
        self._direct = {repo: list(self._required_by(repo, listed)) for repo, listed in projects.items()}
        self._users: dict[str, list[Dependency]] = {}
        for direct in self._direct.values():
            for dependency in direct:
                self._users.setdefault(dependency.provider, []).append(dependency)
        self._links: dict[str, tuple[Link, ...]] = {}

    def _providers_of(self, family: str, name: str) -> dict[str, Project]:
        offers = self._offers.get((family, name), {})
        best = max((self._ranks.get(repo, 0) for repo in offers), default=0)
        return {repo: project for repo, project in offers.items() if self._ranks.get(repo, 0) == best}

    def _required_by(self, repo: str, projects: Sequence[Project]) -> Iterator[Dependency]:
        for family, requirement in dict.fromkeys((p.family, one) for p in projects for one in p.requires):
            own = self._offers.get((family, requirement.name), {}).get(repo)
            offers = {repo: own} if own else self._providers_of(family, requirement.name)
            for provider, project in offers.items():
                yield Dependency(repo, requirement, provider, project)

    def direct(self, repo: str) -> list[Dependency]:
        return [one for one in self._direct.get(repo, ()) if one.provider != repo]

    def links(self, repo: str) -> tuple[Link, ...]:
        """What it requires, and what those pass on; the nearest first."""
        if repo not in self._links:
            self._links[repo] = tuple(dict.fromkeys(map(self._link, self._reachable_from(repo))))
        return self._links[repo]

    def _reachable_from(self, repo: str) -> Iterator[Dependency]:
        pending, followed = deque(self.direct(repo)), set[tuple[str, str]]()
        while pending:
            dependency = pending.popleft()
            provider, family = dependency.provider, dependency.project.family
            if repo in self._offers[family, dependency.project.name]:
                continue  # its own code comes first
            yield dependency
            if (provider, family) not in followed:
                followed.add((provider, family))
                pending += (
                    further
                    for further in self._direct[provider]
                    if further.requirement.is_passed_on and further.project.family == family
                )

    def _link(self, dependency: Dependency) -> Link:
        project, provider = dependency.project, dependency.provider
        rivals = tuple(sorted(self._providers_of(project.family, project.name).keys() - {provider}))
        alias = dependency.requirement.alias or project.name
        return Link(provider, project.family, project.folder, project.name, alias, rivals)

    def providers(self, repo: str) -> list[str]:
        return list(dict.fromkeys(link.provider for link in self.links(repo)))

    def dependents(self, repo: str) -> list[str]:
        """Those that have a link to it; the nearest first."""
        pending = deque(self._users.get(repo, ()))
        found, followed = dict[str, None](), set[tuple[str, str]]()
        while pending:
            dependency = pending.popleft()
            user, family = dependency.user, dependency.project.family
            found[user] = None
            if dependency.requirement.is_passed_on and (user, family) not in followed:
                followed.add((user, family))
                pending += (one for one in self._users.get(user, ()) if one.project.family == family)
        return [user for user in found if user != repo and repo in self.providers(user)]
