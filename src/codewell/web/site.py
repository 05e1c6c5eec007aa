"""The pages, which are found by their folder."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from codewell.model.discovery import modules_in
from codewell.service.core import Session
from codewell.web import pages


@dataclass(frozen=True)
class NavigationEntry:
    title: str
    path: str
    order: int
    is_shown: Callable[[Session], Awaitable[bool]] | None = None  # None is always


@cache
def page_modules() -> list[ModuleType]:
    return modules_in(pages)


async def navigation(session: Session) -> list[NavigationEntry]:
    entries = (module.NAVIGATION for module in page_modules() if hasattr(module, "NAVIGATION"))
    shown = [entry for entry in entries if not entry.is_shown or await entry.is_shown(session)]
    return sorted(shown, key=lambda entry: entry.order)
