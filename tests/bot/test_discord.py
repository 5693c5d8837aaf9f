"""The bot, through real discord.py, against simcord's offline Discord."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from functools import partial, wraps
from pathlib import Path
from types import SimpleNamespace

import discord
import pytest
import simcord

from ledger import Campaign
from ledger.bot import asking, posting, slash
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
        env.bot.servers.add(str(self.guild.id))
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
            await asks(gm, "add", name=name, hp="30", npc=False)
        await asks(gm, "add", name="Ogre", hp="7919", ac="17", npc=True)
        assert "Zorblax" in await asks(gm, "add", name="Zorblax", hp="44", npc=True, hidden=True)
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


@asynccontextmanager
async def keep(ledger):
    """A fifth edition campaign, in which Kim plays Wren."""
    async with running(ledger) as den:
        await den.asks(den.gm, "campaign start", name="Keep", game="5e")
        await den.asks(den.gm, "add", name="Wren", hp="30", npc=False)
        await den.asks(den.gm, "seat", member=den.kim, plays="Wren")
        yield den


def channel_text(den):
    return "\n".join(one.content + repr(one.components) for one in den.posted)


@in_a_loop
async def test_only_the_owner_or_a_named_server_starts_a_campaign(ledger):
    async with running(ledger) as den:
        den.env.bot.servers.clear()
        refused = await den.asks(den.gm, "campaign start", name="Keep", game="5e")
        assert f"--server {den.guild.id}" in refused
        den.env.bot.application.owner = discord.Object(den.gm.id)
        assert "now plays" in await den.asks(den.gm, "campaign start", name="Keep", game="5e")


@in_a_loop
async def test_what_becomes_secret_leaves_the_channel_and_an_undone_hit_is_marked(any_ledger):
    async with keep(any_ledger) as den:
        asks = partial(den.asks, den.gm)
        assert "Add --npc" in await asks("ledger", line="add Ogre --hp 7919")
        await asks("add", name="Ogre", hp="7919", npc=False)  # 4
        await asks("add", name="Zorblax", hp="44", npc=True)  # 5
        await asks("hit", who="Wren, Ogre, Zorblax", damage="3")
        await asks("note", text="XQ plot")  # 9
        await asks("hit", who="Wren", damage="5", by="Zorblax")  # 10
        await asks("log", share=True)
        assert all(word in channel_text(den) for word in ("7916", "Zorblax", "XQ"))
        any_ledger.play("undo 10")
        await den.catches_up()
        assert den.latest("**Undone: #10.**\n").content.count("Wren takes 5") == 1
        for line, gone in ("4 --npc", "791"), ("9 --secret", "XQ"), ("5 --hidden", "Zorblax"):
            await asks("ledger", line=f"amend {line}")
            assert gone not in channel_text(den)
        assert den.latest("Wren takes 3")


@in_a_loop
async def test_a_channel_that_the_bot_cannot_see_is_refused_with_the_reason(ledger):
    async with running(ledger) as den:
        shut = {den.guild.default_role: discord.PermissionOverwrite(view_channel=False)}
        shut[den.gm] = discord.PermissionOverwrite(view_channel=True)
        den.channel = den.guild.create_text_channel("private", overwrites=shut)
        assert "View Channel" in await den.asks(den.gm, "campaign start", name="Keep", game="5e")
        assert "no campaign" in await den.asks(den.gm, "ledger", line="status")


@in_a_loop
async def test_threads_and_forum_posts_belong_to_the_campaign_and_its_gm_can_tie_it_again(ledger):
    async with keep(ledger) as den:
        bot, table = den.env.bot, den.channel
        kind = discord.ChannelType.public_thread
        await bot.get_channel(table.id).create_thread(name="aside", type=kind)
        await den.env.settle()
        (den.channel,) = table.threads
        assert "Wren takes 2" in await den.asks(den.kim, "hit", who="Wren", damage="2")

        forum = den.guild.create_forum_channel("games")
        await den.env.settle()
        for name in "ab":
            await bot.get_channel(forum.id).create_thread(name=name, content=name)
        await bot.get_channel(table.id).delete()
        await den.env.settle()
        ledger.play("hit wren 1")
        await den.catches_up()
        den.channel, other = forum.threads
        assert "GM of no campaign" in await den.asks(den.kim, "campaign tie")
        assert "now plays **Keep" in await den.asks(den.gm, "campaign tie")
        den.channel = other
        assert "27 → 26" in await den.asks(den.kim, "hit", who="Wren", damage="1")


@in_a_loop
async def test_no_failure_repeats_a_post_loses_one_or_stops_the_bot(ledger, monkeypatch, caplog):
    async with keep(ledger) as den:
        env, send, sent = den.env, posting.Poster._send, []

        async def failing_in_mid_batch(self, channel, post):
            sent.append(post.key)
            if len(sent) == 2:
                raise discord.DiscordServerError(SimpleNamespace(status=503, reason=""), "")
            return await send(self, channel, post)

        monkeypatch.setattr(posting.Poster, "_send", failing_in_mid_batch)
        ledger.play("hit wren 1", "hit wren 2")
        for _ in range(3):
            await den.catches_up()
        assert [channel_text(den).count(f"Wren takes {n}") for n in (1, 2)] == [1, 1]
        assert sent[1] == sent[2]

        env.inject_error("POST", "/channels/*/messages", status=403, code=50013)
        ledger.play("hit wren 3")
        for _ in range(40):
            await den.catches_up()
        assert den.latest("Wren takes 3") and den.latest("**Wren**: HP 24/30")

        with monkeypatch.context() as broken:
            broken.setattr(asking, "messages", lambda *_: 1 / 0)
            broken.setattr(posting.watching, "marks", lambda _: 1 / 0)
            assert "went wrong" in await den.asks(den.gm, "status")
            await den.catches_up()
        assert caplog.text.count("ZeroDivisionError") >= 2 and env.bot.watch.is_running()

        def syncs():
            return sum(one.method == "PUT" and "commands" in one.path for one in env.http_requests)

        before = syncs()
        await env.restart_bot(Bot(Address(ledger.db), lambda _: None))
        assert syncs() == before
        env.inject_error("GET", "/applications/*/guilds/*/commands", status=400)
        await env.restart_bot(Bot(Address(ledger.db), lambda _: None))
        assert "24/30" in await den.asks(den.gm, "status")


@in_a_loop
async def test_rolls_rounds_disputes_hints_links_and_a_second_gm(ledger):
    async with keep(ledger) as den:
        gm, kim, ravi, asks = den.gm, den.kim, den.ravi, den.asks
        assert "Wren rolls" in await asks(kim, "roll", total="1d20+5")
        assert "Give `who`." in await asks(gm, "roll", total="7")
        ledger.play("add Imp --hp 9 --npc", "combat start", "initiative wren 9 imp 14", "next")
        await den.catches_up()
        first = den.latest("their turn")
        assert re.search(r"Imp.*their turn.*\n.*Wren.*initiative 9", first.content)
        hint = await asks(kim, "hit", who="Imp", damage="1")
        assert "`by`" in hint and "--" not in hint
        ledger.play("hit wren 4", "next", "next")
        await den.catches_up()
        (status,) = (one for one in den.posted if "their turn" in one.content)
        assert status.id > den.latest("Wren takes 4").id > first.id

        hit = den.latest("Wren takes 4")
        assert "no seat" in said(await ravi.click(hit, label="Dispute"))
        for ruling, hp in ("Reject", 26), ("Accept the remedy", 30):
            form = await kim.click(hit, label="Dispute")
            said(await kim.submit_modal(form, {"text": f"Missed {hp}", "undo": ["undo"]}))
            said(await gm.click(den.latest(f"Missed {hp}"), label=ruling))
            ledger.has("wren", hp=hp)

        await asks(gm, "note", text="See https://maps.example/the_keep?a=1&b=2 *now*")
        assert den.latest(r"https://maps.example/the_keep?a=1&b=2 \*now\*")
        await asks(gm, "seat", member=ravi, gm=True)
        assert "still a GM" in await asks(gm, "seat", member=ravi, plays="Imp")
        assert "9/9" in await asks(ravi, "status")
        assert "no longer a GM" in await asks(gm, "seat", member=ravi, gm=False)


def test_amounts_and_the_side_of_a_newcomer_are_required():
    tree = Bot(Address("none.db"), print).tree
    made = [one.to_dict(tree) for one in slash.commands([registry.named("5e")], None, None)]
    needs = {c["name"]: [o["name"] for o in c["options"] if o.get("required")] for c in made}
    assert (needs["hit"], needs["roll"], needs["add"]) == (["who", "damage"], ["total"], ["npc"])
