"""Format 3: new kinds and fields of event, which format 2 can't read. No table changes."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass
