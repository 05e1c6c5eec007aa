"""Addresses. Names and paths go in the query, where a slash or a `..` means nothing to a browser."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from codewell.model.answers import SnapshotInfo
from codewell.model.graph import MAX_SYMBOL_CHARS


def url(route: str, /, **parameters: object) -> str:
    """Empty parameters are left out."""
    given = {name: value for name, value in parameters.items() if value}
    query = urlencode(given, doseq=True, safe="/:@", errors="replace")
    return f"{route}?{query}" if query else route


def file(
    repo: str, ref: str | None, path: str = "", first: int | None = None, last: int | None = None
) -> str:
    lines = f"#L{first}" + (f"-L{last}" if last and last != first else "") if first else ""
    return url("/code", repo=repo, ref=ref, path=path) + lines


def symbol(repo: str, ref: str | None, path: str, name: str | None = None, line: int = 1) -> str:
    return url("/symbol", repo=repo, ref=ref, symbol=address(path, name, line))


def address(path: str, name: str | None, line: int) -> str:
    """By name, which outlasts an edit. The line only chooses among namesakes."""
    if name in (None, path):
        return path
    named = f"{path}:{name}@{line}"
    return named if len(named) <= MAX_SYMBOL_CHARS else f"{path}:{line}"


def choice(route: str, asked: Mapping[str, str], candidate: Mapping[str, Any]) -> str:
    """The view that was asked for, with one of the things that its name could mean."""
    repo, path, line = candidate["repo"], candidate["file_path"], candidate.get("start_line")
    if "symbol" not in asked:
        return file(repo, asked.get("ref"), path, line)
    if line:
        chosen = address(path, candidate["name"], line)
    else:  # only the file was in doubt, so the lines or name after it stay
        chosen = path + "".join(asked["symbol"].partition(":")[1:])
    return url(route, **{**asked, "repo": repo, "symbol": chosen})


def with_ref(route: str, asked: Mapping[str, str], suggested: str) -> str:
    """The same view with `origin/NAME` wherever NAME was given, as a ref or as an end of a range."""

    def mended(refs: str) -> str:
        parts = re.split(r"(\.\.\.?)", refs.strip())
        return "".join(suggested if part and suggested.endswith(f"/{part}") else part for part in parts)

    changed = {name: mended(asked[name]) for name in ("ref", "base", "head") if name in asked}
    return url(route, **{**asked, **changed})


def is_loopback(address: str) -> bool:
    return urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")


def host_title(snapshot: SnapshotInfo) -> str:
    return "GitLab" if (snapshot.browse_url or "").endswith(f"/-/blob/{snapshot.commit}/") else "GitHub"


def on_host(snapshot: SnapshotInfo, path: str) -> str | None:
    base = snapshot.browse_url or ""
    return base + quote(path, errors="replace") if base.startswith(("https://", "http://")) else None


@dataclass(frozen=True)
class Page:
    """Where a page of a long list stands, and the way to its neighbours. `parts.pager` shows it."""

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
