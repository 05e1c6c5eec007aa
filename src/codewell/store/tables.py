"""The core's declared schema. A test checks that the migrations reproduce it.

Times are Unix seconds. Vector tables are made on demand; see `codewell.store.vectors`.
All can be rebuilt but what is registered, who may come in, and the audit log.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
)

metadata = MetaData()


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
    Column("host", Text),
    Column("host_id", BigInteger),
    Column("visibility", Text),
    Column("followed", Boolean, nullable=False, server_default=false()),
    Column("org_id", Text),
    Column("pushed_at", Double),
    Column("kept", Boolean, nullable=False, server_default=false()),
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
    Column("projects", LargeBinary),  # what its manifests say, once they have been read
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
    Column("unused_since", Double),  # when it was first seen that no snapshot has these vectors
)


tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("user_id", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("grants", JSON(none_as_null=True)),
    Column("project", Text),
    Column("agent", Text),
    Column("powers", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
    Column("revoked_at", Double),
    Column("patterns", JSON(none_as_null=True)),
    Column("orgs", JSON(none_as_null=True)),
    Column("parent", Text),
    Column("label", Text),
    Column("client_id", Text),
    Column("audience", Text),
)

syncs = Table(
    "syncs",
    metadata,
    repo_id(primary_key=True),
    Column("polled_at", Double, nullable=False),
    Column("track", JSON, nullable=False),
    Column("host", Text),
    Column("host_id", BigInteger),
    Column("host_name", Text),
    Column("requested", BigInteger, nullable=False),
    Column("fetched", BigInteger, nullable=False),
    Column("done", BigInteger, nullable=False),
    Column("rebuild", Boolean, nullable=False),
    Column("wanted", JSON, nullable=False),
    Column("waiting_since", Double),
    Column("attempts", BigInteger, nullable=False),
    Column("tried_at", Double, nullable=False),
    Column("synced_at", Double),
    Column("failures", Integer, nullable=False),
    Column("retry_at", Double, nullable=False),
    Column("error", Text),
)

repo_changes = Table(
    "repo_changes",
    metadata,
    Column("repo_id", Text, primary_key=True),  # it stays, to say that the repository was removed
    Column("number", BigInteger, nullable=False, index=True),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("guid", Text, nullable=False, index=True),
    Column("event", Text, nullable=False),
    Column("repo_id", Text, ForeignKey("repos.id", ondelete="CASCADE"), index=True),
    Column("host_name", Text),
    Column("ref", Text),
    Column("commit_id", Text),
    Column("skipped", Text),
    Column("received_at", Double, nullable=False),
)

orgs = Table(
    "orgs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("host", Text, nullable=False),
    Column("host_id", BigInteger, nullable=False),
    Column("name", Text, nullable=False),
    Column("include", JSON, nullable=False),
    Column("exclude", JSON, nullable=False),
    Column("forks", Boolean, nullable=False),
    Column("archived", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("requested", BigInteger, nullable=False),
    Column("done", BigInteger, nullable=False),
    Column("listed", Integer, nullable=False),
    Column("listed_at", Double),
    Column("failures", Integer, nullable=False),
    Column("retry_at", Double, nullable=False),
    Column("error", Text),
    Column("warnings", JSON, nullable=False),
)

host_apps = Table(
    "host_apps",
    metadata,
    Column("host", Text, primary_key=True),
    Column("sealed", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

reviews = Table(
    "reviews",
    metadata,
    repo_id(primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("requested_at", Double, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("retry_at", Double, nullable=False),
    Column("error", Text),
)

tallies = Table(
    "tallies",
    metadata,
    Column("name", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
    Column("last_at", Double, nullable=False),
)

alerts = Table(
    "alerts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("service", Text, nullable=False),
    Column("repo_id", Text, ForeignKey("repos.id", ondelete="CASCADE")),
    Column("message", Text, nullable=False),
    Column("opened_at", Double, nullable=False),
    Column("resolved_at", Double),
)


sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("token_digest", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("details", Text),
)

people = Table(
    "people",
    metadata,
    Column("id", Text, primary_key=True),
    Column("provider", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("account", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("secrets", Text),
    Column("subjects", JSON, nullable=False),
    Column("grants", JSON, nullable=False),
    Column("signed_in_at", Double, nullable=False),
    Column("checked_at", Double, nullable=False),
    Column("failed_at", Double, nullable=False),
    Column("error", Text),
    Column("noticed_at", Double, nullable=False),
    Column("doubted_at", Double, nullable=False),
)

access_rules = Table(
    "access_rules",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("patterns", JSON, nullable=False),
    Column("pinned", Text),
)

oauth_clients = Table(
    "oauth_clients",
    metadata,
    Column("id", Text, primary_key=True),
    Column("registration", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("actor", Text),
    Column("action", Text, nullable=False),
    Column("subject", Text),
    Column("detail", Text, nullable=False),
    Column("address", Text),
    Column("at", Double, nullable=False, index=True),
)
