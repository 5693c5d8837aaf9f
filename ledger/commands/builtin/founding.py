"""Starting a campaign."""

import secrets
from collections.abc import Mapping
from datetime import date
from typing import Any

from msgspec.structs import replace

from ledger import events as ev
from ledger.commands.builtin import converting
from ledger.commands.unit import KEY, UnitOfWork, author_or_login, fingerprint
from ledger.errors import Refused, UsageError
from ledger.games import limits, registry
from ledger.games.house import RULES_VERSION, Rules
from ledger.history import times
from ledger.history.chain import HASH_VERSION
from ledger.store import catalog
from ledger.store.db.database import WHOLE_DATABASE, Database
from ledger.store.log import Log
from ledger.text import tidy

DEFAULT_DB = "campaign.db"
DEFAULT_NAME = "Campaign"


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
        source: str | None = None,
        sheet: Mapping[str, Any] | None = None,
    ) -> None:
        self.source, self.sheet = source, dict(sheet or {})
        self.length = 1
        self.left: list[converting.Left] = []
        if self.sheet and source is None:
            raise UsageError(f"--{min(self.sheet)} is for --from", "Give it to `add` instead.")
        self.named = name is not None
        self.game = registry.named(game)
        self.init = ev.Init(
            secrets.token_hex(16),
            DEFAULT_NAME if name is None else tidy(name),
            self.game.name,
            {key: option.fresh or option.default for key, option in self.game.house_rules.items()},
            RULES_VERSION,
            HASH_VERSION,
            registry.package_of(self.game.name),
            note=note,
        )
        limits.check(self.init, Rules.opening(self.game, {}))
        if played is not None:
            times.parse(played, date.today())
        if key is not None:
            KEY.check("The key", key)
        self.author, self.played, self.key = author_or_login(author), played, key
        self.request = fingerprint(
            "init", [name], {"game": game, "note": note, "from": source, **self.sheet}
        )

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
            old = None if self.source is None else catalog.find(db, self.source)
            if old:
                converting.check(old, self.game, self.sheet)
                rules = {key: old.opening_rules.value(key) for key in self.init.rules}
                self.init = replace(self.init, rules=rules)
            log = catalog.create_campaign(db, self.init)
            unit, options = (
                UnitOfWork(log, self.author, keeps_copies=False),
                {"played": self.played, "key": self.key},
            )
            with unit.batch():
                unit.record(lambda op: op.record(self.init), options, self.request)
                if old:
                    self.left = converting.Conversion(unit, old, self.sheet).carry()
            self.length = log.length()
        return log
