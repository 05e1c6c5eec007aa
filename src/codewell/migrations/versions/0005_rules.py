"""The ignore rules that each snapshot was made under."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("snapshots", sa.Column("rules", sa.Text, nullable=False, server_default=""))
