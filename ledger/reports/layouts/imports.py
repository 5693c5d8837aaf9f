"""What an import says back."""

from collections.abc import Iterator
from pathlib import Path

from ledger.errors import Refused
from ledger.games import registry
from ledger.reports.answer import Answer
from ledger.reports.describe import effects
from ledger.reports.document import Paragraph, say, soft
from ledger.reports.layouts.answers import preface
from ledger.spreadsheets import rejects
from ledger.spreadsheets.importer import Imported
from ledger.spreadsheets.monsters import Listed
from ledger.text import counted, event_numbers, listed


def _lines(report: Imported, which: str, most: int = 10) -> str:
    several = len(report.sheets) > 1
    places = [
        rejects.place(line, sheet.name if several else None, "")
        for sheet in report.sheets
        for line in getattr(sheet, which)
    ]
    return listed(places, most)


def _empty(report: Imported) -> str:
    count = len(report.empty_rows)
    lines = f"line{('s' if count > 1 else '')} {_lines(report, 'empty_rows', 3)}"
    return f"{counted(count, 'row')} ({lines})" if count else ""


def _way(report: Imported, by_mapping: str = "Most of them can be read with") -> str:
    return by_mapping if report.map else "If the log leaves out the rests between sessions"


def _first_rows(answer: Answer, rows: list[str]) -> Iterator[Paragraph]:
    if answer.dry_run and rows:
        yield say("The first rows, as they were read:")
        yield from (say(f"  {row}") for row in rows)


def imported(
    answer: Answer, report: Imported, known: int, written: Path | None, command: str | None
) -> Iterator[Paragraph]:
    """The campaign had `known` events before. `written` is the file of rejected rows, and
    `command` would rescue most of them."""
    yield from preface(answer)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in report.kinds.items())
    if report.rows:
        verb = "Would import" if answer.dry_run else "Imported"
        numbers = f" as {event_numbers(answer.events)}" if answer.events else ""
        yield say(f"{verb} {counted(report.rows, 'row')}{numbers}: {kinds}.", "strong")
    elif not answer.repeated:
        yield say("There is nothing new to import.", "strong")
    yield from (say(f"Warning: {warning}", "alert") for warning in report.warnings)
    theirs = [change for change in answer.changes if change.id <= known]
    if moved := effects.by_character(registry.load(answer.game), theirs):
        yield say("Characters who were here already:", "notable")
        yield from (say(f"  {name}: {words}.", "notable") for name, words in moved)
    yield from _first_rows(answer, report.first_rows)
    facts = {
        "Read as the last time": report.remembered,
        "Sheets": report.sheets[1:] and listed([sheet.name or "" for sheet in report.sheets]),
        "Imported before": report.already_imported and counted(report.already_imported, "row"),
        "Added, as the file never introduces them": listed(report.added),
        "Updated": listed(report.updated),
        "Ignored columns": listed(report.ignored_columns, 50),
        "Ignored sheets": listed(report.ignored_sheets, 50),
        "Rounds jump, but only one passes, at lines": _lines(report, "round_gaps"),
        "Ignored lines of totals": _lines(report, "totals"),
        "Nothing to record": _empty(report),
    }
    yield from (say(f"{label}: {fact}.") for label, fact in facts.items() if fact)
    if report.bad_rows:
        yield say(f"Skipped {counted(len(report.bad_rows), 'row')}:", "warning")
        yield from (say(line, "warning") for line in rejects.grouped(report.bad_rows))
    if written:
        yield say(f"The skipped rows are in {written}, to mend and import.")
    if command:
        undo = "`undo` this and " if answer.events else ""
        yield say(f"{_way(report, 'To read most of the skipped rows')}, {undo}run: {command}")
    if answer.events and not answer.repeated:
        yield soft("`status` shows the result, and one `undo` takes it all back.")


def refusal(report: Imported, file: Path, written: Path | None, command: str | None) -> Refused:
    lines = [f"{counted(len(report.bad_rows), 'row')} of {file} can't be imported:"]
    lines += rejects.grouped(report.bad_rows)
    lines += [f"Nothing to record, and no obstacle: {_empty(report)}."] if report.empty_rows else []
    lines += (f"Warning: {warning}" for warning in report.warnings)
    hint = "Mend those lines, or take the rest with --skip-bad."
    if command:
        hint = f"{_way(report)}: {command}"
    elif written:
        hint = "Take the rest with --skip-bad, then mend that file and import it."
    elif len(report.bad_rows) > 10:
        hint += " --rejects FILE writes them all out."
    kept = f"The bad rows are in {written}. " if written else ""
    keys = (
        "bad_rows",
        "ignored_columns",
        "empty_rows",
        "assumed_encoding",
        "warnings",
        "map",
        "needs_rests",
        "recurring",
        "likely_party",
    )
    return Refused(
        "\n".join(lines),
        f"Nothing was recorded. {kept}{hint}",
        **{key: getattr(report, key) for key in keys},
        rejects=written and str(written),
    )


def monsters(answer: Answer, report: Listed, start: str) -> Iterator[Paragraph]:
    yield from preface(answer)
    if report.added or report.updated:
        verb = "would get" if answer.dry_run else "gets"
        both = {"new monster": report.added, "update": report.updated}
        what = listed([counted(len(some), word) for word, some in both.items() if some])
        yield say(f"The bestiary {verb} {what}.", "strong")
    elif not answer.repeated:
        yield say("There is nothing new to import.", "strong")
    yield from (say(f"Warning: {warning}", "alert") for warning in report.warnings)
    yield from _first_rows(answer, report.first_rows)
    facts = {
        "New": listed(report.added),
        "Updated": listed(report.updated),
        "Unchanged": report.unchanged and f"{report.unchanged:,}",
        "Ignored columns": listed(report.ignored_columns, 50),
    }
    yield from (say(f"{label}: {fact}.") for label, fact in facts.items() if fact)
    if report.bad_rows:
        left_out = [row.name or f"{start}{row.line}" for row in report.bad_rows]
        yield say(f"Left out: {listed(left_out, 100)}.", "warning")
        yield from (say(line, "warning") for line in rejects.grouped(report.bad_rows, start))
    if answer.events and not answer.repeated:
        yield soft("`bestiary` lists them, and one `undo` takes it all back.")


def monsters_refused(report: Listed, file: Path, start: str) -> Refused:
    first = f"Most of the monsters in {file} can't be read:"
    return Refused(
        "\n".join([first, *rejects.grouped(report.bad_rows, start)]),
        "Nothing was recorded. Mend those, or take the rest with --skip-bad.",
        bad_rows=report.bad_rows,
    )
