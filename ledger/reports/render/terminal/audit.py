"""`audit`, `why`, `show`, `diff` and `check`."""

import json
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from ledger.games.game import Game
from ledger.history import times
from ledger.reports.audit.audit import Audit, gm_copy
from ledger.reports.audit.audit_rows import AuditRow
from ledger.reports.audit.summary import NOTHING
from ledger.reports.describe.effects import by_character
from ledger.reports.describe.standing import standing
from ledger.reports.describe.working import Working
from ledger.reports.evidence import in_words
from ledger.reports.queries.check import Check
from ledger.reports.queries.diff import Diff
from ledger.reports.queries.show import Shown
from ledger.reports.queries.why import Why
from ledger.reports.render.terminal import answers
from ledger.reports.render.terminal.base import LEGEND, dim, hanging, heading, say
from ledger.text import capital

_MOST_POINTS = 15


def _sums(working: list[Working]) -> str:
    return "; ".join(f"{one.text} ({one.mark[0].upper()})" for one in working)


def _entry(game: Game, entry: AuditRow, told: set[int]) -> Iterator[RenderableType]:
    """`told` are the corrections that were spelled out further up."""
    line, played = entry.line, entry.as_played
    if played:
        both = [(say("as played", "magenta"), answers.told(played))]
        yield hanging([*both, (say("as corrected", "green"), answers.told(line))])
    elif line.working and not line.roll:
        yield say(f"{line.what}.").append_text(dim(f" Note: {line.note}" if line.note else ""))
    else:
        yield answers.told(line)
    if line.working:
        yield dim(_sums(line.working))
    if line.after and (line.working or played) and line.kind not in ("roll", "add"):
        yield say(
            "; ".join(f"→ {who.name}: {', '.join(standing(game, who))}" for who in line.after[:8])
        )
    if entry.flags:
        yield say(f"! {entry.warning}", "bold yellow")
    for edit in entry.edits:
        if line.number in edit.events or edit.number not in told:
            yield say(f"#{edit.number} {edit.text}", "yellow")
        told.add(edit.number)
    yield from (say(f"#{note.number} {note.text}", "italic") for note in entry.notes)


def verdict(found: Audit) -> Iterator[RenderableType]:
    began = f"from #{found.period.first_event}" if found.period else ""
    yield heading(found.title, found.view, began)
    if found.secret:
        yield say(f"{gm_copy(True)} For the players, add --player.", "red")
    for part in found.summary.parts:
        yield say(part.title, "bold")
        yield hanging((say(" -"), say(point.text)) for point in part.points[:_MOST_POINTS])
        if more := part.points[_MOST_POINTS:]:
            yield dim(f"   And {len(more):,} more.")
    if not found.summary.parts:
        yield say(NOTHING)


def audit(found: Audit) -> Iterator[RenderableType]:
    yield from verdict(found)
    width = len(f"#{found.view.known_at}")
    told: set[int] = set()
    for section in found.rounds:
        yield ""
        yield say(section.title, "bold underline")
        rows = (
            (say(f"#{e.line.number}", "bold"), Group(*_entry(found.view.plays, e, told)))
            for e in section.entries
        )
        yield hanging(rows, width)
    yield ""
    yield dim(f"{LEGEND}.")
    yield from [dim(f"Receipt: {found.receipt}")] * bool(found.receipt)


def why(found: Why) -> Iterator[RenderableType]:
    who = found.character
    yield heading(who.name, found.view)
    if not found.reasons:
        yield say(
            f"{', '.join(standing(found.view.plays, who))}. The rest is behind the GM's screen."
        )
        return
    for reason in found.reasons:
        title = say(f"{reason.title}: {reason.value}", "bold")
        yield Text.assemble(title, say(f" · {_sums(reason.rules)}" if reason.rules else ""))
        rows = [(say("  …"), dim(f"earlier: `why NAME {reason.field} --all`"))] * reason.earlier
        for cause in reason.events:
            text = say(f"{cause.what}: ").append_text(dim(_sums(cause.working)))
            rows.append((say(f"  #{cause.number}"), text))
        yield from [hanging(rows)] if rows else ()
    yield dim(f"{LEGEND}.")


def less_why(found: Why) -> bool:
    longest = max(found.reasons, key=lambda reason: len(reason.events), default=None)
    if longest is None or len(longest.events) < 2:
        return False
    del longest.events[0]
    longest.earlier = True
    return True


def show(found: Shown) -> Iterator[RenderableType]:
    yield heading(f"#{found.number} {found.kind}", found.view, "undone" * found.undone)
    stamps = {
        "Recorded": f"{times.local(found.recorded, '%Y-%m-%d %H:%M:%S')} by {found.author}",
        "Played": times.local(found.entry.line.played if found.entry else found.played),
        "Operation": found.operation != found.number
        and f"the one that began at #{found.operation}",
        "Stored": json.dumps(found.fields, ensure_ascii=False)[:2_000],
    }
    yield hanging(((dim(label), say(fact)) for label, fact in stamps.items() if fact), 9)
    if found.hash:
        yield Text.assemble(dim("Hash      "), found.hash)
    yield ""
    if found.entry:
        yield from _entry(found.view.plays, found.entry, set())
    elif said := found.ripple:
        yield from [say(capital(said.correction.text))] if said.correction else ()
        yield from map(answers.told, said.lines)
        yield from answers.ripple(said) if said.retold else ()
        yield from answers.warnings(said)
        yield from (say(f"#{edit.number} {edit.text}", "yellow") for edit in found.edits)
        yield from (say(f"#{note.number} {note.text}", "italic") for note in found.notes)
    if found.evidence and (facts := in_words(found.view, found.evidence)):
        yield from ("", say(f"Evidence for #{found.evidence.event}", "bold"))
        yield hanging((dim(label), say(fact)) for label, fact in facts)


def diff(found: Diff) -> Iterator[RenderableType]:
    yield heading(f"From #{found.start} to #{found.end}", found.view)
    yield from (say(f"! {warning}", "bold yellow") for warning in found.warnings)
    moved = by_character(found.view.plays, found.changes)
    yield hanging((say(n, "bold"), say(w)) for n, w in moved) if moved else say("Nothing changed.")


def difference(found: Check) -> tuple[str, str]:
    """The message and the hint for a sheet that is wrong."""
    wrong = "; ".join(
        f"{one.field} is {_value(one.ledger)}, not {_value(one.sheet)}" for one in found.differences
    )
    if edit := found.correction:
        hint = f"It was right at #{found.last_right} as played. Then #{edit.number} {edit.text}"
    elif found.then:
        hint = (
            f"It was last right at #{found.last_right}. Then #{found.then.number} {found.then.text}"
        )
    else:
        hint = "It was never right as a whole. `why NAME` shows the arithmetic."
    return f"{found.name}'s sheet differs ({found.view.label}): {wrong}", hint


def _value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
