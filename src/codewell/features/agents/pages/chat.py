"""A conversation with an agent."""

from typing import Annotated

import msgspec
from fastapi import Form, Response
from fastapi.responses import StreamingResponse

from codewell.errors import CodewellError
from codewell.features.agents.model import HistoryRequest, SendRequest
from codewell.features.agents.pages.agents import WithAgents
from codewell.features.agents.pages.answers import answer_html
from codewell.features.agents.service import history, messages, roster
from codewell.features.agents.toolbox import toolbox
from codewell.features.memory.pages.editing import typed_text
from codewell.web.links import url
from codewell.web.router import page_router, see_other
from codewell.web.visits import Visit

router = page_router()

Field = Annotated[str, Form()]
Flag = Annotated[bool, Form()]

PAGE = 40


@router.get("/chat")
async def chat(visit: WithAgents, agent: str = "", skip: int = 0) -> Response:
    return await _chat_page(visit, agent, max(skip, 0))


@router.post("/chat")
async def send(visit: WithAgents, agent: Field = "", message: Field = "", new: Flag = False) -> Response:
    """For a browser without scripts."""
    try:
        await messages.send(visit.session, toolbox(), _request(message, agent, new=new), "web")
    except CodewellError as failure:
        if "message_id" not in failure.details:  # otherwise the conversation shows both
            return await _chat_page(visit, agent, 0, message, failure)
    return see_other(f"{url('/chat', agent=agent)}#message")


@router.post("/chat/stream")
async def send_streaming(
    visit: WithAgents, agent: Field = "", message: Field = "", new: Flag = False
) -> Response:
    events = await messages.stream(visit.session, toolbox(), _request(message, agent, new=new), "web")
    lines = (b"data: %s\n\n" % msgspec.json.encode(event) async for event in events)
    return StreamingResponse(lines, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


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
