"""The contract that every game must keep, for pytest:

    class TestMine(GameContract):
        game = "mine"

It plays random commands, made from the game's own declarations.
"""

import io
import json
import random
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import pytest

from ledger import events as ev
from ledger import fields
from ledger.api.campaign import Campaign
from ledger.cli.app import main
from ledger.commands import catalogue
from ledger.commands.declare import Command
from ledger.commands.syntax import tokens
from ledger.errors import Refused
from ledger.games import registry
from ledger.games.game import Game

NAMES = ("Ada", "Bo", "Cy")
FOE, SECRET = "Foe", "Zorblax"


def _sample(rng: random.Random, field: fields.Field, numbers: int) -> Any:
    if isinstance(field, fields.Someone):
        return rng.choice([*NAMES, FOE, SECRET])
    if isinstance(field, fields.EventNumber):
        return rng.randint(1, numbers)
    if isinstance(field, fields.Number):
        return rng.randint(field.low, min(field.high, field.low + rng.choice((3, 9, 20))))
    if isinstance(field, fields.Dice):
        return [rng.randint(1, field.sides) for _ in range(3)]
    if isinstance(field, fields.Switch):
        return True
    word = rng.choice(field.choices or ["something"])
    return [word] if isinstance(field, fields.Choices) else word


class Chance:
    """Random commands of one game."""

    def __init__(self, campaign: Campaign, seed: int = 0) -> None:
        self.campaign, self.rng = campaign, random.Random(seed)
        self.game = registry.load(campaign.game)
        own = (
            catalogue.find(kind, self.game)
            for kind in self.game.by_kind
            if kind not in ("add", "pass")
        )
        self.commands = [c for c in own if c and self.game.plays(c.book)]
        self.told: list[int] = []

    def options(self, command: Command) -> dict[str, Any]:
        usable = (p for p in command.own if not p.positional and self.game.plays(p.field.book))
        return {
            p.name: _sample(self.rng, p.field, max(self.told, default=1))
            for p in usable
            if p.name
            not in ("all", "party", "count", "npc", "hidden", "like", "encounter", "owner")
            and (p.required or p.field.needed or self.rng.random() < 0.3)
        }

    def add(self, name: str, **more: Any) -> None:
        command = catalogue.find("add", self.game)
        assert command
        self.campaign.add(name, **self.options(command), **more)

    def tell(self, **placed: Any) -> None:
        command = self.rng.choice(self.commands)
        cls = self.game.events[command.name]
        args = (
            [self.rng.choice([*NAMES, FOE, SECRET])] if issubclass(cls, ev.CharacterEvent) else []
        )
        if bare := self.game.number_field(cls):
            args.append(_sample(self.rng, fields.declared(cls)[bare], 0))
        with suppress(Refused):
            record = getattr(self.campaign, command.method)
            self.told += record(*args, **self.options(command), **placed).events

    def correct(self) -> None:
        number, luck = self.rng.choice(self.told), self.rng.random()
        with suppress(Refused):
            if luck < 0.3:
                self.tell(before=number)
            elif luck < 0.6:
                self.campaign.amend(number, self.rng.randint(1, 4))
            else:
                (self.campaign.undo if luck < 0.85 else self.campaign.redo)(number)

    def play(self, commands: int) -> None:
        with self.campaign.batch():
            for name in NAMES:
                self.add(name)
            self.add(FOE, npc=True)
            self.add(SECRET, hidden=True)
            self.campaign.start_combat()
            for _ in range(commands):
                (self.correct if self.told and self.rng.random() < 0.15 else self.tell)()


