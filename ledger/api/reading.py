"""The reports, as typed results."""

from collections.abc import Sequence
from typing import Any, cast

import msgspec

from ledger.commands.kinds import flat
from ledger.commands.unit import UnitOfWork
from ledger.games.blacksad_bastards.state import Character
from ledger.games.seen import Clock
from ledger.reports.audit import audit, recap
from ledger.reports.audit.audit import Audit
from ledger.reports.audit.recap import Recap
from ledger.reports.queries import (
    check,
    diff,
    disputes,
    log,
    periods,
    show,
    since,
    stats,
    timeline,
    why,
)
from ledger.reports.queries.check import Check
from ledger.reports.queries.diff import Diff
from ledger.reports.queries.disputes import Dispute
from ledger.reports.queries.log import Listed
from ledger.reports.queries.periods import Period
from ledger.reports.queries.show import Shown
from ledger.reports.queries.since import Since
from ledger.reports.queries.stats import Stats
from ledger.reports.queries.status import clock
from ledger.reports.queries.timeline import Timeline
from ledger.reports.queries.why import Why
from ledger.reports.reader import Reader
from ledger.store import user_sql
from ledger.store.story.name_resolver import Who
from ledger.store.story.viewpoint import Point
from ledger.store.user_sql import Rows

Which = int | str | None
"""A session or combat: its number or its name."""


class Status(msgspec.Struct, frozen=True):
    characters: list[Character]
    stranded: list[int]
    """Every stranded event up to the point shown."""


class Reading:
    _unit: UnitOfWork

    def _reader(self, at: Point | None, known_at: Point | None, player: bool = False) -> Reader:
        return Reader.on(self._unit.current_log(), at, known_at, player=player)

    def status(
        self,
        *who: Who | Sequence[Who],
        all: bool = False,
        at: Point | None = None,
        known_at: Point | None = None,
        player: bool = False,
    ) -> Status:
        reader = self._reader(at, known_at, player)
        return Status(
            cast(list[Character], reader.characters(flat(who), all=all)), reader.stranded()
        )

    def clock(
        self, *, at: Point | None = None, known_at: Point | None = None, player: bool = False
    ) -> Clock:
        """The open session, combat and round, whose turn it is, and the turn order."""
        return clock(self._reader(at, known_at, player))

    def character(
        self,
        who: Who,
        *,
        at: Point | None = None,
        known_at: Point | None = None,
        player: bool = False,
    ) -> Character:
        reader = self._reader(at, known_at, player)
        return cast(Character, reader.character(reader.one([who])))

    def why(
        self,
        who: Who,
        field: str | None = None,
        *,
        at: Point | None = None,
        known_at: Point | None = None,
        player: bool = False,
    ) -> Why:
        return why.why(self._reader(at, known_at, player), [who, *filter(None, [field])], all=True)

    def audit(
        self,
        combat: Which = None,
        *,
        all: bool = False,
        at: Point | None = None,
        known_at: Point | None = None,
        player: bool = False,
    ) -> Audit:
        return audit.audit(self._reader(at, known_at, player), combat, all=all)

    def recap(
        self, session: Which = None, *, known_at: Point | None = None, player: bool = False
    ) -> Recap:
        return recap.recap(self._reader(None, known_at, player), session)

    def log(
        self,
        *who: Who | Sequence[Who],
        by: Who | None = None,
        kind: str | Sequence[str] = (),
        session: Which = None,
        combat: Which = None,
        start: Point | None = None,
        end: Point | None = None,
        text: str | None = None,
        became: str | None = None,
        limit: int | None = None,
        recorded: bool = False,
        recorded_by: str | None = None,
        at: Point | None = None,
        known_at: Point | None = None,
        player: bool = False,
        **filters: Any,
    ) -> Listed:
        """Every match, or the latest `limit`. `filters` are the game's own."""
        reader = self._reader(at, known_at, player)
        filters.pop("all", None)
        for unknown in filters.keys() - reader.game.filters:
            raise TypeError(f"log() got an unexpected keyword argument {unknown!r}")
        given = (flat([kind]), session, combat, start, end, text, became, recorded_by, filters)
        return log.log(reader, log.Filters(flat(who), by, *given), limit, recorded=recorded)

    def stats(
        self,
        *who: Who | Sequence[Who],
        party: bool = False,
        by: str | None = None,
        session: Which = None,
        combat: Which = None,
        at: Point | None = None,
        known_at: Point | None = None,
        player: bool = False,
    ) -> Stats:
        reader = self._reader(at, known_at, player)
        return stats.stats(reader, session, combat, flat(who), party=party, by=by)

    def disputes(self, *, known_at: Point | None = None, player: bool = False) -> list[Dispute]:
        return disputes.every(self._reader(None, known_at, player))

    def since(self, receipt: int | str, *, player: bool = False) -> Since:
        return since.since(self._reader(None, None, player), receipt)

    def timeline(
        self,
        who: Who,
        *,
        session: Which = None,
        combat: Which = None,
        at: Point | None = None,
        known_at: Point | None = None,
    ) -> Timeline:
        return timeline.timeline(self._reader(at, known_at), [who], session, combat)

    def diff(
        self, start: Point, end: Point, *who: Who | Sequence[Who], known_at: Point | None = None
    ) -> Diff:
        return diff.diff(self._reader(None, known_at), start, end, flat(who))

    def show(self, event: int | str, *, known_at: Point | None = None) -> Shown:
        return show.show(self._reader(None, known_at), event)

    def check(
        self, who: Who, *, at: Point | None = None, known_at: Point | None = None, **sheet: Any
    ) -> Check:
        """A wrong sheet raises nothing: it has `differences`."""
        texts = (
            (k, v if isinstance(v, str) else msgspec.json.encode(v).decode())
            for k, v in sheet.items()
        )
        return check.check(self._reader(at, known_at), [who, *map("=".join, texts)])

    def sessions(self, *, known_at: Point | None = None) -> list[Period]:
        return periods.every(self._reader(None, known_at), "session").periods

    def combats(self, *, known_at: Point | None = None) -> list[Period]:
        return periods.every(self._reader(None, known_at), "combat").periods

    def sql(self, text: str, *, seconds: int = user_sql.SECONDS) -> Rows:
        """It reads on a connection of its own, so it doesn't see an open batch."""
        return user_sql.ask(self._unit.log, text, seconds)
