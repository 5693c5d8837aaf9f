"""Audits and recaps as text to paste into a group chat, which shows lists but not tables."""

from collections.abc import Iterator
from itertools import groupby

from ledger.games.game import Game
from ledger.history import times
from ledger.history.steps import COUNTS
from ledger.reports.audit import Audit, Entry
from ledger.reports.lines import Line
from ledger.reports.recap import Recap
from ledger.reports.standing import standing
from ledger.text import escaped, event_numbers


def _told(line: Line) -> str:
    return escaped(line.text + (f" Note: {line.note}" if line.note else ""))


def _entry(game: Game, entry: Entry) -> Iterator[str]:
    line, played = entry.line, entry.as_played
    flags = f" **{entry.warning}.**" if entry.flags else ""
    yield f"- **#{line.number}** {'As corrected: ' if played else ''}{_told(line)}{flags}"
    below = [f"As played: {played.text}"] if played else []
    if line.working:
        below.append("; ".join(f"{w.text} ({w.mark})" for w in line.working))
    if line.character and line.after:
        below.append(f"After: {', '.join(standing(game, line.after[0]))}")
    below += [f"#{edit.number} {edit.text}" for edit in entry.edits]
    below += [f"#{note.number} {note.text}" for note in entry.notes]
    yield from (f"  - {escaped(text)}" for text in below)


def _head(report: Audit) -> list[str]:
    view = report.view
    when = f", {times.local(report.period.played, '%Y-%m-%d')}" if report.period else ""
    return [
        f"# {escaped(report.title)}",
        "",
        escaped(f"Campaign: {view.campaign}{when} ({view.label})"),
    ]


def audit(report: Audit) -> str:
    out = _head(report)
    if report.flagged:
        out += ["", f"Worth a look: {event_numbers(report.flagged)}."]
    for section in report.rounds:
        out += ["", f"## {escaped(section.title)}", ""]
        out += (text for entry in section.entries for text in _entry(report.view.plays, entry))
    return "\n".join([*out, "", f"Receipt: `{report.receipt}`", ""])


def recap(report: Recap) -> str:
    out = _head(report.story)
    for combat, group in groupby(report.story.rounds, lambda section: section.combat):
        sections = list(group)
        told = [e for section in sections for e in section.entries if _matters(e.line)]
        if told:
            title = sections[0].title.rpartition(", round")[0] if combat else sections[0].title
            out += ["", f"## {escaped(title)}", ""]
        for entry in told:
            corrected = " (corrected)" if entry.as_played or "late" in entry.flags else ""
            out.append(f"- **#{entry.line.number}** {_told(entry.line)}{corrected}")
            out += (f"  - {_told(note)}" for note in entry.notes)
    out += ["", "## How everyone stands", ""]
    for who in report.standing.characters:
        parts = standing(report.view.plays, who, pools=True)
        out.append(f"- **{escaped(who.name)}**: {escaped(', '.join(parts))}")
    return "\n".join([*out, "", f"Receipt: `{report.receipt}`", ""])


def _matters(line: Line) -> bool:
    frame = line.kind.startswith(("session-", "combat-")) and not line.note
    return line.status == COUNTS and not frame
