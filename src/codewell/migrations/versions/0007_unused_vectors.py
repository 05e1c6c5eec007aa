"""Notes when a model's vectors fell out of use."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("vector_tables", sa.Column("unused_since", sa.Double))
