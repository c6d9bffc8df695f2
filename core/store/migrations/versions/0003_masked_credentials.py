"""Whether a document held a credential. It is NULL until a sync has scanned the document."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("documents", sa.Column("masked", sa.Boolean))
