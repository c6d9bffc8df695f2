"""Requests to the bot: the queue, the record of each reply, votes, and what is watched."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "requests",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("conversation", sa.Text, nullable=False, index=True),
        sa.Column("thread_ts", sa.Text),
        sa.Column("message_ts", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("response_url", sa.Text),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.Column("turn_at", sa.Double, nullable=False),
        sa.Column("due_at", sa.Double, index=True),
        sa.Column("lease", sa.Text),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("sent", sa.Boolean, nullable=False),
        sa.Column("ephemeral", sa.Boolean, nullable=False),
        sa.Column("channel_kind", sa.Text),
        sa.Column("outcome_id", sa.Text, index=True),
        sa.Column("reply_ts", sa.Text, index=True),
        sa.Index("ix_requests_user", "user_id", "received_at"),
        sa.Index("ix_requests_kind", "kind", "received_at"),
    )
    op.create_table(
        "speakers",
        sa.Column("outcome_id", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, primary_key=True),
    )
    op.create_table(
        "votes",
        sa.Column("outcome_id", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("helpful", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    op.create_table(
        "watches",
        sa.Column("outcome_id", sa.Text, primary_key=True),
        sa.Column("until", sa.Double, nullable=False),
        sa.Column("change", sa.BigInteger, nullable=False),
        sa.Column("seen", sa.LargeBinary, nullable=False),
    )
