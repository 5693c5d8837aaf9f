"""Who is looking, and the campaign as they may see it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

from jinja2 import Environment
from markupsafe import Markup

from ledger.api.campaign import Campaign
from ledger.commands.call import Call
from ledger.commands.declare import Command
from ledger.commands.reply import Reply
from ledger.commands.syntax import parser, tokens
from ledger.commands.unit import UnitOfWork
from ledger.errors import Refused, StoreError
from ledger.reports.reader import Reader
from ledger.reports.render import html
from ledger.store.story.viewpoint import Point
from ledger.web.connections import Lane

T = TypeVar("T")

_LONG = ("audit", "log", "recap", "stats", "timeline", "verify")
"""The commands that may read the whole log."""


class Viewer(NamedTuple):
    gm: bool
    name: str | None = None
    """None for a spectator, who only reads."""
    link: str = ""
    """The hash of their token."""

    @property
    def player(self) -> str | None:
        return None if self.gm else self.name

    @property
    def runs(self) -> bool:
        """They run the table, and don't just watch with the GM's view."""
        return self.gm and self.name is not None

    @property
    def audience(self) -> object:
        """Those who are shown the same. Each GM has an `undo` of their own."""
        return self.gm, self.name if self.gm else self.name is not None

    @property
    def lane(self) -> Lane:
        return Lane.GM if self.gm else Lane.GUESTS


class Viewing:
    def __init__(self, unit: UnitOfWork, viewer: Viewer) -> None:
        self.viewer, self.log, self.game = viewer, unit.log, unit.log.game
        self.campaign = Campaign(unit)
        self._public = viewer.name is None and not viewer.gm
        self._call = Call(unit, player=viewer.player, public=self._public)

    def reader(self, at: Point | None = None) -> Reader:
        return self._call.reader(at)

    def commands(self) -> dict[str, Command]:
        return parser.commands(self._call)

    def lane_for(self, line: str) -> Lane:
        with suppress(Refused):
            command, _ = parser.split(self._call, tokens.split(line[:200], unfinished=True))
            if command and (command.method or command.name in _LONG):
                return Lane.RECORD if command.method else Lane.LONG
        return self.viewer.lane

    def run(self, line: str, key: str | None = None) -> Reply:
        who = self.viewer
        author = who.name if who.gm else None
        return self.campaign.run(
            line, author=author, player=who.player, public=self._public, key=key
        )

    def ask(self, *words: str) -> dict[str, Any]:
        """A report's JSON. A refusal is raised."""
        if not (data := self.run(line_of(words)).data)["ok"]:
            raise (StoreError if data.get("unavailable") else Refused)(data["error"], data["hint"])
        return data

    def render(self, template: str, **values: object) -> Markup:
        return render(template, viewer=self.viewer, game=self.game, **values)


def at_desk(viewer: Viewer, work: Callable[[Viewing], T], unit: UnitOfWork) -> T:
    return work(Viewing(unit, viewer))


def line_of(words: Sequence[str]) -> str:
    return " ".join(map(tokens.quote, words))


@cache
def environment() -> Environment:
    made = html.environment("ledger.web")
    made.auto_reload = False
    return made


def render(template: str, **values: object) -> Markup:
    return Markup(environment().get_template(template).render(**values))
