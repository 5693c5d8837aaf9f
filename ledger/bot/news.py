"""What a channel is told of the log, whichever front end recorded it. All of it is the players'
view."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ledger import events as ev
from ledger.bot.asking import messages
from ledger.bot.buttons import button
from ledger.commands.reply import Reply
from ledger.commands.syntax import line
from ledger.errors import Refused
from ledger.history.chain import Receipt
from ledger.hosting import notices
from ledger.hosting.connections import Connection
from ledger.hosting.viewer import Viewer, Viewing
from ledger.reading import aftermath, entries
from ledger.reading.calendar import clock
from ledger.reading.entries import Entry
from ledger.reading.reader import Reader
from ledger.reports.answer import answer
from ledger.reports.describe.edits import Edits
from ledger.reports.describe.lines import Line, lines
from ledger.reports.describe.phrases import person
from ledger.reports.layouts import answers
from ledger.reports.queries import disputes
from ledger.store import channels
from ledger.store import posts as stored
from ledger.store.channels import Tie
from ledger.store.posts import Posted
from ledger.text import capital, counted, escaped, event_numbers

_MOST_COMMANDS, _MOST_ROWS = 10, 5
_BROKEN = "**The log no longer has all that this channel was told.** Ask the GM what was restored."


class Post(NamedTuple):
    text: str
    buttons: list[dict[str, str]] = []
    """Rows of labels, by the buttons' ids."""
    mentions: list[str] = []
    key: str = ""
    """The same each time that it is made, so that it is posted once."""
    events: tuple[int, int] = (0, 0)
    """The first and last that it tells of, if any."""

    @property
    def digest(self) -> str:
        return key_of(self.text, self.buttons)


def key_of(*parts: object) -> str:
    """As long as Discord lets a nonce be."""
    return sha256(repr(parts).encode()).hexdigest()[:25]


class News(NamedTuple):
    receipt: str
    posts: list[Post]
    status: str
    new_round: bool
    doubtful: list[Posted]
    """Earlier posts that a correction may have outdated."""


def news(tie: Tie, on: Connection) -> News:
    viewing = Viewing(on.unit(tie.campaign), Viewer(False))
    reader, posts = viewing.reader(), list[Post]()
    try:
        held = entries.held(reader, Receipt.parse(tie.receipt))
    except Refused:
        held, posts = entries.Held(reader.known, set()), [Post(_BROKEN)]
    later = entries.among(reader, {*range(held.shared + 1, reader.known + 1)} - held.later)
    commands = [[*command] for _, command in groupby(later, attrgetter("operation"))]
    if untold := len(commands[:-_MOST_COMMANDS]):
        posts.append(Post(f"{counted(untold, 'earlier command')}: see `/log`."))
    for command in commands[-_MOST_COMMANDS:]:
        posts += _keyed(viewing, reader, tie.channel, command)
    kinds = {entry.kind for entry in later}
    before, now = clock(reader.as_known_at(held.shared)), clock(reader)
    if ev.Turn.kind in kinds or (kinds & {*ev.UNDO_REDO} and before.turn != now.turn):
        posts += _turn(viewing, reader, tie, now.turn)
    status = messages(_report(viewing, "status"), 1)[0]
    receipt = entries.token(reader) or tie.receipt
    posts = [p._replace(key=p.key or key_of(tie.channel, tie.receipt, p.text)) for p in posts]
    new_round = bool(now.combat) and (before.combat, before.round) != (now.combat, now.round)
    return News(receipt, posts, status, new_round, _doubtful(on, tie, reader, later))


def _doubtful(on: Connection, tie: Tie, reader: Reader, later: list[Entry]) -> list[Posted]:
    """The posts of the corrected events. If something has become secret, all the posts since."""
    edits = Edits(reader).all(e.number for e in later if not (e.in_story or e.aside))
    if not (named := {number for edit in edits for number in edit.events}):
        return []
    story = [e for e in entries.among(reader, named) if e.in_story]
    # Whether someone is hidden, or a foe, is part of their joining.
    veils = any(edit.withdrawn for edit in edits) or any(
        entry.kind == ev.Add.kind or reader.event(entry.number) is None for entry in story
    )
    every = stored.since(on.db, tie.campaign, min(named))
    if veils:
        return every
    return [old for old in every if old.first and named.intersection(_span(old))]


