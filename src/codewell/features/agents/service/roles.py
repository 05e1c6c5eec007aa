"""A role is a named set of tools. Two are built in, and an owner may redefine them or add more."""

import re

from sqlalchemy import Connection

from codewell.errors import InvalidInput
from codewell.features.agents.service.toolbox import Toolbox
from codewell.features.memory.model.kinds.residents import DEFAULT_ROLE, MAX_FIELD_CHARS, AgentRole
from codewell.features.memory.model.records import Record, decode
from codewell.features.memory.service import records as memory
from codewell.features.memory.store import records
from codewell.features.memory.store.rows import EVERYTHING, TEAM
from codewell.service.callers import Role
from codewell.service.core import Session

_READING = """search_code traverse_code_graph read_code outline_code find_related_code analyze_change_impact
get_code_history get_index_status read_core_memory archival_memory_search search_signals search_lessons
search_touchstones read_doc list_docs search_jottings read_jotting list_code_notes search_sessions
search_transcripts""".split()  # noqa: SIM905
_KEEPING = """write_core_memory update_open_threads write_pending_thoughts write_signal record_lesson
record_touchstone add_portrait_signal send_to_agent""".split()  # noqa: SIM905

BUILT_IN = (
    AgentRole(DEFAULT_ROLE, [*_READING, *_KEEPING], "Reads code and memory, and keeps its own memory."),
    AgentRole("reader", _READING, "Reads code and memory, and writes nothing."),
)

_NAME = re.compile(r"\w[\w.-]{0,59}")


def plain_name(name: str, what: str) -> str:
    if not _NAME.fullmatch(name := name.strip().lower()):
        raise InvalidInput(f"{name[:80]!r} cannot be {what}'s name; give 1 to 60 letters, digits or . _ -")
    return name


def all_roles(connection: Connection) -> dict[str, AgentRole]:
    rows = records.matching(connection, [AgentRole.kind], EVERYTHING, "key")
    return {role.name: role for role in (*BUILT_IN, *(decode(AgentRole, row.body) for row in rows))}


async def register(
    session: Session, toolbox: Toolbox, name: str, tools: list[str], description: str
) -> Record[AgentRole]:
    """A group's name stands for the tools that it has now, less those that agents must be granted by name."""
    session.caller.require_owner("register a role")
    if len(description) > MAX_FIELD_CHARS:
        raise InvalidInput(f"a description has {MAX_FIELD_CHARS} characters at most")
    specs = toolbox.specs
    chosen: list[str] = []
    for given in (tool.strip().lower() for tool in tools):
        if given in specs and specs[given].roles == {Role.OWNER}:
            raise InvalidInput(f"{given} is for owners alone, and no agent can be granted it")
        if given in specs:
            chosen.append(given)
        elif group := [spec for spec in specs.values() if spec.group == given]:
            chosen += [spec.name for spec in group if Role.AGENT in spec.roles]
        else:
            groups = ", ".join(sorted({spec.group for spec in specs.values()}))
            raise InvalidInput(f"there is no tool or group {given[:80]!r}; the groups are {groups}")
    role = AgentRole(plain_name(name, "a role"), list(dict.fromkeys(chosen)), description)
    return await memory.put(session, role, TEAM, role.name)
