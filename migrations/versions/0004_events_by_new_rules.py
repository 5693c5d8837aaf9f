"""Format 4: some kinds of event have a second version, and stored states have more fields."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    present = sa.inspect(op.get_bind()).get_table_names()
    # The ledger fills them again from the log, in this same transaction.
    for projection in ("steps", "stints", "links", "slots", "layouts"):
        if projection in present:
            op.execute(f"DELETE FROM {projection}")
