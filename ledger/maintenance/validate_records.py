"""Checking events that were hashed elsewhere. A hash proves no more than that someone computed
it, so each is checked as we would have checked it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec

from ledger import events as ev
from ledger.errors import Refused
from ledger.fields import TEXT
from ledger.games import limits
from ledger.history import merging, times
from ledger.history.chain import Record, broken
from ledger.history.corrections import amended, landing
from ledger.store.log import Log
from ledger.store.story import prepared

FetchEarlier = Callable[[Sequence[int]], list[Record]]
_RECENT = 1_000
"""Most corrections name one of the last few events, and so need no query."""
_BLOCK, _MOST_OLDER = 32, 30_000
"""An older one is read with its neighbours, and kept for a while."""


def sound(
    log: Log, records: Iterable[Record], store: Callable[[], object] = lambda: None
) -> Iterator[Record]:
    """The caller checks their chain. `store` puts all that were yielded so far into the log."""

    def earlier(numbers: Sequence[int]) -> list[Record]:
        """Raises KeyError for one that isn't there."""
        if all(0 < number - n <= len(recent) for n in numbers):
            return [recent[n - number] for n in numbers]
        if len(older) > _MOST_OLDER:
            older.clear()
        if missing := {n - n % _BLOCK for n in numbers if n not in older}:
            store()
            blocks = (n for start in missing for n in range(start, min(start + _BLOCK, number)))
            older.update(log.records(blocks))
        return [older[n] for n in numbers]

    def since(first: int) -> list[Record]:
        store()
        return list(log.onward(first, number - 1))

    rules, game, author, operation, number = log.opening_rules, log.game, None, 0, 0
    older: dict[int, Record] = {}
    owed: deque[Record] = deque()
    merges: merging.Merging | None = None
    recent: deque[Record] = deque(maxlen=_RECENT)
    for record in records:
        number, kind, event = record.number, record.kind, record.event(game.decoders)
        try:
            limits.check_values(event, rules)
            if record.author != author:
                TEXT.check("The author", author := record.author)
            for text in (record.retry_key, record.request, record.source):
                if text is not None:
                    TEXT.check("A field", text)
            if record.placed_before or record.placed_after:
                place = record.placed_before, record.placed_after
                fits = kind not in ev.PLACELESS and _beside(earlier, *place, ())
            else:
                fits = kind not in ev.PLACELESS or _fits(earlier, event, log)
            if owed:
                fits = fits and merging.is_copy(record, owed.popleft(), game)
            elif fits and type(event) is ev.Merge:
                if merges is None:
                    store()
                    merges = merging.Merging((r for r in log.merges() if r.number < number), game)
                owed.extend(merges.owed(event, since))
        except (Refused, msgspec.ValidationError, TypeError, LookupError, ValueError):
            fits = False
        joins = record.operation == operation > 0 and _may_follow(recent[-1].kind, kind)
        if not (
            fits
            and (record.operation == number or joins)
            and (kind == "init") == (number == 1)
            and times.is_stamp(record.recorded)
            and (record.played == record.recorded or times.is_stamp(record.played))
        ):
            raise broken(number, "is not one that the ledger could have recorded")
        operation = record.operation
        recent.append(record)
        yield record
    if owed:
        raise broken(number + 1, "is missing: the log was cut short in a merge")


def _may_follow(earlier: str, kind: str) -> bool:
    """In one command. A correction is a whole one, but for further amendments and a ruling."""
    if kind == ev.Amend.kind:
        return earlier in (ev.Amend.kind, ev.Move.kind, ev.Unite.kind)
    if kind == ev.Settle.kind:
        return earlier in (ev.Amend.kind, ev.Undo.kind)
    return earlier != ev.Init.kind and ev.CORRECTIONS.isdisjoint((earlier, kind))


def _beside(
    earlier: FetchEarlier, before: int | None, after: int | None, moved: Iterable[int]
) -> bool:
    (anchor,) = earlier([*filter(None, (before, after))])
    return anchor.kind not in ev.PLACELESS and before != 1 and anchor.number not in moved


def _fits(earlier: FetchEarlier, event: ev.Event, log: Log) -> bool:
    """Whether a correction or an aside names what it may."""
    if isinstance(event, ev.Seat):
        return all(record.kind == ev.Add.kind for record in earlier(event.characters))
    if isinstance(event, ev.Foe):
        for foe in event.each():
            if foe.sheet is not None:
                prepared.as_add(log.opening_rules, foe.name or "", foe.sheet | foe.options)
        return bool(event.name or event.encounter) != bool(event.sheets)
    if isinstance(event, ev.Dispute | ev.Settle):
        (about,) = earlier([event.about])
        if isinstance(event, ev.Settle):
            return about.kind == ev.Dispute.kind
        return not event.fields or _fits(earlier, ev.Amend(event.about, event.fields), log)
    if isinstance(event, ev.Merge):
        return event.before is None or _beside(earlier, event.before, None, ())
    named = earlier(numbers := ev.targets(event))
    if not named or 1 in numbers or len(set(numbers)) < len(numbers):
        return False
    if isinstance(event, ev.Undo | ev.Redo):
        return all(record.kind not in ev.UNDO_REDO for record in named)
    if any(record.kind in ev.PLACELESS for record in named):
        return False
    if isinstance(event, ev.Amend):
        for target in map(log.event, named):
            assert isinstance(target, ev.StoryEvent)
            limits.check_values(amended(target, event.fields), log.opening_rules)
        played = event.fields.get("played")
        return played is None or times.is_stamp(played)
    assert isinstance(event, ev.Move | ev.Unite)
    if isinstance(event, ev.Unite):
        kinds = [record.kind for record in earlier([*{event.duplicate, event.into}])]
        if kinds != [ev.Add.kind] * 2:
            return False
        if event.played is None:
            return True
    moved, before, after = landing(event)
    return times.is_stamp(event.played or "") and _beside(earlier, before, after, moved)
