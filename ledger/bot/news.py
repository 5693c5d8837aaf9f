"""What a channel is told of the log, whichever front end recorded it. All of it is the players'
view."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ledger import events as ev
from ledger.bot.asking import messages
from ledger.bot.buttons import button
from ledger.commands.call import Result
from ledger.commands.syntax import line
from ledger.errors import Refused
from ledger.history.chain import Receipt, Record
from ledger.reports.answer import answer
from ledger.reports.describe.edits import Edits
from ledger.reports.describe.lines import Line, lines
from ledger.reports.describe.phrases import person
from ledger.reports.queries import disputes
from ledger.reports.queries.status import clock
from ledger.reports.reader import Reader
from ledger.reports.render.terminal import answers
from ledger.store import channels
from ledger.store.channels import Tie
from ledger.store.log import Log
from ledger.store.story import receipts, seats
from ledger.store.story.story import Story
from ledger.store.writing.operation import Done
from ledger.text import capital, counted, escaped
from ledger.web import notices
from ledger.web.connections import Connection
from ledger.web.viewer import Viewer, Viewing

_MOST_COMMANDS, _MOST_ROWS = 10, 5
_BROKEN = "**The log no longer has all that this channel was told.** Ask the GM what was restored."


class Post(NamedTuple):
    text: str
    buttons: list[dict[str, str]] = []
    """Rows of labels, by the buttons' ids."""
    mentions: list[str] = []


class News(NamedTuple):
    receipt: str
    posts: list[Post]
    status: str
    new_fight: bool


def news(tie: Tie, on: Connection) -> News:
    viewing = Viewing(on.unit(tie.campaign), Viewer(False))
    story, posts = (reader := viewing.reader()).story, list[Post]()
    try:
        held = receipts.held(story.log, Receipt.parse(tie.receipt), story.known)
    except Refused:
        held, posts = receipts.Held(story.known, set()), [Post(_BROKEN)]
    later = (r for r in story.since(held.shared + 1) if r.number not in held.later)
    every = ([*some] for _, some in groupby(later, attrgetter("operation")))
    shown = [some for some in every if any(reader.redactor.shows_event(r.number) for r in some)]
    if untold := len(shown[:-_MOST_COMMANDS]):
        posts.append(Post(f"{counted(untold, 'earlier command')}: see `/log`."))
    for records in shown[-_MOST_COMMANDS:]:
        posts += _told(viewing, reader, records)
    kinds = {r.kind for some in shown for r in some if reader.redactor.shows_event(r.number)}
    if ev.Turn.kind in kinds or (kinds & {*ev.UNDO_REDO} and _turn_moved(reader, held.shared)):
        posts += _turn(reader, tie)
    status = messages(_report(viewing, "status"), 1)[0]
    return News(
        story.log.token(story.known) or tie.receipt, posts, status, ev.CombatStart.kind in kinds
    )


def _report(viewing: Viewing, command: str, **values: object) -> Result:
    return line.run(viewing.call, line.Request(command, [values]))


def _hit_buttons(log: Log, told: list[Line]) -> list[dict[str, str]]:
    hits = [one for one in told if one.kind == "hit"][:_MOST_ROWS]
    return [
        {
            button(log, does.lower(), one.number): f"{does}: {one.name}" if hits[1:] else does
            for does in ("Why", "Dispute")
        }
        for one in hits
    ]


def _told(viewing: Viewing, reader: Reader, records: list[Record]) -> Iterator[Post]:
    first, log = records[0], reader.story.log
    if first.kind not in ev.PLACELESS and not first.inserted:
        said = answer(reader, Done(range(first.number, records[-1].number + 1)))
        if not (said.cautions or {one.kind for one in said.lines} - {"turn", "initiative"}):
            return
        *texts, last = messages(Result(said, lambda: answers.answer(said, None)))
        yield from (*map(Post, texts), Post(last, _hit_buttons(log, said.lines)))
        for end in (one for one in said.lines if one.kind == ev.SessionEnd.kind and one.session):
            recap = _report(viewing, "recap", session=str(end.session), brief=True)
            yield from map(Post, messages(recap))
        return
    numbers = [r.number for r in records[:_MOST_ROWS] if r.inserted]
    edited = (r.number for r in records[:1] if r.kind not in ev.ASIDES)
    for edit in Edits(reader).all(edited):
        if notice := notices.correction(reader, edit, None):
            text = " ".join([notice.text, *notice.leads.values()])
            late = reader.seen(map(reader.story.step, numbers))
            rows = _hit_buttons(log, lines(reader, [*late]))
            yield Post(f"**Corrected.** {escaped(text)}", rows)
    for record in (r for r in records if reader.redactor.shows_event(r.number)):
        if record.kind == ev.Dispute.kind:
            (one,) = disputes.described(reader, [(record, None)])
            text = f"{capital(person(one.author))} disputes #{one.about}"
            text += f": “{one.text}”" if one.text else "."
            text += f" The remedy: {one.remedy}." if one.remedy else ""
            accept = {button(log, "accept", record.number): "Accept the remedy"}
            yield Post(f"**Dispute {record.number}.** {escaped(text)}", [accept] * bool(one.remedy))
        elif record.kind == ev.Settle.kind:
            (one,) = disputes.described(reader, [(log.record(record.about()), record)])
            did = "accepted the remedy of" if one.accepted else "ruled on"
            ruling = escaped(f": “{one.ruling}”" if one.ruling else ".")
            yield Post(f"**The GM {did} dispute {one.event}**{ruling}")


def _turn_moved(reader: Reader, known: int) -> bool:
    then = Reader.of(Story(reader.story.log, known), player=True)
    return clock(then).turn != clock(reader).turn


def _turn(reader: Reader, tie: Tie) -> Iterator[Post]:
    whose, taken = clock(reader).turn, seats.every(reader.story)
    members = [
        id
        for id, one in channels.members(reader.story.log, tie).items()
        if whose in getattr(taken.get(one.player.casefold()), "characters", ())
    ]
    if whose and members:
        name = escaped(reader.name_of(whose, reader.at))
        yield Post(f"{' '.join(f'<@{id}>' for id in members)} It is {name}'s turn.", [], members)