class GameContract:
    game: str
    """The name of its entry point."""

    @pytest.fixture(autouse=True)
    def _no_copies(self, monkeypatch: pytest.MonkeyPatch) -> None:
        monkeypatch.setenv("LEDGER_BACKUPS", "off")

    @pytest.fixture
    def db(self, tmp_path: Path) -> str:
        """Override it to keep the contract on PostgreSQL too."""
        return str(tmp_path / "contract.db")

    @pytest.fixture
    def rules(self) -> Game:
        return registry.load(self.game)

    @pytest.fixture
    def played(self, db: str) -> Iterator[Campaign]:
        with Campaign.create(db, game=self.game, author="gm") as campaign:
            Chance(campaign).play(120)
            yield campaign

    def _ledger(self, db: object, *args: object) -> Any:
        with redirect_stdout(io.StringIO()) as out:
            assert main(["--db", str(db), "--json", *map(str, args)]) == 0, out.getvalue()
        return json.loads(out.getvalue())

    def test_it_is_named_as_its_entry_point(self, rules: Game) -> None:
        assert rules.name == self.game and rules.title

    def test_each_kind_has_help_and_an_example_that_parses(self, db: str, rules: Game) -> None:
        with Campaign.create(db, game=self.game) as campaign:
            for kind in rules.by_kind.keys() - ev.KINDS.keys() | {"add"}:
                command = catalogue.find(kind, rules)
                assert command and command.help and campaign.run(f"help {kind}").ok
                assert tokens.split(command.example)[0] == kind
                text = campaign.run(f"{command.example} --dry-run").text
                assert "No such option" not in text and "Missing" not in text

    def test_the_projections_equal_a_replay(self, played: Campaign, db: str) -> None:
        before = played.audit(all=True)
        assert played.verify() > 30
        self._ledger(db, "rebuild")
        assert played.audit(all=True) == before

    def test_an_undo_puts_everything_back(self, played: Campaign) -> None:
        chance = Chance(played, seed=1)
        for _ in range(30):
            before, receipt = played.status(all=True).characters, played.receipt()
            chance.tell()
            if played.receipt() != receipt:
                played.undo()
                assert played.status(all=True).characters == before

    def test_an_export_comes_back_whole(self, played: Campaign, db: str, tmp_path: Path) -> None:
        self._ledger(db, "export", export := tmp_path / "log.jsonl")
        self._ledger(copy := tmp_path / "copy.db", "import", export)
        with Campaign.open(copy) as other:
            assert (other.receipt(), other.status()) == (played.receipt(), played.status())

    def test_every_report_answers(
        self, played: Campaign, db: str, tmp_path: Path, rules: Game
    ) -> None:
        lines = ["status", "status ada", "why ada", "audit", "recap", "log --all --recorded"]
        lines += ["stats", "timeline ada", "diff 7 30", "show 12", "rules", "combats"]
        for line in [*lines, *(f"{name} --csv" for name in ("status", "log", "stats"))]:
            reply = played.run(line)
            assert reply.ok and reply.text and reply.markdown, line
        self._ledger(db, "audit", "--html", page := tmp_path / "audit.html")
        for track in (track for track in rules.tracks if track.main and rules.plays(track.book)):
            assert hasattr(played.timeline("ada").points[0], track.key)
        assert "<svg" in page.read_text("utf-8")

    def test_its_tracks_are_keys_that_check_and_sql_know(
        self, played: Campaign, rules: Game
    ) -> None:
        (sheet,) = played.run("status ada").data["characters"]
        own = {track.key: sheet[track.key] for track in rules.tracks}
        assert played.check("ada", **own).differences == []
        columns, rows = played.sql("SELECT * FROM states WHERE name = 'Ada' ORDER BY place DESC")
        row = dict(zip(columns, rows[0], strict=True))
        for key in (track.key for track in rules.tracks if track.main):
            assert row[key] == sheet[key] == getattr(played.character("ada"), key)

    def test_players_learn_no_secret(self, played: Campaign, rules: Game) -> None:
        for line in ("status --all", "audit --all", "log --all --recorded", "stats", "why foe"):
            reply = played.run(line, player="Kim")
            assert reply.ok and SECRET not in f"{reply.text} {reply.data}", line
        foe = played.character(FOE, player=True)
        assert all(getattr(foe, track.key) is None for track in rules.tracks if not track.public)

    def test_a_roster_and_a_hit_can_be_imported(self, db: str, tmp_path: Path, rules: Game) -> None:
        sheet = fields.declared(rules.events["add"]).items()
        needed = {name: "4" for name, field in sheet if field.needed and rules.plays(field.book)}
        rows = [["action", "character", "amount", *needed], ["add", "Ada", "", *needed.values()]]
        rows += [["hit", "Ada", "1"]] if "hit" in rules.events else []
        (file := tmp_path / "rows.csv").write_text("\n".join(map(",".join, rows)))
        Campaign.create(db, game=self.game).close()
        assert self._ledger(db, "import", file)["rows"] == len(rows) - 1
