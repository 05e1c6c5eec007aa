"""Managing agents: their models, roles and identities, and what they have used."""

from typing import Annotated

from fastapi import Depends, Form, Response

from codewell.errors import CodewellError, Conflict, InvalidInput, NotFound
from codewell.features.agents.model import NamedAgent, UsageRequest
from codewell.features.agents.service import editor, roster, usage
from codewell.features.memory.model.edits import Clashed, Fields
from codewell.features.memory.pages.text import base_of, typed_text
from codewell.web.links import url
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import SignedIn, Visit

router = page_router(
    fields={"base_url": "Server", "letta_agent_id": "Its id on Letta", "max_steps": "Steps for a message"}
)

Flag = Annotated[bool, Form()]


async def _with_agents(visit: SignedIn) -> Visit:
    await roster.require_on(visit.session.core)
    return visit


WithAgents = Annotated[Visit, Depends(_with_agents)]


@router.get("/agents")
async def all_agents(visit: WithAgents) -> Response:
    listed = await roster.list_agents(visit.session)
    spent = await usage.usage_stats(visit.session, UsageRequest())
    return visit.render("agents.html", listed=listed, usage=spent)


@router.get("/agents/edit")
async def one_agent(visit: WithAgents, agent: str = "", saved: bool = False) -> Response:
    if not agent:
        return await _form_page(visit, "", editor.BLANK, None)
    info, fields, _ = await editor.read(visit.session, agent)
    return await _form_page(visit, info.name, fields, fields, problem=info.problem, is_saved=saved)


@router.post("/agents/edit")
async def save(visit: WithAgents, name: Field = "", base: Field = "", every_repo: Flag = False) -> Response:
    """The settings and every slot are one form, so that saving one drops no other's text."""
    visit.session.caller.require_owner("change an agent")
    sent, began = await visit.request.form(), base_of(base) if base else None
    names = [*editor.BLANK, *roster.SLOTS]
    typed = (began or editor.BLANK) | {one: typed_text(str(sent[one])) for one in names if one in sent}
    if every_repo:
        typed["repos"] = "*"
    try:
        if began is None:
            await editor.add(visit.session, name, typed)
            return see_other("/agents")
        await editor.change(visit.session, name, began, typed)
    except Clashed as clash:
        return await _form_page(visit, name, clash.merged, clash.current, failure=clash)
    except (InvalidInput, Conflict, NotFound) as failure:
        return await _form_page(visit, name, typed, began, failure=failure)
    return see_other(url("/agents/edit", agent=name, saved=True))


@router.post("/agents/remove")
async def remove(visit: WithAgents, agent: Field) -> Response:
    await roster.remove_agent(visit.session, NamedAgent(agent))
    return see_other("/agents" if await roster.are_on(visit.session.core) else "/")


async def _form_page(
    visit: Visit,
    name: str,
    typed: Fields,
    base: Fields | None,
    *,
    problem: str | None = None,
    failure: CodewellError | None = None,
    is_saved: bool = False,
) -> Response:
    """A new agent has no `base`."""
    return visit.render(
        "agent.html",
        failure=failure,
        name=name,
        typed=typed,
        base=base,
        problem=problem,
        is_saved=is_saved,
        providers=roster.PROVIDERS,
        slots=roster.SLOTS,
        roles=(await roster.list_agents(visit.session)).roles,
    )
