"""`why`, `show`, `diff` and `check`."""

import json

from ledger.history import times
from ledger.reports.describe.effects import by_character
from ledger.reports.describe.standing import standing
from ledger.reports.document import GAP, Document, Heading, Title, labelled, say, soft
from ledger.reports.evidence import in_words
from ledger.reports.layouts import answers
from ledger.reports.layouts.audit import LEGEND, row_in_full, sums
from ledger.reports.queries.check import Check
from ledger.reports.queries.diff import Diff
from ledger.reports.queries.show import Shown
from ledger.reports.queries.why import Why
from ledger.text import capital


def why(report: Why) -> Document:
    who = report.character
    yield Title(who.name, report.view)
    if not report.reasons:
        in_sight = ", ".join(standing(report.view.plays, who))
        yield say(f"{who.name}: {in_sight}. The rest is behind the GM's screen.")
        return
    for reason in report.reasons:
        rules = f" · {sums(reason.rules)}" if reason.rules else ""
        yield say(f"{reason.title}: {reason.value}", "strong") + say(rules)
        rows = [
            (say(f"  #{cause.number}"), say(f"{cause.what}: ") + soft(sums(cause.working)))
            for cause in reason.events
        ]
        if reason.earlier:
            rows.insert(0, (say("  …"), soft(f"earlier: `why NAME {reason.field} --all`")))
        yield labelled(rows)
    yield LEGEND


def shorten_why(report: Why) -> bool:
    longest = max(report.reasons, key=lambda reason: len(reason.events), default=None)
    if longest is None or len(longest.events) < 2:
        return False
    del longest.events[0]
    longest.earlier = True
    return True


def show(report: Shown) -> Document:
    yield Title(f"#{report.number} {report.kind}", report.view, "undone" if report.undone else "")
    is_first = report.operation == report.number
    facts = {
        "Recorded": f"{times.local(report.recorded, '%Y-%m-%d %H:%M:%S')} by {report.author}",
        "Played": times.local(report.entry.line.played if report.entry else report.played),
        "Operation": "" if is_first else f"the one that began at #{report.operation}",
        "Stored": json.dumps(report.fields, ensure_ascii=False)[:2_000],
    }
    yield labelled(((soft(label), say(fact)) for label, fact in facts.items() if fact), 9)
    if report.hash:  # On one line, so that it can be copied.
        yield soft("Hash      ") + say(report.hash)
    yield GAP
    if report.entry:
        yield from row_in_full(report.view.plays, report.entry, set())
    elif answer := report.ripple:
        yield from [say(capital(answer.correction.text))] if answer.correction else ()
        yield from map(answers.event, answer.lines)
        yield from answers.ripple(answer) if answer.retold else ()
        yield from answers.warnings(answer)
        yield from (say(f"#{edit.number} {edit.text}", "warning") for edit in report.edits)
        yield from (say(f"#{note.number} {note.text}", "aside") for note in report.notes)
    if report.evidence and (evidence := in_words(report.view, report.evidence)):
        yield from (GAP, Heading(f"Evidence for #{report.evidence.event}"))
        yield labelled((soft(label), say(fact)) for label, fact in evidence)


def diff(report: Diff) -> Document:
    yield Title(f"From #{report.start} to #{report.end}", report.view)
    yield from (say(f"! {warning}", "alert") for warning in report.warnings)
    moved = by_character(report.view.plays, report.changes)
    rows = [(say(name, "strong"), say(words)) for name, words in moved]
    yield labelled(rows) if rows else say("Nothing changed.")


def difference(report: Check) -> tuple[str, str]:
    """The message and the hint for a sheet that is wrong."""
    wrong = "; ".join(
        f"{each.field} is {_value(each.ledger)}, not {_value(each.sheet)}"
        for each in report.differences
    )
    if edit := report.correction:
        hint = f"It was right at #{report.last_right} as played. Then #{edit.number} {edit.text}"
    elif then := report.then:
        hint = f"It was last right at #{report.last_right}. Then #{then.number} {then.text}"
    else:
        hint = "It was never right as a whole. `why NAME` shows the arithmetic."
    return f"{report.name}'s sheet differs ({report.view.label}): {wrong}", hint


def _value(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
