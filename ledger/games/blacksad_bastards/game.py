"""The three games, put together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ledger import games
from ledger.games import Kind, RollResult, Rules, Seen
from ledger.games.blacksad_bastards import (
    audits,
    bastards,
    blacksad,
    book,
    care,
    character,
    phrases,
    sheet,
    state,
    topics,
    tracks,
    views,
    working,
)
from ledger.games.blacksad_bastards import events as ev
from ledger.games.blacksad_bastards.state import BASTARDS, BLACKSAD, State
from ledger.text import counted, listed


def _hit(state: State, hit: ev.Hit, number: int, rules: Rules) -> State:
    level = hit.level
    if hit.damage:
        net, severity = blacksad.injury(state, hit)
        state = blacksad.take_damage(state, net, severity, rules)
        if level is None:
            level = severity
    if level and BASTARDS in rules.game.books:
        return bastards.take_wound(state, hit, number, level, rules)
    return state


def _round(state: State, event: games.Round, number: int, rules: Rules) -> State:
    return blacksad.pass_round(bastards.pass_round(state, rules), rules)


class BlacksadAndBastards(games.Game):
    State, Reading, Detail = state.State, state.Reading, state.Harm
    Vitals, Character = state.Vitals, state.Character
    Condition = ev.Condition
    kinds = (
        Kind(ev.Add, sheet.add, phrases.add, working.add),
        Kind(ev.Set, sheet.change, phrases.set_),
        Kind(ev.Hit, _hit, phrases.hit, working.hit, phrases.hit_in_full, phrases.hit_in_brief),
        Kind(ev.Drive, blacksad.drive, phrases.drive, working.drive),
        Kind(ev.Roll, bastards.roll, phrases.roll, working.roll),
        Kind(ev.Fatigue, bastards.fatigue, phrases.fatigue),
        Kind(ev.Bandage, care.bandage, phrases.bandage),
        Kind(
            ev.Rest,
            care.rest,
            lambda who, _: f"{who} rests",
            working.rest,
            phrases.rested,
            skipped="didn't rest",
        ),
        Kind(ev.Heal, care.heal, phrases.heal, working.heal, phrases.healed),
        Kind(ev.Overrule, sheet.overrule, phrases.overrule),
        Kind(ev.Bleed, bastards.bleed, lambda *_: "Time passes, and wounds bleed"),
        Kind(games.Round, _round),
        Kind(games.CombatStart, bastards.refresh),
        Kind(games.CombatEnd, bastards.refresh),
        Kind(games.Pass, bastards.refresh),
    )
    options, refusals, topics = book.OPTIONS, book.REFUSALS, topics.TOPICS
    flags, filters, figures = audits.FLAGS, audits.FILTERS, audits.FIGURES
    breakdowns = {"wounds_by_location": audits.locations}
    exported = ("level", "location", "type", "bleed", "endurance", "drive", "protection")
    peril_track, spells = (
        "health",
        {"bleeding": lambda who: who.blood == "bleeding" or who.bleeding},
    )
    first_aid, defences = ev.Bandage.kind, "Protection"
    exported_keys = ("net_damage", "severity")
    read = staticmethod(character.reading)
    effect = staticmethod(character.stored)
    whole = staticmethod(character.whole)
    sheet = staticmethod(tracks.sheet)
    working = staticmethod(working.others)
    views = staticmethod(views.views)
    rulebook = staticmethod(book.in_play)
    flagged = staticmethod(audits.flagged)
    count = staticmethod(audits.count)
    tracks = tracks.TRACKS

    def __init__(self, name: str, title: str, *books: str) -> None:
        self.name, self.title, self.books = name, title, books
        injuries = "Injuries are minor/serious/grave/lethal. " if BLACKSAD in books else ""
        self.figures_note = f"{injuries}Aid is bandages given."

    def values(self, state: Any, read: Any) -> dict[str, Any]:
        return character.values(state, read, self)

    def character(self, id: int, state: Any, rules: Rules) -> games.Vitals:
        who = super().character(id, state, rules)
        return replace(who, wounds=state.wounds) if self.plays(BASTARDS) else who

    def limits(self, rules: Rules) -> dict[str, Any]:
        return {"blood_pool": rules.blood_pool if self.plays(BASTARDS) else None}

    def adopt(self, event: Any, effect: Any) -> Any:
        if type(event) is ev.Hit and event.level is None and not self.plays(BLACKSAD):
            # With no damage to count, a hit is the wound that its injury left.
            return replace(event, level=phrases.harm(effect).severity if effect else 0)
        return event

    def roll(self, event: Any, effect: Any) -> RollResult | None:
        return phrases.harm(effect).roll

    def peril(self, who: Any) -> str | None:
        return "Dying" if who.health == "dying" else None

    def nearness_to_death(self, who: Any) -> tuple[int, str]:
        """Only health kills in Blacksad. An empty Resistance just knocks out."""
        if who.dead:
            return len(state.HEALTH), ""
        return state.HEALTH.index(who.health) if who.health else int(not who.conscious), ""

    def needs_aid(self, who: Any) -> str | None:
        return self.peril(who) or ("bleeding" if who.bleeding else None)

    def lasting(self, who: Any) -> Iterable[tuple[int, str]]:
        for wound in getattr(who, "wounds", None) or ():
            sort = "" if wound.type == "generic" else f" {wound.type}"
            place = f", {wound.location}" if wound.location else ""
            yield wound.id, f"Level {wound.level}{sort} wound{place}"

    def unhurt(self, state: Any, start: Any) -> bool:
        harmed = state.health or state.worst_wound or state.blood_lost or state.dead
        return not harmed and state.resistance == blacksad.maximum(state)

    def made_whole(self, id: int, state: Any, reason: str) -> Sequence[Any]:
        ruling = ev.Overrule(id, reason, alive=state.dead)
        if self.plays(BLACKSAD):
            ruling = replace(ruling, health="healthy", resistance=blacksad.maximum(state))
        if self.plays(BASTARDS):
            ruling = replace(ruling, blood_lost=0)
        closed = [ev.Heal(id, fully=True, note=reason)] if state.wounds else []
        return [] if self.unhurt(state, state) else [ruling, *closed]

    def alarms(self, table: Sequence[Any]) -> Iterable[str]:
        bleeding = [f"{who.name} ({who.bleeding})" for who in table if who.bleeding]
        return [f"Bleeding: {listed(bleeding, 4)}"] if bleeding else []

    def line_keys(self, seen: Seen) -> dict[str, Any]:
        hit = phrases.harm(seen.effects[0]) if seen.kind == "hit" and seen.effects else None
        damaged = hit if self.plays(BLACKSAD) else None
        return {
            "net_damage": damaged and damaged.net,
            "severity": damaged and state.SEVERITIES[damaged.severity],
            "wound_level": sum(w.level for w in hit.wounds)
            if hit and self.plays(BASTARDS)
            else None,
        }

    def harm(self, seen: Seen) -> tuple[int, int]:
        # Net damage would give away a non-player character's Protection.
        damage = phrases.harm(seen.effects[0]).net if seen.effects else seen.fields.get("damage", 0)
        return damage, damage if self.plays(BLACKSAD) else seen.fields.get("level", 0)

    def reminders(self, seen: Seen, table: Callable[[], Sequence[Any]]) -> Iterator[str]:
        if (
            seen.kind == "roll"
            and seen.fields.keys().isdisjoint(ev.SIX_SIDED)
            and seen.effects
            and (who := seen.effects[0].after).impact_due
            and not (who.combat_pool and who.dice_spent <= who.pool_left)
        ):
            dice = counted(who.impact_due, "die", "dice")
            yield f"{who.name} has Impact: {dice} off this tempo's pool. The ledger took none off."
        if seen.kind in ("round", "bleed", "combat-end", "session-end"):
            if dying := [who.name for who in table() if self.peril(who)]:
                verbs = "is Dying, and dies" if len(dying) == 1 else "are Dying, and die"
                yield f"{listed(dying)} {verbs} unless helped at once."


COMBINED = BlacksadAndBastards(
    "combined", f"{BLACKSAD} and {BASTARDS} together", BLACKSAD, BASTARDS
)
BLACKSAD_ALONE = BlacksadAndBastards("blacksad", BLACKSAD, BLACKSAD)
BASTARDS_ALONE = BlacksadAndBastards("bastards", BASTARDS, BASTARDS)
