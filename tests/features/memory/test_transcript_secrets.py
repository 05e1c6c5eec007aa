"""What is kept of Claude Code's files, and what becomes of transcripts that an older release stored."""

import json
import time

import pytest
from sqlalchemy import insert, select, text

from codewell import migrations
from codewell.features.memory.model.claude_code import read_messages
from codewell.features.memory.model.kinds import opened
from codewell.features.memory.model.kinds.sessions import Log, TranscriptLine
from codewell.features.memory.service import transcripts, transfer
from codewell.features.memory.service.rows import add_version, first_row
from codewell.features.memory.store import records
from codewell.features.memory.store.tables import record_vectors
from tests.support.credentials import sendgrid_key

TYPED = f"Try DB_PASS=sesame make café with {sendgrid_key()}"
BLANKED = "Try DB_PASS=[redacted] make café with [redacted]"


def said(content, role="user", **more):
    return {"type": role, "message": {"role": role, "content": content}, **more}


def queued(prompt, **more):
    attachment = {"type": "queued_command", "prompt": prompt, "commandMode": "prompt", **more}
    return {"type": "attachment", "attachment": attachment}


def blocks(*texts):
    return [{"type": "text", "text": one} for one in texts]


@pytest.mark.parametrize(
    ("event", "kept"),
    [
        (said("<bash-input>DB_PASS=sesame make</bash-input>"), "!DB_PASS=[redacted] make"),
        (said("<bash-stdout>a </bash-stdout> b</bash-stdout><bash-stderr></bash-stderr>"), None),
        (said("<local-command-stdout>Set the model</local-command-stdout>"), None),
        (said("<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>tax</command-args>"), "/fix tax"),
        (said(blocks("<ide_opened_file>a.py</ide_opened_file>", "Why?\n<system-reminder>\nx\n</system-reminder>")), "Why?"),
        (said("What does <bash-stdout> mean?"), "What does <bash-stdout> mean?"),
        (said(blocks("[Request interrupted by user for tool use]")), None),
        (said("<task-notification>done</task-notification>"), None),
        (said("Please review", origin={"kind": "peer"}), None),
        (said("Find the tax code", isSidechain=True), None),
        (said("It is in tax.py", "assistant", isSidechain=True), None),
        (said("This session is being continued", isCompactSummary=True), None),
        (said("API Error: 529", "assistant", isApiErrorMessage=True), None),
        (queued("Also the docs"), "Also the docs"),
        (queued(blocks("Also the docs"), origin={"kind": "human"}, source_uuid="q"), "Also the docs"),
        (queued("A task is done", commandMode="task-notification"), None),
        (queued("Please review", origin={"kind": "peer"}), None),
        ({"type": "queue-operation", "operation": "enqueue", "content": "Also the docs"}, None),
        ({"type": "attachment", "attachment": {"type": "todo_reminder"}}, None),
    ],
)  # fmt: skip
def test_the_users_words_are_what_a_person_typed(event, kept):
    line = json.dumps({"uuid": "1", "sessionId": "s", "timestamp": "2026-01-01T00:00:00.000Z", **event})
    problems = []
    messages = [(message.role, message.content) for message in read_messages(line, problems)]
    assert (messages, problems) == ([("user", kept)] if kept else [], [])


def store_as_typed(connection):
    """A transcript's line with two versions and a vector, and a log that is none of the scanner's business."""
    line = first_row(TranscriptLine("s", "user", TYPED), "person:a", "1", None, [], "a")
    log = first_row(Log(TYPED, time.strftime("%Y-%m-%d")), "team", None, None, [], "a")
    records.save(connection, [line, log])
    add_version(connection, opened(line), opened(line).body, "a", "shared", None)
    for row in (line, log):
        vector = {"record_id": row.id, "embedder": "e", "dimensions": 1, "packed": b"00"}
        connection.execute(insert(record_vectors), vector)
    return line, log


def texts_of(connection, row):
    versions = [
        *records.earlier_versions(connection, [row.id])[row.id],
        *records.by_ids(connection, [row.id]),
    ]
    bodies = [json.loads(version.body) for version in versions]
    return [body.get("content") or body["summary"] for body in bodies]


async def test_upgrading_blanks_stored_transcripts_and_an_old_export_does_not_bring_them_back(session):
    database, export = session.core.database, []
    line, log = await database.write(store_as_typed)
    await transfer.export(session, export.append)
    await database.write(lambda c: c.execute(text("UPDATE codewell_version SET version_num = '0005'")))
    await database.write(migrations.upgrade, "0006")

    assert await database.read(texts_of, line) == [BLANKED, BLANKED]
    assert await database.read(texts_of, log) == [TYPED]
    assert await database.read(lambda c: c.scalars(select(record_vectors.c.record_id)).all()) == [log.id]
    assert not (await transcripts.search(session, "sesame", 5)).records

    lines = [one.decode() for one in export]
    assert await transfer.import_(session, lines) == transfer.Transferred(unchanged=2)
    await database.write(records.erase, [line.id])
    assert (await transfer.import_(session, lines)).added == 1
    assert await database.read(texts_of, line) == [BLANKED, BLANKED]
