"""Keeps what a snapshot's manifests say."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("snapshots", sa.Column("projects", sa.LargeBinary))
