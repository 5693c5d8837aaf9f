"""Triggers that keep `events` append-only, whatever program connects."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, text

_REFUSAL = "'events is append-only'"
_NEXT = "(SELECT coalesce(max(number), 0) + 1 FROM events WHERE campaign = NEW.campaign)"

# The insert guard is what stops REPLACE, which gets past a delete trigger.
_SQLITE = {
    name: f"CREATE TRIGGER {name} BEFORE {when} BEGIN SELECT RAISE(ABORT, {_REFUSAL}); END"
    for name, when in {
        "events_no_update": "UPDATE ON events",
        "events_no_delete": "DELETE ON events",
        "events_in_order": f"INSERT ON events WHEN NEW.number IS NOT {_NEXT}",
    }.items()
}

_FUNCTION = f"""
BEGIN
  IF TG_OP = 'INSERT' THEN
    IF NEW.number = {_NEXT} THEN RETURN NEW; END IF;
  END IF;
  RAISE EXCEPTION {_REFUSAL};
END
"""
# Each with the bits that pg_trigger.tgtype shows for it.
_POSTGRES = {
    "events_no_update": ("UPDATE ON events FOR EACH ROW", 19),
    "events_no_delete": ("DELETE ON events FOR EACH ROW", 11),
    "events_in_order": ("INSERT ON events FOR EACH ROW", 7),
    "events_no_truncate": ("TRUNCATE ON events FOR EACH STATEMENT", 34),
}


def missing(connection: Connection) -> list[str]:
    """The guards that are gone, disabled or altered."""
    if connection.dialect.name == "sqlite":
        query = text("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
        present = {tuple(row) for row in connection.execute(query)}
        return [name for name, sql in _SQLITE.items() if (name, sql) not in present]
    query = text(
        "SELECT tgname, tgtype, prosrc FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid"
        " WHERE tgrelid = 'events'::regclass AND tgenabled IN ('O', 'A') AND tgqual IS NULL"
    )
    present = {tuple(row) for row in connection.execute(query)}
    return [name for name, (_, bits) in _POSTGRES.items() if (name, bits, _FUNCTION) not in present]


def install(connection: Connection) -> None:
    """Puts back whichever are missing."""
    run = connection.exec_driver_sql
    for name in missing(connection):
        if connection.dialect.name == "sqlite":
            run(f"DROP TRIGGER IF EXISTS {name}")
            run(_SQLITE[name])
        else:
            run(
                "CREATE OR REPLACE FUNCTION guard_events() RETURNS trigger"
                f" LANGUAGE plpgsql AS $${_FUNCTION}$$"
            )
            run(f"DROP TRIGGER IF EXISTS {name} ON events")
            when = _POSTGRES[name][0]
            run(f"CREATE TRIGGER {name} BEFORE {when} EXECUTE FUNCTION guard_events()")


@contextmanager
def lifted(connection: Connection) -> Iterator[None]:
    """Lets events be deleted, in a transaction that is rolled back if anything fails."""
    run = connection.exec_driver_sql
    if connection.dialect.name == "sqlite":
        run("DROP TRIGGER events_no_delete")
        yield
        run(_SQLITE["events_no_delete"])
    else:  # Dropping it would hold up readers too.
        run("ALTER TABLE events DISABLE TRIGGER events_no_delete")
        yield
        run("ALTER TABLE events ENABLE TRIGGER events_no_delete")
