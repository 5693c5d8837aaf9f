"""`play` at a terminal."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import typer
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, WordCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from ledger.cli.app import INTERRUPTED, execute
from ledger.cli.run import Run
from ledger.cli.script import LEAVE, play_line
from ledger.commands.syntax import completion, tokens
from ledger.errors import LedgerError, NoCampaign
from ledger.games import registry
from ledger.maintenance import copies
from ledger.reading import entries
from ledger.reports.document import say, soft
from ledger.reports.queries.status import Status, moment_in_words, status
from ledger.store.db.address import Address
from ledger.text import capital, listed, visible


class _Completer(Completer):
    def __init__(self, run: Run) -> None:
        self._run = run

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        if len(line) > 1_000:
            return
        words, typed = completion.last_word(line)
        opened = line[: len(line) - len(typed)].endswith(tuple("\"'“‘"))
        leaving = [word for word in LEAVE if not words and word.startswith(typed)]
        for offer in (*completion.offers(self._run.next_line(None), words, typed), *leaving):
            yield Completion(tokens.quote(offer), -len(typed) - opened, display=offer)


class _Bar:
    """Asked for on every key press, so it reads the table only when the log has grown."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._seen: object = None
        self._text = ""

    def __call__(self) -> str:
        try:
            reader = self._run.next_line(None).reader()
            if (now := entries.get(reader, reader.known).hash) != self._seen:
                self._seen, self._text = now, _summary(status(reader))
        except LedgerError as error:
            return visible(error.message)
        return self._text


def _summary(table: Status) -> str:
    game, living = table.view.plays, [who for who in table.characters if not who.dead]
    perils = [(game.peril(who), who.name) for who in living]
    first = f"{table.view.campaign} · {capital(moment_in_words(table)) or 'No session or combat'}"
    alarms = [
        f"{word.upper()}: {listed([name for peril, name in perils if peril == word], 4)}"
        for word in dict.fromkeys(peril for peril, _ in perils if peril)
    ]
    alarms += game.alarms(living)
    return f"{visible(first)}\n{visible(' · '.join(alarms) or 'Nobody is in danger')}"


class _KeptHistory(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError):  # A full disk must not close the prompt.
            super().store_string(visible(string, lines=True))


def _history() -> History:
    path = Path(typer.get_app_dir("campaign-ledger"), "history")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)  # It holds secret notes.
        path.open("rb").close()
    except OSError:
        return InMemoryHistory()
    return _KeptHistory(path)


def _offer_a_campaign(run: Run) -> None:
    ask: PromptSession[str] = PromptSession()
    answer = ask.prompt(visible(f"There is no campaign in {run.label}. Start one? [Y/n] "))
    while not answer.strip().lower().startswith("n"):
        name = ask.prompt("Its name: ", completer=WordCompleter([])).strip()
        games = {str(n): game for n, game in enumerate(registry.installed(), 1)}
        run.show(say(f"  {n}. {game.name}: {game.title}") for n, game in games.items())
        known = WordCompleter(registry.names())
        game = ask.prompt(f"Which game? [{registry.DEFAULT}] ", completer=known).strip()
        game = games[game].name if game in games else game or registry.DEFAULT
        if not execute(
            run.next_line(None), ["init", f"--game={game}", "--", *filter(None, [name])]
        ):
            return


def play_at_prompt(run: Run) -> None:
    try:
        run.unit  # noqa: B018 - opens it
    except NoCampaign as error:
        copies.advise(error, Address(run.db))
        if "backup" in error.details:
            run.refuse(error)
        with suppress(EOFError, KeyboardInterrupt):
            _offer_a_campaign(run)
    if not (run.json or run.sandbox):
        run.show([soft("Each line is stored as you enter it. Tab completes; `help`; `exit`.")])
    session: PromptSession[str] = PromptSession(
        "sandbox> " if run.sandbox else "> ",
        history=_history(),
        completer=_Completer(run),
        complete_while_typing=False,
        bottom_toolbar=_Bar(run),
        refresh_interval=1,
        reserve_space_for_menu=4,
    )
    while True:
        try:
            pasted = session.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        for line in pasted.splitlines():
            if line.strip() in LEAVE:
                return
            try:
                if play_line(run, line):
                    break
            except KeyboardInterrupt:
                run.refuse(INTERRUPTED)
                break
