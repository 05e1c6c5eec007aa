"""An agent as one editor holds it: its settings and its identity, each a field of text."""

from codewell.errors import Conflict, InvalidInput
from codewell.features.agents.model import AgentInfo, AgentRequest
from codewell.features.agents.service import roster
from codewell.features.agents.service.roster import PROVIDERS, SLOTS
from codewell.features.memory.model.edits import Fields, merge
from codewell.features.memory.model.kinds.residents import Identity
from codewell.service.core import Session
from codewell.service.repos import catalogue
from codewell.settings import comma_list

BLANK: Fields = {
    "description": "",
    "provider": PROVIDERS[0],
    "model": "",
    "base_url": "",
    "letta_agent_id": "",
    "role": "assistant",
    "max_steps": "20",
    "repos": catalogue.ALL,
}


async def read(session: Session, name: str) -> tuple[AgentInfo, Fields, dict[str, int]]:
    """Also the version of each slot that has been written."""
    info = await roster.describe(session, await roster.find(session.core, name))
    written = await roster.read_identity(session, info.name)
    fields = {field: str(getattr(info, field) or blank) for field, blank in BLANK.items()}
    fields["repos"] = catalogue.ALL if info.repos is None else ", ".join(info.repos)
    fields |= dict.fromkeys(SLOTS, "") | {one.body.slot: one.body.content for one in written}
    return info, fields, {one.body.slot: one.row.version for one in written}


async def add(session: Session, name: str, typed: Fields) -> None:
    wanted = _request(name, typed)
    if name.strip().lower() not in await session.core.database.read(roster.all_agents, session.core):
        await roster.save_agent(session, wanted)
    elif _request(name, (await read(session, name))[1]) != wanted:  # or else the form was sent twice
        raise Conflict(f"there is an agent {name} already; open it to change it")


async def change(session: Session, name: str, base: Fields, typed: Fields) -> None:
    """Saves what differs from `base`, merged with what others have saved since."""
    session.caller.require_owner("change an agent")
    _, current, versions = await read(session, name)
    merged = merge(current | base, typed, current, texts=SLOTS)
    rewritten = [Identity(slot, merged[slot]) for slot in SLOTS if merged[slot] != current[slot]]
    for one in rewritten:  # before anything is saved
        one.check()
    if any(merged[field] != current[field] for field in BLANK):
        await roster.save_agent(session, _request(name, merged))
    for one in rewritten:
        await roster.write_identity(session, name, one.slot, one.content, versions.get(one.slot, 0))


def _request(name: str, fields: Fields) -> AgentRequest:
    provider = next((one for one in PROVIDERS if one == fields["provider"]), None)
    if not provider or not fields["max_steps"].isdecimal():
        raise InvalidInput(f"provider is one of {', '.join(PROVIDERS)}, and max_steps is a number")
    return AgentRequest(
        name,
        provider,
        fields["model"],
        fields["role"],
        fields["description"],
        base_url=fields["base_url"] if provider == "openai-compatible" else "",
        letta_agent_id=fields["letta_agent_id"] if provider == "letta" else "",
        repos=comma_list(fields["repos"]),
        max_steps=int(fields["max_steps"][:9]),
    )
