from dataclasses import replace
from typing import Annotated

from pydantic import Field

from codewell.model.graph import OutlineRequest
from codewell.service.code.outline import outline
from codewell.service.core import Session
from codewell.tools.budget import adjustable
from codewell.tools.declaration import Reply, tool
from codewell.tools.graph_text import outline_text
from codewell.tools.groups.code import RefName, RepoName
from codewell.tools.text import footer


@tool(read_only=True)
async def outline_code(
    session: Session,
    path: Annotated[str, Field(description="A file or a folder, from the repository's root.")] = "",
    repo: RepoName = None,
    ref: RefName = None,
    tokens: Annotated[int, Field(description="The size of a folder's map.")] = 1500,
    offset: Annotated[int, Field(ge=0, description="Symbols to skip, for the next page.")] = 0,
) -> Reply:
    """List a file's symbols with their lines, or map a folder's most depended-on ones.
    Use it to get your bearings in a repository, and before reading a long file."""
    answer = await outline(session, OutlineRequest(path, repo, ref, tokens))

    def page(count: int) -> Reply:
        end = offset + count
        left = len(answer.symbols) - end
        rest = [f"{left} more symbols follow; call again with offset={end}"] if left > 0 else []
        part = replace(answer, symbols=answer.symbols[offset:end], warnings=answer.warnings + rest)
        return Reply(f"{outline_text(part)}\n{footer(part.snapshots, part.warnings)}", part)

    return adjustable(page, len(answer.symbols[offset:]))
