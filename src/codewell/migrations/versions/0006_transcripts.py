"""Blanks the secrets that an earlier release let into transcripts, in every version."""

import msgspec
import sqlalchemy as sa
from alembic import op

from codewell.credentials import blank_transcript

revision = "0006"
down_revision = "0005"

BATCH = 500

records = sa.table("records", sa.column("id"), sa.column("kind"), sa.column("body"))
versions = sa.table("record_versions", sa.column("record_id"), sa.column("version"), sa.column("body"))
vectors = sa.table("record_vectors", sa.column("record_id"))


def upgrade() -> None:
    connection = op.get_bind()
    transcripts = sa.select(records.c.id).where(records.c.kind == "transcript")
    connection.execute(vectors.delete().where(vectors.c.record_id.in_(transcripts)))
    ids = connection.scalars(transcripts).all()
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        latest = sa.select(records.c.id, records.c.body).where(records.c.id.in_(batch))
        for record_id, body in connection.execute(latest).all():
            if blanked := _blanked(body):
                connection.execute(records.update().where(records.c.id == record_id).values(body=blanked))
        earlier = sa.select(versions).where(versions.c.record_id.in_(batch))
        for record_id, version, body in connection.execute(earlier).all():
            if blanked := _blanked(body):
                this_one = versions.c.record_id == record_id, versions.c.version == version
                connection.execute(versions.update().where(*this_one).values(body=blanked))


def _blanked(body: str) -> str | None:
    """None if it holds no secret."""
    fields = msgspec.json.decode(body)
    content = blank_transcript(fields["content"])
    return (
        None if content == fields["content"] else msgspec.json.encode(fields | {"content": content}).decode()
    )
