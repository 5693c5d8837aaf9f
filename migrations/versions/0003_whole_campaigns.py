"""Format 3: more kinds and fields of event, and projections that say how they are laid out."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "layouts",
        sa.Column("campaign", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("known_from", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("layout", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    # The ledger fills them again from the log, in this same transaction.
    present = sa.inspect(op.get_bind()).get_table_names()
    for projection in ("steps", "stints", "links", "slots"):
        if projection in present:
            op.execute(f"DELETE FROM {projection}")
