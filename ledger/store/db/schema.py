"""The tables. `campaigns` and `events` are the record; the projections can be rebuilt from them.

A projected row is never overwritten. It is believed from one event number until another, so
that what was known at any time is a look-up, and a reader needs no lock to see one moment.
"""

from typing import Any

from sqlalchemy import Column, Connection, Index, Integer, MetaData, Table, Text, text
from sqlalchemy.event import listens_for
from sqlalchemy.types import UserDefinedType

REVISION = "0004"

metadata = MetaData()


class _Bytewise(UserDefinedType[str]):
    """Not Text(collation="C"), whose parameters get a COLLATE that BETWEEN doesn't take."""

    cache_ok = True

    def get_col_spec(self, **options: Any) -> str:
        return 'TEXT COLLATE "C"'


_Position = Text().with_variant(_Bytewise(), "postgresql")


def _key(name: str, type_: Any = Integer) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=False)


def _given(name: str, type_: Any = Text) -> Column[Any]:
    return Column(name, type_, nullable=False)


def _table(name: str, *parts: Any) -> Table:
    return Table(name, metadata, *parts, sqlite_with_rowid=False)


def _sparse(name: str, column: str, *more: str) -> Index:
    index = Index(name, "campaign", column, *more)

    # Not as postgresql_where, which would have every command import that dialect.
    @listens_for(index, "before_create")
    def _(index: Index, connection: Connection, **more: Any) -> None:
        index.dialect_options[connection.dialect.name]["where"] = text(f"{column} IS NOT NULL")

    return index


campaigns = _table("campaigns", _key("id"), _given("uid"), _given("name"))

events = _table(
    "events",
    _key("campaign"),
    _key("number"),
    _given("operation", Integer),
    _given("kind"),
    _given("version", Integer),
    _given("body"),
    _given("author"),
    _given("recorded"),
    _given("played"),
    Column("placed_before", Integer),
    Column("placed_after", Integer),
    Column("retry_key", Text),
    Column("request", Text),
    Column("source", Text),
    _given("hash"),
    _sparse("events_by_retry_key", "retry_key"),
)

# One row for each story event, under its character or else character 0, and one more for each
# character whom a round or a house rule changed.
steps = _table(
    "steps",
    _key("campaign"),
    _key("position", _Position),
    _key("character_id"),
    _key("known_from"),
    _given("known_until", Integer),
    _given("number", Integer),
    _given("kind"),
    _given("body"),
    _given("played"),
    _given("status"),
    Column("cause", Text),
    Column("effect", Text),
    Column("tag", Text),
    Index("steps_by_character", "campaign", "character_id", "position"),
    _sparse("steps_by_tag", "tag", "position", "known_until", "number"),
)

# A stretch of the story that a character spends under one name, on the table or retired.
stints = _table(
    "stints",
    _key("campaign"),
    _key("character_id"),
    _key("start", _Position),
    _key("known_from"),
    _given("known_until", Integer),
    _given("stop", _Position),
    _given("retired", Integer),
    _given("name"),
    _given("name_key"),
    # 0 if it starts and stops in one block of positions. A look-up of who was there at some place
    # then needs only that block and the lasting few, not every extra who came later.
    _given("lasting", Integer),
    Index("stints_by_stop", "campaign", "retired", "lasting", "stop", "start"),
    Index("stints_by_name", "campaign", "name_key"),
)

# Each event that a correction names. What is on the record but not in the story names ASIDE,
# and a merge names MERGE. A ruling also names minus the number of its dispute.
ASIDE, MERGE = 0, -1
links = _table("links", _key("campaign"), _key("target"), _key("known_from"), _given("kind"))

# Each place that a late entry or a move made, and the first place of an event that was moved.
# They outlast their events' stay, so that neighbours stay put and no position is used twice.
slots = _table(
    "slots",
    _key("campaign"),
    _key("number"),
    _key("placing"),
    _given("known_from", Integer),
    _given("position", _Position),
    Index("slots_by_position", "campaign", "position"),
)

# The order of the fields that `steps.effect` was written with, so that none is ever misread.
layouts = _table("layouts", _key("campaign"), _key("known_from"), _given("layout"))

# Who may use the table's web app. It is no part of the record, and no log can make it again.
invites = _table(
    "invites",
    _key("token_hash", Text),
    _given("campaign_uid"),
    _given("player"),
    _given("gm", Integer),
    _given("created"),
    *(Column(name, Text) for name in ("path", "link", "handover", "label", "used")),
    Column("owner", Integer),
    Index("invites_by_campaign", "campaign_uid", "created"),
)

# The Discord channels that play a campaign. They are no part of the record either.
channels = _table(
    "channels",
    _key("channel", Text),
    *map(_given, ("server", "campaign_uid", "receipt")),
    Column("status", Text),
    Column("forum", Text),
)

# What the bot has posted about which events, so that it can edit or delete that later.
posts = _table(
    "posts",
    _key("key", Text),
    *map(_given, ("campaign_uid", "channel", "message", "digest")),
    _given("first", Integer),
    _given("last", Integer),
)

PROJECTIONS = (steps, stints, links, slots, layouts)
