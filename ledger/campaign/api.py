"""A campaign: opening it, founding it and reading it."""

import os
import secrets
from contextlib import ExitStack
from datetime import date
from typing import Self

import msgspec

from ledger import events as ev
from ledger.campaign import reading
from ledger.campaign.cast import Cast, Who
from ledger.campaign.correcting import Correcting
from ledger.campaign.recorder import author_or_login, fingerprint
from ledger.campaign.recording import Recording, keyword, tidy
from ledger.errors import Refused
from ledger.history import times
from ledger.history.chain import HASH_VERSION, Receipt
from ledger.rules import house, limits
from ledger.rules.character import Character, character
from ledger.rules.games import game_named
from ledger.store import catalog
from ledger.store.database import WHOLE_DATABASE, Database
from ledger.store.log import Log
from ledger.store.viewpoint import Point, Viewpoint, look

DEFAULT_DB = "campaign.db"
DEFAULT_NAME = "Campaign"


class Status(msgspec.Struct, frozen=True):
    characters: list[Character]
    stranded: list[int]
    """Every stranded event up to the point shown."""


class Campaign(Recording, Correcting):
    """One campaign in one database. Get one from `open` or `create`."""

    @classmethod
    def open(
        cls,
        db: str | os.PathLike[str] = DEFAULT_DB,
        campaign: str | None = None,
        *,
        author: str | None = None,
    ) -> Self:
        """`db` is a path or a PostgreSQL URL. `campaign` is needed if it holds several."""
        with ExitStack() as on_failure:
            database = catalog.connect(db)
            on_failure.callback(database.close)
            opened = cls(catalog.find(database, campaign), author)
            opened.game  # noqa: B018 - refuses a newer release's campaign now, not mid-command
            on_failure.pop_all()
        return opened

    @classmethod
    def create(
        cls,
        db: str | os.PathLike[str] = DEFAULT_DB,
        name: str | None = None,
        *,
        game: str = "combined",
        author: str | None = None,
        note: str | None = None,
        played: str | date | None = None,
        key: str | None = None,
    ) -> Self:
        """Starts a campaign, and the database too if there is none."""
        founding = Founding(name, game, author, note, played, key)
        with ExitStack() as on_failure:
            database = catalog.connect(db, create=True)
            on_failure.callback(database.close)
            created = cls(founding.carry_out(database), author)
            on_failure.pop_all()
        return created

    def close(self) -> None:
        self._log.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self._log.name

    @property
    def game(self) -> str:
        return self._log.opening_rules.game.name

    def _current_log(self) -> Log:
        """The log, with whatever an open batch has recorded so far."""
        with self._log.db.turn:
            if self._batching:
                self._writer.projector.pending.flush()
        return self._log

    def _look(self, at: Point | None = None, known_at: Point | None = None) -> Viewpoint:
        return look(self._current_log(), at, known_at)

    def status(
        self, *who: Who, all: bool = False, at: Point | None = None, known_at: Point | None = None
    ) -> Status:
        view = self._look(at, known_at)
        found = reading.characters(view, Cast(view.story, view.at), who, all)
        return Status(found, [number for number, _ in view.story.stranded(view.at)])

    def character(
        self, who: Who, *, at: Point | None = None, known_at: Point | None = None
    ) -> Character:
        view = self._look(at, known_at)
        id = Cast(view.story, view.at).one(who)
        return character(id, reading.state_of(view, id), view.story.rules(view.at))

    def receipt(self) -> str:
        """A token for the log as it stands, for the players to keep."""
        log = self._current_log()
        return str(log.receipt(log.length()))

    def verify(self, receipt: str | None = None) -> int:
        """Checks the log and the projections, and returns how many events there are."""
        from ledger.store.verify import verify

        return verify(self._current_log(), None if receipt is None else Receipt.parse(receipt))


class Founding:
    """Event 1, checked before any file is made."""

    def __init__(
        self,
        name: str | None,
        game: str,
        author: str | None,
        note: str | None,
        played: str | date | None,
        key: str | None,
    ) -> None:
        self.named = name is not None
        self.init = ev.Init(
            secrets.token_hex(16),
            DEFAULT_NAME if name is None else tidy(name),
            game_named(keyword(game) or "").name,
            house.DEFAULTS,
            house.RULES_VERSION,
            HASH_VERSION,
            note=note,
        )
        self.rules = house.opening_rules(self.init)
        limits.check(self.init, self.rules)
        if played is not None:
            times.parse(played, date.today())
        if key is not None:
            limits.text("The key", key, limits.KEY_LENGTH)
        self.author, self.played, self.key = author_or_login(author), played, key
        self.request = fingerprint("init", [name], {"game": game, "note": note})

    def carry_out(self, db: Database, *, keep: bool = True) -> Log:
        with db.transaction(WHOLE_DATABASE, keep=keep):
            others = catalog.logs(db)
            for log in others if self.key is not None else ():
                first = log.record(1)
                if (first.retry_key, first.request) == (self.key, self.request):
                    return log
                if first.retry_key == self.key:
                    raise Refused("That key was used for a different `init`", "Use a new key.")
            if others and not self.named:
                raise Refused(
                    f"{db.label} already has a campaign, so a new one needs a name",
                    'Use `init "Its name"`, or `status` to go on with the one that is there.',
                )
            log = catalog.found(db, self.init)
            log.opening_rules = self.rules
            Campaign(log, self.author)._perform(
                lambda op: op.record(self.init),
                {"played": self.played, "key": self.key},
                self.request,
            )
        return log
