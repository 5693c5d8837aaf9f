"""What every recording call shares: its transaction, its dry run and its retry key."""

import getpass
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from hashlib import sha256
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from ledger.campaign.operation import Operation, Options, StoryOptions
from ledger.campaign.outcome import Outcome, reminders, roll_in
from ledger.campaign.ripple import ripple
from ledger.errors import Refused, UsageError, quoted
from ledger.rules import limits
from ledger.store.log import Log
from ledger.store.writer import Writer

P = ParamSpec("P")
R = TypeVar("R", bound="Recorder")


def author_or_login(author: str | None) -> str:
    if author is None:
        try:
            author = getpass.getuser()
        except (KeyError, OSError, ImportError):
            author = "gm"
    limits.title("The author", author)
    return author.strip()


def fingerprint(command: str, arguments: dict[str, Any]) -> str:
    """Arguments left at a default don't count, so a later release's new ones change nothing."""
    given = {
        name: value
        for name, value in arguments.items()
        if value is not None and value is not False and name not in Options.__annotations__
    }
    text = json.dumps([command, given], sort_keys=True, default=str)
    return sha256(text.encode()).hexdigest()[:32]


class Recorder:
    _op: Operation

    def __init__(self, log: Log, author: str | None = None) -> None:
        self._log = log
        self._writer = Writer(log)
        self._batching = False
        self._spoiled = False
        self.author = author_or_login(author)

    @contextmanager
    def batch(self, *, dry_run: bool = False) -> Iterator[None]:
        """Many calls in one transaction: much faster, and stored together or not at all."""
        with self._log.db.turn:
            if self._batching:
                raise UsageError("A batch is already open", "Record inside the open one.")
            with self._writer.transaction(keep=not dry_run):
                self._batching, self._spoiled = True, False
                try:
                    yield
                    self._check_batch()
                finally:
                    self._batching = False

    def _check_batch(self) -> None:
        if self._spoiled:
            raise Refused(
                "A call in this batch failed part-way, so none of the batch is stored",
                "Mend that call, and run the batch again.",
            )

    def _perform(
        self,
        command: Callable[[Operation], object],
        options: StoryOptions,
        request: str | None = None,
        everyone: bool = False,
    ) -> Outcome:
        with self._log.db.turn:
            dry_run = options.get("dry_run", False)
            if not self._batching:
                with self.batch(dry_run=dry_run):
                    outcome = self._operate(command, options, request, everyone)
                if dry_run:
                    outcome.events = []
                return outcome
            if dry_run:
                raise UsageError(
                    "One call in a batch can't be a dry run", "Use batch(dry_run=True)."
                )
            self._check_batch()
            return self._operate(command, options, request, everyone)

    def _operate(
        self,
        command: Callable[[Operation], object],
        options: StoryOptions,
        request: str | None,
        everyone: bool,
    ) -> Outcome:
        if (key := options.get("key")) is not None and (
            first := self._first_answer(key, request, everyone)
        ):
            return first
        self._op = op = Operation(self._writer, self.author, options, request)
        projector = op.projector
        rules, projector.reach = projector.table.rules, None
        try:
            command(op)
        except BaseException as error:
            self._spoiled = bool(op.numbers) or not isinstance(error, Refused | TypeError)
            raise
        if projector.reach:
            projector.pending.flush()
            return ripple(self._log, op.numbers, everyone=everyone, reach=projector.reach)
        warnings, both = reminders(op.steps, op.table, everyone), (rules, projector.table.rules)
        return Outcome(list(op.numbers), [], [], warnings, roll_in(op.steps), op.moves, both)

    def _first_answer(self, key: str, request: str | None, everyone: bool) -> Outcome | None:
        limits.text("The key", key, limits.KEY_LENGTH)
        self._writer.projector.pending.flush()
        if (record := self._log.with_key(key)) is None:
            return None
        if record.request != request:
            raise Refused(
                f"The key {quoted(key)} was used for a different command, at event {record.number}",
                "Use a new key for each new command, and the same one only to retry it.",
            )
        numbers = range(record.number, self._log.operation_end(record) + 1)
        outcome = ripple(self._log, numbers, everyone=everyone)
        outcome.repeated = True
        return outcome


def operation(method: Callable[Concatenate[R, P], None]) -> Callable[Concatenate[R, P], Outcome]:
    """Makes a method one operation. The method records through `self._op`."""
    signature = inspect.signature(method)
    rest = next(p for p in signature.parameters.values() if p.kind is p.VAR_KEYWORD)
    allowed = {*signature.parameters, *rest.annotation.__args__[0].__annotations__} - {rest.name}

    @wraps(method)
    def perform(self: R, /, *args: P.args, **kwargs: P.kwargs) -> Outcome:
        if kwargs and not allowed.issuperset(kwargs):
            unknown = min(kwargs.keys() - allowed)
            raise TypeError(f"{method.__name__}() got an unexpected keyword argument {unknown!r}")
        request = None
        if kwargs.get("key") is not None:
            arguments = signature.bind(self, *args, **kwargs).arguments
            del arguments["self"]
            request = fingerprint(method.__name__, arguments.pop(rest.name) | arguments)
        return self._perform(
            lambda _: method(self, *args, **kwargs),
            cast(StoryOptions, kwargs),
            request,
            bool(kwargs.get("all")),
        )

    return perform
