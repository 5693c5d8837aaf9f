"""The game, put together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from ledger import games
from ledger.errors import Refused, quoted
from ledger.games import Advice, Caution, Kind, Named, Rule, Rules, Seen
from ledger.games.fifth_edition import book, phrases, rules, state, topics, totals, tracks, working
from ledger.games.fifth_edition import events as ev
from ledger.games.fifth_edition.parts import TYPES, Part
from ledger.games.fifth_edition.phrases import changes
from ledger.games.fifth_edition.tracks import dying
from ledger.games.parts import LoggedAmount
from ledger.text import counted, listed, normalise


class FifthEdition(games.Game):
    name, title = "5e", "Fifth edition"
    State, Reading, Detail = state.State, state.Reading, state.Harm
    Vitals, Condition = state.Character, ev.Condition
    kinds = (
        Kind(ev.Add, rules.add, phrases.add, working.add),
        Kind(ev.Set, rules.change, phrases.set_, working.sheet),
        Kind(ev.LevelUp, rules.level_up, phrases.level_up, working.level_up, changes),
        Kind(ev.Hit, rules.hit, phrases.hit, working.hit, phrases.hit_in_full),
        Kind(ev.Roll, lambda state, *_: state, phrases.roll, working.roll),
        Kind(ev.Save, rules.save, phrases.save, working.save, phrases.save_in_full),
        Kind(ev.Heal, rules.heal, phrases.heal, working.heal, changes),
        Kind(ev.Temp, rules.temp, phrases.temp, working.temp, phrases.temp_in_full),
        Kind(ev.Drain, rules.drain, phrases.drain, effect=changes),
        Kind(ev.Bandage, rules.bandage, phrases.bandage, effect=changes),
        Kind(ev.Rest, rules.rest, phrases.rest, effect=changes, skipped="didn't rest"),
        Kind(ev.Overrule, rules.overrule, phrases.overrule, effect=changes),
        Kind(games.Pass, rules.time_passes, working=working.time_passes),
    )
    options, refusals, topics = book.OPTIONS, book.REFUSALS, topics.TOPICS
    figures = totals.FIGURES
    figures_note = "Saves are death saves passed/failed."
    exported_keys = ("net_damage",)
    spells = {"dying": dying}
    flags = {
        "save-skipped": "a turn while dying, with no death save",
        "second-save": "a second death save in one turn",
    }
    once_a_turn, defences = (ev.Save.kind,), "resistances"
    concentrating, milestones = "concentrating", {ev.LevelUp.kind: "Levelled up"}
    rolls_initiative, first_aid = True, ev.Bandage.kind
    died = staticmethod(rules.died)
    harm = staticmethod(totals.harm)
    harm_by_type = staticmethod(totals.harm_by_type)
    count = staticmethod(totals.count)
    views = staticmethod(totals.views)
    working = staticmethod(working.others)
    sheet = staticmethod(tracks.sheet)
    tracks = tracks.TRACKS

    def read(self, state: Any, rules: Rules) -> games.Reading:
        return self.Reading(
            bool(state.hp) and not (state.dead or state.knocked_out),
            state.bloodied,
            state.present_ac,
        )

    def values(self, state: Any, read: Any) -> dict[str, Any]:
        # From the state, which for the players lacks the secret conditions.
        defences = {key: state.types(key) for key in rules.DEFENCES}
        return super().values(state, read) | defences | {"ac": state.present_ac}

    def effect(self, event: Any, effect: Any) -> Any:
        if made := self.roll(event, effect):
            return replace(effect, detail=state.Harm(None, made.passed))
        if type(event) is not ev.Hit:
            return effect
        return replace(effect, detail=state.Harm(rules.net_damage(effect.before, event)))

    def roll(self, event: Any, effect: Any) -> games.RollResult | None:
        return rules.result(event, effect.after) if type(event) is ev.Roll else None

    def minutes_taken(self, event: Any) -> int:
        if type(event) is not ev.Rest or event.old_rules:
            return 0
        return rules.SHORT_REST if event.short else rules.LONG_REST

    def initiative_dice(self, who: Any) -> str:
        return f"1d20{who.initiative_bonus:+}" if who.initiative_bonus else "1d20"

    def due(self, who: Any) -> str | None:
        return "save" if dying(who) else None

    def concentration(self, who: Any) -> list[Any]:
        return [held for held in who.conditions if ev.is_concentration(held.name)]

    def can_concentrate(self, state: Any) -> bool:
        names = {normalise(held.name) for held in state.conditions}
        return bool(state.hp) and not (state.knocked_out or names & rules.INCAPACITATING)

    def question(self, seen: Seen) -> Caution | None:
        if not (at_stake := self._concentration_save(seen)):
            return None
        who, dc, condition = at_stake
        return Caution(f"{who.name}'s save, DC {dc}: kept or lost?", _lost(who, condition))

    def _concentration_save(self, seen: Seen) -> tuple[Named, int, str] | None:
        """Who must make one after a hit, its DC, and the condition at stake."""
        if seen.kind == "hit" and (damage := totals.net(seen)):
            who = seen.moves[0][1]
            if who.hp and (held := self.concentration(who)):
                return Named(who.id, who.name), min(30, max(10, damage // 2)), held[-1].name
        return None

    def rulebook(self, rules: Rules) -> Iterable[Rule]:
        return book.RULES

    def peril(self, who: Any) -> str | None:
        return "dying" if dying(who) else None

    def nearness_to_death(self, who: Any) -> tuple[int, str]:
        if not dying(who):
            return (2 + rules.SAVES if who.dead else 0 if who.conscious else 1), ""
        failures = who.death_failures
        return 2 + failures, counted(failures, "failed death save") if failures else ""

    def needs_aid(self, who: Any) -> str | None:
        return "at 0 hit points and not stable" if dying(who) else None

    def unhurt(self, state: Any, start: Any) -> bool:
        return state.whole and not (state.dead or state.knocked_out)

    def made_whole(self, id: int, state: Any, reason: str) -> Sequence[Any]:
        ruling = ev.Overrule(id, reason, state.max_hp + state.drained, state.dead)
        rest = [ev.Rest(id, note=reason)] if state.drained else []
        return [] if self.unhurt(state, state) else [ruling, *rest]

    def logged_hit(self, state: Any, fields: dict[str, Any], blow: LoggedAmount) -> dict[str, Any]:
        if blow.final:
            fields = fields | {"half": False, "ignore_resistance": True}
        if blow.sizes and {*blow.sorts} <= {*TYPES}:
            first, *rest = map(Part, blow.sizes, blow.sorts)
            return fields | {"damage": first.damage, "type": first.type, "plus": tuple(rest)}
        for key in ("immune",) if blow.final else rules.DEFENCES:
            defence = {*state.types(key)} - {"all"}
            met = [sort for sort in blow.sorts if rules.covers(defence, sort, fields)]
            if met and "type" not in fields:
                raise Refused(
                    f"{quoted(state.name)} has a defence against {min(met)}, and the amount"
                    " doesn't say how much of it is that",
                    'Give each its amount, as in "4 Fire + 2 Cold".',
                )
        return fields

    def line_keys(self, seen: Seen) -> dict[str, Any]:
        return {"net_damage": totals.net(seen)}

    def reminders(self, seen: Seen, table: Callable[[], Sequence[Any]]) -> Iterator[str | Caution]:
        for who in table() if seen.kind == "turn" else ():
            if who.id == seen.subject and dying(who):
                save = Advice("save", (Named(who.id, who.name),), "records it", blank="D20")
                yield Caution(f"{who.name} must make a death save.", save)
        if "against" in seen.fields and seen.effects and seen.landed is None:
            target = Named(seen.fields["against"], seen.effects[0].after.name)
            yield Caution(
                f"{target.name} has no AC, so the roll neither hits nor misses.",
                Advice("amend", (target.id,), "gives them one", blank="--ac N"),
            )
        if at_stake := self._concentration_save(seen):
            caster, dc, condition = at_stake
            on = "".join(condition.partition(" ")[1:])
            text = f"{caster.name} is concentrating{on}: a Constitution save, DC {dc}."
            yield Caution(text, _lost(caster, condition))
        if seen.kind in ("combat-end", "session-end"):
            if names := [who.name for who in table() if dying(who)]:
                yield f"Still making death saves: {listed(names)}."


def _lost(who: Named, condition: str) -> Advice:
    return Advice("condition", (who,), "if it fails", {"off": condition})


GAME = FifthEdition()
