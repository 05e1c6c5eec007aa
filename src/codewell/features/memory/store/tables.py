"""Memory. It cannot be rebuilt, so nothing here refers to the index's tables, or is swept with them."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    event,
)

from codewell.store.tables import metadata


def _record_id() -> Column[str]:
    return Column("record_id", Text, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True)


def _version() -> list[Column[str] | Column[float]]:
    return [
        Column("state", Text, nullable=False),
        Column("author", Text, nullable=False),
        Column("written_at", Double[float], nullable=False),
        Column("change_note", Text),
        Column("body", Text, nullable=False),
    ]


records = Table(
    "records",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("parent", Text),
    Column("audience", Text, nullable=False),
    Column("type", Text),
    Column("subject", Text),
    Column("status", Text),
    Column("created_by", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("tick", BigInteger, nullable=False),  # of its latest change; ticks are committed in order
    Column("version", Integer, nullable=False),
    *_version(),
    UniqueConstraint("kind", "scope", "key", name="uq_records_key"),
    Index("ix_records_parent", "parent", "kind"),
    Index("ix_records_tick", "kind", "tick"),
    Index("ix_records_created", "kind", "created_at"),
    Index("ix_records_subject", "kind", "subject", "created_at"),
    Index("ix_records_type", "kind", "type", "status", "created_at"),
)

# Those that a later one has superseded.
record_versions = Table(
    "record_versions", metadata, _record_id(), Column("version", Integer, primary_key=True), *_version()
)

record_vectors = Table(
    "record_vectors",
    metadata,
    _record_id(),
    Column("embedder", Text, primary_key=True),
    Column("dimensions", Integer, nullable=False),
    Column("packed", LargeBinary, nullable=False),  # a row of 16-bit floats for each piece of the text
)

# The few audiences in use, so that a reader's share of them can be a condition of a query.
record_audiences = Table("record_audiences", metadata, Column("audience", Text, primary_key=True))

record_clock = Table("record_clock", metadata, Column("tick", BigInteger, nullable=False))
event.listen(
    record_clock,
    "after_create",
    lambda table, connection, **_: connection.execute(table.insert().values(tick=0)),
)
