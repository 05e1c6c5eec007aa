"""Takes credentials out of the index, and records the ignore rules that each snapshot was made under.

What remains goes on answering, marked stale, until it has been analysed again. Its vectors are kept.
"""

import hashlib
import zlib
from typing import Any

import msgspec
import numpy as np
import sqlalchemy as sa
from alembic import op

from codewell.credentials import blank, is_credential_file

revision = "0005"
down_revision = "0004"

_AT_ONCE = 500


def upgrade() -> None:
    op.add_column("snapshots", sa.Column("rules", sa.Text, nullable=False, server_default=""))
    op.add_column("snapshots", sa.Column("retry_at", sa.Double))

    # Commits and stashes that were asked for, and replaced snapshots, may hold what was never published.
    op.execute(
        "DELETE FROM refs WHERE name NOT LIKE 'refs/heads/%' AND name NOT LIKE 'refs/tags/%' AND NOT EXISTS "
        "(SELECT 1 FROM repos WHERE repos.id = refs.repo_id AND repos.default_ref = refs.name)"
    )
    op.execute("DELETE FROM snapshots WHERE id NOT IN (SELECT snapshot_id FROM refs)")
    op.execute("DELETE FROM histories")  # the subjects of commits, which are read again with the files

    purge = _Purge(op.get_bind())
    for snapshot_id in purge.connection.scalars(sa.text("SELECT id FROM snapshots")).all():
        purge.clean_snapshot(snapshot_id)
    purge.remove_the_rest()


class _Purge:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self._clean: dict[str, str | None] = {}  # by blob: its summary, or None if it holds a token
        self._kept_blobs: set[str] = set()
        self._chunk_vectors: dict[str, bytes] = {}
        self._summary_vectors: set[int] = set()

    def clean_snapshot(self, snapshot_id: str) -> None:
        this = {"id": snapshot_id}
        packed = self.connection.scalar(sa.text("SELECT packed FROM manifests WHERE snapshot_id = :id"), this)
        files, left_out = msgspec.msgpack.decode(zlib.decompress(packed))
        self._scan([key for _, key, *_ in files if key not in self._clean])
        kept = []
        for file in files:
            path, key = file[:2]
            if is_credential_file(path):
                left_out.append({"path": path, "reason": "looks like a secret"})
            elif (summary := self._clean.get(key)) is None:
                left_out.append(
                    {"path": path, "reason": "holds a credential, and will be read again without it"}
                )
            else:
                kept.append(file)
                self._kept_blobs.add(key)
                self._summary_vectors.add(_vector_key(f"{path.rpartition('.')[0] or path}\n{summary}"))
        packed = zlib.compress(
            msgspec.msgpack.encode([kept, sorted(left_out, key=lambda note: note["path"])]), 1
        )
        self.connection.execute(
            sa.text("UPDATE manifests SET packed = :packed WHERE snapshot_id = :id"),
            this | {"packed": packed},
        )
        chunks = sum(file[3] for file in kept)
        self.connection.execute(
            sa.text(
                "UPDATE snapshots SET files = :files, chunks = :chunks, embedded = "
                "CASE WHEN embedded >= files + chunks THEN :units ELSE 0 END WHERE id = :id"
            ),
            this | {"files": len(kept), "chunks": chunks, "units": len(kept) + chunks},
        )

    def remove_the_rest(self) -> None:
        self._keep_only("blobs", self._kept_blobs)
        of_chunks = np.frombuffer(b"".join(self._chunk_vectors[key] for key in self._kept_blobs), "<i8")
        needed = self._summary_vectors.union(of_chunks.tolist())
        for embedder, dimensions in self.connection.execute(sa.text("SELECT * FROM vector_tables")).all():
            self._keep_only(
                f"vectors_{hashlib.sha256(embedder.encode()).hexdigest()[:16]}_{dimensions}", needed
            )

    def _scan(self, keys: list[str]) -> None:
        blobs = sa.table("blobs", sa.column("key"), sa.column("terms"), sa.column("text"))
        for start in range(0, len(keys), _AT_ONCE):
            query = sa.select(blobs).where(blobs.c.key.in_(keys[start : start + _AT_ONCE]))
            for key, terms, deflated in self.connection.execute(query).all():
                text = zlib.decompress(deflated).decode()
                _, _, self._chunk_vectors[key], summary, *_ = msgspec.msgpack.decode(terms)
                self._clean[key] = summary if blank(text) == text else None

    def _keep_only(self, name: str, keys: set[Any]) -> None:
        key_type = sa.Text if name == "blobs" else sa.BigInteger
        table = sa.table(name, sa.column("key", key_type))
        doomed = [key for key in self.connection.scalars(sa.select(table.c.key)).all() if key not in keys]
        for start in range(0, len(doomed), _AT_ONCE):
            self.connection.execute(table.delete().where(table.c.key.in_(doomed[start : start + _AT_ONCE])))


def _vector_key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
