"""Format 2: more kinds of event, and projections laid out for any game."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

POSITION = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
INTEGER, TEXT = sa.Integer, sa.Text


def _create(name: str, keys: dict[str, Any], columns: dict[str, Any], optional: str = "") -> None:
    op.create_table(
        name,
        *(sa.Column(n, t, primary_key=True, autoincrement=False) for n, t in keys.items()),
        *(sa.Column(n, t, nullable=n in optional.split()) for n, t in columns.items()),
        sqlite_with_rowid=False,
    )


def upgrade() -> None:
    # The ledger fills them again from the log, in this same transaction.
    for projection in ("steps", "stints", "links", "insertions"):
        op.drop_table(projection, if_exists=True)

    _create(
        "steps",
        {"campaign": INTEGER, "position": POSITION, "character_id": INTEGER, "known_from": INTEGER},
        {
            "known_until": INTEGER,
            "number": INTEGER,
            "kind": TEXT,
            "body": TEXT,
            "played": TEXT,
            "status": TEXT,
            "cause": TEXT,
            "effect": TEXT,
            "tag": TEXT,
        },
        optional="cause effect tag",
    )
    op.create_index("steps_by_character", "steps", ["campaign", "character_id", "position"])
    tagged = sa.text("tag IS NOT NULL")
    op.create_index(
        "steps_by_tag",
        "steps",
        ["campaign", "tag", "position", "known_until", "number"],
        sqlite_where=tagged,
        postgresql_where=tagged,
    )

    _create(
        "stints",
        {"campaign": INTEGER, "character_id": INTEGER, "start": POSITION, "known_from": INTEGER},
        {
            "known_until": INTEGER,
            "stop": POSITION,
            "retired": INTEGER,
            "name": TEXT,
            "name_key": TEXT,
            "lasting": INTEGER,
        },
    )
    op.create_index("stints_by_stop", "stints", ["campaign", "retired", "lasting", "stop", "start"])
    op.create_index("stints_by_name", "stints", ["campaign", "name_key"])

    _create(
        "links", {"campaign": INTEGER, "target": INTEGER, "known_from": INTEGER}, {"kind": TEXT}
    )
    _create(
        "slots",
        {"campaign": INTEGER, "number": INTEGER, "placing": INTEGER},
        {"known_from": INTEGER, "position": POSITION},
    )
    op.create_index("slots_by_position", "slots", ["campaign", "position"])
    _create(
        "invites",
        {"token_hash": TEXT},
        {"campaign_uid": TEXT, "player": TEXT, "gm": INTEGER, "created": TEXT},
    )
