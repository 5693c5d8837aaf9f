"""What the GM should not overlook after recording something."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from ledger import events as ev
from ledger.advice import Advice, Caution, Named
from ledger.games import Forbidden, Seen, fold
from ledger.games.state import Vitals, changes
from ledger.reading import calendar
from ledger.reading.aftermath import Aftermath
from ledger.reading.reader import Reader
from ledger.reports import suspicions
from ledger.reports.describe import effects
from ledger.reports.describe.consequences import Consequence
from ledger.reports.describe.lines import line
from ledger.reports.queries import disputes
from ledger.reports.queries.status import clock_in_words
from ledger.text import counted, event_numbers, listed


def after(done: Aftermath, turning_points: list[Consequence]) -> Iterator[str | Caution | None]:
    reader, kind = done.after, done.own[0].kind if done.own else None
    if done.own:
        yield from _reminders(reader.moved(done.own[0].position), done.own, done.everyone)
    if done.merged:
        yield from map(stranded, done.stranded)
    if kind == ev.SessionEnd.kind:
        yield from _left_open(reader.moved(done.own[0].position))
    if done.changes_the_past:
        yield from (_life_and_death(reader, *move) for move in done.moves)
        yield from _new_suspicions(done, turning_points)
        yield from _swallowed(done)
        yield from _backdated_rule(done) if kind == ev.HouseRule.kind else ()
        yield from _outdated_rulings(done)
        yield from () if done.merged else _namesakes(done)
    elif kind == ev.CombatEnd.kind or (
        kind == ev.CombatStart.kind and calendar.in_combat(done.before)
    ):
        yield from _lasting(reader)
    if done.backdated_to:
        yield f"Dated {done.backdated_to}, like its session."


def stranded(number: int) -> Caution:
    return Caution(f"#{number} is stranded.", Advice("undo", (number,), "drops it"))


def _reminders(reader: Reader, own: list[Seen], everyone: str) -> Iterator[str | Caution]:
    game, table = reader.game, cache(reader.characters)
    if everyone and (skipped := game.by_kind[own[0].kind].skipped):
        taken = {seen.subject for seen in own}
        meant = (who for who in table() if everyone == "all" or not who.npc)
        for who in (who for who in meant if who.id not in taken):
            peril = _peril(reader, who)
            yield f"{who.name} is {peril} and {skipped}." if peril else f"{who.name} {skipped}."
    if own[0].kind == ev.Pass.kind and own[0].fields.get("rest"):
        for who in (who for who in table() if not (who.dead or who.npc)):
            if cause := obstacle_to_rest(reader, who.id, own[0]):
                yield f"{game.refusal(cause, who.name).message}."
    reminders = (
        reminder
        for seen in own
        for reminder in game.reminders(seen, lambda: [who for who in table() if not who.dead])
    )
    yield from {str(reminder): reminder for reminder in reminders}.values()


def obstacle_to_rest(reader: Reader, id: int, time: Seen) -> str | None:
    """Why someone was in no state to rest, even after a `pass --rest`."""
    reader = reader.moved(time.position)
    *_, rest = reader.game.care(id, ev.Pass(time.fields["length"], time.fields["unit"], rest=True))
    try:
        fold.apply(replace(reader.state_of(id), retired=False), rest, 0, reader.rules())
    except Forbidden as forbidden:
        return forbidden.cause
    return None


def _left_open(reader: Reader) -> Iterator[Caution]:
    if (combat := calendar.latest(reader, "combat")) and combat.is_open:
        advice = Advice("combat end", does="ends it")
        yield Caution(f"Combat {combat.number} is still open.", advice)
    if waiting := disputes.still_open(reader):
        yield disputes.reminder(waiting)


def _lasting(reader: Reader) -> Iterator[Caution]:
    """The conditions that outlast a combat."""
    bearers: dict[str, list[Named]] = {}
    for who in (who for who in reader.characters() if not who.dead):
        for condition in who.conditions:
            bearers.setdefault(condition.name, []).append(Named(who.id, who.name))
    for name, some in bearers.items():
        text = f"{listed([who.name for who in some])} {'are' if some[1:] else 'is'} still {name}."
        yield Caution(text, Advice("condition", tuple(some), "ends that", {"off": name}))


def _peril(reader: Reader, who: Vitals | None) -> str | None:
    return None if who is None else "dead" if who.dead else reader.game.peril(who)


def _life_and_death(reader: Reader, before: Vitals | None, after: Vitals | None) -> str | None:
    if not after or (was := _peril(reader, before)) == (now := _peril(reader, after)):
        return None
    if was is None or now == "dead":
        return f"{after.name} is now {now}."
    return f"{after.name} is no longer {was}{f', but is {now}' if now else ''}."


def _outdated_rulings(done: Aftermath) -> Iterator[Caution]:
    """Deaths and overrulings that were decided on a state that is no longer so."""
    reader = done.after

    def state_before(ruling: Seen | None) -> Vitals | None:
        who = ruling.moves[0][0] if ruling and ruling.moves else None
        return who and replace(who, name="", npc=False, hidden=False)

    for id, position in done.changed_from.items():
        for ruling in reader.rulings(id, position) if reader.knows_numbers(id) else ():
            still_dying = ruling.kind == ev.Die.kind and _peril(reader, state_before(ruling))
            if ruling.number in done.numbers or still_dying:
                continue
            if state_before(ruling) != state_before(done.before.event(ruling.number)):
                name, cls = ruling.moves[0][1].name, reader.game.events[ruling.kind]
                yield Caution(
                    f"{name}'s {cls.ruling} at #{ruling.number} still stands.",
                    Advice("undo", (ruling.number,), "takes it back"),
                )


def _namesakes(done: Aftermath) -> Iterator[Caution]:
    for (first, second), name in done.new_namesakes().items():
        yield Caution(
            f"Two characters are now named {name}: @{first} and @{second}.",
            Advice("amend", (second,), "tells them apart", blank="--name NAME"),
        )


def _new_suspicions(done: Aftermath, turning_points: list[Consequence]) -> Iterator[Caution]:
    """It looks at the round where the change begins, and at the fights where someone's fate did."""
    reader, words = done.after, {**suspicions.WORDS, **done.after.game.flags}
    changed = done.places_of(reader.game.events.keys() - {ev.Note.kind, ev.Add.kind})
    fates = (reader.event(point.event) for point in turning_points[:3])
    fight_ends = ev.CombatStart.kind, ev.CombatEnd.kind
    stretches: dict[str, tuple[str, ...]]
    stretches = dict.fromkeys((*changed[:1], *changed[-1:]), calendar.ROUND_ENDS)
    stretches |= {seen.position: fight_ends for seen in fates if seen}
    new: dict[tuple[int, str], suspicions.Suspicion] = {}
    for low, ends in stretches.items():
        high = calendar.next_of(reader, ends, low) or reader.end
        if now := {(s.seen.number, s.flag): s for s in suspicions.between(reader, low, high)}:
            old = {(s.seen.number, s.flag) for s in suspicions.between(done.before, low, high)}
            new |= {key: suspicion for key, suspicion in now.items() if key not in old}
    for (number, flag), suspicion in sorted(new.items()):
        what = line(reader, suspicion.seen).what
        is_unstored = done.dry_run and number in done.numbers
        text = f"{what}: {words[flag]}." if is_unstored else f"#{number} {what}: now {words[flag]}."
        if flag == "hit-after-miss":
            text = (
                f"The hit at #{number} rests on the roll at #{suspicion.earlier}, which now misses."
            )
        advice = Advice("undo", (number,), f"takes the {suspicion.seen.kind} back")
        yield Caution(text, None if is_unstored else advice)


