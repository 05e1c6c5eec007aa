"""Vectors, in a table for each embedder and size so that two models never mix.

A key is 64 bits of the hash of the text embedded. Numbers are 16-bit floats.
"""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    delete,
    func,
    select,
    update,
)
from sqlalchemy.types import TypeEngine

from codewell.embeddings.base import Vectors
from codewell.store.sql import hold, slices, upsert
from codewell.store.tables import snapshots, vector_tables


class VectorTable:
    """Packed bytes, which any database can hold. PostgreSQL overrides the parts that pgvector does."""

    byte_order = "<"

    def __init__(self, embedder: str, dimensions: int) -> None:
        self.embedder, self.dimensions = embedder, dimensions
        self.name = f"vectors_{hashlib.sha256(embedder.encode()).hexdigest()[:16]}_{dimensions}"
        key_type = BigInteger().with_variant(Integer, "sqlite")  # there, INTEGER makes it the row id
        self.table = Table(
            self.name,
            MetaData(),
            Column("key", key_type, primary_key=True, autoincrement=False),
            Column("embedding", self.column_type(), nullable=False),
        )

    @classmethod
    @cache
    def of(cls, *arguments: Any) -> Self:
        """One for the same arguments, so that its statements are compiled once."""
        return cls(*arguments)

    def column_type(self) -> TypeEngine[Any]:
        return LargeBinary()

    def encode(self, vector: Vectors) -> object:
        return vector.astype("<f2").tobytes()

    def as_bytes(self) -> ColumnElement[bytes]:
        return self.table.c.embedding

    @property
    def can_search(self) -> bool:
        """Whether `Database.index_vectors` and `nearest` work here."""
        return False

    def nearest(self, connection: Connection, query: Vectors, count: int) -> dict[int, float]:
        """Similarity by key."""
        raise NotImplementedError

    def create(self, connection: Connection) -> None:
        hold(connection, self.name)
        self.table.create(connection, checkfirst=True)
        row = {"embedder": self.embedder, "dimensions": self.dimensions, "unused_since": None}
        upsert(connection, vector_tables, [row], replace=["unused_since"])

    def retire_if_unused(self, connection: Connection, now: float, patience: float) -> int:
        """Deletes its vectors once no snapshot has had them for `patience` seconds, and says how many went.

        The empty table stays, since another process may be about to read it.
        """
        hold(connection, self.name)
        listed = vector_tables.c.embedder == self.embedder, vector_tables.c.dimensions == self.dimensions
        users = snapshots.c.embedder == self.embedder, snapshots.c.dimensions == self.dimensions
        if connection.scalar(select(snapshots.c.id).where(*users).limit(1)):
            since = None
        else:
            since = connection.scalar(select(vector_tables.c.unused_since).where(*listed)) or now
        if since is None or now - since < patience:
            connection.execute(update(vector_tables).where(*listed).values(unused_since=since))
            return 0
        connection.execute(delete(vector_tables).where(*listed))
        return connection.execute(delete(self.table)).rowcount

    def put(self, connection: Connection, keys: Sequence[int], vectors: Vectors) -> None:
        # In key order, so that two writers of the same vectors cannot deadlock.
        rows = [{"key": keys[row], "embedding": self.encode(vectors[row])} for row in np.argsort(keys)]
        upsert(connection, self.table, rows)

    def present(self, connection: Connection, keys: Iterable[int]) -> set[int]:
        key = self.table.c.key
        return {
            found for part in slices(keys) for found in connection.scalars(select(key).where(key.in_(part)))
        }

    def get(
        self, connection: Connection, keys: Iterable[int]
    ) -> tuple[NDArray[np.int64], NDArray[np.float16]]:
        """The keys that are there, in order, and their vectors."""
        key = self.table.c.key
        rows = [
            row
            for part in slices(sorted(keys))
            for row in connection.execute(
                select(key, self.as_bytes()).where(key.in_(part)).order_by(key)
            ).all()
        ]
        numbers = np.frombuffer(b"".join(row[1] for row in rows), dtype=f"{self.byte_order}f2")
        found = np.array([row[0] for row in rows], dtype=np.int64)
        return found, numbers.reshape(-1, self.dimensions).astype(np.float16)

    def count(self, connection: Connection) -> int:
        return connection.execute(select(func.count()).select_from(self.table)).scalar_one()

    def keys(self, connection: Connection) -> NDArray[np.int64]:
        return np.fromiter(connection.scalars(select(self.table.c.key)), dtype=np.int64)

    def remove(self, connection: Connection, keys: Iterable[int]) -> None:
        for part in slices(keys):
            connection.execute(delete(self.table).where(self.table.c.key.in_(part)))


def list_tables(connection: Connection) -> list[tuple[str, int]]:
    """Embedder and dimensions of each table that is not retired."""
    rows = connection.execute(select(vector_tables.c.embedder, vector_tables.c.dimensions))
    return [(embedder, dimensions) for embedder, dimensions in rows]
