"""Documents, their search data, sync runs and answers."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_BigKey = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "sources",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("run", sa.Text),
        sa.Column("served_from", sa.Text),
        sa.Column("started_at", sa.DateTime),
        sa.Column("succeeded_at", sa.DateTime),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("embedded_with", sa.Text),
    )
    op.create_table(
        "sync_runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("finished_at", sa.DateTime, nullable=False, index=True),
        sa.Column("report", sa.JSON, nullable=False),
    )
    op.create_table(
        "documents",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("source", sa.Text, nullable=False, index=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("url", sa.Text),
        sa.Column("date", sa.Date),
        sa.Column("title", sa.Text),
        sa.Column("ref", sa.Text, nullable=False),
        sa.Column("memo", sa.Text, nullable=False),
        sa.Column("recipe", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text),
        sa.Column("stated_date", sa.Date),
        sa.Column("problem", sa.Text),
        sa.Column("warning", sa.Text),
    )
    op.create_table(
        "chunks",
        sa.Column("id", _BigKey, primary_key=True, autoincrement=False),
        sa.Column("document_id", sa.Integer, sa.ForeignKey("documents.id"), nullable=False),
        sa.Column("digest", sa.LargeBinary, nullable=False, index=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("headings", sa.JSON, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("lead", sa.Text, nullable=False),
        sa.Column("location", sa.Text),
        sa.Column("page", sa.Integer),
        sa.Column("keywords", sa.LargeBinary, nullable=False),
        sa.Index("ix_chunks_document", "document_id", "digest"),
    )
    op.create_table(
        "vectors",
        sa.Column("digest", sa.LargeBinary, primary_key=True),
        sa.Column("model", sa.Text, primary_key=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "terms",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("term", sa.BigInteger, primary_key=True),
        sa.Column("chunks", sa.Integer, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "changes",
        sa.Column("number", _BigKey, primary_key=True, autoincrement=False),
        sa.Column("token", sa.Text, nullable=False),
        sa.Column("chunk_ids", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "answers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("asked_at", sa.DateTime, nullable=False),
        sa.Column("refused", sa.Boolean, nullable=False),
        sa.Column("cost_usd", sa.Float, nullable=False),
        sa.Column("outcome", sa.JSON, nullable=False),
        sa.Index("ix_answers_asked_at", "asked_at", "cost_usd"),
    )
