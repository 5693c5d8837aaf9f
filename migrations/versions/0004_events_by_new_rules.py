"""Format 4: second versions of some kinds of event, more fields in states, and Discord's posts."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    present = sa.inspect(op.get_bind()).get_table_names()
    if "invites" in present:
        op.add_column("invites", sa.Column("owner", sa.Integer))
    if "channels" in present:
        op.add_column("channels", sa.Column("forum", sa.Text))
    op.create_table(
        "posts",
        sa.Column("key", sa.Text, primary_key=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("campaign_uid", "channel", "message", "digest")
        ),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("first", "last")),
        sqlite_with_rowid=False,
    )
    # The ledger fills them again from the log, in this same transaction.
    for projection in ("steps", "stints", "links", "slots", "layouts"):
        if projection in present:
            op.execute(f"DELETE FROM {projection}")
