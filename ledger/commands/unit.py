"""What every recording command shares: its transaction, its dry run and its retry key."""

import getpass
import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from hashlib import sha256
from typing import Any, Self
from weakref import WeakValueDictionary

from ledger.commands.shortcut import Shortcut, shortcut
from ledger.errors import LedgerError, Refused, UsageError, quoted
from ledger.events import AS_PLAYER, Merge, SessionEnd, SessionStart
from ledger.fields import TITLE, Text, check_type
from ledger.history.chain import key_owner
from ledger.history.positions import START
from ledger.reading.audience import GM
from ledger.reading.reader import Reader
from ledger.reports.outcome import Outcome
from ledger.store import catalog, opening
from ledger.store.db.address import Target
from ledger.store.log import Log
from ledger.store.story.story import Story
from ledger.store.writing.operation import Done, Operation, Options
from ledger.store.writing.writer import Writer

KEY = Text(longest=200)


def author_or_login(author: str | None) -> str:
    if author is None:
        try:
            author = getpass.getuser()
        except (KeyError, OSError, ImportError):
            author = "gm"
    check_type("The author", author, str)
    TITLE.check("The author", author)
    return author.strip().replace(AS_PLAYER, " (player)")


def fingerprint(command: str, words: Iterable[Any], options: Mapping[str, Any]) -> str:
    """What a retry key is held against, so it is part of the stored format.

    It is the command as it would be typed. What was left out doesn't count, so an option that a
    later release adds changes nothing.
    """
    typed = [
        str(word)
        for given in words
        for word in (given if isinstance(given, list | tuple) else [given])
        if word is not None
    ]
    given = {
        name: value
        for name, value in options.items()
        if name not in Options.__annotations__ and value is not None and value not in ((), [])
    }
    text = json.dumps([command, typed, given], sort_keys=True, default=str)
    return sha256(text.encode()).hexdigest()[:32]


