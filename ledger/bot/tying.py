"""Which campaign a channel plays. Like `asking`, each of these runs in a thread."""

from ledger.bot.asking import Asker, Told, check_can_post, plain_name, tie_of, viewing
from ledger.commands.builtin.founding import Founding
from ledger.errors import Refused
from ledger.hosting.connections import Connection
from ledger.store import catalog, channels, invites
from ledger.store.channels import Tie
from ledger.store.log import Log
from ledger.text import escaped, listed


def _check_free(on: Connection, who: Asker) -> None:
    if channels.of(on.db, who.channel):
        raise Refused("This channel has a campaign already", "`/campaign untie` lets go of it.")
    check_can_post(who)


def _check_manages(who: Asker) -> None:
    if not who.manages:
        raise Refused("That is for someone who may manage this server", "Ask one of them.")


def start(name: str, game: str, server: str, on: Connection, who: Asker) -> Told:
    _check_manages(who)
    if not who.trusted:
        raise Refused(
            "Only the bot's owner can start a campaign in this server",
            f"Its host can allow others, with `ledger discord --server {who.server}`.",
        )
    _check_free(on, who)
    # Names are unique in a database, and a refusal mustn't tell of another server's.
    gm = plain_name(who.name)
    try:
        log = Founding(f"{name} ({server[:30]})", game, gm, None, None, None).carry_out(on.db)
    except Refused:
        hint = "Give another. Its GM can bring that campaign back with `/campaign tie`."
        raise Refused("This server has used that name", hint) from None
    return _tied(log, who, gm)


def tie(link: str, name: str, on: Connection, who: Asker) -> Told:
    _check_free(on, who)
    if not link:
        return _tied(_run_here_before(name, on, who), who)
    _check_manages(who)
    uid = invites.campaign_of(on.db, hash := invites.hashed(link.strip().rpartition("#")[2]))
    log = catalog.with_uid(on.db, uid)
    if not (log and (invite := invites.every(log).get(hash)) and invite.gm and not invite.path):
        raise Refused("That is no GM's link", "`ledger invite NAME --gm` makes one.")
    return _tied(log, who, invite.player, hash)


def _run_here_before(name: str, on: Connection, who: Asker) -> Log:
    """A campaign whose GM they are in this server. Members outlast the channel."""

    def is_theirs(log: Log) -> bool:
        member = channels.members(log, Tie("", who.server, log.uid, "")).get(who.member)
        return bool(member and member.gm)

    if not (theirs := [*filter(is_theirs, catalog.logs(on.db))]):
        hint = "Give --link, which `ledger invite NAME --gm` makes."
        raise Refused("You are the GM of no campaign in this server", hint)
    fitting = [log for log in theirs if log.name.casefold().startswith(name.casefold())]
    if len(fitting) != 1:
        raise Refused("Say which campaign", f"Give --name: {listed([o.name for o in theirs], 10)}.")
    return fitting[0]


def _tied(log: Log, who: Asker, new_gm: str = "", link: str | None = None) -> Told:
    forum = who.parent if who.in_forum else None
    made = Tie(who.channel, who.server, log.uid, log.token(log.length()) or "", forum=forum)
    with log.db.transaction(invites.LOCK):
        channels.keep(log.db, made)
        if new_gm:
            channels.admit(log.db, made, who.member, new_gm, gm=True, link=link)
    text = f"This channel now plays **{escaped(log.name)}**"
    return Told(
        [f"{text}, and you are its GM. `/add` characters, and `/seat` their players."], [f"{text}."]
    )


def untie(on: Connection, who: Asker) -> Told:
    own = viewing(on, who)
    if not (who.manages or own.viewer.gm):
        raise Refused("That is for the GM, or someone who may manage this server", "Ask them.")
    text = "This channel no longer has a campaign. Its GM can bring it back with `/campaign tie`."
    if own.viewer.gm:
        token = invites.issue(own.log, own.viewer.name or "", gm=True)
        text += f" Another server would need this link, which is for you alone: `{token}`"
    channels.drop(on.db, tie_of(on, who).channel)
    return Told([text])
