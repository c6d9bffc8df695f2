"""Each chunk's links and anchor, and when a document's content last changed."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("chunks", sa.Column("links", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("chunks", sa.Column("anchor", sa.Text))
    op.add_column("documents", sa.Column("edited_at", sa.DateTime))
