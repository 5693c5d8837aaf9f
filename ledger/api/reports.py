"""The reports, as typed results."""

from collections.abc import Sequence
from typing import Any, Generic, TypedDict, Unpack, cast

from ledger.commands import catalogue
from ledger.commands.call import Call
from ledger.commands.dispatch import perform
from ledger.commands.unit import UnitOfWork
from ledger.commands.values import flat
from ledger.errors import UsageError, quoted
from ledger.games.seen import Clock
from ledger.history.names import Who
from ledger.history.points import Point
from ledger.reading.audience import GM
from ledger.reports.audit.audit import Audit
from ledger.reports.audit.recap import Recap
from ledger.reports.queries.check import Check
from ledger.reports.queries.diff import Diff
from ledger.reports.queries.disputes import Dispute
from ledger.reports.queries.log import Listed
from ledger.reports.queries.periods import Period
from ledger.reports.queries.prepared import Encounter
from ledger.reports.queries.show import Shown
from ledger.reports.queries.since import Since
from ledger.reports.queries.status import C, Status
from ledger.reports.queries.why import Why
from ledger.reports.stats.party import Party
from ledger.reports.stats.stats import Stats
from ledger.reports.stats.timeline import Timeline
from ledger.store.user_sql import Rows

Which = int | str | None
"""A session or combat: its number or its name."""
People = Who | Sequence[Who]


class AsKnown(TypedDict, total=False):
    known_at: Point | None


class When(AsKnown, total=False):
    at: Point | None


class Looking(When, total=False):
    player: bool


class Within(When, total=False):
    session: Which
    combat: Which


class Reports(Generic[C]):
    """`C` is the class of the game's characters."""

    _unit: UnitOfWork

    def _ask(self, name: str, /, **values: Any) -> Any:
        command = catalogue.find(name, self._unit.log.game)
        assert command
        for unknown in values.keys() - command.keywords:
            raise TypeError(f"{name}() got an unexpected keyword argument {unknown!r}")
        given = {key: value for key, value in values.items() if value is not None}
        return perform(Call(self._unit, GM, wants_data=False), command, given).value

    def status(self, *who: People, all: bool = False, **view: Unpack[Looking]) -> Status[C]:
        return cast("Status[C]", self._ask("status", names=flat(who), all=all, **view))

    def clock(self, **view: Unpack[Looking]) -> Clock:
        """The open session, combat and round, whose turn it is, and the turn order."""
        return self.status(**view).clock

    def character(self, who: Who, **view: Unpack[Looking]) -> C:
        first, *others = self.status(who, **view).characters
        if others:
            raise UsageError(f"{quoted(who)} is several characters", "Use `status` for those.")
        return first

    def why(self, who: Who, field: str | None = None, **view: Unpack[Looking]) -> Why:
        return cast(Why, self._ask("why", words=[who, *filter(None, [field])], all=True, **view))

    def audit(self, combat: Which = None, *, all: bool = False, **view: Unpack[Looking]) -> Audit:
        return cast(Audit, self._ask("audit", combat=combat, all=all, **view))

    def recap(
        self, session: Which = None, *, player: bool = False, **view: Unpack[AsKnown]
    ) -> Recap:
        return cast(
            Recap, self._ask("recap", session=session, player=player, gm=not player, **view)
        )

    def log(
        self,
        *who: People,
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
        undone: bool = False,
        recorded_by: str | None = None,
        at: Point | None = None,
        known_at: Point | None = None,
        player: bool = False,
        **filters: str | int | None,
    ) -> Listed:
        """Every match, or the latest `limit`. `filters` are the game's own."""
        given = {**locals(), **filters, "names": flat(who), "kind": flat([kind]), "all": True}
        given["turns"] = True
        del given["self"], given["who"], given["filters"]
        return cast(Listed, self._ask("log", **given))

    def stats(
        self,
        *who: People,
        party: bool = False,
        by: str | None = None,
        player: bool = False,
        **view: Unpack[Within],
    ) -> Stats:
        return cast(
            Stats, self._ask("stats", names=flat(who), party=party, by=by, player=player, **view)
        )

    def disputes(self, *, player: bool = False, **view: Unpack[AsKnown]) -> list[Dispute]:
        return list(self._ask("disputes", player=player, **view).disputes)

    def since(self, receipt: int | str, *, player: bool = False) -> Since:
        return cast(Since, self._ask("since", mark=receipt, player=player))

    def timeline(self, who: Who, **view: Unpack[Within]) -> Timeline:
        return cast(Timeline, self._ask("timeline", name=[who], **view))

    def party_timeline(self, *who: People, player: bool = False, **view: Unpack[Within]) -> Party:
        return cast(Party, self._ask("timeline", name=flat(who), party=True, player=player, **view))

    def diff(self, start: Point, end: Point, *who: People, **view: Unpack[AsKnown]) -> Diff:
        return cast(Diff, self._ask("diff", start=start, end=end, names=flat(who), **view))

    def show(self, event: int | str, *, player: bool = False, **view: Unpack[AsKnown]) -> Shown:
        return cast(Shown, self._ask("show", event=event, player=player, **view))

    def check(
        self, who: Who, *, at: Point | None = None, known_at: Point | None = None, **sheet: Any
    ) -> Check:
        """A wrong sheet raises nothing: it has `differences`."""
        return cast(Check, self._ask("check", words=[who], sheet=sheet, at=at, known_at=known_at))

    def sessions(self, **view: Unpack[AsKnown]) -> list[Period]:
        return list(self._ask("sessions", **view)["sessions"])

    def combats(self, **view: Unpack[AsKnown]) -> list[Period]:
        return list(self._ask("combats", **view)["combats"])

    def sql(self, text: str, *, seconds: int | None = None) -> Rows:
        """It reads on a connection of its own, so it doesn't see an open batch."""
        return Rows(**self._ask("sql", text=text, seconds=seconds))

    def receipt(self) -> str:
        """A token for the log as it stands, for the players to keep."""
        return str(self._ask("receipt")["receipt"])

    def verify(self, receipt: str | None = None) -> int:
        """Checks the log and the projections, and returns how many events there are."""
        return int(self._ask("verify", receipt=receipt)["verified"])

    def bestiary(self, text: str | None = None) -> list[dict[str, Any]]:
        """Each entry's `name`, with the options of its sheet."""
        return cast(list[dict[str, Any]], self._ask("bestiary", text=text)["bestiary"])

    def encounters(self) -> list[Encounter]:
        return cast(list[Encounter], self._ask("encounters")["encounters"])
