"""What is attached to a queued question, and when the bot last heard Slack's events."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("requests", sa.Column("attached", sa.JSON))
    op.create_table(
        "heartbeat",
        sa.Column("bot_id", sa.Text, primary_key=True),
        sa.Column("heard_at", sa.Double, nullable=False),
    )
