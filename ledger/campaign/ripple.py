"""What an operation did to the story, read from the projections before and after it."""

from collections.abc import Iterator

from msgspec.structs import replace

from ledger import events as ev
from ledger.campaign.outcome import Moves, Outcome, reminders, roll_in
from ledger.history import names, positions
from ledger.history.steps import COUNTS, STRANDED, Step
from ledger.rules.character import vitals
from ledger.rules.state import DYING, State
from ledger.store import roster
from ledger.store.log import Log
from ledger.store.retelling import PRESENCE_KINDS
from ledger.store.story import Story


def ripple(
    log: Log,
    numbers: range,
    *,
    everyone: bool = False,
    reach: tuple[str, str] = (positions.START, positions.FOREVER),
) -> Outcome:
    """`reach` is the stretch of the story that it can have changed, if the caller knows."""
    old, new = Story(log, numbers[0] - 1), Story(log, numbers[-1])
    record = log.record(numbers[0])
    corrected = record.kind in ev.CORRECTIONS
    if not (corrected or record.inserted):
        reach = (positions.appended(numbers[0]), new.end)
    was: dict[int, str] = {}
    now: dict[int, str] = {}
    since: dict[int, str] = {}
    present: set[int] = set()
    for row in new.rewritten(*reach, numbers[0]):
        if row.kind in PRESENCE_KINDS:
            present.add(row.character_id)
        if row.character_id:
            since.setdefault(row.character_id, row.position)
        if row.known_from < numbers[0]:
            was[row.number] = row.status
        elif row.known_until > new.known:
            now[row.number] = row.status
    moves = {id: (old.state(id, old.end), new.state(id, new.end)) for id in since}
    steps = [] if corrected or record.source else [new.step(number) for number in numbers]
    warnings = reminders(steps, lambda: roster.states(new, steps[0].position), everyone)
    if corrected or record.inserted:
        warnings += [
            *_life_and_death(moves),
            *_rulings(old, new, since, numbers),
            *_namesakes(old, new, present),
        ]
    return Outcome(
        list(numbers),
        sorted(n for n, status in now.items() if status == STRANDED != was.get(n)),
        sorted(n for n, status in now.items() if status == COUNTS and was.get(n) == STRANDED),
        warnings,
        roll_in(steps),
        moves,
        (old.rules(old.end), new.rules(new.end)),
    )


def _peril(state: State | None) -> str | None:
    if state is None:
        return None
    return "dead" if state.dead else "Dying" if state.health == DYING else None


def _life_and_death(moves: Moves) -> Iterator[str]:
    for _, (before, after) in sorted(moves.items()):
        if after and (was := _peril(before)) != (now := _peril(after)):
            if was is None or now == "dead":
                yield f"{after.name} is now {now}."
            else:
                yield f"{after.name} is no longer {was}{f', but is {now}' if now else ''}."


def _rulings(old: Story, new: Story, since: dict[int, str], own: range) -> Iterator[str]:
    """Deaths and overrulings that were decided on a state that is no longer so."""

    def met(step: Step) -> object:
        effect = step.effects[0] if step.effects else None
        if not (effect and effect.before and effect.was):
            return None
        return replace(
            vitals(0, effect.before, effect.was, new.game), name="", npc=False, hidden=False
        )

    for id, position in sorted(since.items()):
        for step in new.rulings(id, position):
            death = isinstance(step.event, ev.Die)
            if step.number in own or (death and _peril(step.effects[0].before)):
                continue
            if met(step) != met(old.step(step.number)):
                yield (
                    f"{step.effects[0].after.name}'s {'death' if death else 'overruling'} at"
                    f" #{step.number} still stands. `undo {step.number}` takes it back."
                )


def _namesakes(old: Story, new: Story, ids: set[int]) -> Iterator[str]:
    keys = {names.key(stint.name) for stint in roster.of(new, ids)}
    known = roster.namesakes(old, keys)
    for (one, other), name in roster.namesakes(new, keys).items():
        if (one, other) not in known:
            yield (
                f"Two characters are now named {name}: @{one} and @{other}."
                f" `amend {other} --name NAME` tells them apart."
            )
