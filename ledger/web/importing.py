"""An uploaded roster, log or monster list: what it would do, and its questions as choices."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from starlette.responses import JSONResponse, Response

from ledger.commands import importing
from ledger.commands.reply import Reply
from ledger.errors import Refused
from ledger.fields import declared
from ledger.games.game import Game
from ledger.hosting.connections import Lane
from ledger.hosting.viewer import Viewing
from ledger.maintenance import copies
from ledger.spreadsheets.importer import ImportOptions
from ledger.spreadsheets.reading import columns, grid, tables
from ledger.spreadsheets.rows import dates
from ledger.spreadsheets.rows.actions import needed
from ledger.text import event_numbers, ranges
from ledger.web.access import Visit, receive
from ledger.web.pages import Asked, Page
from ledger.web.templating import render_for

_SWITCHES = {
    "heal-between-sessions": "Heal the party between sessions",
    "no-fresh-extras": "Extras stay hurt",
    "update": "Update the sheets",
    "only-new": "Only the new rows",
    "again": "Every row again",
}
_REWORDED = {
    r"Bring it in with `[a-z ]+`": "Change the choice above",
    r"`undo` any import of (?:this|it), and ": "",
    r"`undo` that import first": "First undo that import, under Earlier imports",
    r"Move a campaign with `export.*": "To bring a campaign back, use Backups.",
    r"Name yours with --map .*": "Say what yours are under --map.",
    r"--update turns .*? events": "--update records a roster's differences",
    r"use `amend`": "tap its event on the table",
    r'--map ("?)([^=\n]+)=([a-z-]+)\1': r"--map, with \2 as \3",
    r' or "([^="\n]+)=ignore"': r" or ignored",
}
"""Advice for a terminal, and what it is on this page."""
_ENCODINGS = (
    *(f"windows-{number}" for number in range(1250, 1258)),
    *("mac-roman", "shift-jis", "gb18030", "big5", "euc-kr", "utf-16-le"),
)


class Question(NamedTuple):
    option: str
    label: str
    sort: str = "checkbox"
    choices: Sequence[str] = ()


def page(asked: Asked, viewing: Viewing) -> Page:
    return Page("Import", render_for(viewing, "import.html", past=_past(viewing)), "prepare")


def _past(viewing: Viewing) -> list[tuple[str, str, str]]:
    """Each earlier import's file, its events in words, and those as `undo` takes them."""
    return [
        (memo.file if memo else "A file", event_numbers(standing), ranges(standing))
        for memo, _, standing in reversed(importing.past(viewing.call))
    ]


async def upload(visit: Visit) -> Response:
    """It only shows what would happen, unless it has a `key`."""
    asked = visit.asked
    with TemporaryDirectory(prefix="ledger-") as folder:
        suffix = re.search(r"(?:\.[a-zA-Z]{1,6})?$", asked.get("file", ""))
        path = Path(folder, "upload" + (suffix[0] if suffix else ""))
        await receive(visit.request, path, grid.MOST_BYTES)
        html = await visit.work(Lane.LONG, partial(_answer, path, asked))
    return JSONResponse({"ok": True, "html": visit.rebased(html)})


def _questions(game: Game, sheets: list[str], what: str | None) -> Iterator[Question]:
    if sheets[1:]:
        yield Question("sheet", "Which sheet", "select", ["all", *sheets])
    if what != "monsters":
        for name in needed(game):
            label = f"{declared(game.events['add'])[name].title(name)} of strangers"
            yield Question(name, label, "number")
        if not needed(game):
            yield Question("add-missing", "Add strangers")
        yield Question("party", "The party", "text")
        yield Question("dates", "The order of dates", "select", dates.ORDERS)
        yield from (Question(*switch) for switch in _SWITCHES.items())
    yield Question("encoding", "The encoding", "select", _ENCODINGS)
    yield Question("skip-bad", "Skip the bad rows")


