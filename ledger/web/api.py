"""The routes that take or give JSON. Whatever records goes through `Campaign.run`."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import msgspec
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, JSONResponse, Response

from ledger.commands.builtin.founding import Founding
from ledger.commands.reply import Reply
from ledger.errors import Refused
from ledger.events import AS_PLAYER
from ledger.maintenance.backup import backup_of
from ledger.store import invites
from ledger.web import join_links, pages, rate_limits
from ledger.web.access import ERA, Visit, cookie_name, token_of
from ledger.web.connections import Lane
from ledger.web.forms import plain
from ledger.web.rate_limits import Denied
from ledger.web.viewer import Viewing, line_of, render

T = TypeVar("T")

_YEAR = 366 * 24 * 3600


class Posted(msgspec.Struct):
    line: str | list[str]
    """A form sends its words, so that no page has to know how to quote them."""
    key: str | None = None


class Invitation(msgspec.Struct):
    player: str
    origin: str
    gm: bool = False
    revoke: bool = False


class Start(msgspec.Struct):
    name: str
    game: str


async def _body(visit: Visit, shape: type[T]) -> T:
    body = b""
    async for chunk in visit.request.stream():
        if len(body := body + chunk) > rate_limits.BODY:
            raise Denied(413, "That is too long", f"The limit is {rate_limits.BODY:,} bytes.")
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Denied(400, f"That request can't be read: {error}", "Send a JSON object.") from None


async def run(visit: Visit) -> Response:
    sent = await _body(visit, Posted)
    line = sent.line if isinstance(sent.line, str) else line_of(sent.line)
    answer = partial(_answer, line, sent.key, ERA in visit.request.headers)
    lane = await visit.work(Lane.WATCH, lambda desk: desk.lane_for(line))
    data = await visit.work(lane, answer)
    if lane is Lane.RECORD and data.get("events"):
        visit.live.hurry()
    status = 503 if data.get("unavailable") else 200
    return Response(msgspec.json.encode(data), status, media_type="application/json")


def _answer(line: str, key: str | None, paged: bool, desk: Viewing) -> dict[str, Any]:
    reply = desk.run(line, key)
    return reply.data | (_for_a_page(reply) if paged else {})


def _for_a_page(reply: Reply) -> dict[str, object]:
    """`said` is the answer without its advice about the command line."""
    data = reply.data
    if not reply.ok:
        said = [f"{data['error']}.".replace("`", ""), plain(data["hint"])]
    elif data.get("dry_run") and any(
        told["fields"].get("rolled_by_ledger") for told in data.get("lines", ())
    ):
        said = ["The ledger rolls the dice when you confirm."]
    else:
        aside = ("Dry run:", "That key was used", "`")
        said = [one.strip() for one in reply.text.splitlines() if not one.startswith(aside)]
        said = [re.sub(r"^(! .*): `[^`]*`\.$", r"\1.", one) for one in said]
    return {"said": [*filter(None, said)], "printed": reply.text}


async def stored(visit: Visit) -> Response:
    """Whether an entry whose answer was lost did reach the log."""
    key, player = visit.asked.get("key", "").replace("\0", ""), visit.viewer.player

    def find(desk: Viewing) -> bool:
        authors = [record.author.casefold() for record in desk.log.with_key(key)]
        return f"{player}{AS_PLAYER}".casefold() in authors if player else bool(authors)

    return JSONResponse({"stored": await visit.work(visit.viewer.lane, find)})


async def complete(visit: Visit) -> Response:
    line, who = visit.asked.get("line", ""), visit.viewer
    offers = await visit.work(who.lane, lambda d: d.campaign.complete(line, player=who.player))
    return JSONResponse({"offers": [[one, line_of([one])] for one in offers[:40]]})


async def since(visit: Visit) -> Response:
    asked = visit.asked.get("receipt", ""), visit.asked.get("kept", "")
    return JSONResponse(await visit.shared(("since", *asked), partial(pages.since, *asked)))


async def join(visit: Visit) -> Response:
    """Trades a link's token for a cookie that no script can read."""
    request, response = visit.request, JSONResponse({"ok": True})
    secure = request.scope["scheme"] == "https" or visit.asked.get("scheme") == "https:"
    response.set_cookie(
        cookie_name(request), token_of(request), _YEAR, secure=secure, httponly=True
    )
    return response


async def start(visit: Visit) -> Response:
    sent = await _body(visit, Start)
    if visit.live.pulse.campaign:
        raise Refused("The campaign has been started already", "Load the page again.")
    await visit.live.host.found(Founding(sent.name, sent.game, visit.viewer.name, None, None, None))
    await visit.live.look()
    return JSONResponse({"ok": True})


def invite(url: str) -> Callable[[Visit], Any]:
    """`url` is where the server listens, for a GM whose own address is no use to a phone."""

    async def handler(visit: Visit) -> Response:
        sent = await _body(visit, Invitation)
        if sent.revoke:
            ended = await visit.work(Lane.RECORD, lambda d: invites.revoke(d.log, sent.player))
            visit.live.hurry()
            return JSONResponse({"ok": True, "revoked": ended})
        token = await visit.work(
            Lane.RECORD, lambda desk: invites.issue(desk.log, sent.player, gm=sent.gm)
        )
        link = join_links.link(url if join_links.is_local(sent.origin) else sent.origin, token)
        shown = render(
            "invite.html",
            sent=sent,
            link=link,
            code=join_links.svg(link),
            local=join_links.is_local(link),
        )
        return JSONResponse({"ok": True, "token": token, "link": link, "html": shown})

    return handler


async def backup(visit: Visit) -> Response:
    folder = TemporaryDirectory(prefix="ledger-")
    path = Path(folder.name, "backup.db")
    name = await visit.work(Lane.LONG, partial(_back_up, path))
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))


def _back_up(path: Path, desk: Viewing) -> str:
    backup_of(desk.log, path)
    return f"{desk.log.name}, event {desk.log.length()}.db"
