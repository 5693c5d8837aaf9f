"""Importing a spreadsheet or a monster list, for every front end that has the file at hand."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from ledger.commands.call import Call
from ledger.commands.reply import Reply
from ledger.commands.unit import fingerprint
from ledger.files import user_files
from ledger.progress import Progress
from ledger.reports.answer import Answer
from ledger.reports.layouts import imports
from ledger.spreadsheets import warnings
from ledger.spreadsheets.importer import Import, ImportOptions
from ledger.spreadsheets.monsters import MonsterList
from ledger.spreadsheets.reading import columns, tables
from ledger.spreadsheets.reimport import earlier
from ledger.store.story.story import Story
from ledger.store.writing.operation import Operation
from ledger.text import typed


class Handling(NamedTuple):
    skip_bad: bool = False
    dry_run: bool = False
    key: str | None = None
    rejects: Path | None = None
    force: bool = False
    again_with: Callable[[list[str]], str] = " ".join
    """From further options, what to tell someone who should run it again with them."""
    name: str | None = None
    """The file's name, if it was uploaded and so has another here."""


def spreadsheet(
    call: Call, file: Path, choices: ImportOptions, how: Handling, progress: Progress | None = None
) -> Reply:
    before = Story(call.unit.current_log())
    try:
        job = Import(before, file, _name(file, how), choices)
    except columns.NeedsMapping as error:
        error.hint += f" Most likely: {how.again_with(_mapping(error.details['map']))}"
        raise
    report = job.report

    def rescue() -> str | None:
        """It may replace the rejects that were written."""
        words = _mapping(report.map) or (["--heal-between-sessions"] if report.needs_rests else [])
        replace = ["--force"] if how.rejects and not how.force else []
        return how.again_with(replace + words) if words else None

    def record(op: Operation) -> None:
        job.record(op, progress)
        if report.recurring:
            party = typed(",".join(report.likely_party) or "NAME,…", "NAME,…")
            command = how.again_with(["--party", party])
            report.warnings.append(warnings.recurring(report.recurring, command))
        # Inside the transaction, so that no row is skipped unless it was written.
        if report.bad_rows and how.rejects:
            with (
                user_files.writing(how.rejects, force=how.force, database=op.log.db.path) as draft,
                draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as out,
            ):
                job.write_rejects(out)
        if report.bad_rows and not how.skip_bad:
            raise imports.refusal(report, file, how.rejects, rescue())

    answer = _record(call, record, job.book, how)
    written = how.rejects if report.bad_rows else None
    more = {"warnings": report.warnings + answer.warnings, "rejects": written and str(written)}
    return Reply(
        answer,
        lambda: imports.imported(answer, report, before.known, written, rescue()),
        asdict(report) | more,
    )


def monsters(call: Call, file: Path, choices: ImportOptions, how: Handling) -> Reply:
    job = MonsterList(call.unit.log.game, file, choices.map, choices.sheet, choices.encoding)
    start = "record " if job.book.of_records else "line "

    def record(op: Operation) -> None:
        job.record(op, _name(file, how))
        if job.report.mostly_bad and not how.skip_bad:
            raise imports.monsters_refused(job.report, file, start)

    answer = _record(call, record, job.book, how)
    return Reply(answer, lambda: imports.monsters(answer, job.report, start), asdict(job.report))


def past(call: Call) -> list[earlier.PastImport]:
    return earlier.imports(Story(call.unit.current_log()))


def _name(file: Path, how: Handling) -> str:
    return (how.name or file.name).encode(errors="replace").decode()[:200]


def _record(
    call: Call, work: Callable[[Operation], None], book: tables.Book, how: Handling
) -> Answer:
    request = how.key and fingerprint("import", book.request(), {})
    options = {"key": how.key, "author": call.author, "dry_run": how.dry_run}
    answer = call.unit.record(work, options, request, reader=call.reader).answer
    call.stored = "It was stored" if answer.events else None
    return answer


def _mapping(map: dict[str, str]) -> list[str]:
    pairs = (typed(f"{a}={b}", typed(f"{columns.key(a)}={b}")) for a, b in map.items())
    return [word for pair in pairs for word in ("--map", pair)]
