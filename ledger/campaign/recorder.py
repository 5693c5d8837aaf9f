"""What every recording call shares: its transaction, its dry run and its retry key."""

import getpass
import inspect
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from hashlib import sha256
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_args, get_type_hints

from ledger.campaign.operation import Operation, Options, StoryOptions
from ledger.campaign.outcome import Outcome, reminders, roll_in
from ledger.campaign.ripple import ripple
from ledger.errors import Refused, UsageError, quoted
from ledger.history import times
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


class Recorder:
    _op: Operation

    def __init__(self, log: Log, author: str | None = None) -> None:
        self._log = log
        self._writer = Writer(log)
        self._batching = self._dry_run = False
        self._spoiled = False
        self._author = author_or_login(author)

    @property
    def author(self) -> str:
        return self._author

    @author.setter
    def author(self, author: str | None) -> None:
        self._author = author_or_login(author)

    @contextmanager
    def batch(self, *, dry_run: bool = False) -> Iterator[None]:
        """Many calls in one transaction: much faster, and stored together or not at all."""
        with self._log.db.turn:
            if self._batching:
                raise UsageError("A batch is already open", "Record inside the open one.")
            with self._writer.transaction(keep=not dry_run):
                self._batching, self._spoiled, self._dry_run = True, False, dry_run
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
                    return self._operate(command, options, request, everyone)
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
            return self._kept(first)
        author = options.get("author")
        author = self._author if author is None else author_or_login(author)
        self._op = op = Operation(self._writer, author, options, request)
        projector = op.projector
        rules, projector.reach = projector.table.rules, None
        try:
            command(op)
        except BaseException as error:
            self._spoiled = bool(op.numbers) or not isinstance(error, Refused | TypeError)
            raise
        if projector.reach:
            projector.pending.flush()
            return self._kept(
                ripple(self._log, op.numbers, everyone=everyone, reach=projector.reach)
            )
        warnings, both = reminders(op.steps, op.table, everyone), (rules, projector.table.rules)
        if op.backdated:
            warnings.append(f"Dated {times.day(op.backdated)}, like its session.")
        numbers = list(op.numbers)
        return self._kept(Outcome(numbers, [], [], warnings, roll_in(op.steps), op.moves, both))

    def _kept(self, outcome: Outcome) -> Outcome:
        outcome._numbers = outcome.events
        if self._dry_run:
            outcome.events = []
        return outcome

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
    """Makes a method one operation, which returns its Outcome. The method itself only records,
    through `self._op`, and its `**options` are typed with a TypedDict of those that it takes."""
    signature = inspect.signature(method)
    *named, rest = list(signature.parameters.values())[1:]
    (options,) = get_args(get_type_hints(method)[rest.name])
    allowed = {*(parameter.name for parameter in named), *options.__annotations__}

    def request(self: R, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        given = signature.bind(self, *args, **kwargs).arguments
        words = [given.get(p.name) for p in named if p.kind is not p.KEYWORD_ONLY]
        own = {p.name: given.get(p.name) for p in named if p.kind is p.KEYWORD_ONLY}
        switched = {name: value for name, value in own.items() if value is not False}
        return fingerprint(method.__name__, words, switched | given.get(rest.name, {}))

    @wraps(method)
    def perform(self: R, /, *args: Any, **kwargs: Any) -> Outcome:
        if not allowed.issuperset(kwargs):
            unknown = min(kwargs.keys() - allowed)
            raise TypeError(f"{method.__name__}() got an unexpected keyword argument {unknown!r}")
        if None in kwargs.values():
            kwargs = {name: value for name, value in kwargs.items() if value is not None}
        return self._perform(
            lambda _: method(self, *args, **kwargs),
            cast(StoryOptions, kwargs),
            request(self, args, kwargs) if "key" in kwargs else None,
            bool(kwargs.get("all")),
        )

    return perform
