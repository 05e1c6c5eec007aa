"""What the web page is made of. `codewell.app` puts one together, and features add to it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from fastapi import APIRouter
from markupsafe import Markup

from codewell.service.code.files import Browsed
from codewell.service.core import Session


@dataclass(frozen=True)
class NavigationEntry:
    title: str
    path: str
    order: int
    is_shown: Callable[[Session], Awaitable[bool]] | None = None  # None is always


@dataclass(frozen=True)
class Site:
    routers: list[APIRouter]  # of the API and of the pages
    navigation: list[NavigationEntry]
    file_panels: list[Callable[[Session, Browsed], Awaitable[Markup | None]]] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)  # each with `templates` and `static`

    async def navigation_for(self, session: Session) -> list[NavigationEntry]:
        shown = [entry for entry in self.navigation if not entry.is_shown or await entry.is_shown(session)]
        return sorted(shown, key=lambda entry: entry.order)