class UnitOfWork:
    """The way into one campaign's log."""

    def __init__(self, log: Log, author: str | None = None, *, keeps_copies: bool = True) -> None:
        """A server doesn't have it keep copies, which would hold up the next command."""
        self._keeps_copies, self._hourly_check = keeps_copies, 0.0
        self.ended_session = False
        """The latest transaction did."""
        self.log, self.author = log, author_or_login(author)
        self._writer = Writer(log)
        self._batching = self._dry_run = self._spoiled = False
        self._shortcuts: dict[str, Shortcut | None] = {}
        self._unread: WeakValueDictionary[int, Outcome] = WeakValueDictionary()

    @classmethod
    def open(cls, db: Target, campaign: str | None, author: str | None = None) -> Self:
        with ExitStack() as on_failure:
            on_failure.callback((database := opening.connect(db)).close)
            opened = cls(catalog.find(database, campaign), author)
            on_failure.pop_all()
        return opened

    def current_log(self) -> Log:
        """The log, with whatever an open batch has recorded so far."""
        with self.log.db.mutex:
            if self._batching:
                self._writer.projector.pending.flush()
        return self.log

    def close(self) -> None:
        """Outcomes that are still held are read first, as the file may be gone afterwards."""
        with suppress(LedgerError):
            for outcome in list(self._unread.values()):
                outcome.changes  # noqa: B018
        self._unread.clear()
        self.log.db.close()

    @contextmanager
    def batch(self, *, dry_run: bool = False) -> Iterator[None]:
        """Many calls in one transaction: much faster, and stored together or not at all."""
        with self.log.db.mutex:
            if self._batching:
                raise UsageError("A batch is already open", "Record inside the open one.")
            with self._writer.transaction(keep=not dry_run):
                self._batching, self._spoiled, self._dry_run = True, False, dry_run
                self._shortcuts.clear()
                length = self._writer.length
                try:
                    yield
                    self._check_batch()
                finally:
                    self._batching = self._spoiled = False
            self.ended_session = not dry_run and self._has_ended_session()
            if self._writer.length > length and not dry_run:
                self._keep_copy_if_due()

    def keep_copy(self, reason: str) -> None:
        """One of the ledger's own dated copies. It lacks whatever an open batch has recorded."""
        in_dry_run = self._batching and self._dry_run
        if self._keeps_copies and not (self.log.db.sandbox or in_dry_run):
            from ledger.maintenance import copies

            copies.keep(self.log.db.address, reason)

    def _has_ended_session(self) -> bool:
        if (edges := self._writer.session_edges) != [SessionStart.kind]:
            return bool(edges)
        story = Story(self.log, self._writer.length)
        earlier = story.nth(SessionStart.kind, -2, START, story.end)
        return bool(earlier and not story.nth(SessionEnd.kind, 0, earlier.position, story.end))

    def _keep_copy_if_due(self) -> None:
        is_due = self.ended_session or time.monotonic() > self._hourly_check
        if is_due and self._keeps_copies and not self.log.db.sandbox:
            from ledger.maintenance import copies

            if self.ended_session:
                self.keep_copy(copies.SESSION_END)
            else:
                self._hourly_check = time.monotonic() + copies.keep_if_due(self.log.db.address)

    def _check_batch(self) -> None:
        if self._spoiled:
            raise Refused(
                "A call in this batch failed part-way, so none of the batch is stored",
                "Mend that call, and run the batch again.",
            )

    def quickly(self, method: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Outcome | None:
        """None if the call has to go the long way, through `record`."""
        with self.log.db.mutex:
            if not self._batching or self._spoiled or self._dry_run:
                return None
            if method not in self._shortcuts:
                self._shortcuts[method] = shortcut(self._writer, method)
            try:
                append = self._shortcuts[method]
                record = append and append(args, kwargs, self.author)
            except BaseException as error:
                self._spoiled = not isinstance(error, Refused | TypeError)
                raise
        if not record:
            return None
        return Outcome(
            Done(range(record.number, record.number + 1), None, record.hash), self._reader
        )

    def _reader(self) -> Reader:
        return Reader.on(self.current_log(), GM)

    def record(
        self,
        work: Callable[[Operation], object],
        options: Any,
        request: str | None = None,
        *,
        begin: type[Operation] = Operation,
        reader: Callable[[], Reader] | None = None,
    ) -> Outcome:
        """Runs one command's `work`, in a transaction of its own unless a batch is open.

        `request` is what its retry key is held against. With a `reader`, the outcome is worked out
        for them at once, so that nothing is stored without its answer.
        """
        if type(options.get("key")) is int:  # As a chat's message has.
            options = {**options, "key": str(options["key"])}
        with self.log.db.mutex:
            alone, dry_run = not self._batching, options.get("dry_run", False)
            if dry_run and not alone:
                raise UsageError(
                    "One call in a batch can't be a dry run", "Use batch(dry_run=True)."
                )
            with self.batch(dry_run=dry_run) if alone else nullcontext():
                self._check_batch()
                done = self._do(work, options, request, begin)
                done.dry_run = self._dry_run
                done.everyone = next((key for key in ("all", "party") if options.get(key)), "")
                outcome = Outcome(done, reader or self._reader)
                if reader or done.dry_run:
                    outcome.answer  # noqa: B018 - before it is committed or rolled back
                elif alone:
                    self._unread[id(outcome)] = outcome
        return outcome

    def _do(
        self,
        work: Callable[[Operation], object],
        options: Any,
        request: str | None,
        begin: type[Operation],
    ) -> Done:
        author = options.get("author")
        if begin is Operation:
            author = self.author if author is None else author_or_login(author)
        if (key := options.get("key")) is not None and (first := self._first(key, request, author)):
            return first
        op = begin(self._writer, author, options, request)
        op.projector.reach = None
        try:
            work(op)
        except BaseException as error:
            self._spoiled = bool(op.numbers) or not isinstance(error, Refused | TypeError)
            raise
        if op.taken_up:
            self._shortcuts.clear()
        return op.done()

    def _first(self, key: str, request: str | None, author: str) -> Done | None:
        check_type("The key", key, str)
        KEY.check("The key", key)
        every = self.current_log().with_key(key)
        used = [record for record in every if key_owner(record.author) == key_owner(author)]
        # After a merge, one key may stand for a command of each copy.
        for record in (record for record in used if record.request == request):
            return Done(
                range(record.number, self.log.operation_end(record) + 1),
                hash=record.hash,
                merged=record.kind == Merge.kind,
                repeated=True,
            )
        if used:
            raise Refused(
                f"The key {quoted(key)} was used for a different command,"
                f" at event {used[0].number}",
                "Use a new key for each new command, and the same one only to retry it.",
            )
        return None
