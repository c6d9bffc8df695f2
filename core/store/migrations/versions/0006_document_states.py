"""Each document's locators, and whether and why it is searched."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for column in (
        sa.Column("locators", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("state", sa.Text, nullable=False, server_default="searchable"),
        sa.Column("reason", sa.Text, nullable=False, server_default=""),
        sa.Column("left_out", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("has_notes", sa.Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("documents", column)
    op.execute("UPDATE documents SET state = 'unreadable' WHERE fingerprint IS NULL")
    # A source's place now names its spaces, pages, folder or branch. `serve` records it again.
    op.execute("UPDATE sources SET served_from = NULL")
