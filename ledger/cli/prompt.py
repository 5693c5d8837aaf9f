"""`play` at a terminal."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, WordCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from ledger.cli import catalogue, tokens
from ledger.cli.app import INTERRUPTED, execute, root
from ledger.cli.completion import fitting
from ledger.cli.render.base import dim, say
from ledger.cli.run import Run
from ledger.cli.script import LEAVE, play_line
from ledger.errors import LedgerError
from ledger.reports.status import Status, clock_in_words, status
from ledger.rules.games import GAMES
from ledger.text import capital, listed, visible


class _Completer(Completer):
    """Offers what the commands' own parser knows: commands, options, names and locations."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        if len(line) > 1_000:
            return
        # The mark makes a word of nothing, when the line ends in a space.
        *words, typed = tokens.split(line + "\0", unfinished=True) or ["\0"]
        typed = typed[:-1]
        opened = line[: len(line) - len(typed)].endswith(tuple("\"'“‘"))
        with suppress(LedgerError, typer.TyperException):
            for offer in self._offers(words, typed):
                yield Completion(tokens.quote(offer), -len(typed) - opened, display=offer)

    def _offers(self, words: list[str], typed: str) -> list[str]:
        ctx = typer.Context(root(), obj=self._run.next_line(None), resilient_parsing=True)
        command: Any = root()
        while hasattr(command, "list_commands"):
            if not words:
                extra = [*catalogue.ALIASES, "help", *LEAVE] if command is root() else []
                return [c for c in [*command.list_commands(ctx), *extra] if c.startswith(typed)]
            if (inner := command.get_command(ctx, words[0])) is None:
                break
            command, ctx.info_name, words = inner, words[0], words[1:]
        options = {flag: p for p in command.params for flag in p.opts if flag.startswith("-")}
        if typed.startswith("-"):
            return [flag for flag in options if flag.startswith(typed)]
        taking = options.get(words[-1]) if words else None
        if taking is None or taking.is_flag:
            taking = next((p for p in command.params if p.param_type_name == "argument"), None)
        # Asked with the typed letters, Typer would keep only what starts with exactly those.
        every = taking.shell_complete(ctx, "") if taking else ()
        return fitting(typed, (item.value for item in every))


class _Bar:
    """Asked for on every key press, so it reads the table only when the log has grown."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._seen: object = None
        self._text = ""

    def __call__(self) -> str:
        try:
            lens = self._run.lens()
            if (now := (lens.story.log.uid, lens.story.known)) != self._seen:
                self._seen, self._text = now, _summary(status(lens))
        except LedgerError as error:
            return visible(error.message)
        return self._text


def _summary(table: Status) -> str:
    living = [who for who in table.characters if not who.dead]
    dying = [who.name for who in living if who.health == "dying"]
    bleeding = [f"{who.name} ({who.bleeding})" for who in living if who.bleeding]
    first = (
        f"{table.view.campaign} · {capital(clock_in_words(table.clock)) or 'No session or combat'}"
    )
    alarms = [f"DYING: {listed(dying, 4)}"] if dying else []
    alarms += [f"Bleeding: {listed(bleeding, 4)}"] if bleeding else []
    return f"{visible(first)}\n{visible(' · '.join(alarms) or 'Nobody is bleeding')}"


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
        run.show(say(f"  {n}. {g.name}: {g.title}") for n, g in enumerate(GAMES.values(), 1))
        game = ask.prompt("Which game? [combined] ", completer=WordCompleter([*GAMES])).strip()
        game = {str(n): one for n, one in enumerate(GAMES, 1)}.get(game, game or "combined")
        if not execute(
            run.next_line(None), ["init", f"--game={game}", "--", *filter(None, [name])]
        ):
            return


def play_at_prompt(run: Run) -> None:
    try:
        run.campaign  # noqa: B018 - opens it
    except LedgerError as error:
        if not error.details.get("missing"):
            raise
        with suppress(EOFError, KeyboardInterrupt):
            _offer_a_campaign(run)
    if not run.json:
        run.show([dim("Each line is stored as you enter it. Tab completes; `help`; `exit`.")])
    session: PromptSession[str] = PromptSession(
        "> ",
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
