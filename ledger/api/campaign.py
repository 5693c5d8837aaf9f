"""A campaign: opening it, starting it, and running a line on it."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from datetime import date
from typing import Self

from ledger.api.reading import Reading
from ledger.api.recording import Recording
from ledger.commands.builtin.converting import Left
from ledger.commands.builtin.founding import DEFAULT_DB, Founding
from ledger.commands.call import Call
from ledger.commands.reply import Reply, reply
from ledger.commands.syntax import completion
from ledger.commands.unit import UnitOfWork, author_or_login
from ledger.games import registry
from ledger.history.chain import Receipt
from ledger.store import opening


class Campaign(Reading, Recording):
    """One campaign in one database. Get one from `open` or `create`."""

    not_carried: Sequence[Left] = ()
    """After `create` with a `source`: what didn't carry over."""

    def __init__(self, unit: UnitOfWork) -> None:
        self._unit = unit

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
            opened = cls(UnitOfWork.open(db, campaign, author))
            on_failure.callback(opened.close)
            opened.game  # noqa: B018 - refuses a missing game or a newer release now, not mid-command
            on_failure.pop_all()
        return opened

    @classmethod
    def create(
        cls,
        db: str | os.PathLike[str] = DEFAULT_DB,
        name: str | None = None,
        *,
        game: str = registry.DEFAULT,
        author: str | None = None,
        note: str | None = None,
        played: str | date | None = None,
        key: str | None = None,
        source: str | None = None,
        **sheet: int,
    ) -> Self:
        """Starts a campaign, and the database too if there is none. With `source`, it has that
        campaign's story, and `sheet` fills in what that one's game didn't keep."""
        founding = Founding(name, game, author, note, played, key, source, sheet)
        with ExitStack() as on_failure:
            database = opening.connect(db, create=source is None)
            on_failure.callback(database.close)
            created = cls(UnitOfWork(founding.carry_out(database), author))
            created.not_carried = founding.left
            on_failure.pop_all()
        return created

    def close(self) -> None:
        self._unit.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def name(self) -> str:
        return self._unit.log.name

    @property
    def game(self) -> str:
        return self._unit.log.game.name

    @property
    def author(self) -> str:
        return self._unit.author

    @author.setter
    def author(self, author: str | None) -> None:
        self._unit.author = author_or_login(author)

    def batch(self, *, dry_run: bool = False) -> AbstractContextManager[None]:
        """Many calls in one transaction: much faster, and stored together or not at all."""
        return self._unit.batch(dry_run=dry_run)

    def run(
        self,
        line: str,
        *,
        author: str | None = None,
        player: str | None = None,
        public: bool = False,
        key: str | None = None,
    ) -> Reply:
        """Any line that the prompt takes, if it reaches nothing but this campaign.

        With `player`, it is run with that player's seat and eyes. With `public`, it is the GM's
        command, answered for the players to see. It never prints, and a refusal is a Reply.
        """
        return reply(Call(self._unit, author=author, player=player, public=public, key=key), line)

    def complete(self, line: str, *, player: str | None = None) -> list[str]:
        """What the last word of an unfinished line could be."""
        return completion.offers(Call(self._unit, player=player), *completion.last_word(line))

    def receipt(self) -> str:
        """A token for the log as it stands, for the players to keep."""
        log = self._unit.current_log()
        return str(log.receipt(log.length()))

    def verify(self, receipt: str | None = None) -> int:
        """Checks the log and the projections, and returns how many events there are."""
        from ledger.maintenance.verify import verify

        return verify(self._unit.current_log(), None if receipt is None else Receipt.parse(receipt))
