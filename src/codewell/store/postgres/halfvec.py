"""Vectors in pgvector, and their HNSW index.

The extension's names are written with their schema, which hosts often leave off the `search_path`.
"""

import logging
from typing import Any

from pgvector.sqlalchemy import HALFVEC
from psycopg.errors import Diagnostic, InsufficientPrivilege, InvalidSchemaName
from sqlalchemy import ColumnElement, Connection, Double, LargeBinary, exc, func, literal_column, select, text
from sqlalchemy.types import TypeEngine

from codewell.embeddings.base import Vectors
from codewell.errors import Misconfigured
from codewell.store.vectors import VectorTable

MIN_PGVECTOR = (0, 8)  # for iterative index scans
MAX_HNSW_DIMENSIONS = 4000

log = logging.getLogger("codewell")

# A graph that outgrows `maintenance_work_mem`, 64 MB by default, is built many times slower. The server
# does not tell how much memory it has, but `effective_cache_size` is commonly half of it or more.
# Without parallel workers the graph takes only what it needs, and none of a container's small /dev/shm.
_SETTINGS_FOR_BUILDING = """
    SELECT set_config('maintenance_work_mem', greatest(
               pg_size_bytes(current_setting('maintenance_work_mem')),
               pg_size_bytes(current_setting('effective_cache_size')) / 4
           ) / 1024 || 'kB', false),
           set_config('max_parallel_maintenance_workers', '0', false),
           set_config('statement_timeout', '0', false),
           set_config('lock_timeout', '0', false)
"""
_SETTINGS_FOR_SEARCHING = """
    SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', '200', true)
"""


def find_pgvector(connection: Connection) -> str | None:
    """Its schema, quoted for SQL, if it is enabled in this database."""
    found = connection.execute(
        text(
            "SELECT extversion, extnamespace::regnamespace::text, "
            "has_schema_privilege(extnamespace, 'USAGE'), quote_ident(current_user) "
            "FROM pg_extension WHERE extname = 'vector'"
        )
    ).first()
    if found is None:
        return None
    version, schema, is_usable, role = found
    if _is_too_old(version):
        raise Misconfigured(
            f"this database has pgvector {version}; install pgvector 0.8 or later, "
            "and have a superuser run ALTER EXTENSION vector UPDATE"
        )
    if not is_usable:
        raise Misconfigured(
            f"pgvector is in a schema that this role may not use; "
            f"have a superuser run GRANT USAGE ON SCHEMA {schema} TO {role}"
        )
    return str(schema)


def enable_pgvector(connection: Connection) -> str:
    version = connection.scalar(
        text("SELECT default_version FROM pg_available_extensions WHERE name = 'vector'")
    )
    if version is None or _is_too_old(version):
        raise Misconfigured(
            f"this PostgreSQL server has {f'pgvector {version}' if version else 'no pgvector'}; "
            "install pgvector 0.8 or later, or use the pgvector/pgvector image"
        )
    try:
        connection.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
    except exc.DBAPIError as error:
        if not isinstance(error.orig, InsufficientPrivilege | InvalidSchemaName):
            raise
        raise Misconfigured(
            "pgvector is not enabled in this database; have a superuser run CREATE EXTENSION vector"
        ) from error
    schema = find_pgvector(connection)
    assert schema
    return schema


def _is_too_old(version: str) -> bool:
    return tuple(map(int, version.split(".")[:2])) < MIN_PGVECTOR


class _Halfvec(HALFVEC):
    cache_ok = True

    def __init__(self, dim: int, pgvector_schema: str) -> None:
        super().__init__(dim)
        self.pgvector_schema = pgvector_schema

    def get_col_spec(self, **_options: Any) -> str:
        return f"{self.pgvector_schema}.halfvec({self.dim})"


class HalfvecTable(VectorTable):
    byte_order = ">"

    def __init__(self, embedder: str, dimensions: int, pgvector_schema: str) -> None:
        self._pgvector = pgvector_schema
        super().__init__(embedder, dimensions)
        self._index = f"{self.name}_hnsw"

    def column_type(self) -> TypeEngine[Any]:
        return _Halfvec(self.dimensions, self._pgvector)

    def encode(self, vector: Vectors) -> object:
        return vector

    def as_bytes(self) -> ColumnElement[bytes]:
        # The wire format is four bytes of header, then the numbers.
        sent = literal_column(f"{self._pgvector}.halfvec_send(embedding)", LargeBinary)
        return func.substr(sent, 5, type_=LargeBinary)

    @property
    def can_search(self) -> bool:
        return self.dimensions <= MAX_HNSW_DIMENSIONS

    def nearest(self, connection: Connection, query: Vectors, count: int) -> dict[int, float]:
        connection.execute(text(_SETTINGS_FOR_SEARCHING))
        negated_product = self.table.c.embedding.op(f"OPERATOR({self._pgvector}.<#>)", return_type=Double)
        distance = negated_product(query).label("distance")
        rows = connection.execute(select(self.table.c.key, distance).order_by(distance).limit(count))
        return {key: -negated for key, negated in rows}

    def has_index(self, connection: Connection) -> bool:
        """A build that was interrupted leaves an invalid one, which no query uses."""
        question = text("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(:index)")
        return bool(connection.scalar(question, {"index": self._index}))

    def build_index(self, connection: Connection) -> None:
        """Blocks no write. Takes a session of its own, outside any transaction, that is closed afterwards."""
        # The lock is this session's, since the server goes on building after its client has died.
        is_alone = connection.scalar(select(func.pg_try_advisory_lock(func.hashtextextended(self._index, 0))))
        if not is_alone or self.has_index(connection):
            return
        connection.execute(text(_SETTINGS_FOR_BUILDING))
        connection.connection.add_notice_handler(_warn_of_memory)
        connection.execute(text(f"DROP INDEX CONCURRENTLY IF EXISTS {self._index}"))
        connection.execute(
            text(
                f"CREATE INDEX CONCURRENTLY {self._index} ON {self.name} "
                f"USING hnsw (embedding {self._pgvector}.halfvec_ip_ops)"
            )
        )


def _warn_of_memory(notice: Diagnostic) -> None:
    if "maintenance_work_mem" in (notice.message_primary or ""):
        log.warning("the vector index will be slow to build: %s", notice.message_primary)