def _span(old: Posted) -> range:
    return range(old.first, old.last + 1)


def afresh(old: Posted, on: Connection) -> Post | None:
    """What an earlier post may say now. None if it must go, as a shared report must."""
    viewing = Viewing(on.unit(old.campaign), Viewer(False))
    reader = viewing.reader()
    command = entries.among(reader, _span(old)) if old.first else []
    again = _keyed(viewing, reader, old.channel, command) if command else ()
    return next((post for post in again if post.key == old.key), None)


def _keyed(viewing: Viewing, reader: Reader, channel: str, command: list[Entry]) -> Iterator[Post]:
    first, span = command[0], (command[0].number, command[-1].number)
    undone = [entry.number for entry in command if entries.is_undone(reader, entry.number)]
    for part, post in enumerate(_posts(viewing, reader, command)):
        if undone and not part:
            post = post._replace(text=f"**Undone: {event_numbers(undone)}.**\n{post.text}")
        yield post._replace(key=key_of(channel, first.recorded, part), events=span)


def _report(viewing: Viewing, command: str, **values: object) -> Reply:
    return line.run(viewing.call, line.Request(command, [values]))


def _hit_buttons(reader: Reader, told: list[Line]) -> list[dict[str, str]]:
    hits = [event for event in told if event.kind == "hit"][:_MOST_ROWS]
    return [
        {
            button(reader, does.lower(), hit.number): f"{does}: {hit.name}" if hits[1:] else does
            for does in ("Why", "Dispute")
        }
        for hit in hits
    ]


def _posts(viewing: Viewing, reader: Reader, command: list[Entry]) -> Iterator[Post]:
    first = command[0]
    if first.in_story and not first.is_late:
        result = answer(aftermath.of(reader, first.number, command[-1].number))
        if not (result.cautions or {event.kind for event in result.lines} - {"turn", "initiative"}):
            return
        *texts, last = messages(Reply(result, lambda: answers.in_full(result)))
        yield from (*map(Post, texts), Post(last, _hit_buttons(reader, result.lines)))
        for end in (
            event for event in result.lines if event.kind == ev.SessionEnd.kind and event.session
        ):
            recap = _report(viewing, "recap", session=str(end.session), brief=True)
            yield from map(Post, messages(recap))
        return
    edit = None if first.aside else Edits(reader).get(first.number)
    if notice := edit and notices.correction(reader, edit):
        text = " ".join([notice.text, *notice.leads.values()])
        late = (reader.event(entry.number) for entry in command[:_MOST_ROWS] if entry.is_late)
        rows = _hit_buttons(reader, lines(reader, [*filter(None, late)]))
        yield Post(f"**Corrected.** {escaped(text)}", rows)
    for entry in command:
        if entry.kind == ev.Dispute.kind:
            (dispute,) = disputes.described(reader, [(entry, None)])
            text = f"{capital(person(dispute.author))} disputes #{dispute.about}"
            text += f": “{dispute.text}”" if dispute.text else "."
            text += f" The remedy: {dispute.remedy}." if dispute.remedy else ""
            accept = {button(reader, "accept", entry.number): "Accept the remedy"}
            reject = {button(reader, "reject", entry.number): "Reject"}
            rows = [accept | reject if dispute.remedy else reject]
            yield Post(f"**Dispute {entry.number}.** {escaped(text)}", rows)
        elif entry.kind == ev.Settle.kind:
            (dispute,) = disputes.described(reader, [(entries.get(reader, entry.about), entry)])
            did = (
                "accepted the remedy of" if dispute.accepted and dispute.remedy else dispute.outcome
            )
            ruling = escaped(f": “{dispute.ruling}”" if dispute.ruling else ".")
            yield Post(f"**The GM {did} dispute {dispute.event}**{ruling}")


def _turn(viewing: Viewing, reader: Reader, tie: Tie, whose: int | None) -> Iterator[Post]:
    players = {name for name, seat in reader.seats().items() if whose in seat.characters}
    seated = channels.members(viewing.log, tie).items()
    members = [id for id, member in seated if member.player.casefold() in players]
    if whose and members:
        name = escaped(reader.name_of(whose))
        yield Post(f"{' '.join(f'<@{id}>' for id in members)} It is {name}'s turn.", [], members)
