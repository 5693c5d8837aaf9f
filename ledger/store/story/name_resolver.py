"""Whom a name means at one place in the story."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property

from ledger.errors import Refused, quoted
from ledger.fields import TITLE
from ledger.history import names
from ledger.history.names import Who
from ledger.store.story import roster
from ledger.store.story.story import Story
from ledger.text import listed

NamesById = Mapping[int, str]

_NOBODY = "`status --all` lists everyone. Options start with --, and longer text needs quotes."
# Finding the nearest name is slow on a crowded table, and an import may miss thousands.
_MOST_SUGGESTIONS = 50
_ID = re.compile(r"@(\d{1,9})")
# PowerShell drops a word that starts with @.
_SHELL_ID = re.compile(r"(?i)id:(\d{1,9})")


class NameResolver:
    def __init__(
        self,
        story: Story,
        at: str,
        *,
        table: NamesById | None = None,
        shown: Callable[[int, str], bool] = lambda id, at: True,
        way_in: str = _NOBODY,
    ) -> None:
        """`table` spares a query. Nobody exists at a place where they are not `shown`."""
        self._story, self._shown, self._way_in = story, shown, way_in
        self._misses = 0
        self._places = [at] if at >= story.end else [at, story.end]
        if table is not None:
            self.table = table

    @cached_property
    def table(self) -> NamesById:
        """Those on the table at this place."""
        return self._present(self._places[0], retired=False)

    def _present(self, at: str, *, retired: bool) -> NamesById:
        return self._names(roster.present(self._story, at, retired=retired), at)

    def _names(self, stints: list[roster.Stint], at: str = "") -> NamesById:
        return {s.id: s.name for s in stints if self._shown(s.id, at or s.start)}

    def on_table(self, typed: str, *, whole: bool = False) -> NamesById:
        exact = _whole(typed, self.table)
        return exact if exact or whole else _started(typed, self.table)

    def _circles(self, retired_only: bool) -> Iterator[NamesById]:
        for at in self._places:
            if not retired_only:
                yield self.table if at == self._places[0] else self._present(at, retired=False)
            yield self._present(at, retired=True)

    def _tries(self, typed: str, retired_only: bool, whole: bool) -> Iterator[NamesById]:
        if not retired_only:
            yield _whole(typed, self.table)
        ever = roster.named(self._story, [names.key(typed)])
        for at in self._places:
            for retired in (True,) if retired_only else (False, True):
                here = [s for s in ever if s.start <= at < s.stop and s.retired == retired]
                yield self._names(here, at)
        if not whole:
            yield from (_started(typed, circle) for circle in self._circles(retired_only))
        yield from self._former(ever, retired_only)
        if not whole:
            started = names.starting(typed, roster.every_name(self._story))
            ever = roster.named(self._story, {names.key(name) for name in started})
            yield from self._former(ever, retired_only)

    def _former(self, stints: list[roster.Stint], retired_only: bool) -> Iterator[NamesById]:
        theirs = roster.of(self._story, self._names(stints))
        latest = {s.id: s for s in theirs if self._shown(s.id, s.start)}.values()
        for retired in (True,) if retired_only else (False, True):
            yield self._names([stint for stint in latest if stint.retired == retired])

    def matches(self, typed: str, *, retired: bool = False, whole: bool = False) -> NamesById:
        return next((ids for ids in self._tries(typed, retired, whole) if ids), {})

    def every(self, who: Who, *, retired: bool = False) -> list[int]:
        """One character, or with a final * every match."""
        if not (isinstance(who, str) and who.endswith("*")):
            return [self.one(who, retired=retired)]
        TITLE.check("The name", who)
        stem = who.rstrip("*")
        for circle in self._circles(retired):
            if matching := {**_whole(stem, circle), **_started(stem, circle)} if stem else circle:
                return sorted(matching)
        raise self._nobody(who, retired)

    def one(self, who: Who, *, retired: bool = False, whole: bool = False) -> int:
        if isinstance(who, int) or _ID.fullmatch(str(who)):
            return self._by_id(int(str(who).lstrip("@")))
        TITLE.check("The name", who)
        matching = self.matches(who, retired=retired, whole=whole)
        if not matching and (id := _SHELL_ID.fullmatch(who)):
            return self._by_id(int(id[1]))
        if not matching:
            raise self._nobody(who, retired)
        if len(matching) > 1:
            each = [f"{name} (@{id})" for id, name in sorted(matching.items())]
            alike = len(set(map(names.key, matching.values()))) == 1
            way = "--at a point when only one was on the table" if alike else "more of the name"
            raise Refused(
                f"{quoted(who)} matches {listed(each)}",
                f"Give an id such as id:{max(matching)}, the latest; or {way}.",
            )
        return next(iter(matching))

    def _by_id(self, id: int) -> int:
        if id in self.table or (
            0 < id <= self._story.known and self._names(roster.of(self._story, [id]))
        ):
            return id
        raise Refused(f"There is no character @{id}", "`status --all` lists everyone, with ids.")

    def _nobody(self, typed: str, retired: bool) -> Refused:
        if retired and (here := self.on_table(typed.rstrip("*"))):
            return Refused(
                f"{listed(list(here.values()))}: already on the table",
                "`status --all` shows the retired.",
            )
        hint = self._way_in
        self._misses += 1
        for circle in self._circles(retired) if self._misses <= _MOST_SUGGESTIONS else ():
            spellings = {
                spelling: name
                for name in circle.values()
                for spelling in (*names.words(name), names.key(name))
            }
            if near := get_close_matches(names.key(typed), spellings, n=1):
                hint = f"Did you mean {spellings[near[0]]}?"
                break
        return Refused(f"Nobody{' retired' if retired else ''} is named {quoted(typed)}", hint)


def _whole(typed: str, circle: NamesById) -> NamesById:
    wanted = names.key(typed)
    return {id: name for id, name in circle.items() if names.key(name) == wanted}


def _started(typed: str, circle: NamesById) -> NamesById:
    starting = names.starting(typed, circle.values())
    return {id: name for id, name in circle.items() if name in starting}
