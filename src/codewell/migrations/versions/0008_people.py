"""People who sign in, the rules that let them in, their own tokens, and the audit log."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for name in ("patterns", "orgs"):
        op.add_column("tokens", sa.Column(name, sa.JSON))
    for name in ("parent", "label", "client_id", "audience"):
        op.add_column("tokens", sa.Column(name, sa.Text))
    op.add_column("sign_ins", sa.Column("details", sa.Text))
    op.create_table(
        "people",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("provider", sa.Text, nullable=False),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("account", sa.Text, nullable=False, index=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("secrets", sa.Text),
        sa.Column("subjects", sa.JSON, nullable=False),
        sa.Column("grants", sa.JSON, nullable=False),
        sa.Column("signed_in_at", sa.Double, nullable=False),
        sa.Column("checked_at", sa.Double, nullable=False),
        sa.Column("failed_at", sa.Double, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("noticed_at", sa.Double, nullable=False),
        sa.Column("doubted_at", sa.Double, nullable=False),
    )
    op.create_table(
        "access_rules",
        sa.Column("subject", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("patterns", sa.JSON, nullable=False),
        sa.Column("pinned", sa.Text),
    )
    op.create_table(
        "oauth_clients",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("registration", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("actor", sa.Text),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("subject", sa.Text),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("address", sa.Text),
        sa.Column("at", sa.Double, nullable=False, index=True),
    )
