"""Where a page of a long list stands, and the way to its neighbours. `parts.pager` shows it."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    before: int  # items on earlier pages
    shown: int
    total: int
    previous: str | None
    next: str | None


def by_offset(offset: int, size: int, total: int, address: Callable[[int], str]) -> Page:
    """`address` is that of the page at an offset. From past the end, the way back is to the last page."""
    last = max(total - 1, 0) // size * size
    return Page(
        before=offset,
        shown=max(min(size, total - offset), 0),
        total=total,
        previous=address(max(min(offset - size, last), 0)) if offset else None,
        next=address(offset + size) if offset + size < total else None,
    )
