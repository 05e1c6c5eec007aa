"""Skills: the instructions for a phase of work, and whether they match the `SKILL.md` files."""

import hashlib
from dataclasses import dataclass, field, replace

from codewell.errors import InvalidInput, NotFound
from codewell.features.memory.model.kinds.projects import Skill
from codewell.features.memory.model.records import TEAM, Record, Selection
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.names import checked_name
from codewell.model.paths import path_filter
from codewell.service.core import Session
from codewell.service.repos.snapshots import open_snapshots

USUAL_LAYER = "phase-active"
FILE_NAME = "skill.md"  # in any letter case; its folder names the skill


@dataclass(frozen=True)
class SkillsSync:
    in_sync: list[str]
    diverged: list[str]
    missing_from_db: list[str]
    missing_from_disk: list[str]
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SyncRequest:
    skills: dict[str, str]  # the text by name
    layer: str = USUAL_LAYER
    dry_run: bool = False


def digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


def _digests(content: str) -> set[str]:
    """Of each way in which the same text gets saved, since a caller hashes a file's bytes."""
    plain = content.removeprefix("\ufeff").replace("\r\n", "\n")
    return {
        digest(mark + text)
        for mark in ("", "\ufeff")
        for text in (content, plain, plain.replace("\n", "\r\n"))
    }


def _slug(name: str) -> str:
    return checked_name(name, "a skill's name")


def _put(ledger: Ledger, slug: str, content: str, layer: str, expected: int | None = None) -> Record[Skill]:
    skill = Skill(_slug(slug), checked_name(layer, "a layer"), content)
    return ledger.put(skill, TEAM, skill.phase_slug, expected_version=expected)


write = writes(_put)


@reads
def get(ledger: Ledger, slug: str) -> Record[Skill]:
    if found := ledger.find(Skill, TEAM, _slug(slug)):
        return found
    known = ", ".join(one.row.key for one in ledger.select(Skill, order="key", limit=100))
    raise NotFound(f"there is no skill {slug}; the skills are: {known or 'none'}")


def _compare(ledger: Ledger, hashes: dict[str, str]) -> SkillsSync:
    on_disk = {_slug(name): value.strip().lower() for name, value in hashes.items()}
    stored = {one.row.key: _digests(one.body.content) for one in ledger.select(Skill, Selection(TEAM))}
    both = sorted(on_disk.keys() & stored.keys())
    return SkillsSync(
        in_sync=[name for name in both if on_disk[name] in stored[name]],
        diverged=[name for name in both if on_disk[name] not in stored[name]],
        missing_from_db=sorted(on_disk.keys() - stored.keys()),
        missing_from_disk=sorted(stored.keys() - on_disk.keys()),
    )


async def verify(
    session: Session, hashes: dict[str, str] | None, repo: str | None, path: str | None
) -> SkillsSync:
    if hashes is not None:
        return await reads(_compare)(session, hashes)
    opening = await open_snapshots(session, repo, None, as_served=True)
    hashes, is_within = {}, path_filter(path or ".")
    for opened in opening.opened:
        files = [
            f
            for f in opened.view.files.values()
            if f.path.lower().endswith(f"/{FILE_NAME}") and is_within(f.path)
        ]
        for file, text in zip(files, await opened.view.contents.texts(files), strict=True):
            name, found = file.path.split("/")[-2].lower(), digest(text.decode())
            if hashes.setdefault(name, found) != found:
                raise InvalidInput(f"two different skills are named {name}; choose one with repo or path")
    return replace(await reads(_compare)(session, hashes), warnings=opening.warnings)


@writes
def sync(ledger: Ledger, request: SyncRequest) -> SkillsSync:
    """Stores what differs, and answers with how things stood before. It deletes nothing."""
    texts = {_slug(name): text for name, text in request.skills.items()}
    before = _compare(ledger, {name: digest(text) for name, text in texts.items()})
    for name in [] if request.dry_run else [*before.diverged, *before.missing_from_db]:
        earlier = ledger.find(Skill, TEAM, name)
        _put(ledger, name, texts[name], earlier.body.layer if earlier else request.layer)
    return before
