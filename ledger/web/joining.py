"""The routes by which people get in: following a link, making one, and choosing a campaign."""

from contextlib import closing
from functools import partial

import msgspec
from anyio import to_thread
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from ledger.commands.builtin.founding import Founding
from ledger.errors import NoCampaign
from ledger.games import registry
from ledger.hosting.connections import Lane
from ledger.maintenance import copies, removal
from ledger.store import invites, opening
from ledger.store.db.address import Address
from ledger.store.invites import Invite
from ledger.web import join_links
from ledger.web.access import COOKIE, STRANGER, Visit, bearer, body
from ledger.web.guests import Guests, sound_logs
from ledger.web.rate_limits import Denied
from ledger.web.templating import render

_YEAR = 366 * 24 * 3600


class Arrival(msgspec.Struct):
    paths: list[str] = []
    """Those of the devices that this browser has already."""
    https: bool = False
    handover: str = ""


class Choice(Arrival):
    """A campaign's id, or else the name and game of a new one."""

    campaign: str = ""
    name: str = ""
    game: str = ""


class Invitation(msgspec.Struct):
    player: str = invites.SPECTATOR
    origin: str = ""
    gm: bool = False
    revoke: bool = False
    device: str = ""


async def _admitted(
    guests: Guests, request: Request, sent: Arrival, by: Invite, uid: str, **more: str
) -> Response:
    agent = request.headers.get("user-agent", "")
    made = await guests.admit(by, uid, agent, sent.paths, hands_over=not by.path)
    response = JSONResponse({"ok": True, "path": made.path, "handover": made.handover, **more})
    secure = sent.https or request.scope["scheme"] == "https"
    response.set_cookie(
        COOKIE, made.cookie, _YEAR, path=f"/t/{made.path}/", secure=secure, httponly=True
    )
    return response


async def join(guests: Guests, request: Request) -> Response:
    """Trades a link's token, or another browser's handover, for a cookie."""
    sent = await body(request, Arrival)
    if sent.handover:
        by = await guests.handed_over(sent.handover)
    else:
        await guests.check_file(hash := invites.hashed(bearer(request)))
        admission = await guests.find(hash)
        by = admission[0] if admission and not admission[0].path else None
    if by is None:
        raise Denied(401, *STRANGER)
    return await _admitted(guests, request, sent, by, by.campaign)


async def lobby(guests: Guests, visit: Visit) -> Response:
    """For the owner: the campaigns to choose from, and the ways to start or restore one."""
    listed: list[tuple[str, str]] = []
    address = guests.connections.address
    damaged = False
    try:
        logs = await to_thread.run_sync(sound_logs, address)
        listed = sorted(((log.uid, log.name) for log in logs), key=lambda pair: pair[1].casefold())
    except copies.LOST as error:
        damaged = not isinstance(error, NoCampaign)
    page = render(
        "start.html",
        campaigns=listed,
        damaged=damaged,
        games=sorted(registry.installed(), key=lambda game: game.name != registry.DEFAULT),
        copies=await guests.connections.apart(partial(listed_copies, address)),
        name=guests.name,
        era=visit.feed.era(visit.viewer),
        base=visit.base,
    )
    return HTMLResponse(page)


def listed_copies(address: Address) -> list[copies.Copy]:
    return copies.every(copies.folder(address))


async def choose(guests: Guests, visit: Visit) -> Response:
    """Opens a campaign for the owner, and starts it first if it is new."""
    sent = await body(visit.request, Choice)
    if not (uid := sent.campaign):
        founding = Founding(sent.name, sent.game, visit.viewer.name, None, None, None)
        uid = await to_thread.run_sync(_found, guests.connections.address, founding)
    await guests.feeds[uid].look()
    guests.founded(uid)
    return await _admitted(guests, visit.request, sent, visit.invite, uid)


def _found(address: Address, founding: Founding) -> str:
    with closing(opening.connect(address, create=True)) as db:
        return founding.carry_out(db).uid


async def remove(guests: Guests, visit: Visit) -> Response:
    """The owner goes on to the list of campaigns. Anyone else's link ends with the campaign."""
    sent = await body(visit.request, Arrival)
    export = await visit.work(Lane.RECORD, lambda on: removal.remove(on.log))
    sentence = (
        f"The campaign is removed, and kept in {export.name} on the computer that runs the table."
        " To get it back, open the link that the table printed, and restore that file."
    )
    if not visit.viewer.owner:
        return JSONResponse({"ok": True, "said": sentence})
    return await _admitted(guests, visit.request, sent, visit.invite, "", said=sentence)


async def invite(guests: Guests, visit: Visit) -> Response:
    sent = await body(visit.request, Invitation)
    if sent.device:
        await visit.work(Lane.RECORD, lambda on: invites.revoke_device(on.log, sent.device))
    elif sent.revoke:
        ended = await visit.work(Lane.RECORD, lambda on: invites.revoke(on.log, sent.player))
        if visit.viewer.owner:
            guests.forget(sent.player)
    if sent.device or sent.revoke:
        await visit.feed.look()
        return JSONResponse({"ok": True, "revoked": 1 if sent.device else ended})
    token = await visit.work(Lane.RECORD, lambda on: invites.issue(on.log, sent.player, gm=sent.gm))
    # The GM's own address may be no use to a phone.
    link = join_links.link(guests.url if join_links.is_local(sent.origin) else sent.origin, token)
    code, local = join_links.svg(link), join_links.is_local(link)
    shown = render("invite.html", sent=sent, link=link, code=code, local=local)
    return JSONResponse({"ok": True, "token": token, "link": link, "html": shown})
