"""Bringing in events that were recorded, and hashed, in another database."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from sqlalchemy import delete, select

from ledger import events as ev
from ledger.errors import Refused, StoreError
from ledger.fields import TEXT
from ledger.games import limits
from ledger.games.sql import STILL
from ledger.history import times
from ledger.history.chain import Record, broken
from ledger.history.corrections import amended
from ledger.store import catalog, guards, schema
from ledger.store.database import WHOLE_DATABASE, Database
from ledger.store.log import Log, chunks, founding, opening_rules
from ledger.store.rebuild import wipe
from ledger.store.writer import Writer


def restore(db: Database, records: Iterator[Record], *, keep: bool = True) -> tuple[Log, int]:
    """Founds or extends a campaign from its whole log, whose chain the caller checks.
    Returns it, with the number of events that were new."""
    first = next(records)
    init = founding(first)
    log = next((log for log in catalog.logs(db) if log.uid == init.id), None)
    with db.transaction(log.id if log else WHOLE_DATABASE, keep=keep):
        if log is None:
            limits.check_values(init, opening_rules(init))
            log = catalog.create_campaign(db, init)
        log.init = init
        writer = Writer(log)
        with writer.transaction():
            had = writer.length
            ours = log.onward(1, had)
            operation = 1
            for record in chain([first], records):
                if record.number > had:
                    writer.append(record, _sound(writer, record, operation))
                elif record.hash != next(ours).hash:
                    raise Refused(
                        f"The file and {db.label} have diverged at event {record.number}",
                        "Import it into another database with --db, and compare the two.",
                    )
                # Event 1 and each correction are a whole operation.
                alone = record.number == 1 or record.kind in ev.CORRECTIONS
                operation = record.number + 1 if alone else record.operation
    return log, writer.length - had


def copy_rows(log: Log, db: Database) -> None:
    """A campaign as it is stored, without replaying it, which would take its game."""
    with log.db.transaction(log.id), db.transaction(WHOLE_DATABASE):
        id = catalog.create_campaign(db, log.init).id
        for table in (schema.events, *schema.PROJECTIONS):
            every = select(table).where(table.c.campaign == log.id).order_by(*table.primary_key)
            db.insert(table, [(id, *row[1:]) for row in log.db.rows(every)])


def lacking(present: Log, other: Log) -> list[int]:
    """The numbers of the events of `present` that `other` doesn't have."""
    found: list[int] = []
    for ours in chunks(present.backward(STILL), 50):
        theirs = other.records(record.number for record in ours)
        for record in ours:
            if record.number in theirs and theirs[record.number].hash == record.hash:
                return found  # A hash stands for everything before it too.
            found.append(record.number)
    return found


def erase(log: Log) -> None:
    """Empties a campaign, for `restore` to fill in the same transaction."""
    with log.db.direct() as connection, guards.lifted(connection):
        log.db.run(delete(schema.events).where(schema.events.c.campaign == log.id))
    wipe(log)


def _sound(writer: Writer, record: Record, operation: int) -> ev.Event:
    """A hash proves no more than that someone computed it, so check what we would have."""
    event, rules = writer.log.event(record), writer.log.opening_rules
    named = [*ev.targets(event), *filter(None, (record.placed_before, record.placed_after))]
    try:
        limits.check_values(event, rules)
        for text in (record.author, record.retry_key, record.request, record.source):
            if text is not None:
                TEXT.check("A field", text)
        sound = (
            record.operation in (operation, record.number)
            and (record.operation == record.number or not isinstance(event, ev.Correction))
            and isinstance(event, ev.Init) == (record.number == 1)
            and (not isinstance(event, ev.Aside) or _stands_aside(writer, record, event))
            and all(map(times.is_stamp, (record.played, record.recorded)))
            and (not (named or isinstance(event, ev.Correction)) or _fits(writer, record, named))
        )
    except (Refused, msgspec.ValidationError, TypeError):
        sound = False
    if not sound:
        raise broken(record.number, "is not one that the ledger could have recorded")
    return event


def _stands_aside(writer: Writer, record: Record, event: ev.Aside) -> bool:
    if not isinstance(event, ev.Seat):
        about = writer.projector.story().log.records([record.about()]).get(record.about())
        fits = about and (isinstance(event, ev.Dispute) or about.kind == ev.Dispute.kind)
        return bool(fits) and not record.inserted
    ids = set(event.characters)
    added = writer.projector.story().log.records(ids).values()
    return not record.inserted and ids == {r.number for r in added if r.kind == ev.Add.kind}


def _fits(writer: Writer, record: Record, named: list[int]) -> bool:
    event = writer.log.event(record)
    first = 1 if record.placed_after else 2
    if not named or len(set(named)) < len(named):
        return False
    if not all(first <= number < record.number for number in named):
        return False
    others = list(writer.projector.story().log.records(named).values())
    if isinstance(event, ev.Undo | ev.Redo):
        return not record.inserted and all(other.kind not in ev.UNDO_REDO for other in others)
    told = writer.log.event(others[0])
    if len(others) > 1 or not isinstance(told, ev.StoryEvent):
        return False
    if isinstance(event, ev.Amend):
        limits.check_values(amended(told, event.fields), writer.log.opening_rules)
        played = event.fields.get("played")
        return played is None or times.is_stamp(played)
    return True


@contextmanager
def scratch() -> Iterator[Database]:
    """A throwaway database, on disk so that a long log needs no more memory than a short one."""
    with TemporaryDirectory(prefix="ledger-") as folder:
        db = catalog.connect(Path(folder, "scratch.db"), create=True)
        try:
            db.follow_path()  # Now, as reconnecting would forget the setting.
            db.run("PRAGMA synchronous = OFF")
            yield db
        finally:
            db.close()


@contextmanager
def throwaway(log: Log) -> Iterator[Log]:
    """A sandbox: a copy of one campaign."""
    with scratch() as db:
        copy_rows(log, db)
        db.sandbox = True
        yield catalog.find(db, None)


def destination(
    target: str | os.PathLike[str], *, dry_run: bool
) -> AbstractContextManager[Database]:
    """The database for a new campaign, made if need be. A dry run makes none."""
    if not dry_run:
        return closing(catalog.connect(target, create=True))
    try:
        return closing(catalog.connect(target))
    except StoreError as error:
        if not error.details.get("missing"):
            raise
        return scratch()
