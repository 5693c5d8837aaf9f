"""Keeping a correction from giving a secret away.

Only a command that is meant to reveal may lift a mark (see `store/story/secrecy.py`).
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from ledger import events as ev
from ledger.errors import Refused
from ledger.history.steps import COUNTS, Step
from ledger.store.story.secrecy import (
    MARKING,
    REARRANGING,
    RISKY,
    Cover,
    cover,
    marks,
    risky_events,
    switched,
)
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation


def keep_marks(op: Operation, merge: int) -> None:
    """Before a merge is undone, the marks that it put on our own events become ours."""
    story = op.story()
    brought = set(story.merges[merge])
    standing = brought - story.corrections(brought).undone
    for number, event in risky_events(story, marks(story, standing)):
        if isinstance(event, ev.Amend):
            for ours in (n for n in ev.targets(event) if n not in brought):
                op.record_apart(ev.Amend(ours, switched(event)), {})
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
    if not (kinds := {record.kind for record in named} & RISKY):
        return
    rearranges = not kinds.isdisjoint(REARRANGING)
    suspects = (
        record.number
        for record in named
        if record.kind in (*MARKING, ev.Note.kind, ev.Condition.kind)
        or (rearranges and record.kind not in ev.PLACELESS)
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
        secret_fields = {
            name for name, id in people.items() if step.position >= covers(id).hidden_from
        }
        if own and covers(own).npc:
            secret_fields.add("numbers")
        if isinstance(step.event, ev.Note | ev.Condition) and step.event.secret:
            secret_fields.add("text")
        return secret_fields

    for number in numbers:
        was, now = before.step(number), after.step(number)
        if (now.subject or number) in after.masked:  # It is withdrawn along with its mark.
            continue
        marked = {was.subject, now.subject} if was.event.kind in MARKING else set()
        if secrets(was, old) - secrets(now, new) or any(
            new(id).hidden_from > old(id).hidden_from for id in marked
        ):
            yield number
