"""Putting a new SQLite file in the place of one that is too damaged to write to."""

import os
import secrets
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import select

from ledger.errors import BrokenLog, Busy, Damaged, Refused, Replaced, StoreError, quoted
from ledger.files.drafts import COMPANIONS, private_like, sync_folder, unused
from ledger.maintenance.copy_log import copy
from ledger.progress import Progress
from ledger.store import catalog, opening
from ledger.store.db import schema
from ledger.store.db.address import Target
from ledger.store.db.database import Database
from ledger.store.log import Log


class Salvage:
    """The old file is only read, and is kept. Nothing changes until `swap`."""

    def __init__(self, target: Target) -> None:
        self.old = Database(target)
        assert self.old.path
        self._path = self.old.path.resolve()
        self._draft = self._path.with_name(f".ledger-{secrets.token_hex(6)}.part")
        self._taken: set[str] = set()
        self.logs: list[Log] = []
        """The old file's campaigns, if it can still list them."""
        self.warnings: list[str] = []

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.callback(self.old.close)
            # On a connection of its own, which no failed read closes.
            self._lock = stack.enter_context(closing(Database(self._path)))
            try:
                self._lock.run("BEGIN IMMEDIATE")
                self.logs = catalog.logs(self.old)
            except StoreError as error:
                if isinstance(error, Busy):
                    raise
            self._draft.touch(private_like(self._path))
            stack.callback(self._draft.unlink, missing_ok=True)
            self._new = stack.enter_context(closing(opening.connect(self._draft, create=True)))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def take(self, log: Log, progress: Progress | None = None) -> Log:
        """Copies a campaign into the new file, under the id and name that it had in the old."""
        ids = {old.uid: old.id for old in self.logs}
        others = (other.id for other in (*self.logs, *catalog.logs(self._new)))
        id = ids.get(log.uid) or max(others, default=0) + 1
        with self._new.transaction(id):
            self._new.insert(schema.campaigns, [(id, log.uid, self._name_for(log))])
            taken = copy(log, self._new, progress)
        self._taken.add(log.uid)
        return taken

    def _name_for(self, log: Log) -> str:
        present = {old.uid: old.name for old in self.logs}
        taken = [*present.values(), *(other.name for other in catalog.logs(self._new))]
        return present.get(log.uid) or catalog.name_apart(log.name, taken)

    def take_the_rest(self, *, force: bool) -> None:
        """The other campaigns, and the tables that no log can make again."""
        for log in [log for log in self.logs if log.uid not in self._taken]:
            try:
                self.take(log)
            except (Damaged, BrokenLog, Replaced):
                if not force:
                    raise Refused(
                        f"{self.old.label} is damaged, and its campaign {quoted(log.name)}"
                        " can't be saved",
                        "Use --force to go on without it. The damaged file is kept.",
                    ) from None
                self.warnings.append(f"{quoted(log.name)} can't be read, and was left behind.")
        made = (schema.campaigns, schema.events, *schema.PROJECTIONS)
        for table in [table for table in schema.metadata.sorted_tables if table not in made]:
            rows = []
            with suppress(StoreError):
                rows = list(self.old.rows(select(table)))
            self._new.insert(table, rows)

    def swap(self) -> str:
        """Returns where the old file went."""
        self._new.close()
        self.old.close()
        if os.name == "nt":  # It can't rename an open file.
            self._lock.close()
        kept = unused(self._path, "damaged", ".bak")
        for ending in COMPANIONS:
            with suppress(FileNotFoundError):
                Path(f"{self._path}{ending}").rename(f"{kept}{ending}")
        self._draft.rename(self._path)
        sync_folder(self._path)
        return str(kept)
