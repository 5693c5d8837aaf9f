"""What every request passes: whose it is, whether it is within limits, and how it fails."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
from anyio import open_file
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from ledger.errors import LedgerError, StoreError
from ledger.hosting.connections import Lane
from ledger.hosting.viewer import Viewer, Viewing, viewed
from ledger.store import invites
from ledger.store.invites import Invite
from ledger.web import rate_limits
from ledger.web.feed import Feed
from ledger.web.guests import Guests, NotServed
from ledger.web.rate_limits import PAUSE, Allowance, Allowances, Denied
from ledger.web.templating import render

T = TypeVar("T")

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self';"
    " style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'; base-uri 'none';"
    " form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}
ERA = "x-ledger-era"
"""Our pages send this header. No other site's can, since we allow no cross-origin request."""
COOKIE = "ledger"
_ADDRESS = re.compile(r'/(?:(?<=href="/)|(?<=action="/))(?!static/)')
"""Users' text is escaped, so only our own attributes can match."""
STRANGER = "This table is by invitation", "Scan your code again, or ask the GM for a new one."
_OWN_LINK = "If you started the table, open the link that it printed."


@dataclass
class Visit:
    request: Request
    viewer: Viewer
    feed: Feed
    allowance: Allowance
    stamp: str
    """From before anything was read, so that no page is taken for newer than it is."""
    invite: Invite

    @property
    def base(self) -> str:
        """What a device's addresses start with."""
        return f"/t/{self.invite.path}" if self.invite.path else ""

    def rebased(self, html: str) -> str:
        """Pages are made once for a whole audience, with addresses that start at the root."""
        return _ADDRESS.sub(self.base + "/", html) if self.base else str(html)

    @property
    def asked(self) -> dict[str, str]:
        return {
            **self.request.query_params,
            **{k: v for k, v in self.request.path_params.items() if k != "device"},
        }

    async def work(self, lane: Lane, work: Callable[[Viewing], T]) -> T:
        async with self.allowance.queues[lane]:
            return await self.feed.work(lane, partial(viewed, self.viewer, work))

    async def shared(
        self, what: Hashable, make: Callable[[Viewing], T], *, long: bool = False
    ) -> T:
        lane = Lane.LONG if long else self.viewer.lane
        async with self.allowance.queues[lane]:
            return await self.feed.once(what, self.viewer, lane, make)


Handler = Callable[[Visit], Awaitable[Response]]


def bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _secret(request: Request) -> str:
    if "device" not in request.path_params:
        return bearer(request)
    trusted = request.method != "POST" or ERA in request.headers
    return request.cookies.get(COOKIE, "") if trusted else ""


