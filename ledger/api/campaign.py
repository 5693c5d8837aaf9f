"""A campaign: opening it, starting it, and running a line on it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from datetime import date
from pathlib import Path
from types import NoneType
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ledger.api import signatures
from ledger.api.methods import method
from ledger.api.reports import Reports
from ledger.commands import catalogue
from ledger.commands.builtin.converting import Left
from ledger.commands.builtin.founding import DEFAULT_DB, Founding
from ledger.commands.call import Call
from ledger.commands.reply import Reply
from ledger.commands.syntax import completion
from ledger.commands.syntax.line import answer
from ledger.commands.unit import UnitOfWork, author_or_login
from ledger.errors import Damaged, NoCampaign, Refused, TableLost, quoted
from ledger.fields import check_type
from ledger.games import registry
from ledger.games.blacksad_bastards.state import Character
from ledger.games.fifth_edition.state import Character as FifthEditionCharacter
from ledger.maintenance import copies
from ledger.reading.audience import GM, PREVIEW, one_player
from ledger.reports.queries.status import C
from ledger.store import opening
from ledger.store.db.address import Address


def _anchored(db: str | os.PathLike[str]) -> Address:
    """A program may change its folder while the campaign is open."""
    check_type("The database", db, str, os.PathLike)
    address = Address(db)
    address.path = address.path and address.path.absolute()
    return address


class Campaign(Reports[C], signatures.Shared):
    """One campaign in one database, of any game. Get one from `open` or `create`.

    Each of the game's recording commands is a method. A type checker knows those that all games
    share; for the rest, use the game's own class.
    """

    _plays: ClassVar[str | None] = None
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
        check_type("The campaign", campaign, str, NoneType)
        with ExitStack() as on_failure:
            try:
                opened = cls(UnitOfWork.open(_anchored(db), campaign, author))
            except (NoCampaign, Damaged, TableLost) as error:
                copies.advise(error, Address(db))
                raise
            on_failure.callback(opened.close)
            # This also refuses a missing game now, and not in the middle of a command.
            opened._require(opened.game)
            on_failure.pop_all()
        return opened

    @classmethod
    def create(
        cls,
        db: str | os.PathLike[str] = DEFAULT_DB,
        name: str | None = None,
        *,
        game: str | None = None,
        author: str | None = None,
        note: str | None = None,
        played: str | date | None = None,
        key: str | None = None,
        source: str | None = None,
        **sheet: int,
    ) -> Self:
        """Starts a campaign, and the database too if there is none. With `source`, it has that
        campaign's story, and `sheet` fills in what that one's game didn't keep."""
        for label, text in (("name", name), ("game", game), ("note", note), ("source", source)):
            check_type(f"The {label}", text, str, NoneType)
        check_type("The date", played, str, date, NoneType)
        game = game or cls._plays or registry.DEFAULT
        founding = Founding(name, game, author, note, played, key, source, sheet)
        cls._require(founding.game.name)
        with ExitStack() as on_failure:
            database = opening.connect(_anchored(db), create=source is None)
            on_failure.callback(database.close)
            created = cls(UnitOfWork(founding.carry_out(database), author))
            created.not_carried = founding.left
            on_failure.pop_all()
        return created

    @classmethod
    def _require(cls, game: str) -> None:
        if cls._plays not in (None, game):
            raise Refused(
                f"{cls.__name__} is for {cls._plays}, and this campaign plays {quoted(game)}",
                "Use that game's class, or Campaign for any game.",
            )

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
        key: str | int | None = None,
    ) -> Reply:
        """Any line that the prompt takes, if it reaches nothing but this campaign.

        With `player`, it is run with that player's seat and eyes. With `public`, it is the GM's
        command, answered for the players to see. It never prints, and a refusal is a Reply.
        """
        check_type("The line", line, str)
        check_type("The player", player, str, NoneType)
        check_type("The author", author, str, NoneType)
        check_type("The key", key, str, int, NoneType)
        check_type("Public", public, bool)
        audience = (PREVIEW if public else GM) if player is None else one_player(player)
        return answer(Call(self._unit, audience, author=author, key=key), line)

    def import_file(
        self,
        file: str | os.PathLike[str],
        *,
        skip_bad: bool = False,
        dry_run: bool = False,
        **options: Any,
    ) -> Reply:
        """`import` of a spreadsheet. `stranger={"hp": 20}` is the sheet of those whom it never
        introduces. A refusal is raised."""
        return self._import(False, file, skip_bad, dry_run, options)

    def bestiary_import(
        self,
        file: str | os.PathLike[str],
        *,
        skip_bad: bool = False,
        dry_run: bool = False,
        **options: Any,
    ) -> Reply:
        return self._import(True, file, skip_bad, dry_run, options)

    def _import(
        self,
        monsters: bool,
        file: str | os.PathLike[str],
        skip_bad: bool,
        dry_run: bool,
        options: Any,
    ) -> Reply:
        from ledger.commands import importing
        from ledger.spreadsheets.importer import ImportOptions

        for label, switch in (("Skip bad", skip_bad), ("Dry run", dry_run)):
            check_type(label, switch, bool)
        check_type("The file", file, str, os.PathLike)
        how = importing.Handling(skip_bad, dry_run, options.pop("key", None))
        choices = ImportOptions(**options)
        for label, text in (("sheet", choices.sheet), ("encoding", choices.encoding)):
            check_type(f"The {label}", text, str, NoneType)
        check_type("The map", choices.map, list, tuple)
        check_type("The stranger", choices.stranger, Mapping)
        if not dry_run:
            self._unit.keep_copy(copies.BEFORE_IMPORT)
        run = importing.monsters if monsters else importing.spreadsheet
        return run(Call(self._unit, GM), Path(file), choices, how)

    def rename_campaign(self, name: str) -> None:
        """Its receipts and links go on working."""
        self._ask("campaign rename", name=name)

    def remove_campaign(self) -> Path:
        """Takes it out of the database, without asking. Returns the export that is kept."""
        from ledger.maintenance.removal import remove

        return remove(self._unit.log)

    def complete(self, line: str, *, player: str | None = None) -> list[str]:
        """What the last word of an unfinished line could be."""
        check_type("The line", line, str)
        check_type("The player", player, str, NoneType)
        call = Call(self._unit, GM if player is None else one_player(player))
        return completion.offers(call, *completion.last_word(line))

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            command = name[0] != "_" and catalogue.recorder(name, self._unit.log.game)
            if not command:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            return vars(self).setdefault(name, method(self._unit, command))

    def __dir__(self) -> list[str]:
        game = self._unit.log.game
        own = (c.method for c in catalogue.recorders(game).values() if game.plays(c.book))
        return sorted({*dir(type(self)), *own})


class CombinedCampaign(signatures.Combined, Campaign[Character]):
    _plays = "combined"


class BlacksadCampaign(signatures.Blacksad, Campaign[Character]):
    _plays = "blacksad"


class BastardsCampaign(signatures.Bastards, Campaign[Character]):
    _plays = "bastards"


class FifthEditionCampaign(signatures.FifthEdition, Campaign[FifthEditionCharacter]):
    _plays = "5e"
