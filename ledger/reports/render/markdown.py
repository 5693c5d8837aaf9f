"""Reports as text to paste into a group chat, which shows lists but not tables."""

from collections.abc import Callable, Iterator
from itertools import groupby

from ledger.games.game import Game
from ledger.history import times
from ledger.history.steps import COUNTS
from ledger.reading.reader import View
from ledger.reports.audit.audit import Audit, gm_copy
from ledger.reports.audit.audit_rows import AuditRow
from ledger.reports.audit.recap import Recap
from ledger.reports.audit.summary import NOTHING
from ledger.reports.describe.lines import Line
from ledger.reports.describe.standing import standing
from ledger.reports.describe.working import Working
from ledger.reports.queries import disputes
from ledger.reports.queries.status import Status, in_turn_order, moment_in_words
from ledger.reports.queries.why import Why
from ledger.text import capital, escaped, event_numbers

MESSAGE = 2_000
"""The most that one message holds in Discord."""


def _told(line: Line) -> str:
    return escaped(line.text + (f" Note: {line.note}" if line.note else ""))


def _entry(game: Game, entry: AuditRow) -> Iterator[str]:
    line, played = entry.line, entry.as_played
    flags = f" **{entry.warning}.**" if entry.flags else ""
    yield f"- **#{line.number}** {'As corrected: ' if played else ''}{_told(line)}{flags}"
    below = [f"As played: {played.text}"] if played else []
    if line.working:
        below.append(_sums(line.working))
    if line.character and line.after:
        below.append(f"After: {', '.join(standing(game, line.after[0]))}")
    below += [f"#{edit.number} {edit.text}" for edit in entry.edits]
    below += [f"#{note.number} {note.text}" for note in entry.notes]
    yield from (f"  - {escaped(text)}" for text in below)


def _title(title: str, view: View, when: str = "", secret: bool = False) -> list[str]:
    out = [f"# {escaped(title)}", "", escaped(f"Campaign: {view.campaign}{when} ({view.label})")]
    return out if view.player else [*out, "", f"**{gm_copy(secret)}**"]


def _head(report: Audit) -> list[str]:
    when = f", {times.day(report.period.played)}" if report.period else ""
    return _title(report.title, report.view, when, report.secret)


def _list(title: str, items: list[str], most: int | None, longest: int | None) -> list[str]:
    texts = [
        text if len(text) <= (longest or len(text)) else f"{text[:longest]}…" for text in items
    ]
    more = [f"And {len(texts) - most:,} more."] if most is not None and texts[most:] else []
    return ["", f"## {title}", "", *(f"- {escaped(text)}" for text in (*texts[:most], *more))]


def _verdict(report: Audit, most: int | None = None, longest: int | None = None) -> list[str]:
    parts = ((part.title, [point.text for point in part.points]) for part in report.summary.parts)
    return [line for part in parts for line in _list(*part, most, longest)] or ["", NOTHING]


def _foot(receipt: str | None) -> list[str]:
    return [*["", f"Receipt: `{receipt}`"] * bool(receipt), ""]


def _fitted(write: Callable[[int, int | None], list[str]]) -> str:
    """Cuts lists down, and then their items, until the text fits one message in a chat."""
    for most, longest in ((12, None), (12, 200), (6, 140), (3, 100), (2, 70), (1, 40), (0, 0)):
        text = "\n".join(write(most, longest))
        if len(text.encode("utf-16-le")) <= 2 * MESSAGE:
            break
    return text


def brief(report: Audit) -> str:
    """The verdict alone."""
    return _fitted(lambda *cut: [*_head(report), *_verdict(report, *cut), *_foot(report.receipt)])


def brief_recap(report: Recap) -> str:
    game, story = report.view.plays, report.story
    party = [who for who in report.standing.characters if not who.npc]
    parts = {
        "Fights": [*dict.fromkeys(section.chapter for section in story.rounds if section.combat)],
        "How the party stands": [f"{who.name}: {', '.join(standing(game, who))}" for who in party],
        "Totals": [report.stats.headline, *_leaders(report)],
    }

    def write(most: int, longest: int | None) -> list[str]:
        own = (line for part in parts.items() if part[1] for line in _list(*part, most, longest))
        # The verdict is cut first, as `audit` has all of it.
        return [*_head(story), *own, *_verdict(story, most // 3, longest), *_foot(report.receipt)]

    return _fitted(write)


def _leaders(report: Recap) -> list[str]:
    return [f"{one.question}: {one.text}" for one in report.stats.leaders]


def audit(report: Audit) -> str:
    out = [*_head(report), *_verdict(report)]
    for section in report.rounds:
        out += ["", f"## {escaped(section.title)}", ""]
        out += (text for entry in section.entries for text in _entry(report.view.plays, entry))
    return "\n".join([*out, *_foot(report.receipt)])


def _standing(table: Status) -> Iterator[str]:
    game = table.view.plays
    for who in in_turn_order(table):
        yield f"- **{escaped(who.name)}**: {escaped(', '.join(standing(game, who, pools=True)))}"
        yield from (f"  - {escaped(text)}" for text in game.details(who))


def status(table: Status) -> str:
    out = _title(capital(moment_in_words(table)) or "How everyone stands", table.view)
    out += ["", *([*_standing(table)] or ["Nobody is on the table."])]
    out += ["", f"Stranded: {event_numbers(table.stranded)}."] * bool(table.stranded)
    return "\n".join(
        [*out, *(["", str(disputes.reminder(table.disputes))] if table.disputes else ()), ""]
    )


def _sums(working: list[Working]) -> str:
    return "; ".join(f"{one.text} ({one.mark})" for one in working)


def why(found: Why) -> str:
    who = found.character
    out = _title(who.name, found.view)
    if not found.reasons:
        said = escaped(", ".join(standing(found.view.plays, who)))
        out += ["", f"{said}. The rest is behind the GM's screen."]
    for reason in found.reasons:
        out += [
            "",
            f"**{reason.title}: {escaped(reason.value)}** {escaped(_sums(reason.rules))}".strip(),
        ]
        out += ["- Earlier events count too."] * reason.earlier
        out += (
            f"- **#{c.number}** {escaped(f'{c.what}: {_sums(c.working)}')}" for c in reason.events
        )
    return "\n".join([*out, ""])


def recap(report: Recap) -> str:
    out = [*_head(report.story), "", "## How everyone stands", "", *_standing(report.standing)]
    out += ["", "## Totals", "", escaped(report.stats.headline), ""]
    out += (f"- {escaped(text)}" for text in report.totals)
    out += _verdict(report.story)
    for _, group in groupby(report.rounds, lambda section: section.combat):
        sections = list(group)
        told = [e for section in sections for e in section.entries if _matters(e.line)]
        if told:
            out += ["", f"## {escaped(sections[0].chapter)}", ""]
        for entry in told:
            corrected = " (corrected)" if entry.as_played or "late" in entry.flags else ""
            out.append(f"- **#{entry.line.number}** {_told(entry.line)}{corrected}")
            out += (f"  - {_told(note)}" for note in entry.notes)
    return "\n".join([*out, *_foot(report.receipt)])


def _matters(line: Line) -> bool:
    frame = line.kind.startswith(("session-", "combat-")) and not line.note
    return line.status == COUNTS and not frame
