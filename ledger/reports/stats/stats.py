"""Totals over a campaign, a session or a combat. Only events that count are counted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from ledger.fields import Choice
from ledger.games.state import Open, widened
from ledger.history import names
from ledger.history.names import Who
from ledger.reading import calendar, entries
from ledger.reading.calendar import Span
from ledger.reading.reader import Reader, View
from ledger.reports.queries import periods
from ledger.reports.stats.career import Career, career
from ledger.reports.stats.counting import Biggest, Count
from ledger.reports.stats.gauge import Cast
from ledger.reports.stats.leaders import MOST_EVENTS, Leader, leaders
from ledger.reports.stats.tallies import Row, Tally, rows
from ledger.text import capital, chosen, counted, listed

PERIODS = ("session", "combat")
SORTS = (*PERIODS, "type", "with")


class Pair(msgspec.Struct):
    by: int | None
    by_name: str
    character: int
    name: str
    hits: int = 0
    damage: int | None = None


class Care(msgspec.Struct):
    by: int | None
    by_name: str
    character: int
    name: str
    times: int
    healing: int | None


class Group(msgspec.Struct):
    """The hits of one type, or with one weapon. The party is whoever was named, if anyone was."""

    name: str | None
    uses: int
    """How many commands: a fireball on five is one."""
    hits: int
    damage: int | None
    party_took: int
    party_dealt: int
    """To others. Both are damage, or hits in a game that has none."""
    events: list[int]
    """The latest of its hits."""


class Totals(msgspec.Struct):
    number: int
    title: str
    hits: int
    damage: int | None
    knockouts: int
    characters: list[Tally]
    party_dealt: int = 0
    """As in a `Group`."""
    rounds: int | None = None
    per_round: float | None = None


class Stats(Open):
    """The game's breakdowns are keys too."""

    view: View
    title: str
    characters: list[Tally]
    hits: int
    damage: int | None
    biggest_hit: Biggest | None
    who_hit_whom: list[Pair]
    by: str | None = None
    periods: list[Totals] = []
    """With `by`: the same for each session or combat."""
    record: Career | None = None
    """For one character."""
    hits_dealt: int | None = None
    damage_dealt: int | None = None
    """For some characters only, of whom `hits` and `damage` are what they took."""
    groups: list[Group] = []
    """With `by` type or with."""
    who_healed_whom: list[Care] = []
    leaders: list[Leader] = []
    crowds: dict[str, list[int]] = {}
    """The ids of like extras, by the name that they share."""
    gross_damage: bool = False
    """Damage to non-player characters is counted as it was dealt, before their defences."""
    companions: dict[str, list[str]] = {}
    """For each owner, the names of those whose blows count as theirs too."""

    @property
    def rows(self) -> list[Row]:
        return rows(self.view.plays, self.characters, self.crowds)

    @property
    def pair_rows(self) -> list[Pair]:
        """`who_hit_whom`, with like extras as one."""
        alike = {
            id: (ids[0], f"{sort} × {len(ids):,}")
            for sort, ids in self.crowds.items()
            for id in ids
        }
        pairs: dict[object, Pair] = {}
        for pair in self.who_hit_whom:
            by = alike.get(pair.by or 0, (pair.by, pair.by_name))
            target = alike.get(pair.character, (pair.character, pair.name))
            made = pairs.setdefault((by, target), Pair(*by, *target))
            made.hits += pair.hits
            made.damage = None if pair.damage is None else (made.damage or 0) + pair.damage
        return sorted(pairs.values(), key=_heaviest)

    @property
    def answer(self) -> str | None:
        """What `by` was asked for, in a sentence."""
        unit, named = (
            "hits" if self.damage is None else "damage",
            [g for g in self.groups if g.name],
        )
        side = "they" if self.record else "the party"
        if self.by == "type" and named and named[0].party_took:
            took = counted(named[0].party_took, "hit" if unit == "hits" else unit, unit)
            untyped = sum(group.party_took for group in self.groups if not group.name)
            rest = f" Another {untyped:,} had no type." if untyped else ""
            return f"What {side} took most: {named[0].name}, {took}.{rest}"
        if self.by == "with" and named:
            return f"Used most: {named[0].name}, {counted(named[0].uses, 'time')}."
        if rounds := sum(totals.rounds or 0 for totals in self.periods):
            dealt = sum(totals.party_dealt for totals in self.periods) / rounds
            over = counted(rounds, "round")
            return f"{capital(side)} dealt {dealt:,.1f} {unit} a round, over {over}."
        return None

    @property
    def headline(self) -> str:
        def harm(hits: int, damage: int | None, joint: str) -> str:
            return counted(hits, "hit") + ("" if damage is None else f"{joint} {damage:,} damage")

        text = harm(self.hits, self.damage, ",")
        if self.hits_dealt is not None:
            taken = harm(self.hits, self.damage, " for") if self.hits else "no hits"
            dealt = harm(self.hits_dealt, self.damage_dealt, " for") if self.hits_dealt else "none"
            text = f"Took {taken}, and dealt {dealt}"
        if best := self.biggest_hit:
            attacker = f" from {best.by_name}" if best.by_name else ""
            size = f"level {best.amount}" if self.damage is None else best.amount
            text += f". Biggest: {size} to {best.name}{attacker} (#{best.event})"
        if self.gross_damage:
            text += f". Damage to foes is counted before their {self.view.plays.defences}"
        for owner, theirs in self.companions.items():
            text += f". {owner}'s figures include the blows of {listed(theirs, 3)}"
        return f"{text}."


def _heaviest(pair: Pair) -> tuple[int, int]:
    return -(pair.damage or 0), -pair.hits


