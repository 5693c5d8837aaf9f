"""What the GM should not overlook after recording something."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from ledger import events as ev
from ledger.advice import Advice, Caution, Named
from ledger.games import Forbidden, fold
from ledger.games.state import Vitals
from ledger.history import names
from ledger.history.steps import Step
from ledger.reports import evidence
from ledger.reports.queries import disputes
from ledger.reports.reader import Reader
from ledger.reports.redactor import OPEN
from ledger.store.story import periods, roster, turns
from ledger.store.story.step_rows import StepRow
from ledger.store.story.story import Story
from ledger.text import listed


def stranded(number: int) -> Caution:
    return Caution(f"#{number} is stranded.", Advice("undo", (number,), "drops it"))


def reminders(reader: Reader, steps: list[Step], everyone: bool) -> Iterator[str | Caution]:
    game, table = reader.game, cache(reader.moved(steps[0].position).characters)
    if everyone and (skipped := game.by_kind[steps[0].event.kind].skipped):
        taken = {step.subject for step in steps}
        for who in (who for who in table() if who.id not in taken):
            why = _peril(reader, who)
            yield f"{who.name} is {why} and {skipped}." if why else f"{who.name} {skipped}."
    if isinstance(time := steps[0].event, ev.Pass) and time.rest:
        yield from _unrested(reader.moved(steps[0].position), time)
    said = (
        reminder
        for seen in reader.seen(steps)
        for reminder in game.reminders(seen, lambda: [who for who in table() if not who.dead])
    )
    yield from {str(one): one for one in said}.values()


def _unrested(reader: Reader, time: ev.Pass) -> Iterator[str]:
    """The players' characters who are in no state to rest, even after all that time."""
    rules = reader.story.rules(reader.at)
    for id, state in reader.table.items():
        if not (state.dead or state.npc):
            *_, rest = reader.game.care(id, time)
            try:
                fold.apply(state, rest, 0, rules)
            except Forbidden as forbidden:
                yield f"{reader.game.refusal(forbidden.cause, state.name).message}."


def left_open(reader: Reader) -> Iterator[str | Caution]:
    if (combat := periods.latest(reader.story, "combat", reader.at)) and combat.is_open:
        yield Caution(
            f"Combat {combat.number} is still open.", Advice("combat end", does="ends it")
        )
    if waiting := disputes.still_open(reader):
        yield disputes.reminder(waiting)


def lasting(reader: Reader) -> Iterator[Caution]:
    """The conditions that outlast a combat."""
    bearers: dict[str, list[Named]] = {}
    for who in (who for who in reader.characters() if not who.dead):
        for one in who.conditions:
            bearers.setdefault(one.name, []).append(Named(who.id, who.name))
    for name, some in bearers.items():
        said = f"{listed([who.name for who in some])} {'are' if some[1:] else 'is'} still {name}."
        yield Caution(said, Advice("condition", tuple(some), "ends that", {"off": name}))


def _peril(reader: Reader, who: Vitals | None) -> str | None:
    return None if who is None else "dead" if who.dead else reader.game.peril(who)


def life_and_death(reader: Reader, before: Vitals | None, after: Vitals | None) -> str | None:
    if not after or (was := _peril(reader, before)) == (now := _peril(reader, after)):
        return None
    if was is None or now == "dead":
        return f"{after.name} is now {now}."
    return f"{after.name} is no longer {was}{f', but is {now}' if now else ''}."


def rulings(
    reader: Reader, old: Story, since: dict[int, str], own: range
) -> Iterator[str | Caution]:
    """Deaths and overrulings that were decided on a state that is no longer so."""

    def met(step: Step) -> Vitals | None:
        effect = step.effects[0] if step.effects else None
        if not (effect and effect.before and effect.was):
            return None
        who = reader.game.vitals(0, reader.redactor.state(effect.before), effect.was)
        return replace(who, name="", npc=False, hidden=False)

    for id, position in sorted(since.items()):
        for step in (
            reader.story.rulings(id, position) if reader.redactor.standing(id) == OPEN else ()
        ):
            assert isinstance(step.event, ev.CharacterEvent)
            unsaved = isinstance(step.event, ev.Die) and _peril(reader, met(step))
            if step.number not in own and not unsaved and met(step) != met(old.step(step.number)):
                name, ruling = step.effects[0].after.name, step.event.ruling
                yield Caution(
                    f"{name}'s {ruling} at #{step.number} still stands.",
                    Advice("undo", (step.number,), "takes it back"),
                )


def namesakes(reader: Reader, old: Story, ids: set[int]) -> Iterator[str | Caution]:
    keys = {names.key(stint.name) for stint in roster.of(reader.story, ids)}
    known = roster.namesakes(old, keys)
    for (one, other), name in roster.namesakes(reader.story, keys).items():
        if (one, other) not in known and all(map(reader.redactor.shows, (one, other))):
            yield Caution(
                f"Two characters are now named {name}: @{one} and @{other}.",
                Advice("amend", (other,), "tells them apart", blank="--name NAME"),
            )


def hits_after_misses(reader: Reader, old: Story, rows: list[StepRow]) -> Iterator[Caution]:
    """The hits that a change to these rows has left resting on a miss."""
    if not (places := [row.position for row in rows if row.kind in ("roll", "hit")]):
        return
    end = turns.following(reader.story, turns.ROUND_ENDS, places[-1]) or reader.story.end
    now = evidence.hits_after_misses(reader, places[0], end)
    before = evidence.hits_after_misses(reader.moved(old.end, old), places[0], end) if now else {}
    for hit in sorted(now.keys() - before.keys()):
        said = f"The hit at #{hit} rests on the roll at #{now[hit]}, which now misses."
        yield Caution(said, Advice("undo", (hit,), "takes the hit back"))
