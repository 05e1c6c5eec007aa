"""Transcripts, and the commands."""

import asyncio
import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from codewell.features.memory.model.claude_code import read_messages
from codewell.features.memory.service import transcripts
from tests.support.memory import TOKENS
from tests.support.repos import write_files
from tests.support.running import http_client

KEY = "sk-ant-" + "a1B2" * 8
SKILL = "Read the plan aloud, then build only the slice that was chosen: café.\n"


def line(uuid, content, role="user", days_ago=0, **more):
    at = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    said = {"role": role, "content": content}
    return json.dumps(
        {"type": role, "uuid": uuid, "sessionId": "s1", "timestamp": at, "message": said, **more}
    )


LINES = [
    json.dumps({"type": "summary", "summary": "A session"}),
    line("1", f"Why does the refund fail? My key is {KEY}"),
    line(
        "2",
        [{"type": "text", "text": "The refund lacks a currency \ud83d"}, {"type": "tool_use", "input": {}}],
        "assistant",
    ),
    line("3", [{"type": "tool_result", "content": "refund.py"}]),
    line("4", "A refund long ago", days_ago=46),
    line("5", "Caveat: refund", isMeta=True),
]


def test_a_line_cut_anywhere_is_reported_and_never_half_read():
    for length in range(1, len(LINES[2])):
        problems = []
        assert [m.id for m in read_messages(f"{LINES[1]}\n{LINES[2][:length]}", problems)] == ["1"]
        assert problems == ["line 2 is cut off, or is not JSON"]


async def test_transcripts_are_private_until_shared_and_expire(team, monkeypatch):
    said = [{**vars(m), "at": m.at.isoformat()} for m in read_messages("\n".join(LINES), [])]
    said[0]["content"] += f" or {KEY}"  # as from a client that does not redact
    async with http_client(team.url, TOKENS["member"]) as http:

        async def send(**options):
            return (await http.post("/api/memory/transcripts", json={"messages": said, **options})).json()

        assert await send() == {"added": 2, "known": 0, "expired": 1, "newly_shared": 0}
        found = await team.member.search_transcripts(query="refund")
        assert sorted(found.each("role")) == ["assistant", "user"] and KEY not in found.text
        assert (await team.member.search_transcripts(query="refund currency")).each("role") == ["assistant"]
        assert len((await http.get("/api/memory/transcripts")).json()["transcripts"]) == 2
        assert (await team.member.check_memory_health())["last_transcript_at"]
        assert not (await team.owner.search_transcripts(query="refund"))["results"]
        assert await send(shared=True) == {"added": 0, "known": 2, "expired": 1, "newly_shared": 2}
    assert len((await team.owner.search_transcripts(query="refund"))["results"]) == 2
    monkeypatch.setattr(transcripts, "_oldest_kept", lambda _core: time.time())
    assert not (await team.member.search_transcripts(query="refund"))["results"]
    assert "there is no" in await team.member.fails.get_record(record_id=found["results"][0]["id"])


@pytest.mark.one_database
async def test_the_commands(team, cli, tmp_path):
    def run(*arguments, **variables):
        return asyncio.to_thread(cli.run, *arguments, **variables)

    remote = {"CODEWELL_URL": team.url, "CODEWELL_TOKEN": TOKENS["member"]}
    whole = "\r\n".join(LINES)
    files = {"logs/a.jsonl": whole.encode("utf-16"), "logs/deep/b.jsonl": line("6", "Cut")[:-9]}
    write_files(
        tmp_path, files | {".claude/skills/Build/SKILL.md": SKILL.replace("\n", "\r\n").encode("cp1252")}
    )
    refused = await run("transcripts", "import", "logs", **remote)
    assert refused.returncode == 2 and "b.jsonl: line 1 is cut off" in refused.stderr
    imported = await run("transcripts", "import", "logs", "--skip-bad-lines", **remote)
    assert imported.stdout == "Messages: 2 added, 0 known already, 1 too old to keep.\n"

    assert (await run("skills", "sync", **remote)).stdout == "added: build\n"
    assert (await team.member.get_skill(phase_slug="build"))["content"] == SKILL

    await team.ren.write_pending_thoughts(thoughts="Finish \x1b[31mthe rounding")
    brief = (await run("brief", "--hook", **remote)).stdout
    assert "the rounding" in brief and "\x1b" not in brief
    failed = await run("brief", "--hook", **remote | {"CODEWELL_TOKEN": "wrong"})
    assert failed.returncode == 0 and "could not be read" in failed.stdout

    assert (await run("memory", "export", "all.jsonl")).stderr == "Exported 4 records.\n"
    assert (tmp_path / "all.jsonl").stat().st_mode & 0o777 == 0o600
    elsewhere = {"CODEWELL_HOME": str(tmp_path / "other")}
    assert "4 added" in (await run("memory", "import", "all.jsonl", **elsewhere)).stdout
    assert "café" in (await run("memory", "search", "slice", **elsewhere)).stdout