async def body(request: Request, shape: type[T]) -> T:
    sent = b""
    async for chunk in request.stream():
        if len(sent := sent + chunk) > rate_limits.BODY:
            raise Denied(413, "That is too long", f"The limit is {rate_limits.BODY:,} bytes.")
    try:
        return msgspec.json.decode(sent or b"{}", type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Denied(400, f"That request can't be read: {error}", "Send a JSON object.") from None


async def receive(request: Request, path: Path, most: int) -> None:
    size = 0
    async with await open_file(path, "wb") as file:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > most:
                raise Denied(413, f"That file is over {most // 10**6} MB", "That is the limit.")
            await file.write(chunk)


class Who(Enum):
    """For whom a route is."""

    ANYONE = auto()
    SEATED = auto()
    """Not a spectator."""
    GM = auto()
    OWNER = auto()


def _check(viewer: Viewer, who: Who) -> None:
    if who is Who.OWNER and not viewer.owner:
        raise Denied(403, "That is for whoever started the table", _OWN_LINK)
    if (who is Who.SEATED and not viewer.name) or (who is Who.GM and not viewer.runs):
        text = "That is for the GM" if viewer.name else "This link only reads"
        raise Denied(403, text, "Go back to the table.")


class Access:
    def __init__(
        self,
        is_ours: Callable[[str], bool],
        guests: Guests | None = None,
        spectator: tuple[Viewer, Feed] | None = None,
    ) -> None:
        """`is_ours` judges the Host header, which stops another site from posing as this one.
        With a `spectator` in place of `guests`, everyone is that, and needs no token."""
        self._is_ours, self._guests, self._spectator = is_ours, guests, spectator
        self._allowances = Allowances()

    async def _allowance(self, request: Request, hash: str) -> Allowance:
        """Strangers share their address's, and can't use up that of anyone invited."""
        known = self._guests and await self._guests.is_known(hash)
        return self._allowances[hash if known else getattr(request.client, "host", "")]

    def door(self, path: str, answer: Callable[[Request], Awaitable[Response]]) -> Route:
        """A route that looks at the token itself."""

        async def limited(request: Request) -> Response:
            with (await self._allowance(request, invites.hashed(bearer(request)))).spent():
                return await answer(request)

        return self.open(path, limited, "POST")

    def open(
        self, path: str, answer: Callable[[Request], Awaitable[Response]], method: str = "GET"
    ) -> Route:
        """A route that needs no token."""

        async def endpoint(request: Request) -> Response:
            if not self._is_ours(request.headers.get("host", "")):
                text = "Unknown host. Start the ledger with --allow-host and this name."
                return Response(text, 400, HEADERS, "text/plain")
            try:
                response = await answer(request)
            except LedgerError as error:
                response = _failure(request, error)
                if response.status_code == 429:
                    await asyncio.sleep(PAUSE)
            except ClientDisconnect:
                response = Response(status_code=400)
            response.headers.update(HEADERS)
            response.headers.setdefault("Cache-Control", "no-store")
            return response

        return Route(path, endpoint, methods=[method])

    def route(
        self,
        path: str,
        handler: Handler,
        method: str = "GET",
        who: Who = Who.ANYONE,
        *,
        lobby: bool = False,
    ) -> Route:
        """With `lobby`, it also serves an owner who has chosen no campaign."""

        async def answer(request: Request) -> Response:
            allowance = await self._allowance(request, hash := invites.hashed(_secret(request)))
            with allowance.spent():
                async with allowance.queues[Lane.WATCH]:
                    viewer, feed, invite = await self._admitted(request, hash)
                _check(viewer, who)
                if not (feed.pulse.campaign or lobby):
                    raise Denied(
                        409, "No campaign is chosen", "Use a campaign's own token, from `invite`."
                    )
                return await handler(Visit(request, viewer, feed, allowance, feed.stamp, invite))

        return self.open(path, answer, method)

    async def _admitted(self, request: Request, hash: str) -> tuple[Viewer, Feed, Invite]:
        if self._spectator:
            (viewer, feed), invite = self._spectator, Invite("", "", "", 0, "")
            await feed.look()
        else:
            assert self._guests
            admission = await self._guests.find(hash)
            # A cookie is no token, and works only under its own path.
            if admission is None or admission[0].path != request.path_params.get("device"):
                raise Denied(401, *STRANGER)
            invite, feed = admission
            viewer = Viewer(bool(invite.gm), invite.player or None, hash, self._guests.owns(invite))
            self._guests.note(invite)
        # A page of another campaign or person, as after a rename.
        if request.headers.get(ERA) not in (None, feed.era(viewer)):
            raise Denied(401, *STRANGER)
        return viewer, feed, invite


def explained(error: LedgerError) -> tuple[int, str, str]:
    """A status, a message and a hint. The ledger's own hints are for the command line."""
    if isinstance(error, Denied):
        return error.status, error.message, error.hint
    if isinstance(error, StoreError):  # Its own words name the GM's files.
        return 503, "The campaign can't be reached just now", "Try again shortly."
    return 404, error.message, "It may have been corrected away, or the address may be mistyped."


def _failure(request: Request, error: LedgerError) -> Response:
    status, message, hint = explained(error)
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status)
    if not re.match(r"(/t/[^/]+)?/api/", request.scope["path"]):
        hint = f"{hint} {_OWN_LINK}" if status in (401, 503) else hint
        shut = "for now" if isinstance(error, NotServed) else "for good" if status == 401 else ""
        page = render("door.html", message=message, hint=hint, retry=status > 409, shut=shut)
        return HTMLResponse(page, status, headers)
    if status == 404 and not isinstance(error, Denied):  # A refusal is an answer.
        status, hint = 200, error.hint
    more = {"unavailable": True} if status == 503 else {}
    return JSONResponse({"ok": False, "error": message, "hint": hint, **more}, status, headers)
