"""Keeping a correction from giving a secret away.

A *mark* is an event that makes something secret: a `hide`, or an amendment such as `--hidden`.
Only a command that is meant to reveal may lift one.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from ledger import events as ev
from ledger.errors import Refused
from ledger.history.steps import COUNTS, Step
from ledger.store.story.secrecy import MARKING, Cover, cover
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation

_SWITCHES = ("hidden", "npc", "secret")
_REARRANGING = {ev.Move.kind, ev.Unite.kind}
_RISKY = {ev.Hide.kind, ev.Reveal.kind, ev.Amend.kind, ev.Merge.kind, *_REARRANGING}


def _switched(event: ev.Event) -> dict[str, bool]:
    fields = event.fields if isinstance(event, ev.Amend) else {}
    return {name: bool(fields[name]) for name in _SWITCHES if name in fields}


def _events(story: Story, numbers: Iterable[int]) -> Iterator[tuple[int, ev.Event]]:
    records = story.log.records(numbers).items()
    return ((n, story.log.event(one)) for n, one in sorted(records) if one.kind in _RISKY)


def marks(story: Story, numbers: Iterable[int]) -> list[int]:
    """Those of these events that keep something secret."""

    def holds(number: int, event: ev.Event) -> bool:
        if not isinstance(event, ev.Hide):
            return {*_switched(event).values()} == {True}
        step = story.step(number)
        return step.position >= cover(story, step.subject).hidden_from

    return [number for number, event in _events(story, numbers) if holds(number, event)]


def reveals(story: Story, numbers: Iterable[int]) -> list[int]:
    """Those of these events that take a mark off."""
    return [
        number
        for number, event in _events(story, numbers)
        if isinstance(event, ev.Reveal) or False in _switched(event).values()
    ]


def keep_marks(op: Operation, merge: int) -> None:
    """Before a merge is undone, the marks that it put on our own events become ours."""
    story = op.story()
    brought = set(story.merges[merge])
    standing = brought - story.corrections(brought).undone
    for number, event in _events(story, marks(story, standing)):
        if isinstance(event, ev.Amend):
            for ours in (n for n in ev.targets(event) if n not in brought):
                op.record_apart(ev.Amend(ours, _switched(event)), {})
        elif (step := story.step(number)).status == COUNTS and step.subject not in brought:
            op.record_apart(ev.Hide(step.subject), {"before": number})


def record(op: Operation, correction: ev.Correction, *, may_reveal: bool = False) -> None:
    """Records it, and then refuses the whole command if the players would see more."""
    known = op.projector.known
    op.record(correction)
    if may_reveal:
        return
    op.projector.pending.flush()
    before, after = Story(op.log, known), op.story()
    named = after.concerned([after.known]).values()
    if not (kinds := {one.kind for one in named} & _RISKY):
        return
    rearranges = not kinds.isdisjoint(_REARRANGING)
    suspects = (
        one.number
        for one in named
        if one.kind in (*MARKING, ev.Note.kind, ev.Condition.kind)
        or (rearranges and one.kind not in ev.PLACELESS)
    )
    if shown := min(_exposed(before, after, suspects), default=None):
        raise Refused(
            f"That would show the players a secret, at event {shown}",
            "Leave that event out. If they may see it, use `reveal` or `amend` first.",
        )


def _exposed(before: Story, after: Story, numbers: Iterable[int]) -> Iterator[int]:
    old, new = (cache(partial(cover, story)) for story in (before, after))

    def secrets(step: Step, covers: Callable[[int], Cover]) -> set[str]:
        """The fields of an event that hold one."""
        own = step.subject and ev.about(step.number, step.event)
        people = ev.characters_in(step.event) | ({"character": own} if own else {})
        found = {name for name, id in people.items() if step.position >= covers(id).hidden_from}
        if own and covers(own).npc:
            found.add("numbers")
        if isinstance(step.event, ev.Note | ev.Condition) and step.event.secret:
            found.add("text")
        return found

    for number in numbers:
        was, now = before.step(number), after.step(number)
        if (now.subject or number) in after.masked:  # It is withdrawn along with its mark.
            continue
        marked = {was.subject, now.subject} if was.event.kind in MARKING else set()
        if secrets(was, old) - secrets(now, new) or any(
            new(id).hidden_from > old(id).hidden_from for id in marked
        ):
            yield number
