"""People, agents, projects and the local time, as a call, its token or the settings give them."""

from datetime import UTC, date, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from codewell.errors import InvalidInput, Misconfigured
from codewell.features.memory.model.records import TEAM
from codewell.features.memory.settings import MemorySettings
from codewell.service.callers import Caller
from codewell.service.core import Core, Session

ALL = "*"
FALLBACK_PROJECT = "default"
MAX_NAME_CHARS = 120


def settings_of(core: Core) -> MemorySettings:
    return core.settings.section(MemorySettings)


def checked_name(name: str, what: str, *, keep_case: bool = False) -> str:
    """Letter case and surrounding space make no difference to a name."""
    name = name.strip()
    if (
        not 0 < len(name) <= MAX_NAME_CHARS
        or not name.isprintable()
        or "/" in name
        or name in (ALL, ".", "..")
    ):
        raise InvalidInput(f"{name[:80]!r} cannot be {what}; give 1 to {MAX_NAME_CHARS} characters without /")
    return name if keep_case else name.lower()


def person_of(core: Core, caller: Caller) -> str:
    return (settings_of(core).user if caller.is_local else caller.id).lower()


def agent_of(session: Session, named: str | None = None) -> str:
    default = session.caller.agent or settings_of(session.core).agent
    return checked_name(named or default, "an agent")


def agent_scope(session: Session, named: str | None) -> str:
    return f"agent:{agent_of(session, named)}"


def project_of(session: Session, named: str | None) -> str | None:
    name = named or session.caller.project or settings_of(session.core).project
    return checked_name(name, "a project") if name and name != ALL else None


def project_scope(session: Session, named: str | None) -> str:
    """For what always belongs to a project."""
    return f"project:{project_of(session, named) or FALLBACK_PROJECT}"


def home_scope(session: Session, named: str | None) -> str:
    """For what belongs to a project if there is one, and else to the team."""
    name = project_of(session, named)
    return f"project:{name}" if name else TEAM


def reach(session: Session, named: str | None) -> list[str] | None:
    """The scopes to look in: a project and the team, or all."""
    name = project_of(session, named)
    return [TEAM, f"project:{name}"] if name else None


def name_in(scope: str) -> str:
    return scope.partition(":")[2]


def local_now(core: Core) -> datetime:
    return datetime.now(UTC).astimezone(_zone(core))


def local_day(core: Core, given: date | None = None) -> str:
    return (given or local_now(core).date()).isoformat()


def _zone(core: Core) -> tzinfo | None:
    name = settings_of(core).timezone
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Misconfigured(f"CODEWELL_TIMEZONE is {name!r}; use a name such as Europe/Oslo or UTC") from None
