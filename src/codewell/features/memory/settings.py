"""Memory's settings, and the groups of tools that switch it on."""

from typing import Annotated

from msgspec import Meta, field

from codewell.settings import Section, Settings, comma_list

# The groups of tools that keep records. With none of them on, memory has no routes, pages or chores.
MEMORY_GROUPS = frozenset(
    """agents brief builds hub jottings knowledge memory notecards phase portraits sessions signals skills
    t4""".split()  # noqa: SIM905
)


class MemorySettings(Section, frozen=True, kw_only=True):
    """Memory"""

    agent: Annotated[
        str, Meta(description="The agent meant when neither a call nor its token names one.")
    ] = "assistant"
    project: Annotated[
        str | None, Meta(description="The project meant when neither a call nor its token names one.")
    ] = None
    user: Annotated[
        str, Meta(description="The name under which this machine's CLI and stdio server read and write.")
    ] = "local"
    timezone: Annotated[
        str | None,
        Meta(description="For dates in briefs and notes, as `Europe/Oslo`. Default: the system's."),
    ] = None
    phase_gates: Annotated[
        str | None,
        Meta(description='Replaces the phases and their prerequisites: `{"plan": [], "ship": ["review"]}`.'),
    ] = None
    transcript_days: Annotated[float, Meta(gt=0, description="How long transcripts are kept.")] = 45
    s3_bucket: Annotated[
        str | None,
        Meta(description="Keeps Jottings images here, not in the home folder. Needs `codewell[s3]`."),
    ] = field(name="S3_BUCKET_NAME", default=None)


def groups_on(settings: Settings) -> frozenset[str]:
    """Those of `MEMORY_GROUPS` that are switched on."""
    named = comma_list(settings.toolsets.lower())
    return MEMORY_GROUPS if "all" in named else MEMORY_GROUPS.intersection(named)
