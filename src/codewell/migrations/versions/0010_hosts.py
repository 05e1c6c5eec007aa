"""Followed organisations, each repository's identity at its host, Apps, and pull requests to review."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("repos", sa.Column("host", sa.Text))
    op.add_column("repos", sa.Column("host_id", sa.BigInteger))
    op.add_column("repos", sa.Column("visibility", sa.Text))
    op.add_column("repos", sa.Column("followed", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("repos", sa.Column("org_id", sa.Text))
    op.add_column("repos", sa.Column("pushed_at", sa.Double))

    op.alter_column("syncs", "github_id", new_column_name="host_id")
    op.alter_column("syncs", "github_name", new_column_name="host_name")
    op.add_column("syncs", sa.Column("host", sa.Text))
    op.execute("UPDATE syncs SET host = 'github' WHERE host_name IS NOT NULL")
    op.alter_column("deliveries", "github_name", new_column_name="host_name")

    op.create_table(
        "orgs",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("host_id", sa.BigInteger, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("include", sa.JSON, nullable=False),
        sa.Column("exclude", sa.JSON, nullable=False),
        sa.Column("forks", sa.Boolean, nullable=False),
        sa.Column("archived", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("requested", sa.BigInteger, nullable=False),
        sa.Column("done", sa.BigInteger, nullable=False),
        sa.Column("listed", sa.Integer, nullable=False),
        sa.Column("listed_at", sa.Double),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("retry_at", sa.Double, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("warnings", sa.JSON, nullable=False),
    )
    op.create_table(
        "host_apps",
        sa.Column("host", sa.Text, primary_key=True),
        sa.Column("sealed", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "reviews",
        sa.Column("repo_id", sa.Text, sa.ForeignKey("repos.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("requested_at", sa.Double, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("retry_at", sa.Double, nullable=False),
        sa.Column("error", sa.Text),
    )
