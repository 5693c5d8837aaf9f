"""What a database holds: its tables, its format, and its campaigns."""

from itertools import chain, count

from sqlalchemy import func, select, text, update

from ledger import events as ev
from ledger.errors import Refused, TableLost, quoted
from ledger.fields import NAME_LENGTH, declared
from ledger.history import names
from ledger.history.chain import RESTORE, Listing
from ledger.store.db import failures, schema
from ledger.store.db.database import WHOLE_DATABASE, Database, no_campaign
from ledger.store.log import Log


def tables(db: Database) -> set[str]:
    listing = (
        "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        if db.postgres
        else "SELECT name FROM sqlite_master WHERE type = 'table'"
    )
    return {row[0] for row in db.rows(text(listing))}


def columns(db: Database, table: str) -> set[str]:
    listing = (
        "SELECT attname FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped"
        " AND attrelid = to_regclass(quote_ident(current_schema()) || '.' || :name)"
        if db.postgres
        else "SELECT name FROM pragma_table_info(:name)"
    )
    return {row[0] for row in db.rows(text(listing), name=table)}


def has_log(db: Database) -> bool:
    """Other programs have an `events` and an `alembic_version` too."""
    return {"campaign", "operation", "hash"} <= columns(db, "events")


def revision(db: Database) -> str | None:
    """None where the ledger has no tables yet."""
    present = tables(db)
    logged = has_log(db)
    if not logged and not {"campaigns", "steps", "stints"} <= present:
        # A PostgreSQL database may be shared with other programs, but a file is ours or theirs.
        if present and not db.postgres:
            raise failures.not_a_ledger(db.label)
        return None
    stored = "alembic_version" in present and db.value(text("SELECT * FROM alembic_version"))
    if stored and (logged or str(stored) > schema.REVISION):
        return str(stored)
    if not logged:
        raise TableLost(f"The log is gone from {db.label}", RESTORE, lost="events")
    raise TableLost(f"{db.label} has lost its format's number", failures.REBUILD, lost="revision")


def logs(db: Database) -> list[Log]:
    return [Log(db, *row) for row in db.rows(select(schema.campaigns).order_by("id"))]


def with_uid(db: Database, uid: str | None) -> Log | None:
    return next((log for log in logs(db) if log.uid == uid), None)


def _last_id(db: Database) -> int:
    return db.value(select(func.max(schema.events.c.campaign))) or 0


def find(db: Database, name: str | None) -> Log:
    every = logs(db)
    if not every:
        if _last_id(db):
            raise failures.bad_projections(f"{db.label} has lost its list of campaigns")
        raise no_campaign(db.label)
    matching = every
    if name is not None:
        matching = [log for log in every if names.key(log.name) == names.key(name)] or [
            log for log in every if names.starts(name, log.name)
        ]
    if len(matching) == 1:
        return matching[0]
    listed = ", ".join(quoted(log.name) for log in (matching or every)[:10])
    raise Refused(
        f"{db.label} holds several campaigns"
        if matching
        else f"No campaign is named {quoted(name)}",
        f"Choose with --campaign NAME or LEDGER_CAMPAIGN: {listed}.",
    )


def _check_free(others: list[Log], name: str, hint: str) -> None:
    for log in others:
        if names.key(log.name) == names.key(name):
            raise Refused(
                f"{log.db.label} already has a campaign named {quoted(name)}",
                hint,
                plain="Another campaign has that name.",
            )


def free_name(db: Database, name: str) -> str:
    return name_apart(name, [log.name for log in logs(db)])


def name_apart(name: str, in_use: list[str]) -> str:
    """For a campaign that is brought back, perhaps beside another of its name."""
    taken, stem = {*map(names.key, in_use)}, name[: NAME_LENGTH - 20]
    others = (f"{stem} (restored{f' {n}' if n > 1 else ''})" for n in count(1))
    return next(free for free in chain([name], others) if names.key(free) not in taken)


def rename(log: Log, name: str) -> None:
    """The name is no part of the log, so every hash and receipt stays as it is."""
    field, db = declared(ev.Init)["name"], log.db
    field.check("The name", name := field.clean(name))
    with db.transaction(WHOLE_DATABASE):
        log.head()  # Refuses a campaign that is no longer there.
        _check_free([other for other in logs(db) if other.id != log.id], name, "Choose another.")
        db.run(update(schema.campaigns).where(schema.campaigns.c.id == log.id).values(name=name))
    log.name = name


def create_campaign(db: Database, init: ev.Init, name: str = "") -> Log:
    """Makes room for a new campaign, in a transaction that holds the whole database."""
    every, name = logs(db), name or init.name
    _check_free(every, name, "Give the new one another name, or another database with --db.")
    log = Log(db, max([_last_id(db), *(log.id for log in every)]) + 1, init.id, name)
    db.insert(schema.campaigns, [(log.id, log.uid, log.name)])
    log.init = init
    return log


def listings(db: Database) -> list[Listing]:
    def listing(log: Log) -> Listing:
        first, last = log.record(1), log.record(log.length(projected=False))
        return Listing(log.name, log.init.game, last.number, first.recorded, last.recorded)

    return [*map(listing, logs(db))]
