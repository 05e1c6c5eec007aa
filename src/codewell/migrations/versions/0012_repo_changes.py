"""The number of each repository's latest change."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "repo_changes",
        sa.Column("repo_id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False, index=True),
    )
