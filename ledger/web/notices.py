"""What a phone is told of the time since its receipt: corrections, and rulings for its player."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ledger import events as ev
from ledger.errors import Refused
from ledger.history.chain import Receipt
from ledger.history.positions import FOREVER, START
from ledger.reports.answer import Answer, answer
from ledger.reports.describe import consequences, effects
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.phrases import person
from ledger.reports.queries import disputes
from ledger.reports.queries.since import rewrites
from ledger.reports.reader import Reader
from ledger.store.story import receipts
from ledger.store.writing.operation import Done
from ledger.text import capital, counted, visible
from ledger.web.viewer import Viewing, address_number

_MOST = 30


class Notice(NamedTuple):
    number: int
    text: str
    player: str
    """Whose undo it is, or to whom the ruling is written."""
    is_ruling: bool = False
    leads: dict[int, str] = {}
    """By character: what it did to them."""


class Since(NamedTuple):
    """It is the same for a whole audience, so that `told` needs no query."""

    receipt: str | None
    continues: bool = True
    notices: list[Notice] | None = None
    """None if there is nothing new."""
    untold: int = 0

    def told(self, player: str, mine: list[int]) -> dict[str, Any]:
        found: dict[str, Any] = {"receipt": self.receipt, "continues": self.continues}
        if self.notices is None:
            return found
        own = [n for n in self.notices if (n.player.casefold() == player.casefold()) == n.is_ruling]
        news = [" ".join([*(n.leads[id] for id in mine if id in n.leads), n.text]) for n in own]
        if self.untold:
            news.insert(0, f"{counted(self.untold, 'earlier correction')}: see the story.")
        ruled = all(notice.is_ruling for notice in own)
        return found | {
            "events": [notice.number for notice in own],
            "news": [*map(visible, news)],
            "title": "The GM has ruled" if ruled else "Corrected since you last looked",
        }


def since(receipt: str, kept: str, viewing: Viewing) -> Since:
    """Whether the log continues a phone's receipt; and, if there is news, its notices afresh.
    Those that it has `kept`, by number, may hold words that are now withdrawn."""
    story = (reader := viewing.reader()).story
    token = story.log.token(story.known)
    try:
        held = receipts.held(story.log, parsed := Receipt.parse(receipt), story.known)
    except Refused:
        return Since(token, False, [])
    later = {record.number: record.kind for record in story.since(held.shared + 1)}
    rulings = [n for n, kind in later.items() if kind == ev.Settle.kind and n not in held.later]
    old = [n for n in map(address_number, filter(None, kept.split(","))) if 0 < n <= held.shared]
    new, renumbered = rewrites(story, held), held.shared < parsed.number  # As a merge may do.
    if not (new or rulings or renumbered or (old and ev.Undo.kind in later.values())):
        return Since(token)
    records = story.log.records([*old[-_MOST:], *new, *rulings])
    edits = Edits(reader).all(n for n, record in records.items() if record.kind not in ev.ASIDES)
    told = (correction(reader, edit, new.get(edit.number)) for edit in edits[-_MOST:])
    notices = [*filter(None, told), *_rulings(reader, set(records))]
    return Since(token, True, sorted(notices), len(edits[:-_MOST]))


def _rulings(reader: Reader, numbers: set[int]) -> Iterator[Notice]:
    story, shows = reader.story, reader.redactor.shows_event
    rulings = [r for r in story.log.records(numbers).values() if r.kind == ev.Settle.kind]
    undone = story.corrections(n for r in rulings for n in (r.number, r.about())).undone
    standing = (r for r in rulings if undone.isdisjoint((r.number, r.about())) and shows(r.number))
    for one in disputes.described(reader, ((story.log.record(r.about()), r) for r in standing)):
        did = "accepted your remedy for" if one.accepted else "ruled on your dispute of"
        text = f"The GM {did} #{one.about}" + (f": “{one.ruling}”" if one.ruling else ".")
        if one.author.endswith(ev.AS_PLAYER):
            yield Notice(one.settled_by or 0, text, person(one.author), is_ruling=True)


def correction(reader: Reader, edit: Edit, reach: tuple[str, str] | None) -> Notice | None:
    story = reader.story
    if reach is None:
        named = story.concerned(edit.events[:_MOST]).values()
        places = (at for record in named for at in story.slots(record.number).values())
        reach = START if edit.events[_MOST:] else min(places, default=START), FOREVER
    said = answer(reader, Done(range(edit.number, edit.number + 1), reach))
    unseen = said.revisions and not (edit.withdrawn or _shows_a_change(said))
    if unseen and edit.kind != ev.Move.kind:
        return None
    now = [*said.lines, *(revision.now for revision in said.revisions)][:3]
    text = f"{capital(person(edit.author))} {edit.what}"
    text += f": “{edit.reason}”" if edit.reason else "."
    text += "".join(f" #{line.number} now: {line.brief or line.text}" for line in now)
    text += "".join(f" {one.text}" for one in said.cautions[:3] if one.advice)
    player = person(edit.author) if edit.author.endswith(ev.AS_PLAYER) else ""
    ids = {one.id for one in said.changes} | {one.id for one in said.consequences}
    return Notice(edit.number, text, player, leads={id: _lead(reader, said, id) for id in ids})


def _shows_a_change(said: Answer) -> bool:
    versions = (((v.text, v.note, v.played) for v in (r.was, r.now)) for r in said.revisions)
    return bool(said.changes or said.consequences) or any(was != now for was, now in versions)


def _lead(reader: Reader, said: Answer, id: int) -> str:
    moved = effects.by_character(reader.game, (one for one in said.changes if one.id == id))
    turning = consequences.in_words([one for one in said.consequences if one.id == id])
    return " ".join([*(f"{name}: {words}." for name, words in moved), *(t for t, _ in turning[:3])])
