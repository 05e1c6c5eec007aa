from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from pydantic import Field

from codewell.model.graph import (
    Direction,
    EdgeKind,
    GraphAnswer,
    GraphRequest,
    HistoryAnswer,
    HistoryRequest,
    ImpactAnswer,
    ImpactRequest,
)
from codewell.service.code.history import history
from codewell.service.core import Session
from codewell.service.graph.edges import traverse
from codewell.service.graph.impact import impact
from codewell.tools.budget import asked
from codewell.tools.declaration import Reply, tool
from codewell.tools.graph_text import graph_text, history_text, impact_text
from codewell.tools.groups.code import RefName, RepoName
from codewell.tools.text import footer

Answer = TypeVar("Answer", GraphAnswer, ImpactAnswer, HistoryAnswer)


@tool(read_only=True)
async def traverse_code_graph(
    session: Session,
    symbol: Annotated[str, Field(description="A name such as Cart.total, path:line, or a file's path.")],
    direction: Annotated[Direction, Field(description="in: what uses it. out: what it uses.")] = "both",
    kind: EdgeKind | None = None,
    repo: RepoName = None,
    ref: RefName = None,
    offset: Annotated[int, Field(description="Edges to skip, for the next page.")] = 0,
) -> Reply:
    """Find a symbol's callers, callees, subclasses, references and importers, each with its source line.
    Use it in place of grep before changing a function: it follows imports and types, not names.
    Edges marked "possibly" are unconfirmed."""
    return await _fitted(
        lambda limit: traverse(session, GraphRequest(symbol, repo, ref, direction, kind, limit, offset)),
        50,
        graph_text,
    )


@tool(read_only=True)
async def analyze_change_impact(
    session: Session,
    base: Annotated[str | None, Field(description="A ref to compare from, or BASE..HEAD.")] = None,
    head: Annotated[str | None, Field(description="A ref to compare to. Default: the current code.")] = None,
    diff: Annotated[str | None, Field(description="A unified diff, applied or not.")] = None,
    symbol: Annotated[
        str | None, Field(description="A name or path:10-20 that you are about to change.")
    ] = None,
    repo: RepoName = None,
    depth: Annotated[int, Field(description="How many steps of users to list, 1 to 5.")] = 2,
) -> Reply:
    """List the symbols that a change touches, what uses them, and the tests to run, the likeliest first.
    With no arguments it looks at the uncommitted changes, which a server reached over HTTP cannot see:
    give that one the output of git diff as diff."""
    return await _fitted(
        lambda limit: impact(session, ImpactRequest(base, head, diff, symbol, repo, depth, limit)),
        20,
        impact_text,
    )


@tool(read_only=True)
async def get_code_history(
    session: Session,
    path: Annotated[str | None, Field(description="The file, from the repository's root.")] = None,
    symbol: Annotated[str | None, Field(description="A name such as Cart.total, for only its lines.")] = None,
    start_line: int | None = None,
    end_line: int | None = None,
    repo: RepoName = None,
    ref: RefName = None,
    limit: Annotated[int, Field(description="How many commits, at most 100.")] = 10,
) -> Reply:
    """List the commits that shaped a symbol, some lines or a file, with their messages.
    Use it to learn why code is as it is."""
    return await _fitted(
        lambda count: history(session, HistoryRequest(path, symbol, start_line, end_line, repo, ref, count)),
        limit,
        history_text,
    )


async def _fitted(
    ask: Callable[[int], Awaitable[Answer]], limit: int, text: Callable[[Answer], str]
) -> Reply:
    """Asks for less until the answer fits; its warnings then say what is left."""

    async def reply(count: int) -> Reply:
        answer = await ask(count)
        return Reply(f"{text(answer)}\n{footer(answer.snapshots, answer.warnings)}", answer)

    return await asked(reply, limit)
