"""An event as the log holds it, the hash chain over those, and receipts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

import msgspec

from ledger import events as ev
from ledger.errors import BrokenLog, Refused, StoreError, newer_release, quoted

HASH_VERSION = 1
RESTORE = "Restore a backup or an export, and hold it against a receipt with `verify --receipt`."


class Record(msgspec.Struct, kw_only=False, omit_defaults=True, gc=False):
    number: int
    operation: int
    """The number of the first event that the same command recorded."""
    kind: str
    version: int
    body: str
    author: str
    recorded: str
    played: str
    placed_before: int | None = None
    placed_after: int | None = None
    retry_key: str | None = None
    request: str | None = None
    """A digest of the command that carried `retry_key`."""
    source: str | None = None
    """The spreadsheet row that it came from."""
    hash: str = ""

    @property
    def inserted(self) -> bool:
        return bool(self.placed_before or self.placed_after)

    def named(self) -> Sequence[int]:
        """The events that a correction names, that a merge brought, or that an aside is about."""
        if self.kind not in ev.PLACELESS:
            return ()
        if isinstance(event := self.event(), ev.Merge):
            return [number for number in event.numbers if number > self.number]
        return ev.targets(event) or [*filter(None, [self.about()])]

    def about(self) -> int:
        """The event that a dispute or a ruling is about, or 0."""
        return getattr(self.event(), "about", 0) if self.kind in ev.ASIDES else 0

    def event(self, decoders: ev.Decoders = ev.DECODERS) -> ev.Event:
        """A story event other than the first needs its game's decoders: see `Log.event`."""
        if (decode := decoders.get((self.kind, self.version))) is None:
            raise newer_release(f"Event {self.number}")
        try:
            event: ev.Event = decode(self.body)
        except msgspec.DecodeError:
            raise broken(self.number, "can't be read") from None
        return event


def key_owner(author: str) -> str:
    """Each player's retry keys are their own, and everyone else shares theirs."""
    return author if author.endswith(ev.AS_PLAYER) else ""


def digest(previous: str, r: Record) -> str:
    # No field can hold a NUL, so no two records join into the same text.
    text = (
        f"{previous}\0{r.number}\0{r.operation}\0{r.kind}\0{r.version}\0{r.body}\0{r.author}"
        f"\0{r.recorded}\0{r.played}\0{r.placed_before or ''}\0{r.placed_after or ''}"
        f"\0{r.retry_key or ''}\0{r.request or ''}\0{r.source or ''}"
    )
    return sha256(text.encode()).hexdigest()


def broken(number: int, problem: str) -> StoreError:
    return BrokenLog(f"Event {number} {problem}", RESTORE, event=number)


def checked(records: Iterable[Record]) -> Iterator[Record]:
    """Passes a whole log through, and raises at the first event that is out of line."""
    previous = ""
    for number, record in enumerate(records, 1):
        if record.number != number:
            raise broken(number, f"is missing: event {record.number} is in its place")
        if record.hash != digest(previous, record):
            raise broken(number, "doesn't match its hash: it was changed or moved")
        previous = record.hash
        yield record


class Receipt(msgspec.Struct, frozen=True):
    campaign: str
    number: int
    hash: str

    @classmethod
    def of(cls, campaign_id: str, record: Record) -> "Receipt":
        return cls(campaign_id[:8], record.number, record.hash[:32])

    @classmethod
    def parse(cls, token: str) -> "Receipt":
        match = re.fullmatch(r"([0-9a-f]{8})-([1-9]\d{0,8})-([0-9a-f]{32})", token.strip().lower())
        if not match:
            raise Refused(
                f"{quoted(token)} is not a receipt",
                "Paste the whole token that `receipt` or `session end` printed.",
            )
        return cls(match[1], int(match[2]), match[3])

    def __str__(self) -> str:
        return f"{self.campaign}-{self.number}-{self.hash}"


class Listing(msgspec.Struct):
    """A campaign, in a list of those in a database."""

    name: str
    game: str
    events: int
    created: str
    last_recorded: str
