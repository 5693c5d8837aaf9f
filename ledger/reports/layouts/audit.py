"""`audit` and `recap`."""

from collections.abc import Iterator
from itertools import groupby

from ledger.games.game import Game
from ledger.history import times
from ledger.history.steps import COUNTS
from ledger.reports.audit.audit import Audit
from ledger.reports.audit.audit_rows import AuditRow
from ledger.reports.audit.recap import Recap
from ledger.reports.describe.lines import Line
from ledger.reports.describe.standing import standing
from ledger.reports.describe.working import Working
from ledger.reports.document import (
    GAP,
    Block,
    Document,
    Drawing,
    Heading,
    Item,
    Items,
    Paragraph,
    Run,
    Section,
    Title,
    bullets,
    labelled,
    say,
    soft,
)
from ledger.reports.layouts import answers, status

LEGEND = soft("(P) published, (I) inferred, (H) house rule.")
_MOST_POINTS = {"Turning points": 5, "Worth a look": 5, "Corrections": 8}


def sums(working: list[Working]) -> str:
    return "; ".join(f"{part.text} ({part.mark[0].upper()})" for part in working)


def row_in_full(game: Game, row: AuditRow, spelled_out: set[int]) -> Iterator[Paragraph | Items]:
    """`spelled_out` are the corrections that an earlier row has told already."""
    line, played = row.line, row.as_played
    if played:
        labels = say("as played", "past"), say("as corrected", "good")
        yield labelled(zip(labels, map(answers.event, (played, line)), strict=True))
    elif line.working and not line.roll:
        yield answers.event(line, text=f"{line.what}.")
    else:
        yield answers.event(line)
    if line.working:
        yield soft(sums(line.working))
    if line.after and (line.working or played) and line.kind not in ("roll", "add"):
        yield say(
            "; ".join(f"→ {who.name}: {', '.join(standing(game, who))}" for who in line.after[:8])
        )
    if row.flags:
        yield say(f"! {row.warning}", "alert")
    for edit in row.edits:
        if line.number in edit.events or edit.number not in spelled_out:
            yield say(f"#{edit.number} {edit.text}", "warning")
        spelled_out.add(edit.number)
    yield from (say(f"#{note.number} {note.text}", "aside") for note in row.notes)


def _title(report: Audit) -> Title:
    period = report.period
    began, day = (f"from #{period.first_event}", times.day(period.played)) if period else ("", "")
    return Title(report.title, report.view, began, day, report.secret)


def _verdict(report: Audit, *, answered: bool = False) -> Section:
    """A recap has `answered` at its top, if a fate changed."""
    summary = report.summary
    blocks: list[Block] = [
        say(text, "" if index or not summary.corrections else "strong")
        for index, text in enumerate(() if answered and summary.changed else summary.answer)
    ]
    for part in summary.parts:
        points = (Paragraph([Run(point.text)], point.event) for point in part.points)
        blocks += Heading(part.title), bullets(points, _MOST_POINTS.get(part.title, 15))
    return Section([*blocks, soft(summary.foot)] if summary.foot else blocks, "verdict")


def _receipt(report: Audit) -> Iterator[Paragraph]:
    if report.receipt:
        yield say("Receipt: ", "soft") + say(report.receipt, "code")


def _charts(report: Audit, *, folded: bool) -> Drawing:
    def draw() -> str:
        from ledger.reports.render.html import template

        return template("charts.html", audit=report, folded=folded)

    return Drawing(html=draw if report.fighters else None)


def verdict(report: Audit) -> Document:
    return [_title(report), _verdict(report), *_receipt(report)]


def audit(report: Audit) -> Document:
    yield from (_title(report), _verdict(report), _charts(report, folded=False))
    game, margin, spelled_out = report.view.plays, len(f"#{report.view.known_at}"), set[int]()

    def item(row: AuditRow) -> Item:
        body = [*row_in_full(game, row, spelled_out)]
        return Item(say(f"#{row.line.number}", "strong"), body, row.line.number, bool(row.flags))

    for section in report.rounds:
        yield from (GAP, Heading(section.title), Items([*map(item, section.entries)], margin))
    yield from (GAP, LEGEND, *_receipt(report))


def brief_recap(report: Recap) -> Document:
    game, story = report.view.plays, report.story
    party = [who for who in report.standing.characters if not who.npc]
    lines = [row.line for section in story.rounds for row in section.entries]
    leaders = (f"{leader.question}: {leader.text}" for leader in report.stats.leaders)
    parts = {
        "Fights": [*dict.fromkeys(section.chapter for section in story.rounds if section.combat)],
        **{
            title: [line.text for line in lines if line.kind == kind and line.status == COUNTS]
            for kind, title in game.milestones.items()
        },
        "How the party stands": [f"{who.name}: {', '.join(standing(game, who))}" for who in party],
        "Totals": [report.stats.headline, *leaders],
    }
    yield _title(story)
    yield from map(say, story.summary.answer if story.summary.changed else ())
    for title, texts in parts.items():
        if texts:
            yield Section([Heading(title), bullets(texts)])
    yield _verdict(story, answered=True)
    yield from (GAP, *_receipt(story))


def recap(report: Recap) -> Document:
    summary = report.story.summary
    yield _title(report.story)
    yield from map(say, summary.answer if summary.changed else ())
    totals: list[Block] = [
        Heading("Totals"),
        say(report.stats.headline),
        GAP,
        bullets(report.totals),
    ]
    yield Section(
        [Heading("How everyone stands"), status.in_words(report.standing), *totals], "verdict"
    )
    yield from (_verdict(report.story, answered=True), _charts(report.story, folded=True))
    for _, group in groupby(report.rounds, lambda section: section.combat):
        sections = list(group)
        rows = [row for section in sections for row in section.entries if _matters(row.line)]
        if rows:
            yield Section([Items([*map(_recapped, rows)])], folded=sections[0].chapter)
    yield from (GAP, *_receipt(report.story))


def _recapped(row: AuditRow) -> Item:
    corrected = soft(" (corrected)" if row.as_played or "late" in row.flags else "")
    body = [answers.event(row.line) + corrected, *map(answers.event, row.notes)]
    return Item(say(f"#{row.line.number}", "strong"), [*body], row.line.number)


def _matters(line: Line) -> bool:
    is_frame = line.kind.startswith(("session-", "combat-")) and not line.note
    return line.status == COUNTS and not is_frame
