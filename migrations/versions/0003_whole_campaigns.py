"""Format 3: more events, devices, channels, and projections that say their layout."""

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
    op.create_table(
        "channels",
        sa.Column("channel", sa.Text, primary_key=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("server", "campaign_uid", "receipt")
        ),
        sa.Column("status", sa.Text),
        sqlite_with_rowid=False,
    )
    present = sa.inspect(op.get_bind()).get_table_names()
    if "invites" in present:
        for name in ("path", "link", "handover", "label", "used"):
            op.add_column("invites", sa.Column(name, sa.Text))
        op.create_index("invites_by_campaign", "invites", ["campaign_uid", "created"])
    # The ledger fills them again from the log, in this same transaction.
    for projection in ("steps", "stints", "links", "slots"):
        if projection in present:
            op.execute(f"DELETE FROM {projection}")
