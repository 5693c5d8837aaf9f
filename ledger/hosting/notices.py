"""What a phone is told of the time since its receipt: corrections, and rulings for its player."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ledger import events as ev
from ledger.errors import Refused
from ledger.history.chain import Receipt
from ledger.hosting.viewer import Viewing, address_number
from ledger.reading import aftermath, entries
from ledger.reading.corrections import LATE_ENTRY
from ledger.reading.entries import Entry
from ledger.reading.reader import Reader
from ledger.reports.answer import Answer, answer
from ledger.reports.describe import consequences, effects
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.phrases import person
from ledger.reports.queries import disputes
from ledger.text import capital, counted, visible

_MOST = 30


class Notice(NamedTuple):
    number: int
    text: str
    player: str
    """Whose undo it is, or to whom the ruling is written."""
    is_ruling: bool = False
    leads: dict[int, str] = {}
    """By character: what it did to them."""

    def concerns(self, player: str, mine: list[int]) -> bool:
        """A player's undo is news only to those others whose characters it changes."""
        is_theirs = self.player.casefold() == player.casefold()
        if self.is_ruling:
            return is_theirs
        return not self.player or not (is_theirs or self.leads.keys().isdisjoint(mine))


class Since(NamedTuple):
    """It is the same for a whole audience, so that `told` needs no query."""

    receipt: str | None
    continues: bool = True
    notices: list[Notice] | None = None
    """None if there is nothing new."""
    untold: int = 0

    def told(self, player: str, mine: list[int]) -> dict[str, Any]:
        reply: dict[str, Any] = {"receipt": self.receipt, "continues": self.continues}
        if self.notices is None:
            return reply
        own = [notice for notice in self.notices if notice.concerns(player, mine)]
        news = [" ".join([*(n.leads[id] for id in mine if id in n.leads), n.text]) for n in own]
        if self.untold:
            news.insert(0, f"{counted(self.untold, 'earlier correction')}: see the story.")
        ruled = all(notice.is_ruling for notice in own)
        return reply | {
            "events": [notice.number for notice in own],
            "news": [*map(visible, news)],
            "title": "The GM has ruled" if ruled else "Corrected since you last looked",
        }


def since(receipt: str, kept: str, viewing: Viewing) -> Since:
    """Whether the log continues a phone's receipt; and, if there is news, its notices afresh.
    Those that it has `kept`, by number, may hold words that are now withdrawn."""
    reader = viewing.reader()
    token = entries.token(reader)
    try:
        held = entries.held(reader, parsed := Receipt.parse(receipt))
    except Refused:
        return Since(token, False, [])
    lacking = (n for n in range(held.shared + 1, reader.known + 1) if n not in held.later)
    later = entries.among(reader, lacking, [ev.Settle.kind, ev.Undo.kind])
    old = [n for n in map(address_number, filter(None, kept.split(","))) if 0 < n <= held.shared]
    rulings = [entry.number for entry in later if entry.kind == ev.Settle.kind]
    new, renumbered = entries.rewrites(reader, held), held.shared < parsed.number  # By a merge.
    struck = [entry.number for entry in later if _struck(reader, entry)]
    if not (new or rulings or struck or renumbered or (old and later)):
        return Since(token)
    noticed = entries.among(reader, [*old[-_MOST:], *new, *rulings, *struck])
    edits = Edits(reader).all(entry.number for entry in noticed if not entry.aside)
    corrections = filter(None, (correction(reader, edit) for edit in edits[-_MOST:]))
    notices = [*corrections, *_rulings(reader, [e for e in noticed if e.kind == ev.Settle.kind])]
    return Since(token, True, sorted(notices), len(edits[:-_MOST]))


def _rulings(reader: Reader, rulings: list[Entry]) -> Iterator[Notice]:
    standing = (
        (entries.get(reader, ruling.about), ruling)
        for ruling in rulings
        if not any(entries.is_undone(reader, number) for number in (ruling.number, ruling.about))
    )
    for dispute in disputes.described(reader, standing):
        what = "remedy for" if dispute.accepted and dispute.remedy else "dispute of"
        did = f"{dispute.outcome} your {what}"
        text = f"The GM {did} #{dispute.about}" + (
            f": “{dispute.ruling}”" if dispute.ruling else "."
        )
        if dispute.author.endswith(ev.AS_PLAYER):
            yield Notice(dispute.settled_by or 0, text, person(dispute.author), is_ruling=True)


def _struck(reader: Reader, undo: Entry | Edit) -> list[Entry]:
    """The disputes that the GM took off the record with this."""
    if undo.kind != ev.Undo.kind or undo.author.endswith(ev.AS_PLAYER):
        return []
    edit = undo if isinstance(undo, Edit) else Edits(reader).get(undo.number)
    return entries.among(reader, edit.events[:_MOST] if edit else (), [ev.Dispute.kind])


def correction(reader: Reader, edit: Edit) -> Notice | None:
    for dispute in _struck(reader, edit) if len(edit.events) == 1 else ():
        text = f"The GM struck {person(dispute.author)}'s dispute of #{dispute.about}"
        text += f": “{edit.reason}”" if edit.reason else "."
        return Notice(edit.number, text, person(dispute.author), is_ruling=True)
    result = answer(aftermath.of(reader, edit.number))
    unseen = result.revisions and not (edit.withdrawn or _shows_a_change(result))
    if unseen and edit.kind != ev.Move.kind:
        return None
    now = [*result.lines, *(revision.now for revision in result.revisions)][:3]
    did = f"added #{edit.number} ({edit.what})" if edit.kind == LATE_ENTRY else edit.what
    text = f"{capital(person(edit.author))} {did}"
    text += f": “{edit.reason}”" if edit.reason else "."
    text += "".join(f" #{line.number} now: {line.brief or line.text}" for line in now)
    text += "".join(f" {one.text}" for one in result.cautions[:3] if one.advice)
    player = person(edit.author) if edit.author.endswith(ev.AS_PLAYER) else ""
    ids = {one.id for one in result.changes} | {one.id for one in result.consequences}
    return Notice(edit.number, text, player, leads={id: _lead(reader, result, id) for id in ids})


def _shows_a_change(said: Answer) -> bool:
    versions = (((v.text, v.note, v.played) for v in (r.was, r.now)) for r in said.revisions)
    return bool(said.changes or said.consequences) or any(was != now for was, now in versions)


def _lead(reader: Reader, said: Answer, id: int) -> str:
    moved = effects.by_character(
        reader.game, (change for change in said.changes if change.id == id)
    )
    turning = consequences.in_words(
        [consequence for consequence in said.consequences if consequence.id == id]
    )
    return " ".join([*(f"{name}: {words}." for name, words in moved), *(t for t, _ in turning[:3])])
