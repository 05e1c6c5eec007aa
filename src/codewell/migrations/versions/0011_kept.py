"""Notes that an owner has also added by hand a repository that came with an organisation."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("repos", sa.Column("kept", sa.Boolean, nullable=False, server_default=sa.false()))
