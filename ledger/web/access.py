"""What every request passes: whose it is, whether it is within limits, and how it fails."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from ledger.errors import LedgerError, StoreError
from ledger.store import invites
from ledger.web.connections import Lane
from ledger.web.feed import Feed
from ledger.web.rate_limits import PAUSE, Allowance, Allowances, Denied
from ledger.web.viewer import Viewer, Viewing, render, viewed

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
_STRANGER = "This table is by invitation", "Scan your code again, or ask the GM for a new one."


@dataclass
class Visit:
    request: Request
    viewer: Viewer
    feed: Feed
    allowance: Allowance
    stamp: str
    """From before anything was read, so that no page is taken for newer than it is."""

    @property
    def asked(self) -> dict[str, str]:
        return {**self.request.query_params, **self.request.path_params}

    async def work(self, lane: Lane, work: Callable[[Viewing], T]) -> T:
        async with self.allowance.queues[lane]:
            return await self.feed.connections.work(lane, partial(viewed, self.viewer, work))

    async def shared(
        self, what: Hashable, make: Callable[[Viewing], T], *, long: bool = False
    ) -> T:
        lane = Lane.LONG if long else self.viewer.lane
        async with self.allowance.queues[lane]:
            return await self.feed.once(what, self.viewer, lane, make)


Handler = Callable[[Visit], Awaitable[Response]]


def cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and one computer may serve two tables."""
    return "ledger-" + "".join(re.findall(r":(\d+)$", request.headers["host"]))


def token_of(request: Request) -> str:
    if header := request.headers.get("authorization"):
        scheme, _, token = header.partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""
    trusted = request.method != "POST" or ERA in request.headers
    return request.cookies.get(cookie_name(request), "") if trusted else ""


class Access:
    def __init__(
        self, feed: Feed, is_ours: Callable[[str], bool], spectator: Viewer | None = None
    ) -> None:
        """`is_ours` judges the Host header, which stops another site from posing as this one.
        With a `spectator`, everyone is that, and needs no token."""
        self._feed, self._is_ours, self._spectator = feed, is_ours, spectator
        self._allowances = Allowances()

    def open(
        self, path: str, answer: Callable[[Request], Awaitable[Response]], method: str = "GET"
    ) -> Route:
        """A route that needs no token."""

        async def endpoint(request: Request) -> Response:
            if not self._is_ours(request.headers.get("host", "")):
                said = "Unknown host. Start the ledger with --allow-host and this name."
                return Response(said, 400, HEADERS, "text/plain")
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

    def route(self, path: str, handler: Handler, method: str = "GET", *, gm: bool = False) -> Route:
        async def answer(request: Request) -> Response:
            link = invites.hashed(token_of(request))
            # Strangers share their address's allowance, and can't use up that of anyone invited.
            known = link in self._feed.pulse.invites
            allowance = self._allowances[link if known else getattr(request.client, "host", "")]
            with allowance.spent():
                async with allowance.queues[Lane.WATCH]:
                    viewer = await self._viewer(request, link)
                if gm and not viewer.runs:
                    raise Denied(403, "That is for the GM", "Go back to the table.")
                return await handler(
                    Visit(request, viewer, self._feed, allowance, self._feed.stamp)
                )

        return self.open(path, answer, method)

    async def _viewer(self, request: Request, link: str) -> Viewer:
        invite = (await self._feed.look()).invites.get(link)
        viewer = self._spectator or (Viewer(invite.gm, invite.player, link) if invite else None)
        # A page of another campaign or person, as after a second link in the same browser.
        if viewer is None or request.headers.get(ERA) not in (None, self._feed.era(viewer)):
            raise Denied(401, *_STRANGER)
        return viewer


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
    if not request.scope["path"].startswith("/api/"):
        page = render("door.html", message=message, hint=hint, retry=status > 404)
        return HTMLResponse(page, status, headers)
    if status == 404 and not isinstance(error, Denied):  # A refusal is an answer.
        status, hint = 200, error.hint
    more = {"unavailable": True} if status == 503 else {}
    return JSONResponse({"ok": False, "error": message, "hint": hint, **more}, status, headers)
