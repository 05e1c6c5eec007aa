"""What a repository's manifests say that it provides and requires."""

import re

from msgspec import Struct

_EXACT = re.compile(r"(?:={1,3} *)?v?(\d+(?:\.\d+)*(?:[-+.]?[0-9A-Za-z][\w.+-]*)??)(?:\.[*xX+])*")
_COMPATIBLE = re.compile(r"(\^|~[=>]?) *v?(\d+(?:\.\d+)*)\S*")


class Requirement(Struct, frozen=True, array_like=True):
    name: str  # in the form in which its ecosystem compares names
    version: str = ""  # as written; see `pinned_part`
    is_passed_on: bool = True  # false if only the project's own tests and tools need it
    alias: str = ""  # what code imports it as, if the manifest gives it another name


class Project(Struct, frozen=True, array_like=True):
    """One manifest."""

    path: str
    name: str = ""  # none if it only requires
    version: str = ""
    requires: tuple[Requirement, ...] = ()
    family: str = ""  # of languages

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


class Unreadable(Struct, frozen=True, array_like=True):
    path: str
    family: str
    why: str


class Projects(Struct, frozen=True, array_like=True):
    """One snapshot's."""

    reading: int  # the version of the readers
    listed: tuple[Project, ...]
    unreadable: tuple[Unreadable, ...]


def pinned_part(wanted: str) -> str:
    """The start of a version that a requirement fixes: 1.2.3 for `==1.2.3`, 1 for `^1.2`, none for `>=1`."""
    wanted = wanted.strip()
    if compatible := _COMPATIBLE.fullmatch(wanted):
        sign, numbers = compatible[1], compatible[2].split(".")
        if sign == "^":
            leading_zeros = next((n for n, number in enumerate(numbers) if number.strip("0")), len(numbers))
            return ".".join(numbers[: leading_zeros + 1])
        return ".".join(numbers[:2] if sign == "~" else numbers[:-1] or numbers)
    exact = _EXACT.fullmatch(wanted)
    return exact[1] if exact else ""


def version_allows(wanted: str, version: str) -> bool:
    """Whether the version starts with what the requirement fixes. Zeros at its end may be left out."""
    pinned, version = pinned_part(wanted), version.removeprefix("v")
    return not pinned or f"{version}.0.0.".startswith(f"{pinned}.")
