from dataclasses import replace
from typing import Annotated

from pydantic import Field

from codewell.service.core import Session
from codewell.tools.budget import adjustable
from codewell.tools.clipping import clip
from codewell.tools.declaration import MAX_REPLY_BYTES, Reply, tool
from codewell.tools.text import footer, numbered


@tool(read_only=True, open_world=True)
async def read_github_file(
    session: Session,
    path: Annotated[str, Field(description="A file or folder, from the repository's root.")],
    repo: Annotated[str | None, Field(description="owner/name on GitHub, or an indexed name.")] = None,
    ref: Annotated[
        str | None, Field(description="Branch, tag or commit. Default: the default branch.")
    ] = None,
    start_line: int | None = None,
    end_line: int | None = None,
) -> Reply:
    """Read a file or list a folder live from GitHub. Use it for a repository that is not indexed, such as
    a dependency; otherwise read_code is quicker. Credential files and ignored files are refused."""
    from codewell.service.code.live_read import read_live

    live = await read_live(session, path, repo, ref, start_line, end_line)
    title = f"{live.repo} {live.path or '/'} at {live.ref or 'the default branch'}"
    if not live.total_lines:
        return Reply(f"{title}: {live.type}, {live.size:,} bytes, {live.url}", live)

    def within(budget: int) -> Reply:
        content, lines = clip(live.content, budget)
        last = live.start_line + lines - 1
        rest = [f"cut at line {last}; call again with start_line={last + 1}"] if last < live.end_line else []
        part = replace(live, content=content, end_line=last, warnings=live.warnings + rest)
        span, body = part.type, content
        if part.type == "file":
            span = f"lines {part.start_line}-{last} of {part.total_lines}"
            body = numbered(content, part.start_line)
        return Reply(f"{title}: {span}\n{body}\n{footer([], part.warnings)}".rstrip("\n"), part)

    return adjustable(within, MAX_REPLY_BYTES)
