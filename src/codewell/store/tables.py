"""Repositories and their index. All but `repos` can be rebuilt from the sources."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from codewell.store.tables import metadata


def repo_id(*, primary_key: bool = False) -> Column[str]:
    key = ForeignKey("repos.id", ondelete="CASCADE")
    return Column("repo_id", Text, key, nullable=False, primary_key=primary_key, index=not primary_key)


repos = Table(
    "repos",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("source", Text, nullable=False),
    Column("machine", Text, nullable=False),
    Column("registered", Boolean, nullable=False),
    Column("default_ref", Text),
    Column("pinned", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
)

# Wide columns come last, and the most read of them first: SQLite reads a row from its start.
blobs = Table(
    "blobs",
    metadata,
    Column("key", Text, primary_key=True),
    Column("language", Text, nullable=False),
    Column("skipped", Text),
    Column("note", Text),
    Column("chunks", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("layout", LargeBinary, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    Column("facts", LargeBinary, nullable=False),
    Column("text", LargeBinary, nullable=False),
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("id", Text, primary_key=True),
    repo_id(),
    Column("commit_id", Text),
    Column("dirty", Boolean, nullable=False),
    Column("analyser", Text, nullable=False),
    Column("indexed_at", Double, nullable=False),
    Column("files", Integer, nullable=False),
    Column("chunks", Integer, nullable=False),
    Column("embedder", Text),
    Column("dimensions", Integer),
    Column("embedded", Integer, nullable=False),
    Column("embed_error", Text),
    Column("released_at", Double, nullable=False),  # when a ref last let go of it
    Column("rules", Text, nullable=False, server_default=""),
    Column("retry_at", Double),
)

manifests = Table(
    "manifests",
    metadata,
    Column("snapshot_id", Text, ForeignKey("snapshots.id", ondelete="CASCADE"), primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)

histories = Table(
    "histories",
    metadata,
    repo_id(primary_key=True),
    Column("commit_id", Text, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)

refs = Table(
    "refs",
    metadata,
    repo_id(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("label", Text, nullable=False),
    Column("snapshot_id", Text, ForeignKey("snapshots.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("checked_at", Double, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("ref", Text, nullable=False),
    Column("commit_id", Text),
    Column("started_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("error", Text),
)

vector_tables = Table(
    "vector_tables",
    metadata,
    Column("embedder", Text, primary_key=True),
    Column("dimensions", Integer, primary_key=True),
)