def _swallowed(done: Aftermath) -> Iterator[Caution]:
    """Each later change of a sheet that puts back a number which the correction had changed."""
    if not done.places_of(["set"]):
        return
    was = {seen.number: seen for seen in done.rewritten(done.before) if seen.kind == "set"}
    for seen in done.rewritten(done.after):
        if (old := was.get(seen.number)) and old.moves and seen.moves and old.fields == seen.fields:
            before, after = (
                {c.field for c in changes(*pair)}
                for pair in zip(*old.moves, *seen.moves, strict=True)
            )
            if lost := [
                t.label for t in done.after.game.tracks if t.sheet and t.key in before - after
            ]:
                yield Caution(
                    f"#{seen.number} sets {seen.moves[0][1].name}'s {listed(lost)} again,"
                    " so the correction holds only until then.",
                    Advice("amend", (seen.number,), "changes that too", blank="…"),
                )


def _backdated_rule(done: Aftermath) -> Iterator[str]:
    rule, game = done.own[0], done.after.game
    following = next(done.after.events(rule.position + "0", done.after.end), None)
    when = clock_in_words(next(calendar.clocks(done.after, [rule.position])))
    start = f"from just before #{following.number}" if following else "from now"
    was = {
        seen.number: (seen.status, effects.effect(game, seen))
        for seen in done.rewritten(done.before)
    }
    changed = [
        seen.number
        for seen in done.rewritten(done.after)
        if seen.number in was and was[seen.number] != (seen.status, effects.effect(game, seen))
    ]
    outcome = "No past event comes out differently."
    if changed:
        count = counted(len(changed), "past event comes", "past events come")
        outcome = f"{count} out differently: {event_numbers(changed)}."
    yield f"The rule applies {start}{f' ({when})' if when else ''}. {outcome}"
