"""The bot, through real discord.py, against simcord's offline Discord."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from functools import partial, wraps
from pathlib import Path

import discord
import pytest
import simcord

from ledger import Campaign
from ledger.bot import asking, slash
from ledger.bot.client import Bot
from ledger.commands.syntax.line import parse_text
from ledger.games import registry
from ledger.store import opening
from ledger.store.db.address import Address


def in_a_loop(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


class Server:
    def __init__(self, env, name):
        self.env, self.guild = env, env.create_guild(name)
        self.channel = self.guild.create_text_channel("table")
        role = self.guild.create_role("Admin", permissions=discord.Permissions(manage_guild=True))
        self.gm = self.guild.add_member(env.create_user(f"morgan{name}"), roles=[role])
        self.kim, self.ravi = (self.member(who, name) for who in ("Kim", "Ravi"))

    def member(self, nick, tag=""):
        return self.guild.add_member(self.env.create_user(f"u{nick}{tag}".lower()), nick=nick)

    async def asks(self, who, command, /, **options):
        return said(await who.slash(self.channel, command, **options))

    @property
    def posted(self):
        return [one for one in self.channel.history() if not one.flags.ephemeral]

    def latest(self, text):
        return [one for one in self.posted if text in one.content][-1]

    async def catches_up(self):
        await self.env.advance_time(3)


def said(result):
    messages = [one for one in (result.response, *result.followups) if one]
    assert result.acknowledged and all(one.ephemeral for one in messages)
    return "\n".join(one.content for one in messages)


@asynccontextmanager
async def running(ledger):
    opening.connect(ledger.db, create=True).close()
    links = []
    async with simcord.run(Bot(Address(ledger.db), links.append), settle_timeout=60) as env:
        assert "scope=bot+applications.commands" in links[0]
        yield Server(env, "Den")


@in_a_loop
async def test_a_fight_is_played_disputed_and_settled(any_ledger):
    async with running(any_ledger) as den:
        gm, kim, ravi, asks = den.gm, den.kim, den.ravi, den.asks
        assert "manage this server" in await asks(kim, "campaign start", name="Mine", game="5e")
        await asks(gm, "campaign start", name="Keep", game="5e")
        for name in ("Wren", "Tam"):
            await asks(gm, "add", name=name, hp="30")
        await asks(gm, "add", name="Ogre", hp="7919", ac="17", npc=True)
        assert "Zorblax" in await asks(gm, "add", name="Zorblax", hp="44", hidden=True)
        await asks(gm, "note", text="XQ-plot", secret=True)
        await asks(gm, "ledger", line="bestiary add Quorn --hp 9")
        await asks(gm, "seat", member=kim, plays="Wren")
        await asks(gm, "seat", member=ravi, plays="Tam")
        await asks(gm, "session start")
        await asks(gm, "combat start")
        await asks(gm, "ledger", line="initiative wren 20 zorblax 15 ogre 10 tam 5")
        await asks(gm, "next")
        assert [one.id for one in den.latest("Wren's turn").mentions] == [kim.id]

        await asks(kim, "hit", who="Ogre", damage="8", by="Wren", **{"with": "@everyone <@1>"})
        assert "isn't Tam's turn" in await asks(ravi, "hit", who="Ogre", damage="1", by="Tam")
        await asks(kim, "next")
        await asks(gm, "hit", who="Wren, Tam", damage="12", by="Zorblax")
        hit = den.latest("Wren takes 12")
        await den.env.restart_bot(Bot(Address(any_ledger.db), lambda _: None))
        assert "18" in said(await kim.click(hit, label="Why: Wren"))
        form = await kim.click(hit, label="Dispute: Wren")
        said(await kim.submit_modal(form, {"text": "I had cover", "amend": "6"}))
        raised = den.latest("I had cover")
        assert "for the GM" in said(await ravi.click(raised, label="Accept the remedy"))
        said(await gm.click(raised, label="Accept the remedy"))
        any_ledger.has("wren", hp=24)
        assert "12 → 6" in den.latest("Corrected").content and den.latest("accepted the remedy")

        any_ledger.play("next", "hit tam 3")
        await den.catches_up()
        assert [one.id for one in den.latest("Tam's turn").mentions] == [ravi.id]
        (status,) = (one for one in den.posted if "24/30" in one.content)
        assert "15/30" in status.content

        assert "Zorblax" in await asks(gm, "status")
        for line in ("status --gm", "log --all", "why zorblax", "bestiary", "audit --gm"):
            await asks(gm, "ledger", line=line, share=True)
        await asks(gm, "session end")
        assert den.latest(any_ledger.json("receipt")["receipt"])
        everything = " ".join(json.dumps([one.content, repr(one.components)]) for one in den.posted)
        everything += await asks(kim, "status") + await asks(kim, "log")
        assert not re.search(r"(?i)zorblax|XQ|Quorn|\b79\d\d\b", everything)
        assert not any(one.mention_everyone for one in den.posted)
        assert sum(bool(one.mentions) for one in den.posted) == 2


@in_a_loop
async def test_servers_are_kept_apart_and_a_seat_follows_the_id(john):
    link = john.json("invite Morgan --gm --url https://table.example")["link"]
    players = john.json("invite Lou --url https://table.example")["link"]
    async with running(john) as den:
        other = Server(den.env, "Pit")
        assert "no GM's link" in await other.asks(other.gm, "campaign tie", link=players)
        await den.asks(den.gm, "campaign tie", link=link)
        await other.asks(other.gm, "campaign start", name="Noir", game="bastards")
        for line in ("status", "campaigns", "status --campaign noir", "sql select 1"):
            assert "John" not in await other.asks(other.gm, "ledger", line=line)

        await den.asks(den.gm, "seat", member=den.kim, plays="john")
        copycat = den.member("Kim", "too")
        assert "no seat" in await den.asks(copycat, "drive", who="john")
        assert "Kim 2" in await den.asks(den.gm, "seat", member=copycat)
        assert "don't play" in await den.asks(copycat, "drive", who="john")
        assert "Another member" in await den.asks(den.gm, "seat", member=copycat, player="kim")
        assert "for the GM" in await den.asks(den.kim, "seat", member=den.kim, gm=True)
        await den.asks(den.kim, "hit", who="john", damage="1")
        john.play("invite Kim --revoke --campaign noir")
        assert "no seat" in await den.asks(den.kim, "hit", who="john", damage="1")
        john.has("john", "--campaign noir", resistance=11)

        again = re.search("`(\\S+)`$", await den.asks(den.gm, "campaign untie"))[1]
        assert "no campaign" in await den.asks(den.gm, "ledger", line="status")
        assert "Noir" in await den.asks(den.gm, "campaign tie", link=again)


@in_a_loop
async def test_completion_redelivery_a_restore_and_a_database_that_is_down(john):
    john.play(
        "add Thug --count 40 --endurance 3", "add Thump --endurance 3 --hidden", "backup b.db"
    )
    link = john.json("invite Morgan --gm --url https://table.example")["link"]
    async with running(john) as den:
        await den.asks(den.gm, "campaign tie", link=link)

        async def offered(who, *where):
            return [one["value"] for one in await who.autocomplete(den.channel, *where)]

        assert len(await offered(den.gm, "hit", "who", "th")) == 25
        assert await offered(den.gm, "hit", "who", "John, thum") == ["John, Thump"]
        assert await offered(den.kim, "hit", "who", "thum") == []
        assert await offered(den.gm, "ledger", "line", "why jo") == ["why John"]

        who = asking.Asker(*map(str, (den.guild.id, den.channel.id, den.gm.id)), "", True, "42")
        hits = partial(asking.run, lambda it: parse_text(it.call, "hit john 2"), False, who=who)
        for _ in range(2):
            await den.env.bot.work(hits)
        john.has("john", resistance=10)
        await den.catches_up()
        john.play("restore b.db --force", "hit john 1")
        await den.catches_up()
        assert den.latest("no longer has all")
        assert "no longer there" in said(await den.kim.click(den.latest("takes 2"), label="Why"))

        assert "Resistance: 9" in await den.asks(den.gm, "why", words="Thug 12 resistance")
        den.env.inject_error("PATCH", "/channels/*/messages/*", status=400, code=50083)
        john.play("hide john")
        await den.catches_up()
        (status,) = (one for one in den.posted if "Thug 9" in one.content)
        assert "John" not in status.content
        john.play("reveal john")

        Path("campaign.db").rename("away.db")
        down = await den.asks(den.gm, "hit", who="john", damage="1")
        assert "can't be reached" in down and "campaign.db" not in down
        await den.catches_up()
        Path("away.db").rename("campaign.db")
        assert "John takes 1" in await den.asks(den.gm, "hit", who="john", damage="1")


@in_a_loop
async def test_long_news_is_posted_whole_and_a_cut_status_says_so(john):
    link = john.json("invite Morgan --gm --url https://table.example")["link"]
    john.play(*(f"add 'Guard of the {word} gate' --count 25 --endurance 3" for word in "NS"))
    john.play("add 'Watcher on the long wall' --count 60 --endurance 3")
    async with running(john) as den:
        await den.asks(den.gm, "campaign tie", link=link)
        john.play("hit guard* 4 --with 'A very long crossbow bolt' --by john")
        await den.catches_up()
        assert den.latest("Guard of the S gate 25 takes 4")
        assert "John" in den.latest("There is more").content


def test_every_games_commands_stay_inside_discords_limits():
    def size(one):
        inner = one.get("options", ())
        assert len(inner) <= 25 and 0 < len(one["description"]) <= 100
        assert re.fullmatch(r"[a-z0-9_-]{1,32}", one["name"])
        required = [bool(option.get("required")) for option in inner]
        assert required == sorted(required, reverse=True)
        return len(one["name"] + one["description"]) + sum(map(size, inner))

    tree = Bot(Address("none.db"), print).tree
    for games in (*([game] for game in registry.installed()), registry.installed()):
        made = [one.to_dict(tree) for one in slash.commands(games, None, None)]
        assert 15 < len(made) <= 100 and max(map(size, made)) <= 8_000


@pytest.mark.parametrize("size", [50, 300, 2_000])
def test_a_reply_splits_into_whole_messages(john, size):
    john.play("add Thug --count 60 --endurance 3", f"note {'*_' * 1500}")
    with Campaign.open() as campaign:
        for line in ("status", "log --all", "status --csv", "audit --all --markdown"):
            answer = campaign.run(line)
            texts = answer.messages(size)
            assert all(0 < len(t) <= size and t.count("```") % 2 == 0 for t in texts), line
            assert not any(text.endswith("\\") for text in texts)
            bare = partial(re.sub, r"```|\s", "")
            assert bare("".join(texts)) == bare(answer.markdown), line
        assert campaign.run("").messages()
        first, again = (campaign.run("hit john 1", key=2**62).data for _ in range(2))
        assert (
            again["repeated"] and campaign.hit("john", 1, key=str(2**62)).events == first["events"]
        )


def test_it_needs_its_token(ledger, monkeypatch):
    monkeypatch.delenv("DISCORD_TOKEN", raising=False)
    assert "DISCORD_TOKEN is not set" in ledger.run("discord").err
