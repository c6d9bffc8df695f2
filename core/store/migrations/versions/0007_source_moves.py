"""Where each source was last read from, and since when."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("sources", sa.Column("roots", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("sources", sa.Column("moved_at", sa.DateTime))
