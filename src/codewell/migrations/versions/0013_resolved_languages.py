"""Has the graph's facts extracted again where today's rules would misread the old ones.

A snapshot goes on answering until it has been analysed anew, so its facts must fit the rules meanwhile.
"""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_LANGUAGES = ("c", "cpp", "csharp", "java", "kotlin", "php", "ruby", "rust")


def upgrade() -> None:
    blobs = sa.table("blobs", sa.column("language", sa.Text), sa.column("facts", sa.LargeBinary))
    parsed = blobs.c.language.in_(_LANGUAGES), sa.func.length(blobs.c.facts) > 0
    op.get_bind().execute(blobs.update().where(*parsed).values(facts=b"later"))
