"""The last moment at which any replica was hearing Slack's events."""

import sqlalchemy as sa

from core.store.database import Database, metadata

heartbeat = sa.Table(
    "heartbeat",
    metadata,
    sa.Column("bot_id", sa.Text, primary_key=True),
    sa.Column("heard_at", sa.Double, nullable=False),
)


def last_heard(database: Database, bot_id: str) -> float | None:
    query = sa.select(heartbeat.c.heard_at).where(heartbeat.c.bot_id == bot_id)
    with database.connect() as connection:
        moment: float | None = connection.scalar(query)
    return moment


def mark_heard(database: Database, bot_id: str, moment: float) -> None:
    row = {"bot_id": bot_id, "heard_at": moment}
    insert = database.insert(heartbeat).values(row)
    with database.begin() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=["bot_id"], set_=row))
