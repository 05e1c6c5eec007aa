"""A conversation with an agent. Its Markdown is shown with citations as links to the file view."""

import re
from collections.abc import Iterator, Sequence

from fastapi import Response
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from codewell.errors import CodewellError
from codewell.features.agents.model import HistoryRequest, SendRequest
from codewell.features.agents.pages.agents import Flag, WithAgents
from codewell.features.agents.routes import event_stream
from codewell.features.agents.service import history, messages, roster
from codewell.features.memory.model.kinds.residents import Citation
from codewell.features.memory.pages.text import typed_text
from codewell.web import links
from codewell.web.links import url
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import Visit

router = page_router()


PAGE = 40

# No images: a model that was misled could put what it has read into an image's address.
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")


@router.get("/chat")
async def chat(visit: WithAgents, agent: str = "", skip: int = 0) -> Response:
    return await _chat_page(visit, agent, max(skip, 0))


@router.post("/chat")
async def send(visit: WithAgents, agent: Field = "", message: Field = "", new: Flag = False) -> Response:
    """For a browser without scripts."""
    try:
        await messages.send(visit.session, _request(message, agent, new=new), "web")
    except CodewellError as failure:
        if "message_id" not in failure.details:  # otherwise the conversation shows both
            return await _chat_page(visit, agent, 0, message, failure)
    return see_other(f"{url('/chat', agent=agent)}#message")


@router.post("/chat/stream")
async def send_streaming(
    visit: WithAgents, agent: Field = "", message: Field = "", new: Flag = False
) -> Response:
    return event_stream(await messages.stream(visit.session, _request(message, agent, new=new), "web"))


def _request(message: str, agent: str, *, new: bool) -> SendRequest:
    return SendRequest(typed_text(message), agent, new=new)


async def _chat_page(
    visit: Visit, agent: str, skip: int, typed: str = "", failure: CodewellError | None = None
) -> Response:
    said = await history.history(visit.session, HistoryRequest(agent, PAGE, skip))
    known = (await roster.list_agents(visit.session)).agents
    return visit.render(
        "chat.html",
        failure=failure,
        agents=known,
        agent=next(one for one in known if one.name == said.agent),
        history=said,
        skip=skip,
        page_size=PAGE,
        typed=typed,
        answer_html=answer_html,
    )


def answer_html(text: str, citations: Sequence[Citation]) -> Markup:
    addresses = {
        c.text: links.file(c.repo, c.commit, c.file_path, c.start_line, c.end_line) for c in citations
    }
    if not addresses:
        return Markup(_markdown.render(text))
    cited = "|".join(map(re.escape, addresses))
    # Set as code first, or Markdown would take the underscores of `__init__.py` for emphasis.
    text = re.sub(
        rf"(?P<code>(?P<ticks>`+).*?(?P=ticks))|\[`?(?P<linked>{cited})`?\]\([^)\s]*\)"
        rf"|(?<![\w/.-])(?P<bare>{cited})(?![-\u2013]?\d)",
        lambda match: match["code"] or f"`{match['linked'] or match['bare']}`",
        text,
        flags=re.DOTALL,
    )
    tokens = _markdown.parse(text)
    for token in tokens:
        token.children = token.children and list(_linked(token.children, addresses))
    return Markup(_markdown.renderer.render(tokens, _markdown.options, {}))


def _linked(tokens: list[Token], addresses: dict[str, str]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "code_inline" and token.content in addresses:
            yield Token("link_open", "a", 1, attrs={"href": addresses[token.content], "class": "citation"})
            yield from (token, Token("link_close", "a", -1))
        else:
            yield token
