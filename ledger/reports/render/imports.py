"""What an import says back."""

from collections.abc import Iterator

from rich.text import Text

from ledger.exchange.spreadsheet import Imported
from ledger.reports.answer import Answer
from ledger.reports.render.answers import preface
from ledger.reports.render.base import dim, say
from ledger.text import counted, event_numbers, listed


def imported(said: Answer, report: Imported) -> Iterator[Text]:
    yield from preface(said)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in report.kinds.items())
    if report.rows:
        verb = "Would import" if said.dry_run else "Imported"
        numbers = f" as {event_numbers(said.events)}" if said.events else ""
        yield say(f"{verb} {counted(report.rows, 'row')}{numbers}: {kinds}.", "bold")
    elif not said.repeated:
        yield say("There is nothing new to import.", "bold")
    facts = {
        "Imported before": report.already_imported and counted(report.already_imported, "row"),
        "Added, as the file never introduces them": listed(report.added),
        "Ignored columns": listed(report.ignored_columns, 50),
        "Ignored sheets": listed(report.ignored_sheets),
        "Rounds jump, but only one passes, at lines": listed([*map(str, report.round_gaps)]),
        "Ignored lines of totals": listed([*map(str, report.totals)]),
    }
    yield from (say(f"{label}: {fact}.") for label, fact in facts.items() if fact)
    yield from (say(f"Skipped line {row.line}: {row.error}.", "yellow") for row in report.bad_rows)
    if said.events and not said.repeated:
        yield dim("`status` shows the result, and one `undo` takes it all back.")