def _choices(asked: dict[str, str], game: Game) -> ImportOptions:
    sheet = declared(game.events["add"])
    return ImportOptions(
        map=[f"{key[4:]}={ours}" for key, ours in asked.items() if key.startswith("map:")],
        sheet=asked.get("sheet"),
        dates=asked.get("dates"),
        encoding=asked.get("encoding"),
        stranger={name: sheet[name].parse(asked[name]) for name in needed(game) if name in asked},
        add_missing="add-missing" in asked,
        fresh_extras="no-fresh-extras" not in asked,
        again="again" in asked,
        only_new="only-new" in asked,
        update="update" in asked,
        party=asked.get("party", ""),
        heal_between_sessions="heal-between-sessions" in asked,
    )


def _run(path: Path, asked: dict[str, str], viewing: Viewing) -> Reply:
    """Fills in `asked["what"]`, if the GM hasn't and the file leaves no doubt."""
    game, key = viewing.game, asked.get("key")
    if "what" not in asked:
        sort = tables.sort_of(path, game) if "encoding" not in asked else None
        if sort is None:
            raise Refused(
                "Choose above what this file holds", "Then you will see what it would do."
            )
        asked["what"] = sort
    if key:
        copies.keep(viewing.log.db.address, copies.BEFORE_IMPORT, if_sound=True)
    how = importing.Handling("skip-bad" in asked, not key, key, name=asked.get("file"))
    run = importing.monsters if asked["what"] == "monsters" else importing.spreadsheet
    return run(viewing.call, path, _choices(asked, game), how)


def _answer(path: Path, given: Asked, viewing: Viewing) -> str:
    asked, game = {key: text for key, text in given.items() if text}, viewing.game
    try:
        result = _run(path, asked, viewing)
    except Refused as refusal:
        result = Reply.refusing(refusal)
    data = result.data
    text = "\n".join(map(str, result.layout())).replace(str(path), asked.get("file", "the file"))
    sheets, headings = list[str](), list[str]()
    with suppress(Refused):
        sheets, headings = tables.outline(path, game, asked.get("encoding"), asked.get("sheet"))
    questions = [*_questions(game, sheets, asked.get("what"))]
    text, named = _with_labels(text, questions)
    offer = {f"map:{theirs}": ours for theirs, ours in data.get("map", {}).items()}
    if not offer and data.get("recurring") and data.get("likely_party"):
        offer = {"party": ", ".join(data["likely_party"])}
    return render_for(
        viewing,
        "imported.html",
        ok=data["ok"],
        done=data["ok"] and "key" in asked,
        something=any(data.get(some) for some in ("rows", "added", "updated")),
        lines=[line for line in map(_plain, text.splitlines()) if line],
        asked=asked,
        questions=questions,
        raised=named | asked.keys(),
        offer=offer,
        headings=headings,
        unsure="map" in named or any(key.startswith("map:") for key in asked),
        meanings=[*dict.fromkeys(columns.headings(game).values()), columns.IGNORE],
    )


def _with_labels(text: str, questions: list[Question]) -> tuple[str, set[str]]:
    """With labels in place of options, and which those were."""
    labels, named = (
        {question.option: question.label for question in questions} | {"map": "Columns"},
        set(),
    )

    def label(match: re.Match[str]) -> str:
        if match[1] not in labels:
            return match[0]
        named.add(match[1])
        return f"“{labels[match[1]]}”"

    for typed, tapped in _REWORDED.items():
        text = re.sub(typed, tapped, text)
    return re.sub(r"--([a-z_-]+)(?: N\b| NAME\b)?", label, text), named


def _plain(line: str) -> str:
    """Without what is said only to someone at a terminal."""
    if line.startswith(("`", "Dry run")):
        return ""
    line = re.sub(r"^(?:Error|Hint): (?:Nothing was recorded\. )?| --rejects FILE.*", "", line)
    return line.replace("`", "")
