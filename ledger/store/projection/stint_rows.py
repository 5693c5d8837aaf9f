"""The rows of `stints` for a whole log, from the steps that change who is on the table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from ledger.games.game import Game
from ledger.games.sql import STILL
from ledger.history.positions import FOREVER, appended
from ledger.store.story.roster import NameChange, Stint, row_of, stints_of

_encode = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder(tuple[int, NameChange]).decode_lines


class Presence:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._changes: defaultdict[int, bytearray] = defaultdict(bytearray)
        """By character, each event from which a change is believed, or no longer is.
        As lines of JSON, which take a quarter of the memory."""

    def note(self, rows: Iterable[tuple[Any, ...]]) -> None:
        for position, id, known, until, *_, effect, _ in rows:
            if effect:
                state = self._game.decode_effect(effect).after
                change = position, state.name, state.retired
                self._changes[id] += _encode([(at, change) for at in (known, until) if at != STILL])

    def rows(self) -> Iterator[tuple[Any, ...]]:
        for id in sorted(self._changes):
            yield from sorted(self._rows(id))

    def _rows(self, id: int) -> Iterator[tuple[Any, ...]]:
        believed: set[NameChange] = set()
        held: dict[Stint, int] = {}
        for known, some in groupby(sorted(_decode(self._changes[id])), itemgetter(0)):
            for _, change in some:
                believed ^= {change}
            start, name, retired = change
            if start == appended(known):
                if held:  # An appended event stops the last one in place.
                    last, since = held.popitem()
                    held[last._replace(stop=start)] = since
                held[Stint(id, name, retired, start, FOREVER)] = known
            else:
                now = {stint: held.pop(stint, known) for stint in stints_of(id, sorted(believed))}
                yield from (row_of(stint, since, known) for stint, since in held.items())
                held = now
        yield from (row_of(stint, since) for stint, since in held.items())