def stats(
    reader: Reader,
    session: int | str | None = None,
    combat: int | str | None = None,
    who: Sequence[Who] = (),
    *,
    party: bool = False,
    by: str | None = None,
) -> Stats:
    low, high, title = periods.scope(reader, session, combat)
    ids, cast = reader.named_during(who, low, high), Cast(reader)
    if by is not None:
        Choice(choices=SORTS).check("--by", by := chosen(by, SORTS))

    def wanted(id: int) -> bool:
        return not (party and id and cast.is_npc(cast.owner(id) or id)) and (not ids or id in ids)

    def is_ours(id: int | None) -> bool:
        if ids:
            return id in ids or cast.owner(id) in ids
        return bool(id) and not cast.is_npc(cast.owner(id) or id or 0)

    report = _stats(count := Count(reader, cast, low, high, wanted), title, ids)
    report.by, report.leaders = by, [*leaders(count, report.characters, alone=len(ids) == 1)]
    if ids or party:
        here = {tally.id for tally in report.characters}
        once = [tally for tally in report.characters if tally.owner not in here]
        report.hits_dealt = sum(tally.hits_dealt for tally in once)
        if report.damage is not None:
            report.damage_dealt = sum(tally.damage_dealt or 0 for tally in once)
    if len(ids) == 1:
        report.record = career(reader, ids[0], low, high)
    if by in PERIODS:
        for span in (s for s in calendar.every(reader.moved(high), by) if s.stop >= low):
            part = Count(reader, cast, max(low, span.start.position), min(high, span.stop), wanted)
            report.periods.append(_totals(part, span, ids, is_ours))
    elif by:
        report.groups = _groups(count, by, is_ours)
    return report


def _stats(count: Count, title: str, named: list[int]) -> Stats:
    ids = [id for id in sorted({*count.figures, *named}) if count.wanted(id)]
    count.reader.learn_names(count.figures)
    name, damage = count.name, count.has_damage
    pairs = [
        Pair(by, name(by), id, name(id), n["times"], n["amount"] if damage else None)
        for (by, id), n in count.hits.items()
    ]
    care = [
        Care(by, name(by), id, name(id), n["times"], count.healed(id, n["amount"]))
        for (by, id), n in count.heals.items()
    ]
    companions = defaultdict[str, list[str]](list)
    for by, _ in count.hits:
        if (owner := count.cast.owner(by)) in ids and name(by) not in companions[name(owner)]:
            companions[name(owner)].append(name(by))
    breakdowns: dict[str, Any] = {
        k: dict(words.most_common()) for k, words in count.breakdowns.items()
    }
    return widened(Stats, *count.breakdowns)(
        count.reader.view,
        title,
        [*map(count.tally, ids)],
        sum(count.figures[id]["hits_taken"] for id in ids),
        sum(count.figures[id]["damage_taken"] for id in ids) if damage else None,
        count.biggest,
        sorted(pairs, key=_heaviest),
        crowds=_crowds(count, {*ids, *(id for pair in count.hits for id in pair if id)}),
        companions=dict(companions),
        gross_damage=count.gross_damage,
        who_healed_whom=sorted(care, key=lambda aid: (-(aid.healing or 0), -aid.times)),
        **breakdowns,
    )


def _crowds(count: Count, ids: set[int]) -> dict[str, list[int]]:
    by_sort = defaultdict[str, list[int]](list)
    for id in filter(count.cast.is_npc, sorted(ids)):
        if (sort := names.unnumbered(name := count.name(id))) != name:
            by_sort[sort].append(id)
    return {sort: some for sort, some in by_sort.items() if some[1:]}


def _totals(
    count: Count, span: Span, named: list[int], is_ours: Callable[[int | None], bool]
) -> Totals:
    report = _stats(count, "", named)
    out = sum(tally.knockouts for tally in report.characters)
    totals = Totals(
        span.number, periods.title(span), report.hits, report.damage, out, report.characters
    )
    dealt = (n for (by, target), n in count.hits.items() if is_ours(by) and not is_ours(target))
    totals.party_dealt = sum(n["amount" if count.has_damage else "times"] for n in dealt)
    if span.sort == "combat":
        totals.rounds = 1 + calendar.count(count.reader, "round", span.start.position, count.at)
        totals.per_round = round(totals.party_dealt / totals.rounds, 1)
    return totals


def _groups(count: Count, by: str, is_ours: Callable[[int | None], bool]) -> list[Group]:
    commands = entries.commands_of(count.reader, (blow.event for blow in count.blows))
    sums, uses = (
        defaultdict[str | None, Counter[str]](Counter),
        defaultdict[object, set[object]](set),
    )
    events = defaultdict[str | None, list[int]](list)
    for blow in count.blows:
        whole = [(blow.weapon, sum(damage for _, damage in blow.parts))]
        for word, damage in blow.parts if by == "type" else whole:
            name, size = word and count.spelled(word), damage if count.has_damage else 1
            sums[name].update(hits=1, damage=damage)
            sums[name]["took" if is_ours(blow.target) else "dealt" if is_ours(blow.by) else ""] += (
                size
            )
            events[name].append(blow.event)
            uses[name].add(commands[blow.event])
    groups = (
        Group(
            name,
            len(uses[name]),
            n["hits"],
            n["damage"] if count.has_damage else None,
            n["took"],
            n["dealt"],
            events[name][-MOST_EVENTS:],
        )
        for name, n in sums.items()
    )
    return sorted(
        groups, key=lambda g: (g.name is None, -(g.party_took if by == "type" else g.uses))
    )
